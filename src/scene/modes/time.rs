//! What N₀ and N each do to the estimate.

use super::search::Search;
use crate::{
    chains::Lane,
    math::powi,
    plots::intervals::{span, with_errors},
    scene::prelude::*,
    stats::TRUSTED_RHAT,
};

/// The way in, over the estimates with it and without; and where there is room, the estimate at every N₀.
pub fn by_burn_in(search: &Search, camera: Camera) -> Vec<Slot<'_>> {
    let (lane, curve) = (&search.all, search.by_burn_in());
    let (now, burn_in) = (&lane.estimates()[0], lane.burn_in() as f64);
    let every = curve.first().map_or_else(Estimate::default, |[_, mean]| Estimate::point(*mean)).beside(now.truth);
    let rows = match lane.burn_in() {
        0 => vec![("every draw".bold(), now, Tone::Ink)],
        _ => vec![("every draw".muted(), &every, Tone::Muted), ("after N₀".bold(), now, Tone::Ink)],
    };
    let estimates = rows.iter().map(|(_, estimate, _)| *estimate);
    let intervals = plots::intervals(rows.clone(), Axis::new("mean of x", span(estimates.clone())), true);
    let intervals = with_errors(intervals, estimates.enumerate()).slot().at_least(5).at_most(10);

    let heights = curve.iter().map(|[_, mean]| *mean).chain(now.truth);
    let range = Interval::spanning(heights).map_or(lane.problem.window.x, |range| range.padded(0.12));
    let choices = Plot::new(plots::time_axis("N₀", lane.steps()), Axis::new("", range))
        .titled("the estimate that each N₀ would give".muted())
        .with(Layer::Path(curve, Tone::Ink, Stroke::Solid).means("the estimate that each N₀ would give"))
        .with_all(now.truth.map(|truth| Layer::Level(truth, Tone::Truth).means("the exact mean")))
        .with_all(now.value.map(|value| Layer::Marker([burn_in, value], Glyph::Disc, Tone::Ink).means("the estimate")));
    let [choices_rank, intervals_rank] =
        if camera.shows(Part::Numbers) { [Priority::High, Priority::Spare] } else { [Priority::Spare, Priority::High] };
    vec![
        way_in(lane).slot().at_least(5).weight(3).priority(Priority::High).part(Part::Traces),
        choices.slot().at_least(6).weight(2).priority(choices_rank).part(Part::Curve),
        intervals.weight(1).priority(intervals_rank).part(Part::Estimates),
    ]
}

/// The first steps of every chain, with the part that lies off the target filled in.
fn way_in<'a>(lane: &Lane) -> Plot<'a> {
    let (home, burn_in, steps) = (lane.problem.window.x, lane.burn_in(), lane.steps());
    let bands: Vec<_> = lane.records.iter().map(|record| record.traces[0].band()).collect();
    let arrives = |band: &Vec<(f64, Interval)>| {
        band.iter().find(|(_, x)| home.contains(x.centre())).map_or(steps, |(step, _)| *step as u64)
    };
    let arrival = bands.iter().map(arrives).max().unwrap_or(0);
    // A long run's trace is too coarse to be magnified further.
    let time = plots::time_axis("first steps", (2 * arrival).max(burn_in + burn_in / 4).max(steps / 16).min(steps));
    let extents = lane.records.iter().filter_map(|record| record.traces[0].extent());
    let range = extents.fold(home, Interval::union).padded(0.03);

    let floor = Interval::around(home.centre(), 0.0);
    let far = bands.iter().max_by_key(|band| arrives(band)).into_iter().flatten();
    let far = far.take_while(|(step, _)| *step < arrival as f64).map(|(step, x)| (*step, x.union(floor)));
    let (dropped, counted): (Vec<_>, Vec<_>) = far.partition(|(step, _)| *step <= burn_in as f64);
    let label = |step: f64, words: &str, tone| Layer::Label([step, range.at(0.8)], words.into(), tone, Anchor::Start);
    let warning = counted.get(counted.len() / 2).map(|(step, _)| label(*step, "the way in is counted", Tone::Warn));
    let is_roomy = warning.is_none() && time.range.fraction(burn_in as f64) > 0.25;
    let cut = is_roomy.then(|| label(0.45 * (burn_in as f64).min(time.range.upper), "left out", Tone::Ink));
    let pieces = bands.into_iter().enumerate().rev().flat_map(|(chain, mut kept)| {
        kept.retain(|(step, _)| *step <= time.range.upper);
        let early: Vec<_> = kept.drain(..kept.partition_point(|(step, _)| *step <= burn_in as f64)).collect();
        [(early, Tone::Faint), (kept, lane.tone_of(chain))]
    });
    let pieces: Vec<_> = pieces.collect();
    plots::traces([time, Axis::new(&lane.problem.variables[0], range)], burn_in, pieces, None)
        .with(Layer::Band(dropped, Tone::Faint, Fill::Soft).means("the way in from a far start, left out"))
        .with(Layer::Band(counted, Tone::Lane(0), Fill::Soft).means("the way in from a far start, which is counted"))
        .with_all(warning.into_iter().chain(cut))
}

/// Each chain's mean so far, over R-hat and the estimate of them all.
pub fn by_length(search: &Search) -> [Slot<'_>; 3] {
    let (lane, readings) = (&search.all, &search.readings);
    let first = powi(10.0, lane.burn_in().max(10).ilog10() as i32);
    let time = plots::log_time_axis("N", first, lane.steps());
    let (now, side) = (&lane.estimates()[0], lane.problem.window.x.padded(-0.1));
    let chains = lane.series(0).into_iter().enumerate().rev().map(|(chain, series)| {
        let means = readings.iter().map(|reading| [reading.step as f64, reading.means[chain]]);
        let means = means.chain([[lane.steps() as f64, series.mean()]]).filter(|[_, mean]| mean.is_finite());
        let ribbon = means.map(|[step, mean]| (step, Interval::around(mean, 0.05 * side.width())));
        Layer::Band(ribbon.collect(), lane.tone_of(chain), Fill::Soft).means("one chain's own mean so far")
    });
    let means = Plot::new(time.clone().ticks(Ticks::Hidden), Axis::new("", side).beside("means"))
        .with_all(chains)
        .with_all(now.truth.map(|truth| Layer::Level(truth, Tone::Truth).means("the exact mean")));
    // The scale is that of R-hat − 1, so that 1.01 stands clear of 1.
    let limit = TRUSTED_RHAT - 1.0;
    let rhats = readings.iter().filter_map(|it| Some([it.step as f64, (it.rhat? - 1.0).clamp(0.0022, 3.0)]));
    let excess = rhats.clone().map(|[step, excess]| (step, Interval::new(limit, excess.max(limit))));
    let ticks = [limit, 1.0].map(|excess| (excess, number::plain(1.0 + excess)));
    let rhat = Plot::new(time, Axis::log("R̂", Interval::new(0.002, 3.5)).ticks(Ticks::Named(ticks.into())))
        .with(Layer::Band(excess.collect(), Tone::Warn, Fill::Soft).means("how far the chains are from agreeing"))
        .with(Layer::Path(rhats.collect(), Tone::Warn, Stroke::Solid).means("R̂ of x, which must fall below 1.01"));
    let interval = plots::intervals([("mean".muted(), now, Tone::Ink)], Axis::hidden(side), true);
    [
        means.slot().at_least(5).weight(3).priority(Priority::High).part(Part::Traces),
        rhat.slot().at_least(5).weight(2).part(Part::Curve),
        interval.slot().exactly(2).priority(Priority::Low).part(Part::Estimates),
    ]
}
