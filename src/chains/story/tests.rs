use unicode_width::UnicodeWidthStr;

use super::*;
use crate::{
    framework::Motion,
    random::Stream,
    sampler::{self, Init, Projection, Spec},
    target::Target,
};

fn at(phase: f64) -> Camera {
    Camera { motion: Motion::Slow(phase), ..Camera::default() }
}

fn stories(spec: &str, target: &str) -> impl Iterator<Item = Story> + use<> {
    let init = Init::of(&Target::named(target).unwrap());
    let mut chain = spec.parse::<Spec>().unwrap().chain(&init, Stream::new(1).rng()).unwrap();
    std::iter::repeat_with(move || chain.watch(Projection::FIRST_TWO))
}

fn specs() -> impl Iterator<Item = &'static str> {
    let others =
        ["bad:outside=redraw", "bad:rejections=drop", "bad:thin=5", "gibbs:update=simultaneous", "nuts:step=3"];
    sampler::catalogue().iter().map(|entry| entry.name).chain(others).chain(["hmc:step=3", "nuts:depth=1"])
}

#[test]
fn every_step_runs_from_its_start_to_its_end_and_fits_a_narrow_lane() {
    for (spec, target) in specs().flat_map(|spec| ["meng", "triangle", "funnel"].map(|target| (spec, target))) {
        for story in stories(spec, target).take(25) {
            assert_eq!([act(&story, at(0.0)).here, act(&story, at(1.0)).here], [story.from, story.to], "{spec}");
            for camera in (0..=20).map(|tick| at(f64::from(tick) / 20.0)) {
                for line in arithmetic(Some(&story), camera).into_iter().chain(caption(&story, camera)) {
                    let shortest = line.0.last().map(Phrase::to_string).unwrap_or_default();
                    assert!(shortest.width() <= 24 && !shortest.contains("NaN"), "{spec} on {target}: {shortest}");
                }
            }
        }
    }
}

#[test]
fn no_verdict_is_given_away_early() {
    for spec in specs() {
        for story in stories(spec, "meng").take(10) {
            let rows = arithmetic(Some(&story), at(0.25));
            assert!(rows.iter().flat_map(|row| &row.0).all(|row| !row.to_string().contains(['✓', '✗'])), "{spec}");
        }
    }
}

#[test]
fn each_sampler_tells_its_own_story() {
    let told = |spec: &str| {
        let story = stories(spec, "meng").nth(20).unwrap();
        let lines = caption(&story, at(1.0)).into_iter().chain(arithmetic(Some(&story), at(1.0)));
        lines
            .filter_map(|line| Some(format!("\n    {}", line.0.first()?)))
            .fold(spec.to_owned(), |text, line| text + &line)
    };
    insta::assert_snapshot!(specs().map(told).collect::<Vec<_>>().join("\n"));
}
