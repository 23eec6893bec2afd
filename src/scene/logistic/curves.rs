//! The views in which a draw is a curve over the data.

use super::{
    fit::Fit,
    pictures::{CHAIN, LAPLACE, MLE, estimate_rows, histogram},
    study::{Plotted, Study},
};
use crate::{
    chains::story,
    geometry::{RADIUS_95, ellipse},
    math::{ln, log10, pow, powi},
    model::logistic::chance,
    scene::prelude::*,
};

/// The plot of chance against the first predictor.
struct Chart<'s> {
    study: &'s Study,
    data: &'s Plotted,
    range: Interval,
}

impl<'s> Chart<'s> {
    fn of(study: &'s Study) -> Option<Self> {
        let (data, at) = (study.plotted.as_ref()?, *study.question.at.first()?);
        Some(Self { study, data, range: data.extent.union(Interval::new(at, at)).padded(0.05) })
    }

    fn height(&self, [log_odds, slope]: Xy, x: f64) -> f64 {
        chance(log_odds + slope * (x - self.study.question.at[0]))
    }

    fn curve<'a>(&self, curve: Xy, tone: Tone, stroke: Stroke) -> Layer<'a> {
        Layer::Path(self.range.points(121).map(|x| [x, self.height(curve, x)]).collect(), tone, stroke)
    }

    fn mle<'a>(&self) -> Option<Layer<'a>> {
        self.study.mle.as_ref().ok().map(|mle| self.curve(self.study.curve(mle), MLE, Stroke::Dashed))
    }

    /// Curves between the axes and the data.
    fn plot<'a>(&self, title: Line, curves: impl IntoIterator<Item = Layer<'a>>) -> Plot<'a> {
        let ticks = Ticks::Named([(0.0, "0"), (0.5, "½"), (1.0, "1")].map(|(at, name)| (at, name.to_owned())).into());
        let data = self.data.shares.iter().map(|&at| Layer::Marker(at, Glyph::Ring, Tone::Ink));
        Plot::new(Axis::new(&self.data.label, self.range), Axis::new("P", Interval::new(-0.04, 1.04)).ticks(ticks))
            .titled(title)
            .with_all(curves)
            .with_all(data)
    }

    /// A legend, with as much about the data as there is room for.
    fn legend(&self, curves: Phrase, brief: Phrase) -> Line {
        let data = Phrase::from("○ ") + format!("{}  ", self.study.response).muted();
        let grouped = Phrase::from("○ ") + format!("share of {}  ", self.study.response).muted();
        let first = if self.data.grouped { grouped } else { data.clone() } + curves.clone();
        let others = if self.study.question.at.len() > 1 { "  (curves hold the other predictors fixed)" } else { "" };
        let short = Phrase::from("○") + " data  ".muted();
        (first.clone() + others.muted())
            .or(first)
            .or(data + curves.clone())
            .or(short + curves.clone())
            .or(curves)
            .or(brief)
    }

    fn mle_key(&self, name: &str) -> Phrase {
        self.study.mle.as_ref().map_or_else(|_| Phrase::default(), |_| format!("  ┄ {name}").tone(MLE))
    }
}

/// The chain among the coefficients, beside the curves that its latest draws stand for.
pub fn fit(fit: &Fit, camera: Camera) -> Panel<'_> {
    let Some(chart) = Chart::of(&fit.study) else { return Panel::line("") };
    // The latest draw would give away the verdict that is being acted out.
    let mut latest = fit.recent.iter().rev().skip(usize::from(camera.phase() < 0.75)).copied();
    let now = latest.next().unwrap_or_else(|| fit.study.curve(&[0.0; 2]));
    let curves = |count: usize| {
        let earlier = latest.clone().take(count).map(|curve| chart.curve(curve, CHAIN, Stroke::Soft));
        let key = "─ now".bold() + "  ─ earlier".tone(CHAIN) + chart.mle_key("MLE");
        let layers = earlier.chain(chart.mle()).chain([chart.curve(now, Tone::Ink, Stroke::Solid)]);
        Panel::from(chart.plot(chart.legend(key, "curves".muted()), layers))
    };
    let plots = Panel::columns([
        curves(20).or_below(70, 20, curves(7)).slot().weight(6).priority(Priority::High),
        map(fit, chart.data, camera).slot().weight(5),
    ]);
    let trace = |axis: usize| plots::trace(&fit.lane, fit.lane.problem.pair[axis], Span::Whole);
    let traces = [0, 1].map(|axis| trace(axis).slot().weight(6 - axis as u16));
    Panel::rows([
        plots.slot().at_least(14).weight(6).priority(Priority::Essential),
        Panel::columns(traces).slot().at_least(7).weight(1).priority(Priority::Spare),
        Panel::Lines(estimate_rows(fit)).slot().priority(Priority::High),
    ])
}

fn map<'a>(fit: &'a Fit, data: &Plotted, camera: Camera) -> Plot<'a> {
    let (study, lane) = (&*fit.study, &fit.lane);
    let covariance = study.plane.each_ref().map(|row| study.plane.each_ref().map(|column| row.covariance(column)));
    let laplace = ellipse(study.on_plane(&[0.0; 2]), covariance, RADIUS_95);
    let relief = study.relief.as_ref().map(|grid| Layer::DensityMap(Field::new(|raster| grid.resample(raster))));
    let recent = lane.lead().recent.iter().rev().take(400).skip(1).copied();
    let cloud = pair::all(lane).filter(|_| lane.kept() > 400);
    let present = match lane.story.as_ref().filter(|_| camera.motion != Motion::Fast) {
        Some(story) => story::layers(story, camera),
        None => vec![Layer::Marker(lane.position(0), Glyph::Disc, Tone::Ink).means("where the chain is now")],
    };

    let mle = study.mle.as_ref().map_or_else(|_| Phrase::default(), |_| "  ▲ MLE".tone(MLE));
    let key = |laplace: &str| "● now".bold() + mle.clone() + laplace.tone(LAPLACE);
    let title = ("slope against log-odds: ".muted() + key("  ─ Laplace 95%"))
        .or("slope  ".muted() + key("  ─ Laplace"))
        .or("slope".muted());
    let level = match study.question.at.len() {
        1 => format!("log-odds at {}", number::to_error(data.mean, data.extent.width())),
        _ => "log-odds at the means".to_owned(),
    };
    Plot::new(Axis::new(level, study.window.x), Axis::new("", study.window.y))
        .titled(title)
        .with_all(relief)
        .with(Layer::Points(recent.clone().collect(), CHAIN, if cloud.is_some() { Fill::Wash } else { Fill::Solid }))
        .with_all(cloud)
        .with(Layer::Path(laplace, LAPLACE, Stroke::Solid))
        .with_all(study.mle.as_ref().ok().map(|mle| Layer::Marker(study.on_plane(mle), Glyph::Triangle, MLE)))
        .with_all(present)
}

/// A chance as a percentage, with enough digits to show how far it is from certainty.
fn percent(chance: f64) -> String {
    match chance.min(1.0 - chance) {
        doubt if doubt < 1e-6 => if chance < 0.5 { "<0.0001%" } else { ">99.9999%" }.to_owned(),
        doubt => number::fixed(100.0 * chance, (-log10(doubt).floor() - 1.0).clamp(1.0, 4.0) as usize) + "%",
    }
}

/// The rarer outcome as "1 in N", where that says more than a percentage does.
fn rarity(chance: f64, response: &str) -> Phrase {
    let odds = 1.0 / chance.min(1.0 - chance);
    if !(20.0..1e12).contains(&odds) {
        return Phrase::default();
    }
    let unit = pow(10.0, log10(odds).floor() - 1.0);
    let rounded = number::count(((odds / unit).round() * unit) as u64);
    format!("  ({}{response}: 1 in {rounded})", if chance > 0.5 { "no " } else { "" }).muted()
}

/// The mean curve in its credible band against the MLE's, and the chance at the chosen point.
pub fn predictive(fit: &Fit) -> Panel<'_> {
    let Some(chart) = Chart::of(&fit.study) else { return Panel::line("") };
    let (study, curves) = (chart.study, &fit.curves);

    let column = |x: f64| {
        let mut chances: Vec<_> = curves.iter().map(|&curve| chart.height(curve, x)).collect();
        let (mean, tail) = (chances.iter().sum::<f64>() / chances.len() as f64, chances.len() / 40);
        let [lower, upper] =
            [tail, chances.len() - 1 - tail].map(|rank| *chances.select_nth_unstable_by(rank, f64::total_cmp).1);
        ((x, Interval::new(lower, upper)), [x, mean])
    };
    let (band, mean) = chart.range.points(if curves.is_empty() { 0 } else { 61 }).map(column).unzip();
    let at = study.question.at[0];
    let anchor = if at > chart.range.centre() { Anchor::End } else { Anchor::Start };
    let layers = [
        Layer::Band(band, CHAIN, Fill::Wash),
        Layer::Upright(at, Tone::Muted),
        Layer::Label([at, 0.5], format!("at {}", number::plain(at)), Tone::Ink, anchor),
    ];
    let layers = layers.into_iter().chain([Layer::Path(mean, CHAIN, Stroke::Solid)]).chain(chart.mle());
    let key = "─ predictive, 95% band".tone(CHAIN) + chart.mle_key("plug-in");
    let left = chart.plot(chart.legend(key, "─ predictive".tone(CHAIN) + chart.mle_key("plug-in")), layers);

    let mut right = histogram(fit, fit.log_odds(), &study.question.log_odds, "chance");
    let range = right.x.range;
    // The axis is of log-odds, and is labelled with the chances that they stand for.
    let marks = [(-6, "0.0001%"), (-4, "0.01%"), (-2, "1%"), (0, "50%"), (2, "99%"), (4, "99.99%"), (6, "99.9999%")];
    let nearer = [(-1, "10%"), (1, "90%")].into_iter().filter(|_| range.width() < 12.0);
    let log_odds = |power: i32| f64::from(power.signum()) * ln((powi(10.0, power.abs()) - 1.0).max(1.0));
    let marks = marks.into_iter().chain(nearer).map(|(power, name)| (log_odds(power), name.to_owned()));
    let mut ticks: Vec<_> = marks.filter(|(at, _)| range.contains(*at)).collect();
    ticks.sort_by(|a, b| a.0.total_cmp(&b.0));
    let quarters = [0.15, 0.5, 0.85].map(|share| (range.at(share), percent(chance(range.at(share)))));
    right.x.ticks = Ticks::Named(if ticks.len() > 1 { ticks } else { quarters.into() });
    let plug_in = study.mle.as_ref().map_or_else(|_| Phrase::default(), |_| "  ▲ plug-in".tone(MLE));
    let each = format!("each draw's chance at {}", number::plain(at)).tone(CHAIN);
    let right = right.titled((each + plug_in.clone()).or("each draw".tone(CHAIN) + plug_in).or("draws".muted()));

    let estimate = &fit.findings()[0];
    let row = |name: &str, tone, chance: f64, more: Phrase| {
        let brief = name.tone(tone) + percent(chance).tone(tone).bold();
        let rare = rarity(chance, &study.response);
        (brief.clone() + rare.clone() + more).or(brief.clone() + rare).or(brief)
    };
    let credible = fit.credible(fit.log_odds()).map_or_else(Phrase::default, |ends| {
        format!("  95% credible {} to {}", percent(chance(ends.lower)), percent(chance(ends.upper))).muted()
    });
    let rows = vec![
        estimate.value.map_or_else(
            || ("predictive ".tone(CHAIN) + "after the burn-in".muted()).into(),
            |chance| row("predictive ", CHAIN, chance, credible),
        ),
        match &study.mle {
            Ok(mle) => row("plug-in    ", MLE, chance(study.question.log_odds.at(mle)), "  from the MLE alone".muted()),
            Err(_) => ("plug-in    ".tone(MLE) + "none, without an MLE".muted()).into(),
        },
        estimate.value.map_or_else(Line::default, |_| readout::estimate("E[P]", estimate)),
    ];
    Panel::rows([
        Panel::columns([left.slot().weight(3).priority(Priority::High), right.slot().weight(2)])
            .slot()
            .weight(1)
            .priority(Priority::Essential),
        Panel::line(study.asked().bold()).slot(),
        Panel::Lines(rows).slot().priority(Priority::High),
    ])
}
