//! The screen that a picture in a file is laid out on.

use std::str::FromStr;

use ratatui::layout::Rect;

use crate::{
    framework::values::count,
    render::{
        layout::{Alphabet, Sheet},
        vector::CellSize,
    },
    stage::Stage,
};

/// The size of a picture, in character cells.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Screen {
    /// Cells across.
    pub columns: u16,
    /// Cells down.
    pub rows: u16,
}

impl Default for Screen {
    fn default() -> Self {
        Self { columns: 120, rows: 36 }
    }
}

impl FromStr for Screen {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let sides = text.split_once(['x', 'X', '×']);
        let sides = sides.and_then(|(columns, rows)| Some((count(1..=500)(columns).ok()?, count(1..=200)(rows).ok()?)));
        sides.map(|(columns, rows)| Self { columns, rows }).ok_or("expected COLSxROWS, from 1x1 to 500x200".to_owned())
    }
}

impl Screen {
    /// Cells so many pixels wide, or smaller ones where the picture would be more than `longest` pixels a side.
    pub(super) fn cell(self, width: u16, longest: u16) -> CellSize {
        let width = width.min(longest / self.columns.max(2 * self.rows)).max(1);
        CellSize { width, height: 2 * width }
    }

    /// Lays the stage out, and has `draw` make something of it.
    pub(super) fn sheet<T>(self, stage: &Stage, alphabet: Alphabet, draw: impl FnOnce(&Sheet) -> T) -> T {
        draw(&Sheet::new(&stage.panel(self.columns, alphabet), Rect::new(0, 0, self.columns, self.rows), alphabet))
    }
}
