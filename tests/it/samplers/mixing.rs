//! From the target's own start, every sampler must find the first and second moments.
//!
//! Invariance cannot show this, since a chain that never moves is invariant. The error comes from the
//! scatter of independent chains, so it owes nothing to an estimate of autocorrelation.

use monte::geometry::Xy;
use rayon::prelude::*;
use statrs::distribution::{ContinuousCDF, StudentsT};
use statrs::statistics::Statistics;

use super::*;

const CHAINS: u64 = 32;
const BURN_IN: usize = 1500;
/// More than the moments in the whole table.
const COMPARISONS: f64 = 1500.0;
/// The largest standard error that counts as mixing, in deviations of the moment: 100 effective draws in all.
const LARGEST_ERROR: f64 = 0.1;

/// How long each chain runs.
fn steps(spec: &Spec, target: &Target) -> usize {
    match (spec.name(), target.name()) {
        // These tune a short step within one hill and lean towards its top, so they rarely cross a valley.
        ("mala" | "barker", "multimodal") => 60_000,
        _ => 5000,
    }
}

/// Coordinates are cut off at the window, or the funnel's x² would need a billion draws.
fn moments(target: &Target) -> impl Fn(Xy) -> [f64; 5] + Sync + use<> {
    let window = target.window();
    move |[x, y]| {
        let (x, y) = (x.clamp(window.x.lower, window.x.upper), y.clamp(window.y.lower, window.y.upper));
        [x, y, x * x, x * y, y * y]
    }
}

/// The mean and deviation of each moment.
fn truths(target: &Target) -> [(f64, f64); 5] {
    let moments = moments(target);
    std::array::from_fn(|k| {
        let [mean, square] = [1, 2].map(|power| target.expectation(&|at| moments(at)[k].powi(power)).unwrap());
        (mean, (square - mean * mean).sqrt())
    })
}

fn complaint(spec: &Spec, target: &Target, truths: &[(f64, f64); 5]) -> Option<String> {
    let (init, moments, steps) = (Init::of(target), moments(target), steps(spec, target));
    let means: Vec<[f64; 5]> = (0..CHAINS)
        .map(|seed| {
            let block = run(&mut chain(spec, &init, seed), BURN_IN + steps);
            let draws = block.positions.as_chunks().0[BURN_IN..].iter().map(|&at| moments(at));
            draws.fold([0.0; 5], |sums, draw| std::array::from_fn(|k| sums[k] + draw[k] / steps as f64))
        })
        .collect();
    let limit = -StudentsT::new(0.0, 1.0, CHAINS as f64 - 1.0).unwrap().inverse_cdf(FALSE_ALARM / COMPARISONS / 2.0);
    truths.iter().enumerate().find_map(|(k, &(truth, deviation))| {
        let column = || means.iter().map(|means| means[k]);
        let (value, error) = (column().mean(), column().std_dev() / (CHAINS as f64).sqrt());
        let mixed = (value - truth).abs() < limit * error && error < LARGEST_ERROR * deviation;
        (!mixed).then(|| format!("{spec} on {}: moment {k} is {value:.4} ± {error:.4}, not {truth:.4}", target.name()))
    })
}

#[test]
fn every_sampler_finds_the_moments_of_every_target() {
    let mut complaints = Vec::new();
    for target in every_target() {
        let truths = truths(&target);
        // The proposal of `ugly` is badly placed for `meng` by design, and hopelessly for the rest.
        let specs: Vec<_> = every_sampler().filter(|spec| spec.name() != "ugly" || target.name() == "meng").collect();
        complaints.par_extend(specs.par_iter().filter_map(|spec| complaint(spec, &target, &truths)));
    }
    assert!(complaints.is_empty(), "{complaints:#?}");
}

#[test]
fn a_chain_that_barely_moves_or_moves_wrongly_fails() {
    let target = Target::named("meng").unwrap();
    let truths = truths(&target);
    for text in ["bad:scale=0.001", "bad:scale=1000", "independence:hastings=off", "gibbs:update=simultaneous"] {
        assert!(complaint(&spec(text), &target, &truths).is_some(), "{text}");
    }
}

/// The reference rates were computed independently, and are given to four places.
#[test]
fn mengs_samplers_accept_at_the_known_rates() {
    let init = init("meng");
    for (name, known) in [("ugly", 0.0052), ("bad", 0.4013), ("good", 0.4606)] {
        let mut chain = chain(&spec(name), &init, 1);
        run(&mut chain, 20_000);
        let rates: Vec<_> = (0..100).map(|_| acceptance(&run(&mut chain, 50_000))).collect();
        let (rate, error) = (rates.iter().mean(), rates.iter().std_dev() / 10.0);
        assert!((rate - known).abs() < 5.0 * error + 5e-5, "{name} accepts {rate} ± {error}");
    }
}

#[test]
fn tuning_reaches_its_aim_and_finds_unequal_scales() {
    let init = Init { spread: vec![30.0, 0.05], ..init("normal:rho=0") };
    for (text, aim) in [("mala", 0.574), ("barker", 0.574), ("hmc", 0.9), ("hmc:accept=0.65", 0.65)] {
        let spec = spec(&format!("{text}{}warmup=3000", if text.contains(':') { ',' } else { ':' }));
        let mut chain = chain(&spec, &init, 1);
        run(&mut chain, spec.warm_up() as usize);
        let rate = acceptance(&run(&mut chain, 20_000));
        assert!((rate - aim).abs() < 0.1, "{text} accepts {rate}");
        if let Some(outline) = chain.proposal(Projection::FIRST_TWO) {
            assert!((outline.covariance[0][0] / outline.covariance[1][1]).ln().abs() < 0.5, "{text}: {outline:?}");
        }
    }
}

#[test]
fn the_adaptive_proposal_learns_the_covariance() {
    let mut chain = chain(&spec("adaptive"), &init("normal:rho=0.8"), 1);
    run(&mut chain, 400_000);
    let learnt = chain.proposal(Projection::FIRST_TWO).unwrap().covariance;
    for (entry, truth) in learnt.as_flattened().iter().zip([1.0, 0.8, 0.8, 1.0]) {
        assert!((entry / (2.38 * 2.38 / 2.0) - truth).abs() < 0.04, "{learnt:?}");
    }
}
