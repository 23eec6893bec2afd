//! The two variables on show: what is known of them from the whole file, and their replay so far.

use std::sync::Arc;

use super::{
    exact::Trial,
    findings::{Findings, Verdict},
};
use crate::{
    chains::Ground,
    geometry::{Interval, Window, Xy},
    math::cbrt,
    stats::{
        Counts, Histogram, Trace,
        posterior::{autocorrelation, rank_histograms},
    },
};

/// The chains that are drawn one by one. Any more count only in the cloud and the numbers.
pub const SHOWN_CHAINS: usize = 8;
pub const RANK_BINS: usize = 16;

/// One plotted variable, over the whole file.
pub struct Side {
    pub name: String,
    pub histogram: Histogram,
    /// For each chain, or each half of a lone one. Empty where the chains cannot be judged.
    pub ranks: Vec<Vec<f64>>,
    pub autocorrelation: Vec<f64>,
}

impl Side {
    fn new(findings: &Findings, place: usize, range: Interval) -> Self {
        let (chains, summary) = (findings.lane.draws(place), findings.summaries[place]);
        let draws = chains.len() * findings.lane.length();
        let mut histogram = Histogram::new(range, (2.0 * cbrt(draws as f64)).clamp(8.0, 48.0) as usize);
        chains.iter().copied().flatten().for_each(|&value| histogram.push(value));
        // Four autocorrelation times show the decay, and the noise that follows it.
        let time = summary.mixing.map_or(1.0, |mixing| draws as f64 / mixing.ess_bulk);
        let lags = [20, 50, 100, 200, 500].into_iter().find(|&lags| lags as f64 > 4.0 * time).unwrap_or(1000);
        // A lone chain has only its own past to disagree with.
        let parts = match chains[..] {
            [only] => only.chunks_exact(only.len().div_euclid(2).max(1)).take(2).collect(),
            _ => chains.clone(),
        };
        Self {
            name: findings.lane.variables[place].clone(),
            histogram,
            ranks: if summary.sd > 0.0 { rank_histograms(&parts, RANK_BINS) } else { Vec::new() },
            autocorrelation: summary.mixing.ok().and_then(|_| autocorrelation(&chains, lags + 1)).unwrap_or_default(),
        }
    }
}

/// All that does not change during a replay.
pub struct Pair {
    pub places: [usize; 2],
    pub sides: [Side; 2],
    pub window: Window,
    pub ground: Option<Arc<Ground>>,
    pub trial: Option<Box<Trial>>,
    pub verdict: Verdict,
}

impl Pair {
    fn new(findings: &Findings, places: [usize; 2], ground: Option<Arc<Ground>>) -> Self {
        let lane = &findings.lane;
        // Variables called x and y stay the target's, whatever is plotted.
        let named: Option<Vec<_>> = ["x", "y"]
            .iter()
            .map(|name| lane.variables.iter().position(|known| known.eq_ignore_ascii_case(name)))
            .collect();
        let mut judged = named.unwrap_or_else(|| places.into());
        judged.dedup();
        let trial = ground.as_ref().map(|ground| Box::new(Trial::new(findings, judged, &ground.target)));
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
            let axis = trial.as_ref().and_then(|trial| trial.places.iter().position(|&judged| judged == place));
            axis.zip(ground.as_ref()).map_or(own, |(axis, ground)| {
                let framed = ground.window.side(axis);
                Interval::spanning([low, high]).map_or(framed, |most| framed.union(most))
            })
        };
        let window = Window { x: range(places[0]), y: range(places[1]) };
        let sides = [0, 1].map(|axis| Side::new(findings, places[axis], window.side(axis)));
        Self { places, sides, window, verdict: findings.verdict(trial.as_deref()), ground, trial }
    }

    /// The plotted axes: only the first, if there is no second variable.
    pub fn axes(&self) -> std::ops::Range<usize> {
        0..if self.places[0] == self.places[1] { 1 } else { 2 }
    }

    /// The target, and which of its coordinates a plotted axis is.
    pub fn truth(&self, axis: usize) -> Option<(&Ground, usize)> {
        Some((self.ground.as_ref()?, self.trial.as_ref()?.places.iter().position(|&place| place == self.places[axis])?))
    }
}

/// One lane, played as far as some draw.
#[derive(Clone)]
pub struct Replay {
    pub findings: Arc<Findings>,
    pub pair: Arc<Pair>,
    pub played: usize,
    pub traces: Vec<[Trace; 2]>,
    pub cloud: Counts,
}

impl Replay {
    pub fn new(findings: Arc<Findings>, places: [usize; 2], ground: Option<Arc<Ground>>) -> Self {
        let pair = Arc::new(Pair::new(&findings, places, ground));
        let traces = vec![Default::default(); findings.lane.chains.len().min(SHOWN_CHAINS)];
        Self { cloud: Counts::new(pair.window, 120), findings, pair, played: 0, traces }
    }

    /// A draw on the scatter. A lone variable is plotted against its own previous draw.
    pub fn point(&self, chain: usize, draw: usize) -> Xy {
        let (values, [x, y]) = (&self.findings.lane.chains[chain].values, self.pair.places);
        [values[x][if x == y { draw.saturating_sub(1) } else { draw }], values[y][draw]]
    }

    pub fn advance_to(&mut self, step: u64) {
        let draws = self.played..step.min(self.findings.lane.length() as u64) as usize;
        for (index, chain) in self.findings.lane.chains.iter().enumerate() {
            let points: Vec<_> = draws.clone().map(|draw| self.point(index, draw)).collect();
            self.cloud.extend(&points);
            for (trace, place) in self.traces.get_mut(index).into_iter().flatten().zip(self.pair.places) {
                trace.extend(&chain.values[place][draws.clone()], |value| *value);
            }
        }
        self.played = draws.end;
    }
}
