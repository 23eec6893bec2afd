//! One sampler's crowd of chains, and the censuses taken of it.

use std::array::from_fn;

use rayon::prelude::*;

use super::{Course, distance::total_variation};
use crate::{
    chains::milestones,
    framework::Draws,
    math::hypot,
    sampler::{ChainSet, Init},
    scene::prelude::*,
    stats::Recent,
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
    /// The chains' present states, as so many independent draws.
    pub monitor: Monitor,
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
    tone: Tone,
    course: Arc<Course>,
    chain_set: ChainSet,
    present: OnceLock<Arc<Present>>,
}

impl Flock {
    pub fn new(course: &Arc<Course>, lane: usize) -> Result<Self> {
        let (plan, spec) = (&course.plan, &course.plan.specs[lane]);
        let mut flock = Self {
            spec: spec.clone(),
            steps: 0,
            tone: Tone::Lane(lane),
            burn_in: plan.burn_in.max(spec.warm_up()),
            trail: Recent::default(),
            censuses: Vec::new(),
            course: course.clone(),
            chain_set: spec.chain_set(
                &Init::of(&plan.target.starting_at(&course.start)),
                course.chains,
                plan.stream(lane),
            )?,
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
            sink.take(Draws {
                lane,
                chain,
                first,
                variables: &self.course.plan.problem.variables,
                values: &now,
                accepted: &[now != before],
            })
        })
    }

    fn groups(&self) -> Vec<&[Xy]> {
        self.chain_set.groups().map(|rows| rows.as_chunks().0).collect()
    }

    /// The average of each coordinate over the chains.
    fn averages(&self) -> [Average; 2] {
        let groups = self.groups();
        // Sums of differences from one of the points keep their digits far from zero.
        let origin = groups[0][0];
        let sums = |groups: &[&[Xy]]| {
            let (mut sums, mut squares) = ([0.0; 2], [0.0; 2]);
            for points in groups {
                for point in *points {
                    for i in 0..2 {
                        let offset = point[i] - origin[i];
                        (sums[i], squares[i]) = (sums[i] + offset, squares[i] + offset * offset);
                    }
                }
            }
            [sums, squares]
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
        (Census { step: self.steps, distance, averages: self.averages() }, excesses.unwrap_or_default())
    }

    pub fn present(&self) -> &Present {
        self.present.get_or_init(|| {
            let (census, excesses) = self.census();
            let mut monitor =
                Monitor::new("", self.course.plan.problem.clone(), 1, 0).independent(true).toned(self.tone);
            let mut states = self.groups().into_iter().flatten();
            let state = || states.next().copied().unwrap_or_default();
            monitor.run_each(self.course.chains as u64, &mut Sink::nobody(), state).expect("only a sink can fail");
            monitor.suspect(self.doubt(&census));
            monitor.suspect(trouble::doubt(&self.spec, self.chain_set.eval_counts()));
            Arc::new(Present { census, excesses, monitor })
        })
    }

    /// The start is not a draw.
    pub fn estimates(&self) -> Vec<Estimate> {
        let none = |estimate: &Estimate| Estimate::missing(Doubt::NoDraws).beside(estimate.truth);
        self.present().monitor.estimates().iter().map(if self.steps == 0 { none } else { Estimate::clone }).collect()
    }

    /// An interval is for the mean at this step, which is f's only once the start is forgotten.
    ///
    /// A mean feels the start for longer than the distance does, so reaching the floor is not enough.
    fn doubt(&self, now: &Census) -> Option<Doubt> {
        let latest_by = |step: u64| self.censuses.iter().rfind(|census| census.step <= step);
        let (early, halfway) = (latest_by(now.step / 4)?, latest_by(now.step / 2)?);
        let has_moved = |(a, b): (&Average, &Average)| (a.mean - b.mean).abs() > DRIFT * hypot(a.se, b.se);
        let has_moved =
            self.is_at_floor(halfway) == Some(false) || now.averages.iter().zip(&early.averages).any(has_moved);
        let doubts = [
            (now.step <= self.burn_in, Doubt::BurnIn),
            (self.is_at_floor(now) == Some(false), Doubt::NotSpread),
            (has_moved, Doubt::SettledLately),
            (self.course.chains < SIZE_TO_JUDGE, Doubt::FewChains),
        ];
        doubts.into_iter().find_map(|(applies, doubt)| applies.then_some(doubt))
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
        let (Course { plan, chains, yardstick, .. }, present) = (&*self.course, self.present());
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
        report.findings(plan.problem.quantities.iter().zip(&self.estimates()))
    }

    /// The most memory that a flock of so many chains takes.
    pub fn bytes(spec: &Spec, chains: usize) -> usize {
        spec.chain_set_bytes(2, chains)
    }
}
