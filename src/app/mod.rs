//! The live show as a state machine: events in, a screen and effects out. It touches no terminal.

mod actions;
mod job;
pub mod keys;
mod popup;
mod screen;
mod transport;

pub use job::{Done, Job};
pub use transport::TICK;

use std::sync::Arc;

use anyhow::Result;
use crossterm::event::{Event, KeyEventKind, MouseButton, MouseEventKind};
use ratatui::layout::{Position, Rect};

use crate::{
    figure::{Phrase, Styled, Tone},
    framework::{Camera, Input},
    render::{Look, vector::CellSize},
    run::{Score, Speed},
    stage::{Cue, Stage},
};
use keys::Action;
use popup::{Outcome, Popup};
use transport::Transport;

/// What only the terminal's loop can do.
pub enum Effect {
    /// End the show.
    Quit,
    /// Give the terminal back to the shell for a while.
    Suspend,
    /// Draw every cell again.
    Repaint,
    /// Write this moment to a new folder.
    Save(Box<Stage>),
}

/// The state of a live show.
pub struct App {
    /// How it looks.
    pub look: Look,
    /// The size of a cell in pixels, if the terminal can show images.
    pub cell: Option<CellSize>,
    /// Whether the system can suspend the show.
    pub can_suspend: bool,
    transport: Transport,
    camera: Camera,
    cue: Option<Cue>,
    popup: Option<Popup>,
    /// While the screen is blank, whether the show was playing before.
    blanked: Option<bool>,
    /// A message in place of the hints, until the next key.
    notice: Option<Phrase>,
    /// The screen as it was last drawn, for finding what a click hit.
    area: Rect,
}

impl App {
    /// A scene, playing from step 0.
    pub fn new(score: Score, camera: Camera, speed: Speed, look: Look) -> Result<Self> {
        let mut transport = Transport::new(score, speed)?;
        transport.toggle();
        Ok(Self {
            look,
            cell: None,
            can_suspend: true,
            transport,
            camera,
            cue: None,
            popup: None,
            blanked: None,
            notice: None,
            area: Rect::ZERO,
        })
    }

    /// A lesson, at one of its beats.
    pub fn lesson(cue: Cue, look: Look) -> Result<Self> {
        let beat = cue.beat();
        let mut app = Self::new(Score::clone(&beat.score), beat.camera, beat.speed, look)?;
        app.show_beat(cue)?;
        Ok(app)
    }

    /// Pauses at a step, jumping there if need be.
    pub fn pause_at(&mut self, step: u64) {
        self.transport.playing = false;
        self.transport.seek(step);
    }

    /// What is on screen now.
    pub fn stage(&self) -> Stage {
        let Transport { score, shown, speed, .. } = &self.transport;
        let camera = Camera { focus: self.focus(), motion: self.transport.motion(), ..self.camera };
        Stage { score: score.clone(), run: shown.clone(), camera, speed: *speed, cue: self.cue.clone() }
    }

    fn focus(&self) -> usize {
        self.camera.focus.min(self.transport.shown.scene.lanes().len().saturating_sub(1))
    }

    /// Answers a key, a click or a paste.
    pub fn handle(&mut self, event: &Event) -> Option<Effect> {
        let outcome = self.react(event);
        outcome.unwrap_or_else(|error| {
            match &mut self.popup {
                Some(popup) => popup.complain(format!("{error:#}")),
                None => self.tell(Err(error)),
            }
            None
        })
    }

    /// Whether an event means anything, and so deserves a frame.
    pub fn heeds(event: &Event) -> bool {
        match event {
            Event::Key(key) => key.kind != KeyEventKind::Release,
            Event::Mouse(mouse) => mouse.kind == MouseEventKind::Down(MouseButton::Left),
            Event::Paste(_) | Event::Resize(..) => true,
            Event::FocusGained | Event::FocusLost => false,
        }
    }

    fn react(&mut self, event: &Event) -> Result<Option<Effect>> {
        if !Self::heeds(event) || event.is_resize() {
            return Ok(None);
        }
        if let Some(action) = event.as_key_event().and_then(Action::of_control) {
            return self.act(action);
        }
        self.notice = None;
        let action = event.as_key_event().and_then(Action::of);
        if let Some(was_playing) = self.blanked.take() {
            self.transport.playing = was_playing;
            // The key that ends a blank does nothing else, so that the hall sees the slide that it left.
            return Ok((action == Some(Action::Quit)).then_some(Effect::Quit));
        }
        match self.popup.as_mut().map(|popup| popup.handle(event, action)) {
            Some(Outcome::Stay) => return Ok(None),
            Some(Outcome::Close) => {
                self.popup = None;
                return Ok(None);
            }
            Some(Outcome::Submit(purpose, text)) => {
                self.submit(purpose, text)?;
                self.popup = None;
                return Ok(None);
            }
            Some(Outcome::Pass) => self.popup = None,
            None => {}
        }
        if let Event::Mouse(mouse) = event
            && let Some(point) = self.point_at(Position::new(mouse.column, mouse.row))
        {
            self.ask_scene(Input::Click(point))?;
        }
        action.map_or(Ok(None), |action| self.act(action))
    }

    /// Shows how something turned out. An error too long for one row gets a pop-up.
    pub fn tell(&mut self, outcome: Result<String>) {
        match outcome.map_err(|error| format!("{error:#}")) {
            Ok(news) => self.notice = Some(news.tone(Tone::Accept)),
            Err(error) if error.chars().count() <= usize::from(self.area.width) && !error.contains('\n') => {
                self.notice = Some(error.tone(Tone::Reject));
            }
            Err(error) => self.popup = Some(Popup::text("That did not work", error.tone(Tone::Reject))),
        }
    }

    /// Whether [`App::tick`] is due thirty times a second. A paused show needs no ticks.
    pub fn is_ticking(&self) -> bool {
        self.transport.is_ticking()
    }

    /// Lets one tick go by, and says whether the screen has changed.
    pub fn tick(&mut self) -> bool {
        self.transport.tick()
    }

    /// The simulation that is wanted next, to be worked on any thread and handed to [`App::finish`].
    pub fn job(&mut self) -> Option<Job> {
        self.transport.job()
    }

    /// Takes in the outcome of a job.
    pub fn finish(&mut self, done: Done) {
        if let Err(error) = self.transport.finish(done) {
            self.tell(Err(error));
        }
    }

    /// Whether the screen shows the step last asked for, and not one on the way to it.
    pub fn is_settled(&self) -> bool {
        self.transport.is_settled()
    }

    /// Works on this thread until no job is left.
    pub fn settle(&mut self) {
        while let Some(job) = self.job() {
            self.finish(job.work());
        }
    }

    /// Shows a beat from its start, carrying the run on where that gives the same picture sooner.
    fn show_beat(&mut self, cue: Cue) -> Result<()> {
        let beat = cue.beat();
        if beat.continues(&self.transport.score, &self.transport.shown) {
            self.transport.carry_on_with(Arc::clone(&beat.score));
            self.transport.seek(beat.from);
        } else {
            self.transport.load(Score::clone(&beat.score), beat.from)?;
        }
        self.transport.play_to(beat.to, beat.speed);
        self.camera = beat.camera;
        self.cue = Some(cue);
        Ok(())
    }
}
