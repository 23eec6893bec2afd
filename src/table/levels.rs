//! A column of words, coded as numbers for a regression.

use std::collections::BTreeMap;

use super::{Column, Error, Fault, cell, listed, roles::Account};
use crate::{
    model::logistic::{MAX_PREDICTORS, Predictor},
    names::Unknown,
};

/// The words in a column, whatever their letter case, in alphabetical order.
pub struct Levels<'a> {
    column: Column<'a>,
    /// Each word in lower case, and as it is first written.
    words: Vec<(String, String)>,
}

fn key(text: &str) -> String {
    cell::label(text.trim_end_matches('.')).to_lowercase()
}

impl<'a> Levels<'a> {
    pub fn of(column: Column<'a>) -> Result<Self, Error> {
        if column.holds_figures() {
            // Each figure would pass for a level.
            column.numbers()?;
        }
        let mut words = BTreeMap::new();
        for (row, text) in column.cells().enumerate().filter(|(_, text)| !cell::is_missing(text)) {
            if cell::is_spoilt(text) {
                return Err(column.row_error(row, Fault::NotUtf8));
            }
            words.entry(key(text)).or_insert_with(|| cell::label(text));
            if words.len() > MAX_PREDICTORS + 1 {
                break;
            }
        }
        if words.len() > MAX_PREDICTORS + 1 || words.len() > 2 && words.len() == column.present().count() {
            let examples = listed(column.present().take(2).map(cell::excerpt));
            return Err(column.error(format!(
                "holds text ({examples}, …) with too many values for a category; write it as numbers"
            )));
        }
        Ok(Self { column, words: words.into_iter().collect() })
    }

    /// The level of each row, counted from 0, or NaN where it is missing.
    pub fn numbers(&self) -> Vec<f64> {
        let level = |text| self.level(&key(text)).map_or(f64::NAN, |level| level as f64);
        self.column.cells().map(level).collect()
    }

    fn level(&self, key: &str) -> Option<usize> {
        self.words.binary_search_by_key(&key, |(key, _)| key).ok()
    }

    /// A note on a level that only one row has, among several: it is often a slip of the pen.
    pub fn stray(&self, numbers: &[f64]) -> Option<String> {
        let is_alone = |&level: &usize| numbers.iter().filter(|&&number| number == level as f64).take(2).count() == 1;
        let word = &self.words[(0..self.words.len()).find(is_alone).filter(|_| self.words.len() > 2)?].1;
        Some(format!("only one row has {} '{word}'; is it misspelt?", self.column.name()))
    }

    /// The column as outcomes, if it has two levels.
    pub fn outcomes(&self, account: &mut Account) -> Option<Vec<f64>> {
        (self.words.len() == 2).then(|| {
            self.tell_of_two(0, 1, account);
            self.numbers()
        })
    }

    fn tell_of_two(&self, zero: usize, one: usize, account: &mut Account) {
        let (name, zero, one) = (self.column.name(), &self.words[zero].1, &self.words[one].1);
        account.remark(format!("{name} is 1 for {one}"), format!("0 for {zero}"));
    }

    /// An indicator for each level among `numbers` but the first, or for the `only` one that is named.
    pub fn indicators(
        &self,
        numbers: &[f64],
        only: Option<&str>,
        account: &mut Account,
    ) -> Result<Vec<Predictor>, Error> {
        let name = self.column.name();
        let present: Vec<_> = (0..self.words.len()).filter(|&level| numbers.contains(&(level as f64))).collect();
        let indicator = |name, level: usize| Predictor {
            name,
            values: numbers.iter().map(|&number| f64::from(number == level as f64)).collect(),
        };
        let subscripted = |level: usize| indicator(format!("{name}[{}]", self.words[level].1), level);
        match (only, &present[..]) {
            (Some(only), _) => {
                let level = self.level(&key(only)).filter(|level| present.contains(level)).ok_or_else(|| {
                    let unknown = Unknown::new("level", only, present.iter().map(|&level| &self.words[level].1));
                    self.column.error(format!("has an {unknown}"))
                })?;
                account.remark(format!("{name}[…] is 1 for that level, else 0"), "");
                Ok(vec![subscripted(level)])
            }
            (None, &[zero, one]) => {
                self.tell_of_two(zero, one, account);
                Ok(vec![indicator(name.to_owned(), one)])
            }
            (None, _) => {
                let detail = format!("{name}[…] is 1 for that level");
                account
                    .remark(format!("{name} has an indicator for each level but {}", self.words[present[0]].1), detail);
                Ok(present[1..].iter().copied().map(subscripted).collect())
            }
        }
    }
}
