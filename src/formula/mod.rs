//! Formulas in x and y, typed as on a blackboard.
//!
//! Text is cut into tokens, parsed into a graph, and compiled to a program, which runs on plain
//! numbers or on numbers that carry their gradients.

mod error;
mod graph;
mod logarithm;
mod number;
mod operation;
mod parse;
mod poles;
mod program;
mod source;
#[cfg(test)]
mod tests;
mod token;

use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

pub use error::SyntaxError;
pub(crate) use operation::OUTSIDE;
pub use source::Language;

use self::error::Problem;
use self::graph::{Graph, Id, Node};
use self::number::Dual;
use self::operation::{Binary, Unary};
use self::program::{Outside, Program};
use crate::geometry::Xy;

/// The longest formula, in characters.
pub const MOST_CHARACTERS: usize = 2000;
/// The deepest nesting of brackets, signs and powers.
pub const MOST_NESTING: usize = 64;

/// A function of x and y. It displays as it was typed.
///
/// ```
/// let g: monte::formula::Formula = "2xy² − |x|".parse()?;
/// assert_eq!(g.evaluate([-1.0, 3.0]), -19.0);
/// # Ok::<(), monte::formula::SyntaxError>(())
/// ```
#[derive(Clone)]
pub struct Formula {
    text: Arc<str>,
    graph: Arc<Graph>,
    root: Id,
    program: Program,
}

impl FromStr for Formula {
    type Err = SyntaxError;

    fn from_str(text: &str) -> Result<Self, SyntaxError> {
        let on_one_line = |c: char| if c.is_whitespace() { ' ' } else { c };
        let characters: Vec<char> = text.chars().take(MOST_CHARACTERS + 1).map(on_one_line).collect();
        let mut graph = Graph::default();
        let parsed = match characters.len() {
            ..=MOST_CHARACTERS => parse::parse(&characters, &mut graph),
            _ => Err((Problem::TooLong, MOST_CHARACTERS)),
        };
        let root = parsed.map_err(|located| SyntaxError::new(&characters, located))?;
        Ok(Self::new(String::from_iter(characters).into(), graph, root))
    }
}

impl Formula {
    fn new(text: Arc<str>, graph: Graph, root: Id) -> Self {
        Self { text, program: Program::new(&graph, root, Outside::Void), graph: Arc::new(graph), root }
    }

    /// The text as it was typed.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The value at a point: NaN where the formula is undefined.
    #[inline]
    pub fn evaluate(&self, [x, y]: Xy) -> f64 {
        self.program.run(x, y)
    }

    /// The value and the exact gradient at a point.
    pub fn differentiate(&self, [x, y]: Xy) -> (f64, Xy) {
        let result = self.program.run(Dual { value: x, gradient: [1.0, 0.0] }, Dual { value: y, gradient: [0.0, 1.0] });
        (result.value, result.gradient)
    }

    /// The logarithm of `sign` times this formula, taken by algebra so that nothing overflows on the way.
    pub(crate) fn logarithm(&self, sign: Sign) -> Self {
        let mut graph = Graph::clone(&self.graph);
        let argument = match sign {
            Sign::Kept => self.root,
            Sign::Flipped => graph.scaled(-1.0, self.root),
            Sign::Dropped => graph.unary(Unary::Abs, self.root),
        };
        let root = graph.logarithm(argument);
        Self::new(self.text.clone(), graph, root)
    }

    /// This log density, but sloping towards its support from below [`OUTSIDE`] where it was −∞.
    pub(crate) fn ramped(&self) -> Self {
        self.part(self.root)
    }

    fn part(&self, root: Id) -> Self {
        let program = Program::new(&self.graph, root, Outside::Ramp);
        Self { text: self.text.clone(), graph: self.graph.clone(), root, program }
    }

    /// The parts whose own maxima may be where this formula has a spike: the components of a
    /// mixture, the arguments of exponentials and the margins of conditions.
    pub(crate) fn features(&self) -> impl Iterator<Item = Self> {
        let uses = self.graph.uses(self.root);
        let parts = (0..=self.root).filter(|&id| uses[id] > 0).flat_map(|id| match self.graph.node(id) {
            Node::Binary(Binary::LogSum | Binary::Max, a, b) => vec![a, b],
            Node::Binary(Binary::Gate | Binary::LogGate, a, _) | Node::Unary(Unary::Exp, a) => vec![a],
            _ => Vec::new(),
        });
        let simple = |&id: &Id| !matches!(self.graph.node(id), Node::Constant(_) | Node::Binary(Binary::LogSum, ..));
        let parts: std::collections::BTreeSet<Id> = parts.filter(simple).collect();
        parts.into_iter().map(|id| self.part(id))
    }

    /// Roughly the nanoseconds that an evaluation takes, for bounding searches without a clock.
    pub(crate) fn cost(&self) -> usize {
        self.program.cost()
    }
}

/// What is done to a formula's sign before its logarithm is taken.
#[derive(Clone, Copy)]
pub(crate) enum Sign {
    Kept,
    Flipped,
    Dropped,
}

impl fmt::Display for Formula {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.pad(&self.text)
    }
}

impl fmt::Debug for Formula {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_tuple("Formula").field(&self.text).finish()
    }
}

impl PartialEq for Formula {
    fn eq(&self, other: &Self) -> bool {
        self.text == other.text
    }
}
