//! Which rows of a table make each chain, and in what order.

use super::{Reading, Request, walkers::Likeness};
use crate::{
    figure::number::counted,
    table::{
        Column, Error, Group, Table, cell, coda,
        roles::{
            Account, Role, Statistic,
            draws::{Roles, chain_label},
            names,
        },
    },
};

/// The rows of one chain.
pub struct Rows {
    /// What the file calls it, if the file has others.
    pub label: Option<String>,
    pub kept: Vec<usize>,
    /// How many rows of warm-up were left out.
    pub warm_up: usize,
}

/// The chains of a table whose first `warm_up` rows are warm-up, and whose variables have these values.
pub fn chains(
    table: &Table,
    roles: &Roles,
    values: &[Vec<f64>],
    warm_up: Option<usize>,
    request: Request,
    account: &mut Account,
) -> Result<Vec<Rows>, Error> {
    let mut chains = labelled(table, roles, warm_up.unwrap_or(0))?;
    if request.reading == Reading::Plain {
        return Ok(chains);
    }
    let counter = roles.all(Role::Counter).find(|column| column.present().next().is_some());
    let counts = counter.map(Column::numbers).transpose()?;
    let is_unlabelled = roles.first(Role::Chain).is_none();
    match request.walkers {
        Some(walkers) if !is_unlabelled && walkers > 1 && walkers != chains.len() => {
            let found = counted(chains.len(), "chain");
            return Err(table.unsuitable(format!("it already tells its {found} apart; leave out --walkers {walkers}")));
        }
        Some(walkers) if is_unlabelled && walkers > 1 => {
            let split = chains.iter().map(|rows| split_walkers(table, rows, values, walkers, account));
            return Ok(split.collect::<Result<Vec<_>, _>>()?.into_iter().flatten().collect());
        }
        _ => {}
    }
    if is_unlabelled {
        // pandas keeps each frame's own row labels when it joins them.
        let labels = || table.row_labels().and_then(|labels| Some((labels, labels.numbers().ok()?)));
        if let Some((column, counts)) = counter.zip(counts.clone()).or_else(labels) {
            chains = split_at_restarts(table, chains, column, &counts, account)?;
        }
    }
    if let (true, None, [only]) = (is_unlabelled, request.walkers, &chains[..])
        && let Some(likeness) = Likeness::of(values, &only.kept)
        && let Some(walkers) = likeness.walkers().or_else(|| likeness.thinned_walkers())
    {
        return Err(table.unsuitable(format!(
            "each row is most like the one {walkers} rows before it, as when walkers take turns in emcee's flat chain; \
             give --walkers {walkers}, or --walkers 1 if this is one chain"
        )));
    }
    if let Some((column, counts)) = counter.zip(counts) {
        chains.iter_mut().try_for_each(|rows| put_in_order(&mut rows.kept, column, &counts))?;
    }
    if let (None, None, Some(step_size)) =
        (warm_up, roles.first(Role::WarmUp), roles.first(Role::Statistic(Statistic::StepSize)))
    {
        drop_adaptation(&mut chains, step_size, account);
    }
    Ok(chains)
}

/// The chains as the columns label them, without their warm-up.
fn labelled(table: &Table, roles: &Roles, warm_up: usize) -> Result<Vec<Rows>, Error> {
    let flag = roles.first(Role::WarmUp);
    let is_warm_up = |row: usize| row < warm_up || flag.is_some_and(|flag| names::is_warm_up(flag.cell(row)));
    // Where another of ArviZ's groups has more draws than the posterior, blanks fill the posterior out.
    let is_padded = table.columns().any(|column| column.group() == Some(Group::Other));
    let is_padding = |row: usize| is_padded && roles.variables.iter().all(|column| column.cell(row).is_empty());
    let label = |column: Column, row| {
        let noun = if column.name().to_lowercase().starts_with("walker") { "walker" } else { "chain" };
        let label = cell::label(chain_label(column.cell(row)));
        if label.to_lowercase().starts_with(noun) { label } else { format!("{noun} {label}") }
    };
    let mut chains = Vec::new();
    for rows in &roles.chains {
        let Some(last) = rows.iter().rposition(|&row| !is_padding(row)) else { continue };
        let labels: Vec<_> = roles.all(Role::Chain).map(|column| label(column, rows[0])).collect();
        let label = (!labels.is_empty()).then(|| labels.join(", "));
        let kept: Vec<_> = rows[..=last].iter().copied().filter(|&row| !is_warm_up(row)).collect();
        if kept.is_empty() {
            let place = label.map_or_else(String::new, |label| format!(" in {label}"));
            return Err(table.unsuitable(format!("no draws after warm-up{place}")));
        }
        chains.push(Rows { label, warm_up: last + 1 - kept.len(), kept });
    }
    if chains.is_empty() { Err(table.unsuitable("no draws: its variables are blank")) } else { Ok(chains) }
}

impl Rows {
    /// These rows in parts, numbered from 1, which share the warm-up that was left out.
    fn parted(&self, noun: &str, parts: Vec<Vec<usize>>) -> Vec<Self> {
        let count = parts.len();
        let part = |(index, kept)| {
            let warm_up = (self.warm_up + index) / count;
            Self { label: Some(format!("{noun} {}", index + 1)), kept, warm_up }
        };
        parts.into_iter().enumerate().map(part).collect()
    }
}

fn split_walkers(
    table: &Table,
    rows: &Rows,
    values: &[Vec<f64>],
    walkers: usize,
    account: &mut Account,
) -> Result<Vec<Rows>, Error> {
    let likeness = Likeness::of(values, &rows.kept);
    if let Some(seen) = likeness.as_ref().and_then(Likeness::walkers).filter(|&seen| seen != walkers) {
        let message = format!("its rows look like those of {seen} walkers, not {walkers}; give --walkers {seen}");
        return Err(table.unsuitable(message));
    }
    let length = rows.kept.len() / walkers;
    if length * walkers != rows.kept.len() {
        let found = counted(rows.kept.len(), "row");
        return Err(
            table.unsuitable(format!("{walkers} walkers cannot have equal shares of its {found}; check --walkers"))
        );
    }
    // Before version 3, emcee flattened its chain walker by walker.
    let parts = if likeness.is_some_and(|likeness| likeness.is_in_blocks(walkers)) {
        account.remark(format!("{walkers} walkers, one below another"), "");
        rows.kept.chunks(length).map(<[_]>::to_vec).collect()
    } else {
        account.remark(format!("{walkers} walkers, taking turns"), "");
        (0..walkers).map(|walker| rows.kept[walker..].iter().step_by(walkers).copied().collect()).collect()
    };
    Ok(rows.parted("walker", parts))
}

/// Starts a new chain wherever a counter goes back to its first value.
fn split_at_restarts(
    table: &Table,
    chains: Vec<Rows>,
    counter: Column,
    counts: &[f64],
    account: &mut Account,
) -> Result<Vec<Rows>, Error> {
    let mut split = Vec::new();
    for rows in chains {
        let parts: Vec<_> = rows.kept.chunk_by(|&a, &b| counts[a] <= counts[b]).collect();
        if parts.len() > 1 && coda::columns(table).is_some() {
            let message = "its iterations start again, as in a CODA file from JAGS or BUGS; give its index file too, \
                 or else a header";
            return Err(table.unsuitable(message));
        }
        // Many short runs are walkers taking turns, rather than chains.
        let restarts = parts.iter().all(|part| counts[part[0]] == counts[rows.kept[0]] && part.len() >= parts.len());
        if parts.len() > 1 && restarts {
            account.remark(format!("a new chain at each restart of {}", counter.name()), "");
            split.extend(rows.parted("chain", parts.into_iter().map(<[_]>::to_vec).collect()));
        } else {
            split.push(rows);
        }
    }
    Ok(split)
}

/// Sorts a chain's rows by their counter, which must then tell them all apart.
fn put_in_order(rows: &mut [usize], counter: Column, counts: &[f64]) -> Result<(), Error> {
    let Some(pair) = rows.windows(2).find(|pair| counts[pair[1]] <= counts[pair[0]]) else { return Ok(()) };
    let stray = pair[1];
    rows.sort_by(|&a, &b| counts[a].total_cmp(&counts[b]));
    if rows.is_sorted_by(|&a, &b| counts[a] < counts[b] && counts[b].is_finite()) {
        return Ok(());
    }
    let problem = "does not follow the draw before it; add a 'chain' column if another chain starts, \
         give --walkers if walkers take turns, or --variable if this is no counter";
    Err(counter.cell_error(stray, problem))
}

/// Leaves out the rows before the step size settles: cmdstanpy and Turing can keep warm-up without marking it.
fn drop_adaptation(chains: &mut [Rows], step_size: Column, account: &mut Account) {
    /// Fewer rows than this show neither adapting nor settling.
    const LEAST: usize = 10;
    let adapting = |rows: &Rows| {
        let last = step_size.cell(*rows.kept.last()?);
        let adapting = rows.kept.iter().rposition(|&row| step_size.cell(row) != last)? + 1;
        let sizes = rows.kept[..adapting].chunk_by(|&a, &b| step_size.cell(a) == step_size.cell(b)).count();
        // Chains one below another also have several step sizes, but each for long.
        (adapting >= LEAST && 2 * sizes > adapting && rows.kept.len() - adapting >= LEAST).then_some(adapting)
    };
    let Some(lengths) = chains.iter().map(adapting).collect::<Option<Vec<_>>>() else { return };
    for (rows, length) in chains.iter_mut().zip(lengths) {
        rows.kept.drain(..length);
        rows.warm_up += length;
    }
    account.remark(format!("warm-up ends where {} settles", step_size.name()), "");
}
