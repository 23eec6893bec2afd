//! An estimate, its 95% interval, and any reason to doubt them.

use indexmap::IndexMap;
use serde::{Serialize, Serializer, ser::SerializeMap};

use super::{Doubt, Z_95};
use crate::{geometry::Interval, math::student_quantile};

/// Below this effective sample size, an interval covers too seldom to be trusted.
pub const TRUSTED_ESS: f64 = 200.0;
/// Correlated draws need this many (Vehtari et al. 2021): their ESS is itself rough, and a run that passes a
/// lower mark by luck is one whose interval is too narrow.
pub const TRUSTED_CHAIN_ESS: f64 = 400.0;
/// Above this R-hat, chains disagree (Vehtari et al. 2021).
pub const TRUSTED_RHAT: f64 = 1.01;

/// One estimated quantity. Whatever is undefined is `None`.
#[derive(Clone, Debug, Default, PartialEq)]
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
    pub more: IndexMap<&'static str, Option<f64>>,
    /// Any reason not to believe it.
    pub doubt: Option<Doubt>,
}

impl Serialize for Estimate {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self { value, se, lower, upper, ess, truth, .. } = self;
        let figures =
            [("value", value), ("se", se), ("lower", lower), ("upper", upper), ("ess", ess), ("truth", truth)];
        let mut map = serializer.serialize_map(None)?;
        figures.into_iter().try_for_each(|(name, figure)| map.serialize_entry(name, figure))?;
        map.serialize_entry("covers", &self.covers())?;
        map.serialize_entry("doubt", &self.doubt.as_ref().map(Doubt::code))?;
        self.more.iter().try_for_each(|(name, figure)| map.serialize_entry(name, figure))?;
        map.end()
    }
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
        let (count, z) = (trials as f64, Z_95);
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

    /// With a doubt, if there is one and it has none that comes earlier.
    pub fn doubted(self, doubt: impl Into<Option<Doubt>>) -> Self {
        Self { doubt: Doubt::first(self.doubt.into_iter().chain(doubt.into())), ..self }
    }

    /// With its interval cut back to the values that are possible.
    pub fn within(self, support: Interval) -> Self {
        let [lower, upper] = [self.lower, self.upper].map(|end| end.map(|end| end.clamp(support.lower, support.upper)));
        Self { lower, upper, ..self }
    }

    /// The value alone, where there is no mean for an interval to hold.
    pub fn without_interval(&self) -> Self {
        Self { se: None, lower: None, upper: None, ess: None, ..self.clone() }
    }

    /// As a real analysis would have it, without the exact answer or any doubt that needs the target.
    pub fn blind(&self) -> Self {
        Self { truth: None, doubt: self.doubt.clone().filter(|doubt| !doubt.needs_the_target()), ..self.clone() }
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
