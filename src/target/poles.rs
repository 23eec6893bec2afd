//! Poles that leave a function without a mean, however little of the density lies near them.
//!
//! Quadrature cannot find these: twenty deviations out, 1/x² gathers nothing that a float can show. So the zeros of
//! each divisor are sought by Newton's method, and the rate at which |g|·f grows towards them is measured.

use std::f64::consts::{LN_10, TAU};

use super::survey::{HORIZON, rings};
use crate::formula::{Formula, OUTSIDE, Sign};
use crate::geometry::{Raster, Window, Xy};
use crate::math::{hypot, sin_cos};

/// The most divisors whose zeros are sought.
const MOST_DIVISORS: usize = 32;
/// The error allowed in a measured order, for rounding.
const SLACK: f64 = 0.005;

/// Whether f times a `power` of |g| has no finite integral round some point. `window` frames the mass of the density.
pub(super) fn has_divergent_pole(g: &Formula, power: u8, log_f: &dyn Fn(Xy) -> f64, window: Window) -> bool {
    let search = Search { log_g: g.logarithm(Sign::Dropped), power: power.into(), log_f, window };
    let starts = || Raster { window, columns: 3, rows: 3 }.centres().chain(rings(2, 4).take(60));
    g.divisors().iter().take(MOST_DIVISORS).any(|divisor| {
        starts().filter_map(|start| search.zero(divisor, start)).any(|zero| search.diverges(divisor, zero))
    })
}

struct Search<'a> {
    log_g: Formula,
    power: f64,
    log_f: &'a dyn Fn(Xy) -> f64,
    window: Window,
}

impl Search<'_> {
    /// The lengths against which a step from this point is small or large.
    fn scales(&self, at: Xy) -> Xy {
        [0, 1].map(|axis| at[axis].abs().max(self.window.side(axis).width().min(1.0)))
    }

    /// Points all round `centre`, at so many of its scales. None lies on an axis or a diagonal through it.
    fn circle(&self, centre: Xy, radius: f64) -> impl Iterator<Item = Xy> {
        let scales = self.scales(centre);
        (0..12).map(move |spoke| {
            let (sin, cos) = sin_cos(TAU * (f64::from(spoke) + 0.3) / 12.0);
            [centre[0] + radius * scales[0] * cos, centre[1] + radius * scales[1] * sin]
        })
    }

    /// A zero of `divisor`. Newton's method nears even a multiple one by a steady share at each step.
    fn zero(&self, divisor: &Formula, start: Xy) -> Option<Xy> {
        let mut at = start;
        for _ in 0..400 {
            let (value, slope) = divisor.differentiate(at);
            if value == 0.0 {
                return Some(at);
            }
            let steepness = hypot(slope[0], slope[1]);
            let (step, scales) = (slope.map(|part| value / steepness * (part / steepness)), self.scales(at));
            at = [at[0] - step[0], at[1] - step[1]];
            if !at.iter().all(|place| place.abs() < HORIZON) {
                return None;
            }
            if (0..2).all(|axis| step[axis].abs() < 1e-15 * scales[axis]) {
                return Some(at);
            }
        }
        None
    }

    /// The greatest p for which |g|·f grows like 1/distanceᵖ towards `zero` from within the support.
    fn order(&self, zero: Xy) -> f64 {
        let along = |(far, near): (Xy, Xy)| {
            let rise = |log: &dyn Fn(Xy) -> f64| {
                let heights = [log(far), log(near)];
                heights.iter().all(|height| height.is_finite() && *height > OUTSIDE).then(|| heights[1] - heights[0])
            };
            // A density that vanishes there can tame a pole; it never makes one.
            Some((rise(&|at| self.power * self.log_g.evaluate(at))? + rise(self.log_f)?.min(0.0)) / LN_10)
        };
        // A divisor such as 1 − cos x rounds to zero well short of its root, and is then measured from further off.
        let at = |radius: f64| {
            self.circle(zero, 10.0 * radius).zip(self.circle(zero, radius)).filter_map(along).reduce(f64::max)
        };
        [1e-12, 1e-6].into_iter().find_map(at).unwrap_or(0.0)
    }

    /// A pole of order 2 diverges even at a lone point, and one of order 1 if it runs along a curve.
    fn diverges(&self, divisor: &Formula, zero: Xy) -> bool {
        let (order, scales) = (self.order(zero), self.scales(zero));
        let is_apart = |other: &Xy| (0..2).any(|axis| (other[axis] - zero[axis]).abs() > 1e-5 * scales[axis]);
        let others = || self.circle(zero, 1e-3).filter_map(|start| self.zero(divisor, start)).filter(is_apart);
        order > 2.0 - SLACK || order > 1.0 - SLACK && others().any(|other| self.order(other) > 1.0 - SLACK)
    }
}
