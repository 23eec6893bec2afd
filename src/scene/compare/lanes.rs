//! The views that give each sampler a lane.

use super::{Compare, worth};
use crate::{
    chains::{Lane, close_up, pictures},
    plots::{Bar, intervals::span},
    scene::prelude::*,
};

#[derive(Clone, Copy, PartialEq)]
pub enum Sight {
    Traces,
    History,
    Marginals,
    Autocorrelation,
    Means,
    Why,
    Moves,
}

/// One lane of one view.
#[derive(Clone, Copy)]
struct LaneView<'a> {
    lane: &'a Lane,
    /// The lanes on screen, which share their scales.
    shown: &'a [Lane],
    sight: Sight,
    camera: Camera,
}

impl Compare {
    pub(super) fn draw(&self, sight: Sight, camera: Camera) -> Panel<'_> {
        super::slow::staged(self, sight, camera, || self.in_lanes(sight, camera))
    }

    fn in_lanes(&self, sight: Sight, camera: Camera) -> Panel<'_> {
        let shown = if camera.solo { &self.lanes[camera.focus..=camera.focus] } else { &self.lanes[..] };
        let lanes = camera.lanes_in(self.lanes.iter().map(|lane| lane.tone), |index| {
            let lane = &self.lanes[index];
            let is_waiting = camera.is_slow() && self.race.as_ref().is_some_and(|race| race.is_waiting(index));
            let camera = if is_waiting { Camera { motion: Motion::Slow(1.0), ..camera } } else { camera };
            let headline = match camera.shows(Part::Numbers) {
                true => words::acceptance(lane),
                false => lane.spec().entry().gist.muted().into(),
            };
            (lane.name.clone(), headline, LaneView { lane, shown, sight, camera }.body())
        });
        let Lane { target, monitor, .. } = &self.lanes[0];
        let exact = Panel::line(words::exact(target, monitor.problem.estimated())).slot();
        // Why an answer is missing belongs to the plain picture.
        let is_withheld = monitor.problem.estimated().iter().any(|quantity| quantity.truth.is_err());
        Panel::rows([
            lanes.slot().priority(Priority::Essential),
            if is_withheld { exact } else { exact.part(Part::Numbers) },
        ])
    }
}

impl<'a> LaneView<'a> {
    fn body(self) -> Panel<'a> {
        let Self { lane, camera, .. } = self;
        let stacked = |middle: Vec<Slot<'a>>| {
            let proposal = Panel::line(words::narration(lane, camera)).slot();
            let proposal = if camera.is_slow() { proposal } else { proposal.part(Part::Numbers) };
            let above = [proposal].into_iter().chain(words::trouble(lane, self.shown));
            Panel::rows(above.chain(middle).chain(words::arithmetic(lane, camera)).chain(self.numbers()))
        };
        let narrow = stacked(self.map().into_iter().chain(self.details()).collect());
        // A lane with the screen to itself is wide, so its map takes the full height and the rest stands beside it.
        match self.map().filter(|_| self.shown.len() == 1 && self.sight != Sight::Moves) {
            Some(map) => {
                let beside = Panel::columns([map.at_least(20).weight(1), Panel::rows(self.details()).slot()]);
                stacked(vec![beside.slot().at_least(7).priority(Priority::High)]).or_below(60, 0, narrow)
            }
            None => narrow,
        }
    }

    fn map(self) -> Option<Slot<'a>> {
        let Self { lane, camera, .. } = self;
        let map = match self.sight {
            Sight::Why => pictures::proposal(lane, camera),
            Sight::Moves => close_up::map(lane, camera),
            Sight::Traces => pictures::scatter(lane, camera),
            _ if self.shown.len() == 1 => pictures::scatter(lane, camera),
            _ => return None,
        };
        Some(map.slot().at_least(7).weight(15).priority(Priority::High).part(Part::Map))
    }

    /// The plots of the view, other than its map.
    fn details(self) -> Vec<Slot<'a>> {
        let Self { lane, shown, camera, .. } = self;
        let pair = |part, plot: &dyn Fn(usize) -> Plot<'a>| {
            [0, 1].map(|axis| plot(axis).slot().at_least(3).weight(4).part(part))
        };
        let lately = || pair(Part::Traces, &|axis| pictures::lately(lane, axis));
        match self.sight {
            // Slow motion is about one step on the map, so a small screen keeps only one trace of the past.
            Sight::Traces if camera.is_slow() => {
                let [x, y] = lately();
                vec![x, y.priority(Priority::Spare)]
            }
            Sight::Traces => lately().into_iter().chain([Slot::gap()]).chain(self.outcome()).collect(),
            Sight::History => {
                let rate = plots::acceptance(lane).slot().at_least(2).at_most(5).part(Part::Acceptance);
                let trace = |axis| pictures::trace(lane, axis, if axis == 0 { Ticks::Hidden } else { Ticks::Whole });
                [rate.priority(Priority::Low)].into_iter().chain(pair(Part::Traces, &trace)).collect()
            }
            Sight::Marginals => pair(Part::Histogram, &|axis| pictures::marginal(lane, &lane.target, axis)).into(),
            Sight::Autocorrelation => {
                let [x, y] = pair(Part::Curve, &|axis| plots::autocorrelation(lane, axis, 100));
                vec![x, y.part(Part::Numbers)]
            }
            Sight::Means => {
                let mean =
                    |quantity| pictures::running_mean(lane, shown, quantity).slot().at_least(5).part(Part::Curve);
                (0..lane.estimates().len()).map(mean).collect()
            }
            Sight::Why => {
                vec![pictures::holds(lane).slot().at_least(5).weight(6).part(Part::Traces), self.acceptance()]
            }
            Sight::Moves => {
                vec![close_up::footnote(lane, camera).slot().at_least(5).at_most(8).priority(Priority::Low)]
            }
        }
    }

    fn acceptance(self) -> Slot<'a> {
        let (name, meaning) = match self.shown.iter().all(|lane| lane.spec().acceptance_is_meaningful()) {
            true => ("accepted", "the share of proposals accepted"),
            false => ("moved", "the share of steps that moved"),
        };
        let bar = plots::share(name, self.lane.acceptance(), self.lane.tone, meaning);
        bar.slot().at_most(2).priority(Priority::High).part(Part::Acceptance)
    }

    /// What the run has come to: how often it moved, what it is worth, and its interval against the truth.
    fn outcome(self) -> Vec<Slot<'a>> {
        let Self { lane, shown, camera, .. } = self;
        // The numbers take the place of their pictures.
        if camera.shows(Part::Numbers) {
            return Vec::new();
        }
        let figure = lane.worth().map_or_else(String::new, |worth| format!("{} draws", worth::draws(worth)));
        let bar = Bar { name: "worth".muted(), tone: lane.tone, length: lane.worth().unwrap_or(0.0), figure };
        // A lone lane is measured against what as many independent draws would be worth.
        let full =
            if shown.len() > 1 { shown.iter().filter_map(Lane::worth).fold(1.0, f64::max) } else { lane.kept() as f64 };
        let overhang = worth::draws(full).len() as u16 + 8;
        let worth =
            plots::bars([bar], full.max(1.0), overhang, "what the run is worth").slot().at_most(2).part(Part::Worth);

        let estimated = lane.problem.estimated();
        let index = estimated.iter().position(|quantity| !quantity.is_variable()).unwrap_or(0);
        let range = span(shown.iter().map(|lane| &lane.estimates()[index]));
        let row = (format!("mean of {}", estimated[index].name).muted(), &lane.estimates()[index], lane.tone);
        let interval = plots::intervals([row], Axis::hidden(range), std::ptr::eq(lane, &shown[0]));
        vec![self.acceptance(), worth, interval.slot().at_most(2).part(Part::Estimates)]
    }

    /// Every estimate in digits, and the cost.
    fn numbers(self) -> [Slot<'a>; 2] {
        let estimates = Panel::Lines(words::estimates(self.lane)).slot();
        let estimates = estimates.at_least(self.lane.estimates().len().min(4) as u16).priority(Priority::High);
        [estimates, Panel::line(words::cost(self.lane)).slot()].map(|slot| slot.part(Part::Numbers))
    }
}
