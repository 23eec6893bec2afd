//! Checks of a lane's draws against the exact tails of the target.
//!
//! A chain that has not yet entered a narrow or distant region cannot know it. Its ESS looks healthy
//! and its interval is confidently wrong. Here the exact law is known, so the screen can say so.

use std::fmt;

use crate::{
    figure::number,
    geometry::{AXES, Interval},
    math::square,
};

/// Smaller tails are within the error of the exact masses.
const SMALLEST_TAIL: f64 = 0.005;
/// The standard errors by which a tail must fall short.
const SURPRISE: f64 = 4.0;
/// With less of the exact variance than this, a run's intervals cover too seldom.
const LEAST_VARIANCE: f64 = 0.8;

/// The `drawn` variance of a coordinate as a share of the `exact` one, if it is too small.
///
/// A run that has had too few of its rare excursions has a shifted mean, a small variance and a high ESS, all at
/// once, long before any one tail is surprisingly empty. `due` is the target's share in equal bins across `side`.
pub fn narrowness(drawn: f64, exact: f64, side: Interval, due: &[f64]) -> Option<f64> {
    let place = |bin: usize| side.width() * bin as f64 / due.len() as f64;
    let mean: f64 = due.iter().enumerate().map(|(bin, share)| share * place(bin)).sum();
    let in_sight: f64 = due.iter().enumerate().map(|(bin, share)| share * square(place(bin) - mean)).sum();
    // Where the variance lies mostly beyond the window, as in the funnel, even exact draws fall short of it.
    Some(drawn / exact).filter(|&share| share < LEAST_VARIANCE && in_sight > exact / 2.0)
}

/// A tail of one coordinate that has under half of its due share of the draws.
#[derive(Clone, Debug, PartialEq)]
pub struct Neglect {
    axis: usize,
    upper: bool,
    cut: f64,
    drawn: f64,
    due: f64,
}

impl Neglect {
    /// The tail that falls furthest short, if chance cannot explain it in `ess` independent draws.
    ///
    /// `drawn` and `due` are the shares of the draws and of the target in equal bins across `side`.
    pub fn find(axis: usize, side: Interval, drawn: &[f64], due: &[f64], ess: f64) -> Option<Self> {
        let bins = due.len();
        let tails = |upper: bool| {
            (0..bins).scan([0.0; 2], move |sums, inward| {
                let bin = if upper { bins - 1 - inward } else { inward };
                *sums = [sums[0] + drawn[bin], sums[1] + due[bin]];
                let cut = side.at((bin + usize::from(!upper)) as f64 / bins as f64);
                Some(Self { axis, upper, cut, drawn: sums[0], due: sums[1] })
            })
        };
        let short =
            tails(false).chain(tails(true)).filter(|tail| tail.due >= SMALLEST_TAIL && tail.drawn < tail.due / 2.0);
        short
            .max_by(|a, b| a.shortfall().total_cmp(&b.shortfall()))
            .filter(|tail| tail.shortfall() * ess.sqrt() > SURPRISE)
    }

    /// The missing share, in standard errors of one draw.
    fn shortfall(&self) -> f64 {
        (self.due - self.drawn) / self.due.sqrt()
    }
}

impl fmt::Display for Neglect {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (name, sign) = (AXES[self.axis], if self.upper { '>' } else { '<' });
        let [drawn, due] = [self.drawn, self.due].map(number::percent);
        write!(f, "too few at {name} {sign} {}: {drawn} of draws, {due} of f", number::significant(self.cut, 3))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_small_variance_is_doubted_unless_the_rest_is_out_of_sight() {
        // Half of the mass at each of two places 2 apart has variance 1.
        let narrowness = |drawn, exact| narrowness(drawn, exact, Interval::new(0.0, 4.0), &[0.5, 0.5]);
        assert_eq!(narrowness(0.7, 1.0), Some(0.7));
        assert_eq!(narrowness(0.9, 1.0), None);
        assert_eq!(narrowness(0.7, 10.0), None);
    }

    #[test]
    fn a_missed_tail_is_named_once_chance_cannot_explain_it() {
        let find = |drawn: &[f64], ess| Neglect::find(1, Interval::new(0.0, 4.0), drawn, &[0.1, 0.5, 0.36, 0.04], ess);
        let missed = [0.1, 0.5, 0.4, 0.0];
        assert_eq!(find(&missed, 1000.0).unwrap().to_string(), "too few at y > 3.00: 0% of draws, 4.0% of f");
        assert_eq!(find(&missed, 300.0), None);
        assert_eq!(find(&[0.11, 0.5, 0.36, 0.03], 1e9), None);
    }
}
