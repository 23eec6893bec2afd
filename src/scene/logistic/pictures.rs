//! The views of the coefficients and of the evidence.

use super::fit::Fit;
use crate::{figure::Table, model::logistic::Linear, plots::intervals, scene::prelude::*, stats::Normal};

pub const CHAIN: Tone = Tone::Lane(0);
pub const MLE: Tone = Tone::Lane(1);
pub const LAPLACE: Tone = Tone::Lane(2);

/// The posterior means of the intercept and of the plotted slope.
pub fn estimate_rows(fit: &Fit) -> Vec<Line> {
    let slope = match &fit.study.coefficients[..] {
        [_, first, _, ..] => format!("E[slope of {}]", first.name),
        _ => "E[slope]".to_owned(),
    };
    let named = ["E[intercept]", &slope].into_iter().zip(fit.lane.estimates()).take(fit.study.coefficients.len());
    named.map(|(name, estimate)| readout::estimate(name, estimate)).collect()
}

/// One coefficient's posterior mean, against its exact value.
pub fn interval<'a>(fit: &Fit, coefficient: usize, name: &str) -> Slot<'a> {
    let estimate = &fit.lane.estimates()[coefficient];
    intervals::alone(name, estimate, CHAIN, intervals::span([estimate]))
}

/// The draws of one quantity, with their central 95% picked out, and perhaps its value at the MLE.
pub fn histogram<'a>(fit: &Fit, quantity: usize, linear: &Linear, name: &str, has_mle: bool) -> Plot<'a> {
    let (study, laplace) = (&fit.study, Normal { mean: linear.centre, sd: linear.sd() });
    let draws = fit.lane.histogram(quantity).expect("the study counts every linear quantity");
    // Half a deviation at a time, so that the axis seldom moves.
    let reach = |share| {
        ((draws.quantile(share) - laplace.mean).abs() / laplace.sd * 2.0 + 1.0).ceil().max(7.0) * laplace.sd / 2.0
    };
    let range = Interval::new(laplace.mean - reach(0.01), laplace.mean + reach(0.99));
    let bars = if draws.total() < 1500 { 18 } else { 36 };
    let peak = laplace.density(laplace.mean);
    let (heights, credible) = (draws.densities(range, bars), fit.credible(quantity).unwrap_or(range));
    // The part of each bar that lies between two values.
    let between = |lower: f64, upper: f64, tone| {
        let edge = |bar: usize| range.at(bar as f64 / bars as f64).max(lower).min(upper);
        let parts = heights.iter().enumerate().map(|(bar, &height)| Window::new(edge(bar), edge(bar + 1), 0.0, height));
        Layer::Boxes(parts.filter(|part| part.x.width() > 0.0).collect(), tone, Fill::Soft)
    };
    let mle = study.mle.as_ref().ok().filter(|_| has_mle);
    let tails = [[range.lower, credible.lower], [credible.upper, range.upper]];
    Plot::new(Axis::new(name, range), Axis::hidden(Interval::new(0.0, 1.3 * peak)))
        .with_all(tails.map(|[lower, upper]| between(lower, upper, Tone::Muted).means("the outer 5% of the draws")))
        .with(between(credible.lower, credible.upper, CHAIN).means("the central 95% of the draws: a credible interval"))
        .with_all(mle.map(|mle| Layer::Marker([linear.at(mle), 0.0], Glyph::Triangle, MLE).means("the MLE")))
}

/// One coefficient's draws under the Laplace approximation. Where they are skewed, their mean is off its peak.
fn marginal<'a>(fit: &Fit, index: usize, camera: Camera) -> Plot<'a> {
    let known = &fit.study.coefficients[index];
    let name = if index == 0 { known.name.clone() } else { format!("slope of {}", known.name) };
    let plot = histogram(fit, index, &known.linear, &name, camera.shows(Part::Numbers));
    let (range, top, laplace) =
        (plot.x.range, plot.y.range.upper, Normal { mean: known.linear.centre, sd: known.linear.sd() });
    let mean = fit.lane.estimates()[index].value;
    let (side, [towards, away]) = match mean.is_some_and(|mean| mean < laplace.mean) {
        true => (1.0, [Anchor::End, Anchor::Start]),
        false => (-1.0, [Anchor::Start, Anchor::End]),
    };
    let mean = mean.into_iter().flat_map(|mean| {
        let line = Layer::Upright(mean, Tone::Ink).means("the mean of the draws");
        [line, Layer::Label([mean, 0.99 * top], "mean".into(), Tone::Ink, towards).into()]
    });
    let zero = (index > 0).then(|| Layer::Upright(0.0, Tone::Muted).means("a slope of 0: no effect"));
    let bell = Layer::curve(range, |x| laplace.density(x), LAPLACE, Stroke::Bold);
    plot.with(bell.means("the Laplace approximation"))
        .with(Layer::Label([laplace.mean + 0.4 * side * laplace.sd, 0.8 * top], "Laplace".into(), LAPLACE, away))
        .with_all(zero)
        .with_all(mean)
}

/// Every slope on one scale: the change in log-odds for one deviation of its predictor.
fn forest<'a>(fit: &Fit) -> Plot<'a> {
    let study = &*fit.study;
    let slopes =
        study.coefficients.iter().zip(fit.lane.estimates()).enumerate().skip(1).zip(study.posterior.scalings());
    let (mut names, mut marks, mut range) = (Vec::new(), Vec::new(), Interval::new(0.0, 0.0));
    for ((place, (known, estimate)), scaling) in slopes {
        let (row, sd) = (names.len() as f64, scaling.sd);
        names.push(known.name.as_str().muted() + if estimate.doubt.is_some() { " ?" } else { "" }.tone(Tone::Warn));
        range = range.union(Interval::around(known.linear.centre * sd, 3.5 * known.linear.sd() * sd));
        marks.extend(fit.credible(place).map(|ends| {
            Layer::Bar(Interval::new(ends.lower * sd, ends.upper * sd), row, CHAIN, Fill::Soft)
                .means("a 95% credible interval; ? marks a run in doubt")
        }));
        marks.extend(
            estimate.value.map(|mean| Layer::Marker([mean * sd, row], Glyph::Disc, Tone::Ink).means("the mean")),
        );
    }
    Plot::new(Axis::new("log-odds for one sd", range.padded(0.1)), Axis::rows(names))
        .with(Layer::Upright(0.0, Tone::Muted).means("a slope of 0: no effect"))
        .with_all(marks)
}

fn table(fit: &Fit) -> Table {
    let study = &*fit.study;
    let is_shown = [true, true, true, study.quadrature.is_ok(), true, true, true, true, fit.lane.chains.len() > 1];
    let cells = |cells: [Phrase; 9]| {
        cells.into_iter().zip(is_shown).filter_map(|(cell, shown)| shown.then_some(cell)).collect()
    };
    let rows = study.coefficients.iter().zip(fit.lane.estimates());
    let rows = rows.enumerate().map(|(index, (known, estimate))| {
        let sd = known.linear.sd();
        let margin = estimate.margin();
        let digits = |value: Option<f64>, error: f64| {
            value.map_or_else(|| number::UNDEFINED.into(), |value| number::to_error(value, error))
        };
        let fine = |value| digits(value, margin.unwrap_or(sd));
        let (tone, query) =
            if estimate.doubt.is_some() && margin.is_some() { (Tone::Warn, "?") } else { (Tone::Muted, "") };
        let credible =
            fit.credible(index).map(|ends| [ends.lower, ends.upper].map(|end| number::to_error(end, sd)).join(" to "));
        cells([
            known.name.as_str().into(),
            fine(estimate.value).bold(),
            (fine(margin) + query).tone(tone),
            fine(estimate.truth).tone(Tone::Truth),
            credible.unwrap_or_else(|| number::UNDEFINED.into()).tone(CHAIN),
            digits(study.mle.as_ref().ok().map(|mle| known.linear.at(mle)), sd / 30.0).tone(MLE),
            digits(Some(known.linear.centre), sd / 30.0).tone(LAPLACE),
            estimate.ess.map_or_else(|| number::UNDEFINED.into(), |ess| number::compact(ess.round())).tone(tone),
            readout::rhat(estimate.rhat().unwrap_or(f64::NAN)).tone(tone),
        ])
    });
    let header = cells(["", "mean", "±", "exact", "95% credible", "MLE", "Laplace", "ESS", "R̂"].map(Styled::muted));
    Table { header, rows: rows.collect(), word_columns: 1, current: 0 }
}

/// Each coefficient's posterior beside the two approximations to it.
pub fn coefficients(fit: &Fit, camera: Camera) -> Panel<'_> {
    let (count, has_numbers) = (fit.study.coefficients.len(), camera.shows(Part::Numbers));
    let table = Panel::Table(table(fit)).slot().priority(Priority::Essential).part(Part::Numbers);
    if count > 4 {
        let more = Panel::line(format!("{count} coefficients; --report lists them all").muted()).slot();
        let forest = forest(fit).slot().at_least(count.min(8) as u16 + 1).part(Part::Estimates);
        return Panel::rows([forest, table.at_least(count.min(14) as u16 + 1), more.priority(Priority::High)]);
    }
    let column = |index| {
        let mean = (!has_numbers).then(|| interval(fit, index, "mean"));
        let draws = marginal(fit, index, camera).slot().part(Part::Histogram);
        Panel::rows([draws].into_iter().chain(mean)).slot().at_least(17)
    };
    // The intercept is the lesser of the coefficients.
    let first = usize::from(count > 1 && !camera.shows(Part::Second));
    Panel::rows([Panel::columns((first..count).map(column)).slot().at_least(5), table])
}

/// The estimate of the log evidence closing on the truth, past the Laplace approximation's.
pub fn evidence(fit: &Fit, camera: Camera) -> Panel<'_> {
    let ([_, estimate], laplace, lane) = (fit.findings(), fit.bridge.log_guess, &fit.lane);
    let centre = estimate.truth.or(estimate.value).unwrap_or(laplace);
    let range = plots::range_around([estimate], Interval::around(centre, 2.0))
        .union(Interval::around(laplace, 0.3 * (centre - laplace).abs()));
    let widths = plots::widening(&fit.running_evidence(), lane.burn_in(), estimate);
    let axes = [plots::time_axis("step", lane.steps()), Axis::new("log evidence", range)];
    let plot = plots::closing(axes, widths, estimate.truth, CHAIN)
        .with(Layer::Level(laplace, LAPLACE).means("the Laplace approximation"))
        .with(Layer::Label([lane.steps() as f64, laplace], "Laplace".into(), LAPLACE, Anchor::End));
    let below = if camera.shows(Part::Numbers) {
        let approximation =
            "Laplace  ".muted() + number::to_error(laplace, estimate.margin().unwrap_or(0.01)).tone(LAPLACE);
        let method = if estimate.truth.is_some() { ", exact by quadrature" } else { "" };
        let method = format!("estimate by bridge sampling{method}").muted();
        Panel::Lines(vec![readout::estimate("log p(y)", estimate), approximation.into(), method.or("")]).slot()
    } else {
        let guess = Estimate::point(laplace);
        let rows = [("simulation", estimate, CHAIN), ("Laplace", &guess, LAPLACE)];
        let rows = rows.map(|(name, estimate, tone)| (name.tone(tone).bold(), estimate, tone));
        // The gap between the approximation and the answer is the point, so it is a bar.
        let gap = estimate.truth.map(|truth| Interval::new(truth.min(laplace), truth.max(laplace)));
        let gap = gap.map(|gap| Layer::Bar(gap, 1.0, Tone::Miss, Fill::Soft).means("how far the approximation is off"));
        let x = Axis::new("", intervals::span([estimate, &guess]));
        plots::intervals(rows, x, true).with_all(gap).slot().at_most(10).weight(3).part(Part::Estimates)
    };
    Panel::rows([plot.slot().weight(3).priority(Priority::Essential).part(Part::Curve), below.priority(Priority::High)])
}
