//! Normal observations of an unknown mean θ under a normal prior: the posterior is normal too.

use crate::geometry::Interval;
use crate::math::{hypot, square};
use crate::random::Rng;
use crate::stats::{Normal, Z_95};

/// The model Yᵢ ~ N(θ, σ²) with σ known, and θ ~ N(μ, κ²).
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Model {
    /// N(μ, κ²).
    pub prior: Normal,
    /// σ.
    pub sigma: f64,
}

/// All that the model needs of the observations.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Sample {
    /// n.
    pub count: usize,
    /// ȳ.
    pub mean: f64,
}

impl Sample {
    /// This sample with one more observation.
    pub fn with(self, observation: f64) -> Self {
        let count = self.count + 1;
        Self { count, mean: self.mean + (observation - self.mean) / count as f64 }
    }
}

/// Where θ comes from when an experiment is repeated.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Nature {
    /// It is the same every time.
    Fixed(f64),
    /// It is drawn afresh from the prior.
    FromPrior,
}

impl Model {
    /// The share of the posterior mean that comes from `count` observations: nκ² / (nκ² + σ²).
    pub fn weight_of_data(self, count: usize) -> f64 {
        1.0 / (1.0 + square(self.standard_error(count) / self.prior.sd))
    }

    fn standard_error(self, count: usize) -> f64 {
        self.sigma / (count as f64).sqrt()
    }

    /// N(ν, ω²), which is the prior until there are observations.
    pub fn posterior(self, sample: Sample) -> Normal {
        // Precisions add.
        let sd = 1.0 / hypot(self.prior.sd.recip(), self.standard_error(sample.count).recip());
        let mean = square(sd / self.prior.sd) * self.prior.mean + self.weight_of_data(sample.count) * sample.mean;
        Normal { mean, sd }
    }

    /// The law of the next observation, N(ν, ω² + σ²).
    pub fn predictive(self, sample: Sample) -> Normal {
        let posterior = self.posterior(sample);
        Normal { sd: hypot(posterior.sd, self.sigma), ..posterior }
    }

    /// The same if θ were known to be its maximum likelihood estimate: N(ȳ, σ²).
    pub fn plug_in(self, sample: Sample) -> Normal {
        Normal { mean: sample.mean, sd: self.sigma }
    }

    /// N(ȳ, σ²/n): the likelihood scaled to unit area. Its central 95% is the confidence interval.
    pub fn likelihood(self, sample: Sample) -> Normal {
        Normal { mean: sample.mean, sd: self.standard_error(sample.count) }
    }

    /// One repetition of an experiment with `count` observations: θ, and the sample that it gave.
    pub fn repeat(self, nature: Nature, count: usize, rng: &mut Rng) -> (f64, Sample) {
        let theta = match nature {
            Nature::Fixed(theta) => theta,
            Nature::FromPrior => self.prior.draw(rng),
        };
        (theta, Sample { count, mean: theta + self.standard_error(count) * rng.normal() })
    }

    /// How often the 95% credible interval holds θ. The confidence interval always does so 95% of the time.
    pub fn credible_coverage(self, nature: Nature, count: usize) -> f64 {
        let Nature::Fixed(theta) = nature else { return 0.95 };
        let typical = self.posterior(Sample { count, mean: theta });
        let centres = Normal { mean: typical.mean, sd: self.weight_of_data(count) * self.standard_error(count) };
        centres.mass(Interval::around(theta, Z_95 * typical.sd))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::Stream;

    const MODEL: Model = Model { prior: Normal { mean: 1.0, sd: 2.0 }, sigma: 3.0 };

    #[test]
    fn the_posterior_is_the_lectures_formula() {
        let sample = [2.0, 4.0, 9.0].into_iter().fold(Sample::default(), Sample::with);
        let posterior = MODEL.posterior(sample);
        assert!((posterior.mean - (9.0 * 1.0 + 12.0 * 5.0) / 21.0).abs() < 1e-12);
        assert!((posterior.sd.powi(2) - 36.0 / 21.0).abs() < 1e-12);
        assert!((MODEL.predictive(sample).sd.powi(2) - 36.0 / 21.0 - 9.0).abs() < 1e-12);
        assert!((posterior.mass(posterior.central()) - 0.95).abs() < 1e-9);
        assert_eq!(MODEL.posterior(Sample::default()), MODEL.prior);
    }

    #[test]
    fn intervals_cover_as_often_as_the_closed_form_says() {
        const REPEATS: f64 = 100_000.0;
        let mut rng = Stream::new(1).rng();
        for nature in [Nature::Fixed(1.0), Nature::Fixed(7.0), Nature::FromPrior] {
            let (mut credible, mut confidence) = (0.0, 0.0);
            for _ in 0..REPEATS as usize {
                let (theta, sample) = MODEL.repeat(nature, 3, &mut rng);
                credible += f64::from(MODEL.posterior(sample).central().contains(theta));
                confidence += f64::from(MODEL.likelihood(sample).central().contains(theta));
            }
            for (hits, exact) in [(credible, MODEL.credible_coverage(nature, 3)), (confidence, 0.95)] {
                assert!((hits / REPEATS - exact).abs() < 4.0 * (exact * (1.0 - exact) / REPEATS).sqrt());
            }
        }
    }
}
