//! Plots as images on the terminal's screen. Only the parts that changed are sent.

use ratatui::layout::Rect;

use crate::render::{
    Theme,
    encode::protocol::Protocol,
    image::{Image, Region},
    layout::{Frame, Sheet},
    vector::{Canvas, CellSize},
};

/// How a terminal shows images.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Graphics {
    pub protocol: Protocol,
    pub cell: CellSize,
    /// Whether an image may stay in front of whatever is written in its cells, until the screen is cleared.
    pub keeps_images: bool,
}

/// The images on screen.
pub struct Images {
    pub graphics: Graphics,
    canvas: Canvas,
    plots: Vec<Plot>,
}

/// How the places of the images compare with the last frame's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arrangement {
    Same,
    /// Some plot is newly placed.
    Moved,
    /// Some cell is to lose an image that the terminal would keep, so the screen must be cleared and all sent again.
    Bared,
}

/// One plot as the terminal has it.
struct Plot {
    outer: Rect,
    /// The cells of each of its images.
    tiles: Vec<Rect>,
    /// How many of them, from the first, have been sent.
    sent: usize,
    shown: Image,
}

impl Images {
    pub fn new(graphics: Graphics) -> Self {
        Self { graphics, canvas: Canvas::default(), plots: Vec::new() }
    }

    /// Takes every image away, apart from those that clearing the screen will.
    pub fn clear(&mut self, out: &mut Vec<u8>) {
        self.plots.drain(..).for_each(|mut plot| plot.remove(out, self.graphics.protocol));
    }

    /// Makes room for the sheet's plots, keeping clear of the `popup`.
    pub fn arrange(&mut self, out: &mut Vec<u8>, sheet: &Sheet, popup: Rect) -> Arrangement {
        let (mut old, count) = (std::mem::take(&mut self.plots), sheet.frames.len());
        let before = old.len();
        for &Frame { outer, .. } in &sheet.frames {
            let tiles = self.graphics.tiles(outer, sheet.area, popup);
            self.plots.push(match old.iter().position(|plot| plot.outer == outer && plot.tiles == tiles) {
                Some(index) => old.swap_remove(index),
                None => Plot { outer, tiles, sent: 0, shown: Image::default() },
            });
        }
        let kept = before - old.len();
        let is_bared =
            self.graphics.keeps_images && old.iter().flat_map(|plot| &plot.tiles).any(|tile| !self.covers(*tile));
        old.iter_mut().for_each(|plot| plot.remove(out, self.graphics.protocol));
        if is_bared {
            self.plots.iter_mut().for_each(|plot| plot.remove(out, self.graphics.protocol));
            Arrangement::Bared
        } else if kept < count {
            Arrangement::Moved
        } else {
            Arrangement::Same
        }
    }

    /// Whether each of these cells is to have an image.
    fn covers(&self, cells: Rect) -> bool {
        let tiles = self.plots.iter().flat_map(|plot| &plot.tiles);
        tiles.map(|tile| tile.intersection(cells).area()).sum::<u32>() == cells.area()
    }

    /// Sends what has changed in the sheet last arranged, and says whether it all fitted in about `budget` bytes.
    pub fn update(&mut self, out: &mut Vec<u8>, sheet: &Sheet, theme: Theme, budget: usize) -> bool {
        let (Graphics { protocol, cell, .. }, start) = (self.graphics, out.len());
        for (plot, frame) in self.plots.iter_mut().zip(&sheet.frames).filter(|(plot, _)| !plot.tiles.is_empty()) {
            let image = self.canvas.plot(frame, theme, cell);
            if plot.sent == 0 {
                plot.shown.clone_from(image);
            }
            let region = |cells| cell.region(cells, frame.outer.as_position());
            for (index, &tile) in plot.tiles.iter().enumerate() {
                let cells = match (index < plot.sent).then(|| image.changes(&plot.shown, region(tile))) {
                    Some(None) => continue,
                    // Other images can be painted over in part, but one of kitty's is replaced whole.
                    Some(Some(changes)) if protocol != Protocol::Kitty => cells_over(changes, frame.outer, cell),
                    _ => tile,
                };
                if out.len() - start > budget {
                    return false;
                }
                protocol.show(out, image, region(cells), cells);
                plot.shown.copy(image, region(cells));
                plot.sent = plot.sent.max(index + 1);
            }
        }
        true
    }
}

impl Plot {
    fn remove(&mut self, out: &mut Vec<u8>, protocol: Protocol) {
        self.tiles[..std::mem::take(&mut self.sent)].iter().for_each(|tile| protocol.remove(out, *tile));
    }
}

impl Graphics {
    /// The part of `outer` that is not under the `popup`, cut into pieces that are each one image.
    fn tiles(self, outer: Rect, screen: Rect, popup: Rect) -> Vec<Rect> {
        let (side, safe) = match self.protocol {
            Protocol::Kitty => (160, screen),
            // xterm shows no more than 1000 pixels a side. An image in the last row would scroll the screen.
            _ => (960, Rect { height: screen.height.saturating_sub(1), ..screen }),
        };
        let (columns, rows) = ((side / self.cell.width).max(1), (side / self.cell.height).max(1));
        let cut = |part: Rect| {
            let row =
                move |y| (part.x..part.right()).step_by(columns.into()).map(move |x| Rect::new(x, y, columns, rows));
            (part.y..part.bottom()).step_by(rows.into()).flat_map(row).map(move |tile| tile.intersection(part))
        };
        around(outer.intersection(safe), popup).into_iter().flat_map(cut).collect()
    }
}

/// The parts of `area` above, beside and below a `hole`. Some may be empty.
fn around(area: Rect, hole: Rect) -> Vec<Rect> {
    let hole = hole.intersection(area);
    if hole.is_empty() {
        return vec![area];
    }
    vec![
        Rect { height: hole.y - area.y, ..area },
        Rect { x: area.x, width: hole.x - area.x, ..hole },
        Rect { x: hole.right(), width: area.right() - hole.right(), ..hole },
        Rect { y: hole.bottom(), height: area.bottom() - hole.bottom(), ..area },
    ]
}

/// The cells that hold a region of the picture of `outer`.
fn cells_over(region: Region, outer: Rect, cell: CellSize) -> Rect {
    let along = |start: usize, length: usize, size: u16| {
        let (first, end) = (start / usize::from(size), (start + length).div_ceil(size.into()));
        (first as u16, (end - first) as u16)
    };
    let ((x, width), (y, height)) =
        (along(region.x, region.width, cell.width), along(region.y, region.height, cell.height));
    Rect::new(outer.x + x, outer.y + y, width, height)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::{
        figure::{self, Axis, Glyph, Layer, Tone},
        geometry::Interval,
        render::layout::Alphabet,
    };

    const CELL: CellSize = CellSize { width: 10, height: 20 };
    const SCREEN: Rect = Rect::new(0, 0, 80, 40);

    #[test]
    fn only_what_changed_is_sent_again() {
        for (protocol, opening, whole) in [(Protocol::Kitty, "a=T", 25), (Protocol::Iterm, "File=", 1)] {
            let mut images = Images::new(Graphics { protocol, cell: CELL, keeps_images: false });
            let mut frame = |x: f64| {
                let axis = Axis::hidden(Interval::new(0.0, 80.0));
                let marker = Layer::Marker([x, 71.0], Glyph::Disc, Tone::Ink);
                let panel = figure::Plot::new(axis.clone(), axis).with(marker).into();
                let (sheet, mut out) = (Sheet::new(&panel, SCREEN, Alphabet::Unicode), Vec::new());
                images.arrange(&mut out, &sheet, Rect::ZERO);
                assert!(images.update(&mut out, &sheet, Theme::Dark, usize::MAX));
                String::from_utf8(out).unwrap()
            };
            assert_eq!(frame(5.0).matches(opening).count(), whole);
            assert_eq!(frame(5.0), "");
            let moved = frame(9.0);
            assert_eq!(moved.matches(opening).count(), 1);
            assert!(
                protocol == Protocol::Kitty || moved.starts_with("\x1b[5;5H") && moved.contains("width=6;height=1")
            );
        }
    }

    fn rect() -> impl Strategy<Value = Rect> {
        (0..40_u16, 0..20_u16, 0..40_u16, 0..20_u16).prop_map(|(x, y, width, height)| Rect::new(x, y, width, height))
    }

    proptest! {
        #![proptest_config(crate::seeded(256))]

        #[test]
        fn tiles_cover_a_plot_once_and_a_popup_never(outer in rect(), popup in rect()) {
            let tiles = Graphics { protocol: Protocol::Kitty, cell: CELL, keeps_images: false }.tiles(outer, SCREEN, popup);
            prop_assert!(tiles.iter().all(|tile| !tile.is_empty()));
            for cell in SCREEN.positions() {
                let covers = tiles.iter().filter(|tile| tile.contains(cell)).count();
                prop_assert_eq!(covers, usize::from(outer.contains(cell) && !popup.contains(cell)));
            }
        }
    }
}
