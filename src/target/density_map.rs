//! Turning heights of a density into shares of its mass, for pictures.

use super::Density;
use crate::{
    geometry::{Interval, Window},
    math::{cosh, exp, sinh},
};

/// Table entries for each unit of log density, and in all.
const FINENESS: f64 = 32.0;
const ENTRIES: usize = 2048;

/// For each height of a density, the mass of the region that is no higher.
pub(super) struct Levels {
    top: f64,
    /// By depth below `top`.
    mass_below: Vec<f64>,
}

impl Levels {
    /// Surveys `window`, and ever more coarsely beyond it if the density is `proper`.
    pub fn new(density: &dyn Density, window: Window, proper: bool) -> Self {
        // sinh 1.4436 = 2, which is the window's edge.
        let reach = if proper { 4.6 } else { 1.4436 };
        let [xs, ys] = [window.x, window.y].map(|side| {
            let node = |t: f64| (side.centre() + 0.25 * side.width() * sinh(t), cosh(t));
            Interval::around(0.0, reach).centres(360).map(node).collect::<Vec<_>>()
        });
        let nodes = ys.iter().flat_map(|&(y, tall)| xs.iter().map(move |&(x, wide)| (x, y, wide * tall)));
        let cells: Vec<_> = nodes.map(|(x, y, area)| (density.log_density_xy(x, y), area)).collect();
        let top = Interval::spanning(cells.iter().map(|cell| cell.0)).map_or(0.0, |heights| heights.upper);
        let mut mass_below = vec![0.0; ENTRIES + 1];
        for (height, area) in cells {
            let place = (top - height) * FINENESS;
            if (0.0..ENTRIES as f64).contains(&place) {
                mass_below[place as usize] += area * exp(height - top);
            }
        }
        for entry in (0..ENTRIES).rev() {
            mass_below[entry] += mass_below[entry + 1];
        }
        let total = mass_below[0].max(f64::MIN_POSITIVE);
        mass_below.iter_mut().for_each(|mass| *mass /= total);
        Self { top, mass_below }
    }

    /// The mass of the region where log f is at most `height`.
    pub fn mass_below(&self, height: f64) -> f32 {
        let place = ((self.top - height) * FINENESS).clamp(0.0, ENTRIES as f64);
        match self.mass_below.get(place as usize..) {
            Some(&[above, below, ..]) if !place.is_nan() => {
                (above + (place - (place as usize) as f64) * (below - above)) as f32
            }
            _ => 0.0,
        }
    }
}
