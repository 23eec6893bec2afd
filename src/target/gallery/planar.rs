//! The short way to write a density on the plane.

use crate::{geometry::Xy, random::Rng, target::Density};

/// A built-in density on the plane: [`Density`] without the slices.
pub trait Planar: Send + Sync {
    /// log f.
    fn height(&self, at: Xy) -> f64;

    /// ∇ log f.
    fn slope(&self, at: Xy) -> Xy;

    /// An exact independent draw.
    fn sample(&self, rng: &mut Rng) -> Xy;

    /// An exact draw of coordinate `axis` given the `other` one, where that law is known.
    fn conditional(&self, _axis: usize, _other: f64, _rng: &mut Rng) -> Option<f64> {
        None
    }
}

/// A [`Planar`] as a [`Density`].
pub struct Plane<P>(pub P);

impl<P: Planar> Density for Plane<P> {
    fn log_density(&self, at: &[f64]) -> f64 {
        self.0.height([at[0], at[1]])
    }

    #[inline(always)]
    fn log_density_xy(&self, x: f64, y: f64) -> f64 {
        self.0.height([x, y])
    }

    fn gradient(&self, at: &[f64], gradient: &mut [f64]) -> f64 {
        let at = [at[0], at[1]];
        gradient[..2].copy_from_slice(&self.0.slope(at));
        self.0.height(at)
    }

    fn draw_conditional(&self, axis: usize, at: &[f64], rng: &mut Rng) -> Option<f64> {
        self.0.conditional(axis, at[1 - axis], rng)
    }

    fn draw(&self, rng: &mut Rng, into: &mut [f64]) -> Option<()> {
        into[..2].copy_from_slice(&self.0.sample(rng));
        Some(())
    }
}
