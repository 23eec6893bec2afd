//! The views, and each lane's price.

use super::{
    Pricing,
    ladder::Rung,
    lane::{Lane, Method},
    market,
};
use crate::{
    model::option::{Dynamics, NoPrice, Outcome, Payoff},
    scene::prelude::*,
    stats::Z_95,
};

#[derive(Clone, Copy, PartialEq)]
pub enum Sight {
    Paths,
    Price,
    Why,
    Bias,
}

pub fn draw(scene: &Pricing, sight: Sight, camera: Camera) -> Panel<'_> {
    let estimates: Vec<Estimate> = scene.lanes.iter().map(|lane| scene.estimate(lane)).collect();
    let lanes = |with_plots: bool| {
        let lanes = camera.lanes(scene.lanes.len(), |index| {
            let (lane, tone) = (&scene.lanes[index], Tone::Lane(index));
            let plot = with_plots.then(|| match sight {
                Sight::Why => averaged(scene, lane, tone),
                _ => closing(scene, lane, &estimates, tone),
            });
            let price = Panel::line(readout::estimate("price", &estimates[index])).slot().priority(Priority::Essential);
            let body = Panel::rows(plot.map(|plot| plot.slot().at_least(3)).into_iter().chain([price]));
            (lane.name(), headline(scene, lane), body)
        });
        lanes.slot().at_least(2).priority(Priority::Essential)
    };
    let market_over = |lanes| {
        Panel::rows([
            market::plots(scene, camera).slot().at_least(7).weight(2).priority(Priority::High),
            Panel::line(market::arithmetic(scene, camera)).slot(),
            Slot::gap(),
            lanes,
        ])
    };
    let mut slots = match sight {
        Sight::Paths => {
            // On a short screen the running estimates would be slivers, and would flatten the fan.
            let [tall, short] = [lanes(true).weight(1), lanes(false).exactly(2)].map(market_over);
            vec![tall.or_below(0, 26, short).slot().at_least(2).weight(1).priority(Priority::Essential)]
        }
        Sight::Price | Sight::Why => vec![lanes(true).weight(1)],
        Sight::Bias => {
            vec![bias(scene, &estimates[camera.focus], Tone::Lane(camera.focus)).slot(), lanes(false).exactly(2)]
        }
    };
    slots.push(Panel::Ends(exact(scene), remark(scene, sight)).slot().priority(Priority::High));
    Panel::rows(slots)
}

/// A lane's estimate and interval, step by step.
fn closing<'a>(scene: &Pricing, lane: &Lane, estimates: &[Estimate], tone: Tone) -> Plot<'a> {
    let contract = &scene.contract;
    let otherwise = Interval::around(
        scene.truth.ok().or(estimates[0].value).unwrap_or(0.0),
        contract.spot * contract.spread() / 2.0,
    );
    let mut band = lane.history.clone();
    band.extend(lane.interval().map(|interval| (scene.paths as f64, interval)));
    let axes = [plots::time_axis("paths", scene.paths), Axis::new("", plots::range_around(estimates, otherwise))];
    plots::closing(axes, band, scene.truth.ok(), tone)
}

/// The values that a lane averages, against where their paths ended.
fn averaged<'a>(scene: &Pricing, lane: &Lane, tone: Tone) -> Plot<'a> {
    let (contract, prices) = (&scene.contract, scene.levels.range());
    let points = scene.recent.iter().filter_map(|draw| {
        let Outcome { level, value, control } = draw.own;
        let value = match lane.method {
            Method::Plain => value,
            Method::Antithetic => 0.5 * (value + draw.mirror?.value),
            Method::Control => value - lane.fit.slope() * (control - scene.control_mean),
        };
        Some(([level, value], 0.9))
    });
    let title: Line = match lane.method {
        Method::Plain => "the discounted payoff".muted().into(),
        Method::Antithetic => "its mean with the mirror path's".muted().or("mean with the mirror's".muted()),
        Method::Control => {
            format!("corrected by {}", scene.control_name()).muted().or("corrected by the control".muted())
        }
    };
    let spread = lane.fit.variance().map(|variance| Interval::around(lane.fit.mean(), variance.sqrt()));
    let most = contract.discount() * contract.pays(prices.lower).max(contract.pays(prices.upper));
    let name = if contract.payoff == Payoff::Asian { "mean S" } else { "S(T)" };
    Plot::new(Axis::new(name, prices), Axis::new("", Interval::new(-0.08 * most, 0.7 * most)))
        .titled(title)
        .with_all(spread.map(|y| Layer::Boxes(vec![Window { x: prices, y }], tone, Fill::Wash)))
        .with(Layer::Discs(points.collect(), tone))
        .with_all(scene.truth.ok().map(|truth| Layer::Level(truth, Tone::Truth)))
}

/// The price by paths of ever more periods, each with its 95% interval.
fn bias<'a>(scene: &Pricing, own: &Estimate, tone: Tone) -> Plot<'a> {
    let coarse = scene.ladders[0].0.iter().filter(|rung| rung.fit.count() >= 30.0).filter_map(
        |Rung { contract, fit, .. }| {
            Some((contract.periods, Interval::around(fit.mean(), Z_95 * fit.standard_error()?), Glyph::Ring, Tone::Ink))
        },
    );
    let own = own.interval().map(|interval| (scene.contract.periods, interval, Glyph::Disc, tone));
    let bars: Vec<_> = coarse.chain(own).collect();
    let values = bars.iter().flat_map(|(_, interval, ..)| [interval.lower, interval.upper]).chain(scene.truth);
    let range = Interval::spanning(values).unwrap_or(Interval::new(0.0, 1.0)).padded(0.1);
    let mut periods = super::ladder::PERIODS.to_vec();
    periods.extend(Some(scene.contract.periods).filter(|&own| own > 100));
    let axis = Axis::log("periods", Interval::new(0.8, 1.3 * scene.contract.periods.max(64) as f64))
        .ticks(Ticks::Named(periods.into_iter().map(|count| (count as f64, count.to_string())).collect()));
    let lesson = match (scene.contract.payoff, scene.contract.dynamics) {
        (Payoff::Asian, _) => "more periods average more prices: a different option",
        (_, Dynamics::Gbm { .. }) => "these steps are exact, so their length does not matter",
        (_, Dynamics::Heston(_)) => "long steps are biased, however many paths are drawn",
    };
    let mut centres: Vec<_> = bars.iter().map(|(periods, interval, ..)| [*periods as f64, interval.centre()]).collect();
    centres.sort_by(|a, b| a[0].total_cmp(&b[0]));
    let marks = bars.into_iter().flat_map(|(periods, interval, glyph, tone)| {
        let at = |price| [periods as f64, price];
        [
            Layer::Path(vec![at(interval.lower), at(interval.upper)], tone, Stroke::Solid),
            Layer::Marker(at(interval.centre()), glyph, tone),
        ]
    });
    Plot::new(axis, Axis::new("price", range))
        .titled(lesson)
        .with(Layer::Path(centres, tone, Stroke::Soft))
        .with_all(scene.truth.ok().map(|truth| Layer::Level(truth, Tone::Truth)))
        .with_all(marks)
}

fn headline(scene: &Pricing, lane: &Lane) -> Line {
    match scene.saving(lane) {
        Some(saving) if lane.method != Method::Plain && scene.paths >= 20 => {
            let saving = format!("{}×", number::compact(saving)).bold();
            (saving.clone() + " less variance".muted()).or(saving.clone() + " better".muted()).or(saving)
        }
        _ => Line::default(),
    }
}

fn exact(scene: &Pricing) -> Line {
    let source = if matches!(scene.contract.dynamics, Dynamics::Gbm { .. }) { "Black–Scholes" } else { "Heston" };
    match scene.truth {
        Ok(truth) => (format!("▸ exact, by {source}: ").tone(Tone::Truth)
            + number::fixed_or_small(truth, 4).tone(Tone::Truth).bold())
        .into(),
        Err(NoPrice::Below(bound)) => format!("▸ exact: below {}", number::plain(bound)).tone(Tone::Truth).into(),
        Err(reason) => reason.to_string().tone(Tone::Warn).or("no closed form".tone(Tone::Warn)),
    }
}

fn remark(scene: &Pricing, sight: Sight) -> Line {
    match (scene.contract.dynamics, sight) {
        (Dynamics::Heston(_), _) => "⚠ intervals leave out the bias of the time steps"
            .tone(Tone::Warn)
            .or("⚠ ± leaves out the steps' bias".tone(Tone::Warn)),
        (_, Sight::Why) => "price: the dots' mean height; band: ± their deviation"
            .muted()
            .or("band: mean ± deviation of the dots".muted()),
        (_, Sight::Bias) => "○ side runs  ● this run".muted().into(),
        (_, Sight::Paths) => "± 95% interval".muted().into(),
        _ => "the estimate so far, in its 95% interval".muted().or("± 95% interval".muted()),
    }
}
