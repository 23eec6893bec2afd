//! Tells keys from replies in the bytes that a terminal sends.
//!
//! crossterm's reader would take a late reply for a string of keys, and hang on some, so the
//! sequences are cut apart here. Only those that are not replies go on to be read as keys.

use std::time::Duration;

use crossterm::event::Event;

use super::query::Reply;

const ESCAPE: u8 = 0x1b;
/// How the replies that are strings begin, after their escape.
const STRINGS: [&[u8]; 3] = [b"]11;", b"_G", b"P>|"];
const PASTE: [&[u8]; 2] = [b"\x1b[200~", b"\x1b[201~"];
/// A longer paste is cut short, and the rest of it is dropped.
const LONGEST: usize = 1 << 16;

/// One thing that a terminal sent.
#[derive(Debug, PartialEq)]
pub enum Input {
    Event(Event),
    Reply(Reply),
}

/// Bytes in, inputs out, however the bytes are split.
#[derive(Default)]
pub struct Decoder {
    /// The beginning of a sequence.
    pending: Vec<u8>,
    /// Whether the last byte was an escape that passed for the key, though it may have begun a reply.
    after_escape: bool,
}

impl Decoder {
    pub fn feed(&mut self, bytes: &[u8]) -> Vec<Input> {
        let begins_reply =
            opens_string(bytes) || matches!(bytes, [b'[', b'?', b'0'..=b'9', ..] | [b'[', b'6', b';', ..]);
        if std::mem::take(&mut self.after_escape) && begins_reply {
            self.pending.push(ESCAPE);
        }
        self.pending.extend(bytes);
        let (mut inputs, mut rest) = (Vec::new(), &self.pending[..]);
        while let Some((sequence, after)) = length(rest).and_then(|length| rest.split_at_checked(length)) {
            inputs.extend(meaning(sequence));
            rest = after;
        }
        self.pending = rest.to_vec();
        if self.pending.len() > 2 * LONGEST {
            self.pending.drain(LONGEST..self.pending.len() - PASTE[1].len());
        }
        inputs
    }

    /// How long to wait for the rest of a sequence before calling [`Decoder::give_up`].
    pub fn patience(&self) -> Option<Duration> {
        match self.pending[..] {
            [] => None,
            // Esc alone, or Esc and then a key such as `[`.
            [ESCAPE] => Some(Duration::from_millis(15)),
            [ESCAPE, _] => Some(Duration::from_millis(200)),
            [ESCAPE, b'[', b'?' | b'['] => Some(Duration::from_millis(500)),
            _ => Some(Duration::from_secs(2)),
        }
    }

    /// What an unfinished sequence was after all: the keys that it could be, or nothing.
    pub fn give_up(&mut self) -> Vec<Input> {
        let pending = std::mem::take(&mut self.pending);
        self.after_escape = pending == [ESCAPE];
        let is_terminals = match &pending[..] {
            [ESCAPE, b'[', b'M' | b'<', ..] => true,
            [ESCAPE, rest @ ..] => pending.starts_with(PASTE[0]) || opens_string(rest) || rest.contains(&b';'),
            _ => false,
        };
        if is_terminals { Vec::new() } else { pending.chunks(1).filter_map(meaning).collect() }
    }
}

/// Whether these bytes, after an escape, open one of the replies that are strings.
fn opens_string(bytes: &[u8]) -> bool {
    STRINGS.iter().any(|opening| bytes.starts_with(opening))
}

/// The length of what begins with an escape and `[`, if it is whole.
///
/// Both are keys too, and tmux or a slow line hands over several keys at once. So where `rest` is nothing that a
/// terminal would send, the escape stands alone and the others are read as keys.
fn control_length(rest: &[u8]) -> Option<usize> {
    let end = rest.iter().position(|byte| !(b'0'..=b'?').contains(byte))?;
    let (parameters, whole) = (&rest[..end], end + 3);
    let has_number = parameters.last().is_some_and(u8::is_ascii_digit);
    Some(match rest[end] {
        // No key of the show is `;`. A control character cuts a sequence short, so that Ctrl-C always gets through.
        last if parameters.contains(&b';') => match last {
            b'$' => whole + usize::from(!rest.get(end + 1)?.is_ascii_control()),
            _ => whole - usize::from(last.is_ascii_control()),
        },
        // Function keys, as xterm, rxvt and kitty end them, and the shortest replies.
        b'~' | b'^' | b'$' | b'@' | b'A'..=b'Z' | b'u' | b'c' | b'n' if has_number => whole,
        // Arrows and their like; rxvt's are in lower case with Shift.
        b'A'..=b'Z' | b'a'..=b'd' if parameters.is_empty() => whole,
        _ => 1,
    })
}

/// The length of the first sequence, if it is whole.
fn length(bytes: &[u8]) -> Option<usize> {
    match bytes {
        [] | [ESCAPE] => None,
        _ if bytes.starts_with(PASTE[0]) => Some(bytes.windows(6).position(|end| end == PASTE[1])? + 6),
        // An old-fashioned click, and a function key of the Linux console.
        [ESCAPE, b'[', b'M', ..] => Some(6),
        [ESCAPE, b'[', b'[', b'A'..=b'E', ..] | [ESCAPE, b'[', b'['] => Some(4),
        [ESCAPE, b'O', b'@'..=b'~', ..] | [ESCAPE, b'O'] => Some(3),
        [ESCAPE, b'[', rest @ ..] => control_length(rest),
        [ESCAPE, rest @ ..] if opens_string(rest) || STRINGS.iter().any(|opening| opening.starts_with(rest)) => {
            let end = 2 + bytes[2..].iter().position(u8::is_ascii_control)?;
            match bytes[end..] {
                [ESCAPE] => None,
                [ESCAPE, b'\\', ..] => Some(end + 2),
                [0x07, ..] => Some(end + 1),
                _ => Some(end),
            }
        }
        // Esc and a key in quick succession are two keys, since no action needs Alt.
        _ => match str::from_utf8(&bytes[..bytes.len().min(4)]) {
            Err(error) if error.valid_up_to() == 0 => error.error_len(),
            _ => Some((bytes[0].leading_ones() as usize).max(1)),
        },
    }
}

fn meaning(sequence: &[u8]) -> Option<Input> {
    let event = || terminput_crossterm::to_crossterm(terminput::Event::parse_from(sequence).ok()??).ok();
    match sequence {
        [ESCAPE] | [ESCAPE, b'O', ..] => event().map(Input::Event),
        [ESCAPE, b'[', ..] => Reply::parse(sequence).map(Input::Reply).or_else(|| event().map(Input::Event)),
        [ESCAPE, ..] => Reply::parse(sequence).map(Input::Reply),
        _ => event().map(Input::Event),
    }
}

#[cfg(test)]
mod tests {
    use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};
    use proptest::prelude::*;

    use super::*;
    use crate::{
        render::{Theme, vector::CellSize},
        terminal::query::Name,
    };

    fn key(code: KeyCode) -> Option<Input> {
        Some(Input::Event(Event::Key(code.into())))
    }

    fn samples() -> Vec<(&'static str, Option<Input>)> {
        let reply = |reply| Some(Input::Reply(reply));
        vec![
            ("q", key(KeyCode::Char('q'))),
            ("σ", key(KeyCode::Char('σ'))),
            ("]", key(KeyCode::Char(']'))),
            ("\x1b[6~", key(KeyCode::PageDown)),
            ("\x1bOC", key(KeyCode::Right)),
            ("\x1b[Z", Some(Input::Event(Event::Key(KeyEvent::new(KeyCode::BackTab, KeyModifiers::SHIFT))))),
            ("\x1b[200~x\x1b[c\x1b[201~", Some(Input::Event(Event::Paste("x\x1b[c".into())))),
            ("\x1b[?63;1;4;22c", reply(Reply::Receipt { has_sixels: true })),
            ("\x1b[?4;6c", reply(Reply::Receipt { has_sixels: false })),
            ("\x1b[?1;0;256S", reply(Reply::SixelColours(256))),
            ("\x1b[?1;3S", None),
            ("\x1b[6;20;9t", reply(Reply::CellSize(CellSize { width: 9, height: 20 }))),
            ("\x1b]11;rgb:ffff/ffff/dddd\x07", reply(Reply::Background(Theme::Light))),
            ("\x1b]11;rgb:20/20/20\x1b\\", reply(Reply::Background(Theme::Dark))),
            ("\x1b_Gi=31;OK\x1b\\", reply(Reply::Kitty)),
            ("\x1b_Gi=31;ENOTSUPPORTED:q\x1b\\", None),
            ("\x1bP>|iTerm2 3.5.0\x1b\\", reply(Reply::Name(Name::Iterm2))),
            ("\x1bP>|WezTerm 20240203\x1b\\", reply(Reply::Name(Name::WezTermOrMintty))),
            ("\x1b[?2026;2$y", None),
            ("\x1b[?997;1n", None),
            ("\x1b[?6c", reply(Reply::Receipt { has_sixels: false })),
            ("\x1b[[A", key(KeyCode::F(1))),
            ("\x1bP>|XTerm(379)\x1b\\", reply(Reply::Name(Name::Other))),
        ]
    }

    #[test]
    fn escape_is_a_key_alone_or_before_another_and_a_reply_that_it_began_is_still_no_keys() {
        let mut decoder = Decoder::default();
        assert_eq!(decoder.feed(b"\x1bq\x1b"), [key(KeyCode::Esc).unwrap(), key(KeyCode::Char('q')).unwrap()]);
        assert_eq!(decoder.give_up(), [key(KeyCode::Esc).unwrap()]);
        assert_eq!(decoder.feed(b"_Gi=31;OK\x1b\\"), [Input::Reply(Reply::Kitty)]);
    }

    proptest! {
        #![proptest_config(crate::seeded(256))]

        #[test]
        fn keys_that_begin_like_a_sequence_are_all_kept(typed in "\x1b(\\[\\?|\\[\\[?|\\])[?0-4]{0,2}[ +=.?e-mp-t]{0,3}", size in 1..5_usize, pause: bool) {
            let (mut decoder, (escape, rest)) = (Decoder::default(), typed.as_bytes().split_at(1));
            let mut decoded = decoder.feed(escape);
            // Either the escape has already passed for the key, or it came with the others.
            decoded.extend(pause.then(|| decoder.give_up()).into_iter().flatten());
            decoded.extend(rest.chunks(size).flat_map(|bytes| decoder.feed(bytes)));
            decoded.extend(decoder.give_up());
            decoded.dedup_by(|a, b| a == b && Some(&*a) == key(KeyCode::Esc).as_ref());
            let keys = typed.chars().map(|letter| key(if letter == '\x1b' { KeyCode::Esc } else { KeyCode::Char(letter) }));
            prop_assert_eq!(decoded, keys.flatten().collect::<Vec<_>>());
        }

        #[test]
        fn keys_and_replies_come_apart_however_they_are_split(order in prop::collection::vec(0..samples().len(), 0..12), size in 1..9_usize) {
            let (texts, inputs): (String, Vec<_>) = order.into_iter().map(|index| samples().swap_remove(index)).unzip();
            let mut decoder = Decoder::default();
            let decoded: Vec<_> = texts.as_bytes().chunks(size).flat_map(|bytes| decoder.feed(bytes)).collect();
            prop_assert_eq!(decoded, inputs.into_iter().flatten().collect::<Vec<_>>());
        }

        #[test]
        fn a_key_gets_through_after_any_noise(noise in "(\x1b|\x1b\\[|\x1b\\[<|\x1b\\[M|0;|[ -~]|.){0,12}") {
            let mut decoder = Decoder::default();
            decoder.feed(noise.as_bytes());
            decoder.give_up();
            prop_assert_eq!(decoder.feed(b"q").pop(), key(KeyCode::Char('q')));
        }
    }
}
