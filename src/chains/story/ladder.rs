//! Parallel tempering: the cold chain's own move, and then the swaps along the ladder.

use super::{Act, JUDGED, WORKING, along, said, trial::brief_test};
use crate::{
    figure::{Glyph, Layer, Stroke, Tone, number},
    sampler::{Event, Role, Rung, Story, Test},
};

/// The phase at which the cold chain's move is judged, and the one at which swaps are offered.
const WALKED: f64 = 0.42;
const OFFERED: f64 = 0.55;

pub fn act(story: &Story, phase: f64, act: &mut Act) {
    let [Event::Proposed { at, .. }, Event::Tested(walk), ..] = story.events[..] else { return };
    let (mut rungs, mut swaps): (&[Rung], Vec<(usize, Test)>) = Default::default();
    for event in &story.events {
        match *event {
            Event::Ladder { rungs: ref ladder } => rungs = ladder,
            Event::Swap { colder, test } if phase >= OFFERED => swaps.push((colder, test)),
            _ => {}
        }
    }
    let (walked, judged) = (phase >= WALKED, phase >= JUDGED);
    act.cue(Role::Propose, "");
    act.trial(walk, JUDGED * phase / WALKED);
    act.rows.push(brief_test(["cold walk:", "walk"], walk, walked));
    if phase < OFFERED {
        act.attempt(story.from, at, 2.0 * phase / WALKED, walked.then_some(walk.accepted));
    } else {
        let made = swaps.iter().filter(|(_, test)| test.accepted).count();
        act.cue(Role::Swap, if judged { format!("{made} of {}", swaps.len()) } else { "?".into() });
        act.odds = None;
    }

    let mut places: Vec<_> = rungs.iter().map(|rung| rung.at).collect();
    let heat = |rung: usize| number::compact(rungs[rung].temperature);
    for &(colder, test) in &swaps {
        let [cold, hot] = [rungs[colder].at, rungs[colder + 1].at];
        let dashes = |tone| Layer::Path(vec![cold, hot], tone, Stroke::Dashed);
        match (judged, test.accepted) {
            _ if !act.slow && (colder > 0 || !test.accepted) => {}
            (false, _) => act.mark(dashes(WORKING), "two chains that are offered a swap"),
            (true, true) => act.line([cold, hot], Tone::Accept, "two chains that swapped places"),
            (true, false) => act.mark(dashes(Tone::Reject), "a swap that was rejected"),
        }
        if test.accepted {
            let share = (phase - JUDGED) / 0.2;
            (places[colder], places[colder + 1]) = (along(cold, hot, share), along(hot, cold, share));
        }
        let pair = format!("{}↔{}", colder + 1, colder + 2);
        let heats = format!("swap {pair} (T {}, {}):", heat(colder), heat(colder + 1));
        act.rows.push(brief_test([&heats, &format!("swap {pair}")], test, judged));
    }
    for &place in places.iter().skip(1) {
        let chain = match act.slow {
            true => Layer::Discs(vec![(place, 2.9)], WORKING),
            false => Layer::Marker(place, Glyph::Disc, WORKING),
        };
        act.mark(chain, "a hotter chain");
    }
    act.names.extend(places.iter().skip(1).take(5).map(|&place| (place, "hot")));
    act.here = places.first().copied().filter(|_| walked).unwrap_or(story.from);
    act.caption = Some(match phase >= OFFERED {
        false => said(["every chain walks: ● is cold, and the others hotter", "all walk; ● is cold"]),
        true => {
            said(["neighbours on the ladder offer to swap places", "neighbours offer to swap", "swaps are offered"])
        }
    });
}
