//! One proposal and its verdict, after whatever prelude shaped the proposal.

use super::{Act, JUDGED, along, attempt, metropolis_hastings, said, untested};
use crate::{
    figure::{Fill, Glyph, Layer, Line, Stroke, Styled, Tone, number},
    geometry::{Xy, ellipse},
    math::hypot,
    sampler::{Event, Outline, Story},
};

/// The phase at which a prelude is over, and the one at which the proposal is in place.
const PREPARED: f64 = 0.3;
const PROPOSED: f64 = 0.55;

/// Whether something is acted out before the proposal sets off.
pub fn has_prelude(story: &Story) -> bool {
    !matches!(story.events.first(), None | Some(Event::Proposed { .. } | Event::Learnt { .. }))
}

pub fn act(story: &Story, phase: f64, slow: bool) -> Act {
    let (from, judged) = (story.from, phase >= JUDGED);
    let mut act = Act { here: if judged { story.to } else { from }, ..Act::default() };
    let proposed = story.events.iter().find_map(|event| match *event {
        Event::Proposed { at, outline } => Some((at, outline)),
        _ => None,
    });
    let (Some((at, outline)), Some(test)) = (proposed, story.test()) else {
        act.layers.push(Layer::Marker(if judged { from } else { story.to }, Glyph::Ring, Tone::Muted));
        act.rows = vec!["drawn straight from f".muted().or("drawn from f".muted()), Line::default(), untested()];
        return act;
    };
    let start = if has_prelude(story) { PREPARED } else { 0.0 };
    let (prelude, flight) = (phase / PREPARED, (phase - start) / (PROPOSED - start));

    // The ellipse is the point of a sampler that learns or fits it, so there it stays.
    let lasting = story.events.iter().any(|event| matches!(event, Event::Learnt { .. } | Event::Fitted { .. }));
    if let Some(Outline { centre, covariance }) = outline.filter(|_| lasting || slow && !judged) {
        let (tone, stroke) = if lasting { (Tone::Warn, Stroke::Solid) } else { (Tone::Muted, Stroke::Dashed) };
        act.layers.push(Layer::Path(ellipse(centre, covariance, 2.0), tone, stroke));
    }
    // The random part of the move may set off from somewhere other than the present state.
    let mut origin = from;
    for event in &story.events {
        let caption = match *event {
            Event::Learnt { draws } => {
                let draws = number::counted(draws as usize, "draw");
                said([
                    format!("the ellipse is learnt from {draws}"),
                    format!("learnt from {draws}"),
                    "a learnt ellipse".into(),
                ])
            }
            Event::Drifted { to } => {
                origin = to;
                act.layers.push(Layer::Arrow(from, along(from, to, prelude), Tone::Warn));
                let by = pair([to[0] - from[0], to[1] - from[1]]);
                said([format!("drift ½ε²∇log f = {by}, then noise"), format!("drift {by}"), "drift, then noise".into()])
            }
            Event::Fitted { hill } => {
                origin = outline.map_or(from, |outline| outline.centre);
                act.layers.push(Layer::Arrow(from, along(from, origin, prelude), Tone::Warn));
                match hill {
                    true => said([
                        "the Hessian sees a hill, and aims towards its top",
                        "the Hessian sees a hill",
                        "Hessian: a hill",
                    ]),
                    false => said([
                        "the Hessian sees no hill here, so it steps warily",
                        "the Hessian sees no hill",
                        "Hessian: no hill",
                    ]),
                }
            }
            Event::Flipped { drawn, uphill, chances } => {
                origin = drawn;
                act.layers.extend(blind_step(from, drawn, uphill, prelude));
                flips(from, [drawn, at], chances, flight > 0.0)
            }
            Event::Differenced { ref archive, pair: [tail, head], factor } => {
                act.layers.push(Layer::Points(archive.clone(), Tone::Muted, Fill::Solid));
                act.layers.push(Layer::Arrow(tail, along(tail, head, prelude), Tone::Warn));
                let factor = number::plain((100.0 * factor).round() / 100.0);
                said([
                    format!("step = {factor} × the arrow between two past states"),
                    format!("step = {factor} × past arrow"),
                    format!("{factor} × the arrow"),
                ])
            }
            Event::Stretched { ref others, partner, factor } => {
                act.layers.push(Layer::Path(vec![partner, along(partner, from, prelude)], Tone::Warn, Stroke::Dashed));
                act.layers.extend(others.iter().map(|&other| Layer::Marker(other, Glyph::Disc, Tone::Muted)));
                act.layers.push(Layer::Marker(partner, Glyph::Triangle, Tone::Warn));
                let z = number::significant(factor, 3);
                said([
                    format!("the distance from ▲ is multiplied by z = {z}"),
                    format!("distance from ▲ × {z}"),
                    format!("from ▲, × {z}"),
                ])
            }
            Event::Redrawn { at } => {
                act.layers.extend(attempt(from, at, 1.0, Some(false)));
                said(["outside the support: wrongly drawn again", "outside: drawn again", "outside: redrawn"])
            }
            _ => continue,
        };
        act.caption = Some(caption);
    }
    if judged {
        act.layers.extend(attempt(from, at, 1.0, Some(test.accepted)));
    } else if flight >= 0.0 {
        act.layers.extend(attempt(origin, at, flight, None));
    }
    if flight >= 0.0 {
        act.rows = metropolis_hastings(test, phase);
    }
    act
}

fn pair(vector: Xy) -> String {
    let [x, y] = vector.map(|entry| number::significant(entry, 2));
    format!("({x}, {y})")
}

/// Barker's step as it was drawn, beside an arrow of the same length that points uphill.
fn blind_step(from: Xy, drawn: Xy, uphill: Xy, share: f64) -> [Layer<'static>; 3] {
    let scale = hypot(drawn[0] - from[0], drawn[1] - from[1]) / hypot(uphill[0], uphill[1]);
    let tip = along(from, drawn, share);
    [
        Layer::Arrow(from, [0, 1].map(|axis| from[axis] + scale * uphill[axis]), Tone::Warn),
        Layer::Path(vec![from, tip], Tone::Muted, Stroke::Dashed),
        Layer::Marker(tip, Glyph::Ring, Tone::Muted),
    ]
}

/// What became of each sign of Barker's step, and the chance that it had.
fn flips(from: Xy, [drawn, proposed]: [Xy; 2], chances: Xy, decided: bool) -> Line {
    if !decided {
        return said(["a blind step; the arrow points uphill", "a blind step; → uphill", "a blind step"]);
    }
    let [(x, x_chance), (y, y_chance)] = [0, 1].map(|axis| {
        let kept = (drawn[axis] > from[axis]) == (proposed[axis] > from[axis]);
        let (fate, chance) = if kept { ("kept", chances[axis]) } else { ("flipped", 1.0 - chances[axis]) };
        (fate, number::fixed(100.0 * chance, 0))
    });
    said([
        format!("x {x} (chance {x_chance}%), y {y} ({y_chance}%)"),
        format!("x {x} {x_chance}%, y {y} {y_chance}%"),
        format!("x {x} y {y}"),
    ])
}
