//! One sampler's lattice, and what it has measured at the present β.

use super::{scan::Scan, settings::Settings};
use crate::{
    model::ising::{Chain, Exact, Ising, Sampler, Sweep},
    monitor,
    scene::prelude::*,
};

/// How many relaxation times a run must last before its own spread says how far off it may be.
const RELAXATIONS: f64 = 30.0;

/// What is measured after each sweep.
#[derive(Clone, Copy, PartialEq)]
pub enum Quantity {
    Energy,
    Magnetisation,
}

impl Quantity {
    pub const ALL: [Self; 2] = [Self::Energy, Self::Magnetisation];
    const NAMES: [&str; 2] = ["energy", "magnetisation"];

    pub fn of(self, sweep: &Sweep) -> f64 {
        [sweep.energy, sweep.magnetisation][self as usize]
    }

    pub fn name(self) -> &'static str {
        Self::NAMES[self as usize]
    }

    pub fn exact(self, exact: &Exact) -> Option<f64> {
        [exact.energy, exact.magnetisation][self as usize]
    }
}

/// What a lane has found.
#[derive(Clone)]
pub struct Findings {
    pub estimates: [Estimate; 2],
    pub log_z: Option<Estimate>,
    /// Why the chain cannot yet be in equilibrium, whatever its trace looks like.
    pub trouble: Option<Doubt>,
}

#[derive(Clone)]
pub struct Lane {
    pub chain: Chain,
    /// The chain before its latest sweep, where that can be acted out.
    pub earlier: Option<Chain>,
    pub exact: Exact,
    /// The measurements since β was last set, and the spins flipped meanwhile.
    pub monitor: Monitor,
    flips: u64,
    /// The means found at each β that the knob has left.
    pub visited: Vec<(f64, Sweep)>,
    pub scan: Option<Scan>,
    findings: OnceLock<Findings>,
}

/// The problem of one model's energy and magnetisation.
fn problem(exact: &Exact) -> Problem {
    let reasons = [
        "on a cold, frustrated torus rounding swamps the energy and log Z",
        "the magnetisation has one only up to 4 × 4, where every state is counted",
    ];
    let quantity = |(each, reason): (Quantity, _)| {
        let law = Law::new(each.exact(exact).ok_or(Withheld::NotComputed(reason)), Err(Withheld::NotComputed(reason)));
        monitor::Quantity::variable(Quantity::NAMES[each as usize], each as usize).known(law)
    };
    Problem::new(&Quantity::NAMES, Quantity::ALL.into_iter().zip(reasons).map(quantity))
}

impl Lane {
    pub fn new(model: Ising, sampler: Sampler, settings: &Settings, stream: Stream, tone: Tone) -> Self {
        let exact = model.exact();
        Self {
            chain: Chain::new(model, sampler, stream),
            earlier: None,
            monitor: Monitor::new(variants::name(&sampler), problem(&exact), 1, settings.burn_in).toned(tone),
            scan: settings.scan.then(|| Scan::new(model, sampler, stream.named("scan"), settings.burn_in, tone)),
            exact,
            flips: 0,
            visited: Vec::new(),
            findings: OnceLock::new(),
        }
    }

    /// Carries the spins to another temperature, and measures afresh.
    pub fn set_beta(&mut self, beta: f64) {
        if let Some(means) = self.means() {
            let left = self.chain.model().beta;
            self.visited.retain(|&(beta, _)| beta != left);
            self.visited.push((left, means));
        }
        self.chain.set_beta(beta);
        self.exact = self.chain.model().exact();
        let fresh = Monitor::new(&self.monitor.name, problem(&self.exact), 1, self.monitor.burn_in());
        let old = std::mem::replace(&mut self.monitor, fresh);
        (self.monitor.tone, self.monitor.after) = (old.tone, old.after + old.steps());
        (self.earlier, self.flips, self.findings) = Default::default();
    }

    pub fn advance(&mut self, steps: u64, sink: &mut Sink) -> Result<()> {
        self.findings.take();
        self.scan.iter_mut().try_for_each(|scan| scan.advance(steps))?;
        let watched = self.chain.model().size <= Chain::LARGEST_WATCHED && self.chain.sampler() != Sampler::Wolff;
        let (burn_in, mut done) = (self.monitor.burn_in(), self.monitor.steps());
        let end = done + steps;
        self.monitor.run_each(steps, sink, || {
            done += 1;
            if watched && done == end {
                self.earlier = Some(self.chain.clone());
            }
            self.flips += if done <= burn_in { self.chain.settle() } else { self.chain.sweep() };
            let sweep = self.chain.measure();
            [sweep.energy, sweep.magnetisation]
        })
    }

    /// The means after the burn-in.
    pub fn means(&self) -> Option<Sweep> {
        let [energy, magnetisation] = [0, 1].map(|quantity| self.monitor.series(quantity)[0].mean());
        (self.monitor.kept() > 0).then_some(Sweep { energy, magnetisation })
    }

    /// Only Metropolis rejects. Its proposals are counted by their expected number.
    pub fn acceptance(&self) -> Option<f64> {
        let visits = self.monitor.steps() as f64 * self.chain.model().sites() as f64;
        (self.monitor.steps() > 0).then(|| match self.chain.sampler() {
            Sampler::Metropolis => (self.flips as f64 / (visits * Chain::PROPOSAL_RATE)).min(1.0),
            Sampler::Gibbs | Sampler::Wolff => 1.0,
        })
    }

    /// The integrated autocorrelation time of the energy.
    pub fn sweeps_per_draw(&self) -> Option<f64> {
        Some(self.monitor.kept() as f64 / self.findings().estimates[0].ess?)
    }

    pub fn findings(&self) -> &Findings {
        self.findings.get_or_init(|| {
            let model = self.chain.model();
            let trouble = self.slowness(model).or_else(|| self.has_domains().then_some(Doubt::Domains));
            let estimates = [0, 1].map(|quantity| self.monitor.estimates()[quantity].clone().doubted(trouble.clone()));
            let log_z = self.scan.as_ref().map(|scan| {
                let slowest = self.slowness(Ising { beta: model.beta.min(model.critical_beta()), ..model });
                scan.log_z(slowest.or(trouble.clone()))
            });
            Findings { estimates, log_z, trouble }
        })
    }

    /// A run shorter than its slowest mode cannot see that mode, so theory must supply the doubt.
    fn slowness(&self, model: Ising) -> Option<Doubt> {
        let needed = RELAXATIONS * model.relaxation(self.chain.sampler());
        let is_slow = needed > (self.monitor.steps() as f64).max(1000.0);
        let rounded = number::significant(needed, 1).parse().unwrap_or(needed);
        is_slow.then(|| if model.has_wall() { Doubt::SlowWall(rounded) } else { Doubt::CriticalSlowing(rounded) })
    }

    /// Whether a lattice well inside the ordered phase is far less ordered than it should be.
    fn has_domains(&self) -> bool {
        let model = self.chain.model();
        let side = model.size as f64;
        let whole = Raster { window: Window::new(0.0, side, 0.0, side), columns: 1, rows: 1 };
        let order = || f64::from(self.chain.lattice().block_means(whole, model.pattern())[0].abs());
        let is_cold = model.limiting_order() > 0.0 && side > 16.0 * model.correlation_length().max(1.0);
        is_cold && !model.is_frustrated() && order() < 0.8 * model.limiting_order()
    }

    pub fn report(&self) -> LaneReport {
        let Findings { estimates, log_z, .. } = self.findings();
        let scanned = self.scan.iter().flat_map(|scan| &scan.monitor.problem.quantities).zip(log_z);
        LaneReport::new(&self.monitor.name)
            .accepting(self.acceptance())
            .findings(self.monitor.problem.quantities.iter().zip(estimates).chain(scanned))
            .figure("beta", self.chain.model().beta)
            .figure("sweeps_per_draw", self.sweeps_per_draw())
    }

    pub fn bytes(&self) -> usize {
        let lattices = 1 + self.scan.as_ref().map_or(0, |scan| scan.chains.len());
        lattices * self.chain.model().sites() / 8 + self.monitor.bytes()
    }
}
