//! The program without a terminal.

use std::{
    io::Read,
    process::{Command, Output, Stdio},
};

use serde_json::Value;

pub fn command(arguments: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_monte"));
    command.args(arguments).stdin(Stdio::null());
    command
}

/// What a run that succeeds prints.
#[track_caller]
pub fn printed(arguments: &[&str]) -> String {
    let Output { status, stdout, stderr } = command(arguments).output().unwrap();
    assert!(status.success() && stderr.is_empty(), "{arguments:?}: {}", String::from_utf8_lossy(&stderr));
    String::from_utf8(stdout).unwrap()
}

/// The message of a run that is refused.
#[track_caller]
pub fn refusal(arguments: &[&str]) -> String {
    let Output { status, stdout, stderr } = command(arguments).output().unwrap();
    assert_eq!((status.code(), stdout.len()), (Some(2), 0), "{arguments:?}");
    String::from_utf8(stderr).unwrap()
}

#[track_caller]
pub fn json(arguments: &[&str]) -> Value {
    let (command, rest) = arguments.split_at(usize::from(!arguments[0].starts_with('-')));
    serde_json::from_str(&printed(&[command, &["--json"], rest].concat())).unwrap()
}

#[test]
fn the_three_lanes_reach_their_known_rates_and_the_exact_means() {
    let report = json(&["--steps", "2e6"]);
    // Each bound is over five standard errors of the rate, whose steps are correlated as x's are.
    let known = [("ugly", 0.0052, 6e-4), ("bad", 0.4013, 3e-3), ("good", 0.4606, 3e-3)];
    for (lane, (name, rate, bound)) in report["lanes"].as_array().unwrap().iter().zip(known) {
        assert_eq!(lane["name"], name);
        assert!((lane["acceptance"].as_f64().unwrap() - rate).abs() < bound, "{lane}");
        for (variable, exact) in [("x", 3.213166336944349), ("y", 1.1160503102567094)] {
            let [value, se, truth] =
                ["value", "se", "truth"].map(|key| lane["estimates"][variable][key].as_f64().unwrap());
            assert!((truth - exact).abs() < 1e-8 && (value - exact).abs() < 4.5 * se, "{lane}");
        }
    }
}

#[test]
fn the_draws_are_exactly_those_of_the_estimates() {
    let options =
        ["--steps", "3_000", "--burn-in", "250", "--chains", "2", "--sampler", "rwm:scale=2,thin=2", "--start", "-1,2"];
    let text = printed(&[&options[..], &["--draws", "-"]].concat());
    let mut reader = csv::Reader::from_reader(text.as_bytes());
    assert_eq!(reader.headers().unwrap(), vec!["lane", "chain", "draw", "x", "y", "accepted"]);
    let rows: Vec<(String, u8, u64, f64, f64, u8)> = reader.deserialize().map(Result::unwrap).collect();
    assert_eq!((rows.len(), &rows[0].0[..], rows[0].2, rows[5499].1), (5500, "rwm:scale=2,thin=2", 251, 2));
    let mean = rows.iter().map(|row| row.3).sum::<f64>() / 5500.0;
    let x = &json(&options)["lanes"][0]["estimates"]["x"];
    assert!((x["value"].as_f64().unwrap() - mean).abs() < 1e-12 && x["rhat"].is_f64());
}

#[test]
fn the_table_the_picture_and_json_agree() {
    let options = ["--steps", "20000", "--seed", "7", "--sampler", "good"];
    let x = &json(&options)["lanes"][0]["estimates"]["x"];
    let margin = (x["upper"].as_f64().unwrap() - x["lower"].as_f64().unwrap()) / 2.0;
    let value = monte::figure::number::to_error(x["value"].as_f64().unwrap(), margin);
    assert!(printed(&options).contains(&value));
    assert!(printed(&[&options[..], &["--numbers", "--render", "-"]].concat()).contains(&format!("E[x] {value} ±")));
}

#[test]
fn what_is_undefined_is_null_with_its_reason() {
    let lane = &json(&["--steps", "50"])["lanes"][0];
    assert!(lane["estimates"]["x"]["value"].is_null() && lane["estimates"]["x"]["truth"].is_f64());
    assert_eq!(lane["warnings"][0], "x: no draws have been kept yet");
}

#[test]
fn bad_options_name_the_cause_and_the_mend() {
    let cases: &[(&[&str], &str)] = &[
        (&["comapre"], "'compare'"),
        (&["--seed", "3", "ising"], "monte ising [OPTIONS]"),
        (&["--sampler", "godo"], "did you mean 'good'?"),
        (&["--target", "mneg"], "did you mean 'meng'?"),
        (&["--stpes", "5"], "'--steps'"),
        (&["--steps", "-5"], "a whole number from 0"),
        (&["--speed", "0"], "or max"),
        (&["--view", "trace"], "did you mean 'traces'?"),
        (&["--start", "1"], "2 numbers"),
        (&["--window", "1,0,0,1"], "X0 < X1"),
        (&["--screen", "80"], "COLSxROWS"),
        (&["--lane", "4"], "from 1 to 3"),
        (&["--chains", "65"], "from 1 to 64"),
        (&["--target", "triangle", "--start", "-9,-9"], "zero at the start"),
        (&["--log-density", "-x^2-)"], "column"),
        (&["--draws", "-", "--json"], "standard output"),
        (&["--draws", "no/such/folder.csv"], "cannot write no/such/folder.csv"),
        (&["play", "ful-monte"], "did you mean 'full-monte'?"),
    ];
    for (arguments, expected) in cases {
        let message = refusal(arguments);
        assert!(message.contains(expected), "{arguments:?}: {message}");
    }
}

#[test]
fn a_reader_that_leaves_early_ends_the_run_quietly() {
    let mut child =
        command(&["--steps", "1e12", "--draws", "-"]).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    child.stdout.take().unwrap().read_exact(&mut [0; 100]).unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty());
}

#[cfg(unix)]
#[test]
fn an_interrupted_run_leaves_the_earlier_file_and_no_draft() {
    use rustix::process::{Pid, Signal, kill_process};
    let folder = tempfile::tempdir().unwrap();
    let (file, files) = (folder.path().join("draws.csv"), || folder.path().read_dir().unwrap().count());
    std::fs::write(&file, "precious").unwrap();
    let mut child = command(&["--steps", "1e9", "--draws", file.to_str().unwrap()]).spawn().unwrap();
    while files() < 2 && child.try_wait().unwrap().is_none() {
        std::thread::yield_now();
    }
    kill_process(Pid::from_child(&child), Signal::INT).unwrap();
    assert_eq!(child.wait().unwrap().code(), Some(130));
    assert_eq!((files(), &std::fs::read_to_string(&file).unwrap()[..]), (1, "precious"));
}

#[cfg(unix)]
#[test]
fn a_film_after_the_draws_can_be_interrupted_too() {
    use std::os::unix::process::ExitStatusExt;

    use rustix::process::{Pid, Signal, kill_process};
    let folder = tempfile::tempdir().unwrap();
    let arguments = ["--draws", "draws.csv", "--render", "film.gif", "--screen", "500x200"];
    let mut child = command(&arguments).current_dir(&folder).spawn().unwrap();
    while child.try_wait().unwrap().is_none() {
        if folder.path().join("draws.csv").exists() {
            kill_process(Pid::from_child(&child), Signal::TERM).unwrap();
        }
        std::thread::sleep(std::time::Duration::from_millis(10));
    }
    assert_eq!((child.wait().unwrap().signal(), folder.path().read_dir().unwrap().count()), (Some(15), 1));
}

#[test]
fn the_list_the_manual_and_completions_name_everything() {
    let list = json(&["list"]);
    for (kind, name) in [("scenes", "compare"), ("samplers", "ugly"), ("targets", "meng"), ("lessons", "start")] {
        assert!(list[kind][0]["name"] == name && list[kind][0]["about"].is_string());
    }
    assert!(printed(&["man"]).contains(".TH monte") && printed(&["completions", "bash"]).contains("--burn-in"));
    monte::cli::command().debug_assert();
}
