//! The latest iterations of EM or Gibbs, in one form, and how far slow motion has acted out the last.

use super::{Climb, Em};
use crate::{model::marginal::Iteration, scene::prelude::*};

/// The iterations that a trail holds.
pub const TRAIL: u64 = 20;
/// The phase of slow motion at which y is settled and the move of x begins.
pub const HALFWAY: f64 = 0.5;

/// A method's latest iterations from one start, oldest first. Each is an x, with the y that led to it.
pub struct Trail(Vec<Xy>);

impl Trail {
    pub fn of_climb(climb: &Climb, steps: u64) -> Self {
        let point = |step: u64| match step.checked_sub(1).map(|before| Iteration::at(climb.at(before))) {
            Some(iteration) => [climb.at(step), iteration.square.sqrt()],
            None => [climb.at(0), f64::NAN],
        };
        Self((steps.saturating_sub(TRAIL)..=steps).map(point).collect())
    }

    pub fn of_gibbs(scene: &Em) -> Self {
        let newest_first = scene.wanderings().chain([[scene.start(), f64::NAN]]).take(TRAIL as usize + 1);
        let mut points: Vec<Xy> = newest_first.collect();
        points.reverse();
        Self(points)
    }

    /// The x that the latest iteration began at, and the point that it reached.
    pub fn latest(&self) -> Option<(f64, Xy)> {
        self.0.last_chunk().map(|&[[from, _], to]| (from, to))
    }

    /// The points that are over by this phase of the latest iteration.
    pub fn past(&self, phase: f64) -> &[Xy] {
        &self.0[..(self.0.len() - usize::from(phase < 1.0)).max(1)]
    }

    /// Where x is, part of the way through the latest iteration.
    pub fn x(&self, phase: f64) -> f64 {
        let share = ((phase - HALFWAY) / (1.0 - HALFWAY)).max(0.0);
        self.latest().map_or(self.0[0][0], |(from, [to, _])| Interval::new(from, to).at(share))
    }
}
