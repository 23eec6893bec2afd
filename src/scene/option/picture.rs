//! The views, and each lane's price.

use super::{
    Pricing,
    ladder::Rung,
    lane::{Lane, Method},
    market,
};
use crate::{
    model::option::{Dynamics, NoPrice, Outcome, Payoff},
    plots::{Bar, intervals::span},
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
    let has_numbers = camera.shows(Part::Numbers);
    let shown = || {
        scene
            .lanes
            .iter()
            .zip(&estimates)
            .enumerate()
            .filter(|(index, _)| !camera.solo || *index == camera.focus)
            .map(|(_, it)| it)
    };
    let name = |lane: &Lane| lane.name().tone(lane.method.tone()).bold();
    let lanes = |plot: &dyn Fn(&Lane) -> Plot<'static>| {
        let lanes = camera.lanes_in(scene.lanes.iter().map(|lane| lane.method.tone()), |index| {
            let lane = &scene.lanes[index];
            (lane.name(), Line::default(), Panel::rows([plot(lane).slot().at_least(3)]))
        });
        lanes.slot().at_least(5).weight(4).priority(Priority::High).part(Part::Curve)
    };
    let intervals = || {
        let rows = shown().map(|(lane, estimate)| (name(lane), estimate, lane.method.tone()));
        let plot = plots::intervals(rows, Axis::new("price", span(&estimates)), true);
        plot.slot().exactly(shown().count() as u16 + 2).part(Part::Estimates)
    };
    let worth = || {
        let saving = |lane| scene.saving(lane).filter(|_| scene.paths >= 20);
        let bars = shown().map(|(lane, _)| Bar {
            name: name(lane),
            tone: lane.method.tone(),
            length: saving(lane).unwrap_or(0.0),
            figure: saving(lane).map_or_else(String::new, number::compact),
        });
        let full = scene.lanes.iter().filter_map(saving).fold(1.0, f64::max);
        let bars = plots::bars(bars, full, 7, "how many plain paths one path is worth")
            .titled("one path is worth this many plain ones".muted());
        (scene.lanes.len() > 1).then(|| bars.slot().at_least(4).weight(2).at_most(13).part(Part::Worth))
    };
    let mut slots = match sight {
        Sight::Paths => {
            let sum = Panel::line(market::arithmetic(scene, camera)).slot();
            let sum = (has_numbers || camera.is_slow()).then(|| sum.part(Part::Arithmetic));
            let market = market::plots(scene, camera).slot().at_least(7).weight(2).priority(Priority::High);
            let intervals = intervals().priority(if has_numbers { Priority::Spare } else { Priority::Normal });
            [market].into_iter().chain(sum).chain([Slot::gap(), intervals]).collect()
        }
        Sight::Price => {
            let below = worth().unwrap_or_else(intervals);
            vec![lanes(&|lane| closing(scene, lane, &estimates)), Slot::gap(), below]
        }
        Sight::Why => [lanes(&|lane| averaged(scene, lane)), Panel::line("").slot().priority(Priority::Low)]
            .into_iter()
            .chain(worth())
            .collect(),
        Sight::Bias => {
            let tone = scene.lanes[camera.focus].method.tone();
            vec![bias(scene, &estimates[camera.focus], tone).slot().priority(Priority::High).part(Part::Curve)]
        }
    };
    let digits = shown().map(|(lane, estimate)| {
        let saving = scene.saving(lane).filter(|_| lane.method != Method::Plain && scene.paths >= 20);
        let saving = saving.map_or_else(String::new, |saving| format!("  {}× less variance", number::compact(saving)));
        let name = format!("{:11}", lane.name()).tone(lane.method.tone()).bold();
        readout::estimate("price", estimate).0.into_iter().map(|it| name.clone() + it + saving.as_str()).collect()
    });
    slots.push(Panel::Lines(digits.collect()).slot().priority(Priority::Essential).part(Part::Numbers));
    let is_biased = matches!(scene.contract.dynamics, Dynamics::Heston(_));
    let warning =
        if is_biased { "⚠ intervals leave out the steps' bias".tone(Tone::Warn).into() } else { Line::default() };
    // Why an answer is missing belongs to the plain picture.
    let footer = Panel::Ends(exact(scene), warning).slot().priority(Priority::High);
    slots.push(if scene.truth.is_err() { footer } else { footer.part(Part::Numbers) });
    Panel::rows(slots)
}

/// A lane's estimate and interval, step by step.
fn closing<'a>(scene: &Pricing, lane: &Lane, estimates: &[Estimate]) -> Plot<'a> {
    let contract = &scene.contract;
    let otherwise = Interval::around(
        scene.truth.ok().or(estimates[0].value).unwrap_or(0.0),
        contract.spot * contract.spread() / 2.0,
    );
    let mut band = lane.history.clone();
    band.extend(lane.interval().map(|interval| (scene.paths as f64, interval)));
    let axes = [plots::time_axis("paths", scene.paths), Axis::new("", plots::range_around(estimates, otherwise))];
    // The signs stand in the top corner, clear of the band.
    let (estimate, corner) = (scene.estimate(lane), |across| [axes[0].range.at(across), axes[1].range.at(0.97)]);
    let doubt = estimate.value.and(estimate.doubt.as_ref()).map(|_| {
        Layer::Marker(corner(0.88), Glyph::Doubt, Tone::Warn).means("doubt: this run cannot vouch for its interval")
    });
    let miss = (estimate.covers() == Some(false)).then(|| {
        Layer::Marker(corner(0.96), Glyph::Miss, Tone::Miss).means("a miss: the interval leaves out the exact answer")
    });
    let is_biased = matches!(contract.dynamics, Dynamics::Heston(_)) && miss.is_some();
    let gap = estimate.interval().zip(scene.truth.ok()).filter(|_| is_biased).map(|(ends, truth)| {
        let nearest = truth.max(ends.lower).min(ends.upper);
        let y = Interval::new(truth.min(nearest), truth.max(nearest));
        let x = Interval::new(0.9 * scene.paths as f64, scene.paths as f64);
        Layer::Boxes(vec![Window { x, y }], Tone::Truth, Fill::Soft).means("how far it is from the exact price")
    });
    plots::closing(axes, band, scene.truth.ok(), lane.method.tone()).with_all(gap.into_iter().chain(doubt).chain(miss))
}

/// The latest values that a lane averages, in the order drawn, and their spread about its mean.
fn averaged<'a>(scene: &Pricing, lane: &Lane) -> Plot<'a> {
    const DOTS: usize = 90;
    let values = scene.recent.iter().rev().filter_map(|draw| {
        let Outcome { value, control, .. } = draw.own;
        Some(match lane.method {
            Method::Plain => value,
            Method::Antithetic => 0.5 * (value + draw.mirror?.value),
            Method::Control => value - lane.fit.slope() * (control - scene.control_mean),
        })
    });
    let (contract, prices, tone) = (&scene.contract, scene.levels.range(), lane.method.tone());
    let most = contract.discount() * contract.pays(prices.lower).max(contract.pays(prices.upper));
    let (order, range) = (Interval::new(1.0, 0.0), Interval::new(-0.08 * most, 0.7 * most));
    // A value beyond the frame stands at its edge, so that no lane looks steadier than it is.
    let dots = order.centres(DOTS).zip(values).map(|(x, value)| [x, value.max(range.lower).min(range.upper)]);
    let spread = lane.fit.variance().map(|variance| {
        let band = Window { x: Interval::ALL, y: Interval::around(lane.fit.mean(), variance.sqrt()) };
        Layer::Boxes(vec![band], tone, Fill::Wash).means("their mean, give or take a standard deviation")
    });
    let title = match lane.method {
        Method::Plain => "payoffs",
        Method::Antithetic => "means of pairs",
        Method::Control => "corrected payoffs",
    };
    Plot::new(Axis::hidden(Interval::new(0.0, 1.0)), Axis::new("", range))
        .titled(title.muted())
        .with_all(spread)
        .with(Layer::Points(dots.collect(), tone, Fill::Solid).means("one of the latest values that a method averages"))
        .with_all(scene.truth.ok().map(|truth| Layer::Level(truth, Tone::Truth).means("the exact price")))
}

pub fn bias_sentence(scene: &Pricing, _: Camera) -> Option<Phrase> {
    match (scene.contract.payoff, scene.contract.dynamics) {
        (Payoff::Asian, _) => Some("More periods average more prices, which makes a different option.".into()),
        (_, Dynamics::Heston(_)) => Some("Few, long steps give the wrong price, however many paths are drawn.".into()),
        (_, Dynamics::Gbm { .. }) => None,
    }
}

/// The price by paths of ever more periods, each with its 95% interval.
fn bias<'a>(scene: &Pricing, own: &Estimate, tone: Tone) -> Plot<'a> {
    let rungs = scene.ladders[0].0.iter().filter(|rung| rung.fit.count() >= 30.0);
    let coarse = rungs.filter_map(|Rung { contract, fit, .. }| {
        Some((contract.periods as f64, Interval::around(fit.mean(), Z_95 * fit.standard_error()?), Tone::Ink))
    });
    let own_periods = scene.contract.periods;
    let bars: Vec<_> = coarse.chain(own.interval().map(|ends| (own_periods as f64, ends, tone))).collect();
    let values = bars.iter().flat_map(|(_, ends, _)| [ends.lower, ends.upper]).chain(scene.truth);
    let range = Interval::spanning(values).unwrap_or(Interval::new(0.0, 1.0)).padded(0.1);
    let periods = super::ladder::PERIODS.into_iter().step_by(2).chain(Some(own_periods).filter(|&own| own > 100));
    let axis = Axis::log("periods", Interval::new(0.7, 1.5 * own_periods.max(64) as f64))
        .ticks(Ticks::Named(periods.map(|count| (count as f64, count.to_string())).collect()));
    let is_biased = matches!(scene.contract.dynamics, Dynamics::Heston(_));
    let gaps = bars.iter().filter_map(|(periods, ends, _)| {
        let y = Interval::spanning([scene.truth.ok().filter(|_| is_biased)?, ends.centre()])?;
        Some(Window { x: Interval::new(periods / 1.27, periods * 1.27), y })
    });
    let gaps = Layer::Boxes(gaps.collect(), Tone::Truth, Fill::Soft).means("how far it is from the exact price");
    let marks = bars.iter().flat_map(|&(periods, ends, tone)| {
        let (at, whose) = (|price| [periods, price], if tone == Tone::Ink { "a side run" } else { "this run" });
        [
            Layer::Path(vec![at(ends.lower), at(ends.upper)], tone, Stroke::Solid).means("its 95% interval"),
            Layer::Marker(at(ends.centre()), Glyph::Disc, tone).means(format!("the price by {whose}")),
        ]
    });
    let doubt = own.interval().filter(|_| own.doubt.is_some()).map(|ends| {
        let at = [1.2 * own_periods as f64, ends.centre()];
        Layer::Marker(at, Glyph::Doubt, Tone::Warn).means("doubt: this run cannot vouch for its interval")
    });
    let exact = scene.truth.ok().into_iter().flat_map(|truth| {
        let label =
            Layer::Label([axis.range.upper, truth - 0.1 * range.width()], "exact".into(), Tone::Truth, Anchor::End);
        [Layer::Level(truth, Tone::Truth).means("the exact price"), label.into()]
    });
    let exact: Vec<_> = exact.collect();
    Plot::new(axis, Axis::new("price", range)).with(gaps).with_all(exact).with_all(marks).with_all(doubt)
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
