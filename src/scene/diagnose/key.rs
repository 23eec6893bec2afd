//! Telling a lane's chains apart without colour.

use crate::{
    figure::{Line, Phrase, Styled, Tone},
    table::chains::Chain,
};

/// A short tag for each chain that is drawn, and the row that explains the tags.
pub struct Key {
    pub tags: Vec<String>,
    pub line: Line,
}

impl Key {
    /// Labels that differ only in a character or two, as `chain 0` or `out-3.csv`, lend those. Others are numbered.
    pub fn new(chains: &[Chain], shown: usize) -> Self {
        let labels: Vec<&str> = chains.iter().take(shown).map(|chain| &chain.label[..]).collect();
        let own = differences(&labels).filter(|tags| tags.iter().all(|tag| (1..=2).contains(&tag.chars().count())));
        let has_own = own.is_some();
        let tags = own.unwrap_or_else(|| (1..=labels.len()).map(|number| number.to_string()).collect());
        let row = |opening: &str, entry: &dyn Fn(usize) -> String| {
            (0..tags.len()).fold(opening.muted(), |row: Phrase, chain| row + entry(chain).tone(Tone::Lane(chain)))
        };
        let count = if chains.len() > shown { format!("{shown} of {} chains", chains.len()) } else { "chains".into() };
        let full = |chain: usize| {
            format!("  ● {}{}", if has_own { String::new() } else { format!("{} ", tags[chain]) }, labels[chain])
        };
        let line = Line(vec![
            row(if chains.len() > shown { &count } else { "" }, &full),
            row(&count, &|chain| format!("  ● {}", tags[chain])),
            row("chains", &|chain| format!(" {}", tags[chain])),
        ]);
        Self { tags, line }
    }
}

/// What is left of each label without the start and the end that all share, if that tells them apart.
fn differences(labels: &[&str]) -> Option<Vec<String>> {
    let mut rests: Vec<std::str::Chars> = labels.iter().map(|label| label.chars()).collect();
    for take in [std::str::Chars::next, std::str::Chars::next_back] {
        // Digits stay together, so that chains 10 and 11 are not called 0 and 1.
        while let Some(shared) = take(&mut rests[0].clone()).filter(|shared| !shared.is_ascii_digit())
            && rests.iter().all(|rest| take(&mut rest.clone()) == Some(shared))
        {
            rests.iter_mut().for_each(|rest| _ = take(rest));
        }
    }
    let tags: Vec<String> = rests.into_iter().map(String::from_iter).collect();
    (1..tags.len()).all(|chain| !tags[..chain].contains(&tags[chain])).then_some(tags)
}
