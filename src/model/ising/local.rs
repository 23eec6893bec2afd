//! Metropolis and Gibbs, one spin at a time.

use super::{Ising, Lattice, Pattern, Site};
use crate::{math::exp, random::Rng};

/// Metropolis proposes no change at one visit in this many. A sweep in fixed order would otherwise
/// only turn the whole lattice over at β = 0, and cycle for ever among some striped states.
const REST_ONE_IN: u64 = 16;
pub const PROPOSAL_RATE: f64 = 1.0 - 1.0 / REST_ONE_IN as f64;

/// What became of a spin.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// No flip was proposed.
    Rested,
    /// The spin flipped.
    Flipped,
    /// The spin stayed.
    Kept,
}

/// The record of one visit to one spin.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Visit {
    /// Where.
    pub site: Site,
    /// ΔU, the change in energy that a flip makes.
    pub energy_change: f64,
    /// The probability of the flip, once proposed.
    pub chance: f64,
    /// The uniform draw, which flips the spin if it falls below `chance`.
    pub uniform: f64,
    /// The verdict.
    pub outcome: Outcome,
}

/// When a spin flips. That depends only on how many of its four bonds are *broken*, that is, in
/// their state of higher energy.
#[derive(Clone, Copy, Debug)]
pub struct Rule {
    model: Ising,
    chances: [f64; 5],
    rests: bool,
}

impl Rule {
    /// Flip with probability min(1, e^(−βΔU)).
    pub fn metropolis(model: Ising) -> Self {
        Self::new(model, true, |ratio| ratio.min(1.0))
    }

    /// Draw the spin given its neighbours, which flips it with probability 1 / (1 + e^(βΔU)).
    pub fn gibbs(model: Ising) -> Self {
        Self::new(model, false, |ratio| 1.0 / (1.0 + ratio.recip()))
    }

    fn new(model: Ising, rests: bool, chance: fn(f64) -> f64) -> Self {
        let chances = std::array::from_fn(|broken| chance(exp(-model.beta * energy_change(model, broken))));
        Self { model, chances, rests }
    }

    /// The probability that a visit flips a spin, by its number of broken bonds.
    pub fn flip_probabilities(&self) -> [f64; 5] {
        self.chances.map(|chance| if self.rests { chance * PROPOSAL_RATE } else { chance })
    }

    /// Visits one spin, and says whether it flipped. `watch` sees the lattice as it was just before.
    #[inline(always)]
    pub fn visit(
        &self,
        lattice: &mut Lattice,
        site: Site,
        rng: &mut Rng,
        watch: &mut impl FnMut(&Lattice, Visit),
    ) -> bool {
        let favoured = lattice.is_up(site) ^ (self.model.pattern() == Pattern::Alternating);
        let broken = lattice.neighbours(site).into_iter().filter(|&other| lattice.is_up(other) != favoured).count();
        let rested = self.rests && rng.bits().is_multiple_of(REST_ONE_IN);
        let (chance, uniform) = (self.chances[broken], rng.uniform());
        let flips = !rested & (uniform < chance);
        let outcome = match (rested, flips) {
            (true, _) => Outcome::Rested,
            (_, true) => Outcome::Flipped,
            _ => Outcome::Kept,
        };
        watch(lattice, Visit { site, energy_change: energy_change(self.model, broken), chance, uniform, outcome });
        lattice.flip_if(site, flips);
        flips
    }
}

/// A flip mends the spin's broken bonds and breaks the rest, at 2|J| each.
fn energy_change(model: Ising, broken: usize) -> f64 {
    model.coupling.abs() * (8.0 - 4.0 * broken as f64)
}
