//! Plots against time, and their axes.

use std::collections::VecDeque;

use crate::{
    figure::{Axis, Fill, Layer, Plot, Stroke, Styled, Ticks, Tone},
    geometry::Interval,
    math::{exp2, log2, powi},
    stats::{Estimate, Series},
};

/// An axis of steps that grows in jumps, so that a trace is drawn rightwards instead of squeezed each frame.
pub fn time_axis(name: &str, steps: u64) -> Axis {
    let decades = (2..=19).map(|power| powi(10.0, power));
    let mut ends = decades.flat_map(|decade| [1.0, 2.0, 3.0, 5.0].map(|digit| digit * decade));
    let end = ends.find(|&end| end >= steps as f64).unwrap_or(1.0);
    Axis::new(name, Interval::new(0.0, end)).ticks(Ticks::Whole)
}

/// The running mean of `series` closing on the exact answer, inside its 95% interval.
///
/// The interval at each earlier step is the present one widened by √(n now / n then). `before` steps came
/// before the series's first draw.
pub fn running_mean<'a>(axes: [Axis; 2], series: &[&Series], before: u64, now: &Estimate, tone: Tone) -> Plot<'a> {
    let mut means = series.first().map_or_else(Vec::new, |first| first.running_means());
    for (other, count) in series.iter().skip(1).zip(2..) {
        for (mean, [_, other]) in means.iter_mut().zip(other.running_means()) {
            mean[1] += (other - mean[1]) / f64::from(count);
        }
    }
    let draws = means.last().map_or(1.0, |[count, _]| *count);
    let band = now.interval().map(|interval| {
        let at = |&[count, mean]: &[f64; 2]| {
            (before as f64 + count, Interval::around(mean, interval.width() / 2.0 * (draws / count).sqrt()))
        };
        Layer::Band(means.iter().map(at).collect(), tone, Fill::Wash)
    });
    let path = means.iter().map(|[count, mean]| [before as f64 + count, *mean]).collect();
    let [x, y] = axes;
    Plot::new(x, y)
        .with_all(band)
        .with(Layer::Path(path, tone, Stroke::Solid))
        .with_all(now.truth.map(|truth| Layer::Level(truth, Tone::Truth)))
}

/// An estimate that kept its own intervals, by step, closing on the exact answer.
pub fn closing<'a>([x, y]: [Axis; 2], intervals: Vec<(f64, Interval)>, truth: Option<f64>, tone: Tone) -> Plot<'a> {
    let path = intervals.iter().map(|(step, interval)| [*step, interval.centre()]).collect();
    Plot::new(x, y)
        .with(Layer::Band(intervals, tone, Fill::Wash))
        .with(Layer::Path(path, tone, Stroke::Solid))
        .with_all(truth.map(|truth| Layer::Level(truth, Tone::Truth)))
}

/// A range of values that holds these estimates' intervals with room to spare, and that changes seldom.
pub fn range_around<'a>(estimates: impl IntoIterator<Item = &'a Estimate> + Clone, otherwise: Interval) -> Interval {
    let Some(centre) = estimates.clone().into_iter().find_map(|estimate| estimate.truth.or(estimate.value)) else {
        return otherwise;
    };
    let reach = |estimate: &Estimate| {
        Some(
            (estimate.value? - centre).abs() + estimate.interval().map_or(otherwise.width(), |ends| 1.5 * ends.width()),
        )
    };
    let reach = estimates.into_iter().filter_map(reach).fold(f64::NAN, f64::max);
    if reach < otherwise.width() / 2.0 { Interval::around(centre, exp2(log2(reach).ceil())) } else { otherwise }
}

/// The latest `length` of so many `steps`, or the first so many: the range of a trace that scrolls.
pub fn latest_steps(steps: u64, length: u64) -> Interval {
    Interval::new(steps.saturating_sub(length) as f64, steps.max(length) as f64)
}

/// The first variable of each chain over its latest `length` steps, under a line at its exact mean.
pub fn latest_trace<'a, 'c, const N: usize>(
    chains: impl IntoIterator<Item = (&'c VecDeque<[f64; N]>, Tone)>,
    [steps, length]: [u64; 2],
    x: Interval,
    truth: Option<f64>,
) -> Plot<'a> {
    let paths = chains.into_iter().map(|(recent, tone)| {
        let draws = recent.iter().rev().zip((0..=steps).rev()).take(length as usize);
        Layer::Path(draws.map(|(draw, step)| [step as f64, draw[0]]).collect(), tone, Stroke::Solid)
    });
    Plot::new(Axis::new("t", latest_steps(steps, length)).ticks(Ticks::Whole), Axis::new("x", x))
        .titled("the latest steps".muted())
        .with_all(paths)
        .with_all(truth.map(|truth| Layer::Level(truth, Tone::Truth)))
}

/// Correlations by lag, from lag 0, over an axis that reaches `last_lag`.
pub fn autocorrelation<'a>(correlations: &[f64], last_lag: usize, y: Axis, tone: Tone) -> Plot<'a> {
    let curve: Vec<_> = correlations.iter().enumerate().map(|(lag, &rho)| [lag as f64, rho]).collect();
    let area = curve.iter().map(|&[lag, rho]| (lag, Interval::new(rho.min(0.0), rho.max(0.0)))).collect();
    Plot::new(Axis::new("lag", Interval::new(0.0, last_lag as f64)).ticks(Ticks::Whole), y)
        .with(Layer::Band(area, tone, Fill::Wash))
        .with(Layer::Path(curve, tone, Stroke::Solid))
        .with(Layer::Level(0.0, Tone::Faint))
}
