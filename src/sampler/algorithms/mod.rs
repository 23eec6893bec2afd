//! The algorithms. A line in [`catalogue`] makes one listed, pickable and tested.

mod adaptive;
mod barker;
mod differential;
mod exact;
mod gibbs;
mod h2mc;
mod hmc;
mod independence;
mod mala;
mod microcanonical;
mod nuts;
mod random_walk;
mod slice;
mod stretch;
mod tempering;
mod within_gibbs;

use super::Entry;

/// Every sampler, in the order in which they are taught.
pub fn catalogue() -> &'static [Entry] {
    static CATALOGUE: &[Entry] = &[
        independence::UGLY,
        random_walk::BAD,
        random_walk::GOOD,
        random_walk::RWM,
        independence::INDEPENDENCE,
        gibbs::GIBBS,
        exact::EXACT,
        adaptive::ADAPTIVE,
        within_gibbs::WITHIN_GIBBS,
        slice::SLICE,
        mala::MALA,
        barker::BARKER,
        hmc::HMC,
        nuts::NUTS,
        h2mc::H2MC,
        microcanonical::MICROCANONICAL,
        differential::DE,
        stretch::STRETCH,
        tempering::TEMPERING,
    ];
    CATALOGUE
}

/// What nearly every algorithm needs.
mod prelude {
    pub(super) use crate::geometry::Xy;
    pub(super) use crate::random::Rng;
    pub(super) use crate::sampler::batched::{Offers, Proposer};
    pub(super) use crate::sampler::entry::{Entry, Family, Footprint, Memory, Scaling, build, wordings};
    pub(super) use crate::sampler::kernel::{Context, Kernel, State};
    pub(super) use crate::sampler::options::*;
    pub(super) use crate::sampler::point::{Point, xy};
    pub(super) use crate::sampler::story::{Event, Observer, Outline};
    pub(super) use crate::sampler::tuning::{Geometry, StepSize, units};
    pub(super) use crate::sampler::{Error, Setting, Spec};
}
