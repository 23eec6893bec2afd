//! One sampler's crowd of chains, and the censuses taken of it.

use std::{
    array::from_fn,
    sync::{Arc, OnceLock},
};

use anyhow::Result;
use rayon::prelude::*;

use super::{Course, distance::total_variation};
use crate::{
    chains::{milestones, trouble},
    framework::{Draws, LaneReport, Sink},
    geometry::Xy,
    math::hypot,
    random::Stream,
    sampler::{ChainSet, Spec},
    stats::{Counts, Doubt, Estimate, Recent},
};

const CENSUSES_PER_DOUBLING: u64 = 16;
/// Groups of chains in each parallel task. It is fixed, so that sums do not depend on the threads.
const GROUPS_PER_TASK: usize = 64;
/// The states of the first chain that are remembered.
const TRAIL: usize = 8;
/// A mean that has moved by this many standard errors since a quarter of the run may still be moving.
const DRIFT: f64 = 4.0;
/// With fewer chains than this, chance hides both the distance and the drift.
const SIZE_TO_JUDGE: usize = 1000;

/// The mean of something over the chains, and the standard error of that mean.
#[derive(Clone, Copy)]
struct Average {
    mean: f64,
    se: f64,
}

/// The crowd at one step.
#[derive(Clone, Copy)]
pub struct Census {
    pub step: u64,
    /// The total-variation distance from f, where f's masses are known.
    pub distance: Option<f64>,
    averages: [Average; 2],
}

/// All that is shown of the present step.
pub struct Present {
    pub census: Census,
    /// Each cell's share of the chains, less its mass.
    pub excesses: Vec<f64>,
    pub estimates: Vec<Estimate>,
    /// The chains in fine bins, for pictures.
    pub counts: Counts,
}

#[derive(Clone)]
pub struct Flock {
    pub spec: Spec,
    pub steps: u64,
    pub burn_in: u64,
    /// The first chain's latest states, oldest first.
    pub trail: Recent<Xy, TRAIL>,
    /// The census at step 0 and at each milestone since.
    pub censuses: Vec<Census>,
    course: Arc<Course>,
    chain_set: ChainSet,
    present: OnceLock<Arc<Present>>,
}

impl Flock {
    pub fn new(course: &Arc<Course>, spec: &Spec, burn_in: u64, stream: Stream) -> Result<Self> {
        let mut flock = Self {
            spec: spec.clone(),
            steps: 0,
            burn_in: burn_in.max(spec.warm_up()),
            trail: Recent::default(),
            censuses: Vec::new(),
            course: course.clone(),
            chain_set: spec.chain_set(&course.ground.setting(course.start), course.chains, stream)?,
            present: OnceLock::new(),
        };
        flock.trail.push(course.start);
        flock.censuses.push(flock.census().0);
        Ok(flock)
    }

    fn run(&mut self, steps: u64) {
        self.present.take();
        for (steps, is_milestone) in milestones::legs(self.steps, self.steps + steps, CENSUSES_PER_DOUBLING) {
            let mut trails: Vec<_> = self.chain_set.groups().map(|_| None).collect();
            trails[0] = Some(&mut self.trail);
            self.chain_set.advance_with(steps, &mut trails, |trail, positions| {
                if let Some(trail) = trail {
                    trail.push([positions[0], positions[1]]);
                }
            });
            self.steps += steps;
            if is_milestone {
                self.censuses.push(self.census().0);
            }
        }
    }

    /// The estimates use each chain's last state alone, so that is its one draw.
    pub fn advance(&mut self, steps: u64, sink: &mut Sink) -> Result<()> {
        let Some(earlier) = steps.checked_sub(1).filter(|_| !sink.is_nobody()) else {
            self.run(steps);
            return Ok(());
        };
        self.run(earlier);
        let before: Vec<Xy> = self.chain_set.positions().collect();
        self.run(1);
        let (lane, first) = (&self.spec.to_string(), self.steps);
        self.chain_set.positions().zip(before).zip(1..).try_for_each(|((now, before), chain)| {
            sink.take(Draws { lane, chain, first, variables: &["x", "y"], values: &now, accepted: &[now != before] })
        })
    }

    fn groups(&self) -> Vec<&[Xy]> {
        self.chain_set.groups().map(|rows| rows.as_chunks().0).collect()
    }

    /// The average over the chains of each of some functions.
    fn averages<const N: usize>(&self, values: impl Fn(Xy) -> [f64; N] + Sync) -> [Average; N] {
        let groups = self.groups();
        // Sums of differences from one of the values keep their digits far from zero.
        let origin = values(groups[0][0]);
        let sums = |groups: &[&[Xy]]| {
            groups.iter().copied().flatten().fold([[0.0; N]; 2], |[sums, squares], point| {
                let values = values(*point);
                let offsets: [f64; N] = from_fn(|i| values[i] - origin[i]);
                [from_fn(|i| sums[i] + offsets[i]), from_fn(|i| squares[i] + offsets[i] * offsets[i])]
            })
        };
        let parts: Vec<_> = groups.par_chunks(GROUPS_PER_TASK).map(sums).collect();
        let chains = self.course.chains as f64;
        from_fn(|i| {
            let [offset, square] = [0, 1].map(|power| parts.iter().map(|part| part[power][i]).sum::<f64>() / chains);
            Average { mean: origin[i] + offset, se: ((square - offset * offset).abs() / (chains - 1.0)).sqrt() }
        })
    }

    /// The census now, and the excesses that its distance sums.
    fn census(&self) -> (Census, Vec<f64>) {
        let excesses = self.course.yardstick.as_ref().ok().map(|yardstick| {
            let parts: Vec<_> = self.groups().par_chunks(GROUPS_PER_TASK).map(|part| yardstick.count(part)).collect();
            yardstick.excesses(&parts)
        });
        let distance = excesses.as_deref().map(total_variation);
        (Census { step: self.steps, distance, averages: self.averages(|point| point) }, excesses.unwrap_or_default())
    }

    pub fn present(&self) -> &Present {
        self.present.get_or_init(|| {
            let (census, excesses) = self.census();
            let estimates = self.course.ground.estimands.iter().enumerate().map(|(axis, estimand)| {
                let average = match &estimand.formula {
                    Some(formula) => self.averages(|point| [formula.evaluate(point)])[0],
                    None => census.averages[axis],
                };
                self.estimate(average, self.doubt(&census)).beside(estimand.truth.ok())
            });
            let mut counts = Counts::new(self.course.ground.window, 120);
            self.groups().into_iter().for_each(|points| counts.extend(points));
            Arc::new(Present { census, excesses, estimates: estimates.collect(), counts })
        })
    }

    fn estimate(&self, Average { mean, se }: Average, doubt: Option<Doubt>) -> Estimate {
        let unsure = |doubt| Estimate::point(mean).doubted(doubt);
        match se {
            _ if self.steps == 0 => Estimate::missing(Doubt::NoDraws),
            _ if self.course.chains == 1 => unsure(Doubt::TooShort),
            _ if !(mean + se).is_finite() => unsure(Doubt::NotFinite),
            0.0 => unsure(Doubt::Constant),
            _ => Estimate { doubt, ..Estimate::mean(mean, se, self.course.chains as f64) },
        }
    }

    /// An interval is for the mean at this step, which is f's only once the start is forgotten.
    ///
    /// A mean feels the start for longer than the distance does, so reaching the floor is not enough.
    fn doubt(&self, now: &Census) -> Option<Doubt> {
        let latest_by = |step: u64| self.censuses.iter().rfind(|census| census.step <= step);
        let (early, halfway) = (latest_by(now.step / 4)?, latest_by(now.step / 2)?);
        let has_moved = |(a, b): (&Average, &Average)| (a.mean - b.mean).abs() > DRIFT * hypot(a.se, b.se);
        let reason = if now.step <= self.burn_in {
            "the chains are still in their burn-in"
        } else if self.is_at_floor(now) == Some(false) {
            "the chains are not yet spread as f is, so their mean may not be f's"
        } else if self.is_at_floor(halfway) == Some(false) || now.averages.iter().zip(&early.averages).any(has_moved) {
            "the chains have settled too lately for their mean to have forgotten the start"
        } else if self.course.chains < SIZE_TO_JUDGE {
            "there are too few chains to tell whether they have forgotten their start"
        } else {
            return None;
        };
        Some(Doubt::Because(reason.to_owned()))
    }

    /// Whether exact draws could have been as far from f.
    fn is_at_floor(&self, census: &Census) -> Option<bool> {
        Some(census.distance? <= self.course.yardstick.as_ref().ok()?.ceiling)
    }

    /// The first milestone at which the crowd was at the floor.
    pub fn settled_at(&self) -> Option<u64> {
        self.censuses.iter().skip(1).find(|census| self.is_at_floor(census) == Some(true)).map(|census| census.step)
    }

    pub fn troubles(&self) -> Vec<String> {
        trouble::of(&self.spec, self.chain_set.eval_counts())
    }

    pub fn report(&self) -> LaneReport {
        let (Course { ground, chains, yardstick, .. }, present) = (&*self.course, self.present());
        let report = LaneReport::new(self.spec.to_string())
            .accepting(
                (self.steps > 0).then(|| self.chain_set.accepted() as f64 / (self.steps as f64 * *chains as f64)),
            )
            .warn(self.troubles())
            .warn(yardstick.as_ref().err().map(|reason| format!("no distance from f: {reason}")))
            .count("chains", *chains as u64)
            .figure("total_variation", present.census.distance)
            .figure("floor", yardstick.as_ref().ok().map(|yardstick| yardstick.floor));
        let report = match self.settled_at() {
            Some(step) => report.count("settled_at", step),
            None => report.figure("settled_at", None),
        };
        ground.estimands.iter().zip(&present.estimates).fold(report, |report, (estimand, estimate)| {
            report.estimate(&estimand.name, estimate.clone()).warn(estimand.withheld())
        })
    }

    pub fn bytes(&self) -> usize {
        self.spec.chain_set_bytes(2, self.course.chains)
    }
}
