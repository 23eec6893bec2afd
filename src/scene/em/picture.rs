//! EM and Gibbs, drawn alike so that the one difference between them shows.

use super::{Climb, Em};
use crate::{
    model::marginal::{Bell, EXACT, Iteration, log_density},
    scene::prelude::*,
};

pub const PLANE: Window = Window::new(-1.0, 6.5, -1.0, 5.5);
const HEIGHTS: Interval = Interval::new(-4.6, 0.2);
/// The iterations that the trails and the plot of heights hold.
const TRAIL: u64 = 20;
/// The phase of slow motion at which y is settled and the move of x begins.
const HALFWAY: f64 = 0.5;

#[derive(Clone, Copy, PartialEq)]
pub enum Sight {
    Climb,
    Plane,
}

/// The two methods, in the order of the lanes.
#[derive(Clone, Copy, PartialEq)]
enum Method {
    Em,
    Gibbs,
}

/// A method's latest iterations from one start, oldest first. Each is an x, with the y that led to it.
struct Trail(Vec<Xy>);

pub fn draw(scene: &Em, sight: Sight, camera: Camera) -> Panel<'_> {
    let lanes = camera.lanes(2, |index| {
        let (method, tone) = ([Method::Em, Method::Gibbs][index], Tone::Lane(index));
        let (name, descents, trails, estimate) = match method {
            Method::Em => {
                let trails = scene.climbs.iter().map(|climb| Trail::of_climb(climb, scene.steps())).collect();
                ("em", scene.em_descents(), trails, progress(&scene.climbs[0], scene.steps()))
            }
            Method::Gibbs => {
                let estimate = readout::estimate("E[x]", &scene.gibbs.estimates()[0]);
                ("gibbs", scene.descents, vec![Trail::of_gibbs(scene)], estimate)
            }
        };
        let main = if sight == Sight::Climb {
            hills(method, &trails, tone, camera)
        } else {
            plane(scene, method, &trails, tone, camera)
        };
        let slots = [
            Panel::Lines(arithmetic(method, &trails[0], camera)).slot().priority(Priority::High),
            Slot::gap(),
            main.slot().at_least(7).weight(5).priority(Priority::High),
            heights(&trails, scene.steps(), tone, camera).slot().at_least(6).weight(2).priority(Priority::Spare),
            Panel::line(estimate).slot().priority(Priority::High),
        ];
        let count = number::count(descents).bold();
        let words = if descents == 1 { " step down" } else { " steps down" };
        (name.into(), (count.clone() + words.muted()).or(count + " down".muted()), Panel::rows(slots))
    });
    let [left, right] = EXACT.peaks.map(|peak| number::fixed(peak, 5));
    let peaks = readout::exact("◆ peaks at x", format!("{left}, {right}"));
    let exact = peaks.clone() + "  E[x] = ".tone(Tone::Truth) + number::fixed(EXACT.mean, 4).tone(Tone::Truth).bold();
    let legend = match sight {
        Sight::Climb => "● your start  ○ other starts".muted().or("○ other starts".muted()),
        Sight::Plane => "EM's y is √E[y² | x]".muted().into(),
    };
    Panel::rows([lanes.slot().priority(Priority::Essential), Panel::Ends(exact.or(peaks), legend).slot()])
}

impl Trail {
    fn of_climb(climb: &Climb, steps: u64) -> Self {
        let point = |step: u64| match step.checked_sub(1).map(|before| Iteration::at(climb.at(before))) {
            Some(iteration) => [climb.at(step), iteration.square.sqrt()],
            None => [climb.at(0), f64::NAN],
        };
        Self((steps.saturating_sub(TRAIL)..=steps).map(point).collect())
    }

    fn of_gibbs(scene: &Em) -> Self {
        let newest_first = scene.wanderings().chain([[scene.start(), f64::NAN]]).take(TRAIL as usize + 1);
        let mut points: Vec<Xy> = newest_first.collect();
        points.reverse();
        Self(points)
    }

    /// The x that the latest iteration began at, and the point that it reached.
    fn latest(&self) -> Option<(f64, Xy)> {
        self.0.last_chunk().map(|&[[from, _], to]| (from, to))
    }

    /// The points that are over by this phase of the latest iteration.
    fn past(&self, phase: f64) -> &[Xy] {
        &self.0[..(self.0.len() - usize::from(phase < 1.0)).max(1)]
    }

    /// Where x is, part of the way through the latest iteration.
    fn x(&self, phase: f64) -> f64 {
        let share = ((phase - HALFWAY) / (1.0 - HALFWAY)).max(0.0);
        self.latest().map_or(self.0[0][0], |(from, [to, _])| Interval::new(from, to).at(share))
    }
}

/// The first trail is the user's; the others keep it company.
fn marker<'a>(index: usize, at: Xy, tone: Tone) -> Layer<'a> {
    if index == 0 { Layer::Marker(at, Glyph::Disc, Tone::Ink) } else { Layer::Marker(at, Glyph::Ring, tone) }
}

/// The trails on the log of the marginal, with the parabola that the latest move of x was made on.
fn hills<'a>(method: Method, trails: &[Trail], tone: Tone, camera: Camera) -> Plot<'a> {
    let phase = camera.phase();
    let parabola = trails[0].latest().filter(|_| camera.motion != Motion::Fast).map(|(from, [_, y])| {
        let height =
            |x| if method == Method::Em { Iteration::at(from).bound(x) } else { Bell::given(y).log_density(x) };
        let under = PLANE.x.points(241).map(|x| (x, Interval::new(HEIGHTS.lower, height(x).max(HEIGHTS.lower))));
        [Layer::Band(under.collect(), tone, Fill::Wash), Layer::curve(PLANE.x, height, tone, Stroke::Solid)]
    });
    let shaded = match method {
        Method::Em => "shaded: a bound, built by E and maximised by M".muted().or("shaded: a bound under it".muted()),
        Method::Gibbs => "shaded: log f(x | y), which x is drawn from".muted().or("shaded: log f(x | y)".muted()),
    };
    let peaks = EXACT.peaks.into_iter().filter(|_| method == Method::Em);
    let peaks = peaks.map(|x| Layer::Label([x, log_density(x) + 0.5], "◆".into(), Tone::Truth, Anchor::Middle));
    let on_curve = |x: f64| [x, log_density(x)];
    let footprints = trails.iter().flat_map(|trail| trail.past(phase)).map(|&[x, _]| (on_curve(x), 1.0));
    let climbers = trails.iter().enumerate().rev().map(|(index, trail)| marker(index, on_curve(trail.x(phase)), tone));
    Plot::new(Axis::new("x", PLANE.x), Axis::new("log f", HEIGHTS))
        .titled(shaded)
        .with_all(parabola.into_iter().flatten())
        .with(Layer::curve(PLANE.x, log_density, Tone::Truth, Stroke::Solid))
        .with(Layer::Discs(footprints.collect(), tone))
        .with_all(peaks)
        .with_all(climbers)
}

/// The trails as staircases on the joint density: up or down to a y, and then across to an x.
fn plane<'a>(scene: &'a Em, method: Method, trails: &[Trail], tone: Tone, camera: Camera) -> Plot<'a> {
    let phase = camera.phase();
    let staircases = trails.iter().enumerate().rev().flat_map(|(index, trail)| {
        // A start has no y, so it stands on the floor.
        let grounded = |&[x, y]: &Xy| [x, if y.is_nan() { PLANE.y.lower } else { y }];
        let mut points: Vec<Xy> = trail.past(phase).iter().map(grounded).collect();
        if let Some((_, [_, y])) = trail.latest().filter(|_| phase < 1.0) {
            let rise = Interval::new(points[points.len() - 1][1], y);
            points.push([trail.x(phase), rise.at((phase / HALFWAY).min(1.0))]);
        }
        let stairs = points.array_windows().flat_map(|&[from, to]| [from, [from[0], to[1]], to]).collect();
        let stroke = if index == 0 { Stroke::Solid } else { Stroke::Soft };
        [Layer::Path(stairs, tone, stroke), marker(index, points[points.len() - 1], tone)]
    });
    // What Gibbs leaves behind is its answer: draws in proportion to the mass.
    let earlier = move |raster| pair::count_on(raster, scene.wanderings().skip(TRAIL as usize));
    let draws = (method == Method::Gibbs).then(|| pair::cloud(earlier, tone));
    Plot::map(PLANE).with_all(pair::density(&scene.joint, PLANE)).with_all(draws).with_all(staircases)
}

/// Each trail's height against time.
fn heights<'a>(trails: &[Trail], steps: u64, tone: Tone, camera: Camera) -> Plot<'a> {
    let time = plots::latest_steps(steps, TRAIL);
    let paths = trails.iter().enumerate().rev().map(|(index, trail)| {
        let points = trail.past(camera.phase()).iter().zip(0u8..);
        let path = points.map(|(&[x, _], age)| [time.lower + f64::from(age), log_density(x)]).collect();
        Layer::Path(path, tone, if index == 0 { Stroke::Solid } else { Stroke::Soft })
    });
    Plot::new(Axis::new("t", time).ticks(Ticks::Whole), Axis::new("", Interval::new(-3.0, -0.3)))
        .titled("height after each iteration".muted().or("height".muted()))
        .with_all(paths)
}

/// The two turns of an iteration, with the latest one's figures where they can be read.
fn arithmetic(method: Method, trail: &Trail, camera: Camera) -> Vec<Line> {
    let latest = trail.latest().filter(|_| camera.motion != Motion::Fast).map(|(_, to)| to);
    let (x, y) = (latest.filter(|_| camera.phase() >= HALFWAY).map(|[x, _]| x), latest.map(|[_, y]| y));
    let turns = match method {
        Method::Em => [("E-step", "y² ← E[y² | x]", y.map(|y| y * y)), ("M-step", "x ← 4/(1+y²)", x)],
        Method::Gibbs => [("draw", "y ~ f(y | x)", y), ("draw", "x ~ f(x | y)", x)],
    };
    let line = |(verb, rule, value): (&str, &str, Option<f64>)| {
        let sign = if method == Method::Em { " = " } else { ": " };
        let value = value.map(|value| sign.muted() + number::fixed_or_small(value, 4).bold()).unwrap_or_default();
        (verb.bold() + "  " + rule.muted() + value.clone()).or(rule.muted() + value).or(rule.muted())
    };
    turns.map(line).into()
}

/// Where a climb has got to, beside the peak that it is bound for.
fn progress(climb: &Climb, steps: u64) -> Line {
    let here = "x ".muted() + number::fixed_or_small(climb.at(steps), 5).bold();
    let limit = number::fixed(climb.limit(), 5);
    let which = if climb.limit() == EXACT.peaks[0] { "higher" } else { "lower" };
    (here.clone() + format!("  bound for the {which} peak, {limit}").tone(Tone::Truth))
        .or(here.clone() + format!("  {which} peak {limit}").tone(Tone::Truth))
        .or(here)
}
