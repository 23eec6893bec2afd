//! The round Student's t with 5 degrees of freedom: the fewest with which x² has a variance.

use std::f64::consts::TAU;

use super::planar::{Planar, Plane};
use crate::geometry::{Window, Xy};
use crate::math::{exp_m1, ln, sin_cos};
use crate::random::Rng;
use crate::target::Definition;
use crate::target::answers::Moments;

const FREEDOM: f64 = 5.0;

pub(super) fn define() -> Definition {
    let variance = FREEDOM / (FREEDOM - 2.0);
    Definition::plane("f ∝ (1 + (x² + y²)/5)^−3.5", Plane(Student), Window::new(-7.0, 7.0, -7.0, 7.0), &[[0.0, 0.0]])
        .written("-3.5 log(1 + (x^2 + y^2)/5)".parse().ok())
        .starting_at(&[4.0, 3.0])
        .with_moments(Moments::known(ln(TAU), [0.0, 0.0], [[variance, 0.0], [0.0, variance]]))
}

struct Student;

/// A χ² draw with 6 degrees of freedom.
fn chi_squared_6(rng: &mut Rng) -> f64 {
    2.0 * (rng.exponential() + rng.exponential() + rng.exponential())
}

impl Planar for Student {
    fn height(&self, [x, y]: Xy) -> f64 {
        -0.5 * (FREEDOM + 2.0) * ln(1.0 + (x * x + y * y) * (1.0 / FREEDOM))
    }

    fn slope(&self, [x, y]: Xy) -> Xy {
        let pull = -(FREEDOM + 2.0) / (FREEDOM + x * x + y * y);
        [pull * x, pull * y]
    }

    /// The radius by inversion: it exceeds r with probability (1 + r²/ν)^(−ν/2).
    fn sample(&self, rng: &mut Rng) -> Xy {
        let radius = (FREEDOM * exp_m1(2.0 / FREEDOM * rng.exponential())).sqrt();
        let (sin, cos) = sin_cos(TAU * rng.uniform());
        [radius * cos, radius * sin]
    }

    /// Either coordinate given the other is a scaled t with one more degree of freedom.
    fn conditional(&self, _axis: usize, other: f64, rng: &mut Rng) -> Option<f64> {
        Some(rng.normal() * ((FREEDOM + other * other) / chi_squared_6(rng)).sqrt())
    }
}
