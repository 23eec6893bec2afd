//! `diagnose --each` on a class's files.

use std::process::Command;

use crate::milliseconds;

const FILES: usize = 200;

fn monte(arguments: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_monte"));
    command.args(arguments).args(["--target", "banana"]);
    command
}

pub fn table() {
    println!("| {FILES} files of 10,000 draws | seconds |\n|---|--:|");
    let folder = tempfile::tempdir().unwrap();
    let paths: Vec<_> = (0..FILES).map(|file| folder.path().join(format!("{file}.csv"))).collect();
    // The draws of a wrong target go through every search for a hint.
    for (name, drawn) in [("right", "banana"), ("wrong", "normal")] {
        for (seed, path) in paths.iter().enumerate() {
            let mut run = monte(&["compare", "--steps", "10000", "--burn-in", "0", "--sampler", "rwm"]);
            run.args(["--target", drawn, "--seed", &seed.to_string(), "--draws"]).arg(path);
            assert!(run.status().unwrap().success());
        }
        let time =
            milliseconds(|| assert!(monte(&["diagnose", "--each"]).args(&paths).output().unwrap().status.success()));
        println!("| all {name} | {:.1} |", time / 1e3);
    }
}
