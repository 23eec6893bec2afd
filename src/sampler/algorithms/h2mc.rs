//! Hessian-Hamiltonian Monte Carlo: fit a quadratic to log f, and solve the motion on it exactly.
//!
//! A normal momentum then gives a normal end point, so no path need be simulated. That normal,
//! times another of width `step` that keeps it near where the fit holds, is the proposal.

use nalgebra::{DMatrix, SymmetricEigen};

use super::prelude::*;
use crate::math::{ln, powi, square};

/// cosh and sinh of a quarter period, π/2.
const COSH: f64 = 2.5091784786580567;
const SINH: f64 = 2.3012989023072947;

#[derive(Clone)]
struct H2mc<P> {
    step: StepSize,
    units: P,
    hastings: bool,
    here: Vec<Axis<P>>,
    there: Vec<Axis<P>>,
    proposal: P,
}

/// log f along one eigenvector of its Hessian, with lengths measured in the kernel's units.
#[derive(Clone)]
struct Axis<P> {
    direction: P,
    slope: f64,
    curvature: f64,
}

impl<P> Axis<P> {
    /// The proposal's mean and deviation along this axis.
    fn law(&self, step: f64) -> (f64, f64) {
        // With mass |curvature|, a quarter period on a hill gives an exact draw. In a valley the
        // particle runs away along cosh and sinh instead.
        let (travel, variance) = if self.curvature < 0.0 { (1.0, 1.0) } else { (COSH - 1.0, SINH * SINH) };
        let (fitted, cautious) = (self.curvature.abs() / variance, powi(step, -2));
        // Caution counts twice in the mean, so that on a faint hill this is Langevin's proposal.
        // Counted once, the drift overshoots and a chain that starts far out cannot come in.
        (self.slope * travel / variance / (fitted + 2.0 * cautious), (fitted + cautious).sqrt().recip())
    }
}

/// Fits the quadratic, and returns log f.
///
/// The Hessian is a difference of gradients. Its error costs no exactness, since the q ratio uses the same fit.
fn fit<P: Point>(axes: &mut [Axis<P>], at: &P, units: &P, context: &mut Context) -> f64 {
    const NUDGE: f64 = 1e-5;
    let (mut gradient, mut nudged, mut moved) = (at.clone(), at.clone(), at.clone());
    let log_f = context.gradient(at, &mut gradient);
    if log_f == f64::NEG_INFINITY {
        return log_f;
    }
    let dimension = at.len();
    let mut hessian = DMatrix::zeros(dimension, dimension);
    for j in 0..dimension {
        nudged[j] += NUDGE * units[j];
        context.gradient(&nudged, &mut moved);
        nudged[j] = at[j];
        for i in j..dimension {
            hessian[(i, j)] = (moved[i] - gradient[i]) * units[i] / NUDGE;
        }
    }
    // Only the lower triangle is read. Should the bounded search fail, the ground is taken as flat.
    let eigen = SymmetricEigen::try_new(hessian, 1e-12, 100 * dimension);
    for (j, axis) in axes.iter_mut().enumerate() {
        axis.direction.set(|i| eigen.as_ref().map_or(f64::from(i == j), |eigen| eigen.eigenvectors[(i, j)]));
        axis.curvature = eigen.as_ref().map_or(0.0, |eigen| eigen.eigenvalues[j]);
        axis.slope = at.sum(|i| axis.direction[i] * gradient[i] * units[i]);
    }
    log_f
}

impl<P: Point> H2mc<P> {
    fn log_q(&self, to: &P, from: &P, axes: &[Axis<P>]) -> f64 {
        let term = |axis: &Axis<P>| {
            let (mean, deviation) = axis.law(self.step.value());
            let distance = to.sum(|i| axis.direction[i] * (to[i] - from[i]) / self.units[i]);
            -0.5 * square((distance - mean) / deviation) - ln(deviation)
        };
        axes.iter().map(term).sum()
    }

    /// Moves `point` a `distance` along an axis.
    fn slide(point: &mut [f64], axis: &Axis<P>, distance: f64, units: &P) {
        for (i, x) in point.iter_mut().enumerate() {
            *x += distance * axis.direction[i] * units[i];
        }
    }
}

impl<P: Point> Kernel for H2mc<P> {
    type Point = P;

    fn step(&mut self, state: &mut State<P>, context: &mut Context, observer: &mut impl Observer) -> bool {
        self.proposal.copy_from_slice(&state.at);
        for axis in &self.here {
            let (mean, deviation) = axis.law(self.step.value());
            Self::slide(&mut self.proposal, axis, mean + deviation * context.rng.normal(), &self.units);
        }
        observer.note(|_| Event::Fitted { hill: self.here.iter().all(|axis| axis.curvature < 0.0) });
        let log_f = fit(&mut self.there, &self.proposal, &self.units, context);
        let log_q_ratio = match self.hastings && log_f > f64::NEG_INFINITY {
            true => {
                self.log_q(&state.at, &self.proposal, &self.there) - self.log_q(&self.proposal, &state.at, &self.here)
            }
            false => 0.0,
        };
        let test = state.accept_or_reject(&self.proposal, log_f, log_q_ratio, context, observer);
        if test.accepted {
            std::mem::swap(&mut self.here, &mut self.there);
        }
        self.step.learn(|| test.alpha(), observer);
        test.accepted
    }

    fn settle(&mut self, state: &State<P>, context: &mut Context) {
        fit(&mut self.here, &state.at, &self.units, context);
    }

    fn outline(&self, at: &[f64], view: Projection) -> Option<Outline> {
        let (mut centre, mut columns) = (at.to_vec(), Vec::new());
        for axis in &self.here {
            let ((mean, deviation), mut column) = (axis.law(self.step.value()), self.units.filled(0.0));
            Self::slide(&mut centre, axis, mean, &self.units);
            Self::slide(&mut column, axis, deviation, &self.units);
            columns.push(column);
        }
        Some(Outline::spanned(view.point(&centre), columns.iter().map(|column| view.vector(&centre, column))))
    }
}

const STEP: Key = Key::step(1.2, "the proposal's greatest standard deviation");
const ACCEPT: Key = Key::accept(0.5);

pub const H2MC: Entry = Entry {
    about: "A proposal shaped by the local curvature",
    gist: "curved proposals",
    colour: 6,
    explanation: "It fits a quadratic to log f where it stands, and proposes from the ellipse that Hamiltonian \
        motion on that quadratic would reach. The ellipse turns with the target, at the cost of a Hessian a step.",
    citation: "Li, Lehtinen, Ramamoorthi, Jakob and Durand (2015), ACM Trans. Graph. 34",
    keys: &[STEP, ACCEPT, WARM_UP, HASTINGS, REJECTIONS],
    knobs: &[STEP],
    memory: Memory::Large,
    wordings: Some(|_| {
        wordings![
            "a normal step shaped by the gradient and Hessian here",
            "a step shaped by the Hessian",
            "Hessian's ellipse"
        ]
    }),
    size: Scaling::Tuned.of(STEP),
    // Two fits are kept, and making one takes the Hessian and its eigenvectors.
    footprint: |_, dimension| Footprint {
        kept: Footprint::points(3 * dimension, dimension),
        scratch: Footprint::points(3 * dimension + 8, dimension),
    },
    code: |options, _| {
        let proposal = [Role::Prepare.line("fit q to the curve of f"), Role::Propose.line("z′ = a draw from q")];
        Statement::hastings(proposal, "q(z | z′) / q(z′ | z)", options)
    },
    ..Entry::new("h2mc", build!(h2mc))
};

fn h2mc<P: Point>(options: &Options, init: &Init) -> Result<AnyKernel, String> {
    let units: P = units(options, &STEP, init);
    let fit = vec![Axis { direction: units.clone(), slope: 0.0, curvature: 0.0 }; units.len()];
    let (step, hastings) = (StepSize::new(options, &STEP, &ACCEPT), !options.errs(&HASTINGS));
    Ok(H2mc { step, hastings, here: fit.clone(), there: fit, proposal: units.clone(), units }.into())
}
