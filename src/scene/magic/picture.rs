//! From one replicate to all of them, and then the truth.

use super::{
    Experiment, Magic,
    findings::{Findings, METHODS, PROMISED, Spread},
    one::{self, steady},
};
use crate::{scene::prelude::*, stats::Normal};

/// Intervals that are not known to miss are blue in every lane, since that stands furthest from a miss's red.
const HITS: Tone = Tone::Lane(1);

#[derive(Clone, Copy, PartialEq)]
pub enum Sight {
    Formulas,
    Averages,
    Intervals,
    Coverage,
}

pub fn draw(Magic { experiment, lanes }: &Magic, sight: Sight, camera: Camera) -> Panel<'_> {
    let cards = camera.lanes(lanes.len(), |index| {
        let (lane, tone) = (&lanes[index], Tone::Lane(index));
        let findings = lane.findings();
        let body = match sight {
            Sight::Formulas => one::draw(experiment, lane, tone),
            Sight::Averages => averages(experiment, findings, tone),
            Sight::Intervals => stacks(findings, None, HITS),
            Sight::Coverage => stacks(findings, experiment.g().truth.ok(), HITS),
        };
        let trouble =
            trouble::row(&lane.spec, &findings.troubles, lanes.iter().map(|lane| lane.findings().troubles.clone()));
        let body = Panel::rows(trouble.into_iter().chain([body.slot().priority(Priority::Essential)]));
        (lane.spec.to_string(), readout::acceptance(findings.acceptance), body)
    });
    Panel::rows([cards.slot().priority(Priority::Essential), footer(experiment, sight).slot()])
}

fn footer<'a>(experiment: &Experiment, sight: Sight) -> Panel<'a> {
    let name = format!("E[{}]", experiment.g().name);
    let exact = match experiment.g().truth {
        Err(reason) => {
            format!("exact answer withheld: {reason}").tone(Tone::Warn).or("no exact answer".tone(Tone::Warn))
        }
        Ok(truth) if sight == Sight::Coverage => readout::exact(&name, number::fixed_or_small(truth, 4)).into(),
        Ok(_) => readout::exact(&name, "hidden".into()).into(),
    };
    let runs = format!("{} runs", number::count(experiment.replicates as u64));
    let legend = match sight {
        Sight::Formulas => "one run, which never sees the truth; v for more".muted().or("one run".muted()),
        Sight::Averages => format!("{runs}, each with its own average").muted().or(runs.muted()),
        Sight::Intervals => format!("a sample of {runs} in order; v reveals the truth").muted().or(runs.muted()),
        Sight::Coverage => {
            let misses = "━ misses".tone(Tone::Reject);
            (format!("{runs}  ").muted() + misses + "  each promised 95%".muted()).or(runs.muted())
        }
    };
    Panel::Ends(exact, legend)
}

/// A range that holds so many standard deviations of some values.
fn holding(spread: &Spread, deviations: f64) -> Interval {
    steady(spread.centre, deviations * spread.deviation.unwrap_or(0.25))
}

fn deviation(name: [&str; 2], spread: &Spread) -> Line {
    let digits = " sd ".muted() + number::significant(spread.deviation.unwrap_or(f64::NAN), 3).bold();
    name.into_iter().map(|name| Phrase::from(name) + digits.clone()).collect()
}

fn histogram<'a>(name: &str, spread: &Spread, range: Interval, density: &[Xy], tone: Tone) -> Plot<'a> {
    let plot = plots::histogram(Axis::new(name, range), &spread.densities(range, 36), density, tone);
    let top = if density.is_empty() { steady(0.0, 0.75 * plot.y.range.upper).upper } else { plot.y.range.upper };
    Plot { y: Axis::hidden(Interval::new(0.0, top)), ..plot }
}

/// One draw and the average of n on one scale; then the average close up, under the first run's forecasts.
fn averages<'a>(experiment: &Experiment, findings: &Findings, tone: Tone) -> Panel<'a> {
    let Findings { population, averages, first, .. } = findings;
    let Plan { target, problem, .. } = &experiment.plan;
    let wide = experiment.variable.map_or_else(|| holding(population, 3.0), |axis| problem.window.side(axis));
    let curve = experiment.variable.map(|axis| target.marginal(axis, wide)).unwrap_or_default();
    let n = number::count(first.n);
    let draws = histogram("g", population, wide, &curve, tone)
        .titled(deviation(["the population: one draw,", "one draw,"], population));
    let means = histogram("ḡ", averages, wide, &[], tone)
        .titled(deviation([&format!("the average of {n} draws,"), "average,"], averages));

    let near = holding(averages, 3.5);
    let mut close = histogram("ḡ", averages, near, &[], Tone::Faint).titled("the averages, close up".or("close up"));
    let mut forecasts = vec!["its sd, as the first run forecast it:".muted().or("the first run's forecast:".muted())];
    let looks = [("─", Tone::Reject, Stroke::Solid), ("╌", HITS, Stroke::Dashed), ("━", Tone::Ink, Stroke::Solid)];
    for ((method, estimate), (mark, tone, stroke)) in METHODS.iter().zip(&first.estimates).zip(looks) {
        let se = estimate.se.unwrap_or(f64::NAN);
        let bell = |at| Normal { mean: averages.centre, sd: se }.density(at);
        close = close.with(Layer::curve(near, bell, tone, stroke));
        forecasts.push((format!("{mark} {:9}", method.name).tone(tone) + number::significant(se, 2).bold()).into());
    }
    let together = Panel::rows([draws.slot().at_least(4), means.slot().at_least(4)]);
    let forecast = Panel::rows([close.slot().at_least(5).priority(Priority::High), Panel::Lines(forecasts).slot()]);
    Panel::columns([together.slot(), forecast.slot().at_least(26)])
}

/// The replicates' intervals by each method, side by side or, in a narrow lane, one over another.
fn stacks<'a>(findings: &Findings, truth: Option<f64>, tone: Tone) -> Panel<'a> {
    let column = |method: usize, shown: usize| {
        let name = METHODS[method].name.bold();
        let title = (name.clone() + format!("  {}", METHODS[method].variance).muted()).or(name);
        let stack = stack(findings, method, shown, truth, tone).titled(title);
        let [verdict, gauge] =
            [Panel::line(verdict(findings, method, truth)), gauge(findings, method, truth, tone).into()];
        let gauge = gauge.slot().exactly(1).priority(Priority::Low);
        Panel::rows([stack.slot().at_least(5), verdict.slot().priority(Priority::High), gauge]).slot().at_least(12)
    };
    let row = |method: usize| {
        let title = verdict(findings, method, truth).0.into_iter();
        let title: Line = title.map(|verdict| format!("{:9}", METHODS[method].name).bold() + verdict).collect();
        stack(findings, method, 20, truth, tone).titled(title).slot().at_least(4)
    };
    // As many lines as stand apart at each height.
    let beside = |shown| Panel::columns([0, 1, 2].map(|method| column(method, shown)));
    let beside = beside(66).or_below(0, 39, beside(40).or_below(0, 25, beside(30).or_below(0, 19, beside(22))));
    beside.or_below(50, 0, Panel::rows([0, 1, 2].map(row)))
}

/// The intervals of `shown` replicates, evenly spaced in the order of their averages.
fn stack<'a>(findings: &Findings, method: usize, shown: usize, truth: Option<f64>, tone: Tone) -> Plot<'a> {
    let (outcomes, height) = (&findings.outcomes, Interval::new(0.0, 1.0));
    let mut lines = [Vec::new(), Vec::new()];
    for y in height.centres(shown.min(outcomes.len())) {
        if let Some(ends) = outcomes[(y * outcomes.len() as f64) as usize].intervals[method] {
            let misses = truth.is_some_and(|truth| !ends.contains(truth));
            lines[usize::from(misses)].extend([[ends.lower, y], [ends.upper, y], [f64::NAN; 2]]);
        }
    }
    let [hits, misses] = lines;
    Plot::new(Axis::new("", holding(&findings.averages, 3.8)), Axis::hidden(height))
        .with_all([Layer::Path(hits, tone, Stroke::Solid), Layer::Path(misses, Tone::Reject, Stroke::Solid)])
        .with_all(truth.map(|truth| Layer::Upright(truth, Tone::Truth)))
}

fn verdict(findings: &Findings, method: usize, truth: Option<f64>) -> Line {
    let coverage = &findings.coverage[method];
    let (Some(share), Some(ends)) = (truth.and(coverage.value), coverage.interval()) else {
        return if truth.is_some() {
            "no intervals yet".muted().or("none yet".muted())
        } else {
            ("?".bold() + " hold the truth".muted()).or("?")
        };
    };
    let share = number::percent(share).bold();
    let margin = format!(" ± {}%", number::fixed(50.0 * ends.width(), 1)).muted();
    (share.clone() + margin.clone() + " hold the truth".muted())
        .or(share.clone() + " hold the truth".muted())
        .or(share.clone() + margin)
        .or(share)
}

/// The coverage as a bar.
fn gauge<'a>(findings: &Findings, method: usize, truth: Option<f64>, tone: Tone) -> Plot<'a> {
    let bars = truth.and(findings.coverage[method].value).into_iter().flat_map(|share| {
        let bar = |from, to, tone| Layer::Boxes(vec![Window::new(from, to, 0.0, 1.0)], tone, Fill::Soft);
        [bar(0.0, share, tone), bar(share, 1.0, Tone::Reject), Layer::Upright(PROMISED, Tone::Truth)]
    });
    let unit = || Axis::hidden(Interval::new(0.0, 1.0));
    Plot::new(unit(), unit()).with_all(bars)
}
