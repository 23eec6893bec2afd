//! A chance as a bar from 0 to 1, and the uniform draw that settles it.

use crate::{
    figure::{Anchor, Axis, Fill, Glyph, Layer, Mark, Plot, Tone},
    geometry::{Interval, Window},
};

/// The phase of slow motion at which u is drawn.
pub const SETTLED: f64 = 0.7;

/// A bar that is split at `share`, with a few words on each part that has room for them.
pub fn split<'a>(share: f64, tones: [Tone; 2], words: [String; 2]) -> Plot<'a> {
    let unit = Interval::new(0.0, 1.0);
    let parts = [Interval::new(0.0, share), Interval::new(share, 1.0)].into_iter().zip([Fill::Solid, Fill::Soft]);
    let layers = parts.zip(tones).zip(words).flat_map(|(((part, fill), tone), words)| {
        let fits = part.width() > words.chars().count() as f64 / 20.0;
        let label = fits.then(|| Layer::Label([part.centre(), 0.8], words, Tone::Ink, Anchor::Middle));
        // The lower half is left for the pointer. The first part is tinted twice, so that it is the stronger.
        let tint = || Layer::Boxes(vec![Window { x: part, y: Interval::new(0.5, 1.0) }], tone, Fill::Soft);
        let tints = [Some(tint()), (fill == Fill::Solid).then(tint)].into_iter().flatten();
        tints
            .map(|tint| tint.means("an outcome, with as much of the bar as it has chance"))
            .chain(label.map(Mark::from))
    });
    Plot::new(Axis::hidden(unit), Axis::hidden(unit)).with_all(layers)
}

/// Where u fell on such a bar.
pub fn pointer<'a>(u: f64) -> [Mark<'a>; 2] {
    let anchor = if u < 0.5 { Anchor::Start } else { Anchor::End };
    let mark = Layer::Marker([u, 0.3], Glyph::Triangle, Tone::Ink).means("where the random number u fell");
    [mark, Layer::Label([u, 0.3], "u".into(), Tone::Ink, anchor).into()]
}
