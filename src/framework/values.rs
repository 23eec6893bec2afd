//! Parsers for the values of options, each with a message that names the mend.

use std::{fmt, ops::RangeInclusive, str::FromStr};

use serde::{Serialize, Serializer};

use crate::figure::number;

/// A finite number, as typed or pasted.
pub fn finite(text: &str) -> Result<f64, String> {
    let value = text.trim().replace('−', "-").replace('_', "").parse().ok().filter(|value: &f64| value.is_finite());
    value.ok_or_else(|| "expected a finite number, such as 0.5 or 1e-3".to_owned())
}

/// A parser of numbers within a range.
pub fn real(range: RangeInclusive<f64>) -> impl Fn(&str) -> Result<f64, String> + Clone + Send + Sync {
    move |text| {
        let (least, most) = (number::plain(*range.start()), number::plain(*range.end()));
        let value = finite(text).ok().filter(|value| range.contains(value));
        value.ok_or_else(|| format!("expected a number from {least} to {most}"))
    }
}

/// A parser of whole numbers within a range, written `100000`, `1e5` or `100_000`.
pub fn count<T: TryFrom<u64>>(range: RangeInclusive<u64>) -> impl Fn(&str) -> Result<T, String> + Clone + Send + Sync {
    move |text| {
        let as_real = || finite(text).ok().filter(|value| value.fract() == 0.0 && (0.0..9e15).contains(value));
        let value = text.trim().replace('_', "").parse().ok().or_else(|| Some(as_real()? as u64));
        let value = value.filter(|value| range.contains(value)).and_then(|value| value.try_into().ok());
        let (least, most) = (number::count(*range.start()), number::count(*range.end()));
        value.ok_or_else(|| format!("expected a whole number from {least} to {most}, written like 100, 1e5 or 100_000"))
    }
}

/// Numbers with commas between them, such as a point.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Numbers(pub Vec<f64>);

impl FromStr for Numbers {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let parts = text.trim().trim_start_matches('(').trim_end_matches(')').split(',');
        parts.map(real(-1e100..=1e100)).collect::<Result<_, _>>().map(Self)
    }
}

/// A parsed value that is stored as the text that it was typed as.
#[derive(Clone, Debug)]
pub struct Typed<T> {
    /// What it means.
    pub value: T,
    text: String,
}

impl<T: FromStr> FromStr for Typed<T> {
    type Err = T::Err;

    fn from_str(text: &str) -> Result<Self, T::Err> {
        Ok(Self { value: text.parse()?, text: text.to_owned() })
    }
}

impl<T: fmt::Display> From<T> for Typed<T> {
    fn from(value: T) -> Self {
        Self { text: value.to_string(), value }
    }
}

impl<T> fmt::Display for Typed<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

impl<T> Serialize for Typed<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&self.text)
    }
}

/// The rung of a rising ladder that lies so many notches from `value`, stopping at either end.
pub fn turn<T: Copy + PartialOrd>(ladder: &[T], value: T, notches: i32) -> T {
    let reach = notches.unsigned_abs() as usize;
    let rung = if notches > 0 {
        ladder.iter().filter(|&&rung| rung > value).take(reach).last()
    } else {
        ladder.iter().rev().filter(|&&rung| rung < value).take(reach).last()
    };
    rung.copied().unwrap_or(value)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_are_read_as_people_write_them() {
        let read = count::<u64>(0..=1_000_000);
        assert_eq!(["100000", "1e5", "100_000"].map(&read), [const { Ok(100_000) }; 3]);
        for bad in ["-1", "1.5", "NaN", "1e7", "", "ten"] {
            assert!(read(bad).unwrap_err().contains("from 0 to 1,000,000"), "{bad}");
        }
    }

    #[test]
    fn a_knob_joins_its_ladder_and_stops_at_the_ends() {
        let turned =
            [(3, 1), (3, -1), (5, 9), (9, 1), (0, -1)].map(|(value, notches)| turn(&[1, 2, 5, 9], value, notches));
        assert_eq!(turned, [5, 2, 9, 9, 0]);
    }
}
