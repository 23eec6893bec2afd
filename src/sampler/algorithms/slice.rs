//! Slice sampling, one coordinate at a time, by stepping out and shrinking.

use super::prelude::*;
use crate::math::exp;

/// The default width of a bracket, in standard deviations.
pub const WIDTHS: f64 = 2.0;
/// The most widths that a bracket may span, since an improper density has slices without end.
const MOST_WIDTHS: usize = 64;
/// The most misses. Each cuts the bracket by about half, so by then nothing is left of it.
const MOST_MISSES: usize = 200;

#[derive(Clone)]
struct Slice<P> {
    widths: P,
}

impl<P: Point> Kernel for Slice<P> {
    type Point = P;

    fn step(&mut self, state: &mut State<P>, context: &mut Context, observer: &mut impl Observer) -> bool {
        for (axis, &width) in self.widths.iter().enumerate() {
            slice_move(axis, width, state, context, observer);
        }
        true
    }
}

/// Moves one coordinate, leaving its law given the others invariant.
pub fn slice_move<P: Point>(
    axis: usize,
    width: f64,
    state: &mut State<P>,
    context: &mut Context,
    observer: &mut impl Observer,
) {
    let here = state.at[axis];
    let depth = context.rng.exponential();
    let level = state.log_f - depth;
    observer.note(|view| Event::Sliced {
        axis: view.axis(&state.at, axis),
        from: view.point(&state.at),
        fraction: exp(-depth),
    });

    // The bracket is placed, and its allowance of steps shared, at random. Any point of the slice
    // within it would then have been as likely to find the same bracket.
    let lower = here - width * context.rng.uniform();
    let mut ends = [lower, lower + width];
    let leftwards = context.rng.below(MOST_WIDTHS);
    observer.note(|view| Event::Bracketed { ends: ends.map(|end| view.moved(&state.at, axis, end)) });
    for (end, stride, allowance) in [(0, -width, leftwards), (1, width, MOST_WIDTHS - 1 - leftwards)] {
        for _ in 0..allowance {
            state.at[axis] = ends[end];
            if context.log_density(&state.at) <= level {
                break;
            }
            ends[end] += stride;
            observer.note(|view| Event::Bracketed { ends: ends.map(|end| view.moved(&state.at, axis, end)) });
        }
    }

    for _ in 0..MOST_MISSES {
        let value = ends[0] + context.rng.uniform() * (ends[1] - ends[0]);
        state.at[axis] = value;
        let log_f = context.log_density(&state.at);
        if log_f > level {
            state.log_f = log_f;
            return observer.note(|view| Event::Landed { at: view.point(&state.at) });
        }
        ends[usize::from(value > here)] = value;
        observer.note(|view| Event::Missed {
            at: view.point(&state.at),
            ends: ends.map(|end| view.moved(&state.at, axis, end)),
        });
    }
    state.at[axis] = here;
    observer.note(|view| Event::Landed { at: view.point(&state.at) });
}

const WIDTH: Key = Key::automatic("width", LENGTHS, "the first width of the bracket");

pub const SLICE: Entry = Entry {
    about: "Slice sampling, by stepping out and shrinking",
    gist: "slices",
    colour: 6,
    explanation: "It picks a height under the density, steps a bracket out until both ends are below that height, \
        and draws within it, shrinking the bracket at each miss. Any width is right, and a poor one costs evaluations.",
    citation: "Neal (2003), Ann. Statist. 31",
    keys: &[WIDTH, TIMES],
    knobs: &[WIDTH, TIMES],
    rejects: false,
    memory: Memory::None,
    wordings: Some(|_| {
        wordings![
            "a uniform draw from a slice under f, along each axis",
            "a slice under f on each axis",
            "slice on each axis"
        ]
    }),
    size: Scaling::Constant.of(WIDTH),
    code: |_, _| {
        Statement::each_axis([
            Role::Cut.line("cut f at a random height"),
            Role::Bracket.line("step a bracket out"),
            Role::Shrink.line("draw; shrink at a miss"),
            Role::Land.line("z = the first hit"),
        ])
    },
    ..Entry::new("slice", build!(slice))
};

fn slice<P: Point>(options: &Options, init: &Init) -> Result<AnyKernel, String> {
    Ok(Slice { widths: P::of(&options.lengths(&WIDTH, WIDTHS, &init.spread)) }.into())
}
