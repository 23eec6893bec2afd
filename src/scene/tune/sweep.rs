//! One sampler in one dimension, run at a ladder of scales.

use anyhow::Context;
use nalgebra::{SMatrix, SVector};

use super::{blocks::Blocks, theory};
use crate::{
    math::{exp, exp2, ln, pow, powi},
    monitor::checks::{self, Sample},
    sampler::{Chain, Init},
    scene::prelude::*,
    stats::{TRUSTED_ESS, Trace},
    target::StandardNormal,
};

/// The rungs of the ladder, three to each doubling, counted from a guess at the best scale.
const RUNGS: std::ops::RangeInclusive<i32> = -12..=8;
/// The neighbouring rungs through which the top of the curve is fitted.
const RUN: usize = 5;
/// The steps of each chain that are kept for its trace.
pub const TRACED: u64 = 400;

/// One chain at one scale.
#[derive(Clone)]
pub struct Trial {
    pub scale: f64,
    pub chain: Chain,
    /// The first coordinate at the first steps after the warm-up.
    pub trace: Arc<Trace>,
    monitor: Monitor,
    /// The accepted steps and the evaluations that the warm-up took.
    warming: [u64; 2],
    blocks: Blocks,
}

impl Trial {
    pub fn advance(&mut self, steps: u64) -> Result<()> {
        let warming = self.monitor.lead().unkept(steps as usize) as u64;
        if warming > 0 {
            self.monitor.run(0, warming, &mut Sink::nobody(), |steps, block| self.chain.run(steps, block))?;
            self.warming = [self.monitor.lead().accepted, self.chain.eval_counts().evaluations()];
        }
        let dimension = self.chain.position().len();
        self.monitor.run(0, steps - warming, &mut Sink::nobody(), |steps, block| {
            self.chain.run(steps, block);
            for position in block.positions.chunks_exact(dimension) {
                if self.trace.count() < TRACED {
                    Arc::make_mut(&mut self.trace).push(position[0]);
                }
                self.blocks.push(position);
            }
        })
    }

    pub fn acceptance(&self) -> Option<f64> {
        let is_known = self.monitor.kept() > 0 && self.chain.spec().acceptance_is_meaningful();
        is_known.then(|| (self.monitor.lead().accepted - self.warming[0]) as f64 / self.monitor.kept() as f64)
    }

    /// The effective sample size of each coordinate.
    fn ess(&self) -> Option<f64> {
        Some(self.monitor.kept() as f64 / self.blocks.time()?)
    }

    /// The mean of the first coordinate, whose true variance is 1.
    pub fn mean(&self) -> Estimate {
        let mean = self.monitor.series(0)[0].mean();
        let estimate = self.ess().map_or(Estimate::point(mean).doubted(Doubt::TooShort), |ess| {
            Estimate::mean(mean, ess.sqrt().recip(), ess)
                .doubted((ess < TRUSTED_ESS).then_some(Doubt::FewEffective(ess)))
        });
        let sample = Sample::new(&self.monitor.problem.quantities[0], estimate);
        checks::judge(vec![sample], trouble::doubt(self.chain.spec(), self.chain.eval_counts())).remove(0)
    }

    /// The ESS that 1,000 evaluations buy.
    pub fn efficiency(&self) -> Option<f64> {
        Some(1000.0 * self.ess()? / (self.chain.eval_counts().evaluations() - self.warming[1]) as f64)
    }
}

/// The top of the curve of efficiency against scale.
#[derive(Clone, Copy, Debug)]
pub struct Best {
    pub scale: f64,
    pub acceptance: Option<f64>,
    pub efficiency: f64,
}

#[derive(Clone)]
pub struct Sweep {
    pub dimension: usize,
    /// In order of scale.
    pub trials: Vec<Trial>,
    /// For a plain random walk: the acceptance rate at the scale that maximises the mean squared jump.
    pub exact_best: Option<f64>,
    /// And its acceptance rate against the scale.
    pub exact_curve: Arc<[[f64; 2]]>,
}

impl Sweep {
    pub fn new(spec: &Spec, dimension: usize, stream: Stream) -> Result<Self> {
        let size = spec.entry().size.with_context(|| format!("{spec} has no scale to tune; try rwm, mala or hmc"))?;
        let (key, guess) = (size.key.name, size.scaling.best(dimension));
        let target = StandardNormal(dimension).target();
        let problem = Arc::new(Problem::on(&target, [Quantity::variable("x", 0).known(target.law(0))]));
        let trial = |rung: i32| {
            // Three figures are plenty, and read better in a lane's name.
            let scale: f64 = format!("{:.2e}", guess * exp2(f64::from(rung) / 3.0)).parse()?;
            // Each chain starts from an exact draw, so none needs a burn-in.
            let mut rng = stream.child(dimension as u64).child(rung as u64).rng();
            let start: Vec<f64> = (0..dimension).map(|_| rng.normal()).collect();
            let init = Init::of(&target).starting_at(&start);
            let chain = spec.with(key, scale)?.chain(&init, rng)?;
            let monitor = Monitor::new("", problem.clone(), 1, chain.spec().warm_up()).of_means();
            let warming = [0, chain.eval_counts().evaluations()];
            Ok(Trial { scale, chain, trace: Arc::default(), monitor, warming, blocks: Blocks::new(dimension) })
        };
        let trials = RUNGS.map(trial).collect::<Result<_>>()?;
        let mut sweep = Self { dimension, trials, exact_best: None, exact_curve: Arc::default() };
        if spec.is_plain_walk() {
            let Interval { lower, upper } = sweep.scales();
            let scales = Interval::new(ln(lower), ln(upper)).points(80).map(exp);
            sweep.exact_curve = scales.map(|scale| [scale, theory::acceptance(dimension, scale)]).collect();
            sweep.exact_best = Some(theory::acceptance(dimension, theory::best_scale(dimension)));
        }
        Ok(sweep)
    }

    /// From a little below the least scale to a little above the greatest.
    pub fn scales(&self) -> Interval {
        Interval::new(self.trials[0].scale / 1.2, self.trials[self.trials.len() - 1].scale * 1.2)
    }

    /// The acceptance rate at the best scale, beside the exact one.
    pub fn best_acceptance(&self) -> Estimate {
        let rate = self.best().and_then(|best| best.acceptance);
        rate.map_or(Estimate::missing(Doubt::TooShort), Estimate::point).beside(self.exact_best)
    }

    /// The top of a parabola through the five best neighbouring trials, once there are five.
    pub fn best(&self) -> Option<Best> {
        let measured = |trials: &[Trial; RUN]| {
            Some(SVector::<f64, RUN>::from_vec(trials.iter().map(Trial::efficiency).collect::<Option<_>>()?))
        };
        let runs = self.trials.array_windows().filter_map(|trials| Some((trials, measured(trials)?)));
        let (trials, heights) = runs.max_by(|a, b| a.1.sum().total_cmp(&b.1.sum()))?;
        // The hill leans against the log of the scale, but is nearly symmetric against the root of the acceptance rate.
        let roots = trials.each_ref().map(|trial| trial.acceptance().map_or(f64::NAN, |rate| -rate.sqrt()));
        let places =
            if roots.is_sorted_by(|a, b| a < b) { roots } else { trials.each_ref().map(|trial| ln(trial.scale)) };
        let (top, efficiency) = summit(places, heights)?;
        let below = places.partition_point(|&place| place <= top).clamp(1, RUN - 1) - 1;
        let (a, b, share) =
            (&trials[below], &trials[below + 1], Interval::new(places[below], places[below + 1]).fraction(top));
        Some(Best {
            scale: a.scale * pow(b.scale / a.scale, share),
            acceptance: a.acceptance().zip(b.acceptance()).map(|(a, b)| Interval::new(a, b).at(share)),
            efficiency,
        })
    }
}

/// The place and height of the highest point, among the rising `places`, of the parabola that best fits `heights`.
fn summit(places: [f64; RUN], heights: SVector<f64, RUN>) -> Option<(f64, f64)> {
    let span = Interval::new(places[0], places[RUN - 1]);
    let powers = SMatrix::<f64, RUN, 3>::from_fn(|row, power| powi(span.fraction(places[row]), power as i32));
    let fit = powers.tr_mul(&powers).cholesky()?.solve(&powers.tr_mul(&heights));
    let candidates = [0.0, 1.0, (-0.5 * fit[1] / fit[2]).clamp(0.0, 1.0)];
    let tops = candidates.map(|share| (span.at(share), fit[0] + share * (fit[1] + share * fit[2])));
    tops.into_iter().reduce(|a, b| if b.1 > a.1 { b } else { a })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn run(sampler: &str, dimension: usize, strides: &[u64]) -> Sweep {
        let mut sweep = Sweep::new(&sampler.parse().unwrap(), dimension, Stream::new(1)).unwrap();
        for trial in &mut sweep.trials {
            strides.iter().for_each(|&steps| trial.advance(steps).unwrap());
        }
        sweep
    }

    #[test]
    fn a_random_walk_accepts_as_theory_says_and_is_best_where_it_says() {
        for (dimension, best_efficiency) in [(1, 233.0), (40, 331.0 / 40.0)] {
            let sweep = run("rwm", dimension, &[200_000]);
            for trial in &sweep.trials {
                assert!((trial.acceptance().unwrap() - theory::acceptance(dimension, trial.scale)).abs() < 0.01);
            }
            let best = sweep.best().unwrap();
            assert!((best.acceptance.unwrap() - sweep.exact_best.unwrap()).abs() < 0.035, "{dimension}: {best:?}");
            // The ESS of 1,000 steps is about 233 in one dimension, and tends to 331/d.
            assert!((best.efficiency / best_efficiency - 1.0).abs() < 0.1, "{dimension}: {best:?}");
        }
    }

    #[test]
    fn the_way_that_steps_are_split_changes_nothing() {
        let numbers = |sweep: Sweep| -> Vec<_> {
            sweep.trials.iter().map(|trial| (trial.acceptance(), trial.efficiency(), trial.trace.band())).collect()
        };
        for sampler in ["rwm", "adaptive"] {
            assert_eq!(numbers(run(sampler, 3, &[5000])), numbers(run(sampler, 3, &[1, 2, 998, 3999])));
        }
    }
}
