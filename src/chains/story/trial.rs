//! A Metropolis–Hastings test acted out: the ratios, then u, then the verdict.

use super::Act;
use crate::{
    figure::{Line, Phrase, Styled, Tone, number},
    math::exp,
    sampler::{Role, Test},
};

/// How far along a move is when its proposal is in place, when the q ratio is found, and when u is drawn.
pub const PROPOSED: f64 = 0.38;
const BALANCED: f64 = 0.5;
const DRAWN: f64 = 0.63;
/// The phase at which the verdict falls.
pub const JUDGED: f64 = 0.75;

/// A test as far as it is known.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Odds {
    /// The chance of accepting.
    pub alpha: f64,
    /// The uniform draw, once it is made.
    pub u: Option<f64>,
}

impl Act {
    /// Runs the lines of a test, as far as its move has gone.
    pub(super) fn trial(&mut self, test: Test, progress: f64) {
        // Enough digits that u and α are seen to differ.
        let differ =
            |&digits: &usize| number::significant(test.u(), digits) != number::significant(test.alpha(), digits);
        let digits = (2..4).find(differ).unwrap_or(4);
        let figure = |value: f64| match value {
            0.0 | 1.0 => number::plain(value),
            ..0.001 => "<0.001".into(),
            999.0.. => ">999".into(),
            _ => number::significant(value, digits),
        };
        let product = if test.alpha() < 1.0 { test.alpha() } else { exp(test.log_f_ratio + test.log_q_ratio) };
        let lines = [
            (PROPOSED, Role::Ratio, figure(test.f_ratio()).into()),
            (PROPOSED, Role::Energy, figure(product).into()),
            (BALANCED, Role::Hastings, figure(test.q_ratio()).into()),
            (DRAWN, Role::Uniform, figure(test.u()).into()),
            (JUDGED, Role::Test, outcome(test, ["yes", "no"])),
        ];
        self.cues.extend(lines.into_iter().filter(|(due, ..)| progress >= *due).map(|(_, role, value)| (role, value)));
        self.odds =
            (progress >= BALANCED).then(|| Odds { alpha: test.alpha(), u: (progress >= DRAWN).then(|| test.u()) });
    }
}

/// The rows of a Metropolis–Hastings test: the two ratios and α, and then u and the verdict.
pub fn metropolis_hastings(test: Test, phase: f64) -> Vec<Line> {
    let (f, q, alpha) = (ratio(test.f_ratio()), ratio(test.q_ratio()), ratio(test.alpha()));
    vec![
        ("f ratio ".muted() + f.clone() + "  q ratio ".muted() + q.clone())
            .or("f ratio ".muted() + f.clone() + " q ".muted() + q.clone())
            .or("f ".muted() + f + " q ".muted() + q),
        ("α = min(1, f ratio × q ratio) = ".muted() + alpha.clone())
            .or("α = min(1, product) = ".muted() + alpha.clone())
            .or("α = ".muted() + alpha),
        verdict(test, phase >= JUDGED),
    ]
}

pub fn ratio(value: f64) -> Phrase {
    if value == 1.0 { "1".to_owned() } else { number::significant(value, 3) }.bold()
}

/// u against α, and what follows.
pub fn verdict(test: Test, judged: bool) -> Line {
    if !judged {
        return "u = ?".muted().into();
    }
    let u = number::significant(test.u(), 3).bold();
    let (sign, verdict) = (if test.accepted { "<" } else { ">" }, outcome(test, ["✓ accept", "✗ reject"]));
    ("u = ".muted() + u.clone() + format!(" {sign} α  ").muted() + verdict.clone())
        .or("u ".muted() + u + format!("{sign}α ").muted() + verdict)
}

fn outcome(test: Test, [accepted, rejected]: [&str; 2]) -> Phrase {
    if test.accepted { accepted.tone(Tone::Accept) } else { rejected.tone(Tone::Reject) }.bold()
}

/// A whole test in one row, for a step that makes several. Its name has a long form and a short.
pub fn brief_test([long, short]: [&str; 2], test: Test, judged: bool) -> Line {
    let figure = |value: f64| if value == 1.0 { "1".to_owned() } else { number::fixed(value, 2) }.bold();
    let row = |name: &str, with_u: bool, words: [&str; 2]| {
        let alpha = format!("{name} α ").muted() + figure(test.alpha());
        match (judged, with_u) {
            (false, _) => alpha + " u ?".muted(),
            (true, true) => alpha + " u ".muted() + figure(test.u()) + " " + outcome(test, words),
            (true, false) => alpha + " " + outcome(test, words),
        }
    };
    let (words, signs) = (["✓ accept", "✗ reject"], ["✓", "✗"]);
    Line(vec![row(long, true, words), row(long, true, signs), row(short, true, signs), row(short, false, signs)])
}
