//! One chain, and all that is remembered of it.

use std::collections::VecDeque;

use super::Estimand;
use crate::{
    geometry::Xy,
    sampler::{Block, Chain, Projection, Story},
    stats::{Counts, Rate, Series, Trace},
};

/// Steps taken between updates of the statistics: enough to amortise them, few enough to stay in cache.
const BLOCK: u64 = 1024;
/// The latest steps of any advance are watched, so that their proposals can be shown however it was split.
const WATCHED: u64 = 40;

/// A state, and how many steps in a row the chain spent there.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hold {
    /// The state.
    pub at: Xy,
    /// The steps.
    pub steps: usize,
}

/// A chain with its running record.
#[derive(Clone)]
pub struct Walker {
    /// The chain.
    pub chain: Chain,
    /// Where it began.
    pub start: Xy,
    /// The history of x and of y, burn-in included.
    pub traces: [Trace; 2],
    /// The draws of each estimand after burn-in.
    pub series: Vec<Series>,
    /// Which steps were accepted, burn-in included.
    pub accepted: Rate,
    /// The latest draws, oldest first.
    pub recent: VecDeque<Xy>,
    /// What the latest step did.
    pub story: Option<Story>,
    /// The proposal of each of the latest steps, where it was rejected.
    pub rejected: VecDeque<Option<Xy>>,
    memory: usize,
}

/// The record that a lane keeps for all of its chains together.
pub(super) struct Shared<'a> {
    pub estimands: &'a [Estimand],
    pub burn_in: u64,
    pub counts: &'a mut Counts,
}

impl Walker {
    /// A chain that has not yet moved, and will remember its latest `memory` draws.
    pub(super) fn new(chain: Chain, start: Xy, estimands: usize, memory: usize) -> Self {
        Self {
            chain,
            start,
            traces: Default::default(),
            series: vec![Series::default(); estimands],
            accepted: Rate::default(),
            recent: VecDeque::new(),
            story: None,
            rejected: VecDeque::new(),
            memory,
        }
    }

    /// The steps taken.
    pub fn steps(&self) -> u64 {
        self.traces[0].count()
    }

    /// Where the chain is.
    pub fn position(&self) -> Xy {
        self.recent.back().copied().unwrap_or(self.start)
    }

    /// The latest states that held the chain for at least so many steps; newest first.
    pub fn holds(&self, least: usize) -> impl Iterator<Item = Hold> {
        let mut end = self.recent.len();
        std::iter::from_fn(move || {
            // A hold that long shows in draws half as far apart, so the rest need no looking at.
            let stride = least / 2;
            loop {
                let last = end.checked_sub(1)?;
                let at = self.recent[last];
                if self.recent[last.saturating_sub(stride)] != at {
                    end = end.saturating_sub(stride);
                    continue;
                }
                let later = self.recent.range(end..).take_while(|&&draw| draw == at).count();
                let earlier = 1 + self.recent.range(..last).rev().take_while(|&&draw| draw == at).count();
                end -= earlier;
                if earlier + later >= least {
                    return Some(Hold { at, steps: earlier + later });
                }
            }
        })
    }

    /// Takes some steps, and shows `kept` each block of draws after burn-in, with the step of its first.
    pub(super) fn advance<E>(
        &mut self,
        steps: u64,
        shared: &mut Shared,
        mut kept: impl FnMut(u64, &[Xy], &[bool]) -> Result<(), E>,
    ) -> Result<(), E> {
        let mut block = Block::default();
        let mut left = steps;
        while left > 0 {
            if left > WATCHED {
                self.chain.run((left - WATCHED).min(BLOCK) as usize, &mut block);
            } else {
                self.watch(left, &mut block);
            }
            let (draws, accepted) = (block.positions.as_chunks().0, &block.accepted[..]);
            left -= draws.len() as u64;
            let skipped = shared.burn_in.saturating_sub(self.steps()).min(draws.len() as u64) as usize;
            kept(self.steps() + skipped as u64 + 1, &draws[skipped..], &accepted[skipped..])?;
            self.record(draws, accepted, left);
            self.keep(&draws[skipped..], shared);
        }
        Ok(())
    }

    fn watch(&mut self, steps: u64, block: &mut Block) {
        *block = Block::default();
        for _ in 0..steps {
            let story = self.chain.watch(Projection::FIRST_TWO);
            block.positions.extend(story.to);
            block.accepted.push(story.accepted);
            self.rejected.push_back(story.proposal().filter(|_| !story.accepted));
            self.story = Some(story);
        }
        self.rejected.drain(..self.rejected.len().saturating_sub(WATCHED as usize));
    }

    fn record(&mut self, draws: &[Xy], accepted: &[bool], steps_to_come: u64) {
        Trace::extend_both(&mut self.traces, draws);
        self.accepted.extend(accepted);
        if steps_to_come < self.memory as u64 {
            let draws = &draws[draws.len().saturating_sub(self.memory)..];
            self.recent.drain(..(self.recent.len() + draws.len()).saturating_sub(self.memory));
            self.recent.extend(draws);
        }
    }

    fn keep(&mut self, draws: &[Xy], shared: &mut Shared) {
        shared.counts.extend(draws);
        // The first two estimands are x and y, and the rest have formulas.
        let Some((coordinates, others)) = self.series.split_first_chunk_mut::<2>() else { return };
        Series::extend_all(coordinates.each_mut(), draws, |draw| *draw);
        for (series, formula) in others.iter_mut().zip(shared.estimands.iter().flat_map(|estimand| &estimand.formula)) {
            series.extend(draws, |draw| formula.evaluate(*draw));
        }
    }

    pub(super) fn bytes(&self) -> usize {
        let records = self.traces.iter().map(Trace::bytes).chain(self.series.iter().map(Series::bytes));
        records.sum::<usize>() + self.recent.len() * size_of::<Xy>()
    }
}

#[cfg(test)]
mod tests {
    use crate::chains::{ChainOptions, Defaults, Lane};

    #[test]
    fn holds_are_the_runs_of_repeated_draws() {
        let defaults = Defaults { target: "meng", samplers: &["bad:scale=7"], chains: 1, burn_in: 0 };
        let mut lane = Lane::all(&ChainOptions::default(), defaults, 1).unwrap().remove(0);
        lane.advance(20_000, &mut crate::framework::Sink::nobody()).unwrap();
        let draws = Vec::from(lane.lead().recent.clone());
        for least in [1, 2, 7, 30] {
            let runs = draws.chunk_by(|a, b| a == b).rev().map(<[_]>::len).filter(|&steps| steps >= least);
            let holds: Vec<_> = lane.lead().holds(least).map(|hold| hold.steps).collect();
            assert!(holds.len() > 10 && runs.eq(holds));
        }
    }
}
