//! The surface of SVG elements.
//!
//! Letters are outlines, so that a figure looks the same with no font installed. Their words are
//! a label for screen readers and not a `<text>`, which Inkscape's LaTeX export would typeset over them.

use std::{
    collections::BTreeSet,
    fmt::{self, Display, Write},
};

use base64::{display::Base64Display, engine::general_purpose::STANDARD};
use tiny_skia::{Path, PathSegment};

use super::{
    CellSize, Grain, Ink, Point, Style, Surface,
    font::{Letter, Lettering},
    paint_sheet,
};
use crate::render::{Rgb, Theme, encode::png, image::Region, layout::Sheet};

/// The units to the em in which letters are defined.
const EM: f32 = 1000.0;
/// The width of a cell, in CSS pixels, where a viewer does not scale the picture.
const SHOWN_CELL: usize = 10;

/// A sheet as an SVG document with a `title`. Its units are the pixels of the same sheet on a canvas.
pub fn svg(sheet: &Sheet, theme: Theme, cell: CellSize, title: &str) -> String {
    let style = Style::framed(theme, cell, sheet.area);
    let page @ Region { width, height, .. } = style.page();
    let mut svg = Svg::default();
    svg.rectangles(&[page], Ink::solid(style.palette.paper));
    paint_sheet(&mut svg, style, sheet);
    let outlines = svg.letters.iter().filter_map(|letter| Some((letter.name(), letter.outline()?)));
    let letters = each(outlines, |f, (name, outline)| writeln!(f, r#"<path id="{name}" d="{}"/>"#, curves(&outline)));
    format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" xmlns:xlink=\"http://www.w3.org/1999/xlink\" \
         width=\"{}\" height=\"{}\" viewBox=\"0 0 {width} {height}\" \
         stroke-linecap=\"round\" stroke-linejoin=\"round\">\n\
         <title>{}</title>\n<defs>\n{letters}</defs>\n{}</svg>\n",
        width * SHOWN_CELL / usize::from(cell.width),
        height * SHOWN_CELL / usize::from(cell.width),
        Escaped(title),
        svg.body,
    )
}

/// Text that stays text in XML and HTML, within an element or a quoted attribute.
pub struct Escaped<'t>(pub &'t str);

impl Display for Escaped<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.chars().try_for_each(|character| match character {
            '&' | '<' | '>' | '"' | '\'' => write!(f, "&#{};", u32::from(character)),
            // XML forbids these even when escaped.
            '\0'..' ' | '\u{fffe}' | '\u{ffff}' => f.write_char(' '),
            _ => f.write_char(character),
        })
    }
}

#[derive(Default)]
struct Svg {
    body: String,
    /// The letters used so far.
    letters: BTreeSet<Letter>,
}

impl Svg {
    fn element(&mut self, element: fmt::Arguments) {
        _ = writeln!(self.body, "{element}");
    }
}

/// The items, each written in turn.
fn each<T>(
    items: impl IntoIterator<Item = T> + Clone,
    write: impl Fn(&mut fmt::Formatter, T) -> fmt::Result,
) -> impl Display {
    fmt::from_fn(move |f| items.clone().into_iter().try_for_each(|item| write(f, item)))
}

/// A tenth of a pixel is as fine as can be seen.
fn short(value: f32) -> f32 {
    (value * 10.0).round() / 10.0
}

/// The attributes that give a `property`, fill or stroke, an ink.
fn inked(property: &str, Ink { colour, opacity }: Ink) -> impl Display {
    fmt::from_fn(move |f| {
        write!(f, r#"{property}="{colour}""#)?;
        if opacity < 1.0 { write!(f, r#" {property}-opacity="{opacity:.2}""#) } else { Ok(()) }
    })
}

fn through(points: &[Point]) -> impl Display {
    each(points.iter().enumerate(), |f, (index, &[x, y])| {
        write!(f, "{}{} {}", if index == 0 { 'M' } else { ' ' }, short(x), short(y))
    })
}

fn curves(outline: &Path) -> impl Display {
    each(outline.segments(), |f, segment| {
        let (command, points) = match segment {
            PathSegment::MoveTo(to) => ('M', vec![to]),
            PathSegment::LineTo(to) => ('L', vec![to]),
            PathSegment::QuadTo(control, to) => ('Q', vec![control, to]),
            PathSegment::CubicTo(first, second, to) => ('C', vec![first, second, to]),
            PathSegment::Close => ('Z', Vec::new()),
        };
        write!(f, "{command}{}", each(&points, |f, point| write!(f, "{:.0} {:.0} ", point.x * EM, point.y * EM)))
    })
}

impl Surface for Svg {
    fn rectangles(&mut self, regions: &[Region], ink: Ink) {
        let path = each(regions, |f, Region { x, y, width, height }| write!(f, "M{x} {y}h{width}v{height}h-{width}z"));
        if !regions.is_empty() {
            self.element(format_args!(r#"<path {} d="{path}"/>"#, inked("fill", ink)));
        }
    }

    fn polygon(&mut self, corners: &[Point], ink: Ink) {
        if !corners.is_empty() {
            self.element(format_args!(r#"<path {} d="{}z"/>"#, inked("fill", ink), through(corners)));
        }
    }

    fn lines(&mut self, lines: &[Vec<Point>], width: f32, ink: Ink) {
        let (path, stroke) = (each(lines, |f, line| through(line).fmt(f)), inked("stroke", ink));
        if !lines.is_empty() {
            self.element(format_args!(r#"<path fill="none" {stroke} stroke-width="{}" d="{path}"/>"#, short(width)));
        }
    }

    fn discs(&mut self, discs: &[(Point, f32)], ink: Ink) {
        let circles = each(discs, |f, &([x, y], radius)| {
            write!(f, r#"<circle cx="{}" cy="{}" r="{}"/>"#, short(x), short(y), short(radius))
        });
        self.element(format_args!("<g {}>{circles}</g>", inked("fill", ink)));
    }

    fn tint(&mut self, Region { x, y, width, height }: Region, opacities: &[u8], colour: Rgb, grain: Grain) {
        let image = png::tint(width, height, opacities, colour);
        let rendering = match grain {
            Grain::Smooth => "",
            Grain::Crisp => r#" image-rendering="optimizeSpeed" style="image-rendering:pixelated""#,
        };
        self.element(format_args!(
            r#"<image x="{x}" y="{y}" width="{width}" height="{height}"{rendering} xlink:href="data:image/png;base64,{}"/>"#,
            Base64Display::new(&image, &STANDARD),
        ));
    }

    fn text(&mut self, lettering: &Lettering, colour: Rgb) {
        let letters: Vec<_> = lettering.letters().collect();
        if letters.is_empty() {
            return;
        }
        self.letters.extend(letters.iter().map(|(letter, _)| letter));
        let ([x, y], scale) = (lettering.start.map(short), lettering.size / EM);
        let uses = each(&letters, |f, (letter, middle)| {
            write!(f, r##"<use xlink:href="#{}" x="{:.0}"/>"##, letter.name(), (middle - x) / scale)
        });
        self.element(format_args!(
            r#"<g role="img" aria-label="{}" fill="{colour}" transform="translate({x} {y}) scale({scale:.5})">{uses}</g>"#,
            Escaped(lettering.text),
        ));
    }
}
