//! What a sampler is told before it starts.

use std::sync::Arc;

use super::Error;
use crate::target::{Density, Target};

/// A density, a start, and a rough idea of where the mass lies, from which defaults take their size.
#[derive(Clone)]
pub struct Init {
    /// The density to sample.
    pub density: Arc<dyn Density>,
    /// Where chains begin.
    pub start: Vec<f64>,
    /// Roughly the middle of the mass.
    pub centre: Vec<f64>,
    /// Roughly each coordinate's standard deviation.
    pub spread: Vec<f64>,
}

impl Init {
    /// One that supposes the mass to lie about a unit from the start.
    pub fn new(density: Arc<dyn Density>, start: &[f64]) -> Self {
        Self { density, start: start.to_vec(), centre: start.to_vec(), spread: vec![1.0; start.len()] }
    }

    /// That of a target: its own start, and its moments or, failing those, its window.
    pub fn of(target: &Target) -> Self {
        Self {
            density: target.density(),
            start: target.start().into(),
            centre: target.centre(),
            spread: target.spread(),
        }
    }

    /// The same, with another start.
    pub fn starting_at(self, start: &[f64]) -> Self {
        Self { start: start.to_vec(), ..self }
    }

    /// The number of coordinates.
    pub fn dimension(&self) -> usize {
        self.start.len()
    }

    /// Whether a chain can leave from the start.
    pub(super) fn check(&self) -> Result<(), Error> {
        let wanted = self.density.dimension();
        if let Some(wrong) = [&self.start, &self.centre, &self.spread].iter().find(|point| point.len() != wanted) {
            return Err(Error::StartDimension { given: wrong.len(), wanted });
        }
        let finite = self.start.iter().all(|x| x.is_finite());
        let state = match if finite { self.density.log_density(&self.start) } else { f64::NAN } {
            f64::NEG_INFINITY => "zero",
            f64::INFINITY => "infinite",
            log_f if log_f.is_nan() => "undefined",
            _ => return Ok(()),
        };
        let at: Vec<_> = self.start.iter().map(|x| format!("{x:?}").trim_end_matches(".0").to_owned()).collect();
        Err(Error::Start { state, at: at.join(", ") })
    }
}
