//! Draws in bars, under their exact density.

use crate::{
    figure::{Axis, Layer, Plot, Stroke, Tone},
    geometry::{Interval, Xy},
    monitor::Monitor,
};

/// Bars that share an axis equally, on one scale with the exact `density`, which may be unknown and empty.
pub fn histogram<'a>(axis: Axis, bars: &[f64], density: &[Xy], tone: Tone) -> Plot<'a> {
    let span = axis.range;
    across(axis, span, bars, density, tone)
}

/// The same, with bars that share only a `span` of the axis.
fn across<'a>(axis: Axis, span: Interval, bars: &[f64], density: &[Xy], tone: Tone) -> Plot<'a> {
    // The curve sets the scale where it can, so that the axis stands still.
    let peak = density.iter().map(|[_, height]| *height).reduce(f64::max);
    let peak = peak.unwrap_or_else(|| bars.iter().copied().fold(1.0 / axis.range.width(), f64::max));
    let layers = [
        Layer::bars(span, bars, tone).means("how often the draws fell there"),
        Layer::Path(density.to_vec(), Tone::Truth, Stroke::Solid)
            .means("the exact density, which the bars should meet"),
    ];
    // Bars may pass the curve, as a wrong sampler's do, and the scale then grows in jumps to hold them.
    let tallest = bars.iter().copied().fold(0.0, f64::max);
    let top = [1.25, 1.75, 2.5, 4.0].map(|times| times * peak).into_iter().find(|&top| top >= tallest);
    Plot::new(axis, Axis::hidden(Interval::new(0.0, top.unwrap_or(4.0 * peak)))).with_all(layers)
}

/// The histogram of one quantity's kept draws across the range that is shown.
pub fn marginal<'a>(monitor: &Monitor, quantity: usize, density: &[Xy]) -> Plot<'a> {
    let range = monitor.problem.shown(quantity).unwrap_or(Interval::new(0.0, 1.0));
    let margin = monitor.plane().zip(monitor.problem.axis_of(quantity)).map(|(plane, axis)| plane.marginal(axis));
    let counts = margin.or_else(|| monitor.histogram(quantity));
    // Bars stop at a hard edge, since one that straddled it would show mass beyond. Draws that do lie beyond are shown.
    let holds_all = |span: &Interval| {
        let mass = |span: Interval| counts.as_ref().map_or(0.0, |counts| counts.densities(span, 1)[0] * span.width());
        mass(span.padded(0.02)) >= mass(range) - 1e-9
    };
    let support = Interval::spanning(density.iter().filter(|[_, height]| *height > 0.0).map(|[x, _]| *x));
    let span = support.filter(|span| span.width() > 0.0 && span.width() < 0.95 * range.width());
    let span = span.filter(holds_all).unwrap_or(range);
    let bars = counts.map(|counts| counts.densities(span, if monitor.kept() < 3000 { 24 } else { 40 }));
    let axis = Axis::new(&monitor.problem.quantities[quantity].name, range);
    across(axis, span, &bars.unwrap_or_default(), density, monitor.tone)
}
