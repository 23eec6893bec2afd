//! Wolff's algorithm: grow a cluster along unbroken bonds, and flip it whole.

use super::{CRITICAL, Ising, Lattice, Pattern, Site};
use crate::{
    math::{exp_m1, pow, powi, square},
    random::Rng,
};

/// The clusters that make a sweep: enough to flip each spin about once, by the known growth of the
/// mean cluster towards the critical point. Stopping when enough spins *have* flipped would favour
/// the states that follow a large cluster, and bias every measurement.
pub fn clusters_per_sweep(model: Ising) -> usize {
    let sites = model.sites() as f64;
    let distance = (1.0 - model.strength() / CRITICAL).max(0.0);
    let disordered = 1.0 / (pow(distance, 1.75) + pow(model.size as f64, -1.75));
    let ordered = sites * square(model.limiting_order());
    // At β = 0 every cluster is one spin, and an even number would never change the parity.
    (sites / disordered.max(ordered)) as usize | 1
}

/// Grows clusters, reusing its lists.
pub struct Grower {
    /// A bond joins the cluster when 64 random bits fall below this: probability 1 − e^(−2β|J|).
    threshold: u64,
    alternating: bool,
    /// The cluster so far, word for word with the lattice, and the words that it reaches.
    members: Vec<u64>,
    reached: Vec<usize>,
    frontier: Vec<Site>,
    next: Vec<Site>,
}

impl Grower {
    pub fn new(model: Ising, lattice: &Lattice) -> Self {
        Self {
            threshold: (-exp_m1(-2.0 * model.strength()) * powi(2.0, 64)) as u64,
            alternating: model.pattern() == Pattern::Alternating,
            members: vec![0; lattice.words.len()],
            reached: vec![],
            frontier: vec![[0, 0]],
            next: vec![],
        }
    }

    /// Flips the cluster of a random spin, and returns its size.
    pub fn flip_cluster(&mut self, lattice: &mut Lattice, rng: &mut Rng) -> usize {
        let Self { threshold, alternating, members, reached, frontier, next } = self;
        let mut join_if = |site: Site, wanted: bool| {
            let (word, bit) = lattice.locate(site);
            let joins = u64::from(wanted) & !members[word] >> bit;
            if members[word] == 0 && joins == 1 {
                reached.push(word);
            }
            members[word] |= joins << bit;
            joins as usize
        };
        frontier[0] = [rng.below(lattice.size()), rng.below(lattice.size())];
        let (mut size, mut growing) = (0, join_if(frontier[0], true));
        while growing > 0 {
            size += growing;
            next.resize(next.len().max(4 * growing), [0, 0]);
            let mut joined = 0;
            for &site in &frontier[..growing] {
                let favoured = lattice.is_up(site) ^ *alternating;
                for other in lattice.neighbours(site) {
                    // Writing every neighbour and counting only those that join avoids a branch on chance.
                    next[joined] = other;
                    joined += join_if(other, (lattice.is_up(other) == favoured) & (rng.bits() < *threshold));
                }
            }
            std::mem::swap(frontier, next);
            growing = joined;
        }
        reached.drain(..).for_each(|word| lattice.words[word] ^= std::mem::take(&mut members[word]));
        size
    }
}
