//! What the scenes of Markov chains in the plane share: options, lanes, plots and slow motion.

pub(crate) mod close_up;
mod follow;
mod ground;
mod lane;
pub(crate) mod milestones;
mod neglect;
mod options;
pub(crate) mod plots;
mod race;
pub(crate) mod story;
pub(crate) mod trouble;
mod walker;
pub(crate) mod words;

pub(crate) use ground::{Estimand, Ground};
pub(crate) use lane::Lane;
pub use options::{ChainOptions, Defaults, TargetOptions, samplers};
pub(crate) use race::Race;
pub(crate) use walker::{Hold, Walker};
