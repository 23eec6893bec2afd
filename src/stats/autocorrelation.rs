//! How a chain correlates with its own past, and what that costs in draws.

use std::cell::RefCell;

use realfft::RealFftPlanner;

thread_local! {
    /// Remembers its plans. Sizes are rounded up, so there are at most three to an octave.
    static PLANNER: RefCell<RealFftPlanner<f64>> = RefCell::new(RealFftPlanner::new());
}

/// The autocovariance at every lag from 0 to n − 1, about the mean of the values.
///
/// Every lag is divided by n, not by its number of pairs, which keeps the sequence positive definite.
pub fn autocovariance(values: &[f64]) -> Vec<f64> {
    mean_autocovariance(&[values], values.len())
}

/// The average [`autocovariance`] of series of one length, at the first `lags` lags. Fewer lags cost less.
pub fn mean_autocovariance(series: &[&[f64]], lags: usize) -> Vec<f64> {
    let Some(count) = series.first().map(|values| values.len()).filter(|&count| count > 0) else { return Vec::new() };
    // Padding by the longest lag stops the end of a series from wrapping round to its start.
    let size = 2 * fast_size((count + lags).div_ceil(2));
    let (forward, inverse) =
        PLANNER.with_borrow_mut(|plans| (plans.plan_fft_forward(size), plans.plan_fft_inverse(size)));
    let (mut spectrum, mut power) = (forward.make_output_vec(), forward.make_output_vec());
    let mut scratch = forward.make_scratch_vec();
    let mut padded = Vec::with_capacity(size);
    let scale = 1.0 / (size as f64 * count as f64 * series.len() as f64);
    for values in series {
        // Measuring from the first value makes a constant series exactly zero.
        let mean = values.iter().map(|value| value - values[0]).sum::<f64>() / count as f64;
        padded.clear();
        padded.extend(values.iter().map(|value| value - values[0] - mean));
        padded.resize(size, 0.0);
        forward.process_with_scratch(&mut padded, &mut spectrum, &mut scratch).expect("the sizes are as planned");
        for (total, term) in power.iter_mut().zip(&spectrum) {
            total.re += term.norm_sqr() * scale;
        }
    }
    inverse.process(&mut power, &mut padded).expect("a power spectrum is real");
    padded.truncate(lags.min(count));
    padded
}

/// A size a little above `count` with no prime factor but 2 and 3.
fn fast_size(count: usize) -> usize {
    [1, 3, 9].map(|odd| odd * count.div_ceil(odd).next_power_of_two()).into_iter().min().unwrap_or(count)
}

/// The steps per independent draw, τ = 1 + 2 Σ ρₜ, from the autocorrelations ρ₀ = 1, ρ₁, ρ₂, …
///
/// For a reversible chain the pairs ρ₂ₖ + ρ₂ₖ₊₁ are positive and falling, so the sum stops at the first
/// pair that is not positive and lets none rise (Geyer 1992). As in Vehtari et al. (2021), the next even
/// lag counts once, which steadies the estimate for antithetic chains. For those τ is below 1 and may
/// reach zero, so callers cap the effective sample size.
pub fn integrated_time(autocorrelation: &[f64]) -> f64 {
    let (pairs, _) = autocorrelation.as_chunks::<2>();
    let (mut time, mut ceiling) = (-1.0, f64::INFINITY);
    for (index, &[even, odd]) in pairs.iter().enumerate() {
        let pair = even + odd;
        let among_the_last_lags = 2 * index + 5 >= autocorrelation.len();
        if pair > 0.0 && !(among_the_last_lags && index > 0) {
            ceiling = ceiling.min(pair);
            time += 2.0 * ceiling;
        } else {
            return time + if pair >= 0.0 { even } else { even.max(0.0) };
        }
    }
    time.max(1.0)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::Stream;

    #[test]
    fn autocovariance_matches_its_definition_at_every_lag() {
        let mut rng = Stream::new(1).rng();
        for count in [0, 1, 2, 7, 64, 100, 145] {
            let values: Vec<f64> = (0..count).map(|_| 1e3 + rng.normal()).collect();
            let mean = values.iter().sum::<f64>() / count as f64;
            let fast = autocovariance(&values);
            assert_eq!(fast.len(), count);
            for (lag, fast) in fast.into_iter().enumerate() {
                let sum: f64 = values.iter().zip(&values[lag..]).map(|(a, b)| (a - mean) * (b - mean)).sum();
                assert!((fast - sum / count as f64).abs() < 1e-10);
            }
        }
        assert_eq!(autocovariance(&[0.1; 7]), [0.0; 7]);
    }

    #[test]
    fn the_time_of_an_autoregression_is_its_closed_form() {
        for rho in [-0.5_f64, 0.0, 0.5, 0.95] {
            let lags: Vec<f64> = (0..1000).map(|lag| rho.powi(lag)).collect();
            assert!((integrated_time(&lags) - (1.0 + rho) / (1.0 - rho)).abs() < 1e-9);
        }
    }

    #[test]
    fn pairs_may_not_rise_and_the_sum_stops_at_a_negative_one() {
        let lags = [1.0, 0.5, 0.1, 0.1, 0.3, 0.3, 0.05, -0.2, 0.9, 0.9, 0.9, 0.9, 0.9, 0.9];
        assert!((integrated_time(&lags) - (-1.0 + 2.0 * (1.5 + 0.2 + 0.2) + 0.05)).abs() < 1e-12);
    }
}
