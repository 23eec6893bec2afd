//! Splitting text into rows of cells.

use std::io::Cursor;

/// What stands between two cells.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Separator {
    Tab,
    Semicolon,
    Comma,
    Spaces,
}

/// The rows of a text that are not blank.
pub struct Records<'a> {
    reader: csv::Reader<Cursor<&'a str>>,
    record: csv::StringRecord,
    separator: Separator,
}

impl<'a> Records<'a> {
    pub fn new(text: &'a str, separator: Separator) -> Self {
        let delimiter = match separator {
            Separator::Tab => b'\t',
            Separator::Semicolon => b';',
            Separator::Comma => b',',
            Separator::Spaces => b' ',
        };
        let mut builder = csv::ReaderBuilder::new();
        let reader = builder.has_headers(false).flexible(true).delimiter(delimiter).from_reader(Cursor::new(text));
        Self { reader, record: csv::StringRecord::new(), separator }
    }

    /// Moves to the next row, and gives the line on which it starts.
    pub fn advance(&mut self) -> Option<u32> {
        loop {
            // Rows of any length from valid text in memory cannot fail to be read.
            self.reader.read_record(&mut self.record).ok().filter(|&more| more)?;
            if self.cells().any(|text| !text.is_empty()) {
                // The reader's own start of a record lies before any empty lines, so count back from its end.
                let breaks = self.record.as_slice().bytes().filter(|&byte| byte == b'\n').count();
                let own_end = u64::from(!self.ran_off_the_end());
                return Some((self.reader.position().line() - own_end - breaks as u64) as u32);
            }
        }
    }

    pub fn cells(&self) -> impl Iterator<Item = &str> {
        let fields = self.record.iter().filter(|field| self.separator != Separator::Spaces || !field.is_empty());
        fields.map(|field| {
            // A space before a quotation mark hides it from the CSV reader.
            let field = field.trim();
            field.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).unwrap_or(field)
        })
    }

    pub fn ran_off_the_end(&self) -> bool {
        self.reader.position().byte() == self.reader.get_ref().get_ref().len() as u64
    }
}
