//! The named parts of a picture, and the picture with only some of them.

use super::{Line, Panel, Phrase, Slot, Ticks, Tone};

/// A part of a picture that can be left out. Its name, in kebab case, is what a lesson calls it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr, strum::VariantArray)]
#[strum(serialize_all = "kebab-case")]
pub enum Part {
    /// The space that the draws move in.
    Map,
    /// Draws against time.
    Traces,
    /// Draws in bars, under their law.
    Histogram,
    /// Any other quantity against another, such as an error against the steps taken.
    Curve,
    /// The share of proposals accepted.
    Acceptance,
    /// What a run is worth in independent draws.
    Worth,
    /// Estimates, with their intervals.
    Estimates,
    /// The sums of one step.
    Arithmetic,
    /// The plots of a second variable, where those of the first make the same point.
    Second,
    /// The row that says what is amiss with a sampler.
    Warnings,
    /// Every mark and word in the tone of an exact answer, or of a miss.
    Truth,
    /// The full numbers, which the plain picture leaves out.
    Numbers,
    /// The mark on the lane that keys act on.
    Focus,
}

impl Part {
    /// Those that are panels, and not marks or digits within one.
    pub fn panels() -> impl Iterator<Item = Self> {
        let all = <Self as strum::VariantArray>::VARIANTS.iter().copied();
        all.filter(|part| !matches!(part, Self::Truth | Self::Numbers | Self::Focus))
    }
}

/// The parts on show. By default they are those of the plain picture: all but the numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Parts(u32);

impl Default for Parts {
    fn default() -> Self {
        Self(u32::MAX).with(Part::Numbers, false)
    }
}

impl Parts {
    /// Whether a part is among them.
    pub fn has(self, part: Part) -> bool {
        self.0 & 1 << part as u32 != 0
    }

    /// With a part shown or hidden.
    pub fn with(self, part: Part, is_shown: bool) -> Self {
        Self(self.0 & !(1 << part as u32) | u32::from(is_shown) << part as u32)
    }

    fn allows(self, tone: Tone) -> bool {
        self.has(Part::Truth) || !matches!(tone, Tone::Truth | Tone::Miss)
    }

    fn censor(self, phrase: &mut Phrase) {
        phrase.0.retain(|span| self.allows(span.tone));
    }

    fn censor_line(self, line: &mut Line) {
        line.0.iter_mut().for_each(|phrase| self.censor(phrase));
    }
}

impl Panel<'_> {
    /// Leaves out all but these parts. Whatever belongs to no part stays.
    pub fn keep(&mut self, parts: Parts) {
        match self {
            Self::Plot(plot) => {
                plot.layers.retain(|layer| layer.tone().is_none_or(|tone| parts.allows(tone)));
                plot.key.retain(|entry| parts.allows(entry.tone));
                if let Ticks::Rows(names) = &mut plot.y.ticks {
                    names.iter_mut().for_each(|name| parts.censor(name));
                }
                plot.title.iter_mut().for_each(|title| parts.censor_line(title));
            }
            Self::Lines(lines) => lines.iter_mut().for_each(|line| parts.censor_line(line)),
            Self::Ends(left, right) => [left, right].into_iter().for_each(|line| parts.censor_line(line)),
            Self::Paragraph(text) => parts.censor(text),
            Self::Table(table) => table.rows.iter_mut().flatten().for_each(|cell| parts.censor(cell)),
            Self::Stack(_, slots) => slots.retain_mut(|Slot { panel, part, .. }| {
                panel.keep(parts);
                part.is_none_or(|part| parts.has(part)) && !matches!(panel, Self::Stack(_, slots) if slots.is_empty())
            }),
            Self::Lanes(cards) => cards.iter_mut().for_each(|card| {
                parts.censor_line(&mut card.headline);
                card.body.keep(parts);
            }),
            Self::Either(_, choices) => choices.iter_mut().for_each(|panel| panel.keep(parts)),
            Self::Lit(panel) => panel.keep(parts),
        }
    }
}
