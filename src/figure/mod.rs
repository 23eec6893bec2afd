//! What to draw, in data coordinates and plain words.
//!
//! A scene describes its picture as a tree of [`Panel`]s. It knows neither the size of the screen
//! nor whether the picture will become terminal cells, pixels or SVG.

mod keep;
mod key;
mod layer;
pub mod number;
mod panel;
mod part;
mod plot;
mod text;

pub use key::{Mark, Meaning};
pub use panel::{Card, Direction, Panel, Priority, Slot};
pub use part::{Part, Parts};
pub use layer::{Anchor, Field, Fill, Glyph, Layer, Stroke};
pub use plot::{Axis, Plot, Scale, Ticks};
pub use text::{Line, Phrase, Span, Styled, Table, Tone};
