//! Storage for a path that grows both ways in time.

use std::ops::Index;

use super::prelude::*;

/// Storage beyond this is given back after a rare long path, or a set of chains would hoard it.
const KEPT: usize = 128;

/// The particle at each time, stored in the order 0, −1, 1, −2, 2, … and reused from step to step.
pub struct Path<P>(Vec<Particle<P>>);

fn slot(time: isize) -> usize {
    2 * time.unsigned_abs() - usize::from(time < 0)
}

/// What a kernel holds if it doubles its path up to `depth` times.
pub fn footprint(depth: usize, dimension: usize) -> Footprint {
    let particles = |count| Footprint::points(3 * count, dimension);
    // A path that runs one way leaves every other slot empty, and storage that grows is briefly held twice.
    Footprint { kept: particles(KEPT) + divergence_bytes(dimension), scratch: particles(3 << depth) }
}

impl<P: Point> Path<P> {
    pub fn like(point: &[f64]) -> Self {
        Self(vec![Particle::like(point)])
    }

    /// The particle at time 0.
    pub fn start(&mut self) -> &mut Particle<P> {
        &mut self.0[0]
    }

    /// The particle at a new `time`, and its neighbour nearer the start.
    #[inline(always)]
    pub fn grow(&mut self, time: isize) -> (&mut Particle<P>, &Particle<P>) {
        while self.0.len() <= slot(time) {
            self.0.push(self.0[0].clone());
        }
        let (old, new) = self.0.split_at_mut(slot(time));
        (&mut new[0], &old[slot(time - time.signum())])
    }

    #[inline(always)]
    pub fn trim(&mut self) {
        if self.0.len() > KEPT {
            self.0.truncate(KEPT);
            self.0.shrink_to_fit();
        }
    }
}

impl<P: Clone> Clone for Path<P> {
    /// Nothing in it outlasts a step, so a clone starts afresh.
    fn clone(&self) -> Self {
        Self(self.0[..1].to_vec())
    }
}

impl<P> Index<isize> for Path<P> {
    type Output = Particle<P>;

    #[inline(always)]
    fn index(&self, time: isize) -> &Particle<P> {
        &self.0[slot(time)]
    }
}
