//! Sorting rows into classes by what they hold.

use std::hash::Hash;

use super::Column;

/// A partition of rows. Classes are numbered in order of first appearance.
#[derive(Clone)]
pub struct Classes {
    /// The class of each row.
    pub of: Vec<usize>,
    /// The first row of each class.
    pub first: Vec<usize>,
}

impl Classes {
    /// The rows that agree in all these columns.
    pub fn by<'a>(rows: usize, columns: impl IntoIterator<Item = Column<'a>>) -> Self {
        let whole = Self { of: vec![0; rows], first: vec![0; rows.min(1)] };
        columns.into_iter().fold(whole, |classes, column| classes.split(|row| column.cell(row)))
    }

    /// The rows of each class that also agree in a key.
    pub fn split<Key: Copy + Eq + Hash>(&self, key: impl Fn(usize) -> Key) -> Self {
        let mut known = foldhash::HashMap::default();
        let (mut first, mut latest) = (Vec::new(), None);
        let class = |(row, &old): (usize, &usize)| {
            let key = (old, key(row));
            // Rows mostly come in runs, which need no look-up.
            let class = match latest {
                Some((before, class)) if before == key => class,
                _ => *known.entry(key).or_insert_with(|| {
                    first.push(row);
                    first.len() - 1
                }),
            };
            latest = Some((key, class));
            class
        };
        Self { of: self.of.iter().enumerate().map(class).collect(), first }
    }

    pub fn count(&self) -> usize {
        self.first.len()
    }

    /// The rows of each class.
    pub fn members(&self) -> Vec<Vec<usize>> {
        let mut members = vec![Vec::new(); self.count()];
        self.of.iter().enumerate().for_each(|(row, &class)| members[class].push(row));
        members
    }

    /// How many rows of its class come before each row.
    pub fn turns(&self) -> Vec<usize> {
        let mut seen = vec![0; self.count()];
        let turn = |&class: &usize| {
            seen[class] += 1;
            seen[class] - 1
        };
        self.of.iter().map(turn).collect()
    }
}
