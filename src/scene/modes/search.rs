//! One sampler's chains, judged together and by the first of them alone.

use super::regions::{Missed, Regions};
use crate::{
    chains::{Lane, milestones},
    scene::prelude::*,
    stats::Series,
};

const READINGS_PER_DOUBLING: u64 = 4;

/// How the estimate of E[x] stood at one step.
#[derive(Clone)]
pub struct Reading {
    pub step: u64,
    /// Each chain's mean.
    pub means: Vec<f64>,
    pub rhat: Option<f64>,
}

#[derive(Clone)]
pub struct Search {
    pub all: Lane,
    /// The first chain again, with a record of its own, if it has company.
    alone: Option<Lane>,
    /// Each chain's x, burn-in included.
    whole: Vec<Series>,
    /// Whether the chains began at different points.
    pub is_dispersed: bool,
    /// A reading at each milestone after burn-in.
    pub readings: Vec<Arc<Reading>>,
    regions: Arc<Regions>,
    missed: OnceLock<[Option<Missed>; 2]>,
}

impl Search {
    pub fn new(all: Lane, alone: Option<Lane>, regions: &Arc<Regions>) -> Self {
        let whole = vec![Series::with_batches(512); all.chains.len()];
        let is_dispersed = alone.is_some() && all.position(0) != all.position(1);
        Self {
            all,
            alone,
            whole,
            is_dispersed,
            readings: Vec::new(),
            regions: regions.clone(),
            missed: OnceLock::new(),
        }
    }

    pub fn alone(&self) -> &Lane {
        self.alone.as_ref().unwrap_or(&self.all)
    }

    pub fn advance(&mut self, steps: u64, sink: &mut Sink) -> Result<()> {
        self.missed.take();
        self.alone.iter_mut().try_for_each(|lane| lane.advance(steps, &mut Sink::nobody()))?;
        let from = self.all.steps();
        for (steps, is_milestone) in milestones::legs(from, from + steps, READINGS_PER_DOUBLING) {
            self.all.follow(steps, sink, |chain, block, _| {
                self.whole[chain].extend(block.positions.as_chunks().0, |[x, _]| *x)
            })?;
            if is_milestone && self.all.steps() > self.all.burn_in() {
                let series = self.all.series(0);
                let means = series.iter().map(|series| series.mean()).collect();
                self.readings.push(Arc::new(Reading { step: self.all.steps(), means, rhat: Series::rhat(&series) }));
            }
        }
        Ok(())
    }

    /// What the first chain has missed, and what all of them have.
    pub fn missed(&self) -> [Option<&Missed>; 2] {
        let missed = self.missed.get_or_init(|| [self.alone(), &self.all].map(|lane| self.regions.missed_by(lane)));
        missed.each_ref().map(Option::as_ref)
    }

    /// The estimate of E[x] that each N₀ would give now, short of the last few draws.
    pub fn by_burn_in(&self) -> Vec<Xy> {
        let means = Series::running_means(&self.whole.iter().collect::<Vec<_>>());
        let sums: Vec<_> =
            [[0.0; 2]].into_iter().chain(means.iter().map(|[count, mean]| [*count, count * mean])).collect();
        let [steps, total] = sums[sums.len() - 1];
        let choices = sums.into_iter().filter(|[burn_in, _]| *burn_in < 0.95 * steps);
        choices.map(|[burn_in, dropped]| [burn_in, (total - dropped) / (steps - burn_in)]).collect()
    }

    pub fn report(&self) -> LaneReport {
        let [alone, all] = self.missed();
        let warning = |who: &str, missed: Option<&Missed>| {
            let Missed { modes, mass } = missed.filter(|missed| !missed.modes.is_empty())?;
            let (missed, known) = (modes.len(), self.all.target.modes().len());
            let mass = number::percent(*mass);
            Some(format!(
                "{who} all but missed {missed} of the {known} modes, with {mass} of the mass, so no interval from those draws can be trusted"
            ))
        };
        let mut report = self
            .all
            .report()
            .warn(warning("the draws have", all))
            .warn(self.alone.as_ref().and(warning("the first chain, taken alone, has", alone)))
            .count("chains", self.all.chains.len() as u64)
            .figure("missed_mass", all.map(|missed| missed.mass))
            .figure("missed_mass_alone", alone.map(|missed| missed.mass));
        for (estimate, own) in report.estimates.values_mut().zip(self.alone().estimates()) {
            let margin = own.margin();
            estimate.more.extend([("alone", own.value), ("alone_margin", margin), ("alone_ess", own.ess)]);
        }
        report
    }
}
