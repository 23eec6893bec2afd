//! The autocorrelation time of a chain whose coordinates are alike and have mean zero.
//!
//! Knowing that much allows an estimate whose error keeps falling as the run grows, in little
//! memory. The scene needs one: it looks for the top of a curve that is nearly flat there.

use crate::target::{Density, StandardNormal};

/// Blocks hold from 1 to 2¹⁹ steps.
const LEVELS: usize = 20;
/// A block is long enough once it spans this many autocorrelation times.
const SPAN: f64 = 2.0;
/// The fewest block sums, over all coordinates, from which a variance is believed.
const FEWEST: u64 = 50;

/// Sums over blocks of 1, 2, 4, … steps (Flyvbjerg and Petersen 1989, J. Chem. Phys. 91).
#[derive(Clone)]
pub struct Blocks {
    dimension: usize,
    steps: u64,
    /// For each level that has been reached, each coordinate's sum over the first half of the block in progress.
    halves: Vec<f64>,
    /// Room for the sums that one step completes.
    sums: Vec<f64>,
    /// For each level, the sum of the squares of its finished block sums.
    squares: [f64; LEVELS],
}

impl Blocks {
    pub fn new(dimension: usize) -> Self {
        Self { dimension, steps: 0, halves: Vec::new(), sums: vec![0.0; dimension], squares: [0.0; LEVELS] }
    }

    /// Takes in one position.
    pub fn push(&mut self, position: &[f64]) {
        let sums = &mut self.sums[..];
        sums.copy_from_slice(position);
        self.steps += 1;
        for level in 0..LEVELS {
            self.squares[level] += squared_length(sums);
            if self.halves.len() == level * self.dimension {
                self.halves.resize((level + 1) * self.dimension, 0.0);
            }
            let half = &mut self.halves[level * self.dimension..][..self.dimension];
            if self.steps >> level & 1 == 1 {
                return half.copy_from_slice(sums);
            }
            sums.iter_mut().zip(half).for_each(|(sum, half)| *sum += *half);
        }
    }

    /// The steps that one independent draw costs, once the run is long enough to tell.
    pub fn time(&self) -> Option<f64> {
        let sums = |level: usize| (self.steps >> level) * self.dimension as u64;
        let variance = |level: usize| self.squares[level] / sums(level) as f64;
        let time = |level: usize| variance(level) / f64::from(1 << level) / variance(0);
        // Blocks of b steps fall short by a multiple of 1/b, which two lengths of block cancel.
        let levels = (3..LEVELS).take_while(|&level| sums(level) >= FEWEST);
        let mut estimates = levels.map(|level| (level, 2.0 * time(level) - time(level - 1)));
        let long_enough =
            |&(level, estimate): &(usize, f64)| f64::from(1 << (level - 1)) >= SPAN * estimate.max(time(level));
        // A chain that bounces from side to side can make the estimate as small as it likes.
        estimates.find(long_enough).map(|(_, estimate)| estimate.max(0.1))
    }
}

fn squared_length(point: &[f64]) -> f64 {
    -2.0 * StandardNormal(point.len()).log_density(point)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::Stream;

    #[test]
    fn an_autoregression_has_its_known_time_and_a_stuck_chain_has_none() {
        let mut rng = Stream::new(1).rng();
        for rho in [-0.5, 0.0, 0.6, 0.95, 1.0_f64] {
            let (mut blocks, mut at) = (Blocks::new(10), [(); 10].map(|()| rng.normal()));
            for _ in 0..200_000 {
                at = at.map(|x| rho * x + (1.0 - rho * rho).sqrt() * rng.normal());
                blocks.push(&at);
            }
            let ratio = blocks.time().map(|time| time * (1.0 - rho) / (1.0 + rho));
            // The standard error at ρ = 0.95 is about 2.5%.
            assert!(ratio.map_or(rho == 1.0, |ratio| (ratio - 1.0).abs() < 0.1), "ρ = {rho}: {ratio:?}");
        }
    }
}
