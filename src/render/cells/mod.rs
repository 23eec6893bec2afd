//! Draws a sheet as character cells.

mod axes;
mod canvas;
mod glyphs;
mod layers;

use ratatui::{
    buffer::Buffer,
    layout::{Position, Rect},
    style::{Color, Modifier, Style},
};
use unicode_width::UnicodeWidthStr;

use super::{
    Depth, Look, Marks, Palette, Rgb,
    layout::{Alphabet, Sheet},
};
use crate::figure::Tone;

impl Look {
    /// The characters that this look spells words in.
    pub fn alphabet(self) -> Alphabet {
        if self.marks == Marks::Ascii { Alphabet::Ascii } else { Alphabet::Unicode }
    }
}

/// Writes to a buffer in one look.
pub struct Pen<'b> {
    buffer: &'b mut Buffer,
    look: Look,
    palette: Palette,
    /// Finding the nearest of 256 colours is slow, and a picture has few distinct ones.
    indexed: std::collections::HashMap<Rgb, u8>,
}

impl<'b> Pen<'b> {
    /// A pen for `buffer`.
    pub fn new(buffer: &'b mut Buffer, look: Look) -> Self {
        // Cells must match the images among them, and a terminal that shows images has every colour.
        let look = if look.marks == Marks::Pixels { Look { depth: Depth::Full, ..look } } else { look };
        Self { buffer, look, palette: look.palette(), indexed: Default::default() }
    }

    /// Draws a sheet over whatever was in its area.
    pub fn sheet(&mut self, sheet: &Sheet) {
        self.clear(sheet.area);
        for light in &sheet.lights {
            let style = Style::new().bg(self.background(self.palette.light()));
            self.buffer.set_style(*light, style);
        }
        for text in &sheet.texts {
            self.write(text.at, &text.span.text, text.span.tone, text.span.bold);
        }
        for frame in &sheet.frames {
            if self.look.marks == Marks::Pixels {
                self.reserve(frame.outer);
            } else {
                axes::draw(self, frame);
                layers::draw(self, frame);
            }
        }
    }

    /// Gives blank cells a style that no other has, so that they are written afresh once their image is gone.
    fn reserve(&mut self, area: Rect) {
        let unseen = self.foreground(self.palette.paper);
        self.buffer.set_style(area, Style::new().fg(unseen));
    }

    /// Blanks an area.
    pub fn clear(&mut self, area: Rect) {
        let mut blank = ratatui::buffer::Cell::EMPTY;
        blank.set_bg(self.background(self.palette.paper));
        let area = area.intersection(self.buffer.area);
        for row in area.rows().filter(|row| !row.is_empty()) {
            let start = self.buffer.index_of(row.x, row.y);
            self.buffer.content[start..start + usize::from(row.width)].fill(blank.clone());
        }
    }

    /// Blanks an area and draws a line around its edge.
    pub fn border(&mut self, area: Rect) {
        self.clear(area);
        let Some(inside) = area.width.checked_sub(2) else { return };
        for row in area.rows() {
            let [left, middle, right] = match row.y {
                y if y == area.y => self.either(["╭", "─", "╮"], ["+", "-", "+"]),
                y if y + 1 == area.bottom() => self.either(["╰", "─", "╯"], ["+", "-", "+"]),
                _ => self.either(["│", " ", "│"], ["|", " ", "|"]),
            };
            self.write(row.as_position(), &[left, &middle.repeat(inside.into()), right].concat(), Tone::Muted, false);
        }
    }

    fn either<T>(&self, unicode: T, ascii: T) -> T {
        if self.look.marks == Marks::Ascii { ascii } else { unicode }
    }

    fn write(&mut self, at: Position, text: &str, tone: Tone, bold: bool) {
        if self.buffer.area.contains(at) {
            let style = Style::new().fg(self.foreground(self.palette.colour(tone)));
            self.buffer.set_string(at.x, at.y, text, if bold { style.add_modifier(Modifier::BOLD) } else { style });
        }
    }

    /// Words within a plot: on the `ground` under them if it is even and they can be read on it, or else on bare paper.
    fn label(&mut self, at: Position, text: &str, tone: Tone, ground: Option<Rgb>) {
        let (paper, colour) = (self.palette.paper, self.palette.colour(tone));
        let inks = [colour, paper].into_iter().take(if tone == Tone::Ink { 2 } else { 1 });
        let legible = ground
            .filter(|_| self.look.depth >= Depth::Indexed)
            .and_then(|ground| inks.map(|ink| (ink, ground)).find(|(ink, _)| (ink.luma() - ground.luma()).abs() > 0.4));
        let (ink, ground) = legible.unwrap_or((colour, paper));
        let style = Style::reset().fg(self.foreground(ink)).bg(self.background(ground));
        let is_plain = matches!(tone, Tone::Muted | Tone::Faint);
        self.buffer.set_string(at.x, at.y, text, if is_plain { style } else { style.add_modifier(Modifier::BOLD) });
    }

    /// With sixteen colours or none, the terminal's own background is left alone.
    fn background(&mut self, colour: Rgb) -> Color {
        if self.look.depth >= Depth::Indexed { self.foreground(colour) } else { Color::Reset }
    }

    fn foreground(&mut self, colour: Rgb) -> Color {
        let [r, g, b] = colour.0;
        match self.look.depth {
            Depth::Full => Color::Rgb(r, g, b),
            Depth::Indexed => Color::Indexed(
                *self
                    .indexed
                    .entry(colour)
                    .or_insert_with(|| anstyle_lossy::rgb_to_xterm(anstyle::RgbColor(r, g, b)).0),
            ),
            Depth::Named => named(colour),
            Depth::Mono => Color::Reset,
        }
    }
}

/// The named colour of the same hue. The nearest by distance would turn every soft tone grey.
fn named(Rgb(channels): Rgb) -> Color {
    let (low, high) = channels.iter().fold((u8::MAX, 0), |(low, high), &value| (low.min(value), high.max(value)));
    if high - low < 48 {
        return Color::Reset;
    }
    match channels.map(|value| value > low.midpoint(high)) {
        [true, false, false] => Color::Red,
        [false, true, false] => Color::Green,
        [false, false, true] => Color::Blue,
        [true, true, false] => Color::Yellow,
        [true, false, true] => Color::Magenta,
        _ => Color::Cyan,
    }
}

/// The characters of a buffer, a line a row.
pub fn to_text(buffer: &Buffer) -> String {
    let mut text = String::new();
    for row in buffer.content.chunks(usize::from(buffer.area.width).max(1)) {
        let mut line = String::new();
        let mut cells = row.iter();
        while let Some(cell) = cells.next() {
            line.push_str(cell.symbol());
            // A wide character covers the cell after it.
            (1..cell.symbol().width()).for_each(|_| _ = cells.next());
        }
        text.push_str(line.trim_end());
        text.push('\n');
    }
    text
}
