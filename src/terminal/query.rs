//! Questions to the terminal, and its replies.
//!
//! Nothing waits on a reply: each arrives among the keys, whenever it does. Every batch of questions
//! ends with one that all terminals answer, so its reply tells that the rest have been dealt with.

use crate::render::{Theme, vector::CellSize};

/// The primary device attributes. They list sixels, and serve as the receipt for whatever was sent before.
pub const RECEIPT: &str = "\x1b[c";
/// The colour of the background.
pub const BACKGROUND: &str = "\x1b]11;?\x1b\\";
/// The size of a cell in pixels.
pub const CELL_SIZE: &str = "\x1b[16t";
/// The terminal's name, and whether it could show an image of one pixel by kitty's protocol.
pub const IMAGES: &str = "\x1b[>q\x1b_Gi=31,s=1,v=1,a=q,t=d,f=24;AAAA\x1b\\";
/// Asks for 256 sixel colours, where xterm starts with 16, and then how many there are.
pub const MORE_COLOURS: &str = "\x1b[?1;3;256S\x1b[?1;1;0S";
/// Puts the number of sixel colours back.
pub const USUAL_COLOURS: &str = "\x1b[?1;2;0S";

/// What a terminal has said of itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reply {
    Receipt {
        has_sixels: bool,
    },
    Background(Theme),
    CellSize(CellSize),
    SixelColours(u16),
    /// It speaks kitty's protocol.
    Kitty,
    Name(Name),
}

/// What a terminal calls itself, as far as that matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Name {
    /// It asks its user's permission for its own inline images, and shows nothing after a remembered "No".
    Iterm2,
    /// These show iTerm2's inline images without asking.
    WezTermOrMintty,
    /// VS Code's terminal, among others.
    XtermJs,
    Other,
}

impl Reply {
    /// The meaning of one whole escape sequence, if it is a reply that matters.
    pub fn parse(sequence: &[u8]) -> Option<Self> {
        let text = str::from_utf8(sequence).ok()?.strip_prefix('\x1b')?.trim_end_matches(['\x07', '\x1b', '\\']);
        if let Some(colour) = text.strip_prefix("]11;") {
            let is_light = xterm_color::Color::parse(colour.as_bytes()).ok()?.perceived_lightness() > 0.5;
            return Some(Self::Background(if is_light { Theme::Light } else { Theme::Dark }));
        }
        if let Some(name) = text.strip_prefix("P>|") {
            return Some(Self::Name(match name.split([' ', '(']).next() {
                Some("iTerm2") => Name::Iterm2,
                Some("WezTerm" | "mintty") => Name::WezTermOrMintty,
                Some("xterm.js") => Name::XtermJs,
                _ => Name::Other,
            }));
        }
        if text.starts_with("_G") {
            return text.ends_with(";OK").then_some(Self::Kitty);
        }
        let (parameters, last) = text.strip_prefix('[')?.split_at_checked(text.len().checked_sub(2)?)?;
        let numbers: Vec<u16> = parameters.trim_start_matches('?').split(';').flat_map(str::parse::<u16>).collect();
        match (parameters.starts_with('?'), &numbers[..], last) {
            (true, [_class, features @ ..], "c") => Some(Self::Receipt { has_sixels: features.contains(&4) }),
            (true, &[1, 0, colours], "S") => Some(Self::SixelColours(colours)),
            (false, &[6, height, width], "t") => Some(Self::CellSize(CellSize { width, height })),
            _ => None,
        }
    }
}
