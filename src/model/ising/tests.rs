use statrs::distribution::{ChiSquared, ContinuousCDF};

use super::exact::{census, enumerate, kaufman};
use super::*;
use crate::geometry::{Raster, Window};
use crate::random::Stream;

const SAMPLERS: [Sampler; 3] = [Sampler::Metropolis, Sampler::Gibbs, Sampler::Wolff];

fn ferromagnet(size: usize, beta: f64) -> Ising {
    Ising { size, beta, coupling: -1.0 }
}

fn spin(lattice: &Lattice, site: Site) -> i64 {
    if lattice.is_up(site) { 1 } else { -1 }
}

fn sums_spin_by_spin(lattice: &Lattice) -> (i64, i64) {
    let size = lattice.size();
    (0..size * size).map(|i| [i % size, i / size]).fold((0, 0), |(spins, bonds), [x, y]| {
        let around = spin(lattice, [(x + 1) % size, y]) + spin(lattice, [x, (y + 1) % size]);
        (spins + spin(lattice, [x, y]), bonds + spin(lattice, [x, y]) * around)
    })
}

#[test]
fn kaufman_matches_the_reference_values() {
    for (size, beta, energy, log_z) in [
        (4, 0.2, -0.456135, 0.735716897),
        (4, 0.44, -1.562847, 0.969045409),
        (4, 0.6, -1.90807, 1.253533305),
        (15, 0.2, -0.428229, 0.734530812),
        (15, 0.44, -1.450442, 0.931543143),
        (15, 0.6, -1.909086, 1.213213043),
        (32, 0.44, -1.427091, 0.929338014),
        (32, 0.6, -1.909086, 1.21080929),
        (500, 0.2, -0.428229, 0.734530812),
        (500, 0.44, -1.403956, 0.928729784),
        (500, 0.6, -1.909086, 1.210135161),
    ] {
        let exact = ferromagnet(size, beta).exact();
        assert!((exact.energy.unwrap() - energy).abs() < 1e-6, "{size} {beta} {exact:?}");
        assert!((exact.log_z.unwrap() - log_z).abs() < 1e-9, "{size} {beta} {exact:?}");
    }
}

#[test]
fn kaufman_matches_enumeration_for_both_signs_even_when_frustrated() {
    for size in 2..=4 {
        for coupling in [-1.0, 1.0, -0.3, 1.7] {
            for beta in [0.0, 1e-7, 0.1, CRITICAL, 0.9] {
                let model = Ising { size, beta, coupling };
                let (formula, count) = (kaufman(model), enumerate(model));
                assert!((formula.log_z.unwrap() - count.log_z.unwrap()).abs() < 1e-8, "{model:?}");
                assert!((formula.energy.unwrap() - count.energy.unwrap()).abs() < 1e-7, "{model:?}");
            }
        }
    }
}

#[test]
fn exact_answers_are_sane_or_withheld_at_the_extremes() {
    for size in [2, 5, 101, 4095, 4096] {
        for (beta, coupling) in [(0.0, -1.0), (CRITICAL, -1.0), (10.0, -10.0), (10.0, 10.0), (0.4, 1.0)] {
            let model = Ising { size, beta, coupling };
            match model.exact().energy {
                Some(energy) => assert!((-2.000001..=1e-9).contains(&(energy / coupling.abs())), "{model:?}"),
                None => assert!(model.is_frustrated() && model.strength() > CRITICAL, "{model:?}"),
            }
        }
    }
}

/// The p-value of χ² for the last states of independent chains, against the law of `claimed`.
fn fit(claimed: Ising, chain: impl Fn(Stream) -> Chain) -> f64 {
    const CHAINS: u64 = 1500;
    let mut cells = census(claimed.size);
    cells.iter_mut().for_each(|(key, count)| *count *= (-claimed.beta * claimed.coupling * f64::from(key.0)).exp());
    let z: f64 = cells.values().sum();
    let mut seen = std::collections::BTreeMap::<_, f64>::new();
    for index in 0..CHAINS {
        let mut chain = chain(Stream::new(1).child(index));
        (0..40).for_each(|_| _ = chain.sweep());
        let (spins, bonds) = chain.lattice().sums();
        *seen.entry((bonds as i32, spins.abs() as i32)).or_default() += 1.0;
    }
    // Neighbouring cells are pooled until each expects ten.
    let mut pools = vec![[0.0; 2]];
    for (key, weight) in &cells {
        let pool = pools.last_mut().unwrap();
        *pool = [pool[0] + weight / z * CHAINS as f64, pool[1] + seen.get(key).unwrap_or(&0.0)];
        if pool[0] >= 10.0 {
            pools.push([0.0; 2]);
        }
    }
    let rest = pools.pop().unwrap();
    pools[0] = [pools[0][0] + rest[0], pools[0][1] + rest[1]];
    let statistic = pools.iter().map(|[expected, seen]| (seen - expected).powi(2) / expected).sum();
    ChiSquared::new(pools.len() as f64 - 1.0).unwrap().sf(statistic)
}

#[test]
fn every_sampler_reaches_the_enumerated_law() {
    for size in [2, 3, 4] {
        for coupling in [-1.0, 1.0] {
            let model = Ising { size, beta: 0.35, coupling };
            for sampler in SAMPLERS {
                assert!(fit(model, |stream| Chain::new(model, sampler, stream)) > 1e-5, "{model:?} {sampler:?}");
            }
            for sampler in [Sampler::Metropolis, Sampler::Gibbs] {
                let wide = |stream| Chain::new(model, sampler, stream).on_checkerboard();
                assert!(fit(model, wide) > 1e-5, "{model:?} {sampler:?} on the checkerboard");
            }
        }
    }
}

#[test]
fn the_same_test_fails_a_chain_at_the_wrong_temperature() {
    assert!(fit(ferromagnet(4, 0.35), |stream| Chain::new(ferromagnet(4, 0.39), Sampler::Gibbs, stream)) < 1e-5);
}

#[test]
fn metropolis_forgets_an_ordered_start_at_infinite_temperature() {
    let heated = |stream| {
        let mut chain = Chain::new(ferromagnet(4, 1.0), Sampler::Metropolis, stream);
        chain.set_beta(0.0);
        chain
    };
    assert!(fit(ferromagnet(4, 0.0), heated) > 1e-5);
}

#[test]
fn larger_lattices_agree_with_kaufman_across_word_boundaries() {
    const CHAINS: u64 = 24;
    for (size, beta, coupling) in [(17, 0.5, 1.0), (62, 0.3, -1.0), (63, 0.3, 1.0), (64, 0.6, 1.0), (65, 0.6, -1.0)] {
        let model = Ising { size, beta, coupling };
        for sampler in SAMPLERS {
            let (settling, measured) = if size < 20 { (300, 300) } else { (40, 30) };
            let errors = (0..CHAINS).map(|index| {
                let mut chain = Chain::new(model, sampler, Stream::new(2).child(index));
                (0..settling).for_each(|_| _ = chain.settle());
                let energies = (0..measured).map(|_| {
                    chain.sweep();
                    chain.measure().energy
                });
                energies.sum::<f64>() / f64::from(measured) - model.exact().energy.unwrap()
            });
            let (sum, squares) = errors.fold((0.0, 0.0), |(sum, squares), e| (sum + e, squares + e * e));
            let t = sum / ((CHAINS as f64 * squares - sum * sum) / (CHAINS - 1) as f64).sqrt();
            assert!(t.abs() < 5.0, "{model:?} {sampler:?}: t = {t}");
        }
    }
}

#[test]
fn popcounts_equal_the_sums_spin_by_spin() {
    for size in [2, 3, 17, 61, 62, 63, 64, 65, 127, 130] {
        for sampler in SAMPLERS {
            let mut chain = Chain::new(ferromagnet(size, 0.3), sampler, Stream::new(3));
            let (before, flips) = (chain.lattice().clone(), chain.sweep());
            let sites = (0..size * size).map(|i| [i % size, i / size]);
            let changed = sites.filter(|&site| before.is_up(site) != chain.lattice().is_up(site)).count();
            assert!(sampler == Sampler::Wolff || flips == changed as u64, "{size} {sampler:?}");
            assert_eq!(chain.lattice().sums(), sums_spin_by_spin(chain.lattice()), "{size} {sampler:?}");
        }
    }
}

#[test]
fn the_numbers_do_not_depend_on_the_vector_instructions() {
    for sampler in [Sampler::Metropolis, Sampler::Gibbs] {
        let [scalar, native] = [pulp::Arch::Scalar, pulp::Arch::new()].map(|arch| {
            let mut chain = Chain::new(ferromagnet(201, 0.44), sampler, Stream::new(4));
            (0..5).for_each(|_| _ = chain.sweep_on(arch, |_, _| ()));
            chain
        });
        assert_eq!(scalar.lattice(), native.lattice());
    }
}

#[test]
fn a_visit_reports_the_true_change_in_energy() {
    let model = Ising { size: 5, beta: 0.2, coupling: 1.5 };
    let mut visits = 0;
    Chain::new(model, Sampler::Metropolis, Stream::new(5)).sweep_watched(|before, visit| {
        let mut after = before.clone();
        after.flip_if(visit.site, true);
        let change = model.coupling * (sums_spin_by_spin(&after).1 - sums_spin_by_spin(before).1) as f64;
        assert_eq!(visit.energy_change, change);
        assert_eq!(visit.chance, (-model.beta * change).exp().min(1.0));
        assert!(
            visit.outcome == Outcome::Rested || (visit.outcome == Outcome::Flipped) == (visit.uniform < visit.chance)
        );
        visits += 1;
    });
    assert_eq!(visits, 25);
}

#[test]
fn block_means_count_every_spin_under_a_cell() {
    let lattice = Lattice::random(150, &mut Stream::new(6).rng());
    let raster = Raster { window: Window::new(10.0, 150.0, 0.0, 150.0), columns: 20, rows: 10 };
    for (cell, mean) in lattice.block_means(raster, Pattern::Uniform).into_iter().enumerate() {
        let sites = (0..7 * 15).map(|i| [10 + cell % 20 * 7 + i % 7, cell / 20 * 15 + i / 7]);
        assert!((mean - sites.map(|site| spin(&lattice, site)).sum::<i64>() as f32 / 105.0).abs() < 1e-6);
    }
    let close = Raster { window: Window::new(63.0, 65.0, 7.0, 8.0), columns: 6, rows: 2 };
    let expected = (0..12).map(|cell| spin(&lattice, [63 + cell % 6 / 3, 7]) as f32);
    assert_eq!(lattice.block_means(close, Pattern::Uniform), expected.collect::<Vec<_>>());
    let alternating = Lattice::ordered(150, Pattern::Alternating);
    assert!(alternating.block_means(raster, Pattern::Alternating).iter().all(|&mean| mean == 1.0));
}

#[test]
fn the_ladder_integrates_the_exact_energy_within_its_stated_error() {
    for (size, coupling) in [(2, -1.0), (3, 1.0), (8, -1.0), (32, -2.0), (100, -1.0), (300, 1.0), (1024, -1.0)] {
        for beta in [0.0, 0.2, 0.43, 0.44, 0.45, 0.6, 0.88, 2.0, 3.5, 10.0] {
            let model = Ising { size, beta, coupling };
            let ladder = Ladder::new(model);
            assert!(ladder.rungs.iter().any(|rung| rung.beta == beta));
            let energies = ladder.rungs.iter().map(|rung| Ising { beta: rung.beta, ..model }.exact().energy.unwrap());
            let error = ladder.log_z(energies) - model.exact().log_z.unwrap();
            assert!(error.abs() < Ladder::QUADRATURE_ERROR, "{model:?}: {error}");
        }
    }
}
