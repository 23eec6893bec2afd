//! How many steps go by in a second.

use std::{fmt, str::FromStr};

use crate::{figure::number, framework::values};

/// A playing speed.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub enum Speed {
    /// So many steps a second, or as many of them as the machine manages.
    PerSecond(f64),
    /// As fast as the machine goes.
    Max,
}

impl Speed {
    /// The speed so many notches faster.
    pub fn turned(self, notches: i32) -> Self {
        const RATES: [f64; 14] = [0.25, 0.5, 1.0, 2.0, 5.0, 10.0, 30.0, 100.0, 300.0, 1e3, 3e3, 1e4, 1e5, 1e6];
        let ladder: Vec<_> = RATES.into_iter().map(Self::PerSecond).chain([Self::Max]).collect();
        values::turn(&ladder, self, notches)
    }

    /// Steps a second; infinite at the top speed.
    pub fn rate(self) -> f64 {
        if let Self::PerSecond(rate) = self { rate } else { f64::INFINITY }
    }
}

impl FromStr for Speed {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        if text.trim().eq_ignore_ascii_case("max") {
            return Ok(Self::Max);
        }
        values::real(0.01..=1e12)(text).map(Self::PerSecond).map_err(|expected| expected + ", or max")
    }
}

impl fmt::Display for Speed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::PerSecond(rate) if rate >= 1e3 => write!(f, "{}/s", number::compact(rate)),
            Self::PerSecond(rate) => write!(f, "{}/s", number::plain(rate)),
            Self::Max => f.write_str("max"),
        }
    }
}
