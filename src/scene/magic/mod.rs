//! The greatest statistical magic: estimating the error of an estimate without knowing the truth.

mod findings;
mod one;
mod picture;
mod replicates;

use std::sync::Arc;

use anyhow::{Result, ensure};
use clap::Args;
use serde::Serialize;

use self::{picture::Sight, replicates::Replicates};
use crate::{
    chains::{ChainOptions, Defaults, Estimand, Ground, Lane, words},
    figure::{Line, number},
    framework::{About, Control, Controls, Knob, LaneInfo, LaneReport, Scene, Sink, Then, View, values::count},
    geometry::Xy,
    random::Stream,
};

/// The burn-in is for chains that cannot start from exact draws.
const DEFAULTS: Defaults = Defaults { target: "meng", samplers: &["bad"], chains: 1, burn_in: 100 };
const SIZES: [usize; 5] = [20, 100, 1000, 3000, 10_000];
/// The most chains in all lanes together. Each keeps about two kilobytes.
const MOST_CHAINS: usize = 64_000;

#[derive(Args, Clone, Debug, Serialize)]
pub struct Settings {
    #[command(flatten)]
    #[serde(flatten)]
    chain: ChainOptions,
    /// How many times the whole run is repeated, each from an exact draw unless there is a --start
    #[arg(long, value_name = "R", default_value = "1000", value_parser = count::<usize>(1..=20_000))]
    replicates: usize,
}

/// What every lane shares.
struct Plan {
    ground: Ground,
    /// The index of g among the ground's estimands.
    estimand: usize,
    replicates: usize,
    /// The chains that each replicate pools.
    chains: usize,
    /// Where every chain starts; `None` for an exact draw each.
    start: Option<Xy>,
    burn_in: u64,
}

impl Plan {
    fn new(Settings { chain, replicates }: &Settings) -> Result<Self> {
        let ground = Ground::of(chain, DEFAULTS)?;
        let first = chain.estimate.first().map(ToString::to_string);
        let estimand = ground.estimands.iter().position(|estimand| Some(&estimand.name) == first.as_ref());
        let can_draw = ground.target.density().draw(&mut Stream::new(0).rng(), &mut [0.0; 2]).is_some();
        let start =
            chain.start.map(|start| start.0).or((!can_draw).then(|| crate::geometry::xy(ground.target.start())));
        Ok(Self {
            ground,
            estimand: estimand.unwrap_or(0),
            replicates: *replicates,
            chains: chain.chains.unwrap_or(DEFAULTS.chains),
            start,
            burn_in: chain.burn_in.unwrap_or(if start.is_some() { DEFAULTS.burn_in } else { 0 }),
        })
    }

    fn g(&self) -> &Estimand {
        &self.ground.estimands[self.estimand]
    }
}

#[derive(Clone)]
pub struct Magic {
    plan: Arc<Plan>,
    lanes: Vec<Replicates>,
}

impl Scene for Magic {
    type Settings = Settings;

    const ABOUT: About = About {
        name: "magic",
        title: "The greatest statistical magic",
        summary: "One chain estimates its own error without the truth; a thousand replicates check it",
        explanation: "An average of n independent draws varies as σ²/n, and σ² can be estimated from the draws \
            themselves. So one sample tells how far its average is likely to be from a truth that it never sees.\n\n\
            A chain's draws are correlated, so σ²/n, the naive variance, is far too small. Meng multiplies it by \
            (1+ρ)/(1−ρ), where ρ is the correlation at lag 1. That is exact if correlation dies away as ρ, ρ², \
            ρ³, and too small if it lingers. The ESS interval adds up the correlation at all lags.\n\n\
            A 95% interval promises to hold the truth in 95% of runs. Press v to repeat the run a thousand \
            times, and again until the truth is revealed.",
        unit: "step",
        steps: 10_000,
        speed: 300.0,
        has_draws: true,
    };

    #[rustfmt::skip]
    const VIEWS: &[View<Self>] = &[
        View::new("formulas", |scene, camera| picture::draw(scene, Sight::Formulas, camera),
            "one chain, and the lecture's formulas with their numbers"),
        View::new("averages", |scene, camera| picture::draw(scene, Sight::Averages, camera),
            "the population beside the sampling distribution of the average"),
        View::new("intervals", |scene, camera| picture::draw(scene, Sight::Intervals, camera),
            "the replicates' intervals stacked up, with the truth still hidden"),
        View::new("coverage", |scene, camera| picture::draw(scene, Sight::Coverage, camera),
            "the truth revealed, and how often each kind of interval holds it"),
    ];

    fn controls() -> Controls<Self> {
        ChainOptions::controls(DEFAULTS).within(|next: &mut Settings| &mut next.chain).without(Control::Click).ladder(
            Knob::Second,
            "replicates",
            Then::Continue,
            &SIZES,
            |next| &mut next.replicates,
        )
    }

    fn open(settings: &Settings, seed: u64) -> Result<Self> {
        let specs = settings.chain.specs(DEFAULTS)?;
        let plan = Arc::new(Plan::new(settings)?);
        ensure!(
            (specs.len() * plan.replicates).saturating_mul(plan.chains) <= MOST_CHAINS,
            "lanes × --replicates × --chains can be at most {}; use fewer",
            number::count(MOST_CHAINS as u64)
        );
        let lane = |index| Replicates::new(&plan, &specs[index], Lane::stream(seed, &specs, index));
        Ok(Self { lanes: (0..specs.len()).map(lane).collect::<Result<_>>()?, plan })
    }

    fn advance(&mut self, steps: u64, sink: &mut Sink) -> Result<()> {
        self.lanes.iter_mut().try_for_each(|lane| lane.advance(steps, sink))
    }

    fn report(&self) -> Vec<LaneReport> {
        self.lanes.iter().map(Replicates::report).collect()
    }

    fn subject(&self) -> Line {
        words::subject(&self.plan.ground)
    }

    fn lanes(&self) -> impl ExactSizeIterator<Item = LaneInfo> {
        self.lanes.iter().map(|lane| LaneInfo::from(&lane.spec).bytes(lane.bytes()))
    }
}
