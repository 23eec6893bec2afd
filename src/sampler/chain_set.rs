//! Many independent chains of one sampler, stepping together.

use std::sync::Arc;

use dyn_clone::DynClone;
use rayon::prelude::*;

use super::batched::{Chance, Round};
use super::chain::{Chain, Walker};
use super::entry::{Footprint, Memory};
use super::kernel::{Context, EvalCounts, Kernel, Ledger, Pace, State};
use super::point::xy;
use super::{Error, Setting, Spec};
use crate::geometry::Xy;
use crate::random::Stream;
use crate::target::Density;

/// Independent chains from one start.
///
/// They run in groups of a fixed size, each with a stream of its own, so the numbers do not depend
/// on how many threads share the groups.
#[derive(Clone)]
pub struct ChainSet {
    density: Arc<dyn Density>,
    groups: Vec<Group>,
}

#[derive(Clone)]
struct Group {
    members: Box<dyn Members>,
    ledger: Ledger,
    accepted: u64,
}

impl Spec {
    /// `count` chains of this sampler, up to [`Spec::chain_set_limit`].
    pub fn chain_set(&self, setting: &Setting, count: usize, stream: Stream) -> Result<ChainSet, Error> {
        let limit = self.chain_set_limit();
        if !(1..=limit).contains(&count) {
            return Err(Error::Count { sampler: self.name(), count, limit });
        }
        let engine = self.engine(setting)?;
        let memoryless = self.entry().memory == Memory::None;
        let groups = (0..count.div_ceil(ChainSet::GROUP)).into_par_iter().map(|index| {
            let size = ChainSet::GROUP.min(count - index * ChainSet::GROUP);
            let mut ledger = Ledger::new(stream.child(index as u64).rng());
            let members = ledger.lend(&*setting.density, |context| engine.multiply(size, memoryless, context));
            Group { members, ledger, accepted: 0 }
        });
        Ok(ChainSet { density: setting.density.clone(), groups: groups.collect() })
    }

    /// The most memory that one [`Chain`] of this sampler ever holds, in bytes.
    pub fn chain_bytes(&self, dimension: usize) -> usize {
        let Footprint { kept, scratch } = self.footprint(dimension);
        size_of::<Chain>() + kept + scratch
    }

    /// The most memory that a set of `count` chains holds, but for the scratch of a second thread and beyond.
    pub fn chain_set_bytes(&self, dimension: usize, count: usize) -> usize {
        let kernel = if self.entry().memory == Memory::None { 0 } else { self.footprint(dimension).kept };
        let groups = count.div_ceil(ChainSet::GROUP) * (size_of::<Group>() + Footprint::points(12, dimension) + 256);
        count * (8 * (dimension + 1) + kernel) + groups + self.chain_bytes(dimension)
    }

    fn footprint(&self, dimension: usize) -> Footprint {
        let own = (self.entry().footprint)(self, dimension);
        // Any kernel may have a few vectors, and one with a memory its tuning and its latest divergences too.
        let (points, rest) = if self.entry().memory == Memory::None { (5, 128) } else { (16, 1024) };
        Footprint { kept: own.kept + Footprint::points(points, dimension) + rest, ..own }
    }

    /// The most chains in a set: fewer for samplers whose chains each remember more than a position.
    pub fn chain_set_limit(&self) -> usize {
        match self.entry().memory {
            Memory::None => 1_000_000,
            Memory::Small => 100_000,
            Memory::Large => 10_000,
        }
    }
}

impl ChainSet {
    /// The number of chains in every group but the last.
    pub const GROUP: usize = Round::WIDTH;

    /// Moves every chain `steps` times.
    pub fn advance(&mut self, steps: u64) {
        self.advance_with(steps, &mut vec![(); self.groups.len()], |_, _| {});
    }

    /// Like [`ChainSet::advance`], but after each step shows each group's positions, row by row, to its own watcher.
    ///
    /// # Panics
    /// Unless there is one watcher for each of the [`ChainSet::groups`].
    pub fn advance_with<W: Send>(&mut self, steps: u64, watchers: &mut [W], show: impl Fn(&mut W, &[f64]) + Sync) {
        self.groups.par_iter_mut().zip_eq(watchers).for_each_init(Round::new, |round, (group, watcher)| {
            for _ in 0..steps {
                group.accepted += group.members.sweep(&*self.density, &mut group.ledger, round);
                show(watcher, group.members.positions());
            }
        });
    }

    /// Each group's positions, row by row.
    pub fn groups(&self) -> impl ExactSizeIterator<Item = &[f64]> {
        self.groups.iter().map(|group| group.members.positions())
    }

    /// The first two coordinates of every chain.
    pub fn positions(&self) -> impl Iterator<Item = Xy> {
        let dimension = self.density.dimension();
        self.groups().flat_map(move |rows| rows.chunks_exact(dimension).map(xy))
    }

    /// The steps accepted so far, over all chains.
    pub fn accepted(&self) -> u64 {
        self.groups.iter().map(|group| group.accepted).sum()
    }

    /// The work done so far, over all chains.
    pub fn eval_counts(&self) -> EvalCounts {
        self.groups.iter().fold(EvalCounts::default(), |sum, group| sum + group.ledger.eval_counts)
    }
}

/// The chains of one group, of any algorithm.
pub trait Members: DynClone + Send + Sync {
    /// Moves each chain once, and counts the acceptances.
    fn sweep(&mut self, density: &dyn Density, ledger: &mut Ledger, round: &mut Round) -> u64;
    fn positions(&self) -> &[f64];
}

dyn_clone::clone_trait_object!(Members);

/// The one implementation of [`Members`].
#[derive(Clone)]
pub struct Walkers<K: Kernel> {
    /// One for each chain, or one for all if it remembers nothing.
    kernels: Vec<K>,
    positions: Vec<f64>,
    log_fs: Vec<f64>,
    scratch: State<K::Point>,
    pace: Pace,
}

impl<K: Kernel> Walkers<K> {
    pub fn new(model: &Walker<K>, count: usize, memoryless: bool, context: &mut Context) -> Self {
        let state = State { at: model.state.at.clone(), log_f: context.log_density(&model.state.at) };
        let mut kernels = vec![model.kernel.clone(); if memoryless { 1 } else { count }];
        kernels.iter_mut().for_each(|kernel| kernel.settle(&state, context));
        let (positions, log_fs) = (state.at.repeat(count), vec![state.log_f; count]);
        Self { kernels, positions, log_fs, scratch: state, pace: model.pace }
    }

    #[inline(always)]
    fn each(&mut self, mut step: impl FnMut(&mut [K], usize, &mut State<K::Point>) -> bool) -> u64 {
        let mut state = self.scratch.clone();
        let mut accepted = 0;
        for (chain, (row, log_f)) in self.positions.chunks_exact_mut(state.at.len()).zip(&mut self.log_fs).enumerate() {
            state.at.copy_from_slice(row);
            state.log_f = *log_f;
            accepted += u64::from(step(&mut self.kernels, chain, &mut state));
            row.copy_from_slice(&state.at);
            *log_f = state.log_f;
        }
        accepted
    }
}

impl<K: Kernel> Members for Walkers<K> {
    fn sweep(&mut self, density: &dyn Density, ledger: &mut Ledger, round: &mut Round) -> u64 {
        let (pace, last) = (self.pace, self.kernels.len() - 1);
        if let Some(kernel) = pace.batched(&self.kernels[0], &self.scratch) {
            let (positions, Ledger { rng, eval_counts }) = (self.positions.as_chunks_mut().0, ledger);
            eval_counts.densities += positions.len() as u64;
            let undefined = |_| eval_counts.undefined += 1;
            round.step(kernel, density, positions, &mut self.log_fs, Chance::Shared(rng), undefined).iter().sum()
        } else if pace == Pace::PLAIN && last == 0 {
            ledger.lend(density, |context| self.each(|kernels, _, state| kernels[0].step(state, context, &mut ())))
        } else {
            ledger.lend(density, |context| {
                self.each(|kernels, chain, state| pace.step(&mut kernels[chain.min(last)], state, context, &mut ()))
            })
        }
    }

    fn positions(&self) -> &[f64] {
        &self.positions
    }
}
