//! The finest midpoint grid that the evaluations so far can pay for.

use crate::{
    math::{pow, powi, square},
    model::integral::{Integral, TRUTH},
    scene::prelude::*,
};

/// A grid shares no points with the one before, so each is summed afresh. Past this side only
/// multiples of it are, and none past the finest, so that a frame's cost stays bounded.
const EVERY_SIDE_UP_TO: u64 = 100_000;
const FINEST: u64 = 1_000_000;

#[derive(Clone)]
pub struct Grid {
    integral: Integral,
    /// Points along each axis; none before the first evaluation.
    pub side: u64,
    value: f64,
    /// The evaluations and the error of some of the coarser grids, and the side to record next.
    pub errors: Vec<Xy>,
    next: u64,
    /// The error is about this, divided by the side to the power of the rule's order.
    constant: f64,
}

impl Grid {
    pub fn new(integral: Integral) -> Self {
        let scaled = |side: usize| (integral.grid(side) - TRUTH) * pow(side as f64, integral.grid_order());
        let constant = ((100..120).map(|side| square(scaled(side))).sum::<f64>() / 20.0).sqrt();
        Self { integral, side: 0, value: f64::NAN, errors: Vec::new(), next: 1, constant }
    }

    pub fn spend(&mut self, budget: u64) {
        let side = self.integral.side_within(budget).min(FINEST);
        let side = if side > EVERY_SIDE_UP_TO { side - side % EVERY_SIDE_UP_TO } else { side };
        if side != self.side {
            (self.side, self.value) = (side, self.integral.grid(side as usize));
        }
        while self.next <= side.min(EVERY_SIDE_UP_TO) {
            self.errors.push([self.points(self.next), (self.integral.grid(self.next as usize) - TRUTH).abs()]);
            self.next += 1 + self.next / 2;
        }
    }

    fn points(&self, side: u64) -> f64 {
        powi(side as f64, self.integral.dimension() as i32)
    }

    pub fn evaluations(&self) -> u64 {
        self.side.pow(self.integral.dimension() as u32)
    }

    pub fn error(&self) -> f64 {
        (self.value - TRUTH).abs()
    }

    /// The error that theory expects of a fine grid with so many points.
    pub fn expected_error(&self, evaluations: f64) -> f64 {
        self.constant * pow(evaluations, -self.integral.grid_order() / self.integral.dimension() as f64)
    }

    pub fn estimate(&self) -> Estimate {
        if self.side == 0 { Estimate::missing(Doubt::NoDraws) } else { Estimate::point(self.value) }.beside(Some(TRUTH))
    }

    pub fn estimate_line(&self) -> Line {
        if self.side == 0 {
            return "I no points yet".muted().into();
        }
        let value = "I ".muted() + number::to_error(self.value, self.error().min(0.01)).bold();
        (value.clone() + "  no error bar".tone(Tone::Muted)).or(value)
    }

    /// How fine the grid is.
    pub fn gist(&self) -> Line {
        let side = number::count(self.side);
        match self.integral.dimension() {
            1 => number::counted(self.side as usize, "strip").into(),
            dimension => format!("{side} along each of {dimension} axes").or(format!("{side} an axis")),
        }
    }

    /// The grid's size, and what the next one would cost.
    pub fn budget_line(&self) -> Line {
        let dimension = self.integral.dimension();
        let power = |side: u64| format!("{side}{}", number::superscript(dimension as i64));
        let used = number::count(self.evaluations()).bold()
            + if self.evaluations() == 1 { " midpoint" } else { " midpoints" }.muted();
        if dimension == 1 || self.side == 0 {
            return used.into();
        }
        let next = self.points(self.side + 1);
        let next = if next < 1e7 { number::count(next as u64) } else { number::significant(next, 2) };
        let used = format!("{} = ", power(self.side)).muted() + used;
        (used.clone() + format!("; the next grid takes {next}").muted())
            .or(used.clone() + format!("; next {next}").muted())
            .or(used)
    }
}
