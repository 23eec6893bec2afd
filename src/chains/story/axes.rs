//! A move along x and then a move along y: by a conditional draw, a slice or a Metropolis test.

use super::{Act, JUDGED, along, attempt, brief_test, said, untested};
use crate::{
    figure::{Glyph, Layer, Line, Stroke, Styled, Tone, number},
    framework::Camera,
    geometry::{AXES, Window, Xy},
    math::exp,
    sampler::{Event, Story},
    target::Density,
};

/// The phase at which the last move is over.
const MOVED: f64 = 0.9;

/// The move of one coordinate, and how far along it is: past 1 once it is over.
struct Leg<'a> {
    axis: usize,
    from: Xy,
    events: &'a [Event],
    progress: f64,
}

fn opening(event: &Event) -> Option<(usize, Xy)> {
    match *event {
        Event::Conditional { axis, from, .. } | Event::Sliced { axis, from, .. } | Event::Singled { axis, from } => {
            Some((axis, from))
        }
        _ => None,
    }
}

/// The moves of x and y that have begun by this phase.
fn legs(story: &Story, phase: f64) -> Vec<Leg<'_>> {
    let leg = |events| {
        let (axis, from) = opening(<[Event]>::first(events)?)?;
        let progress = 2.0 * phase / MOVED - axis as f64;
        (axis < 2 && progress >= 0.0).then_some(Leg { axis, from, events, progress })
    };
    story.events.chunk_by(|_, next| opening(next).is_none()).filter_map(leg).collect()
}

pub fn act(story: &Story, phase: f64, slow: bool) -> Act {
    let mut act = Act { here: story.from, ..Act::default() };
    let legs = legs(story, phase);
    for leg in &legs {
        act.here = leg.from;
        let row = match leg.events[0] {
            Event::Conditional { to, .. } => leg.draw(to, &mut act),
            Event::Sliced { fraction, .. } => {
                leg.slice(fraction, slow && (leg.axis == 1 || leg.progress < 1.0), &mut act)
            }
            _ => leg.test(&mut act),
        };
        act.rows.push(row);
    }
    act.rows.resize(2, Line::default());
    act.rows.push(match story.test() {
        Some(_) => "each α = min(1, f ratio)".muted().or("α = min(1, f ratio)".muted()),
        None => untested(),
    });
    if phase >= MOVED {
        // Drawn simultaneously, the two moves both leave the old point, and neither ends at the new one.
        if act.here != story.to && story.test().is_none() && matches!(&legs[..], [x, y] if x.from == y.from) {
            act.layers.push(Layer::Path(vec![story.from, story.to], Tone::Reject, Stroke::Dashed));
            act.caption =
                Some(said(["both were drawn given the old point", "both from the old point", "both from the old"]));
        }
        act.here = story.to;
    }
    act
}

impl Leg<'_> {
    fn moved(&self, to: Xy, act: &mut Act) {
        act.here = to;
        act.layers.push(Layer::Path(vec![self.from, to], Tone::Accept, Stroke::Solid));
    }

    fn value(&self, at: Xy) -> String {
        number::significant(at[self.axis], 3)
    }

    /// An exact draw. Its law is shown alone for a moment first.
    fn draw(&self, to: Xy, act: &mut Act) -> Line {
        let (name, other) = (AXES[self.axis], AXES[1 - self.axis]);
        let given = number::significant(self.from[1 - self.axis], 3);
        self.moved(along(self.from, to, (self.progress - 0.4) / 0.4), act);
        act.caption = Some(said([
            format!("draw {name} from its law given {other} = {given}"),
            format!("draw {name} given {other} = {given}"),
            format!("draw {name} given {other}"),
        ]));
        let value = if self.progress < 0.8 { "?".muted() } else { self.value(to).bold() };
        (format!("{name} ~ f({name} | {other}): ").muted() + value.clone())
            .or(format!("{name} | {other}: ").muted() + value)
    }

    /// A Metropolis move.
    fn test(&self, act: &mut Act) -> Line {
        let [_, Event::Proposed { at, .. }, Event::Tested(test), ..] = *self.events else { return Line::default() };
        let (name, judged) = (AXES[self.axis], self.progress >= JUDGED);
        act.layers.extend(attempt(self.from, at, self.progress / 0.4, judged.then_some(test.accepted)));
        act.here = if judged && test.accepted { at } else { self.from };
        act.caption =
            Some(said([format!("propose and test a change to {name} alone"), format!("a step in {name} alone")]));
        brief_test([&format!("{name}:"), name], test, judged)
    }

    /// The events of a slice move that have happened, each of which gets an equal time.
    fn so_far(&self) -> &[Event] {
        &self.events[..((self.progress * self.events.len() as f64) as usize + 1).min(self.events.len())]
    }

    fn slice(&self, fraction: f64, with_workings: bool, act: &mut Act) -> Line {
        let (name, height) = (AXES[self.axis], number::fixed(100.0 * fraction, 0));
        let (mut bracket, mut misses, mut widths, mut landed) = (None, Vec::new(), 0, None);
        let mut caption = said([
            format!("cut f along {name}, at {height}% of its height here"),
            format!("cut f at {height}% of here"),
            format!("cut f at {height}%"),
        ]);
        for event in self.so_far() {
            caption = match *event {
                Event::Bracketed { ends } if widths == 0 => {
                    (bracket, widths) = (Some(ends), 1);
                    said(["lay a bracket round the point, at random", "lay a bracket"])
                }
                Event::Bracketed { ends } => {
                    (bracket, widths) = (Some(ends), widths + 1);
                    said(["an end is inside the slice: step it out", "end inside: step out", "step out"])
                }
                Event::Missed { at, ends } => {
                    bracket = Some(ends);
                    misses.push(at);
                    said(["a draw misses the slice: shrink the bracket", "a miss: shrink bracket", "a miss: shrink"])
                }
                Event::Landed { at } => {
                    landed = Some(at);
                    said(["a draw inside the slice: move there", "inside the slice: move", "inside: move"])
                }
                _ => continue,
            };
        }
        act.caption = Some(caption);
        if let Some(ends) = bracket.filter(|_| with_workings) {
            act.layers.push(Layer::Path(ends.into(), Tone::Ink, Stroke::Solid));
            act.layers.extend(ends.map(|end| Layer::Discs(vec![(end, 1.0)], Tone::Ink)));
            act.layers.extend(misses.iter().map(|&miss| Layer::Marker(miss, Glyph::Cross, Tone::Reject)));
        }
        landed.into_iter().for_each(|at| self.moved(at, act));
        let (out, missed) = (widths.max(1) - 1, misses.len());
        let value = landed.map_or_else(|| "?".muted(), |at| self.value(at).bold());
        (format!("{name}: cut at {height}%, {out} out, {missed} missed → ").muted() + value.clone())
            .or(format!("{name} {out} out {missed} missed → ").muted() + value.clone())
            .or(format!("{name}: {missed} missed → ").muted() + value)
    }
}

/// The density along the line that a coordinate is moving on, standing on that line, with any cut through it.
pub fn profile<'a>(story: &Story, camera: Camera, density: &dyn Density, window: Window) -> Vec<Layer<'a>> {
    let Some(leg) = legs(story, camera.phase()).pop().filter(|_| camera.is_slow()) else { return Vec::new() };
    let (axis, across) = (leg.axis, window.side(1 - leg.axis));
    let base = leg.from[1 - axis];
    let point = |place: f64, lift: f64| if axis == 0 { [place, base + lift] } else { [base + lift, place] };
    let log_f = |place: f64| density.log_density(&point(place, 0.0));
    let samples: Vec<Xy> = window.side(axis).padded(0.5).points(401).map(|place| [place, log_f(place)]).collect();
    let top = samples.iter().map(|[_, height]| *height).fold(log_f(leg.from[axis]), f64::max);
    // It leans towards the middle of the window, where there is room.
    let reach = 0.25 * across.width() * if across.fraction(base) < 0.7 { 1.0 } else { -1.0 };
    let trace = |height: &dyn Fn(f64) -> f64| {
        samples.iter().map(|&[place, log_f]| point(place, reach * height(exp(log_f - top)))).collect()
    };
    let curve = trace(&|height| if height > 0.002 { height } else { f64::NAN });
    let mut layers =
        vec![Layer::Path(trace(&|_| 0.0), Tone::Faint, Stroke::Dashed), Layer::Path(curve, Tone::Truth, Stroke::Solid)];
    if let Event::Sliced { fraction, .. } = leg.events[0] {
        let cut = fraction * exp(log_f(leg.from[axis]) - top);
        layers.push(Layer::Path(trace(&|height| if height > cut { cut } else { f64::NAN }), Tone::Ink, Stroke::Solid));
    }
    layers
}
