//! The views of the coefficients and of the evidence.

use super::fit::Fit;
use crate::{figure::Table, model::logistic::Linear, scene::prelude::*, stats::Normal};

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

/// The draws of one quantity, with their central 95% picked out, and its value at the MLE.
pub fn histogram<'a>(fit: &Fit, quantity: usize, linear: &Linear, name: &str) -> Plot<'a> {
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
    Plot::new(Axis::new(name, range), Axis::hidden(Interval::new(0.0, 1.3 * peak)))
        .with(between(range.lower, credible.lower, Tone::Muted))
        .with(between(credible.upper, range.upper, Tone::Muted))
        .with(between(credible.lower, credible.upper, CHAIN))
        .with_all(study.mle.as_ref().ok().map(|mle| Layer::Marker([linear.at(mle), 0.0], Glyph::Triangle, MLE)))
}

/// Every slope on one scale: the change in log-odds for one deviation of its predictor.
fn forest<'a>(fit: &Fit) -> Plot<'a> {
    let study = &*fit.study;
    let slopes = study.coefficients.iter().enumerate().skip(1).zip(study.posterior.scalings());
    let (mut layers, mut range) = (vec![Layer::Level(0.0, Tone::Faint)], Interval::new(0.0, 0.0));
    for ((place, known), scaling) in slopes {
        let at = |value: f64| [place as f64, value * scaling.sd];
        range = range.union(Interval::around(known.linear.centre * scaling.sd, 3.5 * known.linear.sd() * scaling.sd));
        layers.extend(
            fit.credible(place).map(|ends| Layer::Path(vec![at(ends.lower), at(ends.upper)], CHAIN, Stroke::Solid)),
        );
        layers.extend(fit.lane.estimates()[place].value.map(|mean| Layer::Marker(at(mean), Glyph::Disc, CHAIN)));
    }
    let places = Axis::new("predictor", Interval::new(0.5, study.coefficients.len() as f64 - 0.5)).ticks(Ticks::Whole);
    let title =
        "log-odds for one sd of each predictor, with 95% credible intervals".muted().or("per sd, 95% credible".muted());
    Plot::new(places, Axis::new("", range.padded(0.1))).titled(title).with_all(layers)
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
        let place = if study.coefficients.len() > 4 && index > 0 { format!("{index} ") } else { String::new() };
        cells([
            place.muted() + &known.name[..],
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
pub fn coefficients(fit: &Fit) -> Panel<'_> {
    let study = &*fit.study;
    let count = study.coefficients.len() as u16;
    let table = || Panel::Table(table(fit)).slot().priority(Priority::Essential);
    if count > 4 {
        let rows = || table().at_least(6).at_most(count + 1).weight(1);
        let beside = Panel::columns([Panel::rows([rows()]).slot().at_least(90), forest(fit).slot().at_least(50)]);
        let above = Panel::rows([forest(fit).slot().at_least(9).weight(1), rows()]);
        let more = Panel::line(format!("{count} coefficients; --report lists them all").muted()).slot();
        return Panel::rows([beside.or_below(145, 1, above).slot().weight(1).priority(Priority::Essential), more]);
    }
    let each = study.coefficients.iter().enumerate();
    let plots = each.map(|(index, known)| {
        let plot = histogram(fit, index, &known.linear, &known.name);
        let (range, laplace) = (plot.x.range, Normal { mean: known.linear.centre, sd: known.linear.sd() });
        plot.with(Layer::curve(range, |x| laplace.density(x), LAPLACE, Stroke::Solid)).slot()
    });
    let brief = "█ central 95%".tone(CHAIN) + "  ─ Laplace".tone(LAPLACE) + "  ▲ MLE".tone(MLE);
    let key = (brief.clone() + "    ± is the Monte Carlo error of the mean".muted()).or(brief);
    Panel::rows([Panel::line(key).slot(), Panel::columns(plots).slot().at_least(5).weight(1), table()])
}

/// The estimate of the log evidence closing on the truth, past the Laplace approximation's.
pub fn evidence(fit: &Fit) -> Panel<'_> {
    let ([_, estimate], laplace, lane) = (fit.findings(), fit.bridge.log_guess, &fit.lane);
    let centre = estimate.truth.or(estimate.value).unwrap_or(laplace);
    let range = plots::range_around([estimate], Interval::around(centre, 2.0))
        .union(Interval::around(laplace, 0.3 * (centre - laplace).abs()));
    let time = plots::time_axis("t", lane.steps());
    // The names stand apart, since the two levels can share a row.
    let level = |value: f64, name: &str, along: f64, tone| {
        [Layer::Level(value, tone), Layer::Label([time.range.at(along), value], name.into(), tone, Anchor::End)]
    };
    let levels: Vec<_> = [level(laplace, "Laplace", 0.8, LAPLACE)]
        .into_iter()
        .chain(estimate.truth.map(|truth| level(truth, "exact", 1.0, Tone::Truth)))
        .flatten()
        .collect();
    let title = "log p(y), the evidence".bold() + ": the likelihood averaged over the prior".muted();
    let intervals = plots::widening(&fit.running_evidence(), lane.burn_in(), estimate);
    let plot = plots::closing([time, Axis::new("", range)], intervals, None, CHAIN)
        .titled(title.or("log p(y)".bold()))
        .with_all(levels);
    let error = estimate.margin().unwrap_or(0.01);
    let approximation = "Laplace  ".muted() + number::to_error(laplace, error).tone(LAPLACE);
    let method = fit.study.quadrature.as_ref().map_or_else(
        |reason| format!("no exact answer: {reason}"),
        |_| "estimate by bridge sampling, exact by quadrature".into(),
    );
    let rows = vec![readout::estimate("log p(y)", estimate), approximation.into(), method.muted().or("")];
    Panel::rows([
        plot.slot().weight(1).priority(Priority::Essential),
        Panel::Lines(rows).slot().priority(Priority::High),
    ])
}
