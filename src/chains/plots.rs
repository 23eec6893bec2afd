//! The plots of a lane. Their scales come from the target, so lanes can be compared at a glance.

use super::{Ground, Hold, Lane, story};
use crate::{
    figure::{Anchor, Axis, Field, Fill, Glyph, Layer, Plot, Stroke, Styled, Ticks, Tone, number},
    framework::{Camera, Motion},
    geometry::{AXES, Interval, RADIUS_95, Raster, Window, Xy, ellipse},
    math::pow,
    plots::readout,
    sampler::Projection,
    stats::{Counts, autocovariance},
};

/// The number of `points` in each cell of a raster.
pub fn count_on(raster: Raster, points: impl IntoIterator<Item = Xy>) -> Vec<f32> {
    let mut counts = vec![0.0; raster.columns * raster.rows];
    let cell =
        |side: Interval, value: f64, cells: usize| ((side.fraction(value) * cells as f64) as usize).min(cells - 1);
    for [x, y] in points.into_iter().filter(|point| raster.window.contains(*point)) {
        counts[cell(raster.window.y, y, raster.rows) * raster.columns + cell(raster.window.x, x, raster.columns)] +=
            1.0;
    }
    counts
}

/// A cloud of draws, from their counts on any raster. It looks as informative at 10⁸ draws as at 100.
pub fn cloud<'a>(counts: impl Fn(Raster) -> Vec<f32> + Sync + 'a, tone: Tone) -> Layer<'a> {
    let thickness = move |raster| {
        let mut counts = counts(raster);
        // The company that a typical draw has in its cell is about half of a smooth peak's count.
        let (draws, pairs) = counts.iter().fold((0.0, 0.0), |(draws, pairs), n| (draws + n, pairs + n * (n - 1.0)));
        let peak = (2.0 * pairs / draws).max(1.0);
        counts.iter_mut().for_each(|count| *count = (*count / peak).sqrt().min(1.0));
        counts
    };
    Layer::Cloud(Field::new(thickness), tone)
}

/// The colour of one of a lane's chains: its own, if it has company.
pub fn chain_tone(lane: &Lane, chain: usize) -> Tone {
    if lane.walkers.len() > 1 { Tone::Lane(chain) } else { lane.tone }
}

/// A lane's draws: a cloud of all, the latest on top, and a disc wherever a chain was held for long.
pub fn draws(lane: &Lane, camera: Camera) -> Vec<Layer<'_>> {
    // The latest draw would give away the verdict that is being acted out.
    let hidden = usize::from(camera.phase() < 1.0);
    let latest = move |most: usize| {
        lane.walkers.iter().flat_map(move |walker| walker.recent.iter().rev().take(most).skip(hidden).copied())
    };
    let all = move |raster| match lane.steps().saturating_sub(lane.burn_in) as usize {
        kept if kept <= lane.lead().recent.len() => count_on(raster, latest(kept)),
        _ => lane.counts.on(raster),
    };
    let mut layers = Vec::new();
    for (chain, walker) in lane.walkers.iter().enumerate().filter(|(_, walker)| walker.steps() < 20 * lane.burn_in) {
        let burn_in = walker.recent.iter().take(lane.burn_in as usize).take(walker.recent.len().saturating_sub(hidden));
        let is_remembered = walker.steps() == walker.recent.len() as u64;
        let tone = if walker.steps() <= lane.burn_in { chain_tone(lane, chain) } else { Tone::Faint };
        layers.extend(is_remembered.then(|| Layer::Points(burn_in.copied().collect(), tone, Fill::Solid)));
    }
    layers.push(cloud(all, lane.tone));
    layers.push(Layer::Points(latest(1500 / lane.walkers.len()).collect(), lane.tone, Fill::Wash));
    for (chain, walker) in lane.walkers.iter().enumerate() {
        let tone = chain_tone(lane, chain);
        layers.push(Layer::Points(
            walker.recent.iter().rev().take(20).skip(hidden).copied().collect(),
            tone,
            Fill::Solid,
        ));
        let long = walker.holds(30);
        layers.push(Layer::Discs(long.map(|hold| (hold.at, pow(hold.steps as f64 / 60.0, 0.2))).collect(), tone));
    }
    layers
}

/// The latest rejected proposals, which show where a sampler wastes its effort.
fn rejections(lane: &Lane, most: usize) -> impl Iterator<Item = Layer<'_>> {
    let earlier = lane.lead().rejected.iter().rev().skip(1).take(most).flatten();
    earlier.map(|at| Layer::Marker(*at, Glyph::SmallCross, Tone::Faint))
}

/// Where every chain is now, and the latest move of the first.
pub fn present(lane: &Lane, camera: Camera) -> Vec<Layer<'_>> {
    present_in(lane, camera, lane.ground.window)
}

/// The same, sized for a map of another window.
pub fn present_in(lane: &Lane, camera: Camera, window: Window) -> Vec<Layer<'_>> {
    let others = lane.walkers.iter().enumerate().skip(1);
    let mut layers: Vec<_> =
        others.map(|(chain, walker)| Layer::Marker(walker.position(), Glyph::Disc, chain_tone(lane, chain))).collect();
    let lead = lane.lead();
    let divergences = lead.chain.divergences(Projection::FIRST_TWO).into_iter().filter(|_| !camera.is_slow());
    layers.extend(divergences.map(|at| Layer::Marker(at, Glyph::SmallCross, Tone::Reject)));
    match lead.story.as_ref().filter(|_| camera.motion != Motion::Fast) {
        Some(story) => {
            layers.extend(story::profile(story, camera, &*lane.ground.target.density(), window));
            layers.extend(story::layers(story, camera));
        }
        None => layers.push(Layer::Marker(lead.position(), Glyph::Disc, Tone::Ink)),
    }
    let held = lead.recent.iter().rev().take_while(|&&at| at == lead.position()).count();
    if held >= 20 && camera.motion != Motion::Fast {
        let more = if held == lead.recent.len() && lead.steps() > held as u64 { "+" } else { "" };
        let anchor = if lead.position()[0] > lane.ground.window.x.centre() { Anchor::End } else { Anchor::Start };
        layers.push(Layer::Label(
            lead.position(),
            format!("held {}{more}", number::count(held as u64)),
            Tone::Ink,
            anchor,
        ));
    }
    layers
}

/// The draws over the true density, with the present state, its proposal and the verdict.
pub fn scatter(lane: &Lane, camera: Camera) -> Plot<'_> {
    let is_stuck = lane.lead().rejected.iter().rev().take(12).all(Option::is_some);
    let shown = if is_stuck && !camera.is_slow() { 12 } else { 0 };
    Plot::map(lane.ground.window)
        .with(lane.ground.relief())
        .with_all(rejections(lane, shown))
        .with_all(draws(lane, camera))
        .with_all(present(lane, camera))
}

/// The proposal drawn over the target, with the proposals that it lately wasted.
pub fn proposal(lane: &Lane, camera: Camera) -> Plot<'_> {
    let outlines = lane.lead().chain.proposal(Projection::FIRST_TWO).into_iter().flat_map(|outline| {
        // In the plane these radii hold half of a normal proposal's mass, and 95% of it.
        [(1.177, Stroke::Solid), (RADIUS_95, Stroke::Dashed)]
            .map(|(radius, stroke)| Layer::Path(ellipse(outline.centre, outline.covariance, radius), lane.tone, stroke))
    });
    Plot::map(lane.ground.window)
        .with(lane.ground.relief())
        .with_all(outlines)
        .with_all(rejections(lane, 14))
        .with_all(present(lane, camera))
}

/// How many steps the chain spent at each of its latest states.
pub fn holds(lane: &Lane) -> Plot<'_> {
    const STATES: usize = 20;
    let latest: Vec<_> = lane.lead().holds(1).take(STATES).collect();
    let bar = |(hold, place): (&Hold, u8)| {
        Window::new(f64::from(place) + 0.3, f64::from(place) + 0.55, 0.5, hold.steps as f64)
    };
    let ticks = Ticks::Named([1.0, 10.0, 100.0, 1000.0].map(|steps| (steps, number::compact(steps))).into());
    Plot::new(Axis::hidden(Interval::new(0.0, STATES as f64)), Axis::log("", Interval::new(0.5, 2500.0)).ticks(ticks))
        .titled(
            "steps held at each of the latest states"
                .muted()
                .or("steps held, by state".muted())
                .or("steps held".muted()),
        )
        .with(Layer::Boxes(latest.iter().rev().zip(0..).map(bar).collect(), lane.tone, Fill::Solid))
}

/// The axis of steps, labelled or not.
pub fn steps_axis(lane: &Lane, ticks: Ticks) -> Axis {
    readout::time_axis("t", lane.steps()).ticks(ticks)
}

fn burn_in<'a>(lane: &Lane) -> Layer<'a> {
    Layer::stretch(Interval::new(0.0, lane.burn_in as f64), Tone::Muted)
}

/// One coordinate against time, with its true mean marked and the burn-in set apart.
pub fn trace(lane: &Lane, axis: usize, ticks: Ticks) -> Plot<'_> {
    let (time, side) = (steps_axis(lane, ticks), lane.ground.window.side(axis));
    let bands = lane.walkers.iter().enumerate().rev();
    let bands =
        bands.map(|(chain, walker)| Layer::Band(walker.traces[axis].band(), chain_tone(lane, chain), Fill::Solid));
    let label = (axis == 1 && time.range.fraction(lane.burn_in as f64) >= 0.1).then(|| {
        Layer::Label(
            [(lane.burn_in as f64).min(time.range.upper) / 2.0, side.upper],
            "N₀".into(),
            Tone::Muted,
            Anchor::Middle,
        )
    });
    Plot::new(time, Axis::new(AXES[axis], side))
        .with(burn_in(lane))
        .with_all(bands)
        .with_all(lane.ground.estimands[axis].truth.ok().map(|truth| Layer::Level(truth, Tone::Truth)))
        .with_all(label)
}

/// The acceptance rate in each stretch of the run.
pub fn acceptance(lane: &Lane) -> Plot<'_> {
    let time = steps_axis(lane, Ticks::Hidden);
    let mut start = 0.0;
    let stretches = lane.lead().accepted.over_time((time.range.upper / 20.0) as u64).into_iter();
    let bars = stretches.map(|[end, rate]| Window::new(std::mem::replace(&mut start, end), end, 0.0, 100.0 * rate));
    let ticks = Ticks::Named(vec![(0.0, "0".into()), (50.0, "50".into())]);
    Plot::new(time, Axis::new("%", Interval::new(0.0, 100.0)).ticks(ticks)).with(Layer::Boxes(
        bars.collect(),
        lane.tone,
        Fill::Soft,
    ))
}

/// The histogram of one coordinate under its true density, on one scale.
pub fn marginal(lane: &Lane, axis: usize) -> Plot<'_> {
    histogram(&lane.ground, &lane.counts, axis, lane.tone)
}

/// Like [`marginal`], for any counts with 120 bins a side.
pub fn histogram<'a>(ground: &Ground, counts: &Counts, axis: usize, tone: Tone) -> Plot<'a> {
    let (curve, side) = (ground.marginal(axis), ground.window.side(axis));
    let heights = counts.marginal(axis).densities(if counts.total() < 3000 { 5 } else { 3 });
    let peak = curve.iter().map(|[_, height]| *height).reduce(f64::max);
    let peak = peak.unwrap_or_else(|| heights.iter().copied().fold(1.0 / side.width(), f64::max));
    Plot::new(Axis::new(AXES[axis], side), Axis::new("f", Interval::new(0.0, 1.4 * peak)))
        .with(Layer::bars(side, &heights, tone))
        .with(Layer::Path(curve.to_vec(), Tone::Truth, Stroke::Solid))
}

/// The correlation of one coordinate with its own past, over the first chain's latest draws.
pub fn autocorrelation(lane: &Lane, axis: usize) -> Plot<'_> {
    const LAGS: usize = 100;
    let kept = lane.steps().saturating_sub(lane.burn_in) as usize;
    let values: Vec<f64> = lane.lead().recent.iter().rev().take(kept).map(|draw| draw[axis]).collect();
    let covariances = autocovariance(&values);
    let correlations: Vec<_> = covariances.iter().take(LAGS + 1).map(|each| each / covariances[0]).collect();
    let is_constant = values.len() > 1 && covariances[0] == 0.0;
    readout::autocorrelation(&correlations, LAGS, Axis::new(AXES[axis], Interval::new(-0.25, 1.05)), lane.tone)
        .with_all(is_constant.then(|| Layer::Label([50.0, 0.6], "has not moved".into(), Tone::Warn, Anchor::Middle)))
}

/// The running mean of an estimand closing on the truth, on a scale that holds every one of `lanes`.
pub fn running_mean<'a>(lane: &Lane, lanes: &[Lane], estimand: usize) -> Plot<'a> {
    let widest = if estimand < 2 { lane.ground.window.side(estimand) } else { Interval::new(-1e6, 1e6) };
    let range = readout::range_around(lanes.iter().map(|lane| &lane.estimates()[estimand]), widest);
    let axes = [steps_axis(lane, Ticks::Whole), Axis::new(&lane.ground.estimands[estimand].name, range)];
    readout::running_mean(axes, &lane.series(estimand), lane.burn_in, &lane.estimates()[estimand], lane.tone)
        .with(burn_in(lane))
}
