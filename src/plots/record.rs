//! What is remembered of a chain that a scene steps by itself, and estimates one mean from.

use std::sync::OnceLock;

use anyhow::Result;

use crate::{
    figure::{Axis, Plot, Tone},
    framework::{Draws, Sink},
    geometry::AXES,
    plots::readout,
    stats::{Correlation, Estimate, Recent, Series},
};

/// Steps taken between updates of the statistics.
const BLOCK: usize = 1024;
/// The draws that are remembered one by one.
const RECENT: usize = 4096;

/// The draws of a lane, each of `N` variables. It is the mean of the first that is estimated.
#[derive(Clone)]
pub struct Record<const N: usize> {
    pub name: &'static str,
    /// The latest draws, oldest first.
    pub recent: Recent<[f64; N], RECENT>,
    series: Series,
    correlation: Correlation,
    truth: f64,
    estimate: OnceLock<Estimate>,
}

impl<const N: usize> Record<N> {
    pub fn new(name: &'static str, correlation: Correlation, truth: f64) -> Self {
        Self {
            name,
            recent: Recent::default(),
            series: Series::default(),
            correlation,
            truth,
            estimate: OnceLock::new(),
        }
    }

    pub fn steps(&self) -> u64 {
        self.series.count()
    }

    /// Takes some steps, each of which gives a draw and whether it was accepted, and hands them to `sink`.
    #[inline]
    pub fn run(&mut self, steps: u64, sink: &mut Sink, mut step: impl FnMut() -> ([f64; N], bool)) -> Result<()> {
        self.estimate.take();
        let (mut draws, mut accepted) = ([[0.0; N]; BLOCK], [false; BLOCK]);
        let mut left = steps;
        // Even no steps make one call, from which the sink learns the names of the variables.
        loop {
            let count = left.min(BLOCK as u64) as usize;
            let (draws, accepted) = (&mut draws[..count], &mut accepted[..count]);
            for (draw, accepted) in draws.iter_mut().zip(&mut *accepted) {
                (*draw, *accepted) = step();
            }
            let (first, variables) = (self.steps() + 1, &AXES[..N]);
            sink.take(Draws { lane: self.name, chain: 1, first, variables, values: draws.as_flattened(), accepted })?;
            self.series.extend(draws, |draw| draw[0]);
            self.recent.extend(draws);
            left -= count as u64;
            if left == 0 {
                return Ok(());
            }
        }
    }

    /// The mean, beside its exact answer.
    pub fn estimate(&self) -> &Estimate {
        self.estimate.get_or_init(|| self.series.estimate(self.correlation).beside(Some(self.truth)))
    }

    /// The mean so far against the steps, which are called `unit`.
    pub fn running_mean<'a>(&self, unit: &str, mean: Axis, tone: Tone) -> Plot<'a> {
        readout::running_mean([readout::time_axis(unit, self.steps()), mean], &[&self.series], 0, self.estimate(), tone)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_sink_gets_exactly_the_draws_of_the_estimate_in_order() {
        let mut record = Record::new("count", Correlation::Ignored, 0.0);
        let (mut next, mut written) = (0.0, Vec::new());
        let mut sink = |draws: Draws| {
            assert_eq!((draws.first, draws.variables), (written.len() as u64 + 1, &["x"][..]));
            written.extend_from_slice(draws.values);
            Ok(())
        };
        let mut count = || {
            next += 1.0;
            ([next], true)
        };
        [0, 1, 1024, 4976]
            .into_iter()
            .for_each(|steps| record.run(steps, &mut Sink::to(&mut sink), &mut count).unwrap());
        assert!(written.into_iter().eq((1..=6001).map(f64::from)));
        assert_eq!(record.estimate().value, Some(3001.0));
        assert_eq!((record.recent.len(), record.recent.back()), (RECENT, Some(&[6001.0])));
    }
}
