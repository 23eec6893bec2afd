//! Plots: two axes and layers of marks, in data coordinates.

use super::{Line, Mark, Meaning, Phrase, Tone};
use crate::geometry::{Interval, Raster, Window, Xy};

/// Layers over a pair of axes. Later layers cover earlier ones; whatever is not finite is skipped.
pub struct Plot<'a> {
    /// A row above the plot, for a heading or a legend.
    pub title: Option<Line>,
    /// The horizontal axis.
    pub x: Axis,
    /// The vertical axis.
    pub y: Axis,
    /// Whether the plot is a map: it is narrowed until circles are round, and it takes clicks.
    pub map: bool,
    /// The columns past the end of the horizontal axis, for labels at the ends of bars.
    pub overhang: u16,
    /// The marks.
    pub layers: Vec<Layer<'a>>,
    /// What they mean.
    pub key: Vec<Meaning>,
}

impl<'a> Plot<'a> {
    /// An empty plot.
    pub fn new(x: Axis, y: Axis) -> Self {
        Self { title: None, x, y, map: false, overhang: 0, layers: Vec::new(), key: Vec::new() }
    }

    /// An empty map of the (x, y) plane.
    ///
    /// A window far from square keeps its proportions instead of equal units, to stay readable.
    pub fn map(window: Window) -> Self {
        Self { map: true, ..Self::new(Axis::new("x", window.x), Axis::new("y", window.y)) }
    }

    /// With a heading or a legend.
    pub fn titled(self, title: impl Into<Line>) -> Self {
        Self { title: Some(title.into()), ..self }
    }

    /// With one more layer on top.
    pub fn with(self, layer: impl Into<Mark<'a>>) -> Self {
        self.with_all([layer])
    }

    /// With more layers on top; an `Option` will do.
    pub fn with_all(mut self, layers: impl IntoIterator<Item: Into<Mark<'a>>>) -> Self {
        for (layer, meaning) in layers.into_iter().map(|mark| mark.into().split()) {
            self.layers.push(layer);
            self.key.extend(meaning);
        }
        self
    }
}

/// One axis of a plot.
#[derive(Clone, Debug, PartialEq)]
pub struct Axis {
    /// What it measures.
    pub name: String,
    /// Whether a vertical axis's name stands beside it however long it is. Otherwise a long one stands above.
    pub is_named_beside: bool,
    /// The values that it spans.
    pub range: Interval,
    /// How values are spaced.
    pub scale: Scale,
    /// Which values are labelled.
    pub ticks: Ticks,
}

impl Axis {
    /// A linear axis with round ticks.
    pub fn new(name: impl Into<String>, range: Interval) -> Self {
        Self { name: name.into(), is_named_beside: false, range, scale: Scale::Linear, ticks: Ticks::Round }
    }

    /// A logarithmic axis over a positive range.
    pub fn log(name: impl Into<String>, range: Interval) -> Self {
        Self { scale: Scale::Log, ..Self::new(name, range) }
    }

    /// An axis that takes no room: for a picture, or a plot that shares the axis of the one below.
    pub fn hidden(range: Interval) -> Self {
        Self::new("", range).ticks(Ticks::Hidden)
    }

    /// A vertical axis of rows with these names, for bars and intervals. Row i lies at y = i, and row 0 is on top.
    pub fn rows(names: impl IntoIterator<Item = impl Into<Phrase>>) -> Self {
        let names: Vec<_> = names.into_iter().map(Into::into).collect();
        Self::new("", Interval::new(-0.5, names.len() as f64 - 0.5)).ticks(Ticks::Rows(names))
    }

    /// With this name at its left.
    pub fn beside(self, name: impl Into<String>) -> Self {
        Self { name: name.into(), is_named_beside: true, ..self }
    }

    /// With other ticks.
    pub fn ticks(self, ticks: Ticks) -> Self {
        Self { ticks, ..self }
    }
}

/// How an axis spaces its values.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scale {
    /// Equal differences take equal room.
    Linear,
    /// Equal ratios take equal room.
    Log,
}

/// Which values of an axis are labelled.
#[derive(Clone, Debug, PartialEq)]
pub enum Ticks {
    /// Round numbers, as many as fit.
    Round,
    /// Round whole numbers, for counts.
    Whole,
    /// These values with these labels.
    Named(Vec<(f64, String)>),
    /// The name of each row, and no axis line.
    Rows(Vec<Phrase>),
    /// None, and no axis line.
    Hidden,
}

/// Values in [0, 1] over the plane, computed at whatever resolution the renderer asks for.
pub struct Field<'a>(Box<dyn Fn(Raster) -> Vec<f32> + Sync + 'a>);

impl<'a> Field<'a> {
    /// A field from a function that returns one value for each cell of a raster, in the raster's order.
    pub fn new(sample: impl Fn(Raster) -> Vec<f32> + Sync + 'a) -> Self {
        Self(Box::new(sample))
    }

    /// The field's values on `raster`.
    pub fn sample(&self, raster: Raster) -> Vec<f32> {
        (self.0)(raster)
    }
}

/// One kind of mark. Sizes are in *dots*: half the width of a character.
pub enum Layer<'a> {
    /// A quiet contour map of a density. Each value is the mass that lies at lower density.
    DensityMap(Field<'a>),
    /// A background that runs from nothing at 0 to the full tone at 1.
    Shade(Field<'a>, Tone),
    /// A cloud of draws that thickens from nothing at 0 to its densest at 1.
    Cloud(Field<'a>, Tone),
    /// Single draws, each half a cell. As a wash they are thousands, which only outputs finer than cells show.
    Points(Vec<Xy>, Tone, Fill),
    /// Discs, each a centre and a radius in dots: draws that carry weight.
    Discs(Vec<(Xy, f64)>, Tone),
    /// A line through the points, broken wherever one is not finite.
    Path(Vec<Xy>, Tone, Stroke),
    /// The region between two curves, as an interval of y at each x, in order of x.
    Band(Vec<(f64, Interval)>, Tone, Fill),
    /// Rectangles: bars, or a stretch set apart. Infinite sides reach the edge of the plot.
    Boxes(Vec<Window>, Tone, Fill),
    /// A bar along a stretch of x, in the row at this y, as thick as the rows allow.
    Bar(Interval, f64, Tone, Fill),
    /// A heavy line along an interval of x, at this y.
    ErrorBar(Interval, f64, Tone, Stroke),
    /// A dashed line across the plot at this y.
    Level(f64, Tone),
    /// A line up the plot at this x.
    Upright(f64, Tone),
    /// An arrow from the first point to the second.
    Arrow(Xy, Xy, Tone),
    /// One prominent symbol.
    Marker(Xy, Glyph, Tone),
    /// A few words at a point, moved inside the plot if they would stick out.
    Label(Xy, String, Tone, Anchor),
}

impl Layer<'_> {
    /// A histogram: bars of the given heights that share `range` equally.
    pub fn bars(range: Interval, heights: &[f64], tone: Tone) -> Self {
        let edge = |index: usize| range.at(index as f64 / heights.len() as f64);
        let bars = heights.iter().enumerate().map(|(bar, &height)| Window::new(edge(bar), edge(bar + 1), 0.0, height));
        Self::Boxes(bars.collect(), tone, Fill::Soft)
    }

    /// The graph of a function over `range`.
    pub fn curve(range: Interval, function: impl Fn(f64) -> f64, tone: Tone, stroke: Stroke) -> Self {
        Self::Path(range.points(241).map(|x| [x, function(x)]).collect(), tone, stroke)
    }

    /// A wash over the full height of the plot, such as the burn-in of a trace.
    pub fn stretch(x: Interval, tone: Tone) -> Self {
        Self::Boxes(vec![Window { x, y: Interval::new(f64::NEG_INFINITY, f64::INFINITY) }], tone, Fill::Wash)
    }
}

/// How strongly a mark is filled.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fill {
    /// In the full tone.
    Solid,
    /// Half strength: a background that lines stay legible on.
    Soft,
    /// A faint tint.
    Wash,
}

/// How a line is drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stroke {
    /// Unbroken.
    Solid,
    /// Broken, so that it differs from a solid line without colour.
    Dashed,
    /// Unbroken and half strength, for one of many.
    Soft,
    /// Unbroken and half a cell thick, for the one line that the back row must see.
    Bold,
}

/// A marker's shape, which carries its meaning without colour.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Glyph {
    /// ● The current state.
    Disc,
    /// ○ A proposal awaiting its verdict, or a state just left.
    Ring,
    /// ✗ A rejection.
    Cross,
    /// × An earlier rejection.
    SmallCross,
    /// ◆ An exact answer.
    Diamond,
    /// ▲ A best value so far, or a point estimate.
    Triangle,
    /// ? An interval that is not to be trusted.
    Doubt,
    /// ≠ An interval that leaves out the exact answer.
    Miss,
}

impl Glyph {
    /// The character for this shape, for legends too.
    pub const fn symbol(self) -> &'static str {
        match self {
            Self::Disc => "●",
            Self::Ring => "○",
            Self::Cross => "✗",
            Self::SmallCross => "×",
            Self::Diamond => "◆",
            Self::Triangle => "▲",
            Self::Doubt => "?",
            Self::Miss => "≠",
        }
    }
}

/// Which part of a label lies at its point.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Anchor {
    /// The words follow the point, after a space.
    Start,
    /// The words are centred on the point.
    Middle,
    /// The words lead up to the point, before a space.
    End,
}
