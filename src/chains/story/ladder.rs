//! Parallel tempering: the cold chain's own move, and then the swaps along the ladder.

use super::{Act, JUDGED, along, attempt, brief_test, said};
use crate::{
    figure::{Anchor, Glyph, Layer, Stroke, Tone, number},
    sampler::{Event, Rung, Story, Test},
};

/// The phase at which the cold chain's move is judged, and the one at which swaps are offered.
const WALKED: f64 = 0.3;
const OFFERED: f64 = 0.45;

pub fn act(story: &Story, phase: f64, slow: bool) -> Act {
    let mut act = Act { here: story.from, ..Act::default() };
    let [Event::Proposed { at, .. }, Event::Tested(walk), ..] = story.events[..] else { return act };
    let (mut rungs, mut swaps): (&[Rung], Vec<(usize, Test)>) = Default::default();
    for event in &story.events {
        match *event {
            Event::Ladder { rungs: ref ladder } => rungs = ladder,
            Event::Swap { colder, test } if phase >= OFFERED => swaps.push((colder, test)),
            _ => {}
        }
    }
    let (walked, judged) = (phase >= WALKED, phase >= JUDGED);
    act.layers.extend(attempt(story.from, at, 2.0 * phase / WALKED, walked.then_some(walk.accepted)));
    act.rows.push(brief_test(["cold walk:", "walk"], walk, walked));

    let mut places: Vec<_> = rungs.iter().map(|rung| rung.at).collect();
    let heat = |rung: usize| number::compact(rungs[rung].temperature);
    for &(colder, test) in &swaps {
        let [cold, hot] = [rungs[colder].at, rungs[colder + 1].at];
        let (tone, stroke) = match (judged, test.accepted) {
            (false, _) => (Tone::Warn, Stroke::Dashed),
            (true, true) => (Tone::Accept, Stroke::Solid),
            (true, false) => (Tone::Reject, Stroke::Dashed),
        };
        act.layers.extend((slow || colder == 0 && test.accepted).then(|| Layer::Path(vec![cold, hot], tone, stroke)));
        if test.accepted {
            let share = (phase - JUDGED) / 0.2;
            (places[colder], places[colder + 1]) = (along(cold, hot, share), along(hot, cold, share));
        }
        let pair = format!("{}↔{}", colder + 1, colder + 2);
        let heats = format!("swap {pair} (T {}, {}):", heat(colder), heat(colder + 1));
        act.rows.push(brief_test([&heats, &format!("swap {pair}")], test, judged));
    }
    // One digit a rung, since longer labels would run together into numbers that nobody wrote.
    act.layers.extend(places.iter().zip(1..).skip(1).map(|(&place, rung)| match slow && rungs.len() < 10 {
        true => Layer::Label(place, rung.to_string(), Tone::Warn, Anchor::Middle),
        false => Layer::Marker(place, Glyph::Triangle, Tone::Warn),
    }));
    act.here = places.first().copied().filter(|_| walked).unwrap_or(story.from);
    act.caption = Some(match phase >= OFFERED {
        false => said(["every chain walks: ● is cold, and the others hotter", "all walk; ● is cold"]),
        true => {
            said(["neighbours on the ladder offer to swap places", "neighbours offer to swap", "swaps are offered"])
        }
    });
    act
}
