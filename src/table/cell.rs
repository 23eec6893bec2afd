//! What the text of one cell means.

use unicode_normalization::UnicodeNormalization;

/// How R, pandas, Stata, SAS, Julia, databases and spreadsheets write that a value is absent.
const MISSING: [&str; 12] = ["", "na", "n/a", "<na>", "#n/a", "nan", "-nan", "null", "missing", ".", "?", "-"];

pub fn is_missing(cell: &str) -> bool {
    MISSING.iter().any(|word| cell.eq_ignore_ascii_case(word))
}

/// The number in a cell. Its decimal mark may be a point or a comma, and its thousands may be set apart.
pub fn number(cell: &str) -> Option<f64> {
    cell.parse().ok().or_else(|| {
        let (sign, digits) = unsigned(cell)?;
        let digits = match Grouped::of(digits).filter(|grouped| grouped.is_certain) {
            Some(grouped) => digits.replace(grouped.mark, ""),
            None => digits.to_owned(),
        };
        Some(sign * digits.replace(',', ".").replace('−', "-").parse::<f64>().ok()?)
    })
}

/// The sign of what may be a number, and its digits without a sign of currency or per cent.
fn unsigned(cell: &str) -> Option<(f64, &str)> {
    let is_symbol = |letter: char| matches!(letter, '$' | '€' | '£' | '¥' | '₹' | '%') || letter.is_whitespace();
    let cell = cell.trim_matches(is_symbol);
    let (sign, rest) = match cell.strip_prefix(['-', '−']) {
        Some(rest) => (-1.0, rest),
        None => (1.0, cell.strip_prefix('+').unwrap_or(cell)),
    };
    let digits = rest.trim_start_matches(is_symbol);
    digits.starts_with(|letter: char| letter.is_ascii_digit() || matches!(letter, '.' | ',')).then_some((sign, digits))
}

/// Digits in threes, as in 21,500.00 or 1 234.
#[derive(Clone, Copy)]
pub struct Grouped {
    /// What stands between the threes.
    pub mark: char,
    /// Whether that cannot be a decimal mark instead, as it can in 1,234.
    pub is_certain: bool,
}

impl Grouped {
    pub fn of(cell: &str) -> Option<Self> {
        let (_, digits) = unsigned(cell)?;
        let are_digits = |part: &str| part.bytes().all(|byte| byte.is_ascii_digit());
        let mark = digits.chars().find(|letter| !letter.is_ascii_digit())?;
        let may_be_decimal = matches!(mark, '.' | ',');
        let decimals = digits.split_once(|letter| letter != mark && matches!(letter, '.' | ','));
        let (head, tail) = decimals.map_or(digits, |(whole, _)| whole).split_once(mark)?;
        let is_grouped = (may_be_decimal || matches!(mark, ' ' | '\u{a0}' | '\u{202f}' | '\'' | '’'))
            && (1..=3).contains(&head.len())
            && !head.starts_with('0')
            && tail.split(mark).all(|group| group.len() == 3 && are_digits(group))
            && decimals.is_none_or(|(_, decimals)| are_digits(decimals));
        is_grouped.then_some(Self { mark, is_certain: !may_be_decimal || decimals.is_some() || tail.len() > 3 })
    }
}

/// Whether a cell is like `(12.5)` or `12.5-`: negative in accounts, but elsewhere an error, a footnote or a range.
pub fn may_be_negative(cell: &str) -> bool {
    cell.strip_prefix('(').map_or(cell.strip_suffix('-'), |rest| rest.strip_suffix(')')).and_then(number).is_some()
}

/// The answer in a cell that says yes or no in words.
pub fn answer(cell: &str) -> Option<bool> {
    let says = |words: [&str; 4]| words.iter().any(|word| cell.eq_ignore_ascii_case(word));
    says(["yes", "y", "true", "t"]).then_some(true).or_else(|| says(["no", "n", "false", "f"]).then_some(false))
}

/// Whether a cell holds something other than a number or a missing value.
pub fn is_text(cell: &str) -> bool {
    number(cell).is_none() && !is_missing(cell)
}

pub fn is_whole(cell: &str) -> bool {
    number(cell).is_some_and(|number| number.fract() == 0.0)
}

/// A cell that says yes or no, in words or as 1 or 0.
pub fn flag(cell: &str) -> Option<bool> {
    match number(cell) {
        Some(number) => (number == 0.0 || number == 1.0).then_some(number == 1.0),
        None => answer(cell),
    }
}

/// Whether `mark` could as well separate thousands as decimals, as in 1,234 or 1.234.
pub fn may_group_thousands(cell: &str, mark: char) -> bool {
    cell.contains(mark) && Grouped::of(cell).is_some_and(|grouped| grouped.mark == mark && !grouped.is_certain)
}

/// The decimal mark of a number that can be read in one way only.
pub fn decimal_mark(cell: &str) -> Option<char> {
    let mark = cell.chars().find(|letter| matches!(letter, '.' | ',')).filter(|_| number(cell).is_some())?;
    match Grouped::of(cell).filter(|grouped| grouped.mark == mark) {
        Some(grouped) => grouped.is_certain.then_some(other_mark(mark)),
        None => Some(mark),
    }
}

pub fn other_mark(mark: char) -> char {
    if mark == '.' { ',' } else { '.' }
}

/// What stands for bytes that are not UTF-8.
pub const UNREADABLE: char = char::REPLACEMENT_CHARACTER;

pub fn is_spoilt(cell: &str) -> bool {
    cell.contains(UNREADABLE)
}

/// A user's text as one line that is safe to print, with each accent joined to its letter.
pub fn label(text: &str) -> String {
    let words = text.split(|letter: char| letter.is_whitespace() || letter.is_control());
    words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ").nfc().collect()
}

/// The start of a cell, for a message.
pub fn excerpt(cell: &str) -> String {
    const LETTERS: usize = 40;
    let mut shown: String = cell.chars().take(LETTERS).map(|c| if c.is_control() { '�' } else { c }).collect();
    shown.extend(cell.chars().nth(LETTERS).map(|_| '…'));
    shown
}
