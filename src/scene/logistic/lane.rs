//! One chain on a regression, and all that is estimated from it.

use std::sync::{Arc, OnceLock};

use anyhow::{Context, Result};

use super::study::Study;
use crate::{
    chains::trouble,
    framework::LaneReport,
    geometry::{Interval, Xy},
    math::{asinh, hypot, pow, powi, sinh},
    model::logistic::{Bridge, Linear, chance},
    random::{Rng, Stream},
    sampler::{Block, Chain, Projection, Setting, Spec, Story},
    stats::{
        Correlation, Counts, DRAWS_PER_SQUARED_SKEWNESS, Doubt, Estimate, Histogram, Normal, Rate, Recent, Series,
        Trace,
    },
    target::Density,
};

/// Draws remembered one by one.
const RECENT: usize = 400;
/// The most curves kept for the credible band.
const CURVES: usize = 1024;

/// A relative error above this means that a handful of draws carry a mean, and that rarer ones may be missing.
const SPARSE: f64 = 0.15;

/// A mean of chances, doubted if they are too skewed for so few draws.
///
/// The draws' own skewness is least just when the rare ones are missing, so it is taken from a normal fit to their
/// log-odds.
fn doubted_if_skewed(mean: Estimate, log_odds: &Series) -> Estimate {
    let fit = Normal { mean: -log_odds.mean().abs(), sd: log_odds.variance().sqrt() };
    let nodes =
        Interval::around(fit.mean, 9.0 * fit.sd).points(181).map(|at| (chance(at), fit.density(at) * fit.sd / 10.0));
    let moment =
        |about: f64, power| nodes.clone().map(|(chance, mass)| mass * powi(chance - about, power)).sum::<f64>();
    let centre = moment(0.0, 1);
    let skewness = moment(centre, 3) / pow(moment(centre, 2), 1.5);
    if mean.ess.is_none_or(|ess| ess > DRAWS_PER_SQUARED_SKEWNESS * skewness * skewness) {
        return mean;
    }
    mean.doubted(Doubt::Because("a few rare draws carry this mean, so its interval is not to be trusted".into()))
}

/// The draws of one linear quantity.
#[derive(Clone)]
pub struct Marginal {
    pub series: Series,
    centre: f64,
    unit: f64,
    /// Of asinh of the distance from the mode in Laplace deviations: fine in the middle, yet with no draw outside.
    spread: Histogram,
}

impl Marginal {
    fn new(linear: &Linear) -> Self {
        let spread = Histogram::new(Interval::new(-6.0, 6.0), 1200);
        Self { series: Series::default(), centre: linear.centre, unit: linear.sd(), spread }
    }

    fn push(&mut self, value: f64) {
        self.series.push(value);
        self.spread.push(asinh((value - self.centre) / self.unit));
    }

    /// The value below which a share of the draws lie.
    pub fn quantile(&self, share: f64) -> f64 {
        self.centre + self.unit * sinh(self.spread.quantile(share))
    }

    /// The central 95% of the draws, once there are enough to have tails.
    pub fn credible(&self) -> Option<Interval> {
        (self.series.count() >= 40).then(|| Interval::new(self.quantile(0.025), self.quantile(0.975)))
    }

    /// The density of the draws in each of some equal bars.
    pub fn densities(&self, range: Interval, bars: usize) -> Vec<f64> {
        let below = |edge: f64| self.spread.share_below(asinh((edge - self.centre) / self.unit));
        let shares: Vec<_> = range.points(bars + 1).map(below).collect();
        shares.windows(2).map(|pair| (pair[1] - pair[0]) * bars as f64 / range.width()).collect()
    }
}

/// A lane's estimates, which take too long to work out on the drawing thread.
#[derive(Clone)]
pub struct Findings {
    pub coefficients: Vec<Estimate>,
    pub predictive: Estimate,
    pub log_evidence: Estimate,
}

#[derive(Clone)]
pub struct Lane {
    pub study: Arc<Study>,
    pub chain: Chain,
    pub burn_in: u64,
    pub accepted: Rate,
    pub story: Option<Story>,
    /// The latest draws, newest last: each as a point of the map and as a curve.
    pub recent: Recent<[Xy; 2], RECENT>,
    /// Evenly spaced draws from the whole run, as curves. When they fill up, every other one goes.
    pub curves: Vec<Xy>,
    stride: u64,
    pub traces: [Trace; 2],
    pub cloud: Counts,
    pub coefficients: Vec<Marginal>,
    /// The log-odds at the question.
    pub log_odds: Marginal,
    predictive: Series,
    bridge: Bridge,
    bridge_rng: Rng,
    /// The bridge's upper terms, which are independent, and its lower ones, which follow the chain.
    terms: [Series; 2],
    findings: OnceLock<Findings>,
}

impl Lane {
    pub fn new(study: &Arc<Study>, spec: &Spec, burn_in: u64, stream: Stream) -> Result<Self> {
        let setting = Setting::new(study.posterior.clone(), &vec![0.0; study.posterior.dimension()]);
        let chain = spec.chain(&setting, stream.named("chain").rng());
        Ok(Self {
            study: study.clone(),
            chain: chain.context("this sampler cannot run on a logistic posterior")?,
            burn_in: burn_in.max(spec.warm_up()),
            accepted: Rate::default(),
            story: None,
            recent: Recent::default(),
            curves: Vec::new(),
            stride: 1,
            traces: Default::default(),
            cloud: Counts::new(study.window, 120),
            coefficients: study.coefficients.iter().map(|coefficient| Marginal::new(&coefficient.linear)).collect(),
            log_odds: Marginal::new(&study.question.log_odds),
            predictive: Series::default(),
            bridge: Bridge::new(&study.posterior),
            bridge_rng: stream.named("bridge").rng(),
            terms: Default::default(),
            findings: OnceLock::new(),
        })
    }

    pub fn steps(&self) -> u64 {
        self.traces[0].count()
    }

    pub fn acceptance(&self) -> Option<f64> {
        self.accepted.share().filter(|_| self.chain.spec().acceptance_is_meaningful())
    }

    /// Takes some steps, and shows `kept` the step, the coefficients and the verdict of each after burn-in.
    pub fn advance<E>(
        &mut self,
        steps: u64,
        mut kept: impl FnMut(u64, &[f64], bool) -> Result<(), E>,
    ) -> Result<(), E> {
        let (mut block, mut raw) = (Block::default(), Vec::new());
        self.findings.take();
        for left in (0..steps).rev() {
            let accepted = if left > 0 {
                self.chain.run(1, &mut block);
                block.accepted[0]
            } else {
                self.story.insert(self.chain.watch(Projection::FIRST_TWO)).accepted
            };
            self.record(accepted);
            if self.steps() > self.burn_in {
                self.keep(&mut raw);
                kept(self.steps(), &raw, accepted)?;
            }
        }
        Ok(())
    }

    fn record(&mut self, accepted: bool) {
        let white = self.chain.position();
        let place = self.study.on_plane(white);
        self.accepted.extend(&[accepted]);
        self.traces.iter_mut().zip(place).for_each(|(trace, value)| trace.push(value));
        self.recent.push([place, self.study.curve(white)]);
    }

    fn keep(&mut self, raw: &mut Vec<f64>) {
        let (study, white) = (&*self.study, self.chain.position());
        raw.clear();
        raw.extend(study.coefficients.iter().map(|coefficient| coefficient.linear.at(white)));
        self.coefficients.iter_mut().zip(&*raw).for_each(|(marginal, &value)| marginal.push(value));
        self.cloud.extend(&[study.on_plane(white)]);
        if self.predictive.count().is_multiple_of(self.stride) {
            self.curves.push(study.curve(white));
            if self.curves.len() == CURVES {
                self.curves = self.curves.iter().step_by(2).copied().collect();
                self.stride *= 2;
            }
        }
        let log_odds = study.question.log_odds.at(white);
        self.log_odds.push(log_odds);
        self.predictive.push(chance(log_odds));
        self.terms[0].push(self.bridge.upper_term(&study.posterior, &mut self.bridge_rng));
        self.terms[1].push(self.bridge.lower_term(self.chain.log_density(), white));
    }

    /// The log evidence so far, against the step.
    pub fn running_evidence(&self) -> Vec<Xy> {
        let pairs = self.terms[0].running_means().into_iter().zip(self.terms[1].running_means());
        pairs
            .map(|([count, upper], [_, lower])| [self.burn_in as f64 + count, self.bridge.log_evidence(upper, lower)])
            .collect()
    }

    pub fn laplace_evidence(&self) -> f64 {
        self.bridge.log_guess
    }

    pub fn findings(&self) -> &Findings {
        self.findings.get_or_init(|| {
            let study = &self.study;
            let mean = |series: &Series, exact| series.estimate(Correlation::AllLags).beside(exact);
            let coefficients = self.coefficients.iter().zip(&study.coefficients);
            Findings {
                coefficients: coefficients.map(|(marginal, known)| mean(&marginal.series, known.exact)).collect(),
                predictive: doubted_if_skewed(mean(&self.predictive, study.question.exact), &self.log_odds.series),
                log_evidence: self
                    .log_evidence()
                    .beside(study.quadrature.as_ref().ok().map(|exact| exact.log_evidence)),
            }
        })
    }

    /// The two means of the bridge are independent, so their relative errors add in squares.
    fn log_evidence(&self) -> Estimate {
        let [upper, lower] =
            [self.terms[0].estimate(Correlation::Ignored), self.terms[1].estimate(Correlation::AllLags)];
        let doubt = lower.doubt.clone().or(upper.doubt.clone());
        let value = self.bridge.log_evidence(self.terms[0].mean(), self.terms[1].mean());
        let relative = |mean: &Estimate| Some(mean.se? / mean.value?).filter(|error| error.is_finite());
        let estimate = match (relative(&upper), relative(&lower), lower.ess) {
            (Some(first), Some(second), Some(ess)) => Estimate::mean(value, hypot(first, second), ess),
            _ => Estimate::point(value),
        };

        let sparse = estimate.se.is_none_or(|se| se > SPARSE);
        let sparse = sparse
            .then(|| Doubt::Because("the posterior and its Laplace approximation overlap too little as yet".into()));
        doubt.or(sparse).into_iter().fold(estimate, Estimate::doubted)
    }

    /// What is wrong with the sampler itself.
    pub fn troubles(&self) -> Vec<String> {
        let mistake = trouble::mistake(self.chain.spec());
        let divergences = Some(self.chain.eval_counts().divergences).filter(|&count| count > 0);
        mistake
            .into_iter()
            .chain(divergences.map(|count| format!("{count} divergent paths: the estimates may be biased")))
            .collect()
    }

    pub fn report(&self) -> LaneReport {
        let (study, findings) = (&*self.study, self.findings());
        let with_credible = |estimate: &Estimate, credible: Option<Interval>| {
            let estimate = estimate.clone().with("credible_lower", credible.map(|ends| ends.lower));
            estimate.with("credible_upper", credible.map(|ends| ends.upper))
        };
        let at_mle = |linear: &Linear| study.mle.as_ref().ok().map(|mle| linear.at(mle));
        let mut report = LaneReport::new(self.chain.spec().to_string()).accepting(self.acceptance());
        report =
            report.reading(&study.roles).warn(&study.notes).warn(self.troubles()).warn(study.quadrature.as_ref().err());
        for ((known, marginal), estimate) in
            study.coefficients.iter().zip(&self.coefficients).zip(&findings.coefficients)
        {
            let sd = Some(marginal.series.variance().sqrt()).filter(|_| marginal.series.count() > 1);
            let estimate =
                with_credible(estimate, marginal.credible()).with("sd", sd).with("mle", at_mle(&known.linear));
            report = report.estimate(&known.name, estimate.with("laplace", Some(known.linear.centre)));
        }
        let chances = self.log_odds.credible().map(|ends| Interval::new(chance(ends.lower), chance(ends.upper)));
        let predictive =
            with_credible(&findings.predictive, chances).with("mle", at_mle(&study.question.log_odds).map(chance));
        report
            .estimate("log_evidence", findings.log_evidence.clone().with("laplace", Some(self.laplace_evidence())))
            .estimate("predictive", predictive)
            .figure("predictive_at", study.question.at.first().copied())
            .count("rows", study.rows as u64)
            .count("rows_left_out", study.left_out as u64)
    }

    pub fn bytes(&self) -> usize {
        (self.coefficients.len() + 4) * (self.predictive.bytes() + 10_000) + self.cloud.bytes()
    }
}
