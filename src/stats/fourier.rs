//! The fast Fourier transform, for correlations.
//!
//! The crates choose their algorithm by processor and take their sines from the platform, so their last digits
//! vary. A correlation never needs its frequencies in order, which leaves little to write: they stay in
//! bit-reversed order between the two transforms.

use std::{f64::consts::PI, sync::OnceLock};

use crate::{math::sin_cos, vector::vectorised};

/// A length whose every stage runs within the fastest cache.
const CACHED: usize = 1024;

/// Replaces complex values, a power of two of them, by their spectrum in bit-reversed order.
pub fn forward(re: &mut [f64], im: &mut [f64]) {
    transform::<true>(re, im);
}

/// Undoes [`forward`], but for a factor of the length.
pub fn inverse(re: &mut [f64], im: &mut [f64]) {
    transform::<false>(re, im);
}

fn transform<const FORWARD: bool>(re: &mut [f64], im: &mut [f64]) {
    let (half, stages) = (re.len() / 2, re.len().ilog2());
    if re.len() <= CACHED {
        return (0..stages).for_each(|k| stage::<FORWARD>(re, im, 1 << if FORWARD { stages - 1 - k } else { k }));
    }
    if FORWARD {
        stage::<FORWARD>(re, im, half);
    }
    re.chunks_mut(half).zip(im.chunks_mut(half)).for_each(|(re, im)| transform::<FORWARD>(re, im));
    if !FORWARD {
        stage::<FORWARD>(re, im, half);
    }
}

/// Combines each value with the one that is `gap` away.
fn stage<const FORWARD: bool>(re: &mut [f64], im: &mut [f64], gap: usize) {
    let [cos, sin] = twiddles(gap);
    vectorised(
        pulp::Arch::new(),
        #[inline(always)]
        // A short gap is vectorised only if the compiler knows it.
        || match gap {
            1 => butterflies::<FORWARD>(re, im, &cos[..1], &sin[..1]),
            2 => butterflies::<FORWARD>(re, im, &cos[..2], &sin[..2]),
            4 => butterflies::<FORWARD>(re, im, &cos[..4], &sin[..4]),
            8 => butterflies::<FORWARD>(re, im, &cos[..8], &sin[..8]),
            16 => butterflies::<FORWARD>(re, im, &cos[..16], &sin[..16]),
            _ => butterflies::<FORWARD>(re, im, cos, sin),
        },
    );
}

#[inline(always)]
fn butterflies<const FORWARD: bool>(re: &mut [f64], im: &mut [f64], cos: &[f64], sin: &[f64]) {
    let gap = cos.len();
    for (re, im) in re.chunks_exact_mut(2 * gap).zip(im.chunks_exact_mut(2 * gap)) {
        let ((a_re, b_re), (a_im, b_im)) = (re.split_at_mut(gap), im.split_at_mut(gap));
        pairs::<FORWARD>(a_re, a_im, b_re, b_im, cos, &sin[..gap]);
    }
}

/// Separate arguments tell the compiler that the halves do not overlap.
#[inline(always)]
fn pairs<const FORWARD: bool>(
    a_re: &mut [f64],
    a_im: &mut [f64],
    b_re: &mut [f64],
    b_im: &mut [f64],
    cos: &[f64],
    sin: &[f64],
) {
    for k in 0..cos.len() {
        if FORWARD {
            let (re, im) = (a_re[k] - b_re[k], a_im[k] - b_im[k]);
            (a_re[k], a_im[k]) = (a_re[k] + b_re[k], a_im[k] + b_im[k]);
            (b_re[k], b_im[k]) = (re * cos[k] + im * sin[k], im * cos[k] - re * sin[k]);
        } else {
            let (re, im) = (b_re[k] * cos[k] - b_im[k] * sin[k], b_im[k] * cos[k] + b_re[k] * sin[k]);
            (b_re[k], b_im[k]) = (a_re[k] - re, a_im[k] - im);
            (a_re[k], a_im[k]) = (a_re[k] + re, a_im[k] + im);
        }
    }
}

/// The cosines and sines of `count` equal steps through half a turn, for a power of two.
fn twiddles(count: usize) -> &'static [Vec<f64>; 2] {
    static TABLES: [OnceLock<[Vec<f64>; 2]>; usize::BITS as usize] = [const { OnceLock::new() }; _];
    TABLES[count.ilog2() as usize].get_or_init(|| {
        let (sin, cos) = (0..count).map(|k| sin_cos(PI * k as f64 / count as f64)).unzip();
        [cos, sin]
    })
}
