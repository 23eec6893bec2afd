//! Importance sampling: draw from q, and weigh each draw by f/q.

use super::{Journey, Method, Progress, Sums, Team, Weighted, normalised};
use crate::{math::exp, random::Rng};

pub const METHOD: Method = Method {
    name: "importance",
    about: "Draw from a broad q, and weigh each draw by f/q",
    gist: "weighs",
    colour: 0,
    explanation: "Each iteration draws a fresh batch from q and weighs it by f/q; the average weight estimates Z. \
        Nothing guides the draws, so most land where f is small and a few carry the estimate. \
        (Kahn and Marshall 1953, J. Oper. Res. Soc. Am. 1)",
    is_approximation: false,
    most_particles: usize::MAX,
    team: |journey, size, rng| {
        let mut team = Importance { size, batch: Vec::new(), batches: 0, sums: Sums::default() };
        team.step(journey, rng);
        Box::new(team)
    },
};

#[derive(Clone)]
struct Importance {
    size: usize,
    /// The latest batch. Earlier ones live on in the sums.
    batch: Vec<Weighted>,
    batches: u64,
    sums: Sums,
}

impl Team for Importance {
    fn step(&mut self, journey: &Journey, rng: &mut Rng) -> usize {
        self.batch = journey.draw(self.size, rng).iter().map(|draw| (draw.at, exp(draw.log_ratio))).collect();
        self.sums = self.sums.with(journey, self.batch.iter().copied());
        self.batches += 1;
        self.size
    }

    fn sums(&self, _: &Journey) -> Sums {
        self.sums.scaled(1.0 / (self.batches as f64 * self.size as f64))
    }

    fn cloud(&self, most: usize) -> Vec<Weighted> {
        normalised(self.batch.iter().copied(), most)
    }

    fn progress(&self) -> Progress {
        Progress::Batches(self.batches)
    }
}
