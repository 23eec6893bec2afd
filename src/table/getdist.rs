//! The chains of Cobaya, GetDist and CosmoMC: a weight, minus the log posterior, and then the parameters.

use super::{Error, Group, Heading, Table, cell};
use crate::figure::number::counted;

/// Whether a file lists the parameters of chains that have no header.
pub fn lists_names(source: &str) -> bool {
    source.ends_with(".paramnames")
}

/// A chain with no header, under the names of its list.
pub fn named(chain: &Table, list: &Table) -> Result<Table, Error> {
    if chain.width != list.rows() + 2 {
        return Err(chain.unsuitable(format!(
            "{} names {}, which with the weight and the log posterior are not this file's {}; give the files of one run",
            list.file_name(),
            counted(list.rows(), "parameter"),
            counted(chain.width, "column"),
        )));
    }
    // A star marks a derived parameter.
    let parameter = |row| (cell::label(list.cell(row, 0).trim_end_matches('*')), Some(Group::Posterior));
    let own = ["weight", "minuslogpost"].map(|name| (name.to_owned(), None));
    let headings = Heading::row(own.into_iter().chain((0..list.rows()).map(parameter)));
    Ok(Table { headings, has_header: true, ..chain.clone() })
}

/// A note, if Cobaya ran hot. Only its log posterior shows that, being the sum of its parts over the temperature.
pub fn tempering(table: &Table) -> Option<String> {
    let column = |name| table.columns().find(|column| column.name() == name);
    let columns = [column("minuslogpost")?, column("minuslogprior")?, column("chi2")?];
    let temperature = |row| {
        let [posterior, prior, chi2] = columns.map(|column| cell::number(column.cell(row)));
        Some((prior? + chi2? / 2.0) / posterior?)
    };
    let (first, last) = (temperature(0)?, temperature(table.rows().checked_sub(1)?)?);
    ((first - last).abs() < 1e-3 && first > 1.01).then(|| {
        format!("the chain ran at temperature {first:.2}, so these figures are of a law wider than the posterior")
    })
}
