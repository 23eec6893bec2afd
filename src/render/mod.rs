//! Turns figures into something to look at.
//!
//! [`layout`] places a panel's words and plots on a grid of character cells, and each output draws
//! that one [`Sheet`](layout::Sheet) in its own way.

#![allow(clippy::disallowed_methods, reason = "drawing steers no run")]

pub mod cells;
pub mod encode;
pub mod image;
pub mod layout;
mod palette;
pub mod vector;

pub use palette::{Depth, Palette, Rgb, Theme};

/// What plots are drawn with.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Marks {
    /// Images, which a terminal lays over cells that are left blank for them.
    Pixels,
    /// Solid blocks, eight to a cell. They need a recent font.
    Octant,
    /// Braille dots, eight to a cell.
    Braille,
    /// Quarter blocks, which nearly every font has.
    Blocks,
    /// Nothing but ASCII, in the words too.
    Ascii,
}

/// The look of the picture.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Look {
    /// Dark or light.
    pub theme: Theme,
    /// How many colours there are.
    pub depth: Depth,
    /// What plots are drawn with.
    pub marks: Marks,
}

impl Default for Look {
    fn default() -> Self {
        Self { theme: Theme::Dark, depth: Depth::Full, marks: Marks::Braille }
    }
}

impl Look {
    /// The colours of this look.
    pub fn palette(self) -> Palette {
        Palette::new(self.theme, self.depth)
    }
}
