//! Draws in the plane of two quantities.

use crate::{
    figure::{Axis, Field, Fill, Layer, Mark, Plot, Tone},
    framework::Camera,
    geometry::{Interval, Raster, Window, Xy},
    monitor::{Monitor, Record},
    target::Target,
};

/// An empty plot of the pair on show. It is a map if they are a planar target's own coordinates.
pub fn axes<'a>(monitor: &Monitor, target: &Target, window: Window) -> Plot<'a> {
    let axis = |axis: usize| Axis::new(&monitor.problem.quantities[monitor.problem.pair[axis]].name, window.side(axis));
    Plot { map: target.is_planar(), ..Plot::new(axis(0), axis(1)) }.with_all(density(target, monitor.problem.window))
}

/// An empty map of a planar target's variables.
pub fn map<'a>(target: &Target, window: Window) -> Plot<'a> {
    let axis = |axis: usize| Axis::new(&target.variables()[axis].name, window.side(axis));
    Plot { x: axis(0), y: axis(1), ..Plot::map(window) }
}

/// A planar target's density, as a quiet background to a window.
pub fn density<'a>(target: &Target, window: Window) -> Option<Mark<'a>> {
    // Slow motion follows a step past the edge of the window, so the picture reaches beyond it.
    let grid = target.density_map(window.padded(0.4))?;
    Some(
        Layer::DensityMap(Field::new(move |raster| grid.resample(raster)))
            .means("the target: a hill seen from above, strongest at its top"),
    )
}

/// The number of `points` in each cell of a raster.
pub fn count_on(raster: Raster, points: impl IntoIterator<Item = Xy>) -> Vec<f32> {
    let mut counts = vec![0.0; raster.columns * raster.rows];
    let cell =
        |side: Interval, value: f64, cells: usize| ((side.fraction(value) * cells as f64) as usize).min(cells - 1);
    for [x, y] in points.into_iter().filter(|point| raster.window.contains(*point)) {
        counts[cell(raster.window.y, y, raster.rows) * raster.columns + cell(raster.window.x, x, raster.columns)] +=
            1.0;
    }
    counts
}

/// A cloud of draws, from their counts on any raster. It looks as informative at 10⁸ draws as at 100.
pub fn cloud<'a>(counts: impl Fn(Raster) -> Vec<f32> + Sync + 'a, tone: Tone) -> Mark<'a> {
    let thickness = move |raster| {
        let mut counts = counts(raster);
        // The company that a typical draw has in its cell is about half of a smooth peak's count.
        let (draws, pairs) = counts.iter().fold((0.0, 0.0), |(draws, pairs), n| (draws + n, pairs + n * (n - 1.0)));
        let peak = (2.0 * pairs / draws).max(1.0);
        counts.iter_mut().for_each(|count| *count = (*count / peak).sqrt().min(1.0));
        counts
    };
    Layer::Cloud(Field::new(thickness), tone).means("the draws so far, strongest where they are most")
}

/// Every kept draw as a cloud.
pub fn all(monitor: &Monitor) -> Option<Mark<'_>> {
    monitor.plane().map(|plane| cloud(|raster| plane.on(raster), monitor.tone))
}

/// A monitor's draws: a cloud of those that are kept, and until then the path that led there.
pub fn draws(monitor: &Monitor, camera: Camera) -> Vec<Mark<'_>> {
    // The latest draw would give away the verdict that is being acted out.
    let (hidden, records, burn_in) = (usize::from(camera.phase() < 1.0), &monitor.records, monitor.burn_in());
    let latest = move |most: usize| {
        records.iter().flat_map(move |record| record.recent.iter().rev().take(most).skip(hidden).copied())
    };
    let mut marks = Vec::new();
    let is_young = |record: &Record| record.steps < 3 * burn_in && record.steps == record.recent.len() as u64;
    for (chain, record) in records.iter().enumerate().filter(|(_, record)| is_young(record)) {
        let early = record.recent.iter().take(burn_in as usize).take(record.recent.len().saturating_sub(hidden));
        let early = Layer::Points(early.copied().collect(), monitor.tone_of(chain), Fill::Soft);
        marks.push(early.means("the draws of the burn-in, which no estimate uses"));
    }
    marks.extend(match monitor.lead().kept() as usize {
        0 => None,
        kept if kept > monitor.lead().recent.len() => all(monitor),
        kept => Some(cloud(move |raster| count_on(raster, latest(kept)), monitor.tone)),
    });
    marks.push(Layer::Points(latest(1500 / records.len()).collect(), monitor.tone, Fill::Wash).into());
    marks
}
