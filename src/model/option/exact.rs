//! Prices known without simulation.

use std::f64::consts::PI;

use nalgebra::{Complex, ComplexField};

use super::{Contract, Dynamics, Heston, Payoff};
use crate::{
    math::{self, cos, exp, ln},
    stats::Normal,
};

/// The spacing of the trapezoid rule. The integrand is analytic within ½ of the real line, so the
/// rule's error is of order exp(−π / spacing).
const SPACING: f64 = 0.1;
/// The terms allowed before the integral is given up.
const MOST_TERMS: u32 = 300_000;

impl Contract {
    /// The price in continuous time. An Asian option has no closed form, and Heston's integral may
    /// fail to settle when the variance is all but zero.
    pub fn exact_price(&self) -> Option<f64> {
        let forward = self.spot / self.discount();
        let call = || match self.dynamics {
            Dynamics::Gbm { .. } => Some(black(forward, self.strike, self.spread())),
            Dynamics::Heston(heston) => lewis(forward, self.strike, self.maturity, heston),
        };
        let expected = match (self.payoff, self.dynamics) {
            (Payoff::Call, _) => call()?,
            // A put is a call with the two prices exchanged, which keeps a tiny price accurate.
            (Payoff::Put, Dynamics::Gbm { .. }) => black(self.strike, forward, self.spread()),
            (Payoff::Put, Dynamics::Heston(_)) => call()? - forward + self.strike,
            (Payoff::Asian, _) => return None,
        };
        Some(self.discount() * expected.max(0.0))
    }

    /// The exact mean of [`super::Outcome::control`], at any number of periods.
    ///
    /// The control is the discounted final price, whose mean is the price now. For an Asian option
    /// it is the same option on the geometric mean, which is log-normal; or, under Heston's model,
    /// the discounted mean price.
    pub fn control_mean(&self) -> f64 {
        let (n, dt) = (self.periods as f64, self.period());
        match (self.payoff, self.dynamics) {
            (Payoff::Call | Payoff::Put, _) => self.spot,
            (Payoff::Asian, Dynamics::Gbm { volatility }) => {
                let mean = (self.rate - 0.5 * volatility * volatility) * dt * (n + 1.0) / 2.0;
                let variance = volatility * volatility * dt * (n + 1.0) * (2.0 * n + 1.0) / (6.0 * n);
                self.discount() * black(self.spot * exp(mean + 0.5 * variance), self.strike, variance.sqrt())
            }
            (Payoff::Asian, Dynamics::Heston(_)) => {
                let growth: f64 = (1..=self.periods).map(|period| exp(self.rate * dt * period as f64)).sum();
                self.discount() * self.spot * growth / n
            }
        }
    }

    /// The density of the final price at `level`, where it is log-normal and decides the payoff.
    pub fn exact_density(&self) -> Option<impl Fn(f64) -> f64> {
        let spread = self.spread();
        let centre = ln(self.spot) + self.rate * self.maturity - 0.5 * spread * spread;
        let known = matches!(self.dynamics, Dynamics::Gbm { .. }) && self.payoff != Payoff::Asian && spread > 0.0;
        known.then_some(move |level: f64| {
            exp(-0.5 * math::square((ln(level) - centre) / spread)) / (level * spread * (2.0 * PI).sqrt())
        })
    }
}

/// E max(S − K, 0), where S is log-normal with this mean and its log has this deviation.
fn black(mean: f64, strike: f64, spread: f64) -> f64 {
    if spread == 0.0 {
        return (mean - strike).max(0.0);
    }
    let below = |z| Normal::STANDARD.below(z);
    let d = ln(mean / strike) / spread + 0.5 * spread;
    mean * below(d) - strike * below(d - spread)
}

/// E max(S − K, 0) under Heston's model, by Lewis's (2001) single Fourier integral.
fn lewis(mean: f64, strike: f64, maturity: f64, heston: Heston) -> Option<f64> {
    let moneyness = ln(mean / strike);
    let mut sum = 0.0;
    for term in 0..MOST_TERMS {
        let u = SPACING * (f64::from(term) + 0.5);
        let exponent = log_characteristic(u, maturity, heston) + Complex::new(0.0, u * moneyness);
        let size = exp(exponent.re) / (u * u + 0.25);
        sum += size * cos(exponent.im);
        if size * (1.0 + u) < 1e-11 {
            return Some(mean - (mean * strike).sqrt() * SPACING * sum / PI).filter(|price| price.is_finite());
        }
    }
    None
}

/// The log of the characteristic function of log(S / E S), at u − i/2.
///
/// It takes the root that keeps the logarithm on one branch, and never divides by ξ, which may be 0.
fn log_characteristic(u: f64, maturity: f64, Heston { v0, kappa, theta, xi, rho }: Heston) -> Complex<f64> {
    let square = u * u + 0.25;
    let b = Complex::new(kappa - 0.5 * rho * xi, -rho * xi * u);
    let d = ComplexField::sqrt(b * b + xi * xi * square);
    let root = -square / (b + d);
    let faded = 1.0 - ComplexField::exp(-d * maturity);
    let reach = root * faded / (2.0 * d);
    let z = xi * xi * reach;
    let log_ratio = if z.norm_sqr() < 1e-10 { 1.0 - z / 2.0 + z * z / 3.0 } else { ComplexField::ln(1.0 + z) / z };
    kappa * theta * (root * maturity - 2.0 * reach * log_ratio) - v0 * square * faded / (2.0 * d * (1.0 + z))
}
