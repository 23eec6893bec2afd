//! Thermodynamic integration: d log Z / dβ = −E\[U\], and log Z is log 2 a site at β = 0.

use std::f64::consts::{LN_2, PI};

use super::Ising;
use crate::math::cos;

/// Gaps between the rungs of one piece of the integral.
const GAPS: usize = 20;
/// Rungs past the model's own β, which only complete the picture.
const EXTRA: usize = 8;

/// One temperature of the ladder.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rung {
    /// Its inverse temperature.
    pub beta: f64,
    /// Its weight in the integral of the energy.
    pub weight: f64,
}

/// Temperatures from β = 0 upwards, at which the mean energy gives log Z.
#[derive(Clone, Debug, PartialEq)]
pub struct Ladder {
    /// The rungs, in order of β. One is at the model's own.
    pub rungs: Vec<Rung>,
}

impl Ladder {
    /// A bound on the error in log Z a site that the finite number of rungs leaves.
    pub const QUADRATURE_ERROR: f64 = 3e-6;

    /// The ladder for log Z of `model`.
    ///
    /// The energy is steepest at the critical point, so the integral is cut there, and each piece
    /// takes the Clenshaw–Curtis rule, whose nodes crowd towards its ends.
    pub fn new(model: Ising) -> Self {
        let critical = model.critical_beta();
        let cuts = [critical, 2.0 * critical, 8.0 * critical].into_iter().filter(|&cut| cut < model.beta);
        let mut rungs = vec![Rung { beta: 0.0, weight: 0.0 }];
        for end in cuts.chain((model.beta > 0.0).then_some(model.beta)) {
            let first = rungs.len() - 1;
            let width = end - rungs[first].beta;
            rungs[first].weight += width * clenshaw_curtis(0);
            rungs.extend((1..=GAPS).map(|node| Rung {
                beta: end - width * 0.5 * (1.0 + cos(PI * node as f64 / GAPS as f64)),
                weight: width * clenshaw_curtis(node),
            }));
        }
        let beyond = 1.8 * critical - model.beta;
        if beyond > 0.0 {
            let beta = |rung: usize| model.beta + beyond * rung as f64 / EXTRA as f64;
            rungs.extend((1..=EXTRA).map(|rung| Rung { beta: beta(rung), weight: 0.0 }));
        }
        Self { rungs }
    }

    /// log Z a site, from the energy a site at each rung.
    pub fn log_z(&self, energies: impl IntoIterator<Item = f64>) -> f64 {
        LN_2 - self.rungs.iter().zip(energies).map(|(rung, energy)| rung.weight * energy).sum::<f64>()
    }
}

/// The weight of a node, for an interval of width 1.
fn clenshaw_curtis(node: usize) -> f64 {
    let halved_at_ends = |index: usize, last: usize| if index == 0 || index == last { 1.0 } else { 2.0 };
    let term = |k: usize| {
        halved_at_ends(k, GAPS / 2) * cos(2.0 * PI * (k * node) as f64 / GAPS as f64) / (1.0 - 4.0 * (k * k) as f64)
    };
    halved_at_ends(node, GAPS) * (0..=GAPS / 2).map(term).sum::<f64>() / (2 * GAPS) as f64
}
