//! Slice sampling, one coordinate at a time, by stepping out and shrinking.

use super::prelude::*;

const WIDTH: Key = Key::automatic("width", LENGTHS, "the first width of the bracket");

/// The default width of a bracket, in standard deviations.
pub const WIDTHS: f64 = 2.0;
/// The most widths that a bracket may span, since an improper density has slices without end.
const MOST_WIDTHS: usize = 64;
/// The most misses. Each cuts the bracket by about half, so by then nothing is left of it.
const MOST_MISSES: usize = 200;

pub const SLICE: Entry = Entry {
    name: "slice",
    about: "Slice sampling, by stepping out and shrinking",
    explanation: "It picks a height under the density, steps a bracket out until both ends are below that height, \
        and draws within it, shrinking the bracket at each miss. Any width is right, and a poor one costs evaluations.",
    citation: "Neal (2003), Ann. Statist. 31",
    keys: &[WIDTH, TIMES],
    knobs: &[WIDTH, TIMES],
    rejects: false,
    memory: Memory::None,
    wordings: |_| {
        wordings![
            "a uniform draw from a slice under f, along each axis",
            "a slice under f on each axis",
            "slice on each axis"
        ]
    },
    size: Scaling::Constant.of(WIDTH),
    build: build!(slice),
    ..Entry::USUAL
};

fn slice<P: Point>(spec: &Spec, setting: &Setting) -> Result<Slice<P>, Error> {
    Ok(Slice { widths: P::of(&spec.lengths(&WIDTH, WIDTHS, &setting.spread)) })
}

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
    let (here, from) = (state.at[axis], xy(&state.at));
    let drawn = |value| [0, 1].map(|i| if i == axis { value } else { from[i] });
    let depth = context.rng.exponential();
    let level = state.log_f - depth;
    observer.note(|| Event::Sliced { axis, from, fraction: (-depth).exp() });

    // The bracket is placed, and its allowance of steps shared, at random. Any point of the slice
    // within it would then have been as likely to find the same bracket.
    let lower = here - width * context.rng.uniform();
    let mut ends = [lower, lower + width];
    let leftwards = context.rng.below(MOST_WIDTHS);
    observer.note(|| Event::Bracketed { ends: ends.map(drawn) });
    for (end, stride, allowance) in [(0, -width, leftwards), (1, width, MOST_WIDTHS - 1 - leftwards)] {
        for _ in 0..allowance {
            state.at[axis] = ends[end];
            if context.log_density(&state.at) <= level {
                break;
            }
            ends[end] += stride;
            observer.note(|| Event::Bracketed { ends: ends.map(drawn) });
        }
    }

    for _ in 0..MOST_MISSES {
        let value = ends[0] + context.rng.uniform() * (ends[1] - ends[0]);
        state.at[axis] = value;
        let log_f = context.log_density(&state.at);
        if log_f > level {
            state.log_f = log_f;
            return observer.note(|| Event::Landed { at: drawn(value) });
        }
        ends[usize::from(value > here)] = value;
        observer.note(|| Event::Missed { at: drawn(value), ends: ends.map(drawn) });
    }
    state.at[axis] = here;
    observer.note(|| Event::Landed { at: from });
}
