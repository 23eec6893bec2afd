//! Which proposal and rule of acceptance the moves of some chains fit.

use super::{Bug, Power, Stale, edge};
use crate::{
    geometry::{Interval, Xy},
    math::{exp, square},
    scene::diagnose::trial::{
        deals::{FEATURES, Fit, Move, Pair, Proposal, Rule, pairs},
        rejections::never_repeats,
        sample::Sample,
    },
};

/// The sampler's own χ² passes the first 3 times in 1,000, and the second hardly ever.
const FITS: f64 = 32.0;
const MISFITS: f64 = 50.0;
/// A fit counts only if a sampler that makes no Metropolis test would have had this much more χ².
const TELLING: f64 = 20.0;
/// The errors by which a sign of a bug must stand out.
const PLAIN: f64 = 4.0;
/// Uncorrected Langevin steps seem to have at least this power.
const SHARPENED: f64 = 1.2;
const MOST_CHAINS: usize = 8;
const MOST_MOVES: usize = 4000;

/// What the moves say.
pub enum Finding {
    Bug(Bug),
    /// They fit more than one bug, or one that they are too few to show.
    Unclear,
    /// They fit none, as when a chain is thinned or is no walk.
    Nothing,
}

/// The last moves of the first chains.
pub struct Moves<'a, F> {
    sample: &'a Sample,
    log_f: &'a F,
    chains: Vec<&'a [Xy]>,
}

impl<'a, F: Fn(Xy) -> f64> Moves<'a, F> {
    pub fn of(sample: &'a Sample, log_f: &'a F) -> Self {
        Self { sample, log_f, chains: sample.points.chunks(sample.length).take(MOST_CHAINS).collect() }
    }

    pub fn examine(&self) -> Finding {
        let walk = self.dealt(Proposal::Symmetric, |_| true);
        let plain = fit(&walk, |_| Rule::METROPOLIS);
        if self.chains.iter().all(|chain| never_repeats(chain, self.sample.axes)) {
            // A level density has no heights to heed, and only its edges reject.
            let is_level = plain.on_power() == 0.0;
            return match plain.misfit() < FITS {
                true if is_level || plain.against_smooth() > TELLING => Finding::Bug(Bug::DroppedRejections),
                true => Finding::Unclear,
                false => Finding::Nothing,
            };
        }
        if plain.misfit() > FITS && self.heeds_rejected() {
            return Finding::Bug(Bug::StaleDensity(Stale::Rejected));
        }
        let power = exp(best(Interval::new(-5.0, 4.0), |log| likelihood(walk.iter().flatten(), Rule::Power(exp(log)))));
        let tempered = fit(&walk, |_| Rule::Power(power));
        let power = Power { value: power, se: tempered.on_power().sqrt().recip(), axis: None };
        let is_tempered = tempered.misfit() < FITS && square(power.value) * tempered.against_smooth() > TELLING;
        let redraws = if plain.misfit() < MISFITS { edge::redraws(&self.chains, self.log_f) } else { Some(false) };

        // Steps of any one law, under the plain test. A walk on a slightly wrong target fits that too.
        let lopsided = fit(&self.dealt(Proposal::Lopsided, |_| true), |_| Rule::METROPOLIS);
        let uncorrected = (plain.misfit() > MISFITS).then(|| self.uncorrected(&lopsided, power.value)).flatten();

        let bugs = [
            (is_tempered && (power.value - 1.0).abs() > PLAIN * power.se).then_some(Bug::WrongPower(power)),
            (redraws == Some(true) && plain.misfit() < FITS).then_some(Bug::RedrawnAtEdge),
            self.heeds_start(&walk).then_some(Bug::StaleDensity(Stale::Start)),
            uncorrected.map(Bug::MissingHastings),
        ];
        let may_lean = lopsided.misfit() < FITS && tempered.misfit() > FITS;
        match bugs.into_iter().flatten().collect::<Vec<_>>()[..] {
            [bug] => Finding::Bug(bug),
            [] if redraws == Some(false) && !may_lean => Finding::Nothing,
            _ => Finding::Unclear,
        }
    }

    /// Those of a chain's moves that are `wanted`, given whether the draw before was also a move.
    fn moves(&self, chain: &[Xy], wanted: impl Fn(bool) -> bool) -> Vec<Move> {
        let moves = chain.array_windows().rev().filter(|[before, from, to]| from != to && wanted(before != from));
        moves.take(MOST_MOVES / self.chains.len()).map(|&[_, from, to]| [from, to]).collect()
    }

    fn dealt(&self, proposal: Proposal, wanted: fn(bool) -> bool) -> Vec<Vec<Pair>> {
        self.chains.iter().map(|chain| pairs(&self.moves(chain, wanted), proposal, self.log_f).collect()).collect()
    }

    /// Whether the test is right just after a move, and wrong after a rejection.
    fn heeds_rejected(&self) -> bool {
        let fit = |wanted: fn(bool) -> bool| fit(&self.dealt(Proposal::Symmetric, wanted), |_| Rule::METROPOLIS);
        let (fresh, stale) = (fit(|has_moved| has_moved), fit(|has_moved| !has_moved));
        // The fresh moves must be enough to have shown a fault that both kinds share.
        let if_shared = stale.misfit() * fresh.on_power() / stale.on_power();
        stale.misfit() > MISFITS && fresh.misfit() < FITS && if_shared > 2.0 * MISFITS
    }

    /// Whether each chain compares every proposal with one fixed density.
    fn heeds_start(&self, walk: &[Vec<Pair>]) -> bool {
        let level = |(chain, pairs): (&&[Xy], &Vec<Pair>)| {
            let heights = || chain.iter().map(|&at| (self.log_f)(at)).filter(|height| height.is_finite());
            let range = Interval::new(heights().fold(f64::MAX, f64::min), heights().fold(f64::MIN, f64::max));
            let of = |height| likelihood(pairs.iter(), Rule::Stale(height));
            let height = best(range, of);
            (height, [range.lower, range.upper].map(|end| of(height) - of(end)))
        };
        let levels: Vec<_> = self.chains.iter().zip(walk).map(level).collect();
        // At either end the rule has no kink, and so nothing of its own.
        let is_kinked = [0, 1].iter().all(|&end| 2.0 * levels.iter().map(|level| level.1[end]).sum::<f64>() > TELLING);
        let stale = walk.iter().zip(&levels).map(|(pairs, level)| likelihood(pairs.iter(), Rule::Stale(level.0)));
        let is_likelier = 2.0 * (stale.sum::<f64>() - likelihood(walk.iter().flatten(), Rule::METROPOLIS)) > TELLING;
        is_kinked && is_likelier && fit(walk, |chain| Rule::Stale(levels[chain].0)).misfit() < FITS
    }

    /// A proposal that is not symmetric, and yet was tested by the ratio of f alone. As a walk, it seems to have `power`.
    fn uncorrected(&self, lopsided: &Fit<FEATURES>, power: f64) -> Option<Proposal> {
        let fit = |proposal| fit(&self.dealt(proposal, |_| true), |_| Rule::METROPOLIS);
        let fits = |fit: &Fit<FEATURES>| fit.misfit() < FITS && fit.against_smooth() > TELLING;
        let moves = self.moves(self.chains[0], |_| true);
        let steps = |axis: usize| moves.iter().map(move |[from, to]| to[axis] - from[axis]);
        let variances = [0, 1].map(|axis| steps(axis).map(square).sum::<f64>() / moves.len() as f64);
        if lopsided.misfit() < MISFITS {
            // On any target, a symmetric walk takes as many long steps one way as the other.
            let is_skewed = |axis: usize| {
                let long = || steps(axis).filter(|&step| square(step) > 2.0 * variances[axis]).map(f64::signum);
                square(long().sum::<f64>()) > square(PLAIN) * long().count() as f64
            };
            return (fits(lopsided) && (0..2).any(is_skewed)).then_some(Proposal::Lopsided);
        }
        let is_positive = |axis: usize| self.sample.points.iter().all(|at| at[axis] > 0.0);
        let scalings = [[true, false], [false, true], [true, true]].into_iter();
        let scalings = scalings.filter(|scaled| (0..2).all(|axis| !scaled[axis] || is_positive(axis)));
        // The drift is half of the variance of the steps that are offered, and it sharpens the law.
        let drifting = |share: f64| Proposal::Langevin(variances.map(|variance| share * variance));
        let langevin = || {
            (power > SHARPENED)
                .then(|| drifting(best(Interval::new(0.25, 1.0), |share| -fit(drifting(share)).misfit())))
        };
        let proposals = scalings.map(Proposal::Scaling).chain([Proposal::Independent]);
        proposals.chain(std::iter::once_with(langevin).flatten()).find(|&proposal| fits(&fit(proposal)))
    }
}

/// The fit of each chain's pairs to its rule.
fn fit(chains: &[Vec<Pair>], rule: impl Fn(usize) -> Rule) -> Fit<FEATURES> {
    let mut fit = Fit::new();
    for (chain, pairs) in chains.iter().enumerate() {
        pairs.iter().for_each(|pair| fit.add(pair, rule(chain)));
    }
    fit
}

fn likelihood<'a>(pairs: impl Iterator<Item = &'a Pair>, rule: Rule) -> f64 {
    pairs.map(|pair| pair.log_likelihood(rule)).sum()
}

/// Where a function with one peak is greatest, to a thousandth of the range, by golden sections.
fn best(range: Interval, function: impl Fn(f64) -> f64) -> f64 {
    const GOLDEN: f64 = 0.618_033_988_749_895;
    let (mut near, mut far, mut inner) = (range.lower, range.upper, range.at(1.0 - GOLDEN));
    let mut highest = function(inner);
    for _ in 0..14 {
        let next = near + GOLDEN * (far - near);
        match function(next) {
            height if height > highest => (near, inner, highest) = (inner, next, height),
            _ => (near, far) = (next, near),
        }
    }
    inner
}
