//! One moment of a show, whole: a run, how it is looked at, and any slide's words.

mod glossary;
mod key;

use std::sync::Arc;

use crate::{
    figure::{Line, Panel, Part, Phrase, Priority, Slot, Styled, Tone, number},
    framework::{About, Camera},
    lesson::{Beat, Figures, Lesson, Place},
    render::layout::{Alphabet, least_height},
    run::{Run, Score, Speed},
};

/// A place in a lesson.
#[derive(Clone)]
pub struct Cue {
    /// The lesson.
    pub lesson: Arc<Lesson>,
    /// The beat being shown.
    pub place: Place,
}

impl Cue {
    /// The beat being shown.
    pub fn beat(&self) -> &Beat {
        self.lesson.beat(self.place)
    }
}

/// All that a picture shows. It is cheap to clone, and can be drawn or saved on any thread.
#[derive(Clone)]
pub struct Stage {
    /// What is being played.
    pub score: Arc<Score>,
    /// The state shown.
    pub run: Arc<Run>,
    /// How it is looked at.
    pub camera: Camera,
    /// How fast it plays.
    pub speed: Speed,
    /// The place in a lesson, if one is being given.
    pub cue: Option<Cue>,
}

impl Stage {
    /// A beat's run at step 0.
    pub fn start_of(cue: Cue) -> anyhow::Result<Self> {
        let Beat { score, camera, speed, .. } = cue.beat().clone();
        Ok(Self { run: Arc::new(score.start()?), score, camera, speed, cue: Some(cue) })
    }

    /// The end of a beat.
    pub fn after(cue: Cue) -> anyhow::Result<Self> {
        let (end, mut stage) = (cue.beat().to, Self::start_of(cue)?);
        Arc::make_mut(&mut stage.run).advance_to(end, &stage.score);
        Ok(stage)
    }

    /// The scene's description.
    pub fn about(&self) -> &'static About {
        &self.score.setup.entry.about
    }

    /// The slide's title, or else the scene's.
    pub fn title(&self) -> &str {
        self.cue.as_ref().map_or(self.run.scene.title(), |cue| &cue.lesson.slides[cue.place.slide].title)
    }

    /// Whether the run is no longer the one that the slide's words describe.
    pub fn is_off_script(&self) -> bool {
        self.cue.as_ref().is_some_and(|cue| !cue.beat().score.agrees_with(&self.score, self.run.step))
    }

    /// The run's figures, for captions.
    pub fn figures(&self) -> Figures {
        Figures::of(&self.run.report(&self.score))
    }

    /// The slide's words as they stand now; empty outside a lesson.
    pub fn caption(&self) -> Phrase {
        let Some(beat) = self.cue.as_ref().map(Cue::beat) else { return Phrase::default() };
        let words = words(beat, &self.figures(), self.run.step >= beat.to && !self.is_off_script());
        if self.is_off_script() { words.tone(Tone::Faint) } else { words }
    }

    /// The whole picture for a screen this wide: heading, words and scene.
    pub fn panel(&self, width: u16, alphabet: Alphabet) -> Panel<'_> {
        Panel::rows(self.slots(Phrase::default(), width, alphabet))
    }

    /// The rows of the picture, with `status` beside the step in the heading.
    pub fn slots(&self, status: Phrase, width: u16, alphabet: Alphabet) -> Vec<Slot<'_>> {
        let picture = self.run.scene.picture(self.camera).slot().at_least(1).weight(1).priority(Priority::Essential);
        let heading = self.heading(status).slot().priority(Priority::Essential);
        vec![heading, self.words(width, alphabet).priority(Priority::High), Slot::gap(), picture]
    }

    /// The caption, or else the view's own sentence. It stands on top, where heads do not hide it.
    fn words(&self, width: u16, alphabet: Alphabet) -> Slot<'static> {
        let Some(cue) = &self.cue else { return Panel::paragraph(self.run.scene.sentence(self.camera)).slot() };
        // The caption keeps the height of the slide's longest, so that the picture never jumps.
        let figures = self.figures();
        let beats = cue.lesson.slides[cue.place.slide].beats.iter();
        let variants = beats.flat_map(|beat| [false, true].map(|answered| words(beat, &figures, answered)));
        // Figures grow as the run goes on, so a little is kept in hand.
        let rows = |words| least_height(&Panel::paragraph(words), width.saturating_sub(4).max(1), alphabet);
        Panel::paragraph(self.caption()).slot().exactly(variants.map(rows).max().unwrap_or(0))
    }

    fn heading(&self, status: Phrase) -> Panel<'static> {
        let (title, has_numbers) = (self.title().bold(), self.camera.shows(Part::Numbers));
        // A slide's words say what is being run, for as long as it is their run.
        let is_told = self.cue.is_some() && !self.is_off_script() && !has_numbers;
        let subjects = self.run.scene.subject().0;
        let longest = if has_numbers { 0 } else { subjects.len().saturating_sub(usize::from(!is_told)) };
        let subjects = subjects.into_iter().skip(longest).map(|subject| title.clone() + "   " + subject.muted());
        let seed = if is_told { String::new() } else { format!("  seed {}", self.score.seed) }.muted();
        let step = number::count(self.run.step).bold();
        let counted = format!("{} ", self.about().unit).muted() + step.clone() + seed.clone();
        let right = (status + counted.clone()).or(counted).or(step.clone() + seed).or(step);
        // The numbers matter more than the title, so it is the title that gives way.
        Panel::Ends(subjects.chain([title.clone(), Phrase::default()]).collect::<Line>(), right)
    }
}

/// A beat's caption, over its question or the answer.
fn words(beat: &Beat, figures: &Figures, answered: bool) -> Phrase {
    let (label, tone, text) = match answered && !beat.answer.is_empty() {
        true => ("▸ ", Tone::Accept, &beat.answer),
        false => ("Predict: ", Tone::Warn, &beat.ask),
    };
    let caption = figures.fill(&beat.caption);
    match (beat.caption.is_empty(), text.is_empty()) {
        (_, true) => caption,
        (alone, false) => {
            caption + if alone { "" } else { "\n" } + label.tone(tone).bold() + figures.fill(text).tone(tone)
        }
    }
}
