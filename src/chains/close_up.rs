//! The latest step, large and uncluttered.

use super::{Lane, pictures, story};
use crate::{
    figure::{Fill, Layer, Plot, Ticks},
    framework::{Camera, Motion},
    geometry::{Interval, Window, Xy},
    plots::pair,
};

/// The greatest magnification, which leaves enough of the target in sight to tell where the chain is.
const MOST_ZOOM: f64 = 3.0;

/// The step over the target. In slow motion the map closes in on it, and the draws stand aside.
pub fn map(lane: &Lane, camera: Camera) -> Plot<'_> {
    let (whole, lead) = (lane.problem.window, lane.lead());
    let (window, trail) = match lane.story.as_ref().filter(|_| camera.is_slow()) {
        Some(story) => {
            let moments = [0.3, 0.7, 1.0].map(|phase| Camera { motion: Motion::Slow(phase), ..camera });
            let marks: Vec<_> =
                moments.into_iter().flat_map(|moment| story::layers(story, moment)).flat_map(places).collect();
            (framing(&marks, story.from, whole), None)
        }
        None => {
            (whole, Some(Layer::Points(lead.recent.iter().rev().take(200).copied().collect(), lane.tone, Fill::Soft)))
        }
    };
    pair::axes(lane, &lane.target, window).with_all(trail).with_all(pictures::present_in(lane, camera, window))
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
