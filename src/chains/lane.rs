//! One sampler's chains on one target, with their monitor.

use std::{ops::Deref, sync::Arc};

use anyhow::Result;

use super::trouble;
use crate::{
    figure::Tone,
    framework::{LaneInfo, LaneReport},
    geometry::Xy,
    monitor::{Monitor, Problem, Sink},
    random::Rng,
    sampler::{Block, Chain, EvalCounts, Init, Spec, Story},
    stats::{Doubt, Recent},
    target::Target,
};

/// The latest steps of any advance are watched, so that their proposals can be shown however it was split.
const WATCHED: usize = 40;

/// One sampler on one target. Its estimates never hold any other's draws.
#[derive(Clone)]
pub struct Lane {
    /// The target.
    pub target: Target,
    /// The chains; there is at least one, and it is the first whose moves are shown.
    pub chains: Vec<Chain>,
    /// Their record.
    pub monitor: Monitor,
    /// What the first chain's latest step did.
    pub story: Option<Story>,
    /// The proposal of each of its latest steps, where it was rejected.
    pub rejected: Recent<Option<Xy>, WATCHED>,
}

/// Whatever can be asked of a monitor can be asked of its lane.
impl Deref for Lane {
    type Target = Monitor;

    fn deref(&self) -> &Monitor {
        &self.monitor
    }
}

impl Lane {
    /// The most chains in a lane.
    pub const MOST_CHAINS: usize = 64;

    /// A lane with one chain for each start and generator.
    pub fn new<'a>(
        target: &Target,
        problem: &Arc<Problem>,
        spec: &Spec,
        chains: impl IntoIterator<Item = (&'a [f64], Rng)>,
        burn_in: u64,
    ) -> Result<Self> {
        let chain = |(start, rng)| spec.chain(&Init::of(target).starting_at(start), rng);
        let chains: Vec<_> = chains.into_iter().map(chain).collect::<Result<_, _>>()?;
        let monitor = Monitor::new(spec.to_string(), problem.clone(), chains.len(), burn_in.max(spec.warm_up()))
            .independent(spec.is_independent());
        Ok(Self { target: target.clone(), chains, monitor, story: None, rejected: Recent::default() })
    }

    /// In another colour.
    pub fn toned(self, tone: Tone) -> Self {
        Self { monitor: self.monitor.toned(tone), ..self }
    }

    /// The sampler.
    pub fn spec(&self) -> &Spec {
        self.chains[0].spec()
    }

    /// Where a chain is, in the plane on show.
    pub fn position(&self, chain: usize) -> Xy {
        self.problem.project(self.chains[chain].position())
    }

    /// Moves every chain on, handing over the draws after burn-in.
    pub fn advance(&mut self, steps: u64, sink: &mut Sink) -> Result<()> {
        self.follow(steps, sink, |_, _, _| ())
    }

    /// The same, for a scene that keeps a record of its own. It will `see` each chain's index with each block of its
    /// steps, and how many of those are burn-in.
    pub fn follow(&mut self, steps: u64, sink: &mut Sink, mut see: impl FnMut(usize, &Block, usize)) -> Result<()> {
        let (unkept, problem) = (self.burn_in().saturating_sub(self.steps()), self.problem.clone());
        for (index, chain) in self.chains.iter_mut().enumerate() {
            let mut done = 0;
            self.monitor.run(index, steps, sink, |count, block| {
                let watched = if index > 0 { 0 } else { (done + (count + WATCHED) as u64).saturating_sub(steps) };
                let unwatched = count.saturating_sub(watched as usize);
                chain.run(unwatched, block);
                for _ in unwatched..count {
                    let story = self.story.insert(problem.viewed(|view| chain.watch(view)));
                    self.rejected.push(story.proposal().filter(|_| !story.accepted));
                    block.positions.extend(chain.position());
                    block.accepted.push(story.accepted);
                    block.log_densities.push(chain.log_density());
                }
                see(index, block, unkept.saturating_sub(done).min(count as u64) as usize);
                done += count as u64;
            })?;
        }
        self.monitor.suspect(trouble::doubt(self.spec(), self.eval_counts()));
        Ok(())
    }

    /// The work done and the trouble met, over all the chains.
    pub fn eval_counts(&self) -> EvalCounts {
        self.chains.iter().fold(EvalCounts::default(), |sum, chain| sum + chain.eval_counts())
    }

    /// The least ESS of any variable.
    pub fn worth(&self) -> Option<f64> {
        let mut variables = self.findings().filter(|(quantity, _)| quantity.is_variable());
        variables.try_fold(f64::INFINITY, |least, (_, estimate)| Some(least.min(estimate.ess?)))
    }

    /// That worth for each 1,000 evaluations of either kind.
    pub fn efficiency(&self) -> Option<f64> {
        Some(1000.0 * self.worth()? / self.eval_counts().evaluations() as f64).filter(|_| !self.spec().is_independent())
    }

    /// What is amiss with the sampler itself, as opposed to one estimate.
    pub fn troubles(&self) -> Vec<String> {
        let missed = self.estimates().iter().find_map(|estimate| match &estimate.doubt {
            Some(Doubt::MissedRegion(deficit)) => Some(deficit.clone()),
            _ => None,
        });
        trouble::of(self.spec(), self.eval_counts()).into_iter().chain(missed).collect()
    }

    /// The lane's numbers.
    pub fn report(&self) -> LaneReport {
        self.work().findings(self.findings())
    }

    /// The same without the estimates.
    pub fn work(&self) -> LaneReport {
        let counts = self.eval_counts();
        LaneReport::new(&self.name)
            .accepting(self.acceptance())
            .warn(trouble::of(self.spec(), counts))
            .count("burn_in", self.burn_in())
            .count("transitions", self.steps())
            .count("divergences", counts.divergences)
            .count("density_evaluations", counts.densities)
            .count("gradient_evaluations", counts.gradients)
            .figure("ess_per_1000_evaluations", self.efficiency())
    }

    /// The most memory that a lane of so many chains will ever take.
    pub fn bytes_for(target: &Target, problem: &Problem, spec: &Spec, chains: usize) -> usize {
        Monitor::bytes_for(problem, chains) + chains * spec.chain_bytes(target.dimension())
    }

    /// What the show needs to know of it.
    pub fn info(&self) -> LaneInfo {
        let bytes = Self::bytes_for(&self.target, &self.problem, self.spec(), self.chains.len());
        LaneInfo::from(self.spec()).bytes(bytes)
    }
}
