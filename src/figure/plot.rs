//! Plots: two axes and layers of marks, in data coordinates.

use super::{Line, Tone};
use crate::geometry::{Interval, Raster, Window, Xy};

/// Layers over a pair of axes. Later layers cover earlier ones; whatever is not finite is skipped.
pub struct Plot<'a> {
    /// A row above the plot, for a heading or a legend.
    pub title: Option<Line>,
    /// The horizontal axis.
    pub x: Axis,
    /// The vertical axis.
    pub y: Axis,
    /// Whether the plot is a map: one range is widened until circles are round, and it takes clicks.
    pub map: bool,
    /// The marks.
    pub layers: Vec<Layer<'a>>,
}

impl<'a> Plot<'a> {
    /// An empty plot.
    pub fn new(x: Axis, y: Axis) -> Self {
        Self { title: None, x, y, map: false, layers: Vec::new() }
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
    pub fn with(self, layer: Layer<'a>) -> Self {
        self.with_all([layer])
    }

    /// With more layers on top; an `Option` will do.
    pub fn with_all(mut self, layers: impl IntoIterator<Item = Layer<'a>>) -> Self {
        self.layers.extend(layers);
        self
    }
}

/// One axis of a plot.
#[derive(Clone, Debug, PartialEq)]
pub struct Axis {
    /// What it measures. A vertical axis's name of one or two letters stands beside it, a longer one above.
    pub name: String,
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
        Self { name: name.into(), range, scale: Scale::Linear, ticks: Ticks::Round }
    }

    /// A logarithmic axis over a positive range.
    pub fn log(name: impl Into<String>, range: Interval) -> Self {
        Self { scale: Scale::Log, ..Self::new(name, range) }
    }

    /// An axis that takes no room: for a picture, or a plot that shares the axis of the one below.
    pub fn hidden(range: Interval) -> Self {
        Self::new("", range).ticks(Ticks::Hidden)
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
    /// Single draws. As a wash they are thousands, which only outputs finer than cells show.
    Points(Vec<Xy>, Tone, Fill),
    /// Discs, each a centre and a radius in dots: draws that carry weight.
    Discs(Vec<(Xy, f64)>, Tone),
    /// A line through the points, broken wherever one is not finite.
    Path(Vec<Xy>, Tone, Stroke),
    /// The region between two curves, as an interval of y at each x, in order of x.
    Band(Vec<(f64, Interval)>, Tone, Fill),
    /// Rectangles: bars, or a stretch set apart. Infinite sides reach the edge of the plot.
    Boxes(Vec<Window>, Tone, Fill),
    /// A dashed line across the plot at this y.
    Level(f64, Tone),
    /// A dashed line up the plot at this x.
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
}

/// A marker's shape, which carries its meaning without colour.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Glyph {
    /// ● The current state.
    Disc,
    /// ○ A proposal awaiting its verdict, or a state just left.
    Ring,
    /// ✗ A rejection or a divergence.
    Cross,
    /// × An earlier rejection.
    SmallCross,
    /// ◆ An exact answer.
    Diamond,
    /// ▲ A best value so far, or a point estimate.
    Triangle,
}

impl Glyph {
    /// The character for this shape, for legends too.
    pub const fn symbol(self) -> char {
        match self {
            Self::Disc => '●',
            Self::Ring => '○',
            Self::Cross => '✗',
            Self::SmallCross => '×',
            Self::Diamond => '◆',
            Self::Triangle => '▲',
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
