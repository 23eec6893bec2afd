//! The live show without a terminal, for tests that press keys and read the screen.

use crossterm::event::{Event, KeyCode, KeyModifiers, MouseButton, MouseEvent, MouseEventKind};
use monte::{
    app::App,
    framework::{Camera, Report},
    render::{Look, cells::to_text},
    run::{Score, Speed},
    scene,
    terminal::clock,
};
use ratatui::{buffer::Buffer, layout::Rect};

/// A scene with settings typed as `name=value`, under seed 1.
pub fn score(scene: &str, settings: &str) -> Score {
    let entry = scene::named(scene).unwrap();
    Score::new(entry.setup(&entry.read_settings(settings).unwrap()).unwrap(), 1)
}

/// The numbers of a score at a step.
pub fn report(score: &Score, step: u64) -> Report {
    let mut run = score.start().unwrap();
    run.advance_to(step, score);
    run.report(score)
}

pub fn click(column: u16, row: u16) -> Event {
    Event::Mouse(MouseEvent {
        kind: MouseEventKind::Down(MouseButton::Left),
        column,
        row,
        modifiers: KeyModifiers::NONE,
    })
}

pub fn key(letter: char) -> KeyCode {
    match letter {
        '\n' => KeyCode::Enter,
        '\t' => KeyCode::Tab,
        '↑' => KeyCode::Up,
        '↓' => KeyCode::Down,
        '⇟' => KeyCode::PageDown,
        _ => KeyCode::Char(letter),
    }
}

pub struct Show(pub App);

impl Show {
    /// A scene, paused at a step.
    pub fn at(scene: &str, settings: &str, step: u64) -> Self {
        let app = App::new(score(scene, settings), Camera::default(), Speed::PerSecond(30.0), Look::default());
        let mut show = Self(app.unwrap());
        show.go_to(step);
        show
    }

    pub fn go_to(&mut self, step: u64) {
        self.0.pause_at(step);
        self.0.settle(clock);
    }

    pub fn send(&mut self, event: &Event) -> &mut Self {
        self.0.handle(event);
        self.0.settle(clock);
        self
    }

    pub fn press(&mut self, key: KeyCode) -> &mut Self {
        self.send(&Event::Key(key.into()))
    }

    /// Types characters, each of which stands for its [`key`].
    pub fn keys(&mut self, keys: &str) -> &mut Self {
        keys.chars().for_each(|letter| _ = self.press(key(letter)));
        self
    }

    pub fn ticks(&mut self, count: usize) -> &mut Self {
        for _ in 0..count {
            self.0.tick();
            self.0.settle(clock);
        }
        self
    }

    pub fn screen(&mut self, columns: u16, rows: u16) -> String {
        let mut buffer = Buffer::empty(Rect::new(0, 0, columns, rows));
        self.0.draw(&mut buffer);
        to_text(&buffer)
    }

    pub fn report(&self) -> Report {
        let stage = self.0.stage();
        stage.run.report(&stage.score)
    }
}
