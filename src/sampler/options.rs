//! The `key=value` options of samplers.

use std::fmt;
use std::sync::Arc;

/// One option.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Key {
    /// What users type.
    pub name: &'static str,
    /// What it means.
    pub about: &'static str,
    /// The values it takes.
    pub kind: Kind,
}

/// The values that an option takes.
#[derive(Clone, Copy, Debug, PartialEq)]
#[allow(missing_docs, reason = "each variant's line explains its fields")]
pub enum Kind {
    /// A number within limits. Without a `default`, it is chosen to suit the target.
    Number { default: Option<f64>, least: f64, most: f64 },
    /// A number that is tuned in a warm-up unless it is given. The knob leaves from a `typical` value.
    Tuned { typical: f64, least: f64, most: f64 },
    /// A whole number within limits.
    Count { default: u32, least: u32, most: u32 },
    /// The `right` way, which is the default, or a deliberately `wrong` one.
    Mistake { right: &'static str, wrong: &'static str },
}

impl Key {
    /// A number with a default.
    pub const fn number(name: &'static str, default: f64, limits: [f64; 2], about: &'static str) -> Self {
        Self { name, about, kind: Kind::Number { default: Some(default), least: limits[0], most: limits[1] } }
    }

    /// A number that is chosen to suit the target, unless it is given.
    pub const fn automatic(name: &'static str, limits: [f64; 2], about: &'static str) -> Self {
        Self { name, about, kind: Kind::Number { default: None, least: limits[0], most: limits[1] } }
    }

    /// The size of a step, tuned unless it is given.
    pub(super) const fn step(typical: f64, about: &'static str) -> Self {
        Self { name: "step", about, kind: Kind::Tuned { typical, least: LENGTHS[0], most: LENGTHS[1] } }
    }

    /// The acceptance rate that tuning aims at.
    pub(super) const fn accept(default: f64) -> Self {
        Self::number("accept", default, [0.05, 0.999], "the acceptance rate that tuning aims at")
    }

    /// A whole number.
    pub const fn count(name: &'static str, default: u32, limits: [u32; 2], about: &'static str) -> Self {
        Self { name, about, kind: Kind::Count { default, least: limits[0], most: limits[1] } }
    }

    /// A choice between the right way and a deliberately wrong one.
    pub const fn mistake(name: &'static str, [right, wrong]: [&'static str; 2], about: &'static str) -> Self {
        Self { name, about, kind: Kind::Mistake { right, wrong } }
    }
}

impl Kind {
    /// The value of `typed`, if it is allowed. A mistake is 1 when made, and 0 when not.
    pub(super) fn read(self, typed: &str) -> Option<f64> {
        match self {
            Self::Mistake { right, wrong } => {
                [right, wrong].iter().position(|word| word.eq_ignore_ascii_case(typed)).map(|index| index as f64)
            }
            _ => typed.replace('_', "").parse().ok().filter(|&value| self.allows(value)),
        }
    }

    pub(super) fn allows(self, value: f64) -> bool {
        match self {
            Self::Number { least, most, .. } | Self::Tuned { least, most, .. } => (least..=most).contains(&value),
            Self::Count { least, most, .. } => (least.into()..=most.into()).contains(&value) && value.fract() == 0.0,
            Self::Mistake { .. } => false,
        }
    }

    pub(super) fn default(self) -> Option<f64> {
        match self {
            Self::Number { default, .. } => default,
            Self::Tuned { typical, .. } => Some(typical),
            Self::Count { default, .. } => Some(default.into()),
            Self::Mistake { .. } => Some(0.0),
        }
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Self::Number { least, most, .. } | Self::Tuned { least, most, .. } => {
                write!(f, "a number from {} to {}", spelt(least), spelt(most))
            }
            Self::Count { least, most, .. } => write!(f, "a whole number from {least} to {most}"),
            Self::Mistake { right, wrong } => write!(f, "{right} or {wrong}"),
        }
    }
}

/// The options that the user gave to a sampler.
#[derive(Clone, Debug, Default)]
pub struct Options(pub(super) Arc<[(&'static Key, f64)]>);

impl Options {
    /// The value that the user gave.
    pub fn given(&self, key: &Key) -> Option<f64> {
        self.0.iter().find(|(given, _)| given.name == key.name).map(|&(_, value)| value)
    }

    /// The value of an option that has a default.
    pub fn number(&self, key: &Key) -> f64 {
        self.given(key).or(key.kind.default()).unwrap_or(f64::NAN)
    }

    /// The value of a whole number.
    pub fn count(&self, key: &Key) -> usize {
        self.number(key) as usize
    }

    /// Whether this mistake is to be made.
    pub fn errs(&self, key: &Key) -> bool {
        self.given(key) == Some(1.0)
    }

    /// A length for each coordinate: the one given under `key`, or else `factor` × its `spread`; and then × `times`.
    pub(super) fn lengths(&self, key: &Key, factor: f64, spread: &[f64]) -> Vec<f64> {
        spread.iter().map(|spread| self.given(key).unwrap_or(factor * spread) * self.number(&TIMES)).collect()
    }

    /// The transitions of tuning, for a sampler that tunes. There are none if the user has given the step.
    pub(super) fn warm_up(&self) -> usize {
        let fixed = self.0.iter().any(|(key, _)| matches!(key.kind, Kind::Tuned { .. }));
        if fixed { 0 } else { self.count(&WARM_UP) }
    }
}

/// A number as one would type it.
pub fn spelt(value: f64) -> String {
    if value == 0.0 || (1e-4..1e6).contains(&value.abs()) { format!("{value}") } else { format!("{value:e}") }
}

/// The limits of any length.
pub const LENGTHS: [f64; 2] = [1e-9, 1e9];

pub const THIN: Key = Key::count("thin", 1, [1, 1000], "keep one transition in this many: right, but wasteful");
pub const TIMES: Key = Key::number("times", 1.0, [1e-3, 1e3], "multiplies the size of the proposal");
pub const WARM_UP: Key = Key::count("warmup", 400, [0, 1_000_000], "transitions of tuning, left out of estimates");
pub const HASTINGS: Key = Key::mistake("hastings", ["on", "off"], "the Hastings ratio is left out");
pub const REJECTIONS: Key = Key::mistake("rejections", ["keep", "drop"], "rejected steps are not counted");
