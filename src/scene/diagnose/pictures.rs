//! The plots of a lane of the user's draws.

use super::{
    pair::{RANK_BINS, Replay},
    tables,
};
use crate::{
    figure::{
        Anchor, Axis, Fill, Glyph, Layer, Line, Panel, Phrase, Plot, Priority, Slot, Stroke, Styled, Ticks, Tone,
    },
    framework::datafile,
    geometry::{Interval, Xy},
    plots::{self, pair, readout},
};

#[derive(Clone, Copy, PartialEq)]
pub enum Sight {
    Traces,
    Table,
    Ranks,
    Autocorrelation,
    Marginals,
}

/// One view of a lane, under its verdict.
pub fn view(lane: &Replay, tone: Tone, sight: Sight) -> Panel<'_> {
    let plots = Plots { lane, tone };
    let body = match sight {
        Sight::Traces => plots.replay(),
        Sight::Table => tables::summaries(lane),
        Sight::Ranks => {
            // The caption gives way before a chain does.
            let ranks = || plots.each(|axis| plots.ranks(axis));
            let bare = Panel::rows([ranks().slot().weight(1).priority(Priority::Essential), plots.estimates()]);
            plots.captioned(ranks(), RANKS).or_below(1, 2 * lane.traces.len() as u16 + 4, bare)
        }
        Sight::Autocorrelation => {
            plots.captioned(plots.each(|axis| plots.autocorrelation(axis).into()), AUTOCORRELATION)
        }
        Sight::Marginals => {
            let tests = lane.pair.trial.as_deref().filter(|trial| !trial.evidence.tests.is_empty());
            let tests = tests.map(|trial| tables::tests(trial).slot().at_least(5).priority(Priority::High));
            Panel::rows(
                [plots.each(|axis| plots.marginal(axis).into()).slot().at_least(6).weight(1)].into_iter().chain(tests),
            )
        }
    };
    let notes = [&lane.findings.lane.notes[..], &lane.pair.trial.as_ref().map_or_else(Vec::new, |trial| trial.notes())]
        .concat();
    let verdict = Panel::line(tables::verdict(&lane.pair.verdict)).slot().priority(Priority::Essential);
    Panel::rows(
        [verdict]
            .into_iter()
            .chain(datafile::notes(&notes))
            .chain(datafile::roles(&lane.findings.lane.roles))
            .chain([body.slot().weight(1).priority(Priority::Essential)]),
    )
}

const RANKS: [&str; 2] = [
    "ranks among all draws, low to high: flat if the chains agree and do not drift",
    "flat if all agree, with no drift",
];
const AUTOCORRELATION: [&str; 2] =
    ["correlation with the draw so many steps before; stays high if chains disagree", "correlation, by lag"];

struct Plots<'a> {
    lane: &'a Replay,
    tone: Tone,
}

impl<'a> Plots<'a> {
    /// A chain has a colour of its own only if it has company.
    fn chain_tone(&self, chain: usize) -> Tone {
        if self.lane.traces.len() > 1 { Tone::Lane(chain) } else { self.tone }
    }

    fn tag(&self, chain: usize, at: Xy, anchor: Anchor) -> Layer<'a> {
        Layer::Label(at, self.lane.pair.key.tags[chain].clone(), self.chain_tone(chain), anchor)
    }

    /// A panel for each plotted variable: side by side where there is room, and else one above the other.
    fn each(&self, panel: impl Fn(usize) -> Panel<'a>) -> Panel<'a> {
        let slots = || self.lane.pair.axes().map(|axis| panel(axis).slot().weight(1));
        Panel::columns(slots()).or_below(60, 1, Panel::rows(slots()))
    }

    fn estimates(&self) -> Slot<'a> {
        let (findings, pair) = (&self.lane.findings, &self.lane.pair);
        let row = |axis: usize| {
            readout::mean(&pair.sides[axis].name, &findings.estimate(pair.places[axis], pair.trial.as_deref()))
        };
        let misses = |axis: usize| findings.estimate(pair.places[axis], pair.trial.as_deref()).covers() == Some(false);
        let excuse = tables::excuse(&pair.verdict).filter(|_| pair.axes().any(misses));
        Panel::Lines(pair.axes().map(row).chain(excuse).collect()).slot().priority(Priority::High)
    }

    fn captioned(&self, body: Panel<'a>, wordings: [&str; 2]) -> Panel<'a> {
        let caption: Line = wordings.into_iter().map(Styled::muted).collect();
        Panel::rows([
            body.slot().weight(1).priority(Priority::Essential),
            Panel::line(caption).slot(),
            self.estimates(),
        ])
    }

    fn replay(&self) -> Panel<'a> {
        let last = self.lane.pair.axes().end - 1;
        let traces = || {
            self.lane
                .pair
                .axes()
                .map(move |axis| self.trace(axis, if axis == last { Ticks::Whole } else { Ticks::Hidden }))
        };
        let wide =
            Panel::columns([self.scatter().slot().weight(4), Panel::rows(traces().map(Plot::slot)).slot().weight(5)]);
        let narrow = [self.scatter().slot().at_least(7).weight(3)]
            .into_iter()
            .chain(traces().map(|trace| trace.slot().at_least(4).weight(1)));
        let plots = wide.or_below(66, 1, Panel::rows(narrow));
        let key = (self.lane.traces.len() > 1).then(|| Panel::line(self.lane.pair.key.line.clone()).slot());
        Panel::rows(
            [plots.slot().weight(1).priority(Priority::Essential)].into_iter().chain(key).chain([self.estimates()]),
        )
    }

    fn scatter(&self) -> Plot<'a> {
        let (lane, pair) = (self.lane, &*self.lane.pair);
        let chains = lane.traces.len();
        let is_target = |axis| pair.truth(axis).filter(|&(_, own)| own == axis).map(|(backdrop, _)| backdrop);
        let mut layers: Vec<_> = is_target(1)
            .and(is_target(0))
            .and_then(|backdrop| pair::density(&backdrop.target, backdrop.window))
            .into_iter()
            .collect();
        let latest = |chain, count: usize| {
            (lane.played.saturating_sub(count)..lane.played).map(|draw| lane.point(chain, draw)).collect::<Vec<_>>()
        };
        if lane.played * chains > 300 {
            layers.push(pair::cloud(|raster| lane.cloud.on(raster), if chains > 1 { Tone::Muted } else { self.tone }));
        }
        let count = if lane.played * chains > 300 && chains == 1 { 20 } else { 300 / chains };
        layers.extend(
            (0..chains).map(|chain| Layer::Points(latest(chain, count), self.chain_tone(chain), Fill::Solid).into()),
        );
        for chain in 0..chains {
            let tone = if chains > 1 { self.chain_tone(chain) } else { Tone::Ink };
            layers.extend((chains == 1).then(|| Layer::Path(latest(chain, 2), tone, Stroke::Solid).into()));
            let head = |at| match chains {
                1 => Layer::Marker(at, Glyph::Disc, tone),
                _ => self.tag(chain, at, Anchor::Middle),
            };
            layers.extend(latest(chain, 1).into_iter().map(|at| head(at).into()));
        }
        let across = if pair.axes().len() == 1 { "the draw before" } else { &pair.sides[0].name };
        Plot::new(Axis::new(across, pair.window.x), Axis::new(&pair.sides[1].name, pair.window.y)).with_all(layers)
    }

    fn trace(&self, axis: usize, ticks: Ticks) -> Plot<'a> {
        let (lane, pair) = (self.lane, &self.lane.pair);
        let mut time = plots::time_axis("draw", lane.played as u64).ticks(ticks);
        time.range.upper = time.range.upper.min(lane.findings.lane.length() as f64);
        let bands =
            lane.traces.iter().enumerate().rev().map(|(chain, traces)| (traces[axis].band(), self.chain_tone(chain)));
        let tagged = lane.findings.lane.chains.iter().take(lane.traces.len()).filter(|_| lane.traces.len() > 1);
        let tags = tagged.enumerate().filter_map(|(index, chain)| {
            let latest = chain.values[pair.places[axis]][lane.played.checked_sub(1)?];
            Some(self.tag(index, [lane.played as f64, latest], Anchor::Start))
        });
        let truth = pair.trial.as_ref().and_then(|trial| trial.mean_of(pair.places[axis]));
        plots::traces([time, Axis::new(&pair.sides[axis].name, pair.window.side(axis))], 0, bands, truth).with_all(tags)
    }

    fn unjudged(&self, axis: usize) -> Panel<'a> {
        let reason = self.lane.findings.summaries[self.lane.pair.places[axis]].mixing.err();
        let name = &self.lane.pair.sides[axis].name;
        Panel::paragraph(
            format!("{name}: {}", reason.map_or_else(String::new, |reason| reason.to_string())).tone(Tone::Warn),
        )
    }

    fn ranks(&self, axis: usize) -> Panel<'a> {
        let side = &self.lane.pair.sides[axis];
        if side.ranks.is_empty() {
            return self.unjudged(axis);
        }
        let shown = &side.ranks[..2 * self.lane.traces.len()];
        let top = shown.iter().flatten().fold(1.6_f64, |top, &height| top.max(height));
        // The two halves stand side by side, a bar apart.
        let bins = RANK_BINS as f64;
        let halves = [Interval::new(0.0, bins), Interval::new(bins + 1.0, 2.0 * bins + 1.0)];
        let plots = shown.chunks(2).enumerate().map(|(chain, heights)| {
            let name = Ticks::Named(vec![(1.0, format!("chain {}", self.lane.pair.key.tags[chain]))]);
            let height = Axis::new("", Interval::new(0.0, 1.1 * top)).ticks(name);
            let bars =
                halves.iter().zip(heights).map(|(&half, heights)| Layer::bars(half, heights, self.chain_tone(chain)));
            let levels =
                halves.map(|half| Layer::Path(vec![[half.lower, 1.0], [half.upper, 1.0]], Tone::Ink, Stroke::Dashed));
            Plot::new(Axis::hidden(halves[0].union(halves[1])), height)
                .with_all(bars)
                .with_all(levels)
                .slot()
                .at_least(2)
        });
        let name = || Phrase::from(&side.name[..]).bold();
        let heading = (name() + ": first half, then second half".muted()).or(name() + ", by halves".muted()).or(name());
        Panel::rows([Panel::line(heading).slot().priority(Priority::High)].into_iter().chain(plots))
    }

    fn autocorrelation(&self, axis: usize) -> Plot<'a> {
        let side = &self.lane.pair.sides[axis];
        let correlations = &side.autocorrelation;
        let lowest = correlations.iter().fold(-0.2_f64, |lowest, &rho| lowest.min(rho));
        let missing =
            correlations.is_empty().then(|| Layer::Label([0.5, 0.5], "undefined".into(), Tone::Warn, Anchor::Middle));
        let y = Axis::new(&side.name, Interval::new(lowest - 0.05, 1.05));
        plots::correlations(correlations, correlations.len().max(2) - 1, y, self.tone).with_all(missing)
    }

    fn marginal(&self, axis: usize) -> Plot<'a> {
        let side = &self.lane.pair.sides[axis];
        let (range, heights) = (self.lane.pair.window.side(axis), &side.densities);
        let curve = self
            .lane
            .pair
            .truth(axis)
            .map(|(backdrop, axis)| backdrop.target.marginal(axis, backdrop.window.side(axis)));
        let curve = curve.unwrap_or_default();
        // Wrong draws can tower over the curve, and that is the point.
        let peak =
            heights.iter().copied().chain(curve.iter().map(|[_, height]| *height)).fold(1.0 / range.width(), f64::max);
        let y = Axis::hidden(Interval::new(0.0, 1.08 * peak));
        Plot { y, ..plots::histogram(Axis::new(&side.name, range), heights, &curve, self.tone) }
    }
}
