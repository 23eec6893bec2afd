//! A plot's axes, in cells.

use ratatui::layout::Position;
use unicode_width::UnicodeWidthStr;

use super::Pen;
use crate::{
    figure::{Layer, Tone},
    render::layout::Frame,
};

pub fn draw(pen: &mut Pen, frame: &Frame) {
    if frame.y.shown {
        vertical(pen, frame);
    }
    if frame.outer.height > frame.area.height {
        horizontal(pen, frame);
    }
}

/// The index of the cell, among `cells`, that holds a fraction of the way.
fn cell(fraction: f64, cells: u16) -> u16 {
    ((fraction * f64::from(cells)) as u16).min(cells - 1)
}

fn vertical(pen: &mut Pen, Frame { plot, outer, area, y: ruler, .. }: &Frame) {
    let edge = area.x - 1;
    for y in area.top()..area.bottom() {
        pen.write(Position::new(edge, y), pen.either("│", "|"), Tone::Faint, false);
    }
    let name_width = ruler.name.width() as u16;
    let mut labelled = Vec::new();
    for (value, label) in &ruler.ticks {
        let y = area.bottom() - 1 - cell(ruler.fraction(*value), area.height);
        let x = edge.checked_sub(label.width() as u16).filter(|&x| x >= outer.x + name_width);
        if let Some(x) = x.filter(|_| !labelled.contains(&y)) {
            pen.write(Position::new(x, y), label, Tone::Muted, false);
            pen.write(Position::new(edge, y), pen.either("┤", "+"), Tone::Faint, false);
            labelled.push(y);
        }
    }
    // A dense trace hides the line of an exact answer, so the axis points at it too.
    for layer in &plot.layers {
        if let Layer::Level(value, Tone::Truth) = layer
            && ruler.range.contains(*value)
        {
            let y = area.bottom() - 1 - cell(ruler.fraction(*value), area.height);
            pen.write(Position::new(edge, y), pen.either("▸", ">"), Tone::Truth, false);
        }
    }
    // Beside a label, the name would read as part of the number.
    let middle = area.y + (area.height - 1) / 2;
    let row = (area.top()..area.bottom()).min_by_key(|y| (labelled.contains(y), y.abs_diff(middle)));
    let labels = ruler.ticks.iter().map(|(_, label)| label.width() as u16).max().unwrap_or(0);
    let x = edge.saturating_sub(labels + name_width + 1).max(outer.x);
    let is_symbol = name_width <= 2;
    pen.write(
        Position::new(x, row.unwrap_or(middle)),
        &ruler.name,
        if is_symbol { Tone::Ink } else { Tone::Muted },
        is_symbol,
    );
}

fn horizontal(pen: &mut Pen, Frame { outer, area, x: ruler, y: vertical, .. }: &Frame) {
    let label_row = outer.bottom() - 1;
    let line_row = (label_row > area.bottom()).then_some(area.bottom());
    if let Some(y) = line_row {
        pen.write(Position::new(area.x, y), &pen.either("─", "-").repeat(area.width.into()), Tone::Faint, false);
        if vertical.shown {
            pen.write(Position::new(area.x - 1, y), pen.either("└", "+"), Tone::Faint, false);
        }
    }
    // The name goes in the axis line where there is one, and otherwise takes the end of the labels' row.
    let name_width = ruler.name.width() as u16;
    let mut end = area.right();
    if name_width > 0 && name_width < if line_row.is_some() { area.width } else { area.width / 2 } {
        let at = Position::new(area.right() - name_width - 1, line_row.unwrap_or(label_row));
        pen.write(at, &format!(" {}", ruler.name), Tone::Ink, true);
        end = at.x;
    }
    let mut free = outer.x;
    for (value, label) in &ruler.ticks {
        let (tick, width) = (area.x + cell(ruler.fraction(*value), area.width), label.width() as u16);
        let x = tick.saturating_sub(width / 2).max(outer.x).min(area.right().saturating_sub(width));
        if x >= free && x + width <= if line_row.is_some() { area.right() } else { end } {
            pen.write(Position::new(x, label_row), label, Tone::Muted, false);
            if let Some(y) = line_row.filter(|_| tick < end) {
                pen.write(Position::new(tick, y), pen.either("┬", "+"), Tone::Faint, false);
            }
            free = x + width + 1;
        }
    }
}
