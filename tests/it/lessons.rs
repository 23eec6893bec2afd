//! Lessons: the built-in ones, and the mistakes of people who write their own.

use std::sync::Arc;

use crossterm::event::KeyCode;
use monte::{
    app::App,
    lesson::{CATALOGUE, Lesson, Place, Source},
    render::Look,
    stage::Cue,
    terminal::clock,
};
use proptest::prelude::*;
use serde_json::Value;

use crate::show::Show;

fn read(text: &str) -> Result<Lesson, String> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("talk.toml"), text).unwrap();
    Source::File(folder.path().join("talk.toml")).load().map_err(|error| format!("{error:#}"))
}

fn open(lesson: &Arc<Lesson>, place: Place) -> Show {
    let mut show = Show(App::lesson(Cue { lesson: lesson.clone(), place }, Look::default()).unwrap());
    show.0.settle(clock);
    show
}

#[test]
fn every_built_in_caption_is_true() {
    for lesson in CATALOGUE {
        Source::BuiltIn(lesson).load().unwrap().rehearse().unwrap_or_else(|mistake| panic!("{mistake}"));
    }
}

#[test]
fn every_built_in_slide_fits_80_by_24_and_has_more_to_say() {
    for lesson in CATALOGUE.iter().map(|lesson| Arc::new(Source::BuiltIn(lesson).load().unwrap())) {
        let mut show = open(&lesson, Place::default());
        for place in lesson.places() {
            let (slide, stage) = (&lesson.slides[place.slide], show.0.stage());
            assert!(!slide.more.is_empty() && !slide.exercise.is_empty(), "{}", slide.title);
            let screen = show.screen(80, 24);
            let last_word = stage.caption().to_string().split_whitespace().last().map(str::to_owned);
            assert!(
                screen.contains(&slide.title) && screen.contains(&last_word.unwrap_or_default()),
                "{}:\n{screen}",
                slide.title
            );
            show.press(KeyCode::PageDown);
        }
    }
}

const TALK: &str = r#"format = 1
[[slide]]
scene = "compare"
settings = { sampler = ["bad"], start = [0, 4], burn-in = 1e1 }
caption = "After {step} steps, {{so far}}."
ask = "How often?"
[[slide.beat]]
run-to = 60
answer = "It accepted {bad.acceptance}; E[x] is {1.x.truth|2}."
[[slide.beat]]
view = "why"
set = { sampler = ["good"] }
"#;

#[test]
fn a_question_stands_until_its_beat_has_run() {
    let mut show = open(&Arc::new(read(TALK).unwrap()), Place::default());
    assert!(show.screen(80, 24).contains("After 0 steps, {so far}.\nPredict: How often?"));
    assert!(show.press(KeyCode::PageDown).ticks(59).screen(80, 24).contains("Predict"));
    let screen = show.ticks(10).screen(80, 24);
    assert!(
        screen.contains("After 60 steps") && screen.contains("E[x] is 3.21.") && !screen.contains("Predict"),
        "{screen}"
    );
}

#[test]
fn a_beat_looks_the_same_however_it_was_reached() {
    let lesson = Arc::new(read(TALK).unwrap());
    let direct = open(&lesson, Place { slide: 0, beat: 2 }).screen(120, 36);
    let mut show = open(&lesson, Place::default());
    show.press(KeyCode::PageDown).ticks(5).keys("sgibbs\nRvv1+ ").ticks(9);
    assert!(show.screen(120, 36).contains("back to the lesson"));
    assert_eq!(show.press(KeyCode::PageDown).screen(120, 36), direct);
    assert_eq!(
        show.press(KeyCode::PageUp).ticks(99).keys(" ").ticks(9).press(KeyCode::PageDown).screen(120, 36),
        direct
    );
}

#[test]
fn a_mistake_names_its_file_line_and_key() {
    let cases = [
        ("format = 1", "format = 2", "talk.toml:1: format: this release reads format 1"),
        ("\"compare\"", "\"compair\"", "talk.toml:3: scene: unknown scene 'compair' (did you mean 'compare'?)"),
        ("burn-in", "burnin", "talk.toml:4: burnin: unknown setting 'burnin' (did you mean 'burn-in'?)"),
        ("[0, 4]", "[0]", "talk.toml:4: start: invalid value"),
        ("ask =", "aks =", "talk.toml:6: aks: unknown field `aks`"),
        ("run-to = 60", "run-to = -1", "talk.toml:8: run-to: expected a whole number"),
        (
            "bad.acceptance",
            "bad.acceptence",
            "talk.toml:9: answer: unknown figure 'bad.acceptence' (did you mean 'bad.acceptance'?)",
        ),
        ("\"why\"", "\"how\"", "talk.toml:11: view: unknown view 'how'"),
        ("view = \"why\"", "lane = 2", "talk.toml:11: lane: choose from 1 to 1"),
    ];
    for (right, wrong, expected) in cases {
        let message = read(&TALK.replace(right, wrong)).err().unwrap();
        assert!(message.contains(expected), "{message}");
    }
}

#[test]
fn a_false_claim_fails_the_check() {
    let check =
        |claim| read(&format!("{TALK}claims = ['{claim}']")).unwrap().rehearse().map_err(|mistake| mistake.to_string());
    assert_eq!(check("0.1 < {good.acceptance} < 0.9"), Ok(()));
    assert!(
        check("{good.acceptance} > 0.9")
            .unwrap_err()
            .contains("talk.toml:13: claims: `{good.acceptance} > 0.9` is false")
    );
}

#[test]
fn a_file_saved_on_windows_reads_the_same() {
    let windows = read(&format!("\u{feff}{}", TALK.replace('\n', "\r\n"))).unwrap();
    assert_eq!(windows.slides[0].beats[1].answer, read(TALK).unwrap().slides[0].beats[1].answer);
}

proptest! {
    #![proptest_config(crate::seeded(200))]

    #[test]
    fn a_damaged_lesson_plays_or_names_a_line(at in 0..TALK.len(), cut in 0..4usize, text in "[\\[\\]{}|\"=.,a-z0-9 \n%é-]{0,3}") {
        match read(&[&TALK[..at], &text, &TALK[(at + cut).min(TALK.len())..]].concat()) {
            Ok(lesson) => prop_assert!(open(&Arc::new(lesson), Place::default()).screen(80, 24).contains("seed")),
            Err(message) => prop_assert!(message.contains("talk.toml:"), "{message}"),
        }
    }
}

/// Every number under a JSON value, by its path.
fn numbers(path: String, value: &Value) -> Vec<(String, f64)> {
    match value {
        Value::Array(items) => {
            items.iter().enumerate().flat_map(|(index, item)| numbers(format!("{path}/{index}"), item)).collect()
        }
        Value::Object(fields) => {
            fields.iter().flat_map(|(name, field)| numbers(format!("{path}/{name}"), field)).collect()
        }
        _ => value.as_f64().map(|number| (path, number)).into_iter().collect(),
    }
}

/// The folders under `stored` were saved by released versions, and are never to be edited.
#[test]
fn moments_saved_by_earlier_releases_reopen_with_their_numbers() {
    let stored = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/it/stored")).unwrap();
    for moment in stored.map(|entry| entry.unwrap().path()) {
        let then: Value = std::fs::read_to_string(moment.join("report.json")).unwrap().parse().unwrap();
        let now = crate::cli::json(&["play", moment.to_str().unwrap()]);
        for (path, number) in numbers(String::new(), &then) {
            // The last digits that 0.1.0 saved depended on its machine.
            let error = now.pointer(&path).and_then(Value::as_f64).unwrap() - number;
            assert!(error.abs() <= 1e-9 * number.abs(), "{}{path}", moment.display());
        }
    }
}

#[test]
fn an_edit_that_was_stepped_back_over_leaves_no_trace_in_the_next_beat() {
    let text = "format = 1\n[[slide]]\nscene = 'ising'\nsettings = { size = 8, burn-in = 0 }\nstep = 5\n[[slide.beat]]\nstep = 9\n";
    let lesson = Arc::new(read(text).unwrap());
    let mut show = open(&lesson, Place::default());
    show.press(KeyCode::Right).keys("]").press(KeyCode::Right).press(KeyCode::Left).press(KeyCode::Left);
    show.press(KeyCode::PageDown).press(KeyCode::Left);
    assert_eq!(show.report(), crate::show::report(&lesson.slides[0].beats[0].score, 8));
}
