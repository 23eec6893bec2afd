//! The example's sampler in the live show. It joins the catalogue for good, so it has a process to itself.

#[expect(dead_code, reason = "its `main` would read the test's arguments")]
#[path = "../examples/own_sampler.rs"]
mod example;
#[expect(dead_code, reason = "it is shared with the other tests")]
#[path = "it/show.rs"]
mod show;

use crossterm::event::KeyCode;
use monte::sampler::{self, Spec};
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
    let screens: Vec<_> = (0..90).map(|_| show.ticks(1).screen(100, 30)).collect();
    assert!(screens[0].contains("two-humped step") && screens[0].contains("u = ?"), "{}", screens[0]);
    assert!(screens[89].contains("✓ accept") || screens[89].contains("✗ reject"), "{}", screens[89]);

    let lanes = report(&score("compare", "sampler=bactrian sampler=bactrian:humps=0"), 200_000).lanes;
    for estimate in lanes.iter().flat_map(|lane| lane.estimates.values()) {
        assert!((estimate.value.unwrap() - estimate.truth.unwrap()).abs() < 4.0 * estimate.se.unwrap(), "{estimate:?}");
    }
    assert!(lanes[0].acceptance.unwrap() < lanes[1].acceptance.unwrap() - 0.05, "humps cost acceptance");
}
