//! Energy and magnetisation against β: what has been measured, over what is exact.

use super::lane::{Lane, Quantity};
use crate::{
    model::ising::{Ising, Pattern},
    scene::prelude::*,
};

/// The exact curves of one lattice.
pub struct Curves {
    pub betas: Interval,
    /// For each quantity; broken where it is unknown.
    exact: [Vec<Xy>; 2],
}

impl Curves {
    pub fn new(model: Ising) -> Self {
        let critical = model.critical_beta();
        let betas = Interval::new(0.0, (1.82 * critical).max(model.beta));
        // The points crowd around the critical point, where the curves are steep.
        let crowded =
            |end: f64| Interval::new(0.0, 1.0).points(21).map(move |at| critical + at * at * (end - critical));
        let mut points: Vec<f64> = crowded(0.0).chain(crowded(betas.upper)).collect();
        points.sort_by(f64::total_cmp);
        let point = |beta| {
            let model = Ising { beta, ..model };
            let exact = model.exact();
            let limit = if model.pattern() == Pattern::Uniform { model.limiting_order() } else { 0.0 };
            ([beta, exact.energy.unwrap_or(f64::NAN)], [beta, exact.magnetisation.unwrap_or(limit)])
        };
        let (energy, magnetisation) = points.into_iter().map(point).unzip();
        Self { betas, exact: [energy, magnetisation] }
    }

    /// One quantity against β, with all that a lane has measured.
    pub fn plot<'a>(&self, lane: &Lane, quantity: Quantity, tone: Tone) -> Plot<'a> {
        let model = lane.chain.model();
        let measured = lane.scan.as_ref().map_or_else(|| lane.visited.clone(), |scan| scan.means());
        let measured: Vec<Xy> = measured.iter().map(|(beta, means)| [*beta, quantity.of(means)]).collect();
        let now = [model.beta, quantity.of(&lane.means().unwrap_or_else(|| lane.chain.measure()))];
        let (range, title) = match (quantity, lane.exact.magnetisation) {
            (Quantity::Energy, _) => (Interval::new(-2.0 * model.coupling.abs(), 0.0), ["E[U] a site", "exact"]),
            (_, Some(_)) => (Interval::new(0.0, 1.0), ["E|M| a site", "exact"]),
            (_, None) => (Interval::new(0.0, 1.0), ["E|M| a site", "infinite lattice"]),
        };
        let mut legend = title[0].muted() + format!("  ─ {}", title[1]).tone(Tone::Truth);
        let area = lane.scan.as_ref().filter(|_| quantity == Quantity::Energy).map(|_| {
            let within = measured.iter().filter(|[beta, _]| *beta <= model.beta);
            let band = within.map(|&[beta, energy]| (beta, Interval::new(energy.min(0.0), 0.0)));
            Layer::Band(band.collect(), tone, Fill::Wash)
        });
        let brief = legend.clone();
        if area.is_some() {
            legend = legend + "  area = log Z − log 2".tone(tone);
        }
        let free_side = if quantity == Quantity::Energy { Anchor::Start } else { Anchor::End };
        let top = range.padded(0.04).at(0.97);
        Plot::new(Axis::new("β", self.betas.padded(0.01)), Axis::new("", range.padded(0.04)))
            .titled(legend.or(brief).or(title[0].muted()))
            .with_all(area)
            .with(Layer::Upright(model.critical_beta(), Tone::Faint))
            .with(Layer::Path(self.exact[quantity as usize].clone(), Tone::Truth, Stroke::Solid))
            .with_all(measured.iter().map(|&at| Layer::Marker(at, Glyph::Ring, tone)))
            .with(Layer::Marker(now, Glyph::Disc, Tone::Ink))
            .with(Layer::Label([model.critical_beta(), top], "critical".into(), Tone::Muted, free_side))
    }
}
