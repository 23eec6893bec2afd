//! Every variable's summary, and the verdict on them all.

use rayon::prelude::*;

use super::exact::Trial;
use crate::{
    figure::number,
    framework::{LaneReport, Status},
    stats::{
        Doubt, Estimate, TRUSTED_RHAT,
        posterior::{Mixing, Summary, Undefined},
    },
    table::{chains::Lane, counted, listed},
};

/// The least bulk and tail ESS that Vehtari et al. (2021) recommend.
pub const ENOUGH: f64 = crate::stats::TRUSTED_CHAIN_ESS;

/// A few words, and the reason for them.
#[derive(Clone, Debug)]
pub struct Verdict {
    pub status: Status,
    pub headline: &'static str,
    pub reason: String,
}

/// One lane's draws and their summaries.
pub struct Findings {
    pub lane: Lane,
    pub summaries: Vec<Summary>,
    pub acceptance: Option<f64>,
    divergences: usize,
}

pub fn least_ess(mixing: &Mixing) -> f64 {
    mixing.ess_tail.map_or(mixing.ess_bulk, |tail| tail.min(mixing.ess_bulk))
}

impl Findings {
    pub fn new(lane: Lane) -> Self {
        let summaries =
            (0..lane.variables.len()).into_par_iter().map(|place| Summary::of(&lane.draws(place))).collect();
        let accepted =
            lane.chains.iter().map(|chain| Some(chain.accepted.as_ref()?.iter().sum::<f64>())).sum::<Option<f64>>();
        let acceptance = accepted
            .map(|sum| sum / (lane.chains.len() * lane.length()) as f64)
            .filter(|share| (0.0..=1.0).contains(share));
        let divergences = lane.chains.iter().map(|chain| chain.divergences).sum();
        Self { lane, summaries, acceptance, divergences }
    }

    /// The mean of one variable, with everything else that is known of it.
    pub fn estimate(&self, place: usize, trial: Option<&Trial>) -> Estimate {
        let Summary { mean, sd, quantiles: [q5, median, q95], mixing } = self.summaries[place];
        let estimate = match mixing {
            Ok(mixing) => {
                let estimate = Estimate::mean(mean, mixing.mcse, mixing.ess_mean);
                match least_ess(&mixing) {
                    _ if mixing.rhat > TRUSTED_RHAT && self.lane.chains.len() == 1 => {
                        estimate.doubted(Doubt::Because(format!(
                            "the halves of the chain disagree (R-hat {:.3}), so the interval is not to be trusted",
                            mixing.rhat
                        )))
                    }
                    _ if mixing.rhat > TRUSTED_RHAT => estimate.doubted(Doubt::Disagreement(mixing.rhat)),
                    ess if ess < ENOUGH => estimate.doubted(Doubt::FewEffective(ess)),
                    _ => estimate,
                }
            }
            Err(reason) => Estimate::point(mean).doubted(Doubt::Because(format!("no ESS or R-hat; {reason}"))),
        };
        let [sd, q5, median, q95] =
            [sd, q5, median, q95].map(|figure| Some(figure).filter(|figure| figure.is_finite()));
        let mixing = mixing.ok();
        estimate
            .beside(trial.and_then(|trial| trial.mean_of(place)))
            .with("sd", sd)
            .with("q5", q5)
            .with("median", median)
            .with("q95", q95)
            .with("ess_bulk", mixing.map(|mixing| mixing.ess_bulk))
            .with("ess_tail", mixing.and_then(|mixing| mixing.ess_tail))
            .with("rhat", mixing.map(|mixing| mixing.rhat))
    }

    /// The worst thing that can be said of the chains, or that there is nothing.
    pub fn verdict(&self, trial: Option<&Trial>) -> Verdict {
        let verdict = |status, headline, reason| Verdict { status, headline, reason };
        let named = || self.lane.variables.iter().zip(&self.summaries);
        let mixed = || named().filter_map(|(name, summary)| Some((name, summary.mixing.ok()?)));
        // A constant among moving variables is only a fixed quantity that was saved with them.
        let all_constant = named().all(|(_, summary)| summary.mixing == Err(Undefined::Constant));
        let flaw = named().find_map(|(name, summary)| {
            Some((name, summary.mixing.err().filter(|&flaw| all_constant || flaw != Undefined::Constant)?))
        });
        let highest = mixed().max_by(|a, b| a.1.rhat.total_cmp(&b.1.rhat));
        let fewest = mixed().min_by(|a, b| least_ess(&a.1).total_cmp(&least_ess(&b.1)));
        let (Some((highest, Mixing { rhat, .. })), Some((fewest, mixing)), None) = (highest, fewest, flaw) else {
            return match flaw {
                Some((name, flaw @ (Undefined::Constant | Undefined::Stuck { .. }))) => {
                    verdict(Status::Fail, "Stuck", format!("{name}: {flaw}"))
                }
                Some((name, flaw @ Undefined::NotFinite { .. })) => {
                    verdict(Status::Fail, "Not finite", format!("{name}: {flaw}"))
                }
                _ => verdict(Status::Unsure, "Cannot be judged", Undefined::TooShort.to_string()),
            };
        };
        let (ess, rhat_words) =
            (least_ess(&mixing), number::fixed(rhat, if (rhat - TRUSTED_RHAT).abs() < 5e-4 { 4 } else { 3 }));
        let ess_words = number::count(ess as u64);
        if let Some(reason) = trial.and_then(Trial::mismatch) {
            verdict(Status::Fail, "Does not match the target", reason)
        } else if rhat > TRUSTED_RHAT {
            let (status, advice) = if rhat > 1.05 {
                (Status::Fail, "run longer, or mend the sampler")
            } else {
                (Status::Unsure, "run longer")
            };
            verdict(
                status,
                "Not converged",
                format!("R-hat is {rhat_words} for {highest}, above {TRUSTED_RHAT}; {advice}"),
            )
        } else if self.divergences > 0 {
            verdict(
                Status::Unsure,
                "May be biased",
                format!("{}; take smaller steps", counted(self.divergences, "divergent transition")),
            )
        } else if ess < ENOUGH {
            verdict(
                Status::Unsure,
                "Too few effective draws",
                format!("the ESS is {ess_words} for {fewest}, below {ENOUGH}; run longer"),
            )
        } else if trial.is_some_and(|trial| trial.tests.is_empty()) {
            verdict(
                Status::Unsure,
                "Cannot be judged",
                "the chains mix, but the target has no exact answer to test".into(),
            )
        } else if let Some(trial) = trial {
            verdict(
                Status::Pass,
                "Matches the target",
                format!("within Monte Carlo error of {}", counted(trial.tests.len(), "exact answer")),
            )
        } else {
            verdict(Status::Pass, "No sign of trouble", format!("R-hat at most {rhat_words}, ESS at least {ess_words}"))
        }
    }

    pub fn report(&self, trial: Option<&Trial>, verdict: &Verdict) -> LaneReport {
        let lane = &self.lane;
        let words = format!("{}: {}", verdict.headline, verdict.reason);
        let untailed = lane
            .variables
            .iter()
            .zip(&self.summaries)
            .filter(|(_, summary)| summary.mixing.is_ok_and(|mixing| mixing.ess_tail.is_none()));
        let untailed = Some(listed(untailed.map(|(name, _)| name))).filter(|names| !names.is_empty());
        let report = LaneReport::new(&lane.name)
            .accepting(self.acceptance)
            .warn((verdict.status != Status::Pass).then_some(&words))
            .warn(&lane.notes)
            .reading(&lane.roles)
            .warn(trial.iter().flat_map(|trial| &trial.notes))
            .warn((self.divergences > 0).then(|| counted(self.divergences, "divergent transition")))
            .warn(
                untailed
                    .map(|names| format!("no tail ESS, because over 5% of draws tie at the largest value: {names}")),
            )
            .count("chains", lane.chains.len() as u64)
            .count("draws", lane.length() as u64);
        let named = lane.variables.iter().enumerate();
        LaneReport {
            verdict: Some(words),
            status: Some(verdict.status),
            ..named.fold(report, |report, (place, name)| report.estimate(name, self.estimate(place, trial)))
        }
    }
}
