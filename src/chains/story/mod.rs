//! One step acted out: its marks on the map, what is happening in words, and its arithmetic.
//!
//! Each file here acts out one family of mechanisms, from a [`Story`] and how far along it is.

mod axes;
mod ladder;
mod path;
mod proposal;
#[cfg(test)]
mod tests;

pub use axes::profile;
pub use path::energy;

use crate::{
    figure::{Glyph, Layer, Line, Phrase, Stroke, Styled, Tone, number},
    framework::Camera,
    geometry::Xy,
    sampler::{Event, Story, Test},
};

/// The rows of arithmetic, the same for every sampler so that lanes line up.
const ROWS: usize = 3;
/// The phase at which the verdict falls.
const JUDGED: f64 = 0.75;

/// One moment of a step.
#[derive(Default)]
struct Act {
    layers: Vec<Layer<'static>>,
    /// Where the chain is shown.
    here: Xy,
    /// What is happening, where there is more to say than the sampler's usual line.
    caption: Option<Line>,
    rows: Vec<Line>,
}

enum Family {
    Proposal,
    Axes,
    Path,
    Ladder,
}

fn family(story: &Story) -> Family {
    let family = |event: &Event| match event {
        Event::Conditional { .. } | Event::Sliced { .. } | Event::Singled { .. } => Some(Family::Axes),
        Event::Launched { .. } => Some(Family::Path),
        Event::Ladder { .. } => Some(Family::Ladder),
        _ => None,
    };
    story.events.iter().find_map(family).unwrap_or(Family::Proposal)
}

fn act(story: &Story, camera: Camera) -> Act {
    match family(story) {
        Family::Proposal => proposal::act(story, camera.phase(), camera.is_slow()),
        Family::Axes => axes::act(story, camera.phase(), camera.is_slow()),
        Family::Path => path::act(story, camera.phase(), camera.is_slow()),
        Family::Ladder => ladder::act(story, camera.phase(), camera.is_slow()),
    }
}

/// How long a step takes to act out, where a proposal and its verdict take 1.
pub fn length(story: &Story) -> f64 {
    match family(story) {
        Family::Proposal if proposal::has_prelude(story) => 2.0,
        Family::Proposal => 1.0,
        Family::Axes if story.events.iter().any(|event| matches!(event, Event::Sliced { .. })) => 5.0,
        Family::Axes => 2.0,
        Family::Path | Family::Ladder => 3.0,
    }
}

/// The marks of a step, as far as it has been acted out.
pub fn layers<'a>(story: &Story, camera: Camera) -> Vec<Layer<'a>> {
    let Act { mut layers, here, .. } = act(story, camera);
    layers.push(Layer::Marker(here, Glyph::Disc, Tone::Ink));
    layers
}

/// What is happening at this moment of a step, if that is more than a proposal and its verdict.
pub fn caption(story: &Story, camera: Camera) -> Option<Line> {
    let caption = match story {
        Story { dropped: dropped @ 1.., .. } => {
            let dropped = number::counted(*dropped, "rejection");
            said([format!("{dropped} came first, and went uncounted"), format!("{dropped} dropped")])
        }
        Story { thinned: thinned @ 1.., .. } => {
            let thinned = number::counted(*thinned, "move");
            said([format!("{thinned} came first, and went unrecorded"), format!("{thinned} unkept")])
        }
        _ => act(story, camera).caption?,
    };
    let tuning = story.events.iter().find_map(|event| match event {
        Event::Tuning { done, of } => {
            Some(caption.0.first()?.clone() + format!("  (tuning, {} of {of})", done + 1).muted())
        }
        _ => None,
    });
    Some(tuning.into_iter().chain(caption.0).collect())
}

/// The arithmetic of a step, as far as it has been acted out.
pub fn arithmetic(story: Option<&Story>, camera: Camera) -> Vec<Line> {
    let mut rows = story.map_or_else(Vec::new, |story| act(story, camera).rows);
    rows.resize(ROWS, Line::default());
    rows
}

/// The rows of a Metropolis–Hastings test: the two ratios and α, and then u and the verdict.
pub fn metropolis_hastings(test: Test, phase: f64) -> Vec<Line> {
    let (f, q, alpha) = (ratio(test.f_ratio()), ratio(test.q_ratio()), ratio(test.alpha()));
    vec![
        ("f ratio ".muted() + f.clone() + "  q ratio ".muted() + q.clone())
            .or("f ratio ".muted() + f.clone() + " q ".muted() + q.clone())
            .or("f ".muted() + f + " q ".muted() + q),
        ("α = min(1, f × q) = ".muted() + alpha.clone()).or("α = ".muted() + alpha),
        verdict(test, phase >= JUDGED),
    ]
}

fn ratio(value: f64) -> Phrase {
    if value == 1.0 { "1".to_owned() } else { number::significant(value, 3) }.bold()
}

/// u against α, and what follows.
fn verdict(test: Test, judged: bool) -> Line {
    if !judged {
        return "u = ?".muted().into();
    }
    let u = number::significant(test.u(), 3).bold();
    let (sign, verdict) = (if test.accepted { "<" } else { ">" }, outcome(test, ["✓ accept", "✗ reject"]));
    ("u = ".muted() + u.clone() + format!(" {sign} α  ").muted() + verdict.clone())
        .or("u ".muted() + u + format!("{sign}α ").muted() + verdict)
}

fn outcome(test: Test, [accepted, rejected]: [&str; 2]) -> Phrase {
    if test.accepted { accepted.tone(Tone::Accept) } else { rejected.tone(Tone::Reject) }.bold()
}

/// A whole test in one row, for a step that makes several. Its name has a long form and a short.
fn brief_test([long, short]: [&str; 2], test: Test, judged: bool) -> Line {
    let figure = |value: f64| if value == 1.0 { "1".to_owned() } else { number::fixed(value, 2) }.bold();
    let row = |name: &str, with_u: bool, words: [&str; 2]| {
        let alpha = format!("{name} α ").muted() + figure(test.alpha());
        match (judged, with_u) {
            (false, _) => alpha + " u ?".muted(),
            (true, true) => alpha + " u ".muted() + figure(test.u()) + " " + outcome(test, words),
            (true, false) => alpha + " " + outcome(test, words),
        }
    };
    let (words, signs) = (["✓ accept", "✗ reject"], ["✓", "✗"]);
    Line(vec![row(long, true, words), row(long, true, signs), row(short, true, signs), row(short, false, signs)])
}

/// A move `from` one point to a proposal `at` another: on its way until `flight` is 1, or with its verdict.
fn attempt(from: Xy, at: Xy, flight: f64, accepted: Option<bool>) -> [Layer<'static>; 2] {
    let tip = along(from, at, flight);
    match accepted {
        None => [Layer::Path(vec![from, tip], Tone::Ink, Stroke::Solid), Layer::Marker(tip, Glyph::Ring, Tone::Ink)],
        Some(true) => {
            [Layer::Path(vec![from, at], Tone::Accept, Stroke::Solid), Layer::Marker(from, Glyph::Ring, Tone::Muted)]
        }
        Some(false) => {
            [Layer::Path(vec![from, at], Tone::Reject, Stroke::Dashed), Layer::Marker(at, Glyph::Cross, Tone::Reject)]
        }
    }
}

fn along(from: Xy, to: Xy, share: f64) -> Xy {
    if share >= 1.0 { to } else { [0, 1].map(|axis| from[axis] + share.max(0.0) * (to[axis] - from[axis])) }
}

/// A caption in several wordings, longest first.
fn said<const N: usize>(wordings: [impl Into<Phrase>; N]) -> Line {
    wordings.into_iter().map(Into::into).collect()
}

fn untested() -> Line {
    "no test: always accepted".tone(Tone::Accept).or("always accepted".tone(Tone::Accept))
}
