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
    pub fn plot<'a>(&self, lane: &Lane, quantity: Quantity) -> Plot<'a> {
        let (model, tone) = (lane.chain.model(), lane.monitor.tone);
        let measured = lane.scan.as_ref().map_or_else(|| lane.visited.clone(), |scan| scan.means());
        let measured: Vec<Xy> = measured.iter().map(|(beta, means)| [*beta, quantity.of(means)]).collect();
        let now = [model.beta, quantity.of(&lane.means().unwrap_or_else(|| lane.chain.measure()))];
        let (range, exact) = match (quantity, lane.exact.magnetisation) {
            (Quantity::Energy, _) => (Interval::new(-2.0 * model.coupling.abs(), 0.0), "exact"),
            (_, Some(_)) => (Interval::new(0.0, 1.0), "exact"),
            (_, None) => (Interval::new(0.0, 1.0), "infinite lattice"),
        };
        let area = lane.scan.iter().filter(|_| quantity == Quantity::Energy).flat_map(|_| {
            let within = measured.iter().filter(|[beta, _]| *beta <= model.beta);
            let band = within.map(|&[beta, energy]| (beta, Interval::new(energy.min(0.0), 0.0)));
            let name = Layer::Label([model.beta, range.at(0.8)], "log Z − log 2".into(), Tone::Ink, Anchor::End);
            [
                Layer::Band(band.collect(), tone, Fill::Soft).means("this area is log Z − log 2, for each site"),
                name.into(),
            ]
        });
        // The names stand where the curve is not.
        let (edge, name, anchor) = match quantity {
            Quantity::Energy => (range.lower, [self.betas.upper, range.at(0.2)], Anchor::End),
            Quantity::Magnetisation => (range.upper, [0.0, 0.15], Anchor::Start),
        };
        let ring = |&at| Layer::Marker(at, Glyph::Ring, tone).means("the mean measured at another β");
        Plot::new(Axis::new("β", self.betas.padded(0.01)), Axis::new(quantity.name(), range.padded(0.04)))
            .with_all(area)
            .with(Layer::Upright(model.critical_beta(), Tone::Faint).means("the critical point"))
            .with(
                Layer::Path(self.exact[quantity as usize].clone(), Tone::Truth, Stroke::Solid)
                    .means("the mean by theory"),
            )
            .with_all(measured.iter().map(ring))
            .with(Layer::Marker(now, Glyph::Disc, Tone::Ink).means("the mean measured at this β"))
            .with(Layer::Label([model.critical_beta(), edge], "critical".into(), Tone::Muted, Anchor::End))
            .with(Layer::Label(name, exact.into(), Tone::Truth, anchor))
    }
}
