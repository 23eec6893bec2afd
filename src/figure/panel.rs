//! How plots and words share the screen.

use super::{Line, Part, Phrase, Plot, Table};

/// A part of the picture.
pub enum Panel<'a> {
    /// A plot.
    Plot(Box<Plot<'a>>),
    /// Rows of text, one for each line.
    Lines(Vec<Line>),
    /// One row, with text at its left end and at its right. The right end is served first.
    Ends(Line, Line),
    /// Text wrapped at spaces and at each newline.
    Paragraph(Phrase),
    /// Aligned columns.
    Table(Table),
    /// Panels in a row or a column. Those that do not fit are dropped, by priority.
    Stack(Direction, Vec<Slot<'a>>),
    /// Lanes of equal width. Where not all fit, those around the focused one are shown. A vertical axis that is the
    /// same in a row of every lane stands once, at the left.
    Lanes(Vec<Card<'a>>),
    /// The first panel where there are at least so many columns and rows, and otherwise the second.
    Either([u16; 2], Box<[Panel<'a>; 2]>),
    /// Words on a band of light, such as the current line of a program.
    Lit(Box<Panel<'a>>),
}

/// The way that a stack runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    /// Top to bottom.
    Rows,
    /// Left to right.
    Columns,
}

/// Who keeps their place on a small screen. Among equals, the earlier slot does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Priority {
    /// Only in a stack of at least 28 rows or columns.
    Spare,
    /// The first to go.
    Low,
    /// The default.
    Normal,
    /// Kept on all but tiny screens.
    High,
    /// The last to go.
    Essential,
}

/// A panel's claim on the rows or columns of a stack.
pub struct Slot<'a> {
    /// What is shown.
    pub panel: Panel<'a>,
    /// The size below which it is dropped; by default, the height of its text or a few rows of plot.
    pub least: Option<u16>,
    /// The size past which it stops growing.
    pub most: u16,
    /// Its share of the spare room. Text has none by default.
    pub weight: Option<u16>,
    /// Its rank when room is short.
    pub priority: Priority,
    /// The part of the picture that it belongs to, if it can be left out.
    pub part: Option<Part>,
}

/// One lane: a heading over its panels.
pub struct Card<'a> {
    /// The lane's name.
    pub title: Line,
    /// A few words or a figure, after the name.
    pub headline: Line,
    /// Whether keys act on this lane.
    pub focused: bool,
    /// The lane's panels.
    pub body: Panel<'a>,
}

impl<'a> Panel<'a> {
    /// Panels from top to bottom.
    pub fn rows(slots: impl IntoIterator<Item = Slot<'a>>) -> Self {
        Self::Stack(Direction::Rows, slots.into_iter().collect())
    }

    /// Panels from left to right, with a gap between them.
    pub fn columns(slots: impl IntoIterator<Item = Slot<'a>>) -> Self {
        Self::Stack(Direction::Columns, slots.into_iter().collect())
    }

    /// One row of text.
    pub fn line(line: impl Into<Line>) -> Self {
        Self::Lines(vec![line.into()])
    }

    /// Wrapped text.
    pub fn paragraph(text: impl Into<Phrase>) -> Self {
        Self::Paragraph(text.into())
    }

    /// This panel where there are at least `columns` and `rows`, and otherwise `tight`.
    pub fn or_below(self, columns: u16, rows: u16, tight: Self) -> Self {
        Self::Either([columns, rows], Box::new([self, tight]))
    }

    /// On a band of light, if `is_lit`.
    pub fn lit(self, is_lit: bool) -> Self {
        if is_lit { Self::Lit(Box::new(self)) } else { self }
    }

    /// This panel's claim on a stack, with the defaults.
    pub fn slot(self) -> Slot<'a> {
        Slot { panel: self, least: None, most: u16::MAX, weight: None, priority: Priority::Normal, part: None }
    }
}

impl<'a> From<Plot<'a>> for Panel<'a> {
    fn from(plot: Plot<'a>) -> Self {
        Self::Plot(Box::new(plot))
    }
}

impl<'a> Plot<'a> {
    /// This plot's claim on a stack, with the defaults.
    pub fn slot(self) -> Slot<'a> {
        Panel::from(self).slot()
    }
}

impl Slot<'_> {
    /// A blank row, where there is room to spare.
    pub fn gap() -> Self {
        Panel::line("").slot().priority(Priority::Spare)
    }

    /// Dropped rather than made smaller than this.
    pub fn at_least(self, size: u16) -> Self {
        Self { least: Some(size), ..self }
    }

    /// Never larger than this.
    pub fn at_most(self, size: u16) -> Self {
        Self { most: size, ..self }
    }

    /// Always this size, whatever it holds.
    pub fn exactly(self, size: u16) -> Self {
        self.at_least(size).at_most(size)
    }

    /// With this share of the spare room.
    pub fn weight(self, weight: u16) -> Self {
        Self { weight: Some(weight), ..self }
    }

    /// With this rank when room is short.
    pub fn priority(self, priority: Priority) -> Self {
        Self { priority, ..self }
    }

    /// Shown only when this part is.
    pub fn part(self, part: Part) -> Self {
        Self { part: Some(part), ..self }
    }
}
