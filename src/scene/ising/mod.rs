//! The Ising model: a million spins, the critical point, and samplers that slow down there.

mod curves;
mod flip;
mod lane;
mod picture;
mod scan;
mod settings;

use self::{curves::Curves, lane::Lane, picture::Sight, settings::Settings};
use crate::{
    model::ising::{Ising, Pattern, Sampler},
    scene::prelude::*,
};

#[derive(Clone)]
pub struct Spins {
    lanes: Vec<Lane>,
    curves: Arc<Curves>,
}

impl Spins {
    fn model(&self) -> Ising {
        self.lanes[0].chain.model()
    }

    fn kind(&self) -> &'static str {
        settings::KINDS[usize::from(self.model().pattern() == Pattern::Alternating)].0
    }
}

impl Scene for Spins {
    type Settings = Settings;

    const ABOUT: About = About {
        name: "ising",
        title: "The Ising model",
        summary: "A lattice of spins through its critical point, beside Kaufman's exact energy",
        explanation: "Every site of a square torus holds a spin, +1 or −1. A state has energy U = J Σ x x′, summed \
            over neighbours, and probability exp(−βU) / Z. With J = −1 neighbours like to agree, and the more so the \
            larger β. A 500 × 500 lattice has 2²⁵⁰⁰⁰⁰ states, far too many to add up, so a Markov chain visits \
            typical ones.\n\n\
            At β = 0.4407 patches of every size appear, and above it one sign takes over. Near that point a sampler \
            that flips one spin at a time needs a very long time to move a large patch: critical slowing down. Wolff's \
            flips whole clusters, and hardly slows.\n\n\
            Try [ and ] to turn β, a to add Wolff, z to magnify, and { down to 16 × 16, where → acts out one flip.",
        unit: "sweep",
        steps: 10_000,
        speed: 60.0,
        has_draws: true,
    };

    #[rustfmt::skip]
    const VIEWS: &[View<Self>] = &[
        View::new("lattice", |scene: &Self, camera| picture::draw(scene, Sight::Lattice, camera),
            "Each site of this magnet is a spin, up or down.").saying(picture::tell),
        View::new("traces", |scene, camera| picture::draw(scene, Sight::Traces, camera),
            "A slow chain's trace wanders, and a quick one's is a solid band."),
        View::new("curves", |scene, camera| picture::draw(scene, Sight::Curves, camera),
            "As it cools, the energy falls. Past the critical point, order sets in."),
        View::new("state", |scene, camera| picture::draw(scene, Sight::State, camera),
            "This is one state of very many. How often do neighbours agree in it?"),
    ];

    const TERMS: &[(&str, &str)] = &[
        ("spin", "a tiny magnet at one site, +1 or −1"),
        ("sweep", "as much work as one try at every spin"),
        ("β", "coldness: one over the temperature"),
        ("critical", "the β at which order sets in, with patches of every size"),
        ("energy", "U, for each site: lower where neighbours are as they like"),
        ("magnetisation", "|M|: the size of the mean spin, from 0 to 1"),
        ("ΔU", "the change in energy if this spin flips"),
        ("Z", "the sum of exp(−βU) over all states"),
        ("J", "the coupling: below 0, neighbours like to agree"),
        ("cluster", "a patch of spins that is flipped as one"),
        ("domain", "a region that has frozen into one sign"),
        ("frustrated", "no state can please every pair of neighbours"),
    ];

    fn controls() -> Controls<Self> {
        Settings::controls()
    }

    fn open(settings: &Settings, seed: u64) -> Result<Self> {
        let model = settings.model()?;
        let lane = |sampler| {
            Lane::new(
                model,
                sampler,
                settings,
                Stream::new(seed).named(&variants::name(&sampler)),
                Tone::Lane(sampler as usize),
            )
        };
        Ok(Self { lanes: settings.samplers().into_iter().map(lane).collect(), curves: Arc::new(Curves::new(model)) })
    }

    fn advance(&mut self, steps: u64, sink: &mut Sink) -> Result<()> {
        // Even one sweep can be long.
        sink.each(&mut self.lanes, u64::MAX, |lane, sink| lane.advance(steps, sink))
    }

    fn report(&self) -> Vec<LaneReport> {
        self.lanes.iter().map(Lane::report).collect()
    }

    fn subject(&self) -> Line {
        let Ising { size, coupling, .. } = self.model();
        let lattice = format!("{size} × {size}");
        format!("{lattice} {}, J = {}", self.kind(), number::plain(coupling))
            .or(format!("{lattice}, J = {}", number::plain(coupling)))
            .or(lattice)
    }

    fn lanes(&self) -> impl ExactSizeIterator<Item = LaneInfo> {
        self.lanes
            .iter()
            .map(|lane| LaneInfo::noted(&lane.monitor.name, note(lane.chain.sampler())).bytes(lane.bytes()))
    }

    fn adjusts(from: &Settings, to: &Settings) -> bool {
        !from.scan && *to == Settings { beta: to.beta, ..from.clone() }
    }

    fn adjust(&mut self, to: &Settings) {
        if to.beta != self.model().beta {
            self.lanes.iter_mut().for_each(|lane| lane.set_beta(to.beta));
        }
        if !self.curves.betas.contains(to.beta) {
            self.curves = Arc::new(Curves::new(self.model()));
        }
    }
}

fn note(sampler: Sampler) -> &'static str {
    match sampler {
        Sampler::Metropolis => {
            "A sweep visits every spin and proposes to flip it, which is accepted with chance min(1, exp(−βΔU)). \
            One visit in 16 proposes nothing: without that, a sweep in fixed order can cycle for ever."
        }
        Sampler::Gibbs => {
            "A sweep visits every spin and draws it afresh given its four neighbours, which flips it with chance \
            1 / (1 + exp(βΔU))."
        }
        Sampler::Wolff => {
            "A cluster grows from a random spin, taking in each satisfied bond with chance 1 − exp(−2β|J|), and is \
            flipped whole. A sweep is a fixed number of clusters, enough to flip each spin about once. (Wolff 1989)"
        }
    }
}
