//! Draws a sheet as smooth shapes: one painter, on a [`Canvas`] of pixels or as [`svg`].
//!
//! The painter decides how everything looks, and a surface only knows how to put down a few kinds
//! of shape. Every coordinate that reaches a surface is finite and lies on or near it.

mod axes;
mod canvas;
mod clip;
mod contour;
mod coverage;
mod font;
mod layers;
mod svg;
mod symbols;
#[cfg(test)]
mod tests;

pub use canvas::Canvas;
pub use svg::{Escaped, svg};

use super::{
    Depth, Palette, Rgb, Theme,
    image::Region,
    layout::{Frame, Position, Rect, Sheet},
};
use crate::figure::Tone;
use font::Lettering;

/// The size of a character cell in pixels. Lines, marks and letters all scale with it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CellSize {
    /// Pixels across.
    pub width: u16,
    /// Pixels down.
    pub height: u16,
}

impl CellSize {
    /// The pixels of `cells`, counted from the corner of the cell `origin`.
    pub fn region(self, cells: Rect, origin: Position) -> Region {
        let (width, height) = (usize::from(self.width), usize::from(self.height));
        Region {
            x: usize::from(cells.x - origin.x) * width,
            y: usize::from(cells.y - origin.y) * height,
            width: usize::from(cells.width) * width,
            height: usize::from(cells.height) * height,
        }
    }
}

/// A place in pixels, from the top left.
type Point = [f32; 2];

/// A colour, and how much of what lies beneath it hides.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Ink {
    colour: Rgb,
    opacity: f32,
}

impl Ink {
    fn solid(colour: Rgb) -> Self {
        Self { colour, opacity: 1.0 }
    }

    fn at(self, opacity: f32) -> Self {
        Self { opacity, ..self }
    }
}

/// A share of 255, with NaN as zero. Adding 2²³ leaves the rounded value in the low bits, which vectorises.
#[expect(clippy::manual_clamp, reason = "clamp would keep a NaN")]
fn to_byte(share: f32) -> u8 {
    (share.max(0.0).min(1.0) * 255.0 + 8_388_608.0).to_bits() as u8
}

/// How a tint is magnified.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Grain {
    Smooth,
    /// With hard edges, as the sites of a lattice need.
    Crisp,
}

/// The shapes that the painter asks for.
trait Surface {
    /// Fills rectangles of whole pixels.
    fn rectangles(&mut self, regions: &[Region], ink: Ink);

    /// Fills a polygon.
    fn polygon(&mut self, corners: &[Point], ink: Ink);

    /// Strokes lines, with round ends and joins. They are no darker where they cross.
    fn lines(&mut self, lines: &[Vec<Point>], width: f32, ink: Ink);

    /// Fills discs, each a centre and a radius. Translucent ones darken where they overlap.
    fn discs(&mut self, discs: &[(Point, f32)], ink: Ink);

    /// Lays a colour over a region, with one opacity for each pixel, row by row from the top.
    fn tint(&mut self, region: Region, opacities: &[u8], colour: Rgb, grain: Grain);

    /// Writes a row of text.
    fn text(&mut self, lettering: &Lettering, colour: Rgb);

    /// Has `paint` draw within a blank region. The same `key` promises the same picture, so it may be kept.
    fn constant(&mut self, _key: u64, _region: Region, paint: impl FnOnce(&mut Self)) {
        paint(self);
    }
}

/// The colours and sizes of one picture.
#[derive(Clone, Copy)]
struct Style {
    palette: Palette,
    cell: CellSize,
    /// The cells that are drawn.
    cells: Rect,
    /// The blank pixels on each side of them.
    margin: usize,
}

impl Style {
    fn new(theme: Theme, cell: CellSize, cells: Rect) -> Self {
        Self { palette: Palette::new(theme, Depth::Full), cell, cells, margin: 0 }
    }

    /// The style of a picture that stands alone, and so needs a margin.
    fn framed(theme: Theme, cell: CellSize, cells: Rect) -> Self {
        Self { margin: cell.width.into(), ..Self::new(theme, cell, cells) }
    }

    /// All of the surface.
    fn page(&self) -> Region {
        let Region { width, height, .. } = self.region(self.cells);
        Region { x: 0, y: 0, width: width + 2 * self.margin, height: height + 2 * self.margin }
    }

    fn ink(&self, tone: Tone) -> Ink {
        Ink::solid(self.palette.colour(tone))
    }

    fn region(&self, cells: Rect) -> Region {
        let region = self.cell.region(cells, self.cells.as_position());
        Region { x: region.x + self.margin, y: region.y + self.margin, ..region }
    }

    /// A length given in dots, which are half the width of a character.
    fn dots(&self, dots: f32) -> f32 {
        dots * f32::from(self.cell.width) / 2.0
    }

    /// The width of a line of so many dots, never too thin to see.
    fn line(&self, dots: f32) -> f32 {
        self.dots(dots).max(1.0)
    }

    /// The width of an axis: whole pixels, so that it is sharp.
    fn hairline(&self) -> usize {
        self.line(0.2).round() as usize
    }

    /// Text at a `scale` of the size that fills the cells, not yet placed.
    fn lettering<'t>(&self, text: &'t str, scale: f32, bold: bool) -> Lettering<'t> {
        Lettering::new(text, f32::from(self.cell.width) * scale, f32::from(self.cell.height) * scale, bold)
    }
}

/// Draws the words and plots of a sheet on a surface that is blank.
fn paint_sheet(surface: &mut impl Surface, style: Style, sheet: &Sheet) {
    let lights: Vec<_> = sheet.lights.iter().map(|cells| style.region(*cells)).collect();
    surface.rectangles(&lights, Ink::solid(style.palette.light()));
    for text in &sheet.texts {
        let cell = style.region(Rect::new(text.at.x, text.at.y, 1, 1));
        let lettering = style.lettering(&text.span.text, 1.0, text.span.bold);
        surface.text(&lettering.at(cell.left(), cell.middle()), style.palette.colour(text.span.tone));
    }
    sheet.frames.iter().for_each(|frame| paint_plot(surface, style, frame));
}

/// Draws one plot with its axes on a surface that is blank there.
fn paint_plot(surface: &mut impl Surface, style: Style, frame: &Frame) {
    let mut area = style.region(frame.area);
    // Stacked plots would touch. A map keeps all of its cells, since its units are equal and it takes clicks.
    if !frame.plot.map && frame.pitch.is_none() && (frame.x.shown || frame.y.shown) {
        let gap = usize::from(style.cell.height) / 4;
        let below = if frame.outer.height == frame.area.height { gap } else { 0 };
        area = Region { y: area.y + gap, height: area.height - gap - below, ..area };
    }
    let view = clip::View { frame, area };
    axes::paint(surface, style, view);
    layers::paint(surface, style, view);
}
