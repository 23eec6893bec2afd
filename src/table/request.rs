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
}

impl Request<'_> {
    pub(super) fn plots(self, column: Column) -> bool {
        self.plotted.into_iter().flatten().any(|typed| column.is_called(&cell::label(typed)))
    }
}
