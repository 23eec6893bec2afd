//! Draws from the χ² law.
//!
//! They are those of `rand_distr::ChiSquared`, on which saved moments depend, but without its calls to the
//! platform's `exp`, `ln` and `powf`. That is why they have ziggurats of their own, with 256 boxes.

use std::sync::LazyLock;

use rand::distr::Open01;

use super::{
    Rng,
    ziggurat::{Curve, Exponential, Normal},
};
use crate::math::{ln, pow, square};

const BOXES: usize = 256;
const NORMAL_EDGE: f64 = 3.654152885361009;
const EXPONENTIAL_EDGE: f64 = 7.69711747013105;

static NORMAL: LazyLock<Boxes> = LazyLock::new(|| Boxes::under::<Normal>(NORMAL_EDGE, 0.00492867323399));
static EXPONENTIAL: LazyLock<Boxes> =
    LazyLock::new(|| Boxes::under::<Exponential>(EXPONENTIAL_EDGE, 0.003949659822581557));

impl Rng {
    /// A χ² draw with these degrees of `freedom`, which must be positive.
    #[inline]
    pub fn chi_squared(&mut self, freedom: f64) -> f64 {
        match freedom {
            1.0 => square(normal(self)),
            2.0 => 2.0 * exponential(self),
            ..2.0 => 2.0 * pow(self.sample(Open01), 2.0 / freedom) * gamma(self, 0.5 * freedom + 1.0),
            _ => 2.0 * gamma(self, 0.5 * freedom),
        }
    }
}

/// For a shape of at least 1, by rejection from the cube of a normal (Marsaglia and Tsang 2000).
fn gamma(rng: &mut Rng, shape: f64) -> f64 {
    let d = shape - 1.0 / 3.0;
    loop {
        let x = normal(rng);
        let root = 1.0 + x / (9.0 * d).sqrt();
        if root > 0.0 {
            let (v, u) = (root * root * root, rng.sample(Open01));
            if u < 1.0 - 0.0331 * square(x * x) || ln(u) < 0.5 * x * x + d * (1.0 - v + ln(v)) {
                return d * v;
            }
        }
    }
}

fn normal(rng: &mut Rng) -> f64 {
    NORMAL.draw::<Normal>(rng, |rng| {
        loop {
            let excess = -ln(rng.sample(Open01)) / NORMAL_EDGE;
            if excess * excess <= -2.0 * ln(rng.sample(Open01)) {
                return NORMAL_EDGE + excess;
            }
        }
    })
}

#[inline]
fn exponential(rng: &mut Rng) -> f64 {
    EXPONENTIAL.draw::<Exponential>(rng, |rng| EXPONENTIAL_EDGE - ln(rng.uniform()))
}

/// The width of each box and the height of its floor, from the bottom up.
struct Boxes([(f64, f64); BOXES + 1]);

impl Boxes {
    fn under<C: Curve>(edge: f64, area: f64) -> Self {
        let mut widths = [0.0; BOXES + 1];
        (widths[0], widths[1]) = (area / C::height(edge), edge);
        (2..BOXES).for_each(|i| widths[i] = C::inverse(area / widths[i - 1] + C::height(widths[i - 1])));
        Self(widths.map(|width| (width, C::height(width))))
    }

    #[inline]
    fn draw<C: Curve>(&self, rng: &mut Rng, tail: impl Fn(&mut Rng) -> f64) -> f64 {
        loop {
            let bits = rng.bits();
            let (index, share) = (bits as usize % BOXES, (bits >> 12) as f64 * f64::EPSILON);
            let ((width, floor), (inner, ceiling)) = (self.0[index], self.0[index + 1]);
            let x = width * if C::SIGNED { 2.0 * share - 1.0 } else { share + f64::EPSILON / 2.0 };
            if x.abs() >= inner && index == 0 {
                return tail(rng).copysign(x);
            }
            if x.abs() < inner || ceiling + (floor - ceiling) * rng.uniform() < C::height(x) {
                return x;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::random::Stream;

    #[test]
    fn the_draws_are_those_of_rand_distr() {
        for freedom in [0.5, 1.0, 1.7, 2.0, 2.1, 5.0, 1e6] {
            let [mut ours, mut theirs] = [Stream::new(1).rng(), Stream::new(1).rng()];
            let law = rand_distr::ChiSquared::new(freedom).unwrap();
            for _ in 0..100_000 {
                let ratio = ours.chi_squared(freedom) / theirs.sample(law);
                assert!((ratio - 1.0).abs() < 1e-10, "{freedom}: {ratio}");
            }
        }
    }
}
