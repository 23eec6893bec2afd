//! The lattice, its traces and the words around them.

use std::{borrow::Cow, cmp::Ordering};

use super::{
    Spins,
    flip::Flip,
    lane::{Lane, Quantity},
};
use crate::{
    math::{exp2, log2},
    model::ising::{CRITICAL, Chain, Ising, Lattice, Pattern, Sampler},
    plots::{Bar, intervals},
    scene::prelude::*,
};

#[derive(Clone, Copy)]
pub enum Sight {
    Lattice,
    Traces,
    Curves,
    State,
}

pub fn draw(scene: &Spins, sight: Sight, camera: Camera) -> Panel<'_> {
    let lanes = camera.lanes_in(scene.lanes.iter().map(|lane| lane.monitor.tone), |index| {
        let lane = &scene.lanes[index];
        let gist = if lane.chain.sampler() == Sampler::Wolff { "whole clusters" } else { "single spins" };
        let headline = if camera.shows(Part::Numbers) { headline(lane) } else { gist.muted().into() };
        (lane.monitor.name.clone(), headline, LaneView { scene, lane, tone: lane.monitor.tone, sight, camera }.body())
    });
    let footer = Panel::Ends(temperature(&scene.lanes[0], camera), aside(scene.model(), sight, camera));
    Panel::rows([lanes.slot().priority(Priority::Essential), footer.slot().priority(Priority::High)])
}

/// What the lattice is doing at this β.
pub fn tell(scene: &Spins, camera: Camera) -> Option<Phrase> {
    let (lane, model) = (&scene.lanes[0], scene.model());
    let sentence = match phase(model) {
        _ if lane.scan.is_some() => "From hot to cold. The area above the energy's curve gives log Z.",
        _ if camera.is_slow() && lane.earlier.is_some() => "One spin may flip. Its four neighbours settle the chance.",
        Ordering::Less => "Each site is a spin, up or down. Hot, they keep order only close by.",
        Ordering::Equal => "Each site is a spin, up or down. At the critical point, large patches form.",
        Ordering::Greater => "Each site is a spin, up or down. Cold, one pattern spreads over the lattice.",
    };
    Some(sentence.into())
}

/// How β compares with the critical point.
fn phase(model: Ising) -> Ordering {
    match model.strength() - CRITICAL {
        ..-0.005 => Ordering::Less,
        0.005.. => Ordering::Greater,
        _ => Ordering::Equal,
    }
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
        let curve =
            |quantity| self.scene.curves.plot(self.lane, quantity).slot().at_least(6).weight(5).part(Part::Curve);
        let trace = |quantity| self.trace(quantity).slot().at_least(5).weight(5).part(Part::Traces);
        let flip = Flip::replay(self.lane, self.camera);
        let spins = || self.spins(flip.as_ref()).slot().part(Part::Map);
        let plots = match self.sight {
            Sight::Lattice if self.lane.scan.is_some() => vec![
                self.rungs(if alone { 5 } else { 3 })
                    .slot()
                    .at_least(5)
                    .weight(3)
                    .priority(Priority::Low)
                    .part(Part::Map),
                curve(Quantity::Energy).priority(Priority::High),
            ],
            Sight::Lattice if alone => {
                // While one flip is acted out, its arithmetic has the place of the whole run's plots.
                let side = match &flip {
                    Some(flip) => Panel::rows([
                        flip.chances(self.scene.model(), self.tone).slot().at_least(5).weight(5).part(Part::Curve),
                        Panel::Lines(flip.arithmetic()).slot().priority(Priority::Essential).part(Part::Arithmetic),
                        Slot::gap(),
                        trace(Quantity::Energy).at_least(10).priority(Priority::Spare),
                    ]),
                    None => self.with_words(
                        vec![curve(Quantity::Energy).priority(Priority::Spare), trace(Quantity::Energy)],
                        None,
                    ),
                };
                let spins = || spins().priority(Priority::Essential);
                return Panel::columns([spins(), side.slot()]).or_below(
                    64,
                    0,
                    self.with_words(vec![spins()], flip.as_ref()),
                );
            }
            Sight::Lattice => vec![
                spins().at_least(10).weight(14).priority(Priority::High),
                trace(Quantity::Energy).priority(Priority::Spare),
                self.worth(),
            ],
            Sight::Traces => vec![
                trace(Quantity::Energy).part(if self.camera.shows(Part::Second) { Part::Traces } else { Part::Second }),
                trace(Quantity::Magnetisation),
                self.running_mean().slot().at_least(5).weight(5).priority(Priority::Low).part(Part::Numbers),
                self.worth(),
            ],
            Sight::State => {
                let parts = || [spins().priority(Priority::Essential), self.census().slot().at_least(8)];
                return Panel::columns(parts()).or_below(64, 0, Panel::rows(parts()));
            }
            Sight::Curves if alone => {
                vec![
                    Panel::columns(Quantity::ALL.map(curve).map(|slot| slot.at_least(24))).slot().at_least(6).weight(1),
                ]
            }
            Sight::Curves => Quantity::ALL.map(curve).into(),
        };
        self.with_words(plots, flip.as_ref())
    }

    /// What the colours stand for, how many states there are, and how far neighbours agree in this one.
    fn census(&self) -> Panel<'a> {
        let sites = self.scene.model().sites();
        // Each site has two bonds, which count 1 where its neighbour agrees and −1 where not.
        let agreeing = 0.5 + self.lane.chain.lattice().sums().1 as f64 / (4 * sites) as f64;
        let bars = [("agree", agreeing), ("differ", 1.0 - agreeing)].map(|(name, length)| Bar {
            name: name.bold(),
            tone: Tone::Ink,
            length,
            figure: number::whole_percent(length),
        });
        let bars = plots::bars(bars, 1.0, 5, "a share of all pairs of neighbours").titled("neighbours".bold());
        let sites = number::count(sites as u64);
        let key = ["up, +1".tone(self.tone).bold() + "   down, −1".muted().bold(), Phrase::default()];
        let count = [format!("{sites} sites").bold(), format!("one of 2^{sites} states").bold()];
        Panel::rows([
            Panel::Lines(key.map(Line::from).into()).slot(),
            Panel::Lines(count.map(Line::from).into()).slot().part(Part::Arithmetic),
            Slot::gap(),
            bars.slot().at_least(3).at_most(10).part(Part::Histogram),
        ])
    }

    /// Plots over the latest flip's arithmetic, the estimates, and any reason to doubt them.
    fn with_words(&self, mut slots: Vec<Slot<'a>>, flip: Option<&Flip>) -> Panel<'a> {
        let is_acted = self.camera.is_slow() && self.scene.lanes.iter().any(|lane| lane.earlier.is_some());
        let arithmetic = flip.map_or_else(|| vec![Line::default(); 3], Flip::arithmetic);
        slots.extend(is_acted.then(|| Panel::Lines(arithmetic).slot().priority(Priority::High).part(Part::Arithmetic)));
        let findings = self.lane.findings();
        let [energy, magnetisation] = &findings.estimates;
        let named =
            findings.log_z.iter().map(|log_z| ("log Z", log_z)).chain([("E[U]", energy), ("E|M|", magnetisation)]);
        let ranks = [Priority::Essential, Priority::Normal, Priority::Normal];
        let rows = named.zip(ranks).map(|((name, estimate), rank)| (readout::estimate(name, estimate), rank));
        slots.extend(rows.map(|(line, rank)| Panel::line(line).slot().priority(rank).part(Part::Numbers)));
        if !self.camera.shows(Part::Numbers) {
            let name = if findings.log_z.is_some() { "log Z" } else { "mean energy" };
            let range = intervals::span(self.scene.lanes.iter().map(answer));
            let interval = intervals::alone(name, answer(self.lane), self.tone, range);
            // In a stack of its own, its name does not narrow the plots above.
            slots.push(if self.is_alone() {
                Panel::rows([interval]).slot().exactly(2).priority(Priority::High)
            } else {
                interval
            });
        }
        slots.push(Panel::line(self.remark()).slot().priority(Priority::High).part(Part::Warnings));
        Panel::rows(slots)
    }

    /// The independent draws that the run is worth for the magnetisation, which is the slower to change.
    fn worth(&self) -> Slot<'a> {
        let worth = |lane: &Lane| lane.findings().estimates[1].ess;
        let query = if self.lane.findings().estimates[1].doubt.is_some() { " ?" } else { "" };
        let figure =
            worth(self.lane).map_or_else(String::new, |ess| format!("{} draws{query}", number::compact(ess.round())));
        let bar = Bar { name: "worth".muted(), tone: self.tone, length: worth(self.lane).unwrap_or(0.0), figure };
        // A lone lane is measured against as many independent draws.
        let least = if self.scene.lanes.len() == 1 { self.lane.monitor.kept().max(1) as f64 } else { 1.0 };
        let full = self.scene.lanes.iter().filter_map(worth).fold(least, f64::max);
        let bar = plots::bars([bar], full, 13, "the run's worth for the magnetisation; ? marks doubt");
        bar.slot().at_most(if self.camera.shows(Part::Numbers) { 1 } else { 3 }).weight(3).part(Part::Worth)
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
                warning(
                    &[&trouble.to_string(), &brief, "critical slowing down"]
                        [usize::from(!self.camera.shows(Part::Numbers))..],
                )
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
            None if !self.camera.shows(Part::Numbers) => Line::default(),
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
        let (size, pattern) = (model.size as f64, shown_against(model, self.camera));
        // A watched lattice is paler, so that the signs written on it are legible.
        let strength = if model.size <= Chain::LARGEST_WATCHED { 0.7 } else { 1.0 };
        let share = move |mean: f32| strength * 0.5 * (mean + 1.0);
        let field = Field::new(move |raster| lattice.block_means(raster, pattern).into_iter().map(share).collect());
        let [up, down] = match pattern {
            Pattern::Uniform => ["spins at +1; a cell may average many", "spins at −1"],
            Pattern::Alternating => ["spins that match a checkerboard", "spins that match its opposite"],
        };
        let side = Interval::around(0.5 * size, 0.5 * spins_in_sight(model, self.camera));
        // The other sign has a colour too, or a lattice that it has won would be blank.
        Plot { map: true, ..Plot::new(Axis::hidden(side), Axis::hidden(side)) }
            .with(Layer::Boxes(vec![Window::new(0.0, size, 0.0, size)], Tone::Faint, Fill::Soft).means(down))
            .with(Layer::Shade(field, self.tone).means(up))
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
        let figure = exact.filter(|_| self.camera.shows(Part::Numbers));
        let figure = figure.map(|exact| format!("exact {}", number::fixed_or_small(exact, 4)).tone(Tone::Truth));
        let y = Axis::new(quantity.name(), self.trace_range(quantity));
        // One axis of time serves both traces.
        let is_upper = matches!(self.sight, Sight::Traces) && quantity == Quantity::Energy;
        let x = self.time_axis().ticks(if is_upper { Ticks::Hidden } else { Ticks::Whole });
        Plot { x, y, title: figure.map(Line::from), ..plots::trace(&self.lane.monitor, quantity as usize, Span::Whole) }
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
        let (name, monitor, otherwise) = match &self.lane.scan {
            Some(scan) => {
                ("log Z a site, so far", &scan.monitor, Interval::around(self.lane.exact.log_z.unwrap_or(1.0), 0.1))
            }
            None => ("mean of U so far", &self.lane.monitor, self.trace_range(Quantity::Energy)),
        };
        let range = plots::range_around(self.scene.lanes.iter().map(answer), otherwise);
        plots::running_mean(monitor, 0, &self.time_axis().name, Axis::new("", range)).titled(name.muted())
    }
}

/// What a lane is there to estimate: log Z in a scan, and otherwise the energy.
fn answer(lane: &Lane) -> &Estimate {
    lane.findings().log_z.as_ref().unwrap_or(&lane.findings().estimates[0])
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
fn temperature(lane: &Lane, camera: Camera) -> Line {
    let model = lane.chain.model();
    let phase = match phase(model) {
        Ordering::Less => "hot",
        Ordering::Equal => "critical",
        Ordering::Greater => "cold",
    };
    let beta = format!("β = {}", number::plain(model.beta)).bold() + format!("  {phase}").muted();
    let (name, exact) = if lane.scan.is_some() { ("log Z", lane.exact.log_z) } else { ("E[U]", lane.exact.energy) };
    let exact = match exact {
        Some(_) if !camera.shows(Part::Numbers) => Phrase::default(),
        Some(exact) => {
            format!("  ▸ exact {name} = ").tone(Tone::Truth) + number::fixed_or_small(exact, 5).tone(Tone::Truth).bold()
        }
        None => "  no exact answer: frustrated".tone(Tone::Warn),
    };
    (beta + exact).into()
}

/// What the lattice's picture does not show, or shows in an unusual way.
fn aside(model: Ising, sight: Sight, camera: Camera) -> Line {
    let side = spins_in_sight(model, camera);
    let words = match sight {
        Sight::Traces | Sight::Curves => String::new(),
        _ if camera.is_slow() && model.size > Chain::LARGEST_WATCHED => "{ to 16 × 16 shows flips".into(),
        _ if shown_against(model, camera) == Pattern::Alternating => "colour: checkerboard match".into(),
        _ if side < model.size as f64 => format!("{side} of {} spins high", model.size),
        _ => String::new(),
    };
    words.muted().into()
}
