use super::*;
use crate::random::Stream;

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
    assert_eq!(rank_histograms(&[&[1.0, 2.0], &[3.0, 4.0]], 2), [[2.0, 0.0], [0.0, 2.0]]);
    assert_eq!(rank_histograms(&[&[7.0; 4], &[7.0; 4]], 4), [[1.0; 4]; 2]);
}
