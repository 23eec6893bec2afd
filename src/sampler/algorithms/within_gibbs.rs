//! Metropolis within Gibbs: a random-walk move of each coordinate in turn.

use super::prelude::*;

const STEP: Key = Key::step(1.2, "the proposal's standard deviation along each axis");
const ACCEPT: Key = Key::accept(0.44);

pub const WITHIN_GIBBS: Entry = Entry {
    name: "within-gibbs",
    about: "A Metropolis move along each axis in turn",
    explanation: "It proposes and tests a change to x alone, then to y alone, so it needs no conditional laws and \
        tunes one scale an axis. A step counts as accepted if any of its moves was.",
    citation: "Tierney (1994), Ann. Statist. 22",
    keys: &[STEP, ACCEPT, WARM_UP, REJECTIONS],
    knobs: &[STEP],
    wordings: |_| {
        wordings!["a random step in x alone, then one in y alone", "a step in x, then one in y", "one axis at a time"]
    },
    size: Scaling::Tuned.of(STEP),
    footprint: |_, dimension| Footprint::kept(dimension * size_of::<StepSize>()),
    build: build!(within_gibbs),
    ..Entry::USUAL
};

fn within_gibbs<P: Point>(spec: &Spec, setting: &Setting) -> Result<WithinGibbs<P>, Error> {
    let steps = vec![StepSize::new(spec, &STEP, &ACCEPT); setting.dimension()];
    Ok(WithinGibbs { steps, units: units(spec, &STEP, setting), proposal: P::of(&setting.start) })
}

#[derive(Clone)]
struct WithinGibbs<P> {
    steps: Vec<StepSize>,
    units: P,
    proposal: P,
}

impl<P: Point> Kernel for WithinGibbs<P> {
    type Point = P;

    fn step(&mut self, state: &mut State<P>, context: &mut Context, observer: &mut impl Observer) -> bool {
        let mut moved = false;
        for (axis, step) in self.steps.iter_mut().enumerate() {
            let deviation = step.value() * self.units[axis];
            self.proposal.copy_from_slice(&state.at);
            self.proposal[axis] += deviation * context.rng.normal();
            observer.note(|| Event::Singled { axis, from: xy(&state.at) });
            observer.note(|| {
                let deviations = [0, 1].map(|i| if i == axis { deviation } else { 0.0 });
                Event::Proposed { at: xy(&self.proposal), outline: Some(Outline::upright(&state.at, &deviations)) }
            });
            let log_f = context.log_density(&self.proposal);
            let test = state.consider(&self.proposal, log_f, 0.0, context, observer);
            step.learn(|| test.alpha(), observer);
            moved |= test.accepted;
        }
        moved
    }
}
