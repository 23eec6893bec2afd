//! The measured errors of both methods: against the budget, and against the dimension.

use super::{DIMENSIONS, GRID, Integrate, LANES, RANDOM};
use crate::{
    math::{log10, pow},
    model::integral::{BatchErrors, Integral, Integrand, TRUTH},
    scene::prelude::*,
};

/// The largest budget that is surveyed, and the fewest batches that measure an error.
const SURVEYED: u64 = 1 << 12;
const BATCHES: u64 = 8;

/// Error against evaluations, where each method's rate is the slope of a line.
pub fn by_budget<'a>(scene: &Integrate, has_numbers: bool) -> Plot<'a> {
    let (grid, steps) = (&scene.grid, scene.values.steps() as f64);
    let budgets = Interval::new(1.0, pow(10.0, log10(steps).ceil().max(2.0)));
    let theory = |error: &dyn Fn(f64) -> f64| [budgets.lower, budgets.upper].map(|budget| [budget, error(budget)]);
    let lines = [theory(&|budget| grid.expected_error(budget)), theory(&|budget| scene.deviation / budget.sqrt())];
    let mut by_grid = grid.errors.clone();
    if by_grid.last().is_some_and(|last| last[0] < grid.evaluations() as f64) {
        by_grid.push([grid.evaluations() as f64, grid.error()]);
    }
    let at_random: Vec<Xy> = scene.errors.curve().map(|(size, error)| [size as f64, error]).collect();
    let range = decades(lines.as_flattened().iter().chain(&by_grid).chain(&at_random));

    let plot =
        Plot::new(Axis::log("evaluations", Interval::new(0.85, 1.15 * budgets.upper)), Axis::log("error", range));
    let (order, dimension) = (scene.integral.grid_order(), scene.integral.dimension());
    let rates = format!(": grid ∝ n^(−{order}/d), monte-carlo ∝ n^(−1/2)");
    let title = format!("in {}", number::counted(dimension, "dimension")).bold();
    let plot = plot.titled(if has_numbers { (title.clone() + rates.muted()).or(title) } else { title.into() });
    // Until the first evaluation, the hall is free to guess.
    if steps == 0.0 {
        return plot;
    }
    let slope = number::plain((-100.0 * order / dimension as f64).round() / 100.0);
    let [grid_line, random_line] = lines;
    // Each slope is written beside its line, on the side away from the other.
    let heights = lines.map(|[first, last]| pow(first[1], 0.3) * pow(last[1], 0.7));
    let clearance = pow(range.upper / range.lower, if heights[0] > heights[1] { 0.16 } else { -0.16 });
    // In many dimensions the grid's stairs lie above its line.
    let grid_clearance = if dimension > 4 { pow(range.upper / range.lower, -0.07) } else { clearance };
    let label = |height: f64, name: &str, slope: &str, tone| {
        let at = [pow(budgets.upper, 0.7), height.clamp(range.lower, range.upper)];
        Layer::Label(at, format!("{name}, slope {slope}"), tone, Anchor::Middle)
    };
    let theory =
        |line: [Xy; 2], tone| Layer::Path(line.into(), tone, Stroke::Dashed).means("the error that theory expects");
    plot.with_all([theory(grid_line, GRID), theory(random_line, RANDOM)])
        .with(ribbon(&stairs(&by_grid, steps, dimension), range, GRID))
        .with(ribbon(&at_random, range, RANDOM))
        .with(label(heights[0] * grid_clearance, LANES[0], &slope, GRID))
        .with(label(heights[1] / clearance, LANES[1], "−0.5", RANDOM))
}

/// A line through the grids' errors, up to `budget`. It stays level while the next grid cannot be paid for.
fn stairs(errors: &[Xy], budget: f64, dimension: usize) -> Vec<Xy> {
    let ends = errors.iter().skip(1).map(|next| next[0]).chain([budget]);
    // In few dimensions only some of the grids are recorded, and the wait between the others is too short to see.
    let tread = |(&[from, error], to): (&Xy, f64)| [[from, error], [if dimension > 3 { to } else { from }, error]];
    errors.iter().zip(ends).flat_map(tread).collect()
}

/// A line through measured errors, thick enough to be seen from afar on a logarithmic axis over `range`.
fn ribbon<'a>(errors: &[Xy], range: Interval, tone: Tone) -> Mark<'a> {
    let half = pow(range.upper / range.lower, 0.03);
    let band = errors.iter().map(|&[x, error]| (x, error.max(range.lower)));
    let band = band.map(|(x, error)| (x, Interval::new(error / half, error * half)));
    let whose = if tone == GRID { "the grid's measured error" } else { "the typical error of random points, measured" };
    Layer::Band(band.collect(), tone, Fill::Soft).means(whose)
}

/// The whole powers of ten around some errors.
fn decades<'p>(points: impl Iterator<Item = &'p Xy>) -> Interval {
    let powers = Interval::spanning(points.map(|point| log10(point[1].max(1e-16)))).unwrap_or(Interval::new(-2.0, 0.0));
    Interval::new(pow(10.0, powers.lower.floor() - 0.05), pow(10.0, powers.upper.ceil() + 0.05))
}

/// A short side run in each of many dimensions.
#[derive(Clone)]
pub struct Survey {
    runs: Vec<(Integral, Rng, BatchErrors)>,
    evaluations: u64,
}

impl Survey {
    pub fn new(integrand: Integrand, stream: Stream) -> Self {
        let run = |dimension| {
            (Integral::new(integrand, dimension), stream.child(dimension as u64).rng(), BatchErrors::default())
        };
        Self { runs: DIMENSIONS.map(run).into(), evaluations: 0 }
    }

    pub fn advance_to(&mut self, step: u64) {
        let more = self.evaluations..BATCHES * step.min(SURVEYED);
        for (integral, rng, errors) in &mut self.runs {
            more.clone().for_each(|_| errors.push(integral.draw(rng).0));
        }
        self.evaluations = more.end;
    }

    /// Error against dimension, at the largest surveyed power of two that the run has reached.
    pub fn plot<'a>(&self, in_use: Integral) -> Plot<'a> {
        let level = (self.evaluations / BATCHES).max(1).ilog2();
        let budget = 1 << level;
        let errors = self.runs.iter().filter_map(|(integral, _, errors)| {
            let (dimension, (_, random)) = (integral.dimension() as f64, errors.curve().nth(level as usize)?);
            let grid = (integral.grid(integral.side_within(budget) as usize) - TRUTH).abs();
            Some(([dimension, grid], [dimension, random]))
        });
        let (by_grid, at_random): (Vec<Xy>, Vec<Xy>) = errors.unzip();
        let ticks = [1, 2, 4, 10, 20, 50].map(|dimension| (f64::from(dimension), dimension.to_string()));
        let dimensions = Axis::log("dimension", Interval::new(0.92, 55.0)).ticks(Ticks::Named(ticks.into()));
        let range = decades(by_grid.iter().chain(&at_random));
        // Each name stands under its line, and apart from the other.
        let labels = [(&by_grid, 1), (&at_random, 4)].into_iter().enumerate().filter_map(|(lane, (errors, back))| {
            let [dimension, error] = *errors.iter().nth_back(back)?;
            let at = [dimension, (error * pow(range.upper / range.lower, -0.11)).max(range.lower)];
            Some(Layer::Label(at, LANES[lane].into(), Tone::Lane(lane), Anchor::Middle))
        });
        Plot::new(dimensions, Axis::log("error", range))
            .titled(format!("after {}", number::counted(budget as usize, "evaluation")).muted())
            .with(Layer::Upright(in_use.dimension() as f64, Tone::Faint).means("the dimension of the other views"))
            .with_all([ribbon(&by_grid, range, GRID), ribbon(&at_random, range, RANDOM)])
            .with_all(labels)
    }
}
