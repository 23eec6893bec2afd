//! The record of one step, for slow motion.

use super::point::xy;
use crate::geometry::Xy;
use crate::random::Rng;

/// What one step did, in the first two coordinates.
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
#[derive(Clone, Debug, PartialEq)]
#[allow(missing_docs, reason = "each variant's line explains its fields")]
pub enum Event {
    /// The point `at` was proposed, from a distribution with this `outline`.
    Proposed { at: Xy, outline: Option<Outline> },
    /// A proposal `at` fell outside the support and was, wrongly, drawn again.
    Redrawn { at: Xy },
    /// The last proposal was accepted or rejected.
    Tested(Test),
    /// Coordinate `axis` was drawn from its law given the others.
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
    /// Only coordinate `axis` is to move, starting `from` here.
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

/// The centre and shape of a proposal distribution.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Outline {
    /// Its centre.
    pub centre: Xy,
    /// Its covariance, or for a t distribution its scale matrix.
    pub covariance: [Xy; 2],
}

impl Outline {
    /// An outline whose axes are the coordinate axes.
    pub(super) fn upright(centre: &[f64], deviations: &[f64]) -> Self {
        let [x, y] = xy(deviations);
        Self::spanned(centre, [[x, 0.0], [0.0, y]])
    }

    /// The outline of `centre` + Σ zᵢ·columnᵢ, for independent standard normal zᵢ.
    pub(super) fn spanned(centre: &[f64], columns: impl IntoIterator<Item = Xy>) -> Self {
        let [xx, both, yy] =
            columns.into_iter().fold([0.0; 3], |[xx, both, yy], [x, y]| [xx + x * x, both + x * y, yy + y * y]);
        Self { centre: xy(centre), covariance: [[xx, both], [both, yy]] }
    }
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
        self.log_f_ratio.exp()
    }

    /// q(current | proposal) / q(proposal | current), or whatever else balances the move.
    pub fn q_ratio(self) -> f64 {
        self.log_q_ratio.exp()
    }

    /// The chance of accepting: the product of the ratios, but at most 1.
    pub fn alpha(self) -> f64 {
        let log_ratio = self.log_f_ratio + self.log_q_ratio;
        if log_ratio.is_nan() { 0.0 } else { log_ratio.min(0.0).exp() }
    }

    /// The uniform draw.
    pub fn u(self) -> f64 {
        self.log_u.exp()
    }
}

/// Whoever is told what a kernel does. Nobody, `()`, compiles to nothing.
pub trait Observer {
    /// A transition begins at `from`, after so many were thrown away.
    fn begin(&mut self, _from: &[f64], _thinned: usize, _dropped: usize) {}

    /// Something happened. The event is only worked out if somebody is listening.
    #[inline(always)]
    fn note(&mut self, _event: impl FnOnce() -> Event) {}
}

impl Observer for () {}

impl Observer for Story {
    fn begin(&mut self, from: &[f64], thinned: usize, dropped: usize) {
        (self.from, self.thinned, self.dropped) = (xy(from), thinned, dropped);
        self.events.clear();
    }

    fn note(&mut self, event: impl FnOnce() -> Event) {
        self.events.push(event());
    }
}
