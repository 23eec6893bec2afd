//! Adaptive Metropolis: a random walk whose proposal has the covariance of its own history.
//!
//! Draw n changes the proposal by about 1/n, so the adaptation dies away and the limit is right.

use super::prelude::*;

/// The first guess at the covariance counts as this many draws. It keeps the matrix from being singular.
const PRIOR_DRAWS: u64 = 10;

#[derive(Clone)]
struct Adaptive<P> {
    scale: f64,
    count: u64,
    mean: P,
    /// The columns of the Cholesky factor of Σ (draw − mean)(draw − mean)ᵀ.
    root: Vec<P>,
    scratch: P,
}

impl<P: Point> Adaptive<P> {
    /// What turns `root` into the proposal's Cholesky factor.
    fn factor(&self) -> f64 {
        self.scale / (self.count as f64).sqrt()
    }

    /// Adds a draw to the history, rotating it into the factor one column at a time.
    fn learn(&mut self, at: &P) {
        self.count += 1;
        let share = 1.0 / self.count as f64;
        let (news, weight) = (&mut self.scratch, (1.0 - share).sqrt());
        for i in 0..at.len() {
            let surprise = at[i] - self.mean[i];
            self.mean[i] += share * surprise;
            news[i] = weight * surprise;
        }
        for (j, column) in self.root.iter_mut().enumerate() {
            let length = (column[j] * column[j] + news[j] * news[j]).sqrt();
            let (cos, sin) = (column[j] / length, news[j] / length);
            for i in j..at.len() {
                (column[i], news[i]) = (cos * column[i] + sin * news[i], cos * news[i] - sin * column[i]);
            }
        }
    }
}

impl<P: Point> Kernel for Adaptive<P> {
    type Point = P;

    fn step(&mut self, state: &mut State<P>, context: &mut Context, observer: &mut impl Observer) -> bool {
        let factor = self.factor();
        self.scratch.copy_from_slice(&state.at);
        for column in &self.root {
            self.scratch.add_scaled(factor * context.rng.normal(), column);
        }
        observer.note(|_| Event::Learnt { draws: self.count - PRIOR_DRAWS });
        let log_f = context.bounded_log_density(&self.scratch);
        let test = state.accept_or_reject(&self.scratch, log_f, 0.0, context, observer);
        self.learn(&state.at);
        test.accepted
    }

    fn outline(&self, at: &[f64], view: Projection) -> Option<Outline> {
        let columns = self.root.iter().map(|column| view.vector(at, column).map(|entry| self.factor() * entry));
        Some(Outline::spanned(view.point(at), columns))
    }
}

pub const ADAPTIVE: Entry = Entry {
    about: "A random walk that learns the target's shape",
    gist: "learnt steps",
    colour: 2,
    explanation: "Its proposal has the covariance of all its draws so far, so the ellipse grows and tilts to fit \
        the target. Each draw changes it less than the last, which keeps the limit right.",
    citation: "Haario, Saksman and Tamminen (2001), Bernoulli 7",
    keys: &[TIMES, REJECTIONS],
    knobs: &[TIMES],
    wordings: Some(|_| {
        wordings!["a step from here, shaped like the draws so far", "a step of the shape learnt", "a learnt step"]
    }),
    size: Scaling::Constant.of(TIMES),
    footprint: |_, dimension| Footprint::kept(Footprint::points(dimension, dimension)),
    code: |_, _| {
        Statement::metropolis([
            Role::Prepare.line("fit an ellipse to the past"),
            Role::Propose.line("z′ = z + a step that shape"),
        ])
    },
    ..Entry::new("adaptive", build!(adaptive))
};

fn adaptive<P: Point>(options: &Options, init: &Init) -> Result<AnyKernel, String> {
    let (dimension, start) = (init.dimension(), P::of(&init.start));
    let mut root = vec![start.filled(0.0); dimension];
    for (i, column) in root.iter_mut().enumerate() {
        // Too small a guess grows quickly, whereas too large a one is rejected and teaches nothing.
        column[i] = 0.3 * init.spread[i] * (PRIOR_DRAWS as f64).sqrt();
    }
    let scale = Scaling::RandomWalk.best(dimension) * options.number(&TIMES);
    Ok(Adaptive { scale, count: PRIOR_DRAWS, mean: start.clone(), root, scratch: start }.into())
}
