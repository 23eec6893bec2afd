//! The posterior mode and the maximum likelihood estimate, by Newton's method.

use nalgebra::{DMatrix, DVector};

use super::design::Design;
use crate::math::powi;

const ITERATIONS: usize = 100;
/// A change of log-odds too small to matter.
const SETTLED: f64 = 1e-7;

/// Why there is no maximum likelihood estimate.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum NoMle {
    /// Some direction raises the likelihood for ever (Albert and Anderson 1984).
    #[error("the data are separated, so the MLE does not exist; the posterior does, because the prior is proper")]
    Separated,
    /// Some direction leaves the likelihood unchanged.
    #[error("the predictors are collinear, so the MLE is not unique; only the prior tells their coefficients apart")]
    Collinear,
    /// Newton's method ran out of precision.
    #[error("the MLE was not found: the data are separated, or very nearly")]
    NotFound,
}

/// The log-likelihood, less ½ `precision` |θ|².
struct Objective<'a> {
    design: &'a Design,
    precision: f64,
}

impl Objective<'_> {
    fn value(&self, at: &DVector<f64>) -> f64 {
        self.design.log_likelihood(at.as_slice(), None) - 0.5 * self.precision * at.norm_squared()
    }

    /// The lower Cholesky factor of the curvature.
    fn curvature(&self, at: &DVector<f64>) -> Option<DMatrix<f64>> {
        let mut curvature = self.design.information(at.as_slice());
        // With a prior, a trace more keeps rounding from spoiling the factor when columns are collinear.
        let guard = if self.precision > 0.0 { 1.0 + 1e-13 } else { 1.0 };
        curvature.set_diagonal(&(curvature.diagonal() * guard).add_scalar(self.precision));
        Some(curvature.cholesky()?.unpack())
    }

    /// Takes one step, halved until it climbs, and returns the full step.
    fn climb(&self, at: &mut DVector<f64>) -> Option<DVector<f64>> {
        let mut gradient = &*at * -self.precision;
        let log_likelihood = self.design.log_likelihood(at.as_slice(), Some(gradient.as_mut_slice()));
        let height = log_likelihood - 0.5 * self.precision * at.norm_squared();
        let factor = self.curvature(at)?;
        let step = factor.tr_solve_lower_triangular(&factor.solve_lower_triangular(&gradient)?)?;
        let rounding = 1e-11 * (1.0 + height.abs());
        let mut trials = (0..40).map(|halvings| &*at + &step * powi(0.5, halvings));
        *at = trials.find(|trial| self.value(trial) >= height - rounding)?;
        Some(step)
    }
}

/// The posterior mode, and a lower triangular square root of the inverse curvature there.
///
/// Whatever these are, sampling in the coordinates that they define is exact: a poor fit only slows it.
pub fn laplace(design: &Design, prior_sd: f64) -> (DVector<f64>, DMatrix<f64>) {
    let objective = Objective { design, precision: powi(prior_sd, -2) };
    let mut mode = DVector::zeros(design.dimension());
    for _ in 0..ITERATIONS {
        if objective.climb(&mut mode).is_none_or(|step| design.movement(step.as_slice()).0 < SETTLED) {
            break;
        }
    }
    let identity = DMatrix::identity(mode.len(), mode.len());
    let root = objective.curvature(&mode).and_then(|factor| factor.tr_solve_lower_triangular(&identity));
    // Turning it lower triangular makes the first two coefficients depend on the first two coordinates alone.
    (mode, root.map_or(identity, |upper| upper.transpose().qr().r().transpose()))
}

/// The maximum likelihood estimate, in standard coefficients.
pub fn maximum_likelihood(design: &Design) -> Result<DVector<f64>, NoMle> {
    let objective = Objective { design, precision: 0.0 };
    let mut estimate = DVector::zeros(design.dimension());
    let pivots = objective.curvature(&estimate).ok_or(NoMle::Collinear)?.diagonal();
    if pivots.min() < 1e-6 * pivots.max() {
        return Err(NoMle::Collinear);
    }
    for _ in 0..ITERATIONS {
        let step = objective.climb(&mut estimate).ok_or(NoMle::NotFound)?;
        let (any, against) = design.movement(step.as_slice());
        if any < SETTLED {
            return Ok(estimate);
        }
        // A direction that moves no row against its outcome proves separation, and Newton's steps approach one.
        if against <= 1e-8 * any || design.movement(estimate.as_slice()).1 == 0.0 {
            return Err(NoMle::Separated);
        }
    }
    Err(NoMle::NotFound)
}
