//! The whole history of a chain, at the resolution of a screen.

use super::buckets::{Bucket, Buckets};
use crate::geometry::{Interval, Xy};
use crate::vector::vectorised;

/// More than any screen has columns of dots for one trace.
const BUCKETS: usize = 1024;

impl Bucket for Interval {
    const EMPTY: Self = Self::new(f64::INFINITY, f64::NEG_INFINITY);

    fn merge(self, next: Self) -> Self {
        self.union(next)
    }
}

/// The least and greatest value in each stretch of a sequence.
#[derive(Clone, Debug)]
pub struct Trace(Buckets<Interval>);

impl Default for Trace {
    fn default() -> Self {
        Self(Buckets::new(BUCKETS))
    }
}

impl Trace {
    /// The most memory that one takes.
    pub const BYTES: usize = BUCKETS * size_of::<Interval>();

    /// A coarser trace, of at most so many stretches, for when many share a plot.
    pub fn with_stretches(stretches: usize) -> Self {
        Self(Buckets::new(stretches))
    }

    /// Takes in one value.
    pub fn push(&mut self, value: f64) {
        self.extend(&[value], |value| *value);
    }

    /// Takes in one value from each row.
    #[inline]
    pub fn extend<R>(&mut self, rows: &[R], value: impl Fn(&R) -> f64) {
        self.0.extend(rows, |extent, rows| {
            rows.iter()
                .map(&value)
                .fold(extent, |extent, value| Interval::new(least(value, extent.lower), greatest(value, extent.upper)))
        });
    }

    /// Takes x into one trace and y into the other, in one pass.
    #[allow(clippy::redundant_closure, reason = "a bare function is called through a shim that is not inlined")]
    pub fn extend_both([xs, ys]: [&mut Self; 2], points: &[Xy]) {
        vectorised(
            pulp::Arch::new(),
            #[inline(always)]
            || {
                Buckets::extend_all(
                    [&mut xs.0, &mut ys.0],
                    points,
                    #[inline(always)]
                    |extents, points| widened(extents, points),
                )
            },
        );
    }

    /// How many values have been taken in.
    pub fn count(&self) -> u64 {
        self.0.count()
    }

    /// The extent of each stretch, at the number of its last value, counting from 1.
    pub fn band(&self) -> Vec<(f64, Interval)> {
        self.0.iter().map(|(end, extent)| (end as f64, extent)).collect()
    }

    /// The least and greatest of all the values.
    pub fn extent(&self) -> Option<Interval> {
        self.extent_after(0)
    }

    /// The same of the values after the first so many, but for the rest of the stretch in which those end.
    pub fn extent_after(&self, count: u64) -> Option<Interval> {
        let later = self.0.iter().skip(count.div_ceil(self.0.width()) as usize);
        Interval::spanning(later.flat_map(|(_, extent)| [extent.lower, extent.upper]))
    }
}

/// The extents of x and y, widened to hold some points.
#[inline(always)]
fn widened(mut extents: [Interval; 2], points: &[Xy]) -> [Interval; 2] {
    // Several running extremes of each coordinate fill the vectors, and do not wait for each other.
    const LANES: usize = 16;
    let (rows, rest) = points.as_flattened().as_chunks::<LANES>();
    let (mut lowers, mut uppers) = ([f64::INFINITY; LANES], [f64::NEG_INFINITY; LANES]);
    let mut take = |row: &[f64]| {
        for ((lower, upper), &value) in lowers.iter_mut().zip(&mut uppers).zip(row) {
            (*lower, *upper) = (least(value, *lower), greatest(value, *upper));
        }
    };
    for row in rows {
        take(row);
    }
    take(rest);
    for lane in 0..LANES {
        let extent = &mut extents[lane % 2];
        *extent = Interval::new(least(lowers[lane], extent.lower), greatest(uppers[lane], extent.upper));
    }
    extents
}

/// A plain comparison is one instruction, where `min` also sorts out NaN on either side.
#[inline(always)]
fn least(value: f64, so_far: f64) -> f64 {
    if value < so_far { value } else { so_far }
}

#[inline(always)]
fn greatest(value: f64, so_far: f64) -> f64 {
    if value > so_far { value } else { so_far }
}

impl Bucket for u64 {
    const EMPTY: Self = 0;

    fn merge(self, next: Self) -> Self {
        self + next
    }
}

/// How often something happened, and when.
#[derive(Clone, Debug)]
pub struct Rate(Buckets<u64>);

impl Default for Rate {
    fn default() -> Self {
        Self(Buckets::new(BUCKETS))
    }
}

impl Rate {
    /// How often it happened.
    pub fn count(happened: &[bool]) -> u64 {
        // Sums that fit in a byte are done many to a vector.
        happened.chunks(128).map(|some| u64::from(some.iter().map(|&hit| u8::from(hit)).sum::<u8>())).sum()
    }

    /// Takes in whether it happened at each of some steps, and counts the times that it did.
    pub fn extend(&mut self, happened: &[bool]) -> u64 {
        let mut total = 0;
        self.0.extend(happened, |hits, happened| {
            let more = Self::count(happened);
            total += more;
            hits + more
        });
        total
    }

    /// The share within each stretch of at least `steps` steps, at the step that ends it.
    pub fn over_time(&self, steps: u64) -> Vec<Xy> {
        let buckets: Vec<_> = self.0.iter().collect();
        let mut start = 0;
        let stretches = buckets.chunks(steps.div_ceil(self.0.width()).max(1) as usize).map(|stretch| {
            let end = stretch[stretch.len() - 1].0;
            let hits: u64 = stretch.iter().map(|(_, hits)| hits).sum();
            [end as f64, hits as f64 / (end - std::mem::replace(&mut start, end)) as f64]
        });
        stretches.collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_trace_stays_small_and_keeps_a_single_spike() {
        let mut trace = Trace::default();
        (0..100_000).for_each(|step| trace.push(if step == 31_234 { 9.0 } else { 0.0 }));
        let band = trace.band();
        assert!(band.len() <= BUCKETS && band[band.len() - 1].0 == 100_000.0);
        let spikes: Vec<_> = band.iter().filter(|(_, extent)| extent.upper == 9.0).collect();
        assert!(matches!(spikes[..], [(end, _)] if (31_235.0..31_235.0 + 128.0).contains(end)));
    }

    #[test]
    fn two_traces_at_once_are_each_alone() {
        let mut points: Vec<Xy> = (0..50_001).map(|step| [f64::from(step).sin(), f64::from(step).tan()]).collect();
        points[40_000][0] = f64::NAN;
        let mut both: [Trace; 2] = Default::default();
        points.chunks(777).for_each(|points| Trace::extend_both(both.each_mut(), points));
        for (axis, trace) in both.iter().enumerate() {
            let mut alone = Trace::default();
            points.iter().for_each(|point| alone.push(point[axis]));
            assert_eq!(trace.band(), alone.band());
        }
    }

    #[test]
    fn a_rate_is_counted_by_stretch() {
        let mut rate = Rate::default();
        assert_eq!(rate.extend(&[true, true, false, false, true]), 3);
        assert_eq!(rate.over_time(2), [[2.0, 1.0], [4.0, 0.0], [5.0, 1.0]]);
    }
}
