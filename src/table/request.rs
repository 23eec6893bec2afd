//! What the user may say of the reading of draws.

use super::{Column, cell};

/// What the user says of the files, which overrules what they seem to be.
#[derive(Clone, Copy, Debug, Default)]
pub struct Request<'a> {
    /// The only variables, if any are named.
    pub variables: &'a [String],
    /// Columns that are variables too, whatever other role they have.
    pub plotted: [Option<&'a str>; 2],
    /// The column of weights.
    pub weight: Option<&'a str>,
    /// How many chains share the rows of a file that does not label them.
    pub walkers: Option<usize>,
    /// What becomes of a file that is ambiguous.
    pub reading: Reading,
}

/// How far the layout of a file is looked into.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Reading {
    /// In full, and a file that is ambiguous is refused.
    #[default]
    Careful,
    /// In full where that works, and else plainly, with a caveat.
    Lenient,
    /// Each row is the next draw of its chain, and no column is a weight.
    Plain,
}

impl Request<'_> {
    pub(super) fn plots(self, column: Column) -> bool {
        self.plotted.into_iter().flatten().any(|typed| column.is_called(&cell::label(typed)))
    }
}
