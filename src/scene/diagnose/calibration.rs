//! How often the verdict fails wrong samplers, and right ones. The ignored tests print `docs/accuracy.md`'s tables.

use std::sync::Arc;

use rayon::prelude::*;

use super::{
    findings::Findings,
    trial::{Bug, Reference, Trial},
    verdict::Verdict,
};
use crate::{
    chains::dispersed_starts,
    framework::Status,
    geometry::Xy,
    math::{exp, ln, square},
    random::{Rng, Stream},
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
#[ignore = "takes minutes, and prints a table"]
fn how_often_wrong_samplers_on_a_line_fail() {
    print_failures_of_wrong_samplers(LINES.into_iter());
}

#[test]
#[ignore = "takes minutes, and prints a table"]
fn how_often_right_samplers_on_a_line_fail() {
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

/// Samplers that seldom or never repeat a draw, as people write them. Each has a size of step.
#[derive(Clone, Copy, Debug)]
pub enum Handmade {
    /// The wrong ones: walks that drop their rejections, with normal and with uniform proposals.
    Drops(f64),
    DropsUniform(f64),
    /// A slice sampler that only shrinks a box. Its first try is a Metropolis step.
    Shrinks(f64),
    /// Delayed rejection, whose second try is so many times shorter.
    Delays(f64, f64),
    /// Walks of which one draw in so many is kept.
    Thins(f64, usize),
    ThinsUniform(f64, usize),
    /// An autoregression with this correlation, which is right for a standard normal.
    Regresses(f64),
}

impl Handmade {
    fn step(self, from: Xy, axes: usize, log_f: &impl Fn(Xy) -> f64, rng: &mut Rng) -> Xy {
        let each = |of: &mut dyn FnMut(usize) -> f64| [0, 1].map(|axis| if axis < axes { of(axis) } else { 0.0 });
        let is_uniform = matches!(self, Self::DropsUniform(_) | Self::ThinsUniform(..));
        let noise = |rng: &mut Rng| if is_uniform { 2.0 * rng.uniform() - 1.0 } else { rng.normal() };
        let near = |at: Xy, size: f64, rng: &mut Rng| each(&mut |axis| at[axis] + size * noise(rng));
        let chance = |from: Xy, to: Xy| exp((log_f(to) - log_f(from)).min(0.0));
        let walk =
            |at: Xy, size: f64, rng: &mut Rng| Some(near(at, size, rng)).filter(|&to| rng.uniform() < chance(at, to));
        match self {
            Self::Drops(size) | Self::DropsUniform(size) => (0..).find_map(|_| walk(from, size, rng)).unwrap(),
            Self::Thins(size, every) | Self::ThinsUniform(size, every) => {
                (0..every).fold(from, |at, _| walk(at, size, rng).unwrap_or(at))
            }
            Self::Regresses(rho) => near(from.map(|value| rho * value), (1.0 - rho * rho).sqrt(), rng),
            Self::Delays(size, shorter) => {
                let [first, second] = [size, size / shorter].map(|size| near(from, size, rng));
                if rng.uniform() < chance(from, first) {
                    return first;
                }
                let log_path = |at: Xy| {
                    let distance = square(first[0] - at[0]) + square(first[1] - at[1]);
                    log_f(at) - 0.5 * distance / square(size) + ln(1.0 - chance(at, first))
                };
                if ln(rng.uniform()) < log_path(second) - log_path(from) { second } else { from }
            }
            Self::Shrinks(width) => {
                let level = log_f(from) - rng.exponential();
                let mut sides = from.map(|value| value + width * rng.uniform()).map(|upper| [upper - width, upper]);
                loop {
                    let to = each(&mut |axis| sides[axis][0] + (sides[axis][1] - sides[axis][0]) * rng.uniform());
                    if log_f(to) > level {
                        return to;
                    }
                    (0..2).for_each(|axis| sides[axis][usize::from(to[axis] > from[axis])] = to[axis]);
                }
            }
        }
    }

    /// The verdicts on runs of four chains, under the seeds from 1.
    pub fn verdicts(self, reference: &Arc<Reference>, length: usize, runs: u64) -> Vec<Verdict> {
        let target = &reference.target;
        let axes = if target.is_a_line() { 1 } else { 2 };
        let log_f = reference.log_density(axes).unwrap();
        let chain = |stream: Stream| {
            let (mut rng, start) = (stream.rng(), [0, axes - 1].map(|axis| target.start()[axis]));
            let path = std::iter::successors(Some(start), |&at| Some(self.step(at, axes, &log_f, &mut rng)));
            let draws: Vec<Xy> = path.skip(100).take(length).collect();
            (0..axes).map(|axis| draws.iter().map(|at| at[axis]).collect()).collect()
        };
        let stream = |seed| Stream::new(seed).named(target.formula()).named(&format!("{self:?}"));
        let verdict = |seed| judge(lane((0..4).map(|index| chain(stream(seed).child(index)))), reference);
        (1..=runs).into_par_iter().map(verdict).collect()
    }
}

/// The runs that fail, those of them with the hint of dropped rejections, those in doubt of it, and those that pass.
pub fn tally(verdicts: &[Verdict]) -> [usize; 4] {
    let hinted = verdicts.iter().filter(|verdict| verdict.bug() == Some(Bug::DroppedRejections)).count();
    let doubted = verdicts.iter().filter(|verdict| matches!(verdict, Verdict::NeverRepeats)).count();
    [count(verdicts, Status::Fail), hinted, doubted, count(verdicts, Status::Pass)]
}

#[test]
#[ignore = "takes a minute, and prints a table"]
fn how_often_handmade_walks_that_drop_rejections_fail() {
    for name in LINES.into_iter().chain(["normal:rho=0"]) {
        let reference = reference(name);
        let samplers = [Handmade::Drops(1.0), Handmade::Drops(0.5), Handmade::DropsUniform(1.0)];
        println!("`{name}`: {:?}", samplers.map(|sampler| tally(&sampler.verdicts(&reference, 2500, 20))));
    }
}

#[test]
#[ignore = "takes minutes, and prints a table"]
fn how_often_right_samplers_that_never_repeat_fail() {
    use Handmade::{Delays, Regresses, Shrinks, Thins, ThinsUniform};
    let normals = [LINES[0], "normal:rho=0"];
    let others = [LINES[1], LINES[3], LINES[4], LINES[6], "banana", TYPED[5]];
    let references: Vec<_> = normals.into_iter().chain(others).map(reference).collect();
    let kinds: [(&[Handmade], usize); 4] = [
        (&[Shrinks(1.0), Shrinks(2.0), Shrinks(4.0)], references.len()),
        (&[Delays(0.5, 20.0), Delays(1.0, 100.0)], references.len()),
        (&[Thins(0.3, 5), Thins(0.5, 6), Thins(1.0, 8), ThinsUniform(0.5, 5)], references.len()),
        (&[Regresses(0.5), Regresses(0.8), Regresses(0.9), Regresses(0.95)], normals.len()),
    ];
    let mut all = Vec::new();
    for (samplers, targets) in kinds {
        for sampler in samplers {
            let each: Vec<_> = references[..targets].iter().map(|on| sampler.verdicts(on, 2500, 20)).collect();
            let tallies: Vec<_> = each.iter().map(|verdicts| tally(verdicts)).collect();
            println!("{sampler:?}: {:?} of {}, from {tallies:?}", tally(&each.concat()), 20 * targets);
            all.extend(each.concat());
        }
    }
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
