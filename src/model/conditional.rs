//! The law of one coordinate given the other, for any density on the plane.

use std::sync::LazyLock;

use crate::{
    geometry::{Interval, Xy},
    math::{cosh, exp, sinh},
    target::Density,
};

/// Offsets from a point, in widths of the picture, each with the length that it stands for.
///
/// They are spaced as sinh t, so a law is resolved whether it is 10⁻⁵ of the picture wide or 100 pictures.
static NODES: LazyLock<Vec<Xy>> =
    LazyLock::new(|| Interval::around(0.0, 19.0).centres(8192).map(|t| [2e-5 * sinh(t), 2e-5 * cosh(t)]).collect());
const NODE_SPACING: f64 = 38.0 / 8192.0;
/// So many nodes at each end are the far tail, beyond 100 widths.
const TAIL: usize = 600;

/// A density along one line parallel to an axis.
#[derive(Clone, Debug)]
pub struct Conditional {
    /// Its mean and variance, unless its tails are too heavy for them to be found.
    pub moments: Option<Xy>,
    /// The density across the picture, as `[place, density]`; empty where it cannot be normalised.
    pub curve: Vec<Xy>,
}

impl Conditional {
    /// The law of coordinate `axis` on the line `through` a point, which should be a likely one on that line.
    pub fn along(density: &dyn Density, axis: usize, through: Xy, shown: Interval) -> Self {
        let log_f = |place: f64| {
            let [x, y] = if axis == 0 { [place, through[1]] } else { [through[0], place] };
            Some(density.log_density_xy(x, y)).filter(|log_f| log_f.is_finite()).unwrap_or(f64::NEG_INFINITY)
        };
        let logs: Vec<f64> = NODES.iter().map(|[offset, _]| log_f(through[axis] + offset * shown.width())).collect();
        let top = logs.iter().copied().fold(f64::NEG_INFINITY, f64::max);
        let sums = |nodes: std::ops::Range<usize>| {
            let weighty = nodes.filter(|&node| logs[node] > top - 100.0);
            weighty.fold([0.0; 3], |[mass, first, second], node| {
                let [offset, length] = NODES[node].map(|size| size * shown.width());
                let weight = length * NODE_SPACING * exp(logs[node] - top);
                [mass + weight, first + weight * offset, second + weight * offset * offset]
            })
        };
        let [all, left, right] = [0..logs.len(), 0..TAIL, logs.len() - TAIL..logs.len()].map(sums);
        let settles = |power: usize| left[power] + right[power] < 1e-3 * all[power];
        let shift = all[1] / all[0];
        let moments = settles(2).then(|| [through[axis] + shift, all[2] / all[0] - shift * shift]);
        // Points of its own across the bulk keep a narrow law from slipping between the evenly spaced ones.
        let bulk = moments.map(|[mean, variance]| Interval::around(mean, 4.0 * variance.sqrt()).points(41));
        let mut places: Vec<f64> = shown.points(161).chain(bulk.into_iter().flatten()).collect();
        places.retain(|&place| settles(0) && shown.contains(place));
        places.sort_by(f64::total_cmp);
        Self { moments, curve: places.into_iter().map(|place| [place, exp(log_f(place) - top) / all[0]]).collect() }
    }

    /// The greatest height of the curve.
    pub fn peak(&self) -> f64 {
        self.curve.iter().map(|[_, height]| *height).fold(0.0, f64::max)
    }
}

#[cfg(test)]
mod tests {
    use statrs::distribution::{Continuous, ContinuousCDF, Normal};

    use super::*;
    use crate::{model::marginal::Bell, target::Target};

    fn along(target: &Target, axis: usize, through: Xy) -> Conditional {
        Conditional::along(&*target.density(), axis, through, target.window().side(axis))
    }

    #[test]
    fn on_gelman_meng_it_is_the_lectures_bell() {
        let target = Target::named("gelman-meng").unwrap();
        for (axis, through) in [(0, [3.0, 0.4]), (0, [0.2, 5.0]), (1, [4.0, 0.3]), (1, [-0.5, 2.0])] {
            let (law, bell) = (along(&target, axis, through), Bell::given(through[1 - axis]));
            let [mean, variance] = law.moments.unwrap();
            assert!((mean - bell.mean).abs() < 1e-9 && (variance - bell.variance).abs() < 1e-9);
            assert!(law.curve.iter().all(|&[at, height]| (height - bell.log_density(at).exp()).abs() < 1e-9));
        }
    }

    #[test]
    fn on_meng_x_has_the_mean_of_two_truncated_normals() {
        let (y, normal) = (2.6, Normal::standard());
        let (right, left) = (4.0 - 0.5 * y * y, 4.0 + 0.5 * y * y);
        let masses = [normal.cdf(right) / normal.pdf(right), normal.cdf(-left) / normal.pdf(left)];
        let exact = (right * masses[0] + left * masses[1]) / (masses[0] + masses[1]);
        let [mean, _] = along(&Target::named("meng").unwrap(), 0, [1.0, y]).moments.unwrap();
        assert!((mean - exact).abs() < 1e-4, "{mean} against {exact}");
    }

    #[test]
    fn a_cauchy_law_has_a_curve_but_no_moments() {
        let target = Target::from_density("exp(-y^2) / (1 + x^2)".parse().unwrap()).unwrap();
        let law = along(&target, 0, [0.3, 0.0]);
        assert_eq!(law.moments, None);
        assert!((law.peak() - std::f64::consts::FRAC_1_PI).abs() < 0.01, "{}", law.peak());
    }
}
