//! The window and the start of a typed density.

use super::quadrature::{breadth, quantile};
use super::survey::Spot;
use crate::formula::OUTSIDE;
use crate::geometry::{Interval, Raster, Window, Xy};
use crate::math::hypot;

/// The side of a window that holds the bulk of any `masses`, and the `modes`; or else one within `reach` of `anchor`.
pub(super) fn side_of(
    masses: Option<&Vec<Xy>>,
    modes: impl Iterator<Item = f64>,
    anchor: f64,
    reach: impl Fn() -> f64,
) -> Interval {
    let with_modes = |bulk| modes.map(|mode| Interval::around(mode, 0.0)).fold(bulk, Interval::union);
    let found = masses.and_then(|masses| bulk(masses)).map(|bulk| with_modes(bulk).padded(0.13));
    // A window must be wide enough for floats to tell its cells apart.
    let least = 1e-11 * anchor.abs() + 1e-25;
    found.filter(|side| side.width() > least).unwrap_or_else(|| Interval::around(anchor, (5.0 * reach()).max(least)))
}

/// The interval that holds 99.6% of the `masses`, or less of them if the tails are heavy.
fn bulk(masses: &[Xy]) -> Option<Interval> {
    let total: f64 = masses.iter().map(|[_, mass]| mass).sum();
    let quantile = |share| quantile(masses, share);
    let fence = Interval::new(quantile(0.1), quantile(0.9)).padded(1.2);
    total.is_normal().then(|| Interval::new(quantile(0.002).max(fence.lower), quantile(0.998).min(fence.upper)))
}

/// A point of the window some way down from `mode`, so that a chain is seen to climb.
pub(super) fn start(surface: &dyn Fn(Xy) -> f64, window: Window, mode: Xy) -> Xy {
    // Measured from the mode's flanks, since the mode itself may be a pole.
    let flanks = [0, 1].map(|axis| breadth(surface, mode, axis).height);
    let wanted = flanks.into_iter().filter(|&height| height > OUTSIDE).fold(surface(mode), f64::min) - 2.5;
    let raster = Raster { window: window.padded(-0.1), columns: 24, rows: 24 };
    let spots = raster.centres().map(|at| Spot { at, height: surface(at) });
    let usable = spots.filter(|spot| spot.has_mass() && spot.height > wanted - 10.0);
    // Of points that are as good as each other, as on a plateau, the most central is safest.
    let off_centre = |at: Xy| hypot(window.x.fraction(at[0]) - 0.6, window.y.fraction(at[1]) - 0.6);
    let fault = |spot: &Spot| (spot.height - wanted).abs() + off_centre(spot.at);
    usable.min_by(|a, b| fault(a).total_cmp(&fault(b))).map_or(mode, |spot| spot.at)
}
