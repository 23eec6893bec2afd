//! The terminal's modes, and the one guard that undoes them on quit, error, panic and signal.

use std::{
    io,
    sync::{Arc, Mutex, mpsc::Sender},
    time::{Duration, Instant},
};

use crossterm::{
    cursor, event, queue,
    style::ResetColor,
    terminal::{self, BeginSynchronizedUpdate, Clear, ClearType, EndSynchronizedUpdate},
};
use ratatui::{
    backend::{Backend, CrosstermBackend},
    buffer::{Buffer, Cell},
    layout::Rect,
    style::Modifier,
};

use super::{
    Message, Platform,
    abilities::Abilities,
    feed,
    images::{Arrangement, Graphics, Images},
    input,
    output::{Backlog, Output},
    query::{self, Reply},
    signals, surroundings,
};
use crate::{
    app::App,
    render::{Marks, encode::protocol::Protocol},
};

/// Far more than any screen, and few enough cells to draw quickly.
const MOST_CELLS_A_SIDE: u16 = 1000;
/// How long a receipt may take before it counts as lost.
const RECEIPT_TIME: Duration = Duration::from_secs(1);

/// How often a shared screen is drawn whole, to mend what a program's messages have done to it.
const MENDING_TIME: Duration = Duration::from_secs(1);

/// Which of the terminal's two screens the show is on.
#[derive(Clone, Copy, PartialEq)]
pub enum Screen {
    Alternate,
    /// The shell's, for as long as the program that feeds the show runs. Whatever that writes goes to the screen in
    /// use, and would vanish with the alternate one. The last row is left to it, and the cursor waits there.
    Shared,
}

/// The latest panic's message. Printed at once, it would vanish with the alternate screen.
static PANIC: Mutex<Option<String>> = Mutex::new(None);

/// A terminal in the modes of a show.
pub struct Session {
    platform: Platform,
    screen: Screen,
    /// When every cell was last drawn.
    last_whole: Instant,
    output: Output,
    /// What the terminal shows; empty when that is not known.
    shown: Buffer,
    spare: Buffer,
    abilities: Abilities,
    /// The receipts that have been asked for and have not come.
    owed: Arc<Backlog>,
    last_asked: Instant,
    images: Option<Images>,
    /// When work began on the images that the terminal has yet to acknowledge.
    in_flight: Option<Instant>,
    /// Whether the images on screen are older than the words.
    images_are_stale: bool,
    /// Whether the terminal's number of sixel colours has been raised.
    has_more_colours: bool,
}

impl Session {
    pub fn begin(platform: Platform, screen: Screen, messages: Sender<Message>) -> io::Result<Self> {
        std::panic::set_hook(Box::new(|panic| {
            PANIC.lock().into_iter().for_each(|mut latest| *latest = Some(panic.to_string()));
        }));
        let mut session = Self {
            platform,
            screen,
            last_whole: Instant::now(),
            output: Output::new(messages.clone()),
            shown: Buffer::default(),
            spare: Buffer::default(),
            abilities: Abilities::default(),
            owed: Arc::default(),
            last_asked: Instant::now(),
            images: None,
            in_flight: None,
            images_are_stale: false,
            has_more_colours: false,
        };
        session.resume()?;
        input::forward(platform, messages, session.owed.clone());
        Ok(session)
    }

    /// Sets every mode, and forgets what was on the screen.
    pub fn resume(&mut self) -> io::Result<()> {
        // After a stop that we did not ask for, the shell has changed the modes behind our back.
        terminal::disable_raw_mode()?;
        terminal::enable_raw_mode()?;
        let mut bytes = Vec::new();
        match self.screen {
            Screen::Alternate => queue!(bytes, terminal::EnterAlternateScreen, terminal::DisableLineWrap)?,
            Screen::Shared => {
                feed::keep_line_ends();
                // What the shell has shown scrolls away, and so is kept.
                bytes.extend(b"\n".repeat(size().1.into()));
            }
        }
        queue!(bytes, cursor::Hide, event::EnableMouseCapture)?;
        // Only clicks matter; reports of every motion would wake a paused show.
        bytes.extend(b"\x1b[?1003l\x1b[?1002l\x1b[?1000h");
        _ = queue!(bytes, event::EnableBracketedPaste);
        self.output.write(bytes);
        self.repaint();
        Ok(())
    }

    /// Moves to the alternate screen once the program has ended, which leaves its last words on the shell's.
    fn stop_sharing(&mut self) {
        if self.screen == Screen::Shared && !feed::has_writer() {
            let mut bytes = Vec::new();
            self.images.take().into_iter().for_each(|mut images| images.clear(&mut bytes));
            _ = queue!(bytes, terminal::EnterAlternateScreen, terminal::DisableLineWrap);
            self.output.write(bytes);
            (self.screen, self.shown) = (Screen::Alternate, Buffer::default());
        }
    }

    /// Undoes every mode. Nothing can be done about a terminal that refuses, so errors are dropped.
    fn leave(&mut self) {
        self.stop_sharing();
        if std::mem::take(&mut self.has_more_colours) {
            self.ask(query::USUAL_COLOURS);
        }
        let mut bytes = Vec::new();
        // Some terminals keep the images of the alternate screen unless it is cleared.
        if let Some(mut images) = self.images.take() {
            images.clear(&mut bytes);
            _ = queue!(bytes, Clear(ClearType::All));
        }
        _ = queue!(bytes, event::DisableBracketedPaste);
        _ = queue!(bytes, event::DisableMouseCapture, ResetColor, terminal::EnableLineWrap);
        _ = match self.screen {
            Screen::Alternate => queue!(bytes, terminal::LeaveAlternateScreen, cursor::Show),
            Screen::Shared => queue!(bytes, cursor::MoveTo(0, 0), Clear(ClearType::FromCursorDown), cursor::Show),
        };
        self.output.write(bytes);
        self.output.drain();
        // A reply that came after us would be typed at the shell. A terminal that never answers costs no time.
        let unproven = (RECEIPT_TIME / 2).saturating_sub(self.last_asked.elapsed());
        self.owed.wait(if self.abilities.answers { RECEIPT_TIME } else { unproven });
        _ = terminal::disable_raw_mode();
    }

    /// Hands the terminal to the shell until the job is continued.
    pub fn suspend(&mut self) -> io::Result<()> {
        self.leave();
        signals::stop();
        self.resume()
    }

    /// Makes the next frame draw every cell.
    pub fn repaint(&mut self) {
        self.shown = Buffer::default();
        // The size of the font may be what has changed.
        if self.graphics().is_some() {
            self.ask(query::CELL_SIZE);
        }
    }

    /// Sends questions and asks for a receipt, and says whether this terminal can be asked at all.
    pub fn ask(&mut self, questions: &str) -> bool {
        let may_ask = self.platform == Platform::Unix && surroundings::takes_questions();
        if may_ask {
            // A terminal may print a question that it does not know, and nothing says so. The next frame is whole.
            if !questions.is_empty() {
                self.shown = Buffer::default();
            }
            self.owed.add(1);
            self.last_asked = Instant::now();
            self.output.write([questions, query::RECEIPT].concat().into_bytes());
        }
        may_ask
    }

    /// Takes in a reply that came at the given time. If it acknowledges images, returns how long they took.
    pub fn hear(&mut self, reply: Reply, at: Instant) -> Option<Duration> {
        self.abilities.learn(reply);
        let is_receipt = matches!(reply, Reply::Receipt { .. }) && self.owed.is_clear();
        self.in_flight.take_if(|_| is_receipt).map(|began| at.saturating_duration_since(began))
    }

    /// Gives up on a receipt that is long overdue, and says whether there was one.
    pub fn has_lost_receipt(&mut self) -> bool {
        self.in_flight.take_if(|began| began.elapsed() > RECEIPT_TIME).inspect(|_| self.owed.forget()).is_some()
    }

    /// Whether images are waiting to be sent that the terminal could now take.
    pub fn owes_frame(&self) -> bool {
        self.in_flight.is_none()
            && self
                .images
                .as_ref()
                .is_some_and(|images| self.images_are_stale || Some(images.graphics) != self.graphics())
    }

    /// How the terminal shows images, if it has confirmed that it does.
    pub fn graphics(&self) -> Option<Graphics> {
        self.abilities.graphics(size())
    }

    /// Whether the terminal has taken the last frame.
    pub fn is_ready(&self) -> bool {
        self.output.is_idle()
    }

    /// Sends whatever has changed on the app's screen as one synchronized update, with about `budget` bytes of images.
    pub fn draw(&mut self, app: &mut App, budget: usize) -> io::Result<()> {
        self.stop_sharing();
        let (began, (columns, rows), is_shared) = (Instant::now(), size(), self.screen == Screen::Shared);
        let rows = rows - u16::from(is_shared && rows > 1);
        let area = Rect::new(0, 0, columns.min(MOST_CELLS_A_SIDE), rows.min(MOST_CELLS_A_SIDE));
        let graphics = (app.look.marks == Marks::Pixels).then(|| self.graphics()).flatten();
        let mut must_clear = self.shown.area != area || self.images.as_ref().map(|images| images.graphics) != graphics;
        let (mut bytes, mut pictures) = (Vec::new(), Vec::new());
        queue!(bytes, BeginSynchronizedUpdate)?;
        if is_shared {
            queue!(bytes, terminal::DisableLineWrap)?;
            must_clear |= graphics.is_none() && self.last_whole.elapsed() > MENDING_TIME;
        }
        let (opening, had_images) = (bytes.len(), self.images.is_some());
        if must_clear {
            self.replace_images(&mut bytes, graphics);
        }
        self.spare.resize(area);
        let theme = app.look.theme;
        app.draw_with(&mut self.spare, |sheet, popup| {
            let Some(images) = &mut self.images else { return };
            let arrangement = images.arrange(&mut bytes, sheet, popup);
            must_clear |= arrangement == Arrangement::Bared;
            // While the terminal is busy with images, only words are sent, so that keys are answered and nothing queues.
            let is_due = arrangement != Arrangement::Same || self.in_flight.is_none();
            self.images_are_stale = !(is_due && images.update(&mut pictures, sheet, theme, budget));
        });
        if must_clear && is_shared && !had_images {
            // Clearing would flicker, and some terminals would keep each frame among their history.
            let mut unlike_any = Cell::default();
            unlike_any.modifier = Modifier::HIDDEN;
            (self.shown, self.last_whole) = (Buffer::filled(area, unlike_any), began);
            queue!(bytes, cursor::MoveTo(0, rows), Clear(ClearType::CurrentLine))?;
        } else if must_clear {
            queue!(bytes, Clear(ClearType::All))?;
            self.shown = Buffer::empty(area);
        }
        let mut changes = self.shown.diff_iter(&self.spare).peekable();
        if changes.peek().is_some() {
            CrosstermBackend::new(&mut bytes).draw(changes)?;
        }
        std::mem::swap(&mut self.shown, &mut self.spare);
        // Images go last, since writing a cell rubs out the image in it.
        bytes.extend(&pictures);
        if bytes.len() > opening {
            if is_shared {
                queue!(bytes, cursor::MoveTo(0, rows), terminal::EnableLineWrap)?;
            }
            queue!(bytes, EndSynchronizedUpdate)?;
            self.output.write(bytes);
        }
        if !pictures.is_empty() {
            self.in_flight.get_or_insert(began);
            self.ask("");
        }
        Ok(())
    }

    /// Takes away every image, and gets ready to send them in another way, or not at all.
    fn replace_images(&mut self, bytes: &mut Vec<u8>, graphics: Option<Graphics>) {
        std::mem::replace(&mut self.images, graphics.map(Images::new)).iter_mut().for_each(|old| old.clear(bytes));
        if let Some(Graphics { protocol: Protocol::Sixel { .. }, .. }) = graphics
            && !std::mem::replace(&mut self.has_more_colours, true)
        {
            self.ask(query::MORE_COLOURS);
        }
    }
}

/// The columns and rows of the terminal.
pub fn size() -> (u16, u16) {
    terminal::size().ok().filter(|&(columns, rows)| columns > 0 && rows > 0).unwrap_or((80, 24))
}

impl Drop for Session {
    fn drop(&mut self) {
        self.leave();
        if !std::thread::panicking() {
            drop(std::panic::take_hook());
        }
        if let Some(message) = PANIC.lock().ok().and_then(|mut latest| latest.take()) {
            _ = io::Write::write_all(&mut io::stderr(), format!("monte {message}\n").as_bytes());
        }
    }
}
