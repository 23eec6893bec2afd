//! Whether chains are a Metropolis walk with its rejections left out.
//!
//! Such draws never repeat, but nor do those of Gibbs, slice, Hamiltonian or thinned chains. What sets the walk apart
//! is the law of its steps, which shows when they are [dealt out again](super::deals).
//!
//! Where it seldom rejects, two right samplers come near to that law: one that tries a shorter step after a rejection,
//! and a walk that is lightly thinned. The first has too many short steps, and the second is a little smooth.

use super::deals::{Fit, Move, Proposal, Rule, pairs, peakedness, usual};
use crate::{geometry::Xy, math::square};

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
/// The errors by which steps may lean towards a right sampler's, and still convict or still cast doubt.
const PLAIN: f64 = 2.5;
const POSSIBLE: f64 = 3.3;
/// The χ² past which steps cast no doubt, as the walk's own do 4 times in 10,000.
const MAY_FIT: f64 = 30.0;
/// The nearest right samplers lean by about 5 errors or more once the steps, times the square of the share rejected,
/// come to this. They lean no further for a share above the second.
const REVEALING: f64 = 260.0;
const REVEALING_SHARE: f64 = 0.17;
/// Uniform proposals are flatter than normal ones by more errors than this, over the root of the count of steps.
const FLAT: f64 = 0.075;
/// So many repeats may be the work of rounding, whether or not it shows.
const ODD_REPEATS: usize = 4;

/// Whether hardly any draw of the chain repeats the one before, in any of its first `axes` coordinates.
pub fn never_repeats(chain: &[Xy], axes: usize) -> bool {
    let repeats = chain.array_windows().filter(|[from, to]| (0..axes).any(|axis| from[axis] == to[axis]));
    100 * repeats.count() < chain.len()
}

/// How far chains that never repeat a draw move like a walk that has rejections.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Gait {
    /// They repeat, or move in some other way.
    #[default]
    Other,
    /// Their steps fit a walk with over so many rejections, but a right sampler's might too.
    Doubtful(f64),
    /// They fit such a walk with normal or uniform proposals, as a right sampler's very seldom would.
    PlainWalk(f64),
    /// They fit a walk that rejects too often for any right sampler's to.
    Walk,
}

impl Gait {
    pub fn of(chains: &[&[Xy]], axes: usize, log_f: &impl Fn(Xy) -> f64) -> Self {
        if !chains.iter().all(|chain| never_repeats(chain, axes)) {
            return Self::Other;
        }
        let moves = |chain: &&[Xy]| {
            chain[chain.len().saturating_sub(MOST_STEPS / chains.len())..].array_windows().copied().collect()
        };
        let moves: Vec<Vec<Move>> = chains.iter().map(moves).collect();
        let steps = Steps::of(&moves, axes, log_f);
        if steps.often_reject(axes) {
            return Self::Walk;
        }
        let Repeats { found, by_rounding } = Repeats::of(&moves, axes);
        if !(steps.fit.misfit() < MAY_FIT && found <= 2 * by_rounding + ODD_REPEATS) {
            return Self::Other;
        }
        let lean = steps.lean(peakedness(&moves, axes, log_f));
        // A thinned walk gives itself away by a few repeats, which coarse rounding would hide.
        if lean < PLAIN && steps.are_revealing() && found <= by_rounding.min(ODD_REPEATS) {
            Self::PlainWalk(steps.rejections)
        } else if lean < POSSIBLE && (steps.fit.against_smooth() > TELLING || have_memory(&moves, axes)) {
            Self::Doubtful(steps.rejections)
        } else {
            Self::Other
        }
    }
}

/// How often a coordinate stays exactly where it was.
struct Repeats {
    found: usize,
    /// Rounded steps are 0 half as often as they are of the least other length.
    by_rounding: usize,
}

impl Repeats {
    fn of(chains: &[Vec<Move>], axes: usize) -> Self {
        let mut repeats = Self { found: 0, by_rounding: 0 };
        for axis in 0..axes {
            let lengths = || chains.iter().flatten().map(|[from, to]| (to[axis] - from[axis]).abs());
            let least = lengths().filter(|&length| length > 0.0).fold(f64::INFINITY, f64::min);
            repeats.found += lengths().filter(|&length| length == 0.0).count();
            repeats.by_rounding += lengths().filter(|length| (least..1.5 * least).contains(length)).count() / 2;
        }
        repeats
    }
}

/// Whether a draw tends to lie near the one before. If not, a few steps, or any on a level density, fit a walk anyway.
fn have_memory(chains: &[Vec<Move>], axes: usize) -> bool {
    let count = chains.iter().flatten().count() as f64;
    let mean = |of: &dyn Fn(&Move) -> f64| chains.iter().flatten().map(of).sum::<f64>() / count;
    (0..axes).any(|axis| {
        let centre = mean(&|[from, _]| from[axis]);
        let covariance = mean(&|[from, to]| (from[axis] - centre) * (to[axis] - centre));
        covariance * count.sqrt() > POSSIBLE * mean(&|[from, _]| square(from[axis] - centre))
    })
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
    fn of(chains: &[Vec<Move>], axes: usize, log_f: &impl Fn(Xy) -> f64) -> Self {
        let mut steps = Self { fit: Fit::new(), rejections: 0.0, stays: 0.0, count: 0.0 };
        for moves in chains {
            let usual = usual(moves);
            let stays = |axis: usize| {
                moves.iter().filter(|[from, to]| (to[axis] - from[axis]).abs() < STAY * usual[axis]).count()
            };
            steps.stays += (0..axes).map(stays).sum::<usize>() as f64;
            for pair in pairs(moves, Proposal::Symmetric, log_f) {
                steps.fit.add(&pair, Rule::METROPOLIS);
                steps.count += 2.0;
                steps.rejections += 2.0 * pair.rejections();
            }
        }
        steps
    }

    /// Whether the steps fit the walk, and are telling enough that a right sampler's would not, whatever the proposal.
    fn often_reject(&self, axes: usize) -> bool {
        let from_slice = KEENER * KEENER * self.fit.on_power();
        let hides_none =
            self.rejections > FEWEST_REJECTIONS * self.count && self.stays < MOST_STAYS * axes as f64 * self.rejections;
        self.fits() && from_slice > TELLING && hides_none
    }

    fn fits(&self) -> bool {
        self.fit.misfit() < FITS && self.fit.against_smooth() > TELLING
    }

    /// Whether they fit, and are enough for those of the nearest right samplers to [lean](Self::lean) plainly.
    fn are_revealing(&self) -> bool {
        self.fits() && self.count * square((self.rejections / self.count).min(REVEALING_SHARE)) > REVEALING
    }

    /// The errors by which they lean towards a right sampler's: one that shortens its steps, a slice, or a thinned walk.
    fn lean(&self, peakedness: f64) -> f64 {
        // Thinning flattens the steps a little, and uniform proposals far more.
        let flatness = if -peakedness > FLAT * self.count.sqrt() { 0.0 } else { -peakedness };
        // The three have a deviation of about 1.9 together, since the first two are correlated.
        let thinned = (self.fit.smoothness() - self.fit.keenness() + flatness) / 1.9;
        // The χ² also sees a slice, so that may be allowed an error more.
        peakedness.max(thinned).max(self.fit.keenness() - 1.0)
    }
}
