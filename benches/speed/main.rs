//! How fast the program is, as the tables of docs/performance.md. `cargo bench -- WORD` runs the tables so named.

#[cfg(target_os = "linux")]
mod live;
mod marking;
mod parts;
mod pipe;
#[expect(dead_code, reason = "it is shared with the tests")]
#[path = "../../tests/it/show.rs"]
mod show;

use std::{
    hint::black_box,
    time::{Duration, Instant},
};

use crossterm::event::KeyCode;
use monte::{export::DrawWriter, sampler, scene, terminal::clock};
// The library's `point.rs`, which `parts` includes, looks for these at the root.
use monte::{geometry, target};
use ratatui::{
    backend::{Backend, CrosstermBackend},
    buffer::Buffer,
    layout::Rect,
};
use show::{Show, score};

/// Each scene that has a size, at ten times its default one.
const TENFOLD: &[(&str, &str)] = &[
    ("compare", "chains=10"),
    ("swarm", "chains=1e6"),
    ("magic", "replicates=1e4"),
    ("modes", "chains=40"),
    ("integrate", "dimension=10"),
    ("ising", "size=1600"),
    ("option", "periods=2520"),
    ("tune", "dimension=100"),
    ("particles", "particles=1e4"),
];

fn main() {
    let wanted = |table: &str| {
        let words: Vec<_> = std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
        words.is_empty() || words.iter().any(|word| word == table)
    };
    let tables: &[(&str, fn())] = &[
        ("compare", compare),
        ("scenes", scenes),
        ("samplers", samplers),
        ("parts", parts::table),
        ("marking", marking::table),
        ("pipe", pipe::table),
        #[cfg(target_os = "linux")]
        ("live", live::table),
        #[cfg(target_os = "linux")]
        ("changes", live::changes),
        #[cfg(target_os = "linux")]
        ("pixels", live::pixels),
    ];
    for (name, table) in tables.iter().filter(|(name, _)| wanted(name)) {
        println!("\n## {name}\n");
        table();
    }
}

fn milliseconds(work: impl FnOnce()) -> f64 {
    let began = Instant::now();
    work();
    1e3 * began.elapsed().as_secs_f64()
}

/// The median time of a frame at 200×50 after a step: picture, layout, cells, difference and escape codes.
fn frame(show: &mut Show) -> f64 {
    let [mut shown, mut next] = [(); 2].map(|()| Buffer::empty(Rect::new(0, 0, 200, 50)));
    let mut times: Vec<f64> = (0..15)
        .map(|_| {
            show.go_to(show.0.stage().run.step + 1);
            std::mem::swap(&mut shown, &mut next);
            milliseconds(|| {
                show.0.draw(&mut next);
                black_box(CrosstermBackend::new(Vec::new()).draw(shown.diff_iter(&next))).unwrap();
            })
        })
        .collect();
    times.sort_by(f64::total_cmp);
    times[7]
}

/// Steps a second, over about half a second on one core.
fn step_rate(scene: &str, settings: &str) -> (f64, monte::run::Run) {
    let score = score(scene, settings);
    let mut run = score.start().unwrap();
    let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
    let time =
        milliseconds(|| pool.install(|| run.advance_within(u64::MAX, &score, Duration::from_millis(500), clock)));
    (1e3 * run.step as f64 / time, run)
}

fn compare() {
    println!("| step | frame, ms | slowest of 200 steps back, ms |\n|--:|--:|--:|");
    for power in [3, 6, 8] {
        let mut show = Show::at("compare", "", 10u64.pow(power));
        let back = (0..200).map(|_| milliseconds(|| _ = show.press(KeyCode::Left))).fold(0.0, f64::max);
        println!("| 10{} | {:.2} | {back:.1} |", monte::figure::number::superscript(power.into()), frame(&mut show));
    }
    let (score, mut writer) = (score("compare", "burn-in=0"), DrawWriter::new(std::io::sink()));
    let time = milliseconds(|| {
        score.start().unwrap().advance_into(5_000_000, &score, &mut |draws| writer.write(draws)).unwrap()
    });
    println!("\n`--draws` formats {:.0} M rows/s.", 15e3 / time);
}

fn scenes() {
    println!("| scene | opens, ms | steps/s | slowest view's frame, ms |\n|---|--:|--:|--:|");
    for entry in scene::CATALOGUE.iter().filter(|entry| entry.stands_alone()) {
        let name = entry.about.name;
        let larger = TENFOLD.iter().filter(|(scene, _)| *scene == name).map(|(_, settings)| *settings);
        for settings in [""].into_iter().chain(larger) {
            let opens = milliseconds(|| _ = Show::at(name, settings, 0).screen(200, 50));
            let (rate, run) = step_rate(name, settings);
            let mut show = Show::at(name, settings, run.step / 2);
            let views = ["0", "1"].into_iter().flat_map(|lanes| entry.views().into_iter().map(move |_| lanes));
            let slowest = views.map(|lanes| frame(show.keys(lanes).keys("v"))).fold(0.0, f64::max);
            let label = format!("{name} {settings}");
            println!("| `{}` | {opens:.0} | {} | {slowest:.2} |", label.trim(), monte::figure::number::compact(rate));
        }
    }
}

fn samplers() {
    println!("| sampler on `meng` | M steps/s | ESS of x a millisecond |\n|---|--:|--:|");
    for entry in sampler::catalogue().iter() {
        let (rate, run) = step_rate("compare", &format!("sampler={}", entry.name));
        let ess = run.scene.report()[0].estimates["x"].ess.unwrap_or(0.0);
        println!("| `{}` | {:.1} | {:.0} |", entry.name, rate / 1e6, ess * rate / run.step as f64 / 1e3);
    }
}
