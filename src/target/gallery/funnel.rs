//! The funnel of Neal (2003), "Slice sampling", Annals of Statistics 31: y ~ N(0, 3²), and x given y ~ N(0, eʸ).

use std::f64::consts::TAU;

use super::planar::{Planar, Plane};
use crate::geometry::{Window, Xy};
use crate::math::{exp, ln};
use crate::random::Rng;
use crate::target::Definition;
use crate::target::answers::Moments;

pub(super) fn define() -> Definition {
    Definition::plane(
        "f ∝ exp(−y²/18 − y/2 − ½x²·exp(−y))",
        Plane(Funnel),
        Window::new(-12.0, 12.0, -9.0, 9.0),
        &[[0.0, -4.5]],
    )
    .written("-y^2/18 - y/2 - x^2 exp(-y)/2".parse().ok())
    .starting_at(&[1.0, 2.0])
    .with_moments(Moments::known(ln(3.0 * TAU), [0.0, 0.0], [[exp(4.5), 0.0], [0.0, 9.0]]))
}

struct Funnel;

/// The precision of x given y, kept finite so that x = 0 never makes 0·∞.
fn precision(y: f64) -> f64 {
    exp(-y).min(f64::MAX)
}

impl Planar for Funnel {
    fn height(&self, [x, y]: Xy) -> f64 {
        -y * (y * (1.0 / 18.0) + 0.5) - 0.5 * x * x * precision(y)
    }

    fn slope(&self, [x, y]: Xy) -> Xy {
        let pull = x * precision(y);
        [-pull, 0.5 * x * pull - y * (1.0 / 9.0) - 0.5]
    }

    fn sample(&self, rng: &mut Rng) -> Xy {
        let y = 3.0 * rng.normal();
        [exp(0.5 * y) * rng.normal(), y]
    }

    fn conditional(&self, axis: usize, y: f64, rng: &mut Rng) -> Option<f64> {
        (axis == 0).then(|| exp(0.5 * y) * rng.normal())
    }
}
