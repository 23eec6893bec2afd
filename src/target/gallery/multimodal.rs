//! A mixture of three round normals.

use std::f64::consts::TAU;

use super::planar::{Planar, Plane};
use crate::geometry::{Window, Xy};
use crate::math::{exp, ln, square};
use crate::random::Rng;
use crate::target::Definition;
use crate::target::answers::Moments;

#[derive(Clone, Copy)]
struct Hill {
    weight: f64,
    centre: Xy,
    spread: f64,
}

/// Highest first.
const HILLS: [Hill; 3] = [
    Hill { weight: 0.3, centre: [2.0, 1.5], spread: 0.5 },
    Hill { weight: 0.5, centre: [-1.5, -1.5], spread: 0.8 },
    Hill { weight: 0.2, centre: [-2.0, 2.0], spread: 0.6 },
];

/// The hills with their centres `apart` times as far from the origin.
pub(super) fn spaced(apart: f64) -> Definition {
    let hills = Hills(HILLS.map(|hill| Hill { centre: hill.centre.map(|place| apart * place), ..hill }));
    let average = |of: &dyn Fn(&Hill) -> f64| hills.0.iter().map(|hill| hill.weight * of(hill)).sum::<f64>();
    let mean = [0, 1].map(|axis| average(&|hill| hill.centre[axis]));
    let moment = |i: usize, j: usize| {
        average(&|hill| hill.centre[i] * hill.centre[j] + f64::from(i == j) * square(hill.spread)) - mean[i] * mean[j]
    };
    // The other hills pull each summit a little way off its centre.
    let summit = |hill: Hill| {
        (0..20).fold(hill.centre, |at, _| [0, 1].map(|axis| at[axis] + square(hill.spread) * hills.slope(at)[axis]))
    };
    let term = |Hill { weight, centre, spread }| {
        let [x, y] = centre.map(|place| (place * 1e9).round() / 1e9);
        format!("{weight} N(({x}, {y}), {spread}²)").replace('-', "−")
    };
    let written = |Hill { weight, centre: [x, y], spread }| {
        format!("{weight}/{spread}^2 exp(-(((x - {x})/{spread})^2 + ((y - {y})/{spread})^2)/2)")
    };
    let reach = 2.0 * apart + 2.5;
    Definition::plane(
        format!("f = {}", hills.0.map(term).join(" + ")),
        Plane(hills),
        Window::new(-reach, reach, -reach, reach),
        &hills.0.map(summit),
    )
    .written(format!("log({})", hills.0.map(written).join(" + ")).parse().ok())
    .starting_at(&[1.0 - 1.5 * apart, -1.0 - 1.5 * apart])
    .with_moments(Moments::known(0.0, mean, [0, 1].map(|i| [0, 1].map(|j| moment(i, j)))))
}

impl Hill {
    /// The exponent of the normal density of one coordinate.
    fn exponent(&self, axis: usize, place: f64) -> f64 {
        -0.5 / (self.spread * self.spread) * square(place - self.centre[axis])
    }

    fn draw(&self, axis: usize, rng: &mut Rng) -> f64 {
        self.centre[axis] + self.spread * rng.normal()
    }
}

#[derive(Clone, Copy)]
struct Hills([Hill; 3]);

impl Hills {
    /// Each hill's `factor · exp(exponent)`, divided by the greatest exponential, whose log comes second.
    fn shares(&self, factor: impl Fn(&Hill) -> f64, exponent: impl Fn(&Hill) -> f64) -> ([f64; 3], f64) {
        let exponents = self.0.each_ref().map(exponent);
        let top = exponents.into_iter().fold(f64::MIN, f64::max);
        (std::array::from_fn(|k| factor(&self.0[k]) * exp(exponents[k] - top)), top)
    }

    fn densities(&self, [x, y]: Xy) -> ([f64; 3], f64) {
        self.shares(
            |hill| hill.weight / (TAU * hill.spread * hill.spread),
            |hill| hill.exponent(0, x) + hill.exponent(1, y),
        )
    }

    fn pick(&self, [a, b, c]: [f64; 3], rng: &mut Rng) -> &Hill {
        let place = rng.uniform() * (a + b + c);
        &self.0[usize::from(place >= a) + usize::from(place >= a + b)]
    }
}

impl Planar for Hills {
    fn height(&self, at: Xy) -> f64 {
        let (shares, top) = self.densities(at);
        top + ln(shares.iter().sum::<f64>())
    }

    fn slope(&self, at: Xy) -> Xy {
        let (shares, _) = self.densities(at);
        [0, 1].map(|axis| {
            let pulls = self.0.iter().map(|hill| (hill.centre[axis] - at[axis]) / (hill.spread * hill.spread));
            pulls.zip(shares).map(|(pull, share)| pull * share).sum::<f64>() / shares.iter().sum::<f64>()
        })
    }

    fn sample(&self, rng: &mut Rng) -> Xy {
        let hill = self.pick(self.0.map(|hill| hill.weight), rng);
        [hill.draw(0, rng), hill.draw(1, rng)]
    }

    fn conditional(&self, axis: usize, other: f64, rng: &mut Rng) -> Option<f64> {
        let (shares, _) = self.shares(|hill| hill.weight / hill.spread, |hill| hill.exponent(1 - axis, other));
        Some(self.pick(shares, rng).draw(axis, rng))
    }
}
