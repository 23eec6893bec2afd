//! The clouds, and the charts that compare what they find.

use super::{Lane, Particles, REMEMBERED, lanes::cost};
use crate::{
    particle::{Progress, Weighted},
    plots::{Bar, intervals::span},
    scene::prelude::*,
};

/// The most particles of a lane that a picture reads.
pub const READ: usize = 1000;
/// The particles that a small screen draws, over all lanes. More would merge into slabs, and hide their sizes.
const DRAWN: usize = 280;
/// The least radius that characters show as more than one half cell.
const LARGE: f64 = 2.0;
/// One weighty particle in so many is drawn large, if it has this many times the average weight.
const ONE_IN: usize = 6;
const UNEVEN: f64 = 1.6;
/// The weight, as a share of the average, under which a particle is a grey speck.
const NEGLIGIBLE: f64 = 0.05;
const SPECK: f64 = 0.3;

pub fn clouds(scene: &Particles, camera: Camera) -> Panel<'_> {
    let is_alone = scene.shown(camera).len() == 1;
    fitted(scene, camera, |most| {
        let plots = |lane| {
            let map = map(scene, lane, most).slot().part(Part::Map);
            let curve = || closing(scene, lane, camera).slot().at_least(24).part(Part::Curve);
            if is_alone { Panel::columns([map.at_least(24).priority(Priority::High), curve()]).slot() } else { map }
        };
        scene.side_by_side(camera, plots, Some(answers(scene, 2, camera)))
    })
}

/// Each lane's earlier clouds, and its present one.
pub fn stages(scene: &Particles, camera: Camera) -> Panel<'_> {
    fitted(scene, camera, |most| {
        let film = |lane: &Lane| {
            let past = lane.past.iter().zip(REMEMBERED).map(|(cloud, stage)| {
                scatter(scene, (cloud.clone(), 1.0, Vec::new()), lane.tone(), most)
                    .titled(format!("stage {stage} →").bold())
            });
            let plots = past.chain([map(scene, lane, most).titled(format!("stage {}", scene.steps).bold())]);
            let slots = plots.map(|plot| {
                let (x, y) = (Axis::hidden(plot.x.range), Axis::hidden(plot.y.range));
                Plot { x, y, ..plot }.slot()
            });
            if scene.shown(camera).len() == 1 { Panel::columns(slots) } else { Panel::rows(slots) }
                .slot()
                .part(Part::Map)
        };
        scene.side_by_side(camera, film, None)
    })
}

pub fn evidence(scene: &Particles, camera: Camera) -> Panel<'_> {
    scene.side_by_side(camera, |lane| closing(scene, lane, camera).slot().part(Part::Curve), None)
}

/// The weight that each cloud has in the right half of the target's window, against the mass there.
pub fn shares(scene: &Particles, camera: Camera) -> Panel<'_> {
    let Window { x, y } = scene.target.window();
    let half = Window { x: Interval::new(x.centre(), x.upper), y };
    let mass = || scene.target.cell_masses(Raster { window: half, columns: 1, rows: 1 }).ok()?.pop();
    let exact = *scene.right_mass.get_or_init(mass);
    let bar = |name, tone, length| Bar { name, tone, length, figure: number::whole_percent(length) };
    fitted(scene, camera, |most| {
        let found = scene.shown(camera).iter().map(|lane| bar(lane.name(), lane.tone(), share(lane, half)));
        // A bar's figure is in ink, so a hidden truth would leave it behind.
        let exact = exact.filter(|_| camera.shows(Part::Truth));
        let exact = exact.map(|mass| bar("exact".tone(Tone::Truth), Tone::Truth, mass));
        let rows = scene.shown(camera).len() as u16 + 1;
        let bars = plots::bars(found.chain(exact), 1.0, 6, "the share of the whole that lies in the frame");
        let bars = bars.titled("weight in the frame".muted()).slot().at_least(rows + 1).at_most(11).weight(5);
        let corners = [[0.0, 0.005], [0.995, 0.005], [0.995, 0.995], [0.0, 0.995], [0.0, 0.005]];
        let frame = || {
            let corners = corners.map(|[across, up]| [half.x.at(across), half.y.at(up)]);
            Layer::Path(corners.into(), Tone::Ink, Stroke::Soft).means("the frame: the right half of the map")
        };
        let map = |lane| map(scene, lane, most).with(frame()).slot().part(Part::Map);
        scene.side_by_side(camera, map, Some(bars.part(Part::Histogram)))
    })
}

/// What each method buys for its cost, and how near that brings it to the truth.
pub fn worth(scene: &Particles, camera: Camera) -> Panel<'_> {
    let lanes = scene.shown(camera);
    let bar = |lane: &Lane| {
        let mean = &scene.estimates(lane)[0];
        let worth = mean.ess.map(|ess| 1000.0 * ess / lane.ensemble.evaluations as f64);
        let figure = match worth {
            Some(worth) => number::significant(worth, 2) + if mean.doubt.is_some() { " ?" } else { "" },
            None => "unknown".to_owned(),
        };
        Bar { name: lane.name(), tone: lane.tone(), length: worth.unwrap_or(0.0), figure }
    };
    let bars: Vec<_> = lanes.iter().map(bar).collect();
    let full = bars.iter().map(|bar| bar.length).fold(f64::MIN_POSITIVE, f64::max);
    let bars = plots::bars(bars, full, 8, "worth for the cost, roughly; ? marks a run in doubt")
        .titled("worth in independent draws, for each 1,000 evaluations".muted().or("worth".muted()));
    let costs = lanes.iter().map(|lane| cost(&lane.ensemble).0.into_iter().map(|it| lane.name() + "  " + it).collect());
    Panel::rows([
        Slot::gap(),
        bars.slot().weight(3).priority(Priority::High).part(Part::Worth),
        Slot::gap(),
        answers(scene, 0, camera),
        Panel::Lines(costs.collect()).slot().part(Part::Numbers),
        scene.exact(),
    ])
}

/// A picture with as many particles in each lane as the screen can tell apart.
fn fitted<'a>(scene: &Particles, camera: Camera, picture: impl Fn(usize) -> Panel<'a>) -> Panel<'a> {
    let most = DRAWN / scene.shown(camera).len().clamp(2, 4);
    picture(4 * most).or_below(130, 32, picture(most))
}

/// The lanes' estimates of one quantity, on one axis.
fn answers<'a>(scene: &Particles, quantity: usize, camera: Camera) -> Slot<'a> {
    let lanes = scene.shown(camera);
    let estimates = || lanes.iter().map(|lane| &scene.estimates(lane)[quantity]);
    let rows = lanes.iter().zip(estimates()).map(|(lane, estimate)| (lane.name(), estimate, lane.tone()));
    let range = span(estimates());
    let silent = lanes.iter().zip(0..).filter(|(lane, _)| quantity == 2 && lane.ensemble.method.is_approximation);
    let silent =
        silent.map(|(_, row)| Layer::Label([range.lower, f64::from(row)], "no Z".into(), Tone::Muted, Anchor::Start));
    let name = ["mean of x", "mean of y", "log Z"][quantity];
    let plot = plots::intervals(rows, Axis::new("", range), true).titled(name.muted()).with_all(silent);
    let rows = lanes.len() as u16 + 1;
    let most = if camera.shows(Part::Map) { 2 } else { 5 } * rows + 2;
    plot.slot().at_least(rows + 2).at_most(most).weight(1).part(Part::Estimates)
}

/// The share of a lane's weight that lies in a region. Nested sampling's weight is in the particles that it has retired.
fn share(lane: &Lane, region: Window) -> f64 {
    let retired = Some(lane.ensemble.retired()).filter(|retired| !retired.is_empty());
    let points = retired.unwrap_or_else(|| lane.ensemble.cloud(READ));
    let within: f64 = points.iter().filter(|(at, _)| region.contains(*at)).map(|(_, weight)| weight).sum();
    (within / points.iter().map(|(_, weight)| weight).sum::<f64>()).max(0.0)
}

/// About `most` of a lane's particles over the target, each with an area in proportion to its weight.
fn map<'a>(scene: &'a Particles, lane: &Lane, most: usize) -> Plot<'a> {
    let (cloud, retired) = (lane.ensemble.cloud(READ), lane.ensemble.retired());
    let particles = match retired.len() {
        0 => (cloud, 1.0, Vec::new()),
        count if lane.ensemble.progress() == Progress::Finished => (retired, count as f64, Vec::new()),
        count => (retired, count as f64, cloud),
    };
    scatter(scene, particles, lane.tone(), most)
}

/// The same, given the weighed particles, the factor that brings their average weight to 1, and the live ones.
fn scatter(scene: &Particles, particles: (Vec<Weighted>, f64, Vec<Weighted>), tone: Tone, most: usize) -> Plot<'_> {
    let (weighed, unit, live) = particles;
    let thinned = |points: Vec<Weighted>, most: usize| {
        let stride = points.len().div_ceil(most).max(1);
        points.into_iter().step_by(stride)
    };
    let (mut heavy, light): (Vec<_>, Vec<_>) =
        thinned(weighed, most).partition(|(_, weight)| unit * weight > NEGLIGIBLE);
    heavy.sort_by(|(_, a), (_, b)| b.total_cmp(a));
    let large = heavy.get(heavy.len() / ONE_IN).map(|(_, weight)| unit * weight).filter(|&weight| weight > UNEVEN);
    let radius = LARGE / large.unwrap_or(4.0).sqrt();
    let heavy = heavy.into_iter().map(|(at, weight)| (at, radius * (unit * weight).sqrt()));
    let speck = |(at, _): Weighted| (at, SPECK);
    let live = thinned(live, most / 2).map(|(at, _)| (at, 2.0 * SPECK));
    pair::map(&scene.target, scene.problem.window)
        .with_all(pair::density(&scene.target, scene.problem.window))
        .with_all([
            Layer::Discs(light.into_iter().map(speck).collect(), Tone::Faint).means("particles with next to no weight"),
            Layer::Discs(heavy.collect(), tone).means("some of the particles: the larger, the heavier"),
            Layer::Discs(live.collect(), Tone::Ink).means("live particles, still closing in and not yet weighed"),
        ])
}

/// The estimate of log Z against the iteration, on a scale that all lanes share.
fn closing<'a>(scene: &Particles, lane: &Lane, camera: Camera) -> Plot<'a> {
    let now = &scene.estimates(lane)[2];
    let estimates = scene.shown(camera).iter().map(|lane| &scene.estimates(lane)[2]);
    let centre = estimates.clone().find_map(|it| it.truth.or(it.value)).map_or(0.0, f64::round);
    let range = plots::range_around(estimates, Interval::around(centre, 1.5));
    let [time, values] = [plots::time_axis("", scene.steps), Axis::new("log Z", range)];
    if lane.ensemble.method.is_approximation {
        let words = Layer::Label([time.range.centre(), range.centre()], "no Z".into(), Tone::Muted, Anchor::Middle);
        return Plot::new(time, values).with(words);
    }
    // A method that has finished keeps its answer.
    let latest = now.interval().map(|interval| (scene.steps as f64, interval));
    let band: Vec<_> = lane.history.iter().copied().chain(latest).collect();
    plots::closing([time, values], band, now.truth, lane.tone())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::particle::Ensemble;

    #[test]
    fn smc_weighs_two_hills_rightly_and_svgd_does_not() {
        let target = Target::from_density("9exp(-(x-3)^2-y^2) + exp(-(x+3)^2-y^2)".parse().unwrap()).unwrap();
        let right = |method: &str, particles| {
            let mut ensemble = Ensemble::new(method.parse().unwrap(), &target, particles, Stream::new(1));
            (0..100).for_each(|_| ensemble.step());
            let lane = Lane { ensemble, history: Vec::new(), past: Vec::new(), estimates: OnceLock::new() };
            share(&lane, Window::new(0.0, 9.0, -9.0, 9.0))
        };
        // Four standard errors of a share among 1,000 particles that are worth half as many draws.
        assert!((right("smc", 1000) - 0.9).abs() < 4.0 * f64::sqrt(0.09 / 500.0));
        assert!(right("svgd", 100) < 0.8);
    }
}
