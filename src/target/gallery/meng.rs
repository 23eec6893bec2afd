//! The two targets of Meng's lecture: log f = −½(a(x)·y² + x² + y² − 8x − 8y), with a(x) = |x| or x².
//!
//! The second is from Gelman and Meng (1991), "A note on bivariate distributions that are
//! conditionally normal", The American Statistician 45.

use std::sync::OnceLock;

use rand_distr::weighted::WeightedAliasIndex;

use super::planar::{Planar, Plane};
use crate::geometry::{Interval, Window, Xy};
use crate::math::{exp, ln, square};
use crate::random::Rng;
use crate::target::{
    ConditionalForm::{Kinked, Normal},
    Definition,
};

pub(super) fn kinked() -> Definition {
    // Alternating the two conditional modes converges on the main joint mode.
    let main = (0..100).fold([4.0, 1.0], |[x, _]: Xy, _| {
        let y = 4.0 / (1.0 + x);
        [4.0 - 0.5 * y * y, y]
    });
    let conditionals = &[Kinked(0.0), Normal(["4/(1+|x|)", "1/(1+|x|)"])];
    Definition { conditionals, ..define::<true>("|x|", vec![main, [0.0, 4.0]]) }
}

pub(super) fn smooth() -> Definition {
    let (far, near) = (2.0 + 3.0_f64.sqrt(), 2.0 - 3.0_f64.sqrt());
    let conditionals = &[Normal(["4/(1+y²)", "1/(1+y²)"]), Normal(["4/(1+x²)", "1/(1+x²)"])];
    Definition { conditionals, ..define::<false>("x²", vec![[far, near], [near, far]]) }
}

fn define<const KINKED: bool>(coupling: &str, modes: Vec<Xy>) -> Definition {
    Definition::plane(
        format!("f ∝ exp(−½({coupling}y² + x² + y² − 8x − 8y))"),
        Plane(Meng::<KINKED>::default()),
        Window::new(-1.5, 7.5, -1.5, 7.0),
        &modes,
    )
    .written(format!("-({coupling}y^2 + x^2 + y^2 - 8x - 8y)/2").parse().ok())
    .starting_at(&[6.0, 5.0])
}

/// Outside this, the marginal of x has under 10⁻²⁵ of its mass: less than a 64-bit draw can single out.
const REACH: Interval = Interval::new(-8.0, 16.0);
/// The steps of the envelope over that marginal. Both 0 and 4 fall between steps.
const STEPS: usize = 24 * 32;

#[derive(Default)]
struct Meng<const KINKED: bool> {
    envelope: OnceLock<Envelope>,
}

/// A staircase above the marginal density of x.
struct Envelope {
    log_heights: Vec<f64>,
    step: WeightedAliasIndex<f64>,
}

impl<const KINKED: bool> Meng<KINKED> {
    #[inline(always)]
    fn coupling(x: f64) -> f64 {
        if KINKED { x.abs() } else { x * x }
    }

    /// The log marginal of x is the sum of these. Each is monotone on any step of the envelope.
    fn marginal_terms(x: f64) -> Xy {
        let precision = 1.0 + Self::coupling(x);
        [-0.5 * square(x - 4.0), 8.0 / precision - 0.5 * ln(precision)]
    }

    fn envelope() -> Envelope {
        let ends: Vec<Xy> = REACH.points(STEPS + 1).map(Self::marginal_terms).collect();
        let log_heights: Vec<f64> = ends.array_windows().map(|[a, b]| a[0].max(b[0]) + a[1].max(b[1])).collect();
        let step = WeightedAliasIndex::new(log_heights.iter().map(|height| exp(*height)).collect());
        Envelope { log_heights, step: step.expect("the heights are positive and finite") }
    }
}

impl<const KINKED: bool> Planar for Meng<KINKED> {
    /// Short independent products, so that a chain waits for four operations rather than eight. Were the terms in
    /// x and y alike, the compiler would pack them into a vector, and the chain would wait for that too.
    #[inline(always)]
    fn height(&self, [x, y]: Xy) -> f64 {
        ((0.5 * x) * (8.0 - x) + 4.0 * y) - (0.5 * y * y) * (1.0 + Self::coupling(x))
    }

    fn slope(&self, [x, y]: Xy) -> Xy {
        let half_rise = if KINKED { 0.5 * x.signum() } else { x };
        [4.0 - x - half_rise * y * y, 4.0 - y * (1.0 + Self::coupling(x))]
    }

    /// x by rejection from its marginal, then y given x.
    fn sample(&self, rng: &mut Rng) -> Xy {
        let envelope = self.envelope.get_or_init(Self::envelope);
        loop {
            let step = rng.sample(&envelope.step);
            let x = REACH.at((step as f64 + rng.uniform()) / STEPS as f64);
            let [a, b] = Self::marginal_terms(x);
            if rng.exponential() >= envelope.log_heights[step] - (a + b) {
                return [x, normal_given(Self::coupling(x), rng)];
            }
        }
    }

    fn conditional(&self, axis: usize, other: f64, rng: &mut Rng) -> Option<f64> {
        Some(if KINKED && axis == 0 {
            kinked_given(0.5 * other * other, rng)
        } else {
            normal_given(Self::coupling(other), rng)
        })
    }
}

/// A draw from the density ∝ exp(−½(1 + coupling)·z² + 4z).
fn normal_given(coupling: f64, rng: &mut Rng) -> f64 {
    let variance = 1.0 / (1.0 + coupling);
    4.0 * variance + variance.sqrt() * rng.normal()
}

/// A draw from the density ∝ exp(−½x² + 4x − pull·|x|), a mixture of two truncated normals.
///
/// Rejection keeps at least half of its proposals whatever the pull, and needs no mixture weights,
/// which would underflow far out.
fn kinked_given(pull: f64, rng: &mut Rng) -> f64 {
    if !pull.is_finite() {
        return 0.0;
    }
    loop {
        let (x, shortfall) = if pull <= 4.0 {
            // The right-hand normal lies above the whole density.
            let x = 4.0 - pull + rng.normal();
            (x, -2.0 * pull * x)
        } else {
            // So does a two-sided exponential that touches it at ±1.
            let (right, left) = (pull - 3.0, pull + 5.0);
            let rate = if rng.uniform() * (right + left) < left { right } else { -left };
            let x = rng.exponential() / rate;
            (x, 0.5 * square(x.abs() - 1.0))
        };
        if shortfall <= 0.0 || rng.exponential() >= shortfall {
            return x;
        }
    }
}
