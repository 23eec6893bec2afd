//! Parallel tempering: a ladder of ever flatter targets, whose neighbouring chains swap places.
//!
//! The rung at temperature T samples f^(1/T) · r^(1 − 1/T), where r is a broad normal. Without r, a
//! heavy-tailed f would have no finite integral when hot. The chain reported is the coldest.

use super::prelude::*;
use crate::{
    math::{pow, square},
    sampler::story::{Rung, Test},
};

/// The width of the broad normal, in spreads.
const BREADTH: f64 = 3.0;

#[derive(Clone)]
struct Tempering<P> {
    levels: Vec<Level<P>>,
    broad: Broad<P>,
    units: P,
    /// Even and odd pairs take turns, so that a state keeps travelling the same way along the ladder.
    parity: usize,
    proposal: P,
}

#[derive(Clone)]
struct Level<P> {
    /// 1/T.
    coldness: f64,
    step: StepSize,
    /// Its log f is the target's own, untempered.
    state: State<P>,
}

#[derive(Clone)]
struct Broad<P> {
    centre: P,
    spread: P,
}

impl<P: Point> Broad<P> {
    fn log_density(&self, at: &P) -> f64 {
        -0.5 * at.sum(|i| square((at[i] - self.centre[i]) / (BREADTH * self.spread[i])))
    }
}

impl<P: Point> Tempering<P> {
    /// One random-walk move on a rung.
    fn walk(&mut self, rung: usize, context: &mut Context, observer: &mut impl Observer) -> bool {
        let Level { coldness, step, state } = &mut self.levels[rung];
        let size = step.value() / coldness.sqrt();
        self.proposal.set(|i| state.at[i] + size * self.units[i] * context.rng.normal());
        let log_f = context.log_density(&self.proposal);
        let log_r_ratio = self.broad.log_density(&self.proposal) - self.broad.log_density(&state.at);
        let log_ratio = *coldness * (log_f - state.log_f) + (1.0 - *coldness) * log_r_ratio;
        let test = Test::draw(log_ratio, 0.0, &mut context.rng);
        observer.tested(&self.proposal, test);
        if test.accepted {
            state.at.copy_from_slice(&self.proposal);
            state.log_f = log_f;
        }
        step.learn(|| test.alpha(), observer);
        test.accepted
    }

    /// Offers a rung and the next one up a swap, which needs no new evaluation.
    fn swap(&mut self, colder: usize, context: &mut Context, observer: &mut impl Observer) -> bool {
        let (below, above) = self.levels.split_at_mut(colder + 1);
        let (cold, hot) = (&mut below[colder], &mut above[0]);
        let height = |level: &Level<P>| level.state.log_f - self.broad.log_density(&level.state.at);
        let log_ratio = (cold.coldness - hot.coldness) * (height(hot) - height(cold));
        let test = Test::draw(log_ratio, 0.0, &mut context.rng);
        observer.note(|_| Event::Swap { colder, test });
        if test.accepted {
            std::mem::swap(&mut cold.state, &mut hot.state);
        }
        test.accepted
    }
}

impl<P: Point> Kernel for Tempering<P> {
    type Point = P;

    fn step(&mut self, state: &mut State<P>, context: &mut Context, observer: &mut impl Observer) -> bool {
        let mut moved = self.walk(0, context, observer);
        for rung in 1..self.levels.len() {
            self.walk(rung, context, &mut ());
        }
        observer.note(|view| {
            let rung = |level: &Level<P>| Rung { temperature: level.coldness.recip(), at: view.point(&level.state.at) };
            Event::Ladder { rungs: self.levels.iter().map(rung).collect() }
        });
        for colder in (self.parity..self.levels.len() - 1).step_by(2) {
            moved |= self.swap(colder, context, observer) && colder == 0;
        }
        self.parity ^= 1;
        state.at.copy_from_slice(&self.levels[0].state.at);
        state.log_f = self.levels[0].state.log_f;
        moved
    }

    fn settle(&mut self, state: &State<P>, context: &mut Context) {
        self.levels[0].state = state.clone();
        for level in &mut self.levels[1..] {
            level.state.log_f = context.log_density(&level.state.at);
        }
    }

    fn outline(&self, at: &[f64], view: Projection) -> Option<Outline> {
        Some(view.upright(at, |i| self.levels[0].step.value() * self.units[i]))
    }
}

const HOTTEST: Key = Key::number("hottest", 30.0, [1.0, 1e6], "the temperature at the top of the ladder");
const RUNGS: Key = Key::count("rungs", 5, [2, 32], "the number of temperatures");
const STEP: Key = Key::step(1.2, "the proposal's standard deviation when cold; it grows as √T");
const ACCEPT: Key = Key::accept(0.3);

pub const TEMPERING: Entry = Entry {
    about: "A ladder of hotter chains that hand their discoveries down",
    gist: "hot helpers",
    colour: 7,
    explanation: "Random walks run on ever flatter versions of the target, and neighbours offer to swap places. \
        The hot ones cross between modes, and swaps bring those crossings down to the cold one that is followed.",
    citation: "Geyer (1991), Computing Science and Statistics 23",
    keys: &[HOTTEST, RUNGS, STEP, ACCEPT, WARM_UP],
    knobs: &[HOTTEST],
    memory: Memory::Large,
    wordings: Some(|options| {
        let (rungs, hottest) = (options.count(&RUNGS), spelt(options.number(&HOTTEST)));
        wordings![
            "{rungs} walks at temperatures 1 to {hottest}, swapping places",
            "{rungs} temperatures, with swaps",
            "{rungs} temperatures"
        ]
    }),
    size: Scaling::Tuned.of(STEP),
    footprint: |options, dimension| {
        Footprint::kept(options.count(&RUNGS) * (size_of::<Level<Vec<f64>>>() + Footprint::points(1, dimension)))
    },
    code: |_, _| {
        let mut code = vec![Role::Unseen.line("for each chain, with its f")];
        let walk = Statement::metropolis([Role::Propose.line("z′ = z + a normal step")]);
        code.extend(walk.into_iter().map(Statement::indented));
        code.extend([Role::Swap.line("offer neighbours swaps"), Role::Record.line("record cold z")]);
        code
    },
    ..Entry::new("tempering", build!(tempering))
};

fn tempering<P: Point>(options: &Options, init: &Init) -> Result<AnyKernel, String> {
    let (count, start) = (options.count(&RUNGS), P::of(&init.start));
    let level = |rung| Level {
        coldness: pow(options.number(&HOTTEST), -(rung as f64) / (count - 1) as f64),
        step: StepSize::new(options, &STEP, &ACCEPT),
        state: State { at: start.clone(), log_f: f64::NAN },
    };
    let broad = Broad { centre: P::of(&init.centre), spread: P::of(&init.spread) };
    let levels = (0..count).map(level).collect();
    Ok(Tempering { levels, broad, units: units(options, &STEP, init), parity: 0, proposal: start }.into())
}
