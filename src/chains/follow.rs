//! Following every draw of a lane, for scenes that keep a record of their own.

use anyhow::Result;

use super::Lane;
use crate::{framework::Sink, geometry::Xy};

/// Every chain remembers at least this many of its latest draws.
const REMEMBERED: u64 = 1024;

impl Lane {
    /// Like [`Lane::advance`], and shows `see` each chain's index and its draws, burn-in included.
    pub fn follow(&mut self, mut steps: u64, sink: &mut Sink, mut see: impl FnMut(usize, &[Xy])) -> Result<()> {
        while steps > 0 && self.steps() < self.burn_in {
            let stride = steps.min(self.burn_in - self.steps()).min(REMEMBERED);
            self.advance(stride, &mut Sink::nobody())?;
            for (chain, walker) in self.walkers.iter_mut().enumerate() {
                let recent = walker.recent.make_contiguous();
                see(chain, &recent[recent.len() - stride as usize..]);
            }
            steps -= stride;
        }
        self.advance(
            steps,
            &mut Sink::to(&mut |draws| {
                see(draws.chain - 1, draws.values.as_chunks().0);
                sink.take(draws)
            }),
        )
    }
}
