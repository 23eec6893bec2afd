//! The two variables on show: what is known of them from the whole file, and their replay so far.

use std::{collections::VecDeque, sync::Arc};

use super::{findings::Findings, key::Key, trial::Trial, verdict::Verdict};
use crate::{
    geometry::{Interval, Window, Xy},
    math::cbrt,
    stats::{
        Histogram2d, Trace,
        posterior::{Weights, autocorrelation, halves, rank_histograms},
    },
    target::Target,
};

/// The chains that are drawn one by one. Any more count only in the cloud and the numbers.
pub const SHOWN_CHAINS: usize = 8;
pub const RANK_BINS: usize = 8;
/// The most draws that are drawn one by one.
pub const LATEST: usize = 300;

/// The target that the draws are judged against, and the part of its plane that is shown.
pub struct Backdrop {
    pub target: Target,
    pub window: Window,
}

/// One plotted variable, over the whole file.
pub struct Side {
    pub name: String,
    /// A histogram over its side of the window.
    pub densities: Vec<f64>,
    /// For the first half of each chain and then its second. Empty where the chains cannot be judged.
    pub ranks: Vec<Vec<f64>>,
    pub autocorrelation: Vec<f64>,
}

impl Side {
    fn new(findings: &Findings, place: usize, range: Interval) -> Self {
        let (chains, summary) = (findings.lane.draws(place), findings.summaries[place]);
        let draws = chains.len() * findings.lane.length();
        let worth = findings.weights.as_ref().map_or(draws as f64, Weights::effective_size);
        // Four autocorrelation times show the decay, and the noise that follows it.
        let time = summary.mixing.map_or(1.0, |mixing| draws as f64 / mixing.ess_bulk);
        let lags = [20, 50, 100, 200, 500].into_iter().find(|&lags| lags as f64 > 4.0 * time).unwrap_or(1000);
        Self {
            name: findings.lane.variables[place].clone(),
            densities: findings.densities(place, range, (2.0 * cbrt(worth)).clamp(8.0, 48.0) as usize),
            ranks: if summary.sd > 0.0 && chains[0].len() > 1 { ranks(findings, &chains) } else { Vec::new() },
            autocorrelation: summary.mixing.ok().and_then(|_| autocorrelation(&chains, lags + 1)).unwrap_or_default(),
        }
    }
}

/// Chains that drift in opposite ways agree as wholes, so each is split as it is for R-hat.
fn ranks(findings: &Findings, chains: &[&[f64]]) -> Vec<Vec<f64>> {
    let weights = findings.weights.as_ref().map(|weights| halves(&weights.chains()));
    rank_histograms(&halves(chains), weights.as_deref(), RANK_BINS)
}

/// All that does not change during a replay.
pub struct Pair {
    pub places: [usize; 2],
    pub sides: [Side; 2],
    pub window: Window,
    pub backdrop: Option<Arc<Backdrop>>,
    pub trial: Option<Arc<Trial>>,
    pub verdict: Verdict,
    pub key: Key,
    /// How many times each weighted draw counts in the cloud.
    copies: Option<Vec<Vec<usize>>>,
}

impl Pair {
    fn new(
        findings: &Findings,
        places: [usize; 2],
        backdrop: Option<Arc<Backdrop>>,
        trial: Option<Arc<Trial>>,
    ) -> Self {
        let lane = &findings.lane;
        let range = |place: usize| {
            let [low, _, high] = findings.summaries[place].quantiles;
            let all =
                Interval::spanning(lane.draws(place).into_iter().flatten().copied()).unwrap_or(Interval::new(0.0, 0.0));
            // A wild start or a heavy tail would squeeze all the other draws into one cell.
            let bulk = if high > low { Interval::new(low, high).padded(1.5) } else { all };
            let own = Interval::new(all.lower.max(bulk.lower).max(-1e300), all.upper.min(bulk.upper).min(1e300));
            let own = if own.width() > 1e-12 * own.centre().abs() {
                own.padded(0.04)
            } else {
                Interval::around(own.centre(), own.centre().abs().max(1.0))
            };
            let axis = trial.as_ref().and_then(|trial| trial.axis_of(place));
            axis.zip(backdrop.as_ref()).map_or(own, |(axis, backdrop)| {
                let framed = backdrop.window.side(axis);
                Interval::spanning([low, high]).map_or(framed, |most| framed.union(most))
            })
        };
        let window = Window { x: range(places[0]), y: range(places[1]) };
        let sides = [0, 1].map(|axis| Side::new(findings, places[axis], window.side(axis)));
        let (verdict, key) = (Verdict::of(findings, trial.as_deref()), Key::new(&lane.chains, SHOWN_CHAINS));
        Self {
            places,
            sides,
            window,
            verdict,
            backdrop,
            trial,
            key,
            copies: findings.weights.as_ref().map(Weights::copies),
        }
    }

    /// The plotted axes: only the first, if there is no second variable.
    pub fn axes(&self) -> std::ops::Range<usize> {
        0..if self.places[0] == self.places[1] { 1 } else { 2 }
    }

    /// The target, and which of its coordinates a plotted axis is.
    pub fn truth(&self, axis: usize) -> Option<(&Backdrop, usize)> {
        Some((self.backdrop.as_ref()?, self.trial.as_ref()?.axis_of(self.places[axis])?))
    }
}

/// One lane, played as far as some draw.
#[derive(Clone)]
pub struct Replay {
    pub findings: Arc<Findings>,
    pub pair: Arc<Pair>,
    pub played: usize,
    pub traces: Vec<[Trace; 2]>,
    pub cloud: Histogram2d,
    /// The latest points of a lone chain that has played on past the draws of its findings.
    beyond: VecDeque<Xy>,
}

impl Replay {
    pub fn new(
        findings: Arc<Findings>,
        places: [usize; 2],
        backdrop: Option<Arc<Backdrop>>,
        trial: Option<Arc<Trial>>,
    ) -> Self {
        let pair = Arc::new(Pair::new(&findings, places, backdrop, trial));
        let traces = vec![Default::default(); findings.lane.chains.len().min(SHOWN_CHAINS)];
        Self { cloud: Histogram2d::new(pair.window, 120), findings, pair, played: 0, traces, beyond: VecDeque::new() }
    }

    /// Without a verdict, since more draws are on their way and these are too few.
    pub fn unjudged_until(mut self, draws: u64) -> Self {
        Arc::get_mut(&mut self.pair).into_iter().for_each(|pair| pair.verdict = Verdict::TooSoon(draws));
        self
    }

    /// Plays a lone chain on from its last draw, through more of the plotted variables.
    pub fn extend(&mut self, mut points: Vec<Xy>) {
        for (axis, trace) in self.traces[0].iter_mut().enumerate() {
            trace.extend(&points, |point| point[axis]);
        }
        if self.pair.axes().len() == 1 {
            let before = self.point(0, self.played - 1)[1];
            points.iter_mut().fold(before, |before, point| std::mem::replace(&mut point[0], before));
        }
        self.cloud.extend(&points);
        self.played += points.len();
        self.beyond.extend(&points[points.len().saturating_sub(LATEST)..]);
        self.beyond.drain(..self.beyond.len().saturating_sub(LATEST));
    }

    /// One of the [`LATEST`] draws on the scatter. A lone variable is plotted against its own previous draw.
    pub fn point(&self, chain: usize, draw: usize) -> Xy {
        if draw >= self.findings.lane.length() {
            return self.beyond[self.beyond.len() + draw - self.played];
        }
        let (values, [x, y]) = (&self.findings.lane.chains[chain].values, self.pair.places);
        [values[x][if x == y { draw.saturating_sub(1) } else { draw }], values[y][draw]]
    }

    pub fn advance_to(&mut self, step: u64) {
        let draws = self.played..step.min(self.findings.lane.length() as u64) as usize;
        for (index, chain) in self.findings.lane.chains.iter().enumerate() {
            let copies = |draw: usize| self.pair.copies.as_ref().map_or(1, |copies| copies[index][draw]);
            let points: Vec<_> =
                draws.clone().flat_map(|draw| std::iter::repeat_n(self.point(index, draw), copies(draw))).collect();
            self.cloud.extend(&points);
            for (trace, place) in self.traces.get_mut(index).into_iter().flatten().zip(self.pair.places) {
                trace.extend(&chain.values[place][draws.clone()], |value| *value);
            }
        }
        self.played = draws.end;
    }
}
