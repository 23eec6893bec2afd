//! A sampler's line in the catalogue.

use super::chain::Engine;
use super::options::{Key, THIN};
use super::{Error, Setting, Spec};

/// All that is known of a sampler before it runs.
#[derive(Debug)]
pub struct Entry {
    /// What users type.
    pub name: &'static str,
    /// One line.
    pub about: &'static str,
    /// Two sentences: how it works, and what to watch for.
    pub explanation: &'static str,
    /// Where it comes from.
    pub citation: &'static str,
    /// The option that sets the size of its moves.
    pub size: Option<Size>,
    /// What theory can say of it.
    pub family: Family,
    /// Whether its numbers were chosen for Meng's target in the plane.
    pub is_mengs: bool,
    pub(super) keys: &'static [Key],
    /// The main knob is the first of these that the user gave, or else the last.
    pub(super) knobs: &'static [Key],
    /// Whether its moves face a test that can reject them.
    pub(super) rejects: bool,
    pub(super) memory: Memory,
    pub(super) footprint: fn(&Spec, usize) -> Footprint,
    pub(super) wordings: fn(&Spec) -> Vec<String>,
    pub(super) build: Build,
}

type Build = fn(&Spec, &Setting) -> Result<Box<dyn Engine>, Error>;

/// The kinds of sampler that have exact results of their own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Family {
    /// Independent draws from the target itself.
    Independent,
    /// Random-walk Metropolis with a normal step, which is round once its size is given.
    RoundWalk,
    /// Any other Markov chain.
    Other,
}

/// The option that sets the size of a sampler's moves.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Size {
    /// The option.
    pub key: Key,
    /// How its best value falls with the dimension.
    pub scaling: Scaling,
}

/// How the best size of a move on a standard normal target falls with the dimension d.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scaling {
    /// As 1/√d, like a random walk's (Gelman, Roberts and Gilks 1996).
    RandomWalk,
    /// Slowly. Langevin's d^(−1/6) (Roberts and Rosenthal 1998) stands for every step that is tuned.
    Tuned,
    /// Not at all.
    Constant,
}

impl Scaling {
    /// A guess at the best size.
    pub fn best(self, dimension: usize) -> f64 {
        match self {
            Self::RandomWalk => 2.38 / (dimension as f64).sqrt(),
            Self::Tuned => 1.2 * (dimension as f64).powf(-1.0 / 6.0),
            Self::Constant => 1.0,
        }
    }

    /// An entry's size, when this is the scaling of the option `key`.
    pub const fn of(self, key: Key) -> Option<Size> {
        Some(Size { key, scaling: self })
    }
}

/// The most that a kernel holds beyond a few vectors, in bytes.
#[derive(Clone, Copy, Debug, Default)]
pub struct Footprint {
    /// Between steps.
    pub kept: usize,
    /// Besides that, within a step.
    pub scratch: usize,
}

impl Footprint {
    /// The bytes of `count` points, each with a few numbers beside it.
    pub fn points(count: usize, dimension: usize) -> usize {
        // Outside the plane, each has a handle and an allocation of its own.
        count * (8 + if dimension == 2 { 16 } else { 8 * dimension + 40 })
    }

    pub fn kept(kept: usize) -> Self {
        Self { kept, scratch: 0 }
    }
}

/// How much each chain must remember besides its position.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Memory {
    None,
    /// Some hundreds of bytes.
    Small,
    /// Kilobytes.
    Large,
}

impl Entry {
    /// What is true of most samplers.
    pub(super) const USUAL: Self = Self {
        name: "",
        about: "",
        explanation: "",
        citation: "",
        size: None,
        family: Family::Other,
        is_mengs: false,
        keys: &[],
        knobs: &[],
        rejects: true,
        memory: Memory::Small,
        footprint: |_, _| Footprint::default(),
        wordings: |_| Vec::new(),
        build: |spec, _| Err(spec.unsuited("has no kernel")),
    };

    /// Every option that it takes.
    pub fn options(&self) -> impl Iterator<Item = &'static Key> + Clone + use<> {
        self.keys.iter().chain([&THIN])
    }
}

/// Makes an entry's `build` from a function that makes its kernel for any kind of point.
macro_rules! build {
    ($kernel:ident) => {
        |spec, setting| {
            use $crate::sampler::{chain::Walker, point::Plane};
            Ok(match setting.dimension() {
                2 => Walker::boxed($kernel::<Plane>(spec, setting)?, spec, setting),
                _ => Walker::boxed($kernel::<Vec<f64>>(spec, setting)?, spec, setting),
            })
        }
    };
}

/// A list of wordings, each a format string.
macro_rules! wordings {
    ($($wording:literal),+ $(,)?) => { vec![$(std::fmt::format(format_args!($wording))),+] };
}

pub(super) use {build, wordings};
