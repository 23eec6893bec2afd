//! Every registered sampler, tested through the library's interface.

mod batched;
mod invariance;
mod manual;
mod memory;
mod mixing;
mod pitfalls;
mod projection;
mod races;
mod repeatability;

use monte::random::Stream;
use monte::sampler::{self, Block, Chain, Init, Projection, Spec};
use monte::target::{self, Target};

/// The chance that a whole table of tests would fail right samplers, were the seed drawn afresh.
const FALSE_ALARM: f64 = 1e-4;

fn spec(text: &str) -> Spec {
    text.parse().unwrap()
}

fn every_sampler() -> impl Iterator<Item = Spec> + Clone {
    sampler::catalogue().iter().map(Spec::from)
}

fn every_target() -> impl Iterator<Item = Target> + Clone {
    target::CATALOGUE.iter().map(|entry| entry.target())
}

fn init(target: &str) -> Init {
    Init::of(&Target::named(target).unwrap())
}

fn chain(spec: &Spec, init: &Init, seed: u64) -> Chain {
    spec.chain(init, Stream::new(seed).named(spec.name()).rng()).unwrap()
}

fn run(chain: &mut Chain, steps: usize) -> Block {
    let mut block = Block::default();
    chain.run(steps, &mut block);
    block
}

fn acceptance(block: &Block) -> f64 {
    block.accepted.iter().filter(|&&accepted| accepted).count() as f64 / block.accepted.len() as f64
}
