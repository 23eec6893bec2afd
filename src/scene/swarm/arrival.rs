//! The race to forget the start: every swarm's steps on one axis, pale until it arrives.

use super::{Swarm, lane::SwarmLane};
use crate::{plots::intervals::span, scene::prelude::*};

/// The columns that the words at the end of a bar need.
const OVERHANG: u16 = 17;

fn name(lane: &SwarmLane) -> Phrase {
    lane.spec.to_string().tone(lane.tone).bold()
}

pub fn race(swarm: &Swarm, camera: Camera) -> Panel<'_> {
    let lanes = swarm.shown(camera);
    let means: Vec<_> = lanes.iter().map(|lane| lane.estimates().swap_remove(0)).collect();
    let rows = lanes.iter().zip(&means).map(|(lane, mean)| (name(lane), mean, lane.tone));
    let title = format!("mean of {} now, with its 95% interval", swarm.course.plan.problem.quantities[0].name);
    let means = plots::intervals(rows, Axis::new("", span(&means)), true).titled(title.muted());
    Panel::rows([
        Panel::line("").slot().priority(Priority::Low),
        timeline(swarm, camera).priority(Priority::High),
        Panel::line("").slot().priority(Priority::Low),
        means.slot().at_most(2 * lanes.len() as u16 + 4).part(Part::Estimates),
        swarm.footer(),
    ])
}

/// A bar of steps for each swarm, or why their arrival cannot be told.
pub fn timeline<'a>(swarm: &Swarm, camera: Camera) -> Slot<'a> {
    let lanes = swarm.shown(camera);
    // Once all have arrived, more steps would only squeeze what there is to see.
    let last = lanes.iter().try_fold(0, |last, lane| Some(lane.arrival()?.max(last)));
    let steps = last.map_or(lanes[0].steps, |last| lanes[0].steps.min(4 * last));
    let time = plots::time_axis("step", steps);
    let ends = [0.0, time.range.upper].map(|step| (step, number::count(step as u64)));
    let time = time.ticks(Ticks::Named(ends.into()));
    let now = time.range.upper.min(lanes[0].steps as f64);
    let marks = lanes.iter().zip(0..).flat_map(|(lane, row)| {
        let (row, arrival) = (f64::from(row), lane.arrival().map_or(now, |step| step as f64));
        let words = match (lane.arrival(), lane.present().census.distance) {
            (Some(step), _) => format!("from step {}", number::count(step)),
            (None, distance) => distance.map(|share| number::whole_percent(share) + " misplaced").unwrap_or_default(),
        };
        [
            Layer::Bar(Interval::new(0.0, arrival), row, lane.tone, Fill::Wash).means("pale: the burn-in, on the way"),
            Layer::Bar(Interval::new(arrival, now), row, lane.tone, Fill::Solid)
                .means("solid: arrived, as near to the target as exact draws are"),
            Layer::Label([now, row], words, Tone::Ink, Anchor::Start).into(),
        ]
    });
    let names = lanes.iter().map(|lane| if camera.shows(Part::Names) { name(lane) } else { Phrase::default() });
    let plot = Plot { overhang: OVERHANG, ..Plot::new(time, Axis::rows(names)) };
    let plot = plot.titled("pale during burn-in".muted());
    swarm.course.excuse().unwrap_or_else(|| plot.with_all(marks).slot().weight(3).part(Part::Worth))
}
