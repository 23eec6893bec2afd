use super::*;
use crate::geometry::{Raster, Window, Xy, xy};
use crate::random::Stream;

fn targets() -> impl Iterator<Item = Target> {
    CATALOGUE.iter().map(Entry::target).chain([Target::named("normal:rho=-0.999").unwrap()])
}

/// log Z, the means, the variances and the covariance.
fn flatten(moments: &crate::target::answers::Moments) -> [f64; 6] {
    let [[xx, xy], [_, yy]] = moments.covariance.unwrap();
    [moments.log_z.unwrap(), moments.mean[0].unwrap(), moments.mean[1].unwrap(), xx, yy, xy]
}

#[track_caller]
fn assert_close<const N: usize>(name: &str, found: [f64; N], expected: [f64; N], tolerance: f64) {
    let close = found.iter().zip(expected).all(|(a, b)| (a - b).abs() <= tolerance * b.abs().max(1.0));
    assert!(close, "{name}: {found:?} is not {expected:?}");
}

#[test]
fn mengs_targets_match_independent_quadrature() {
    let meng = [10.931137523593, 3.213166336944, 1.116050310257, 1.753877788601, 0.669933645395, -0.70974918782];
    let gelman = [9.914246263362, 1.859965725599, 1.859965725599, 2.775137733885, 2.775137733885, -2.327892369175];
    for (name, moments, below_one) in [("meng", meng, 0.073196319781), ("gelman-meng", gelman, 0.454822698977)] {
        let target = Target::named(name).unwrap();
        assert_close(name, flatten(target.moments().unwrap()), moments, 1e-9);
        assert_close(name, [target.expectation(&|[x, _]| f64::from(x < 1.0)).unwrap()], [below_one], 1e-9);
    }
    assert_close("mode", Target::named("meng").unwrap().modes()[0], [3.626198, 0.864641], 1e-6);
}

#[test]
fn closed_forms_agree_with_quadrature() {
    for target in targets() {
        assert_close(
            target.name(),
            flatten(&target.quadrature().unwrap().moments().0),
            flatten(target.moments().unwrap()),
            1e-8,
        );
    }
}

#[test]
fn gradients_match_differences_and_modes_are_summits() {
    let mut rng = Stream::new(1).rng();
    for target in targets() {
        let (density, mut at, mut gradient) = (target.density(), xy(target.start()), [0.0; 2]);
        assert!(target.window().contains(at));
        for _ in 0..20 {
            assert_eq!(density.gradient(&at, &mut gradient), density.log_density(&at));
            let rise = |[dx, dy]: Xy| target.height([at[0] + dx, at[1] + dy]) - target.height([at[0] - dx, at[1] - dy]);
            assert_close(target.name(), gradient, [rise([1e-6, 0.0]) / 2e-6, rise([0.0, 1e-6]) / 2e-6], 1e-6);
            density.draw(&mut rng, &mut at).unwrap();
        }
        assert!(target.modes().is_sorted_by(|a, b| target.height(*a) >= target.height(*b) - 1e-12));
        for &[x, y] in target.modes() {
            let around = [[x + 1e-5, y], [x - 1e-5, y], [x, y + 1e-5], [x, y - 1e-5]];
            assert!(around.iter().all(|&near| target.height(near) <= target.height([x, y])), "{target:?}");
        }
    }
}

/// Whether Pearson's χ² is within five deviations of its mean. Cells that expect few draws are pooled.
fn fits(counts: &[f64], masses: &[f64], draws: f64) -> bool {
    let mut cells: Vec<Xy> = counts.iter().zip(masses).map(|(&count, mass)| [count, mass * draws]).collect();
    cells.retain(|cell| cell[1] >= 20.0);
    let rest = [0, 1].map(|k| draws - cells.iter().map(|cell| cell[k]).sum::<f64>());
    let statistic: f64 = cells.iter().chain([&rest]).map(|[seen, due]| (seen - due).powi(2) / due.max(20.0)).sum();
    statistic < cells.len() as f64 + 5.0 * (2.0 * cells.len() as f64).sqrt()
}

#[test]
fn exact_draws_follow_the_density_before_and_after_a_gibbs_update() {
    const DRAWS: usize = 200_000;
    let mut rng = Stream::new(2).rng();
    for target in CATALOGUE.iter().map(Entry::target) {
        // The funnel's neck is too fine for the cell masses, so it is left to the pooled cell.
        let window = if target.name() == "funnel" { Window::new(-6.0, 6.0, -4.0, 8.0) } else { target.window() };
        let masses = target.cell_masses(Raster { window, columns: 12, rows: 12 }).unwrap();
        let density = target.density();
        for update in [None, Some(0), Some(1)] {
            let (mut counts, mut at) = ([0.0; 144], [0.0; 2]);
            for _ in 0..DRAWS {
                density.draw(&mut rng, &mut at).unwrap();
                if let Some(axis) = update {
                    at[axis] = density.draw_conditional(axis, &at, &mut rng).unwrap_or(at[axis]);
                }
                if window.contains(at) {
                    let [column, row] = [0, 1].map(|axis| (window.side(axis).fraction(at[axis]) * 12.0) as usize);
                    counts[row * 12 + column] += 1.0;
                }
            }
            assert!(fits(&counts, &masses, DRAWS as f64), "{target:?} after updating {update:?}");
        }
    }
}

#[test]
fn mengs_kinked_conditional_holds_far_into_the_tails() {
    let (density, mut rng) = (Target::named("meng").unwrap().density(), Stream::new(3).rng());
    for y in [2.8, 2.9, 4.0, 1000.0_f64] {
        let span = Interval::around(0.0, (40.0 / (y * y)).max(1e-9));
        let weights: Vec<f64> =
            span.centres(4000).map(|x| (-0.5 * (x * x + x.abs() * y * y) + 4.0 * x).exp()).collect();
        let total: f64 = weights.iter().sum();
        let masses: Vec<f64> = weights.chunks(100).map(|chunk| chunk.iter().sum::<f64>() / total).collect();
        let mut counts = [0.0; 40];
        for _ in 0..100_000 {
            let x = density.draw_conditional(0, &[0.0, y], &mut rng).unwrap();
            counts[((span.fraction(x) * 40.0) as usize).min(39)] += 1.0;
        }
        assert!(fits(&counts, &masses, 1e5), "y = {y}");
    }
}

#[test]
fn marginals_and_map_count_the_mass_outside_the_window() {
    let target = Target::named("normal:rho=0").unwrap();
    for &[x, density] in &*target.marginal(0, Interval::new(0.0, 1.0)) {
        assert_close("marginal", [density], [(-0.5 * x * x).exp() / std::f64::consts::TAU.sqrt()], 1e-9);
    }
    let map = target.density_map(Window::new(0.0, 3.0, 0.0, 1.0)).unwrap();
    for ([x, y], value) in map.raster.centres().zip(map.values.iter().copied()) {
        assert_close("map", [value.into()], [(-0.5 * (x * x + y * y)).exp()], 0.02);
    }
}

#[test]
fn bad_names_say_how_to_mend_them() {
    let message = |name| Target::named(name).unwrap_err().to_string();
    assert!(message("bananna").contains("did you mean 'banana'?"));
    assert!(message("normal:r=0.5").contains("rho"));
    assert!(message("donut:rho=0.5").contains("has no options"));
    assert_eq!(message("multimodal:apart=9"), "apart must be a number from 1 to 4, as in apart=2");
    for name in ["normal:rho=1", "normal:rho=NaN", "normal:rho"] {
        assert_eq!(message(name), "rho must be a number from -0.9999 to 0.9999, as in rho=0.5");
    }
}
