//! One sampler's run, repeated many times over.

use std::{
    convert::Infallible,
    sync::{Arc, OnceLock},
};

use anyhow::Result;
use rayon::prelude::*;

use super::{
    Plan,
    findings::{Findings, METHODS},
};
use crate::{
    chains::trouble,
    framework::{Draws, LaneReport, Sink},
    geometry::Xy,
    random::Stream,
    sampler::{Block, Chain, EvalCounts, Spec},
    stats::{Series, Trace},
};

/// Steps between updates of the statistics: few enough to share the cache with the generator's tables.
const BLOCK: u64 = 512;
/// The fewest steps, over all chains, that are worth handing to another thread.
const TASK: u64 = 16_384;
/// With fewer chains than this, each is quicker alone than abreast.
const FEWEST_BATCHED: usize = 16;
/// Steps abreast between updates of the statistics.
const ROUNDS: u64 = 256;
/// Series that are summed side by side: as many as the registers hold.
const SIDE_BY_SIDE: usize = 4;
/// Each chain keeps few batch means, since there are thousands of chains.
const BATCHES: usize = 128;

/// A chain, with its values of g.
#[derive(Clone)]
pub struct Member {
    pub chain: Chain,
    /// The values after burn-in.
    pub series: Series,
    /// All the values, for the first chain alone.
    pub trace: Option<Box<Trace>>,
    accepted: u64,
}

impl Plan {
    /// g at a point.
    pub fn value(&self, at: Xy) -> f64 {
        self.g().formula.as_ref().map_or(at[self.estimand & 1], |formula| formula.evaluate(at))
    }

    /// g at each of some points.
    #[inline(always)]
    fn values(&self, points: &[Xy], into: &mut [f64]) {
        let places = into.iter_mut().zip(points);
        match (&self.g().formula, self.estimand) {
            (Some(formula), _) => places.for_each(|(value, at)| *value = formula.evaluate(*at)),
            (None, 0) => places.for_each(|(value, [x, _])| *value = *x),
            (None, _) => places.for_each(|(value, [_, y])| *value = *y),
        }
    }
}

impl Member {
    /// Runs from step `from` to step `to`, and shows `kept` the draws after burn-in, with the step of their first.
    fn advance<E>(
        &mut self,
        [mut from, to, burn_in]: [u64; 3],
        plan: &Plan,
        block: &mut Block,
        mut kept: impl FnMut(u64, &[Xy], &[bool]) -> Result<(), E>,
    ) -> Result<(), E> {
        while from < to {
            let steps = (to - from).min(BLOCK);
            self.chain.run(steps as usize, block);
            self.accepted += u64::from(block.accepted.iter().map(|&accepted| u16::from(accepted)).sum::<u16>());
            let (draws, skipped) = (block.positions.as_chunks().0, burn_in.saturating_sub(from).min(steps) as usize);
            if let Some(trace) = &mut self.trace {
                trace.extend(draws, |draw| plan.value(*draw));
            }
            match &plan.g().formula {
                Some(formula) => self.series.extend(&draws[skipped..], |draw| formula.evaluate(*draw)),
                None => self.series.extend(&draws[skipped..], |draw| draw[plan.estimand & 1]),
            }
            kept(from + skipped as u64 + 1, &draws[skipped..], &block.accepted[skipped..])?;
            from += steps;
        }
        Ok(())
    }

    /// Like [`Member::advance`] for each member of a team whose chains can run abreast.
    fn advance_batched(team: &mut [Self], [mut from, to, burn_in]: [u64; 3], plan: &Plan, rows: &mut Vec<Row>) {
        while from < to {
            let steps = (to - from).min(ROUNDS);
            rows.resize(steps as usize, [0.0; _]);
            let mut chains: Vec<_> = team.iter_mut().map(|member| &mut member.chain).collect();
            let mut empty = rows.iter_mut();
            let accepted = Chain::run_batched(
                &mut chains,
                steps as usize,
                #[inline(always)]
                |positions| plan.values(positions, empty.next().expect("there is a row for each step")),
            );
            for (i, member) in team.iter_mut().enumerate() {
                member.accepted += accepted[i];
                if let Some(trace) = &mut member.trace {
                    trace.extend(rows, |row| row[i]);
                }
            }
            Self::keep(team, &rows[burn_in.saturating_sub(from).min(steps) as usize..]);
            from += steps;
        }
    }

    fn keep(team: &mut [Self], rows: &[Row]) {
        let (sets, rest) = team.as_chunks_mut::<SIDE_BY_SIDE>();
        for (i, set) in sets.iter_mut().enumerate() {
            Series::extend_all(set.each_mut().map(|member| &mut member.series), rows, |row| row.as_chunks().0[i]);
        }
        for (member, i) in rest.iter_mut().zip(sets.len() * SIDE_BY_SIDE..) {
            member.series.extend(rows, |row| row[i]);
        }
    }
}

/// The value of g for each member of a team, at one step. The spare cache line keeps the values of one
/// member from competing for the same few places in the cache.
type Row = [f64; Chain::BATCH + 8];

#[derive(Clone)]
pub struct Replicates {
    pub spec: Spec,
    pub steps: u64,
    pub burn_in: u64,
    /// The chains of the first replicate, then those of the second, and so on.
    pub members: Vec<Member>,
    plan: Arc<Plan>,
    findings: OnceLock<Arc<Findings>>,
}

impl Replicates {
    pub fn new(plan: &Arc<Plan>, spec: &Spec, stream: Stream) -> Result<Self> {
        let mut setting = plan.ground.setting(plan.start.unwrap_or_default());
        let member = |index: usize| {
            let mut rng = stream.child(index as u64).rng();
            if plan.start.is_none() {
                setting.density.draw(&mut rng, &mut setting.start);
            }
            let (chain, series) = (spec.chain(&setting, rng)?, Series::with_batches(BATCHES));
            Ok(Member { chain, series, trace: (index == 0).then(Box::default), accepted: 0 })
        };
        Ok(Self {
            spec: spec.clone(),
            steps: 0,
            burn_in: plan.burn_in.max(spec.warm_up()),
            members: (0..plan.replicates * plan.chains).map(member).collect::<Result<_>>()?,
            plan: plan.clone(),
            findings: OnceLock::new(),
        })
    }

    /// Books some steps, and returns the step before them, the last of them and the burn-in.
    fn book(&mut self, steps: u64) -> [u64; 3] {
        self.findings.take();
        self.steps += steps;
        [self.steps - steps, self.steps, self.burn_in]
    }

    /// Moves the replicates on in no order, as fast as they go.
    fn race(&mut self, steps: u64) {
        let span = self.book(steps);
        let per_task = TASK.div_ceil(steps.max(1)) as usize;
        let width = self.members.len().div_ceil(rayon::current_num_threads()).min(Chain::BATCH);
        if width >= FEWEST_BATCHED && self.members[0].chain.can_run_batched() {
            let teams = self.members.par_chunks_mut(width).with_min_len(per_task.div_ceil(width));
            teams.for_each_init(Vec::new, |rows, team| Member::advance_batched(team, span, &self.plan, rows));
        } else {
            self.members.par_iter_mut().with_min_len(per_task).for_each_init(Block::default, |block, member| {
                let Ok(()) = member.advance::<Infallible>(span, &self.plan, block, |_, _, _| Ok(()));
            });
        }
    }

    pub fn advance(&mut self, steps: u64, sink: &mut Sink) -> Result<()> {
        if sink.is_nobody() {
            self.race(steps);
            return Ok(());
        }
        let (span, lane, mut block) = (self.book(steps), &self.spec.to_string(), Block::default());
        self.members.iter_mut().zip(1..).try_for_each(|(member, chain)| {
            member.advance(span, &self.plan, &mut block, |first, draws, accepted| {
                sink.take(Draws { lane, chain, first, variables: &["x", "y"], values: draws.as_flattened(), accepted })
            })
        })
    }

    pub fn findings(&self) -> &Findings {
        self.findings.get_or_init(|| {
            let accepted: f64 = self.members.iter().map(|member| member.accepted as f64).sum();
            let acceptance = (self.steps > 0).then(|| accepted / (self.steps as f64 * self.members.len() as f64));
            let eval_counts =
                self.members.iter().fold(EvalCounts::default(), |sum, member| sum + member.chain.eval_counts());
            Arc::new(Findings::new(&self.plan, &self.members, acceptance, trouble::of(&self.spec, eval_counts)))
        })
    }

    pub fn report(&self) -> LaneReport {
        let (findings, g) = (self.findings(), self.plan.g());
        let first = &findings.first;
        let without = findings.outcomes.iter().filter(|outcome| outcome.intervals.contains(&None)).count();
        let without = (without > 0).then(|| format!("{without} replicates lack an interval, which counts as a miss"));
        let report = LaneReport::new(self.spec.to_string())
            .accepting(findings.acceptance)
            .warn(&findings.troubles)
            .warn(g.withheld())
            .warn(without)
            .warn(["a coverage has no exact value; compare it with the nominal 0.95"])
            .count("replicates", self.plan.replicates as u64)
            .count("burn_in", self.burn_in)
            .figure("exact_mean", g.truth.ok())
            .figure("sd_of_draws", findings.population.deviation)
            .figure("sd_of_averages", findings.averages.deviation)
            .count("n", first.n)
            .figure("mean", first.mean())
            .figure("variance", first.variance)
            .figure("rho", first.rho)
            .figure("variance_of_mean", first.variance_of_mean())
            .figure("d", first.degrees_of_freedom())
            .figure("t_d", first.t());
        METHODS.iter().zip(&first.estimates).zip(&findings.coverage).fold(
            report,
            |report, ((method, own), coverage)| {
                let margin = own.margin();
                report.estimate(method.key, coverage.clone().with("first_se", own.se).with("first_margin", margin))
            },
        )
    }

    pub fn bytes(&self) -> usize {
        self.members.len() * (size_of::<Member>() + 16 * BATCHES + self.spec.chain_bytes(2))
    }
}
