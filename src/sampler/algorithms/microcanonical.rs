//! Metropolis-adjusted microcanonical sampling: a particle at unit speed, which the gradient only steers.

use std::f64::consts::LN_2;

use super::hmc::{JITTER, jittered};
use super::prelude::*;
use crate::sampler::hamiltonian::Particle;

const STEP: Key = Key::step(0.25, "ε, the length of one step");
const STEPS: Key = Key::count("steps", 12, [1, 1000], "steps in a path");
const ACCEPT: Key = Key::accept(0.9);

pub const MICROCANONICAL: Entry = Entry {
    name: "microcanonical",
    about: "A particle at constant speed, steered by the gradient",
    explanation: "Its particle sets off in a random direction and never changes speed: the gradient only bends \
        its path towards uphill. A Metropolis test of the energy error makes it exact.",
    citation: "Robnik, Cohn-Gordon and Seljak (2025), Metropolis Adjusted Microcanonical Hamiltonian Monte Carlo",
    keys: &[STEP, STEPS, JITTER, ACCEPT, WARM_UP, REJECTIONS],
    knobs: &[STEP],
    wordings: |spec| {
        let steps = spec.count(&STEPS);
        wordings![
            "{steps} steps at constant speed, steered by the gradient",
            "{steps} steps at constant speed",
            "constant speed"
        ]
    },
    size: Scaling::Tuned.of(STEP),
    build: build!(microcanonical),
    ..Entry::USUAL
};

fn microcanonical<P: Point>(spec: &Spec, setting: &Setting) -> Result<Microcanonical<P>, Error> {
    let geometry = Geometry::new(spec, &STEP, &ACCEPT, setting);
    let particle = Particle::like(&geometry.scales);
    Ok(Microcanonical { geometry, steps: spec.count(&STEPS) as isize, jitter: spec.number(&JITTER), particle })
}

#[derive(Clone)]
struct Microcanonical<P> {
    geometry: Geometry<P>,
    steps: isize,
    jitter: f64,
    /// Its momentum is a unit vector, and its kinetic energy is what it has gained since launch.
    particle: Particle<P>,
}

/// Turns the particle's direction u towards uphill for a `time`, by the exact solution of
/// du/dt = (I − uuᵀ) ∇log f / (d − 1).
///
/// The turn squeezes the sphere of directions. Minus the log of its Jacobian plays the part of kinetic energy.
fn steer<P: Point>(particle: &mut Particle<P>, time: f64, scales: &P) {
    let Particle { momentum: direction, gradient, .. } = particle;
    let steepness = scales.sum(|i| (scales[i] * gradient[i]).powi(2)).sqrt();
    let freedom = (scales.len() - 1) as f64;
    if steepness == 0.0 || freedom == 0.0 {
        return;
    }
    let uphill = |i: usize| scales[i] * gradient[i] / steepness;
    let cos = scales.sum(|i| direction[i] * uphill(i)).clamp(-1.0, 1.0);
    let turn = time * steepness / freedom;
    // These are cosh and sinh of the turn, multiplied through by `decay` so that they cannot overflow.
    let decay = (-turn).exp();
    let pull = (1.0 - decay) * (1.0 + decay + cos * (1.0 - decay));
    for (i, u) in direction.iter_mut().enumerate() {
        *u = pull * uphill(i) + 2.0 * decay * *u;
    }
    normalise(direction);
    particle.kinetic += freedom * (turn - LN_2 + (1.0 + cos + (1.0 - cos) * decay * decay).ln());
}

fn normalise(vector: &mut impl Point) {
    let shrink = vector.dot(vector).sqrt().recip();
    vector.iter_mut().for_each(|entry| *entry *= shrink);
}

impl<P: Point> Kernel for Microcanonical<P> {
    type Point = P;

    fn step(&mut self, state: &mut State<P>, context: &mut Context, observer: &mut impl Observer) -> bool {
        let step = jittered(&self.geometry.step, self.jitter, &mut context.rng);
        let particle = &mut self.particle;
        particle.launch(state, &self.geometry, context);
        normalise(&mut particle.momentum);
        particle.kinetic = 0.0;
        observer.note(|| particle.launched(&self.geometry.scales, step, true));
        let energy = particle.energy();
        let completed = (1..=self.steps).all(|time| {
            let (from, scales) = (xy(&particle.at), &self.geometry.scales);
            steer(particle, 0.5 * step, scales);
            for i in 0..scales.len() {
                particle.at[i] += step * scales[i] * particle.momentum[i];
            }
            particle.log_f = context.gradient(&particle.at, &mut particle.gradient);
            steer(particle, 0.5 * step, scales);
            particle.arrives(&from, time, particle.energy() - energy, &mut self.geometry, context, observer)
        });
        let gain = if completed && particle.kinetic.is_finite() { particle.kinetic } else { f64::INFINITY };
        particle.conclude(gain, state, &mut self.geometry, context, observer)
    }

    fn divergences(&self) -> &[Xy] {
        &self.geometry.divergences
    }

    fn settle(&mut self, state: &State<P>, context: &mut Context) {
        self.geometry.settle(state, context);
    }
}
