//! Our rasteriser and sixel encoder beside the crates, on real frames of 1920×1080.

use std::{hint::black_box, sync::Arc, time::Instant};

use monte::{
    figure::{Fill, Layer},
    framework::Camera,
    geometry::Xy,
    render::{
        Theme,
        encode::protocol::Protocol,
        layout::{Alphabet, Frame, Rect, Sheet},
        vector::{Canvas, CellSize},
    },
    run::{Score, Speed},
    scene,
    stage::Stage,
};
use tiny_skia::{FillRule, LineCap, LineJoin, Paint, Path, PathBuilder, Pixmap, Stroke, Transform};

const SCREEN: Rect = Rect::new(0, 0, 160, 45);
const CELL: CellSize = CellSize { width: 12, height: 24 };

/// The least time of seven tries, and the last result.
fn milliseconds<T>(mut work: impl FnMut() -> T) -> (f64, T) {
    let tries = (0..7).map(|_| {
        let began = Instant::now();
        let result = black_box(work());
        (began.elapsed().as_secs_f64() * 1e3, result)
    });
    tries.reduce(|a, b| (a.0.min(b.0), b.1)).unwrap()
}

fn pixel(frame: &Frame, point: Xy) -> [f32; 2] {
    let (area, [across, up]) = (CELL.region(frame.area, SCREEN.as_position()), frame.fractions(point));
    let along = |start: usize, length: usize, share: f64| (start as f64 + length as f64 * share.clamp(0.0, 1.0)) as f32;
    [along(area.x, area.width, across), along(area.y, area.height, 1.0 - up)]
}

fn path(frame: &Frame, points: impl Iterator<Item = Xy>) -> Option<Path> {
    let mut path = PathBuilder::new();
    for [x, y] in points.map(|point| pixel(frame, point)).filter(|[x, y]| (x + y).is_finite()) {
        if path.is_empty() { path.move_to(x, y) } else { path.line_to(x, y) }
    }
    path.finish()
}

/// Only the lines, bands and points of a sheet, which favours the crate.
fn draw_with_tiny_skia(sheet: &Sheet, pixmap: &mut Pixmap) {
    let (paint, place) = (Paint::default(), Transform::identity());
    let stroke = Stroke { width: 1.3, line_cap: LineCap::Round, line_join: LineJoin::Round, ..Stroke::default() };
    for frame in &sheet.frames {
        for layer in &frame.plot.layers {
            let (mut lines, mut shapes) = (Vec::new(), Vec::new());
            match layer {
                Layer::Path(points, ..) => lines.extend(path(frame, points.iter().copied())),
                Layer::Band(band, _, fill) => {
                    let (lower, upper) =
                        (band.iter().map(|(x, y)| [*x, y.lower]), band.iter().map(|(x, y)| [*x, y.upper]));
                    let has_body = !lower.clone().eq(upper.clone());
                    if *fill == Fill::Solid {
                        lines.extend(path(frame, lower.clone()));
                        lines.extend(path(frame, upper.clone()).filter(|_| has_body));
                    }
                    shapes.extend(path(frame, upper.chain(lower.rev())).filter(|_| has_body));
                }
                Layer::Points(points, ..) => {
                    let centres = points.iter().map(|&point| pixel(frame, point));
                    shapes.extend(centres.filter_map(|[x, y]| PathBuilder::from_circle(x, y, 2.5)));
                }
                _ => {}
            }
            lines.iter().for_each(|line| pixmap.stroke_path(line, &paint, &stroke, place, None));
            shapes.iter().for_each(|shape| pixmap.fill_path(shape, &paint, FillRule::Winding, place, None));
        }
    }
}

fn main() {
    let entry = scene::named("compare").unwrap();
    let score = Arc::new(Score::new(entry.setup(&entry.read_settings("").unwrap()).unwrap(), 1));
    for step in [3000, 1_000_000] {
        let mut run = score.start().unwrap();
        run.advance_to(step, &score);
        let stage =
            Stage { score: score.clone(), run: Arc::new(run), camera: Camera::default(), speed: Speed::Max, cue: None };
        let panel = stage.panel(SCREEN.width, Alphabet::Unicode);
        let (sheet, mut canvas) = (Sheet::new(&panel, SCREEN, Alphabet::Unicode), Canvas::default());

        let (ours, whole) = milliseconds(|| canvas.sheet(&sheet, Theme::Dark, CELL).whole());
        let mut pixmap = Pixmap::new(1920, 1080).unwrap();
        let (theirs, ()) = milliseconds(|| draw_with_tiny_skia(&sheet, &mut pixmap));
        println!("step {step}: the rasteriser {ours:.1} ms, tiny-skia {theirs:.1} ms");

        let image = canvas.sheet(&sheet, Theme::Dark, CELL);
        let (ours, ()) = milliseconds(|| Protocol::Sixel { colours: 256 }.show(&mut Vec::new(), image, whole, SCREEN));
        let rgba: Vec<u8> = image.rows(whole).flatten().flat_map(|pixel| pixel.to_ne_bytes()).collect();
        let options = icy_sixel::EncodeOptions { diffusion: 0.0, ..Default::default() };
        let (theirs, _) = milliseconds(|| icy_sixel::sixel_encode(&rgba, whole.width, whole.height, &options).unwrap());
        println!("step {step}: the sixel encoder {ours:.1} ms, icy_sixel {theirs:.1} ms");
    }
}
