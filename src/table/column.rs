//! Reading the cells of one column as values.

use std::cell::LazyCell;

use super::{
    Error, Fault, Group, Heading, Table,
    cell::{self, Grouped},
};

/// One column of a table.
#[derive(Clone, Copy, Debug)]
pub struct Column<'a> {
    table: &'a Table,
    heading: &'a Heading,
}

impl PartialEq for Column<'_> {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.heading, other.heading)
    }
}

impl<'a> Column<'a> {
    pub(super) fn new(table: &'a Table, heading: &'a Heading) -> Self {
        Self { table, heading }
    }

    /// The name in the header, or `V1`, `V2`, … where there is none.
    pub fn name(self) -> &'a str {
        &self.heading.name
    }

    pub(super) fn aliases(self) -> &'a [String] {
        &self.heading.aliases
    }

    pub(super) fn place(self) -> usize {
        self.heading.place
    }

    pub(super) fn group(self) -> Option<Group> {
        self.heading.group
    }

    /// The text of each cell, from the top.
    pub fn cells(self) -> impl DoubleEndedIterator<Item = &'a str> + ExactSizeIterator + Clone {
        (0..self.table.rows()).map(move |row| self.cell(row))
    }

    pub(super) fn cell(self, row: usize) -> &'a str {
        self.table.cell(row, self.place())
    }

    /// The number in each cell, NaN where it is missing. In a column of yes and no, these are 1 and 0.
    pub fn numbers(self) -> Result<Vec<f64>, Error> {
        let mark = self.cells().find_map(cell::decimal_mark).unwrap_or(self.table.decimal_mark);
        let other_mark = cell::other_mark(mark);
        let shows_thousands = LazyCell::new(|| {
            self.cells().filter_map(Grouped::of).any(|grouped| grouped.mark == other_mark && grouped.is_certain)
        });
        let answers = self.holds_answers();
        let in_per_cent = self.present().next().is_some_and(|text| text.ends_with('%'));
        let read = |(row, text): (usize, &str)| match cell::number(text) {
            Some(number) if text.ends_with('%') != in_per_cent && !number.is_nan() => {
                Err(self.cell_error(row, "differs from the first row in its % sign; give every row one, or none"))
            }
            Some(number) if !cell::may_group_thousands(text, other_mark) => Ok(number),
            Some(number) if *shows_thousands => Ok((1000.0 * number).round()),
            Some(_) => Err(self.cell_error(
                row,
                "could be a decimal or thousands; save the column without thousands separators, or with four decimals",
            )),
            None if cell::is_missing(text) => Ok(f64::NAN),
            None if cell::is_spoilt(text) => Err(self.row_error(row, Fault::NotUtf8)),
            None if cell::may_be_negative(text) => {
                Err(self.cell_error(row, "may be negative, as in accounts; if so, write a minus sign before it"))
            }
            None if answers => {
                cell::answer(text).map(f64::from).ok_or_else(|| self.cell_error(row, "is not yes or no; correct it"))
            }
            None if !self.is_numeric() => Err(self.cell_error(row, "is not a number; this column holds text")),
            None => Err(self.cell_error(row, "is not a number; correct it, or write NA if the value is missing")),
        };
        self.cells().enumerate().map(read).collect()
    }

    /// The cells that are not missing.
    pub(super) fn present(self) -> impl Iterator<Item = &'a str> + Clone {
        self.cells().filter(|text| !cell::is_missing(text))
    }

    pub(super) fn is_called(self, name: &str) -> bool {
        let name = name.to_lowercase();
        self.name().to_lowercase() == name || self.aliases().iter().any(|alias| alias.to_lowercase() == name)
    }

    /// Whether the column is meant to hold numbers or answers. Even a few numbers show that the rest are slips.
    pub(super) fn is_numeric(self) -> bool {
        self.is_mostly(0.2, |text| cell::number(text).is_some()) || self.holds_answers()
    }

    /// Whether most cells are numbers, if only as accounts write them.
    pub(super) fn holds_figures(self) -> bool {
        self.is_mostly(0.5, |text| cell::number(text).is_some() || cell::may_be_negative(text))
    }

    pub(super) fn holds_answers(self) -> bool {
        // Beside M, and with no T, an F is not "false".
        let holds = |answer| self.present().any(|text| cell::answer(text) == Some(answer));
        let is_answer = |text: &str| cell::answer(text).is_some();
        self.is_mostly(0.8, is_answer) && (self.is_mostly(1.0, is_answer) || holds(true) && holds(false))
    }

    /// Whether at least this share of the first cells pass a test, among those that are not missing.
    pub(super) fn is_mostly(self, share: f64, test: impl Fn(&str) -> bool) -> bool {
        const SAMPLE: f64 = 200.0;
        let most = SAMPLE.min(self.table.rows() as f64);
        let (mut passed, mut failed) = (0.0, 0.0);
        for text in self.present().take(SAMPLE as usize) {
            *(if test(text) { &mut passed } else { &mut failed }) += 1.0;
            if passed >= share * most || most - failed < share * most {
                break;
            }
        }
        passed >= share * (passed + failed)
    }

    pub(super) fn cell_fault(self, row: usize, problem: &'static str) -> Fault {
        let text = cell::excerpt(self.cell(row));
        Fault::Cell { row: self.table.lines[row], column: self.name().to_owned(), text, problem }
    }

    pub(super) fn cell_error(self, row: usize, problem: &'static str) -> Error {
        self.table.error(self.cell_fault(row, problem))
    }

    pub(super) fn row_error(self, row: usize, fault: fn(u32) -> Fault) -> Error {
        self.table.error(fault(self.table.lines[row]))
    }

    pub(super) fn error(self, problem: impl Into<String>) -> Error {
        self.table.error(Fault::Column { column: self.name().to_owned(), problem: problem.into() })
    }
}
