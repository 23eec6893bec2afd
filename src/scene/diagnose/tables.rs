//! The words and tables about a lane of the user's draws.

use super::{
    exact::Trial,
    findings::{ENOUGH, Findings, Verdict, least_ess},
    pair::Replay,
};
use crate::{
    figure::{Line, Panel, Phrase, Styled, Table, Tone, number},
    framework::Status,
    stats::{
        TRUSTED_RHAT,
        posterior::{Summary, Undefined},
    },
    table::counted,
};

/// How many draws there are, for the heading of a lane.
pub fn size(findings: &Findings) -> Line {
    let (chains, length) = (findings.lane.chains.len(), number::count(findings.lane.length() as u64));
    let size = format!("{} × {length} draws", counted(chains, "chain")).muted();
    let accepted = findings
        .acceptance
        .map_or_else(Phrase::default, |share| format!(", {} accepted", number::percent(share)).muted());
    (size.clone() + accepted).or(size).or(format!("{chains} × {length}").muted())
}

/// The verdict, with as much of its reason as fits.
pub fn verdict(verdict: &Verdict) -> Line {
    let (mark, tone) = match verdict.status {
        Status::Pass => ('✓', Tone::Accept),
        Status::Unsure => ('?', Tone::Warn),
        Status::Fail => ('✗', Tone::Reject),
    };
    let headline = format!("{mark} {}", verdict.headline).tone(tone).bold();
    let clauses =
        verdict.reason.rmatch_indices([';', ',']).filter(|(end, _)| verdict.reason[end + 1..].starts_with(' '));
    let reasons = [&verdict.reason[..]].into_iter().chain(clauses.map(|(end, _)| &verdict.reason[..end]));
    reasons.map(|reason| headline.clone() + format!(": {reason}")).chain([headline.clone()]).collect()
}

/// A variable's R-hat and ESS, or why it has none.
pub fn in_brief(summary: &Summary) -> String {
    match summary.mixing {
        Ok(mixing) => format!("R-hat {}, ESS {}", number::fixed(mixing.rhat, 3), number::compact(least_ess(&mixing))),
        Err(reason) => reason.to_string(),
    }
}

/// A figure, marked if it is past its limit.
fn flagged(figure: String, is_bad: bool) -> Phrase {
    if is_bad { format!("!{figure}").tone(Tone::Warn).bold() } else { figure.into() }
}

/// Every variable's summary. The diagnostics come first, since a narrow screen drops the last columns.
pub fn summaries<'a>(lane: &Replay) -> Panel<'a> {
    /// More rows than any screen has, so that a frame's cost does not grow with the variables.
    const REACH: usize = 200;
    let (findings, places) = (&lane.findings, lane.pair.places);
    let first = places[0].saturating_sub(REACH);
    let row = |(place, (name, summary)): (usize, (&String, &Summary))| {
        let error = summary.mixing.map_or(summary.sd, |mixing| mixing.mcse);
        let coarse = |value| number::to_error(value, (10.0 * error).max(summary.sd / 10.0)).into();
        let mixing = match summary.mixing {
            Ok(mixing) => {
                let ess = |ess: f64| flagged(number::compact(ess.round()), ess < ENOUGH);
                let rhat = flagged(number::fixed(mixing.rhat, 3), mixing.rhat > TRUSTED_RHAT);
                [
                    rhat,
                    ess(mixing.ess_bulk),
                    mixing.ess_tail.map_or_else(|| number::UNDEFINED.into(), ess),
                    number::to_error(error, error).into(),
                ]
            }
            Err(reason) => {
                let word = match reason {
                    Undefined::NotFinite { .. } => "not finite",
                    Undefined::TooShort => "short",
                    Undefined::Constant => "constant",
                    Undefined::Stuck { .. } => "stuck",
                };
                [word.tone(Tone::Warn), number::UNDEFINED.into(), number::UNDEFINED.into(), number::UNDEFINED.into()]
            }
        };
        let name = if place == places[0] { format!("▸ {name}").bold() } else { format!("  {name}").into() };
        let [rhat, bulk, tail, mcse] = mixing;
        let figures = [summary.sd].into_iter().chain(summary.quantiles).map(coarse);
        [name, rhat, bulk, tail, number::to_error(summary.mean, error).bold(), mcse]
            .into_iter()
            .chain(figures)
            .collect()
    };
    let rows = findings.lane.variables.iter().zip(&findings.summaries).enumerate().skip(first).take(2 * REACH);
    let header = ["", "R-hat", "ESS", "tail", "mean", "MCSE", "sd", "5%", "50%", "95%"].map(Styled::muted).into();
    let table = Table { header, rows: rows.map(row).collect(), word_columns: 1, current: places[0] - first };
    let count = counted(findings.summaries.len(), "variable");
    let limits = format!("! R-hat above {TRUSTED_RHAT}, or bulk or tail ESS below {ENOUGH}");
    let key = format!("{count}, [ ] moves; {limits}").muted().or(limits.muted()).or(count.muted());
    Panel::rows([Panel::Table(table).slot().at_least(2).weight(1), Panel::line(key).slot()])
}

/// The tests against a target.
pub fn tests<'a>(trial: &Trial) -> Panel<'a> {
    let rows = trial.tests.iter().map(|test| {
        let mark = if test.fails() { "✗".tone(Tone::Reject) } else { " ".into() };
        let digits = |value| number::to_error(value, test.se);
        let miss = number::fixed(test.z(), 1).tone(if test.fails() { Tone::Reject } else { Tone::Muted });
        vec![
            mark + " " + &test.name[..],
            digits(test.value).bold(),
            digits(test.exact).tone(Tone::Truth),
            digits(test.se).muted(),
            miss,
        ]
    });
    let header = ["", "draws", "exact", "error", "miss, in errors"].map(Styled::muted).into();
    Panel::Table(Table { header, rows: rows.collect(), word_columns: 1, current: 0 })
}
