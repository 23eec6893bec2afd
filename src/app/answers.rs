//! The choices that the audience has made in this sitting.

use std::collections::BTreeMap;

use crate::{lesson::Place, stage::Cue};

/// For each lesson by name, the index of the choice made at each question.
#[derive(Clone, Default)]
pub struct Answers(BTreeMap<String, BTreeMap<Place, usize>>);

/// The place of the beat that put the question which stands at a cue.
fn question(cue: &Cue) -> Place {
    Place { beat: cue.beat().asked_at, ..cue.place }
}

impl Answers {
    pub fn give(&mut self, cue: &Cue, choice: usize) {
        self.0.entry(cue.lesson.source.name()).or_default().insert(question(cue), choice);
    }

    pub fn chosen(&self, cue: &Cue) -> Option<usize> {
        self.0.get(&cue.lesson.source.name())?.get(&question(cue)).copied()
    }

    /// Whether the lesson may go no further until a choice is made.
    pub fn is_owed(&self, cue: &Cue) -> bool {
        let beat = cue.beat();
        cue.lesson.must_answer && !beat.choices.is_empty() && !beat.reveals && self.chosen(cue).is_none()
    }

    /// Whether it is too late to choose again, as the run is already giving the answer away.
    pub fn is_final(&self, cue: &Cue) -> bool {
        cue.lesson.must_answer && cue.beat().reveals && self.chosen(cue).is_some()
    }

    /// Forgets those of a lesson whose questions may have changed.
    pub fn forget(&mut self, cue: &Cue) {
        self.0.remove(&cue.lesson.source.name());
    }

    /// How many of the choices made in a lesson were right, and how many were made.
    pub fn tally(&self, cue: &Cue) -> (usize, usize) {
        let Some(given) = self.0.get(&cue.lesson.source.name()) else { return (0, 0) };
        let is_right = |(place, &index): (&Place, &usize)| {
            Some(cue.lesson.slides.get(place.slide)?.beats.get(place.beat)?.choices.get(index)?.right)
        };
        (given.iter().filter(|&answer| is_right(answer) == Some(true)).count(), given.len())
    }
}
