//! Lanes that advance by equal cost instead of equal steps.

use rayon::prelude::*;

use super::Lane;
use crate::sampler::Block;

/// A race in which every step grants each chain one evaluation of the density or its gradient.
///
/// A chain begins a transition whenever it is in credit, so it overdraws by at most one transition.
#[derive(Clone)]
pub struct Race {
    granted: u64,
    runners: Vec<Runner>,
}

#[derive(Clone, Copy)]
struct Runner {
    /// The evaluations that went on setting the chain up, which are free.
    setting_up: u64,
    /// The step at which its latest transition began.
    latest: u64,
}

impl Race {
    /// A race between lanes that have not yet moved.
    pub fn new(lanes: &[Lane]) -> Self {
        let runner = |lane: &Lane| Runner { setting_up: lane.chains[0].eval_counts().evaluations(), latest: 0 };
        Self { granted: 0, runners: lanes.iter().map(runner).collect() }
    }

    /// Grants more evaluations, and returns the transitions that each lane can now afford.
    ///
    /// Their cost is known only by trying them, on a copy of the lane's first chain.
    pub fn grant(&mut self, evaluations: u64, lanes: &[Lane]) -> Vec<u64> {
        self.granted += evaluations;
        let afford = |(runner, lane): (&mut Runner, &Lane)| {
            let (mut scout, mut block, mut transitions) = (lane.chains[0].clone(), Block::default(), 0);
            loop {
                // Every transition counts for at least one, so that the search ends.
                let spent = (scout.eval_counts().evaluations() - runner.setting_up).max(lane.steps() + transitions);
                if spent >= self.granted {
                    return transitions;
                }
                scout.run(1, &mut block);
                (runner.latest, transitions) = (spent + 1, transitions + 1);
            }
        };
        self.runners
            .par_iter_mut()
            .zip(lanes)
            .with_min_len(if evaluations < 2048 { lanes.len() } else { 1 })
            .map(afford)
            .collect()
    }

    /// Whether a lane sat out the latest step, still paying for an earlier transition.
    pub fn is_waiting(&self, lane: usize) -> bool {
        self.runners[lane].latest < self.granted
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::chains::{ChainOptions, Defaults, Plan};

    #[test]
    fn a_race_does_not_depend_on_how_its_steps_are_split() {
        let outcome = |turns: &[u64]| {
            let defaults = Defaults { target: "banana", samplers: &["bad", "hmc", "nuts"], chains: 1, burn_in: 0 };
            let mut lanes = Plan::new(&ChainOptions::default(), defaults, 1).unwrap().lanes().unwrap();
            let mut race = Race::new(&lanes);
            for &evaluations in turns {
                let transitions = race.grant(evaluations, &lanes);
                for (lane, steps) in lanes.iter_mut().zip(transitions) {
                    lane.advance(steps, &mut crate::framework::Sink::nobody()).unwrap();
                }
            }
            [0, 1, 2].map(|index| (lanes[index].steps(), lanes[index].position(0), race.is_waiting(index)))
        };
        let whole = outcome(&[3000]);
        assert_eq!(whole, outcome(&[1, 7, 2989, 1, 1, 1]));
        assert_eq!((whole[0].0, whole[0].2), (3000, false));
        assert!(whole[1].0 < 300);
    }
}
