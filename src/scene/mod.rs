//! Scenes: each one idea, with its settings, its steps, its picture and its numbers.
//!
//! A new scene is one file that implements [`Scene`], and one line in [`CATALOGUE`].

mod about;
mod camera;
pub mod chains;
mod control;
mod datafile;
mod erased;
mod gauge;
mod readout;
mod record;
mod report;
mod setup;
pub(crate) mod values;
mod variants;

mod anneal;
mod augment;
mod coin;
mod compare;
mod diagnose;
mod em;
mod gaussian;
mod gibbs;
mod integrate;
mod ising;
mod logistic;
mod magic;
mod metropolis;
mod modes;
mod option;
mod particles;
mod swarm;
mod tune;

pub use about::{About, Controls, View};
pub use camera::{Camera, Pace};
pub use control::{Change, Choice, Input, Picker};
pub use erased::{Entry, Live};
pub use report::{DrawSink, Draws, LaneReport, Report, Status};
pub use setup::Setup;

use anyhow::{Result, bail};

use crate::{
    figure::{Line, Panel},
    names,
};

/// The furthest step. Counts up to it are exact as floating-point numbers.
pub const LAST_STEP: u64 = 1_000_000_000_000_000;

/// Every scene, in the order of the menu and of PgDn.
#[rustfmt::skip]
pub static CATALOGUE: &[Entry] = &[
    Entry::of::<compare::Compare>(),
    Entry::of::<coin::Coin>(),
    Entry::of::<metropolis::Metropolis>(),
    Entry::of::<gibbs::Gibbs>(),
    Entry::of::<augment::Augment>(),
    Entry::of::<swarm::Swarm>(),
    Entry::of::<magic::Magic>(),
    Entry::of::<anneal::Anneal>(),
    Entry::of::<modes::Modes>(),
    Entry::of::<em::Em>(),
    Entry::of::<integrate::Integrate>(),
    Entry::of::<ising::Spins>(),
    Entry::of::<option::Pricing>(),
    Entry::of::<gaussian::Gaussian>(),
    Entry::of::<logistic::Logistic>(),
    Entry::of::<diagnose::Diagnose>(),
    Entry::of::<tune::Tune>(),
    Entry::of::<particles::Particles>(),
];

/// The scene with this name.
pub fn named(name: &str) -> Result<&'static Entry, names::Unknown> {
    names::find("scene", name, CATALOGUE, |entry| entry.about.name)
}

/// The state of a simulation, and how to show it.
///
/// The state after n steps must depend only on the settings and the seed, never on how the steps were
/// split among calls. It is cloned for every frame and kept for going back, so constant data belongs
/// behind an `Arc`.
pub trait Scene: Clone + Send + Sync + 'static {
    /// The scene's options, for flags and lessons alike. Each field serialises, under the name of its
    /// flag, to a value that the flag accepts.
    type Settings: clap::Args + serde::Serialize + Send + Sync + 'static;

    /// The scene's name, views and keys.
    const ABOUT: About;

    /// The state at step 0.
    fn open(settings: &Self::Settings, seed: u64) -> Result<Self>;

    /// Takes some steps, at least one, and never past [`Scene::last_step`].
    fn advance(&mut self, steps: u64);

    /// The picture. Its cost must not grow with the steps taken.
    fn picture(&self, camera: Camera) -> Panel<'_>;

    /// The numbers. The live show calls this off the drawing thread before each picture, so costly
    /// figures can be cached here, in a `OnceLock` that `advance` clears.
    fn report(&self) -> Vec<LaneReport>;

    /// What is being simulated, such as the target's formula, for the top row where it fits.
    fn subject(&self) -> Line {
        Line::default()
    }

    /// How many lanes can take the focus.
    fn lanes(&self) -> usize {
        1
    }

    /// The name of the focused lane's method and a few sentences on it, for the explanation.
    fn lane_note(&self, _focus: usize) -> Option<(String, String)> {
        None
    }

    /// How long the latest step takes to act out by key, where a proposal and its verdict take 1.
    fn step_length(&self) -> f64 {
        1.0
    }

    /// The step at which there is nothing more to do.
    fn last_step(&self) -> Option<u64> {
        None
    }

    /// Roughly the memory that a clone takes, if that can exceed a megabyte.
    fn bytes(&self) -> usize {
        0
    }

    /// What a picker offers.
    fn choices(&self, _picker: Picker, _focus: usize) -> Vec<Choice> {
        Vec::new()
    }

    /// The settings that an input asks for, or `None` where it means nothing here.
    fn respond(&self, _now: &Self::Settings, _input: Input, _focus: usize) -> Result<Option<Change<Self::Settings>>> {
        Ok(None)
    }

    /// Whether [`Scene::adjust`] can make this change in mid-run. If not, the run is replayed with it.
    fn adjusts(_from: &Self::Settings, _to: &Self::Settings) -> bool {
        false
    }

    /// Carries on from this state under new settings, starting afresh any estimate that they affect.
    fn adjust(&mut self, _to: &Self::Settings) {}

    /// Takes some steps, or none, handing over exactly the draws that the estimates use.
    fn advance_into(&mut self, _steps: u64, _sink: &mut DrawSink) -> Result<()> {
        bail!("the scene '{}' has no draws to write; try --json", Self::ABOUT.name)
    }
}
