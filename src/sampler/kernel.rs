//! What an algorithm must provide, and what it may use.

use std::ops::Add;

use super::batched::Offers;
use super::point::{Point, if_above};
use super::story::{Event, Observer, Outline, Test};
use crate::geometry::Xy;
use crate::random::Rng;
use crate::target::Density;

/// One transition of a Markov chain, with whatever it remembers between transitions.
pub trait Kernel: Clone + Send + Sync + 'static {
    /// How it holds a position.
    type Point: Point;

    /// Moves the `state` once, and says whether the move was accepted.
    fn step(&mut self, state: &mut State<Self::Point>, context: &mut Context, observer: &mut impl Observer) -> bool;

    /// Brings anything computed from the density up to date. Called before the first step, and
    /// whenever the state or the density is replaced from outside.
    fn settle(&mut self, _state: &State<Self::Point>, _context: &mut Context) {}

    /// The kernel itself, if its step is one proposal and one test and no more. Many chains can then step abreast.
    fn offers(&self) -> Option<&dyn Offers> {
        None
    }

    /// The shape of the proposal that would be made from `at`, if it has a simple one.
    fn outline(&self, _at: &[f64]) -> Option<Outline> {
        None
    }

    /// Where its latest paths diverged.
    fn divergences(&self) -> &[Xy] {
        &[]
    }

    /// Replaces the entry's description, where the density has forced another method.
    fn wordings(&self) -> Option<Vec<String>> {
        None
    }
}

/// A position, and log f there.
#[derive(Clone, Debug)]
pub struct State<P> {
    pub at: P,
    pub log_f: f64,
}

impl<P: Point> State<P> {
    /// The Metropolis–Hastings test: moves to `proposal` with probability min(1, f ratio × q ratio).
    ///
    /// `log_q_ratio` is log q(here | there) − log q(there | here).
    #[inline(always)]
    pub fn consider(
        &mut self,
        proposal: &P,
        log_f: f64,
        log_q_ratio: f64,
        context: &mut Context,
        observer: &mut impl Observer,
    ) -> Test {
        // ln u is minus an exponential draw, which is much cheaper than a logarithm.
        let log_u = -context.rng.exponential();
        let bar = bar(self.log_f, log_u, log_q_ratio);
        let test = Test { log_f_ratio: log_f - self.log_f, log_q_ratio, log_u, accepted: log_f > bar };
        observer.note(|| Event::Tested(test));
        self.at.take_if_above(log_f, bar, proposal);
        self.log_f = if_above(log_f, bar, log_f, self.log_f);
        test
    }
}

/// What log f must exceed at a proposal: u < f ratio × q ratio, in logarithms and rearranged.
#[inline(always)]
pub fn bar(log_f_here: f64, log_u: f64, log_q_ratio: f64) -> f64 {
    log_f_here + (log_u - log_q_ratio)
}

/// Whether log f is neither NaN nor +∞.
#[inline(always)]
pub fn is_defined(log_f: f64) -> bool {
    log_f < f64::INFINITY
}

/// The work that a chain has done, and the trouble it has met.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct EvalCounts {
    /// Evaluations of the density alone. An exact draw, whole or conditional, counts as one.
    pub densities: u64,
    /// Evaluations of the gradient, each of which gives the density too.
    pub gradients: u64,
    /// Simulated paths, after warm-up, whose energy ran away.
    pub divergences: u64,
    /// Evaluations that gave NaN or +∞. Such points are rejected.
    pub undefined: u64,
}

impl EvalCounts {
    /// The cost of the work: evaluations of either kind.
    pub fn evaluations(self) -> u64 {
        self.densities + self.gradients
    }
}

impl Add for EvalCounts {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            densities: self.densities + other.densities,
            gradients: self.gradients + other.gradients,
            divergences: self.divergences + other.divergences,
            undefined: self.undefined + other.undefined,
        }
    }
}

/// A kernel's only access to the density and to chance, so that every evaluation is counted.
pub struct Context<'a> {
    pub density: &'a dyn Density,
    pub rng: Rng,
    pub eval_counts: EvalCounts,
}

impl Context<'_> {
    /// log f, which is −∞ wherever the density is zero or undefined.
    #[inline(always)]
    pub fn log_density(&mut self, at: &impl Point) -> f64 {
        self.eval_counts.densities += 1;
        self.defined(at.log_density(self.density))
    }

    /// Like [`Context::log_density`], for samplers whose strides grow with their spread. Under an
    /// improper density they would overflow, so the very far is out of bounds.
    #[inline]
    pub fn bounded_log_density(&mut self, at: &impl Point) -> f64 {
        if at.iter().all(|x| x.abs() < 1e100) { self.log_density(at) } else { f64::NEG_INFINITY }
    }

    /// Like [`Context::log_density`], and writes ∇ log f.
    ///
    /// Where there is no gradient, as at a cusp, zero stands in. The samplers stay exact with any
    /// vector field, since their tests use only the density.
    #[inline(always)]
    pub fn gradient(&mut self, at: &[f64], gradient: &mut [f64]) -> f64 {
        self.eval_counts.gradients += 1;
        let log_f = self.density.gradient(at, gradient);
        if !gradient.iter().fold(true, |finite, slope| finite & slope.is_finite()) {
            std::hint::cold_path();
            gradient.fill(0.0);
        }
        self.defined(log_f)
    }

    #[inline(always)]
    fn defined(&mut self, log_f: f64) -> f64 {
        if is_defined(log_f) {
            return log_f;
        }
        std::hint::cold_path();
        self.eval_counts.undefined += 1;
        f64::NEG_INFINITY
    }
}

/// Chance and the tally, as a chain or a group of chains keeps them between blocks of steps.
#[derive(Clone, Debug)]
pub struct Ledger {
    pub rng: Rng,
    pub eval_counts: EvalCounts,
}

impl Ledger {
    pub fn new(rng: Rng) -> Self {
        Self { rng, eval_counts: EvalCounts::default() }
    }

    /// Does `work` in a context that is a local variable, and so can live in registers.
    #[inline(always)]
    pub fn lend<T>(&mut self, density: &dyn Density, work: impl FnOnce(&mut Context) -> T) -> T {
        let mut context = Context { density, rng: self.rng.clone(), eval_counts: self.eval_counts };
        let result = work(&mut context);
        *self = Self { rng: context.rng, eval_counts: context.eval_counts };
        result
    }
}

/// How transitions make up a step: one each, unless `thin` or `rejections=drop` says otherwise.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pace {
    pub thin: usize,
    pub drop_rejections: bool,
}

impl Pace {
    pub const PLAIN: Self = Self { thin: 1, drop_rejections: false };

    /// The most rejections that one step may drop, so that a stuck chain still returns.
    const PATIENCE: usize = 20_000;

    /// The kernel, if its chains can step abreast at this pace.
    pub fn batched<'a, K: Kernel>(self, kernel: &'a K, state: &State<K::Point>) -> Option<&'a dyn Offers> {
        kernel.offers().filter(|_| self == Self::PLAIN && state.at.len() == 2)
    }

    /// Takes one step. The verdict and the observer's record are those of its last transition.
    #[inline(never)]
    pub fn step<K: Kernel>(
        self,
        kernel: &mut K,
        state: &mut State<K::Point>,
        context: &mut Context,
        observer: &mut impl Observer,
    ) -> bool {
        let (mut kept, mut dropped) = (0, 0);
        loop {
            observer.begin(&state.at, kept, dropped);
            let accepted = kernel.step(state, context, observer);
            if self.drop_rejections && !accepted && dropped < Self::PATIENCE {
                dropped += 1;
                continue;
            }
            kept += 1;
            if kept == self.thin {
                return accepted;
            }
        }
    }
}
