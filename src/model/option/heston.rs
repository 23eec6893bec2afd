//! Heston's price, by Fourier integrals along a line Re z = a of the moments E (S / E S)ᶻ.

use std::f64::consts::PI;

use nalgebra::{Complex, ComplexField};

use super::{Heston, NoPrice};
use crate::math::{atan2, exp, ln, powi};

/// The spacing of the trapezoid rule at a = ½. The integrand is analytic within ½ of that line, so the
/// rule's error is of order exp(−π / spacing).
const SPACING: f64 = 0.1;
/// The terms allowed before an integral is given up.
const MOST_TERMS: u32 = 300_000;
/// More than the error of the integral at a = ½, as a share of the greater of the mean and the strike.
const PRECISION: f64 = 1e-10;

/// A call or a put on a final price S under Heston's model.
pub(super) struct Integral {
    pub heston: Heston,
    pub maturity: f64,
    /// E S.
    pub mean: f64,
    pub strike: f64,
    pub is_put: bool,
}

impl Integral {
    /// The mean payoff, by Lewis's (2001) integral. That is a difference of large terms, so a small price is taken
    /// along another line.
    pub fn mean_payoff(&self) -> Result<f64, NoPrice> {
        let least = 1e-11 * (self.mean * self.strike).sqrt();
        let payoff = if self.is_put { self.strike } else { self.mean }
            + self.along(0.5, SPACING, 1.0, least).ok_or(NoPrice::Unsettled)?;
        let error = PRECISION * self.mean.max(self.strike);
        if payoff > 1e6 * error {
            return Ok(payoff);
        }
        self.through_the_saddle().unwrap_or(Err(NoPrice::Below(payoff.max(0.0) + error)))
    }

    /// Beyond the pole at 1 for a call, or at 0 for a put, the integral is the payoff itself. Where the integrand
    /// is least it hardly oscillates, so nothing cancels (Lord and Kahl 2007).
    fn through_the_saddle(&self) -> Option<Result<f64, NoPrice>> {
        let line = |distance: f64| if self.is_put { -distance } else { 1.0 + distance };
        // The line must lie between the pole and the first moment that is infinite.
        let (mut room, mut beyond) = (0.0_f64, 1e6);
        for _ in 0..60 {
            let middle = room.midpoint(beyond);
            *(if self.explosion(line(middle)) > self.maturity { &mut room } else { &mut beyond }) = middle;
        }
        let size = |a: f64| self.term(Complex::new(a, 1e-9)).modulus();
        let distances = (-300..=120).map(|step| room / (1.0 + exp(-f64::from(step) / 20.0)));
        let distance = distances
            .filter(|&distance| size(line(distance)).is_finite())
            .min_by(|&one, &other| size(line(one)).total_cmp(&size(line(other))))?;
        let a = line(distance);
        if size(a) < 1e-280 {
            return Some(Err(NoPrice::Below(1e-250)));
        }
        // The nearest singularity is `width` away, and the spacing is halved until it no longer matters.
        let width = distance.min(room - distance);
        let at = |halvings: i32| self.along(a, width * powi(0.5, halvings), width, 1e-11 * size(a));
        let mut coarse = at(0)?;
        for halvings in 1..8 {
            let fine = at(halvings)?;
            if (fine - coarse).abs() < 1e-8 * fine && fine > 1e-3 * width * size(a) {
                return Some(Ok(fine));
            }
            coarse = fine;
        }
        None
    }

    /// The integral along Re z = `a`, as far as the terms, counted by how many `width`s out they lie, exceed `least`.
    fn along(&self, a: f64, spacing: f64, width: f64, least: f64) -> Option<f64> {
        let mut sum = 0.0;
        for step in 0..MOST_TERMS {
            let u = spacing * (f64::from(step) + 0.5);
            let term = self.term(Complex::new(a, u));
            sum += term.re;
            if term.modulus() * (1.0 + u / width) < least {
                return Some(spacing * sum / PI).filter(|integral| integral.is_finite());
            }
        }
        None
    }

    fn term(&self, z: Complex<f64>) -> Complex<f64> {
        self.strike * ComplexField::exp(self.log_moment(z) + z * ln(self.mean / self.strike)) / (z * (z - 1.0))
    }

    /// log E (S / E S)ᶻ.
    ///
    /// It takes the root that keeps the logarithm on one branch, and never divides by ξ, which may be 0.
    fn log_moment(&self, z: Complex<f64>) -> Complex<f64> {
        let Heston { v0, kappa, theta, xi, rho } = self.heston;
        let (square, b) = (z * (1.0 - z), kappa - rho * xi * z);
        let d = ComplexField::sqrt(b * b + xi * xi * square);
        let root = -square / (b + d);
        let faded = 1.0 - ComplexField::exp(-d * self.maturity);
        let reach = root * faded / (2.0 * d);
        let w = xi * xi * reach;
        let log_ratio = if w.norm_sqr() < 1e-10 { 1.0 - w / 2.0 + w * w / 3.0 } else { ComplexField::ln(1.0 + w) / w };
        kappa * theta * (root * self.maturity - 2.0 * reach * log_ratio) - v0 * square * faded / (2.0 * d * (1.0 + w))
    }

    /// The maturity from which the moment of order `a`, outside [0, 1], is infinite (Andersen and Piterbarg 2007).
    fn explosion(&self, a: f64) -> f64 {
        let Heston { kappa, xi, rho, .. } = self.heston;
        let growth = rho * xi * a - kappa;
        let discriminant = growth * growth - xi * xi * a * (a - 1.0);
        let root = discriminant.abs().sqrt();
        match (discriminant < 0.0, growth > 0.0) {
            (true, _) => 2.0 * atan2(root, growth) / root,
            (false, true) => ln((growth + root) / (growth - root)) / root,
            (false, false) => f64::INFINITY,
        }
    }
}
