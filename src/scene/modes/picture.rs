//! One chain beside several; and what N₀ and N each do to the estimate.

use super::{regions::Missed, search::Search};
use crate::{
    chains::{Lane, pictures},
    math::powi,
    scene::prelude::*,
    stats::TRUSTED_RHAT,
};

#[derive(Clone, Copy, PartialEq)]
pub enum Sight {
    Both,
    BurnIn,
    Length,
    Alone,
}

pub fn draw(searches: &[Search], sight: Sight, camera: Camera) -> Panel<'_> {
    let lanes = camera.lanes(searches.len(), |index| {
        let search = &searches[index];
        let (all, [missed_alone, missed]) = (&search.all, search.missed());

        let body = match sight {
            Sight::Both if all.chains.len() == 1 => column(all, missed, search.is_dispersed, camera),
            Sight::Both => {
                let pair = [
                    column(search.alone(), missed_alone, search.is_dispersed, camera),
                    column(all, missed, search.is_dispersed, camera),
                ];
                Panel::columns(pair.map(Panel::slot)).or_below(56, 0, column(all, missed, search.is_dispersed, camera))
            }
            Sight::Alone => blind(search.alone(), camera),
            Sight::BurnIn => Panel::rows(by_burn_in(search).into_iter().chain(findings(all, missed, sight))),
            Sight::Length => Panel::rows(by_length(search).into_iter().chain(findings(all, missed, sight))),
        };
        let trouble = trouble::row(
            all.spec(),
            &trouble::of(all.spec(), all.eval_counts()),
            searches.iter().map(|search| trouble::of(search.all.spec(), search.all.eval_counts())),
        );
        let body = trouble.into_iter().chain([body.slot().at_least(10).priority(Priority::Essential)]);
        let burn_in = format!("N₀ = {}", number::count(all.burn_in())).bold();
        let headline = (burn_in.clone() + format!("  N = {}", number::count(all.steps()))).or(burn_in);
        (all.name.clone(), headline, Panel::rows(body.chain(words::arithmetic(all, camera))))
    });
    let footer = match sight {
        Sight::Alone => Panel::Ends(
            "▸ exact answers hidden".tone(Tone::Truth).into(),
            "this is all that one chain can show; v reveals".muted().or("v reveals".muted()),
        ),
        _ => Panel::Ends(
            words::exact(&searches[0].all.target, searches[0].all.problem.estimated()),
            "R̂ above 1.01: chains disagree".muted().into(),
        ),
    };
    // The target is named here and not in the heading, where it would give away what one chain cannot see.
    let target = (sight != Sight::Alone).then(|| words::subject(&searches[0].all.target));
    let target = target.map(|name| Panel::line(name.0.into_iter().map(Styled::muted).collect::<Line>()));
    let target = target.map(|name| name.slot().priority(Priority::Spare));
    Panel::rows(target.into_iter().chain([lanes.slot().priority(Priority::Essential), footer.slot()]))
}

/// Some chains over the target, their trace, and what they conclude.
fn column<'a>(lane: &'a Lane, missed: Option<&Missed>, is_dispersed: bool, camera: Camera) -> Panel<'a> {
    let title: Line = match lane.chains.len() {
        1 => "one chain".bold().into(),
        chains if !is_dispersed => {
            (format!("{chains} chains").bold() + " from one start".muted()).or(format!("{chains} chains").bold())
        }
        chains => {
            (format!("{chains} chains").bold() + " from dispersed starts".muted()).or(format!("{chains} chains").bold())
        }
    };
    let marks = missed.into_iter().flat_map(|missed| &missed.modes).take(4);
    let marks = marks.map(|mode| Layer::Label(*mode, "missed".into(), Tone::Reject, Anchor::Middle));
    let map = pictures::scatter(lane, camera).with_all(marks).titled(title);
    let plots = [
        map.slot().at_least(11).weight(3).priority(Priority::High),
        pictures::trace(lane, 0, Ticks::Whole).slot().at_least(4).priority(Priority::Low),
    ];
    Panel::rows(plots.into_iter().chain(findings(lane, missed, Sight::Both)))
}

/// One chain with nothing that its user would not know.
fn blind(lane: &Lane, camera: Camera) -> Panel<'_> {
    fn hidden(mut plot: Plot<'_>) -> Slot<'_> {
        plot.layers.retain(|layer| !matches!(layer, Layer::DensityMap(_) | Layer::Level(_, Tone::Truth)));
        plot.slot().at_least(4)
    }
    // Even the target's window would give away that there is more to find.
    let seen = |axis: usize| {
        let extent = lane.lead().traces[axis].extent().filter(|extent| extent.width() > 0.0);
        Axis::new(AXES[axis], extent.map_or(lane.problem.window.side(axis), |extent| extent.padded(0.15)))
    };
    let trace = |axis| hidden(Plot { y: seen(axis), ..pictures::trace(lane, axis, Ticks::Whole) });
    let (map, traces) =
        (Plot { x: seen(0), y: seen(1), ..pictures::scatter(lane, camera) }, Panel::rows([0, 1].map(trace)));
    let plots = Panel::columns([hidden(map).at_least(24).weight(2), traces.slot().weight(3).priority(Priority::High)]);
    Panel::rows([plots.slot().at_least(6).priority(Priority::High)].into_iter().chain(findings(
        lane,
        None,
        Sight::Alone,
    )))
}

/// The estimates, what the draws say of themselves and, unless one chain is alone, what the truth says of them.
fn findings<'a>(lane: &Lane, missed: Option<&Missed>, sight: Sight) -> [Slot<'a>; 3] {
    let mut estimates = lane.findings().map(|(quantity, estimate)| {
        readout::mean(&quantity.name, &if sight == Sight::Alone { estimate.blind() } else { estimate.clone() })
    });
    // Only the maps show the modes, so only under them is it worth a row to say that none is missed.
    let is_told = sight == Sight::Both || missed.is_some_and(|missed| !missed.modes.is_empty());
    let verdicts = [diagnosis(lane)].into_iter().chain(is_told.then(|| truth(lane, missed)));
    // The plots are of x, so a small screen leaves out the other estimates.
    let others = if sight == Sight::Alone { Priority::Normal } else { Priority::Spare };
    [
        Panel::Lines(estimates.next().into_iter().collect()).slot(),
        Panel::Lines(estimates.collect()).slot().at_least(1).priority(others),
        Panel::Lines(verdicts.collect()).slot().priority(Priority::Essential),
    ]
}

fn diagnosis(lane: &Lane) -> Line {
    let estimates = lane.estimates();
    let rhat = estimates.iter().filter_map(Estimate::rhat).reduce(f64::max);
    let rhat = rhat.map(|rhat| format!("R̂ = {}", readout::rhat(rhat)));
    let disagree = estimates.iter().any(|estimate| matches!(estimate.doubt, Some(Doubt::Disagreement(_))));
    let is_doubted = estimates.iter().any(|estimate| estimate.blind().doubt.is_some());
    let (long, short, tone) = match rhat {
        Some(rhat) if disagree => {
            (format!("⚠ {rhat}: the chains disagree"), format!("⚠ {rhat}: they disagree"), Tone::Warn)
        }
        _ if is_doubted => ("too few effective draws to judge".into(), "too few to judge".into(), Tone::Muted),
        Some(rhat) => (format!("✓ {rhat}: the chains agree"), format!("✓ {rhat}: they agree"), Tone::Accept),
        None => ("✓ looks converged: the ESS is ample".into(), "✓ looks converged".into(), Tone::Accept),
    };
    long.tone(tone).bold().or(short.tone(tone).bold())
}

fn truth(lane: &Lane, missed: Option<&Missed>) -> Line {
    let Some(Missed { modes, mass }) = missed else { return Line::default() };
    if modes.is_empty() {
        return "no major mode is missed".muted().or("no mode missed".muted());
    }
    let (count, mass) = (modes.len(), format!("{}%", number::fixed(100.0 * mass, 0)));
    let known = lane.target.modes().len();
    let wordings = [
        format!("✗ misses {count} of {known} modes, {mass} of f: the interval misleads"),
        format!("✗ misleads: {mass} of f is missed"),
        format!("✗ misses {mass} of f"),
    ];
    wordings.into_iter().map(|words| words.tone(Tone::Reject).bold()).collect()
}

/// The traces, over the estimate that each N₀ would give.
fn by_burn_in(search: &Search) -> [Slot<'_>; 2] {
    let (lane, curve) = (&search.all, search.by_burn_in());
    let (now, burn_in) = (&lane.estimates()[0], lane.burn_in() as f64);
    let heights = curve.iter().map(|[_, mean]| *mean).chain([now.truth, now.lower, now.upper].into_iter().flatten());
    let range = Interval::spanning(heights).map_or(lane.problem.window.x, |range| range.padded(0.12));
    let time = plots::time_axis("N₀", lane.steps());
    let thickness = Interval::around(burn_in, time.range.width() / 1000.0);
    let interval =
        now.interval().map(|ends| Layer::Boxes(vec![Window { x: thickness, y: ends }], Tone::Ink, Fill::Solid));
    let plot = Plot::new(time, Axis::new("", range))
        .titled("the estimate of E[x] that each N₀ would give; ● this one".muted().or("E[x], by N₀".muted()))
        .with(Layer::stretch(Interval::new(0.0, burn_in), Tone::Muted))
        .with(Layer::Path(curve, Tone::Lane(0), Stroke::Solid))
        .with_all(now.truth.map(|truth| Layer::Level(truth, Tone::Truth)))
        .with_all(interval)
        .with_all(now.value.map(|value| Layer::Marker([burn_in, value], Glyph::Disc, Tone::Ink)));
    // A start far outside the window is what burn-in is for, so the traces show all of it.
    let extents = lane.records.iter().filter_map(|record| record.traces[0].extent());
    let trace = pictures::trace(lane, 0, Ticks::Whole);
    let trace = Plot { y: Axis::new("x", extents.fold(trace.y.range, Interval::union)), ..trace };
    [trace.slot().at_least(4).weight(2), plot.slot().at_least(6).weight(3).priority(Priority::High)]
}

/// Each chain's mean so far, over R-hat.
fn by_length(search: &Search) -> [Slot<'_>; 2] {
    let (lane, readings) = (&search.all, &search.readings);
    let time = || plots::log_time_axis("N", powi(10.0, lane.burn_in().max(10).ilog10() as i32), lane.steps());
    let chains = lane.series(0).into_iter().enumerate().rev().map(|(chain, series)| {
        let means = readings.iter().map(|reading| [reading.step as f64, reading.means[chain]]);
        let path = means.chain([[lane.steps() as f64, series.mean()]]).collect();
        Layer::Path(path, lane.tone_of(chain), Stroke::Solid)
    });
    let means = Plot::new(time().ticks(Ticks::Hidden), Axis::new("", lane.problem.window.x.padded(-0.1)))
        .titled("each chain's own estimate of E[x]".muted().or("each chain's E[x]".muted()))
        .with_all(chains)
        .with_all(lane.estimates()[0].truth.map(|truth| Layer::Level(truth, Tone::Truth)));
    // The scale is that of R-hat − 1, so that 1.01 stands clear of 1.
    let rhats =
        readings.iter().filter_map(|reading| Some([reading.step as f64, (reading.rhat? - 1.0).clamp(0.0012, 3.0)]));
    let ticks = [0.01, 0.1, 1.0].map(|excess| (excess, number::plain(1.0 + excess)));
    let rhat = Plot::new(time(), Axis::log("", Interval::new(0.001, 3.5)).ticks(Ticks::Named(ticks.into())))
        .titled("R̂ of x, which must fall below 1.01".muted().or("R̂ of x".muted()))
        .with(Layer::Path(rhats.collect(), Tone::Warn, Stroke::Solid))
        .with(Layer::Level(TRUSTED_RHAT - 1.0, Tone::Accept));
    [means.slot().at_least(5).priority(Priority::High), rhat.slot().at_least(6)]
}
