//! The swarms over the target, and their distances from it.

use super::{Course, Swarm, arrival, lane::SwarmLane};
use crate::{chains::pictures, geometry::Grid, scene::prelude::*};

pub fn clouds<'a>(swarm: &'a Swarm, camera: Camera) -> Panel<'a> {
    let plots = |lane| vec![cloud(swarm, lane, camera).slot().at_least(6).part(Part::Map)];
    // A lane on its own has room to show against a curve what the cloud only suggests.
    let wide = |lane: &'a SwarmLane| {
        let chains = number::counted(swarm.course.chains, "chain").tone(lane.tone).bold();
        let map = cloud(swarm, lane, camera).titled((chains.clone() + " from one start").or(chains));
        let beside = pictures::marginal(&lane.present().monitor, &swarm.course.plan.target, 0).titled(verdict(lane));
        let beside = beside.slot().at_least(24).priority(Priority::Low).part(Part::Histogram);
        vec![Panel::columns([map.slot().at_least(6).part(Part::Map), beside]).slot().at_least(6)]
    };
    let is_alone = swarm.shown(camera).len() == 1;
    let rows = swarm.shown(camera).len() as u16;
    let picture = |pitch: u16| {
        let timeline = arrival::timeline(swarm, camera).at_least(rows + 1).at_most(pitch * rows + 2);
        swarm.side_by_side(camera, |lane| if is_alone { wide(lane) } else { plots(lane) }, Some(timeline))
    };
    picture(4).or_below(0, 32, picture(if is_alone { 3 } else { 2 }))
}

pub fn marginals(swarm: &Swarm, camera: Camera) -> Panel<'_> {
    swarm.side_by_side(camera, |lane| [0, 1].map(|axis| marginal(&swarm.course, lane, axis).at_least(4)).into(), None)
}

pub fn gaps(swarm: &Swarm, camera: Camera) -> Panel<'_> {
    let plots = |lane: &SwarmLane| {
        let meaning = "the share of chains that must move to match the target";
        let bar = plots::share("misplaced", lane.present().census.distance, Tone::Reject, meaning);
        vec![
            excesses(&swarm.course, lane).slot().at_least(6).weight(5).part(Part::Map),
            bar.slot().at_most(2).part(Part::Worth),
        ]
    };
    swarm.side_by_side(camera, plots, swarm.course.excuse())
}

pub fn distances(swarm: &Swarm, camera: Camera) -> Panel<'_> {
    let plots = |lane| distance(swarm, lane, camera).map(|plot| plot.slot().at_least(5).part(Part::Curve));
    swarm.side_by_side(camera, |lane| plots(lane).into_iter().collect(), swarm.course.excuse())
}

impl Course {
    /// Why there is no distance, if there is none.
    pub fn excuse<'a>(&self) -> Option<Slot<'a>> {
        let reason = self.yardstick.as_ref().err()?;
        Some(Panel::paragraph(format!("There is no distance from f: {reason}.").tone(Tone::Warn)).slot())
    }
}

impl Swarm {
    /// The lanes on screen.
    pub(super) fn shown(&self, camera: Camera) -> &[SwarmLane] {
        if camera.solo { &self.lanes[camera.focus..=camera.focus] } else { &self.lanes }
    }

    /// Some plots in each lane, with its numbers, over whatever concerns them all.
    fn side_by_side<'a>(
        &'a self,
        camera: Camera,
        plots: impl Fn(&'a SwarmLane) -> Vec<Slot<'a>>,
        below: Option<Slot<'a>>,
    ) -> Panel<'a> {
        let lanes = camera.lanes_in(self.lanes.iter().map(|lane| lane.tone), |index| {
            let lane = &self.lanes[index];
            let trouble = trouble::row(&lane.spec, &lane.troubles(), self.lanes.iter().map(SwarmLane::troubles));
            let plots = plots(lane).into_iter().map(|plot| plot.priority(Priority::High));
            let body = trouble.into_iter().chain(plots).chain([findings(&self.course, lane)]);
            (lane.spec.to_string(), headline(lane, camera), Panel::rows(body))
        });
        let slots = [lanes.slot().weight(3).priority(Priority::Essential), Slot::gap()];
        Panel::rows(slots.into_iter().chain(below).chain([self.footer()]))
    }

    /// The exact answers, and what the floor is.
    pub(super) fn footer<'a>(&self) -> Slot<'a> {
        let Course { plan, chains, yardstick, .. } = &*self.course;
        let chains = format!("{} chains", number::count(*chains as u64)).bold();
        let floor = yardstick.as_ref().map(|it| format!(", floor {}", number::significant(it.floor, 2)));
        let size = (chains.clone() + floor.unwrap_or_default().muted()).or(chains);
        Panel::Ends(words::exact(&plan.target, plan.problem.estimated()), size).slot().part(Part::Numbers)
    }
}

fn headline(lane: &SwarmLane, camera: Camera) -> Line {
    match lane.present().census.distance.filter(|_| camera.shows(Part::Numbers)) {
        Some(distance) => {
            let digits = number::fixed(distance, 3).bold();
            ("distance ".muted() + digits.clone()).or(digits)
        }
        None if lane.arrival().is_some() => "✓ arrived".tone(Tone::Accept).into(),
        None => lane.spec.entry().gist.muted().into(),
    }
}

/// Whether the swarm is spread as f is, where that can be told.
fn verdict(lane: &SwarmLane) -> Phrase {
    match (lane.arrival(), lane.present().census.distance) {
        (Some(_), _) => "spread as f is".bold(),
        (None, Some(_)) => "not yet spread as f is".bold(),
        (None, None) => Phrase::default(),
    }
}

/// When the floor was first reached, and the estimates.
fn findings<'a>(course: &Course, lane: &SwarmLane) -> Slot<'a> {
    let verdict = match (lane.settled_at(), &course.yardstick) {
        (Some(step), _) => "floor by step ".muted() + number::count(step).bold(),
        (None, Ok(_)) => "above the floor".muted(),
        (None, Err(_)) => "no exact f".muted(),
    };
    let named = course.plan.problem.quantities.iter().zip(lane.estimates());
    // The chains are independent, so an ESS would only repeat their number.
    let rows = named.map(|(quantity, estimate)| readout::mean(&quantity.name, &Estimate { ess: None, ..estimate }));
    Panel::Lines([verdict.into()].into_iter().chain(rows).collect()).slot().at_least(3).part(Part::Numbers)
}

fn marginal<'a>(course: &Course, lane: &SwarmLane, axis: usize) -> Slot<'a> {
    pictures::marginal(&lane.present().monitor, &course.plan.target, axis).slot().part(Part::Histogram)
}

fn start<'a>(course: &Course) -> Mark<'a> {
    Layer::Marker(course.start, Glyph::Ring, Tone::Ink).means("where every chain started")
}

/// Every chain now, on one scale for all lanes and steps, and the latest moves of one of them.
fn cloud<'a>(swarm: &'a Swarm, lane: &'a SwarmLane, camera: Camera) -> Plot<'a> {
    let (course, window) = (&*swarm.course, swarm.course.plan.problem.window);
    let counts = move |raster| lane.present().monitor.plane().map(|all| all.on(raster)).unwrap_or_default();
    let cloud = match &course.yardstick {
        Ok(yardstick) => {
            // The cloud is full at the density that a typical draw from f enjoys.
            let peak = yardstick.masses.iter().map(|mass| mass * mass).sum::<f64>() / yardstick.raster.cell_area();
            let thickness = move |raster: Raster| {
                let full = (peak * raster.cell_area() * course.chains as f64).max(1.0) as f32;
                // A halo of stragglers would hide the hill that the rest have yet to reach.
                counts(raster).into_iter().map(|count| (1.1 * (count / full).sqrt() - 0.1).clamp(0.0, 1.0)).collect()
            };
            Layer::Cloud(Field::new(thickness), lane.tone).means("all the chains now, strongest where they are most")
        }
        Err(_) => pair::cloud(counts, lane.tone),
    };
    let here = lane.trail.back().copied().unwrap_or(course.start);
    let trail = [
        Layer::Path(lane.trail.iter().copied().collect(), Tone::Ink, Stroke::Solid).means("one chain's latest moves"),
        Layer::Marker(here, Glyph::Disc, Tone::Ink).means("where that chain is now"),
    ];
    let is_first = std::ptr::eq(lane, &swarm.shown(camera)[0]);
    let is_named = is_first && (lane.steps == 0 || swarm.shown(camera).len() == 1 && lane.arrival().is_none());
    let side = if window.x.fraction(course.start[0]) > 0.5 { Anchor::End } else { Anchor::Start };
    pair::map(&course.plan.target, window)
        .with_all(pair::density(&course.plan.target, window))
        .with(cloud)
        .with(start(course))
        .with_all(is_named.then(|| Layer::Label(course.start, "start".into(), Tone::Ink, side)))
        .with_all(trail.into_iter().filter(|_| camera.is_slow() && lane.steps > 0))
}

/// The terms of the distance: colour where there are too many chains, and grey where there are too few.
fn excesses<'a>(course: &Course, lane: &SwarmLane) -> Plot<'a> {
    let layers = course.yardstick.iter().flat_map(|yardstick| {
        let full = yardstick.masses.iter().copied().fold(f64::MIN_POSITIVE, f64::max);
        let side = |sign: f64| {
            // The least of them are chance.
            let strength = |excess: &f64| (1.25 * (sign * excess / full).max(0.0).sqrt() - 0.2).clamp(0.0, 1.0) as f32;
            let grid =
                Grid { raster: yardstick.raster, values: lane.present().excesses.iter().map(strength).collect() };
            Field::new(move |raster| grid.resample(raster))
        };
        [
            Layer::Shade(side(-1.0), Tone::Muted).means("too few chains here"),
            Layer::Cloud(side(1.0), lane.tone).means("too many chains here"),
        ]
    });
    pair::map(&course.plan.target, course.plan.problem.window).with_all(layers).with(start(course))
}

/// A lane's distance against time, both on logarithmic scales, filled down to the floor.
fn distance<'a>(swarm: &Swarm, lane: &SwarmLane, camera: Camera) -> Option<Plot<'a>> {
    let floor = swarm.course.yardstick.as_ref().ok()?.floor;
    let time = plots::log_time_axis("step", 1.0, lane.steps);
    let ticks = [(0.01, "1%"), (0.1, "10%"), (1.0, "100%")].map(|(share, label)| (share, label.to_owned()));
    let shares = Axis::log("misplaced", Interval::new((0.55 * floor).min(0.09), 1.15));
    let censuses = lane.censuses.iter().chain([&lane.present().census]).filter(|census| census.step > 0);
    let path: Vec<_> = censuses.filter_map(|census| Some([census.step as f64, census.distance?])).collect();
    let area = path.iter().map(|&[step, distance]| (step, Interval::new(floor, distance.max(floor)))).collect();
    let burn_in = lane.burn_in as f64;
    let burn_in = [
        Layer::Upright(burn_in, Tone::Muted).means("the end of the burn-in that was asked for"),
        Layer::Label([burn_in, 0.8], "N₀".into(), Tone::Muted, Anchor::Start).into(),
    ];
    let is_first = std::ptr::eq(lane, &swarm.shown(camera)[0]);
    let name = is_first.then(|| Layer::Label([1.0, 0.7 * floor], "floor".into(), Tone::Truth, Anchor::Start));
    let plot = Plot::new(time, shares.ticks(Ticks::Named(ticks.into())))
        .with(Layer::Band(area, lane.tone, Fill::Soft).means("the part of the distance that chance does not explain"))
        .with(Layer::Path(path, lane.tone, Stroke::Solid).means("the swarm's distance from the target"))
        .with(Layer::Level(floor, Tone::Truth).means("the floor: the mean distance of as many exact draws"))
        .with_all(burn_in.into_iter().filter(|_| lane.burn_in > 0));
    Some(plot.with_all(name))
}
