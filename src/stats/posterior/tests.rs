use super::*;
use crate::{geometry::Interval, random::Stream};

/// Stationary autoregressions of unit variance.
fn chains(count: u64, length: usize, rho: f64) -> Vec<Vec<f64>> {
    let chain = |index| {
        let mut rng = Stream::new(1).child(index).rng();
        let mut state = rng.normal();
        let step = |_| {
            state = rho * state + (1.0 - rho * rho).sqrt() * rng.normal();
            state
        };
        (0..length).map(step).collect()
    };
    (0..count).map(chain).collect()
}

fn summary(chains: &[Vec<f64>]) -> Summary {
    Summary::of(&chains.iter().map(Vec::as_slice).collect::<Vec<_>>())
}

#[test]
fn an_autoregression_is_worth_its_closed_form() {
    let Summary { mean, sd, quantiles, mixing } = summary(&chains(4, 50_001, 0.8));
    let mixing = mixing.unwrap();
    let expected = 200_000.0 / 9.0;
    assert!((mixing.ess_bulk / expected - 1.0).abs() < 0.1 && (mixing.ess_mean / expected - 1.0).abs() < 0.1);
    assert!(mean.abs() < 4.0 * mixing.mcse && (sd - 1.0).abs() < 0.02 && mixing.rhat < 1.002);
    assert!((quantiles[2] - 1.645).abs() < 0.05);
}

/// Odd chains with many ties. The expected values are those of ArviZ 0.23, which follows `posterior` here.
#[test]
fn tied_and_odd_chains_match_an_independent_implementation() {
    let chain = |seed: u64| {
        let states = std::iter::successors(Some(seed), |state| Some(state * 16_807 % 2_147_483_647)).skip(2);
        let mut value = 0.0;
        let step = |state| {
            if state % 3 == 0 {
                value = 0.5 * value + (state % 1009) as f64;
            }
            value
        };
        states.take(301).map(step).collect()
    };
    let mixing = summary(&[chain(1), chain(2), chain(5)]).mixing.unwrap();
    let found = [mixing.ess_bulk, mixing.ess_tail.unwrap(), mixing.mcse, mixing.rhat];
    for (found, expected) in found.into_iter().zip([55.14988742, 76.419283435, 49.553708375, 1.026285054]) {
        assert!((found / expected - 1.0).abs() < 1e-8, "{found} is not {expected}");
    }
}

#[test]
fn rhat_sees_a_shift_a_wider_chain_and_a_drift() {
    let changes: [fn(usize, f64) -> f64; 3] = [|_, x| x + 1.0, |_, x| 3.0 * x, |draw, x| x + draw as f64 / 250.0 - 2.0];
    for change in changes {
        let mut chains = chains(4, 1000, 0.0);
        chains[0].iter_mut().enumerate().for_each(|(draw, value)| *value = change(draw, *value));
        assert!(summary(&chains).mixing.unwrap().rhat > 1.05);
    }
}

#[test]
fn chains_that_cannot_be_judged_say_why() {
    let moving = chains(1, 100, 0.0).remove(0);
    let mut holed = moving.clone();
    holed[6] = f64::INFINITY;
    let reason = |chains: &[Vec<f64>]| summary(chains).mixing.unwrap_err();
    assert_eq!(reason(&[vec![0.1; 100], vec![0.1; 100]]), Undefined::Constant);
    assert_eq!(reason(&[moving.clone(), vec![0.1; 100]]), Undefined::Stuck { chain: 2 });
    assert_eq!(reason(&[vec![0.1; 100], vec![0.2; 100]]), Undefined::Stuck { chain: 1 });
    assert_eq!(reason(&[moving, holed]), Undefined::NotFinite { chain: 2, draw: 7 });
    for length in 0..FEWEST_DRAWS {
        assert_eq!(reason(&chains(2, length, 0.0)), Undefined::TooShort);
    }
    assert_eq!(summary(&[vec![0.1; 99]]).sd, 0.0);
    assert_eq!(summary(&[vec![5.0, 1.0, 2.0], vec![4.0, 6.0, 3.0]]).quantiles, [1.25, 3.5, 5.75]);
}

#[test]
fn an_antithetic_chain_is_capped_and_units_do_not_matter() {
    assert!((summary(&chains(1, 1000, -0.95)).mixing.unwrap().ess_bulk - 3000.0).abs() < 1e-9);
    let plain = chains(2, 200, 0.5);
    for unit in [1e-250, 1e250] {
        let scaled: Vec<Vec<_>> = plain.iter().map(|chain| chain.iter().map(|value| value * unit).collect()).collect();
        assert!(
            (summary(&scaled).mixing.unwrap().mcse / unit / summary(&plain).mixing.unwrap().mcse - 1.0).abs() < 1e-9
        );
    }
}

#[test]
fn rank_histograms_are_flat_for_ties_and_apart_for_separate_chains() {
    assert_eq!(rank_histograms(&[&[1.0, 2.0], &[3.0, 4.0]], None, 2), [[2.0, 0.0], [0.0, 2.0]]);
    assert_eq!(rank_histograms(&[&[7.0; 4], &[7.0; 4]], None, 4), [[1.0; 4]; 2]);
    let weights: [&[f64]; 2] = [&[1.0, 1.0], &[2.0, 0.0]];
    assert_eq!(
        rank_histograms(&[&[1.0, 4.0], &[2.0, 3.0]], Some(&weights), 4),
        [[2.0, 0.0, 0.0, 2.0], [0.0, 2.0, 2.0, 0.0]]
    );
}

#[test]
fn a_chain_that_never_sees_a_rare_event_is_not_stuck() {
    let indicator = |cut: f64, flip: bool| {
        let mut chains = chains(4, 500, 0.0);
        chains.iter_mut().flatten().for_each(|value| *value = f64::from((*value > cut) != flip));
        chains[2].fill(f64::from(flip));
        summary(&chains).mixing.unwrap()
    };
    for flip in [false, true] {
        assert!(indicator(2.7, flip).rhat < 1.01 && indicator(2.7, flip).ess_bulk > 1000.0);
        assert!(indicator(0.5, flip).rhat > 1.05, "but one that never sees a common event disagrees");
    }
}

fn weighted(chains: &[Vec<f64>], weight: impl Fn(f64) -> f64) -> (Summary, Weights) {
    let weights: Vec<f64> = chains.iter().flatten().map(|&value| weight(value)).collect();
    let weights = Weights::new(&rows(&weights, chains[0].len())).unwrap();
    (Summary::weighted(&chains.iter().map(Vec::as_slice).collect::<Vec<_>>(), &weights), weights)
}

#[test]
fn equal_weights_of_any_size_change_nothing() {
    let chains = chains(4, 1001, 0.7);
    let figures = |Summary { mean, sd, quantiles, mixing }: Summary| {
        let Mixing { mcse, ess_bulk, ess_tail, rhat, .. } = mixing.unwrap();
        [mean, sd, quantiles[0], quantiles[2], mcse, ess_bulk, ess_tail.unwrap(), rhat]
    };
    for weight in [1e-300, 3.0, 1e308] {
        for (found, plain) in figures(weighted(&chains, |_| weight).0).into_iter().zip(figures(summary(&chains))) {
            assert!((found / plain - 1.0).abs() < 0.005, "{found} is not {plain}");
        }
    }
}

/// Draws of N(0, 1), weighted to N(0.5, ½).
fn tilt(value: f64) -> f64 {
    (0.5 * value * value - (value - 0.5).powi(2)).exp()
}

#[test]
fn weighted_draws_give_the_law_that_they_are_weighted_to() {
    let chains = chains(4, 20_000, 0.0);
    let (Summary { mean, sd, quantiles, mixing }, weights) = weighted(&chains, tilt);
    assert!((mean - 0.5).abs() < 4.0 * mixing.unwrap().mcse && (sd - 0.5_f64.sqrt()).abs() < 0.01);
    assert!(quantiles.iter().zip([-0.663, 0.5, 1.663]).all(|(found, exact)| (found - exact).abs() < 0.025));
    // E w² = 2/√3 · exp(1/6), for weights of mean 1.
    assert!((weights.effective_size() / 80_000.0 - 0.7331).abs() < 0.01);
    let heights = weights.densities(&chains.iter().map(Vec::as_slice).collect::<Vec<_>>(), Interval::new(0.5, 9.5), 3);
    assert!((3.0 * heights[0] - 0.5).abs() < 0.01, "{heights:?}");
    assert_eq!(weights.copies().concat().iter().sum::<usize>(), 80_000);
}

#[test]
fn the_error_of_a_weighted_mean_is_its_scatter_with_or_without_autocorrelation() {
    for rho in [0.0, 0.8] {
        let runs = chains(300, 1000, rho);
        let squared_miss = |run: &[Vec<f64>]| {
            let (summary, _) = weighted(run, tilt);
            ((summary.mean - 0.5) / summary.mixing.unwrap().mcse).powi(2)
        };
        // The mean of 300 squared normals has a deviation of 0.08.
        let mean_square = runs.chunks(1).map(squared_miss).sum::<f64>() / 300.0;
        assert!((mean_square - 1.0).abs() < 0.3, "{rho}: {mean_square}");
    }
}

#[test]
fn a_draw_with_nearly_all_the_weight_is_worth_one() {
    let chains = chains(1, 1000, 0.0);
    let favoured = |rest: f64| weighted(&chains, |value| if value == chains[0][7] { 1.0 } else { rest }).0.mixing;
    assert!(favoured(1e-9).unwrap().ess_mean < 1.01);
    assert_eq!(favoured(0.0), Err(Undefined::Outweighed));
    assert_eq!(Weights::new(&[&[0.0; 5]]), None);
}
