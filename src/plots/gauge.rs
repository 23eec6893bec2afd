//! A chance as a bar from 0 to 1, and the uniform draw that settles it.

use crate::{
    figure::{Anchor, Axis, Fill, Glyph, Layer, Mark, Plot, Ticks, Tone},
    geometry::{Interval, Window},
};

/// The phase of slow motion at which u is drawn.
pub const SETTLED: f64 = 0.7;

/// A bar that is split at `share`, with a few words on each part that has room for them.
pub fn split<'a>(share: f64, tones: [Tone; 2], words: [String; 2]) -> Plot<'a> {
    let ticks = [(0.0, "0"), (0.25, "¼"), (0.5, "½"), (0.75, "¾"), (1.0, "1")].map(|(at, name)| (at, name.into()));
    let unit = Interval::new(0.0, 1.0);
    let parts = [Interval::new(0.0, share), Interval::new(share, 1.0)].into_iter().zip([Fill::Soft, Fill::Wash]);
    let layers = parts.zip(tones).zip(words).flat_map(|(((part, fill), tone), words)| {
        let fits = part.width() > words.chars().count() as f64 / 36.0;
        let label = fits.then(|| Layer::Label([part.centre(), 0.75], words, Tone::Ink, Anchor::Middle));
        let part = Layer::Boxes(vec![Window { x: part, y: unit }], tone, fill);
        [part.means("each outcome has as much of the bar as it has chance")].into_iter().chain(label.map(Mark::from))
    });
    Plot::new(Axis::new("", unit).ticks(Ticks::Named(ticks.into())), Axis::hidden(unit)).with_all(layers)
}

/// Where u fell on such a bar.
pub fn pointer<'a>(u: f64) -> [Mark<'a>; 2] {
    let anchor = if u < 0.5 { Anchor::Start } else { Anchor::End };
    let mark = Layer::Marker([u, 0.25], Glyph::Triangle, Tone::Ink).means("where the random number u fell");
    [mark, Layer::Label([u, 0.25], "u".into(), Tone::Ink, anchor).into()]
}
