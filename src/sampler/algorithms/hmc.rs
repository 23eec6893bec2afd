//! Hamiltonian Monte Carlo: flick a particle, simulate it for a while, and propose where it ends.

use super::prelude::*;
use crate::random::Rng;
use crate::sampler::hamiltonian::Particle;

const STEP: Key = Key::step(0.25, "ε, the time of one leapfrog step");
const STEPS: Key = Key::count("steps", 12, [1, 1000], "leapfrog steps in a path");
const ACCEPT: Key = Key::accept(0.9);
pub const JITTER: Key =
    Key::number("jitter", 0.5, [0.0, 1.0], "each path's step is shortened at random by up to this share");

pub const HMC: Entry = Entry {
    name: "hmc",
    about: "Hamiltonian Monte Carlo: a simulated slide across the target",
    explanation: "It gives a particle a random momentum and simulates it sliding on the surface −log f. \
        Exact motion would keep its energy, so even a long path is accepted unless the simulation has gone astray.",
    citation: "Duane, Kennedy, Pendleton and Roweth (1987), Phys. Lett. B 195; Neal (2011), Handbook of MCMC",
    keys: &[STEP, STEPS, JITTER, ACCEPT, WARM_UP, REJECTIONS],
    knobs: &[STEP],
    wordings: |spec| {
        let steps = spec.count(&STEPS);
        wordings![
            "a random push, then a slide of {steps} leapfrog steps",
            "a push, then {steps} leapfrogs",
            "{steps} leapfrogs"
        ]
    },
    size: Scaling::Tuned.of(STEP),
    build: build!(hmc),
    ..Entry::USUAL
};

fn hmc<P: Point>(spec: &Spec, setting: &Setting) -> Result<Hmc<P>, Error> {
    let geometry = Geometry::new(spec, &STEP, &ACCEPT, setting);
    let particles = [(); 2].map(|()| Particle::like(&geometry.scales));
    Ok(Hmc { geometry, steps: spec.count(&STEPS) as isize, jitter: spec.number(&JITTER), particles })
}

/// A step for one path. If it never varied, a path could always come full circle and go nowhere.
pub fn jittered(step: &StepSize, jitter: f64, rng: &mut Rng) -> f64 {
    step.value() * (1.0 - jitter * rng.uniform())
}

#[derive(Clone)]
struct Hmc<P> {
    geometry: Geometry<P>,
    steps: isize,
    jitter: f64,
    particles: [Particle<P>; 2],
}

impl<P: Point> Kernel for Hmc<P> {
    type Point = P;

    fn step(&mut self, state: &mut State<P>, context: &mut Context, observer: &mut impl Observer) -> bool {
        let step = jittered(&self.geometry.step, self.jitter, &mut context.rng);
        let [now, before] = &mut self.particles;
        let (mut now, mut before) = (now, before);
        now.launch(state, &self.geometry, context);
        observer.note(|| now.launched(&self.geometry.scales, step, false));
        let (energy, kinetic) = (now.energy(), now.kinetic);
        let completed = (1..=self.steps).all(|time| {
            std::mem::swap(&mut now, &mut before);
            now.leapfrog(before, step, &self.geometry.scales, context);
            now.arrives(&before.at, time, now.energy() - energy, &mut self.geometry, context, observer)
        });
        let gain = if completed { now.kinetic - kinetic } else { f64::INFINITY };
        now.conclude(gain, state, &mut self.geometry, context, observer)
    }

    fn divergences(&self) -> &[Xy] {
        &self.geometry.divergences
    }

    fn settle(&mut self, state: &State<P>, context: &mut Context) {
        self.geometry.settle(state, context);
    }
}
