//! How fast a program's draws are taken in, shown and judged.

use std::{fmt::Write, fs};

use monte::{random::Stream, table::pipe::Log};

use crate::{milliseconds, show::score};

const ROWS: usize = 1_000_000;

pub fn table() {
    let (mut rng, mut text) = (Stream::new(1).rng(), String::new());
    (0..ROWS).for_each(|_| writeln!(text, "{},{}", rng.normal(), rng.normal()).unwrap());
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(file.path(), &text).unwrap();
    let score = score("diagnose", &format!("files={} watch target=normal", file.path().display()));
    let mut run = score.start().unwrap();
    // No look falls between these steps.
    let (first, last) = (256_000, ROWS - 1);
    run.advance_to(first as u64, &score);

    println!("| a million rows of two numbers | M rows/s |\n|---|--:|");
    let row = |name: &str, rows: usize, time: f64| println!("| {name} | {:.2} |", rows as f64 / time / 1e3);
    let log = Log::default();
    row("taken in", ROWS, milliseconds(|| text.as_bytes().chunks(1 << 16).for_each(|chunk| assert!(log.add(chunk)))));
    row("played beside a right sampler", last - first, milliseconds(|| run.advance_to(last as u64, &score)));
    row("judged", ROWS, milliseconds(|| run.advance_to(ROWS as u64, &score)));
}
