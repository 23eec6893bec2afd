//! The normal distribution on the line.

use std::f64::consts::{SQRT_2, TAU};

use crate::{
    geometry::Interval,
    math::{erfc, exp, square},
    random::Rng,
};

/// The 97.5% quantile of the standard normal distribution.
pub const Z_95: f64 = 1.959_963_984_540_054;

/// A normal distribution.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Normal {
    /// Its centre.
    pub mean: f64,
    /// Its standard deviation, which is positive.
    pub sd: f64,
}

impl Normal {
    /// N(0, 1).
    pub const STANDARD: Self = Self { mean: 0.0, sd: 1.0 };

    /// The density at `x`.
    pub fn density(self, x: f64) -> f64 {
        exp(-0.5 * square((x - self.mean) / self.sd)) / (self.sd * TAU.sqrt())
    }

    /// The interval that holds the central 95%.
    pub fn central(self) -> Interval {
        Interval::around(self.mean, Z_95 * self.sd)
    }

    /// The mass below `x`.
    pub fn below(self, x: f64) -> f64 {
        0.5 * erfc((self.mean - x) / (self.sd * SQRT_2))
    }

    /// The mass inside an interval.
    pub fn mass(self, inside: Interval) -> f64 {
        self.below(inside.upper) - self.below(inside.lower)
    }

    /// One draw.
    pub fn draw(self, rng: &mut Rng) -> f64 {
        self.mean + self.sd * rng.normal()
    }
}
