//! Where each method looks: under the curve in one dimension, and from above in more.

use super::{GRID, Integrate, RANDOM};
use crate::{model::integral::Integral, scene::prelude::*};

const UNIT: Interval = Interval::new(0.0, 1.0);
/// Finer grids than these are drawn without their points, and then as f itself.
pub const FINEST_MARKED: usize = 20;
const FINEST_DRAWN: usize = 400;
/// The most random points that are marked boldly.
const MOST_MARKED: usize = 64;

/// The latest random points that stand on a stem.
const STEMS: usize = 16;

pub fn grid(scene: &Integrate) -> Plot<'_> {
    let (integral, side) = (scene.integral, (scene.grid.side as usize).min(FINEST_DRAWN));
    let midpoints = UNIT.centres(if side <= FINEST_MARKED { side } else { 0 });
    if integral.dimension() > 1 {
        let snapped = move |x: f64| if side == 0 { x } else { ((x * side as f64).floor() + 0.5) / side as f64 };
        let points = midpoints.clone().flat_map(|y| midpoints.clone().map(move |x| [x, y])).collect();
        return from_above(integral, snapped, GRID).with_all(marks(points, Tone::Ink));
    }
    // Neighbours differ in strength, for as long as they are wide enough to tell apart.
    let rectangles = UNIT.centres(side).enumerate().map(|(index, x)| {
        let window = Window { x: Interval::around(x, 0.5 / side as f64), y: Interval::new(0.0, integral.factor(x)) };
        Layer::Boxes(vec![window], GRID, if index % 2 == 0 || side > 32 { Fill::Soft } else { Fill::Wash })
    });
    under_curve(integral, rectangles.chain(slivers(integral, side)))
        .with_all(marks(midpoints.map(|x| [x, integral.factor(x)]).collect(), GRID))
}

/// What each rectangle adds or misses, while there are few enough to see.
fn slivers<'a>(integral: Integral, side: usize) -> impl Iterator<Item = Layer<'a>> {
    UNIT.centres(if side <= FINEST_MARKED { side } else { 0 }).map(move |middle| {
        let top = integral.factor(middle);
        let gap = |x: f64| (x, Interval::new(top.min(integral.factor(x)), top.max(integral.factor(x))));
        Layer::Band(Interval::around(middle, 0.5 / side as f64).points(41).map(gap).collect(), Tone::Reject, Fill::Soft)
    })
}

pub fn random(scene: &Integrate, camera: Camera) -> Plot<'_> {
    let integral = scene.integral;
    let is_line = integral.dimension() == 1;
    let points: Vec<Xy> = scene.recent.iter().map(|&(value, [x, y])| [x, if is_line { value } else { y }]).collect();
    let latest = points.last().copied().filter(|_| camera.motion != Motion::Fast);
    let plot = if is_line {
        let mean = Layer::Boxes(vec![Window::new(0.0, 1.0, 0.0, scene.values.series(0)[0].mean())], RANDOM, Fill::Wash);
        let stems =
            points.iter().rev().take(STEMS).map(|&[x, f]| Layer::Path(vec![[x, 0.0], [x, f]], RANDOM, Stroke::Soft));
        let newest = latest.map(|[x, f]| {
            Layer::Path(vec![[x, 0.0], [x, f * (2.0 * camera.phase()).min(1.0)]], Tone::Ink, Stroke::Solid)
        });
        under_curve(integral, points.last().map(|_| mean).into_iter().chain(stems).chain(newest))
    } else {
        from_above(integral, |x| x, RANDOM)
    };
    let (old, new) = if is_line { (RANDOM, Tone::Ink) } else { (Tone::Ink, Tone::Accept) };
    plot.with_all(marks(points, old)).with_all(latest.map(|at| Layer::Marker(at, Glyph::Disc, new)))
}

fn marks<'a>(points: Vec<Xy>, tone: Tone) -> Vec<Layer<'a>> {
    if points.len() <= MOST_MARKED {
        points.into_iter().map(|at| Layer::Marker(at, Glyph::Disc, tone)).collect()
    } else {
        vec![Layer::Points(points, tone, Fill::Solid)]
    }
}

fn factors(integral: Integral) -> Interval {
    Interval::spanning(UNIT.points(101).map(|x| integral.factor(x))).unwrap_or(UNIT)
}

fn under_curve<'a>(integral: Integral, areas: impl IntoIterator<Item = Layer<'a>>) -> Plot<'a> {
    Plot::new(Axis::new("x", UNIT), Axis::new("f", Interval::new(0.0, 1.08 * factors(integral).upper)))
        .with_all(areas)
        .with(Layer::curve(UNIT, |x| integral.factor(x), Tone::Truth, Stroke::Solid))
}

/// The integrand over its first two coordinates, averaged over the rest. Each is read at `seen`.
fn from_above<'a>(integral: Integral, seen: impl Fn(f64) -> f64 + Sync + 'a, tone: Tone) -> Plot<'a> {
    let Interval { lower, upper } = factors(integral);
    let heights = Interval::new(lower * lower, upper * upper);
    let field = Field::new(move |raster| {
        let across: Vec<f64> = raster.window.x.centres(raster.columns).map(|x| integral.factor(seen(x))).collect();
        let row = |y: f64| {
            let up = integral.factor(seen(y));
            across.iter().map(move |across| (0.05 + 0.6 * heights.fraction(across * up)) as f32)
        };
        raster.window.y.centres(raster.rows).flat_map(row).collect()
    });
    Plot::new(Axis::new("x₁", UNIT), Axis::new("x₂", UNIT)).with(Layer::Shade(field, tone))
}
