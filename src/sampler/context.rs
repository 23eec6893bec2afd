//! What a kernel may use: the density and chance.

use std::ops::Add;

use super::Point;
use crate::random::Rng;
use crate::target::Density;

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
    /// The density itself. Whoever calls it directly must add to the counts.
    pub density: &'a dyn Density,
    /// The chain's random numbers.
    pub rng: Rng,
    /// The work done so far.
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

/// The part of a context that a chain, or a group of chains, keeps between blocks of steps.
#[derive(Clone, Debug)]
pub struct ChainContext {
    pub rng: Rng,
    pub eval_counts: EvalCounts,
}

impl ChainContext {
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
