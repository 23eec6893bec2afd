//! Settling the look of a show: what the user left to `auto` is asked of the terminal.

use std::time::{Duration, Instant};

use super::{
    promptness::Promptness,
    query::{self, Reply},
    session::Session,
    surroundings,
};
use crate::{
    app::App,
    render::{Depth, Marks, Theme},
};

/// How long the first frame waits for answers. Later ones still count, but they change a picture already shown.
const ASKING: Duration = Duration::from_millis(50);

/// The look that the user asked for; `None` is `auto`.
#[derive(Clone, Copy, Debug, Default)]
pub struct Wishes {
    /// Dark or light.
    pub theme: Option<Theme>,
    /// What plots are drawn with.
    pub marks: Option<Marks>,
}

/// Keeps a show's look in step with what its terminal turns out to do.
pub struct Chooser {
    wishes: Wishes,
    /// The marks that were last chosen here. Any others are the user's, by key.
    marks: Marks,
    /// Whether pixels are to be taken up once the terminal confirms them.
    wants_pixels: bool,
    has_asked_about_images: bool,
    /// The terminal's record, for as long as pixels were not the user's own choice.
    trial: Option<Promptness>,
    /// Until when the first frame waits.
    pub asking: Option<Instant>,
}

impl Chooser {
    /// Sets the look that needs no answers, and asks the questions.
    pub fn begin(wishes: Wishes, app: &mut App, session: &mut Session) -> Self {
        let marks = wishes.marks.filter(|marks| *marks != Marks::Pixels).unwrap_or_else(surroundings::marks);
        (app.look.depth, app.look.marks) = (surroundings::depth(), marks);
        // A multiplexer may claim sixels that the terminal outside it lacks.
        let suits = app.look.depth > Depth::Mono && !surroundings::is_multiplexed();
        let wants_pixels = wishes.marks.map_or(suits, |marks| marks == Marks::Pixels);
        let trial = wishes.marks.is_none().then(Promptness::default);
        let mut chooser = Self { wishes, marks, wants_pixels, has_asked_about_images: false, trial, asking: None };
        let mut questions = if wishes.theme.is_none() { query::BACKGROUND.to_owned() } else { String::new() };
        if wants_pixels {
            questions += &chooser.image_questions();
        }
        let has_asked = !questions.is_empty() && session.ask(&questions);
        chooser.asking = Some(Instant::now() + if has_asked { ASKING } else { Duration::ZERO });
        chooser
    }

    fn image_questions(&mut self) -> String {
        self.has_asked_about_images = true;
        [query::CELL_SIZE, if surroundings::takes_image_questions() { query::IMAGES } else { "" }].concat()
    }

    /// Takes in a reply that came at the given time, and says whether a frame is due.
    pub fn hear(&mut self, reply: Reply, at: Instant, app: &mut App, session: &mut Session) -> bool {
        let before = (app.look, app.cell);
        if let (Reply::Background(theme), None) = (reply, self.wishes.theme) {
            app.look.theme = theme;
        }
        let taken = session.hear(reply, at);
        if let (Some(promptness), Some(taken)) = (&mut self.trial, taken) {
            promptness.record(taken);
        }
        if let Reply::Receipt { .. } = reply {
            self.asking = self.asking.map(|_| at);
        }
        self.review(app, session);
        before != (app.look, app.cell) || session.owes_frame()
    }

    /// Readies the look for a frame, and returns the bytes of images that the frame may have.
    pub fn prepare(&mut self, app: &mut App, session: &mut Session) -> usize {
        if session.has_lost_receipt()
            && let Some(promptness) = &mut self.trial
        {
            promptness.record(Duration::MAX);
        }
        self.review(app, session);
        if self.asking.take().is_some() && self.wishes.marks == Some(Marks::Pixels) && self.wants_pixels {
            app.set_marks(self.marks, "this terminal has not confirmed that it shows images");
        }
        self.trial.map_or(usize::MAX, |promptness| promptness.budget)
    }

    fn review(&mut self, app: &mut App, session: &mut Session) {
        app.cell = session.graphics().map(|graphics| graphics.cell);
        if app.look.marks != self.marks {
            (self.wants_pixels, self.trial) = (false, None);
            if !self.has_asked_about_images {
                session.ask(&self.image_questions());
            }
        }
        if self.wants_pixels && app.cell.is_some() {
            (self.wants_pixels, app.look.marks) = (false, Marks::Pixels);
            if self.asking.is_none() && self.wishes.marks.is_some() {
                app.set_marks(Marks::Pixels, "");
            }
        } else if app.look.marks == Marks::Pixels && app.cell.is_none() {
            app.set_marks(surroundings::marks(), "the window does not suit images");
        } else if self.trial.take_if(|promptness| !promptness.keeps_up()).is_some() {
            app.set_marks(surroundings::marks(), "the terminal fell behind with pixels");
        }
        self.marks = app.look.marks;
    }
}
