//! One sampler's chains, and what they estimate together.

use std::sync::{Arc, OnceLock};

use anyhow::{Result, ensure};

use super::{
    ChainOptions, Defaults, Ground, Walker,
    neglect::{Neglect, narrowness},
    trouble,
    walker::Shared,
};
use crate::{
    figure::Tone,
    framework::{Draws, LaneInfo, LaneReport, Sink},
    geometry::Xy,
    math::square,
    random::Stream,
    sampler::{EvalCounts, Spec},
    stats::{Correlation, Counts, Doubt, Estimate, Series, TRUSTED_RHAT},
};

const MOST_CHAINS: usize = 64;
/// The draws that a lane remembers one by one, over all of its chains.
const RECENT: usize = 8192;
/// Bins along each side of the window. It has many divisors, so histograms can have bars of many widths.
pub(super) const BINS: usize = 120;

/// One sampler on one target. Its estimates never hold any other's draws.
#[derive(Clone)]
pub struct Lane {
    /// The sampler as it was typed.
    pub name: String,
    /// The lane's colour.
    pub tone: Tone,
    /// The target and its exact answers.
    pub ground: Arc<Ground>,
    /// The steps that estimates leave out.
    pub burn_in: u64,
    /// The chains; there is at least one.
    pub walkers: Vec<Walker>,
    /// All the chains' draws after burn-in.
    pub counts: Counts,
    /// Whether the draws are checked against the exact tails, which no real analysis could do.
    pub audited: bool,
    findings: OnceLock<(Vec<Estimate>, Option<Neglect>)>,
}

impl Lane {
    /// A lane with one chain from each start.
    pub fn new(ground: &Arc<Ground>, spec: &Spec, starts: &[Xy], burn_in: u64, stream: Stream) -> Result<Self> {
        ensure!(
            (1..=MOST_CHAINS).contains(&starts.len()),
            "this scene runs from 1 to {MOST_CHAINS} --chains in a lane"
        );
        let walker = |(&start, index): (&Xy, u64)| {
            let chain = spec.chain(&ground.setting(start), stream.child(index).rng())?;
            Ok(Walker::new(chain, start, ground.estimands.len(), (RECENT / starts.len()).max(1024)))
        };
        Ok(Self {
            name: spec.to_string(),
            tone: Tone::Lane(0),
            ground: ground.clone(),
            burn_in: burn_in.max(spec.warm_up()),
            walkers: starts.iter().zip(0..).map(walker).collect::<Result<_>>()?,
            counts: Counts::new(ground.window, BINS),
            audited: false,
            findings: OnceLock::new(),
        })
    }

    /// The lanes that chain options ask for; there is at least one.
    pub fn all(options: &ChainOptions, defaults: Defaults, seed: u64) -> Result<Vec<Self>> {
        let ground = Arc::new(Ground::of(options, defaults)?);
        let chains = options.chains.unwrap_or(defaults.chains).min(MOST_CHAINS + 1);
        let starts = match options.start {
            Some(start) => vec![start.0; chains],
            None if chains == 1 => vec![crate::geometry::xy(ground.target.start())],
            None => ground.dispersed_starts(chains, seed),
        };
        let specs = options.specs(defaults)?;
        let burn_in = options.burn_in.unwrap_or(defaults.burn_in);
        let lane = |index: usize| {
            let lane = Self::new(&ground, &specs[index], &starts, burn_in, Self::stream(seed, &specs, index))?;
            Ok(Self { tone: Tone::Lane(index), ..lane })
        };
        (0..specs.len()).map(lane).collect()
    }

    /// A lane's random numbers follow its sampler's name, not its place: `good` alone is `good` among three.
    pub fn stream(seed: u64, specs: &[Spec], index: usize) -> Stream {
        let name = specs[index].name();
        Stream::new(seed).named(name).child(specs[..index].iter().filter(|spec| spec.name() == name).count() as u64)
    }

    /// The first chain: the one whose moves are shown.
    pub fn lead(&self) -> &Walker {
        &self.walkers[0]
    }

    /// The sampler.
    pub fn spec(&self) -> &Spec {
        self.lead().chain.spec()
    }

    /// What the show needs to know of it.
    pub fn info(&self) -> LaneInfo {
        LaneInfo::from(self.spec()).bytes(self.bytes())
    }

    /// The steps that each chain has taken.
    pub fn steps(&self) -> u64 {
        self.lead().steps()
    }

    /// Moves every chain on, handing over the draws after burn-in.
    pub fn advance(&mut self, steps: u64, sink: &mut Sink) -> Result<()> {
        self.findings.take();
        let mut shared = Shared { estimands: &self.ground.estimands, burn_in: self.burn_in, counts: &mut self.counts };
        self.walkers.iter_mut().zip(1..).try_for_each(|(walker, chain)| {
            walker.advance(steps, &mut shared, |first, draws, accepted| {
                let values = draws.as_flattened();
                sink.take(Draws { lane: &self.name, chain, first, variables: &["x", "y"], values, accepted })
            })
        })
    }

    /// The share of all steps so far that were accepted, burn-in included.
    pub fn acceptance(&self) -> Option<f64> {
        let total: Option<f64> = self.walkers.iter().map(|walker| walker.accepted.share()).sum();
        Some(total? / self.walkers.len() as f64)
    }

    /// Each chain's draws of one estimand.
    pub fn series(&self, estimand: usize) -> Vec<&Series> {
        self.walkers.iter().map(|walker| &walker.series[estimand]).collect()
    }

    /// The estimate of each estimand, beside its exact answer.
    pub fn estimates(&self) -> &[Estimate] {
        &self.findings().0
    }

    fn findings(&self) -> &(Vec<Estimate>, Option<Neglect>) {
        self.findings.get_or_init(|| {
            let mut estimates: Vec<_> = (0..self.ground.estimands.len()).map(|index| self.estimate(index)).collect();
            let neglect = self.neglect(&estimates);
            let reason = match (&neglect, self.eval_counts().divergences) {
                (Some(_), _) => Some("the chain neglects part of the target"),
                (None, 1..) => Some("some paths diverged"),
                (None, 0) => None,
            };
            let doubt = reason.map(|reason| Doubt::Because(format!("{reason}, so the interval is not to be trusted")));
            let doubt = doubt.or_else(|| self.narrowness(&estimates).map(Doubt::TooNarrow));
            // Every estimate shares the slower coordinate's memory, if too faintly for its own ESS to see.
            let doubt = doubt.or_else(|| {
                let is_slow = |axis: &usize| matches!(estimates[*axis].doubt, Some(Doubt::FewEffective(_)));
                let name = &self.ground.estimands[(0..2).find(is_slow)?].name;
                Some(Doubt::Because(format!("{name} has too few effective draws for any interval to be trusted")))
            });
            for estimate in &mut estimates {
                estimate.doubt = estimate.doubt.take().or(doubt.clone());
            }
            (estimates, neglect)
        })
    }

    /// A tail with far fewer draws than the ESS of a trusted estimate would promise it.
    fn neglect(&self, estimates: &[Estimate]) -> Option<Neglect> {
        let trusted = estimates.iter().filter(|estimate| self.audited && estimate.doubt.is_none());
        let ess = trusted.filter_map(|estimate| estimate.ess).reduce(f64::max)?.min(self.counts.total() as f64);
        self.ground.shares()?.iter().enumerate().find_map(|(axis, due)| {
            let side = self.ground.window.side(axis);
            let heights = self.counts.marginal(axis).densities(1);
            let drawn: Vec<_> = heights.iter().map(|height| height * side.width() / BINS as f64).collect();
            Neglect::find(axis, side, &drawn, due, ess)
        })
    }

    /// The share of its exact variance that x or y has, if that is too small.
    fn narrowness(&self, estimates: &[Estimate]) -> Option<f64> {
        if !self.audited || estimates.iter().all(|estimate| estimate.doubt.is_some()) {
            return None;
        }
        let exact = self.ground.target.covariance().ok()?;
        self.ground.shares()?.iter().enumerate().find_map(|(axis, due)| {
            let drawn = square(estimates[axis].se?) * estimates[axis].ess?;
            narrowness(drawn, exact[axis][axis], self.ground.window.side(axis), due)
        })
    }

    fn estimate(&self, estimand: usize) -> Estimate {
        let series = self.series(estimand);
        let estimate = Series::pooled(&series, Correlation::AllLags).beside(self.ground.estimands[estimand].truth.ok());
        if series.len() == 1 {
            return estimate;
        }
        let rhat = Series::rhat(&series);
        let disagreement = rhat.filter(|&rhat| rhat > TRUSTED_RHAT).map(Doubt::Disagreement);
        Estimate { doubt: disagreement.or(estimate.doubt.clone()), ..estimate }.with("rhat", rhat)
    }

    /// The work done and the trouble met, over all the chains.
    pub fn eval_counts(&self) -> EvalCounts {
        self.walkers.iter().fold(EvalCounts::default(), |sum, walker| sum + walker.chain.eval_counts())
    }

    /// The evaluations so far of the density, and of its gradient.
    pub fn evaluations(&self) -> [u64; 2] {
        let eval_counts = self.eval_counts();
        [eval_counts.densities, eval_counts.gradients]
    }

    /// The lesser ESS of x and y for each 1,000 evaluations of either kind.
    pub fn efficiency(&self) -> Option<f64> {
        let ess = self.estimates()[0].ess?.min(self.estimates()[1].ess?);
        Some(1000.0 * ess / self.evaluations().iter().sum::<u64>() as f64).filter(|_| !self.spec().is_independent())
    }

    /// What is amiss with the sampler itself, as opposed to one estimate.
    pub fn troubles(&self) -> Vec<String> {
        let mut troubles = trouble::of(self.spec(), self.eval_counts());
        troubles.extend(self.findings().1.as_ref().map(Neglect::to_string));
        troubles
    }

    /// The lane's numbers.
    pub fn report(&self) -> LaneReport {
        let [densities, gradients] = self.evaluations();
        let report = LaneReport::new(&self.name)
            .accepting(self.acceptance())
            .warn(self.troubles())
            .count("burn_in", self.burn_in)
            .count("transitions", self.steps())
            .count("divergences", self.eval_counts().divergences)
            .count("density_evaluations", densities)
            .count("gradient_evaluations", gradients)
            .figure("ess_per_1000_evaluations", self.efficiency());
        self.ground.estimands.iter().zip(self.estimates()).fold(report, |report, (estimand, estimate)| {
            report.estimate(&estimand.name, estimate.clone()).warn(estimand.withheld())
        })
    }

    /// The memory that a clone takes.
    pub fn bytes(&self) -> usize {
        self.counts.bytes() + self.walkers.iter().map(Walker::bytes).sum::<usize>()
    }
}
