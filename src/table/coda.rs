//! The CODA files of JAGS and BUGS: in each chain's file, one variable below another, and an index of their rows.

use std::ops::Range;

use super::{Column, Error, Group, Heading, MAX_COLUMNS, Table, cell};
use crate::figure::number::counted;

/// An index: rows of a name, its first row and its last.
pub struct Index<'a> {
    table: &'a Table,
    variables: Vec<(&'a str, Range<usize>)>,
}

impl<'a> Index<'a> {
    /// The index that a table is, if its ranges start at 1 and follow one another.
    pub fn of(table: &'a Table) -> Option<Self> {
        if table.has_header || table.headings.len() != 3 || !(1..MAX_COLUMNS).contains(&table.rows()) {
            return None;
        }
        let mut end = 0;
        let variable = |row| {
            let [name, first, last] = [0, 1, 2].map(|place| table.cell(row, place));
            let rows = end..last.parse().ok()?;
            end = rows.end;
            let follows = !rows.is_empty() && first.parse() == Ok(rows.start + 1);
            (follows && cell::number(name).is_none()).then_some((name, rows))
        };
        Some(Self { table, variables: (0..table.rows()).map(variable).collect::<Option<_>>()? })
    }

    /// A chain's file with a column for each variable, at the iterations that they all have.
    pub fn widen(&self, chain: &Table, notes: &mut Vec<String>) -> Result<Table, Error> {
        let rows = self.variables.last().map_or(0, |(_, rows)| rows.end);
        let Some((iteration, value)) = columns(chain).filter(|_| chain.rows() == rows) else {
            return Err(chain.unsuitable(format!(
                "the CODA index {} describes {} of an iteration and a value, but this file has {} of {}; \
                 give the files of one run",
                self.table.file_name(),
                counted(rows, "row"),
                chain.rows(),
                counted(chain.headings.len(), "column"),
            )));
        };
        // A fault is named here, while its row is still its own.
        value.numbers()?;
        let mut monitored = foldhash::HashMap::<_, usize>::default();
        iteration.cells().for_each(|text| *monitored.entry(text).or_default() += 1);
        let is_shared = |row: &usize| monitored[iteration.cell(*row)] == self.variables.len();
        let kept: Vec<Vec<_>> =
            self.variables.iter().map(|(_, rows)| rows.clone().filter(is_shared).collect()).collect();
        let draws = kept[0].len();
        if draws == 0 || kept.iter().any(|rows| rows.len() != draws) {
            return Err(chain.unsuitable("its variables have no iterations in common; monitor them all together"));
        }
        if draws < monitored.len() {
            notes.push(format!(
                "the variables were monitored at different iterations: only the {draws} that all have are used"
            ));
        }
        let variables = self.variables.iter().map(|(name, _)| (cell::label(name), Some(Group::Posterior)));
        let row = |draw: usize| {
            let values = kept.iter().map(move |rows| value.cell(rows[draw]));
            (chain.lines[kept[0][draw]], [iteration.cell(kept[0][draw])].into_iter().chain(values))
        };
        let headings = Heading::row([("iteration".into(), None)].into_iter().chain(variables));
        Ok(chain.rearranged(headings, (0..draws).map(row)))
    }
}

/// The iteration and the value, in a table that has the shape of a chain's file.
pub fn columns(table: &Table) -> Option<(Column<'_>, Column<'_>)> {
    let mut columns = table.columns();
    columns.next().zip(columns.next()).filter(|_| !table.has_header && table.headings.len() == 2)
}
