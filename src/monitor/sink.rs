//! Where a scene's draws go, if anybody wants them.

use anyhow::Result;
use rayon::prelude::*;

/// The work, in steps of a simple chain, that is worth waking threads for.
const WORTH_THREADS: u64 = 2048;

/// Consecutive draws of one chain.
#[derive(Clone, Copy, Debug)]
pub struct Draws<'a> {
    /// The lane's name.
    pub lane: &'a str,
    /// The chain's number, from 1.
    pub chain: usize,
    /// The step that made the first of these draws.
    pub first: u64,
    /// The names of the variables, the same in every call.
    pub variables: &'a [String],
    /// The values, draw by draw.
    pub values: &'a [f64],
    /// Whether each draw's proposal was accepted.
    pub accepted: &'a [bool],
}

type Take<'s> = &'s mut dyn FnMut(Draws) -> Result<()>;

/// Takes draws as they are made, or is nobody.
pub struct Sink<'s>(Option<Take<'s>>);

impl<'s> Sink<'s> {
    /// A sink that hands every draw to `take`.
    pub fn to(take: Take<'s>) -> Self {
        Self(Some(take))
    }

    /// A sink that drops every draw, and never fails.
    pub fn nobody() -> Self {
        Self(None)
    }

    /// Whether the draws are dropped, so that they need not be gathered or come in order.
    pub fn is_nobody(&self) -> bool {
        self.0.is_none()
    }

    /// Hands over some draws.
    #[inline]
    pub fn take(&mut self, draws: Draws) -> Result<()> {
        self.0.as_mut().map_or(Ok(()), |take| take(draws))
    }

    /// Advances each lane: in turn, or in parallel if nobody wants the draws and there is enough `work`.
    ///
    /// That is the cost of one lane's advance, in steps of a simple chain.
    pub fn each<L: Send>(
        &mut self,
        lanes: impl IntoIterator<Item = L, IntoIter: ExactSizeIterator>,
        work: u64,
        advance: impl Fn(L, &mut Sink) -> Result<()> + Sync,
    ) -> Result<()> {
        let mut lanes = lanes.into_iter();
        if self.is_nobody() && lanes.len() > 1 && work >= WORTH_THREADS {
            let lanes = lanes.collect::<Vec<_>>().into_par_iter().with_max_len(1);
            return lanes.try_for_each(|lane| advance(lane, &mut Sink::nobody()));
        }
        lanes.try_for_each(|lane| advance(lane, self))
    }
}
