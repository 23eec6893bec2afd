//! What each column is for: decided by its values where they can tell, and by one table of names where they cannot.

mod account;
pub(super) mod draws;
pub(super) mod names;
pub(super) mod observations;
pub(super) mod patterns;
mod weights;

pub use account::Account;

/// What a column is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Role {
    /// Draws to judge, or observations to model.
    Variable,
    /// Which sampler made a draw.
    Lane,
    /// Which chain a draw is of.
    Chain,
    /// Where a draw comes in its chain.
    Counter,
    /// How much a draw counts.
    Weight(Scale),
    /// Whether a draw was made during warm-up.
    WarmUp,
    /// What the sampler recorded of its own working.
    Statistic(Statistic),
    /// What tells one row or subject from another.
    RowId,
    /// One of a few words.
    Category,
    /// Nothing that can be used.
    Unused(Unused),
}

/// How weights are written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Scale {
    /// As they are.
    Linear,
    /// As natural logarithms.
    Log,
}

/// What a sampler's statistic tells.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Statistic {
    /// Whether a transition diverged.
    Divergence,
    /// Whether a proposal was accepted, or with what probability.
    Acceptance,
    /// The step size, which adapts during warm-up.
    StepSize,
    /// Nothing that is used.
    Other,
}

/// Why a column is not used.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Unused {
    /// It has no values.
    Empty,
    /// Most of its values are missing.
    Sparse,
    /// It has one value.
    Constant,
    /// It holds words or codes.
    Text,
    /// Its tool files it apart from the posterior.
    OtherGroup,
    /// The user named others.
    NotChosen,
}

impl Role {
    /// What a column is called when it is set aside for this role.
    fn noun(self) -> Option<&'static str> {
        Some(match self {
            Self::Variable | Self::Lane | Self::Chain | Self::Weight(_) => return None,
            Self::Counter => "counter",
            Self::WarmUp => "warm-up flag",
            Self::Statistic(_) => "sampler statistic",
            Self::RowId => "row id",
            Self::Category => "category",
            Self::Unused(Unused::Empty) => "empty",
            Self::Unused(Unused::Sparse) => "mostly empty",
            Self::Unused(Unused::Constant) => "constant",
            Self::Unused(Unused::Text) => "text",
            Self::Unused(Unused::OtherGroup) => "not posterior",
            Self::Unused(Unused::NotChosen) => "not chosen",
        })
    }
}
