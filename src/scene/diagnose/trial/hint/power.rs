//! The power of f that draws follow, if they follow one: the same in the middle, on each side, and along the diagonals.

use std::fmt;

use crate::{
    figure::number,
    geometry::{Interval, Xy},
    math::{ln, square},
    scene::diagnose::trial::{
        balance::powers,
        sample::Sample,
        test::{Quantity, Test},
    },
};

/// Stretches of each coordinate, as shares of the draws.
const WHOLE: [f64; 2] = [0.005, 0.995];
const PARTS: [[f64; 2]; 3] = [[0.005, 0.5], [0.5, 0.995], [0.2, 0.8]];
/// The errors by which a power must differ from 1, for another shape to have shown in the parts.
const PLAIN: f64 = 5.0;
/// The errors that chance allows to one of a dozen tests, and their mean square.
const FITS: f64 = 3.2;
const FITS_ON_AVERAGE: f64 = 2.2;

/// The λ for which draws follow f^λ.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Power {
    pub value: f64,
    pub se: f64,
    /// The one coordinate whose factor of f has it, unless all of f does.
    pub axis: Option<usize>,
}

impl fmt::Display for Power {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let is_near = |power: f64| (self.value - power).abs() < (3.0 * self.se).max(0.05 * power);
        let slip = match (is_near(2.0), is_near(0.5)) {
            (true, _) => "a lost ½",
            (_, true) => "an extra ½",
            _ => "a wrong factor in log f",
        };
        let along = self.axis.map_or("", |axis| [" along x", " along y"][axis]);
        let power = number::significant(self.value, 2);
        write!(f, "the draws follow f^{power}{along}, so look for {slip}, or a variance for a deviation")
    }
}

/// The power that the draws follow, if it is plainly not 1.
pub fn followed(sample: &Sample, log_f: &(impl Fn(Xy) -> f64 + Sync)) -> Option<Power> {
    let middle = [0, 1].map(|axis| if axis < sample.axes { sample.quantile(axis, 0.5) } else { 0.0 });
    let factor = |axis: Option<usize>, at: Xy| {
        log_f([0, 1].map(|own| if axis.is_none_or(|axis| axis == own) { at[own] } else { middle[own] }))
    };
    let splits = |at: Xy| (factor(Some(0), at) + factor(Some(1), at) - log_f(at) - log_f(middle)).abs() < 1e-6;
    let is_a_product = sample.axes == 2 && sample.spaced(20).all(splits);
    [None, Some(0), Some(1)].into_iter().filter(|axis| axis.is_none() || is_a_product).find_map(|axis| {
        let raised = |power: f64| {
            move |at: Xy| match axis {
                None => power * log_f(at),
                Some(axis) => power * factor(Some(axis), at) + factor(Some(1 - axis), at),
            }
        };
        let mut value = 1.0;
        // Each estimate is of first order, and so right only near 1.
        for _ in 0..8 {
            let tests = within(sample, &raised(value), WHOLE);
            let test = *axis.map_or(tests.last(), |axis| tests.get(axis))?;
            value *= test.value.clamp(0.3, 3.0);
            if test.z().abs() < 1.0 {
                let is_sure = ln(value).abs() > PLAIN * test.se && has_shape(sample, &raised(value));
                return is_sure.then_some(Power { value, se: value * test.se, axis });
            }
        }
        None
    })
}

/// Whether the draws have the shape of this density wherever they are.
pub fn has_shape(sample: &Sample, log_f: &(impl Fn(Xy) -> f64 + Sync)) -> bool {
    let mut tests: Vec<Test> = [WHOLE].iter().chain(&PARTS).flat_map(|&part| within(sample, log_f, part)).collect();
    if sample.axes == 2 {
        // Along each axis, a wrong correlation looks like a wrong power.
        let [across, up] = [0, 1].map(|axis| sample.quantile(axis, 0.8) - sample.quantile(axis, 0.2));
        let turned: Vec<Xy> = sample.points.iter().map(|[x, y]| [x / across + y / up, x / across - y / up]).collect();
        if !turned.as_flattened().iter().all(|value| value.is_finite()) {
            return false;
        }
        let turned = Sample::new(&turned.chunks(sample.length).collect::<Vec<_>>(), None, 2);
        tests.extend(within(&turned, &|[u, v]: Xy| log_f([0.5 * across * (u + v), 0.5 * up * (u - v)]), WHOLE));
    }
    tests.retain(|test| test.quantity != Quantity::Power(None));
    let total: f64 = tests.iter().map(|test| square(test.z())).sum();
    tests.iter().all(|test| test.z().abs() < FITS) && total <= FITS_ON_AVERAGE * tests.len() as f64
}

fn within(sample: &Sample, log_f: &(impl Fn(Xy) -> f64 + Sync), [lower, upper]: [f64; 2]) -> Vec<Test> {
    let bounds = |axis| Interval::new(sample.quantile(axis, lower), sample.quantile(axis, upper));
    powers(sample, log_f, &(0..sample.axes).map(bounds).collect::<Vec<_>>())
}
