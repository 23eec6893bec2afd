//! Monte Carlo optimisation: draws from f ∝ p^λ close in on the maximiser of p as λ rises.

mod climb;
mod picture;

use anyhow::anyhow;

use self::{climb::Climb, picture::Sight};
use crate::{chains::pictures, scene::prelude::*};

const DEFAULTS: Defaults = Defaults { target: "meng", samplers: &["rwm"], chains: 12, burn_in: 10 };
/// How many times a rising λ doubles from 1 before it stays.
const DOUBLINGS: usize = 8;
/// The steps after which λ doubles, by default.
const USUAL_WAIT: u64 = 200;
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
    #[arg(long, value_name = "N", default_value_t = USUAL_WAIT, value_parser = count::<u64>(1..=1_000_000_000_000))]
    doubling: u64,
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
    /// The plan at λ = 1.
    p: Plan,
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
            "The higher λ is, the closer the chains keep to the top of their hill.").saying(picture::sentence),
        View::new("map", |scene, camera| picture::draw(scene, Sight::Map, camera),
            "Close up, the draws still roam: the higher λ is, the less far.").saying(picture::sentence),
        View::new("paths", |scene, camera| picture::draw(scene, Sight::Paths, camera),
            "Each line is a chain. As λ rises, it has less room to wander.").saying(picture::sentence),
        View::new("pace", |scene, camera| picture::draw(scene, Sight::Pace, camera),
            "The steeper λ rises, the less time a chain has to leave a lesser hill.").saying(picture::sentence),
    ];

    const TERMS: &[(&str, &str)] = &[
        ("p", "the function whose highest point is wanted"),
        ("λ", "the power that p is raised to: the higher, the sharper"),
        ("maximiser", "the highest point of p"),
        ("trapped", "on a lesser hill, behind a valley too deep to cross"),
    ];

    fn controls() -> Controls<Self> {
        ChainOptions::controls::<Self>(DEFAULTS)
            .within(|next: &mut Settings| &mut next.chain)
            .knob(Knob::Main, "λ", Then::Continue, |next, notches, Focus { scene, .. }| {
                next.lambda = Some(turn(&LAMBDAS, next.lambda.unwrap_or(scene.stage().lambda), notches));
                Ok(())
            })
            .knob(Knob::Second, "steps per doubling", Then::Restart, |next, notches, _| {
                (next.lambda, next.doubling) = (None, turn(&WAITS, next.doubling, notches));
                Ok(())
            })
    }

    fn open(&Settings { ref chain, lambda, doubling }: &Settings, seed: u64) -> Result<Self> {
        let p = Plan::planar(chain, DEFAULTS, seed)?;
        p.check()?;
        let exact = p.specs.iter().find(|spec| spec.is_independent() && lambda != Some(1.0));
        exact.map_or(Ok(()), |spec| Err(anyhow!("sampler {spec} can draw from p, but not from its powers")))?;
        let starts = match (p.start, lambda) {
            (Some(start), _) => vec![start.into(); p.chains],
            (None, Some(_)) => vec![rough_peak(&p.target); p.chains],
            (None, None) => p.dispersed_starts(p.chains),
        };
        let stage = Plateau { after: 0, lambda: lambda.unwrap_or(1.0) };
        let f = p.tempered(stage.lambda);
        let climb = |lane| Ok(Climb::new(&p.target, f.lane(lane, &starts, p.stream(lane))?));
        let climbs = (0..p.specs.len()).map(climb).collect::<Result<_>>()?;
        Ok(Self { p, doubling: lambda.is_none().then_some(doubling), stages: vec![stage], steps: 0, climbs })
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
        let lane = &self.climbs[0].lane;
        _ = (pictures::map(lane), pictures::marginal(lane, &lane.target, 0));
        self.climbs.iter().map(|climb| climb.report(self.stage().lambda)).collect()
    }

    fn subject(&self) -> Line {
        let p = &self.p.target;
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
        let f = self.p.tempered(lambda);
        for (lane, climb) in self.climbs.iter_mut().enumerate() {
            climb.move_to(&f, lane, self.stages.len(), self.steps);
        }
        self.stages.push(Plateau { after: self.steps, lambda });
    }

    fn run_to(&mut self, goal: u64, sink: &mut Sink) -> Result<()> {
        let (steps, lambda) = (goal - std::mem::replace(&mut self.steps, goal), self.stage().lambda);
        self.climbs.iter_mut().try_for_each(|climb| climb.advance(steps, lambda, sink))
    }
}

/// The highest point of a coarse grid. A λ that is held from the first gives chains no time to search.
fn rough_peak(p: &Target) -> Vec<f64> {
    let points = Raster { window: p.window(), columns: 24, rows: 24 }.centres();
    let points = points.filter(|point| p.height(*point).is_finite());
    points.max_by(|a, b| p.height(*a).total_cmp(&p.height(*b))).map_or(p.start().into(), Vec::from)
}
