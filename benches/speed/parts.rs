//! The assembly and the ziggurat beside what could replace them, each swapped into one loop: `bad` on `meng`.

use std::hint::{black_box, select_unpredictable};

use monte::{
    random::{Rng, Stream},
    sampler::{Block, Init, Spec},
    target::Target,
};

use crate::milliseconds;

#[allow(dead_code, unused_imports, reason = "only its private assembly is wanted")]
#[path = "../../src/sampler/point.rs"]
mod point;

const BLOCK: usize = 1024;
const BLOCKS: usize = 10_000;

/// x, y and log f.
type State = [f64; 3];

/// The nanoseconds that a step takes at the best of eight runs, and where each run ends.
fn time(run: impl Fn() -> State) -> (f64, State) {
    let mut end = [0.0; 3];
    let best = (0..8).map(|_| milliseconds(|| end = run())).fold(f64::INFINITY, f64::min);
    (1e6 * best / (BLOCK * BLOCKS) as f64, end)
}

fn library(target: &Target) -> (f64, State) {
    let spec: Spec = "bad".parse().unwrap();
    time(|| {
        let (mut chain, mut block) = (spec.chain(&Init::of(target), Stream::new(1).rng()).unwrap(), Block::default());
        (0..BLOCKS).for_each(|_| chain.run(BLOCK, black_box(&mut block)));
        [chain.position()[0], chain.position()[1], chain.log_density()]
    })
}

/// The work of `Chain::run`. `draw` gives two normals and an exponential, and `choose` takes the first of two states
/// if its log f is above a threshold.
fn walk(
    target: &Target,
    draw: impl Fn(&mut Rng) -> [f64; 3],
    choose: impl Fn(f64, State, State) -> State,
) -> (f64, State) {
    let (density, start) = (black_box(target.density()), target.start());
    time(|| {
        let (mut rng, mut here) = (Stream::new(1).rng(), [start[0], start[1], density.log_density(start)]);
        let mut block = [(here, false); BLOCK];
        for _ in 0..BLOCKS {
            for row in &mut block {
                let [across, up, minus_log_u] = draw(&mut rng);
                let (x, y, threshold) = (here[0] + across, here[1] + up, here[2] - minus_log_u);
                let log_f = density.log_density_xy(x, y);
                here = choose(threshold, [x, y, log_f], here);
                *row = (here, log_f > threshold);
            }
            black_box(&mut block);
        }
        here
    })
}

#[inline(always)]
fn ziggurat(rng: &mut Rng) -> [f64; 3] {
    [rng.normal(), rng.normal(), rng.exponential()]
}

#[inline(always)]
fn rand_distr(rng: &mut Rng) -> [f64; 3] {
    [rng.sample(rand_distr::StandardNormal), rng.sample(rand_distr::StandardNormal), rng.sample(rand_distr::Exp1)]
}

/// A choice of states, from a choice of numbers like `point::if_above`.
fn each(if_above: impl Fn(f64, f64, f64, f64) -> f64) -> impl Fn(f64, State, State) -> State {
    move |threshold, there, here| std::array::from_fn(|i| if_above(there[2], threshold, there[i], here[i]))
}

fn masked(log_f: f64, threshold: f64, yes: f64, no: f64) -> f64 {
    let mask = u64::from(log_f > threshold).wrapping_neg();
    f64::from_bits(yes.to_bits() & mask | no.to_bits() & !mask)
}

#[cfg(target_arch = "x86_64")]
fn sse2(target: &Target) -> [(&'static str, (f64, State)); 2] {
    let sse = pulp::core_arch::x86::Sse2::try_new().expect("every x86-64 processor has it");
    let blend = move |log_f, threshold, yes, no| {
        let mask = sse._mm_cmplt_pd(sse._mm_set1_pd(threshold), sse._mm_set1_pd(log_f));
        sse._mm_xor_pd(sse._mm_and_pd(sse._mm_xor_pd(yes, no), mask), no)
    };
    let one = move |log_f, threshold, yes, no| {
        sse._mm_cvtsd_f64(blend(log_f, threshold, sse._mm_set1_pd(yes), sse._mm_set1_pd(no)))
    };
    let packed = move |threshold, [x, y, log_f]: State, here: State| {
        let at = blend(log_f, threshold, sse._mm_set_pd(y, x), sse._mm_set_pd(here[1], here[0]));
        let [x, y]: [f64; 2] = bytemuck::cast(at);
        [x, y, one(log_f, threshold, log_f, here[2])]
    };
    [
        ("SSE2 through pulp, a number at a time", walk(target, ziggurat, each(one))),
        ("SSE2 through pulp, x and y together", walk(target, ziggurat, packed)),
    ]
}

pub fn table() {
    let target = &Target::named("meng").unwrap();
    let (ours, end) = library(target);
    let unpredictable = |log_f, threshold, yes, no| select_unpredictable(log_f > threshold, yes, no);
    let choices = [
        ("the assembly and the ziggurat", walk(target, ziggurat, each(point::if_above))),
        ("`select_unpredictable`", walk(target, ziggurat, each(unpredictable))),
        ("integer bit masks", walk(target, ziggurat, each(masked))),
    ];
    #[cfg(target_arch = "x86_64")]
    let choices = choices.into_iter().chain(sse2(target));
    println!("| a step with | ns |\n|---|--:|\n| `Chain::run` itself | {ours:.1} |");
    for (name, (step, reached)) in choices {
        assert_eq!(reached, end, "{name} made another chain");
        println!("| {name} | {step:.1} |");
    }
    let (theirs, _) = walk(target, rand_distr, each(point::if_above));
    println!("| rand_distr's `StandardNormal` and `Exp1` | {theirs:.1} |");
}
