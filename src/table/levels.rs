//! A column of words, coded as numbers for a regression.

use std::collections::{BTreeMap, BTreeSet};

use indexmap::IndexSet;

use super::{Column, Error, Fault, cell, listed, roles::Account};
use crate::{
    model::logistic::{MAX_PREDICTORS, Predictor},
    names::Unknown,
};

/// The words in a column, in alphabetical order.
pub struct Levels<'a> {
    column: Column<'a>,
    case: Case,
    /// Each word's key, and how it is first written.
    words: Vec<(String, String)>,
    /// The other spellings that were met, each with its word.
    merged: IndexSet<(String, String)>,
}

/// Whether letter case tells the words of a column apart.
#[derive(Clone, Copy, PartialEq)]
pub enum Case {
    Ignored,
    Kept,
}

impl Case {
    /// Case is kept in genotypes such as AA, Aa and aa, and where one letter in its two cases is all that there is.
    pub fn of(column: Column) -> Self {
        let spellings: BTreeSet<&str> = column.present().collect();
        let is_heterozygous = |text: &&str| {
            let letters: Vec<char> = text.chars().filter(|letter| !matches!(letter, '/' | '|' | ' ')).collect();
            let (pairs, odd) = letters.as_chunks::<2>();
            odd.is_empty() && pairs.iter().all(|[a, b]| a.eq_ignore_ascii_case(b)) && pairs.iter().any(|[a, b]| a != b)
        };
        let keys: BTreeSet<String> = spellings.iter().map(|text| Self::Ignored.key(text)).collect();
        let is_one_letter = keys.len() == 1 && keys.iter().all(|key| key.chars().count() == 1);
        if is_one_letter || spellings.iter().any(is_heterozygous) { Self::Kept } else { Self::Ignored }
    }

    /// What all the spellings of a word have in common.
    pub fn key(self, text: &str) -> String {
        let word = cell::label(text.trim_end_matches('.'));
        if self == Self::Kept { word } else { word.to_lowercase() }
    }
}

impl<'a> Levels<'a> {
    pub fn of(column: Column<'a>) -> Result<Self, Error> {
        if column.holds_figures() {
            // Each figure would pass for a level.
            column.numbers()?;
        }
        let (case, mut words, mut merged) = (Case::of(column), BTreeMap::new(), IndexSet::new());
        for (row, text) in column.cells().enumerate().filter(|(_, text)| !cell::is_missing(text)) {
            if cell::is_spoilt(text) {
                return Err(column.row_error(row, Fault::NotUtf8));
            }
            let spelling = cell::label(text);
            let word = words.entry(case.key(text)).or_insert_with(|| spelling.clone());
            merged.extend((*word != spelling).then(|| (spelling, word.clone())));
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
        Ok(Self { column, case, words: words.into_iter().collect(), merged })
    }

    /// The level of each row, counted from 0, or NaN where it is missing.
    pub fn numbers(&self) -> Vec<f64> {
        let level = |text| self.level(&self.case.key(text)).map_or(f64::NAN, |level| level as f64);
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
            self.tell_of_spellings(account);
            self.tell_of_two(0, 1, account);
            self.numbers()
        })
    }

    fn tell_of_spellings(&self, account: &mut Account) {
        if !self.merged.is_empty() {
            let merged = listed(self.merged.iter().map(|(spelling, word)| format!("'{spelling}' as '{word}'")));
            account.remark(format!("{} reads {merged}", self.column.name()), "rename a level that differs");
        }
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
        self.tell_of_spellings(account);
        match (only, &present[..]) {
            (Some(only), _) => {
                let level =
                    self.level(&self.case.key(only)).filter(|level| present.contains(level)).ok_or_else(|| {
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
