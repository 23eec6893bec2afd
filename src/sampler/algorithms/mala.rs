//! The Metropolis-adjusted Langevin algorithm: propose from N(x + ½ε² ∇log f(x), ε²).

use super::prelude::*;

const STEP: Key = Key::step(0.8, "ε, the proposal's standard deviation");
const ACCEPT: Key = Key::accept(0.574);

pub const MALA: Entry = Entry {
    name: "mala",
    about: "Langevin: a random walk that drifts uphill",
    explanation: "It drifts up the gradient and then takes a normal step. \
        The way back is not as likely as the way out, so it needs the Hastings ratio.",
    citation: "Roberts and Tweedie (1996), Bernoulli 2",
    keys: &[STEP, ACCEPT, WARM_UP, HASTINGS, REJECTIONS],
    knobs: &[STEP],
    wordings: |_| {
        wordings!["a drift up the gradient, then a normal step", "drift uphill, then a step", "drift, then step"]
    },
    size: Scaling::Tuned.of(STEP),
    build: build!(mala),
    ..Entry::USUAL
};

fn mala<P: Point>(spec: &Spec, setting: &Setting) -> Result<Mala<P>, Error> {
    let (geometry, point) = (Geometry::new(spec, &STEP, &ACCEPT, setting), P::of(&setting.start));
    Ok(Mala { geometry, hastings: !spec.errs(&HASTINGS), proposal: point.clone(), gradient: point })
}

#[derive(Clone)]
struct Mala<P> {
    geometry: Geometry<P>,
    hastings: bool,
    proposal: P,
    /// At the proposal.
    gradient: P,
}

/// Where a coordinate drifts to, given its slope and the length of a step.
#[inline(always)]
fn drifted(x: f64, slope: f64, stride: f64) -> f64 {
    x + 0.5 * stride * stride * slope
}

impl<P: Point> Mala<P> {
    #[inline(always)]
    fn log_q(&self, to: &P, from: &P, gradient: &P) -> f64 {
        to.sum(|i| {
            let stride = self.geometry.stride(i);
            -0.5 * ((to[i] - drifted(from[i], gradient[i], stride)) / stride).powi(2)
        })
    }

    fn shape(&self, at: &[f64]) -> Outline {
        let strides: Vec<_> = (0..at.len()).map(|i| self.geometry.stride(i)).collect();
        let centre: Vec<_> = (0..at.len()).map(|i| drifted(at[i], self.geometry.gradient[i], strides[i])).collect();
        Outline::upright(&centre, &strides)
    }
}

impl<P: Point> Kernel for Mala<P> {
    type Point = P;

    fn step(&mut self, state: &mut State<P>, context: &mut Context, observer: &mut impl Observer) -> bool {
        self.proposal.set(|i| {
            let stride = self.geometry.stride(i);
            drifted(state.at[i], self.geometry.gradient[i], stride) + stride * context.rng.normal()
        });
        observer.note(|| Event::Drifted { to: self.shape(&state.at).centre });
        observer.note(|| Event::Proposed { at: xy(&self.proposal), outline: self.outline(&state.at) });
        let log_f = context.gradient(&self.proposal, &mut self.gradient);
        let back = self.log_q(&state.at, &self.proposal, &self.gradient);
        let out = self.log_q(&self.proposal, &state.at, &self.geometry.gradient);
        let log_q_ratio = if self.hastings { back - out } else { 0.0 };
        let test = state.consider(&self.proposal, log_f, log_q_ratio, context, observer);
        self.geometry.follow(test, &self.gradient, state, observer)
    }

    fn settle(&mut self, state: &State<P>, context: &mut Context) {
        self.geometry.settle(state, context);
    }

    fn outline(&self, at: &[f64]) -> Option<Outline> {
        Some(self.shape(at))
    }
}
