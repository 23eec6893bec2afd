//! A lattice and the sampler that moves it.

use super::checkerboard::Checkerboard;
use super::local::Rule;
use super::wolff::{Grower, clusters_per_sweep};
use super::{CRITICAL, Ising, Lattice, Visit};
use crate::random::{Rng, Stream};

/// How the spins are updated.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Sampler {
    /// Propose to flip one spin; accept with probability min(1, e^(−βΔU)).
    Metropolis,
    /// Draw one spin given its neighbours.
    Gibbs,
    /// Flip a whole cluster.
    Wolff,
}

/// The measurements after one sweep.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Sweep {
    /// U per site.
    pub energy: f64,
    /// |Σ x| per site.
    pub magnetisation: f64,
}

/// A Markov chain on the lattice.
#[derive(Clone, Debug)]
pub struct Chain {
    model: Ising,
    sampler: Sampler,
    lattice: Lattice,
    /// Absent on a lattice small enough to be visited spin by spin.
    checkerboard: Option<Checkerboard>,
    rng: Rng,
}

impl Chain {
    /// The largest lattice whose every visit is reported to a watcher.
    pub const LARGEST_WATCHED: usize = 16;
    /// The share of visits at which Metropolis proposes a flip.
    pub const PROPOSAL_RATE: f64 = super::local::PROPOSAL_RATE;

    /// A chain that starts in the phase that `model` is in. A random start in the ordered phase
    /// often freezes into stripes that outlast any run.
    pub fn new(model: Ising, sampler: Sampler, stream: Stream) -> Self {
        let mut rng = stream.rng();
        let lattice = if model.strength() > CRITICAL {
            Lattice::ordered(model.size, model.pattern())
        } else {
            Lattice::random(model.size, &mut rng)
        };
        let checkerboard = (model.size > Self::LARGEST_WATCHED).then(|| Checkerboard::new(&lattice, &mut rng));
        Self { model, sampler, lattice, checkerboard, rng }
    }

    /// The distribution sampled.
    pub fn model(&self) -> Ising {
        self.model
    }

    /// The sampler in use.
    pub fn sampler(&self) -> Sampler {
        self.sampler
    }

    /// The spins now.
    pub fn lattice(&self) -> &Lattice {
        &self.lattice
    }

    /// Changes the temperature, keeping the spins.
    pub fn set_beta(&mut self, beta: f64) {
        self.model.beta = beta;
    }

    /// The clusters in one of Wolff's sweeps.
    pub fn clusters_per_sweep(&self) -> usize {
        clusters_per_sweep(self.model)
    }

    /// Visits every spin once, or flips a fixed number of clusters. Returns the flips made.
    pub fn sweep(&mut self) -> u64 {
        self.sweep_watched(|_, _| ())
    }

    /// The same sweep, showing `watch` each spin visited on its own and the lattice just before.
    pub fn sweep_watched(&mut self, watch: impl FnMut(&Lattice, Visit)) -> u64 {
        self.sweep_on(pulp::Arch::new(), watch)
    }

    /// A sweep for the burn-in, which must not be measured. Far from equilibrium Wolff's clusters
    /// are tiny, so here it goes on until it has flipped as many spins as there are.
    pub fn settle(&mut self) -> u64 {
        match self.sampler {
            Sampler::Wolff => {
                let sites = self.model.sites();
                self.flip_clusters(|_, flipped| flipped < sites)
            }
            Sampler::Metropolis | Sampler::Gibbs => self.sweep(),
        }
    }

    /// The energy and magnetisation now.
    pub fn measure(&self) -> Sweep {
        let (spins, bonds) = self.lattice.sums();
        let sites = self.model.sites() as f64;
        Sweep { energy: self.model.coupling * bonds as f64 / sites, magnetisation: spins.abs() as f64 / sites }
    }

    pub(super) fn sweep_on(&mut self, arch: pulp::Arch, mut watch: impl FnMut(&Lattice, Visit)) -> u64 {
        let rule = match self.sampler {
            Sampler::Metropolis => Rule::metropolis(self.model),
            Sampler::Gibbs => Rule::gibbs(self.model),
            Sampler::Wolff => {
                let wanted = self.clusters_per_sweep();
                return self.flip_clusters(|clusters, _| clusters < wanted);
            }
        };
        let Self { model, lattice, checkerboard, rng, .. } = self;
        let mut flips = checkerboard.as_mut().map_or(0, |board| board.sweep(lattice, &rule, model.pattern(), arch));
        let mut visit = |site| flips += u64::from(rule.visit(lattice, site, rng, &mut watch));
        match checkerboard {
            Some(board) => board.seam(model.size).for_each(visit),
            None => (0..model.size).for_each(|y| (0..model.size).for_each(|x| visit([x, y]))),
        }
        lattice.wrap();
        flips
    }

    /// Flips clusters for as long as `more` says, given the clusters and spins flipped so far.
    fn flip_clusters(&mut self, more: impl Fn(usize, usize) -> bool) -> u64 {
        let mut grower = Grower::new(self.model, &self.lattice);
        let (mut clusters, mut flipped) = (0, 0);
        while more(clusters, flipped) {
            flipped += grower.flip_cluster(&mut self.lattice, &mut self.rng);
            clusters += 1;
        }
        self.lattice.wrap();
        flipped as u64
    }

    /// The same chain, made to use the checkerboard however small it is.
    #[cfg(test)]
    pub(super) fn on_checkerboard(mut self) -> Self {
        self.checkerboard = Some(Checkerboard::new(&self.lattice, &mut self.rng));
        self
    }
}
