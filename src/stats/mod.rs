//! Running estimates, intervals and convergence diagnostics.
//!
//! Everything but [`posterior`] and [`pareto`], which judge finished draws, works in memory that does not grow with
//! the run.

pub mod autocorrelation;
mod buckets;
mod counts;
mod estimate;
mod fourier;
mod normal;
pub mod pareto;
pub mod posterior;
mod recent;
mod series;
mod trace;

pub use autocorrelation::{autocovariance, integrated_time};
pub use counts::{Counts, Histogram};
pub use estimate::{
    DRAWS_PER_SQUARED_SKEWNESS, Doubt, Estimate, TRUSTED_CHAIN_ESS, TRUSTED_ESS, TRUSTED_RHAT, t_quantile,
};
pub use normal::{Normal, Z_95};
pub use recent::Recent;
pub use series::{Correlation, Series};
pub use trace::{Rate, Trace};
