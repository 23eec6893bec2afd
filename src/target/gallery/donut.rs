//! A ring of radius 2.5, whose cross-section is normal with deviation ¼.

use std::f64::consts::TAU;

use super::planar::{Planar, Plane};
use crate::geometry::{Window, Xy};
use crate::math::{exp, ln, sin_cos, square};
use crate::random::Rng;
use crate::target::Definition;
use crate::target::answers::Moments;

const RADIUS: f64 = 2.5;
const SPREAD: f64 = 0.25;

pub(super) fn define() -> Definition {
    // The centre is ten deviations from the ring, so these neglect about 10⁻²³.
    let variance = 0.5 * (RADIUS * RADIUS + 3.0 * SPREAD * SPREAD);
    let mass = TAU * RADIUS * TAU.sqrt() * SPREAD;
    Definition::plane(
        "f ∝ exp(−8(√(x² + y²) − 2.5)²)",
        Plane(Donut),
        Window::new(-4.0, 4.0, -4.0, 4.0),
        &[[RADIUS, 0.0]],
    )
    .written("-8(sqrt(x^2 + y^2) - 2.5)^2".parse().ok())
    .starting_at(&[2.1, 2.1])
    .with_moments(Moments::known(ln(mass), [0.0, 0.0], [[variance, 0.0], [0.0, variance]]))
}

struct Donut;

impl Planar for Donut {
    fn height(&self, [x, y]: Xy) -> f64 {
        -0.5 / (SPREAD * SPREAD) * square((x * x + y * y).sqrt() - RADIUS)
    }

    fn slope(&self, [x, y]: Xy) -> Xy {
        let radius = (x * x + y * y).sqrt();
        let pull = if radius > 0.0 { (RADIUS / radius - 1.0) / (SPREAD * SPREAD) } else { 0.0 };
        [pull * x, pull * y]
    }

    /// The radius has density ∝ r·exp(−½((r − R)/σ)²). Since r ≤ R·exp(r/R − 1), a shifted normal bounds it.
    fn sample(&self, rng: &mut Rng) -> Xy {
        loop {
            let radius = RADIUS + SPREAD * SPREAD / RADIUS + SPREAD * rng.normal();
            let ratio = radius / RADIUS;
            if rng.uniform() < ratio * exp(1.0 - ratio) {
                let (sin, cos) = sin_cos(TAU * rng.uniform());
                return [radius * cos, radius * sin];
            }
        }
    }
}
