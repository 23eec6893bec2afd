//! Ranks among the pooled draws, from a single sort.

use std::cell::OnceCell;

use crate::math::normal_quantile;

/// A draw, and its place in the chains laid end to end.
type Draw = (f64, usize);

/// Maps the bits of floats to integers in the same order, and back. Integers sort faster.
fn in_order(bits: i64) -> i64 {
    bits ^ (bits >> 63 & i64::MAX)
}

/// Finite draws in order of size.
pub(super) struct Sorted {
    draws: Vec<Draw>,
    /// Draws that count towards quantiles but have no rank, in order of size.
    unranked: Vec<f64>,
    /// The normal score of each whole rank in the lower half; the upper half mirrors it.
    scores: OnceCell<Vec<f64>>,
}

impl Sorted {
    pub fn new(chains: &[&[f64]], unranked: impl Iterator<Item = f64>) -> Self {
        let mut keys = Vec::with_capacity(chains.iter().map(|chain| chain.len()).sum());
        keys.extend(chains.iter().copied().flatten().map(|value| in_order(value.to_bits() as i64)).zip(0..));
        keys.sort_unstable_by_key(|&(key, _)| key);
        let draws = keys.into_iter().map(|(key, place)| (f64::from_bits(in_order(key) as u64), place)).collect();
        let mut unranked: Vec<_> = unranked.collect();
        unranked.sort_unstable_by(f64::total_cmp);
        Self { draws, unranked, scores: OnceCell::new() }
    }

    /// The value with `index` values below it, the unranked among them.
    fn value(&self, index: usize) -> f64 {
        let place = |order: usize| order + self.draws.partition_point(|draw| draw.0 < self.unranked[order]);
        let before = (0..self.unranked.len()).take_while(|&order| place(order) <= index).count();
        match before.checked_sub(1) {
            Some(order) if place(order) == index => self.unranked[order],
            _ => self.draws[index - before].0,
        }
    }

    /// R's default quantile, which interpolates between neighbouring values.
    pub fn quantile(&self, probability: f64) -> f64 {
        let place = 1.0 + (self.draws.len() + self.unranked.len() - 1) as f64 * probability;
        let (below, above) = (self.value(place.floor() as usize - 1), self.value(place.ceil() as usize - 1));
        if below == above { below } else { (1.0 - place.fract()) * below + place.fract() * above }
    }

    /// Writes the normal score of each draw's rank to the draw's place.
    pub fn normal_scores(&self, into: &mut [f64]) {
        self.score(&self.draws, into);
    }

    /// The same, for the distances from `centre`.
    pub fn folded_normal_scores(&self, centre: f64, into: &mut [f64]) {
        let (below, above) = self.draws.split_at(self.draws.partition_point(|draw| draw.0 < centre));
        let mut folded: Vec<_> =
            below.iter().rev().chain(above).map(|&(value, place)| ((value - centre).abs(), place)).collect();
        // A stable sort finds the two runs, and only merges them.
        folded.sort_by_key(|(distance, _)| distance.to_bits());
        self.score(&folded, into);
    }

    /// Equal draws share the mean of their ranks: every rejection is such a tie.
    fn score(&self, sorted: &[Draw], into: &mut [f64]) {
        let count = sorted.len();
        let score = |rank: f64| normal_quantile((rank - 0.375) / (count as f64 + 0.25));
        let scores = self.scores.get_or_init(|| (1..=count.div_ceil(2)).map(|rank| score(rank as f64)).collect());
        let mut below = 0;
        for tie in sorted.chunk_by(|a, b| a.0 == b.0) {
            let middle = below + tie.len() / 2;
            let shared = match tie.len() % 2 {
                1 => scores.get(middle).copied().unwrap_or_else(|| -scores[count - 1 - middle]),
                _ => score(middle as f64 + 0.5),
            };
            tie.iter().for_each(|&(_, place)| into[place] = shared);
            below += tie.len();
        }
    }
}

/// For each chain, how its ranks among all the draws fill equal bins: 1 everywhere if the chains agree.
///
/// The draws must be finite and the chains of one length. Tied draws share their ranks evenly, and a draw with a weight
/// takes up as many ranks.
pub fn rank_histograms(chains: &[&[f64]], weights: Option<&[&[f64]]>, bins: usize) -> Vec<Vec<f64>> {
    let sorted = Sorted::new(chains, std::iter::empty());
    let length = chains.first().map_or(0, |chain| chain.len());
    let weight = |&(_, place): &Draw| weights.map_or(1.0, |weights| weights[place / length][place % length]);
    let per_rank = bins as f64 / sorted.draws.iter().map(weight).sum::<f64>();
    let mut heights = vec![vec![0.0; bins]; chains.len()];
    let mut start = 0.0;
    for tie in sorted.draws.chunk_by(|a, b| a.0 == b.0) {
        let end = start + per_rank * tie.iter().map(weight).sum::<f64>();
        let share = |bin: usize| (bin, (end.min(bin as f64 + 1.0) - start.max(bin as f64)) / (end - start));
        for (bin, share) in (start as usize..(end.ceil() as usize).min(bins)).filter(|_| end > start).map(share) {
            for draw in tie {
                heights[draw.1 / length][bin] += share * weight(draw) * per_rank * chains.len() as f64;
            }
        }
        start = end;
    }
    heights
}
