//! A normal bent into a parabola: x ~ N(0, 1), and y given x ~ N(x², ½²).

use std::f64::consts::PI;

use super::planar::{Planar, Plane};
use crate::geometry::{Window, Xy};
use crate::math::{ln, square};
use crate::random::Rng;
use crate::target::Definition;
use crate::target::answers::Moments;

pub(super) fn define() -> Definition {
    Definition::plane("f ∝ exp(−½x² − 2(y − x²)²)", Plane(Banana), Window::new(-4.0, 4.0, -2.0, 8.0), &[[0.0, 0.0]])
        .written("-x^2/2 - 2(y - x^2)^2".parse().ok())
        .starting_at(&[-1.5, 3.0])
        .with_moments(Moments::known(ln(PI), [0.0, 1.0], [[1.0, 0.0], [0.0, 2.25]]))
}

struct Banana;

impl Planar for Banana {
    fn height(&self, [x, y]: Xy) -> f64 {
        -0.5 * (x * x) - 2.0 * square(y - x * x)
    }

    fn slope(&self, [x, y]: Xy) -> Xy {
        let pull = 4.0 * (y - x * x);
        [2.0 * x * pull - x, -pull]
    }

    fn sample(&self, rng: &mut Rng) -> Xy {
        let x = rng.normal();
        [x, x * x + 0.5 * rng.normal()]
    }

    fn conditional(&self, axis: usize, x: f64, rng: &mut Rng) -> Option<f64> {
        (axis == 1).then(|| x * x + 0.5 * rng.normal())
    }
}
