//! What the keys do to a run.

use crossterm::event::KeyCode;

use crate::show::{Show, click, report, score};

fn names(show: &Show) -> Vec<String> {
    show.report().lanes.into_iter().map(|lane| lane.name).collect()
}

#[test]
fn the_default_speed_is_one_step_a_tick_and_no_speed_changes_a_number() {
    let mut show = Show::at("compare", "", 0);
    assert_eq!(show.keys(" ").ticks(150).report().steps, 150);
    let played = show.keys("++++").ticks(20).keys("------").ticks(40).report();
    assert_eq!(played, report(&score("compare", ""), played.steps));
    assert!(played.steps > 2000);
}

#[test]
fn another_sampler_or_target_starts_its_estimates_afresh() {
    let mut show = Show::at("compare", "", 500);
    assert_eq!(show.keys("\tsgibbs\ntgelman\n").report().steps, 0);
    show.go_to(900);
    assert_eq!(
        show.report(),
        report(&score("compare", "target=gelman-meng sampler=ugly sampler=gibbs sampler=good"), 900)
    );
}

#[test]
fn the_knob_replays_its_lane_and_leaves_the_others_alone() {
    let mut show = Show::at("compare", "", 800);
    let before = show.report();
    let after = show.keys("\t]").report();
    assert_eq!((after.steps, &after.lanes[0], &after.lanes[2]), (800, &before.lanes[0], &before.lanes[2]));
    assert!(after.lanes[1].name.starts_with("bad:scale=") && after.lanes[1].acceptance < before.lanes[1].acceptance);
    assert_eq!(show.keys("[").report(), before);
}

#[test]
fn lanes_are_added_and_removed_but_the_last_stays() {
    let mut show = Show::at("compare", "", 0);
    assert_eq!(names(show.keys("aexact\n")), ["ugly", "bad", "good", "exact"]);
    assert_eq!(names(show.keys("xxxx")), ["ugly"]);
    assert!(show.screen(80, 24).contains("the last lane stays"));
}

#[test]
fn a_click_on_the_scatter_sets_the_start() {
    let mut show = Show::at("compare", "", 100);
    show.screen(120, 36);
    let stage = show.send(&click(24, 10)).0.stage();
    let start: [f64; 2] = stage.score.setup.table()["start"].clone().try_into().unwrap();
    assert!(stage.run.step == 0 && (1.0..4.0).contains(&start[0]) && (1.0..5.0).contains(&start[1]), "{start:?}");
    assert_eq!(show.screen(120, 36).lines().nth(10).unwrap().chars().nth(24), Some('●'));
}

#[test]
fn a_mistyped_density_points_at_its_column_and_leaves_the_show_running() {
    let mut show = Show::at("compare", "", 200);
    let before = show.report();
    assert!(show.keys("eexp(-x^2-y^2\n").screen(80, 24).contains("column"));
    assert_eq!(show.report(), before);
    let truth = show.keys(")\n").report().lanes[0].estimates["x"].truth;
    assert!(truth.unwrap().abs() < 1e-9);
}

#[test]
fn going_back_from_far_along_is_exact() {
    let mut show = Show::at("compare", "sampler=bad", 3_000_000);
    (0..3).for_each(|_| _ = show.press(KeyCode::Left));
    assert_eq!(show.report(), report(&score("compare", "sampler=bad"), 2_999_997));
    assert_eq!(show.keys("g1234\n").report(), report(&score("compare", "sampler=bad"), 1234));
}

#[test]
fn a_saved_moment_and_the_parting_command_both_reopen_the_edited_run() {
    for entry in monte::scene::CATALOGUE.iter().filter(|entry| entry.stands_alone()) {
        let mut show = Show::at(entry.about.name, "", 3);
        show.keys("Rg3\n]g7\n}v1g9\n");
        let (stage, folder) = (show.0.stage(), tempfile::tempdir().unwrap());
        let expected: serde_json::Value = serde_json::to_string(&show.report()).unwrap().parse().unwrap();
        monte::export::save_moment(&stage, show.0.look, folder.path()).unwrap();
        let moment = folder.path().join(format!("monte-{}-{}", entry.about.name, stage.run.step));
        assert_eq!(crate::cli::json(&["play", moment.to_str().unwrap()]), expected);
        let words = shlex::split(&monte::export::command(&stage).unwrap()).unwrap();
        assert_eq!(crate::cli::json(&words[1..].iter().map(String::as_str).collect::<Vec<_>>()), expected);
    }
}
