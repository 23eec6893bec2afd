//! The whole of `monte`, with one more sampler and one more target:
//!
//! ```sh
//! cargo run --release --example own_sampler -- --sampler bactrian:humps=0.9 --sampler rwm --view moves
//! cargo run --release --example own_sampler -- --target walk --sampler bactrian --sampler nuts
//! ```

use std::{process::ExitCode, sync::Arc};

use monte::{
    geometry::Interval,
    sampler::{self, AnyKernel, Context, Entry, Init, Kernel, Key, Observer, Options, Role, State, Statement},
    target::{self, Definition, Density, Law},
};

/// A random walk whose step has two humps, so that it wastes few proposals on staying close.
#[derive(Clone)]
struct Bactrian {
    /// The step's standard deviation along each coordinate.
    deviations: Vec<f64>,
    /// How far each hump is from zero, in those deviations.
    humps: f64,
}

impl Kernel for Bactrian {
    type Point = Vec<f64>;

    fn step(&mut self, state: &mut State<Vec<f64>>, context: &mut Context, observer: &mut impl Observer) -> bool {
        let mut proposal = state.at.clone();
        for (x, deviation) in proposal.iter_mut().zip(&self.deviations) {
            let hump = if context.rng.uniform() < 0.5 { -self.humps } else { self.humps };
            *x += deviation * (hump + (1.0 - self.humps * self.humps).sqrt() * context.rng.normal());
        }
        let log_f = context.log_density(&proposal);
        // The step is symmetric, so the log of the q ratio is 0. The observer is what slow motion acts out.
        state.accept_or_reject(&proposal, log_f, 0.0, context, observer).accepted
    }
}

const SIZE: Key = Key::number("size", 1.5, [1e-3, 1e3], "the step's deviation, as a multiple of the target's");
const HUMPS: Key = Key::number("humps", 0.95, [0.0, 0.99], "how far apart the humps are: 0 is a normal step");

pub const BACTRIAN: Entry = Entry {
    about: "A random walk with a two-humped step",
    explanation: "It proposes a step that is seldom short. So it is rejected more often, and goes further when it is not.",
    citation: "Yang and Rodríguez (2013), PNAS 110",
    keys: &[SIZE, HUMPS],
    knobs: &[SIZE],
    // This is optional. Each line's role says which event of a step lights it.
    code: |_, _| Statement::metropolis([Role::Propose.line("z′ = z + a two-humped step")]),
    ..Entry::new("bactrian", build)
};

fn build(options: &Options, init: &Init) -> Result<AnyKernel, String> {
    let deviations = init.spread.iter().map(|spread| options.number(&SIZE) * spread).collect();
    Ok(Bactrian { deviations, humps: options.number(&HUMPS) }.into())
}

/// The places of a walker after each of three standard normal steps.
struct Walk;

impl Density for Walk {
    fn dimension(&self) -> usize {
        3
    }

    fn log_density(&self, at: &[f64]) -> f64 {
        self.gradient(at, &mut [0.0; 3])
    }

    fn gradient(&self, at: &[f64], gradient: &mut [f64]) -> f64 {
        let [a, b, c] = [at[0], at[1] - at[0], at[2] - at[1]];
        gradient.copy_from_slice(&[b - a, c - b, -c]);
        -0.5 * (a * a + b * b + c * c)
    }
}

pub const WALK: target::Entry = target::Entry::new("walk", "Three steps of a random walk", || {
    let variables = ["first", "second", "third"].map(|name| (name, Interval::around(0.0, 6.0)));
    // With one or two variables, `integrated` would find all of this by quadrature.
    let laws = [1.0, 2.0, 3.0].map(|variance| Law::with_moments(0.0, variance, 0.0));
    Definition::new("each place is N(the last, 1)", Arc::new(Walk), variables).with_laws(laws)
});

fn main() -> anyhow::Result<ExitCode> {
    sampler::catalogue().add(BACTRIAN)?;
    target::CATALOGUE.add(WALK)?;
    Ok(monte::cli::main())
}
