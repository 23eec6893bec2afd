//! Whether chains are a Metropolis walk with its rejections left out.
//!
//! Such draws never repeat, but nor do those of Gibbs, slice, Hamiltonian or thinned chains. What sets the walk apart
//! is the law of its steps. Whatever its symmetric proposal, a step d is offered from every point alike, and as often
//! as −d. So take two steps, and deal them out again to their two starts, each in either direction. Of those eight
//! ways, the chance of the one that happened is in proportion to the product of the two min(1, f ratio), and owes
//! nothing to anything else about them. That holds however slowly the chain mixes.

use nalgebra::{SMatrix, SVector};

use crate::{
    geometry::Xy,
    math::{exp, tanh},
};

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

const FEATURES: usize = 9;
/// What a sampler might heed in a step. The first two are how far log f falls, and how far it rises.
type Features = SVector<f64, FEATURES>;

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
#[derive(Clone, Copy, Debug, Default)]
struct Steps {
    /// The score and the information of a conditional logistic regression of the deal that happened on its features.
    /// Both are at the walk's coefficients: 1 for the fall, and 0 for all the rest.
    score: Features,
    information: SMatrix<f64, FEATURES, FEATURES>,
    /// Fewer than the rejections that the walk would have made.
    rejections: f64,
    stays: f64,
    count: f64,
}

impl Steps {
    fn of(chains: &[&[Xy]], axes: usize, log_f: &impl Fn(Xy) -> f64) -> Self {
        let mut steps = Self::default();
        for chain in chains {
            let chain = &chain[chain.len().saturating_sub(MOST_STEPS / chains.len())..];
            let lengths = |axis: usize| chain.array_windows().map(move |[from, to]| (to[axis] - from[axis]).abs());
            let usual = [0, 1].map(|axis| (lengths(axis).sum::<f64>() / chain.len() as f64).max(f64::MIN_POSITIVE));
            let stays = (0..axes).map(|axis| lengths(axis).filter(|&length| length < STAY * usual[axis]).count());
            steps.stays += stays.sum::<usize>() as f64;
            let (early, late) = chain.split_at(chain.len() / 2);
            for (&one, &other) in early.array_windows().zip(late.array_windows()) {
                steps.add([one, other], usual, log_f);
            }
        }
        steps
    }

    /// Takes in two steps, each from a point to the next, where a step along each axis is `usual`ly so long.
    fn add(&mut self, pair: [[Xy; 2]; 2], usual: Xy, log_f: &impl Fn(Xy) -> f64) {
        let starts = pair.map(|[from, _]| (from, log_f(from)));
        let features = |start: usize, step: Xy| {
            let [(from, here), (other, there)] = [starts[start], starts[1 - start]];
            let [rise, midway] = [1.0, 0.5].map(|part| log_f([0, 1].map(|axis| from[axis] + part * step[axis])) - here);
            let [across, up] = [0, 1].map(|axis| tanh(step[axis] / usual[axis]));
            let (length, side) = (across * across + up * up, |axis: usize| (from[axis] - other[axis]).signum());
            let [fall, gain] = [rise.min(0.0), rise.max(0.0)];
            let shallow = [fall.max(-0.5), gain.min(0.5)];
            let bend = (midway - 0.5 * rise).clamp(-1.0, 1.0);
            let pull = side(0) * across + side(1) * up;
            let others = [bend, pull, length * (here - there).signum(), length * shallow[0], length * shallow[1]];
            rise.is_finite().then(|| Features::from_iterator([fall, gain].into_iter().chain(shallow).chain(others)))
        };
        // By start, step and direction.
        let dealt = [0, 1].map(|start| {
            pair.map(|[from, to]| {
                [1.0, -1.0].map(|way| features(start, [0, 1].map(|axis| way * (to[axis] - from[axis]))))
            })
        });
        let deal = |way: usize| Some(dealt[0][way / 4][way / 2 % 2]? + dealt[1][1 - way / 4][way % 2]?);
        let Some(taken) = deal(0) else { return };
        let deals: Vec<Features> = (0..8).filter_map(deal).map(|features| features - taken).collect();
        let likeliest = deals.iter().map(|features| features[0]).fold(0.0, f64::max);
        let odds = |features: &Features| exp(features[0] - likeliest);
        let total: f64 = deals.iter().map(odds).sum();
        let mean: Features = deals.iter().map(|features| odds(features) / total * features).sum();
        self.count += 2.0;
        self.score -= mean;
        for features in &deals {
            self.information.ger(odds(features) / total, &(features - mean), &(features - mean), 1.0);
        }
        let chances = dealt.as_flattened().as_flattened().iter().flatten().map(|features| exp(features[0]));
        self.rejections += 2.0 * (1.0 - chances.sum::<f64>() / 8.0);
    }

    /// Whether the steps fit the walk, and are telling enough that those of a right sampler would not.
    fn drop_rejections(&self, axes: usize) -> bool {
        // The ridge lets a feature be idle, or a copy of another, as some are on a level or a straight slope.
        let ridged = self.information + SMatrix::identity();
        let misfit = ridged.cholesky().map_or(f64::NAN, |factor| self.score.dot(&factor.solve(&self.score)));
        let fits = misfit < FITS;
        let heights = self.information.fixed_view::<2, 2>(0, 0);
        let from_slice = KEENER * KEENER * heights[(0, 0)];
        // Gibbs, Langevin and independent draws heed a rise as much as a fall. This is for the nearest such sampler.
        let from_smooth = heights.determinant() / heights.sum();
        let hides_none =
            self.rejections > FEWEST_REJECTIONS * self.count && self.stays < MOST_STAYS * axes as f64 * self.rejections;
        fits && from_slice > TELLING && from_smooth > TELLING && hides_none
    }
}
