//! The total-variation distance from a swarm to the target, on a grid, and the floor that chance sets under it.

use std::f64::consts::FRAC_2_PI;

use crate::{
    math::{exp, ln, ln_1p, ln_binomial},
    scene::prelude::*,
    stats::Histogram2d,
};

/// Cells along each side of the target's window. More would see finer faults, over a higher floor.
const CELLS: usize = 24;
/// How far the cells' exact masses may be out, in total.
const QUADRATURE_ERROR: f64 = 1e-3;

/// The exact mass of each cell, to measure swarms of one size against.
pub struct Yardstick {
    /// The cells. All that lies outside them is one more.
    pub raster: Raster,
    /// The mass of each, and lastly of the outside.
    pub masses: Vec<f64>,
    /// The mean distance of a swarm of exact draws.
    pub floor: f64,
    /// The distance that such a swarm hardly ever exceeds.
    pub ceiling: f64,
    chains: f64,
}

impl Yardstick {
    pub fn new(target: &Target, chains: usize) -> Result<Self, Withheld> {
        let raster = Raster { window: target.window(), columns: CELLS, rows: CELLS };
        let mut masses = target.cell_masses(raster)?;
        masses.push((1.0 - masses.iter().sum::<f64>()).max(0.0));
        let floor = masses.iter().map(|&mass| mean_deviation(chains as u64, mass)).sum::<f64>() / 2.0;
        // Each cell's error is nearly a folded normal, and the cells' variances sum to at most 1/n.
        let deviation = ((1.0 - FRAC_2_PI) / chains as f64).sqrt() / 2.0;
        Ok(Self { raster, masses, floor, ceiling: floor + 4.0 * deviation + QUADRATURE_ERROR, chains: chains as f64 })
    }

    /// How many of these groups' points lie in each cell.
    pub fn count(&self, groups: &[&[Xy]]) -> Vec<f32> {
        let mut counts = Histogram2d::new(self.raster.window, CELLS);
        groups.iter().for_each(|points| counts.extend(points));
        counts.on(self.raster)
    }

    /// By how much each cell's share of a whole swarm exceeds its mass, given the counts of the swarm's parts.
    pub fn excesses(&self, parts: &[Vec<f32>]) -> Vec<f64> {
        let share = |cell: usize| parts.iter().map(|counts| f64::from(counts[cell])).sum::<f64>() / self.chains;
        let mut shares: Vec<f64> = (0..CELLS * CELLS).map(share).collect();
        shares.push(1.0 - shares.iter().sum::<f64>());
        shares.iter().zip(&self.masses).map(|(share, mass)| share - mass).collect()
    }
}

/// The distance that these excesses amount to.
pub fn total_variation(excesses: &[f64]) -> f64 {
    (excesses.iter().map(|excess| excess.abs()).sum::<f64>() / 2.0).min(1.0)
}

/// E|X/n − p| for X binomial, by de Moivre's closed form.
fn mean_deviation(n: u64, p: f64) -> f64 {
    if !(p > 0.0 && p < 1.0) {
        return 0.0;
    }
    let k = ((n as f64 * p) as u64 + 1).min(n);
    2.0 * k as f64 / n as f64 * exp(ln_binomial(n, k) + k as f64 * ln(p) + (n - k + 1) as f64 * ln_1p(-p))
}
