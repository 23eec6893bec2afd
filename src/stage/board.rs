//! The picture of a slide without a scene: one column in the middle of the screen.

use super::words::columns;
use crate::{
    figure::{Panel, Phrase, Priority, Slot, Styled, Tone},
    lesson::{Beat, Board, Equation, Slide},
    math,
    render::layout::{Alphabet, least_height},
};

const ACCENT: Tone = Tone::Lane(1);
/// The columns between an equation and its reason.
const APART: u16 = 4;

/// A beat's board on a screen so wide.
#[derive(Clone, Copy)]
pub struct Easel<'a> {
    pub slide: &'a Slide,
    pub beat: &'a Beat,
    pub width: u16,
    pub alphabet: Alphabet,
}

impl Easel<'_> {
    /// The `board` over the `words`, which want so many columns and are made to fit those that they get.
    ///
    /// Room is kept for all that the slide's later beats will add, so that nothing moves.
    pub fn panel(self, board: &Board, wanted: u16, words: impl Fn(u16) -> Slot<'static>) -> Panel<'static> {
        let whole = self.slide.beats.last().and_then(|beat| beat.board.as_ref()).unwrap_or(board);
        let room = self.width.saturating_sub(4).max(1);
        let prose = room.min(72.max(self.width * 3 / 5));
        let rows = self.rows(whole, if matches!(whole, Board::Derivation(_)) { room } else { prose });
        let widest = rows.iter().map(|row| self.columns(&row.to_string())).max().unwrap_or(0);
        let column = widest.max(wanted.max(self.columns(&self.slide.title)).min(prose)).max(self.width / 2).min(room);
        let is_title = matches!(whole, Board::Subtitle(_));
        let spaced = |gap: u16| {
            let space = |rows| Panel::line("").slot().exactly(rows).priority(Priority::Low);
            let between = if is_title || matches!(whole, Board::Listing(_)) { gap / 2 } else { gap };
            let mut slots = self.heading(is_title, column, gap);
            for (index, row) in rows.iter().enumerate() {
                let is_lit = self.beat.lit.contains(&index);
                let text = Panel::paragraph(if is_title { self.centred(row, column) } else { row.clone() });
                let height = least_height(&text, column, self.alphabet).max(1);
                let text = if index < board.rows() { text } else { Panel::line("") };
                let slot = text.lit(is_lit && matches!(whole, Board::Listing(_))).slot().exactly(height);
                slots.push(space(if index == 0 { gap.max(1) } else { between }));
                slots.push(slot.priority(if is_lit { Priority::High } else { Priority::Normal }));
            }
            slots.extend((wanted > 0).then(|| [space(gap.max(1)), words(column)]).into_iter().flatten());
            let height = |slot: &Slot| slot.least.unwrap_or_else(|| least_height(&slot.panel, column, self.alphabet));
            let height = slots.iter().map(height).fold(0, u16::saturating_add);
            let margin = |weight| Panel::line("").slot().weight(weight).priority(Priority::Low);
            (height, Panel::rows([margin(4)].into_iter().chain(slots).chain([margin(5)])))
        };
        let body = (1..=2).map(|gap| (gap, spaced(gap))).fold(spaced(0).1, |tighter, (gap, (height, panel))| {
            panel.or_below(0, height.saturating_add(2).max(30 * (gap - 1)), tighter)
        });
        let margin = Panel::line("").slot().exactly(((self.width.saturating_sub(column)) / 2).saturating_sub(2));
        Panel::columns([margin, body.slot().exactly(column).priority(Priority::Essential)])
    }

    fn columns(self, text: &str) -> u16 {
        columns(text, self.alphabet)
    }

    fn centred(self, row: &Phrase, column: u16) -> Phrase {
        Phrase::from(spaces(column.saturating_sub(self.columns(&row.to_string())) / 2)) + row.clone()
    }

    fn heading(self, is_title: bool, column: u16, gap: u16) -> Vec<Slot<'static>> {
        let title = self.slide.title.as_str().bold();
        let text = |title| Panel::paragraph(title).slot().priority(Priority::Essential);
        if !is_title {
            return vec![text(title), Panel::line("━".repeat(column.into()).tone(ACCENT)).slot()];
        }
        let bell = bell(column, 2 + 4 * gap).map(|row| self.centred(&row.tone(ACCENT), column).into());
        let bell = Panel::Lines(bell.collect()).slot().priority(Priority::Low);
        vec![bell, Panel::line("").slot().exactly(gap.max(1)), text(self.centred(&title, column))]
    }

    /// Each item or line, wrapped to so many columns. Those of earlier beats are dimmer.
    fn rows(self, board: &Board, room: u16) -> Vec<Phrase> {
        let ink = |index, text: String| match self.beat.lit.is_empty() || self.beat.lit.contains(&index) {
            true => Phrase::from(text),
            false => text.muted(),
        };
        match board {
            Board::Subtitle(text) => self.alphabet.wrap(&text.as_str().muted(), room),
            Board::Listing(text) => text.lines().enumerate().map(|(at, line)| ink(at, format!(" {line} "))).collect(),
            Board::List(items) => {
                let item = |(index, item): (usize, &String)| {
                    let rows = self.alphabet.wrap(&ink(index, item.clone()), room.saturating_sub(3));
                    "●  ".tone(ACCENT) + rows.into_iter().reduce(|above, row| above + "\n   " + row).unwrap_or_default()
                };
                items.iter().enumerate().map(item).collect()
            }
            Board::Derivation(lines) => {
                let widest = |part: fn(&Equation) -> &str| lines.iter().map(|it| self.columns(part(it))).max();
                let [left, right, reason] =
                    [widest(|it| it.sides().0), widest(|it| it.sides().1), widest(|it| &it.reason)]
                        .map(Option::unwrap_or_default);
                let line = |(index, line): (usize, &Equation)| {
                    let (before, after) = line.sides();
                    let sum = ink(index, format!("{}{before} {after}", spaces(left - self.columns(before))));
                    let is_new = self.beat.lit.contains(&index);
                    let gap = match left + 1 + right + APART + reason <= room {
                        _ if line.reason.is_empty() => String::new(),
                        true => spaces(right - self.columns(after) + APART),
                        false => format!("\n{}", spaces((left + 3).min(room.saturating_sub(reason)))),
                    };
                    let reason = line.reason.as_str().tone(if is_new { ACCENT } else { Tone::Muted });
                    (if is_new { sum.bold() } else { sum }) + gap + reason
                };
                lines.iter().enumerate().map(line).collect()
            }
        }
    }
}

fn spaces(count: u16) -> String {
    " ".repeat(count.into())
}

/// The rows of a bell-shaped histogram, as an emblem.
fn bell(width: u16, height: u16) -> impl Iterator<Item = String> {
    const BLOCKS: [&str; 3] = ["  ", "▄▄", "██"];
    let side = i32::from(width.min(98).saturating_sub(2) / 6);
    (0..height).rev().map(move |row| {
        let bar = |at: i32| {
            let z = 2.6 * f64::from(at) / f64::from(side.max(1));
            let halves = (2.0 * f64::from(height) * math::exp(-z * z / 2.0)).ceil() as usize;
            BLOCKS[halves.saturating_sub(2 * usize::from(row)).min(2)]
        };
        (-side..=side).map(bar).collect::<Vec<_>>().join(" ")
    })
}
