//! The spins, one bit each.

use std::sync::Arc;

use crate::random::Rng;
use crate::vector::vectorised;

/// A perfectly ordered arrangement of spins.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pattern {
    /// All alike.
    Uniform,
    /// A checkerboard.
    Alternating,
}

impl Pattern {
    /// The spins of a word in this row that the pattern has at −1.
    #[inline(always)]
    pub(super) fn mask(self, row: usize) -> u64 {
        match self {
            Self::Uniform => 0,
            Self::Alternating => 0x5555_5555_5555_5555 << (row % 2),
        }
    }
}

/// A column and a row.
pub type Site = [usize; 2];

/// A square torus of spins, where a set bit is +1.
///
/// A border one spin wide repeats the opposite edges, so a word of spins finds its neighbours by a
/// shift or a fixed offset. Whoever flips spins calls `wrap` before the border is next read.
#[derive(Clone, Debug, PartialEq)]
pub struct Lattice {
    size: usize,
    /// Words in a row.
    pub(super) stride: usize,
    pub(super) words: Vec<u64>,
    /// The bits of each word that are spins rather than border or padding.
    interior: Arc<[u64]>,
}

impl Lattice {
    /// A lattice in perfect order.
    pub fn ordered(size: usize, pattern: Pattern) -> Self {
        Self::filled(size, |row| !pattern.mask(row))
    }

    /// A lattice of independent fair spins.
    pub fn random(size: usize, rng: &mut Rng) -> Self {
        Self::filled(size, |_| rng.bits())
    }

    fn filled(size: usize, mut word_in_row: impl FnMut(usize) -> u64) -> Self {
        let stride = (size + 2).div_ceil(64);
        // The spare rows let the far half of the checkerboard overhang the last row of spins.
        let words = vec![0; (size + 5) * stride + 2];
        let mut lattice = Self { size, stride, words, interior: Arc::new([]) };
        lattice.interior = lattice.square(size).into();
        for row in 0..size {
            let start = lattice.row_start(row);
            lattice.words[start..start + stride].fill_with(|| word_in_row(row));
        }
        lattice.wrap();
        lattice
    }

    /// A mask, word for word, of the sites whose column and row are both below `side`.
    pub(super) fn square(&self, side: usize) -> Vec<u64> {
        let mut row = vec![0; self.stride];
        (1..=side).for_each(|bit| row[bit / 64] |= 1 << (bit % 64));
        let mut mask = vec![0; self.words.len()];
        (0..side).for_each(|y| mask[self.row_start(y)..][..self.stride].copy_from_slice(&row));
        mask
    }

    /// Spins along a side.
    pub fn size(&self) -> usize {
        self.size
    }

    /// The first word of a row. Its lowest bit is border, so column x is bit x + 1.
    #[inline(always)]
    pub(super) fn row_start(&self, row: usize) -> usize {
        1 + (row + 1) * self.stride
    }

    /// The word and the bit that hold a spin.
    #[inline(always)]
    pub(super) fn locate(&self, [x, y]: Site) -> (usize, usize) {
        (self.row_start(y) + (x + 1) / 64, (x + 1) % 64)
    }

    /// Whether the spin at `site` is +1.
    #[inline(always)]
    pub fn is_up(&self, site: Site) -> bool {
        let (word, bit) = self.locate(site);
        self.words[word] >> bit & 1 == 1
    }

    /// Flips a spin or leaves it, without a branch.
    #[inline(always)]
    pub(super) fn flip_if(&mut self, site: Site, flip: bool) {
        let (word, bit) = self.locate(site);
        self.words[word] ^= u64::from(flip) << bit;
    }

    /// The four sites bonded to `site`.
    #[inline(always)]
    pub fn neighbours(&self, [x, y]: Site) -> [Site; 4] {
        let before = |i: usize| if i == 0 { self.size - 1 } else { i - 1 };
        let after = |i: usize| if i + 1 == self.size { 0 } else { i + 1 };
        [[before(x), y], [after(x), y], [x, before(y)], [x, after(y)]]
    }

    /// Copies each edge to the border beyond the opposite one.
    #[inline(always)]
    pub(super) fn wrap(&mut self) {
        let (size, stride) = (self.size, self.stride);
        let (first, end) = (self.row_start(0), self.row_start(size));
        let beyond = size + 1;
        for row in self.words[first..end].chunks_exact_mut(stride) {
            let (leftmost, rightmost) = (row[0] >> 1 & 1, row[size / 64] >> (size % 64) & 1);
            row[0] = row[0] & !1 | rightmost;
            row[beyond / 64] = row[beyond / 64] & !(1 << (beyond % 64)) | leftmost << (beyond % 64);
        }
        self.words.copy_within(first..first + stride, end);
        self.words.copy_within(end - stride..end, first - stride);
    }

    /// Σ x over the sites and Σ x x′ over the bonds.
    pub fn sums(&self) -> (i64, i64) {
        let span = self.row_start(0)..self.row_start(self.size);
        let shifted = |by: usize| &self.words[span.start + by..span.end + by];
        let words = shifted(0).iter().zip(shifted(1)).zip(shifted(self.stride)).zip(&self.interior[span.clone()]);
        let (up, unlike) = vectorised(
            pulp::Arch::new(),
            #[inline(always)]
            || {
                let (mut up, mut unlike) = (0, 0);
                for (((&word, &next), &above), &interior) in words {
                    let count = |bits: u64| i64::from((bits & interior).count_ones());
                    up += count(word);
                    unlike += count(word ^ (word >> 1 | next << 63)) + count(word ^ above);
                }
                (up, unlike)
            },
        );
        let sites = (self.size * self.size) as i64;
        (2 * up - sites, 2 * (sites - unlike))
    }
}
