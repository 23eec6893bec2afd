//! Monte Carlo optimisation: draws from f ∝ p^λ close in on the maximiser of p as λ rises.

mod climb;
mod picture;

use std::sync::{Arc, OnceLock};

use anyhow::Result;
use clap::Args;
use serde::Serialize;

use self::{climb::Climb, picture::Sight};
use crate::{
    chains::{ChainOptions, Defaults, Ground, Lane},
    figure::{Line, Styled},
    framework::{
        About, Controls, Focus, Knob, LaneInfo, LaneReport, Scene, Sink, Then, View,
        values::{count, real, turn},
    },
    geometry::{Raster, Xy},
    random::Stream,
    sampler::{Setting, Spec},
};

const DEFAULTS: Defaults = Defaults { target: "meng", samplers: &["rwm"], chains: 12, burn_in: 10 };
/// How many times a rising λ doubles from 1 before it stays.
const DOUBLINGS: usize = 8;
const LAMBDAS: [f64; 13] = [0.25, 0.5, 1.0, 2.0, 4.0, 8.0, 16.0, 32.0, 64.0, 128.0, 256.0, 512.0, 1024.0];
const WAITS: [u64; 9] = [1, 2, 5, 20, 50, 200, 500, 2000, 10_000];

#[derive(Args, Clone, Debug, Serialize)]
pub struct Settings {
    #[command(flatten)]
    #[serde(flatten)]
    chain: ChainOptions,
    /// Hold the power λ at this value [default: it doubles from 1 to 256]
    #[arg(long, value_name = "POWER", value_parser = real(0.01..=1e6))]
    lambda: Option<f64>,
    /// The steps after which a rising λ doubles
    #[arg(long, value_name = "N", default_value = "200", value_parser = count::<u64>(1..=1_000_000_000_000))]
    doubling: u64,
}

/// p, and the powers of it that a rising λ visits, each made when it is first needed.
struct Powers {
    p: Arc<Ground>,
    doubled: [OnceLock<Arc<Ground>>; DOUBLINGS],
}

impl Powers {
    fn at(&self, lambda: f64) -> Arc<Ground> {
        let make = || Arc::new(self.p.tempered(lambda));
        match self.doubled.iter().zip(1..).find(|(_, power)| f64::from(1 << power) == lambda) {
            Some((ground, _)) => ground.get_or_init(make).clone(),
            None if lambda == 1.0 => self.p.clone(),
            None => make(),
        }
    }
}

/// A stretch of the run at one λ.
#[derive(Clone, Copy)]
struct Plateau {
    /// The steps before it.
    after: u64,
    lambda: f64,
}

#[derive(Clone)]
pub struct Anneal {
    powers: Arc<Powers>,
    /// The steps between doublings, unless λ is held.
    doubling: Option<u64>,
    /// Never empty; the last is the present one.
    stages: Vec<Plateau>,
    steps: u64,
    climbs: Vec<Climb>,
}

impl Scene for Anneal {
    type Settings = Settings;

    const ABOUT: About = About {
        name: "anneal",
        title: "Optimising by simulating",
        summary: "Draws from f ∝ p^λ close in on the maximiser of p as λ rises, unless it rises too fast",
        explanation: "To maximise p, simulate from f ∝ p^λ. Raising λ makes the high places higher and the low \
            ones lower, so in the limit all of the mass is at the highest point.\n\n\
            It also deepens the valleys between modes. A chain that is at a lesser mode when they become too deep \
            to cross stays there. So λ must rise slowly, while the chains can still move between modes. This is \
            simulated annealing, where 1/λ is the temperature.\n\n\
            At each new λ the estimates start afresh, and a sampler that sizes its own steps does so again. Try \
            { to raise λ faster, or [ and ] to take it in hand.",
        unit: "step",
        steps: 10_000,
        speed: 100.0,
        has_draws: true,
    };

    #[rustfmt::skip]
    const VIEWS: &[View<Self>] = &[
        View::new("sharpening", |scene, camera| picture::draw(scene, Sight::Sharpening, camera),
            "f and its draws narrowing, and each chain's x against time"),
        View::new("map", |scene, camera| picture::draw(scene, Sight::Map, camera),
            "the chains over p, and close up around the maximiser"),
        View::new("paths", |scene, camera| picture::draw(scene, Sight::Paths, camera),
            "each chain's x and y against time"),
    ];

    fn controls() -> Controls<Self> {
        ChainOptions::controls::<Self>(DEFAULTS)
            .within(|next: &mut Settings| &mut next.chain)
            .knob(Knob::Main, "λ", Then::Continue, |next, notches, Focus { scene, .. }| {
                let lambda = turn(&LAMBDAS, next.lambda.unwrap_or(scene.stage().lambda), notches);
                next.lambda = Some(lambda);
                scene.powers.check(scene.climbs.iter().map(|climb| climb.lane.spec()), lambda)
            })
            .knob(Knob::Second, "steps per doubling", Then::Restart, |next, notches, _| {
                (next.lambda, next.doubling) = (None, turn(&WAITS, next.doubling, notches));
                Ok(())
            })
    }

    fn open(settings: &Settings, seed: u64) -> Result<Self> {
        let Settings { chain: options, lambda, doubling } = settings;
        let specs = options.specs(DEFAULTS)?;
        let powers = Arc::new(Powers { p: Arc::new(Ground::of(options, DEFAULTS)?), doubled: Default::default() });
        powers.check(&specs, lambda.unwrap_or(2.0))?;
        let chains = options.chains.unwrap_or(DEFAULTS.chains);
        let starts = match (options.start, lambda) {
            (Some(start), _) => vec![start.0; chains],
            (None, Some(_)) => vec![powers.rough_peak(); chains],
            (None, None) => powers.p.dispersed_starts(chains, seed),
        };
        let stage = Plateau { after: 0, lambda: lambda.unwrap_or(1.0) };
        let (ground, burn_in) = (powers.at(stage.lambda), options.burn_in.unwrap_or(DEFAULTS.burn_in));
        let climb = |index| {
            let stream = Lane::stream(seed, &specs, index);
            Ok(Climb::new(&powers.p.target, Lane::new(&ground, &specs[index], &starts, burn_in, stream)?, stream))
        };
        let climbs = (0..specs.len()).map(climb).collect::<Result<_>>()?;
        Ok(Self { powers, doubling: lambda.is_none().then_some(*doubling), stages: vec![stage], steps: 0, climbs })
    }

    fn advance(&mut self, steps: u64, sink: &mut Sink) -> Result<()> {
        let goal = self.steps + steps;
        // The estimates use the last stage alone, so earlier stages hand over nothing.
        while let Some(end) = self.stage_end().filter(|&end| end < goal) {
            self.run_to(end, &mut Sink::nobody())?;
            self.begin(2.0 * self.stage().lambda);
        }
        self.run_to(goal, sink)
    }

    fn report(&self) -> Vec<LaneReport> {
        // Each λ has a picture of its own, which is best made here, off the drawing thread.
        let ground = &self.climbs[0].lane.ground;
        _ = (ground.relief(), ground.marginal(0));
        self.climbs.iter().map(|climb| climb.report(self.stage().lambda)).collect()
    }

    fn subject(&self) -> Line {
        let p = &self.powers.p.target;
        let formula = format!("f ∝ p^λ, {}", p.formula().replacen("f ", "p ", 1));
        formula.or(format!("f ∝ p^λ, p: {}", p.name())).or("f ∝ p^λ")
    }

    fn lanes(&self) -> impl ExactSizeIterator<Item = LaneInfo> {
        self.climbs.iter().map(|climb| climb.lane.info())
    }

    fn adjusts(from: &Settings, to: &Settings) -> bool {
        let options = |settings: &Settings| toml::Table::try_from(&settings.chain).ok();
        // Exact draws are known for p alone, which a replay will explain.
        let is_exact = to.chain.sampler.iter().any(|spec| spec.value.is_independent());
        to.lambda.is_some() && !is_exact && options(from) == options(to)
    }

    fn adjust(&mut self, to: &Settings) {
        self.doubling = None;
        self.begin(to.lambda.unwrap_or(self.stage().lambda));
    }
}

impl Anneal {
    fn stage(&self) -> Plateau {
        self.stages[self.stages.len() - 1]
    }

    /// The last step at the present λ, if it is to rise again.
    fn stage_end(&self) -> Option<u64> {
        self.doubling.filter(|_| self.stages.len() <= DOUBLINGS).map(|doubling| self.stage().after + doubling)
    }

    fn begin(&mut self, lambda: f64) {
        let ground = self.powers.at(lambda);
        self.climbs.iter_mut().for_each(|climb| climb.move_to(&ground, self.stages.len()));
        self.stages.push(Plateau { after: self.steps, lambda });
    }

    fn run_to(&mut self, goal: u64, sink: &mut Sink) -> Result<()> {
        let (steps, before) = (goal - std::mem::replace(&mut self.steps, goal), self.stage().after);
        self.climbs.iter_mut().try_for_each(|climb| climb.advance(steps, before, sink))
    }
}

impl Powers {
    /// Fails if some sampler cannot work on this power of p.
    fn check<'a>(&self, specs: impl IntoIterator<Item = &'a Spec>, lambda: f64) -> Result<()> {
        let setting = Setting::new(self.p.target.tempered(lambda).density(), self.p.target.start());
        Ok(specs.into_iter().try_for_each(|spec| spec.chain(&setting, Stream::new(0).rng()).map(drop))?)
    }

    /// The highest point of a coarse grid. A λ that is held from the first gives chains no time to search.
    fn rough_peak(&self) -> Xy {
        let p = &self.p.target;
        let points = Raster { window: p.window(), columns: 24, rows: 24 }.centres();
        let points = points.filter(|point| p.height(*point).is_finite());
        points.max_by(|a, b| p.height(*a).total_cmp(&p.height(*b))).unwrap_or(crate::geometry::xy(p.start()))
    }
}
