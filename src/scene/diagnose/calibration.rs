//! How often the verdict fails wrong samplers, and right ones. The ignored tests print `docs/accuracy.md`'s tables.

use std::sync::Arc;

use rayon::prelude::*;

use super::{
    findings::Findings,
    trial::{Reference, Trial},
    verdict::Verdict,
};
use crate::{
    chains::dispersed_starts,
    framework::Status,
    random::Stream,
    sampler::{self, Block, Init, Spec},
    table::chains::{Chain, Lane},
    target::{self, Target},
};

/// Typed densities: two skewed, then bounded, two level, kinked, badly scaled, and without a variance.
const TYPED: [&str; 8] = [
    "(x>0)x^2exp(-x-(y-x/2)^2/2)",
    "(x>0)exp(-2log(x)^2-y^2/2)/x",
    "(0<x<1)(0<y<1)x^2(1-x)^4y(1-y)",
    "x^2+y^2<4",
    "(0<x<1)(0<y<1)",
    "exp(-abs(x)-abs(y-x))",
    "exp(-(x/100)^2/2-((y-5)/0.1)^2/2)",
    "(1+x^2+y^2)^-2",
];

/// On a line: normal, skewed, bounded, level, kinked, without a mean, with two modes, and with poles.
const LINES: [&str; 8] = [
    "exp(-x^2/2)",
    "(x>0)x^2exp(-x)",
    "(0<x<1)x^2(1-x)^4",
    "0<x<1",
    "exp(-abs(x))",
    "1/(1+x^2)",
    "exp(-(x-2)^2/2)+exp(-(x+2)^2)",
    "(0<x<1)/sqrt(x(1-x))",
];

/// A built-in target or a typed density.
pub fn reference(name: &str) -> Arc<Reference> {
    let typed = |_| Target::from_density(name.parse().unwrap()).unwrap();
    Arc::new(Reference::new(Target::named(name).unwrap_or_else(typed)))
}

pub fn targets() -> impl Iterator<Item = &'static str> {
    target::CATALOGUE.iter().map(|entry| entry.name).chain(["normal:rho=0"]).chain(TYPED)
}

/// A lane of variables x and y, from each chain's draws of them.
pub fn lane(chains: impl IntoIterator<Item = Vec<Vec<f64>>>) -> Lane {
    let chain = |(values, number): (Vec<Vec<f64>>, usize)| Chain {
        label: format!("chain {number}"),
        file: "draws.csv".into(),
        values,
        ..Chain::default()
    };
    let chains: Vec<_> = chains.into_iter().zip(1..).map(chain).collect();
    let variables = ["x", "y"][..chains[0].values.len()].iter().map(|&name| name.into()).collect();
    Lane { name: "draws".into(), variables, chains, ..Lane::default() }
}

/// Four chains of a sampler of f^`power`, after a short burn-in. They share a start under even seeds, and are dispersed
/// under odd ones. There are none if the sampler does not suit the target.
pub fn run(reference: &Reference, sampler: &str, power: f64, length: usize, seed: u64) -> Option<Lane> {
    let (target, spec) = (&reference.target, sampler.parse::<Spec>().unwrap());
    let dispersed = dispersed_starts(target, target.window(), 4, seed);
    let chain = |index: usize| {
        let start = if seed.is_multiple_of(2) { target.start() } else { &dispersed[index] };
        let init = Init { density: target.tempered(power).density(), ..Init::of(target) }.starting_at(start);
        let stream = Stream::new(seed).named(target.name()).named(sampler).child(length as u64).child(index as u64);
        let (mut chain, mut block) = (spec.chain(&init, stream.rng()).ok()?, Block::default());
        chain.run((spec.warm_up() as usize).max(100), &mut block);
        chain.run(length, &mut block);
        let column = |axis| block.positions.iter().copied().skip(axis).step_by(target.dimension()).collect();
        Some((0..target.dimension()).map(column).collect())
    };
    (0..4).map(chain).collect::<Option<Vec<_>>>().map(lane)
}

pub fn judge(lane: Lane, reference: &Arc<Reference>) -> Verdict {
    let findings = Findings::new(lane);
    let plotted = [0, findings.lane.variables.len() - 1];
    Verdict::of(&findings, Some(&Trial::new(&findings.lane, findings.weights.as_ref(), plotted, reference.clone())))
}

/// The verdicts on runs under the seeds from 1.
pub fn verdicts(reference: &Arc<Reference>, sampler: &str, power: f64, length: usize, runs: u64) -> Vec<Verdict> {
    let verdict = |seed| Some(judge(run(reference, sampler, power, length, seed)?, reference));
    (1..=runs).into_par_iter().filter_map(verdict).collect()
}

pub fn count(verdicts: &[Verdict], status: Status) -> usize {
    verdicts.iter().filter(|verdict| verdict.status() == status).count()
}

#[test]
#[ignore = "takes minutes, and prints a table"]
fn how_often_wrong_samplers_fail() {
    print_failures_of_wrong_samplers(targets());
}

#[test]
#[ignore = "takes minutes, and prints a table"]
fn how_often_right_samplers_fail() {
    print_failures_of_right_samplers(targets());
}

#[test]
#[ignore = "takes minutes, and prints two tables"]
fn how_often_samplers_on_a_line_fail() {
    print_failures_of_wrong_samplers(LINES.into_iter());
    print_failures_of_right_samplers(LINES.into_iter());
}

fn print_failures_of_wrong_samplers(targets: impl Iterator<Item = &'static str>) {
    let wrong = [
        ("bad:rejections=drop", 1.0, 2500),
        ("rwm:rejections=drop", 1.0, 2500),
        ("bad", 0.9, 25_000),
        ("rwm", 0.9, 25_000),
    ];
    for name in targets {
        let reference = reference(name);
        let cells = wrong.map(|(sampler, power, length)| {
            let verdicts = verdicts(&reference, sampler, power, length, 20);
            match count(&verdicts, Status::Pass) {
                0 => count(&verdicts, Status::Fail).to_string(),
                passes => format!("{} ({passes})", count(&verdicts, Status::Fail)),
            }
        });
        println!("| `{name}` | {} |", cells.join(" | "));
    }
}

fn print_failures_of_right_samplers(targets: impl Iterator<Item = &'static str>) {
    let mut all = Vec::new();
    for name in targets {
        let reference = reference(name);
        let cells = [(30, 10), (300, 10), (3000, 6), (30_000, 2)].map(|(length, runs)| {
            let before = all.len();
            for entry in sampler::catalogue().iter() {
                let verdicts = verdicts(&reference, entry.name, 1.0, length, runs);
                for verdict in verdicts.iter().filter(|verdict| verdict.status() == Status::Fail) {
                    eprintln!("{} on {name}, 4 × {length}: {verdict}", entry.name);
                }
                all.extend(verdicts);
            }
            let [fails, passes] = [Status::Fail, Status::Pass].map(|status| count(&all[before..], status));
            format!("{fails} / {} ({passes})", all.len() - before)
        });
        println!("| `{name}` | {} |", cells.join(" | "));
    }
    println!("{} of {} runs failed", count(&all, Status::Fail), all.len());
    assert!(100 * count(&all, Status::Fail) <= all.len());
}

/// Gradient samplers tune a step too long for a narrow part of these targets, and look converged without it.
#[test]
#[ignore = "takes minutes, and prints a table"]
fn how_often_the_most_misleading_right_samplers_fail() {
    for name in ["meng", "banana", "funnel"] {
        let reference = reference(name);
        let fails =
            ["nuts", "mala"].map(|sampler| count(&verdicts(&reference, sampler, 1.0, 10_000, 100), Status::Fail));
        println!("`{name}`: of 100 runs each, {} of nuts and {} of mala failed", fails[0], fails[1]);
    }
}

/// On a target of one mode, chains that have not converged are only short.
#[test]
#[ignore = "takes minutes, and prints a table"]
fn how_often_short_runs_fail_without_a_target() {
    let mut all = Vec::new();
    for reference in targets().map(reference).filter(|reference| reference.target.modes().len() == 1) {
        for (entry, length) in sampler::catalogue().iter().flat_map(|entry| [40, 200, 1000].map(|n| (entry, n))) {
            let lanes = (1..=4).filter_map(|seed| run(&reference, entry.name, 1.0, length, seed));
            all.extend(lanes.map(|lane| Verdict::of(&Findings::new(lane), None)));
        }
    }
    all.retain(|verdict| matches!(verdict, Verdict::NotConverged { .. }));
    println!("{} of {} unconverged runs failed", count(&all, Status::Fail), all.len());
    assert!(100 * count(&all, Status::Fail) <= all.len());
}

/// The mean of log f is the best test of f against f^0.9 for independent draws. Here it is also given its true error.
#[test]
#[ignore = "takes minutes, and prints a table"]
fn how_often_an_ideal_test_sees_a_wrong_power() {
    let beta = reference(TYPED[2]);
    let mean_height = |power: f64, seed: u64| {
        let chains = run(&beta, "bad", power, 25_000, seed).unwrap().chains;
        let draws = chains.iter().flat_map(|chain| chain.values[0].iter().zip(&chain.values[1]));
        draws.map(|(&x, &y)| beta.target.height([x, y])).sum::<f64>() / 100_000.0
    };
    let exact = beta.target.expectation(&|at| beta.target.height(at)).unwrap();
    let error = ((1..=500).map(|seed| (mean_height(1.0, seed) - exact).powi(2)).sum::<f64>() / 500.0).sqrt();
    let misses: Vec<_> = (501..=1000).map(|seed| (exact - mean_height(0.9, seed)) / error).collect();
    for limit in [2.33, 3.5] {
        println!("{} of 500 runs miss by {limit} errors", misses.iter().filter(|&&miss| miss > limit).count());
    }
}
