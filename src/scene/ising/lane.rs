//! One sampler's lattice, and what it has measured at the present β.

use std::sync::OnceLock;

use anyhow::Result;

use super::{scan::Scan, settings::Settings};
use crate::{
    figure::number,
    framework::{Draws, LaneReport, Sink, variants},
    geometry::{Raster, Window},
    model::ising::{Chain, Exact, Ising, Sampler, Sweep},
    random::Stream,
    stats::{Correlation, Doubt, Estimate, Series, Trace},
};

/// The sweeps whose measurements are held at once.
const BLOCK: u64 = 512;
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

    pub fn symbol(self) -> &'static str {
        ["U", "|M|"][self as usize]
    }

    pub fn exact(self, exact: &Exact) -> Option<f64> {
        [exact.energy, exact.magnetisation][self as usize]
    }
}

/// The measurements since β was last set.
#[derive(Clone, Default)]
pub struct Record {
    pub sweeps: u64,
    /// For each quantity, every sweep; and the sweeps after the burn-in.
    pub traces: [Trace; 2],
    pub kept: [Series; 2],
    flips: u64,
}

/// What a lane has found.
#[derive(Clone)]
pub struct Findings {
    pub estimates: [Estimate; 2],
    pub log_z: Option<Estimate>,
    pub trouble: Option<Trouble>,
}

/// Why a chain cannot yet be in equilibrium, whatever its trace looks like.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub enum Trouble {
    #[error("critical slowing down: this sampler needs some {} sweeps here", number::compact(*.0))]
    Critical(f64),
    #[error("the wall that frustration leaves moves slowly: it needs some {} sweeps", number::compact(*.0))]
    Wall(f64),
    #[error("the lattice is still split into domains, which equilibrium is not")]
    Domains,
}

#[derive(Clone)]
pub struct Lane {
    pub chain: Chain,
    /// The chain before its latest sweep, where that can be acted out.
    pub earlier: Option<Chain>,
    pub exact: Exact,
    pub burn_in: u64,
    pub record: Record,
    /// The means found at each β that the knob has left.
    pub visited: Vec<(f64, Sweep)>,
    pub scan: Option<Scan>,
    steps: u64,
    findings: OnceLock<Findings>,
}

impl Lane {
    pub fn new(model: Ising, sampler: Sampler, settings: &Settings, stream: Stream) -> Self {
        Self {
            chain: Chain::new(model, sampler, stream),
            earlier: None,
            exact: model.exact(),
            burn_in: settings.burn_in,
            record: Record::default(),
            visited: Vec::new(),
            scan: settings.scan.then(|| Scan::new(model, sampler, stream.named("scan"))),
            steps: 0,
            findings: OnceLock::new(),
        }
    }

    pub fn name(&self) -> String {
        variants::name(&self.chain.sampler())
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
        (self.earlier, self.record, self.findings) = Default::default();
    }

    pub fn advance(&mut self, steps: u64, sink: &mut Sink) -> Result<()> {
        let end = self.steps + steps;
        while self.steps < end {
            let kept = self.block(end);
            if sink.is_nobody() {
                continue;
            }
            let values: Vec<f64> = kept.iter().flat_map(|sweep| Quantity::ALL.map(|each| each.of(sweep))).collect();
            sink.take(Draws {
                lane: &self.name(),
                chain: 1,
                first: self.steps + 1 - kept.len() as u64,
                variables: &Quantity::NAMES,
                values: &values,
                accepted: &vec![true; kept.len()],
            })?;
        }
        Ok(())
    }

    /// Takes some of the sweeps up to step `end`, all of them burn-in or none, and returns those kept.
    fn block(&mut self, end: u64) -> Vec<Sweep> {
        let settling = self.burn_in.saturating_sub(self.record.sweeps);
        let (burning, count) = (settling > 0, (end - self.steps).min(BLOCK));
        let count = if burning { count.min(settling) } else { count };
        let watched = self.chain.model().size <= Chain::LARGEST_WATCHED && self.chain.sampler() != Sampler::Wolff;
        let sweep = |_| {
            self.steps += 1;
            if watched && self.steps == end {
                self.earlier = Some(self.chain.clone());
            }
            self.record.flips += if burning { self.chain.settle() } else { self.chain.sweep() };
            self.chain.measure()
        };
        let mut sweeps: Vec<Sweep> = (0..count).map(sweep).collect();
        for quantity in Quantity::ALL {
            self.record.traces[quantity as usize].extend(&sweeps, |sweep| quantity.of(sweep));
        }
        if burning {
            sweeps.clear();
        }
        for quantity in Quantity::ALL {
            self.record.kept[quantity as usize].extend(&sweeps, |sweep| quantity.of(sweep));
        }
        self.scan.iter_mut().for_each(|scan| scan.advance(count, burning));
        self.record.sweeps += count;
        self.findings.take();
        sweeps
    }

    /// The means after the burn-in.
    pub fn means(&self) -> Option<Sweep> {
        let [energy, magnetisation] = &self.record.kept;
        (energy.count() > 0).then(|| Sweep { energy: energy.mean(), magnetisation: magnetisation.mean() })
    }

    /// Only Metropolis rejects. Its proposals are counted by their expected number.
    pub fn acceptance(&self) -> Option<f64> {
        let visits = self.record.sweeps as f64 * self.chain.model().sites() as f64;
        (self.record.sweeps > 0).then(|| match self.chain.sampler() {
            Sampler::Metropolis => (self.record.flips as f64 / (visits * Chain::PROPOSAL_RATE)).min(1.0),
            Sampler::Gibbs | Sampler::Wolff => 1.0,
        })
    }

    /// The integrated autocorrelation time of the energy.
    pub fn sweeps_per_draw(&self) -> Option<f64> {
        Some(self.record.kept[0].count() as f64 / self.findings().estimates[0].ess?)
    }

    pub fn findings(&self) -> &Findings {
        self.findings.get_or_init(|| {
            let model = self.chain.model();
            let trouble = self.slowness(model).or_else(|| self.has_domains().then_some(Trouble::Domains));
            let judged = |estimate: Estimate, trouble: Option<Trouble>| match trouble {
                Some(trouble) if estimate.se.is_some() => {
                    Estimate { doubt: Some(Doubt::Because(trouble.to_string())), ..estimate }
                }
                _ => estimate,
            };
            let mut estimates = Quantity::ALL.map(|quantity| {
                let estimate = self.record.kept[quantity as usize].estimate(Correlation::AllLags);
                judged(estimate, trouble).beside(quantity.exact(&self.exact))
            });
            // The energy shares the magnetisation's slow mode, though too faintly for its own ESS to see.
            if let Some(Doubt::FewEffective(ess)) = estimates[1].doubt {
                let reason =
                    format!("the magnetisation is worth only {ess:.0} draws, too few to trust either interval");
                estimates[0].doubt.get_or_insert(Doubt::Because(reason));
            }
            let log_z = self.scan.as_ref().map(|scan| {
                let slowest = self.slowness(Ising { beta: model.beta.min(model.critical_beta()), ..model });
                judged(scan.log_z(), slowest.or(trouble)).beside(self.exact.log_z)
            });
            Findings { estimates, log_z, trouble }
        })
    }

    /// A run shorter than its slowest mode cannot see that mode, so theory must supply the doubt.
    fn slowness(&self, model: Ising) -> Option<Trouble> {
        let needed = RELAXATIONS * model.relaxation(self.chain.sampler());
        let is_slow = needed > (self.record.sweeps as f64).max(1000.0);
        let rounded = number::significant(needed, 1).parse().unwrap_or(needed);
        is_slow.then(|| if model.has_wall() { Trouble::Wall(rounded) } else { Trouble::Critical(rounded) })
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
        let Findings { estimates, log_z, .. } = self.findings().clone();
        let named = Quantity::NAMES.into_iter().zip(estimates).chain(log_z.map(|log_z| ("log_z", log_z)));
        let report = LaneReport::new(self.name()).accepting(self.acceptance());
        let unknown = [
            (
                self.exact.energy,
                "energy and log_z have no exact value here: on a cold, frustrated torus rounding swamps it",
            ),
            (
                self.exact.magnetisation,
                "magnetisation has an exact value only up to 4 × 4, where every state is counted",
            ),
        ];
        named
            .fold(report, |report, (name, estimate)| report.estimate(name, estimate))
            .warn(unknown.into_iter().filter(|(exact, _)| exact.is_none()).map(|(_, reason)| reason))
            .figure("beta", self.chain.model().beta)
            .figure("sweeps_per_draw", self.sweeps_per_draw())
    }

    pub fn bytes(&self) -> usize {
        let lattices = 1 + self.scan.as_ref().map_or(0, |scan| scan.chains.len());
        lattices * self.chain.model().sites() / 8
    }
}
