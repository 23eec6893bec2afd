//! A sampler's pseudocode, which slow motion lights line by line.

use super::options::{HASTINGS, Options, REJECTIONS, THIN};

/// What a line does, and so which event of a step lights it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// Shapes the move to come: a drift, a fit, a push, a partner.
    Prepare,
    /// Draws the proposal.
    Propose,
    /// Draws it again, because it fell outside the support.
    Redraw,
    /// Finds the f ratio.
    Ratio,
    /// Finds the q ratio.
    Hastings,
    /// Finds their product, which for a simulated path is exp(−ΔH).
    Energy,
    /// Draws u.
    Uniform,
    /// Gives the verdict.
    Test,
    /// Extends a simulated path.
    Leap,
    /// Ends a path that was doubling.
    Turn,
    /// Draws a point from that path.
    Choose,
    /// Turns to the next coordinate.
    Axis,
    /// Moves a coordinate, without a test: that of this place in the step, or any.
    Move(Option<usize>),
    /// Cuts a slice.
    Cut,
    /// Lays a bracket round it, or steps that out.
    Bracket,
    /// Shrinks the bracket after a miss.
    Shrink,
    /// Lands within the slice.
    Land,
    /// Makes at once the moves that were drawn apart.
    Join,
    /// Offers swaps along a ladder.
    Swap,
    /// Forgets a rejection.
    Drop,
    /// Records the draw.
    Record,
    /// Does something of which no event tells, and so is never lit.
    Unseen,
}

/// One line of pseudocode. The state is called z, and a proposal z′.
#[derive(Clone, Debug, PartialEq)]
pub struct Statement {
    /// Its words. With two columns for each indent, they should fit in 28.
    pub text: String,
    /// The loops that it lies within.
    pub indent: usize,
    /// What lights it.
    pub role: Role,
    /// Whether it is a deliberate mistake.
    pub is_wrong: bool,
}

impl Role {
    /// A line with this role.
    pub fn line(self, text: impl Into<String>) -> Statement {
        Statement { text: text.into(), indent: 0, role: self, is_wrong: false }
    }
}

impl Statement {
    /// Within one more loop.
    pub fn indented(self) -> Self {
        Self { indent: self.indent + 1, ..self }
    }

    /// Marked as a deliberate mistake.
    pub fn wrong(self) -> Self {
        Self { is_wrong: true, ..self }
    }

    /// These lines, which make a symmetric proposal, and then the Metropolis test.
    pub fn metropolis(proposal: impl IntoIterator<Item = Self>) -> Vec<Self> {
        proposal.into_iter().chain([Role::Ratio.line(F_RATIO)]).chain(verdict("r")).collect()
    }

    /// The same for a proposal with this q ratio, which the option `hastings=off` leaves out.
    pub fn hastings(proposal: impl IntoIterator<Item = Self>, q_ratio: &str, options: &Options) -> Vec<Self> {
        let h = match options.errs(&HASTINGS) {
            false => Role::Hastings.line(format!("h = {q_ratio}")),
            true => Role::Hastings.line("h = 1, whatever q is").wrong(),
        };
        proposal.into_iter().chain([Role::Ratio.line(F_RATIO), h]).chain(verdict("r·h")).collect()
    }

    /// These lines, which simulate a path, and then the test of its energy.
    pub fn hamiltonian(path: impl IntoIterator<Item = Self>) -> Vec<Self> {
        path.into_iter().chain([Role::Energy.line("r = exp(−energy error)")]).chain(verdict("r")).collect()
    }

    /// These lines, once for each axis.
    pub fn each_axis(body: impl IntoIterator<Item = Self>) -> Vec<Self> {
        [Role::Axis.line("for each axis in turn")].into_iter().chain(body.into_iter().map(Self::indented)).collect()
    }
}

const F_RATIO: &str = "r = f(z′) / f(z)";

fn verdict(chance: &str) -> [Statement; 2] {
    [Role::Uniform.line("u = uniform(0, 1)"), Role::Test.line(format!("if u < {chance}: z = z′"))]
}

/// A kernel's lines, and after them those of the schedule. The kernel's last line may say what is recorded.
pub(super) fn scheduled(mut code: Vec<Statement>, options: &Options) -> Vec<Statement> {
    if code.is_empty() {
        return code;
    }
    let record = code.pop_if(|last| last.role == Role::Record).map_or_else(|| "record z".into(), |last| last.text);
    code.extend(options.errs(&REJECTIONS).then(|| Role::Drop.line("if z stayed: start over").wrong()));
    code.push(Role::Record.line(match options.count(&THIN) {
        1 => format!("{record}; repeat"),
        thin => format!("{record} 1 time in {thin}"),
    }));
    code
}
