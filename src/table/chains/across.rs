//! Chains side by side, as R writes an array: a column for each variable of each chain.

use indexmap::{IndexMap, IndexSet};

use super::Request;
use crate::table::{
    Column, Error, Heading, Table, listed,
    roles::{Account, Role, Unused, draws, patterns},
};

/// A column's chain and variable, as its name gives them.
type Place<'a> = (usize, String, Column<'a>);

/// The table with one chain below another, if they lie side by side. Naming a column as it stands prevents this.
pub fn stacked(table: &Table, request: Request, account: &mut Account) -> Result<Option<Table>, Error> {
    let suggested = draws::suggested(table);
    if suggested.iter().any(|(column, role)| *role == Some(Role::Chain) || column.group().is_some()) {
        return Ok(None);
    }
    let rows = [(0..table.rows()).collect()];
    let is_counter = |entry: &&(Column, _)| entry.1 == Some(Role::Counter) || patterns::is_even(entry.0, &rows);
    let (counters, columns): (Vec<_>, Vec<_>) = suggested.iter().partition(is_counter);
    let columns: Vec<_> = columns.into_iter().map(|&(column, _)| column).collect();
    let by_draw = counters.iter().any(|(column, _): &&(Column, _)| column.name() == "draw");
    let places = numbered(&columns, by_draw).or_else(|| repeated(&columns)).unwrap_or_else(|| marked(&columns));

    let mut variables: IndexMap<&str, Vec<_>> = IndexMap::new();
    places.iter().for_each(|(chain, variable, column)| variables.entry(variable).or_default().push((*chain, *column)));
    let is_as_it_stands = |name: &String| table.column(name).is_ok() && !variables.contains_key(&name[..]);
    if variables.values().all(|columns| columns.len() < 2) || request.variables.iter().any(is_as_it_stands) {
        return Ok(None);
    }
    let chains: IndexSet<_> = places.iter().map(|(chain, ..)| *chain).collect();
    variables.values_mut().for_each(|columns| columns.sort_by_key(|(chain, _)| chains.get_index_of(chain)));
    let is_whole = |columns: &Vec<(usize, Column)>| columns.iter().map(|(chain, _)| chain).eq(&chains);
    let placed: IndexSet<_> = places.iter().map(|(.., column)| column.place()).collect();
    let (numbers, words): (Vec<Column>, Vec<_>) =
        columns.iter().filter(|column| !placed.contains(&column.place())).partition(|column| column.is_numeric());
    if !numbers.is_empty() || !variables.values().all(is_whole) {
        return Err(table.unsuitable(format!(
            "some columns look like chains side by side ({}), but not all do; \
             keep only those, with every variable in every chain, or name each variable with --variable",
            listed(places.iter().map(|(.., column)| column.name())),
        )));
    }

    let example = variables[0][1].1.name();
    let detail =
        format!("{example} is chain {} of {}; --variable {example} reads it alone", chains[1], variables.keys()[0]);
    let detail = if variables.contains_key(example) { String::new() } else { detail };
    account.remark(format!("{} chains side by side", chains.len()), detail);
    for &(counter, _) in counters {
        if request.plots(counter) {
            variables.insert(counter.name(), chains.iter().map(|&chain| (chain, counter)).collect());
        } else {
            account.record(counter.name(), Role::Counter);
        }
    }
    words.iter().for_each(|column| account.record(column.name(), Role::Unused(Unused::Text)));
    let (labels, variables) = (&chains.iter().map(usize::to_string).collect::<Vec<_>>(), &variables);
    let row = |(chain, row): (usize, usize)| {
        let values = variables.values().map(move |columns| columns[chain].1.cell(row));
        (table.lines[row], [&labels[chain][..]].into_iter().chain(values))
    };
    let names = variables.iter().map(|(&name, columns)| (name.into(), columns.iter().map(|entry| entry.1).collect()));
    let names = [(".chain".into(), Vec::new())].into_iter().chain(names);
    let rows = (0..labels.len()).flat_map(|chain| (0..table.rows()).map(move |row| (chain, row)));
    Ok(Some(table.rearranged(Heading::gathered(names), rows.map(row))))
}

/// What one variable is called when only its chains are named.
const NAMELESS: &str = "V1";

/// Columns called 1, 2, 3 by R, or 0, 1, 2 beside xarray's `draw`: the chains of one variable.
fn numbered<'a>(columns: &[Column<'a>], by_draw: bool) -> Option<Vec<Place<'a>>> {
    let place = |(chain, column): (usize, &Column<'a>)| {
        (column.name() == chain.to_string()).then(|| (chain, NAMELESS.to_owned(), *column))
    };
    (usize::from(!by_draw)..).zip(columns).map(place).collect()
}

/// The same variables over again: `mu,tau,mu,tau`, or with R's endings, `mu,tau,mu.1,tau.1` and `mu.1,tau.1,mu.2,tau.2`.
/// Stan orders the elements of its vectors the other way.
fn repeated<'a>(columns: &[Column<'a>]) -> Option<Vec<Place<'a>>> {
    let endings: [fn(usize) -> String; 3] = [
        |_| String::new(),
        |block| if block == 0 { String::new() } else { format!(".{block}") },
        |block| format!(".{}", block + 1),
    ];
    endings.into_iter().find_map(|ending| {
        let stem = |index: usize, block| columns.get(index)?.name().strip_suffix(&ending(block));
        let first = stem(0, 0)?;
        let period = (1..columns.len()).find(|&index| stem(index, 1) == Some(first))?;
        // The columns of Stan's matrices do come in this order.
        let is_a_matrix = first.rsplit_once('.').is_some_and(|(_, last)| chain_number(last).is_some());
        let place = |(index, column): (usize, &Column<'a>)| {
            let variable = stem(index, index / period).filter(|&variable| Some(variable) == stem(index % period, 0))?;
            Some((index / period + 1, with_brackets(variable), *column))
        };
        let is_whole = period > 1 && columns.len().is_multiple_of(period) && !is_a_matrix;
        is_whole.then(|| columns.iter().enumerate().map(place).collect())?
    })
}

/// The columns that name their chain: `X2.mu` and `2.mu` from posterior, `chain:2.mu` from rstan, `mu_chain2`, `chain2`.
fn marked<'a>(columns: &[Column<'a>]) -> Vec<Place<'a>> {
    const JOINS: [char; 5] = ['.', ':', '_', ' ', '-'];
    let place = |column: &Column<'a>| {
        let name = column.name();
        let (before, rest) = match name.to_ascii_lowercase().find("chain") {
            Some(start) => (Some(name[..start].trim_end_matches(JOINS)), name[start + 5..].trim_start_matches(JOINS)),
            None => (None, name.strip_prefix('X').unwrap_or(name)),
        };
        let (digits, after) = rest.split_at(rest.find(|letter: char| !letter.is_ascii_digit()).unwrap_or(rest.len()));
        let variable = match before {
            Some("") if after.is_empty() => NAMELESS,
            Some("") => after.strip_prefix(JOINS)?,
            Some(before) => after.is_empty().then_some(before)?,
            None => after.strip_prefix('.').filter(|name| name.starts_with(|letter: char| !letter.is_ascii_digit()))?,
        };
        Some((chain_number(digits)?, with_brackets(variable), *column))
    };
    columns.iter().filter_map(place).collect()
}

fn chain_number(digits: &str) -> Option<usize> {
    digits.parse::<u16>().ok().map(usize::from)
}

/// `L[2,1]`, from the `L.2.1.` that R makes of it.
fn with_brackets(name: &str) -> String {
    let Some(inner) = name.strip_suffix('.') else { return name.to_owned() };
    let parts: Vec<_> = inner.split('.').collect();
    let subscripts = parts.iter().rev().take_while(|part| part.parse::<u32>().is_ok()).count();
    match parts.split_at(parts.len() - subscripts) {
        ([], _) | (_, []) => name.to_owned(),
        (stem, subscripts) => format!("{}[{}]", stem.join("."), subscripts.join(",")),
    }
}
