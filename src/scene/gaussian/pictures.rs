//! The views of one data set: the update, the prediction and the draws.

use super::{Gaussian, SINGLY, Study};
use crate::{model::gaussian::Sample, scene::prelude::*, stats::Normal};

pub const POSTERIOR: Tone = Tone::Lane(0);
pub const DATA: Tone = Tone::Lane(1);

/// A density drawn finely however narrow it is beside the plot.
fn bell<'a>(law: Normal, tone: Tone) -> Layer<'a> {
    Layer::curve(Interval::around(law.mean, 4.0 * law.sd), |x| law.density(x), tone, Stroke::Solid)
}

fn area<'a>(law: Normal, over: Interval, tone: Tone, fill: Fill) -> Layer<'a> {
    Layer::Band(over.points(121).map(|x| (x, Interval::new(0.0, law.density(x)))).collect(), tone, fill)
}

fn peak(law: Normal) -> f64 {
    law.density(law.mean)
}

/// A law's name on its flank, on the side away from `other`.
fn name<'a>(law: Normal, other: Normal, words: &str, tone: Tone) -> Layer<'a> {
    let (side, anchor) = if law.mean >= other.mean { (1.0, Anchor::Start) } else { (-1.0, Anchor::End) };
    Layer::Label([law.mean + side * 0.9 * law.sd, 0.95 * peak(law)], words.into(), tone, anchor)
}

fn ends(interval: Interval) -> String {
    let [lower, upper] = [interval.lower, interval.upper].map(|end| number::to_error(end, interval.width() / 4.0));
    format!("{lower} to {upper}")
}

fn law(Normal { mean, sd }: Normal) -> String {
    format!("N({}, {}²)", number::to_error(mean, sd), number::to_error(sd, sd))
}

/// Densities up to `height`, with the observations so far along the foot and the newest picked out.
fn stage<'a>(study: &Study, sample: Sample, x: Axis, height: f64, curves: Vec<Layer<'a>>) -> Plot<'a> {
    const MOST: usize = 400;
    let seen = &study.observations[sample.count.saturating_sub(MOST)..sample.count];
    Plot::new(x, Axis::hidden(Interval::new(0.0, height)))
        .with_all(curves)
        .with_all(seen.iter().map(|&y| Layer::Marker([y, 0.0], Glyph::Ring, DATA)))
        .with_all(seen.last().map(|&y| Layer::Marker([y, 0.0], Glyph::Disc, Tone::Ink)))
}

fn progress(study: &Study, sample: Sample) -> Line {
    let [seen, all] = [sample.count, study.observations.len()].map(|count| number::count(count as u64));
    let count = "○ ".tone(DATA) + seen.bold() + format!(" of {all} observed").muted();
    let Some(newest) = sample.count.checked_sub(1).map(|index| study.observations[index]) else { return count.into() };
    let mean = number::to_error(sample.mean, study.model.likelihood(sample).sd);
    let brief = count.clone() + "   ȳ = ".muted() + mean.tone(DATA).bold();
    (brief.clone() + "   ●" + " newest ".muted() + number::plain(newest)).or(brief).or(count)
}

fn with_rows<'a>(top: Line, body: Panel<'a>, rows: impl IntoIterator<Item = Line>) -> Panel<'a> {
    let body = body.slot().weight(1).priority(Priority::Essential);
    Panel::rows([Panel::line(top).slot(), body].into_iter().chain(rows.into_iter().map(|row| Panel::line(row).slot())))
}

/// The prior, the likelihood and the posterior between them.
pub fn update(scene: &Gaussian) -> Panel<'_> {
    let (study, step) = (&*scene.study, scene.draws.steps());
    let (model, sample) = (study.model, study.at(step));
    let (prior, posterior, likelihood) = (model.prior, model.posterior(sample), model.likelihood(sample));
    let reach = |law: Normal, deviations: f64| Interval::around(law.mean, deviations * law.sd);
    // The scales stand still while observations arrive singly, and then follow the posterior in.
    let settled = study.at(step.max(SINGLY));
    let close = reach(model.posterior(settled), 12.0).union(reach(model.likelihood(settled), 4.0));
    let mut range = reach(model.posterior(settled), 4.0).union(study.extent.padded(0.15));
    if step > SINGLY && settled.count > SINGLY as usize {
        range = close;
    } else if prior.sd < 5.0 * model.sigma {
        range = range.union(reach(prior, 3.0));
    }
    let mut curves = vec![area(prior, reach(prior, 4.0), Tone::Muted, Fill::Wash), bell(prior, Tone::Muted)];
    if sample.count > 0 {
        curves.extend([
            area(posterior, posterior.central(), POSTERIOR, Fill::Soft),
            bell(likelihood, DATA),
            bell(posterior, POSTERIOR),
        ]);
        curves.extend([
            name(posterior, likelihood, "posterior", POSTERIOR),
            name(likelihood, posterior, "likelihood", DATA),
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
    let reach = |sample| Interval::around(model.predictive(sample).mean, 3.3 * model.predictive(sample).sd);
    let range = reach(study.at(1)).union(reach(study.whole())).union(study.extent);
    let mut curves = vec![area(predictive, predictive.central(), POSTERIOR, Fill::Soft), bell(predictive, POSTERIOR)];
    if sample.count > 0 {
        curves.extend([bell(plug_in, DATA), name(plug_in, predictive, "plug-in", DATA)]);
    }
    curves.push(name(predictive, plug_in, "predictive", POSTERIOR));
    let plot = stage(study, sample, Axis::new("next y", range), 1.1 * peak(plug_in), curves);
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
pub fn draws(scene: &Gaussian) -> Panel<'_> {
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
    let title = "draws of θ".tone(POSTERIOR) + " under the ".muted() + "closed form".tone(Tone::Truth);
    let histogram = plots::histogram(Axis::new("θ", range), &bars, &curve, POSTERIOR)
        .titled(title.or("draws".muted()))
        .with_all(draws.lead().recent.back().map(|&[theta, _]| Layer::Marker([theta, 0.0], Glyph::Disc, Tone::Ink)));
    let histogram = Plot { y: Axis::hidden(Interval::new(0.0, headroom * peak(posterior))), ..histogram };
    let running = plots::running_mean(draws, 0, "draws", Axis::new("θ", plots::range_around([theta], range)))
        .titled(("their mean".tone(POSTERIOR) + " closing on ".muted() + "ν".tone(Tone::Truth)).or("mean".muted()));
    let plots: [Slot; 2] = [histogram.slot().priority(Priority::High), running.slot()];
    let spread = scene.spread().unwrap_or(f64::NAN);
    let error = posterior.sd / (scene.draws.steps().max(100) as f64).sqrt();
    let spread: Phrase = "sd[θ] ".muted()
        + number::to_error(spread, error).bold()
        + format!("  exact {}", number::to_error(posterior.sd, error)).tone(Tone::Truth);
    let all = format!("given all {} observations: ", number::count(scene.study.observations.len() as u64));
    let top = (all.muted() + law(posterior).tone(Tone::Truth).bold()).or(law(posterior).tone(Tone::Truth));
    with_rows(top, Panel::columns(plots), [readout::estimate("E[θ]", theta), spread.into()])
}
