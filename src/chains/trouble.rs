//! What is amiss with a sampler itself, as opposed to one estimate.

use crate::{
    figure::{Line, Panel, Part, Priority, Slot, Styled, Tone, number},
    sampler::{EvalCounts, Spec},
    stats::Doubt,
};

/// The warning for a sampler that is wrong on purpose.
pub fn mistake(spec: &Spec) -> Option<String> {
    spec.mistake().map(|mistake| format!("deliberately wrong: {mistake}"))
}

/// The doubt that a sampler which has done this work casts on all of its estimates.
pub fn doubt(spec: &Spec, counts: EvalCounts) -> Option<Doubt> {
    (counts.divergences > 0).then_some(Doubt::Divergences).or(spec.mistake().map(|_| Doubt::WrongSampler))
}

/// The troubles of a sampler that has done this work.
pub fn of(spec: &Spec, EvalCounts { divergences, undefined, .. }: EvalCounts) -> Vec<String> {
    let count = |count: u64| (count > 0).then(|| number::count(count));
    let troubles = [
        mistake(spec),
        count(divergences).map(|count| format!("{count} diverged: part of the target may be missed")),
        count(undefined).map(|count| format!("{count} undefined: proposals where f is not a number are rejected")),
    ];
    troubles.into_iter().flatten().collect()
}

/// A row for the first of a lane's troubles, in every lane if any has one, so that they line up.
pub fn row<'a>(spec: &Spec, own: &[String], mut all: impl Iterator<Item = Vec<String>>) -> Option<Slot<'a>> {
    let line = own.first().map_or_else(Line::default, |trouble| {
        let brief = trouble.split(':').next().unwrap_or_default().to_owned();
        let option = spec.mistaken_option().map(|option| format!("⚠ {brief}: {option}"));
        let least = if option.is_some() { "⚠ wrong".to_owned() } else { brief.clone() };
        [Some(format!("⚠ {trouble}")), option, Some(format!("⚠ {brief}")), Some(least)]
            .into_iter()
            .flatten()
            .map(|words| words.tone(Tone::Warn))
            .collect()
    });
    all.any(|troubles| !troubles.is_empty())
        .then(|| Panel::line(line).slot().priority(Priority::Essential).part(Part::Warnings))
}
