//! The awkward density of Meng's lecture, which is the marginal of x under the target `gelman-meng`.
//!
//! f(x) ∝ exp(−½(x² − 8x − 16/(1 + x²))) / √(1 + x²). Under the joint density each coordinate is
//! normal given the other, which is what Gibbs, Rao–Blackwell and EM all make use of.

use std::{
    f64::consts::TAU,
    sync::{Arc, LazyLock},
};

use crate::{
    geometry::Interval,
    math::{self, exp, ln},
    random::Rng,
    target::{Definition, Density, Target},
};

/// The density, written for people to read.
pub const FORMULA: &str = "f(x) ∝ exp(−½(x² − 8x − 16/(1+x²))) / √(1+x²)";
/// The part of the line worth showing.
pub const RANGE: Interval = Interval::new(-1.5, 7.5);

/// A normal law.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bell {
    /// Its mean.
    pub mean: f64,
    /// Its variance.
    pub variance: f64,
}

impl Bell {
    /// The law of either coordinate, given the square of the other.
    #[inline]
    fn given_square(square: f64) -> Self {
        let variance = 1.0 / (1.0 + square);
        Self { mean: 4.0 * variance, variance }
    }

    /// The law of either coordinate, given the other.
    #[inline]
    pub fn given(other: f64) -> Self {
        Self::given_square(other * other)
    }

    /// The logarithm of its density.
    pub fn log_density(self, at: f64) -> f64 {
        -0.5 * (math::square(at - self.mean) / self.variance + ln(TAU * self.variance))
    }

    /// One draw.
    #[inline]
    pub fn draw(self, rng: &mut Rng) -> f64 {
        self.mean + self.variance.sqrt() * rng.normal()
    }
}

/// log f, up to a constant.
#[inline]
pub fn log_height(x: f64) -> f64 {
    let precision = 1.0 + x * x;
    -0.5 * (x * (x - 8.0) - 16.0 / precision + ln(precision))
}

/// log f, where f integrates to one.
pub fn log_density(x: f64) -> f64 {
    log_height(x) - EXACT.log_z
}

/// f, which integrates to one.
pub fn density(x: f64) -> f64 {
    exp(log_density(x))
}

/// The slope of log f.
fn slope(x: f64) -> f64 {
    let precision = 1.0 + x * x;
    4.0 - x - x / precision - 16.0 * x / (precision * precision)
}

struct Marginal;

impl Density for Marginal {
    fn dimension(&self) -> usize {
        1
    }

    fn log_density(&self, at: &[f64]) -> f64 {
        log_height(at[0])
    }

    fn gradient(&self, at: &[f64], gradient: &mut [f64]) -> f64 {
        gradient[0] = slope(at[0]);
        log_height(at[0])
    }
}

/// What is exactly known of the density.
pub struct Exact {
    /// The density as a target, with its law.
    pub target: Target,
    /// The mean.
    pub mean: f64,
    /// The two local maxima, the higher and leftmost first.
    pub peaks: [f64; 2],
    /// The minimum between them.
    pub valley: f64,
    log_z: f64,
}

/// The exact answers, by quadrature and bisection.
pub static EXACT: LazyLock<Exact> = LazyLock::new(|| {
    let peaks = [level_point(0.0, 1.0), level_point(2.0, 5.0)];
    let definition = Definition::new(FORMULA, Arc::new(Marginal), [("x", RANGE)]);
    let target = Target::new("marginal", definition.integrated(&peaks.map(|peak| [peak, 0.0])));
    let [mean, log_z] = [target.mean(0), target.log_z()].map(|answer| answer.unwrap_or(f64::NAN));
    Exact { target, mean, peaks, valley: level_point(1.0, 2.0), log_z }
});

/// The point between these two at which the slope of f changes sign.
fn level_point(lower: f64, upper: f64) -> f64 {
    let rises = |x: f64| slope(x) > 0.0;
    let halve = |bracket: Interval, _| match bracket.centre() {
        middle if rises(middle) == rises(lower) => Interval::new(middle, bracket.upper),
        middle => Interval::new(bracket.lower, middle),
    };
    (0..60).fold(Interval::new(lower, upper), halve).centre()
}

/// One iteration of EM, with y as the missing datum.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Iteration {
    /// The x that it starts from.
    pub from: f64,
    /// The E-step: the mean of y² given that x.
    pub square: f64,
    /// The M-step: the likeliest x given that y².
    pub to: f64,
}

impl Iteration {
    /// The iteration that starts at `from`.
    pub fn at(from: f64) -> Self {
        let y = Bell::given(from);
        let square = y.variance + y.mean * y.mean;
        Self { from, square, to: Bell::given_square(square).mean }
    }

    /// The parabola that the M-step maximises. It touches log f at the start and lies under it elsewhere.
    pub fn bound(self, x: f64) -> f64 {
        let bell = Bell::given_square(self.square);
        log_density(self.from) + bell.log_density(x) - bell.log_density(self.from)
    }

    /// The point that EM tends to from here. An iteration depends on x² alone, so a start far to the left
    /// leaps over the higher peak.
    pub fn limit(self) -> f64 {
        EXACT.peaks[usize::from(self.from.abs() > EXACT.valley)]
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::target::Target;

    #[test]
    fn the_formula_is_the_joint_with_y_integrated_out() {
        for &[x, height] in &*Target::named("gelman-meng").unwrap().marginal(0, RANGE) {
            assert!((density(x) / height - 1.0).abs() < 1e-6, "at {x}");
        }
    }

    #[test]
    fn the_mean_and_peaks_match_the_reference() {
        assert!((EXACT.mean - 1.859_965_725_598_56).abs() < 1e-12);
        assert!((EXACT.peaks[0] - 0.247_753_927_599_297).abs() < 1e-12);
        assert!((EXACT.peaks[1] - 3.376_359_276_259_25).abs() < 1e-12);
    }

    #[test]
    fn the_bound_lies_under_the_curve_so_em_never_descends() {
        for iteration in Interval::new(-9.0, 9.0).points(73).map(Iteration::at) {
            assert!(RANGE.points(91).all(|x| iteration.bound(x) <= log_density(x) + 1e-12));
            assert!(iteration.bound(iteration.to) >= log_density(iteration.from));
        }
    }

    #[test]
    fn em_reaches_the_limit_foretold_for_its_start() {
        for start in Interval::new(-9.0, 9.0).points(181) {
            let end = (0..300).fold(start, |x, _| Iteration::at(x).to);
            assert!((end - Iteration::at(start).limit()).abs() < 1e-12, "from {start}");
        }
    }
}
