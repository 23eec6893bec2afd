//! `--strict`: a verdict as an exit status.

use std::{fmt::Write, fs, path::Path, process::Stdio};

use monte::scene::CATALOGUE;

use crate::cli::{command, json, printed, refusal};

/// Writes independent draws in four chains a lane. Each lane is given as its length, and how far its chains lie apart.
fn draws(path: &Path, lanes: &[(usize, f64)]) -> String {
    use rand::SeedableRng;
    use rand_distr::{Distribution, StandardNormal};
    let (mut rng, mut text) = (rand_xoshiro::Xoshiro256PlusPlus::seed_from_u64(1), "lane,chain,draw,x\n".to_owned());
    for (lane, &(length, gap)) in lanes.iter().enumerate() {
        for (chain, draw) in (1..=4).flat_map(|chain| (1..=length).map(move |draw| (chain, draw))) {
            let x: f64 = StandardNormal.sample(&mut rng);
            writeln!(text, "sampler-{lane},{chain},{draw},{}", x + gap * f64::from(chain)).unwrap();
        }
    }
    fs::write(path, text).unwrap();
    path.to_str().unwrap().to_owned()
}

const SOUND: (usize, f64) = (2000, 0.0);
const SHORT: (usize, f64) = (3, 0.0);
const APART: (usize, f64) = (2000, 5.0);

#[test]
fn only_a_pass_in_every_lane_exits_with_zero() {
    let folder = tempfile::tempdir().unwrap();
    let cases: [(&[_], &[_], _); 4] = [
        (&[SOUND], &["pass"], 0),
        (&[SHORT], &["unsure"], 1),
        (&[APART], &["fail"], 1),
        (&[SOUND, APART], &["pass", "fail"], 1),
    ];
    for (lanes, statuses, code) in cases {
        let file = draws(&folder.path().join("draws.csv"), lanes);
        let report = json(&["diagnose", &file]);
        assert_eq!(
            report["lanes"].as_array().unwrap().iter().map(|lane| &lane["status"]).collect::<Vec<_>>(),
            statuses
        );
        for form in [&[][..], &["--json"]] {
            let usual = [&["diagnose", &file], form].concat();
            let strict = command(&usual).arg("--strict").output().unwrap();
            assert_eq!((strict.status.code(), &strict.stderr[..]), (Some(code), &b""[..]), "{statuses:?}");
            assert_eq!(strict.stdout, printed(&usual).as_bytes());
        }
    }
}

#[test]
fn a_failure_survives_a_picture_a_lesson_and_a_reader_that_has_left() {
    let folder = tempfile::tempdir().unwrap();
    let file = draws(&folder.path().join("draws.csv"), &[APART]);
    let (picture, lesson) = (folder.path().join("figure.txt"), folder.path().join("talk.toml"));
    let drawn = command(&["diagnose", &file, "--strict", "--render"]).arg(&picture).output().unwrap();
    assert!(drawn.status.code() == Some(1) && drawn.stdout.is_empty() && picture.exists());
    assert!(drawn.stderr.starts_with(b"verdict: sampler-0: "));

    fs::write(&lesson, "format = 1\n[[slide]]\nscene = 'diagnose'\nsettings = { files = ['draws.csv'] }\n").unwrap();
    assert_eq!(command(&["play", "--strict"]).arg(lesson).output().unwrap().status.code(), Some(1));

    let closed = Stdio::from(std::io::pipe().unwrap().1);
    assert_eq!(command(&["diagnose", &file, "--strict"]).stdout(closed).status().unwrap().code(), Some(1));
}

#[test]
fn bad_input_and_a_scene_without_a_verdict_are_refused() {
    assert!(refusal(&["diagnose", "no-such-file.csv", "--strict"]).contains("no-such-file.csv"));
    for entry in CATALOGUE.iter().filter(|entry| entry.stands_alone()) {
        assert!(refusal(&[entry.about.name, "--strict", "--steps", "1e14"]).contains("--strict needs a verdict"));
    }
    for rest in [&[][..], &["--check"], &["--print"], &["--render", "handout"]] {
        assert!(refusal(&[&["play", "mistakes", "--strict"], rest].concat()).contains("--strict"));
    }
}

#[cfg(unix)]
#[test]
fn on_a_terminal_it_prints_the_report() {
    let folder = tempfile::tempdir().unwrap();
    let mut pty = crate::pty::Pty::monte(&["diagnose", &draws(&folder.path().join("draws.csv"), &[APART]), "--strict"]);
    assert_eq!(pty.exit_code(), 1);
    assert!(pty.text().contains("verdict:") && pty.count("\x1b[?1049h") == 0);
}
