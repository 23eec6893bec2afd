//! Metropolis within Gibbs: a random-walk move of each coordinate in turn.

use super::prelude::*;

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
            observer.note(|view| Event::Singled { axis: view.axis(&state.at, axis), from: view.point(&state.at) });
            observer.outline(|view| {
                Some(Outline::spanned(view.point(&state.at), [view.along(&state.at, axis, deviation)]))
            });
            let log_f = context.log_density(&self.proposal);
            let test = state.accept_or_reject(&self.proposal, log_f, 0.0, context, observer);
            step.learn(|| test.alpha(), observer);
            moved |= test.accepted;
        }
        moved
    }
}

const STEP: Key = Key::step(1.2, "the proposal's standard deviation along each axis");
const ACCEPT: Key = Key::accept(0.44);

pub const WITHIN_GIBBS: Entry = Entry {
    about: "A Metropolis move along each axis in turn",
    gist: "axis steps",
    colour: 5,
    explanation: "It proposes and tests a change to x alone, then to y alone, so it needs no conditional laws and \
        tunes one scale an axis. A step counts as accepted if any of its moves was.",
    citation: "Tierney (1994), Ann. Statist. 22",
    keys: &[STEP, ACCEPT, WARM_UP, REJECTIONS],
    knobs: &[STEP],
    wordings: Some(|_| {
        wordings!["a random step in x alone, then one in y alone", "a step in x, then one in y", "one axis at a time"]
    }),
    size: Scaling::Tuned.of(STEP),
    footprint: |_, dimension| Footprint::kept(dimension * size_of::<StepSize>()),
    code: |_, _| Statement::each_axis(Statement::metropolis([Role::Propose.line("z′ = z + a step along it")])),
    ..Entry::new("within-gibbs", build!(within_gibbs))
};

fn within_gibbs<P: Point>(options: &Options, init: &Init) -> Result<AnyKernel, String> {
    let steps = vec![StepSize::new(options, &STEP, &ACCEPT); init.dimension()];
    Ok(WithinGibbs::<P> { steps, units: units(options, &STEP, init), proposal: P::of(&init.start) }.into())
}
