//! The example's sampler and target in the live show. They join the catalogues for good, so they have their own process.

#[expect(dead_code, reason = "its `main` would read the test's arguments")]
#[path = "../examples/own_sampler.rs"]
mod example;
#[expect(dead_code, reason = "it is shared with the other tests")]
#[path = "it/show.rs"]
mod show;

use std::sync::Arc;

use crossterm::event::KeyCode;
use monte::{
    geometry::Interval,
    sampler::{self, Spec},
    target::{self, Definition, StandardNormal},
};
use show::{Show, report, score};

#[test]
fn a_users_own_sampler_is_picked_turned_acted_out_and_right() {
    assert!("bactrian".parse::<Spec>().is_err());
    sampler::catalogue().add(example::BACTRIAN).unwrap();
    let refusal = "bactrian:humps=2".parse::<Spec>().unwrap_err().to_string();
    assert!(refusal.contains("humps must be a number from 0 to 0.99"), "{refusal}");

    let mut show = Show::at("compare", "sampler=rwm", 10);
    assert_eq!(show.keys("sbactrian\n]").report().lanes[0].name, "bactrian:size=2");
    show.go_to(10);
    show.press(KeyCode::Right);
    let screens: Vec<_> = (0..150).map(|_| show.ticks(1).screen(100, 30)).collect();
    assert!(screens[0].contains("▶ z′ = z + a two-humped step"), "{}", screens[0]);
    assert!(screens[149].contains(" yes") || screens[149].contains(" no"), "{}", screens[149]);

    let lanes = report(&score("compare", "sampler=bactrian sampler=bactrian:humps=0"), 200_000).lanes;
    for estimate in lanes.iter().flat_map(|lane| lane.estimates.values()) {
        assert!((estimate.value.unwrap() - estimate.truth.unwrap()).abs() < 4.0 * estimate.se.unwrap(), "{estimate:?}");
    }
    assert!(lanes[0].acceptance.unwrap() < lanes[1].acceptance.unwrap() - 0.05, "humps cost acceptance");
}

#[test]
fn a_users_own_targets_run_in_any_dimension_or_are_refused_by_name() {
    let line = || {
        let variables = [("theta", Interval::around(0.0, 4.0))];
        Definition::new("a bell", Arc::new(StandardNormal(1)), variables).integrated(&[[0.0; 2]])
    };
    target::CATALOGUE.add(example::WALK).unwrap();
    target::CATALOGUE.add(target::Entry::new("line", "A bell", line)).unwrap();
    for (name, variables) in [("walk", &["first", "second", "third"][..]), ("line", &["theta"])] {
        let settings = format!("target={name} sampler=rwm sampler=nuts chains=2");
        for lane in report(&score("compare", &settings), 20_000).lanes {
            assert!(lane.estimates.keys().eq(variables));
            for estimate in lane.estimates.values() {
                assert!(estimate.value.unwrap().abs() < 4.0 * estimate.se.unwrap() && estimate.truth == Some(0.0));
                assert_eq!(estimate.doubt, None);
            }
        }
        let mut show = Show::at("compare", &settings, 300);
        for keys in ["v", "v", "v", "v", "v", "v", "1"] {
            assert!(show.keys(keys).screen(120, 40).contains(variables[0]));
            show.press(KeyCode::Right);
            show.ticks(20).screen(120, 40);
        }
        for scene in ["gibbs", "swarm", "magic", "anneal", "modes", "particles"] {
            let refusal = score(scene, &format!("target={name}")).start().err().unwrap().to_string();
            assert!(refusal.contains("needs a target of two variables"), "{refusal}");
        }
    }
}
