//! Images in a real pseudo-terminal that plays the part of each kind of terminal.

use std::{
    collections::{HashMap, HashSet},
    time::Duration,
};

use ratatui::layout::{Position, Rect};
use rustix::process::{Signal, WaitOptions, waitpid};

use crate::pty::{KITTY, Kind, Pty, RIGHT, SIXEL, WEZTERM};

const MONTE: &str = env!("CARGO_BIN_EXE_monte");
pub const PIXELS: [&str; 4] = ["--marks", "pixels", "--steps", "60"];

const PLAIN: Kind = &[("\x1b[c", "\x1b[?62;22c")];

/// What opens an image in each protocol.
const OPENINGS: [&str; 3] = ["\x1b_Ga=T", "\x1b]1337;File=", "\x1bP0;1q"];

pub fn start(kind: Kind, arguments: &[&str], environment: &[(&str, &str)]) -> Pty {
    let mut pty = Pty::start(MONTE, arguments, environment);
    pty.replies = kind.to_vec();
    pty
}

fn has_braille(pty: &mut Pty) -> bool {
    pty.text().contains(|character| ('\u{2801}'..='\u{28ff}').contains(&character))
}

/// How a terminal treats images.
#[derive(Clone, Copy, PartialEq)]
pub enum Habit {
    Usual,
    /// As iTerm2 does after a remembered "No".
    RefusesInlineImages,
    /// As xterm.js does, whatever is written in their cells.
    KeepsImagesUntilCleared,
}

fn covered(pty: &Pty) -> Vec<Position> {
    covered_with(pty, Habit::Usual)
}

/// The cells that show an image, from replaying all the output on a screen larger than any used here.
///
/// kitty's images stay until they are deleted. The others are written into cells, and go when those are rewritten.
pub fn covered_with(pty: &Pty, habit: Habit) -> Vec<Position> {
    let (columns, rows) = (100_u16, 30_u16);
    let mut terminal = vt100::Parser::new(rows.try_into().unwrap(), columns.try_into().unwrap(), 0);
    let (mut floating, mut kept) = (HashMap::new(), HashSet::new());
    for sequence in String::from_utf8_lossy(&pty.output).split('\x1b').skip(1).map(|rest| format!("\x1b{rest}")) {
        let number = |after: &str| -> Option<u32> {
            sequence.split_once(after)?.1.split(|digit: char| !digit.is_ascii_digit()).next()?.parse().ok()
        };
        let (y, x) = terminal.screen().cursor_position();
        let size = match OPENINGS.iter().position(|opening| sequence.starts_with(opening)) {
            Some(0) => number(",c=").zip(number(",r=")),
            Some(1) => number("width=").zip(number("height=")),
            Some(_) => number("\"1;1;").and_then(|width| Some((width / 10, number(&format!("1;1;{width};"))? / 20))),
            None => None,
        };
        if sequence.starts_with("\x1b[2J") {
            kept.clear();
        }
        match size.map(|(width, height)| Rect::new(x, y, width as u16, height as u16)) {
            Some(cells) if habit == Habit::KeepsImagesUntilCleared => kept.extend(cells.positions()),
            Some(_) if habit == Habit::RefusesInlineImages && sequence.starts_with(OPENINGS[1]) => {}
            Some(cells) if sequence.starts_with(OPENINGS[0]) => _ = floating.insert(number(",i="), cells),
            Some(cells) => {
                cells
                    .positions()
                    .for_each(|at| terminal.process(format!("\x1b[{};{}H▒", at.y + 1, at.x + 1).as_bytes()));
            }
            None if sequence.starts_with("\x1b_Ga=d") => _ = floating.remove(&number(",i=")),
            // As in a terminal that keeps the images of its alternate screen.
            None if sequence.starts_with("\x1b[?1049") => {}
            None => terminal.process(sequence.as_bytes()),
        }
    }
    let is_covered = |at: &Position| {
        kept.contains(at)
            || floating.values().any(|cells| cells.contains(*at))
            || terminal.screen().cell(at.y, at.x).unwrap().contents() == "▒"
    };
    Rect::new(0, 0, columns, rows).positions().filter(is_covered).collect()
}

/// The cells of the pop-up that is open.
pub fn popup(pty: &Pty) -> Rect {
    let find = |corner| {
        Rect::new(0, 0, 80, 24).positions().find(|at| pty.screen().cell(at.y, at.x).unwrap().contents() == corner)
    };
    let (first, last) = (find("╭").unwrap(), find("╯").unwrap());
    Rect::new(first.x, first.y, last.x + 1 - first.x, last.y + 1 - first.y)
}

/// A paused show in pixels, and the cells of its images.
pub fn showing(kind: Kind) -> (Pty, Vec<Position>) {
    let mut pty = start(kind, &PIXELS, &[]);
    pty.wait_until("images", |pty| pty.text().contains("step 60  seed") && !has_braille(pty));
    // F5 does nothing but clear the notice that a late confirmation brings.
    pty.press("\x1b[15~");
    pty.wait_for("? help");
    pty.wait_until("images of every plot", |pty| covered(pty).len() > 800);
    let cells = covered(&pty);
    (pty, cells)
}

#[test]
fn auto_uses_the_protocol_that_the_terminal_confirms_and_no_other() {
    for (kind, opening) in [KITTY, WEZTERM, SIXEL].into_iter().zip(OPENINGS) {
        let mut pty = start(kind, &["--paused"], &[]);
        pty.wait_until("an image", |pty| pty.count(opening) > 0);
        assert!(OPENINGS.iter().all(|other| *other == opening || pty.count(other) == 0));
    }
}

#[test]
fn without_confirmation_or_colour_or_under_tmux_no_image_is_sent() {
    let cases: [(Kind, &[&str], &[_]); 5] = [
        (PLAIN, &[], &[]),
        (&[], &[], &[]),
        (PLAIN, &["--marks", "pixels"], &[]),
        (KITTY, &[], &[("NO_COLOR", "1")]),
        (SIXEL, &[], &[("TMUX", "/nowhere,1,0")]),
    ];
    for (kind, arguments, environment) in cases {
        let mut pty = start(kind, &[arguments, &["--steps", "60"]].concat(), environment);
        pty.wait_until("cells", has_braille);
        assert_eq!(pty.text().contains("has not confirmed that it shows images"), !arguments.is_empty());
        pty.press("q");
        assert_eq!(pty.exit_code(), 0);
        assert_eq!(OPENINGS.map(|opening| pty.count(opening)), [0; 3]);
        assert_eq!(pty.count("\x1b_G"), usize::from(environment.is_empty()), "only the question, where it is safe");
    }
}

#[test]
fn keys_typed_while_asking_are_kept_and_late_replies_are_not_keys() {
    let mut pty = start(&[], &["--paused"], &[]);
    pty.wait_until("the questions", |pty| pty.count("\x1b[c") > 0);
    pty.press(RIGHT);
    pty.wait_for("step 1  seed");
    // As keys, these would restart, blank the screen, open pop-ups and show one lane.
    for piece in ["\x1b]11;rgb:ff", "ff/ffff/ffff\x1b\\\x1bP>|qterm(1)\x1b\\\x1b_Gi=3", "1;OK\x1b\\\x1b[?62;c", RIGHT] {
        pty.press(piece);
        pty.read(Duration::from_millis(40));
    }
    pty.wait_until("the next step, in pixels", |pty| pty.text().contains("step 2  seed") && pty.count(OPENINGS[0]) > 0);
    assert!(["ugly", "bad", "good"].iter().all(|lane| pty.text().contains(lane)));
    assert_eq!(pty.screen().cell(0, 0).unwrap().bgcolor(), vt100::Color::Rgb(255, 255, 255));
}

#[test]
fn a_pop_up_is_clear_of_images_which_return_when_it_closes() {
    for kind in [KITTY, WEZTERM, SIXEL] {
        let (mut pty, before) = showing(kind);
        pty.press("t");
        pty.wait_for("╰");
        let popup = popup(&pty);
        let around: Vec<_> = before.iter().copied().filter(|at| !popup.contains(*at)).collect();
        pty.wait_until("images only around the pop-up", |pty| covered(pty) == around);
        pty.press("\x1b");
        pty.wait_until("no pop-up", |pty| !pty.text().contains('╰'));
        pty.wait_until("the same images", |pty| covered(pty) == before);
    }
}

#[test]
fn no_image_outlasts_a_blank_a_resize_other_marks_a_suspension_or_the_show() {
    for kind in [KITTY, SIXEL] {
        let (mut pty, before) = showing(kind);
        pty.press(".");
        pty.wait_until("a blank screen", |pty| pty.text().trim().is_empty());
        assert_eq!(covered(&pty), []);
        pty.press(".p");
        pty.wait_for("marks: braille");
        assert_eq!(covered(&pty), []);
        pty.press("pppp");
        pty.wait_for("marks: pixels");
        pty.wait_until("the same images", |pty| covered(pty) == before);

        pty.press("\x1a");
        pty.wait_until("the shell's modes", Pty::is_restored);
        assert_eq!(covered(&pty), []);
        assert!(waitpid(Some(pty.pid()), WaitOptions::UNTRACED).unwrap().unwrap().1.stopped());
        pty.signal(Signal::CONT);
        pty.wait_until("the images again", |pty| covered(pty) == before);

        pty.resize(50, 16);
        pty.wait_until("smaller images", |pty| {
            let cells = covered(pty);
            !cells.is_empty() && cells.iter().all(|at| at.x < 50 && at.y < 16)
        });
        pty.signal(Signal::TERM);
        assert!(pty.exit_code() == 143 && pty.is_restored());
        assert_eq!(covered(&pty), []);
        assert_eq!(pty.count("\x1b[?1;2;0S"), pty.count("\x1b[?1;3;256S"), "the number of colours is put back");
    }
}

#[test]
fn images_wait_for_their_receipt_while_keys_are_still_answered() {
    let (mut pty, _) = showing(KITTY);
    while pty.read(Duration::from_millis(200)) {}
    pty.replies.clear();
    let (asked, began) = (pty.count("\x1b[c"), std::time::Instant::now());
    for step in 61..66 {
        pty.press(RIGHT);
        pty.wait_for(&format!("step {step}  seed"));
    }
    // A receipt counts as lost after a second, and then one more frame of images may go.
    assert!(pty.count("\x1b[c") - asked <= 1 + began.elapsed().as_secs() as usize);
}

#[test]
fn auto_gives_up_pixels_on_a_terminal_that_falls_behind() {
    let mut pty = start(KITTY, &[], &[]);
    pty.wait_until("an image", |pty| pty.count(OPENINGS[0]) > 0);
    pty.wait_until("cells", |pty| {
        std::thread::sleep(Duration::from_millis(250));
        pty.text().contains("fell behind")
    });
    assert!(has_braille(&mut pty) && covered(&pty).is_empty());
}
