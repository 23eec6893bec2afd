//! The roles of the columns in a table with a row for each observation.

use super::{Account, Role, Unused, names};
use crate::table::{Column, cell};

/// The most levels of text that is taken for a category unasked.
const MOST_LEVELS: usize = 20;
/// From this many rows on, a first column of 1, 2, 3, … with an unknown name is more likely a row id than a design.
const LONGEST_DESIGN: usize = 20;

/// The roles of the columns that could be observed or could explain. Those that are not variables go in the account.
pub fn of<'a>(
    columns: impl Iterator<Item = Column<'a>>,
    wanted: &[Column<'a>],
    account: &mut Account,
) -> Vec<(Column<'a>, Role)> {
    let mut roles: Vec<_> = columns.map(|column| (column, by_itself(column))).collect();
    let mut variables = roles.iter().filter(|(_, role)| *role == Role::Variable).count();
    // Numbers that only count the rows are an id beside other variables, and the design where there are none.
    for (column, role) in roles.iter_mut().filter(|(_, role)| *role == Role::Variable) {
        let name = column.name();
        // R calls its own row labels X when it reads them back.
        let is_a_number = names::is_among(name, names::ROW_NUMBER) || name == "X" || name.starts_with("X.");
        let is_a_measure = names::is_among(name, names::MEASURE);
        let is_first = column.place() == 0 && column.cells().len() >= LONGEST_DESIGN;
        if variables < 2 {
            break;
        } else if is_a_number && rises(*column, f64::INFINITY) || is_first && !is_a_measure && counts_rows(*column) {
            (*role, variables) = (Role::RowId, variables - 1);
        } else if counts_rows(*column) {
            account.remark(
                format!("{name} is used, though it counts the rows"),
                "if it is an id, name the others with --predictor",
            );
        }
    }
    roles.iter_mut().filter(|(column, _)| wanted.contains(column)).for_each(|(_, role)| *role = Role::Variable);
    roles.iter().for_each(|(column, role)| account.record(column.name(), *role));
    roles
}

/// Whether a column is meant to hold words, rather than numbers with a few slips.
pub fn holds_words(column: Column) -> bool {
    !(column.holds_figures() && column.is_numeric() || column.holds_answers())
}

fn by_itself(column: Column) -> Role {
    let Some(first) = column.present().next() else { return Role::Unused(Unused::Empty) };
    if holds_words(column) {
        let (mut levels, mut seen) = (std::collections::HashSet::new(), 0);
        let are_few = column.present().all(|text| {
            seen += 1;
            levels.insert(text);
            levels.len() <= MOST_LEVELS
        });
        return if are_few && (2..seen).contains(&levels.len()) { Role::Category } else { Role::Unused(Unused::Text) };
    }
    let is_whole = column.is_mostly(1.0, |text| cell::is_whole(text) || cell::is_text(text));
    let half = column.cells().len().div_ceil(2);
    if is_whole && holds_codes(column) {
        Role::Unused(Unused::Text)
    } else if column.present().take(half).count() < half {
        Role::Unused(Unused::Sparse)
    } else if column.present().all(|text| text == first) {
        Role::Unused(Unused::Constant)
    } else if is_whole && is_named_as_id(column.name()) && !column.is_mostly(1.0, |text| cell::flag(text).is_some()) {
        Role::RowId
    } else {
        Role::Variable
    }
}

/// Whether most of the text among whole numbers is like `B-77` or `PC 17599`: tickets, not slips such as `about 5`.
fn holds_codes(column: Column) -> bool {
    let words = column.present().filter(|text| text.starts_with(char::is_alphabetic));
    let is_code = |text: &str| {
        text.contains(char::is_numeric) && !(text.contains(' ') && text.chars().take(2).any(char::is_lowercase))
    };
    let (codes, all) = words.fold((0, 0), |(codes, all), text| (codes + usize::from(is_code(text)), all + 1));
    2 * codes > all
}

/// Whether a name is that of an id, or ends in one, as `patient_id` and `PassengerId` do and `acid` does not.
fn is_named_as_id(name: &str) -> bool {
    let last_word = name.rsplit(['_', '.', ' ', '-']).next().unwrap_or(name);
    let camel =
        name.strip_suffix("Id").or(name.strip_suffix("ID")).is_some_and(|stem| stem.ends_with(char::is_lowercase));
    names::is_among(name, names::ID) || last_word.eq_ignore_ascii_case("id") || camel
}

/// Whether a column holds whole numbers that rise in every row, by at most so much.
fn rises(column: Column, most: f64) -> bool {
    let numbers = column.cells().map(|text| cell::number(text).filter(|number| number.fract() == 0.0));
    numbers.is_sorted_by(|a, b| a.zip(*b).is_some_and(|(a, b)| a < b && b - a <= most))
}

fn counts_rows(column: Column) -> bool {
    column.cells().len() > 2 && cell::flag(column.cell(0)).is_some() && rises(column, 1.0)
}
