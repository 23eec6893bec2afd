//! What must be said to define a target.

use std::sync::Arc;

use super::{Density, Law, Withheld, answers::Moments};
use crate::formula::Formula;
use crate::geometry::{AXES, Interval, Window, Xy};

/// Writes the variables that a sampler's position stands for.
pub type Transform = Arc<dyn Fn(&[f64], &mut [f64]) + Send + Sync>;

/// One of the named numbers that make up a draw.
#[derive(Clone, Debug)]
pub struct Variable {
    /// Its name on axes and in reports.
    pub name: String,
    /// The values worth showing.
    pub range: Interval,
}

/// What a lecture says of one variable's law given the other.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ConditionalForm {
    /// It is normal, with these formulas for its mean and variance.
    Normal([&'static str; 2]),
    /// It would be, but for a kink at this place.
    Kinked(f64),
}

/// A density with names for its variables, and whatever is exactly known of it.
pub struct Definition {
    pub(super) formula: String,
    pub(super) log_f: Option<Formula>,
    pub(super) density: Arc<dyn Density>,
    pub(super) variables: Vec<Variable>,
    pub(super) start: Vec<f64>,
    pub(super) transform: Option<Transform>,
    pub(super) reference: Reference,
    pub(super) conditionals: &'static [ConditionalForm],
}

/// Where exact answers come from.
pub(super) enum Reference {
    /// Quadrature about the local maxima, highest first, for all but any moments that have a closed form.
    Quadrature { modes: Vec<Xy>, moments: Option<Moments> },
    /// The law of each variable, found some other way.
    Laws(Vec<Law>),
}

impl Definition {
    /// A density whose coordinates have these names and ranges. Chains start in the middle, and nothing is known.
    pub fn new<'a>(
        formula: impl Into<String>,
        density: Arc<dyn Density>,
        variables: impl IntoIterator<Item = (&'a str, Interval)>,
    ) -> Self {
        let variables: Vec<_> =
            variables.into_iter().map(|(name, range)| Variable { name: name.into(), range }).collect();
        let start = variables.iter().map(|variable| variable.range.centre()).collect();
        let unknown = Law::withheld(Withheld::NotComputed("no closed form or quadrature is known"));
        let reference = Reference::Laws(vec![unknown; variables.len()]);
        Self {
            formula: formula.into(),
            log_f: None,
            density,
            variables,
            start,
            transform: None,
            reference,
            conditionals: &[],
        }
    }

    /// A density of x and y, integrated about its `modes`.
    pub(super) fn plane(
        formula: impl Into<String>,
        density: impl Density + 'static,
        window: Window,
        modes: &[Xy],
    ) -> Self {
        let variables = AXES.into_iter().zip([window.x, window.y]);
        Self::new(formula, Arc::new(density), variables).integrated(modes)
    }

    /// With chains starting at this position.
    pub fn starting_at(self, start: &[f64]) -> Self {
        Self { start: start.to_vec(), ..self }
    }

    /// With exact answers by quadrature, which needs one or two variables, no transform, and a point near each
    /// local maximum, the highest first. On a line, the second coordinate of those is 0.
    pub fn integrated(self, modes: &[Xy]) -> Self {
        let is_possible = self.variables.len() <= 2 && self.transform.is_none() && !modes.is_empty();
        let quadrature = Reference::Quadrature { modes: modes.to_vec(), moments: None };
        Self { reference: if is_possible { quadrature } else { self.reference }, ..self }
    }

    /// With moments that spare the quadrature.
    pub(super) fn with_moments(mut self, known: Moments) -> Self {
        if let Reference::Quadrature { moments, .. } = &mut self.reference {
            *moments = Some(known);
        }
        self
    }

    /// With its log density as a formula, from which a program can be written; `None` leaves it without.
    pub fn written(self, log_f: Option<Formula>) -> Self {
        Self { log_f, ..self }
    }

    /// With what is known of each variable.
    pub fn with_laws(self, laws: impl IntoIterator<Item = Law>) -> Self {
        Self { reference: Reference::Laws(laws.into_iter().collect()), ..self }
    }

    /// With the density on other coordinates than the variables: ones in which the mass lies about a unit from the
    /// origin, where chains then start.
    pub fn transformed(self, transform: impl Fn(&[f64], &mut [f64]) + Send + Sync + 'static) -> Self {
        Self { transform: Some(Arc::new(transform)), start: vec![0.0; self.density.dimension()], ..self }
    }
}
