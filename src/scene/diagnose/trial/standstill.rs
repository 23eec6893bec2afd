//! Chains that hardly ever move. So may a right sampler whose steps are far too long, so this proves nothing.

use std::fmt;

use super::hint::{Accepts, Bug};
use crate::{figure::number::counted, geometry::Xy};

/// Chains are at a standstill if they average no more moves than this, and rest for longer than this between them.
const FEW_MOVES: usize = 20;
const LONG_REST: usize = 1000;
/// A rise in log f that is next to nothing.
const SLIGHT: f64 = 0.1;

#[derive(Clone, Copy, Debug)]
pub struct Standstill {
    moves: usize,
    draws: usize,
    /// Whether every move was uphill, and the chains end on a summit.
    only_climbs: bool,
}

impl Standstill {
    /// There is none if the chains never move at all, which their summaries say.
    pub fn of(chains: &[Vec<Xy>], log_f: &impl Fn(Xy) -> f64) -> Option<Self> {
        let each = || chains.iter().map(|chain| chain.array_windows().filter(|[from, to]| from != to));
        let (moves, draws) = (each().flatten().count(), chains.iter().map(Vec::len).sum());
        ((1..=FEW_MOVES * chains.len()).contains(&moves) && draws > LONG_REST * moves).then(|| {
            let climbs = each().flatten().all(|&[from, to]| log_f(to) > log_f(from));
            let have_arrived = each().filter_map(Iterator::last).all(|&last| is_on_a_summit(last, log_f));
            Self { moves, draws, only_climbs: climbs && have_arrived }
        })
    }

    pub fn bug(&self) -> Option<Bug> {
        self.only_climbs.then_some(Bug::MixedLogs(Accepts::OnlyRises))
    }
}

/// Whether nothing near a move is much above its start. A right sampler's few moves may all climb, but seldom there.
fn is_on_a_summit([from, to]: [Xy; 2], log_f: &impl Fn(Xy) -> f64) -> bool {
    let [across, up] = [0, 1].map(|axis| to[axis] - from[axis]);
    let ways = [[across, up], [across, 0.0], [0.0, up], [across, -up]];
    let along = |[x, y]: Xy| [-1.0, -0.3, -0.1, 0.0, 0.1, 0.3, 1.0].map(|part| [to[0] + part * x, to[1] + part * y]);
    ways.into_iter().flat_map(along).all(|at| log_f(at) < log_f(from) + SLIGHT)
}

impl fmt::Display for Standstill {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let rest = if self.only_climbs { ", and none downhill" } else { "; take smaller steps, or check the test" };
        write!(f, "only {} in {}{rest}", counted(self.moves, "move"), counted(self.draws, "draw"))
    }
}
