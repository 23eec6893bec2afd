//! The independence sampler: every proposal comes from one fixed distribution q.
//!
//! It accepts with chance min(1, w(proposal) / w(here)), where w = f / q, so it sticks wherever q is
//! much thinner than f.

use rand_distr::ChiSquared;

use super::prelude::*;
use super::random_walk::covariance;

const MULTIPLE: Key = Key::number("scale", 1.0, LENGTHS, "the proposal's standard deviation");
const SCALE: Key = Key::automatic("scale", LENGTHS, "the proposal's width");
const X: Key = Key::automatic("x", [-1e12, 1e12], "the proposal's centre in x");
const Y: Key = Key::automatic("y", [-1e12, 1e12], "the proposal's centre in y");
const FREEDOM: Key = Key::number("df", 2.0, [0.5, 1e6], "the proposal's degrees of freedom: fewer give heavier tails");

pub const UGLY: Entry = Entry {
    name: "ugly",
    about: "Meng's ugly: independent proposals from the wrong place",
    explanation: "It proposes from N((4, 4), I) wherever the chain is, and the target meng has almost no mass there. \
        It is correct, but one lucky draw can hold the chain for a thousand steps.",
    citation: "Meng, The Full Monte Carlo: A Live Performance",
    keys: &[MULTIPLE, HASTINGS, REJECTIONS],
    knobs: &[MULTIPLE],
    memory: Memory::None,
    wordings: |spec| {
        let q = format!("N((4,4), {})", covariance(spec.number(&MULTIPLE), "I"));
        wordings!["always from {q}, wherever the chain is", "always from {q}", "always near (4,4)"]
    },
    size: Scaling::Constant.of(MULTIPLE),
    is_mengs: true,
    build: build!(ugly),
    ..Entry::USUAL
};

pub const INDEPENDENCE: Entry = Entry {
    name: "independence",
    about: "Independent proposals from a heavy-tailed fit to the target",
    explanation: "It proposes from one fixed t distribution, and the Hastings ratio makes up for the places that \
        this favours. It mixes fast if the proposal covers the target, and sticks wherever the proposal is too thin.",
    citation: "Hastings (1970), Biometrika 57; Tierney (1994), Ann. Statist. 22",
    keys: &[SCALE, TIMES, X, Y, FREEDOM, HASTINGS, REJECTIONS],
    knobs: &[SCALE, TIMES],
    wordings: |_| {
        wordings![
            "always from one t distribution, wherever the chain is",
            "always from one t law",
            "one fixed proposal"
        ]
    },
    size: Scaling::Constant.of(SCALE),
    is_mengs: false,
    build: build!(independence),
    ..UGLY
};

fn ugly<P: Point>(spec: &Spec, setting: &Setting) -> Result<Independence<P>, Error> {
    let proposal = P::of(&setting.start);
    let (centre, widths) = (proposal.filled(4.0), proposal.filled(spec.number(&MULTIPLE)));
    Ok(Independence { centre, widths, tails: Tails::Normal, hastings: !spec.errs(&HASTINGS), proposal })
}

fn independence<P: Point>(spec: &Spec, setting: &Setting) -> Result<Independence<P>, Error> {
    let mut centre = P::of(&setting.centre);
    for (coordinate, key) in centre.iter_mut().zip([X, Y]) {
        *coordinate = spec.given(&key).unwrap_or(*coordinate);
    }
    let freedom = spec.number(&FREEDOM);
    let tails = Tails::Student(freedom, ChiSquared::new(freedom).map_err(|error| spec.unsuited(error))?);
    let widths = P::of(&spec.lengths(&SCALE, 1.0, &setting.spread));
    Ok(Independence { proposal: centre.clone(), centre, widths, tails, hastings: !spec.errs(&HASTINGS) })
}

#[derive(Clone, Copy)]
enum Tails {
    Normal,
    /// Student's t with these degrees of freedom: a normal divided by the root of a χ² over them.
    Student(f64, ChiSquared<f64>),
}

#[derive(Clone)]
struct Independence<P> {
    centre: P,
    widths: P,
    tails: Tails,
    hastings: bool,
    proposal: P,
}

impl<P: Point> Independence<P> {
    #[inline(always)]
    fn log_q(&self, at: &P) -> f64 {
        let squared = at.sum(|i| ((at[i] - self.centre[i]) * self.widths[i].recip()).powi(2));
        match self.tails {
            Tails::Normal => -0.5 * squared,
            Tails::Student(freedom, _) => -0.5 * (freedom + at.len() as f64) * (squared / freedom).ln_1p(),
        }
    }
}

impl<P: Point> Proposer for Independence<P> {
    #[inline(always)]
    fn propose(&self, proposal: &mut P, from: &P, rng: &mut Rng) -> f64 {
        let reach = match self.tails {
            Tails::Normal => 1.0,
            Tails::Student(freedom, chi_squared) => (freedom / rng.sample(chi_squared)).sqrt(),
        };
        proposal.set(|i| self.centre[i] + reach * self.widths[i] * rng.normal());
        if self.hastings { self.log_q(from) - self.log_q(proposal) } else { 0.0 }
    }
}

impl<P: Point> Kernel for Independence<P> {
    type Point = P;

    #[inline(always)]
    fn step(&mut self, state: &mut State<P>, context: &mut Context, observer: &mut impl Observer) -> bool {
        let mut proposal = std::mem::take(&mut self.proposal);
        let log_q_ratio = self.propose(&mut proposal, &state.at, &mut context.rng);
        observer.note(|| Event::Proposed { at: xy(&proposal), outline: self.outline(&state.at) });
        let log_f = context.log_density(&proposal);
        let test = state.consider(&proposal, log_f, log_q_ratio, context, observer);
        self.proposal = proposal;
        test.accepted
    }

    fn offers(&self) -> Option<&dyn Offers> {
        Some(self)
    }

    fn outline(&self, _at: &[f64]) -> Option<Outline> {
        Some(Outline::upright(&self.centre, &self.widths))
    }
}
