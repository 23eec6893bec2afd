//! The roles of the columns in a table with a row for each draw.

use indexmap::IndexMap;

use super::{
    Account, Role, Scale, Statistic, Unused,
    names::{self, Claim, Tool},
    patterns::{self, Labelling},
    weights::{self, Likeness},
};
use crate::table::{
    Column, Error, Fault, Group, Table, cell,
    classes::Classes,
    listed,
    request::{Reading, Request},
};

/// The role of every column.
pub struct Roles<'a> {
    /// The columns that are not variables.
    others: Vec<(Column<'a>, Role)>,
    pub variables: Vec<Column<'a>>,
    /// The rows of each chain, as the columns tell them apart.
    pub chains: Vec<Vec<usize>>,
}

/// What a name says of a column.
#[derive(Clone, Copy, PartialEq)]
enum Naming {
    Settles(Role),
    Hints(Role),
    Silent,
}

/// What the header as a whole says of the names in it.
struct Header {
    tools: Vec<Tool>,
    /// Stan ends its own names with `__`, and R's posterior starts its own with a point. Any other is the model's.
    reserves_names: bool,
    /// In our own draws, these places hold the variables.
    own_variables: std::ops::Range<usize>,
}

impl Header {
    fn of(table: &Table) -> Self {
        let names: Vec<_> = table.columns().map(Column::name).collect();
        let marks = |column: Column| match names::claims(column.name(), column).next() {
            Some((_, Claim::Marks(tool))) if column.group().is_none() => Some(tool),
            _ => None,
        };
        let is_ours = matches!(names[..], ["lane", "chain", "draw", .., "accepted"]) && table.row_labels.is_none();
        Self {
            tools: table.columns().filter_map(marks).collect(),
            reserves_names: names.iter().any(|name| ["lp__", "accept_stat__", ".chain"].contains(name)),
            own_variables: if is_ours { 3..names.len() - 1 } else { 0..0 },
        }
    }

    fn naming(&self, column: Column) -> Naming {
        const STATISTIC: Role = Role::Statistic(Statistic::Other);
        let name = column.name();
        let is_reserved = name.ends_with("__") || name.starts_with('.');
        let is_statistic = column.group() == Some(Group::SamplerStatistics);
        match column.group() {
            Some(Group::Other) => return Naming::Settles(Role::Unused(Unused::OtherGroup)),
            Some(Group::Posterior) => return Naming::Settles(Role::Variable),
            _ if name.eq_ignore_ascii_case("lp__") || self.own_variables.contains(&column.place()) && !is_reserved => {
                return Naming::Settles(Role::Variable);
            }
            _ => {}
        }
        let stem = if is_statistic { name.split('[').next().unwrap_or(name) } else { name };
        let naming = |(role, claim)| match (role, claim) {
            (Role::Statistic(_) | Role::WarmUp, _) if is_statistic => Some(Naming::Settles(role)),
            _ if is_statistic => None,
            (Role::Statistic(_) | Role::Weight(_), _) if is_reserved => Some(Naming::Settles(role)),
            (Role::Statistic(_) | Role::Weight(_), _) if self.reserves_names => None,
            (_, Claim::Sure | Claim::Marks(_)) => Some(Naming::Settles(role)),
            (_, Claim::Beside(tool)) => self.tools.contains(&tool).then_some(Naming::Settles(role)),
            (_, Claim::Hint) => Some(Naming::Hints(role)),
        };
        let otherwise = if is_statistic || name.ends_with("__") { Naming::Settles(STATISTIC) } else { Naming::Silent };
        names::claims(stem, column).find_map(naming).unwrap_or(otherwise)
    }
}

/// The role that a column's name settles or hints at, for those who rearrange a table before its roles are decided.
pub fn suggested(table: &Table) -> Vec<(Column<'_>, Option<Role>)> {
    let header = Header::of(table);
    let role = |column| match header.naming(column) {
        Naming::Settles(role) | Naming::Hints(role) => Some(role),
        Naming::Silent => None,
    };
    table.columns().map(|column| (column, role(column))).collect()
}

/// The chain that a cell names. pandas writes 1 as `1.0`, and ArviZ labels a row `(chain, draw)`.
pub fn chain_label(text: &str) -> &str {
    let in_pair = || Some(text.strip_prefix('(')?.split_once(',').filter(|(chain, _)| cell::is_whole(chain))?.0);
    text.strip_suffix(".0").or_else(in_pair).unwrap_or(text)
}

impl<'a> Roles<'a> {
    /// Decides the roles. The user's variables, if any, are the only ones, and their weight is the weight.
    pub fn of(table: &'a Table, request: Request, account: &mut Account) -> Result<Self, Error> {
        let chosen = chosen(table, request.variables)?;
        let weight = request.weight.map(|name| table.column(name)).transpose()?;
        let header = Header::of(table);
        let is_plain = request.reading == Reading::Plain;
        let naming = |column: Column| match header.naming(column) {
            _ if Some(column) == weight => {
                let is_listed = |claim| names::is_listed(column.name(), Role::Weight(Scale::Log), claim);
                let is_log = is_listed(Claim::Sure) || is_listed(Claim::Hint);
                Naming::Settles(Role::Weight(if is_log { Scale::Log } else { Scale::Linear }))
            }
            _ if chosen.contains_key(&column.place()) => Naming::Settles(Role::Variable),
            Naming::Settles(Role::Weight(_)) | Naming::Hints(Role::Weight(_)) if weight.is_some() || is_plain => {
                Naming::Silent
            }
            naming => naming,
        };
        let mut columns: Vec<_> = table.columns().map(|column| (column, naming(column))).collect();
        protect_the_only_variable(&mut columns);
        find_chain(table, &mut columns);

        let is = |role| columns.iter().filter(move |entry| entry.1 == Naming::Settles(role)).map(|entry| entry.0);
        let chains = chains(table, is(Role::Lane).chain(is(Role::Chain)))?;
        let mut roles: Vec<_> =
            columns.iter().map(|&(column, naming)| (column, by_values(column, naming, &chains))).collect();
        if !is_plain {
            for scale in [Scale::Log, Scale::Linear] {
                find_weight(table, scale, &columns, &mut roles, chains.len(), account)?;
            }
        }
        if !chosen.is_empty() {
            let unchosen = roles
                .iter_mut()
                .filter(|(column, role)| *role == Role::Variable && !chosen.contains_key(&column.place()));
            unchosen.for_each(|(_, role)| *role = Role::Unused(Unused::NotChosen));
        }
        let has_namesake = |name| roles.iter().any(|(column, role)| *role == Role::Variable && column.is_called(name));
        let mut variables = Vec::new();
        for &(column, role) in &roles {
            // A column that is plotted keeps its role, so that the chains and their weights stay as they are.
            if role == Role::Variable || request.plots(column) && !has_namesake(column.name()) {
                variables.push(column);
            } else {
                account.record(column.name(), role);
            }
        }
        variables.sort_by_key(|column| chosen.get_index_of(&column.place()));
        roles.retain(|(_, role)| *role != Role::Variable);
        let roles = Self { others: roles, variables, chains };
        roles.check(table, account)?;
        Ok(roles)
    }

    /// The columns with a role.
    pub fn all(&self, role: Role) -> impl Iterator<Item = Column<'a>> {
        self.others.iter().filter(move |entry| entry.1 == role).map(|entry| entry.0)
    }

    pub fn first(&self, role: Role) -> Option<Column<'a>> {
        self.all(role).next()
    }

    fn check(&self, table: &Table, account: &Account) -> Result<(), Error> {
        if self.variables.is_empty() {
            let roles = account.line().map_or_else(String::new, |line| format!(" ({line})"));
            let message = format!("no column holds draws{roles}; write one column of numbers for each variable");
            return Err(table.unsuitable(message));
        }
        let mut seen = foldhash::HashSet::default();
        match self.variables.iter().find(|column| !seen.insert(column.name())) {
            Some(again) => Err(table.error(Fault::RepeatedName(again.name().to_owned()))),
            None => Ok(()),
        }
    }
}

/// The columns that the user named, by their places. The name of a vector stands for its elements.
fn chosen<'a>(table: &'a Table, typed: &[String]) -> Result<IndexMap<usize, Column<'a>>, Error> {
    let mut chosen = IndexMap::new();
    for typed in typed {
        let name = cell::label(typed);
        let is_element = |column: &Column| {
            let subscript =
                column.name().split_at_checked(name.len()).filter(|(stem, _)| stem.eq_ignore_ascii_case(&name));
            subscript.is_some_and(|(_, rest)| {
                rest.starts_with('[') || rest.strip_prefix('.').is_some_and(|rest| rest.starts_with(char::is_numeric))
            })
        };
        let tests: [&dyn Fn(&Column) -> bool; 4] = [
            &|column| column.name() == name && column.group() == Some(Group::Posterior),
            &|column| column.name() == name,
            &|column| column.is_called(&name),
            &is_element,
        ];
        let mut matches = tests.iter().map(|test| table.columns().filter(test).collect::<Vec<_>>());
        let found = matches.find(|found| !found.is_empty()).ok_or_else(|| table.unknown("variable", typed))?;
        chosen.extend(found.into_iter().map(|column| (column.place(), column)));
    }
    Ok(chosen)
}

/// A table of draws has a variable, so a pattern cannot claim its last column of numbers.
fn protect_the_only_variable(columns: &mut [(Column, Naming)]) {
    let may_vary = |(column, naming): &&mut (Column, Naming)| match naming {
        Naming::Settles(role) => *role == Role::Variable,
        _ => column.is_numeric(),
    };
    let mut candidates = columns.iter_mut().filter(may_vary);
    if let (Some((_, naming)), None) = (candidates.next(), candidates.next()) {
        *naming = Naming::Settles(Role::Variable);
    }
}

/// Where no name says which column numbers the chains, finds one whose values do.
fn find_chain<'a>(table: &'a Table, columns: &mut Vec<(Column<'a>, Naming)>) {
    const CHAIN: Naming = Naming::Settles(Role::Chain);
    if columns.iter().any(|(_, naming)| *naming == CHAIN) {
        return;
    }
    if let Some(labels) = table.row_labels().filter(|labels| labels.cell(0).starts_with("(0,")) {
        return columns.push((labels, CHAIN));
    }
    let is_counter = |naming| matches!(naming, Naming::Settles(Role::Counter) | Naming::Hints(Role::Counter));
    let repeats = |&column: &Column| {
        column.cells().skip(1).any(|text| text == column.cell(0))
            && patterns::is_even(column, &[(0..table.rows()).collect()])
    };
    let counter = columns.iter().filter(|entry| is_counter(entry.1)).map(|entry| entry.0).find(repeats);
    let numbers_chains = |column: Column| {
        let starts_plainly = cell::number(column.cell(0)).is_none_or(|first| first == 0.0 || first == 1.0);
        let Some(labels) = starts_plainly.then(|| Labelling::of(column)).flatten() else { return false };
        let restarts = |counter: Column| labels.firsts.iter().all(|&row| counter.cell(row) == counter.cell(0));
        // Of two such columns, that with fewer labels is the chain, and the other is the counter.
        let is_the_fewer = labels.firsts.len().pow(2) <= table.rows();
        labels.is_plain(column) && (labels.is_regular && is_the_fewer || counter.is_some_and(restarts))
    };
    let found = columns.iter_mut().find(|(column, naming)| match naming {
        Naming::Hints(Role::Chain) => Labelling::of(*column).is_some(),
        Naming::Silent => numbers_chains(*column),
        _ => false,
    });
    if let Some((_, naming)) = found {
        *naming = CHAIN;
    }
}

/// The rows that agree in their lane and chain, in order of first appearance.
fn chains<'a>(table: &Table, labels: impl Iterator<Item = Column<'a>>) -> Result<Vec<Vec<usize>>, Error> {
    let mut classes = Classes::by(table.rows(), []);
    for column in labels {
        classes = classes.split(|row| chain_label(column.cell(row)));
        if let Some(&row) = classes.first.iter().find(|&&row| column.cell(row).is_empty()) {
            return Err(column.cell_error(row, "is empty; every draw needs a value here"));
        }
    }
    Ok(classes.members())
}

fn by_values(column: Column, naming: Naming, chains: &[Vec<usize>]) -> Role {
    match naming {
        Naming::Settles(role) => role,
        _ if column.cells().all(str::is_empty) => Role::Unused(Unused::Empty),
        Naming::Hints(role @ Role::WarmUp) if patterns::leads(column, chains) => role,
        _ if !column.is_numeric() => Role::Unused(Unused::Text),
        Naming::Hints(role @ Role::Statistic(_)) if patterns::settles(column, chains) => role,
        Naming::Hints(role @ Role::Counter) if patterns::rises(column, chains) => role,
        _ if patterns::is_even(column, chains) => Role::Counter,
        _ => Role::Variable,
    }
}

/// Looks for weights on one scale among the variables whose name or place hints at them.
fn find_weight(
    table: &Table,
    scale: Scale,
    namings: &[(Column, Naming)],
    roles: &mut [(Column, Role)],
    chains: usize,
    account: &mut Account,
) -> Result<(), Error> {
    let variables: Vec<_> = (0..roles.len()).filter(|&index| roles[index].1 == Role::Variable).collect();
    let but = |left_out| {
        variables.iter().filter(|&&index| index != left_out).map(|&index| roles[index].0).collect::<Vec<_>>()
    };
    let hinted = variables.iter().find(|&&index| namings[index].1 == Naming::Hints(Role::Weight(scale)));
    let is_weighted = roles.iter().any(|(_, role)| matches!(role, Role::Weight(_)));
    let is_bare = !table.has_header && !is_weighted && variables.starts_with(&[0, 1]) && namings[0].1 == Naming::Silent;
    let (index, likeness) = match hinted {
        Some(&index) if scale == Scale::Log => (index, Some(weights::logarithms(roles[index].0, chains)?)),
        Some(&index) => (index, Some(weights::named(roles[index].0, &but(index), chains)?)),
        None if is_bare && scale == Scale::Linear => (0, weights::unnamed(&but(usize::MAX))?),
        None => return Ok(()),
    };
    let (column, name) = (roles[index].0, roles[index].0.name());
    match likeness {
        None => {}
        // Weights are often saved beside their logarithms.
        Some(Likeness::Weights) if is_weighted => roles[index].1 = Role::Statistic(Statistic::Other),
        _ if is_weighted => {}
        // Only a variable that is never negative could be mistaken.
        Some(Likeness::Variable) if column.cells().any(|text| text.starts_with('-')) => {}
        Some(Likeness::Variable) => {
            account.remark(format!("{name} is a variable"), format!("give --weight {name} if it holds weights"))
        }
        Some(Likeness::Weights) => {
            roles[index].1 = Role::Weight(scale);
            if is_bare && namings[1].1 == Naming::Silent {
                roles[1].1 = Role::Statistic(Statistic::Other);
            }
        }
        Some(Likeness::Unclear) => {
            let variables = listed(variables.iter().map(|&index| roles[index].0.name()));
            let list = if is_bare { "GetDist's .paramnames file too, or " } else { "" };
            let weights = if scale == Scale::Log { "log weights" } else { "weights" };
            return Err(column.error(format!(
                "could be the {weights} of the draws, or a variable; give {list}--weight {name}, or name each variable with \
                 --variable: {variables}"
            )));
        }
    }
    Ok(())
}
