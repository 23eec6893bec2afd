//! The views of one data set: the update, the prediction and the draws.

use super::{Gaussian, SINGLY, Study};
use crate::{model::gaussian::Sample, plots::intervals, scene::prelude::*, stats::Normal};

pub const POSTERIOR: Tone = Tone::Lane(0);
pub const DATA: Tone = Tone::Lane(1);

fn reach(law: Normal, deviations: f64) -> Interval {
    Interval::around(law.mean, deviations * law.sd)
}

/// A density drawn finely however narrow it is beside the plot.
fn bell<'a>(law: Normal, tone: Tone, meaning: &'static str) -> Mark<'a> {
    // The data's bells have no area under them to carry them to the back of a hall.
    let (deviations, stroke) = if tone == DATA { (3.0, Stroke::Bold) } else { (4.0, Stroke::Solid) };
    Layer::curve(reach(law, deviations), |x| law.density(x), tone, stroke).means(meaning)
}

fn area<'a>(law: Normal, over: Interval, tone: Tone, fill: Fill) -> Layer<'a> {
    Layer::Band(over.points(121).map(|x| (x, Interval::new(0.0, law.density(x)))).collect(), tone, fill)
}

fn peak(law: Normal) -> f64 {
    law.density(law.mean)
}

/// A law's name on its flank, on the side away from `other`.
fn name<'a>(law: Normal, other: Normal, words: &str, tone: Tone) -> Mark<'a> {
    let (side, anchor) = if law.mean >= other.mean { (1.0, Anchor::Start) } else { (-1.0, Anchor::End) };
    Layer::Label([law.mean + side * 0.9 * law.sd, 0.95 * peak(law)], words.into(), tone, anchor).into()
}

/// Words inside a law's bell.
fn within<'a>(law: Normal, words: String) -> Mark<'a> {
    Layer::Label([law.mean, 0.35 * peak(law)], words, Tone::Ink, Anchor::Middle).into()
}

fn ends(interval: Interval) -> String {
    let [lower, upper] = [interval.lower, interval.upper].map(|end| number::to_error(end, interval.width() / 4.0));
    format!("{lower} to {upper}")
}

fn law(Normal { mean, sd }: Normal) -> String {
    format!("N({}, {}²)", number::to_error(mean, sd), number::to_error(sd, sd))
}

/// Densities up to `height`, with the observations so far along the foot and the newest picked out.
fn stage<'a>(study: &Study, sample: Sample, x: Axis, height: f64, curves: Vec<Mark<'a>>) -> Plot<'a> {
    const MOST: usize = 400;
    let seen = &study.observations[sample.count.saturating_sub(MOST)..sample.count];
    Plot::new(x, Axis::hidden(Interval::new(0.0, height)))
        .with_all(curves)
        .with_all(seen.iter().map(|&y| Layer::Marker([y, 0.0], Glyph::Ring, DATA).means("an observation")))
        .with_all(seen.last().map(|&y| Layer::Marker([y, 0.0], Glyph::Disc, Tone::Ink).means("the newest observation")))
}

fn progress(study: &Study, sample: Sample) -> Line {
    let [seen, all] = [sample.count, study.observations.len()].map(|count| number::count(count as u64));
    let count = "○ ".tone(DATA) + seen.bold() + format!(" of {all} observed").muted();
    let Some(newest) = sample.count.checked_sub(1).map(|index| study.observations[index]) else { return count.into() };
    let mean = number::to_error(sample.mean, study.model.likelihood(sample).sd);
    let brief = count.clone() + "   ȳ = ".muted() + mean.tone(DATA).bold();
    (brief.clone() + "   ●" + " newest ".muted() + number::plain(newest)).or(brief).or(count)
}

/// A picture between rows of numbers.
fn with_rows<'a>(top: Line, body: Panel<'a>, rows: impl IntoIterator<Item = Line>) -> Panel<'a> {
    let numbers = |row| Panel::line(row).slot().part(Part::Numbers);
    let body = body.slot().weight(1).priority(Priority::Essential);
    Panel::rows([numbers(top), body].into_iter().chain(rows.into_iter().map(numbers)))
}

/// What the data say without a prior.
pub fn likelihood(scene: &Gaussian) -> Panel<'_> {
    let (study, step) = (&*scene.study, scene.draws.steps());
    let (sample, settled) = (study.at(step), study.model.likelihood(study.at(step.max(SINGLY))));
    let law = study.model.likelihood(sample);
    let curves = (sample.count > 0).then(|| {
        let hill = area(law, reach(law, 4.0), DATA, Fill::Soft).means("the likelihood of each θ");
        vec![hill, name(law, law, "likelihood", DATA)]
    });
    let range = reach(settled, 4.0).union(study.extent.padded(0.15));
    let plot = stage(study, sample, Axis::new("θ", range), 1.08 * peak(settled), curves.unwrap_or_default());
    with_rows(progress(study, sample), plot.into(), [])
}

/// The prior, the likelihood and the posterior between them.
pub fn update(scene: &Gaussian) -> Panel<'_> {
    let (study, step) = (&*scene.study, scene.draws.steps());
    let (model, sample) = (study.model, study.at(step));
    let (prior, posterior, likelihood) = (model.prior, model.posterior(sample), model.likelihood(sample));
    // The scales stand still while observations arrive singly, and then follow the posterior in.
    let settled = study.at(step.max(SINGLY));
    let close = reach(model.posterior(settled), 12.0).union(reach(model.likelihood(settled), 4.0));
    let mut range = reach(model.posterior(settled), 4.0).union(study.extent.padded(0.15));
    if step > SINGLY && settled.count > SINGLY as usize {
        range = close;
    } else if prior.sd < 5.0 * model.sigma {
        range = range.union(reach(prior, 3.0));
    }
    let mut curves = vec![
        area(prior, reach(prior, 4.0), Tone::Muted, Fill::Wash).means("the prior"),
        bell(prior, Tone::Muted, "the prior's density"),
    ];
    if sample.count > 0 {
        curves.extend([
            area(posterior, posterior.central(), POSTERIOR, Fill::Soft)
                .means("95% of the posterior: a credible interval"),
            bell(likelihood, DATA, "the likelihood: what the data alone say"),
            bell(posterior, POSTERIOR, "the posterior: prior times likelihood"),
            name(posterior, likelihood, "posterior", POSTERIOR),
            name(likelihood, posterior, "likelihood", DATA),
        ]);
        curves.extend((posterior.sd > range.width() / 40.0).then(|| within(posterior, "95%".into())));
    } else if range.contains(prior.mean - prior.sd) && range.contains(prior.mean + prior.sd) {
        let [lower, upper] = [-1.0, 1.0].map(|side| number::plain(prior.mean + side * prior.sd));
        curves.extend([
            area(prior, reach(prior, 1.0), Tone::Muted, Fill::Soft).means("the prior's chance of this range of θ"),
            within(prior, format!("{lower} to {upper}: 68%")),
        ]);
    }
    curves.extend(range.contains(prior.mean).then(|| name(prior, study.posterior(), "prior", Tone::Muted)));
    let plot = stage(study, sample, Axis::new("θ", range), 1.08 * peak(model.posterior(settled)), curves);

    let weight = model.weight_of_data(sample.count);
    let prior_words = format!("prior N({}, {}²)  →  ", number::plain(prior.mean), number::plain(prior.sd)).muted();
    let result = "posterior N(ν, ω²) = ".muted() + law(posterior).tone(POSTERIOR).bold();
    let credible = "95% credible ".muted() + ends(posterior.central()).tone(POSTERIOR).bold();
    let blend = format!("     ν = {} μ + {} ȳ", number::fixed(1.0 - weight, 2), number::fixed(weight, 2));
    let precision = "     1/ω² = 1/κ² + n/σ²".muted();
    let rows = [
        (prior_words + result.clone()).or(result),
        (credible.clone() + blend.clone().muted() + precision).or(credible.clone() + blend.muted()).or(credible),
    ];
    with_rows(progress(study, sample), plot.into(), rows)
}

/// The predictive density of one more observation, beside the plug-in rule's.
pub fn predictive(scene: &Gaussian) -> Panel<'_> {
    let study = &*scene.study;
    let (model, sample) = (study.model, study.at(scene.draws.steps()));
    let (predictive, plug_in) = (model.predictive(sample), model.plug_in(sample));
    let span = |sample| reach(model.predictive(sample), 3.3);
    let (range, top) = (span(study.at(1)).union(span(study.whole())).union(study.extent), peak(plug_in));
    // Each rule's 95% range lies above the bells, where the two widths are easy to compare.
    let strip = |law: Normal, height: f64, name: &str, tone| {
        let strip = Window { x: law.central(), y: Interval::around(height * top, 0.07 * top) };
        let strip = Layer::Boxes(vec![strip], tone, Fill::Soft).means(format!("where the {name} puts 95%"));
        [strip, Layer::Label([law.central().upper, height * top], name.into(), tone, Anchor::Start).into()]
    };
    let mut curves = vec![
        area(predictive, predictive.central(), POSTERIOR, Fill::Soft).means("where the predictive puts 95%"),
        bell(predictive, POSTERIOR, "the predictive's density"),
    ];
    curves.extend(strip(predictive, 1.3, "predictive", POSTERIOR));
    if sample.count > 0 {
        curves.extend(
            [bell(plug_in, DATA, "the plug-in's density")].into_iter().chain(strip(plug_in, 1.16, "plug-in", DATA)),
        );
    }
    let plot = stage(study, sample, Axis::new("next y", range), 1.37 * top, curves);
    let row = |name: &str, formula: &str, shown: Normal, tone, remark: String| {
        let brief = name.muted() + law(shown).tone(tone).bold();
        let full = format!("{name}{formula} = ").muted() + law(shown).tone(tone).bold();
        (full.clone() + format!("   {remark}").muted()).or(full).or(brief)
    };
    let held = format!("its 95% holds {} of the predictive", number::percent(predictive.mass(plug_in.central())));
    let rows = [
        row("predictive ", "N(ν, ω² + σ²)", predictive, POSTERIOR, "wider, since θ is not known".into()),
        match sample.count {
            0 => "plug-in    needs an observation".muted().into(),
            _ => row("plug-in    ", "N(ȳ, σ²)", plug_in, DATA, held),
        },
    ];
    with_rows(progress(study, sample), plot.into(), rows)
}

/// Draws from the posterior under its closed form, and their mean closing on ν.
pub fn draws(scene: &Gaussian, camera: Camera) -> Panel<'_> {
    let (posterior, draws) = (scene.study.posterior(), &scene.draws);
    let (range, theta) = (draws.problem.window.x, &draws.estimates()[0]);
    let (count, headroom) = match draws.steps() {
        0..60 => (12, 2.0),
        60..200 => (16, 2.0),
        200..3000 => (24, 1.3),
        _ => (48, 1.3),
    };
    let bars = draws.histogram(0).map(|counts| counts.densities(range, count)).unwrap_or_default();
    let curve: Vec<_> = range.points(241).map(|theta| [theta, posterior.density(theta)]).collect();
    let newest = draws.lead().recent.back().map(|&[theta, _]| Layer::Marker([theta, 0.0], Glyph::Disc, Tone::Ink));
    let histogram = plots::histogram(Axis::new("θ", range), &bars, &curve, POSTERIOR)
        .with(name(posterior, posterior, "exact", Tone::Truth))
        .with_all(newest.map(|newest| newest.means("the newest draw")));
    let histogram = Plot { y: Axis::hidden(Interval::new(0.0, headroom * peak(posterior))), ..histogram };
    let running = plots::running_mean(draws, 0, "draws", Axis::new("mean so far", plots::range_around([theta], range)));
    let plots = Panel::columns([
        histogram.slot().weight(3).priority(Priority::High).part(Part::Histogram),
        running.slot().weight(2).part(Part::Curve),
    ]);
    let mean = intervals::alone("mean of θ", theta, POSTERIOR, intervals::span([theta]));
    let plots = Panel::rows([plots.slot()].into_iter().chain((!camera.shows(Part::Numbers)).then_some(mean)));
    let spread = scene.spread().unwrap_or(f64::NAN);
    let error = posterior.sd / (scene.draws.steps().max(100) as f64).sqrt();
    let spread: Phrase = "sd[θ] ".muted()
        + number::to_error(spread, error).bold()
        + format!("  exact {}", number::to_error(posterior.sd, error)).tone(Tone::Truth);
    let all = format!("given all {} observations: ", number::count(scene.study.observations.len() as u64));
    let top = (all.muted() + law(posterior).tone(Tone::Truth).bold()).or(law(posterior).tone(Tone::Truth));
    with_rows(top, plots, [readout::estimate("E[θ]", theta), spread.into()])
}
