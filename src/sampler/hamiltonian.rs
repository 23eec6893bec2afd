//! A particle sliding without friction on the surface −log f: the one integrator under HMC and NUTS.

use super::kernel::{Context, State};
use super::point::{Point, xy};
use super::story::{Event, Observer};
use super::tuning::Geometry;

/// The energy error beyond which a simulation has plainly run away.
const DIVERGENCE: f64 = 1000.0;

/// A position and a momentum. The momentum is in units of the metric, where it is standard normal.
#[derive(Clone)]
pub struct Particle<P> {
    pub at: P,
    pub momentum: P,
    pub gradient: P,
    pub log_f: f64,
    pub kinetic: f64,
}

impl<P: Point> Particle<P> {
    /// Storage for a particle in the space of `point`.
    pub fn like(point: &P) -> Self {
        Self { at: point.clone(), momentum: point.clone(), gradient: point.clone(), log_f: 0.0, kinetic: 0.0 }
    }

    /// Puts the particle at `state`, with a fresh momentum.
    #[inline(always)]
    pub fn launch(&mut self, state: &State<P>, geometry: &Geometry<P>, context: &mut Context) {
        self.at.copy_from_slice(&state.at);
        self.gradient.copy_from_slice(&geometry.gradient);
        self.log_f = state.log_f;
        self.momentum.set(|_| context.rng.normal());
        self.kinetic = 0.5 * self.momentum.dot(&self.momentum);
    }

    /// The event of its setting off.
    pub fn launched(&self, scales: &P, step: f64, steady: bool) -> Event {
        let (momentum, scales) = (xy(&self.momentum), xy(scales));
        Event::Launched { velocity: [0, 1].map(|i| momentum[i] * scales[i]), step, steady }
    }

    /// Potential plus kinetic energy, which exact dynamics would conserve.
    #[inline(always)]
    pub fn energy(&self) -> f64 {
        self.kinetic - self.log_f
    }

    /// Becomes the particle one leapfrog `step` on `from` another: half a kick, a drift, half a kick.
    ///
    /// The map is reversible and keeps volume, so only its error in energy needs correcting.
    #[inline(always)]
    pub fn leapfrog(&mut self, from: &Self, step: f64, scales: &P, context: &mut Context) {
        // Slices of one known length let the loops run without bounds checks.
        let n = scales.len();
        let (at, momentum, gradient) = (&mut self.at[..n], &mut self.momentum[..n], &mut self.gradient[..n]);
        let (old_at, old_momentum, old_gradient) = (&from.at[..n], &from.momentum[..n], &from.gradient[..n]);
        for (i, scale) in scales.iter().enumerate() {
            momentum[i] = old_momentum[i] + 0.5 * step * scale * old_gradient[i];
            at[i] = old_at[i] + step * scale * momentum[i];
        }
        self.log_f = context.gradient(at, gradient);
        let mut squares = 0.0;
        for (i, scale) in scales.iter().enumerate() {
            momentum[i] += 0.5 * step * scale * gradient[i];
            squares += momentum[i] * momentum[i];
        }
        self.kinetic = 0.5 * squares;
    }

    /// Reports the particle's arrival `from` its last place, and says whether its path can go on.
    #[inline(always)]
    pub fn arrives(
        &self,
        from: &[f64],
        time: isize,
        energy_error: f64,
        geometry: &mut Geometry<P>,
        context: &mut Context,
        observer: &mut impl Observer,
    ) -> bool {
        let at = xy(&self.at);
        if energy_error < DIVERGENCE {
            observer.note(|| Event::Leapt { at, time, energy_error });
            return true;
        }
        if self.log_f == f64::NEG_INFINITY {
            observer.note(|| Event::Escaped { at });
        } else {
            // Warm-up tries steps that are too long on purpose.
            if !geometry.step.is_tuning() {
                context.eval_counts.divergences += 1;
                geometry.note_divergence(xy(from));
            }
            observer.note(|| Event::Diverged { at });
        }
        false
    }

    /// Ends a path of fixed length with the Metropolis test of its energy, and learns from the verdict.
    ///
    /// `kinetic_gain` is infinite if the path broke off.
    #[inline(always)]
    pub fn conclude(
        &self,
        kinetic_gain: f64,
        state: &mut State<P>,
        geometry: &mut Geometry<P>,
        context: &mut Context,
        observer: &mut impl Observer,
    ) -> bool {
        observer.note(|| Event::Proposed { at: xy(&self.at), outline: None });
        let test = state.consider(&self.at, self.log_f, -kinetic_gain, context, observer);
        geometry.follow(test, &self.gradient, state, observer)
    }
}
