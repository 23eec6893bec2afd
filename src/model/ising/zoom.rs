//! The lattice at any scale: each cell of a picture is the mean of all the spins under it.

use std::ops::Range;

use super::{Lattice, Pattern};
use crate::geometry::{Interval, Raster};
use crate::vector::vectorised;

impl Lattice {
    /// For each cell, the mean of its spins times those of `pattern`, from −1 to 1. Site (x, y)
    /// covers the unit square from (x, y); a cell smaller than that takes the spin at its centre.
    pub fn block_means(&self, raster: Raster, pattern: Pattern) -> Vec<f32> {
        let columns = blocks(raster.window.x, raster.columns, self.size());
        let rows = blocks(raster.window.y, raster.rows, self.size());
        vectorised(
            pulp::Arch::new(),
            #[inline(always)]
            || {
                let mut means = Vec::with_capacity(columns.len() * rows.len());
                let mut counts = ColumnCounts::default();
                for (index, band) in rows.iter().enumerate() {
                    if index > 0 && rows[index - 1] == *band {
                        means.extend_from_within(means.len() - columns.len()..);
                        continue;
                    }
                    counts.tally(self, band.clone(), pattern);
                    for block in &columns {
                        let up = counts.before(block.end) - counts.before(block.start);
                        means.push(2.0 * up as f32 / (block.len() * band.len()) as u32 as f32 - 1.0);
                    }
                }
                means
            },
        )
    }
}

/// The spins under each of `cells` equal parts of `side`.
fn blocks(side: Interval, cells: usize, size: usize) -> Vec<Range<usize>> {
    let at = |cell: f64| side.at(cell / cells as f64);
    let block = |cell: f64| {
        let [start, end] = [cell, cell + 1.0].map(|edge| (at(edge).round() as usize).min(size));
        let centre = (at(cell + 0.5) as usize).min(size - 1);
        if start < end { start..end } else { centre..centre + 1 }
    };
    (0..cells).map(|cell| block(cell as f64)).collect()
}

/// The number of up spins in each column of a band of rows, as binary numbers written downwards:
/// one row of words for each digit. A whole word of columns is then added at a time.
#[derive(Default)]
struct ColumnCounts {
    digits: Vec<u64>,
    stride: usize,
    places: usize,
    /// The total of all the words before each.
    running: Vec<u32>,
    carry: Vec<u64>,
}

impl ColumnCounts {
    #[inline(always)]
    fn tally(&mut self, lattice: &Lattice, band: Range<usize>, pattern: Pattern) {
        let stride = lattice.stride;
        (self.stride, self.places) = (stride, band.len().ilog2() as usize + 1);
        self.digits.clear();
        self.digits.resize(self.places * stride, 0);
        for row in band {
            self.carry.clear();
            self.carry.extend(lattice.words[lattice.row_start(row)..][..stride].iter().map(|w| w ^ pattern.mask(row)));
            for place in self.digits.chunks_exact_mut(stride) {
                for (digit, carry) in place.iter_mut().zip(&mut self.carry) {
                    (*digit, *carry) = (*digit ^ *carry, *digit & *carry);
                }
            }
        }
        self.running.clear();
        let mut total = 0;
        for word in 0..stride {
            self.running.push(total);
            total += self.within(word, !0);
        }
    }

    #[inline(always)]
    fn within(&self, word: usize, mask: u64) -> u32 {
        let mut total = 0;
        for place in 0..self.places {
            total += (self.digits[place * self.stride + word] & mask).count_ones() << place;
        }
        total
    }

    /// The total to the left of `column`, border included.
    #[inline(always)]
    fn before(&self, column: usize) -> u32 {
        let bit = column + 1;
        self.running[bit / 64] + self.within(bit / 64, (1 << (bit % 64)) - 1)
    }
}
