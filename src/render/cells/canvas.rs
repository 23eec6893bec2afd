//! A surface finer than the cells: dots in front, bands of colour behind.

use std::ops::Range;

use crate::{geometry::Xy, render::Rgb};

/// Dots across one cell.
pub const ACROSS: usize = 2;
/// Dots up one cell.
pub const UP: usize = 4;
/// Slices of background up one cell, as many as the block characters can tell apart.
pub const SLICES: usize = 8;

/// One cell. It can show dots of one colour on one background, or two backgrounds, or a symbol.
#[derive(Clone, Copy)]
pub struct Cell {
    /// One bit a dot, row by row from the top left.
    pub dots: u8,
    pub symbol: Option<char>,
    pub ink: Rgb,
    /// From the bottom up.
    pub paper: [Rgb; SLICES],
    /// How thickly draws lie in its lower half and its upper, which must show even where colours cannot.
    pub draws: [f32; 2],
}

/// Cells row by row from the bottom left. Points are given in dots from the same corner.
pub struct Canvas {
    pub columns: usize,
    pub rows: usize,
    pub cells: Vec<Cell>,
}

impl Canvas {
    pub fn new(columns: usize, rows: usize, paper: Rgb) -> Self {
        let blank = Cell { dots: 0, symbol: None, ink: paper, paper: [paper; SLICES], draws: [0.0; 2] };
        Self { columns, rows, cells: vec![blank; columns * rows] }
    }

    /// The width and height in dots.
    pub fn size(&self) -> Xy {
        [(self.columns * ACROSS) as f64, (self.rows * UP) as f64]
    }

    /// The dot that holds a point. The far edges count as inside, and NaN does not.
    pub fn locate(&self, [x, y]: Xy) -> Option<[usize; 2]> {
        let [width, height] = self.size();
        let inside = (0.0..=width).contains(&x) && (0.0..=height).contains(&y);
        inside.then(|| [x.min(width - 1.0) as usize, y.min(height - 1.0) as usize])
    }

    pub fn cell(&mut self, [x, y]: [usize; 2]) -> &mut Cell {
        &mut self.cells[y / UP * self.columns + x / ACROSS]
    }

    pub fn set(&mut self, [x, y]: [usize; 2], ink: Rgb) {
        let cell = self.cell([x, y]);
        cell.dots |= 1 << ((UP - 1 - y % UP) * ACROSS + x % ACROSS);
        if cell.symbol.is_none() {
            cell.ink = ink;
        }
    }

    pub fn dot(&mut self, point: Xy, ink: Rgb) {
        if let Some(dot) = self.locate(point) {
            self.set(dot, ink);
        }
    }

    pub fn symbol(&mut self, point: Xy, symbol: char, ink: Rgb) {
        if let Some(dot) = self.locate(point) {
            let cell = self.cell(dot);
            (cell.symbol, cell.ink) = (Some(symbol), ink);
        }
    }

    /// Fills the half cell that holds a dot with draws of this `thickness`, from 0 to 1.
    pub fn block(&mut self, [x, y]: [usize; 2], colour: Rgb, thickness: f32) {
        let (cell, half) = (self.cell([x, y]), y % UP / 2);
        let paper = &mut cell.paper[half * SLICES / 2..][..SLICES / 2];
        // Few distinct colours keep down the bytes that a changing picture sends.
        paper.fill(paper[0].mix(colour, 0.4 + 0.6 * (thickness * 6.0).round() / 6.0));
        cell.draws[half] = cell.draws[half].max(thickness);
    }

    /// Fills the half cells within so many dots of a point, and at least its own.
    pub fn disc(&mut self, [x, y]: Xy, radius: f64, colour: Rgb) {
        let reach = radius.clamp(0.0, 64.0) as i32 / 2;
        let thickness = (0.3 + radius.max(0.0) as f32).min(1.0);
        for (dx, dy) in (-reach..=reach).flat_map(|dx| (-reach..=reach).map(move |dy| (2 * dx, 2 * dy))) {
            let is_within = f64::from(dx * dx + dy * dy) <= radius * radius;
            if let Some(dot) = self.locate([x + f64::from(dx), y + f64::from(dy)]).filter(|_| is_within) {
                self.block(dot, colour, thickness);
            }
        }
    }

    /// Calls `visit` at each dot's distance along the visible part of a segment.
    pub fn walk(&mut self, from: Xy, to: Xy, mut visit: impl FnMut(&mut Self, Xy, f64)) {
        let delta = [to[0] - from[0], to[1] - from[1]];
        if !(delta[0].is_finite() && delta[1].is_finite()) {
            return;
        }
        // Clip first (Liang and Barsky), so that a far-off end costs nothing.
        let (mut enter, mut leave) = (0f64, 1f64);
        for (axis, size) in self.size().into_iter().enumerate() {
            if delta[axis] != 0.0 {
                let (a, b) = (-from[axis] / delta[axis], (size - from[axis]) / delta[axis]);
                (enter, leave) = (enter.max(a.min(b)), leave.min(a.max(b)));
            }
        }
        if enter > leave {
            return;
        }
        let length = (leave - enter) * delta[0].abs().max(delta[1].abs());
        let steps = length.ceil().clamp(1.0, 4096.0);
        for step in 0..=steps as usize {
            let along = enter + (leave - enter) * step as f64 / steps;
            let advance = if step == 0 { 0.0 } else { length / steps };
            visit(self, [from[0] + along * delta[0], from[1] + along * delta[1]], advance);
        }
    }

    /// Tints the background of one column of cells between two heights.
    pub fn tint(&mut self, column: usize, [bottom, top]: Xy, colour: Rgb, opacity: f32) {
        let per_dot = (SLICES / UP) as f64;
        for slice in covered([bottom * per_dot, top * per_dot], self.rows * SLICES) {
            let paper = &mut self.cells[slice / SLICES * self.columns + column].paper[slice % SLICES];
            *paper = paper.mix(colour, opacity);
        }
    }
}

/// Of `count` unit intervals from zero, those whose centres lie between two ends.
pub fn covered([from, to]: Xy, count: usize) -> Range<usize> {
    if from.is_nan() || to.is_nan() {
        return 0..0;
    }
    let index = |end: f64| (end.round() as usize).min(count);
    index(from.min(to))..index(from.max(to))
}

/// Of `count` unit intervals from zero, those that the stretch between two ends touches.
pub fn touched([from, to]: Xy, count: usize) -> Range<usize> {
    let (low, high) = (from.min(to), from.max(to));
    if from.is_nan() || to.is_nan() || high < 0.0 || low > count as f64 {
        return 0..0;
    }
    let first = (low as usize).min(count - 1);
    first..(high.ceil() as usize).clamp(first + 1, count)
}
