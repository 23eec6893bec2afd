//! The built-in targets. A new one is a file here and a line in [`CATALOGUE`].

mod banana;
mod donut;
mod funnel;
mod meng;
mod multimodal;
mod normal;
mod planar;
mod squiggle;
mod student;
#[cfg(test)]
mod tests;
mod triangle;

pub use normal::StandardNormal;

use super::{Definition, Target, memo::Memo};
use crate::{
    geometry::Interval,
    names::{self, Catalogue},
};

/// Every target that has a name. A program can add its own.
#[rustfmt::skip]
pub static CATALOGUE: Catalogue<Entry> = Catalogue::new("target", &[
    Entry::new("meng", "Meng's example: a main mode, and a second one on a kink", meng::kinked),
    Entry::new("gelman-meng", "Two modes, although both conditionals are normal", meng::smooth),
    Entry::new("normal", "A correlated normal; normal:rho=0.99 makes it a thin ridge", || normal::correlated(0.8))
        .with(Parameter { key: "rho", limits: Interval::new(-0.9999, 0.9999), example: 0.5, define: normal::correlated }),
    Entry::new("banana", "A curved ridge, which no one proposal shape fits", banana::define),
    Entry::new("donut", "A thin ring, whose mean lies where there is no mass", donut::define),
    Entry::new("funnel", "Neal's funnel: a wide mouth and a neck that traps or repels", funnel::define),
    Entry::new("squiggle", "A ridge that winds from side to side", squiggle::define),
    Entry::new(
        "multimodal",
        "Three unequal hills; multimodal:apart=2 puts them twice as far apart",
        || multimodal::spaced(1.0),
    )
    .with(Parameter { key: "apart", limits: Interval::new(1.0, 4.0), example: 2.0, define: multimodal::spaced }),
    Entry::new("student", "Heavy tails: Student's t with 5 degrees of freedom", student::define),
    Entry::new("triangle", "Hard edges: a slope on a triangle, and nothing outside it", triangle::define),
], |entry| entry.name);

/// A target as it is listed.
pub struct Entry {
    /// What users call it.
    pub name: &'static str,
    /// What it shows, in one line.
    pub about: &'static str,
    define: fn() -> Definition,
    parameter: Option<Parameter>,
}

/// A number that picks one of a family of targets, as in `normal:rho=0.9`.
struct Parameter {
    key: &'static str,
    limits: Interval,
    example: f64,
    define: fn(f64) -> Definition,
}

impl Entry {
    /// The line of the target that `define` makes.
    pub const fn new(name: &'static str, about: &'static str, define: fn() -> Definition) -> Self {
        Self { name, about, define, parameter: None }
    }

    const fn with(mut self, parameter: Parameter) -> Self {
        self.parameter = Some(parameter);
        self
    }

    /// The target itself, whose exact answers are shared by the whole process.
    pub fn target(&self) -> Target {
        shared(self.name, self.define)
    }
}

fn shared(name: &str, define: impl FnOnce() -> Definition) -> Target {
    static NAMED: Memo<String, Target> = Memo::new();
    NAMED.get(name.into(), || Target::new(name, define()))
}

/// A target's name that cannot be used.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum BadName {
    /// No target, or no option of this target, is called that.
    #[error(transparent)]
    Unknown(#[from] names::Unknown),
    /// An option was given to a target that has none.
    #[error("target '{0}' has no options; leave out the colon and what follows it")]
    NoOptions(&'static str),
    /// The option's value is missing, not a number or out of range.
    #[error("{0} must be a number from {lower} to {upper}, as in {0}={2}", lower = .1.lower, upper = .1.upper)]
    Value(&'static str, Interval, f64),
}

pub(super) fn find(typed: &str) -> Result<Target, BadName> {
    let (name, option) = typed.split_once(':').map_or((typed, None), |(name, option)| (name, Some(option)));
    let entry = CATALOGUE.find(name)?;
    let Some(option) = option else { return Ok(entry.target()) };
    let Parameter { key, limits, example, define } = *entry.parameter.as_ref().ok_or(BadName::NoOptions(entry.name))?;
    let (typed_key, value) = option.split_once('=').unwrap_or((option, ""));
    names::find("target option", typed_key, &[key], |key| key)?;
    let value = value
        .trim()
        .parse()
        .ok()
        .filter(|&value| limits.contains(value))
        .ok_or(BadName::Value(key, limits, example))?;
    Ok(shared(&format!("{}:{key}={value}", entry.name), || define(value)))
}
