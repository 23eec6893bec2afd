//! Whether a terminal keeps up with images, judged by how long it takes to acknowledge them.

use std::time::Duration;

/// A frame that takes longer than this is late.
const ALLOWED: Duration = Duration::from_millis(70);
/// The most lateness that one frame counts for, so that a single stall is forgiven.
const WORST: Duration = Duration::from_millis(300);
/// The lateness, less the time that prompt frames saved, at which a terminal has not kept up.
const LIMIT: Duration = Duration::from_millis(1000);

/// A terminal's record.
#[derive(Clone, Copy, Debug)]
pub struct Promptness {
    lateness: Duration,
    /// The bytes of images that a frame may have. It starts small, so that a slow line is never flooded.
    pub budget: usize,
}

impl Default for Promptness {
    fn default() -> Self {
        Self { lateness: Duration::ZERO, budget: 1 << 15 }
    }
}

impl Promptness {
    /// Takes in the time from starting on a frame to its receipt.
    pub fn record(&mut self, taken: Duration) {
        self.lateness = (self.lateness + taken.min(ALLOWED + WORST)).saturating_sub(ALLOWED);
        if taken <= ALLOWED {
            self.budget = self.budget.saturating_mul(4);
        }
    }

    pub fn keeps_up(&self) -> bool {
        self.lateness < LIMIT
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn after(milliseconds: &[u64]) -> Promptness {
        let mut promptness = Promptness::default();
        milliseconds.iter().for_each(|&taken| promptness.record(Duration::from_millis(taken)));
        promptness
    }

    #[test]
    fn stalls_are_forgiven_and_steady_slowness_is_not() {
        assert!(after(&[[5000].as_slice(), &[20; 10]].concat().repeat(20)).keeps_up());
        let slow = after(&[400; 4]);
        assert!(!slow.keeps_up() && slow.budget == Promptness::default().budget);
    }
}
