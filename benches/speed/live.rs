//! The shipped binary in a real pseudo-terminal, as the audience meets it.

#[expect(dead_code, reason = "it is shared with the tests")]
#[path = "../../tests/it/pty.rs"]
mod pty;

use std::time::{Duration, Instant};

use monte::random::Stream;
use pty::Pty;

use crate::milliseconds;

fn open(arguments: &[&str], columns: u16, rows: u16) -> Pty {
    let mut pty = Pty::monte(arguments);
    pty.resize(columns, rows);
    pty.wait_for("seed 1");
    pty
}

fn watch(pty: &mut Pty, seconds: f64) {
    let began = Instant::now();
    while began.elapsed().as_secs_f64() < seconds {
        pty.read(Duration::from_millis(5));
    }
}

fn about_process(pty: &Pty, file: &str) -> String {
    std::fs::read_to_string(format!("/proc/{}/{file}", pty.pid().as_raw_nonzero())).unwrap()
}

/// The share of a core, the kilobytes and the frames of each second, over three seconds.
fn load(pty: &mut Pty) -> [f64; 3] {
    let ticks =
        |pty: &Pty| about_process(pty, "stat").split(' ').skip(13).take(2).flat_map(str::parse::<f64>).sum::<f64>();
    let (before, written) = (ticks(pty), pty.output.len());
    watch(pty, 3.0);
    let frames = pty.output[written..].windows(8).filter(|mark| mark == b"\x1b[?2026l").count();
    [ticks(pty) - before, (pty.output.len() - written) as f64 / 1e3, frames as f64].map(|total| total / 3.0)
}

fn peak_megabytes(pty: &Pty) -> f64 {
    let status = about_process(pty, "status");
    status.split("VmHWM:").nth(1).unwrap().split_whitespace().next().unwrap().parse::<f64>().unwrap() / 1024.0
}

/// The time that the help takes to open or close, after a moment's wait.
fn help_answer(pty: &mut Pty) -> f64 {
    watch(pty, 0.037);
    let was_open = pty.text().contains("Esc closes");
    milliseconds(|| {
        pty.press("?");
        pty.wait_until("the help", |pty| pty.text().contains("Esc closes") != was_open);
    })
}

/// The slowest of twenty answers to a key.
fn key_answer(pty: &mut Pty) -> f64 {
    (0..20).map(|_| help_answer(pty)).fold(0.0, f64::max)
}

pub fn table() {
    println!(
        "| scene | first frame, ms | CPU, % | kB/s | frames/s | at top speed: slowest key, ms | peak memory, MB |"
    );
    println!("|---|--:|--:|--:|--:|--:|--:|");
    for entry in monte::scene::CATALOGUE.iter().filter(|entry| entry.stands_alone()) {
        let began = Instant::now();
        let mut pty = open(&[entry.about.name], 120, 36);
        let first = began.elapsed().as_millis();
        let [cpu, bytes, frames] = load(&mut pty);
        pty.press(&"+".repeat(15));
        watch(&mut pty, 2.0);
        let (key, memory) = (key_answer(&mut pty), peak_megabytes(&pty));
        println!("| `{}` | {first} | {cpu:.0} | {bytes:.0} | {frames:.0} | {key:.0} | {memory:.0} |", entry.about.name);
    }
    let [cpu, bytes, _] = load(&mut open(&["--paused"], 120, 36));
    println!("\nPaused: {cpu:.0}% of a core and {bytes:.0} kB/s.");
    println!(
        "During a long jump, the slowest key takes {:.0} ms.",
        key_answer(&mut open(&["--steps", "1e14"], 120, 36))
    );
}

/// A table of two predictors that are nearly the same, whose posterior is a long thin ridge.
fn collinear() -> String {
    let mut rng = Stream::new(1).rng();
    let row = |_| {
        let a = rng.normal();
        format!("{a},{},{}\n", a + 1e-3 * rng.normal(), u8::from(a + 1.7 * rng.normal() > 0.0))
    };
    "a,b,y\n".to_owned() + &(0..100).map(row).collect::<String>()
}

/// Keys that change a scene which is slow to open, and the keys that follow them while it does.
pub fn changes() {
    let folder = tempfile::tempdir().unwrap();
    let data = folder.path().join("collinear.csv");
    std::fs::write(&data, collinear()).unwrap();
    let logistic = ["logistic", "--data", data.to_str().unwrap(), "--prior-sd", "100"];
    let square = "--density (0<x<1)(0<y<1) --estimate 1/x --estimate x/y --estimate y/x --estimate 1/y";
    let square: Vec<_> = square.split(' ').collect();
    let typed = "e\x15exp(-(x^2+y^2)/2)(sin(9x y)>0)";
    println!("\n| change | its key, ms | slowest key while it opens, ms | opens, ms |\n|---|--:|--:|--:|");
    for (name, arguments, before, key) in [
        ("`}` in `logistic`, on collinear predictors with `--prior-sd 100`", &logistic[..], "", "}"),
        ("`]` on a typed square with four singular estimates", &square, "", "]"),
        ("`r` on the same", &square, "", "r"),
        ("Enter on the density `exp(-(x^2+y^2)/2)(sin(9x y)>0)`", &[], typed, "\r"),
    ] {
        let mut pty = open(&[arguments, &["--steps", "100"]].concat(), 120, 36);
        pty.wait_for("step 100 ");
        pty.press(before);
        watch(&mut pty, 0.5);
        let (old, began) = (pty.text(), Instant::now());
        let own = milliseconds(|| {
            pty.press(key);
            pty.wait_until("an answer", |pty| pty.text() != old);
        });
        let mut others = None;
        while pty.text().contains("opening  ") {
            others = Some(help_answer(&mut pty).max(others.unwrap_or(0.0)));
        }
        let others = others.map_or("–".to_owned(), |slowest| format!("{slowest:.0}"));
        println!("| {name} | {own:.0} | {others} | {} |", began.elapsed().as_millis());
    }
}

/// `compare` at 1920×1080, in a terminal that takes images as fast as they come; and figures in files.
pub fn pixels() {
    println!("| protocol | speed | CPU, % | kB/s | frames of images/s | slowest key, ms | peak memory, MB |");
    println!("|---|---|--:|--:|--:|--:|--:|");
    for (protocol, replies) in [("kitty", pty::KITTY), ("iTerm2", pty::WEZTERM), ("sixel", pty::SIXEL)] {
        for speed in ["30", "max"] {
            let mut pty = Pty::monte(&["--marks", "pixels", "--speed", speed]);
            pty.replies = [&[("\x1b[16t", "\x1b[6;24;12t")], replies].concat();
            pty.resize(160, 45);
            watch(&mut pty, 2.0);
            let written = pty.output.len();
            let [cpu, bytes, _] = load(&mut pty);
            let frames = pty.output[written..].windows(3).filter(|receipt| receipt == b"\x1b[c").count() / 3;
            let (key, memory) = (key_answer(&mut pty), peak_megabytes(&pty));
            println!("| {protocol} | {speed} | {cpu:.0} | {bytes:.0} | {frames} | {key:.0} | {memory:.0} |");
        }
    }
    println!("\n| `compare --steps 3000 --render` | ms | kB |\n|---|--:|--:|");
    for name in ["figure.svg", "figure.png", "figure.gif"] {
        let mut pty = Pty::monte(&["--steps", "3000", "--render", name]);
        let time = milliseconds(|| assert_eq!(pty.exit_code(), 0));
        println!("| `{name}` | {time:.0} | {} |", pty.folder.path().join(name).metadata().unwrap().len() / 1000);
    }
}
