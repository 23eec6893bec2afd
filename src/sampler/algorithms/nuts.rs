//! The No-U-Turn sampler, with multinomial sampling.
//!
//! The path doubles, forwards or backwards in time at random, until some subtree of the doublings
//! turns back on itself. A doubling with a turn inside it is thrown away whole: started from one of
//! its points, the path would have stopped sooner and never reached ours.

use std::hint::select_unpredictable;
use std::ops::{ControlFlow, Index};

use super::prelude::*;
use crate::sampler::hamiltonian::Particle;

const STEP: Key = Key::step(0.25, "ε, the time of one leapfrog step");
const DEPTH: Key = Key::count("depth", 10, [1, 12], "the most doublings of a path");
const ACCEPT: Key = Key::accept(0.9);

pub const NUTS: Entry = Entry {
    name: "nuts",
    about: "The No-U-Turn sampler: Hamiltonian paths that choose their own length",
    explanation: "It doubles a Hamiltonian path, forwards or backwards at random, until the path turns back on \
        itself, and then draws one of its points. A divergence marks ground too curved for its step.",
    citation: "Hoffman and Gelman (2014), JMLR 15; Betancourt (2017), A Conceptual Introduction to HMC",
    keys: &[STEP, DEPTH, ACCEPT, WARM_UP],
    knobs: &[STEP],
    rejects: false,
    memory: Memory::Large,
    wordings: |_| {
        wordings![
            "a random push, then a path doubled until it turns back",
            "a path doubled to a U-turn",
            "path to a U-turn"
        ]
    },
    size: Scaling::Tuned.of(STEP),
    // A path may run either way in time, and storage that grows is briefly held twice.
    footprint: |spec, dimension| Footprint {
        kept: Footprint::points(3 * Path::<Vec<f64>>::KEPT, dimension),
        scratch: Footprint::points(9 << spec.count(&DEPTH), dimension),
    },
    build: build!(nuts),
    ..Entry::USUAL
};

fn nuts<P: Point>(spec: &Spec, setting: &Setting) -> Result<Nuts<P>, Error> {
    let geometry = Geometry::new(spec, &STEP, &ACCEPT, setting);
    Ok(Nuts { path: Path(vec![Particle::like(&geometry.scales)]), geometry, depth: spec.count(&DEPTH) })
}

#[derive(Clone)]
struct Nuts<P> {
    geometry: Geometry<P>,
    depth: usize,
    path: Path<P>,
}

/// The particle at each time, stored in the order 0, −1, 1, −2, 2, … and reused from step to step.
struct Path<P>(Vec<Particle<P>>);

impl<P: Clone> Clone for Path<P> {
    /// Nothing in it outlasts a step, so a clone starts afresh.
    fn clone(&self) -> Self {
        Self(self.0[..1].to_vec())
    }
}

fn slot(time: isize) -> usize {
    2 * time.unsigned_abs() - usize::from(time < 0)
}

impl<P> Index<isize> for Path<P> {
    type Output = Particle<P>;

    #[inline(always)]
    fn index(&self, time: isize) -> &Particle<P> {
        &self.0[slot(time)]
    }
}

impl<P: Point> Path<P> {
    /// Storage beyond this is given back after a rare long path, or a crowd of chains would hoard it.
    const KEPT: usize = 128;

    /// The particle at a new `time`, and its neighbour nearer the start.
    #[inline(always)]
    fn grow(&mut self, time: isize) -> (&mut Particle<P>, &Particle<P>) {
        while self.0.len() <= slot(time) {
            self.0.push(self.0[0].clone());
        }
        let (old, new) = self.0.split_at_mut(slot(time));
        (&mut new[0], &old[slot(time - time.signum())])
    }

    /// Whether the points at times `early` and `late` have begun to approach each other.
    #[inline(always)]
    fn closing(&self, early: isize, late: isize, scales: &P) -> bool {
        let (early, late) = (&self[early], &self[late]);
        let mut rates = [0.0; 2];
        for (i, scale) in scales.iter().enumerate() {
            let gap = (late.at[i] - early.at[i]) / scale;
            rates = [rates[0] + gap * early.momentum[i], rates[1] + gap * late.momentum[i]];
        }
        (rates[0] < 0.0) | (rates[1] < 0.0)
    }

    /// The ends of a U-turn in the subtree between two times, if it has one.
    ///
    /// Each half is also checked with the nearest point of the other, since the ends alone miss a full circle.
    #[inline(always)]
    fn turn(&self, one: isize, other: isize, scales: &P) -> Option<[isize; 2]> {
        let (early, late) = (one.min(other), one.max(other));
        let middle = early + (late - early) / 2;
        let spans = [[early, late], [early, middle + 1], [middle, late]];
        let checks = if late - early > 1 { 3 } else { 1 };
        spans[..checks].iter().copied().find(|&[early, late]| self.closing(early, late, scales))
    }
}

/// Points weighted by exp(−energy error), and the time of one drawn from among them.
struct Choice {
    time: isize,
    weight: f64,
}

/// How well the leapfrog steps of a path kept its energy, for tuning.
#[derive(Default)]
struct Score {
    chances: f64,
    steps: f64,
}

impl<P: Point> Nuts<P> {
    /// Adds `length` points beyond the `end`. Breaks if they diverge, or turn among themselves.
    #[inline(always)]
    fn double(
        &mut self,
        (end, direction, length): (isize, isize, isize),
        score: &mut Score,
        context: &mut Context,
        observer: &mut impl Observer,
    ) -> ControlFlow<(), Choice> {
        let (energy, step) = (self.path[0].energy(), direction as f64 * self.geometry.step.value());
        let mut choice = Choice { time: end, weight: 0.0 };
        for count in 1..=length {
            let time = end + direction * count;
            let (new, old) = self.path.grow(time);
            new.leapfrog(old, step, &self.geometry.scales, context);
            score.steps += 1.0;
            let error = new.energy() - energy;
            if !new.arrives(&old.at, time, error, &mut self.geometry, context, observer) {
                return ControlFlow::Break(());
            }
            // The cap stops the sum overflowing. Only a chain that is falling in from afar can reach it.
            let weight = (-error).min(600.0).exp();
            score.chances += weight.min(1.0);
            choice.weight += weight;
            choice.time = select_unpredictable(context.rng.uniform() * choice.weight < weight, time, choice.time);
            // This point completes one subtree for each factor of two in its count.
            for level in 1..=count.trailing_zeros() {
                self.check(time - direction * ((1 << level) - 1), time, false, observer)?;
            }
        }
        ControlFlow::Continue(choice)
    }

    #[inline(always)]
    fn check(&self, one: isize, other: isize, whole: bool, observer: &mut impl Observer) -> ControlFlow<()> {
        let Some(ends) = self.path.turn(one, other, &self.geometry.scales) else { return ControlFlow::Continue(()) };
        observer.note(|| Event::Turned { ends: ends.map(|time| xy(&self.path[time].at)), whole });
        ControlFlow::Break(())
    }
}

impl<P: Point> Kernel for Nuts<P> {
    type Point = P;

    fn step(&mut self, state: &mut State<P>, context: &mut Context, observer: &mut impl Observer) -> bool {
        self.path.0[0].launch(state, &self.geometry, context);
        observer.note(|| self.path[0].launched(&self.geometry.scales, self.geometry.step.value(), false));
        let mut choice = Choice { time: 0, weight: 1.0 };
        let (mut ends, mut score) = ([0, 0], Score::default());
        let coins = context.rng.bits();
        for depth in 0..self.depth {
            let side = (coins >> depth & 1) as usize;
            let (direction, length) = ([-1, 1][side], 1 << depth);
            observer.note(|| Event::Doubled { forwards: direction > 0 });
            let doubling = self.double((ends[side], direction, length), &mut score, context, observer);
            let ControlFlow::Continue(new) = doubling else { break };
            // Weighing the new half against the old, not against both, favours points far from the start.
            choice.time =
                select_unpredictable(context.rng.uniform() * choice.weight < new.weight, new.time, choice.time);
            choice.weight += new.weight;
            ends[side] += direction * length;
            if self.check(ends[0], ends[1], true, observer).is_break() {
                break;
            }
        }

        let chosen = &self.path[choice.time];
        observer.note(|| Event::Chosen { at: xy(&chosen.at), among: ends[0].abs_diff(ends[1]) + 1 });
        state.at.copy_from_slice(&chosen.at);
        state.log_f = chosen.log_f;
        self.geometry.gradient.copy_from_slice(&chosen.gradient);
        self.geometry.learn(|| score.chances / score.steps, state, observer);
        if self.path.0.len() > Path::<P>::KEPT {
            self.path.0.truncate(Path::<P>::KEPT);
            self.path.0.shrink_to_fit();
        }
        choice.time != 0
    }

    fn divergences(&self) -> &[Xy] {
        &self.geometry.divergences
    }

    fn settle(&mut self, state: &State<P>, context: &mut Context) {
        self.geometry.settle(state, context);
    }
}
