//! Markov chains from tables of draws.
//!
//! A table is first brought to one shape, with a row for each draw and a column for each variable. Then its columns
//! are given their roles, and its rows their chains.

mod across;
mod file;
mod lane;
mod long;
mod rows;
mod walkers;
mod weights;

pub use self::lane::{Caveat, Chain, Lane, MAX_CHAINS, MAX_LANES, MAX_REPEATED};
pub use super::request::{Reading, Request};
use super::{Error, Table, cell, coda, getdist};

impl Request<'_> {
    /// The lanes in a set of files. Each file adds its chains to the lanes that it names.
    pub fn lanes<'a>(self, tables: impl IntoIterator<Item = &'a Table>) -> Result<Vec<Lane>, Error> {
        let tables: Vec<_> = tables.into_iter().collect();
        match self.read(&tables) {
            Err(refusal) if self.reading == Reading::Lenient => {
                let Ok(mut lanes) = Self { reading: Reading::Plain, ..self }.read(&tables) else { return Err(refusal) };
                lanes.iter_mut().for_each(|lane| lane.caveats.insert(0, Caveat::Ambiguous(refusal.to_string())));
                Ok(lanes)
            }
            lanes => lanes,
        }
    }

    fn read(self, tables: &[&Table]) -> Result<Vec<Lane>, Error> {
        // A CODA index or a list of parameters holds no draws, but names those of the other files.
        let is_legend = |table: &&Table| getdist::lists_names(table.source()) || coda::Index::of(table).is_some();
        let (legends, tables): (Vec<_>, Vec<_>) =
            tables.iter().copied().partition(|table| self.reading != Reading::Plain && is_legend(table));
        match (&legends[..], &tables[..]) {
            ([legend, ..], []) => {
                return Err(legend.unsuitable("it only names the variables; give the chains' files too"));
            }
            ([first, others @ ..], _) => {
                if let Some(other) = others.iter().find(|other| other.text != first.text) {
                    let first = first.file_name();
                    return Err(
                        other.unsuitable(format!("it names other draws than {first} does; diagnose one run at a time"))
                    );
                }
            }
            _ => {}
        }
        let names: foldhash::HashSet<_> = tables.iter().map(|table| table.file_name()).collect();
        let mut lanes = file::Lanes::default();
        for table in &tables {
            // Runs often keep files of one name in folders of their own.
            let name = if names.len() == tables.len() { table.file_name() } else { cell::label(table.source()) };
            let source = file::Source { table, legend: legends.first().copied(), name, has_company: tables.len() > 1 };
            lanes.add(&source, self)?;
        }
        Ok(lanes.finish())
    }
}

/// The lanes in a set of files, read as they seem to be.
pub fn lanes<'a>(tables: impl IntoIterator<Item = &'a Table>) -> Result<Vec<Lane>, Error> {
    Request::default().lanes(tables)
}
