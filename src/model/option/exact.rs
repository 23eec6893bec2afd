//! Prices known without simulation.

use super::{Contract, Dynamics, NoPrice, Payoff, heston::Integral};
use crate::{
    math::{exp, ln, log10, pow},
    stats::Normal,
};

/// Below this, a float begins to lose its digits.
const SMALLEST: f64 = 1e-290;

impl Contract {
    /// The price in continuous time, to six significant digits or more.
    pub fn exact_price(&self) -> Result<f64, NoPrice> {
        let (mean, strike, spread) = (self.spot / self.discount(), self.strike, self.spread());
        let is_put = self.payoff == Payoff::Put;
        let expected = match self.dynamics {
            _ if self.payoff == Payoff::Asian => Err(NoPrice::NoClosedForm),
            Dynamics::Heston(heston) => {
                Integral { heston, maturity: self.maturity, mean, strike, is_put }.mean_payoff()
            }
            Dynamics::Gbm { .. } => {
                // A put is a call with the two prices exchanged, which keeps a tiny price accurate.
                let expected = if is_put { black(strike, mean, spread) } else { black(mean, strike, spread) };
                if expected < SMALLEST && spread > 0.0 { Err(NoPrice::Below(SMALLEST)) } else { Ok(expected) }
            }
        };
        expected.map(|expected| self.discount() * expected).map_err(|reason| match reason {
            NoPrice::Below(bound) => NoPrice::Below(pow(10.0, log10(self.discount() * bound).ceil())),
            _ => reason,
        })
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
        known.then_some(move |level: f64| Normal { mean: centre, sd: spread }.density(ln(level)) / level)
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
