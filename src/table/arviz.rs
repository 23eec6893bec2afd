//! The column names of ArviZ's `to_dataframe`, which are Python tuples: `('posterior', 'theta[0]', 'Choate')`.

use super::Group;

const OTHER_GROUPS: [&str; 10] = [
    "posterior_predictive",
    "predictions",
    "log_likelihood",
    "log_prior",
    "prior",
    "prior_predictive",
    "sample_stats_prior",
    "unconstrained_posterior",
    "unconstrained_prior",
    "posterior_warmup",
];

/// The plain name and the group in a tuple. Outside the posterior and its statistics, a name keeps its group's.
pub fn name(tuple: &str) -> Option<(String, Option<Group>)> {
    let items = items(tuple.strip_prefix('(')?.strip_suffix(')').filter(|inner| inner.starts_with(['\'', '"']))?);
    let group = match &*items[0].to_ascii_lowercase() {
        _ if items.len() < 2 => return None,
        "posterior" => Some(Group::Posterior),
        "sample_stats" => Some(Group::SamplerStatistics),
        first => (OTHER_GROUPS.contains(&first) || first.starts_with("warmup_")).then_some(Group::Other),
    };
    let (variable, coordinates) = items[usize::from(group.is_some())..].split_first()?;
    let name = match coordinates.is_empty() || variable.ends_with(']') {
        true => variable.to_string(),
        false => format!("{variable}[{}]", coordinates.join(",")),
    };
    Some((if group == Some(Group::Other) { format!("{}.{name}", items[0]) } else { name }, group))
}

/// The items between a tuple's brackets, without their quotes.
fn items(text: &str) -> Vec<&str> {
    let mut quote = None;
    let parts_items = |letter| {
        match quote {
            None if matches!(letter, '\'' | '"') => quote = Some(letter),
            Some(open) if open == letter => quote = None,
            _ => {}
        }
        letter == ',' && quote.is_none()
    };
    text.split(parts_items).map(|item| item.trim().trim_matches(['\'', '"'])).collect()
}
