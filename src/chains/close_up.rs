//! The latest step, large and uncluttered.

use super::{Lane, pictures, story};
use crate::{
    figure::{Fill, Glyph, Layer, Mark, Plot, Ticks, Tone},
    framework::{Camera, Motion},
    geometry::{Interval, Window, Xy},
    monitor::Hold,
    plots::pair,
    sampler::Event,
};

/// The greatest magnification, which leaves enough of the target in sight to tell where the chain is.
const MOST_ZOOM: f64 = 3.0;

/// The step over the target. In slow motion the map closes in on it, and the draws stand aside.
pub fn map(lane: &Lane, camera: Camera) -> Plot<'_> {
    if lane.target.is_a_line() {
        return pictures::scatter(lane, camera);
    }
    let whole = lane.problem.window;
    let Some(story) = lane.story.as_ref().filter(|_| camera.is_slow()) else {
        return pictures::map(lane).with_all(trail(lane)).with_all(pictures::present(lane, camera));
    };
    let moments = [0.3, 0.5, 1.0].map(|phase| Camera { motion: Motion::Slow(phase), ..camera });
    let marks = moments.into_iter().flat_map(|moment| story::layers(story, moment));
    let mut marks: Vec<_> = marks.flat_map(|mark| places(mark.layer)).collect();
    // A conditional law is as wide as the target, and must be seen whole.
    if matches!(story.events.first(), Some(Event::Conditional { .. })) {
        marks.extend([0.1, 0.9].map(|share| [whole.x.at(share), whole.y.at(share)]));
    }
    let window = framing(&marks, story.from, whole);
    pair::axes(lane, &lane.target, window)
        .with_all(pictures::present_in(lane, camera, window))
        .with_all(story::labels(story, camera))
}

/// The latest draws and rejections. A state that was recorded several times stands out from the rest.
fn trail(lane: &Lane) -> Vec<Mark<'_>> {
    let (repeated, single): (Vec<_>, _) = lane.lead().holds(1).take(200).partition(|hold| hold.steps > 1);
    let points = |holds: Vec<Hold>, fill| Layer::Points(holds.iter().map(|hold| hold.at).collect(), lane.tone, fill);
    let cross = |&at: &Xy| Layer::Marker(at, Glyph::SmallCross, Tone::Reject).means("a proposal that was rejected");
    let draws = [points(single, Fill::Soft), points(repeated, Fill::Solid)];
    let draws = draws.map(|draws| draws.means("the latest draws; stronger where one was recorded again"));
    lane.rejected.iter().rev().skip(1).take(16).flatten().map(cross).chain(draws).collect()
}

/// The plot under the map: a simulated path's error in energy, or else the trace of x.
pub fn footnote(lane: &Lane, camera: Camera) -> Plot<'_> {
    let story = lane.story.as_ref().filter(|_| camera.is_slow());
    story.and_then(|story| story::energy(story, camera)).unwrap_or_else(|| pictures::trace(lane, 0, Ticks::Whole))
}

/// The places that a mark of the move itself touches.
fn places(layer: Layer) -> Vec<Xy> {
    match layer {
        Layer::Path(points, ..) => points,
        Layer::Discs(discs, _) => discs.into_iter().map(|(at, _)| at).collect(),
        Layer::Arrow(from, to, _) => vec![from, to],
        Layer::Marker(at, ..) | Layer::Label(at, ..) => vec![at],
        _ => Vec::new(),
    }
}

/// A window of the same shape as the `whole`, and no larger, that holds the `marks` as far as it can.
fn framing(marks: &[Xy], from: Xy, whole: Window) -> Window {
    let near = whole.padded(0.25);
    let [x, y] = [0, 1].map(|axis| {
        let side = near.side(axis).union(Interval::around(from[axis], 0.0));
        let places = marks.iter().map(|mark| mark[axis].clamp(side.lower, side.upper));
        Interval::spanning(places).unwrap_or(side).padded(0.2)
    });
    let share = (x.width() / whole.x.width()).max(y.width() / whole.y.width()).clamp(1.0 / MOST_ZOOM, 1.0);
    if share == 1.0 && whole.contains(from) {
        return whole;
    }
    let side = |marks: Interval, whole: Interval| Interval::around(marks.centre(), 0.5 * share * whole.width());
    Window { x: side(x, whole.x), y: side(y, whole.y) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_frame_closes_in_on_a_small_move_and_ignores_a_runaway() {
        let whole = Window::new(0.0, 12.0, 0.0, 6.0);
        assert_eq!(framing(&[[2.0, 2.0], [3.0, 2.0]], [2.0, 2.0], whole), Window::new(0.5, 4.5, 1.0, 3.0));
        assert_eq!(framing(&[[2.0, 2.0], [1e30, f64::NAN]], [2.0, 2.0], whole), whole);
    }
}
