//! How transitions make up a step: one each, unless `thin` or `rejections=drop` says otherwise.

use super::{Context, Kernel, Observer, State};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Schedule {
    pub thin: usize,
    pub drop_rejections: bool,
}

impl Schedule {
    pub const PLAIN: Self = Self { thin: 1, drop_rejections: false };

    /// The most rejections that one step may drop, so that a stuck chain still returns.
    const PATIENCE: usize = 20_000;

    /// Takes one step. The verdict and the observer's record are those of its last transition.
    #[inline(never)]
    pub fn step<K: Kernel>(
        self,
        kernel: &mut K,
        state: &mut State<K::Point>,
        context: &mut Context,
        observer: &mut impl Observer,
    ) -> bool {
        let (mut kept, mut dropped) = (0, 0);
        loop {
            observer.begin(&state.at, kept, dropped);
            observer.outline(|view| kernel.outline(&state.at, view));
            let accepted = kernel.step(state, context, observer);
            if self.drop_rejections && !accepted && dropped < Self::PATIENCE {
                dropped += 1;
                continue;
            }
            kept += 1;
            if kept == self.thin {
                return accepted;
            }
        }
    }
}
