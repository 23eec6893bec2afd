//! One sampler's swarm of chains, and the censuses taken of it.
//!
//! Its draws are the chains' states at one step. So no chain keeps a record, and the monitor is given those states afresh.

use rayon::prelude::*;

use super::{
    Course,
    distance::{Yardstick, total_variation},
};
use crate::{
    chains::{milestones, tones},
    framework::Draws,
    math::hypot,
    sampler::{ChainSet, Init},
    scene::prelude::*,
    stats::{Normal, Recent, Series},
};

const CENSUSES_PER_DOUBLING: u64 = 16;
/// Groups of chains that are counted in each parallel task.
const GROUPS_PER_TASK: usize = 64;
/// The states of the first chain that are remembered.
const TRAIL: usize = 8;
/// A mean that has moved by this many standard errors since a quarter of the run may still be moving.
const DRIFT: f64 = 4.0;
/// With fewer chains than this, chance hides both the distance and the drift.
const SIZE_TO_JUDGE: usize = 1000;

/// The swarm at one step.
#[derive(Clone, Copy)]
pub struct Census {
    pub step: u64,
    /// The total-variation distance from f, where f's masses are known.
    pub distance: Option<f64>,
    /// The mean of each coordinate over the chains, with its standard error.
    averages: [Normal; 2],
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
pub struct SwarmLane {
    pub spec: Spec,
    pub steps: u64,
    pub burn_in: u64,
    /// The first chain's latest states, oldest first.
    pub trail: Recent<Xy, TRAIL>,
    /// The census at step 0 and at each milestone since.
    pub censuses: Vec<Census>,
    pub tone: Tone,
    course: Arc<Course>,
    chain_set: ChainSet,
    present: OnceLock<Arc<Present>>,
}

impl SwarmLane {
    pub fn new(course: &Arc<Course>, index: usize) -> Result<Self> {
        let (plan, spec) = (&course.plan, &course.plan.specs[index]);
        let init = Init::of(&plan.target).starting_at(&course.start);
        let mut lane = Self {
            spec: spec.clone(),
            steps: 0,
            tone: tones(&plan.specs)[index],
            burn_in: plan.burn_in.max(spec.warm_up()),
            trail: Recent::default(),
            censuses: Vec::new(),
            course: course.clone(),
            chain_set: spec.chain_set(&init, course.chains, plan.stream(index))?,
            present: OnceLock::new(),
        };
        lane.trail.push(course.start);
        lane.censuses.push(lane.census().0);
        Ok(lane)
    }

    fn run(&mut self, steps: u64) {
        self.present.take();
        for (steps, is_milestone) in milestones::legs(self.steps, self.steps + steps, CENSUSES_PER_DOUBLING) {
            self.chain_set.follow(steps, |first| self.trail.push(first));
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

    fn averages(&self) -> [Normal; 2] {
        let mut series = [(); 2].map(|()| Series::with_batches(2));
        self.groups().into_iter().for_each(|states| Series::extend_all(series.each_mut(), states, |state| *state));
        series.map(|series| Normal { mean: series.mean(), sd: (series.variance() / series.count() as f64).sqrt() })
    }

    /// The census now, and the excesses that its distance sums.
    fn census(&self) -> (Census, Vec<f64>) {
        let excesses = |yardstick: &Yardstick| {
            let parts: Vec<_> = self.groups().par_chunks(GROUPS_PER_TASK).map(|part| yardstick.count(part)).collect();
            yardstick.excesses(&parts)
        };
        let (averages, excesses) =
            rayon::join(|| self.averages(), || self.course.yardstick.as_ref().ok().map(excesses));
        let distance = excesses.as_deref().map(total_variation);
        (Census { step: self.steps, distance, averages }, excesses.unwrap_or_default())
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
        let has_moved = |(a, b): (&Normal, &Normal)| (a.mean - b.mean).abs() > DRIFT * hypot(a.sd, b.sd);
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

    /// The first milestone at which the swarm was at the floor.
    pub fn settled_at(&self) -> Option<u64> {
        self.censuses.iter().skip(1).find(|census| self.is_at_floor(census) == Some(true)).map(|census| census.step)
    }

    /// That milestone, if the swarm is still there: a wrong sampler's may only be passing through.
    pub fn arrival(&self) -> Option<u64> {
        self.settled_at().filter(|_| self.is_at_floor(&self.present().census) == Some(true))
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

    /// The most memory that a lane of so many chains takes.
    pub fn bytes(spec: &Spec, chains: usize) -> usize {
        spec.chain_set_bytes(2, chains)
    }
}
