//! The words under and over a lane's plots.

use super::{Ground, Lane, story};
use crate::{
    figure::{Line, Panel, Phrase, Priority, Slot, Styled, Tone, number},
    framework::Camera,
    plots::readout,
};

/// What the proposal is.
pub fn proposal(lane: &Lane) -> Line {
    lane.lead().chain.wordings().into_iter().map(Styled::muted).collect()
}

/// What the proposal is or, in slow motion, what the sampler is doing at this moment.
pub fn narration(lane: &Lane, camera: Camera) -> Line {
    let story = lane.lead().story.as_ref().filter(|_| camera.is_slow());
    story.and_then(|story| story::caption(story, camera)).unwrap_or_else(|| proposal(lane))
}

/// The share of steps accepted or, for a sampler that has no test, the share that moved.
pub fn acceptance(lane: &Lane) -> Line {
    match lane.acceptance().filter(|_| !lane.spec().acceptance_is_meaningful()) {
        Some(share) => (number::percent(share).bold() + " moved".muted()).or(number::percent(share).bold()),
        None => readout::acceptance(lane.acceptance()),
    }
}

/// A row that says what is amiss with a lane, in every lane if any needs it, so that they line up.
pub fn trouble<'a>(lane: &Lane, lanes: &[Lane]) -> Option<Slot<'a>> {
    super::trouble::row(lane.spec(), &lane.troubles(), lanes.iter().map(Lane::troubles))
}

/// Each estimate in a row.
pub fn estimates(lane: &Lane) -> Vec<Line> {
    let named = lane.ground.estimands.iter().zip(lane.estimates());
    named.map(|(estimand, estimate)| readout::mean(&estimand.name, estimate)).collect()
}

/// The work done, and the effective draws that it bought.
pub fn cost(lane: &Lane) -> Line {
    let [densities, gradients] = lane.evaluations().map(|count| number::compact(count as f64));
    // A gradient sampler evaluates the density alone only at its start.
    let work = if gradients == "0" { format!("{densities} f") } else { format!("{gradients} ∇f") };
    let Some(efficiency) = lane.efficiency() else { return format!("evaluations: {work}").muted().or(work.muted()) };
    let efficiency = number::significant(efficiency, 2);
    format!("evaluations: {work}; ESS {efficiency} per 1,000")
        .muted()
        .or(format!("{work}; ESS {efficiency} per 1,000").muted())
        .or(format!("{work}; ESS {efficiency}/1k").muted())
        .or(format!("ESS {efficiency} per 1,000").muted())
}

/// The latest step's arithmetic, which displaces other rows in slow motion.
pub fn arithmetic<'a>(lane: &Lane, camera: Camera) -> Option<Slot<'a>> {
    let lines = story::arithmetic(lane.lead().story.as_ref(), camera);
    camera.is_slow().then(|| Panel::Lines(lines).slot().priority(Priority::High))
}

/// The exact answers, or why one is withheld.
pub fn exact(ground: &Ground) -> Line {
    let answers = ground.estimands.iter().fold(Phrase::default(), |answers, estimand| {
        let truth = estimand.truth.map_or_else(|_| "?".to_owned(), |truth| number::fixed_or_small(truth, 4));
        answers + format!("  E[{}] = ", estimand.name).tone(Tone::Truth) + truth.tone(Tone::Truth).bold()
    });
    let answers = "▸ exact".tone(Tone::Truth) + answers;
    match ground.estimands.iter().find_map(|estimand| estimand.truth.err()) {
        Some(reason) => (answers.clone() + format!("  withheld: {reason}").tone(Tone::Warn))
            .or(format!("exact answer withheld: {reason}").tone(Tone::Warn)),
        None => (answers.clone() + format!("  on {}", ground.target.name()).muted()).or(answers),
    }
}

/// The target's formula, or its name where that is too long.
pub fn subject(ground: &Ground) -> Line {
    ground.target.formula().or(ground.target.name())
}

/// What the marks of a scatter mean.
pub fn legend() -> Line {
    let marks = Phrase::from("●") + " now  ".muted() + "✗".tone(Tone::Reject) + " rejected".muted();
    (marks.clone() + "  N₀ burn-in  % accepted  ± 95% interval".muted())
        .or(marks.clone() + "  ± 95% interval".muted())
        .or(marks)
}
