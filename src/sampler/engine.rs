//! The loops that run a kernel, behind one type, so that dynamic dispatch is paid once a block of steps.

use dyn_clone::DynClone;

use super::batched::{BatchProposal, Batched, Rngs};
use super::context::{ChainContext, Context};
use super::schedule::Schedule;
use super::story::{Recorder, Story};
use super::{Kernel, Outline, Point, Projection, State};
use crate::geometry::Xy;
use crate::target::Density;

/// Consecutive steps of a chain, one row each.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Block {
    /// The position after each step, row by row.
    pub positions: Vec<f64>,
    /// The verdict of each step's last transition. With `thin`, an earlier one may have moved the chain.
    pub accepted: Vec<bool>,
    /// log f after each step, or NaN where the kernel did not need it.
    pub log_densities: Vec<f64>,
}

/// A kernel of any type.
pub struct AnyKernel(pub(super) Box<dyn Engine>);

impl<K: Kernel> From<K> for AnyKernel {
    fn from(kernel: K) -> Self {
        Self(Box::new(Single { kernel, state: State::default() }))
    }
}

/// A kernel with one chain's state.
pub trait Engine: DynClone + Send + Sync {
    fn run(&mut self, schedule: Schedule, density: &dyn Density, context: &mut ChainContext, block: &mut Block);
    fn watch(&mut self, schedule: Schedule, view: Projection, context: &mut Context) -> Story;
    fn place(&mut self, at: &[f64], context: &mut Context);
    /// Carries on from where batched steps have led.
    fn resume(&mut self, at: &[f64], log_f: f64);
    /// The position, and log f there.
    fn state(&self) -> (&[f64], f64);
    fn batched(&self) -> Option<&dyn BatchProposal>;
    fn outline(&self, view: Projection) -> Option<Outline>;
    fn divergences(&self, view: Projection) -> Vec<Xy>;
    fn wordings(&self) -> Option<Vec<String>>;
    /// `count` chains at `start`, which share the kernel if it is `memoryless`.
    fn multiply(&self, start: &[f64], count: usize, memoryless: bool, context: &mut Context) -> Box<dyn Members>;
}

/// A group of chains that take turns at one generator.
pub trait Members: DynClone + Send + Sync {
    /// Moves each chain once, and counts the acceptances.
    fn sweep(
        &mut self,
        schedule: Schedule,
        density: &dyn Density,
        context: &mut ChainContext,
        room: &mut Batched,
    ) -> u64;
    fn positions(&self) -> &[f64];
}

dyn_clone::clone_trait_object!(Engine);
dyn_clone::clone_trait_object!(Members);

#[derive(Clone)]
struct Single<K: Kernel> {
    kernel: K,
    state: State<K::Point>,
}

impl<K: Kernel> Single<K> {
    #[inline(always)]
    fn fill(&mut self, block: &mut Block, mut step: impl FnMut(&mut K, &mut State<K::Point>) -> bool) {
        // As a local variable, a state in the plane can stay in registers.
        let mut state = std::mem::take(&mut self.state);
        let rows = block.positions.chunks_exact_mut(state.at.len());
        for (row, (accepted, log_f)) in rows.zip(block.accepted.iter_mut().zip(&mut block.log_densities)) {
            *accepted = step(&mut self.kernel, &mut state);
            row.copy_from_slice(&state.at);
            *log_f = state.log_f;
        }
        self.state = state;
    }
}

impl<K: Kernel> Engine for Single<K> {
    fn run(&mut self, schedule: Schedule, density: &dyn Density, context: &mut ChainContext, block: &mut Block) {
        if schedule == Schedule::PLAIN {
            context.lend(density, |context| self.fill(block, |kernel, state| kernel.step(state, context, &mut ())));
        } else {
            context.lend(density, |context| {
                self.fill(block, |kernel, state| schedule.step(kernel, state, context, &mut ()))
            });
        }
    }

    fn watch(&mut self, schedule: Schedule, view: Projection, context: &mut Context) -> Story {
        let mut recorder = Recorder { view, story: Story::default(), outline: None };
        let accepted = schedule.step(&mut self.kernel, &mut self.state, context, &mut recorder);
        Story { to: view.point(&self.state.at), accepted, ..recorder.story }
    }

    fn place(&mut self, at: &[f64], context: &mut Context) {
        self.resume(at, context.log_density(&K::Point::of(at)));
        self.kernel.settle(&self.state, context);
    }

    fn resume(&mut self, at: &[f64], log_f: f64) {
        self.state = State { at: K::Point::of(at), log_f };
    }

    fn state(&self) -> (&[f64], f64) {
        (&self.state.at, self.state.log_f)
    }

    fn batched(&self) -> Option<&dyn BatchProposal> {
        self.kernel.batched().filter(|_| self.state.at.len() == 2)
    }

    fn outline(&self, view: Projection) -> Option<Outline> {
        self.kernel.outline(&self.state.at, view)
    }

    fn divergences(&self, view: Projection) -> Vec<Xy> {
        self.kernel.divergences().iter().map(|at| view.point(at)).collect()
    }

    fn wordings(&self) -> Option<Vec<String>> {
        self.kernel.wordings()
    }

    fn multiply(&self, start: &[f64], count: usize, memoryless: bool, context: &mut Context) -> Box<dyn Members> {
        let at = K::Point::of(start);
        let state = State { log_f: context.log_density(&at), at };
        let mut kernels = vec![self.kernel.clone(); if memoryless { 1 } else { count }];
        kernels.iter_mut().for_each(|kernel| kernel.settle(&state, context));
        Box::new(Many { kernels, positions: start.repeat(count), log_fs: vec![state.log_f; count], scratch: state })
    }
}

#[derive(Clone)]
struct Many<K: Kernel> {
    /// One for each chain, or one for all if it remembers nothing.
    kernels: Vec<K>,
    positions: Vec<f64>,
    log_fs: Vec<f64>,
    scratch: State<K::Point>,
}

impl<K: Kernel> Many<K> {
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

impl<K: Kernel> Members for Many<K> {
    fn sweep(
        &mut self,
        schedule: Schedule,
        density: &dyn Density,
        context: &mut ChainContext,
        room: &mut Batched,
    ) -> u64 {
        let (is_plain, last) = (schedule == Schedule::PLAIN, self.kernels.len() - 1);
        if let Some(proposal) = self.kernels[0].batched().filter(|_| is_plain && self.scratch.at.len() == 2) {
            let (positions, ChainContext { rng, eval_counts }) = (self.positions.as_chunks_mut().0, context);
            eval_counts.densities += positions.len() as u64;
            let undefined = |_| eval_counts.undefined += 1;
            room.step(proposal, density, positions, &mut self.log_fs, Rngs::Shared(rng), undefined).iter().sum()
        } else if is_plain && last == 0 {
            context.lend(density, |context| self.each(|kernels, _, state| kernels[0].step(state, context, &mut ())))
        } else {
            context.lend(density, |context| {
                self.each(|kernels, chain, state| schedule.step(&mut kernels[chain.min(last)], state, context, &mut ()))
            })
        }
    }

    fn positions(&self) -> &[f64] {
        &self.positions
    }
}
