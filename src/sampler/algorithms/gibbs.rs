//! The Gibbs sampler: draw each coordinate in turn from its law given the others.
//!
//! Where that law is not known, a slice move along the coordinate leaves it invariant just as well.

use super::prelude::*;
use super::slice::{WIDTHS, slice_move};
use crate::random::Stream;

#[derive(Clone)]
struct Gibbs<P> {
    simultaneous: bool,
    all_known: bool,
    widths: P,
    next: P,
}

impl<P: Point> Gibbs<P> {
    /// Redraws one coordinate. An exact draw needs no log f, so it leaves that as NaN, for "not computed".
    #[inline]
    fn redraw(&self, axis: usize, state: &mut State<P>, context: &mut Context, observer: &mut impl Observer) {
        if let Some(value) = context.density.draw_conditional(axis, &state.at, &mut context.rng) {
            context.eval_counts.densities += 1;
            observer.note(|view| {
                let (from, to) = (view.point(&state.at), view.moved(&state.at, axis, value));
                Event::Conditional { axis: view.axis(&state.at, axis), from, to }
            });
            (state.at[axis], state.log_f) = (value, f64::NAN);
        } else {
            if state.log_f.is_nan() {
                state.log_f = context.log_density(&state.at);
            }
            slice_move(axis, self.widths[axis], state, context, observer);
        }
    }
}

impl<P: Point> Kernel for Gibbs<P> {
    type Point = P;

    fn step(&mut self, state: &mut State<P>, context: &mut Context, observer: &mut impl Observer) -> bool {
        for axis in 0..state.at.len() {
            let old = (state.at[axis], state.log_f);
            self.redraw(axis, state, context, observer);
            if self.simultaneous {
                self.next[axis] = state.at[axis];
                (state.at[axis], state.log_f) = old;
            }
        }
        if self.simultaneous {
            // Drawn apart, the coordinates may not even meet inside the support.
            let log_f = context.log_density(&self.next);
            if log_f > f64::NEG_INFINITY {
                state.at.clone_from(&self.next);
                state.log_f = log_f;
            }
        }
        true
    }

    fn wordings(&self) -> Option<Vec<String>> {
        (!self.all_known).then(|| {
            wordings![
                "no known conditionals: an exact slice move on each axis",
                "an exact slice move on each axis",
                "slice on each axis"
            ]
        })
    }
}

const UPDATE: Key = Key::mistake("update", ["sequential", "simultaneous"], "y is drawn given the old x, not the new");

pub const GIBBS: Entry = Entry {
    about: "Each coordinate in turn, from its law given the others",
    gist: "one axis at a time",
    colour: 3,
    explanation: "It draws x given y and then y given the new x, so every move is an L and none is rejected. \
        Where those laws are not known it makes a slice move along each axis, which keeps the target exact.",
    citation: "Geman and Geman (1984), IEEE Trans. PAMI 6; Gelfand and Smith (1990), JASA 85",
    keys: &[UPDATE],
    rejects: false,
    memory: Memory::None,
    wordings: Some(|options| match options.errs(&UPDATE) {
        false => {
            wordings!["x given y, then y given x, each drawn exactly", "x given y, then y given x", "x | y, then y | x"]
        }
        true => wordings!["x given the old y, and y given the old x", "x | old y, y | old x", "both at once"],
    }),
    code,
    ..Entry::new("gibbs", build!(gibbs))
};

/// Whether a coordinate can be drawn exactly.
fn is_known(axis: usize, init: &Init) -> bool {
    init.density.draw_conditional(axis, &init.start, &mut Stream::new(0).rng()).is_some()
}

fn code(options: &Options, init: &Init) -> Vec<Statement> {
    let (is_wrong, how) = (options.errs(&UPDATE), |is_known| if is_known { "draw" } else { "slice" });
    let mut code = if init.dimension() == 2 {
        let ([x, y], new) = ([0, 1].map(|axis| how(is_known(axis, init))), if is_wrong { "′" } else { "" });
        let second =
            Role::Move(Some(1)).line(format!("y{new} = a {y} given {} x", if is_wrong { "old" } else { "new" }));
        vec![Role::Move(Some(0)).line(format!("x{new} = a {x} given y")), Statement { is_wrong, ..second }]
    } else {
        let how = how((0..init.dimension()).all(|axis| is_known(axis, init)));
        let line = Role::Move(None).line(format!("{how} it given the {}", if is_wrong { "old z" } else { "rest" }));
        Statement::each_axis([Statement { is_wrong, ..line }])
    };
    code.extend(is_wrong.then(|| Role::Join.line("if f > 0 there: go there")));
    code.extend((init.dimension() == 2).then(|| Role::Record.line("record (x, y)")));
    code
}

fn gibbs<P: Point>(options: &Options, init: &Init) -> Result<AnyKernel, String> {
    let mut widths = P::of(&init.spread);
    widths.set(|i| WIDTHS * init.spread[i]);
    let all_known = (0..init.dimension()).all(|axis| is_known(axis, init));
    Ok(Gibbs { simultaneous: options.errs(&UPDATE), all_known, next: widths.clone(), widths }.into())
}
