//! Credible against confidence intervals, as the experiment is repeated.

use super::pictures::{DATA, POSTERIOR};
use crate::{
    model::gaussian::{Model, Nature},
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

    fn stack<'a>(&self, kind: usize, reach: f64) -> Plot<'a> {
        let ((name, tone), radius) = (KINDS[kind], self.radii[kind]);
        let latest = self.errors.iter().take(self.count.min(SHOWN as u64) as usize).zip(0_u8..);
        let bars = latest.flat_map(|(errors, place)| {
            let (x, y) = (f64::from(place) + 0.5, Interval::around(errors[kind], radius));
            let tone = if y.contains(0.0) { tone } else { Tone::Reject };
            let cross = Layer::Marker([x, -0.9 * reach * errors[kind].signum()], Glyph::Cross, tone);
            [Layer::Path(vec![[x, y.lower], [x, y.upper]], tone, Stroke::Solid)]
                .into_iter()
                .chain((!y.contains(0.0)).then_some(cross))
        });
        let coverage = self.coverage(kind);
        let [measured, exact] =
            [coverage.value, coverage.truth].map(|share| number::percent(share.unwrap_or(f64::NAN)));
        let exact = if self.shows_answers() { format!("  exact {exact}") } else { String::new() };
        let (measured, exact) = (measured.bold(), exact.tone(Tone::Truth));
        let title = (name.tone(tone).bold() + " covers ".muted() + measured.clone() + exact.clone())
            .or(name.tone(tone) + " " + measured.clone() + exact)
            .or(name.tone(tone) + " " + measured);
        let y = Axis::new("", Interval::around(0.0, reach)).ticks(Ticks::Named(vec![(0.0, "θ".into())]));
        Plot::new(Axis::hidden(Interval::new(0.0, SHOWN as f64)), y)
            .titled(title)
            .with(Layer::Level(0.0, Tone::Ink))
            .with_all(bars)
    }

    fn column<'a>(&self, reach: f64) -> Slot<'a> {
        let heading: Line = match self.nature {
            Nature::Fixed(theta) => {
                let brief = format!("θ fixed at {}", number::plain(theta)).bold();
                let distance = (theta - self.model.prior.mean) / self.model.prior.sd;
                let (sign, times) = (if distance < 0.0 { '−' } else { '+' }, number::compact(distance.abs()));
                (brief.clone() + format!(" = μ {sign} {times}κ").muted()).or(brief)
            }
            Nature::FromPrior => "θ drawn from the prior each time".bold().or("θ from the prior".bold()),
        };
        let stacks = [0, 1].map(|kind| self.stack(kind, reach).slot().at_least(4).priority(Priority::High));
        Panel::rows([Panel::line(heading).slot()].into_iter().chain(stacks)).slot()
    }

    /// The exact coverage of both intervals at every fixed θ.
    fn against_theta<'a>(&self) -> Plot<'a> {
        let Self { model, observations, .. } = *self;
        let coverage = move |theta| 100.0 * model.credible_coverage(Nature::Fixed(theta), observations);
        let fixed = if let Nature::Fixed(theta) = self.nature { theta } else { model.prior.mean };
        let reach = (4.0 * model.prior.sd).max(1.1 * (fixed - model.prior.mean).abs());
        let range = Interval::around(model.prior.mean, reach);
        let title = "exact coverage at each fixed θ: ".muted()
            + "credible".tone(POSTERIOR)
            + " and ".muted()
            + "confidence".tone(DATA);
        let y = Interval::new(coverage(range.upper).min(90.0), 100.0);
        let answers = [
            Layer::curve(range, coverage, POSTERIOR, Stroke::Solid),
            Layer::Marker([fixed, coverage(fixed)], Glyph::Diamond, Tone::Truth),
        ];
        Plot::new(Axis::new("θ", range), Axis::new("%", y))
            .titled(title + "; the prior's central 95% is shaded".muted())
            .with(Layer::Boxes(vec![Window { x: model.prior.central(), y }], Tone::Faint, Fill::Wash))
            .with(Layer::Level(95.0, DATA))
            .with_all(answers.into_iter().filter(|_| self.shows_answers()))
    }
}

/// The latest intervals of both kinds, under both kinds of repetition.
pub fn picture<'a>(repetitions: &[Repetitions; 2]) -> Panel<'a> {
    let fixed = &repetitions[0];
    let reach = 2.7 * fixed.radii[1];
    let (count, size) = (number::count(fixed.count), number::count(fixed.observations as u64));
    let key = "✗".tone(Tone::Reject) + " misses θ".muted();
    let footer = (format!("{count} repetitions; each bar is a 95% interval from {size} new observations; ").muted()
        + key.clone())
    .or(format!("each bar is a 95% interval from {size} new observations; ").muted() + key.clone())
    .or(key);
    Panel::rows([
        Panel::columns(repetitions.iter().map(|repetitions| repetitions.column(reach)))
            .slot()
            .at_least(18)
            .weight(2)
            .priority(Priority::Essential),
        Panel::line(footer).slot(),
        fixed.against_theta().slot().at_least(9).weight(1).priority(Priority::Low),
    ])
}
