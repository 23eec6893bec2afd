//! The region around each mode, its exact mass, and whether some chains have given it its due.

use crate::{chains::Lane, scene::prelude::*};

/// Cells along each side of the window.
const CELLS: usize = 40;
/// A region is missed if its share of the draws is below this part of its mass.
const NEGLECTED: f64 = 0.1;
/// Missed regions with less mass than this between them are not worth a warning.
const SLIGHT: f64 = 0.02;

/// The window, divided by nearest mode.
pub struct Regions {
    raster: Raster,
    /// The mode that each cell belongs to.
    owners: Vec<usize>,
    /// The mass of each mode's cells; `None` where f has no exact masses.
    masses: Option<Vec<f64>>,
}

/// The modes that some draws have missed.
#[derive(Clone, Default)]
pub struct Missed {
    pub modes: Vec<Xy>,
    /// The mass of their regions.
    pub mass: f64,
}

impl Regions {
    pub fn new(Plan { target, problem, .. }: &Plan) -> Self {
        let raster = Raster { window: problem.window, columns: CELLS, rows: CELLS };
        let owners = raster.centres().map(|centre| target.nearest_mode(centre)).collect();
        let regions = Self { raster, owners, masses: None };
        Self { masses: target.cell_masses(raster).ok().map(|cells| regions.sums(target, cells)), ..regions }
    }

    fn sums(&self, target: &Target, cells: impl IntoIterator<Item = f64>) -> Vec<f64> {
        let mut sums = vec![0.0; target.modes().len()];
        self.owners.iter().zip(cells).for_each(|(&owner, value)| sums[owner] += value);
        sums
    }

    /// What a lane's kept draws have missed; `None` without draws or exact masses.
    pub fn missed_by(&self, lane: &Lane) -> Option<Missed> {
        let (masses, draws) = (self.masses.as_ref()?, Some(lane.kept()).filter(|&total| total > 0)? as f64);
        let counts = self.sums(&lane.target, lane.plane()?.on(self.raster).into_iter().map(f64::from));
        let regions = lane.target.modes().iter().zip(masses).zip(counts);
        let neglected = regions.filter(|((_, mass), count)| count / draws < NEGLECTED * **mass);
        let (modes, masses): (Vec<Xy>, Vec<f64>) = neglected.map(|((mode, mass), _)| (*mode, *mass)).unzip();
        let mass = masses.iter().sum();
        Some(if mass < SLIGHT { Missed::default() } else { Missed { modes, mass } })
    }
}
