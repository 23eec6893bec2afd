//! What the terminal has confirmed that it can do.

use super::{
    images::Graphics,
    query::{Name, Reply},
};
use crate::render::{encode::protocol::Protocol, vector::CellSize};

/// The size at which to draw for a terminal that scales images to its cells but does not say how large they are.
const USUAL_CELL: CellSize = CellSize { width: 10, height: 20 };
/// More pixels than an 8K screen has.
const MOST_PIXELS: u64 = 36_000_000;

/// The sum of a terminal's replies.
#[derive(Default)]
pub struct Abilities {
    /// Whether it has answered a whole batch of questions.
    pub answers: bool,
    kitty: bool,
    name: Option<Name>,
    sixel: bool,
    sixel_colours: Option<u16>,
    cell: Option<CellSize>,
}

impl Abilities {
    pub fn learn(&mut self, reply: Reply) {
        match reply {
            Reply::Receipt { has_sixels } => (self.answers, self.sixel) = (true, has_sixels),
            Reply::CellSize(cell) => self.cell = Some(cell),
            Reply::SixelColours(colours) => self.sixel_colours = Some(colours.min(256)),
            Reply::Kitty => self.kitty = true,
            Reply::Name(name) => self.name = Some(name),
            Reply::Background(_) => {}
        }
    }

    /// The best way that it shows images, if it has one, on a screen of so many columns and rows.
    pub fn graphics(&self, (columns, rows): (u16, u16)) -> Option<Graphics> {
        let measured = || {
            let window = crossterm::terminal::window_size().ok()?;
            Some(CellSize { width: window.width / columns, height: window.height / rows })
        };
        let is_sound = |cell: &CellSize| {
            let pixels = [columns, rows, cell.width, cell.height].map(u64::from).iter().product::<u64>();
            (2..=256).contains(&cell.width)
                && (cell.width..=4 * cell.width).contains(&cell.height)
                && pixels <= MOST_PIXELS
        };
        let sixel = Protocol::Sixel { colours: self.sixel_colours.unwrap_or(256) };
        let protocol = match self {
            Self { answers: false, .. } => return None,
            // Those that speak both do better in iTerm2's, where part of an image can be replaced.
            Self { name: Some(Name::WezTermOrMintty), .. } => Protocol::Iterm,
            // It asks no permission for sixels, and they too can be replaced in part.
            Self { name: Some(Name::Iterm2), sixel: true, .. } => sixel,
            Self { kitty: true, .. } => Protocol::Kitty,
            Self { sixel: true, .. } => sixel,
            _ => return None,
        };
        let scaled = (protocol != sixel).then_some(USUAL_CELL);
        let cell = [self.cell, measured(), scaled].into_iter().flatten().find(is_sound)?;
        // Not every version of xterm.js gives its name.
        Some(Graphics { protocol, cell, keeps_images: self.name.is_none_or(|name| name == Name::XtermJs) })
    }
}
