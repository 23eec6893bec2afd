//! The long form: several rows for each draw, one for each variable or for each element of a vector.
//!
//! ggmcmc, tidybayes and pandas' `melt` name the variable in a column. xarray gives a column to each dimension, and
//! repeats a variable along those that it does not have.

use crate::{
    figure::number::counted,
    table::{
        Column, Error, Fault, Heading, MAX_COLUMNS, Table, cell,
        classes::Classes,
        listed,
        roles::{
            Account, Role, Unused, draws,
            names::{self, Claim},
        },
    },
};

/// The table with one row for each draw, if it has several.
pub fn widened(table: &Table, account: &mut Account, notes: &mut Vec<String>) -> Result<Option<Table>, Error> {
    let Some(long) = Long::of(table, account)? else { return Ok(None) };
    let grid = long.grid(notes)?;
    let mut columns: Vec<_> = long.keys.iter().map(|&key| (key.name().to_owned(), key, 0)).collect();
    for &value in &long.values {
        let dimensions = long.dimensions(value, &grid);
        if !dimensions.is_empty() && value.is_numeric() {
            // A fault is named here, while its row is still its own.
            value.numbers()?;
        }
        let elements = long.elements_by(&dimensions).first;
        if columns.len() + elements.len() > MAX_COLUMNS {
            return Err(table.error(Fault::TooWide));
        }
        columns.extend(elements.into_iter().map(|element| (long.name(value, &dimensions, element), value, element)));
    }
    account.remark(format!("long form, spread by {}", listed(long.coordinates.iter().map(|column| column.name()))), "");
    let headings = Heading::gathered(columns.iter().map(|(name, column, _)| (name.clone(), vec![*column])));
    let rows = grid
        .iter()
        .map(|rows| (table.lines[rows[0]], columns.iter().map(|(_, column, element)| column.cell(rows[*element]))));
    Ok(Some(table.rearranged(headings, rows)))
}

struct Long<'a> {
    /// The columns that say which draw a row is of.
    keys: Vec<Column<'a>>,
    /// Those that say which element of the draw it holds.
    coordinates: Vec<Column<'a>>,
    /// The coordinate that names the variable.
    parameter: Option<Column<'a>>,
    values: Vec<Column<'a>>,
    draws: Classes,
    elements: Classes,
}

impl<'a> Long<'a> {
    fn of(table: &'a Table, account: &mut Account) -> Result<Option<Self>, Error> {
        let (keys, others) = Keys::of(table);
        let named = |list| others.iter().copied().filter(move |column| names::is_among(column.name(), list));
        let has_value = others.len() < 10 && named(names::VALUE).any(Column::is_numeric);
        if !keys.has_counter && !has_value {
            return Ok(None);
        }
        let is_text = |column: &Column| !column.is_numeric();
        let parameter = named(names::PARAMETER).find(is_text);
        let draws = Classes::by(table.rows(), keys.columns.iter().copied());
        let (turns, pattern) = (draws.turns(), draws.members().swap_remove(0));
        let is_coordinate = |column: &Column| {
            let varies = pattern.iter().any(|&row| column.cell(row) != column.cell(0));
            let recurs = |(text, &turn): (&str, &usize)| pattern.get(turn).is_none_or(|&row| column.cell(row) == text);
            let is_patterned = || draws.count() > 1 && column.cells().zip(&turns).all(recurs);
            varies
                && (Some(*column) == parameter || keys.has_counter && (has_value && is_text(column) || is_patterned()))
        };
        let (mut candidates, values): (Vec<_>, Vec<_>) = others.iter().copied().partition(is_coordinate);
        candidates.sort_by_key(|&column| Some(column) != parameter);

        let mut elements = Classes::by(table.rows(), []);
        let (coordinates, synonyms): (Vec<_>, Vec<_>) = candidates.into_iter().partition(|column| {
            let before = elements.count();
            elements = elements.split(|row| column.cell(row));
            elements.count() > before
        });
        let parameter =
            coordinates.first().copied().filter(|first| Some(*first) == parameter || has_value && is_text(first));
        match coordinates[usize::from(parameter.is_some())..] {
            // With no chain column, what parts the rows of one iteration is more likely the chain than a subscript.
            _ if parameter.is_none() && (coordinates.is_empty() || !keys.has_chain) => return Ok(None),
            [other, ..] if !keys.has_chain => {
                return Err(other.error("could number chains or elements; call it 'chain', or add a 'chain' column"));
            }
            _ => {}
        }
        synonyms.iter().for_each(|column| account.record(column.name(), Role::Unused(Unused::Text)));
        // Rows that agree in all else are of successive draws.
        let repeats = draws.split(|row| elements.of[row]).turns();
        let draws = draws.split(|row| repeats[row]);
        Ok(Some(Self { keys: keys.columns, coordinates, parameter, values, draws, elements }))
    }

    /// The row of each element, in each draw that has them all.
    fn grid(&self, notes: &mut Vec<String>) -> Result<Vec<Vec<usize>>, Error> {
        let mut grid = self.draws.members();
        grid.retain(|rows| rows.len() == self.elements.count());
        grid.iter_mut().for_each(|rows| rows.sort_unstable_by_key(|&row| self.elements.of[row]));
        let by = listed(self.coordinates.iter().map(|column| column.name()));
        match self.draws.count() - grid.len() {
            0 => {}
            _ if grid.is_empty() => {
                let rarest = self.elements.members().into_iter().min_by_key(Vec::len).map_or(0, |rows| rows[0]);
                let problem = "is in few draws, and no draw has every variable; correct it, or write a column for each";
                return Err(self.coordinates[0].cell_error(rarest, problem));
            }
            short => {
                notes.push(format!("{} left out, for want of a row for some value of {by}", counted(short, "draw")))
            }
        }
        Ok(grid)
    }

    /// The elements that agree in these coordinates.
    fn elements_by(&self, coordinates: &[Column]) -> Classes {
        let whole = Classes::by(self.elements.count(), []);
        coordinates
            .iter()
            .fold(whole, |classes, column| classes.split(|element| column.cell(self.elements.first[element])))
    }

    /// The coordinates along which a column varies within a draw.
    fn dimensions(&self, value: Column, grid: &[Vec<usize>]) -> Vec<Column<'a>> {
        let mut dimensions = self.coordinates.clone();
        // A subscript may tell the elements apart, but only the parameter names them.
        let may_go = |column: &&Column| Some(**column) != self.parameter || !self.is_the_value(value);
        for coordinate in self.coordinates.iter().rev().filter(may_go) {
            let rest: Vec<_> = dimensions.iter().copied().filter(|other| other != coordinate).collect();
            let Classes { of, first } = self.elements_by(&rest);
            let agree = |rows: &Vec<usize>| {
                rows.iter().zip(&of).all(|(&row, &class)| value.cell(row) == value.cell(rows[first[class]]))
            };
            if grid.iter().all(agree) {
                dimensions = rest;
            }
        }
        dimensions
    }

    /// Whether a column holds the draws of whichever variable the parameter names.
    fn is_the_value(&self, column: Column) -> bool {
        self.values.len() == 1 || names::is_among(column.name(), names::VALUE)
    }

    /// The name of one element of a column: `theta[Choate]`, or the parameter's own.
    fn name(&self, value: Column, dimensions: &[Column], element: usize) -> String {
        let labels = dimensions.iter().map(|column| column.cell(self.elements.first[element]));
        let mut labels = labels.filter(|text| !matches!(*text, "" | "NA")).map(cell::label);
        let is_named = self.parameter.is_some() && self.is_the_value(value);
        let stem = is_named.then(|| labels.next()).flatten().unwrap_or_else(|| value.name().to_owned());
        match labels.collect::<Vec<_>>().join(",") {
            subscripts if subscripts.is_empty() => stem,
            subscripts => format!("{stem}[{subscripts}]"),
        }
    }
}

/// The columns that say which draw a row is of.
struct Keys<'a> {
    columns: Vec<Column<'a>>,
    has_chain: bool,
    /// Whether a counter is among them. It is only if it gives some draw several rows.
    has_counter: bool,
}

impl<'a> Keys<'a> {
    /// The keys of a table, and its other columns.
    fn of(table: &'a Table) -> (Self, Vec<Column<'a>>) {
        let suggested = draws::suggested(table);
        let with = |role| suggested.iter().filter(move |entry| entry.1 == Some(role)).map(|entry| entry.0);
        let surely = |role| table.columns().filter(move |column| names::is_listed(column.name(), role, Claim::Sure));
        // Beside `chain` and `draw`, a column called `run` or `time` is a dimension.
        let best = |role| match surely(role).collect::<Vec<_>>() {
            sure if sure.is_empty() => with(role).take(1).collect(),
            sure => sure,
        };
        let (chains, counters) = (best(Role::Chain), best(Role::Counter));
        let mut columns: Vec<_> = with(Role::Lane).chain(chains.iter().copied()).chain(surely(Role::WarmUp)).collect();
        let is_of_the_first_draw = |row| counters.iter().chain(&columns).all(|key| key.cell(row) == key.cell(0));
        let has_counter = !counters.is_empty() && (1..table.rows()).any(is_of_the_first_draw);
        columns.extend(counters.iter().filter(|_| has_counter));
        let others = table.columns().filter(|column| !columns.contains(column) && !counters.contains(column)).collect();
        (Self { columns, has_chain: !chains.is_empty(), has_counter }, others)
    }
}
