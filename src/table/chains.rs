//! Markov chains from tables of draws.

use indexmap::IndexMap;

use super::{Column, Error, Fault, Table, cell, counted, listed, stan};

/// The most chains in a lane.
pub const MAX_CHAINS: usize = 10_000;
/// The most lanes in a set of files.
pub const MAX_LANES: usize = 16;

const CHAIN: [&str; 4] = ["chain", ".chain", "chain__", "chain_id"];
const COUNTERS: [&str; 9] = ["draw", ".iteration", ".draw", "iteration", "iter", "step", "index", "iter__", "draw__"];
const ACCEPTED: [&str; 3] = ["accepted", "accept", "accept_stat__"];

/// The draws of one sampler: one or more chains over the same variables.
#[derive(Clone, Debug, PartialEq)]
pub struct Lane {
    /// The value in the `lane` column, or `draws`.
    pub name: String,
    /// The names of the variables.
    pub variables: Vec<String>,
    /// The chains, all of one length and none empty.
    pub chains: Vec<Chain>,
    /// What was left out or looks wrong.
    pub notes: Vec<String>,
}

/// One chain.
#[derive(Clone, Debug, PartialEq)]
pub struct Chain {
    /// What the user knows it by: `chain 3` as its file numbers it, `wrong.csv`, or `chain 3 of wrong.csv`.
    pub label: String,
    /// The draws of each variable, in order.
    pub values: Vec<Vec<f64>>,
    /// Whether each proposal was accepted, or with what probability, where the file says.
    pub accepted: Option<Vec<f64>>,
    /// Each draw's weight, where the draws are not equally weighted: finite, at least 0, and on one scale in a lane.
    pub weights: Option<Vec<f64>>,
    /// Rows of saved warm-up that were left out.
    pub warm_up: usize,
    /// Transitions that Stan flagged as divergent.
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
    fn finish(&mut self) {
        let warm_up: usize = self.chains.iter().map(|chain| chain.warm_up).sum();
        if warm_up > 0 {
            self.notes.push(format!("{} of saved warm-up left out", counted(warm_up, "row")));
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
        if let Some((first, copy)) = (1..self.chains.len()).find_map(|copy| Some((original(copy)? + 1, copy + 1))) {
            self.notes.push(format!("chains {first} and {copy} are identical: was a seed or a file used twice?"));
        }
    }
}

/// The lanes in a set of files. Each file adds its chains to the lanes that it names.
pub fn lanes<'a>(tables: impl IntoIterator<Item = &'a Table>) -> Result<Vec<Lane>, Error> {
    let mut lanes = IndexMap::new();
    let tables: Vec<_> = tables.into_iter().collect();
    for table in &tables {
        add(table, tables.len() > 1, &mut lanes)?;
    }
    lanes.values_mut().for_each(Lane::finish);
    Ok(lanes.into_values().collect())
}

/// What each column of a file of draws is for.
struct Roles<'a> {
    lane: Option<Column<'a>>,
    chain: Option<Column<'a>>,
    counter: Option<Column<'a>>,
    accepted: Option<Column<'a>>,
    divergent: Option<Column<'a>>,
    variables: IndexMap<&'a str, Column<'a>>,
    text: Vec<&'a str>,
}

impl<'a> Roles<'a> {
    fn of(table: &'a Table) -> Result<Self, Error> {
        let is_among =
            |column: &Column, names: &[&str]| names.iter().any(|name| column.name().eq_ignore_ascii_case(name));
        let find = |names: &[&str]| table.columns().find(|column| is_among(column, names));
        // A parameter may be called `step`, but its draws are not whole numbers.
        let is_counter = |column: &Column| {
            is_among(column, &COUNTERS) && column.cells().take(20).filter_map(cell::number).all(|n| n.fract() == 0.0)
        };
        let mut roles = Self {
            lane: find(&["lane"]),
            chain: find(&CHAIN),
            counter: table.columns().find(is_counter),
            accepted: find(&ACCEPTED),
            divergent: find(&["divergent__", "n_divergent__"]),
            variables: IndexMap::new(),
            text: Vec::new(),
        };
        for column in table.columns() {
            let name = column.name();
            let is_stans_own = name.ends_with("__") && !name.eq_ignore_ascii_case("lp__");
            if is_stans_own || is_counter(&column) || [roles.lane, roles.chain, roles.accepted].contains(&Some(column))
            {
                continue;
            }
            if !column.is_numeric() {
                roles.text.push(name);
            } else if roles.variables.insert(name, column).is_some() {
                return Err(table.error(Fault::RepeatedName(name.to_owned())));
            }
        }
        if roles.variables.is_empty() {
            let message = "no column holds draws; write one column of numbers for each variable";
            return Err(table.error(Fault::Unsuitable(message.into())));
        }
        Ok(roles)
    }

    /// The rows of each chain, under the names of its lane and itself, in order of first appearance.
    fn groups(
        &self,
        table: &'a Table,
        rows: std::ops::Range<usize>,
    ) -> Result<IndexMap<[&'a str; 2], Vec<usize>>, Error> {
        let mut groups: IndexMap<_, Vec<usize>> = IndexMap::new();
        let mut current = 0;
        for row in rows {
            let label = |column: Option<Column<'a>>| match column.map(|column| (column, column.cell(row))) {
                Some((column, "")) => Err(column.cell_error(row, "is empty; every draw needs a value here")),
                Some((_, text)) => Ok(text),
                None => Ok("draws"),
            };
            let key = [label(self.lane)?, label(self.chain)?];
            if groups.get_index(current).is_none_or(|(last, _)| *last != key) {
                let entry = groups.entry(key);
                current = entry.index();
                entry.or_default();
            }
            groups[current].push(row);
            if groups.len() > MAX_LANES * MAX_CHAINS {
                return Err(too_many(table));
            }
        }
        Ok(groups)
    }
}

fn too_many(table: &Table) -> Error {
    table.error(Fault::Unsuitable(format!(
        "more than the limit of {MAX_LANES} lanes of {MAX_CHAINS} chains; check the 'lane' and 'chain' columns"
    )))
}

fn add(table: &Table, among_others: bool, lanes: &mut IndexMap<String, Lane>) -> Result<(), Error> {
    let run = stan::Run::of(table);
    let warm_up = run.as_ref().map_or(Ok(0), stan::Run::warm_up)?;
    if warm_up == table.rows() {
        let message =
            if warm_up == 0 { "no draws: the file has a header but no rows" } else { "no draws after warm-up" };
        return Err(table.error(Fault::Unsuitable(message.into())));
    }
    if ends_in_a_stump(table) {
        return Err(table.error(Fault::CutOff(table.lines[table.rows() - 1])));
    }

    let roles = Roles::of(table)?;
    let numbers = |column: Option<Column>| column.map(Column::numbers).transpose();
    let (counter, accepted, divergent) = (numbers(roles.counter)?, numbers(roles.accepted)?, numbers(roles.divergent)?);
    let columns = roles.variables.values().map(|column| column.numbers()).collect::<Result<Vec<_>, _>>()?;

    let mut notes = table.notes.clone();
    notes.extend(run.and_then(|run| run.shortfall(table.rows() - warm_up)));
    if !roles.text.is_empty() {
        notes.push(format!("columns of text are left out: {}", listed(&roles.text)));
    }
    if !table.has_header && columns.len() > table.rows() {
        notes.push("there are more columns than rows: each row should be one draw, so is the file transposed?".into());
    }

    for ([name, chain], rows) in roles.groups(table, warm_up..table.rows())? {
        let name = cell::label(name);
        let variables = || roles.variables.keys().map(|&name| name.to_owned()).collect();
        let new = || Lane { name: name.clone(), variables: variables(), chains: Vec::new(), notes: Vec::new() };
        let lane = lanes.entry(name.clone()).or_insert_with(new);
        let pick = |values: &Vec<f64>| rows.iter().map(|&row| values[row]).collect::<Vec<_>>();
        let values = matching(&lane.variables, &roles, table)?.into_iter().map(|index| pick(&columns[index])).collect();
        let divergences = divergent.as_ref().map_or(0, |flags| rows.iter().filter(|&&row| flags[row] > 0.0).count());
        let label = match roles.chain {
            Some(_) if among_others => format!("chain {} of {}", cell::label(chain), table.file_name()),
            Some(_) => format!("chain {}", cell::label(chain)),
            None => table.file_name(),
        };
        let accepted = accepted.as_ref().map(pick);
        lane.chains.push(Chain { label, values, accepted, weights: None, warm_up, divergences });

        let falls = |counter: &Vec<f64>| rows.windows(2).find(|pair| counter[pair[1]] <= counter[pair[0]]);
        if let Some(pair) = counter.as_ref().and_then(falls) {
            let problem =
                "does not follow the draw before it; sort the rows, or add a 'chain' column if a new chain starts";
            return Err(roles.counter.expect("a counter was read").cell_error(pair[1], problem));
        }
        let fresh: Vec<_> = notes.iter().filter(|note| !lane.notes.contains(note)).cloned().collect();
        lane.notes.extend(fresh);
        if lane.chains.len() > MAX_CHAINS || lanes.len() > MAX_LANES {
            return Err(too_many(table));
        }
    }
    Ok(())
}

/// Where each of a lane's variables lies among a file's, which must be the same ones in any order.
fn matching(variables: &[String], roles: &Roles, table: &Table) -> Result<Vec<usize>, Error> {
    let place = |name: &String| {
        let any_case = || roles.variables.values().position(|column| column.is_called(name));
        roles.variables.get_index_of(name.as_str()).or_else(any_case)
    };
    let places: Option<Vec<_>> = variables.iter().map(place).collect();
    places.filter(|places| places.len() == roles.variables.len()).ok_or_else(|| {
        let (here, before) = (listed(roles.variables.keys()), listed(variables));
        table.error(Fault::Unsuitable(format!(
            "its variables ({here}) differ from those of the files before it ({before}); diagnose one model at a time"
        )))
    })
}

/// Whether the file stops inside its last number: no line end, and a cell far shorter than all those above it.
fn ends_in_a_stump(table: &Table) -> bool {
    let Some(column) = table.columns().last().filter(|_| !table.terminated) else { return false };
    let mut cells = column.cells().rev();
    let last = cells.next().unwrap_or_default();
    let has_exponent = |text: &str| text.contains(['e', 'E']) && cell::number(text).is_some();
    let is_whole = |text: &str| {
        let lost_exponent = has_exponent(text) && !has_exponent(last);
        lost_exponent || text.len() > last.len() + 3 || last.is_empty() && !text.is_empty()
    };
    cells.len() >= 5 && cells.all(is_whole)
}
