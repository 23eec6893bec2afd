//! What every scene in the catalogue must do.

use crossterm::event::{Event, KeyCode};
use monte::{
    framework::Entry,
    random::Stream,
    render::{Depth, Marks},
    scene::CATALOGUE,
};

use crate::show::{Show, click, report, score};

pub fn scenes() -> impl Iterator<Item = &'static Entry> {
    CATALOGUE.iter().filter(|entry| entry.stands_alone())
}

/// A step that shows something, and that even the heaviest scene reaches quickly.
pub fn early(entry: &Entry) -> u64 {
    (entry.about.steps / 20).clamp(9, 700)
}

#[test]
fn how_steps_are_split_changes_no_number_and_no_picture() {
    for entry in scenes() {
        let (name, last) = (entry.about.name, early(entry));
        let (mut whole, mut split) = (Show::at(name, "", last), Show::at(name, "", 1));
        for step in [2, last / 3, last - 1, last / 2, last] {
            split.go_to(step);
        }
        assert_eq!(whole.report(), split.report(), "{name}");
        for _ in entry.views() {
            assert_eq!(whole.keys("v").screen(120, 36), split.keys("v").screen(120, 36), "{name}");
        }
    }
}

#[test]
fn the_number_of_threads_changes_no_number() {
    for entry in scenes() {
        let on = |threads| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            pool.install(|| report(&score(entry.about.name, ""), 4 * early(entry)))
        };
        assert_eq!(on(1), on(3), "{}", entry.about.name);
    }
}

#[test]
fn every_view_draws_at_any_size_and_fits_80_by_24() {
    for entry in scenes() {
        for step in [0, early(entry)] {
            let mut show = Show::at(entry.about.name, "", step);
            for lanes in ["0", "1"] {
                for (view, _) in entry.views() {
                    for (columns, rows) in [(1, 1), (3, 200), (500, 2), (20, 8), (41, 13), (500, 200)] {
                        show.screen(columns, rows);
                    }
                    let screen = show.keys(lanes).screen(80, 24);
                    let is_cut = screen.lines().any(|row| row.ends_with('…') || row.contains("…  "));
                    let is_whole = screen.contains(show.0.stage().title()) && screen.contains("seed 1") && !is_cut;
                    assert!(is_whole && !screen.contains("NaN"), "{} {}:\n{screen}", entry.about.name, view);
                    show.keys("v");
                }
            }
        }
    }
}

#[test]
fn screens_match_their_snapshots() {
    for entry in scenes() {
        let mut show = Show::at(entry.about.name, "", early(entry));
        show.0.look.depth = Depth::Mono;
        let views = entry.views().into_iter().map(|_| [show.screen(80, 24), show.keys("v").screen(0, 0)].concat());
        insta::assert_snapshot!(entry.about.name, views.collect::<Vec<_>>().join("\n"));
    }
    let mut show = Show::at("compare", "", 2000);
    insta::assert_snapshot!("compare, one lane", show.keys("1").screen(160, 45));
    insta::assert_snapshot!("compare, slow motion", show.keys("0").press(KeyCode::Right).ticks(30).screen(80, 24));
    insta::assert_snapshot!("help", show.keys("?").screen(80, 24));
}

#[test]
fn ascii_marks_are_ascii_everywhere() {
    for entry in scenes() {
        let mut show = Show::at(entry.about.name, "", early(entry));
        (show.0.look.marks, show.0.look.depth) = (Marks::Ascii, Depth::Mono);
        for key in entry.views().into_iter().map(|_| "v").chain(["i", "?", "m"]) {
            assert!(show.keys(key).screen(120, 36).is_ascii(), "{}", entry.about.name);
        }
    }
}

#[test]
fn no_value_of_any_option_panics() {
    let values =
        ["0", "-1", "1e308", "1e-308", "NaN", "inf", "18446744073709551616", "", "0,0", "1e99,-1e99", "\u{1b}[2J"];
    for entry in scenes() {
        for option in entry.command().get_arguments().filter_map(clap::Arg::get_long) {
            for value in values {
                let settings = toml::Table::from_iter([(option.to_owned(), value.into())]);
                let score = entry.setup(&settings).map(|setup| monte::run::Score::new(setup, 1));
                match score.and_then(|score| score.start()) {
                    Err(error) => assert!(error.to_string().len() > 10, "{} --{option} {value}", entry.about.name),
                    Ok(_) => _ = Show::at(entry.about.name, &format!("'{option}={value}'"), 3).screen(80, 24),
                }
            }
        }
    }
}

/// Random keys, clicks and resizes, shared among the scenes. None may panic, in a picture or in a step.
fn rattle(events: usize, seed: u64) {
    let named =
        [KeyCode::Left, KeyCode::Right, KeyCode::Up, KeyCode::Down, KeyCode::Enter, KeyCode::Enter, KeyCode::Tab];
    let rare = [KeyCode::Esc, KeyCode::Esc, KeyCode::Esc, KeyCode::Backspace, KeyCode::PageDown, KeyCode::PageUp];
    let keys: Vec<_> =
        " +-rRgvVv01234nczZstax[][]{}eomil?pd.".chars().map(KeyCode::Char).chain(named).chain(rare).collect();
    let mut rng = Stream::new(seed).rng();
    for entry in scenes() {
        let mut show = Show::at(entry.about.name, "", 0);
        let (mut size, mut jobs) = ((80, 24), Vec::new());
        for _ in 0..events / scenes().count() {
            match rng.below(20) {
                0 => size = (1 + rng.below(220) as u16, 1 + rng.below(70) as u16),
                1 => _ = show.0.handle(&click(rng.below(size.0.into()) as u16, rng.below(size.1.into()) as u16)),
                2 => _ = show.0.handle(&Event::Paste(["x^2", "1e5", "漢字\n\u{1b}", "size=7"][rng.below(4)].into())),
                _ => _ = show.0.handle(&Event::Key(keys[rng.below(keys.len())].into())),
            }
            show.0.tick();
            // Jobs come back late and out of order, as they do from threads.
            jobs.extend(std::iter::from_fn(|| show.0.job()));
            for _ in 0..rng.below(4).min(jobs.len()) {
                show.0.finish(jobs.swap_remove(rng.below(jobs.len())).work(monte::terminal::clock));
                jobs.extend(show.0.job());
            }
            let screen = show.screen(size.0, size.1);
            assert!(!screen.contains("a fault in this scene"), "{screen}");
        }
    }
}

#[test]
fn random_keys_clicks_and_resizes_break_nothing() {
    rattle(1500, 1);
}

#[test]
#[ignore = "takes minutes"]
fn a_hundred_thousand_random_keys_clicks_and_resizes_break_nothing() {
    (2..22).for_each(|seed| rattle(5100, seed));
}
