//! The Barker proposal: draw a step blindly, and let the gradient choose each coordinate's sign.

use super::prelude::*;

const STEP: Key = Key::step(1.2, "the standard deviation of the blind step");
const ACCEPT: Key = Key::accept(0.574);

pub const BARKER: Entry = Entry {
    name: "barker",
    about: "A random step, flipped to favour uphill",
    explanation: "It draws a normal step and then keeps or flips each coordinate's sign, with odds that favour \
        uphill. The gradient sets only the direction, so a steep slope cannot throw it far, as it can Langevin.",
    citation: "Livingstone and Zanella (2022), JRSS B 84",
    keys: &[STEP, ACCEPT, WARM_UP, HASTINGS, REJECTIONS],
    knobs: &[STEP],
    wordings: |_| {
        wordings![
            "a normal step whose signs are flipped to favour uphill",
            "a step flipped towards uphill",
            "flip towards uphill"
        ]
    },
    size: Scaling::Tuned.of(STEP),
    build: build!(barker),
    ..Entry::USUAL
};

fn barker<P: Point>(spec: &Spec, setting: &Setting) -> Result<Barker<P>, Error> {
    let (geometry, point) = (Geometry::new(spec, &STEP, &ACCEPT, setting), P::of(&setting.start));
    let hastings = !spec.errs(&HASTINGS);
    Ok(Barker { geometry, hastings, blind: point.clone(), proposal: point.clone(), gradient: point })
}

#[derive(Clone)]
struct Barker<P> {
    geometry: Geometry<P>,
    hastings: bool,
    blind: P,
    proposal: P,
    /// At the proposal.
    gradient: P,
}

/// The chance of keeping a sign, given the rise in log f that the gradient predicts for it.
fn keep(rise: f64) -> f64 {
    1.0 / (1.0 + (-rise).exp())
}

/// The logarithm of [`keep`], without overflow.
fn log_keep(rise: f64) -> f64 {
    rise.min(0.0) - (1.0 + (-rise.abs()).exp()).ln()
}

impl<P: Point> Kernel for Barker<P> {
    type Point = P;

    fn step(&mut self, state: &mut State<P>, context: &mut Context, observer: &mut impl Observer) -> bool {
        let slope = &self.geometry.gradient;
        self.blind.set(|i| self.geometry.stride(i) * context.rng.normal());
        self.proposal.set(|i| {
            let kept = context.rng.uniform() < keep(self.blind[i] * slope[i]);
            state.at[i] + if kept { self.blind[i] } else { -self.blind[i] }
        });
        observer.note(|| {
            let (from, blind, uphill) = (xy(&state.at), xy(&self.blind), xy(slope));
            let drawn = [0, 1].map(|i| from[i] + blind[i]);
            Event::Flipped { drawn, uphill, chances: [0, 1].map(|i| keep(blind[i] * uphill[i])) }
        });
        observer.note(|| Event::Proposed { at: xy(&self.proposal), outline: self.outline(&state.at) });
        let log_f = context.gradient(&self.proposal, &mut self.gradient);
        // The normal factors are the same both ways, which leaves the chances of the signs.
        let signs = slope.sum(|i| {
            let jump = self.proposal[i] - state.at[i];
            log_keep(-jump * self.gradient[i]) - log_keep(jump * slope[i])
        });
        let test = state.consider(&self.proposal, log_f, if self.hastings { signs } else { 0.0 }, context, observer);
        self.geometry.follow(test, &self.gradient, state, observer)
    }

    fn settle(&mut self, state: &State<P>, context: &mut Context) {
        self.geometry.settle(state, context);
    }

    fn outline(&self, at: &[f64]) -> Option<Outline> {
        Some(Outline::upright(at, &xy(&self.geometry.scales).map(|scale| scale * self.geometry.step.value())))
    }
}
