//! The terminals that people have, each played by a mock with its own habits.

use std::time::Duration;

use monte::{
    app::App,
    framework::Camera,
    render::Look,
    run::Speed,
    terminal::{Platform, perform_on},
};
use vt100::Color;

use crate::{
    pixels::{Habit, PIXELS, covered_with, popup, showing, start},
    pty::{Kind, Pty, RIGHT, SIXEL},
};

/// It confirms kitty's protocol and sixels, and leaves the size of a cell to the window's size.
const ITERM2: Kind = &[
    ("\x1b[>q", "\x1bP>|iTerm2 3.6.1\x1b\\"),
    ("\x1b_Gi=31", "\x1b_Gi=31;OK\x1b\\"),
    ("\x1b[c", "\x1b[?64;1;2;4;6;17;18;21;22c"),
];
/// VS Code's terminal, which has sixels, and a later version that gives its name and has kitty's protocol too.
const XTERM_JS: [Kind; 2] = [
    &[("\x1b[c", "\x1b[?62;4;9;22c")],
    &[
        ("\x1b[>q", "\x1bP>|xterm.js(6.1.0)\x1b\\"),
        ("\x1b_Gi=31", "\x1b_Gi=31;OK\x1b\\"),
        ("\x1b[c", "\x1b[?62;4;9;22c"),
    ],
];
const TERMINAL_APP: Kind = &[("\x1b]11;?", "\x1b]11;rgb:ffff/ffff/ffff\x07"), ("\x1b[c", "\x1b[?1;2c")];

#[test]
fn iterm2_shows_plots_though_its_user_has_refused_inline_images() {
    let mut pty = start(ITERM2, &["--steps", "60"], &[]);
    pty.wait_until("an image", |pty| pty.count("\x1bP0;1q") + pty.count("File=") + pty.count("a=T") > 0);
    assert_eq!(pty.count("\x1b]1337") + pty.count("a=T"), 0, "only sixels, for which it opens no dialog");
    pty.wait_until("images of every plot", |pty| covered_with(pty, Habit::RefusesInlineImages).len() > 800);
    // It starts a new line after each sixel, which would scroll the screen from the last row.
    assert!(covered_with(&pty, Habit::RefusesInlineImages).iter().all(|at| at.y < 23));
}

#[test]
fn in_vs_code_no_image_hides_a_pop_up_a_blank_screen_or_another_view() {
    let covered = |pty: &Pty| covered_with(pty, Habit::KeepsImagesUntilCleared);
    for kind in XTERM_JS {
        let (mut pty, before) = showing(kind);
        pty.press("?");
        pty.wait_for("╰");
        let popup = popup(&pty);
        assert!(!covered(&pty).iter().any(|at| popup.contains(*at)), "an image hides the pop-up");
        pty.press("?");
        pty.wait_until("the same images", |pty| !pty.text().contains('╰') && covered(pty) == before);

        pty.press("b");
        pty.wait_until("no words", |pty| pty.text().trim().is_empty());
        assert_eq!(covered(&pty), []);
        pty.press("b");
        pty.wait_until("the same images", |pty| covered(pty) == before);

        for key in ["v", "v", "1"] {
            let words = pty.text();
            pty.press(key);
            pty.wait_until("another view", |pty| pty.text() != words);
            let is_blank = |x, y| pty.screen().cell(y, x).unwrap().contents().trim().is_empty();
            assert!(covered(&pty).iter().all(|at| is_blank(at.x, at.y)), "an image hides words");
        }
    }
}

#[test]
fn the_screen_is_cleared_no_more_than_it_must_be() {
    let (mut xterm, _) = showing(SIXEL);
    let clears = xterm.count("\x1b[2J");
    xterm.press("?");
    xterm.wait_for("╰");
    assert_eq!(xterm.count("\x1b[2J"), clears);

    let (mut pty, _) = showing(XTERM_JS[0]);
    let (clears, images) = (pty.count("\x1b[2J"), pty.count("\x1bP0;1q"));
    pty.press("d");
    pty.wait_until("the same plots, redrawn", |pty| pty.count("\x1bP0;1q") > images);
    assert_eq!(pty.count("\x1b[2J"), clears);
}

/// The screen of Terminal.app, which does not know that `ESC _` opens a command, and prints what follows.
fn terminal_app_screen(pty: &Pty) -> String {
    let mut terminal = vt100::Parser::new(24.try_into().unwrap(), 80.try_into().unwrap(), 0);
    terminal.process(String::from_utf8_lossy(&pty.output).replace("\x1b_", "").as_bytes());
    terminal.screen().rows(0, 80).map(|row| format!("{}\n", row.trim_end())).collect()
}

#[test]
fn terminal_app_is_not_asked_what_it_would_print_and_over_ssh_it_is_painted_over() {
    // With these options nothing is asked until `p`.
    let late = ["--steps", "60", "--theme", "dark", "--marks", "braille"];
    for arguments in [&late[..], &late[..2], &PIXELS] {
        for (name, questions) in [("", 1), ("Apple_Terminal", 0)] {
            let mut pty = start(TERMINAL_APP, arguments, &[("TERM_PROGRAM", name)]);
            pty.wait_for("step 60  seed");
            pty.press("p");
            pty.wait_for("marks: octant");
            assert_eq!(terminal_app_screen(&pty), pty.text());
            assert_eq!(pty.count("\x1b_G"), questions);
        }
    }
}

/// A paused show that hears its terminal as on Windows. The calling test runs itself in the terminal to give it.
fn on_windows(test: &str) -> Pty {
    if std::env::var_os("AS_ON_WINDOWS").is_some() {
        let score = crate::show::score("compare", "");
        let mut app = App::new(score, Camera::default(), Speed::PerSecond(30.0), Look::default()).unwrap();
        app.pause_at(60);
        perform_on(Platform::Windows, &mut app, Default::default()).unwrap();
        std::process::exit(0);
    }
    let this = std::env::current_exe().unwrap();
    Pty::start(this.to_str().unwrap(), &["--exact", &format!("quirks::{test}")], &[("AS_ON_WINDOWS", "1")])
}

#[test]
fn windows_terminal_gives_its_colours_before_any_key_is_read() {
    let mut pty = on_windows("windows_terminal_gives_its_colours_before_any_key_is_read");
    pty.replies.clear();
    pty.wait_until("the questions", |pty| pty.count("\x1b[c") > 0);
    // It is busy at first. As keys, its replies would show one lane, restart the run and blank the screen.
    std::thread::sleep(Duration::from_millis(100));
    pty.press(
        "\x1b]10;rgb:0c0c/0c0c/0c0c\x1b\\\x1b]11;rgb:ffff/ffff/ffff\x1b\\\x1b[?61;4;6;7;14;21;22;23;24;28;32;42c",
    );
    pty.wait_for("seed 1");
    assert_eq!(pty.screen().cell(0, 0).unwrap().bgcolor(), Color::Rgb(255, 255, 255));
    pty.wait_for("step 60  seed");
    pty.press(RIGHT);
    pty.wait_for("step 61  seed");
    assert!(["ugly", "bad", "good"].iter().all(|lane| pty.text().contains(lane)));
    assert_eq!(pty.count("\x1b[c"), 1, "nothing is asked once keys are being read");
}

#[test]
fn on_windows_alt_gr_types_with_shift_too_and_nothing_suspends() {
    let mut pty = on_windows("on_windows_alt_gr_types_with_shift_too_and_nothing_suspends");
    pty.wait_for("step 60  seed");
    // The console reports AltGr as Ctrl and Alt. These are `^` with those, and `|` with Shift as well.
    pty.press("ex\x1b[94;7u2+\x1b[124;8uy");
    pty.wait_for("y▏");
    assert!(pty.text().contains("x^2+|y▏"), "{}", pty.text());
    pty.press("\x1b[27u?");
    pty.wait_for("q Ctrl-C");
    assert!(!pty.text().contains("Ctrl-Z"));
    pty.press("\x1aq");
    assert_eq!((pty.exit_code(), pty.count("\x1b[?1049h")), (0, 1));

    let mut on_unix = Pty::monte(&["--paused"]);
    on_unix.wait_for("seed 1");
    on_unix.press("?");
    on_unix.wait_for("Ctrl-Z suspends");
}

#[test]
fn escape_and_then_keys_that_begin_like_a_reply_lose_none_of_them() {
    // tmux holds an escape for half a second and then passes on all that it has; a slow line bunches keys anyhow.
    for bursts in [&["\x1b[?"][..], &["\x1b", "[?"], &["\x1b[", "?"], &["\x1b[?g"]] {
        let mut pty = Pty::monte(&["--steps", "60", "--sampler", "bad"]);
        pty.wait_for("step 60  seed");
        for burst in bursts {
            pty.press(burst);
            pty.read(Duration::from_millis(50));
        }
        // `[` turns the knob, `?` opens the help, and `g` goes to a step.
        pty.press(if bursts[0].ends_with('g') { "7\r" } else { "g7\r" });
        pty.wait_for("step 7  seed");
        assert!(pty.text().contains("bad  scale="), "{}", pty.text());
    }
    let mut pty = Pty::monte(&["--paused"]);
    pty.wait_for("seed 1");
    pty.press("\x1b[?");
    pty.wait_for("q Ctrl-C");
}
