//! The pictures of the sweeps.

use super::sweep::{Sweep, TRACED, Trial};
use crate::{
    math::{exp2, log2},
    scene::prelude::*,
};

/// The radius of a chain's dot.
const DOT: f64 = 0.6;
const LEGEND: [&str; 2] = ["a chain at each scale; ▲ the most ESS", "▲ most ESS"];

#[derive(Clone, Copy, PartialEq)]
pub enum Sight {
    Scales,
    Acceptance,
    Traces,
}

pub fn dimensions(dimension: usize) -> String {
    number::counted(dimension, "dimension")
}

fn whole_percent(share: f64) -> String {
    format!("{}%", number::fixed(100.0 * share, 0))
}

fn percent_axis(name: &str, upper: f64) -> Axis {
    let ticks = [0.0, 0.5, 1.0].map(|share| (share, whole_percent(share)));
    Axis::new(name, Interval::new(0.0, upper)).ticks(Ticks::Named(ticks.into()))
}

pub fn picture<'a>(sweeps: &'a [Sweep], spec: &Spec, sight: Sight, camera: Camera) -> Panel<'a> {
    let lanes = |body: &dyn Fn(&Sweep, Tone) -> Vec<Slot<'a>>| {
        camera.lanes(sweeps.len(), |index| {
            let sweep = &sweeps[index];
            let verdict = Panel::Lines(verdict(sweep)).slot().priority(Priority::High);
            let body = Panel::rows(body(sweep, Tone::Lane(index)).into_iter().chain([verdict]));
            (format!("d = {}", sweep.dimension), Line::default(), body)
        })
    };
    let (main, legend) = match sight {
        Sight::Scales => (lanes(&against_scale), LEGEND),
        Sight::Acceptance if spec.acceptance_is_meaningful() => (against_acceptance(sweeps), LEGEND),
        Sight::Acceptance => {
            (Panel::paragraph(format!("{spec} never rejects a move, so it has no acceptance rate.").muted()), [""; 2])
        }
        Sight::Traces => (lanes(&traces), ["the first steps of one coordinate", "the first steps"]),
    };
    let moral = match (spec.mistake(), sweeps[0].exact_best) {
        (Some(mistake), _) => {
            format!("⚠ deliberately wrong: {mistake}").tone(Tone::Reject).or("⚠ deliberately wrong".tone(Tone::Reject))
        }
        (_, Some(_)) => {
            "▸ best: 44% at d = 1, 23.4% as d → ∞".tone(Tone::Truth).or("▸ best: 44% to 23.4%".tone(Tone::Truth))
        }
        _ => Line::default(),
    };
    let legend = legend.into_iter().map(Styled::muted).collect();
    Panel::rows([main.slot().priority(Priority::Essential), Panel::Ends(moral, legend).slot()])
}

/// The best acceptance rate beside the exact one, and what is to be had there.
fn verdict(sweep: &Sweep) -> Vec<Line> {
    let Some(best) = sweep.best() else { return vec!["still measuring".muted().into(), Line::default()] };
    let exact = sweep
        .exact_best
        .map_or_else(Phrase::default, |exact| format!("  exact {}", number::percent(exact)).tone(Tone::Truth));
    let rate = best.acceptance.map_or_else(Line::default, |rate| {
        let rate = whole_percent(rate).bold();
        (Phrase::from("▲ best accepts ") + rate.clone() + exact.clone())
            .or(Phrase::from("▲ best ") + rate.clone() + exact)
            .or(Phrase::from("▲ best ") + rate)
    });
    let [scale, ess] = [best.scale, best.efficiency].map(|figure| number::significant(figure, 2));
    let wordings = [
        format!("at scale {scale}: ESS {ess} per 1,000 evaluations"),
        format!("scale {scale}: ESS {ess} per 1,000"),
        format!("scale {scale}, ESS {ess}/1k"),
        format!("scale {scale}"),
    ];
    vec![rate, wordings.into_iter().map(Styled::muted).collect()]
}

/// A dot for each trial whose place is known, and a line through them.
fn dots<'a>(sweep: &Sweep, place: impl Fn(&Trial) -> Option<Xy>, tone: Tone) -> [Layer<'a>; 2] {
    let points: Vec<Xy> = sweep.trials.iter().filter_map(place).collect();
    let discs = points.iter().map(|&at| (at, DOT)).collect();
    [Layer::Path(points, tone, Stroke::Solid), Layer::Discs(discs, tone)]
}

fn against_scale<'a>(sweep: &Sweep, tone: Tone) -> Vec<Slot<'a>> {
    let (best, scales) = (sweep.best(), Axis::log("scale", sweep.scales()));
    let upright = || best.map(|best| Layer::Upright(best.scale, Tone::Muted));
    let marker = |at: Xy| Layer::Marker(at, Glyph::Triangle, Tone::Ink);

    let rates = dots(sweep, |trial| Some([trial.scale, trial.acceptance()?]), tone);
    let rate = best.and_then(|best| Some([best.scale, best.acceptance?]));
    let acceptance = Plot::new(scales.clone(), percent_axis("accepted", 1.0))
        .with_all(upright())
        .with(Layer::Path(sweep.exact_curve.to_vec(), Tone::Truth, Stroke::Dashed))
        .with_all(rates)
        .with_all(rate.map(|at| Layer::Label(at, format!(" {}", whole_percent(at[1])), Tone::Ink, Anchor::Start)))
        .with_all(rate.map(marker));

    // The top of the axis moves in jumps, so that the dots do not all tremble with the highest.
    let highest = sweep.trials.iter().filter_map(Trial::efficiency).reduce(f64::max).unwrap_or(1.0);
    let top = exp2((2.0 * log2(1.25 * highest)).ceil() / 2.0);
    let hill = sweep.trials.iter().filter_map(|trial| Some((trial.scale, Interval::new(0.0, trial.efficiency()?))));
    let ends = [(scales.range.lower, "timid", Anchor::Start), (scales.range.upper, "rash", Anchor::End)];
    let efficiency = Plot::new(scales, Axis::new("ESS per 1,000", Interval::new(0.0, top)))
        .with(Layer::Band(hill.collect(), tone, Fill::Wash))
        .with_all(upright())
        .with_all(dots(sweep, |trial| Some([trial.scale, trial.efficiency()?]), tone))
        .with_all(ends.map(|(scale, word, anchor)| Layer::Label([scale, top], word.into(), Tone::Muted, anchor)))
        .with_all(best.map(|best| marker([best.scale, best.efficiency])));
    vec![acceptance.slot().at_least(5), efficiency.slot().at_least(5).priority(Priority::High)]
}

/// Every lane on one plot, each as a share of its own best.
fn against_acceptance<'a>(sweeps: &[Sweep]) -> Panel<'a> {
    let ticks = [0.0, 0.2, 0.4, 0.6, 0.8, 1.0].map(|share| (share, whole_percent(share)));
    let rates = Axis::new("accepted", Interval::new(0.0, 1.0)).ticks(Ticks::Named(ticks.into()));
    let mut plot = Plot::new(rates, percent_axis("ESS, as a share of the best", 1.2));
    if sweeps[0].exact_best.is_some() {
        for (rate, label) in [(0.234, "23.4% as d → ∞"), (0.44, "44% at d = 1")] {
            let anchor = if rate < 0.3 { Anchor::End } else { Anchor::Start };
            plot = plot.with(Layer::Upright(rate, Tone::Truth)).with(Layer::Label(
                [rate, 1.18],
                label.into(),
                Tone::Truth,
                anchor,
            ));
        }
    }
    let mut key = [Phrase::default(), Phrase::default()];
    for (index, sweep) in sweeps.iter().enumerate() {
        let (tone, Some(best)) = (Tone::Lane(index), sweep.best()) else { continue };
        let Some(rate) = best.acceptance else { continue };
        let place = |trial: &Trial| Some([trial.acceptance()?, trial.efficiency()? / best.efficiency]);
        // Each curve is named on its right flank, at a height of its own.
        let height = 0.8 - 0.55 * index as f64 / (sweeps.len() - 1).max(2) as f64;
        let flank = sweep.trials.iter().filter_map(place).find(|at| at[1] >= height);
        plot = plot
            .with_all(dots(sweep, place, tone))
            .with(Layer::Marker([rate, 1.0], Glyph::Triangle, tone))
            .with_all(flank.map(|at| Layer::Label(at, format!("d = {}", sweep.dimension), tone, Anchor::Start)));
        let names = [format!("▲ {}: best ", dimensions(sweep.dimension)), format!("▲ d = {}: ", sweep.dimension)];
        for (key, name) in key.iter_mut().zip(names) {
            *key = std::mem::take(key) + name.tone(tone) + whole_percent(rate).bold() + "   ";
        }
    }
    Panel::rows([plot.slot().priority(Priority::Essential), Panel::line(Line(key.into())).slot()])
}

/// The chains at an eighth of the guessed scale, at that scale, and at the largest.
fn traces<'a>(sweep: &Sweep, tone: Tone) -> Vec<Slot<'a>> {
    let trace = |rung: usize| {
        let trial = &sweep.trials[rung];
        let scale = number::significant(trial.scale, 2);
        let rate =
            trial.acceptance().map_or_else(Phrase::default, |rate| number::percent(rate).bold() + " accepted".muted());
        let title = (format!("scale {scale}: ").muted() + rate.clone()).or(format!("{scale}: ").muted() + rate);
        let steps = Axis::new("", Interval::new(0.0, TRACED as f64));
        let steps = steps.ticks(if rung + 1 == sweep.trials.len() { Ticks::Whole } else { Ticks::Hidden });
        plots::traces([steps, Axis::new("x", Interval::around(0.0, 3.2))], 0, [(trial.trace.band(), tone)], None)
            .titled(title)
    };
    [3, 12, sweep.trials.len() - 1].map(|rung| trace(rung).slot().at_least(4)).into()
}
