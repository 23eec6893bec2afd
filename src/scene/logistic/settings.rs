//! The options of a regression.

use std::str::FromStr;

use clap::ValueHint;

use crate::{
    chains::Lane,
    framework::{LAST_STEP, datafile::DataFile},
    scene::prelude::*,
    table::observations::MAX_MAGNITUDE,
};

/// The data, the model and the sampler.
#[derive(Args, Clone, Debug, Serialize)]
#[serde(rename_all = "kebab-case")]
pub struct Settings {
    /// A table with one row for each case [default: the shuttle flights before Challenger]
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    pub data: Option<DataFile>,
    /// The column of outcomes: 0/1, yes/no or two words, or counts with --trials [default: the only such column]
    #[arg(long, value_name = "COLUMN")]
    pub response: Option<String>,
    /// The column of trials, where the response counts successes
    #[arg(long, value_name = "COLUMN")]
    pub trials: Option<String>,
    /// An explanatory column, of numbers or categories; repeat it. The first is plotted [default: all other measurements]
    #[arg(long, value_name = "COLUMN")]
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub predictor: Vec<String>,
    /// The prior's standard deviation for each coefficient, once the predictors are centred and scaled
    #[arg(long, value_name = "S", default_value_t = 2.5, value_parser = real(1e-6..=1e6))]
    pub prior_sd: f64,
    /// Where to predict; repeat it for more predictors [default: the first at its largest, the rest at their means]
    #[arg(long, value_name = "[COLUMN=]VALUE")]
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub at: Vec<Typed<Place>>,
    /// A lane's sampler; repeat it for more lanes [default: independence if the posterior is nearly normal, else nuts]
    #[arg(long, value_name = "NAME[:key=value,...]")]
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub sampler: Vec<Typed<Spec>>,
    /// Chains in each lane. The first starts at the mode, and the others some way from it
    #[arg(long, value_name = "K", default_value_t = 1, value_parser = count::<usize>(1..=Lane::MOST_CHAINS as u64))]
    pub chains: usize,
    /// The first steps, which estimates leave out; never fewer than a sampler's warm-up
    #[arg(long, value_name = "N", default_value_t = 50, value_parser = count::<u64>(0..=LAST_STEP))]
    pub burn_in: u64,
}

/// A value for one predictor: the first, unless it is named.
#[derive(Clone, Debug)]
pub struct Place {
    pub column: Option<String>,
    pub value: f64,
}

impl FromStr for Place {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (column, value) =
            text.rsplit_once('=').map_or((None, text), |(column, value)| (Some(column.into()), value));
        Ok(Self { column, value: real(-MAX_MAGNITUDE..=MAX_MAGNITUDE)(value)? })
    }
}
