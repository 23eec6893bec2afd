//! Differential evolution with an archive: step by the difference of two past states.
//!
//! The archive takes states ever more rarely, so its size is bounded and the adaptation dies away.

use super::prelude::*;

/// The share of steps that use the whole difference.
const LEAPS: f64 = 0.1;
/// The size, in spreads, of the noise that lets the chain reach every point.
const BLUR: f64 = 1e-3;

#[derive(Clone)]
struct Differential<P> {
    archive: Vec<P>,
    /// Steps between additions to the archive.
    interval: u64,
    waited: u64,
    factor: f64,
    centre: P,
    spread: P,
    proposal: P,
}

impl<P: Point> Differential<P> {
    fn remember(&mut self, at: &P) {
        self.waited += 1;
        if self.waited < self.interval {
            return;
        }
        self.waited = 0;
        if self.archive.len() >= 256.max(20 * at.len()) {
            self.archive = self.archive.iter().skip(1).step_by(2).cloned().collect();
            self.interval *= 2;
        }
        self.archive.push(at.clone());
    }
}

impl<P: Point> Kernel for Differential<P> {
    type Point = P;

    fn step(&mut self, state: &mut State<P>, context: &mut Context, observer: &mut impl Observer) -> bool {
        let size = self.archive.len();
        let first = context.rng.below(size);
        let second = context.rng.below(size - 1);
        let (tail, head) = (&self.archive[first], &self.archive[second + usize::from(second >= first)]);
        let factor = if context.rng.uniform() < LEAPS { 1.0 } else { self.factor };
        self.proposal
            .set(|i| state.at[i] + factor * (head[i] - tail[i]) + BLUR * self.spread[i] * context.rng.normal());
        observer.note(|view| {
            let archive = self.archive.iter().map(|point| view.point(point)).collect();
            Event::Differenced { archive, pair: [view.point(tail), view.point(head)], factor }
        });
        // The same pair in the other order steps back, so the q ratio is 1.
        let log_f = context.bounded_log_density(&self.proposal);
        let test = state.accept_or_reject(&self.proposal, log_f, 0.0, context, observer);
        self.remember(&state.at);
        test.accepted
    }

    /// Before there is a past, the archive holds rough guesses.
    fn settle(&mut self, state: &State<P>, context: &mut Context) {
        while self.archive.len() < 10 * state.at.len() {
            self.proposal.set(|i| self.centre[i] + self.spread[i] * context.rng.normal());
            self.archive.push(self.proposal.clone());
        }
    }
}

pub const DE: Entry = Entry {
    about: "Differential evolution: steps copied from an archive of past states",
    gist: "copied steps",
    colour: 7,
    explanation: "It steps along the difference between two of its own past states, so its proposals take the \
        target's size and shape. One in ten uses the whole difference, which can carry it from mode to mode.",
    citation: "ter Braak and Vrugt (2008), Stat. Comput. 18",
    keys: &[TIMES, REJECTIONS],
    knobs: &[TIMES],
    memory: Memory::Large,
    wordings: Some(|_| {
        wordings!["a step along the difference of two past states", "a difference of past states", "a past difference"]
    }),
    size: Scaling::Constant.of(TIMES),
    footprint: |_, dimension| {
        let archive = Footprint::points(256.max(20 * dimension), dimension);
        Footprint { kept: 2 * archive, scratch: archive }
    },
    code: |_, _| {
        Statement::metropolis([
            Role::Prepare.line("pick past states a, b; and g"),
            Role::Propose.line("z′ = z + g (b − a) + a speck"),
        ])
    },
    ..Entry::new("de", build!(differential))
};

fn differential<P: Point>(options: &Options, init: &Init) -> Result<AnyKernel, String> {
    let (centre, spread) = (P::of(&init.centre), P::of(&init.spread));
    // A difference of two draws has twice their variance.
    let factor = options.number(&TIMES) * Scaling::RandomWalk.best(2 * init.dimension());
    Ok(Differential { archive: Vec::new(), interval: 10, waited: 0, factor, proposal: centre.clone(), centre, spread }
        .into())
}
