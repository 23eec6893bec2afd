//! The painter on both surfaces.

use proptest::prelude::*;

use super::*;
use crate::{
    figure::{Anchor, Axis, Field, Fill, Glyph, Layer, Panel, Plot, Stroke},
    geometry::{Interval, Raster, Window, Xy},
    render::{image::Image, layout::Alphabet},
};

const CELL: CellSize = CellSize { width: 10, height: 20 };
const UNIT: Interval = Interval::new(0.0, 1.0);

/// One layer on a bare plot of the unit square, 200 pixels a side.
fn picture(canvas: &mut Canvas, layer: Layer) -> Image {
    let panel = Plot::new(Axis::hidden(UNIT), Axis::hidden(UNIT)).with(layer).into();
    canvas.plot(&Sheet::new(&panel, Rect::new(0, 0, 20, 10), Alphabet::Unicode).frames[0], Theme::Light, CELL).clone()
}

/// How much ink the layer leaves, in pixels' worth, and where its centre lies.
fn ink_of(layer: Layer) -> (f32, Point) {
    let image = picture(&mut Canvas::default(), layer);
    let full = 1.0 - Palette::new(Theme::Light, Depth::Full).colour(Tone::Ink).luma();
    let (mut total, mut moment) = (0.0, [0.0; 2]);
    for (index, &pixel) in image.rows(image.whole()).flatten().enumerate() {
        let ink = (Rgb([255; 3]).luma() - Rgb::from(pixel).luma()) / full;
        total += ink;
        moment = [moment[0] + ink * ((index % 200) as f32 + 0.5), moment[1] + ink * ((index / 200) as f32 + 0.5)];
    }
    (total, moment.map(|moment| moment / total))
}

fn hill<'a>(centre: Xy) -> Field<'a> {
    Field::new(move |raster: Raster| {
        raster.centres().map(|[x, y]| (-20.0 * (x - centre[0]).hypot(y - centre[1]).powi(2)).exp() as f32).collect()
    })
}

#[test]
fn marks_are_centred_on_their_points() {
    let at = [0.3, 0.8];
    let markers = [Glyph::Disc, Glyph::Ring, Glyph::Cross, Glyph::SmallCross, Glyph::Diamond, Glyph::Triangle];
    let others = [Layer::Points(vec![at], Tone::Ink, Fill::Soft), Layer::Discs(vec![(at, 3.0)], Tone::Ink)];
    for layer in markers.map(|glyph| Layer::Marker(at, glyph, Tone::Ink)).into_iter().chain(others) {
        let centre = ink_of(layer).1;
        assert!(clip::distance(centre, [60.0, 40.0]) < 0.25, "{centre:?}");
    }
}

#[test]
fn a_line_has_the_same_weight_at_every_angle() {
    for degrees in [0.0, 0.01, 10.0, 45.0, 80.0, 90.0, 135.0_f64] {
        let (sin, cos) = degrees.to_radians().sin_cos();
        let ends = [-0.4, 0.4].map(|reach| [0.5 + reach * cos, 0.5 + reach * sin]);
        let ink = ink_of(Layer::Path(ends.to_vec(), Tone::Ink, Stroke::Solid)).0;
        assert!((ink / (160.0 * 2.25) - 1.0).abs() < 0.08, "{ink} at {degrees}°");
    }
}

#[test]
fn a_lattice_is_drawn_site_for_site() {
    let is_up = |column: usize, row: usize| (column * 7 + row * row) % 3 == 1;
    let spin = |[x, y]: Xy| f32::from(is_up((x * 100.0) as usize, (y * 100.0) as usize));
    let lattice = Layer::Shade(Field::new(|raster| raster.centres().map(spin).collect()), Tone::Ink);
    let image = picture(&mut Canvas::default(), lattice);
    for (index, &pixel) in image.rows(image.whole()).flatten().enumerate() {
        let expected = if is_up(index % 200 / 2, 99 - index / 400) { [0x16, 0x18, 0x1d] } else { [255; 3] };
        assert_eq!(Rgb::from(pixel).0, expected);
    }
}

#[test]
fn a_kept_relief_matches_a_fresh_one_and_gives_way_to_another() {
    let mut canvas = Canvas::default();
    let first = picture(&mut canvas, Layer::DensityMap(hill([0.4, 0.4])));
    let other = picture(&mut canvas, Layer::DensityMap(hill([0.6, 0.4])));
    assert!(first != other && first == picture(&mut canvas, Layer::DensityMap(hill([0.4, 0.4]))));
}

#[test]
fn what_is_not_finite_leaves_no_ink() {
    for bad in [f64::NAN, f64::INFINITY, -1e300] {
        for layer in [
            Layer::Points(vec![[bad, 0.5]], Tone::Ink, Fill::Solid),
            Layer::Marker([0.5, bad], Glyph::Disc, Tone::Ink),
            Layer::Level(bad, Tone::Ink),
            Layer::Path(vec![[bad, 0.2], [bad, 0.7]], Tone::Ink, Stroke::Solid),
            Layer::Boxes(vec![Window::new(bad, bad, 0.0, 1.0)], Tone::Ink, Fill::Solid),
        ] {
            assert_eq!(ink_of(layer).0, 0.0);
        }
    }
}

#[test]
fn words_in_svg_stay_text() {
    let panel = Panel::line("<b>&\"σ̂\u{ffff}");
    let svg = svg(&Sheet::new(&panel, Rect::new(0, 0, 20, 1), Alphabet::Unicode), Theme::Dark, CELL, "a<b");
    assert!(svg.contains(r#"aria-label="&#60;b&#62;&#38;&#34;σ̂ ""#) && svg.contains("<title>a&#60;b</title>"), "{svg}");
    assert!(svg.contains(r#"<path id="r3c3-302""#) && svg.contains(r##"href="#r3c3-302""##));
}

fn every_layer<'a>(points: &[Xy]) -> Vec<Layer<'a>> {
    let ([x, y], tone) = (points[0], Tone::Lane(0));
    let band: Vec<_> = points.iter().map(|&[at, reach]| (at, Interval::new(y, reach))).collect();
    vec![
        Layer::DensityMap(hill([x, y])),
        Layer::Shade(Field::new(move |raster| vec![x as f32; raster.columns * raster.rows]), tone),
        Layer::Cloud(Field::new(|_| Vec::new()), tone),
        Layer::Points(points.to_vec(), tone, Fill::Soft),
        Layer::Discs(points.iter().map(|&at| (at, y)).collect(), tone),
        Layer::Path(points.to_vec(), tone, Stroke::Dashed),
        Layer::Band(band, tone, Fill::Solid),
        Layer::Boxes(points.iter().map(|&[a, b]| Window::new(x, a, y, b)).collect(), tone, Fill::Solid),
        Layer::Level(y, tone),
        Layer::Upright(x, tone),
        Layer::Arrow(points[1], points[0], tone),
        Layer::Marker([x, y], Glyph::Triangle, tone),
        Layer::Label([x, y], "σ̂".into(), tone, Anchor::End),
    ]
}

proptest! {
    #![proptest_config(crate::seeded(256))]

    #[test]
    fn any_numbers_at_any_size_give_small_finite_coordinates(
        points in prop::collection::vec(prop::array::uniform2(prop_oneof![4 => -0.2..1.2, 1 => prop::num::f64::ANY]), 2..9),
        (columns, rows, width, height) in (1..30_u16, 1..15_u16, 1..12_u16, 1..24_u16),
        is_log: bool,
    ) {
        let y = if is_log { Axis::log("y", Interval::new(0.01, 1.0)) } else { Axis::new("y", UNIT) };
        let panel = Plot::new(Axis::new("x", UNIT), y).with_all(every_layer(&points)).into();
        let (sheet, cell) = (Sheet::new(&panel, Rect::new(3, 2, columns, rows), Alphabet::Unicode), CellSize { width, height });
        let drawn = Canvas::default().sheet(&sheet, Theme::Dark, cell).whole();
        prop_assert_eq!(drawn.width, usize::from((columns + 2) * width));
        let svg = svg(&sheet, Theme::Dark, cell, "");
        for path in svg.split("</defs>").skip(1).flat_map(|body| body.split(" d=\"").skip(1)) {
            let numbers = path.split('"').next().unwrap().split(['M', 'h', 'v', 'z', ' ']).filter(|text| !text.is_empty());
            for number in numbers {
                prop_assert!(number.parse::<f32>().unwrap().abs() < 400.0, "{}", path);
            }
        }
    }
}
