//! A plot's axes, with each tick at its exact place.

use super::{Style, Surface, clip::View};
use crate::{figure::Tone, render::image::Region};

/// The size of ticks' labels, as a share of ordinary text.
const LABEL_SCALE: f32 = 0.84;
/// The length of a tick, in dots.
const TICK: f32 = 0.8;

pub fn paint(surface: &mut impl Surface, style: Style, view: View) {
    if view.frame.y.shown {
        vertical(surface, style, view);
    }
    if view.frame.outer.height > view.frame.area.height {
        horizontal(surface, style, view);
    }
}

/// Where a line of this width starts if it is centred on `place`, but kept between two limits.
fn centred(place: f32, width: f32, [least, most]: [f32; 2]) -> f32 {
    (place - width / 2.0).min(most - width).max(least)
}

fn vertical(surface: &mut impl Surface, style: Style, view @ View { frame, area }: View) {
    let (outer, thickness) = (style.region(frame.outer), style.hairline());
    let (length, limits) = (style.line(TICK) as usize, [outer.top(), outer.bottom()]);
    let is_symbol = frame.y.name.chars().count() <= 2;
    let name = style.lettering(&frame.y.name, 1.0, is_symbol);
    let labels = frame.y.ticks.iter().map(|(_, label)| style.lettering(label, 1.0, false).width()).fold(0.0, f32::max);
    let left = (area.left() - labels - name.width() - style.dots(4.0)).max(outer.left());
    surface.text(&name.at(left, area.middle()), style.palette.colour(if is_symbol { Tone::Ink } else { Tone::Muted }));
    let edge = area.x.saturating_sub(thickness);
    let mut lines = vec![Region { x: edge, width: thickness, ..area }];
    // Bars need something to stand on, even where the horizontal axis is another plot's.
    if frame.y.range.lower == 0.0 && frame.outer.height == frame.area.height {
        lines.push(Region { y: area.y + area.height, height: thickness, ..area });
    }
    let mut free = f32::INFINITY;
    for (value, label) in &frame.y.ticks {
        let y = view.pixel([0.0, frame.y.fraction(*value)])[1];
        let label = style.lettering(label, LABEL_SCALE, false);
        let (left, height) = (area.left() - style.dots(TICK + 0.8) - label.width(), 0.9 * label.size);
        let top = centred(y, height, limits);
        if top + height <= free && left >= outer.left() + name.width() {
            surface.text(&label.at(left, top + height / 2.0), style.palette.colour(Tone::Muted));
            let y = centred(y + 0.5, thickness as f32, [area.top(), limits[1]]) as usize;
            lines.push(Region { x: edge.saturating_sub(length), y, width: length, height: thickness });
            free = top;
        }
    }
    surface.rectangles(&lines, style.ink(Tone::Faint));
}

fn horizontal(surface: &mut impl Surface, style: Style, view @ View { frame, area }: View) {
    let (outer, thickness, row) = (style.region(frame.outer), style.hairline(), f32::from(style.cell.height));
    let has_two_rows = frame.outer.height - frame.area.height > 1;
    let middle = area.bottom() + row * if has_two_rows { 0.7 } else { 0.62 };
    // The name goes under the labels where there is a row for it, and otherwise takes the end of theirs.
    let name = style.lettering(&frame.x.name, if has_two_rows { 1.0 } else { LABEL_SCALE }, true);
    let mut end = area.right();
    if has_two_rows && name.width() < outer.width as f32 {
        let left = centred(view.pixel([0.5; 2])[0], name.width(), [outer.left(), end]);
        surface.text(&name.at(left, area.bottom() + 1.45 * row), style.palette.colour(Tone::Ink));
    } else if !name.text.is_empty() && name.width() < area.width as f32 / 2.0 {
        surface.text(&name.at(end - name.width(), middle), style.palette.colour(Tone::Ink));
        end -= name.width() + style.dots(1.5);
    }
    let (edge, corner) = (area.y + area.height, if frame.y.shown { thickness.min(area.x) } else { 0 });
    let mut lines = vec![Region { x: area.x - corner, y: edge, width: area.width + corner, height: thickness }];
    let mut free = outer.left();
    for (value, label) in &frame.x.ticks {
        let x = view.pixel([frame.x.fraction(*value), 0.0])[0];
        let label = style.lettering(label, LABEL_SCALE, false);
        let left = centred(x, label.width(), [outer.left(), area.right()]);
        if left >= free && left + label.width() <= end + 0.5 {
            surface.text(&label.at(left, middle), style.palette.colour(Tone::Muted));
            free = left + label.width() + style.dots(1.5);
        }
        let x = centred(x, thickness as f32, [outer.left(), area.right()]).round() as usize;
        lines.push(Region { x, y: edge + thickness, width: thickness, height: style.line(TICK) as usize });
    }
    surface.rectangles(&lines, style.ink(Tone::Faint));
}
