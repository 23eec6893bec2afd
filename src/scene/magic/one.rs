//! The first replicate: its trace, the lecture's formulas with their numbers, and its three intervals.

use super::{
    Experiment,
    findings::{METHODS, Worked},
    replicates::Replicates,
};
use crate::{
    math::{exp2, log2},
    scene::prelude::*,
};

pub fn draw<'a>(experiment: &Experiment, lane: &Replicates, tone: Tone) -> Panel<'a> {
    let worked = &lane.findings().first;
    let trace = || trace(experiment, lane, tone).slot().at_least(4).weight(3);
    let formulas = || Panel::Lines(formulas(experiment, worked)).slot().priority(Priority::Essential);
    let intervals = || intervals(experiment, worked, tone).slot();
    let beside = Panel::columns([formulas().exactly(80), intervals().at_least(40).at_most(90)]);
    let below = Panel::rows([trace(), formulas(), intervals().exactly(4).priority(Priority::High)]);
    Panel::rows([trace(), Slot::gap(), beside.slot().exactly(10).priority(Priority::Essential)])
        .or_below(130, 20, below)
}

fn trace<'a>(experiment: &Experiment, lane: &Replicates, tone: Tone) -> Plot<'a> {
    let (_, record) = &lane.members[0];
    let seen = || record.traces[0].extent().map_or(Interval::new(0.0, 1.0), |extent| extent.padded(0.05));
    let side = experiment.variable.map_or_else(seen, |axis| experiment.plan.problem.window.side(axis));
    let axes = [plots::time_axis("t", record.steps), Axis::new("g", side)];
    plots::traces(axes, record.burn_in, [(record.traces[0].band(), tone)], None)
        .with_all(lane.findings().first.mean().map(|mean| Layer::Level(mean, Tone::Ink)))
}

fn formulas(experiment: &Experiment, worked: &Worked) -> Vec<Line> {
    let lag1 = &worked.estimates[1];
    let margin = lag1.margin().unwrap_or(f64::NAN);
    let digits = |value: Option<f64>, digits| number::significant(value.unwrap_or(f64::NAN), digits);
    let within = |value: Option<f64>| number::to_error(value.unwrap_or(f64::NAN), margin);
    let row = |symbol: &str, formula: &str, value: String, meaning: &str| {
        // Hats combine with their letters, and take no column.
        let pad = |text: &str, width: usize| {
            format!(
                "{text}{}",
                " ".repeat(width.saturating_sub(text.chars().filter(|&mark| mark != '\u{302}').count()))
            )
        };
        let symbol = pad(symbol, 4).bold();
        let sum = symbol.clone() + format!("= {}= ", pad(formula, 25));
        (sum.clone() + pad(&value, 11).bold() + meaning.muted())
            .or(sum + value.clone().bold())
            .or(symbol + "= " + value.bold())
    };
    let ends = format!("{} to {}", within(lag1.lower), within(lag1.upper)).bold();
    let (ends, verdict) = match &lag1.doubt {
        _ if lag1.interval().is_none() => (number::UNDEFINED.into(), "  no interval yet".muted()),
        Some(_) => (ends + "?".tone(Tone::Warn), "  d is too small to trust it".tone(Tone::Warn)),
        None => (ends, "  Meng's 95% interval".muted()),
    };
    let interval = format!("{:34}", "ḡ ± t_d √V̂").bold();
    vec![
        row("n", "draws kept", number::count(worked.n), &format!("of g = {}", experiment.g().name)),
        row("ḡ", "Σ gₜ / n", within(worked.mean()), "the estimate"),
        row("σ̂²", "Σ (gₜ − ḡ)² / (n − 1)", digits(worked.variance, 3), "the variance of one draw"),
        row("ρ̂", "corr(gₜ, gₜ₋₁)", digits(worked.rho, 3), "how like the last each draw is"),
        row("V̂", "σ̂²/n · (1 + ρ̂)/(1 − ρ̂)", digits(worked.variance_of_mean(), 3), "the variance of ḡ"),
        row("d", "n (1 − ρ̂)/(1 + ρ̂) − 1", digits(worked.degrees_of_freedom(), 3), "independent draws' worth, less 1"),
        row("t_d", "97.5% point of t with d", digits(worked.t(), 4), "tends to 1.96"),
        (interval.clone() + ends.clone() + verdict).or(interval + ends.clone()).or("95%: ".muted() + ends),
    ]
}

/// The three intervals about the one average, as error bars a unit apart.
fn intervals<'a>(experiment: &Experiment, worked: &Worked, tone: Tone) -> Plot<'a> {
    let margins = worked.estimates.iter().filter_map(|estimate| estimate.margin());
    let near = steady(worked.mean().unwrap_or(0.0), 1.25 * margins.reduce(f64::max).unwrap_or(1.0));
    // The left part is kept for the names.
    let range = Interval::new(near.at(-0.8), near.upper);
    let rows = METHODS.iter().zip(&worked.estimates).zip([2.5, 1.5, 0.5]).flat_map(|((method, estimate), y)| {
        let bar = estimate.interval().into_iter().flat_map(move |ends| {
            let bar = Layer::Path(vec![[ends.lower, y], [ends.upper, y]], tone, Stroke::Solid);
            let cap = |end, mark: &str| Layer::Label([end, y], mark.into(), tone, Anchor::Middle);
            let centre = Layer::Marker([ends.centre(), y], Glyph::Disc, Tone::Ink);
            [bar, cap(ends.lower, "["), cap(ends.upper, "]"), centre]
        });
        let margin = estimate.margin().unwrap_or(f64::NAN);
        let query = if estimate.doubt.is_some() && margin.is_finite() { "?" } else { "" };
        let name = format!("{:8} ± {}{query}", method.name, number::significant(margin, 2));
        bar.chain([Layer::Label([range.at(1e-6), y], name, Tone::Ink, Anchor::Middle)])
    });
    let name = if experiment.g().name.len() > 2 { "g" } else { &experiment.g().name };
    Plot::new(Axis::new(format!("E[{name}]"), range), Axis::new("", Interval::new(0.0, 3.0)).ticks(Ticks::Hidden))
        .with_all(rows)
}

/// A range that reaches at least about `reach` either side of `centre`, and that changes seldom.
pub fn steady(centre: f64, reach: f64) -> Interval {
    let reach = if reach > 0.0 { exp2((2.0 * log2(reach)).ceil() / 2.0) } else { 1.0 };
    Interval::around((4.0 * centre / reach).round() * reach / 4.0, reach)
}
