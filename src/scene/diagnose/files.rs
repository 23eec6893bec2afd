//! The files of draws, and the options that say how to read them.

use anyhow::{Result, ensure};
use clap::{Args, ValueHint};
use serde::Serialize;

use crate::{
    figure::{Line, Styled},
    framework::{LAST_STEP, datafile::DataFile, values::count},
    table::{chains, counted},
};

/// The files, and which of their draws to judge.
#[derive(Args, Clone, Debug, Serialize)]
#[serde(rename_all = "kebab-case")]
pub struct FileOptions {
    /// Files of draws: one a chain, or with a `chain` column; plain CSV, numpy's savetxt or CmdStan's CSV
    #[arg(value_name = "FILE", required = true, value_hint = ValueHint::FilePath)]
    files: Vec<DataFile>,
    /// Leave out the first N draws of every chain
    #[arg(long, value_name = "N", default_value_t = 0, value_parser = count::<u64>(0..=LAST_STEP))]
    burn_in: u64,
}

impl FileOptions {
    /// Each sampler's chains, less the burn-in.
    pub fn lanes(&self) -> Result<Vec<chains::Lane>> {
        let mut lanes = chains::lanes(self.files.iter().map(|file| &*file.0))?;
        for lane in &mut lanes {
            let (length, burn_in) = (lane.length(), self.burn_in);
            ensure!(
                burn_in < length as u64,
                "--burn-in {burn_in} leaves none of the {} of a chain",
                counted(length, "draw")
            );
            lane.keep(burn_in as usize..length);
        }
        Ok(lanes)
    }

    /// The files, in a few words.
    pub fn subject(&self) -> Line {
        let (first, count) = (self.files[0].name(), self.files.len());
        let words = if count == 1 { first } else { format!("{first} and {} more", count - 1) };
        words.or(counted(count, "file"))
    }
}
