//! A normal bent into a wave: x ~ N(0, 1), and y given x ~ N(sin 3x, ¼²).

use std::f64::consts::TAU;

use super::planar::{Planar, Plane};
use crate::geometry::{Window, Xy};
use crate::math::{self, exp, ln, sin_cos, square};
use crate::random::Rng;
use crate::target::Definition;
use crate::target::answers::Moments;

pub(super) fn define() -> Definition {
    // From E[cos tx] = exp(−t²/2) and its derivative in t.
    let covariance = 3.0 * exp(-4.5);
    let variance = 0.5 * (1.0 - exp(-18.0)) + 1.0 / 16.0;
    Definition::plane(
        "f ∝ exp(−½x² − 8(y − sin(3x))²)",
        Plane(Squiggle),
        Window::new(-3.5, 3.5, -2.5, 2.5),
        &[[0.0, 0.0]],
    )
    .written("-x^2/2 - 8(y - sin(3x))^2".parse().ok())
    .starting_at(&[-1.5, 1.4])
    .with_moments(Moments::known(ln(0.25 * TAU), [0.0, 0.0], [[1.0, covariance], [covariance, variance]]))
}

struct Squiggle;

fn y_given(x: f64, rng: &mut Rng) -> f64 {
    math::sin(3.0 * x) + 0.25 * rng.normal()
}

impl Planar for Squiggle {
    fn height(&self, [x, y]: Xy) -> f64 {
        -0.5 * x * x - 8.0 * square(y - math::sin(3.0 * x))
    }

    fn slope(&self, [x, y]: Xy) -> Xy {
        let (sin, cos) = sin_cos(3.0 * x);
        let pull = 16.0 * (y - sin);
        [3.0 * cos * pull - x, -pull]
    }

    fn sample(&self, rng: &mut Rng) -> Xy {
        let x = rng.normal();
        [x, y_given(x, rng)]
    }

    fn conditional(&self, axis: usize, x: f64, rng: &mut Rng) -> Option<f64> {
        (axis == 1).then(|| y_given(x, rng))
    }
}
