//! The peers that are Rust libraries or plain Rust loops. Prints one `name value` a line, for `run.py`.

use std::{collections::HashMap, hint::black_box, sync::Arc, time::Instant};

use exmex::Express;
use fasteval::{Compiler, Evaler};
use monte::{
    formula::Formula,
    random::Stream,
    sampler::{Block, Init, Spec},
    stats::posterior::Summary,
    target::{Density, StandardNormal, Target},
};
use nuts_rs::{Chain, CpuLogpFunc, CpuMath, CpuMathError, DiagNutsSettings, HasDims, LogpError, Settings};
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal as Normal;
use rand_xoshiro::Xoshiro256PlusPlus;

/// The least time of three tries, in seconds, and the last result.
fn time<T>(mut work: impl FnMut() -> T) -> (f64, T) {
    let mut once = || {
        let began = Instant::now();
        let result = black_box(work());
        (began.elapsed().as_secs_f64(), result)
    };
    let (first, second, (third, result)) = (once().0, once().0, once());
    (first.min(second).min(third), result)
}

fn main() {
    plain_chain();
    byte_ising();
    formulas();
    nuts("banana", Target::named("banana").unwrap().density());
    nuts("normal10", Arc::new(StandardNormal(10)));
    diagnostics();
}

/// `bad` on `meng`, as one would first write it, keeping only running sums.
fn plain_chain() {
    const STEPS: usize = 20_000_000;
    let log_f = |x: f64, y: f64| -0.5 * (x.abs() * y * y + x * x + y * y - 8.0 * x - 8.0 * y);
    let (seconds, _) = time(|| {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
        let (mut x, mut y, mut here, mut sums) = (6.0, 5.0, log_f(6.0, 5.0), [0.0; 2]);
        for _ in 0..STEPS {
            let (a, b) = (x + rng.sample::<f64, _>(Normal), y + rng.sample::<f64, _>(Normal));
            let there = log_f(a, b);
            if rng.random::<f64>().ln() < there - here {
                (x, y, here) = (a, b, there);
            }
            sums = [sums[0] + x, sums[1] + y];
        }
        sums
    });
    println!("rust_chain {}", STEPS as f64 / seconds);
}

/// Checkerboard Metropolis with one byte a spin and a table of thresholds.
fn byte_ising() {
    const SIZE: usize = 1000;
    const SWEEPS: usize = 100;
    let thresholds = [-4, -2, 0, 2, 4].map(|field| ((-0.88 * f64::from(field)).exp() * u64::MAX as f64) as u64);
    let (seconds, _) = time(|| {
        let (mut rng, mut spins) = (Xoshiro256PlusPlus::seed_from_u64(1), vec![1i8; SIZE * SIZE]);
        for colour in 0..2 * SWEEPS {
            for y in 0..SIZE {
                let [row, up, down] = [y, (y + 1) % SIZE, (y + SIZE - 1) % SIZE].map(|y| y * SIZE);
                for x in ((y + colour) % 2..SIZE).step_by(2) {
                    let (left, right) = (if x == 0 { SIZE - 1 } else { x - 1 }, if x == SIZE - 1 { 0 } else { x + 1 });
                    let field =
                        spins[row + x] * (spins[row + left] + spins[row + right] + spins[up + x] + spins[down + x]);
                    let flips = rng.random::<u64>() <= thresholds[(field + 4) as usize / 2];
                    spins[row + x] *= 1 - 2 * i8::from(flips);
                }
            }
        }
        spins
    });
    println!("rust_ising {}", (SWEEPS * SIZE * SIZE) as f64 / seconds);
}

fn formulas() {
    const TEXT: &str = "-0.5*(abs(x)*y^2+x^2+y^2-8*x-8*y)";
    fn rate(name: &str, mut evaluate: impl FnMut(f64, f64) -> f64) {
        assert!((evaluate(-1.0, 2.0) + 0.5).abs() < 1e-12, "{name} reads the formula otherwise");
        let (seconds, _) =
            time(|| (0..3_000_000).map(|i| evaluate(black_box(f64::from(i) * 1e-6), black_box(1.5))).sum::<f64>());
        println!("{name} {}", 3e6 / seconds);
    }
    let ours: Formula = TEXT.parse().unwrap();
    rate("monte_formula", |x, y| ours.evaluate([x, y]));
    let exmex = exmex::parse::<f64>(TEXT).unwrap();
    rate("exmex", |x, y| exmex.eval(&[x, y]).unwrap());
    let mut slab = fasteval::Slab::new();
    let compiled =
        fasteval::Parser::new().parse(TEXT, &mut slab.ps).unwrap().from(&slab.ps).compile(&slab.ps, &mut slab.cs);
    rate("fasteval", |x, y| {
        compiled.eval(&slab, &mut |name: &str, _: Vec<f64>| Some(if name == "x" { x } else { y })).unwrap()
    });
}

/// One of our densities for nuts-rs, so that both samplers pay the same for a gradient.
struct Shared(Arc<dyn Density>);

#[derive(Debug, thiserror::Error)]
enum Never {}

impl LogpError for Never {
    fn is_recoverable(&self) -> bool {
        false
    }
}

impl HasDims for Shared {
    fn dim_sizes(&self) -> HashMap<String, u64> {
        HashMap::from([("unconstrained_parameter".to_owned(), self.dim() as u64)])
    }
}

impl CpuLogpFunc for Shared {
    type LogpError = Never;
    type ExpandedVector = Vec<f64>;
    type FlowParameters = ();

    fn dim(&self) -> usize {
        self.0.dimension()
    }

    fn logp(&mut self, at: &[f64], gradient: &mut [f64]) -> Result<f64, Never> {
        Ok(self.0.gradient(at, gradient))
    }

    fn expand_vector<R: rand::Rng + ?Sized>(&mut self, _: &mut R, at: &[f64]) -> Result<Vec<f64>, CpuMathError> {
        Ok(at.to_vec())
    }
}

/// Gradients a second, and the worst coordinate's bulk ESS a gradient, over several seeds, each at its defaults.
fn nuts(name: &str, density: Arc<dyn Density>) {
    const WARM_UP: usize = 1000;
    const DRAWS: usize = 50_000;
    let (dimension, start) = (density.dimension(), vec![0.3; density.dimension()]);
    let report = |sampler: &str, run: &dyn Fn(u64) -> (u64, Vec<f64>)| {
        let (mut seconds, mut gradients, mut ess) = (0.0, 0.0, 0.0);
        for seed in 1..=8 {
            let (taken, (count, draws)) = time(|| run(seed));
            let coordinate = |axis: usize| {
                draws[WARM_UP * dimension + axis..].iter().step_by(dimension).copied().collect::<Vec<_>>()
            };
            ess += (0..dimension)
                .map(|axis| Summary::of(&[&coordinate(axis)]).mixing.unwrap().ess_bulk)
                .fold(f64::MAX, f64::min);
            (seconds, gradients) = (seconds + taken, gradients + count as f64);
        }
        println!("{sampler}_{name} {}\n{sampler}_{name}_ess {}", gradients / seconds, ess / gradients);
    };
    report("nuts_rs", &|seed| {
        let settings = DiagNutsSettings { num_tune: WARM_UP as u64, ..Default::default() };
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
        let mut chain = settings.new_chain(0, CpuMath::new(Shared(density.clone())), &mut rng).unwrap();
        chain.set_position(&start).unwrap();
        (0..WARM_UP + DRAWS).fold((0, Vec::new()), |(gradients, mut draws), _| {
            let (draw, progress) = chain.draw().unwrap();
            draws.extend_from_slice(&draw);
            (gradients + progress.num_steps, draws)
        })
    });
    report("monte", &|seed| {
        let spec: Spec = "nuts".parse().unwrap();
        let mut chain = spec.chain(&Init::new(density.clone(), &start), Stream::new(seed).rng()).unwrap();
        let mut block = Block::default();
        chain.run(WARM_UP + DRAWS, &mut block);
        (chain.eval_counts().gradients, block.positions)
    });
}

/// R-hat, both ESS and MCSE of the four chains that `run.py` gives ArviZ too.
fn diagnostics() {
    let bytes = std::fs::read(std::env::args().nth(1).expect("the file of draws")).unwrap();
    let draws: Vec<f64> = bytes.as_chunks().0.iter().map(|bytes| f64::from_le_bytes(*bytes)).collect();
    let (seconds, summary) = time(|| Summary::of(&draws.chunks(draws.len() / 4).collect::<Vec<_>>()));
    println!("monte_diagnose {}\nmonte_ess_bulk {}", draws.len() as f64 / seconds, summary.mixing.unwrap().ess_bulk);
}
