//! The same contract with ever more periods, which shows the bias of long steps.

use std::ops::Range;

use rayon::prelude::*;

use crate::{
    model::option::{Contract, Controlled},
    random::Stream,
};

pub const PERIODS: [usize; 7] = [1, 2, 4, 8, 16, 32, 64];
/// The rungs take so many of the first paths, in turn.
const PATHS: u64 = 1_400_000;
/// With fewer periods than this, the bias is not yet in proportion to the step.
const FEWEST_IN_TREND: usize = 8;

#[derive(Clone)]
pub struct Rung {
    pub contract: Contract,
    pub fit: Controlled,
    control_mean: f64,
}

#[derive(Clone)]
pub struct Ladder(pub [Rung; PERIODS.len()]);

impl Ladder {
    pub fn new(contract: Contract) -> Self {
        let rung =
            |contract: Contract| Rung { contract, fit: Controlled::default(), control_mean: contract.control_mean() };
        Self(PERIODS.map(|periods| rung(Contract { periods, ..contract })))
    }

    /// Takes these paths of `stream`, each on the rung whose turn it is, until the ladder has had all of its own.
    pub fn advance(&mut self, paths: Range<u64>, stream: Stream) {
        let paths = paths.start.min(PATHS) as usize..paths.end.min(PATHS) as usize;
        let simulate = |path: usize| self.0[path % PERIODS.len()].contract.outcome(stream.child(path as u64));
        let outcomes: Vec<_> = paths.clone().into_par_iter().with_min_len(1_000).map(simulate).collect();
        for (path, outcome) in paths.zip(outcomes) {
            let rung = &mut self.0[path % PERIODS.len()];
            rung.fit.push(outcome.value, outcome.control - rung.control_mean);
        }
    }

    /// The bias that so many periods leave, from a straight line of the price against the length of a step.
    /// It needs no exact price.
    pub fn bias(&self, periods: usize) -> Option<f64> {
        let rungs = self.0.iter().filter(|rung| rung.contract.periods >= FEWEST_IN_TREND);
        let mut line = Controlled::default();
        for rung in rungs {
            rung.fit.standard_error()?;
            line.push(rung.fit.mean(), 1.0 / rung.contract.periods as f64);
        }
        Some(line.slope() / periods as f64)
    }
}
