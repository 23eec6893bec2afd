//! Markers, discs and arrows. Most have a rim of the paper's colour, so that they stand out from a crowd of draws.

use std::f32::consts::TAU;

use super::{
    Ink, Point, Style, Surface,
    clip::{between, distance},
};
use crate::figure::{Glyph, Tone};

/// The width of the rim, in dots.
const RIM: f32 = 0.28;

fn rim(style: Style) -> Ink {
    Ink::solid(style.palette.paper).at(0.85)
}

/// Lines and their rim, with the width of each in dots.
pub fn rimmed(surface: &mut impl Surface, style: Style, lines: &[Vec<Point>], [width, edge]: [f32; 2], tone: Tone) {
    surface.lines(lines, style.line(width) + style.dots(2.0 * edge), rim(style));
    surface.lines(lines, style.line(width), style.ink(tone));
}

/// Weighted draws, the largest first so that none is hidden. Those large enough to merge into a blob get a rim.
pub fn discs(surface: &mut impl Surface, style: Style, mut discs: Vec<(Point, f32)>, tone: Tone) {
    discs.sort_by(|a, b| b.1.total_cmp(&a.1));
    let (large, small) = discs.split_at(discs.partition_point(|(_, radius)| *radius >= style.dots(0.7)));
    for &(centre, radius) in large {
        surface.discs(&[(centre, radius + style.line(0.12))], rim(style).at(0.6));
        surface.discs(&[(centre, radius)], style.ink(tone).at(0.8));
    }
    surface.discs(small, style.ink(tone).at(0.8));
}

pub fn marker(surface: &mut impl Surface, style: Style, [x, y]: Point, glyph: Glyph, tone: Tone) {
    let ink = style.ink(tone);
    let round = |radius: f32, turn: f32| [x + radius * (turn * TAU).sin(), y - radius * (turn * TAU).cos()];
    let regular = |sides: u8, dots: f32| -> Vec<Point> {
        (0..=sides).map(|corner| round(style.dots(dots), f32::from(corner) / f32::from(sides))).collect()
    };
    let cross = |dots: f32| [0.125, 0.375].map(|turn| [turn, turn + 0.5].map(|t| round(style.dots(dots), t)).to_vec());
    match glyph {
        Glyph::Ring => rimmed(surface, style, &[regular(24, 1.05)], [0.36, RIM], tone),
        Glyph::Cross => rimmed(surface, style, &cross(1.3), [0.48, RIM], tone),
        Glyph::SmallCross => surface.lines(&cross(0.75), style.line(0.22), ink.at(0.85)),
        Glyph::Doubt | Glyph::Miss => {
            let sign = style.lettering(glyph.symbol(), 1.0, true);
            surface.text(&sign.at(x - sign.width() / 2.0, y), ink.colour);
        }
        Glyph::Disc => {
            surface.discs(&[([x, y], style.dots(1.05 + RIM))], rim(style));
            surface.discs(&[([x, y], style.dots(1.05))], ink);
        }
        Glyph::Diamond | Glyph::Triangle | Glyph::Square => {
            let corners = match glyph {
                Glyph::Square => [0.125, 0.375, 0.625, 0.875, 0.125].map(|turn| round(style.dots(1.35), turn)).to_vec(),
                _ => regular(if glyph == Glyph::Diamond { 4 } else { 3 }, 1.35),
            };
            surface.lines(std::slice::from_ref(&corners), style.dots(2.0 * RIM), rim(style));
            surface.polygon(&corners, ink);
        }
    }
}

/// An arrow. Its head shrinks with a short shaft, so that the tip is always at the point.
pub fn arrow(surface: &mut impl Surface, style: Style, tail: Point, tip: Point, tone: Tone) {
    let length = distance(tail, tip);
    if length < 1.0 {
        return;
    }
    let head = style.dots(2.3).min(0.6 * length) / length;
    let (base, notch) = (between(tip, tail, head), between(tip, tail, 0.78 * head));
    let [across, down] = [0.38 * head * (tail[1] - tip[1]), 0.38 * head * (tip[0] - tail[0])];
    let corners = [tip, [base[0] + across, base[1] + down], notch, [base[0] - across, base[1] - down]];
    surface.lines(&[vec![tail, notch]], style.line(0.3), style.ink(tone));
    surface.polygon(&corners, style.ink(tone));
}
