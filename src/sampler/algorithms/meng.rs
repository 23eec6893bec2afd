//! The ugly, the bad and the good: three proposals for Meng's target in the plane.

use super::independence::{Fixed, Tails};
use super::prelude::*;
use super::random_walk::{MetropolisHastings, NormalStep, covariance, normal_step, walk, walk_code};
use super::redrawing::OUTSIDE;
use crate::{math::square, sampler::point::Plane};

const DEVIATION: Key = Key::number("scale", 1.0, LENGTHS, "the proposal's standard deviation");
const MULTIPLE: Key = Key::number("scale", 1.0, LENGTHS, "multiplies the size of the proposal");

const fn mengs(name: &'static str, build: Build) -> Entry {
    Entry {
        citation: "Meng, The Full Monte Carlo: A Live Performance",
        keys: &[MULTIPLE, REJECTIONS, OUTSIDE],
        knobs: &[MULTIPLE],
        size: Scaling::Constant.of(MULTIPLE),
        is_mengs: true,
        memory: Memory::None,
        ..Entry::new(name, build)
    }
}

pub const UGLY: Entry = Entry {
    about: "Meng's ugly: independent proposals from the wrong place",
    gist: "blind jumps",
    colour: 0,
    explanation: "It proposes from N((4, 4), I) wherever the chain is, and the target meng has almost no mass there. \
        It is correct, but one lucky draw can hold the chain for a thousand steps.",
    keys: &[DEVIATION, HASTINGS, REJECTIONS],
    knobs: &[DEVIATION],
    size: Scaling::Constant.of(DEVIATION),
    wordings: Some(|options| {
        let q = format!("N((4,4), {})", covariance(options.number(&DEVIATION), "I"));
        wordings!["always from {q}, wherever the chain is", "always from {q}", "always near (4,4)"]
    }),
    code: |options, _| {
        Statement::hastings([Role::Propose.line("z′ = a draw from q, at (4,4)")], "q(z) / q(z′)", options)
    },
    ..mengs("ugly", build!(ugly))
};

pub const BAD: Entry = Entry {
    about: "Meng's bad: a random walk with a round proposal",
    gist: "round steps",
    colour: 1,
    explanation: "It proposes a standard normal step, whatever the shape of the target. \
        It is correct, but many proposals leave the ridge, so the chain creeps along it.",
    size: Scaling::RandomWalk.of(MULTIPLE),
    family: Family::RoundWalk,
    wordings: Some(|options| normal_step("round", options.number(&MULTIPLE), "I")),
    code: |options, _| walk_code("round", options),
    ..mengs("bad", build!(bad))
};

pub const GOOD: Entry = Entry {
    about: "Meng's good: a random walk tilted along the target",
    gist: "tilted steps",
    colour: 2,
    explanation: "It proposes a normal step with covariance Σ = 1.2·[[1.58, −0.55], [−0.55, 0.53]], roughly the \
        shape of the target meng. There its steps follow the ridge, so they go further and are accepted more often.",
    wordings: Some(|options| normal_step("tilted", options.number(&MULTIPLE), "Σ")),
    code: |options, _| walk_code("tilted", options),
    ..mengs("good", good)
};

fn ugly<P: Point>(options: &Options, init: &Init) -> Result<AnyKernel, String> {
    let proposal = P::of(&init.start);
    let (centre, widths) = (proposal.filled(4.0), proposal.filled(options.number(&DEVIATION)));
    let q = Fixed { centre, widths, tails: Tails::Normal, hastings: !options.errs(&HASTINGS) };
    Ok(MetropolisHastings { q, proposal }.into())
}

fn bad<P: Point>(options: &Options, init: &Init) -> Result<AnyKernel, String> {
    Ok(walk(NormalStep(P::of(&init.start).filled(options.number(&MULTIPLE))), options, init))
}

fn good(options: &Options, init: &Init) -> Result<AnyKernel, String> {
    if init.dimension() != 2 {
        return Err("has a 2×2 covariance, so it works only in two dimensions; try rwm or adaptive".into());
    }
    let [x, shear, y] = good_factor(options.number(&MULTIPLE));
    Ok(walk(TiltedStep { deviations: [x, y], shear }, options, init))
}

/// The lower Cholesky factor of the covariance of `good` at this scale, row by row.
pub fn good_factor(scale: f64) -> [f64; 3] {
    let [xx, xy, yy] = [1.58, -0.55, 0.53].map(|entry| 1.2 * square(scale) * entry);
    let shear = xy / xx.sqrt();
    [xx.sqrt(), shear, (yy - shear * shear).sqrt()]
}

/// A normal step in the plane, by the Cholesky factor of its covariance: the diagonal, and the entry below it.
#[derive(Clone)]
struct TiltedStep {
    deviations: [f64; 2],
    shear: f64,
}

impl Proposal for TiltedStep {
    type Point = Plane;

    #[inline(always)]
    fn propose(&self, proposal: &mut Plane, from: &Plane, rng: &mut Rng) -> f64 {
        let ([x, y], u, v) = (self.deviations, rng.normal(), rng.normal());
        *proposal = Plane::of(&[from[0] + x * u, from[1] + (y * v + self.shear * u)]);
        0.0
    }

    fn outline(&self, from: &[f64], view: Projection) -> Outline {
        let columns = [[self.deviations[0], self.shear], [0.0, self.deviations[1]]];
        Outline::spanned(view.point(from), columns.map(|column| view.vector(from, &column)))
    }
}
