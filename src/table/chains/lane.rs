//! Draws as the diagnostics take them.

use crate::{
    names::Unknown,
    table::{cell, counted, roles::Account},
};

/// The most chains in a lane.
pub const MAX_CHAINS: usize = 10_000;
/// The most lanes in a set of files.
pub const MAX_LANES: usize = 16;
/// The most numbers in a lane whose rows are repeated by their counts. Past it, the counts stay weights.
pub const MAX_REPEATED: usize = 50_000_000;

/// The draws of one sampler: one or more chains over the same variables.
#[derive(Clone, Debug, PartialEq)]
pub struct Lane {
    /// The value in the `lane` column, or `draws`.
    pub name: String,
    /// The names of the variables.
    pub variables: Vec<String>,
    /// For each variable, what else its file calls it.
    pub aliases: Vec<Vec<String>>,
    /// The chains, all of one length and none empty.
    pub chains: Vec<Chain>,
    /// What looks wrong.
    pub notes: Vec<String>,
    /// What was set aside or rearranged.
    pub roles: Account,
}

/// One chain.
#[derive(Clone, Debug, PartialEq)]
pub struct Chain {
    /// What the user knows it by: `chain 3` as its file numbers it, `wrong.csv`, or `chain 3 of wrong.csv`.
    pub label: String,
    /// The name of the file that it came from.
    pub file: String,
    /// The draws of each variable, in order.
    pub values: Vec<Vec<f64>>,
    /// Whether each proposal was accepted, or with what probability, where the file says.
    pub accepted: Option<Vec<f64>>,
    /// Each draw's weight, where the draws are not equally weighted: finite, at least 0, and on one scale in a lane.
    pub weights: Option<Vec<f64>>,
    /// Rows of saved warm-up that were left out.
    pub warm_up: usize,
    /// Transitions that the sampler flagged as divergent.
    pub divergences: usize,
}

impl Chain {
    fn length(&self) -> usize {
        self.values[0].len()
    }
}

impl Lane {
    /// The number of draws in each chain.
    pub fn length(&self) -> usize {
        self.chains[0].length()
    }

    /// The place of the variable with this name or alias, in any letter case unless the case tells two apart.
    pub fn place(&self, typed: &str) -> Result<usize, Unknown> {
        let name = cell::label(typed);
        let is_alike = |known: &String| known.to_lowercase() == name.to_lowercase();
        (self.variables.iter().position(|known| *known == name))
            .or_else(|| self.variables.iter().position(is_alike))
            .or_else(|| self.aliases.iter().position(|aliases| aliases.iter().any(is_alike)))
            .ok_or_else(|| Unknown::new("variable", typed, &self.variables))
    }

    /// The draws of one variable, chain by chain.
    pub fn draws(&self, variable: usize) -> Vec<&[f64]> {
        self.chains.iter().map(|chain| &chain.values[variable][..]).collect()
    }

    /// Leaves out all but these draws of each chain.
    pub fn keep(&mut self, draws: std::ops::Range<usize>) {
        for values in self
            .chains
            .iter_mut()
            .flat_map(|chain| chain.values.iter_mut().chain(&mut chain.accepted).chain(&mut chain.weights))
        {
            values.truncate(draws.end);
            values.drain(..draws.start);
        }
    }

    /// Cuts the chains to one length, as R-hat needs, and notes what a reader should know of them.
    pub(super) fn finish(&mut self) {
        let warm_up: usize = self.chains.iter().map(|chain| chain.warm_up).sum();
        if warm_up > 0 {
            self.roles.remark(format!("{} of saved warm-up left out", counted(warm_up, "row")), "");
        }
        let lengths = self.chains.iter().map(Chain::length);
        let (shortest, longest) = (lengths.clone().min().unwrap_or(0), lengths.max().unwrap_or(0));
        if shortest < longest {
            self.notes.push(format!(
                "the chains are of unequal length, {shortest} to {longest} draws: only the first {shortest} of each are used"
            ));
            self.keep(0..shortest);
        }
        let original =
            |copy: usize| self.chains[..copy].iter().position(|chain| chain.values == self.chains[copy].values);
        if let Some(pair) = (1..self.chains.len()).find_map(|copy| Some([original(copy)?, copy])) {
            let [first, copy] = pair.map(|chain| &self.chains[chain].label);
            self.notes.push(format!("{first} and {copy} are identical: was a seed or a file used twice?"));
        }
    }
}
