//! A picture with only some of its parts.

use super::{Line, Panel, Part, Parts, Phrase, Slot, Ticks, Tone};

impl Parts {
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
