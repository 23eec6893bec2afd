//! Credible against confidence intervals, as the experiment is repeated.

use super::pictures::{DATA, POSTERIOR};
use crate::{
    model::gaussian::{Model, Nature},
    plots::Bar,
    scene::prelude::*,
    stats::Z_95,
};

/// Repetitions on the screen at once.
const SHOWN: usize = 32;
const KINDS: [(&str, Tone); 2] = [("credible", POSTERIOR), ("confidence", DATA)];

/// One experiment, repeated. Each array has the credible interval first, and then the confidence interval.
#[derive(Clone)]
pub struct Repetitions {
    model: Model,
    nature: Nature,
    observations: usize,
    rng: Rng,
    count: u64,
    hits: [u64; 2],
    radii: [f64; 2],
    /// How far the centres of the latest intervals were from θ. A new one overwrites the oldest.
    errors: [[f64; 2]; SHOWN],
}

impl Repetitions {
    pub fn new(model: Model, nature: Nature, observations: usize, rng: Rng) -> Self {
        let (_, sample) = model.repeat(nature, observations, &mut rng.clone());
        let radii = [model.posterior(sample), model.likelihood(sample)].map(|law| Z_95 * law.sd);
        Self { model, nature, observations, rng, count: 0, hits: [0; 2], radii, errors: [[0.0; 2]; SHOWN] }
    }

    pub fn step(&mut self) {
        let (theta, sample) = self.model.repeat(self.nature, self.observations, &mut self.rng);
        let errors = [self.model.posterior(sample).mean - theta, sample.mean - theta];
        self.hits = [0, 1].map(|kind| self.hits[kind] + u64::from(errors[kind].abs() <= self.radii[kind]));
        self.errors[self.count as usize % SHOWN] = errors;
        self.count += 1;
    }

    /// For the first screenful of repetitions, the hall is free to guess.
    fn shows_answers(&self) -> bool {
        self.count > SHOWN as u64
    }

    fn coverage(&self, kind: usize) -> Estimate {
        let exact = [self.model.credible_coverage(self.nature, self.observations), 0.95][kind];
        Estimate::share(self.hits[kind], self.count).beside(Some(exact))
    }

    pub fn named_coverages(&self) -> [(String, Estimate); 2] {
        let nature = if self.nature == Nature::FromPrior { "prior" } else { "fixed" };
        [0, 1].map(|kind| (format!("coverage.{nature}.{}", KINDS[kind].0), self.coverage(kind)))
    }

    /// The latest intervals of one kind, side by side. Those that miss θ are heavy.
    fn stack<'a>(&self, kind: usize, reach: f64, camera: Camera) -> Plot<'a> {
        let ((name, tone), radius) = (KINDS[kind], self.radii[kind]);
        let latest = self.errors.iter().take(self.count.min(SHOWN as u64) as usize).zip(0_u8..);
        let bars = latest.map(|(errors, place)| {
            let (x, y) = (f64::from(place) + 0.5, Interval::around(errors[kind], radius));
            if y.contains(0.0) || !camera.shows(Part::Truth) {
                return Layer::Path(vec![[x, y.lower], [x, y.upper]], tone, Stroke::Solid)
                    .means("one experiment's 95% interval");
            }
            // A miss that is out of sight keeps a stub at the edge.
            let points = y.points(60).map(|y| [x, y.max(-reach).min(reach)]);
            Layer::Points(points.collect(), Tone::Miss, Fill::Solid).means("an interval that missed θ")
        });
        let coverage = self.coverage(kind);
        let [measured, exact] =
            [coverage.value, coverage.truth].map(|share| number::percent(share.unwrap_or(f64::NAN)));
        let exact = if self.shows_answers() { format!("  exact {exact}") } else { String::new() };
        let (name, measured, exact) = (name.tone(tone).bold(), measured.bold(), exact.tone(Tone::Truth));
        let figures = (name.clone() + " covers ".muted() + measured.clone() + exact.clone())
            .or(name.clone() + " " + measured.clone() + exact)
            .or(name.clone() + " " + measured);
        let y = Axis::new("", Interval::around(0.0, reach)).ticks(Ticks::Named(vec![(0.0, "θ".into())]));
        Plot::new(Axis::hidden(Interval::new(0.0, SHOWN as f64)), y)
            .titled(if camera.shows(Part::Numbers) { figures } else { name.into() })
            .with(Layer::Level(0.0, Tone::Ink).means("the θ that made the data"))
            .with_all(bars)
    }

    fn missed(&self, kind: usize) -> Option<f64> {
        self.coverage(kind).value.map(|covered| 1.0 - covered)
    }

    /// How often each kind has missed, on a scale that ends at `full`.
    fn misses<'a>(&self, full: f64) -> Plot<'a> {
        let bars = [0, 1].map(|kind| {
            let (coverage, share, tone) = (self.coverage(kind), self.missed(kind), KINDS[kind].1);
            let doubt = if share.is_some() && coverage.doubt.is_some() { "?" } else { " " }.tone(Tone::Warn);
            let miss = if coverage.covers() == Some(false) { "≠" } else { " " }.tone(Tone::Miss);
            let figure = format!("{:>5}", share.map_or_else(String::new, number::whole_percent)).bold();
            let name = format!("{:<10}", KINDS[kind].0).tone(tone) + figure + doubt + miss;
            Bar { name, tone, length: share.unwrap_or(0.0), figure: String::new() }
        });
        let exact = (0..2_u8).filter(|_| self.shows_answers()).filter_map(|kind| {
            let at = [(1.0 - self.coverage(kind.into()).truth?).min(full), kind.into()];
            Some(Layer::Marker(at, Glyph::Diamond, Tone::Truth).means("the exact share that misses"))
        });
        plots::bars(bars, full, 1, "the share that missed; ≠ if far from the exact share")
            .titled("missed θ".bold())
            .with_all(exact)
    }

    fn column<'a>(&self, reach: f64, full: f64, camera: Camera) -> Slot<'a> {
        let heading: Line = match self.nature {
            Nature::Fixed(theta) => {
                let brief = format!("θ fixed at {}", number::plain(theta)).bold();
                let distance = (theta - self.model.prior.mean) / self.model.prior.sd;
                let (sign, times) = (if distance < 0.0 { '−' } else { '+' }, number::compact(distance.abs()));
                let full = brief.clone() + format!(" = μ {sign} {times}κ").muted();
                if camera.shows(Part::Numbers) { full.or(brief) } else { brief.into() }
            }
            Nature::FromPrior => "θ drawn from the prior".bold().or("θ from the prior".bold()),
        };
        let stack = |kind| {
            self.stack(kind, reach, camera).slot().at_least(4).weight(3).priority(Priority::High).part(Part::Traces)
        };
        let misses =
            Panel::rows([self.misses(full).slot()]).slot().at_least(3).at_most(9).weight(4).part(Part::Estimates);
        Panel::rows([Panel::line(heading).slot().priority(Priority::High), stack(0), stack(1), misses]).slot()
    }

    /// The exact coverage of both intervals at every fixed θ.
    fn against_theta<'a>(&self) -> Plot<'a> {
        let Self { model, observations, .. } = *self;
        let coverage = move |theta| 100.0 * model.credible_coverage(Nature::Fixed(theta), observations);
        let fixed = if let Nature::Fixed(theta) = self.nature { theta } else { model.prior.mean };
        let reach = (4.0 * model.prior.sd).max(1.1 * (fixed - model.prior.mean).abs());
        let range = Interval::around(model.prior.mean, reach);
        let y = Interval::new(coverage(range.upper).min(90.0), 100.0);
        let answers = [
            Layer::curve(range, coverage, Tone::Truth, Stroke::Solid)
                .means("how often a credible interval holds each θ"),
            Layer::Marker([fixed, coverage(fixed)], Glyph::Diamond, Tone::Truth).means("the same at the fixed θ"),
        ];
        Plot::new(Axis::new("θ", range), Axis::new("%", y))
            .titled("how often a credible interval holds each fixed θ".muted())
            .with(
                Layer::Boxes(vec![Window { x: model.prior.central(), y }], Tone::Faint, Fill::Wash)
                    .means("the prior's central 95%"),
            )
            .with(Layer::Level(95.0, DATA).means("a confidence interval holds every θ 95% of the time"))
            .with_all(answers.into_iter().filter(|_| self.shows_answers()))
    }
}

/// The latest intervals of both kinds, under both kinds of repetition.
pub fn picture<'a>(repetitions: &[Repetitions; 2], camera: Camera) -> Panel<'a> {
    let fixed = &repetitions[0];
    let most = repetitions.iter().flat_map(|each| [0, 1].map(|kind| each.missed(kind))).flatten().fold(0.2, f64::max);
    let column = |each: &Repetitions| each.column(2.7 * fixed.radii[1], (5.0 * most).ceil() / 5.0, camera);
    let (count, size) = (number::count(fixed.count), number::count(fixed.observations as u64));
    let footer = format!("{count} repetitions, each of {size} new observations").muted();
    Panel::rows([
        Panel::columns(repetitions.iter().map(column)).slot().at_least(18).weight(3).priority(Priority::Essential),
        Panel::line(footer).slot().part(Part::Numbers),
        fixed.against_theta().slot().at_least(9).priority(Priority::Low).part(Part::Curve),
    ])
}
