//! Checkpoints to go back from, in bounded memory.

use std::sync::Arc;

use super::Run;

const MOST_CHECKPOINTS: usize = 24;
const FEWEST_CHECKPOINTS: usize = 3;
const BUDGET_BYTES: usize = 16 << 20;

/// Earlier states of one run: many just behind the present, ever fewer further back, and always step 0.
///
/// Going back a distance therefore costs a replay of about that distance, however long the run is.
pub struct History(Vec<Arc<Run>>);

impl History {
    /// The history of a run that has just started.
    pub fn new(start: Arc<Run>) -> Self {
        Self(vec![start])
    }

    /// Remembers the present, and forgets anything later.
    pub fn record(&mut self, now: Arc<Run>) {
        let bytes: usize = now.scene.lanes().map(|lane| lane.bytes).sum();
        let room = (BUDGET_BYTES / bytes.max(1)).clamp(FEWEST_CHECKPOINTS, MOST_CHECKPOINTS);
        let present = now.step;
        self.0.retain(|run| run.step < present);
        self.0.push(now);
        while self.0.len() > room {
            // Drop the one that leaves the smallest gap, for how far back the gap lies.
            let harm = |&index: &usize| {
                let (before, after) = (self.0[index - 1].step, self.0[index + 1].step);
                (u128::from(after - before) << 32) / u128::from(present - after + 1)
            };
            let Some(index) = (1..self.0.len() - 1).min_by_key(harm) else { break };
            self.0.remove(index);
        }
    }

    /// The latest checkpoint at or before `step`.
    pub fn before(&self, step: u64) -> Arc<Run> {
        self.0[self.0.partition_point(|run| run.step <= step).saturating_sub(1)].clone()
    }
}
