//! What a scene says of itself, its views and its lanes.

use super::Camera;
use crate::{
    figure::{Panel, Phrase},
    sampler::Spec,
};

/// A scene's fixed description.
#[derive(Clone, Copy, Debug)]
pub struct About {
    /// Its name on the command line.
    pub name: &'static str,
    /// The heading of its screen, in at most 36 columns.
    pub title: &'static str,
    /// Its idea in one line.
    pub summary: &'static str,
    /// Its idea in a paragraph, for a student alone.
    pub explanation: &'static str,
    /// What one step is, in a word: "step", "sweep", "path".
    pub unit: &'static str,
    /// The steps that a report runs to by default.
    pub steps: u64,
    /// The steps a second that the live view opens at.
    pub speed: f64,
    /// Whether it hands draws to a sink. If not, `--draws` is refused.
    pub has_draws: bool,
}

/// One way of looking at a scene.
pub struct View<S> {
    /// Its name, for `--view` and lessons.
    pub name: &'static str,
    /// The picture. Its cost must not grow with the steps taken.
    pub draw: fn(&S, Camera) -> Panel<'_>,
    /// The sentence above it, which says what to look at, in at most 80 columns.
    pub summary: &'static str,
    /// A sentence in its place, where the state of the run has something better to say.
    pub says: fn(&S, Camera) -> Option<Phrase>,
}

impl<S> View<S> {
    /// A row of a scene's table of views.
    pub const fn new(name: &'static str, draw: fn(&S, Camera) -> Panel<'_>, summary: &'static str) -> Self {
        Self { name, draw, summary, says: |_, _| None }
    }

    /// With a sentence that follows the run.
    pub const fn saying(self, says: fn(&S, Camera) -> Option<Phrase>) -> Self {
        Self { says, ..self }
    }
}

/// What the show needs to know of a lane.
#[derive(Clone, Debug)]
pub struct LaneInfo {
    /// The name of its method and a few sentences on it, for the explanation.
    pub note: Option<(String, String)>,
    /// The most memory that a clone of it will ever take, if that can near a megabyte.
    pub bytes: usize,
    /// How long its latest step takes to act out by key, where a proposal and its verdict take 1.
    pub step_length: f64,
}

impl Default for LaneInfo {
    fn default() -> Self {
        Self { note: None, bytes: 0, step_length: 1.0 }
    }
}

impl From<&Spec> for LaneInfo {
    fn from(spec: &Spec) -> Self {
        Self::noted(spec.to_string(), format!("{} ({})", spec.entry().explanation, spec.entry().citation))
    }
}

impl LaneInfo {
    /// So many small lanes, with nothing to say of them.
    pub fn plain(count: usize) -> impl ExactSizeIterator<Item = Self> {
        std::iter::repeat_n(Self::default(), count)
    }

    /// A small lane with a note on its method.
    pub fn noted(name: impl Into<String>, note: impl Into<String>) -> Self {
        Self { note: Some((name.into(), note.into())), ..Self::default() }
    }

    /// With so much memory.
    pub fn bytes(self, bytes: usize) -> Self {
        Self { bytes, ..self }
    }
}
