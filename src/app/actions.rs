//! What each action does.

use std::sync::Arc;

use anyhow::{Context, Result, anyhow, bail};

use super::{
    App, Effect,
    keys::Action,
    popup::{Popup, Purpose},
};
use crate::{
    figure::{Phrase, Styled, Tone},
    framework::{About, Camera, Change, Choice, Control, Entry, Input, Picker, Setup, values},
    lesson::{self, Place, Source},
    render::{Marks, Theme},
    run::{LAST_STEP, Score, Speed},
    scene,
    stage::Cue,
};

/// The index so many places on, round a circle of `count`.
fn cycled(index: usize, by: isize, count: usize) -> usize {
    (index as isize + by).rem_euclid(count.max(1) as isize) as usize
}

impl App {
    pub(super) fn entry(&self) -> &'static Entry {
        self.transport.score.setup.entry
    }

    pub(super) fn about(&self) -> &'static About {
        &self.entry().about
    }

    pub(super) fn act(&mut self, action: Action) -> Result<Option<Effect>> {
        if !action.applies(self.entry()) {
            bail!("that key does nothing in this scene; ? lists those that do");
        }
        let lanes = self.transport.shown.scene.lanes().len();
        match action {
            Action::Pause => self.transport.toggle(),
            Action::StepOn => self.transport.step_on(),
            Action::StepBack => self.transport.step_back(),
            Action::Faster(notches) => self.transport.set_speed(self.transport.speed.turned(notches)),
            Action::Restart => self.restart(self.transport.setup().clone(), self.transport.score.seed)?,
            Action::Reseed => {
                self.restart(self.transport.setup().clone(), self.transport.score.seed.wrapping_add(1))?
            }
            Action::Cancel if self.transport.progress().is_some() => self.transport.toggle(),
            Action::Cancel => {}
            Action::Solo(lane) if lane < lanes => self.camera = self.camera.on_lane(lane + 1),
            Action::Solo(lane) => bail!("there is no lane {}", lane + 1),
            Action::AllLanes => self.camera.solo = false,
            Action::Focus(by) => self.camera.focus = cycled(self.focus(), by, lanes),
            Action::View(by) => self.camera.view = cycled(self.camera.view, by, self.entry().views().len()),
            Action::Magnify(by) => {
                self.camera.magnification =
                    self.camera.magnification.saturating_add_signed(by).min(Camera::MOST_MAGNIFIED);
            }
            Action::RemoveLane => self.ask_scene(Input::RemoveLane)?,
            Action::Knob(knob, notches) => self.ask_scene(Input::Turned(knob, notches))?,
            Action::Pick(picker) => self.popup = Some(self.picker(picker)),
            Action::Menu => self.popup = Some(self.menu()),
            Action::GoTo => self.popup = Some(Popup::step_prompt(self.about().unit)),
            Action::TypeDensity => self.popup = Some(Popup::density_prompt(&self.transport.setup().table())),
            Action::TypeOptions => self.popup = Some(Popup::options_prompt(self.transport.setup())),
            Action::Explain => self.popup = Some(self.explanation()),
            Action::Help => self.popup = Some(Popup::help(self.entry(), self.can_suspend)),
            Action::Turn(by) => self.turn(by)?,
            Action::Reload => self.reload()?,
            Action::Marks => self.next_marks(),
            Action::Theme => self.look.theme = if self.look.theme == Theme::Dark { Theme::Light } else { Theme::Dark },
            Action::Blank => self.blanked = Some(std::mem::take(&mut self.transport.playing)),
            Action::Save => {
                self.notice = Some("saving this moment…".muted());
                return Ok(Some(Effect::Save(Box::new(self.stage()))));
            }
            Action::Repaint => return Ok(Some(Effect::Repaint)),
            Action::Suspend => return Ok(self.can_suspend.then_some(Effect::Suspend)),
            Action::Quit => return Ok(Some(Effect::Quit)),
        }
        Ok(None)
    }

    /// Acts on what was chosen or typed in a pop-up.
    pub(super) fn submit(&mut self, purpose: Purpose, text: String) -> Result<()> {
        match purpose {
            Purpose::Pick(picker) => {
                self.ask_scene(Input::Chosen(picker, text))?;
                if picker == Picker::NewLane {
                    self.camera.focus = self.transport.shown.scene.lanes().len() - 1;
                }
            }
            Purpose::Density => self.ask_scene(Input::Density(text))?,
            Purpose::LogDensity => self.ask_scene(Input::LogDensity(text))?,
            Purpose::Step => self.pause_at(values::count(0..=LAST_STEP)(&text).map_err(|why| anyhow!(why))?),
            Purpose::Options => {
                let setup = self.transport.setup();
                self.restart(setup.with(&setup.entry.read_settings(&text)?)?, self.transport.score.seed)?;
            }
            Purpose::Open => match scene::named(&text) {
                Ok(entry) => self.open(entry)?,
                Err(_) => {
                    let lesson = Arc::new(Source::find(text.as_ref())?.load()?);
                    self.show_beat(Cue { lesson, place: Place::default() })?;
                }
            },
        }
        Ok(())
    }

    pub(super) fn ask_scene(&mut self, input: Input) -> Result<()> {
        let before = self.transport.setup().clone();
        let is_knob = matches!(input, Input::Turned(..));
        match before.change(&input, &*self.transport.shown.scene, self.focus())? {
            Some(change) if is_knob && change.setup.table() == before.table() => {
                bail!("the knob turns no further")
            }
            Some(Change { setup, restarts: true }) => self.restart(setup, self.transport.score.seed),
            Some(Change { setup, restarts: false }) => self.transport.edit(setup),
            None => Ok(()),
        }
    }

    fn restart(&mut self, setup: Setup, seed: u64) -> Result<()> {
        self.transport.load(Score::new(setup, seed), 0)
    }

    fn open(&mut self, entry: &'static Entry) -> Result<()> {
        self.restart(entry.setup(&toml::Table::new())?, self.transport.score.seed)?;
        self.transport.play_to(LAST_STEP, Speed::PerSecond(entry.about.speed));
        (self.camera, self.cue) = (Camera::default(), None);
        Ok(())
    }

    /// The next beat of a lesson, or the next scene outside one.
    fn turn(&mut self, by: isize) -> Result<()> {
        let Some(Cue { lesson, place }) = self.cue.clone() else {
            let scenes: Vec<_> = scene::CATALOGUE.iter().filter(|entry| entry.stands_alone()).collect();
            let here = scenes.iter().position(|entry| entry.about.name == self.about().name).unwrap_or(0);
            return self.open(scenes[cycled(here, by, scenes.len())]);
        };
        match lesson.turn(place, by) {
            Some(place) => return self.show_beat(Cue { lesson, place }),
            None if by > 0 => self.notice = Some("The end. m opens the menu, and q quits.".muted()),
            None => self.show_beat(Cue { lesson, place })?,
        }
        Ok(())
    }

    fn reload(&mut self) -> Result<()> {
        let cue = self.cue.clone().context("no lesson is being played; m lists them")?;
        let lesson = Arc::new(cue.lesson.source.load()?);
        let place = lesson.nearest(cue.place, &cue.lesson.slides[cue.place.slide].title);
        // The settings may be the same while a data file that they name is not.
        self.transport.load(Score::clone(&lesson.beat(place).score), 0)?;
        self.show_beat(Cue { lesson, place })?;
        self.tell(Ok(format!("reloaded {}", cue.lesson.source.name())));
        Ok(())
    }

    fn next_marks(&mut self) {
        let marks = match self.look.marks {
            Marks::Braille => Marks::Octant,
            Marks::Octant => Marks::Blocks,
            Marks::Blocks => Marks::Ascii,
            Marks::Ascii if self.cell.is_some() => Marks::Pixels,
            Marks::Ascii | Marks::Pixels => Marks::Braille,
        };
        self.set_marks(marks, "");
    }

    /// Draws plots with other marks, and says so, with the `reason` if there is one.
    pub fn set_marks(&mut self, marks: Marks, reason: &str) {
        let name = format!("marks: {marks:?}").to_lowercase();
        self.look.marks = marks;
        self.notice = Some(if reason.is_empty() { name } else { format!("{name}, as {reason}") }.muted());
    }

    fn picker(&self, picker: Picker) -> Popup {
        let label = self.entry().label(Control::Picker(picker)).map_or("", |label| label.text);
        let title = match picker {
            Picker::Sampler => format!("The {label} of lane {}", self.focus() + 1),
            Picker::NewLane => "A new lane".to_owned(),
            Picker::Target => format!("The {label}"),
        };
        Popup::list(
            title,
            Purpose::Pick(picker),
            self.transport.setup().choices(picker, &*self.transport.shown.scene, self.focus()),
        )
    }

    fn menu(&self) -> Popup {
        let in_use = self.cue.as_ref().map_or(self.about().name.to_owned(), |cue| cue.lesson.source.name());
        let lessons = lesson::CATALOGUE
            .iter()
            .map(|lesson| Choice::new(lesson.name, &format!("Lesson. {}", lesson.summary), &in_use));
        let scenes = scene::CATALOGUE.iter().filter(|entry| entry.stands_alone());
        let scenes = scenes.map(|entry| Choice::new(entry.about.name, entry.about.summary, &in_use));
        Popup::list("Lessons and scenes".to_owned(), Purpose::Open, lessons.chain(scenes).collect())
    }

    fn explanation(&self) -> Popup {
        let stage = self.stage();
        let slide = self.cue.as_ref().map(|cue| &cue.lesson.slides[cue.place.slide]);
        let mut text = match slide.filter(|slide| !slide.more.is_empty()) {
            Some(slide) => stage.figures().fill(&slide.more),
            None => Phrase::from(self.about().explanation),
        };
        if let Some(slide) = slide.filter(|slide| !slide.exercise.is_empty()) {
            text = text + "\n\n" + "Try: ".tone(Tone::Truth).bold() + stage.figures().fill(&slide.exercise);
        }
        if let Some((name, summary)) = self.entry().views().get(self.camera.view) {
            text = text + "\n\n" + format!("The view {name}: ").bold() + format!("{summary}.");
        }
        if let Some((name, note)) = stage.run.scene.lanes().nth(self.focus()).and_then(|lane| lane.note) {
            text = text + "\n\n" + format!("{name}: ").tone(Tone::Lane(self.focus())).bold() + note;
        }
        Popup::text(stage.title(), text)
    }
}
