//! What each sampler buys for its cost, and how near that brings it to the truth.

use super::Compare;
use crate::{
    chains::Lane,
    plots::{Bar, intervals::span},
    scene::prelude::*,
};

/// Whether some sampler's steps take more than one evaluation, so that steps alone would flatter it.
fn costs_differ(scene: &Compare) -> bool {
    let is_dear = |lane: &Lane| lane.chains[0].eval_counts().evaluations() > lane.steps() + 2;
    scene.race.is_none() && scene.lanes.iter().any(is_dear)
}

/// A worth to two significant digits, which is all that its estimate has.
pub fn draws(worth: f64) -> String {
    let unit = std::iter::successors(Some(1), |unit| Some(10 * unit)).find(|&unit| worth < 100.0 * unit as f64);
    number::count(unit.map_or(0, |unit: u64| unit * (worth / unit as f64).round() as u64))
}

pub fn draw(scene: &Compare, camera: Camera) -> Panel<'_> {
    let (lanes, by_cost) = (&scene.lanes, costs_differ(scene));
    let name = |lane: &Lane| lane.name.as_str().tone(lane.tone).bold();
    let worth = |lane: &Lane| if by_cost { lane.efficiency() } else { lane.worth() };
    let bar = |lane: &Lane| {
        let figure = match worth(lane) {
            Some(worth) if worth < 10.0 => number::significant(worth, 2),
            Some(worth) => draws(worth),
            None => if lane.spec().is_independent() { "no evaluations" } else { "none yet" }.to_owned(),
        };
        // A run that misses part of the target is worth less than it seems, so the doubt stands at the bar too.
        let is_doubted = worth(lane).is_some() && lane.estimates().iter().any(|estimate| estimate.doubt.is_some());
        let figure = if is_doubted { figure + " ?" } else { figure };
        Bar { name: name(lane), tone: lane.tone, length: worth(lane).unwrap_or(0.0), figure }
    };
    let title = match scene.race {
        _ if by_cost => "worth in independent draws, for each 1,000 evaluations",
        Some(_) => "worth in independent draws, for the same number of evaluations",
        None => "worth in independent draws, for the same number of steps",
    };
    let full = lanes.iter().filter_map(worth).fold(f64::MIN_POSITIVE, f64::max);
    let bars = plots::bars(lanes.iter().map(bar), full, 12, "worth for the cost; ? marks a run in doubt");
    let bars = bars.titled(title.muted().or("worth".muted())).slot().weight(3).priority(Priority::High);

    let answers = lanes[0].problem.estimated().iter().enumerate().map(|(index, quantity)| {
        let estimates = || lanes.iter().map(move |lane| &lane.estimates()[index]);
        let rows = lanes.iter().zip(estimates()).map(|(lane, estimate)| (name(lane), estimate, lane.tone));
        let title = format!("mean of {}, with its 95% interval", quantity.name).muted();
        let plot = plots::intervals(rows, Axis::new("", span(estimates())), true).titled(title).slot();
        // The plain picture has the first quantity, and any that the user asked for.
        let is_plain = index == 0 || !quantity.is_variable();
        plot.weight(2).at_most(2 * lanes.len() as u16 + 4).part(if is_plain { Part::Estimates } else { Part::Numbers })
    });
    let blank = || Panel::line("").slot().priority(Priority::Low);
    let costs = lanes.iter().map(|lane| words::cost(lane).0.into_iter().map(|cost| name(lane) + "  " + cost).collect());
    let costs = camera.shows(Part::Numbers).then(|| Panel::Lines(costs.collect()).slot());
    Panel::rows([blank(), bars.part(Part::Worth), blank()].into_iter().chain(answers).chain(costs))
}
