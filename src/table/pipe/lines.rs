//! Telling draws from other lines, one line at a time, as a program prints them.

use std::borrow::Cow;

use crate::table::{cell, layout::default_name};

/// Lines that are not draws.
#[derive(Clone, Debug, PartialEq)]
pub struct Strays {
    pub count: u64,
    /// The number of the first, from 1, and how it starts.
    pub line: u64,
    pub excerpt: String,
}

/// The draws so far as the text of a CSV file, with its header and comments.
#[derive(Default)]
pub struct Rows {
    pub text: String,
    /// Where each draw's line starts.
    pub starts: Vec<u32>,
    /// What a table will call each column.
    pub names: Vec<String>,
    pub strays: Option<Strays>,
    /// The lines seen.
    pub lines: u64,
    /// Which cells of a draw are numbers, once there has been one.
    shape: Vec<bool>,
    /// The line that is the header, or will be if draws follow that fit it.
    header: Option<(u64, String)>,
}

impl Rows {
    /// Takes in one line, without its end.
    pub fn push(&mut self, line: &str) {
        self.lines += 1;
        let line = line.trim_start_matches('\u{feff}').trim();
        if line.starts_with('#') {
            return self.text.extend([line, "\n"]);
        }
        let bare = unwrapped(line);
        if bare.is_empty() || self.keep(&bare) {
            return;
        }
        if !self.shape.is_empty() {
            // R prints the names again above each named vector.
            if self.header.as_ref().is_none_or(|(_, header)| !cells(header).eq(cells(line))) {
                self.stray(self.lines, line);
            }
        } else if self.begin(&bare) {
            // A table would take a start at 0, or at 0,1, for the column numbers of pandas.
            let counts = cells(&bare).zip(0..).all(|(cell, place): (_, u32)| cell == place.to_string());
            self.keep(&if counts { bare.replacen('0', "0.0", 1).into() } else { bare });
        } else if let Some((number, earlier)) = self.header.replace((self.lines, line.to_owned())) {
            self.stray(number, &earlier);
        }
    }

    /// No more lines will come, so words without a draw below them were no header.
    pub fn finish(&mut self) {
        if let Some((number, words)) = self.header.take_if(|_| self.shape.is_empty()) {
            self.stray(number, &words);
        }
    }

    /// The line of a draw.
    pub fn row(&self, index: usize) -> &str {
        let rest = &self.text[self.starts[index] as usize..];
        &rest[..rest.find('\n').unwrap_or(rest.len())]
    }

    /// Adds a line that has the shape of the first draw, and says whether it has.
    fn keep(&mut self, line: &str) -> bool {
        let (start, mut cells) = (self.text.len(), cells(line));
        let fits = self.shape.iter().all(|&is_numeric| {
            let cell = cells.next().filter(|cell| !is_numeric || is_value(cell));
            cell.inspect(|cell| self.text.extend([cell, ","])).is_some()
        });
        if !fits || cells.next().is_some() || self.text.len() == start {
            self.text.truncate(start);
            return false;
        }
        self.text.pop();
        self.text.push('\n');
        self.starts.push(start as u32);
        true
    }

    /// Settles the columns if this line is the first draw, and says whether it is.
    fn begin(&mut self, line: &str) -> bool {
        let shape: Vec<bool> = cells(line).map(is_value).collect();
        let mut names: Vec<&str> = self.header.iter().flat_map(|(_, header)| cells(header)).collect();
        // R's `write.table` gives its quoted row labels no name.
        if names.len() + 1 == shape.len() && !names.is_empty() && line.starts_with('"') {
            names.insert(0, "");
        }
        let (is_named, values) = (names.len() == shape.len(), shape.iter().filter(|&&is_value| is_value).count());
        // Words belong in a draw only under a header, as the names of lanes do.
        if values == 0 || values < shape.len() && !(is_named && 2 * values > shape.len()) {
            return false;
        }
        if is_named {
            self.text.extend([&names.join(",")[..], "\n"]);
            self.names = names.iter().map(|name| cell::label(name.trim_matches('"'))).collect();
        } else {
            self.names = (0..shape.len()).map(default_name).collect();
            self.header.take().into_iter().for_each(|(number, words)| self.stray(number, &words));
        }
        self.shape = shape;
        true
    }

    fn stray(&mut self, line: u64, text: &str) {
        self.strays.get_or_insert_with(|| Strays { count: 0, line, excerpt: cell::excerpt(text) }).count += 1;
    }
}

fn cells(line: &str) -> impl Iterator<Item = &str> {
    let has_commas = line.contains(',');
    let pieces = line.split(move |letter| if has_commas { letter == ',' } else { letter == ' ' || letter == '\t' });
    pieces.map(str::trim_ascii).filter(move |piece| has_commas || !piece.is_empty())
}

fn is_value(cell: &str) -> bool {
    let cell = cell.trim_matches('"');
    cell.parse::<f64>().is_ok() || ["na", "true", "false"].iter().any(|word| cell.eq_ignore_ascii_case(word))
}

/// Whether a line is a vector, a tuple or a list as R or Python prints one.
pub fn is_wrapped(line: &str) -> bool {
    line.trim_start().starts_with(['[', '('])
}

/// A line without what `print` puts round the numbers, and with decimal points.
fn unwrapped(line: &str) -> Cow<'_, str> {
    if line.contains(';') {
        return line.replace(',', ".").replace(';', ",").into();
    }
    if !is_wrapped(line) {
        return line.into();
    }
    // R numbers a vector's first line `[1]` and a matrix's rows `[7,]`. Any other number continues a long vector.
    let is_index = |index: &str| index == "[1" || index.ends_with(',');
    if let Some((_, numbers)) = line.split_once("] ").filter(|(index, _)| is_index(index)) {
        return numbers.trim_start().into();
    }
    let inner = line[1..].strip_suffix([']', ')']).map_or(line, |inner| inner.trim().trim_end_matches(','));
    if inner.contains("np.float64(") { inner.replace("np.float64(", "").replace(')', "").into() } else { inner.into() }
}
