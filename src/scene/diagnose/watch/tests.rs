use std::fmt::Write;

use rayon::prelude::*;

use super::{looks::EARLY, *};
use crate::{
    framework::{Entry, Status},
    random::Stream,
    sampler::{self, Block, Init, Spec},
    scene::diagnose::{Diagnose, Settings, calibration, trial::Reference},
    table::pipe::MOST_DRAWS,
};

/// What a program of this sampler would print, burn-in and all, if the sampler suits the target.
fn printed(reference: &Reference, sampler: &str, draws: u64, seed: u64) -> Option<String> {
    let (spec, target) = (sampler.parse::<Spec>().unwrap(), &reference.target);
    let stream = Stream::new(seed).named(target.name()).named(sampler);
    let (mut chain, mut block) = (spec.chain(&Init::of(target), stream.rng()).ok()?, Block::default());
    chain.run(spec.warm_up() as usize, &mut block);
    chain.run(draws as usize, &mut block);
    let mut text = "x,y\n".to_owned();
    block.positions.chunks(2).for_each(|at| writeln!(text, "{:.6},{:.6}", at[0], at[1]).unwrap());
    Some(text)
}

fn judge(reference: &Arc<Reference>) -> Judge {
    let matches = Entry::of::<Diagnose>().command().get_matches_from(["diagnose", "-"]);
    let settings: Settings = clap::FromArgMatches::from_arg_matches(&matches).unwrap();
    let backdrop = super::super::pair::Backdrop { target: reference.target.clone(), window: reference.target.window() };
    Judge { settings, backdrop: Some(Arc::new(backdrop)), reference: Some(reference.clone()) }
}

fn watch(reference: &Arc<Reference>, text: &str) -> Watch {
    let log = Arc::new(Log::default());
    log.add(text.as_bytes());
    Watch::new(log, Origin::Program, judge(reference), 1)
}

/// All that the picture of each lane is made from.
fn state(watch: &Watch) -> Vec<String> {
    let describe = |lane: Replay| {
        let latest: Vec<_> = (lane.played.saturating_sub(300)..lane.played).map(|draw| lane.point(0, draw)).collect();
        let cloud = lane.cloud.marginal(1).cumulative();
        format!("{} {} {:?} {latest:?} {cloud:?}", lane.played, lane.pair.verdict, lane.traces[0][1].band())
    };
    watch.lanes().into_iter().map(describe).collect()
}

#[test]
fn the_state_at_a_step_owes_nothing_to_the_way_there_or_to_later_draws() {
    let banana = calibration::reference("banana");
    let text = printed(&banana, "rwm", 1500, 1).unwrap();
    let (mut at_once, mut trickled) = (watch(&banana, &text), watch(&banana, ""));
    at_once.advance_to(1234);
    for line in text.split_inclusive('\n').take(1235) {
        trickled.shared.log.add(line.as_bytes());
        trickled.advance_to(trickled.available());
    }
    assert_eq!(state(&at_once), state(&trickled));
    let [own, right] = &at_once.lanes()[..] else { panic!("two lanes are wanted") };
    assert_eq!([own.played, right.played, own.findings.lane.length()], [1234, 1234, 1000]);
    assert_eq!(own.point(0, 1233).map(|value| format!("{value:.6}")).join(","), text.lines().nth(1234).unwrap());
}

#[test]
fn the_last_look_is_of_every_draw_even_if_the_end_comes_after_them() {
    let banana = calibration::reference("banana");
    let mut watch = watch(&banana, &printed(&banana, "exact", QUICK + 1, 1).unwrap());
    watch.advance_to(QUICK + 1);
    assert!(!watch.is_outdated());
    watch.shared.log.close(Flow::Ended);
    assert!(watch.is_outdated());
    watch.catch_up();
    assert!(!watch.is_outdated());
    assert_eq!(watch.lanes()[0].findings.lane.length() as u64, QUICK + 1);
}

#[test]
fn an_early_look_needs_a_wider_miss_than_the_last() {
    let normal = calibration::reference("normal:rho=0");
    let (text, judge) = (printed(&normal, "exact", 4000, 1).unwrap(), judge(&normal));
    let least_failing_shift = |kind| {
        (0..400).step_by(2).find(|&shift| {
            let (log, mut shifted) = (Log::default(), String::new());
            for (x, y) in text.lines().skip(1).filter_map(|line| line.split_once(',')) {
                writeln!(shifted, "{:.6},{y}", x.parse::<f64>().unwrap() + 0.04 + 0.001 * f64::from(shift)).unwrap();
            }
            log.add(shifted.as_bytes());
            judge.own(&log, Look { draws: 4000, kind }).unwrap().lanes[0].pair.verdict.status() == Status::Fail
        })
    };
    assert!(least_failing_shift(Kind::Last).unwrap() < least_failing_shift(Kind::Early).unwrap());
}

/// The draws at the first look that fails a program which prints so many and ends: `Some(None)` if none does.
fn first_alarm(reference: &Arc<Reference>, sampler: &str, draws: u64, seed: u64) -> Option<Option<u64>> {
    let (log, judge) = (Log::default(), judge(reference));
    log.add(printed(reference, sampler, draws, seed)?.as_bytes());
    let early = EARLY.into_iter().filter(|&early| early < draws).filter_map(Look::due);
    let fails = |&look: &Look| judge.own(&log, look).unwrap().lanes[0].pair.verdict.status() == Status::Fail;
    Some(early.chain([Look { draws, kind: Kind::Last }]).find(fails).map(|look| look.draws))
}

const TARGETS: [&str; 6] = ["banana", "meng", "normal", "donut", "funnel", "multimodal"];

fn count_false_alarms(samplers: &[&str], targets: &[&str], draws: u64, seeds: u64) {
    let mut alarms = Vec::new();
    for name in targets {
        let reference = calibration::reference(name);
        let runs: Vec<_> = samplers.iter().flat_map(|sampler| (1..=seeds).map(move |seed| (sampler, seed))).collect();
        let alarm = |&(sampler, seed): &(&&str, u64)| {
            let alarm = first_alarm(&reference, sampler, draws, seed)?;
            Some(alarm.inspect(|draws| println!("{sampler} on {name}, seed {seed}, fails at {draws}")))
        };
        alarms.extend(runs.par_iter().filter_map(alarm).collect::<Vec<_>>());
    }
    let failed = alarms.iter().flatten().count();
    println!("{failed} of {} runs of {draws} draws failed at some look", alarms.len());
    assert!(100 * failed <= alarms.len());
}

#[test]
#[ignore = "takes minutes, and prints a figure"]
fn how_often_watched_right_samplers_fail() {
    let samplers: Vec<_> = sampler::catalogue().iter().map(|entry| entry.name).collect();
    count_false_alarms(&samplers, &TARGETS, 20_000, 5);
}

#[test]
#[ignore = "takes minutes, and prints a figure"]
fn how_often_right_samplers_fail_when_watched_to_the_limit() {
    count_false_alarms(&["rwm", "exact"], &TARGETS[..3], MOST_DRAWS, 2);
}

#[test]
#[ignore = "prints a table"]
fn how_often_watching_catches_dropped_rejections() {
    for name in TARGETS {
        let reference = calibration::reference(name);
        let alarm = |seed| first_alarm(&reference, "rwm:rejections=drop", 64_001, seed).unwrap();
        let mut alarms: Vec<_> = (1..=20).into_par_iter().filter_map(alarm).collect();
        alarms.sort_unstable();
        println!("| `{name}` | {} | {:?} | {:?} |", alarms.len(), alarms.get(10), alarms.get(19));
    }
}
