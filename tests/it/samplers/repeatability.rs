//! The draws depend on the seed, and on nothing else.

use std::sync::Arc;

use monte::sampler::ChainSet;
use monte::target::{Density, StandardNormal};

use super::*;

#[test]
fn each_sampler_keeps_its_draws() {
    let line = |spec: Spec| {
        let block = run(&mut chain(&spec, &init("meng"), 1), 30);
        format!("{spec:16}{:9.5?}", [&block.positions[..2], &block.positions[58..]].concat())
    };
    insta::assert_snapshot!(every_sampler().map(line).collect::<Vec<_>>().join("\n"));
}

#[test]
fn watching_cloning_and_splitting_change_no_draw() {
    let extras = ["bad:thin=3", "mala:rejections=drop", "gibbs:update=simultaneous"].map(spec);
    for spec in every_sampler().chain(extras) {
        let mut whole = chain(&spec, &init("banana"), 1);
        let mut parts = whole.clone();
        let expected = run(&mut whole, 600);
        let mut pieced = Block::default();
        for _ in 0..100 {
            let (story, block) = (parts.watch(Projection::FIRST_TWO), run(&mut parts, 5));
            assert!(story.test().is_none_or(|test| test.accepted == (test.u() < test.alpha())), "{spec}");
            pieced.positions.extend(story.to.iter().chain(&block.positions));
            pieced.accepted.extend([story.accepted].iter().chain(&block.accepted));
            parts = parts.clone();
        }
        assert!(
            (pieced.positions, pieced.accepted) == (expected.positions, expected.accepted)
                && parts.eval_counts() == whole.eval_counts(),
            "{spec}"
        );
    }
}

#[test]
fn a_block_has_the_log_density_of_each_draw_unless_the_kernel_needed_none() {
    let init = init("meng");
    for spec in every_sampler().chain([spec("bad:thin=3")]) {
        let block = run(&mut chain(&spec, &init, 1), 50);
        assert_eq!(block.log_densities.len(), 50);
        for (at, log_f) in block.positions.chunks(2).zip(block.log_densities) {
            let needless = ["exact", "gibbs"].contains(&spec.name());
            assert!(
                if needless { log_f.is_nan() } else { (log_f - init.density.log_density(at)).abs() < 1e-9 },
                "{spec}"
            );
        }
    }
}

#[test]
fn thinning_keeps_every_kth_draw_of_the_same_chain() {
    let draws = |text, steps| run(&mut chain(&spec(text), &init("meng"), 1), steps).positions;
    let kept: Vec<_> = draws("hmc", 700).chunks(2).skip(6).step_by(7).flatten().copied().collect();
    assert_eq!(draws("hmc:thin=7", 100), kept);
    assert_eq!(spec("hmc:thin=7").warm_up(), spec("hmc").warm_up().div_ceil(7));
}

#[test]
fn every_evaluation_is_counted() {
    use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
    struct Counted([AtomicU64; 2]);
    impl Density for Counted {
        fn log_density(&self, at: &[f64]) -> f64 {
            self.0[0].fetch_add(1, Relaxed);
            StandardNormal(2).log_density(at)
        }
        fn gradient(&self, at: &[f64], gradient: &mut [f64]) -> f64 {
            self.0[1].fetch_add(1, Relaxed);
            StandardNormal(2).gradient(at, gradient)
        }
    }
    for spec in every_sampler().filter(|spec| spec.name() != "exact") {
        let density = Arc::new(Counted(Default::default()));
        let mut chain = chain(&spec, &Init::new(density.clone(), &[1.0, 0.0]), 1);
        run(&mut chain, 100);
        // The check of the start is no part of the chain's work.
        let seen = [chain.eval_counts().densities + 1, chain.eval_counts().gradients];
        assert_eq!(density.0.each_ref().map(|count| count.load(Relaxed)), seen, "{spec}");
    }
}

fn chain_set(spec: &Spec, count: usize) -> ChainSet {
    spec.chain_set(&init("normal"), count, Stream::new(1)).unwrap()
}

#[test]
fn a_chain_set_does_not_depend_on_threads_or_on_how_it_is_advanced() {
    let pools = [1, 3].map(|threads| rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap());
    for spec in every_sampler() {
        let outcomes = [(&pools[0], &[12][..]), (&pools[1], &[5, 0, 7])].map(|(pool, turns)| {
            let mut chain_set = pool.install(|| chain_set(&spec, 2 * ChainSet::GROUP + 7));
            turns.iter().for_each(|&steps| pool.install(|| chain_set.advance(steps)));
            (chain_set.positions().collect::<Vec<_>>(), chain_set.accepted(), chain_set.eval_counts())
        });
        assert!(outcomes[0] == outcomes[1] && outcomes[0].0.len() == 2 * ChainSet::GROUP + 7, "{spec}");
    }
}

/// Chains that wrongly shared a kernel's memory would not spread to the target.
#[test]
fn a_chain_set_spreads_into_the_target() {
    for spec in every_sampler().filter(|spec| spec.name() != "ugly") {
        let mut chain_set = chain_set(&spec, 500);
        chain_set.advance(600);
        let mean = chain_set.positions().map(|[x, y]| x * x + x * y).sum::<f64>() / 500.0;
        // Its variance is 2 + (1 + ρ²) + 4ρ, and 6.5 standard errors are exceeded less than once in a million.
        assert!((mean - 1.8).abs() < 6.5 * (6.84_f64 / 500.0).sqrt(), "{spec}: {mean}");
    }
}

#[test]
fn a_chain_set_that_is_empty_or_too_large_is_refused() {
    let refusal = |name, count| spec(name).chain_set(&init("meng"), count, Stream::new(1)).err().unwrap().to_string();
    assert_eq!(refusal("nuts", 10_001), "sampler nuts can run from 1 to 10000 chains at once, not 10001");
    assert!(refusal("bad", 0).contains("1 to 1000000"));
}
