//! Very many chains, of each of which only the mean of one quantity is wanted.

use anyhow::Result;
use rayon::prelude::*;

use super::{
    problem::{Function, Problem},
    record::Record,
    sink::{Draws, Sink},
};
use crate::{sampler::Chain, stats::Series};

/// The fewest steps, over all chains, that are worth handing to another thread.
const TASK: u64 = 16_384;
/// With fewer chains than this, each is quicker alone than in a batch.
const FEWEST_BATCHED: usize = 16;
/// Batched steps between updates of the statistics.
const ROUNDS: u64 = 256;
/// Series that are summed side by side: as many as the registers hold.
const SIDE_BY_SIDE: usize = 4;

/// The quantity's value in each chain of a batch, at one step. The spare cache line keeps the values of one
/// chain from competing for the same few places in the cache.
type Row = [f64; Chain::BATCH + 8];

/// Takes some steps of every chain of the lane called `lane`. The problem has one quantity.
pub fn run_replicates(
    chains: &mut [(Chain, Record)],
    problem: &Problem,
    steps: u64,
    lane: &str,
    sink: &mut Sink,
) -> Result<()> {
    let alone = |(chain, record): &mut (Chain, Record), kept: &mut dyn FnMut(Draws) -> Result<()>| {
        record.run(problem, None, steps, |steps, block| chain.run(steps, block), kept)
    };
    let per_task = TASK.div_ceil(steps.max(1)) as usize;
    let width = chains.len().div_ceil(rayon::current_num_threads()).min(Chain::BATCH);
    if !sink.is_nobody() {
        let mut numbered = chains.iter_mut().zip(1..);
        numbered.try_for_each(|(each, chain)| alone(each, &mut |draws| sink.take(Draws { lane, chain, ..draws })))
    } else if width >= FEWEST_BATCHED && chains[0].0.can_run_batched() && problem.transform.is_none() {
        let batches = chains.par_chunks_mut(width).with_min_len(per_task.div_ceil(width));
        batches.for_each_init(Vec::new, |rows, batch| run_batch(batch, problem, steps, rows));
        Ok(())
    } else {
        chains.par_iter_mut().with_min_len(per_task).try_for_each(|each| alone(each, &mut |_| Ok(())))
    }
}

fn run_batch(batch: &mut [(Chain, Record)], problem: &Problem, mut steps: u64, rows: &mut Vec<Row>) {
    while steps > 0 {
        rows.resize(steps.min(ROUNDS) as usize, [0.0; _]);
        steps -= rows.len() as u64;
        let mut chains: Vec<_> = batch.iter_mut().map(|(chain, _)| chain).collect();
        let (count, mut empty) = (rows.len(), rows.iter_mut());
        let accepted = Chain::run_batched(
            &mut chains,
            count,
            #[inline(always)]
            |positions| {
                let places = empty.next().expect("there is a row for each step").iter_mut().zip(positions);
                match &problem.quantities[0].function {
                    Function::Variable(0) => places.for_each(|(value, [x, _])| *value = *x),
                    Function::Variable(_) => places.for_each(|(value, [_, y])| *value = *y),
                    Function::Derived(function) => places.for_each(|(value, at)| *value = function(at, at)),
                }
            },
        );
        let kept = &rows[batch[0].1.unkept(count)..];
        let (sets, rest) = batch.as_chunks_mut::<SIDE_BY_SIDE>();
        for (i, set) in sets.iter_mut().enumerate() {
            let series = set.each_mut().map(|(_, record)| &mut record.series[0]);
            Series::extend_all(series, kept, |row| row.as_chunks().0[i]);
        }
        for ((_, record), i) in rest.iter_mut().zip(sets.len() * SIDE_BY_SIDE..) {
            record.series[0].extend(kept, |row| row[i]);
        }
        for (i, (_, record)) in batch.iter_mut().enumerate() {
            (record.steps, record.accepted) = (record.steps + count as u64, record.accepted + accepted[i]);
            record.traces.iter_mut().for_each(|trace| trace.extend(rows, |row| row[i]));
        }
    }
}
