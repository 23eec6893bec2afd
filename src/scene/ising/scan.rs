//! A lattice at every rung of a ladder of temperatures, which together give log Z.

use std::sync::Arc;

use rayon::prelude::*;

use crate::{
    model::ising::{Chain, Ising, Ladder, Sampler, Sweep},
    random::Stream,
    stats::{Correlation, Estimate, Series},
};

#[derive(Clone)]
pub struct Scan {
    ladder: Arc<Ladder>,
    pub chains: Vec<Chain>,
    /// Each rung's totals after the burn-in.
    totals: Vec<Sweep>,
    /// The integral over the ladder at each sweep. Its mean is the estimate, and its own
    /// autocorrelation gives the error, however differently the rungs mix.
    pub integrals: Series,
}

impl Scan {
    pub fn new(model: Ising, sampler: Sampler, stream: Stream) -> Self {
        let ladder = Arc::new(Ladder::new(model));
        let rungs = ladder.rungs.iter().zip(0..);
        let chains: Vec<_> = rungs
            .map(|(rung, index)| Chain::new(Ising { beta: rung.beta, ..model }, sampler, stream.child(index)))
            .collect();
        Self { ladder, totals: vec![Sweep::default(); chains.len()], chains, integrals: Series::default() }
    }

    /// Sweeps every rung so many times.
    pub fn advance(&mut self, sweeps: u64, burning: bool) {
        if burning {
            return self.chains.par_iter_mut().for_each(|chain| (0..sweeps).for_each(|_| _ = chain.settle()));
        }
        let run = |(chain, total): (&mut Chain, &mut Sweep)| -> Vec<f64> {
            let energy = |_| {
                chain.sweep();
                let sweep = chain.measure();
                total.energy += sweep.energy;
                total.magnetisation += sweep.magnetisation;
                sweep.energy
            };
            (0..sweeps).map(energy).collect()
        };
        let energies: Vec<_> = self.chains.par_iter_mut().zip(&mut self.totals).map(run).collect();
        for sweep in 0..sweeps as usize {
            self.integrals.push(self.ladder.log_z(energies.iter().map(|rung| rung[sweep])));
        }
    }

    /// Each rung's β and its means, or during the burn-in its present state.
    pub fn means(&self) -> Vec<(f64, Sweep)> {
        let kept = self.integrals.count() as f64;
        let mean = |(chain, total): (&Chain, &Sweep)| {
            let mean = Sweep { energy: total.energy / kept, magnetisation: total.magnetisation / kept };
            (chain.model().beta, if kept > 0.0 { mean } else { chain.measure() })
        };
        self.chains.iter().zip(&self.totals).map(mean).collect()
    }

    /// log Z a site. The interval is widened by the most that the spacing of the rungs can add.
    pub fn log_z(&self) -> Estimate {
        if self.ladder.rungs.iter().all(|rung| rung.weight == 0.0) {
            return Estimate::point(self.ladder.log_z([]));
        }
        let estimate = self.integrals.estimate(Correlation::AllLags);
        Estimate {
            lower: estimate.lower.map(|lower| lower - Ladder::QUADRATURE_ERROR),
            upper: estimate.upper.map(|upper| upper + Ladder::QUADRATURE_ERROR),
            ..estimate
        }
    }
}
