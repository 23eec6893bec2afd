//! The two halves of a Metropolis–Hastings step: a proposal, and the test that accepts or rejects it.

use super::point::if_above;
use super::{Context, Observer, Outline, Point, Projection, Test};
use crate::random::Rng;

/// A proposal distribution q that depends on the position alone.
pub trait Proposal: Clone + Send + Sync + 'static {
    type Point: Point;

    /// Draws a `proposal`, and returns log q(here | there) − log q(there | here).
    fn propose(&self, proposal: &mut Self::Point, from: &Self::Point, rng: &mut Rng) -> f64;

    fn outline(&self, from: &[f64], view: Projection) -> Outline;
}

/// Where a chain is.
#[derive(Clone, Debug, Default)]
pub struct State<P> {
    /// The position.
    pub at: P,
    /// log f there.
    pub log_f: f64,
}

impl<P: Point> State<P> {
    /// The Metropolis–Hastings test: moves to `proposal` with probability min(1, f ratio × q ratio).
    ///
    /// `log_f` is at the proposal, and `log_q_ratio` is log q(here | there) − log q(there | here).
    #[inline(always)]
    pub fn accept_or_reject(
        &mut self,
        proposal: &P,
        log_f: f64,
        log_q_ratio: f64,
        context: &mut Context,
        observer: &mut impl Observer,
    ) -> Test {
        let (test, threshold) = test(self.log_f, log_f, log_q_ratio, &mut context.rng);
        observer.tested(proposal, test);
        self.at.take_if_above(log_f, threshold, proposal);
        self.log_f = if_above(log_f, threshold, log_f, self.log_f);
        test
    }
}

/// Draws u and tests a move from `here` to `there`, which are values of log f. Gives the threshold too.
#[inline(always)]
pub fn test(here: f64, there: f64, log_q_ratio: f64, rng: &mut Rng) -> (Test, f64) {
    // ln u is minus an exponential draw, which is much cheaper than a logarithm.
    let log_u = -rng.exponential();
    let threshold = threshold(here, log_u, log_q_ratio);
    (Test { log_f_ratio: there - here, log_q_ratio, log_u, accepted: there > threshold }, threshold)
}

/// What log f must exceed at a proposal: u < f ratio × q ratio, in logarithms and rearranged.
#[inline(always)]
pub fn threshold(log_f_here: f64, log_u: f64, log_q_ratio: f64) -> f64 {
    log_f_here + (log_u - log_q_ratio)
}
