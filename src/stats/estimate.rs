//! An estimate, its 95% interval, and any reason to doubt them.

use indexmap::IndexMap;
use serde::Serialize;

use super::{Z_95, posterior::Undefined};
use crate::geometry::Interval;
use crate::math::student_quantile;

/// Below this effective sample size, an interval covers too seldom to be trusted.
pub const TRUSTED_ESS: f64 = 200.0;
/// Correlated draws need this many (Vehtari et al. 2021): their ESS is itself rough, and a run that passes a
/// lower mark by luck is one whose interval is too narrow.
pub const TRUSTED_CHAIN_ESS: f64 = 400.0;
/// Cochran's rule: the interval for a mean needs this many draws for each unit of their squared skewness.
pub const DRAWS_PER_SQUARED_SKEWNESS: f64 = 25.0;
/// Above this R-hat, chains disagree (Vehtari et al. 2021).
pub const TRUSTED_RHAT: f64 = 1.01;

/// Why an estimate is missing, or should not be believed.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Doubt {
    /// Nothing has been drawn, or all is burn-in.
    #[error("no draws have been kept yet")]
    NoDraws,
    /// Too few draws to measure their spread.
    #[error("too few draws to estimate an error")]
    TooShort,
    /// Every draw is the same.
    #[error("every draw is the same, so there is no error estimate")]
    Constant,
    /// Some draw is infinite or NaN.
    #[error("some values are not finite")]
    NotFinite,
    /// The effective sample size, which is too small.
    #[error("an effective sample size of {0:.0} is too small for the interval to be trusted")]
    FewEffective(f64),
    /// R-hat, which is too large.
    #[error("the chains disagree (R-hat {0:.3}), so the interval is not to be trusted")]
    Disagreement(f64),
    /// The draws' variance, as a share of the target's.
    #[error("the draws have only {:.0}% of the target's variance, so the interval is not to be trusted", 100.0 * .0)]
    TooNarrow(f64),
    /// R-hat of the halves of a lone chain, which is too large.
    #[error("the halves of the chain disagree (R-hat {0:.3}), so the interval is not to be trusted")]
    Drift(f64),
    /// Why finished chains have no diagnostics.
    #[error("no ESS or R-hat; {0}")]
    Unjudged(Undefined),
    /// The Pareto k of the draws' heavier tail, which is too large.
    #[error("the tails are too heavy for a mean (Pareto k {0:.2}), so it has no interval; use the median")]
    HeavyTails(f64),
    /// The target is known to have no mean.
    #[error("the target's tails are too heavy for a mean, so it has no interval; use the median")]
    NoMean,
    /// The first draws lie far beyond all the rest.
    #[error("a chain starts far from where it settles, so the interval is not to be trusted")]
    FarStart,
    /// The Pareto k of the weights, which is too large.
    #[error("the weights' tail is too heavy (Pareto k {0:.2}), so the interval is not to be trusted")]
    HeavyWeights(f64),
    /// A reason particular to one scene.
    #[error("{0}")]
    Because(String),
}

/// One estimated quantity. Whatever is undefined is `None`.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Estimate {
    /// The estimate.
    pub value: Option<f64>,
    /// Its Monte Carlo standard error.
    pub se: Option<f64>,
    /// The lower end of its 95% interval.
    pub lower: Option<f64>,
    /// The upper end of its 95% interval.
    pub upper: Option<f64>,
    /// The number of independent draws that would be as precise.
    pub ess: Option<f64>,
    /// The exact answer.
    pub truth: Option<f64>,
    /// Further figures by name, such as `rhat`.
    #[serde(flatten)]
    pub more: IndexMap<&'static str, Option<f64>>,
    /// Any reason not to believe it.
    #[serde(skip)]
    pub doubt: Option<Doubt>,
}

/// The multiple of the standard error that a 95% interval reaches: Student's t quantile.
pub fn t_quantile(degrees_of_freedom: f64) -> f64 {
    let d = degrees_of_freedom.max(1.0);
    if d < 30.0 {
        return student_quantile(d, 0.975);
    }
    // Fisher's expansion is good to 10⁻⁷ here, where inverting the distribution is slow and loses digits.
    let z2 = Z_95 * Z_95;
    let terms = [
        (z2 + 1.0) / 4.0,
        ((5.0 * z2 + 16.0) * z2 + 3.0) / 96.0,
        (((3.0 * z2 + 19.0) * z2 + 17.0) * z2 - 15.0) / 384.0,
        ((((79.0 * z2 + 776.0) * z2 + 1482.0) * z2 - 1920.0) * z2 - 945.0) / 92160.0,
    ];
    Z_95 * (1.0 + terms.iter().rev().fold(0.0, |sum, term| (sum + term) / d))
}

impl Estimate {
    /// A value with no error estimate.
    pub fn point(value: f64) -> Self {
        Self { value: value.is_finite().then_some(value), ..Self::default() }
    }

    /// No value, for this reason.
    pub fn missing(doubt: Doubt) -> Self {
        Self::default().doubted(doubt)
    }

    /// A mean of `ess` effective draws, with a t interval.
    pub fn mean(value: f64, se: f64, ess: f64) -> Self {
        let Interval { lower, upper } = Interval::around(value, t_quantile(ess - 1.0) * se);
        Self { se: Some(se), lower: Some(lower), upper: Some(upper), ess: Some(ess), ..Self::point(value) }
    }

    /// The share of independent trials that hit, with Wilson's interval, which holds up near 0 and 1.
    pub fn share(hits: u64, trials: u64) -> Self {
        if trials == 0 {
            return Self::missing(Doubt::NoDraws);
        }
        let (count, z) = (trials as f64, t_quantile(f64::INFINITY));
        let (share, pull) = (hits as f64 / count, z * z / count);
        let variance = share * (1.0 - share) / count;
        let radius = z * (variance + pull / (4.0 * count)).sqrt() / (1.0 + pull);
        let Interval { lower, upper } = Interval::around((share + pull / 2.0) / (1.0 + pull), radius);
        let (lower, upper) = (Some(lower.clamp(0.0, share)), Some(upper.clamp(share, 1.0)));
        Self { se: Some(variance.sqrt()), lower, upper, ess: Some(count), ..Self::point(share) }
    }

    /// With the exact answer beside it.
    pub fn beside(self, truth: Option<f64>) -> Self {
        Self { truth, ..self }
    }

    /// With a doubt, unless it has one already.
    pub fn doubted(self, doubt: Doubt) -> Self {
        Self { doubt: self.doubt.or(Some(doubt)), ..self }
    }

    /// With one more named figure.
    pub fn with(mut self, name: &'static str, figure: Option<f64>) -> Self {
        self.more.insert(name, figure);
        self
    }

    /// The 95% interval.
    pub fn interval(&self) -> Option<Interval> {
        Some(Interval::new(self.lower?, self.upper?))
    }

    /// Half the width of the 95% interval: the figure after ±.
    pub fn margin(&self) -> Option<f64> {
        Some(self.interval()?.width() / 2.0)
    }

    /// Whether the interval holds the exact answer, where there are both.
    pub fn covers(&self) -> Option<bool> {
        Some(self.interval()?.contains(self.truth?))
    }

    /// R-hat, where there are several chains.
    pub fn rhat(&self) -> Option<f64> {
        *self.more.get("rhat")?
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn t_quantiles_match_the_tables() {
        for (degrees, quantile) in [(1.0, 12.706_205), (10.0, 2.228_139), (30.0, 2.042_272), (1e12, 1.959_964)] {
            assert!((t_quantile(degrees) - quantile).abs() < 1e-6, "{degrees}");
        }
    }
}
