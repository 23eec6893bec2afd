//! A curve that can be seen from the back of a hall.

use crate::{
    figure::{Fill, Layer, Tone},
    geometry::{Interval, Xy},
};

/// The line through these corners, in solid points.
pub fn heavy<'a>(corners: &[Xy], tone: Tone) -> Layer<'a> {
    let between = |&[from, to]: &[Xy; 2]| {
        let at = move |share| [0, 1].map(|axis| Interval::new(from[axis], to[axis]).at(share));
        Interval::new(0.0, 1.0).points(2 + 1200 / corners.len()).map(at)
    };
    Layer::Points(corners.array_windows().flat_map(between).collect(), tone, Fill::Solid)
}
