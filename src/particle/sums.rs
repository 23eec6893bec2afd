//! Weighted sums, and the estimates that independent sets of them give.

use super::{Weighted, journey::Journey};
use crate::{
    geometry::Xy,
    math::{ln, square},
    stats::{Doubt, Estimate},
};

/// With fewer effective particles than this, or effective teams, an interval covers too seldom.
const TRUSTED_PARTICLES: f64 = 100.0;
const TRUSTED_TEAMS: f64 = 5.0;
/// Lower than a chain's threshold, since ten teams measure an ESS only roughly.
const TRUSTED_ESS: f64 = 50.0;

/// Σw, Σw², and Σw·d and Σw·d² for each coordinate's distance d from the journey's centre.
#[derive(Clone, Copy, Default)]
pub struct Sums {
    mass: f64,
    squares: f64,
    first: Xy,
    second: Xy,
}

impl Sums {
    pub fn mass(&self) -> f64 {
        self.mass
    }

    /// With some more points.
    pub fn with(mut self, journey: &Journey, points: impl IntoIterator<Item = Weighted>) -> Self {
        for (at, weight) in points {
            self.mass += weight;
            self.squares += weight * weight;
            for axis in [0, 1] {
                let distance = at[axis] - journey.centre[axis];
                self.first[axis] += weight * distance;
                self.second[axis] += weight * distance * distance;
            }
        }
        self
    }

    /// With every weight multiplied by `factor`.
    pub fn scaled(self, factor: f64) -> Self {
        let [first, second] = [self.first, self.second].map(|sums| sums.map(|sum| factor * sum));
        Self { mass: factor * self.mass, squares: factor * factor * self.squares, first, second }
    }
}

fn total(teams: &[Sums], part: impl Fn(&Sums) -> f64) -> f64 {
    teams.iter().map(part).sum()
}

/// The weighted mean of a coordinate, each team counting by its mass.
pub fn mean(teams: &[Sums], axis: usize, centre: f64) -> Estimate {
    let mass = total(teams, Sums::mass);
    let offset = total(teams, |team| team.first[axis]) / mass;
    let variance = total(teams, |team| team.second[axis]) / mass - offset * offset;
    let estimate = judged(teams, centre + offset, |team| (team.first[axis] - offset * team.mass) / mass);
    let estimate = Estimate { ess: estimate.se.map(|se| variance / (se * se)), ..estimate };
    // Even weights are no safeguard against one remote particle with many descendants.
    match estimate.ess {
        Some(ess) if ess < TRUSTED_ESS => estimate.doubted(Doubt::FewEffective(ess)),
        _ => estimate,
    }
}

/// The log of the teams' average mass, plus `level`.
pub fn log_mass(teams: &[Sums], level: f64) -> Estimate {
    let (mass, count) = (total(teams, Sums::mass), teams.len() as f64);
    judged(teams, ln(mass / count) + level, |team| team.mass / mass - count.recip())
}

/// A value with an interval by the delta method, from each team's `pull` on it.
fn judged(teams: &[Sums], value: f64, pull: impl Fn(&Sums) -> f64) -> Estimate {
    let (mass, count) = (total(teams, Sums::mass), teams.len() as f64);
    if mass == 0.0 {
        return Estimate::missing(Doubt::NoDraws);
    } else if !value.is_finite() {
        return Estimate::missing(Doubt::NotFinite);
    }
    let se = (total(teams, |team| square(pull(team))) * count / (count - 1.0)).sqrt();
    let effective = |squares: f64| mass * mass / squares;
    let is_sound = effective(total(teams, |team| team.squares)) >= TRUSTED_PARTICLES
        && effective(total(teams, |team| team.mass * team.mass)) >= TRUSTED_TEAMS;
    let estimate = if se > 1e-12 * value.abs() {
        Estimate { ess: None, ..Estimate::mean(value, se, count) }
    } else {
        Estimate::point(value)
    };
    if is_sound { estimate } else { estimate.doubted(Doubt::UnevenWeights) }
}
