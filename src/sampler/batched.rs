//! Metropolis–Hastings steps of many chains in the plane, taken side by side.
//!
//! A chain's step waits for its density, and then for its verdict. Independent chains can instead all
//! propose, all be evaluated and all be judged, and the last two loops use vectors. Each chain draws and
//! computes exactly what it would alone.

use pulp::Arch;

use super::kernel::{Kernel, bar, is_defined};
use super::point::{Point, xy};
use crate::geometry::Xy;
use crate::random::Rng;
use crate::target::Density;
use crate::vector::vectorised;

/// A kernel whose proposal depends on the position and on chance alone.
pub trait Proposer: Kernel {
    /// Draws a proposal, and returns log q(here | there) − log q(there | here).
    fn propose(&self, proposal: &mut Self::Point, from: &Self::Point, rng: &mut Rng) -> f64;
}

/// Where the chains' random numbers come from.
pub enum Chance<'a> {
    /// They take turns at one generator.
    Shared(&'a mut Rng),
    /// Each has its own.
    Own(&'a mut [Rng]),
}

/// A [`Proposer`] of any type, so that dynamic dispatch is paid once a round.
pub trait Offers {
    /// Draws each chain's proposal, and the bar that log f must clear there.
    fn offer(&self, positions: &[Xy], log_fs: &[f64], chance: Chance, round: &mut Round);
}

impl<K: Proposer> Offers for K {
    fn offer(&self, positions: &[Xy], log_fs: &[f64], chance: Chance, round: &mut Round) {
        let chains = positions.iter().zip(log_fs).zip(round.proposals.iter_mut().zip(&mut round.bars));
        // As a local variable, a generator can stay in registers.
        match chance {
            Chance::Shared(shared) => {
                let mut rng = shared.clone();
                for ((from, log_f), (proposal, bar)) in chains {
                    (*proposal, *bar) = offer(self, from, *log_f, &mut rng);
                }
                *shared = rng;
            }
            Chance::Own(rngs) => {
                for (((from, log_f), (proposal, bar)), own) in chains.zip(rngs) {
                    let mut rng = own.clone();
                    (*proposal, *bar) = offer(self, from, *log_f, &mut rng);
                    *own = rng;
                }
            }
        }
    }
}

#[inline(always)]
fn offer<K: Proposer>(kernel: &K, from: &Xy, log_f: f64, rng: &mut Rng) -> (Xy, f64) {
    let [from, mut proposal] = [K::Point::of(from), K::Point::of(from)];
    let log_q_ratio = kernel.propose(&mut proposal, &from, rng);
    (xy(&proposal), bar(log_f, -rng.exponential(), log_q_ratio))
}

/// Room for one step of up to [`Round::WIDTH`] chains.
#[repr(C, align(64))]
pub struct Round {
    proposals: [Xy; Self::WIDTH],
    bars: [f64; Self::WIDTH],
    /// log f at each proposal.
    heights: [f64; Self::WIDTH],
    accepted: [u64; Self::WIDTH],
}

impl Round {
    pub const WIDTH: usize = 128;

    pub fn new() -> Self {
        let zeros = [0.0; Self::WIDTH];
        Self { proposals: [[0.0; 2]; Self::WIDTH], bars: zeros, heights: zeros, accepted: [0; Self::WIDTH] }
    }

    /// Moves each chain once, and gives its verdict: 1 if it was accepted, or else 0.
    ///
    /// Each chain costs one evaluation. Those that meet an `undefined` density are named, and stay where they are.
    pub fn step(
        &mut self,
        kernel: &dyn Offers,
        density: &dyn Density,
        positions: &mut [Xy],
        log_fs: &mut [f64],
        chance: Chance,
        undefined: impl FnMut(usize),
    ) -> &[u64] {
        let count = positions.len();
        kernel.offer(positions, log_fs, chance, self);
        density.log_densities_xy(&self.proposals[..count], &mut self.heights[..count]);
        let all_defined = vectorised(
            Arch::new(),
            #[inline(always)]
            || self.judge(positions, log_fs),
        );
        if !all_defined {
            (0..count).filter(|&chain| !is_defined(self.heights[chain])).for_each(undefined);
        }
        &self.accepted[..count]
    }

    /// Takes the proposals that clear their bars, and says whether the density was defined at all of them.
    #[inline(always)]
    fn judge(&mut self, positions: &mut [Xy], log_fs: &mut [f64]) -> bool {
        let mut all_defined = true;
        for ((verdict, &height), &bar) in self.accepted.iter_mut().zip(&self.heights[..positions.len()]).zip(&self.bars)
        {
            *verdict = u64::from((height > bar) & is_defined(height));
            all_defined &= is_defined(height);
        }
        for ((at, proposal), &verdict) in positions.iter_mut().zip(&self.proposals).zip(&self.accepted) {
            *at = [choose(verdict, proposal[0], at[0]), choose(verdict, proposal[1], at[1])];
        }
        for ((log_f, &height), &verdict) in log_fs.iter_mut().zip(&self.heights).zip(&self.accepted) {
            *log_f = choose(verdict, height, *log_f);
        }
        all_defined
    }
}

/// `yes` for a verdict of 1 and `no` for 0. Given an `if`, the compiler chooses between addresses, one at a time.
#[inline(always)]
fn choose(verdict: u64, yes: f64, no: f64) -> f64 {
    let mask = verdict.wrapping_neg();
    f64::from_bits(yes.to_bits() & mask | no.to_bits() & !mask)
}
