//! One chain beside several, and what each view concludes.

use super::{regions::Missed, search::Search, time};
use crate::{
    chains::{Lane, pictures, tones},
    plots::intervals::with_errors,
    scene::prelude::*,
};

#[derive(Clone, Copy, PartialEq)]
pub enum Sight {
    Both,
    BurnIn,
    Length,
    Alone,
}

pub fn draw(searches: &[Search], sight: Sight, camera: Camera) -> Panel<'_> {
    let tones = tones(&searches.iter().map(|search| search.all.spec().clone()).collect::<Vec<_>>());
    let lanes = camera.lanes_in(tones, |index| {
        let search = &searches[index];
        let (all, [_, missed]) = (&search.all, search.missed());
        let body = match sight {
            Sight::Both => both(search, camera),
            Sight::Alone => blind(search.alone(), camera),
            Sight::BurnIn => {
                time::by_burn_in(search, camera).into_iter().chain(findings(all, missed, camera)).collect()
            }
            Sight::Length => time::by_length(search).into_iter().chain(findings(all, missed, camera)).collect(),
        };
        let trouble = trouble::row(
            all.spec(),
            &trouble::of(all.spec(), all.eval_counts()),
            searches.iter().map(|search| trouble::of(search.all.spec(), search.all.eval_counts())),
        );
        let burn_in = format!("N₀ = {}", number::count(all.burn_in())).bold();
        let headline = match sight {
            _ if camera.shows(Part::Numbers) => {
                (burn_in.clone() + format!("  N = {}", number::count(all.steps()))).or(burn_in)
            }
            Sight::BurnIn => burn_in.into(),
            _ => all.spec().entry().gist.muted().into(),
        };
        let body = trouble.into_iter().chain(body).chain(words::arithmetic(all, camera));
        (all.name.clone(), headline, Panel::rows(body))
    });
    let Lane { target, monitor, .. } = &searches[0].all;
    // The target is named here and not in the heading, where it would give away what one chain cannot see.
    let exact = (sight != Sight::Alone).then(|| {
        let exact = Panel::Ends(words::exact(target, monitor.problem.estimated()), words::subject(target)).slot();
        if monitor.problem.estimated()[0].truth.is_err() { exact } else { exact.part(Part::Numbers) }
    });
    Panel::rows([lanes.slot().priority(Priority::Essential)].into_iter().chain(exact))
}

fn name(lane: &Lane) -> Phrase {
    match lane.chains.len() {
        1 => "one chain".tone(lane.tone).bold(),
        chains => format!("{chains} chains").bold(),
    }
}

/// The first chain beside all of them, over both estimates on one axis.
fn both(search: &Search, camera: Camera) -> Vec<Slot<'_>> {
    let (all, [missed_alone, missed]) = (&search.all, search.missed());
    let alone = (all.chains.len() > 1).then(|| search.alone());
    let together = || column(all, missed, search.is_dispersed, camera);
    let maps = alone.map_or_else(together, |alone| {
        Panel::columns([column(alone, missed_alone, true, camera).slot(), together().slot()]).or_below(
            56,
            0,
            together(),
        )
    });
    let tone = |lane: &Lane| if lane.chains.len() > 1 { Tone::Ink } else { lane.tone };
    let rows = alone.into_iter().chain([all]).map(|lane| (name(lane), &lane.estimates()[0], tone(lane)));
    let intervals = plots::intervals(rows, Axis::new("mean of x", all.problem.window.x), true);
    let intervals = with_errors(intervals, [(0, &search.alone().estimates()[0])]);
    let intervals = (!camera.shows(Part::Numbers)).then(|| intervals.slot().exactly(4).part(Part::Estimates));
    [maps.slot().at_least(8).weight(1).priority(Priority::Essential)].into_iter().chain(intervals).collect()
}

/// Some chains over the target, their trace, and what they conclude.
fn column<'a>(lane: &'a Lane, missed: Option<&Missed>, is_dispersed: bool, camera: Camera) -> Panel<'a> {
    let (target, window) = (&lane.target, lane.problem.window);
    let modes = missed.map(|missed| missed.modes.clone()).unwrap_or_default();
    let labels = modes.iter().take(4).map(|mode| Layer::Label(*mode, "missed".into(), Tone::Miss, Anchor::Middle));
    let labels: Vec<_> = labels.collect();
    let hills = target.density_map(window.padded(0.4)).filter(|_| !modes.is_empty()).map(|f| {
        let shade = move |raster: Raster| {
            let is_missed = |at| modes.contains(&target.modes()[target.nearest_mode(at)]);
            let cells = f.resample(raster).into_iter().zip(raster.centres());
            cells.map(|(mass, at)| if mass > 0.03 && is_missed(at) { 0.3 } else { 0.0 }).collect()
        };
        Layer::Shade(Field::new(shade), Tone::Miss).means("a hill that these draws have missed")
    });
    // Each chain's latest draws are in its own colour, to show who is where.
    let company = lane.records.iter().enumerate().rev().filter(|_| lane.chains.len() > 1).map(|(chain, record)| {
        let latest = move || record.recent.iter().rev().take(record.kept().min(2000) as usize).skip(1).copied();
        pair::cloud(move |raster| pair::count_on(raster, latest()), lane.tone_of(chain))
    });
    let map = pictures::map(lane)
        .with_all(hills)
        .with_all(pair::draws(lane, camera))
        .with_all(company)
        .with_all(pictures::present(lane, camera))
        .with_all(labels);
    let map = if camera.shows(Part::Numbers) {
        map
    } else {
        Plot { x: Axis::hidden(window.x), y: Axis::hidden(window.y), ..map }
    };
    let start = if is_dispersed || lane.chains.len() == 1 { "" } else { " from one start" };
    let title = Panel::line((name(lane) + start.muted()).or(name(lane))).slot();
    let plots = [
        title.priority(Priority::High),
        map.slot().at_least(6).weight(4).priority(Priority::High).part(Part::Map),
        pictures::trace(lane, 0, Ticks::Whole).slot().at_least(5).priority(Priority::Spare).part(Part::Traces),
    ];
    let verdicts =
        Panel::Lines(vec![diagnosis(lane), truth(lane, missed, camera)]).slot().priority(Priority::Essential);
    Panel::rows(plots.into_iter().chain([digits(lane, Estimate::clone), verdicts.part(Part::Worth)]))
}

/// One chain with nothing that its user would not know.
fn blind(lane: &Lane, camera: Camera) -> Vec<Slot<'_>> {
    fn hidden(mut plot: Plot<'_>) -> Slot<'_> {
        plot.layers.retain(|layer| !matches!(layer, Layer::DensityMap(_) | Layer::Level(_, Tone::Truth)));
        plot.key.retain(|meaning| !matches!(meaning.tone, Tone::Faint | Tone::Truth));
        plot.slot().at_least(3)
    }
    // Even the target's window would give away that there is more to find.
    let seen = |axis: usize| {
        let extent = lane.lead().traces[axis].extent().filter(|extent| extent.width() > 0.0);
        Axis::new(
            &lane.problem.variables[axis],
            extent.map_or(lane.problem.window.side(axis), |extent| extent.padded(0.1)),
        )
    };
    let trace = |(axis, ticks)| hidden(Plot { y: seen(axis), ..pictures::trace(lane, axis, ticks) });
    let [x, y] = [0, 1].map(|axis| Axis::hidden(seen(axis).range));
    let map = hidden(Plot { x, y, ..pictures::scatter(lane, camera) }).at_least(24).weight(2).part(Part::Map);
    let traces = Panel::rows([(0, Ticks::Hidden), (1, Ticks::Whole)].map(trace)).slot().weight(3).part(Part::Traces);
    let estimate = lane.estimates()[0].blind();
    let interval = plots::intervals([("mean of x".muted(), &estimate, lane.tone)], Axis::new("", seen(0).range), false);
    vec![
        Panel::columns([map, traces.priority(Priority::High)]).slot().at_least(6).priority(Priority::High),
        interval.slot().exactly(2).part(Part::Estimates),
        digits(lane, Estimate::blind),
        Panel::line(diagnosis(lane)).slot().priority(Priority::Essential).part(Part::Worth),
    ]
}

fn digits<'a>(lane: &Lane, seen: fn(&Estimate) -> Estimate) -> Slot<'a> {
    let lines = lane.findings().map(|(quantity, estimate)| readout::mean(&quantity.name, &seen(estimate)));
    Panel::Lines(lines.collect()).slot().at_least(2).priority(Priority::High).part(Part::Numbers)
}

/// What the draws say of themselves and, if they have missed a mode, what the truth says of them.
fn findings<'a>(lane: &Lane, missed: Option<&Missed>, camera: Camera) -> [Slot<'a>; 2] {
    let verdicts = Panel::Ends(diagnosis(lane), truth(lane, missed, camera)).slot().priority(Priority::Essential);
    [digits(lane, Estimate::clone), verdicts.part(Part::Worth)]
}

fn diagnosis(lane: &Lane) -> Line {
    let estimates = lane.estimates();
    let rhat = estimates.iter().filter_map(Estimate::rhat).reduce(f64::max);
    let rhat = rhat.map(|rhat| format!("R̂ = {}", readout::rhat(rhat)));
    let disagree = estimates.iter().any(|estimate| matches!(estimate.doubt, Some(Doubt::Disagreement(_))));
    let is_doubted = estimates.iter().any(|estimate| estimate.blind().doubt.is_some());
    let (long, short, tone) = match rhat {
        Some(rhat) if disagree => {
            (format!("⚠ {rhat}: chains disagree"), format!("⚠ {rhat}: they disagree"), Tone::Warn)
        }
        _ if is_doubted => ("? not yet to be trusted".into(), "? in doubt".into(), Tone::Warn),
        Some(rhat) => (format!("✓ {rhat}: chains agree"), format!("✓ {rhat}: they agree"), Tone::Accept),
        None => ("✓ looks converged".into(), "✓ looks fine".into(), Tone::Accept),
    };
    long.tone(tone).bold().or(short.tone(tone).bold())
}

fn truth(lane: &Lane, missed: Option<&Missed>, camera: Camera) -> Line {
    let Some(Missed { modes, mass }) = missed.filter(|missed| !missed.modes.is_empty()) else { return Line::default() };
    let (mass, known) = (number::whole_percent(*mass), lane.target.modes().len());
    let full =
        camera.shows(Part::Numbers).then(|| format!("misleads: misses {} of {known} modes, {mass}", modes.len()));
    let wordings = full.into_iter().chain([format!("misleads: {mass} missed"), format!("{mass} missed")]);
    wordings.map(|words| words.tone(Tone::Miss).bold()).collect()
}
