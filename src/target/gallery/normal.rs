//! Normal distributions: a correlated one on the plane, and the standard one in any dimension.

use std::{f64::consts::TAU, sync::Arc};

use super::planar::{Planar, Plane};
use crate::geometry::{Interval, Window, Xy};
use crate::math::{ln, powi, square};
use crate::random::Rng;
use crate::target::Definition;
use crate::target::answers::Moments;
use crate::target::{Density, Law, Target};

pub(super) fn correlated(rho: f64) -> Definition {
    let spread = (1.0 - rho * rho).sqrt();
    Definition::plane(
        format!("f ∝ exp(−½(x² − 2ρxy + y²)/(1 − ρ²)), ρ = {rho}"),
        Plane(Correlated { rho, spread, precision: powi(spread, -2) }),
        Window::new(-4.0, 4.0, -4.0, 4.0),
        &[[0.0, 0.0]],
    )
    .written(format!("-(x^2 + (y - {rho}x)^2/(1 - ({rho})^2))/2").parse().ok())
    .starting_at(&[-2.5, -2.5 * rho + 2.0 * spread])
    .with_moments(Moments::known(ln(TAU * spread), [0.0, 0.0], [[1.0, rho], [rho, 1.0]]))
}

struct Correlated {
    rho: f64,
    /// The deviation and precision of either coordinate given the other.
    spread: f64,
    precision: f64,
}

impl Planar for Correlated {
    fn height(&self, [x, y]: Xy) -> f64 {
        -0.5 * (x * x + self.precision * square(y - self.rho * x))
    }

    fn slope(&self, [x, y]: Xy) -> Xy {
        [self.precision * (self.rho * y - x), self.precision * (self.rho * x - y)]
    }

    fn sample(&self, rng: &mut Rng) -> Xy {
        let x = rng.normal();
        [x, self.rho * x + self.spread * rng.normal()]
    }

    fn conditional(&self, _axis: usize, other: f64, rng: &mut Rng) -> Option<f64> {
        Some(self.rho * other + self.spread * rng.normal())
    }
}

/// The standard normal density in this many dimensions: log f = −½‖x‖².
#[derive(Clone, Copy, Debug)]
pub struct StandardNormal(pub usize);

impl StandardNormal {
    /// It as a target, whose variables are `x[1]`, `x[2]` and so on.
    pub fn target(self) -> Target {
        let names: Vec<_> = (1..=self.0).map(|index| format!("x[{index}]")).collect();
        let variables = names.iter().map(|name| (&name[..], Interval::around(0.0, 4.0)));
        let laws = vec![Law::with_moments(0.0, 1.0, 0.0); self.0];
        Target::new("standard normal", Definition::new("f ∝ exp(−½‖x‖²)", Arc::new(self), variables).with_laws(laws))
    }
}

impl Density for StandardNormal {
    fn dimension(&self) -> usize {
        self.0
    }

    fn log_density(&self, at: &[f64]) -> f64 {
        // Four running sums, so that each addition need not wait for the last.
        let (blocks, rest) = at.as_chunks::<4>();
        let sums = blocks.iter().fold([0.0; 4], |sums, block| std::array::from_fn(|k| sums[k] + block[k] * block[k]));
        -0.5 * ((sums[0] + sums[2]) + (sums[1] + sums[3]) + rest.iter().map(|x| x * x).sum::<f64>())
    }

    fn gradient(&self, at: &[f64], gradient: &mut [f64]) -> f64 {
        gradient.iter_mut().zip(at).for_each(|(slope, x)| *slope = -x);
        self.log_density(at)
    }

    fn draw_conditional(&self, _axis: usize, _at: &[f64], rng: &mut Rng) -> Option<f64> {
        Some(rng.normal())
    }

    fn draw(&self, rng: &mut Rng, into: &mut [f64]) -> Option<()> {
        into.fill_with(|| rng.normal());
        Some(())
    }
}
