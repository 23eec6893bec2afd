//! One chain, of any algorithm.

use std::sync::Arc;

use super::batched::{Batched, Rngs};
use super::context::{ChainContext, EvalCounts};
use super::engine::{Block, Engine};
use super::schedule::Schedule;
use super::{Error, Init, Outline, Projection, Spec, Story};
use crate::geometry::{Xy, xy};
use crate::random::Rng;
use crate::target::Density;
use crate::vector::vectorised;

/// A Markov chain. A clone continues with the same draws.
#[derive(Clone)]
pub struct Chain {
    spec: Spec,
    density: Arc<dyn Density>,
    schedule: Schedule,
    context: ChainContext,
    engine: Box<dyn Engine>,
}

impl Spec {
    /// A chain of this sampler, about to take its first step.
    pub fn chain(&self, init: &Init, rng: Rng) -> Result<Chain, Error> {
        let (engine, density) = (self.engine(init)?, init.density.clone());
        let mut chain =
            Chain { spec: self.clone(), density, schedule: self.schedule(), context: ChainContext::new(rng), engine };
        chain.place(&init.start);
        Ok(chain)
    }

    /// The most memory that one such chain ever holds, in bytes.
    pub fn chain_bytes(&self, dimension: usize) -> usize {
        let footprint = self.footprint(dimension);
        size_of::<Chain>() + footprint.kept + footprint.scratch
    }
}

impl Chain {
    /// Takes `steps` steps, and replaces the block's contents with them.
    pub fn run(&mut self, steps: usize, into: &mut Block) {
        into.positions.resize(steps * self.position().len(), 0.0);
        into.accepted.resize(steps, false);
        into.log_densities.resize(steps, f64::NAN);
        self.engine.run(self.schedule, &*self.density, &mut self.context, into);
    }

    /// The most chains that [`Chain::run_batched`] takes.
    pub const BATCH: usize = Batched::WIDTH;

    /// Whether chains like this one can [`Chain::run_batched`].
    pub fn can_run_batched(&self) -> bool {
        self.schedule == Schedule::PLAIN && self.engine.batched().is_some()
    }

    /// Takes `steps` steps of every chain, shows their positions after each, and counts each one's acceptances.
    ///
    /// The draws are those of [`Chain::run`], only sooner. The chains must be of one sampler, and of one `Init`
    /// but for the start.
    ///
    /// # Panics
    /// Unless there are from one to [`Chain::BATCH`] chains, and they [`Chain::can_run_batched`].
    pub fn run_batched(chains: &mut [&mut Self], steps: usize, mut show: impl FnMut(&[Xy])) -> Vec<u64> {
        let proposal = chains[0].engine.batched().filter(|_| chains[0].can_run_batched());
        let (proposal, density) = (proposal.expect("the chains can run batched"), &*chains[0].density);
        let mut positions: Vec<Xy> = chains.iter().map(|chain| xy(chain.position())).collect();
        let mut log_fs: Vec<f64> = chains.iter().map(|chain| chain.engine.state().1).collect();
        let mut rngs: Vec<Rng> = chains.iter().map(|chain| chain.context.rng.clone()).collect();
        let (mut batch, mut accepted, mut undefined) = (Batched::new(), vec![0; chains.len()], vec![0; chains.len()]);
        for _ in 0..steps {
            let own = Rngs::Own(&mut rngs);
            let verdicts = batch.step(proposal, density, &mut positions, &mut log_fs, own, |i| undefined[i] += 1);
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
            chain.context = ChainContext { rng, eval_counts: chain.context.eval_counts + work };
            chain.engine.resume(&positions[i], log_fs[i]);
        }
        accepted
    }

    /// Takes one step, exactly as [`Chain::run`] would, and tells how it went in the two quantities on show.
    pub fn watch(&mut self, view: Projection) -> Story {
        self.context.lend(&*self.density, |context| self.engine.watch(self.schedule, view, context))
    }

    /// Where the chain is.
    pub fn position(&self) -> &[f64] {
        self.engine.state().0
    }

    /// log f where the chain is.
    pub fn log_density(&self) -> f64 {
        // A conditional draw needs no density, and leaves it unknown.
        let known = self.engine.state().1;
        if known.is_nan() { self.density.log_density(self.position()) } else { known }
    }

    /// The work done so far.
    pub fn eval_counts(&self) -> EvalCounts {
        self.context.eval_counts
    }

    /// The sampler.
    pub fn spec(&self) -> &Spec {
        &self.spec
    }

    /// The shape of the next proposal, if it has a simple one.
    pub fn proposal(&self, view: Projection) -> Option<Outline> {
        self.engine.outline(view)
    }

    /// Where the latest few divergences happened, oldest first.
    pub fn divergences(&self, view: Projection) -> Vec<Xy> {
        self.engine.divergences(view)
    }

    /// Like [`Spec::wordings`], but says so where this density has forced another method.
    pub fn wordings(&self) -> Vec<String> {
        self.engine.wordings().unwrap_or_else(|| self.spec.wordings())
    }

    /// Moves the chain to a point of the support. It keeps whatever it has learnt.
    pub fn place(&mut self, at: &[f64]) {
        self.context.lend(&*self.density, |context| self.engine.place(at, context));
    }
}
