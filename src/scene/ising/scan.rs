//! A lattice at every rung of a ladder of temperatures, which together give log Z.

use rayon::prelude::*;

use crate::{
    model::ising::{Chain, Ising, Ladder, Sampler, Sweep},
    scene::prelude::*,
};

#[derive(Clone)]
pub struct Scan {
    ladder: Arc<Ladder>,
    pub chains: Vec<Chain>,
    /// Each rung's totals after the burn-in.
    totals: Vec<Sweep>,
    /// The integral over the ladder at each sweep. Its mean is the estimate, and its own
    /// autocorrelation gives the error, however differently the rungs mix.
    pub monitor: Monitor,
}

impl Scan {
    pub fn new(model: Ising, sampler: Sampler, stream: Stream, burn_in: u64, tone: Tone) -> Self {
        let ladder = Arc::new(Ladder::new(model));
        let rungs = ladder.rungs.iter().zip(0..);
        let chains: Vec<_> = rungs
            .map(|(rung, index)| Chain::new(Ising { beta: rung.beta, ..model }, sampler, stream.child(index)))
            .collect();
        let unknown = Withheld::NotComputed("on a cold, frustrated torus rounding swamps the energy and log Z");
        let log_z = Quantity::variable("log_z", 0).known(Law::new(model.exact().log_z.ok_or(unknown), Err(unknown)));
        let monitor = Monitor::new("", Problem::new(&["log_z"], [log_z]), 1, burn_in).toned(tone);
        Self { ladder, totals: vec![Sweep::default(); chains.len()], chains, monitor }
    }

    /// Sweeps every rung so many times.
    pub fn advance(&mut self, sweeps: u64) -> Result<()> {
        let (burn_in, mut done) = (self.monitor.burn_in(), self.monitor.steps());
        self.monitor.run(0, sweeps, &mut Sink::nobody(), |count, block| {
            let run = |(chain, total): (&mut Chain, &mut Sweep)| -> Vec<f64> {
                let energy = |step: u64| {
                    _ = if step < burn_in { chain.settle() } else { chain.sweep() };
                    let sweep = chain.measure();
                    if step >= burn_in {
                        total.energy += sweep.energy;
                        total.magnetisation += sweep.magnetisation;
                    }
                    sweep.energy
                };
                (done..).take(count).map(energy).collect()
            };
            let energies: Vec<_> = self.chains.par_iter_mut().zip(&mut self.totals).map(run).collect();
            block.positions =
                (0..count).map(|sweep| self.ladder.log_z(energies.iter().map(|rung| rung[sweep]))).collect();
            block.accepted.resize(count, true);
            done += count as u64;
        })
    }

    /// Each rung's β and its means, or during the burn-in its present state.
    pub fn means(&self) -> Vec<(f64, Sweep)> {
        let kept = self.monitor.kept() as f64;
        let mean = |(chain, total): (&Chain, &Sweep)| {
            let mean = Sweep { energy: total.energy / kept, magnetisation: total.magnetisation / kept };
            (chain.model().beta, if kept > 0.0 { mean } else { chain.measure() })
        };
        self.chains.iter().zip(&self.totals).map(mean).collect()
    }

    /// log Z a site. The interval is widened by the most that the spacing of the rungs can add.
    pub fn log_z(&self, trouble: Option<Doubt>) -> Estimate {
        let estimate = self.monitor.estimates()[0].clone().doubted(trouble);
        if self.ladder.rungs.iter().all(|rung| rung.weight == 0.0) {
            return Estimate::point(self.ladder.log_z([])).beside(estimate.truth);
        }
        Estimate {
            lower: estimate.lower.map(|lower| lower - Ladder::QUADRATURE_ERROR),
            upper: estimate.upper.map(|upper| upper + Ladder::QUADRATURE_ERROR),
            ..estimate
        }
    }
}
