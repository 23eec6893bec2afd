//! The algorithm on stage: a lane's pseudocode, lit by the events of its latest step.
//!
//! A scene needs only [`beside`], round the picture in which the step is acted out.

use super::{
    Lane,
    story::{self, Act, Odds},
    words,
};
use crate::{
    figure::{Panel, Part, Phrase, Priority, Slot, Styled, Tone},
    framework::Camera,
    plots::gauge,
    sampler::{Init, Statement},
};

/// The columns that a listing needs for its values too.
pub const WIDTH: u16 = 38;

/// The lines of a lane's sampler, if they are wanted and it has any. Unasked, they give way to the numbers.
fn statements(lane: &Lane, camera: Camera) -> Option<Vec<Statement>> {
    let is_wanted =
        camera.code.unwrap_or(camera.is_slow() && !camera.shows(Part::Numbers) && camera.shows(Part::Arithmetic));
    is_wanted.then(|| lane.spec().code(&Init::of(&lane.target))).filter(|code| !code.is_empty())
}

/// Whether a lane has pseudocode to show.
pub fn is_shown(lane: &Lane, camera: Camera) -> bool {
    statements(lane, camera).is_some()
}

fn act(lane: &Lane, camera: Camera) -> Act {
    lane.story.as_ref().map(|story| story::act(story, camera)).unwrap_or_default()
}

/// The line that is running, and what each has come to.
pub(super) fn state(code: &[Statement], act: &Act) -> (Option<usize>, Vec<Option<Phrase>>) {
    let cues = || act.cues.iter().rev();
    let lit = cues().find_map(|(role, _)| code.iter().position(|line| line.role == *role));
    let value = |line: &Statement| cues().find(|(role, _)| *role == line.role).map(|(_, value)| value.clone());
    (lit, code.iter().map(value).collect())
}

/// On a line, the state is x itself.
fn on_a_line(text: &str) -> String {
    let rename = |word: &str| match word.strip_prefix('z') {
        Some(rest) if !rest.starts_with(char::is_alphabetic) => format!("x{rest}"),
        _ => word.to_owned(),
    };
    text.split_inclusive(|letter: char| !letter.is_alphabetic()).map(rename).collect()
}

/// The pseudocode with its latest values, a slot for each line. Only slow motion lights a line, since at speed the
/// light would flicker.
pub fn lines<'a>(lane: &Lane, camera: Camera) -> Vec<Slot<'a>> {
    let code = statements(lane, camera).unwrap_or_default();
    let (lit, values) = state(&code, &act(lane, camera));
    let lit = lit.filter(|_| camera.is_slow());
    let row = |(index, (line, value)): (usize, (&Statement, Option<Phrase>))| {
        let is_lit = lit == Some(index);
        let tone = match value {
            _ if line.is_wrong => Tone::Warn,
            None if lit.is_some() => Tone::Muted,
            _ => Tone::Ink,
        };
        let text = if lane.target.dimension() == 1 { on_a_line(&line.text) } else { line.text.clone() };
        let text = format!("{} {}{text}", if is_lit { "▶" } else { " " }, "  ".repeat(line.indent)).tone(tone);
        let mut value = value.unwrap_or_default().bold();
        value.0.iter_mut().filter(|span| span.tone == Tone::Ink).for_each(|span| span.tone = lane.tone);
        let text = if is_lit { text.bold() } else { text };
        Panel::Ends(text.into(), value.into()).lit(is_lit).slot().priority(Priority::High)
    };
    code.iter().zip(values).enumerate().map(row).collect()
}

/// In slow motion, the chance of the test in hand and where u fell. Its room is kept while there is none.
pub fn odds<'a>(lane: &Lane, camera: Camera) -> Option<Slot<'a>> {
    let is_tested = camera.is_slow() && lane.spec().entry().rejects;
    let bar = |Odds { alpha, u }| {
        let bar = gauge::split(alpha, [Tone::Accept, Tone::Reject], ["go".into(), "stay".into()]);
        bar.with_all(u.into_iter().flat_map(gauge::pointer)).into()
    };
    let bar = is_tested.then(|| act(lane, camera).odds.map_or_else(|| Panel::line(""), bar))?;
    Some(bar.slot().exactly(2).part(Part::Arithmetic))
}

/// The pseudocode over its odds, in the middle of a column, and double-spaced if there is room.
pub fn column<'a>(lane: &Lane, camera: Camera) -> Panel<'a> {
    let blank = || Panel::line("").slot().priority(Priority::Low);
    let laid = |is_spaced: bool| {
        let lines = lines(lane, camera).into_iter().flat_map(|line| [Some(line), is_spaced.then(blank)]).flatten();
        let odds = odds(lane, camera).map(|odds| odds.exactly(if is_spaced { 4 } else { 2 }));
        let margin = || blank().weight(1);
        Panel::rows([margin()].into_iter().chain(lines).chain((!is_spaced).then(blank)).chain(odds).chain([margin()]))
    };
    laid(true).or_below(0, 2 * lines(lane, camera).len() as u16 + 5, laid(false))
}

/// A picture with the pseudocode at its right. Where there is no room for that, pseudocode that was asked for goes
/// under it, and otherwise the step's arithmetic does.
pub fn beside<'a>(picture: impl Fn() -> Panel<'a>, lane: &Lane, camera: Camera) -> Panel<'a> {
    let picture = || picture().slot().priority(Priority::Essential);
    let under = match camera.code == Some(true) && is_shown(lane, camera) {
        true => lines(lane, camera),
        false => words::arithmetic(lane, camera).into_iter().collect(),
    };
    let narrow = Panel::rows([picture().at_least(5)].into_iter().chain(under));
    if !is_shown(lane, camera) {
        return narrow;
    }
    let code = column(lane, camera).slot().at_least(WIDTH).at_most(WIDTH + 8);
    Panel::columns([picture().weight(2), code]).or_below(WIDTH + 28, 8, narrow)
}
