//! The lattice, its traces and the words around them.

use std::borrow::Cow;

use super::{
    Spins,
    flip::Flip,
    lane::{Lane, Quantity},
};
use crate::{
    math::{exp2, log2},
    model::ising::{CRITICAL, Chain, Ising, Lattice, Pattern, Sampler},
    scene::prelude::*,
};

#[derive(Clone, Copy)]
pub enum Sight {
    Lattice,
    Traces,
    Curves,
}

/// The shades of down and up spins. Even the first shows where the lattice is, and on a watched
/// lattice even the second leaves signs legible.
const SHADES: Interval = Interval::new(0.06, 1.0);
const WATCHED_SHADES: Interval = Interval::new(0.06, 0.55);

pub fn draw(scene: &Spins, sight: Sight, camera: Camera) -> Panel<'_> {
    let lanes = camera.lanes(scene.lanes.len(), |index| {
        let view = LaneView { scene, lane: &scene.lanes[index], tone: Tone::Lane(index), sight, camera };
        (view.lane.monitor.name.clone(), headline(view.lane), view.body())
    });
    let footer = Panel::Ends(temperature(&scene.lanes[0]), legend(scene.model(), sight, camera));
    Panel::rows([lanes.slot().priority(Priority::Essential), footer.slot().priority(Priority::High)])
}

struct LaneView<'a> {
    scene: &'a Spins,
    lane: &'a Lane,
    tone: Tone,
    sight: Sight,
    camera: Camera,
}

impl<'a> LaneView<'a> {
    fn is_alone(&self) -> bool {
        self.camera.solo || self.scene.lanes.len() == 1
    }

    fn body(&self) -> Panel<'a> {
        let alone = self.is_alone();
        let curve = |quantity| self.scene.curves.plot(self.lane, quantity, self.tone).slot().at_least(6).weight(5);
        let trace = |quantity| self.trace(quantity).slot().at_least(5).weight(5);
        let flip = Flip::replay(self.lane, self.camera);
        let plots = match self.sight {
            Sight::Lattice if self.lane.scan.is_some() => vec![
                self.rungs(if alone { 5 } else { 3 }).slot().at_least(5).weight(3).priority(Priority::Low),
                curve(Quantity::Energy).priority(Priority::High),
            ],
            Sight::Lattice if alone => {
                // While one flip is acted out, its arithmetic has the place of the whole run's plots.
                let side = match &flip {
                    Some(flip) => Panel::rows([
                        flip.chances(self.scene.model(), self.tone).slot().at_least(5).weight(5),
                        Panel::Lines(flip.arithmetic()).slot().priority(Priority::Essential),
                        Slot::gap(),
                        trace(Quantity::Energy).at_least(10).priority(Priority::Spare),
                    ]),
                    None => self.with_words(
                        vec![curve(Quantity::Energy).priority(Priority::Low), trace(Quantity::Energy)],
                        None,
                    ),
                };
                let beside = [self.spins(flip.as_ref()).slot().priority(Priority::Essential), side.slot()];
                let above = self.spins(flip.as_ref()).slot().priority(Priority::Essential);
                return Panel::columns(beside).or_below(64, 0, self.with_words(vec![above], flip.as_ref()));
            }
            Sight::Lattice => vec![
                self.spins(flip.as_ref()).slot().at_least(10).weight(14).priority(Priority::High),
                trace(Quantity::Energy).priority(Priority::Low),
            ],
            Sight::Traces => vec![
                trace(Quantity::Energy),
                trace(Quantity::Magnetisation),
                self.running_mean().slot().at_least(5).weight(5).priority(Priority::Low),
            ],
            Sight::Curves if alone => {
                vec![
                    Panel::columns(Quantity::ALL.map(curve).map(|slot| slot.at_least(24))).slot().at_least(6).weight(1),
                ]
            }
            Sight::Curves => Quantity::ALL.map(curve).into(),
        };
        self.with_words(plots, flip.as_ref())
    }

    /// Plots over the latest flip's arithmetic, the estimates, and any reason to doubt them.
    fn with_words(&self, mut slots: Vec<Slot<'a>>, flip: Option<&Flip>) -> Panel<'a> {
        let is_acted = self.camera.is_slow() && self.scene.lanes.iter().any(|lane| lane.earlier.is_some());
        let arithmetic = flip.map_or_else(|| vec![Line::default(); 3], Flip::arithmetic);
        slots.extend(is_acted.then(|| Panel::Lines(arithmetic).slot().priority(Priority::High)));
        let findings = self.lane.findings();
        let [energy, magnetisation] = &findings.estimates;
        let named =
            findings.log_z.iter().map(|log_z| ("log Z", log_z)).chain([("E[U]", energy), ("E|M|", magnetisation)]);
        let ranks = [Priority::Essential, Priority::Normal, Priority::Normal];
        let rows = named.zip(ranks).map(|((name, estimate), rank)| (readout::estimate(name, estimate), rank));
        let rows = rows.chain([(self.remark(), Priority::Normal)]);
        slots.extend(rows.map(|(line, rank)| Panel::line(line).slot().priority(rank)));
        Panel::rows(slots)
    }

    fn remark(&self) -> Line {
        let Lane { monitor, chain, .. } = self.lane;
        let warning = |wordings: &[&str]| wordings.iter().map(|words| format!("⚠ {words}").tone(Tone::Warn)).collect();
        match &self.lane.findings().trouble {
            _ if monitor.steps() < monitor.burn_in() => {
                format!("burn-in: {} of {}", number::count(monitor.steps()), number::count(monitor.burn_in()))
                    .muted()
                    .into()
            }
            Some(trouble @ Doubt::CriticalSlowing(sweeps)) => {
                let brief = format!("critical: needs some {} sweeps", number::compact(*sweeps));
                warning(&[&trouble.to_string(), &brief, "critical slowing down"])
            }
            Some(trouble @ Doubt::SlowWall(_)) => warning(&[&trouble.to_string(), "frustrated, and slow"]),
            Some(trouble) => warning(&[&trouble.to_string(), "still in domains"]),
            None if self
                .lane
                .findings()
                .log_z
                .as_ref()
                .is_some_and(|log_z| matches!(log_z.doubt, Some(Doubt::CriticalSlowing(_)))) =>
            {
                warning(&["the rungs at the critical point need more sweeps", "critical rungs are slow"])
            }
            None if chain.sampler() == Sampler::Wolff => {
                format!("{} a sweep", number::counted(chain.clusters_per_sweep(), "cluster")).muted().into()
            }
            None if chain.sampler() == Sampler::Metropolis => readout::acceptance(self.lane.acceptance()),
            None => Line::default(),
        }
    }

    /// The lane's own lattice, at the moment of a flip if one is being acted out.
    fn spins(&self, flip: Option<&Flip>) -> Plot<'a> {
        let lattice = flip.map_or(Cow::Borrowed(self.lane.chain.lattice()), |flip| Cow::Owned(flip.lattice.clone()));
        self.lattice(lattice).with_all(flip.into_iter().flat_map(Flip::layers))
    }

    fn lattice(&self, lattice: Cow<'a, Lattice>) -> Plot<'a> {
        let model = self.scene.model();
        let (whole, pattern) = (Interval::new(0.0, model.size as f64), shown_against(model, self.camera));
        let shades = if model.size <= Chain::LARGEST_WATCHED { WATCHED_SHADES } else { SHADES };
        let [down, up] = [shades.lower as f32, shades.upper as f32];
        let field = Field::new(move |raster| {
            let mut values = lattice.block_means(raster, pattern);
            let across: Vec<bool> = raster.window.x.centres(raster.columns).map(|x| whole.contains(x)).collect();
            for (row, y) in values.chunks_mut(raster.columns.max(1)).zip(raster.window.y.centres(raster.rows)) {
                for (value, &inside) in row.iter_mut().zip(&across) {
                    *value = if inside && whole.contains(y) { down + (up - down) * 0.5 * (*value + 1.0) } else { 0.0 };
                }
            }
            values
        });
        let side = Interval::around(whole.centre(), 0.5 * spins_in_sight(model, self.camera));
        Plot { map: true, ..Plot::new(Axis::hidden(side), Axis::hidden(side)) }.with(Layer::Shade(field, self.tone))
    }

    /// Some of a scan's lattices, from hot to cold.
    fn rungs(&self, count: usize) -> Panel<'a> {
        let chains = self.lane.scan.as_ref().map_or(&[][..], |scan| &scan.chains);
        let strengths: &[f64] = if count > 3 { &[0.1, 0.3, 0.4, CRITICAL, 0.6] } else { &[0.2, CRITICAL, 0.6] };
        let nearest = |strength: &f64| {
            let distance = |chain: &&Chain| (chain.model().strength() - strength).abs();
            chains.iter().min_by(|a, b| distance(a).total_cmp(&distance(b)))
        };
        Panel::columns(strengths.iter().filter_map(nearest).map(|chain| {
            let beta = number::fixed_or_small(chain.model().beta, 2);
            let title = format!("β = {beta}").muted().or(beta.muted());
            self.lattice(Cow::Borrowed(chain.lattice())).titled(title).slot().at_least(6)
        }))
    }

    fn time_axis(&self) -> Axis {
        plots::time_axis(if self.is_alone() { "sweep" } else { "" }, self.lane.monitor.steps())
    }

    fn trace(&self, quantity: Quantity) -> Plot<'a> {
        let exact = quantity.exact(&self.lane.exact);
        let name = format!("{} a site", quantity.symbol()).muted();
        let level = exact.map(|exact| format!("  ┄ exact mean {}", number::fixed_or_small(exact, 4)).tone(Tone::Truth));
        let brief = exact.map(|exact| format!("  exact {}", number::fixed_or_small(exact, 4)).tone(Tone::Truth));
        let title = [level, brief, None].into_iter().map(|level| name.clone() + level.unwrap_or_default());
        let (x, y) = (self.time_axis(), Axis::new("", self.trace_range(quantity)));
        Plot { x, y, ..plots::trace(&self.lane.monitor, quantity as usize, Span::Whole) }
            .titled(title.collect::<Line>())
    }

    /// A range for all lanes that leaves out the start's great plunge, and changes seldom.
    fn trace_range(&self, quantity: Quantity) -> Interval {
        let scale = self.scene.model().coupling.abs();
        let all =
            if quantity == Quantity::Energy { Interval::around(0.0, 2.0 * scale) } else { Interval::new(0.0, 1.0) };
        let recent = self.scene.lanes.iter().flat_map(|lane| {
            let band = lane.monitor.lead().traces[quantity as usize].band();
            band.into_iter().filter(|(sweep, _)| *sweep > lane.monitor.steps() as f64 / 4.0)
        });
        let values =
            recent.flat_map(|(_, extent)| [extent.lower, extent.upper]).chain(quantity.exact(&self.lane.exact));
        let Some(seen) = Interval::spanning(values).filter(|seen| seen.width() > 0.0) else { return all };
        let notch = exp2(log2(seen.width() / 4.0).ceil());
        let outwards =
            Interval::new((seen.lower / notch - 0.3).floor() * notch, (seen.upper / notch + 0.3).ceil() * notch);
        Interval::new(outwards.lower.max(all.lower), outwards.upper.min(all.upper)).padded(0.02)
    }

    /// The estimate closing on the truth: log Z in a scan, and otherwise the energy.
    fn running_mean(&self) -> Plot<'a> {
        let estimate = |lane: &'a Lane| lane.findings().log_z.as_ref().unwrap_or(&lane.findings().estimates[0]);
        let (name, monitor, otherwise) = match &self.lane.scan {
            Some(scan) => {
                ("log Z a site, so far", &scan.monitor, Interval::around(self.lane.exact.log_z.unwrap_or(1.0), 0.1))
            }
            None => ("mean of U so far", &self.lane.monitor, self.trace_range(Quantity::Energy)),
        };
        let range = plots::range_around(self.scene.lanes.iter().map(estimate), otherwise);
        plots::running_mean(monitor, 0, &self.time_axis().name, Axis::new("", range)).titled(name.muted())
    }
}

/// The side of the square that is shown.
fn spins_in_sight(model: Ising, camera: Camera) -> f64 {
    (model.size >> camera.magnification).max(model.size.min(8)) as f64
}

/// A checkerboard averages to grey, so from afar an antiferromagnet is shown by where it matches one.
fn shown_against(model: Ising, camera: Camera) -> Pattern {
    if spins_in_sight(model, camera) > 20.0 { model.pattern() } else { Pattern::Uniform }
}

/// How many sweeps one independent draw of the energy costs, once a run is long enough to tell.
fn headline(lane: &Lane) -> Line {
    match (&lane.findings().trouble, lane.sweeps_per_draw()) {
        (Some(_), _) => "too slow to trust yet".tone(Tone::Warn).or("too slow".tone(Tone::Warn)),
        (None, None) => Line::default(),
        (None, Some(cost)) => {
            let query = if lane.findings().estimates[0].doubt.is_some() { "?" } else { "" };
            let cost = format!("{}{query}", number::compact(cost)).bold();
            let wordings = [" sweeps per independent draw", " sweeps a draw", " sw./draw"];
            wordings.into_iter().map(|unit| cost.clone() + unit.muted()).collect()
        }
    }
}

/// β, and the exact answers there.
fn temperature(lane: &Lane) -> Line {
    let model = lane.chain.model();
    let phase = match model.strength() - CRITICAL {
        ..-0.005 => "hot: disorder",
        0.005.. => "cold: order",
        _ => "critical",
    };
    let beta = format!("β = {}", number::plain(model.beta)).bold() + format!("  {phase}").muted();
    let (name, exact) = if lane.scan.is_some() { ("log Z", lane.exact.log_z) } else { ("E[U]", lane.exact.energy) };
    let exact = match exact {
        Some(exact) => {
            format!("  ▸ exact {name} = ").tone(Tone::Truth) + number::fixed_or_small(exact, 5).tone(Tone::Truth).bold()
        }
        None => "  no exact answer: frustrated".tone(Tone::Warn),
    };
    (beta + exact).into()
}

fn legend(model: Ising, sight: Sight, camera: Camera) -> Line {
    let side = spins_in_sight(model, camera);
    let zoom = if side < model.size as f64 { format!("{side} of {} spins high; ", model.size) } else { String::new() };
    let wordings = match (sight, shown_against(model, camera)) {
        (Sight::Traces, _) => ["shaded: the burn-in, and the 95% interval".to_owned(), String::new()],
        (Sight::Curves, _) => ["● this β  ○ measured at others".to_owned(), String::new()],
        _ if camera.is_slow() && model.size > Chain::LARGEST_WATCHED => {
            ["single flips are acted out up to 16 × 16: press {".to_owned(), "{ to 16 × 16 shows flips".to_owned()]
        }
        (_, Pattern::Uniform) => [format!("{zoom}colour: the share of spins at +1"), "colour: +1".to_owned()],
        (_, Pattern::Alternating) => {
            [format!("{zoom}colour: the share that match a checkerboard"), "colour: checkerboard match".to_owned()]
        }
    };
    wordings.into_iter().map(Styled::muted).collect()
}
