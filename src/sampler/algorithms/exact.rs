//! Independent draws from the target itself: the yardstick for every chain.

use std::marker::PhantomData;

use super::prelude::*;
use crate::random::Stream;

#[derive(Clone)]
struct Exact<P>(PhantomData<P>);

impl<P: Point> Kernel for Exact<P> {
    type Point = P;

    fn step(&mut self, state: &mut State<P>, context: &mut Context, _: &mut impl Observer) -> bool {
        context.eval_counts.densities += 1;
        state.log_f = f64::NAN;
        context.density.draw(&mut context.rng, &mut state.at).is_some()
    }
}

pub const EXACT: Entry = Entry {
    about: "Independent draws from the target, as a yardstick",
    gist: "independent draws",
    colour: 5,
    explanation: "Each draw comes straight from the target and forgets the last, so every draw is worth one. \
        Only special densities allow it, which is why Markov chains are needed.",
    citation: "Devroye (1986), Non-Uniform Random Variate Generation",
    rejects: false,
    memory: Memory::None,
    wordings: Some(|_| wordings!["independent draws from the target itself", "independent draws"]),
    family: Family::Independent,
    code: |_, _| vec![Role::Propose.line("z = a fresh draw from f")],
    ..Entry::new("exact", build!(exact))
};

fn exact<P: Point>(_: &Options, init: &Init) -> Result<AnyKernel, String> {
    match init.density.draw(&mut Stream::new(0).rng(), &mut init.start.clone()) {
        Some(()) => Ok(Exact::<P>(PhantomData).into()),
        None => Err("knows no way to draw from this density directly; try slice or nuts".into()),
    }
}
