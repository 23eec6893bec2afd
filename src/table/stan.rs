//! What the comments of a Stan CSV file say about its rows.

use super::{Error, Fault, Table, cell};
use crate::figure::number::counted;

/// The run that wrote a file.
pub struct Run<'a>(&'a Table);

impl<'a> Run<'a> {
    /// The run behind a table, if Stan wrote it.
    pub fn of(table: &'a Table) -> Option<Self> {
        let run = Self(table);
        ["stan_version_major", "save_warmup", "num_samples"].iter().any(|key| run.setting(key).is_some()).then_some(run)
    }

    /// The first word of a setting such as `# thin = 1 (Default)`.
    fn setting(&self, key: &str) -> Option<&'a str> {
        self.0.comments.iter().find_map(|comment| {
            let (name, value) = comment.text.split_once('=')?;
            value.trim().split([' ', ',', ';', '\t']).next().filter(|_| name.trim() == key)
        })
    }

    /// The rows written for the iterations that a setting counts.
    fn rows_for(&self, key: &str) -> Option<usize> {
        let count = |key| self.setting(key)?.parse::<usize>().ok();
        Some(count(key)?.div_ceil(count("thin").unwrap_or(1).max(1)))
    }

    /// The number of leading rows that are warm-up, or why the file holds no Markov chain.
    pub fn warm_up(&self) -> Result<usize, Error> {
        let table = self.0;
        if let Some(method) =
            self.setting("method").filter(|method| !["sample", "generate_quantities"].contains(method))
        {
            let method = cell::excerpt(method);
            let message =
                format!("this is Stan's '{method}' output, not MCMC output; run the model with method=sample");
            return Err(table.unsuitable(message));
        }
        let warm_up = self.saved_warm_up();
        // A last row with no line end is whole if it is the last that Stan was asked for.
        match table.lines.last() {
            Some(&last) if !table.terminated && self.shortfall(table.rows() - warm_up).is_some() => {
                Err(table.error(Fault::CutOff(last)))
            }
            _ => Ok(warm_up),
        }
    }

    fn saved_warm_up(&self) -> usize {
        let table = self.0;
        if let Some(end) = table.comments.iter().find(|comment| comment.text.starts_with("Adaptation terminated")) {
            return table.lines.partition_point(|&line| line < end.line);
        }
        let saved = matches!(self.setting("save_warmup"), Some("1" | "true"));
        let warms_up = self.setting("algorithm") != Some("fixed_param");
        let rows = self.rows_for("num_warmup").or_else(|| self.rows_for("warmup"));
        rows.filter(|_| saved && warms_up).unwrap_or(0).min(table.rows())
    }

    /// A note, if the file holds fewer draws than the run was asked for.
    pub fn shortfall(&self, kept: usize) -> Option<String> {
        let asked = self.rows_for("num_samples").filter(|&asked| kept < asked)?;
        let file = cell::label(self.0.source());
        Some(format!("{file} stops early, with {kept} of the {} that Stan was asked for", counted(asked, "draw")))
    }
}
