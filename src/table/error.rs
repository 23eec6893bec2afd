//! What can be wrong with a table, each with its mend.

use super::{MAX_COLUMNS, MAX_MEGABYTES, cell};
use crate::{figure::number::counted, names::Unknown};

/// A fault, and the file that has it.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{file}: {fault}")]
pub struct Error {
    file: String,
    /// What is wrong.
    pub fault: Box<Fault>,
}

impl Error {
    pub(super) fn new(file: &str, fault: Fault) -> Self {
        Self { file: cell::label(file), fault: Box::new(fault) }
    }
}

/// What is wrong with a table. Rows are numbered as an editor or a spreadsheet shows them.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[allow(missing_docs, reason = "each message is its variant's documentation")]
pub enum Fault {
    #[error("cannot be read: {0}")]
    Unreadable(String),
    #[error("larger than the limit of {MAX_MEGABYTES} MB; keep fewer rows or columns")]
    TooLarge,
    #[error("more than the limit of {MAX_COLUMNS} columns; write one row for each draw or observation")]
    TooWide,
    #[error("not a text file; save it as CSV (UTF-8), uncompressed")]
    NotText,
    #[error("a program, not a file of draws or data; run it, and give monte what it prints")]
    Program,
    #[error("row {0} is not in UTF-8, but in another encoding such as Latin-1; save the file as CSV (UTF-8)")]
    NotUtf8(u32),
    #[error("the file is empty; export it again")]
    Empty,
    #[error(
        "rows {0} to {1} are one header, as pandas writes after unstack() or pivot(); \
         export the frame without that step, so that each column has one name"
    )]
    StackedHeader(u32, u32),
    #[error("no rows of data below the header")]
    NoRows,
    #[error("the quotation mark opened in row {0} is never closed; close it or remove it")]
    OpenQuote(u32),
    #[error("the file is cut off in mid-row: row {0}, the last, is incomplete; delete that row or save the file again")]
    CutOff(u32),
    #[error("row {row} has {} where the table has {expected}; {}", counted(*found, "cell"),
        if found < expected { "write NA for a missing value" } else { "quote any value that holds the separator" })]
    Ragged { row: u32, found: usize, expected: usize },
    #[error(transparent)]
    UnknownColumn(#[from] Unknown),
    #[error("more than one column is called '{0}'; rename one")]
    RepeatedName(String),
    #[error("row {row}, column '{column}': '{text}' {problem}")]
    Cell { row: u32, column: String, text: String, problem: &'static str },
    #[error("column '{column}' {problem}")]
    Column { column: String, problem: String },
    /// The table is well formed, but is not what the scene needs.
    #[error("{0}")]
    Unsuitable(String),
}
