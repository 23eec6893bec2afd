//! EM and Gibbs, drawn alike so that the one difference between them shows.

use super::{
    Climb, Em,
    trail::{HALFWAY, TRAIL, Trail},
};
use crate::{
    model::marginal::{Bell, EXACT, Iteration, RANGE, density, log_density},
    scene::prelude::*,
};

const PLANE: Window = Window::new(-1.0, 6.5, -1.0, 5.5);
/// There is sky enough for three climbers to stand on the higher peak.
const HEIGHTS: Interval = Interval::new(-4.6, 1.6);
/// The radius of a climber, in dots: three characters across.
const BALL: f64 = 2.9;

#[derive(Clone, Copy, PartialEq)]
pub enum Sight {
    Climb,
    Plane,
    Heights,
    Mass,
}

/// One method's lane.
struct Side<'a> {
    scene: &'a Em,
    is_em: bool,
    /// The first is from the user's start.
    trails: Vec<Trail>,
    tone: Tone,
    camera: Camera,
}

pub fn draw(scene: &Em, sight: Sight, camera: Camera) -> Panel<'_> {
    let tones = [Tone::Lane(0), scene.gibbs.tone];
    let lanes = |ball: f64| {
        camera.lanes_in(tones, |index| {
            let (name, descents, trails) = match index {
                0 => (
                    "em",
                    scene.em_descents(),
                    scene.climbs.iter().map(|it| Trail::of_climb(it, scene.steps())).collect(),
                ),
                _ => ("gibbs", scene.descents, vec![Trail::of_gibbs(scene)]),
            };
            let side = Side { scene, is_em: index == 0, trails, tone: tones[index], camera };
            let count =
                number::count(descents).bold() + if descents == 1 { " step down" } else { " steps down" }.muted();
            let headline = if sight == Sight::Heights || camera.shows(Part::Numbers) { count } else { side.turns() };
            (name.into(), headline.into(), side.body(sight, ball))
        })
    };
    let lanes = lanes(2.0 * BALL).or_below(130, 36, lanes(BALL));
    let [left, right] = EXACT.peaks.map(|peak| number::fixed(peak, 5));
    let peaks = readout::exact("peaks at x", format!("{left}, {right}"));
    let exact = peaks.clone() + "  E[x] = ".tone(Tone::Truth) + number::fixed(EXACT.mean, 4).tone(Tone::Truth).bold();
    let exact = Panel::line(exact.or(peaks)).slot().part(Part::Numbers);
    Panel::rows([lanes.slot().weight(1).priority(Priority::Essential), exact])
}

impl<'a> Side<'a> {
    fn body(&self, sight: Sight, ball: f64) -> Panel<'a> {
        let (plot, part) = match sight {
            Sight::Climb => (self.hills(ball), Part::Curve),
            Sight::Plane => (self.plane(ball), Part::Map),
            Sight::Heights => (self.heights(), Part::Traces),
            Sight::Mass => (self.mass(), Part::Histogram),
        };
        let estimate = match self.is_em {
            true => progress(&self.scene.climbs[0], self.scene.steps()),
            false => readout::estimate("E[x]", &self.scene.gibbs.estimates()[0]),
        };
        let slots = [
            Panel::Lines(self.arithmetic()).slot().part(Part::Numbers),
            plot.slot().at_least(5).weight(5).priority(Priority::High).part(part),
            Panel::line(estimate).slot().part(Part::Numbers),
        ];
        Panel::rows(slots.into_iter().chain((sight == Sight::Mass).then(|| self.answer())))
    }

    /// The two turns in words, with the one that is being acted out in bold.
    fn turns(&self) -> Phrase {
        let [first, second] = if self.is_em { ["mean y²", "best x"] } else { ["draw y", "draw x"] };
        let phase = self.camera.phase();
        let styled = |words: &str, is_now: bool| if is_now && phase < 1.0 { words.bold() } else { words.muted() };
        styled(first, phase < HALFWAY) + ", ".muted() + styled(second, phase >= HALFWAY)
    }

    /// The two turns as formulas, with the latest figures where they can be read.
    fn arithmetic(&self) -> Vec<Line> {
        let latest = self.trails[0].latest().filter(|_| self.camera.motion != Motion::Fast).map(|(_, to)| to);
        let (x, y) = (latest.filter(|_| self.camera.phase() >= HALFWAY).map(|[x, _]| x), latest.map(|[_, y]| y));
        let (sign, turns) = match self.is_em {
            true => (" = ", [("E-step", "y² ← E[y² | x]", y.map(|y| y * y)), ("M-step", "x ← 4/(1+y²)", x)]),
            false => (": ", [("draw", "y ~ f(y | x)", y), ("draw", "x ~ f(x | y)", x)]),
        };
        let line = |(verb, rule, value): (&str, &str, Option<f64>)| {
            let value = value.map(|value| sign.muted() + number::fixed_or_small(value, 4).bold()).unwrap_or_default();
            (verb.bold() + "  " + rule.muted() + value.clone()).or(rule.muted() + value).or(rule.muted())
        };
        turns.map(line).into()
    }

    /// Balls at these places, the first of which is the user's.
    fn climbers(&self, places: &[Xy], radius: f64) -> [Mark<'a>; 2] {
        let balls = |places: &[Xy], tone| Layer::Discs(places.iter().map(|&at| (at, radius)).collect(), tone);
        let (own, others) = places.split_at(1);
        [balls(others, self.tone).means("EM from other starts"), balls(own, Tone::Ink).means("now, from your start")]
    }

    /// The climbers on the log of the marginal, with the parabola that the latest move of x was made on.
    fn hills(&self, ball: f64) -> Plot<'a> {
        let phase = self.camera.phase();
        let solid = |height: &dyn Fn(f64) -> f64, tone, fill| {
            let under = PLANE.x.points(241).map(|x| (x, Interval::new(HEIGHTS.lower, height(x).max(HEIGHTS.lower))));
            Layer::Band(under.collect(), tone, fill)
        };
        let latest = self.trails[0].latest().filter(|_| self.camera.motion != Motion::Fast);
        let parabola = latest.map(|(from, [_, y])| {
            let height = |x| if self.is_em { Iteration::at(from).bound(x) } else { Bell::given(y).log_density(x) };
            // Gibbs's parabola rises above the hill, so it is thin enough to see the hill through.
            let (fill, meaning) = match self.is_em {
                true => (Fill::Soft, "a parabola under the hill: EM moves to its top"),
                false => (Fill::Wash, "the parabola log f(x | y): Gibbs draws x from it"),
            };
            solid(&height, self.tone, fill).means(meaning)
        });
        // Climbers that meet stand on one another, so that they can still be counted.
        let xs: Vec<_> = self.trails.iter().map(|trail| trail.x(phase)).collect();
        let place = |(index, &x): (usize, &f64)| {
            let below = xs[..index].iter().filter(|other| (x - **other).abs() < 0.5).count();
            [x, log_density(x) + 0.25 + 0.8 * below as f64]
        };
        let places: Vec<_> = xs.iter().enumerate().map(place).collect();
        let past = self.trails[0].past(phase).iter().map(|&[x, _]| ([x, log_density(x) + 0.1], 0.7));
        let peak = |x| Layer::Marker([x, HEIGHTS.at(0.02)], Glyph::Diamond, Tone::Truth).means("the exact x of a peak");
        Plot::new(Axis::new("x", PLANE.x), Axis::new("log f", HEIGHTS))
            .with(solid(&log_density, Tone::Faint, Fill::Soft).means("the density of x: a hill with two peaks"))
            .with_all(parabola)
            .with(Layer::Discs(past.collect(), self.tone).means("earlier places, from your start"))
            .with_all(EXACT.peaks.map(peak))
            .with_all(self.climbers(&places, ball))
    }

    /// The trails as staircases on the joint density: up or down to a y, and then across to an x.
    fn plane(&self, ball: f64) -> Plot<'a> {
        let (phase, scene) = (self.camera.phase(), self.scene);
        let corners = |trail: &Trail| {
            // A start has no y, so it stands on the floor.
            let grounded = |&[x, y]: &Xy| [x, if y.is_nan() { PLANE.y.at(0.02) } else { y }];
            let mut points: Vec<Xy> = trail.past(phase).iter().map(grounded).collect();
            if let Some((_, [_, y])) = trail.latest().filter(|_| phase < 1.0) {
                let rise = Interval::new(points[points.len() - 1][1], y);
                points.push([trail.x(phase), rise.at((phase / HALFWAY).min(1.0))]);
            }
            // Once there are stairs to see, the long rise from the floor would only distract.
            if let [start, next, _, ..] = &mut points[..] {
                start[1] = next[1];
            }
            points
        };
        let trails: Vec<_> = self.trails.iter().map(corners).collect();
        let ends: Vec<_> = trails.iter().filter_map(|corners| corners.last().copied()).collect();
        // What Gibbs leaves behind is its answer: draws in proportion to the mass.
        let draws = move |raster| pair::count_on(raster, scene.wanderings());
        let draws = (!self.is_em && scene.steps() > 2 * TRAIL).then(|| pair::cloud(draws, self.tone));
        let stairs = draws.is_none().then(|| {
            let turns = trails.iter().flat_map(|corners| corners.array_windows());
            let treads = turns.flat_map(|&[from, to]| [[from, [from[0], to[1]]], [[from[0], to[1]], to]]);
            Layer::Discs(treads.flat_map(heavy_line).collect(), self.tone)
                .means("the turns: up or down to a y, then across to an x")
        });
        Plot::map(PLANE)
            .with_all(pair::density(&scene.joint, PLANE))
            .with_all(draws.or(stairs))
            .with_all(self.climbers(&ends, ball))
    }

    /// The height after each of the latest iterations from the user's start.
    fn heights(&self) -> Plot<'a> {
        let (time, floor) = (plots::latest_steps(self.scene.steps(), TRAIL), -3.0);
        let heights: Vec<_> = self.trails[0].past(self.camera.phase()).iter().map(|&[x, _]| log_density(x)).collect();
        let columns = |is_down: bool, tone| {
            let has_fallen = |age: usize| age > 0 && heights[age] < heights[age - 1] - 1e-12;
            let column = |age: usize| Window {
                x: Interval::around(time.lower + age as f64, 0.5),
                y: Interval::new(floor, heights[age].max(floor)),
            };
            Layer::Boxes(
                (0..heights.len()).filter(|&age| has_fallen(age) == is_down).map(column).collect(),
                tone,
                Fill::Soft,
            )
        };
        let time = Axis::new("", Interval::new(time.lower - 0.5, time.upper + 0.5)).ticks(Ticks::Whole);
        Plot::new(time, Axis::new("log f", Interval::new(floor, -0.3)))
            .with(columns(false, self.tone).means("the height after an iteration"))
            .with(columns(true, Tone::Muted).means("the height after a step down"))
    }

    /// What the method has found of the density: EM some points, and Gibbs its shape.
    fn mass(&self) -> Plot<'a> {
        let curve: Vec<_> = RANGE.points(241).map(|x| [x, density(x)]).collect();
        if !self.is_em {
            return plots::marginal(&self.scene.gibbs, 0, &curve);
        }
        let post = |trail: &Trail| {
            let x = trail.x(self.camera.phase());
            Window { x: Interval::around(x, 0.15), y: Interval::new(0.0, density(x)) }
        };
        let posts = Layer::Boxes(self.trails.iter().map(post).collect(), self.tone, Fill::Soft);
        plots::histogram(Axis::new("x", RANGE), &[], &curve, self.tone)
            .with(posts.means("where EM is, from each start"))
    }

    /// The estimate beside its exact answer, on the axis of the density above it.
    fn answer(&self) -> Slot<'a> {
        let (name, estimate) = match self.is_em {
            true => ("peak", self.scene.climbs[0].estimate(self.scene.steps())),
            false => ("mean", self.scene.gibbs.estimates()[0].clone()),
        };
        let exact = estimate.truth.into_iter().flat_map(|x| {
            let words = Layer::Label([x, 1.0], format!("exact {name}"), Tone::Truth, Anchor::Start);
            [Layer::Marker([x, 1.0], Glyph::Diamond, Tone::Truth).means("the exact answer"), words.into()]
        });
        let marks = plots::intervals::marks(&estimate, 0.0, self.tone, RANGE).into_iter().chain(exact);
        Plot::new(Axis::hidden(RANGE), Axis::rows(["", ""])).with_all(marks).slot().exactly(2).part(Part::Estimates)
    }
}

/// Discs that merge into a line between two points. A line of dots would vanish on a projector.
fn heavy_line([from, to]: [Xy; 2]) -> impl Iterator<Item = (Xy, f64)> {
    let (room, spacing) = (PLANE.padded(0.1), 0.04);
    let [x, y] = [0, 1].map(|axis| {
        let [from, to] = [from, to].map(|at| at[axis].max(room.side(axis).lower).min(room.side(axis).upper));
        Interval::new(from, to)
    });
    let count = ((x.width().abs() + y.width().abs()) / spacing) as usize + 2;
    x.points(count).zip(y.points(count)).map(|(x, y)| ([x, y], 0.69))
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
