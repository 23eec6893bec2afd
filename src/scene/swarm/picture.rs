//! The swarms over the target, and their distances from it.

use super::{Course, Swarm, lane::SwarmLane};
use crate::{
    chains::pictures,
    geometry::Grid,
    math::{ln, pow},
    scene::prelude::*,
};

#[derive(Clone, Copy, PartialEq)]
pub enum Sight {
    Clouds,
    Marginals,
    Gaps,
    Distance,
}

pub fn draw(swarm: &Swarm, sight: Sight, camera: Camera) -> Panel<'_> {
    let (course, lanes) = (&*swarm.course, &swarm.lanes);
    // A lane on its own has room for its distance beside its map.
    let is_beside = matches!(sight, Sight::Clouds | Sight::Gaps) && (camera.solo || lanes.len() == 1);
    let panels = camera.lanes(lanes.len(), |index| {
        let (lane, tone) = (&lanes[index], Tone::Lane(index));
        let marginals = || {
            let marginal = |axis| pictures::marginal(&lane.present().monitor, &course.plan.target, axis);
            Panel::rows([0, 1].map(|axis| marginal(axis).slot().at_least(4)))
        };
        let plots = match sight {
            Sight::Clouds => Some(cloud(course, lane, tone, camera).into()),
            Sight::Marginals => Some(marginals()),
            Sight::Gaps => Some(gaps(course, lane, tone).into()),
            Sight::Distance => None,
        };
        let plots = plots.map(|plots| {
            if !is_beside {
                return plots;
            }
            let distances = distances(swarm, camera).slot().at_least(8).priority(Priority::High);
            Panel::columns([plots.slot(), Panel::rows([marginals().slot().at_least(10), distances]).slot()])
        });
        let trouble = trouble::row(&lane.spec, &lane.troubles(), lanes.iter().map(SwarmLane::troubles));
        let plots = plots.map(|plots| plots.slot().at_least(8).priority(Priority::High));
        let body = trouble.into_iter().chain(plots).chain(findings(course, lane));
        (lane.spec.to_string(), headline(lane), Panel::rows(body))
    });
    let (panels, distances) = (panels.slot().priority(Priority::Essential), distances(swarm, camera).slot());
    let footer =
        Panel::Ends(words::exact(&course.plan.target, course.plan.problem.estimated()), legend(course, sight)).slot();
    match sight {
        _ if is_beside => Panel::rows([panels, footer]),
        Sight::Distance => {
            let rows = 2
                + course.plan.problem.quantities.len()
                + usize::from(lanes.iter().any(|it| !it.troubles().is_empty()));
            Panel::rows([panels.exactly(rows as u16), distances.priority(Priority::High), footer])
        }
        Sight::Marginals => Panel::rows([panels.at_least(14).weight(3), distances.at_least(9).weight(1), footer]),
        _ => Panel::rows([panels.at_least(10).weight(3), Slot::gap(), distances.at_least(7).weight(2), footer]),
    }
}

fn headline(lane: &SwarmLane) -> Line {
    lane.present().census.distance.map_or_else(Line::default, |distance| {
        let digits = number::fixed(distance, 3).bold();
        ("distance ".muted() + digits.clone()).or("TV ".muted() + digits.clone()).or(digits)
    })
}

/// Whether the floor has been reached, and then the estimates.
fn findings<'a>(course: &Course, lane: &SwarmLane) -> [Slot<'a>; 2] {
    let verdict = match (lane.settled_at(), &course.yardstick) {
        (Some(step), _) => {
            let step = format!("t = {}", number::count(step)).bold();
            ("✓ at the floor by ".tone(Tone::Accept) + step.clone()).or("✓ floor by ".tone(Tone::Accept) + step)
        }
        (None, Ok(_)) => "not yet spread as f is".muted().or("not yet f".muted()),
        (None, Err(_)) => "no exact f to measure against".muted().or("no exact f".muted()),
    };
    let named = course.plan.problem.quantities.iter().zip(lane.estimates());
    // The chains are independent, so an ESS would only repeat their number.
    let rows =
        named.map(|(quantity, estimate)| readout::mean(&quantity.name, &Estimate { ess: None, ..estimate.clone() }));
    [Panel::line(verdict).slot(), Panel::Lines(rows.collect()).slot().at_least(2).priority(Priority::Low)]
}

fn start<'a>(course: &Course) -> Layer<'a> {
    Layer::Marker(course.start, Glyph::Ring, Tone::Ink)
}

/// Every chain now, on one scale for all lanes and steps, and the latest moves of one of them.
fn cloud<'a>(course: &'a Course, lane: &'a SwarmLane, tone: Tone, camera: Camera) -> Plot<'a> {
    let counts = move |raster| lane.present().monitor.plane().map(|all| all.on(raster)).unwrap_or_default();
    let cloud = match &course.yardstick {
        Ok(yardstick) => {
            // The cloud is full at the density that a typical draw from f enjoys.
            let peak = yardstick.masses.iter().map(|mass| mass * mass).sum::<f64>() / yardstick.raster.cell_area();
            let thickness = move |raster: Raster| {
                let full = (peak * raster.cell_area() * course.chains as f64).max(1.0) as f32;
                counts(raster).into_iter().map(|count| (count / full).sqrt().min(1.0)).collect()
            };
            Layer::Cloud(Field::new(thickness), tone).into()
        }
        Err(_) => pair::cloud(counts, tone),
    };
    let trail = [
        Layer::Path(lane.trail.iter().copied().collect(), Tone::Ink, Stroke::Solid),
        Layer::Marker(lane.trail.back().copied().unwrap_or(course.start), Glyph::Disc, Tone::Ink),
    ]
    .map(Mark::from);
    let is_followed = camera.is_slow() || camera.motion != Motion::Fast && lane.steps < lane.trail.len() as u64;
    Plot::map(course.plan.problem.window)
        .with_all(pair::density(&course.plan.target, course.plan.problem.window))
        .with(cloud)
        .with(start(course))
        .with_all(trail.into_iter().filter(|_| is_followed))
}

/// The terms of the distance: dots where there are too many chains, and shade where there are too few.
fn gaps<'a>(course: &Course, lane: &SwarmLane, tone: Tone) -> Plot<'a> {
    let layers = course.yardstick.iter().flat_map(|yardstick| {
        let full = yardstick.masses.iter().copied().fold(f64::MIN_POSITIVE, f64::max);
        let side = |sign: f64| {
            let values = lane.present().excesses.iter().map(|excess| (sign * excess / full).clamp(0.0, 1.0).sqrt());
            let grid = Grid { raster: yardstick.raster, values: values.map(|value| value as f32).collect() };
            Field::new(move |raster| grid.resample(raster))
        };
        [Layer::Shade(side(-1.0), Tone::Muted), Layer::Cloud(side(1.0), tone)]
    });
    Plot::map(course.plan.problem.window).with_all(layers).with(start(course))
}

/// Each lane's distance against time, both on logarithmic scales.
fn distances<'a>(Swarm { course, lanes }: &Swarm, camera: Camera) -> Panel<'a> {
    let yardstick = match &course.yardstick {
        Ok(yardstick) => yardstick,
        Err(reason) => return Panel::paragraph(format!("There is no distance from f: {reason}.").tone(Tone::Warn)),
    };
    let time = plots::log_time_axis("t", 1.0, lanes[0].steps);
    let ticks = [0.001, 0.01, 0.1, 1.0].map(|distance| (distance, number::plain(distance)));
    let range = Interval::new((0.55 * yardstick.floor).min(0.09), 1.15);
    let chains = number::count(course.chains as u64);
    let floor = "┈ floor ".tone(Tone::Truth) + number::significant(yardstick.floor, 2).tone(Tone::Truth).bold();
    let title = |name: &str| format!("{name}   ").muted() + floor.clone();
    let title = (title("total-variation distance from f") + format!(", for {chains} exact draws").muted())
        .or(title("total-variation distance from f"))
        .or(title("distance from f"));
    let mut plot = Plot::new(time, Axis::log("", range).ticks(Ticks::Named(ticks.into()))).titled(title);
    let mut tips: Vec<f64> = Vec::new();
    for (index, lane) in lanes.iter().enumerate().filter(|(index, _)| !camera.solo || *index == camera.focus) {
        let (tone, now) = (Tone::Lane(index), &lane.present().census);
        let censuses = lane.censuses.iter().chain([now]).filter(|census| census.step > 0);
        let path: Vec<_> = censuses.filter_map(|census| Some([census.step as f64, census.distance?])).collect();
        // A name follows its curve's tip if there is room. Curves all end on the floor, so there each stays behind.
        let resting = pow(yardstick.floor, 0.9 - 0.6 * (index + 1) as f64 / lanes.len() as f64);
        let name = match lane.settled_at() {
            Some(_) => path.iter().find(|point| point[1] <= resting),
            None => path.last().filter(|tip| tips.iter().all(|other| ln(other / tip[1]).abs() > 0.6)),
        };
        tips.extend(name.map(|at| at[1]));
        let name = name.map(|at| Layer::Label(*at, lane.spec.name().to_owned(), tone, Anchor::Start));
        let burn_in = lane.burn_in as f64;
        let burn_in = [Layer::Upright(burn_in, tone), Layer::Label([burn_in, 0.8], "N₀".into(), tone, Anchor::End)];
        plot = plot
            .with_all(burn_in.into_iter().filter(|_| lane.burn_in > 0))
            .with(Layer::Path(path, tone, Stroke::Solid))
            .with_all(name);
    }
    plot.with(Layer::Level(yardstick.floor, Tone::Truth)).into()
}

fn legend(course: &Course, sight: Sight) -> Line {
    let chains = format!("{} chains", number::count(course.chains as u64)).bold();
    let marks = match sight {
        Sight::Clouds => " from ○",
        Sight::Marginals => ": bars; f: line",
        Sight::Gaps => return "dots: too many chains; grey: too few".muted().or("dots: excess; grey: lack".muted()),
        Sight::Distance => " in each lane",
    };
    (chains.clone() + marks.muted()).or(chains)
}
