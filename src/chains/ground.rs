//! What all of a scene's lanes stand on: the target, its window and its exact answers.

use std::sync::OnceLock;

use anyhow::Result;

use super::{ChainOptions, Defaults, lane::BINS};
use crate::{
    figure::{Field, Layer},
    formula::Formula,
    geometry::{AXES, Grid, Raster, Window, Xy},
    math::sin_cos,
    random::Stream,
    sampler::Setting,
    target::{Target, Withheld},
};

/// A function of the state whose mean is estimated: the lecture's g in ∫g·f.
pub struct Estimand {
    /// As it was typed.
    pub name: String,
    /// The function; `None` for x and y themselves, which come first.
    pub formula: Option<Formula>,
    /// Its exact mean.
    pub truth: Result<f64, Withheld>,
}

impl Estimand {
    /// The warning that its exact mean is withheld, if it is.
    pub fn withheld(&self) -> Option<String> {
        self.truth.err().map(|reason| format!("{}: no exact answer: {reason}", self.name))
    }
}

/// A target on a stage.
pub struct Ground {
    /// The target.
    pub target: Target,
    /// The part of the plane that is shown.
    pub window: Window,
    /// x, y, and then whatever else was asked for.
    pub estimands: Vec<Estimand>,
    relief: OnceLock<Grid>,
    shares: OnceLock<Option<[Vec<f64>; 2]>>,
    marginals: [OnceLock<Vec<Xy>>; 2],
}

impl Ground {
    /// A target in a window, where x and y are estimated.
    pub fn new(target: Target, window: Window) -> Self {
        let coordinate = |axis: usize| Estimand { name: AXES[axis].into(), formula: None, truth: target.mean(axis) };
        let estimands = vec![coordinate(0), coordinate(1)];
        Self {
            target,
            window,
            estimands,
            relief: OnceLock::new(),
            shares: OnceLock::new(),
            marginals: Default::default(),
        }
    }

    /// The ground that chain options ask for.
    pub fn of(options: &ChainOptions, defaults: Defaults) -> Result<Self> {
        let target = options.target.target(defaults.target)?;
        let mut ground = Self::new(target.clone(), options.target.window(&target)?);
        for typed in &options.estimate {
            let (name, formula) = (typed.to_string(), typed.value.clone());
            if ground.estimands.iter().all(|known| known.name != name) {
                let truth = target.expectation_of(&formula);
                ground.estimands.push(Estimand { name, formula: Some(formula), truth });
            }
        }
        Ok(ground)
    }

    /// The same window and estimands, on the target raised to the power `lambda`.
    pub fn tempered(&self, lambda: f64) -> Self {
        let mut ground = Self::new(self.target.tempered(lambda), self.window);
        for Estimand { name, formula, .. } in &self.estimands {
            let truth = formula.as_ref().map(|formula| ground.target.expectation_of(formula));
            ground.estimands.extend(truth.map(|truth| Estimand {
                name: name.clone(),
                formula: formula.clone(),
                truth,
            }));
        }
        ground
    }

    /// What a sampler needs in order to start at `start`.
    pub fn setting(&self, start: Xy) -> Setting {
        Setting::of(&self.target).starting_at(&start)
    }

    /// Starts spread over the window, so that chains which have not mixed give themselves away.
    pub fn dispersed_starts(&self, count: usize, seed: u64) -> Vec<Xy> {
        let mut rng = Stream::new(seed).named("starts").rng();
        let (density, inner) = (self.target.density(), self.window.padded(-0.08));
        let start = |chain: usize| {
            // Evenly round an ellipse, or anywhere of positive density where that has none.
            let (sin, cos) = sin_cos(std::f64::consts::TAU * (0.375 + chain as f64 / count as f64));
            let anywhere = std::iter::repeat_with(|| [rng.uniform(), rng.uniform()]).take(1000);
            let places = std::iter::once([0.5 + cos / 2.0, 0.5 + sin / 2.0]).chain(anywhere);
            let mut points = places.map(|[across, up]| [inner.x.at(across), inner.y.at(up)]);
            points
                .find(|point| density.log_density(point).is_finite())
                .unwrap_or(crate::geometry::xy(self.target.start()))
        };
        (0..count).map(start).collect()
    }

    /// The density as a quiet background.
    pub fn relief(&self) -> Layer<'_> {
        // A map is wider or taller than its window, so the picture reaches beyond it.
        let grid = self.relief.get_or_init(|| {
            Grid::clone(&self.target.density_map(self.window.padded(0.4)).expect("the target is planar"))
        });
        Layer::Relief(Field::new(|raster| grid.resample(raster)))
    }

    /// The exact mass in each of a lane's bins of x and of y, where the window is fine enough to find it.
    pub(super) fn shares(&self) -> Option<&[Vec<f64>; 2]> {
        let shares = || {
            let window = Some(self.window).filter(|&window| window == self.target.window())?;
            let masses = self.target.cell_masses(Raster { window, columns: BINS, rows: BINS }).ok()?;
            let columns = (0..BINS).map(|column| masses[column..].iter().step_by(BINS).sum()).collect();
            Some([columns, masses.chunks(BINS).map(|row| row.iter().sum()).collect()])
        };
        self.shares.get_or_init(shares).as_ref()
    }

    /// The exact marginal density of a coordinate across the window; empty where it is withheld.
    pub fn marginal(&self, axis: usize) -> &[Xy] {
        self.marginals[axis].get_or_init(|| self.target.marginal(axis, self.window.side(axis)).to_vec())
    }
}
