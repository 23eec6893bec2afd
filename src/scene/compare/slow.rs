//! The algorithm on stage: the view `moves`, and the pseudocode in any view of lanes.

use super::Compare;
use crate::{
    chains::{Lane, close_up, code, pictures, story},
    scene::prelude::*,
};

/// The rows in which a lane has room for its pseudocode under a map.
const TALL: u16 = 16;

/// What a view's map is of.
#[derive(Clone, Copy, PartialEq)]
pub enum Map {
    Draws,
    Proposals,
    Moves,
}

#[derive(Clone, Copy)]
struct Stage<'a> {
    scene: &'a Compare,
    shown: &'a [Lane],
    map: Option<Map>,
    camera: Camera,
}

/// The picture of a view, given its `usual` one.
pub fn staged<'a>(scene: &'a Compare, map: Option<Map>, camera: Camera, usual: impl Fn() -> Panel<'a>) -> Panel<'a> {
    let shown = scene.shown(camera);
    let stage = Stage { scene, shown, map, camera };
    let (has_code, is_asked) = (code::is_shown(&scene.lanes[camera.focus], camera), camera.code == Some(true));
    let is_a_map = map.is_some() && !camera.shows(Part::Numbers);
    match (is_a_map, has_code) {
        (true, true) if shown.len() == 1 => stage.lanes(Stage::alone),
        (true, true) => {
            let tight = stage.over_code(stage.lanes(Stage::mapped));
            let tight = if is_asked { tight } else { tight.or_below(code::WIDTH, TALL, usual()) };
            stage.lanes(Stage::listed).or_below((code::WIDTH + 2) * shown.len() as u16, TALL, tight)
        }
        (true, false) if map == Some(Map::Moves) => stage.lanes(Stage::traced),
        (false, true) if is_asked => stage.over_code(usual()),
        _ => usual(),
    }
}

impl<'a> Stage<'a> {
    fn lanes(self, body: fn(Self, &'a Lane) -> Vec<Slot<'a>>) -> Panel<'a> {
        self.camera.lanes_in(self.scene.lanes.iter().map(|lane| lane.tone), |index| {
            let lane = &self.scene.lanes[index];
            let body = body(Self { camera: self.scene.camera_on(index, self.camera), ..self }, lane);
            let body = Panel::rows(words::trouble(lane, self.shown).into_iter().chain(body));
            (lane.spec().name().to_owned(), words::headline(lane, &self.scene.lanes), body)
        })
    }

    fn map(self, lane: &'a Lane) -> Slot<'a> {
        let map = match self.map {
            Some(Map::Proposals) => pictures::proposal(lane, self.camera),
            Some(Map::Draws) if !self.camera.is_slow() => pictures::scatter(lane, self.camera),
            _ => close_up::map(lane, self.camera),
        };
        map.slot().at_least(6).weight(4).priority(Priority::High).part(Part::Map)
    }

    fn narration(self, lane: &Lane, priority: Priority) -> Option<Slot<'a>> {
        let words =
            || Panel::line(words::narration(lane, self.camera)).slot().priority(priority).part(Part::Arithmetic);
        self.camera.is_slow().then(words)
    }

    /// A simulated path's error in energy, where there is room to spare.
    fn energy(self, lane: &Lane) -> Option<Slot<'a>> {
        let plot = story::energy(lane.story.as_ref().filter(|_| self.camera.is_slow())?, self.camera)?;
        Some(plot.slot().at_least(6).at_most(9).priority(Priority::Spare).part(Part::Curve))
    }

    /// A lane with the screen to itself.
    fn alone(self, lane: &'a Lane) -> Vec<Slot<'a>> {
        let picture = || Panel::rows([self.map(lane)].into_iter().chain(self.energy(lane)));
        let picture = code::beside(picture, lane, self.camera).slot().priority(Priority::Essential);
        self.narration(lane, Priority::Spare).into_iter().chain([picture]).collect()
    }

    /// A map over its odds. Every lane keeps the room for them, so that the maps line up.
    fn mapped(self, lane: &'a Lane) -> Vec<Slot<'a>> {
        let is_tested = self.camera.is_slow() && self.shown.iter().any(|lane| lane.spec().entry().rejects);
        let blank = || is_tested.then(|| Panel::line("").slot().exactly(2).part(Part::Arithmetic));
        let odds = code::odds(lane, self.camera).or_else(blank);
        self.narration(lane, Priority::Spare).into_iter().chain([self.map(lane)]).chain(odds).collect()
    }

    /// The rows of the longest pseudocode on show.
    fn code_rows(self) -> u16 {
        self.shown.iter().map(|lane| code::lines(lane, self.camera).len()).max().unwrap_or(0) as u16
    }

    /// The same over its pseudocode.
    fn listed(self, lane: &'a Lane) -> Vec<Slot<'a>> {
        let code = Panel::rows(code::lines(lane, self.camera)).slot().exactly(self.code_rows());
        self.mapped(lane).into_iter().chain([Slot::gap(), code.priority(Priority::High), Slot::gap()]).collect()
    }

    /// A lane without pseudocode: in slow motion its step in words, and otherwise its latest steps against time.
    fn traced(self, lane: &'a Lane) -> Vec<Slot<'a>> {
        let trace = || pictures::lately(lane, 0).slot().at_least(4).at_most(8).part(Part::Traces);
        let below = self.narration(lane, Priority::Normal).unwrap_or_else(trace);
        self.mapped(lane).into_iter().skip(self.camera.is_slow().into()).chain([below]).collect()
    }

    /// A picture over the pseudocode of the lane in focus, which is named at its left.
    fn over_code(self, picture: Panel<'a>) -> Panel<'a> {
        let (lane, camera) =
            (&self.scene.lanes[self.camera.focus], self.scene.camera_on(self.camera.focus, self.camera));
        let name = lane.spec().name();
        let code = Panel::rows(code::lines(lane, camera)).slot().exactly(code::WIDTH + 2).priority(Priority::Essential);
        let name =
            Panel::Ends(Line::default(), name.tone(lane.tone).bold().into()).slot().at_least(name.len() as u16 + 2);
        let code = Panel::columns([name, code, Panel::line("").slot().at_least(1).priority(Priority::Low)]);
        Panel::rows([
            picture.slot().at_least(6),
            code.slot().exactly(self.code_rows()).priority(Priority::High),
            Slot::gap(),
        ])
    }
}
