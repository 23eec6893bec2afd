//! Random-walk Metropolis: propose a normal step from here, and accept with chance min(1, f ratio).

use super::prelude::*;

const MULTIPLE: Key = Key::number("scale", 1.0, LENGTHS, "multiplies the size of the proposal");
const SCALE: Key = Key::automatic("scale", LENGTHS, "the proposal's standard deviation");
const OUTSIDE: Key = Key::mistake("outside", ["reject", "redraw"], "proposals are redrawn until inside the support");
const MOST_REDRAWS: usize = 100;

pub const BAD: Entry = Entry {
    name: "bad",
    about: "Meng's bad: a random walk with a round proposal",
    explanation: "It proposes a standard normal step, whatever the shape of the target. \
        It is correct, but many proposals leave the ridge, so the chain creeps along it.",
    citation: "Meng, The Full Monte Carlo: A Live Performance",
    keys: &[MULTIPLE, REJECTIONS, OUTSIDE],
    knobs: &[MULTIPLE],
    memory: Memory::None,
    wordings: |spec| {
        let covariance = covariance(spec.number(&MULTIPLE), "I");
        wordings!["a round step from here: N(here, {covariance})", "round step: N(here, {covariance})", "a round step"]
    },
    size: Scaling::RandomWalk.of(MULTIPLE),
    family: Family::RoundWalk,
    is_mengs: true,
    build: build!(bad),
    ..Entry::USUAL
};

pub const GOOD: Entry = Entry {
    name: "good",
    about: "Meng's good: a random walk tilted along the target",
    explanation: "It proposes a normal step with covariance Σ = 1.2·[[1.58, −0.55], [−0.55, 0.53]], roughly the \
        shape of the target meng. There its steps follow the ridge, so they go further and are accepted more often.",
    wordings: |spec| {
        let covariance = covariance(spec.number(&MULTIPLE), "Σ");
        wordings![
            "a tilted step from here: N(here, {covariance})",
            "tilted step: N(here, {covariance})",
            "a tilted step"
        ]
    },
    size: Scaling::Constant.of(MULTIPLE),
    family: Family::Other,
    build: build!(good),
    ..BAD
};

pub const RWM: Entry = Entry {
    name: "rwm",
    about: "Random-walk Metropolis",
    explanation: "It proposes a normal step, and takes it always if uphill and sometimes if downhill. \
        Small steps are accepted but go nowhere, and large ones are rejected.",
    citation: "Metropolis, Rosenbluth, Rosenbluth, Teller and Teller (1953), J. Chem. Phys. 21",
    keys: &[SCALE, TIMES, REJECTIONS, OUTSIDE],
    knobs: &[SCALE, TIMES],
    wordings: |spec| match spec.given(&SCALE) {
        Some(scale) => {
            let covariance = covariance(scale * spec.number(&TIMES), "I");
            wordings![
                "a round step from here: N(here, {covariance})",
                "round step: N(here, {covariance})",
                "a round step"
            ]
        }
        None => {
            wordings!["a normal step from here, sized by the target's spread", "a normal step from here", "random walk"]
        }
    },
    size: Scaling::RandomWalk.of(SCALE),
    is_mengs: false,
    build: build!(rwm),
    ..BAD
};

fn bad<P: Point>(spec: &Spec, setting: &Setting) -> Result<RandomWalk<P>, Error> {
    Ok(RandomWalk::new(spec, &vec![spec.number(&MULTIPLE); setting.dimension()], 0.0))
}

fn good<P: Point>(spec: &Spec, setting: &Setting) -> Result<RandomWalk<P>, Error> {
    if setting.dimension() != 2 {
        return Err(spec.unsuited("has a 2×2 covariance, so it works only in two dimensions; try rwm or adaptive"));
    }
    let [xx, xy, yy] = [1.58, -0.55, 0.53].map(|entry| 1.2 * spec.number(&MULTIPLE).powi(2) * entry);
    let shear = xy / xx.sqrt();
    Ok(RandomWalk::new(spec, &[xx.sqrt(), (yy - shear * shear).sqrt()], shear))
}

fn rwm<P: Point>(spec: &Spec, setting: &Setting) -> Result<RandomWalk<P>, Error> {
    Ok(RandomWalk::new(spec, &spec.lengths(&SCALE, best_scale(setting.dimension()), &setting.spread), 0.0))
}

/// The best step on a normal target, in standard deviations (Gelman, Roberts and Gilks 1996).
pub fn best_scale(dimension: usize) -> f64 {
    2.38 / (dimension as f64).sqrt()
}

/// A covariance matrix multiplied by `scale`², in writing.
pub fn covariance(scale: f64, matrix: &str) -> String {
    if scale == 1.0 { matrix.to_owned() } else { format!("{}²{matrix}", spelt((scale * 1e9).round() / 1e9)) }
}

#[derive(Clone)]
struct RandomWalk<P> {
    /// The diagonal of the covariance's Cholesky factor.
    deviations: P,
    /// The entry below that diagonal, which tilts a proposal in the plane.
    shear: f64,
    redraws: bool,
    proposal: P,
}

impl<P: Point> RandomWalk<P> {
    fn new(spec: &Spec, deviations: &[f64], shear: f64) -> Self {
        Self { deviations: P::of(deviations), shear, redraws: spec.errs(&OUTSIDE), proposal: P::of(deviations) }
    }
}

impl<P: Point> Proposer for RandomWalk<P> {
    #[inline(always)]
    fn propose(&self, proposal: &mut P, from: &P, rng: &mut Rng) -> f64 {
        let mut previous = 0.0;
        proposal.set(|i| {
            let z = rng.normal();
            from[i] + (self.deviations[i] * z + self.shear * std::mem::replace(&mut previous, z))
        });
        // The step back is as likely as the step out, so the q ratio is 1.
        0.0
    }
}

impl<P: Point> Kernel for RandomWalk<P> {
    type Point = P;

    #[inline(always)]
    fn step(&mut self, state: &mut State<P>, context: &mut Context, observer: &mut impl Observer) -> bool {
        // As a local variable, a point of the plane can stay in registers.
        let mut proposal = std::mem::take(&mut self.proposal);
        let log_q_ratio = self.propose(&mut proposal, &state.at, &mut context.rng);
        let mut log_f = context.log_density(&proposal);
        if self.redraws {
            std::hint::cold_path();
            for _ in 0..MOST_REDRAWS {
                if log_f > f64::NEG_INFINITY {
                    break;
                }
                observer.note(|| Event::Redrawn { at: xy(&proposal) });
                self.propose(&mut proposal, &state.at, &mut context.rng);
                log_f = context.log_density(&proposal);
            }
        }
        observer.note(|| Event::Proposed { at: xy(&proposal), outline: self.outline(&state.at) });
        let test = state.consider(&proposal, log_f, log_q_ratio, context, observer);
        self.proposal = proposal;
        test.accepted
    }

    fn offers(&self) -> Option<&dyn Offers> {
        if self.redraws { None } else { Some(self) }
    }

    fn outline(&self, at: &[f64]) -> Option<Outline> {
        let [x, y] = xy(&self.deviations);
        Some(Outline::spanned(at, [[x, self.shear], [0.0, y]]))
    }
}
