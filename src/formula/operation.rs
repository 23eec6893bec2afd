//! The elementary operations: each one's value and derivative.

use std::f64::consts::FRAC_2_SQRT_PI;

use crate::math::{
    acos, asin, atan, atan2, cos, cosh, digamma, erf, exp, gamma, ln, ln_gamma, pow, powi, sin, sinh, tan, tanh,
};

/// A function of one number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Unary {
    Abs,
    Sign,
    Floor,
    Ceil,
    Sqrt,
    Exp,
    Ln,
    Sin,
    Cos,
    Tan,
    Asin,
    Acos,
    Atan,
    Sinh,
    Cosh,
    Tanh,
    Erf,
    Gamma,
    LnGamma,
}

impl Unary {
    #[inline(always)]
    pub fn apply(self, a: f64) -> f64 {
        match self {
            Self::Abs => a.abs(),
            Self::Sign if a == 0.0 => 0.0,
            Self::Sign => a.signum(),
            Self::Floor => a.floor(),
            Self::Ceil => a.ceil(),
            Self::Sqrt => a.sqrt(),
            Self::Exp => exp(a),
            Self::Ln => ln(a),
            Self::Sin => sin(a),
            Self::Cos => cos(a),
            Self::Tan => tan(a),
            Self::Asin => asin(a),
            Self::Acos => acos(a),
            Self::Atan => atan(a),
            Self::Sinh => sinh(a),
            Self::Cosh => cosh(a),
            Self::Tanh => tanh(a),
            Self::Erf => erf(a),
            Self::Gamma => gamma(a),
            Self::LnGamma => ln_gamma(a),
        }
    }

    /// The derivative at `a`, where the function is `value`.
    pub fn slope(self, a: f64, value: f64) -> f64 {
        match self {
            Self::Abs => Self::Sign.apply(a),
            Self::Sign | Self::Floor | Self::Ceil => 0.0,
            Self::Sqrt => 0.5 / value,
            Self::Exp => value,
            Self::Ln => a.recip(),
            Self::Sin => cos(a),
            Self::Cos => -sin(a),
            Self::Tan => 1.0 + value * value,
            Self::Asin => (1.0 - a * a).sqrt().recip(),
            Self::Acos => -(1.0 - a * a).sqrt().recip(),
            Self::Atan => (1.0 + a * a).recip(),
            Self::Sinh => cosh(a),
            Self::Cosh => sinh(a),
            Self::Tanh => 1.0 - value * value,
            Self::Erf => FRAC_2_SQRT_PI * exp(-a * a),
            Self::Gamma => value * digamma(a),
            Self::LnGamma => digamma(a),
        }
    }
}

/// A function of two numbers.
///
/// A condition is held as a *margin*: a number that is positive where the condition holds, and
/// elsewhere says by how much it fails. That lets a search walk towards a small, distant support.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Binary {
    Add,
    Multiply,
    Divide,
    Power,
    Min,
    Max,
    Atan2,
    /// ln(eᵃ + eᵇ).
    LogSum,
    /// The margin of a > b.
    Above,
    /// The margin of a ≥ b.
    AtLeast,
    /// b where the margin a is positive, and otherwise 0, even if b is undefined.
    Gate,
    /// The same in logarithms: b, or else −∞.
    LogGate,
    /// As `LogGate`, but with a steep slope towards the support in place of −∞.
    Ramp,
}

/// The log densities on a [`Binary::Ramp`] are all below this.
pub(crate) const OUTSIDE: f64 = -1e100;

impl Binary {
    #[inline(always)]
    pub fn apply(self, a: f64, b: f64) -> f64 {
        match self {
            Self::Add => a + b,
            Self::Multiply => a * b,
            Self::Divide => a / b,
            Self::Power if b == f64::from(b as i8) => powi(a, b as i32),
            Self::Power => pow(a, b),
            Self::Min | Self::Max | Self::LogSum if a.is_nan() || b.is_nan() => f64::NAN,
            Self::Min => a.min(b),
            Self::Max => a.max(b),
            Self::Atan2 => atan2(a, b),
            Self::LogSum => a.max(b) + if (a - b).abs() < 40.0 { ln(1.0 + exp(-(a - b).abs())) } else { 0.0 },
            Self::AtLeast if a == b => f64::MIN_POSITIVE,
            Self::Above | Self::AtLeast => (a - b).max(f64::NEG_INFINITY),
            Self::Gate | Self::LogGate | Self::Ramp if a > 0.0 => b,
            Self::Gate => 0.0,
            Self::LogGate => f64::NEG_INFINITY,
            Self::Ramp => OUTSIDE * (2.0 - 1e30 * a),
        }
    }

    /// The partial derivatives at (`a`, `b`), where the function is `value`.
    pub fn slopes(self, a: f64, b: f64, value: f64) -> [f64; 2] {
        match self {
            Self::Add => [1.0, 1.0],
            Self::Multiply => [b, a],
            Self::Divide => [b.recip(), -value / b],
            Self::Power => [b * self.apply(a, b - 1.0), if value == 0.0 { 0.0 } else { value * ln(a) }],
            Self::Min | Self::Max => [f64::from(value == a), f64::from(value != a)],
            Self::Atan2 => [b, -a].map(|part| part / (a * a + b * b)),
            Self::LogSum => [a, b].map(|part| exp(part - value)),
            Self::Above | Self::AtLeast => [1.0, -1.0],
            Self::Gate | Self::LogGate | Self::Ramp => [0.0, f64::from(a > 0.0)],
        }
    }
}
