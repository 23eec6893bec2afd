//! What the terminal and the environment say about how to draw.

use std::env;

use crate::render::{Depth, Marks};

fn variable(name: &str) -> String {
    env::var(name).unwrap_or_default()
}

/// The colours that may be used.
pub fn depth() -> Depth {
    let (term, colorterm) = (variable("TERM"), variable("COLORTERM"));
    if !variable("NO_COLOR").is_empty() || term == "dumb" || term.starts_with("vt") && !term.starts_with("vte") {
        Depth::Mono
    } else if matches!(&colorterm[..], "truecolor" | "24bit") || term.ends_with("direct") || cfg!(windows) {
        Depth::Full
    } else if term.contains("256") {
        Depth::Indexed
    } else {
        Depth::Named
    }
}

/// The finest marks that the terminal's font surely has.
pub fn marks() -> Marks {
    if variable("TERM") == "linux" { Marks::Ascii } else { Marks::Braille }
}

/// Whether tmux, screen or the like stands between us and the terminal.
pub fn is_multiplexed() -> bool {
    let term = variable("TERM");
    ["TMUX", "STY", "ZELLIJ"].iter().any(|name| !variable(name).is_empty())
        || ["tmux", "screen"].iter().any(|name| term.starts_with(name))
}

/// Whether the terminal may be asked questions. These would print them.
pub fn takes_questions() -> bool {
    !matches!(&variable("TERM")[..], "dumb" | "linux" | "Eterm")
}

/// Whether it may be asked kitty's, which Terminal.app prints, and tmux and screen take for the window's new title.
pub fn takes_image_questions() -> bool {
    // A kitty that was started from Terminal.app inherits its name.
    let is_terminal_app = variable("TERM_PROGRAM") == "Apple_Terminal" && variable("TERM") != "xterm-kitty";
    !is_terminal_app && !is_multiplexed()
}
