//! Draws in the plane of two quantities.

use crate::{
    figure::{Axis, Field, Fill, Layer, Plot, Tone},
    framework::Camera,
    geometry::{Interval, Raster, Window, Xy},
    math::pow,
    monitor::Monitor,
    target::Target,
};

/// An empty plot of the pair on show. It is a map if they are a planar target's own coordinates.
pub fn axes<'a>(monitor: &Monitor, target: &Target, window: Window) -> Plot<'a> {
    let axis = |axis: usize| Axis::new(&monitor.problem.quantities[monitor.problem.pair[axis]].name, window.side(axis));
    Plot { map: target.is_planar(), ..Plot::new(axis(0), axis(1)) }.with_all(density(target, monitor.problem.window))
}

/// A planar target's density, as a quiet background to a window.
pub fn density<'a>(target: &Target, window: Window) -> Option<Layer<'a>> {
    // A map is wider or taller than its window, so the picture reaches beyond it.
    let grid = target.density_map(window.padded(0.4))?;
    Some(Layer::DensityMap(Field::new(move |raster| grid.resample(raster))))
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
pub fn cloud<'a>(counts: impl Fn(Raster) -> Vec<f32> + Sync + 'a, tone: Tone) -> Layer<'a> {
    let thickness = move |raster| {
        let mut counts = counts(raster);
        // The company that a typical draw has in its cell is about half of a smooth peak's count.
        let (draws, pairs) = counts.iter().fold((0.0, 0.0), |(draws, pairs), n| (draws + n, pairs + n * (n - 1.0)));
        let peak = (2.0 * pairs / draws).max(1.0);
        counts.iter_mut().for_each(|count| *count = (*count / peak).sqrt().min(1.0));
        counts
    };
    Layer::Cloud(Field::new(thickness), tone)
}

/// Every kept draw as a cloud.
pub fn all(monitor: &Monitor) -> Option<Layer<'_>> {
    monitor.plane().map(|plane| cloud(|raster| plane.on(raster), monitor.tone))
}

/// A monitor's draws: a cloud of all, the latest on top, and a disc wherever a chain was held for long.
pub fn draws(monitor: &Monitor, camera: Camera) -> Vec<Layer<'_>> {
    // The latest draw would give away the verdict that is being acted out.
    let (hidden, records, burn_in) = (usize::from(camera.phase() < 1.0), &monitor.records, monitor.burn_in());
    let latest = move |most: usize| {
        records.iter().flat_map(move |record| record.recent.iter().rev().take(most).skip(hidden).copied())
    };
    let mut layers = Vec::new();
    for (chain, record) in records.iter().enumerate().filter(|(_, record)| record.steps < 20 * burn_in) {
        let early = record.recent.iter().take(burn_in as usize).take(record.recent.len().saturating_sub(hidden));
        let is_remembered = record.steps == record.recent.len() as u64;
        let tone = if record.steps <= burn_in { monitor.tone_of(chain) } else { Tone::Faint };
        layers.extend(is_remembered.then(|| Layer::Points(early.copied().collect(), tone, Fill::Solid)));
    }
    layers.extend(match monitor.lead().kept() as usize {
        kept if kept > monitor.lead().recent.len() => all(monitor),
        kept => Some(cloud(move |raster| count_on(raster, latest(kept)), monitor.tone)),
    });
    layers.push(Layer::Points(latest(1500 / records.len()).collect(), monitor.tone, Fill::Wash));
    for (chain, record) in records.iter().enumerate() {
        let (tone, newest) = (monitor.tone_of(chain), record.recent.iter().rev().take(20).skip(hidden));
        layers.push(Layer::Points(newest.copied().collect(), tone, Fill::Solid));
        let long = record.holds(30);
        layers.push(Layer::Discs(long.map(|hold| (hold.at, pow(hold.steps as f64 / 60.0, 0.2))).collect(), tone));
    }
    layers
}
