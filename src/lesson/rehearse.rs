//! Finding a lesson's mistakes before the hall does.

use std::sync::Arc;

use super::{Beat, Figures, Lesson, Mistake};
use crate::run::{Run, Score};

impl Beat {
    fn texts(&self) -> [(&'static str, &str); 3] {
        [("caption", &self.caption), ("ask", &self.ask), ("answer", &self.answer)]
    }

    /// Whether `run`, a state of the score `played`, is also a state of this beat's score on the way to it.
    pub fn continues(&self, played: &Score, run: &Run) -> bool {
        run.step <= self.from && self.score.agrees_with(played, run.step)
    }
}

impl Lesson {
    /// Opens every beat's scene, and checks the lanes and figures that it names. Nothing is run.
    pub fn inspect(&self) -> Result<(), Mistake> {
        self.each_beat(|_, _| Ok(()))
    }

    /// Plays every beat to its end, and checks that its figures are defined and its claims hold there.
    pub fn rehearse(&self) -> Result<(), Mistake> {
        self.each_beat(|beat, run| {
            run.advance_to(beat.to, &beat.score);
            let figures = Figures::of(&run.report(&beat.score));
            beat.texts()
                .into_iter()
                .try_for_each(|(key, text)| figures.substitute(text).map(drop).map_err(|why| (key, why)))?;
            beat.claims.iter().try_for_each(|claim| figures.check_claim(claim).map_err(|why| ("claims", why)))
        })
    }

    fn each_beat(&self, check: impl Fn(&Beat, &mut Run) -> Result<(), (&'static str, String)>) -> Result<(), Mistake> {
        let mut playing: Option<(Arc<Score>, Run)> = None;
        for place in self.places() {
            let (beat, slide) = (self.beat(place), &self.slides[place.slide]);
            let wrong = |(key, why): (&str, String)| Mistake {
                file: self.source.name(),
                line: beat.lines.get(key).copied().unwrap_or(1),
                message: format!("{key}: {why}"),
            };
            let mut run = match playing.take().filter(|(score, run)| beat.continues(score, run)) {
                Some((_, run)) => run,
                None => beat.score.start().map_err(|error| wrong(("settings", format!("{error:#}"))))?,
            };
            if beat.camera.focus >= run.scene.lanes().len() {
                return Err(wrong(("lane", format!("choose from 1 to {}, or 0 for all", run.scene.lanes().len()))));
            }
            check(beat, &mut run).map_err(wrong)?;
            let figures = Figures::of(&run.report(&beat.score));
            let claims = beat.claims.iter().map(|claim| ("claims", &claim[..]));
            let texts = beat.texts().into_iter().chain([("more", &slide.more[..]), ("try", &slide.exercise[..])]);
            texts
                .chain(claims)
                .try_for_each(|(key, text)| figures.check_names(text).map_err(|why| wrong((key, why))))?;
            playing = Some((beat.score.clone(), run));
        }
        Ok(())
    }
}
