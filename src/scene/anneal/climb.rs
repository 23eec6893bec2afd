//! One sampler's chains, carried from each λ to the next, and the highest point that they have seen.

use std::sync::Arc;

use anyhow::Result;

use crate::{
    chains::{Ground, Lane},
    framework::{Draws, LaneReport, Sink},
    geometry::Xy,
    random::Stream,
    stats::{Doubt, Estimate, Trace},
    target::Target,
};

/// A mode whose log f is this far below the highest has no mass to speak of, so a chain there is trapped.
const HOPELESS: f64 = 10.0;
/// Modes whose log p differ by less than this are equally high.
const TIE: f64 = 1e-6;
/// The stretches in all of a lane's traces of one coordinate, which bounds the cost of drawing them.
const STRETCHES: usize = 2048;

/// A point, and log p there.
#[derive(Clone, Copy)]
pub struct Spot {
    pub at: Xy,
    pub height: f64,
}

#[derive(Clone)]
pub struct Climb {
    /// The chains since λ last changed.
    pub lane: Lane,
    /// Each chain's x and y over the whole run.
    pub traces: Vec<[Trace; 2]>,
    /// The highest point of each chain.
    records: Vec<Spot>,
    p: Target,
    stream: Stream,
}

impl Climb {
    pub fn new(p: &Target, lane: Lane, stream: Stream) -> Self {
        let records: Vec<_> = lane.walkers.iter().map(|w| Spot { at: w.start, height: p.height(w.start) }).collect();
        let trace = Trace::with_stretches((STRETCHES / records.len()).clamp(128, 1024));
        Self { traces: vec![[trace.clone(), trace]; records.len()], records, lane, p: p.clone(), stream }
    }

    /// Takes some steps at one λ, which began after `before` steps.
    pub fn advance(&mut self, steps: u64, before: u64, sink: &mut Sink) -> Result<()> {
        let renumber = &mut |draws: Draws| sink.take(Draws { first: before + draws.first, ..draws });
        let p = self.p.density();
        self.lane.follow(steps, &mut Sink::to(renumber), |chain, draws| {
            let ([xs, ys], record) = (&mut self.traces[chain], &mut self.records[chain]);
            xs.extend(draws, |[x, _]| *x);
            ys.extend(draws, |[_, y]| *y);
            for &at in draws {
                let height = p.log_density_xy(at[0], at[1]);
                if height > record.height {
                    *record = Spot { at, height };
                }
            }
        })
    }

    /// Starts a stage from where the chains are. New chains are made, so that each sampler sizes its steps anew.
    pub fn move_to(&mut self, ground: &Arc<Ground>, stage: usize) {
        let (stream, starts) = (self.stream.named("stage").child(stage as u64), self.positions());
        // A chain so far out that λ·log p overflows cannot start there, and joins the others at p's start.
        let usable =
            |at: &Xy| if ground.target.height(*at).is_finite() { *at } else { crate::geometry::xy(self.p.start()) };
        let starts: Vec<Xy> = starts.iter().map(usable).collect();
        self.lane = Lane::new(ground, self.lane.spec(), &starts, self.lane.burn_in, stream)
            .expect("the sampler was checked on a power of p, and every start has positive density");
    }

    pub fn positions(&self) -> Vec<Xy> {
        self.lane.walkers.iter().map(|walker| walker.position()).collect()
    }

    /// The highest point that any chain has visited.
    pub fn best(&self) -> Spot {
        self.records.iter().fold(self.records[0], |best, spot| if spot.height > best.height { *spot } else { best })
    }

    /// The mode that lies uphill of a point, by a bounded search in short steps.
    pub fn summit(&self, mut at: Xy) -> Xy {
        let [across, up] = [0, 1].map(|axis| self.p.window().side(axis).width() / 200.0);
        for _ in 0..200 {
            let around = [-1.0, 0.0, 1.0].map(|x| [-1.0, 0.0, 1.0].map(|y| [at[0] + x * across, at[1] + y * up]));
            let higher = |best: Xy, next: &Xy| if self.p.height(*next) > self.p.height(best) { *next } else { best };
            let next = around.as_flattened().iter().fold(at, higher);
            if std::mem::replace(&mut at, next) == next {
                break;
            }
        }
        self.p.modes()[self.p.nearest_mode(at)]
    }

    /// How far below the highest mode the summit above a point lies, in log p.
    pub fn shortfall(&self, at: Xy) -> f64 {
        let gap = self.p.height(self.p.modes()[0]) - self.p.height(self.summit(at));
        if gap > TIE { gap } else { 0.0 }
    }

    /// The true maximiser or, of several, the one above the best point found. An improper p may have none.
    pub fn maximiser(&self) -> Option<Spot> {
        let found = self.best().at;
        let at = if self.shortfall(found) == 0.0 { self.summit(found) } else { self.p.modes()[0] };
        self.p.log_z().ok().map(|_| Spot { at, height: self.p.height(at) })
    }

    /// Whether each chain is at a mode where f has next to no mass.
    pub fn trapped(&self, lambda: f64) -> Vec<bool> {
        self.positions().into_iter().map(|at| lambda * self.shortfall(at) > HOPELESS).collect()
    }

    fn doubt(&self, lambda: f64) -> Option<Doubt> {
        let trapped = self.trapped(lambda).into_iter().filter(|&trapped| trapped).count();
        let chains = self.records.len();
        (trapped > 0).then(|| Doubt::Because(format!("{trapped} of {chains} chains are trapped at a lesser mode")))
    }

    /// The means under the present f.
    pub fn estimates(&self, lambda: f64) -> Vec<Estimate> {
        let doubt = self.doubt(lambda);
        let doubted =
            |estimate: &Estimate| Estimate { doubt: estimate.doubt.clone().or(doubt.clone()), ..estimate.clone() };
        self.lane.estimates().iter().map(doubted).collect()
    }

    pub fn report(&self, lambda: f64) -> LaneReport {
        let (best, maximiser) = (self.best(), self.maximiser());
        self.lane
            .report()
            .warn(self.doubt(lambda))
            .figure("lambda", lambda)
            .count("chains", self.records.len() as u64)
            .count("trapped", self.trapped(lambda).into_iter().map(u64::from).sum())
            .figure("best_x", best.at[0])
            .figure("best_y", best.at[1])
            .figure("best_log_p", best.height)
            .figure("maximiser_x", maximiser.map(|spot| spot.at[0]))
            .figure("maximiser_y", maximiser.map(|spot| spot.at[1]))
            .figure("maximum_log_p", maximiser.map(|spot| spot.height))
    }
}
