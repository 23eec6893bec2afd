//! Exact normal and exponential draws by the ziggurat method (Marsaglia and Tsang 2000).
//!
//! The area under the density is covered by a stack of boxes of equal area. A uniform point of a
//! random box nearly always lies under the box above, and so under the density.
//!
//! `rand_distr` has the same method, but as a call that forces the generator out to memory. Here the
//! common case is inlined and the rare one takes the generator by value, so it stays in registers.

use std::sync::LazyLock;

use rand::{Rng, RngExt};
use rand_xoshiro::Xoshiro256PlusPlus as Generator;

use crate::math::{exp, ln, powi};

const BOXES: usize = 1024;

/// A decreasing density on [0, ∞) with height 1 at 0.
pub trait Curve {
    /// Whether draws take a random sign.
    const SIGNED: bool;
    /// Where the tail begins: the value for which the stack of boxes ends at height 1 exactly.
    const EDGE: f64;
    /// The area beyond the edge.
    const TAIL: f64;
    /// The box whose width is rounded up rather than to nearest. Saved moments depend on that last bit.
    const ROUNDED_UP: Option<usize> = None;

    fn height(x: f64) -> f64;
    fn inverse(height: f64) -> f64;
    /// An exact draw from beyond the edge.
    fn tail(generator: &mut Generator) -> f64;
}

pub struct Normal;

impl Curve for Normal {
    const SIGNED: bool = true;
    const EDGE: f64 = 4.038849846109504;
    const TAIL: f64 = 6.732043361361203e-5;
    const ROUNDED_UP: Option<usize> = Some(299);

    fn height(x: f64) -> f64 {
        exp(-0.5 * x * x)
    }

    fn inverse(height: f64) -> f64 {
        (-2.0 * ln(height)).sqrt()
    }

    /// By rejection from an exponential (Marsaglia 1964).
    fn tail(generator: &mut Generator) -> f64 {
        loop {
            let excess = minus_log_uniform(generator) / Self::EDGE;
            if 0.5 * excess * excess < minus_log_uniform(generator) {
                return Self::EDGE + excess;
            }
        }
    }
}

pub struct Exponential;

impl Curve for Exponential {
    const SIGNED: bool = false;
    const EDGE: f64 = 9.256164544265543;
    const TAIL: f64 = 9.552098997961012e-5;

    fn height(x: f64) -> f64 {
        exp(-x)
    }

    fn inverse(height: f64) -> f64 {
        -ln(height)
    }

    fn tail(generator: &mut Generator) -> f64 {
        Self::EDGE + minus_log_uniform(generator)
    }
}

fn minus_log_uniform(generator: &mut Generator) -> f64 {
    -ln(1.0 - generator.random::<f64>())
}

/// The boxes under one curve, from the bottom up. The first is widened to stand for the tail too.
pub struct Stack {
    widths: [f64; BOXES + 1],
    /// The height of each box's floor.
    floors: [f64; BOXES + 1],
}

/// Both stacks, so that a generator needs one pointer.
pub struct Stacks {
    pub normal: Stack,
    pub exponential: Stack,
}

pub static STACKS: LazyLock<Stacks> =
    LazyLock::new(|| Stacks { normal: Stack::under::<Normal>(), exponential: Stack::under::<Exponential>() });

impl Stack {
    fn under<C: Curve>() -> Self {
        let (mut widths, mut floors) = ([0.0; BOXES + 1], [0.0; BOXES + 1]);
        (widths[1], floors[1]) = (C::EDGE, C::height(C::EDGE));
        let area = widths[1] * floors[1] + C::TAIL;
        widths[0] = area / floors[1];
        for i in 2..BOXES {
            floors[i] = floors[i - 1] + area / widths[i - 1];
            let width = C::inverse(floors[i]);
            widths[i] = if C::ROUNDED_UP == Some(i) { width.next_up() } else { width };
        }
        floors[BOXES] = 1.0;
        Self { widths, floors }
    }

    #[inline(always)]
    pub fn draw<C: Curve>(&self, generator: &mut Generator) -> f64 {
        let (index, x) = self.throw::<C>(generator);
        if !self.is_exposed::<C>(index, x) {
            return x;
        }
        let (x, advanced) = self.resolve::<C>(generator.clone(), index, x);
        *generator = advanced;
        x
    }

    /// A random box, from the low bits, and a uniform place along it, from the high 52.
    #[inline(always)]
    fn throw<C: Curve>(&self, generator: &mut Generator) -> (usize, f64) {
        let bits = generator.next_u64();
        // Filling the mantissa of a power of two gives a uniform number between it and its double.
        let from = |power: f64| f64::from_bits(power.to_bits() | bits >> 12);
        let uniform = if C::SIGNED { from(2.0) - 3.0 } else { from(1.0) - (1.0 - f64::EPSILON / 2.0) };
        let index = bits as usize % BOXES;
        (index, uniform * self.widths[index])
    }

    /// Whether a throw lies beyond the box above.
    #[inline(always)]
    fn is_exposed<C: Curve>(&self, index: usize, x: f64) -> bool {
        (if C::SIGNED { x.abs() } else { x }) >= self.widths[index + 1]
    }

    /// Whether the curve at `x` is higher than this `fraction` of the way up a box.
    #[inline(always)]
    fn is_under<C: Curve>(&self, index: usize, x: f64, fraction: f64) -> bool {
        let (floor, ceiling) = (self.floors[index], self.floors[index + 1]);
        let (outer, overhang) = (self.widths[index], self.widths[index] - self.widths[index + 1]);
        // The chord across the overhang nearly always decides. A curve strays from it by at most
        // overhang²/8 · |f″|, and for both curves |f″| ≤ (1 + x²)·f.
        let above_chord = (fraction * overhang - (outer - x.abs())) * (ceiling - floor);
        if above_chord.abs() > powi(overhang, 3) / 8.0 * (1.0 + outer * outer) * ceiling {
            return above_chord < 0.0;
        }
        floor + fraction * (ceiling - floor) < C::height(x)
    }

    /// Settles a throw that fell where its box overhangs the curve.
    #[cold]
    #[inline(never)]
    fn resolve<C: Curve>(&self, mut generator: Generator, mut index: usize, mut x: f64) -> (f64, Generator) {
        while self.is_exposed::<C>(index, x) {
            if index == 0 {
                return (C::tail(&mut generator).copysign(x), generator);
            }
            if self.is_under::<C>(index, x, generator.random()) {
                break;
            }
            (index, x) = self.throw::<C>(&mut generator);
        }
        (x, generator)
    }
}

#[cfg(test)]
mod tests {
    use rand::SeedableRng;
    use statrs::distribution::{self, ChiSquared, ContinuousCDF};

    use super::*;

    fn normal_law() -> distribution::Normal {
        distribution::Normal::standard()
    }

    /// Fails once in a million for a right sampler. Bins are 0.05 wide, from `start` to where ten draws are left.
    fn assert_fits(mut draw: impl FnMut() -> f64, beyond: impl Fn(f64) -> f64, start: f64, draws: f64) {
        let above = |bin: usize| draws * if bin == 0 { 1.0 } else { beyond(start + 0.05 * bin as f64) };
        let last = (1..).find(|&bin| above(bin + 1) - above(bin + 2) < 10.0 && above(bin) < draws / 2.0).unwrap();
        let mut counts = vec![0.0; last + 1];
        (0..draws as usize).for_each(|_| counts[(((draw() - start) * 20.0) as usize).min(last)] += 1.0);
        let expected = |bin| above(bin) - if bin < last { above(bin + 1) } else { 0.0 };
        let misfit: f64 = (0..=last).map(|bin| (counts[bin] - expected(bin)).powi(2) / expected(bin)).sum();
        assert!(ChiSquared::new(last as f64).unwrap().sf(misfit) > 1e-6, "χ² = {misfit} on {last}");
    }

    #[test]
    fn the_constants_give_boxes_of_equal_area() {
        assert!((Normal::TAIL / normal_law().sf(Normal::EDGE) - std::f64::consts::TAU.sqrt()).abs() < 1e-9);
        assert!((Exponential::TAIL / Exponential::height(Exponential::EDGE) - 1.0).abs() < 1e-14);
        for Stack { widths, floors } in [&STACKS.normal, &STACKS.exponential] {
            let area = |i: usize| widths[i] * (floors[i + 1] - floors[i]);
            assert!((1..BOXES).all(|i| (area(i) / area(0) - 1.0).abs() < 1e-10));
        }
    }

    #[test]
    fn the_chord_decides_as_the_curve_would() {
        fn check<C: Curve>(stack: &Stack) {
            for (index, place) in (1..BOXES).flat_map(|index| (1..20).map(move |place| (index, place))) {
                let (outer, inner) = (stack.widths[index], stack.widths[index + 1]);
                let x = outer + f64::from(place) / 20.0 * (inner - outer);
                let fraction = (C::height(x) - stack.floors[index]) / (stack.floors[index + 1] - stack.floors[index]);
                for gap in [1e-9, 1e-6, 1e-4, 1e-2, 0.3] {
                    assert!(stack.is_under::<C>(index, x, fraction - gap), "box {index}");
                    assert!(!stack.is_under::<C>(index, x, fraction + gap), "box {index}");
                }
            }
        }
        check::<Normal>(&STACKS.normal);
        check::<Exponential>(&STACKS.exponential);
    }

    #[test]
    fn draws_follow_the_exact_laws() {
        let generator = &mut Generator::seed_from_u64(1);
        assert_fits(|| STACKS.normal.draw::<Normal>(generator), |x| normal_law().sf(x), -4.4, 4e7);
        assert_fits(|| STACKS.exponential.draw::<Exponential>(generator), Exponential::height, 0.0, 4e7);
    }

    #[test]
    fn the_tails_follow_the_exact_laws() {
        let generator = &mut Generator::seed_from_u64(1);
        let beyond = |x| normal_law().sf(x) / normal_law().sf(Normal::EDGE);
        assert_fits(|| Normal::tail(generator), beyond, Normal::EDGE, 1e6);
        assert_fits(|| Exponential::tail(generator), |x| (Exponential::EDGE - x).exp(), Exponential::EDGE, 1e6);
    }
}
