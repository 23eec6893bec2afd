//! Patterns that the draws of a variable do not fall into by chance.

use std::collections::HashSet;

use super::names;
use crate::table::{Column, cell};

/// The fewest rows that make a pattern.
const ENOUGH: usize = 8;

/// What a column gains from each row of a chain to the next.
fn steps(column: Column, chains: &[Vec<usize>]) -> impl Iterator<Item = f64> {
    chains.iter().flat_map(move |rows| {
        let numbers = rows.iter().map(move |&row| cell::number(column.cell(row)).unwrap_or(f64::NAN));
        numbers.scan(0.0, |before, number| Some(number - std::mem::replace(before, number))).skip(1)
    })
}

/// Whether a column moves by one stride, apart from a rare gap or a fresh start.
pub fn is_even(column: Column, chains: &[Vec<usize>]) -> bool {
    // MrBayes has counted 1, 100, 200, so the first step is no guide.
    let Some(stride) = steps(column, chains).nth(1).filter(|stride| stride.is_normal()) else { return false };
    let is_even = |step: f64| (step / stride - 1.0).abs() < 1e-6;
    let start: Vec<_> = steps(column, chains).take(ENOUGH - 1).map(is_even).collect();
    start.iter().filter(|&&even| even).count() >= ENOUGH - 2 && {
        let (even, all) =
            steps(column, chains).fold((0, 0), |(even, all), step| (even + usize::from(is_even(step)), all + 1));
        10 * (even + 1) >= 9 * all
    }
}

/// Whether a column nearly always rises when it moves.
pub fn rises(column: Column, chains: &[Vec<usize>]) -> bool {
    let (mut up, mut down, mut all) = (0, 0, 0);
    for step in steps(column, chains) {
        (up, down, all) = (up + usize::from(step > 0.0), down + usize::from(step < 0.0), all + 1);
    }
    up >= all.min(ENOUGH) && up >= 9 * down
}

/// Whether a flag is set at the start of every chain, and then never again.
pub fn leads(column: Column, chains: &[Vec<usize>]) -> bool {
    chains.iter().all(|rows| {
        let mut flags = rows.iter().map(|&row| names::is_warm_up(column.cell(row)));
        let (starts_set, ends) = (flags.next() == Some(true), flags.any(|flag| !flag));
        starts_set && ends && flags.all(|flag| !flag)
    })
}

/// Whether a column stands still through the last quarter of every chain, as a step size does once it has adapted.
pub fn settles(column: Column, chains: &[Vec<usize>]) -> bool {
    chains.iter().all(|rows| {
        let last = &rows[rows.len() * 3 / 4..];
        last.iter().all(|&row| column.cell(row) == column.cell(last[0]))
    })
}

/// Labels that come in blocks, 1 1 1 2 2 2, or take turns, 1 2 1 2 1 2.
pub struct Labelling {
    /// The first row of each label.
    pub firsts: Vec<usize>,
    /// Whether the labels have equal shares of the rows.
    pub is_regular: bool,
}

impl Labelling {
    pub fn of(column: Column) -> Option<Self> {
        let rows = column.cells().len();
        let most = rows / ENOUGH;
        let mut seen = HashSet::new();
        let mut changes = (0..rows).filter(|&row| row == 0 || column.cell(row) != column.cell(row - 1));
        let mut firsts = Vec::new();
        let returns = changes.find(|&row| {
            firsts.push(row);
            !seen.insert(column.cell(row)) || seen.len() > most
        });
        let labelling = match returns {
            None => {
                let length = rows / firsts.len().max(1);
                let is_regular = (0..).zip(firsts.iter().chain([&rows])).all(|(block, &row)| row == block * length);
                Self { firsts, is_regular }
            }
            Some(period) => {
                firsts.pop();
                let cycles =
                    period == firsts.len() && (period..rows).all(|row| column.cell(row) == column.cell(row - period));
                cycles.then_some(Self { firsts, is_regular: true })?
            }
        };
        (labelling.firsts.len() >= 2).then_some(labelling)
    }

    /// Whether the labels are words, or count up from 0 or 1.
    pub fn is_plain(&self, column: Column) -> bool {
        let labels = || self.firsts.iter().map(|&row| column.cell(row));
        let count_from = |from: u32| labels().zip(from..).all(|(text, count)| cell::number(text) == Some(count.into()));
        count_from(0) || count_from(1) || labels().all(|text| cell::is_text(text) && cell::answer(text).is_none())
    }
}
