use unicode_width::UnicodeWidthStr;

use super::*;
use crate::{
    chains::code,
    framework::Motion,
    random::Stream,
    sampler::{self, Init, Projection, Spec, Statement},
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

/// The lines that are lit in turn as a step is acted out, and each line's last value.
fn performance(code: &[Statement], story: &Story) -> (Vec<Role>, Vec<(Role, String)>) {
    let state = |tick: u16| code::state(code, &act(story, at(f64::from(tick) / 400.0)));
    let mut lit: Vec<_> = (0..=400).filter_map(|tick| state(tick).0).map(|line| code[line].role).collect();
    lit.dedup();
    (lit, code.iter().zip(state(400).1).filter_map(|(line, value)| Some((line.role, value?.to_string()))).collect())
}

/// The roles that a step's events call for, in order.
fn called_for(story: &Story) -> Vec<Role> {
    let mut places = 0..;
    let mut roles = Vec::from_iter((story.dropped > 0).then_some(Role::Drop));
    roles.extend(story.events.is_empty().then_some(Role::Propose));
    for event in &story.events {
        let mut turn = |then: &[Role]| [&[Role::Axis, Role::Move(places.next()), Role::Move(None)], then].concat();
        roles.extend(match event {
            Event::Conditional { .. } | Event::Singled { .. } => turn(&[]),
            Event::Sliced { .. } => turn(&[Role::Cut]),
            Event::Bracketed { .. } => vec![Role::Bracket],
            Event::Missed { .. } => vec![Role::Shrink],
            Event::Landed { .. } => vec![Role::Land],
            Event::Redrawn { .. } if roles.contains(&Role::Redraw) => vec![],
            Event::Redrawn { .. } => vec![Role::Propose, Role::Redraw],
            Event::Proposed { .. } if roles.contains(&Role::Redraw) => vec![],
            Event::Proposed { .. } => vec![Role::Propose],
            Event::Tested(_) => vec![Role::Ratio, Role::Energy, Role::Hastings, Role::Uniform, Role::Test],
            Event::Leapt { .. } | Event::Doubled { .. } | Event::Diverged { .. } | Event::Escaped { .. } => {
                vec![Role::Leap]
            }
            Event::Chosen { .. } => vec![Role::Turn, Role::Choose],
            Event::Ladder { .. } => vec![Role::Swap],
            Event::Tuning { .. } | Event::Turned { .. } | Event::Swap { .. } => vec![],
            _ => vec![Role::Prepare],
        });
    }
    [roles, vec![Role::Join, Role::Record]].concat()
}

#[test]
fn every_sampler_lights_the_lines_that_its_step_ran_and_shows_their_values() {
    let wrong = ["mala:hastings=off", "within-gibbs:rejections=drop", "tempering:thin=2"];
    for (spec, target) in specs().chain(wrong).flat_map(|spec| ["meng", "triangle"].map(|target| (spec, target))) {
        let code = spec.parse::<Spec>().unwrap().code(&Init::of(&Target::named(target).unwrap()));
        assert!((2..=8).contains(&code.len()), "{spec}");
        assert_eq!(code.iter().any(|line| line.is_wrong), spec.parse::<Spec>().unwrap().mistake().is_some(), "{spec}");
        let mut unlit: Vec<_> = code.iter().map(|line| line.role).filter(|&role| role != Role::Unseen).collect();
        for story in stories(spec, target).take(30) {
            let (lit, values) = performance(&code, &story);
            let mut wanted = called_for(&story);
            wanted.retain(|&role| code.iter().any(|line| line.role == role));
            wanted.dedup();
            assert_eq!(lit, wanted, "{spec} on {target}");
            unlit.retain(|role| !lit.contains(role));
            for (role, shown) in values {
                let line = code.iter().find(|line| line.role == role).unwrap();
                assert!(
                    4 + 2 * line.indent + line.text.width() + shown.width() <= code::WIDTH.into(),
                    "{line:?} {shown}"
                );
                let own = match (role, story.test()) {
                    (Role::Ratio, Some(test)) => test.f_ratio(),
                    (Role::Hastings, Some(test)) => test.q_ratio(),
                    (Role::Energy, Some(test)) => test.f_ratio() * test.q_ratio(),
                    (Role::Uniform, Some(test)) => test.u(),
                    (Role::Move(Some(axis)), _) if !spec.contains("simultaneous") => story.to[axis],
                    (Role::Land, _) => story.to[1],
                    (Role::Test, Some(test)) => {
                        assert_eq!(shown == "yes", test.u() < test.alpha(), "{spec}");
                        continue;
                    }
                    _ => continue,
                };
                let is_right = match shown.as_str() {
                    _ if own.is_nan() => true,
                    "<0.001" => own < 0.001,
                    ">999" => own >= 999.0,
                    digits => (digits.replace('−', "-").parse::<f64>().unwrap() - own).abs() <= 0.05 * own.abs(),
                };
                assert!(is_right, "{spec} on {target}: {role:?} shows {shown} for {own}");
            }
        }
        assert!(unlit.is_empty() || unlit == [Role::Redraw] && target == "meng", "{spec} on {target}: {unlit:?}");
    }
}

#[test]
fn moves_along_axes_are_acted_out_in_the_order_of_their_events() {
    let moved = |axis, from, to| Event::Conditional { axis, from, to };
    let events =
        vec![moved(1, [0.0, 0.0], [0.0, 1.0]), moved(2, [0.0, 1.0], [0.0, 1.0]), moved(0, [0.0, 1.0], [2.0, 1.0])];
    let story = Story { to: [2.0, 1.0], accepted: true, events, ..Story::default() };
    let places = [0.0, 0.28, 0.55, 0.88].map(|phase| act(&story, at(phase)).here);
    assert_eq!(places, [[0.0, 0.0], [0.0, 1.0], [0.0, 1.0], [2.0, 1.0]]);
    assert!(caption(&story, at(0.5)).unwrap().0[0].to_string().contains("draw z2"));
}
