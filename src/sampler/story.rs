//! The record of one step, for slow motion.

use super::{Outline, Projection};
use crate::geometry::Xy;
use crate::math::exp;
use crate::random::Rng;

/// What one step did, in the two quantities on show.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Story {
    /// Where its last transition began.
    pub from: Xy,
    /// Where it ended.
    pub to: Xy,
    /// Whether that transition was accepted.
    pub accepted: bool,
    /// What happened in that transition, in order.
    pub events: Vec<Event>,
    /// Earlier transitions of this step that `thin` threw away.
    pub thinned: usize,
    /// Earlier rejections in this step that `rejections=drop` threw away.
    pub dropped: usize,
    /// The first few of those rejected proposals.
    pub forgotten: Vec<Xy>,
}

impl Story {
    /// The last point proposed.
    pub fn proposal(&self) -> Option<Xy> {
        self.events.iter().rev().find_map(|event| match event {
            Event::Proposed { at, .. } => Some(*at),
            _ => None,
        })
    }

    /// The last Metropolis–Hastings test.
    pub fn test(&self) -> Option<Test> {
        self.events.iter().rev().find_map(|event| match event {
            Event::Tested(test) => Some(*test),
            _ => None,
        })
    }
}

/// One thing that happened in a transition.
///
/// Its points and vectors have been projected, and an `axis` is a [`Projection::axis`].
#[derive(Clone, Debug, PartialEq)]
#[allow(missing_docs, reason = "each variant's line explains its fields")]
pub enum Event {
    /// The point `at` was proposed, from a distribution with this `outline`.
    Proposed { at: Xy, outline: Option<Outline> },
    /// A proposal `at` fell outside the support and was, wrongly, drawn again.
    Redrawn { at: Xy },
    /// The last proposal was accepted or rejected.
    Tested(Test),
    /// The coordinate along `axis` was drawn from its law given the others.
    Conditional { axis: usize, from: Xy, to: Xy },
    /// A slice along `axis` was cut, at `fraction` of the density's height at `from`.
    Sliced { axis: usize, from: Xy, fraction: f64 },
    /// The bracket round the slice was placed or stepped out, and now has these `ends`.
    Bracketed { ends: [Xy; 2] },
    /// A draw `at` missed the slice, so the bracket shrank to these `ends`.
    Missed { at: Xy, ends: [Xy; 2] },
    /// A draw `at` fell within the slice.
    Landed { at: Xy },
    /// This is transition number `done` + 1 `of` a warm-up.
    Tuning { done: usize, of: usize },
    /// The proposal has the shape of the chain's own history, of so many `draws`.
    Learnt { draws: u64 },
    /// Only the coordinate along `axis` is to move, starting `from` here.
    Singled { axis: usize, from: Xy },
    /// The gradient pulled the proposal's centre `to` here.
    Drifted { to: Xy },
    /// A quadratic was fitted here, which is a `hill` if it curves down in every direction.
    Fitted { hill: bool },
    /// A step was `drawn` blindly. Each coordinate then kept its sign with these `chances`, which favour `uphill`.
    Flipped { drawn: Xy, uphill: Xy, chances: Xy },
    /// A particle set off with this `velocity`, to be simulated in `step`s of time, perhaps at a `steady` speed.
    Launched { velocity: Xy, step: f64, steady: bool },
    /// The particle reached `at`, `time` steps from its start, with this error in its energy.
    Leapt { at: Xy, time: isize, energy_error: f64 },
    /// The path began to double, `forwards` or backwards in time.
    Doubled { forwards: bool },
    /// A stretch of path with these `ends` turned back on itself: the `whole` path, or a part of
    /// the last doubling, which is therefore thrown away.
    Turned { ends: [Xy; 2], whole: bool },
    /// The energy ran away on the step to `at`.
    Diverged { at: Xy },
    /// The step to `at` left the support.
    Escaped { at: Xy },
    /// The point `at` was drawn from `among` so many on the path.
    Chosen { at: Xy, among: usize },
    /// The step is `factor` times the difference of a `pair` of points from the `archive`.
    Differenced { archive: Vec<Xy>, pair: [Xy; 2], factor: f64 },
    /// The distance from a `partner`, one of the `others` in the ensemble, was stretched by `factor`.
    Stretched { others: Vec<Xy>, partner: Xy, factor: f64 },
    /// Every chain of a ladder has moved. The coldest is first.
    Ladder { rungs: Vec<Rung> },
    /// Rung number `colder` and the next were offered a swap.
    Swap { colder: usize, test: Test },
}

/// One chain in a ladder of temperatures.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rung {
    /// Its temperature, where the target's is 1.
    pub temperature: f64,
    /// Where it is.
    pub at: Xy,
}

/// The arithmetic of a Metropolis–Hastings test, which accepts when u < α.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Test {
    /// The logarithm of [`Test::f_ratio`].
    pub log_f_ratio: f64,
    /// The logarithm of [`Test::q_ratio`].
    pub log_q_ratio: f64,
    /// The logarithm of [`Test::u`].
    pub log_u: f64,
    /// The verdict.
    pub accepted: bool,
}

impl Test {
    /// Draws u, and gives the verdict.
    pub fn draw(log_f_ratio: f64, log_q_ratio: f64, rng: &mut Rng) -> Self {
        let log_u = -rng.exponential();
        Self { log_f_ratio, log_q_ratio, log_u, accepted: log_u < log_f_ratio + log_q_ratio }
    }

    /// f(proposal) / f(current).
    pub fn f_ratio(self) -> f64 {
        exp(self.log_f_ratio)
    }

    /// q(current | proposal) / q(proposal | current), or whatever else balances the move.
    pub fn q_ratio(self) -> f64 {
        exp(self.log_q_ratio)
    }

    /// The chance of accepting: the product of the ratios, but at most 1.
    pub fn alpha(self) -> f64 {
        let log_ratio = self.log_f_ratio + self.log_q_ratio;
        if log_ratio.is_nan() { 0.0 } else { exp(log_ratio.min(0.0)) }
    }

    /// The uniform draw.
    pub fn u(self) -> f64 {
        exp(self.log_u)
    }
}

/// Whoever is told what a kernel does. Nobody, `()`, compiles to nothing, so the closures cost nothing either.
pub trait Observer {
    /// A transition begins at `from`, after so many were thrown away.
    fn begin(&mut self, _from: &[f64], _thinned: usize, _dropped: usize) {}

    /// The proposals that follow have this outline, in place of the one that the kernel had as the transition began.
    #[inline(always)]
    fn outline(&mut self, _outline: impl FnOnce(Projection) -> Option<Outline>) {}

    /// A point was proposed, and faced this test.
    #[inline(always)]
    fn tested(&mut self, _proposal: &[f64], _test: Test) {}

    /// Something else happened, which gives an event if this projection can show it.
    #[inline(always)]
    fn note<E: Into<Option<Event>>>(&mut self, _event: impl FnOnce(Projection) -> E) {}
}

impl Observer for () {}

/// The observer that writes a story.
pub struct Recorder<'a> {
    pub view: Projection<'a>,
    pub story: Story,
    pub outline: Option<Outline>,
}

impl Observer for Recorder<'_> {
    fn begin(&mut self, from: &[f64], thinned: usize, dropped: usize) {
        if dropped > self.story.dropped && dropped <= 12 {
            self.story.forgotten.extend(self.story.proposal());
        }
        (self.story.from, self.story.thinned, self.story.dropped) = (self.view.point(from), thinned, dropped);
        self.story.events.clear();
    }

    fn outline(&mut self, outline: impl FnOnce(Projection) -> Option<Outline>) {
        self.outline = outline(self.view);
    }

    fn tested(&mut self, proposal: &[f64], test: Test) {
        let proposed = Event::Proposed { at: self.view.point(proposal), outline: self.outline };
        self.story.events.extend([proposed, Event::Tested(test)]);
    }

    fn note<E: Into<Option<Event>>>(&mut self, event: impl FnOnce(Projection) -> E) {
        self.story.events.extend(event(self.view).into());
    }
}
