//! Walkers that take turns, row by row, as in emcee's flat chain.
//!
//! Read as one chain they look independent. They give themselves away by a row being more like the one K before it than
//! like any in between, which no reversible chain is.

use super::MAX_CHAINS;
use crate::stats::posterior::autocorrelation;

/// The last rows that are looked at.
const ROWS: usize = 1 << 15;
const VARIABLES: usize = 4;

/// How alike the rows of a chain are at each lag.
pub struct Likeness {
    correlations: Vec<f64>,
    /// A difference that chance does not reach.
    margin: f64,
}

impl Likeness {
    /// Of some rows of these variables. Only the side of its median on which a draw lies counts, so outliers do not.
    pub fn of(variables: &[Vec<f64>], rows: &[usize]) -> Option<Self> {
        let rows = &rows[rows.len().saturating_sub(ROWS)..];
        let lags = (rows.len() / 4).min(MAX_CHAINS) + 1;
        let of_sides = |values: &Vec<f64>| {
            let mut sorted: Vec<_> = rows.iter().map(|&row| values[row]).collect();
            let median = *sorted.select_nth_unstable_by(rows.len() / 2, f64::total_cmp).1;
            let sides: Vec<_> = rows.iter().map(|&row| f64::from(values[row] < median)).collect();
            let is_balanced = sides.iter().sum::<f64>() > 0.2 * rows.len() as f64;
            is_balanced.then(|| autocorrelation(&[&sides], lags))?
        };
        let each: Vec<_> = variables.iter().take(8 * VARIABLES).filter_map(of_sides).take(VARIABLES).collect();
        let mean = |lag: usize| each.iter().map(|correlations| correlations[lag]).sum::<f64>() / each.len() as f64;
        let margin = 6.0 / (rows.len() as f64).sqrt();
        (!each.is_empty()).then(|| Self { correlations: (0..lags).map(mean).collect(), margin })
    }

    /// The number of walkers that take turns, if any do.
    pub fn walkers(&self) -> Option<usize> {
        let (mut highest, mut strongest) = (f64::MIN, 0.0_f64);
        let mut found = None;
        for (lag, &correlation) in self.correlations.iter().enumerate().skip(1) {
            // An antithetic chain also peaks at even lags, but soon forgets; walkers that are stuck apart never do.
            let lasts = self.correlations.get(20 * lag).is_some_and(|&later| later > correlation / 2.0);
            let rival = if lasts { highest.max(0.0) } else { strongest };
            if lag > 1 && correlation > rival + self.margin {
                found = Some(lag);
            }
            (highest, strongest) = (highest.max(correlation), strongest.max(correlation.abs()));
        }
        found
    }

    /// Whether neighbouring rows are plainly more alike than those of one walker would be if so many took turns.
    pub fn is_in_blocks(&self, walkers: usize) -> bool {
        let (next, own) = (self.correlations.get(1), self.correlations.get(walkers));
        next.zip(own).is_some_and(|(next, own)| *next > own + self.margin / 2.0)
    }
}
