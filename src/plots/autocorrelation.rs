//! How a chain correlates with its own past.

use crate::{
    figure::{Anchor, Axis, Fill, Layer, Plot, Ticks, Tone},
    geometry::Interval,
    monitor::Monitor,
    stats::autocovariance,
};

/// Correlations by lag, from lag 0, over an axis that reaches `last_lag`.
pub fn correlations<'a>(correlations: &[f64], last_lag: usize, y: Axis, tone: Tone) -> Plot<'a> {
    let area =
        correlations.iter().zip(0..).map(|(rho, lag)| (f64::from(lag), Interval::new(rho.min(0.0), rho.max(0.0))));
    Plot::new(Axis::new("lag", Interval::new(0.0, last_lag as f64)).ticks(Ticks::Whole), y)
        .with(Layer::Band(area.collect(), tone, Fill::Soft).means("how alike two draws so many steps apart are"))
}

/// Those of one of the pair on show, over the first chain's latest kept draws.
pub fn autocorrelation<'a>(monitor: &Monitor, axis: usize, last_lag: usize) -> Plot<'a> {
    let lead = monitor.lead();
    let values: Vec<f64> = lead.recent.iter().rev().take(lead.kept() as usize).map(|draw| draw[axis]).collect();
    let covariances = autocovariance(&values);
    let by_lag: Vec<_> = covariances.iter().take(last_lag + 1).map(|each| each / covariances[0]).collect();
    let is_constant = values.len() > 1 && covariances[0] == 0.0;
    let label = || Layer::Label([last_lag as f64 / 2.0, 0.6], "has not moved".into(), Tone::Warn, Anchor::Middle);
    let name = format!("correlation of {}", monitor.problem.quantities[monitor.problem.pair[axis]].name);
    let y = Axis::new(name, Interval::new(-0.2, 1.0)).ticks(Ticks::Whole);
    correlations(&by_lag, last_lag, y, monitor.tone).with_all(is_constant.then(label))
}
