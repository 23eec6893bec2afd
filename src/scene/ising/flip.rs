//! One visit of the latest sweep, acted out with its ΔU.

use super::lane::Lane;
use crate::{
    math::exp,
    model::ising::{Ising, Lattice, Outcome, Sampler, Site, Visit},
    scene::prelude::*,
};

/// The phase at which the verdict falls.
const JUDGED: f64 = 0.6;

pub struct Flip {
    /// The lattice at this moment of the sweep.
    pub lattice: Lattice,
    visit: Visit,
    judged: bool,
    sampler: Sampler,
}

impl Flip {
    /// Replays the latest sweep, to catch a visit that lies elsewhere each time.
    pub fn replay(lane: &Lane, camera: Camera) -> Option<Self> {
        let mut chain = lane.earlier.clone().filter(|_| camera.is_slow())?;
        let mut visits = Vec::new();
        chain.sweep_watched(|before, visit| visits.push((before.clone(), visit)));
        let proposals: Vec<usize> = (0..visits.len()).filter(|&at| visits[at].1.outcome != Outcome::Rested).collect();
        let place = (lane.monitor.steps() as f64 * 0.618_034).fract();
        let at = *proposals.get((place * proposals.len() as f64) as usize)?;
        let judged = camera.phase() >= JUDGED;
        let lattice = visits.get(at + usize::from(judged)).map_or(chain.lattice(), |(lattice, _)| lattice).clone();
        Some(Self { lattice, visit: visits[at].1, judged, sampler: chain.sampler() })
    }

    fn tone(&self) -> Tone {
        match (self.judged, self.visit.outcome) {
            (false, _) => Tone::Ink,
            (true, Outcome::Flipped) => Tone::Accept,
            (true, _) => Tone::Reject,
        }
    }

    /// The chance of a flip at each possible ΔU. This visit's bar is picked out, and u falls under it or over.
    pub fn chances<'a>(&self, model: Ising, tone: Tone) -> Plot<'a> {
        let unit = 4.0 * model.coupling.abs();
        let places = [-2.0, -1.0, 0.0, 1.0, 2.0];
        let bars = places.map(|place| {
            let odds = exp(-model.beta * place * unit);
            let chance = if self.sampler == Sampler::Gibbs { (1.0 + odds.recip()).recip() } else { odds.min(1.0) };
            let is_this = (place * unit - self.visit.energy_change).abs() < 0.5 * unit;
            let bar = Window { x: Interval::around(place, 0.36), y: Interval::new(0.0, chance) };
            let tone = if is_this { tone } else { Tone::Muted };
            let meaning =
                if is_this { "the chance of this flip" } else { "the chance of a flip among other neighbours" };
            Layer::Boxes(vec![bar], tone, Fill::Soft).means(meaning)
        });
        let changes = Ticks::Named(places.map(|place| (place, number::plain(place * unit))).into());
        let ends = Ticks::Named(vec![(0.0, "0".into()), (1.0, "1".into())]);
        let (u, verdict) = (self.visit.uniform, self.tone());
        let drawn = [
            Layer::Level(u, verdict).means("u: the spin flips if its bar is higher"),
            Layer::Label([2.6, u], "u".into(), verdict, Anchor::End).into(),
        ];
        Plot::new(
            Axis::new("ΔU", Interval::around(0.0, 2.6)).ticks(changes),
            Axis::new("α", Interval::new(0.0, 1.0)).ticks(ends),
        )
        .titled("the chance of a flip".muted())
        .with_all(bars)
        .with_all(drawn.into_iter().filter(|_| self.judged))
    }

    /// A frame around the spin, and its sign among its neighbours'.
    pub fn layers<'a>(&self) -> Vec<Mark<'a>> {
        let tone = self.tone();
        let at = |[x, y]: Site, [right, up]: [f64; 2]| [x as f64 + right, y as f64 + up];
        let corners = [[0.0, 0.0], [0.99, 0.0], [0.99, 0.99], [0.0, 0.99], [0.0, 0.0]];
        let frame = Layer::Path(corners.map(|corner| at(self.visit.site, corner)).into(), tone, Stroke::Solid);
        let sign = |site: Site, tone| {
            let sign = if self.lattice.is_up(site) { "+" } else { "−" };
            Layer::Label(at(site, [0.5; 2]), sign.to_owned(), tone, Anchor::Middle).into()
        };
        let around = self.lattice.neighbours(self.visit.site).map(|site| sign(site, Tone::Ink));
        [frame.means("the spin that may flip")].into_iter().chain(around).chain([sign(self.visit.site, tone)]).collect()
    }

    pub fn arithmetic(&self) -> Vec<Line> {
        let Visit { site, energy_change, chance, uniform, outcome } = self.visit;
        let was_up = self.lattice.is_up(site) != (self.judged && outcome == Outcome::Flipped);
        let alike =
            self.lattice.neighbours(site).into_iter().filter(|&other| self.lattice.is_up(other) == was_up).count();
        let sign = if energy_change > 0.0 { "+" } else { "" };
        let change = "ΔU = ".muted() + format!("{sign}{}", number::plain(energy_change)).bold();
        let rule = if self.sampler == Sampler::Gibbs { "1/(1 + exp(βΔU))" } else { "min(1, exp(−βΔU))" };
        let chance = if chance == 1.0 { "1".bold() } else { number::significant(chance, 3).bold() };
        let u = "u = ".muted() + number::significant(uniform, 3).bold();
        let verdict: Phrase = match (self.judged, outcome) {
            (false, _) => "u = ?".muted(),
            (true, Outcome::Flipped) => u + " < α  ".muted() + "✓ flip".tone(Tone::Accept).bold(),
            // Gibbs proposes nothing, so it rejects nothing.
            (true, _) if self.sampler == Sampler::Gibbs => u + " > α  ".muted() + "stay".bold(),
            (true, _) => u + " > α  ".muted() + "✗ stay".tone(Tone::Reject).bold(),
        };
        vec![
            (format!("{alike} of 4 neighbours agree: ").muted() + change.clone())
                .or(format!("{alike} of 4 agree: ").muted() + change.clone())
                .or(change),
            (format!("α = {rule} = ").muted() + chance.clone()).or("α = ".muted() + chance),
            verdict.into(),
        ]
    }
}
