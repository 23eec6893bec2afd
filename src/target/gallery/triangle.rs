//! Two standard exponentials, given that their sum is below 4. The mass is piled against the edges.

use super::planar::{Planar, Plane};
use crate::geometry::{Window, Xy};
use crate::math::{gamma_cdf, ln};
use crate::random::Rng;
use crate::target::Definition;
use crate::target::answers::Moments;

const SIDE: f64 = 4.0;

pub(super) fn define() -> Definition {
    // s = x + y has density ∝ s·exp(−s) up to SIDE, and x/s is uniform. This is P(Gamma(shape) < SIDE).
    let gamma = |shape| gamma_cdf(shape, SIDE);
    let mean = gamma(3.0) / gamma(2.0);
    let product = gamma(4.0) / gamma(2.0);
    let (variance, covariance) = (2.0 * product - mean * mean, product - mean * mean);
    Definition::plane(
        "f ∝ exp(−x − y) where x ≥ 0, y ≥ 0 and x + y ≤ 4",
        Plane(Triangle),
        Window::new(-1.0, 5.0, -1.0, 5.0),
        &[[0.0, 0.0]],
    )
    .written("log(x >= 0 and y >= 0 and x + y <= 4) - x - y".parse().ok())
    .starting_at(&[1.5, 1.5])
    .with_moments(Moments::known(ln(gamma(2.0)), [mean; 2], [[variance, covariance], [covariance, variance]]))
}

struct Triangle;

impl Planar for Triangle {
    fn height(&self, [x, y]: Xy) -> f64 {
        if x >= 0.0 && y >= 0.0 && x + y <= SIDE { -(x + y) } else { f64::NEG_INFINITY }
    }

    fn slope(&self, _at: Xy) -> Xy {
        [-1.0, -1.0]
    }

    fn sample(&self, rng: &mut Rng) -> Xy {
        loop {
            let (x, y) = (rng.exponential(), rng.exponential());
            if x + y <= SIDE {
                return [x, y];
            }
        }
    }

    /// An exponential, wrapped round the room that is left, is a truncated exponential.
    fn conditional(&self, _axis: usize, other: f64, rng: &mut Rng) -> Option<f64> {
        Some(if other < SIDE { rng.exponential() % (SIDE - other) } else { 0.0 })
    }
}
