//! Whether chains are a Metropolis walk with its rejections left out.
//!
//! Such draws never repeat, but nor do those of Gibbs, slice, Hamiltonian or thinned chains. What sets the walk apart
//! is the law of its steps, which shows when they are [dealt out again](super::deals).

use super::deals::{Fit, Move, Proposal, Rule, pairs, usual};
use crate::geometry::Xy;

/// The walk's own χ², which has a degree of freedom for each feature, passes this 3 times in 1,000.
const FITS: f64 = 25.0;
/// Steps must be numerous enough to give another kind of sampler at least this χ², which all but rules out a fit.
const TELLING: f64 = 45.0;
/// A slice sampler also heeds only the lower of two heights, but more keenly, by about this much or more.
const KEENER: f64 = 0.2;
/// A coordinate that moves by less than this share of its mean step has all but stayed.
const STAY: f64 = 0.02;
/// A right sampler may answer a rejection with a shorter step, as a shrinking slice or delayed rejection does. Where
/// rejections are rarer than this, or a coordinate's stays are more than this share of them, that could pass for the
/// walk.
const FEWEST_REJECTIONS: f64 = 0.28;
const MOST_STAYS: f64 = 0.055;
/// The most steps that are examined. With more, the rounding in a file would spoil the fit.
const MOST_STEPS: usize = 40_000;
/// The features that tell the walk from other samplers.
const FEATURES: usize = 9;

/// Whether hardly any draw of the chain repeats the one before, in any of its first `axes` coordinates.
pub fn never_repeats(chain: &[Xy], axes: usize) -> bool {
    let repeats = chain.array_windows().filter(|[from, to]| (0..axes).any(|axis| from[axis] == to[axis]));
    100 * repeats.count() < chain.len()
}

/// Whether the chains never repeat a draw, and yet take the steps of a walk that often rejects.
pub fn are_dropped(chains: &[&[Xy]], axes: usize, log_f: &impl Fn(Xy) -> f64) -> bool {
    chains.iter().all(|chain| never_repeats(chain, axes)) && Steps::of(chains, axes, log_f).drop_rejections(axes)
}

/// What the steps of some chains say.
struct Steps {
    fit: Fit<FEATURES>,
    /// Fewer than the rejections that the walk would have made.
    rejections: f64,
    stays: f64,
    count: f64,
}

impl Steps {
    fn of(chains: &[&[Xy]], axes: usize, log_f: &impl Fn(Xy) -> f64) -> Self {
        let mut steps = Self { fit: Fit::new(), rejections: 0.0, stays: 0.0, count: 0.0 };
        for chain in chains {
            let chain = &chain[chain.len().saturating_sub(MOST_STEPS / chains.len())..];
            let moves: Vec<Move> = chain.array_windows().copied().collect();
            let usual = usual(&moves);
            let stays = |axis: usize| {
                moves.iter().filter(|[from, to]| (to[axis] - from[axis]).abs() < STAY * usual[axis]).count()
            };
            steps.stays += (0..axes).map(stays).sum::<usize>() as f64;
            for pair in pairs(&moves, Proposal::Symmetric, log_f) {
                steps.fit.add(&pair, Rule::METROPOLIS);
                steps.count += 2.0;
                steps.rejections += 2.0 * pair.rejections();
            }
        }
        steps
    }

    /// Whether the steps fit the walk, and are telling enough that those of a right sampler would not.
    fn drop_rejections(&self, axes: usize) -> bool {
        let from_slice = KEENER * KEENER * self.fit.on_power();
        let hides_none =
            self.rejections > FEWEST_REJECTIONS * self.count && self.stays < MOST_STAYS * axes as f64 * self.rejections;
        self.fit.misfit() < FITS && from_slice > TELLING && self.fit.against_smooth() > TELLING && hides_none
    }
}
