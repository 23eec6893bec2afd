//! An estimate closing on the exact answer, inside its interval.

use super::time_axis;
use crate::{
    figure::{Axis, Fill, Layer, Plot, Stroke, Tone},
    geometry::{Interval, Xy},
    math::{exp2, log2},
    monitor::Monitor,
    stats::{Estimate, Series},
};

/// An estimate's interval at each step, closing on the exact answer.
pub fn closing<'a>([x, y]: [Axis; 2], intervals: Vec<(f64, Interval)>, truth: Option<f64>, tone: Tone) -> Plot<'a> {
    let path = intervals.iter().map(|(step, interval)| [*step, interval.centre()]).collect();
    Plot::new(x, y)
        .with(Layer::Band(intervals, tone, Fill::Wash).means("its 95% interval"))
        .with(Layer::Path(path, tone, Stroke::Solid).means("the estimate so far"))
        .with_all(truth.map(|truth| Layer::Level(truth, Tone::Truth).means("the exact answer")))
}

/// Intervals about the `values` that an estimate had after so many draws: the present one, widened by
/// √(n now / n then). `before` steps came before the first draw.
pub fn widening(values: &[Xy], before: u64, now: &Estimate) -> Vec<(f64, Interval)> {
    let (draws, margin) = (values.last().map_or(1.0, |[count, _]| *count), now.margin().unwrap_or(0.0));
    let at = |&[count, value]: &Xy| (before as f64 + count, Interval::around(value, margin * (draws / count).sqrt()));
    values.iter().map(at).collect()
}

/// The running mean of a quantity over all the chains, against steps that are called `unit`.
pub fn running_mean<'a>(monitor: &Monitor, quantity: usize, unit: &str, values: Axis) -> Plot<'a> {
    let (now, burn_in) = (&monitor.estimates()[quantity], monitor.burn_in());
    let intervals = widening(&Series::running_means(&monitor.series(quantity)), burn_in, now);
    closing([time_axis(unit, monitor.steps()), values], intervals, now.truth, monitor.tone)
        .with_all(super::trace::burn_in(burn_in, 0.0))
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
