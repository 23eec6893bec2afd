//! Exact results for a random walk on a standard normal target.
//!
//! A step of length r is accepted with probability 2Φ(−r/2) on average. For a normal step, r is
//! a multiple of a χ variable, which turns Φ into Student's t distribution.

use crate::geometry::Interval;
use crate::math::student_cdf;

/// The acceptance rate of proposals whose deviation along each axis is `scale`.
pub fn acceptance(dimension: usize, scale: f64) -> f64 {
    let freedom = dimension as f64;
    2.0 * student_cdf(freedom, -0.5 * scale * freedom.sqrt())
}

/// The scale at which the mean squared jump is greatest.
pub fn best_scale(dimension: usize) -> f64 {
    // Weighing by r² turns χ with d degrees of freedom into χ with d + 2.
    let jump = |scale: f64| scale * scale * acceptance(dimension + 2, scale);
    let narrowed = |range: Interval, _| match [0.4, 0.6].map(|share| range.at(share)) {
        [left, right] if jump(left) < jump(right) => Interval::new(left, range.upper),
        [_, right] => Interval::new(range.lower, right),
    };
    (0..30).fold(Interval::new(0.0, 4.0 / (dimension as f64).sqrt()), narrowed).centre()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_best_rate_falls_from_44_to_23_4_per_cent() {
        let best = |dimension| acceptance(dimension, best_scale(dimension));
        assert!((acceptance(1, 2.0) - 0.5).abs() < 1e-12, "in one dimension it is (2/π)·atan(2/scale)");
        assert!((best(1) - 0.44).abs() < 0.002 && (best(10_000) - 0.234).abs() < 0.0005);
        assert!((best_scale(10_000) - 0.0238).abs() < 0.0001);
    }
}
