//! What to draw, in data coordinates and plain words.
//!
//! A scene describes its picture as a tree of [`Panel`]s. It knows neither the size of the screen
//! nor whether the picture will become terminal cells, pixels or SVG.

mod key;
pub mod number;
mod panel;
mod part;
mod plot;
mod text;

pub use key::{Mark, Meaning};
pub use panel::{Card, Direction, Panel, Priority, Slot};
pub use part::{Part, Parts};
pub use plot::{Anchor, Axis, Field, Fill, Glyph, Layer, Plot, Scale, Stroke, Ticks};
pub use text::{Line, Phrase, Span, Styled, Table, Tone};
