//! The steps at which draws that keep coming are judged.
//!
//! A verdict after every draw would sooner or later fail any sampler. So there are few looks, and all but the last
//! share a part of one verdict's chance of a false alarm.

/// The draws at each early look. The latest are further apart, since they take long.
pub const EARLY: [u64; 11] = [250, 500, 1000, 2000, 4000, 8000, 16_000, 32_000, 64_000, 256_000, 1_024_000];
/// Each early look has this many times less chance of a false alarm than the last.
pub const CAUTION: usize = 2 * EARLY.len();

/// One judging of the first so many draws.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Look {
    /// Not counting the burn-in.
    pub draws: u64,
    pub kind: Kind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    /// It only frames the picture.
    Glance,
    Early,
    /// No more draws will come, so they are judged as a file is.
    Last,
}

impl Look {
    /// The latest look that is due after so many draws, if more may follow.
    pub fn due(draws: u64) -> Option<Self> {
        match EARLY.into_iter().rfind(|&early| early <= draws) {
            Some(draws) => Some(Self { draws, kind: Kind::Early }),
            None => Some(Self { draws: 1 << draws.checked_ilog2()?, kind: Kind::Glance }),
        }
    }
}
