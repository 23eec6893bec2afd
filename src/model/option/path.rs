//! Price paths, step by step: S(t + 1) = g(S(t), W(t + 1)).

use super::{Contract, Dynamics, Heston, Payoff};
use crate::{math::exp, random::Stream};

/// What one path comes to.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Outcome {
    /// What is compared with the strike: the final price, or for an Asian option the mean price.
    pub level: f64,
    /// The discounted payoff.
    pub value: f64,
    /// A quantity that moves with the payoff, and whose mean is [`Contract::control_mean`].
    pub control: f64,
}

impl Contract {
    /// The outcome of the path that `stream` drives.
    pub fn outcome(&self, stream: Stream) -> Outcome {
        self.outcomes(stream, [1.0])[0]
    }

    /// The outcomes of that path and of its mirror image, in which every W is −W.
    pub fn mirrored_outcomes(&self, stream: Stream) -> [Outcome; 2] {
        self.outcomes(stream, [1.0, -1.0])
    }

    /// The prices along that path and its mirror image, from now to maturity.
    pub fn mirrored_paths(&self, stream: Stream) -> Vec<[f64; 2]> {
        let mut prices = vec![[self.spot; 2]];
        self.walk(stream, [1.0, -1.0], |logs| prices.push(logs.map(|log| self.spot * exp(log))));
        prices
    }

    fn outcomes<const N: usize>(&self, stream: Stream, signs: [f64; N]) -> [Outcome; N] {
        let discount = self.discount();
        let outcome = |level, control| Outcome { level, value: discount * self.pays(level), control };
        if self.payoff != Payoff::Asian {
            let finals = self.walk(stream, signs, |_| ()).map(|log| self.spot * exp(log));
            return finals.map(|level| outcome(level, discount * level));
        }
        let mut totals = [[0.0; 2]; N];
        self.walk(stream, signs, |logs| {
            for ([growths, log_growths], log) in totals.iter_mut().zip(logs) {
                *growths += exp(log);
                *log_growths += log;
            }
        });
        totals.map(|totals| {
            let [growth, log_growth] = totals.map(|total| total / self.periods as f64);
            let control = match self.dynamics {
                Dynamics::Gbm { .. } => self.pays(self.spot * exp(log_growth)),
                Dynamics::Heston(_) => self.spot * growth,
            };
            outcome(self.spot * growth, discount * control)
        })
    }

    /// Takes every step of one path for each sign of the noise. `visit` sees log(S(t) / S(0)) after
    /// each step, and the last is returned.
    #[inline(always)]
    fn walk<const N: usize>(&self, stream: Stream, signs: [f64; N], mut visit: impl FnMut([f64; N])) -> [f64; N] {
        let (mut rng, dt) = (stream.rng(), self.period());
        let mut logs = [0.0; N];
        match self.dynamics {
            Dynamics::Gbm { volatility } => {
                let (drift, scale) = ((self.rate - 0.5 * volatility * volatility) * dt, volatility * dt.sqrt());
                for _ in 0..self.periods {
                    let shock = scale * rng.normal();
                    logs.iter_mut().zip(signs).for_each(|(log, sign)| *log += drift + sign * shock);
                    visit(logs);
                }
            }
            // Euler's scheme with full truncation: a variance that has gone negative acts as zero.
            Dynamics::Heston(Heston { v0, kappa, theta, xi, rho }) => {
                let (root_dt, apart) = (dt.sqrt(), (1.0 - rho * rho).sqrt());
                let mut variances = [v0; N];
                for _ in 0..self.periods {
                    let shock = root_dt * rng.normal();
                    let variance_shock = xi * (rho * shock + apart * root_dt * rng.normal());
                    for ((log, variance), sign) in logs.iter_mut().zip(&mut variances).zip(signs) {
                        let acting = if *variance > 0.0 { *variance } else { 0.0 };
                        *log += (self.rate - 0.5 * acting) * dt + acting.sqrt() * (sign * shock);
                        *variance = *variance + kappa * dt * (theta - acting) + acting.sqrt() * (sign * variance_shock);
                    }
                    visit(logs);
                }
            }
        }
        logs
    }
}
