//! A deliberate mistake: a proposal outside the support is drawn again, and the test is not told.

use super::prelude::*;

pub const OUTSIDE: Key =
    Key::mistake("outside", ["reject", "redraw"], "proposals are redrawn until inside the support");
const MOST_REDRAWS: usize = 100;

#[derive(Clone)]
pub struct Redrawing<Q: Proposal> {
    pub q: Q,
    pub proposal: Q::Point,
}

impl<Q: Proposal> Kernel for Redrawing<Q> {
    type Point = Q::Point;

    fn step(&mut self, state: &mut State<Q::Point>, context: &mut Context, observer: &mut impl Observer) -> bool {
        let mut redraws = 0;
        loop {
            let log_q_ratio = self.q.propose(&mut self.proposal, &state.at, &mut context.rng);
            let log_f = context.log_density(&self.proposal);
            if log_f > f64::NEG_INFINITY || redraws == MOST_REDRAWS {
                return state.accept_or_reject(&self.proposal, log_f, log_q_ratio, context, observer).accepted;
            }
            observer.note(|view| Event::Redrawn { at: view.point(&self.proposal) });
            redraws += 1;
        }
    }

    fn outline(&self, at: &[f64], view: Projection) -> Option<Outline> {
        Some(self.q.outline(at, view))
    }
}
