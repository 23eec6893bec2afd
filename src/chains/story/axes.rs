//! A move along each axis in turn: by a conditional draw, a slice or a Metropolis test.

use super::{
    Act, JUDGED, ROWS, WORKING, along, said,
    trial::{PROPOSED, brief_test},
    untested,
};
use crate::{
    figure::{Field, Layer, Line, Mark, Stroke, Styled, Tone, number},
    framework::Camera,
    geometry::{AXES, Raster, Window, Xy},
    math::exp,
    sampler::{Event, Role, Story},
    target::Density,
};

/// The phase at which the last move is over.
const MOVED: f64 = 0.9;
/// The share of a move in which its axis is only named.
const NAMED: f64 = 0.1;

/// The move of one coordinate, and how far along it is: past 1 once it is over.
struct Leg<'a> {
    /// Its place in the step, from 0.
    place: usize,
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

/// Each move's events, with the time that it takes. Those of coordinates that are not on show share a little.
fn timed(story: &Story) -> Vec<(&[Event], f64)> {
    let is_shown = |events: &[Event]| opening(&events[0]).map(|(axis, _)| axis < 2);
    let moves = || story.events.chunk_by(|_, next| opening(next).is_none()).filter(|events| is_shown(events).is_some());
    let others = moves().filter(|events| is_shown(events) == Some(false)).count() as f64;
    moves().map(|events| (events, if is_shown(events) == Some(true) { 1.0 } else { (2.0 / others).min(1.0) })).collect()
}

pub fn length(story: &Story) -> f64 {
    let pace = |events: &[Event]| if matches!(events[0], Event::Conditional { .. }) { 1.25 } else { 2.5 };
    timed(story).iter().map(|&(events, time)| time * pace(events)).sum::<f64>().min(10.0)
}

/// The moves that have begun by this phase.
fn legs(story: &Story, phase: f64) -> Vec<Leg<'_>> {
    let moves = timed(story);
    let mut left = moves.iter().map(|(_, time)| time).sum::<f64>() * phase / MOVED;
    let leg = |(place, (events, time)): (usize, (_, f64))| {
        let ((axis, from), progress) = (opening(<[Event]>::first(events)?)?, left / time);
        left -= time;
        (progress >= 0.0).then_some(Leg { place, axis, from, events, progress })
    };
    moves.into_iter().enumerate().map_while(leg).collect()
}

/// How far the latest move along an axis has gone by this phase, if one has begun: past 1 once it is over.
pub fn progress(story: &Story, axis: usize, phase: f64) -> Option<f64> {
    legs(story, phase).iter().rfind(|leg| leg.axis == axis).map(|leg| leg.progress)
}

pub fn act(story: &Story, phase: f64, act: &mut Act) {
    let legs = legs(story, phase);
    for leg in &legs {
        // Each round of the loop begins afresh.
        act.cues.retain(|(role, _)| matches!(role, Role::Move(Some(0 | 1))));
        (act.here, act.offer, act.odds) = (leg.from, None, None);
        act.cue(Role::Move(Some(leg.place)), "?");
        act.cue(Role::Axis, leg.name());
        let row = match leg.events[0] {
            Event::Conditional { to, .. } => leg.draw(to, act),
            Event::Sliced { fraction, .. } => leg.slice(fraction, act.slow && leg.place + 1 == legs.len(), act),
            _ => leg.test(act),
        };
        act.rows.push(row);
    }
    act.rows.drain(..legs.len().saturating_sub(ROWS - 1));
    act.rows.resize(ROWS - 1, Line::default());
    act.rows.push(match story.test() {
        Some(_) => "each α = min(1, f ratio)".muted().or("α = min(1, f ratio)".muted()),
        None => untested(),
    });
    if phase >= MOVED {
        // Drawn simultaneously, the moves all leave the old point, and none ends at the new one.
        if act.here != story.to && story.test().is_none() && legs.iter().all(|leg| leg.from == story.from) {
            act.line([story.from, story.to], WORKING, "both moves, made at once");
            act.caption =
                Some(said(["both were drawn given the old point", "both from the old point", "both from the old"]));
        }
        act.cue(Role::Join, "");
        act.here = story.to;
    }
}

impl Leg<'_> {
    fn name(&self) -> String {
        AXES.get(self.axis).map_or_else(|| format!("z{}", self.place + 1), |&name| name.into())
    }

    fn moved(&self, to: Xy, act: &mut Act) {
        act.here = to;
        act.line([self.from, to], Tone::Accept, "the move just made");
    }

    /// Where the coordinate has gone, if that is on show; `?` until it has.
    fn value(&self, at: Option<Xy>) -> String {
        at.map_or("?".into(), |at| at.get(self.axis).map_or("done".into(), |&value| number::significant(value, 3)))
    }

    /// Runs the lines that stand for the whole move.
    fn cue(&self, value: &str, act: &mut Act) {
        if self.progress >= NAMED {
            [None, Some(self.place)].into_iter().for_each(|place| act.cue(Role::Move(place), value));
        }
    }

    /// An exact draw. Its law is shown alone for a moment first.
    fn draw(&self, to: Xy, act: &mut Act) -> Line {
        let (name, value) = (self.name(), self.value(Some(to).filter(|_| self.progress >= 0.8)));
        self.moved(along(self.from, to, (self.progress - 0.4) / 0.4), act);
        self.cue(&value, act);
        act.caption =
            Some(said([format!("draw {name} from its law given the rest"), format!("draw {name} given the rest")]));
        (format!("{name} given the rest: ").muted() + value.as_str().bold())
            .or(format!("{name}: ").muted() + value.bold())
    }

    /// A Metropolis move.
    fn test(&self, act: &mut Act) -> Line {
        let [_, Event::Proposed { at, .. }, Event::Tested(test), ..] = *self.events else { return Line::default() };
        let (name, judged) = (self.name(), self.progress >= JUDGED);
        if self.progress >= NAMED {
            act.cue(Role::Propose, "");
            act.attempt(self.from, at, (self.progress - NAMED) / (PROPOSED - NAMED), judged.then_some(test.accepted));
            act.trial(test, self.progress);
        }
        act.here = if judged && test.accepted { at } else { self.from };
        act.caption =
            Some(said([format!("propose and test a change to {name} alone"), format!("a step in {name} alone")]));
        brief_test([&format!("{name}:"), &name], test, judged)
    }

    /// The events of a slice move that have happened, each of which gets an equal time.
    fn so_far(&self) -> &[Event] {
        let share = (self.progress - NAMED) / (1.0 - NAMED);
        &self.events[..((share * self.events.len() as f64 + 1.0) as usize).min(self.events.len())]
    }

    fn slice(&self, fraction: f64, with_workings: bool, act: &mut Act) -> Line {
        let (name, height) = (self.name(), number::fixed(100.0 * fraction, 0));
        let (mut bracket, mut misses, mut widths, mut landed) = (None, Vec::new(), 0, None);
        let mut caption = said([
            format!("cut f along {name}, at {height}% of its height here"),
            format!("cut f at {height}% of here"),
            format!("cut f at {height}%"),
        ]);
        for event in self.so_far() {
            match *event {
                Event::Sliced { .. } => act.cue(Role::Cut, format!("{height}%")),
                Event::Bracketed { ends } => {
                    (bracket, widths) = (Some(ends), widths + 1);
                    act.cue(Role::Bracket, format!("{widths} wide"));
                    caption = match widths {
                        1 => said(["lay a bracket round the point, at random", "lay a bracket"]),
                        _ => said(["an end is inside the slice: step it out", "end inside: step out", "step out"]),
                    };
                }
                Event::Missed { at, ends } => {
                    bracket = Some(ends);
                    misses.push(at);
                    act.cue(Role::Shrink, super::times(misses.len()));
                    caption = said([
                        "a draw misses the slice: shrink the bracket",
                        "a miss: shrink bracket",
                        "a miss: shrink",
                    ]);
                }
                Event::Landed { at } => {
                    landed = Some(at);
                    act.cue(Role::Land, self.value(landed));
                    caption = said(["a draw inside the slice: move there", "inside the slice: move", "inside: move"]);
                }
                _ => {}
            }
        }
        act.caption = Some(caption);
        if let Some(ends) = bracket.filter(|_| with_workings) {
            act.line(ends, Tone::Muted, "the bracket, within which draws are made");
            for &miss in &misses {
                act.cross(miss, "a draw outside the slice, so rejected");
            }
        }
        landed.into_iter().for_each(|at| self.moved(at, act));
        let (out, missed, value) = (widths.max(1) - 1, misses.len(), self.value(landed));
        self.cue(&value, act);
        let value = value.bold();
        (format!("{name}: cut at {height}%, {out} out, {missed} missed → ").muted() + value.clone())
            .or(format!("{name} {out} out {missed} missed → ").muted() + value.clone())
            .or(format!("{name}: {missed} missed → ").muted() + value)
    }

    /// The density along its line, standing on that line, with any cut through it.
    fn law<'a>(&self, density: &dyn Density, window: Window, fill: f32) -> Vec<Mark<'a>> {
        const SAMPLES: usize = 401;
        let (axis, across, span) = (self.axis, window.side(1 - self.axis), window.side(self.axis).padded(0.5));
        let base = self.from[1 - axis];
        let point = |place: f64, lift: f64| if axis == 0 { [place, base + lift] } else { [base + lift, place] };
        let log_f = |place: f64| density.log_density(&point(place, 0.0));
        let samples: Vec<Xy> = span.points(SAMPLES).map(|place| [place, log_f(place)]).collect();
        let top = samples.iter().map(|[_, height]| *height).fold(log_f(self.from[axis]), f64::max);
        let heights: Vec<f64> = samples.iter().map(|[_, log_f]| exp(log_f - top)).collect();
        // It leans towards the middle of the window, where there is room.
        let reach = 0.3 * across.width() * if across.fraction(base) < 0.65 { 1.0 } else { -1.0 };
        let trace = |lift: &dyn Fn(f64) -> f64| {
            samples.iter().zip(&heights).map(|(&[place, _], &height)| point(place, reach * lift(height))).collect()
        };
        let meaning = "the target's height along the line of the move";
        let curve = trace(&|height| if height > 0.002 { height } else { f64::NAN });
        if fill == 0.0 {
            return vec![Layer::Path(curve, WORKING, Stroke::Solid).means(meaning)];
        }
        let cut = match self.events[0] {
            Event::Sliced { fraction, .. } => {
                let cut = fraction * exp(log_f(self.from[axis]) - top);
                let slice = trace(&|height| if height > cut { cut } else { f64::NAN });
                Some(Layer::Path(slice, Tone::Ink, Stroke::Bold).means("the slice: where f is above the cut"))
            }
            _ => None,
        };
        let is_under = move |at: Xy| {
            let height = heights.get((span.fraction(at[axis]) * (SAMPLES - 1) as f64).round() as usize);
            height.is_some_and(|&height| height > 0.02 && (0.0..height).contains(&((at[1 - axis] - base) / reach)))
        };
        let area = move |raster: Raster| raster.centres().map(|at| if is_under(at) { fill } else { 0.0 }).collect();
        [Layer::Shade(Field::new(area), WORKING).means(meaning)].into_iter().chain(cut).collect()
    }
}

/// The laws along the lines of the latest two moves: filled in slow motion, and otherwise in outline.
pub fn laws<'a>(story: &Story, camera: Camera, density: &dyn Density, window: Window) -> Vec<Mark<'a>> {
    let legs = legs(story, super::phase(story, camera));
    // The workings of a slice or a test would be lost among two curves.
    let is_shown = |&(age, leg): &(usize, &Leg)| age == 0 || matches!(leg.events[0], Event::Conditional { .. });
    let latest = legs.iter().filter(|leg| leg.axis < 2).rev().take(2).enumerate().filter(is_shown);
    let fill = |age: usize| if camera.is_slow() { [0.6, 0.3][age] } else { 0.0 };
    let laws: Vec<_> = latest.map(|(age, leg)| leg.law(density, window, fill(age))).collect();
    laws.into_iter().rev().flatten().collect()
}

/// The same in slow motion, and otherwise nothing.
pub fn profile<'a>(story: &Story, camera: Camera, density: &dyn Density, window: Window) -> Vec<Mark<'a>> {
    if camera.is_slow() { laws(story, camera, density, window) } else { Vec::new() }
}
