//! Fixed steps at which to take a costly measurement: evenly spread on a logarithmic axis, so always few.

/// A run of steps from `from` to `to`, cut at each milestone: the steps of each leg, and whether it ends at one.
///
/// There are `per_doubling` milestones, a power of two, from any step to its double.
pub fn legs(mut from: u64, to: u64, per_doubling: u64) -> impl Iterator<Item = (u64, bool)> {
    std::iter::from_fn(move || {
        let spacing = ((1 << from.max(1).ilog2()) / per_doubling).max(1);
        let next = (from / spacing + 1) * spacing;
        let steps = next.min(to).saturating_sub(from);
        from += steps;
        (steps > 0).then_some((steps, from == next))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn milestones_stay_put_wherever_a_run_is_cut() {
        assert_eq!(legs(7, 13, 2).collect::<Vec<_>>(), [(1, true), (4, true), (1, false)]);
        assert_eq!(legs(13, 24, 2).collect::<Vec<_>>(), [(3, true), (8, true)]);
        assert_eq!(legs(0, 1 << 40, 2).count(), 80);
    }
}
