//! Exact answers: Kaufman's partition function, and a count of every state on tiny lattices.

use std::collections::BTreeMap;
use std::f64::consts::{LN_2, PI};

use super::{CRITICAL, Ising};
use crate::math::{self, acosh, cos, exp, ln, pow, powi, tanh};

/// The largest lattice whose states are all counted: 2¹⁶ of them.
const LARGEST_ENUMERATED: usize = 4;

/// What is known exactly, per site.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Exact {
    /// log Z. Absent only for a large, cold, frustrated lattice, where rounding swamps the formula.
    pub log_z: Option<f64>,
    /// E\[U\], known whenever log Z is.
    pub energy: Option<f64>,
    /// E|Σ x|, which has no closed form on a finite lattice: known up to 4×4.
    pub magnetisation: Option<f64>,
}

impl Ising {
    /// The exact answers on this very lattice.
    pub fn exact(self) -> Exact {
        if self.size <= LARGEST_ENUMERATED { enumerate(self) } else { kaufman(self) }
    }

    /// The magnetisation of the *infinite* lattice, measured against the favoured pattern (Onsager and Yang).
    pub fn limiting_order(self) -> f64 {
        let strength = self.strength();
        if strength > CRITICAL { pow((1.0 - powi(math::sinh(2.0 * strength), -4)).max(0.0), 0.125) } else { 0.0 }
    }

    /// The distance over which spins of the infinite lattice fluctuate together.
    pub fn correlation_length(self) -> f64 {
        let gap = gap(self.strength());
        if gap > 0.0 { 0.5 / gap } else { 1.0 / gap.abs() }
    }
}

/// Kaufman's γ₀, which changes sign at the critical point.
fn gap(strength: f64) -> f64 {
    2.0 * strength + ln(tanh(strength))
}

/// Sums over every state.
pub(super) fn enumerate(model: Ising) -> Exact {
    let sites = model.sites() as f64;
    let states = census(model.size);
    let energy = |bonds: i32| model.coupling * f64::from(bonds);
    let lowest = states.keys().map(|&(bonds, _)| energy(bonds)).fold(f64::INFINITY, f64::min);
    let (mut z, mut total_energy, mut total_magnetisation) = (0.0, 0.0, 0.0);
    for (&(bonds, spins), &count) in &states {
        let weight = count * exp(-model.beta * (energy(bonds) - lowest));
        z += weight;
        total_energy += weight * energy(bonds);
        total_magnetisation += weight * f64::from(spins);
    }
    Exact {
        log_z: Some((ln(z) - model.beta * lowest) / sites),
        energy: Some(total_energy / z / sites),
        magnetisation: Some(total_magnetisation / z / sites),
    }
}

/// The number of states with each Σ x x′ and |Σ x|.
pub(super) fn census(size: usize) -> BTreeMap<(i32, i32), f64> {
    let sites = size * size;
    let first_column: u32 = (0..size).map(|row| 1 << (row * size)).sum();
    let mut counts = vec![0u32; (2 * sites + 1) * (sites + 1)];
    for state in 0..1u32 << sites {
        let right = (state & !first_column) >> 1 | (state & first_column) << (size - 1);
        let above = state >> size | (state & ((1 << size) - 1)) << (sites - size);
        let unlike = (state ^ right).count_ones() + (state ^ above).count_ones();
        counts[unlike as usize * (sites + 1) + state.count_ones() as usize] += 1;
    }
    let mut census = BTreeMap::new();
    for (index, &count) in counts.iter().enumerate().filter(|&(_, &count)| count > 0) {
        let (unlike, up, sites) = ((index / (sites + 1)) as i32, (index % (sites + 1)) as i32, sites as i32);
        *census.entry((2 * (sites - unlike), (2 * up - sites).abs())).or_default() += f64::from(count);
    }
    census
}

/// Kaufman (1949): with K = β|J| on an m × m torus,
/// Z = ½ (2 sinh 2K)^(m²/2) (Π 2cosh + Π 2sinh over odd k, plus the same over even k) of mγₖ/2.
///
/// Turning over one colour of the checkerboard makes an even antiferromagnet a ferromagnet. On an
/// odd torus that leaves a line of reversed bonds each way round, which changes two of the signs.
pub(super) fn kaufman(model: Ising) -> Exact {
    let (k, sites) = (model.strength(), model.sites() as f64);
    // Here the formula is ∞ × 0, and the spins are independent to seven places.
    if k < 1e-8 {
        return Exact { log_z: Some(LN_2), energy: Some(0.0), magnetisation: None };
    }
    let (mut odd, mut even) = (Products::EMPTY, Products::EMPTY);
    // The two halves' log scales are huge and nearly equal, so their difference is summed apart.
    let (mut scale, mut excess) = (0.0, 0.0);
    for mode in 0..model.size {
        let odd_scale = odd.include(half_angle(model, 2 * mode + 1));
        excess += even.include(half_angle(model, 2 * mode)) - odd_scale;
        scale += odd_scale;
    }
    let twist = if model.is_frustrated() { -1.0 } else { 1.0 };
    let terms = [(twist, odd.cosh), (1.0, odd.sinh), (exp(excess), even.cosh), (twist * exp(excess), even.sinh)];
    let [sum, slope] = [0, 1].map(|order| terms.iter().map(|(weight, term)| weight * term[order]).sum::<f64>());
    let magnitude: f64 = terms.iter().map(|(weight, term)| (weight * term[0]).abs()).sum();
    let trusted = sum > 1e-9 * pow(model.size as f64, 1.5) * magnitude;
    Exact {
        log_z: trusted.then(|| 0.5 * ln(2.0 * math::sinh(2.0 * k)) + (scale + ln(0.5 * sum)) / sites),
        energy: trusted.then(|| -model.coupling.abs() * (tanh(2.0 * k).recip() + slope / sum / sites)),
        magnetisation: None,
    }
}

/// A value and its derivative in K.
type WithSlope = [f64; 2];

/// mγ/2 for one mode, where cosh γ = cosh 2K coth 2K − cos(π mode / m).
fn half_angle(model: Ising, mode: usize) -> WithSlope {
    let (k, size) = (model.strength(), model.size as f64);
    let (sinh, cosh) = (math::sinh(2.0 * k), math::cosh(2.0 * k));
    let gamma = if mode == 0 {
        [gap(k), 2.0 + 2.0 / sinh]
    } else {
        let gamma = acosh(cosh * cosh / sinh - cos(PI * mode as f64 / size));
        [gamma, 2.0 * cosh * (1.0 - powi(sinh, -2)) / math::sinh(gamma)]
    };
    gamma.map(|value| 0.5 * size * value)
}

/// Π 2cosh a and Π 2sinh a, with each factor and its derivative divided by e^|a|.
struct Products {
    cosh: WithSlope,
    sinh: WithSlope,
}

impl Products {
    const EMPTY: Self = Self { cosh: [1.0, 0.0], sinh: [1.0, 0.0] };

    /// Multiplies in one more factor, and returns the log of what it was divided by.
    fn include(&mut self, [angle, slope]: WithSlope) -> f64 {
        let small = exp(-2.0 * angle.abs());
        let (cosh, sinh) = (1.0 + small, (1.0 - small).copysign(angle));
        let times = |[a, da]: WithSlope, [b, db]: WithSlope| [a * b, da * b + a * db];
        self.cosh = times(self.cosh, [cosh, slope * sinh]);
        self.sinh = times(self.sinh, [sinh, slope * cosh]);
        angle.abs()
    }
}
