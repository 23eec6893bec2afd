//! What an algorithm must provide.

use super::batched::BatchProposal;
use super::{Context, Observer, Outline, Point, Projection, State};

/// One transition of a Markov chain, with whatever it remembers between transitions.
pub trait Kernel: Clone + Send + Sync + 'static {
    /// How it holds a position. `Vec<f64>` serves in any dimension.
    type Point: Point;

    /// Moves the `state` once, and says whether the move was accepted.
    ///
    /// Slow motion acts out what the `observer` is told. [`State::accept_or_reject`] tells it of a proposal and its test.
    fn step(&mut self, state: &mut State<Self::Point>, context: &mut Context, observer: &mut impl Observer) -> bool;

    /// Brings anything computed from the density up to date. Called before the first step, and
    /// whenever the state or the density is replaced from outside.
    fn settle(&mut self, _state: &State<Self::Point>, _context: &mut Context) {}

    /// The shape of the proposal that would be made from `at`, if it has a simple one.
    fn outline(&self, _at: &[f64], _view: Projection) -> Option<Outline> {
        None
    }

    /// Where its latest paths diverged.
    fn divergences(&self) -> &[Self::Point] {
        &[]
    }

    /// Replaces the entry's description, where the density has forced another method.
    fn wordings(&self) -> Option<Vec<String>> {
        None
    }

    /// Its proposal, if its step is one proposal and one test and no more. Many chains can then step as a batch.
    #[doc(hidden)]
    fn batched(&self) -> Option<&dyn BatchProposal> {
        None
    }
}
