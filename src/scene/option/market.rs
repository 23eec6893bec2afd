//! The fan of paths, where they end, and what they pay.

use super::{Draw, Pricing, lane::Method};
use crate::{
    model::option::{Contract, Outcome, Payoff},
    scene::prelude::*,
};

/// The paths of the fan, and the most points of each. A small screen has fewer, or they merge into a blot.
const FAN: [usize; 2] = [20, 260];
const SMALL_FAN: [usize; 2] = [7, 42];
/// The most steps that are taken again for each picture.
const FAN_STEPS: usize = 8000;
/// The most steps of a path that there is room to name.
const FEW_STEPS: usize = 4;

fn verdict(contract: &Contract, level: f64) -> Tone {
    if contract.pays(level) > 0.0 { Tone::Accept } else { Tone::Muted }
}

/// Three plots on one axis of prices: the paths, where they end, and what is paid there.
pub fn plots(scene: &Pricing, camera: Camera) -> Panel<'_> {
    let (contract, prices) = (&scene.contract, scene.levels.range());
    let has_ended = camera.motion != Motion::Fast && drawn_share(camera) == 1.0;
    let latest = scene.recent.back().filter(|_| has_ended).map(|draw| draw.own.level);
    let newest = |at| Layer::Marker(at, Glyph::Disc, Tone::Ink).means("where the newest path ended");

    let merged = if scene.paths < 300 {
        6
    } else if scene.paths < 5000 {
        3
    } else {
        1
    };
    let heights = scene.levels.densities(prices, 120 / merged);
    let density = contract.exact_density();
    let curve = density.map(|density| prices.centres(120).map(|level| [density(level), level]).collect::<Vec<Xy>>());
    let peak = curve.as_ref().map_or_else(
        || heights.iter().copied().fold(0.0, f64::max),
        |curve| 1.25 * curve.iter().map(|point| point[0]).fold(0.0, f64::max),
    );
    let bars =
        prices.centres(heights.len()).zip(&heights).filter(|(_, height)| **height > 0.0).map(|(level, &height)| {
            let y = Interval::around(level, 0.5 * prices.width() / heights.len() as f64);
            let tone = verdict(contract, level);
            Layer::Boxes(vec![Window { x: Interval::new(0.0, height), y }], tone, Fill::Soft)
                .means(if tone == Tone::Accept { "paths that ended here, and paid" } else { "paths that paid nothing" })
        });
    let unlabelled = Axis::new("", Interval::new(0.0, peak)).ticks(Ticks::Named(Vec::new()));
    let title = if contract.payoff == Payoff::Asian { "means" } else { "ends" };
    let ends = Plot::new(unlabelled, Axis::hidden(prices))
        .titled(title.muted())
        .with_all(bars)
        .with_all(curve.map(|curve| Layer::Path(curve, Tone::Truth, Stroke::Solid).means("their exact density")))
        .with_all(latest.map(|level| newest([0.02 * peak, level])));

    let most = contract.pays(prices.lower).max(contract.pays(prices.upper));
    let paying = if contract.payoff == Payoff::Put { prices.lower } else { prices.upper };
    let beyond = |level: f64| Interval::new(level.min(paying), level.max(paying));
    let wedge = vec![(0.0, beyond(contract.strike)), (most, beyond(paying))];
    let payoff = Plot::new(Axis::new("", Interval::new(0.0, most)), Axis::hidden(prices))
        .titled("payoff".muted())
        .with(Layer::Band(wedge, Tone::Accept, Fill::Soft).means("what a path that ends at this height pays"))
        .with_all(latest.map(|level| newest([contract.pays(level), level])));

    let years = Interval::new(0.0, contract.maturity);
    let paths = |size| -> Panel {
        let zone = Layer::Boxes(vec![Window { x: years, y: beyond(contract.strike) }], Tone::Accept, Fill::Wash);
        let ticks = Ticks::Named(vec![(0.0, "now".into()), (years.upper, number::plain(years.upper))]);
        let steps = if contract.periods <= FEW_STEPS { contract.periods } else { 0 };
        let steps = (0..steps).flat_map(|step| {
            let [start, middle] = [0.0, 0.5].map(|share| years.at((step as f64 + share) / steps as f64));
            let name = Layer::Label([middle, prices.lower], format!("step {}", step + 1), Tone::Ink, Anchor::Middle);
            [Layer::Upright(start, Tone::Muted).means("the start of a step"), name.into()]
        });
        let corner = [0.0, prices.at(if contract.payoff == Payoff::Put { 0.05 } else { 0.95 })];
        Plot::new(Axis::new("years", years).ticks(ticks), Axis::new("S", prices))
            .titled("paths".muted())
            .with(zone.means("past the strike, where the option pays"))
            .with_all(steps)
            .with_all(fan(scene, camera, size))
            .with(Layer::Label(corner, "past the strike".into(), Tone::Accept, Anchor::Start))
            .into()
    };
    let paths = paths(FAN).or_below(60, 20, paths(SMALL_FAN));
    Panel::columns([
        paths.slot().at_least(24).weight(7).priority(Priority::High).part(Part::Traces),
        ends.slot().at_least(14).weight(2).part(Part::Histogram),
        payoff.slot().at_least(13).weight(1).priority(Priority::Low).part(Part::Curve),
    ])
}

/// How much of the latest path has been drawn.
fn drawn_share(camera: Camera) -> f64 {
    (camera.phase() / 0.75).min(1.0)
}

/// The latest paths, the newest loudest.
fn fan<'a>(scene: &Pricing, camera: Camera, [paths, points]: [usize; 2]) -> Vec<Mark<'a>> {
    let contract = &scene.contract;
    let count = (FAN_STEPS / contract.periods).clamp(2, paths).min(scene.recent.len());
    let draws = scene.recent.iter().skip(scene.recent.len() - count).zip(scene.paths - count as u64..);
    let line = |path: u64, side: usize| -> Vec<Xy> {
        let prices = contract.mirrored_paths(scene.stream.child(path));
        let periods = (0..contract.periods).step_by(contract.periods.div_ceil(points)).chain([contract.periods]);
        periods
            .map(|period| [contract.maturity * period as f64 / contract.periods as f64, prices[period][side]])
            .collect()
    };
    // The antithetic lane takes a path's mirror image at the step after.
    let mirrored = draws.clone().filter(|(draw, path)| draw.mirror.is_some() && path + 1 < scene.paths).last();
    let mirrored = mirrored.filter(|_| camera.motion != Motion::Fast);
    // Only a few lines can be heavy and still be told apart: the pair, or else the newest and the last that paid.
    let heavy = if mirrored.is_some() { Stroke::Solid } else { Stroke::Bold };
    let paid = draws.clone().filter(|(draw, _)| contract.pays(draw.own.level) > 0.0).last().map(|(_, path)| path);
    let layer = |(draw, path): (&Draw, u64)| {
        let mut points = line(path, 0);
        if path + 1 == scene.paths && camera.motion != Motion::Fast {
            points.truncate(1 + (drawn_share(camera) * points.len() as f64) as usize);
            Layer::Path(points, Tone::Ink, heavy).means("the newest path")
        } else if contract.pays(draw.own.level) > 0.0 {
            let stroke = if paid == Some(path) { heavy } else { Stroke::Solid };
            Layer::Path(points, Tone::Accept, stroke).means("a path that pays")
        } else {
            Layer::Path(points, Tone::Muted, Stroke::Soft).means("a path that pays nothing")
        }
    };
    let pair = mirrored.into_iter().flat_map(|(_, path)| {
        [0, 1].map(|side| {
            Layer::Path(line(path, side), Method::Antithetic.tone(), Stroke::Bold).means("a path and its mirror image")
        })
    });
    draws.map(layer).chain(pair).collect()
}

/// From the latest path's end to its worth.
pub fn arithmetic(scene: &Pricing, camera: Camera) -> Line {
    let contract = &scene.contract;
    let name = if contract.payoff == Payoff::Asian { "mean S" } else { "S(T)" };
    let latest = scene.recent.back().filter(|_| camera.motion != Motion::Fast && drawn_share(camera) == 1.0);
    let Some(Outcome { level, value, .. }) = latest.map(|draw| draw.own) else {
        let gain = if contract.payoff == Payoff::Put { format!("K − {name}") } else { format!("{name} − K") };
        return format!("price = exp(−rT) × the mean of max({gain}, 0)").muted().into();
    };
    let figure = |value: f64| number::significant(value, 4).bold();
    let brief = format!("{name} = ").muted() + figure(level) + " pays ".muted() + figure(contract.pays(level));
    let worth = format!(", worth {} × that = ", number::significant(contract.discount(), 3)).muted()
        + figure(value)
        + " today".muted();
    (Phrase::from("● ") + brief.clone() + if value > 0.0 { worth } else { Phrase::default() }).or(brief)
}
