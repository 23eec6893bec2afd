//! One chain, of any algorithm.

use std::sync::Arc;

use dyn_clone::DynClone;

use super::batched::{Chance, Offers, Round};
use super::chain_set::{Members, Walkers};
use super::kernel::{Context, EvalCounts, Kernel, Ledger, Pace, State};
use super::point::{Point, xy};
use super::{Error, Outline, Setting, Spec, Story};
use crate::geometry::Xy;
use crate::random::Rng;
use crate::target::Density;
use crate::vector::vectorised;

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

/// A Markov chain. A clone continues with the same draws.
#[derive(Clone)]
pub struct Chain {
    spec: Spec,
    density: Arc<dyn Density>,
    ledger: Ledger,
    engine: Box<dyn Engine>,
}

impl Spec {
    /// A chain of this sampler, about to take its first step.
    pub fn chain(&self, setting: &Setting, rng: Rng) -> Result<Chain, Error> {
        let (engine, density) = (self.engine(setting)?, setting.density.clone());
        let mut chain = Chain { spec: self.clone(), density, ledger: Ledger::new(rng), engine };
        chain.place(&setting.start);
        Ok(chain)
    }

    pub(super) fn engine(&self, setting: &Setting) -> Result<Box<dyn Engine>, Error> {
        setting.check()?;
        (self.entry().build)(self, setting)
    }
}

impl Chain {
    /// Takes `steps` steps, and replaces the block's contents with them.
    pub fn run(&mut self, steps: usize, into: &mut Block) {
        into.positions.resize(steps * self.position().len(), 0.0);
        into.accepted.resize(steps, false);
        into.log_densities.resize(steps, f64::NAN);
        self.engine.run(&*self.density, &mut self.ledger, into);
    }

    /// The most chains that [`Chain::run_batched`] takes.
    pub const BATCH: usize = Round::WIDTH;

    /// Whether chains like this one can [`Chain::run_batched`].
    pub fn can_run_batched(&self) -> bool {
        self.engine.batched().is_some()
    }

    /// Takes `steps` steps of every chain, shows their positions after each, and counts each one's acceptances.
    ///
    /// The draws are those of [`Chain::run`], only sooner. The chains must be of one sampler, and of one setting
    /// but for the start.
    ///
    /// # Panics
    /// Unless there are from one to [`Chain::BATCH`] chains, and they [`Chain::can_run_batched`].
    pub fn run_batched(chains: &mut [&mut Self], steps: usize, mut show: impl FnMut(&[Xy])) -> Vec<u64> {
        let (kernel, density) = (chains[0].engine.batched().expect("the chains can run abreast"), &*chains[0].density);
        let mut positions: Vec<Xy> = chains.iter().map(|chain| xy(chain.position())).collect();
        let mut log_fs: Vec<f64> = chains.iter().map(|chain| chain.engine.log_density()).collect();
        let mut rngs: Vec<Rng> = chains.iter().map(|chain| chain.ledger.rng.clone()).collect();
        let (mut round, mut accepted, mut undefined) = (Round::new(), vec![0; chains.len()], vec![0; chains.len()]);
        for _ in 0..steps {
            let chance = Chance::Own(&mut rngs);
            let verdicts = round.step(kernel, density, &mut positions, &mut log_fs, chance, |i| undefined[i] += 1);
            vectorised(
                pulp::Arch::new(),
                #[inline(always)]
                || {
                    accepted.iter_mut().zip(verdicts).for_each(|(count, verdict)| *count += verdict);
                    show(&positions);
                },
            );
        }
        for (i, (chain, rng)) in chains.iter_mut().zip(rngs).enumerate() {
            let work = EvalCounts { densities: steps as u64, undefined: undefined[i], ..EvalCounts::default() };
            chain.ledger = Ledger { rng, eval_counts: chain.ledger.eval_counts + work };
            chain.engine.resume(&positions[i], log_fs[i]);
        }
        accepted
    }

    /// Takes one step, exactly as [`Chain::run`] would, and tells how it went.
    pub fn watch(&mut self) -> Story {
        self.ledger.lend(&*self.density, |context| self.engine.watch(context))
    }

    /// Where the chain is.
    pub fn position(&self) -> &[f64] {
        self.engine.position()
    }

    /// log f where the chain is.
    pub fn log_density(&self) -> f64 {
        // A conditional draw needs no density, and leaves it unknown.
        let known = self.engine.log_density();
        if known.is_nan() { self.density.log_density(self.position()) } else { known }
    }

    /// The work done so far.
    pub fn eval_counts(&self) -> EvalCounts {
        self.ledger.eval_counts
    }

    /// The sampler.
    pub fn spec(&self) -> &Spec {
        &self.spec
    }

    /// The shape of the next proposal, if it has a simple one.
    pub fn proposal(&self) -> Option<Outline> {
        self.engine.outline()
    }

    /// Where the latest few divergences happened, oldest first.
    pub fn divergences(&self) -> &[Xy] {
        self.engine.divergences()
    }

    /// Like [`Spec::wordings`], but says so where this density has forced another method.
    pub fn wordings(&self) -> Vec<String> {
        self.engine.wordings().unwrap_or_else(|| self.spec.wordings())
    }

    /// Moves the chain to a point of the support. It keeps whatever it has learnt.
    pub fn place(&mut self, at: &[f64]) {
        self.ledger.lend(&*self.density, |context| self.engine.place(at, context));
    }
}

/// A kernel of any type with its state, so that dynamic dispatch is paid once a block.
pub trait Engine: DynClone + Send + Sync {
    fn run(&mut self, density: &dyn Density, ledger: &mut Ledger, block: &mut Block);
    fn watch(&mut self, context: &mut Context) -> Story;
    fn place(&mut self, at: &[f64], context: &mut Context);
    fn batched(&self) -> Option<&dyn Offers>;
    /// Carries on from where steps taken abreast have led.
    fn resume(&mut self, at: &[f64], log_f: f64);
    fn position(&self) -> &[f64];
    fn log_density(&self) -> f64;
    fn outline(&self) -> Option<Outline>;
    fn divergences(&self) -> &[Xy];
    fn wordings(&self) -> Option<Vec<String>>;
    /// `count` copies, which can share a kernel if it is `memoryless`.
    fn multiply(&self, count: usize, memoryless: bool, context: &mut Context) -> Box<dyn Members>;
}

dyn_clone::clone_trait_object!(Engine);

/// The one implementation of [`Engine`].
#[derive(Clone)]
pub struct Walker<K: Kernel> {
    pub kernel: K,
    pub state: State<K::Point>,
    pub pace: Pace,
}

impl<K: Kernel> Walker<K> {
    pub fn boxed(kernel: K, spec: &Spec, setting: &Setting) -> Box<dyn Engine> {
        let state = State { at: K::Point::of(&setting.start), log_f: f64::NAN };
        Box::new(Self { kernel, state, pace: spec.pace() })
    }
}

impl<K: Kernel> Engine for Walker<K> {
    fn run(&mut self, density: &dyn Density, ledger: &mut Ledger, block: &mut Block) {
        let rows = block
            .positions
            .chunks_exact_mut(self.state.at.len())
            .zip(block.accepted.iter_mut().zip(&mut block.log_densities));
        if self.pace == Pace::PLAIN {
            let mut state = self.state.clone();
            ledger.lend(density, |context| {
                for (row, (accepted, log_f)) in rows {
                    *accepted = self.kernel.step(&mut state, context, &mut ());
                    row.copy_from_slice(&state.at);
                    *log_f = state.log_f;
                }
            });
            self.state = state;
        } else {
            ledger.lend(density, |context| {
                for (row, (accepted, log_f)) in rows {
                    *accepted = self.pace.step(&mut self.kernel, &mut self.state, context, &mut ());
                    row.copy_from_slice(&self.state.at);
                    *log_f = self.state.log_f;
                }
            });
        }
    }

    fn watch(&mut self, context: &mut Context) -> Story {
        let mut story = Story::default();
        let accepted = self.pace.step(&mut self.kernel, &mut self.state, context, &mut story);
        Story { to: xy(&self.state.at), accepted, ..story }
    }

    fn place(&mut self, at: &[f64], context: &mut Context) {
        self.state.at.copy_from_slice(at);
        self.state.log_f = context.log_density(&self.state.at);
        self.kernel.settle(&self.state, context);
    }

    fn batched(&self) -> Option<&dyn Offers> {
        self.pace.batched(&self.kernel, &self.state)
    }

    fn resume(&mut self, at: &[f64], log_f: f64) {
        self.state = State { at: K::Point::of(at), log_f };
    }

    fn position(&self) -> &[f64] {
        &self.state.at
    }

    fn log_density(&self) -> f64 {
        self.state.log_f
    }

    fn outline(&self) -> Option<Outline> {
        self.kernel.outline(&self.state.at)
    }

    fn divergences(&self) -> &[Xy] {
        self.kernel.divergences()
    }

    fn wordings(&self) -> Option<Vec<String>> {
        self.kernel.wordings()
    }

    fn multiply(&self, count: usize, memoryless: bool, context: &mut Context) -> Box<dyn Members> {
        Box::new(Walkers::new(self, count, memoryless, context))
    }
}
