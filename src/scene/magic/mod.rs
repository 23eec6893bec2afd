//! The greatest statistical magic: estimating the error of an estimate without knowing the truth.

mod findings;
mod one;
mod picture;
mod replicates;

use std::sync::Arc;

use anyhow::{Result, ensure};
use clap::Args;
use serde::Serialize;

use self::replicates::Replicates;
use super::{
    About, Camera, Change, Choice, Controls, DrawSink, Input, LaneReport, Picker, Scene, View,
    chains::{ChainOptions, Defaults, Estimand, Ground, Lane, words},
    values::{count, turn},
};
use crate::{
    figure::{Line, Panel, number},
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
        let start = chain.start.map(|start| start.0).or((!can_draw).then(|| ground.target.start()));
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
        views: &[
            View { name: "formulas", summary: "one chain, and the lecture's formulas with their numbers" },
            View { name: "averages", summary: "the population beside the sampling distribution of the average" },
            View { name: "intervals", summary: "the replicates' intervals stacked up, with the truth still hidden" },
            View { name: "coverage", summary: "the truth revealed, and how often each kind of interval holds it" },
        ],
        controls: Controls { second_knob: Some("replicates"), click: None, ..ChainOptions::CONTROLS },
    };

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

    fn advance(&mut self, steps: u64) {
        self.lanes.iter_mut().for_each(|lane| lane.advance(steps));
    }

    fn picture(&self, camera: Camera) -> Panel<'_> {
        picture::draw(self, camera)
    }

    fn report(&self) -> Vec<LaneReport> {
        self.lanes.iter().map(Replicates::report).collect()
    }

    fn subject(&self) -> Line {
        words::subject(&self.plan.ground)
    }

    fn lanes(&self) -> usize {
        self.lanes.len()
    }

    fn lane_note(&self, focus: usize) -> Option<(String, String)> {
        Some(words::note(&self.lanes[focus].spec))
    }

    fn bytes(&self) -> usize {
        self.lanes.iter().map(Replicates::bytes).sum()
    }

    fn choices(&self, picker: Picker, focus: usize) -> Vec<Choice> {
        ChainOptions::choices(picker, &self.plan.ground.target, &self.lanes[focus].spec)
    }

    fn respond(&self, now: &Settings, input: Input, focus: usize) -> Result<Option<Change<Settings>>> {
        if let Input::SecondKnob(notches) = input {
            let replicates = turn(&SIZES, now.replicates, notches);
            return Ok(Some(Change::Continue(Settings { replicates, ..now.clone() })));
        }
        let change = now.chain.respond(DEFAULTS, input, focus)?;
        Ok(change.map(|change| change.map(|chain| Settings { chain, replicates: now.replicates })))
    }

    fn advance_into(&mut self, steps: u64, sink: &mut DrawSink) -> Result<()> {
        self.lanes.iter_mut().try_for_each(|lane| lane.advance_into(steps, sink))
    }
}
