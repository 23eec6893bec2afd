//! Any panel, at any size, stays inside its area and draws.

use monte::{
    figure::{Anchor, Axis, Card, Field, Fill, Glyph, Layer, Panel, Plot, Priority, Stroke, Styled, Table, Tone},
    geometry::{Interval, Window},
    render::{
        Look,
        cells::{Pen, to_text},
        layout::{Alphabet, Rect, Sheet},
    },
};
use proptest::prelude::*;
use ratatui::buffer::Buffer;
use unicode_width::UnicodeWidthStr;

/// A panel that can be cloned and printed, as proptest needs.
#[derive(Clone, Debug)]
enum Plan {
    Words(u8, String),
    Plot(u8, [f64; 8], String),
    Group(u8, Vec<(Plan, u16, usize)>),
}

fn every_layer<'a>([a, b, c, d]: [f64; 4], text: &str) -> Vec<Layer<'a>> {
    let field = || Field::new(move |raster| vec![a as f32; raster.columns * raster.rows]);
    let tone = Tone::Ink;
    vec![
        Layer::DensityMap(field()),
        Layer::Shade(field(), tone),
        Layer::Cloud(field(), tone),
        Layer::Points(vec![[a, b]], tone, Fill::Solid),
        Layer::Discs(vec![([a, b], c)], tone),
        Layer::Path(vec![[a, b], [c, d]], tone, Stroke::Dashed),
        Layer::Band(vec![(a, Interval::new(b, c)), (d, Interval::new(c, a))], tone, Fill::Solid),
        Layer::Boxes(vec![Window::new(a, b, c, d)], tone, Fill::Soft),
        Layer::Bar(Interval::new(a, b), c, tone, Fill::Solid),
        Layer::ErrorBar(Interval::new(a, b), c, tone, Stroke::Dashed),
        Layer::Level(a, Tone::Truth),
        Layer::Upright(b, tone),
        Layer::Arrow([a, b], [c, d], tone),
        Layer::Marker([c, d], Glyph::Cross, tone),
        Layer::Label([a, d], text.to_owned(), tone, Anchor::End),
    ]
}

fn build(plan: &Plan) -> Panel<'static> {
    match plan {
        Plan::Words(0, text) => Panel::line(&text[..]),
        Plan::Words(1, text) => Panel::paragraph(text.as_str().bold() + &text[..]),
        Plan::Words(2, text) => Panel::Ends(text.as_str().into(), text.as_str().or("x")),
        Plan::Words(_, text) => {
            let row: Vec<_> = text.split(' ').map(Into::into).collect();
            Panel::Table(Table { header: row.clone(), rows: vec![row; 9], word_columns: 1, current: 7 })
        }
        Plan::Plot(kind, [x0, x1, y0, y1, marks @ ..], text) => {
            let window = Window::new(*x0, *x1, *y0, *y1);
            let plot = match kind {
                0 => Plot::map(window),
                1 => Plot::new(Axis::log(text, window.x), Axis::log(text, window.y)),
                2 => Plot { overhang: 7, ..Plot::new(Axis::new(text, window.x), Axis::rows(text.split(' '))) },
                _ => Plot::new(Axis::new(text, window.x), Axis::new("y", window.y)).titled(&text[..]),
            };
            plot.with_all(every_layer(*marks, text)).into()
        }
        Plan::Group(kind, parts) => {
            let priorities = [Priority::Spare, Priority::Normal, Priority::Essential];
            let slots =
                parts.iter().map(|(plan, least, rank)| build(plan).slot().at_least(*least).priority(priorities[*rank]));
            let card = |(plan, ..): &(Plan, _, _)| Card {
                title: "a lane".into(),
                headline: "12%".into(),
                focused: false,
                body: build(plan),
            };
            match kind {
                0 => Panel::rows(slots),
                1 => Panel::columns(slots),
                _ => Panel::Lanes(parts.iter().map(card).collect()),
            }
        }
    }
}

fn plans() -> impl Strategy<Value = Plan> {
    let text = "[a-z 漢σ\u{302}²\n\u{1b}]{0,40}";
    let number = prop_oneof![3 => -9.0..9.0, 1 => proptest::num::f64::ANY];
    let leaf = prop_oneof![
        (0..4u8, text).prop_map(|(kind, text)| Plan::Words(kind, text)),
        (0..4u8, proptest::array::uniform8(number), text)
            .prop_map(|(kind, numbers, text)| Plan::Plot(kind, numbers, text)),
    ];
    leaf.prop_recursive(3, 12, 4, |part| {
        (0..3u8, proptest::collection::vec((part, 0..30u16, 0..3usize), 0..5))
            .prop_map(|(kind, parts)| Plan::Group(kind, parts))
    })
}

proptest! {
    #![proptest_config(crate::seeded(1500))]

    #[test]
    fn everything_stays_inside_and_nothing_overlaps(plan in plans(), columns in 0..130u16, rows in 0..50u16, ascii: bool) {
        let (panel, area) = (build(&plan), Rect::new(3, 2, columns, rows));
        let sheet = Sheet::new(&panel, area, if ascii { Alphabet::Ascii } else { Alphabet::Unicode });
        let texts = sheet.texts.iter().map(|text| Rect::new(text.at.x, text.at.y, text.span.text.width() as u16, 1));
        let places: Vec<_> = texts.chain(sheet.frames.iter().map(|frame| frame.outer)).filter(|place| !place.is_empty()).collect();
        for (index, place) in places.iter().enumerate() {
            prop_assert_eq!(place.intersection(area), *place);
            prop_assert!(places[..index].iter().all(|other| !other.intersects(*place)));
        }
        let mut buffer = Buffer::empty(area);
        Pen::new(&mut buffer, Look::default()).sheet(&sheet);
        let has_escape = to_text(&buffer).contains('\u{1b}');
        prop_assert!(!has_escape);
    }
}

#[test]
fn a_point_that_is_not_finite_is_drawn_nowhere() {
    let unit = Interval::new(0.0, 1.0);
    let panel = Plot::new(Axis::hidden(unit), Axis::hidden(unit)).with_all(every_layer([f64::NAN; 4], "lost")).into();
    let mut buffer = Buffer::empty(Rect::new(0, 0, 20, 8));
    let sheet = Sheet::new(&panel, buffer.area, Alphabet::Unicode);
    Pen::new(&mut buffer, Look::default()).sheet(&sheet);
    assert_eq!(to_text(&buffer).trim(), "");
}

#[test]
fn lanes_have_plots_of_one_width_whether_or_not_their_axes_are_shown() {
    let unit = Interval::new(0.0, 1.0);
    let card = || {
        let plots = [Axis::hidden(unit), Axis::new("y", unit)].map(|y| Plot::new(Axis::new("x", unit), y).slot());
        Card { title: "a lane".into(), headline: "".into(), focused: false, body: Panel::rows(plots) }
    };
    let panel = Panel::Lanes(vec![card(), card()]);
    let sheet = Sheet::new(&panel, Rect::new(0, 0, 80, 24), Alphabet::Unicode);
    let widths: Vec<_> = sheet.frames.iter().map(|frame| frame.area.width).collect();
    assert_eq!(widths, [widths[0]; 4]);
}
