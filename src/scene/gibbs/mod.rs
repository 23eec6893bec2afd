//! The Gibbs sampler: each coordinate in turn, drawn from the curve along its line.

mod half;
mod hops;

use self::{half::Half, hops::Hops};
use crate::{
    chains::{Lane, code, pictures, story},
    plots::intervals::span,
    scene::prelude::*,
};

const DEFAULTS: Defaults = Defaults { target: "gelman-meng", samplers: &["gibbs"], chains: 1, burn_in: 10 };

#[derive(Clone, Copy, PartialEq)]
enum Sight {
    Conditionals,
    Traces,
    Marginals,
    Means,
}

/// A lane, with what this scene alone needs to know of it.
#[derive(Clone)]
struct Track {
    lane: Lane,
    hops: Hops,
    halves: OnceLock<Option<[Half; 2]>>,
}

#[derive(Clone)]
pub struct Gibbs {
    tracks: Vec<Track>,
}

impl Scene for Gibbs {
    type Settings = ChainOptions;

    const ABOUT: About = About {
        name: "gibbs",
        title: "The Gibbs sampler",
        summary: "Each coordinate in turn, drawn from the curve along its line",
        explanation: "A density on the plane can be hard to draw from while every cut along an axis is easy. Hold y \
            still, and draw x from the curve along that line. Then hold the new x, and draw y. Each half leaves the \
            target as it was, so nothing is ever rejected.\n\n\
            On gelman-meng each such cut is a bell: x given y is normal, with mean 4/(1+y²) and variance 1/(1+y²). Yet \
            the whole has two modes. Moving only along the axes, the chain must pass through the thin corner \
            between them, so it hops seldom, and it is the hops that limit the ESS.\n\n\
            Try → for one step in slow motion, and t for meng, where x given y is no bell.",
        unit: "step",
        steps: 100_000,
        speed: 30.0,
        has_draws: true,
    };

    #[rustfmt::skip]
    const VIEWS: &[View<Self>] = &[
        View::new("conditionals", |scene: &Self, camera| scene.draw(Sight::Conditionals, camera),
            "Hold y and draw x from the curve along that line. Then hold x, and draw y.").saying(Self::tell),
        View::new("traces", |scene, camera| scene.draw(Sight::Traces, camera),
            "The whole run, step by step. A jump in level is a hop to another mode."),
        View::new("marginals", |scene, camera| scene.draw(Sight::Marginals, camera),
            "The draws pile up in bars. A right sampler's bars meet the exact curve."),
        View::new("means", |scene, camera| scene.draw(Sight::Means, camera),
            "The mean so far closes on the exact answer, inside its 95% interval."),
    ];

    const TERMS: &[(&'static str, &'static str)] = &[
        ("hops", "the times that the chain has arrived at another mode"),
        ("variance", "the square of a law's spread"),
    ];

    fn controls() -> Controls<Self> {
        ChainOptions::controls(DEFAULTS)
    }

    fn open(settings: &ChainOptions, seed: u64) -> Result<Self> {
        let track = |lane: Lane| {
            let hops = Hops::new(lane.target.modes(), lane.chains.len());
            Track { lane, hops, halves: OnceLock::new() }
        };
        Ok(Self { tracks: Plan::planar(settings, DEFAULTS, seed)?.lanes()?.into_iter().map(track).collect() })
    }

    fn advance(&mut self, steps: u64, sink: &mut Sink) -> Result<()> {
        sink.each(&mut self.tracks, steps, |track, sink| track.advance(steps, sink))
    }

    fn report(&self) -> Vec<LaneReport> {
        self.tracks.iter().map(Track::report).collect()
    }

    fn subject(&self) -> Line {
        words::subject(&self.tracks[0].lane.target)
    }

    fn lanes(&self) -> impl ExactSizeIterator<Item = LaneInfo> {
        self.tracks.iter().map(|Track { lane, .. }| LaneInfo {
            step_length: lane.story.as_ref().map_or(1.0, story::length),
            ..lane.info()
        })
    }
}

impl Gibbs {
    /// The usual sentence is true only of a right Gibbs sampler.
    fn tell(&self, _: Camera) -> Option<Phrase> {
        let is_gibbs = |Track { lane, .. }: &Track| lane.spec().name() == "gibbs" && lane.spec().mistake().is_none();
        (!self.tracks.iter().all(is_gibbs))
            .then(|| "Each chain moves by its own rule. Which covers the target soonest?".into())
    }

    fn draw(&self, sight: Sight, camera: Camera) -> Panel<'_> {
        let lanes = camera.lanes_in(self.tracks.iter().map(|track| track.lane.tone), |index| {
            let track = &self.tracks[index];
            (track.lane.name.clone(), track.headline(camera), track.body(sight, camera, &self.tracks))
        });
        let Lane { target, monitor, .. } = &self.tracks[0].lane;
        let exact = Panel::line(words::exact(target, monitor.problem.estimated())).slot();
        // Why an answer is missing belongs to the plain picture.
        let is_withheld = monitor.problem.estimated().iter().any(|quantity| quantity.truth.is_err());
        Panel::rows([
            lanes.slot().priority(Priority::Essential),
            if is_withheld { exact } else { exact.part(Part::Numbers) },
        ])
    }
}

impl Track {
    fn advance(&mut self, steps: u64, sink: &mut Sink) -> Result<()> {
        self.halves.take();
        self.lane.follow(steps, sink, |chain, block, burn_in| {
            self.hops.follow(chain, &block.positions.as_chunks().0[burn_in..]);
        })
    }

    fn halves(&self) -> Option<&[Half; 2]> {
        self.halves.get_or_init(|| Half::both(&self.lane)).as_ref()
    }

    fn steps_per_hop(&self) -> Option<f64> {
        self.hops.count().filter(|&hops| hops > 0).map(|hops| self.lane.kept() as f64 / hops as f64)
    }

    fn report(&self) -> LaneReport {
        // The picture will need them, and this is the thread with time to spare.
        self.halves();
        let Some(hops) = self.hops.count() else { return self.lane.report() };
        self.lane.report().count("hops", hops).figure("steps_per_hop", self.steps_per_hop())
    }

    fn headline(&self, camera: Camera) -> Line {
        if !camera.shows(Part::Numbers) {
            return self.lane.spec().entry().gist.muted().into();
        }
        let accepted = readout::acceptance(self.lane.acceptance());
        let hops = self.hops.count().filter(|_| !self.lane.spec().acceptance_is_meaningful());
        let Some(hops) = hops else { return accepted };
        if self.lane.kept() == 0 {
            return Line::default();
        }
        let count = number::count(hops).bold() + if hops == 1 { " hop" } else { " hops" }.muted();
        let long = count.clone() + " between modes".muted();
        let pace = self.steps_per_hop().map(|steps| long.clone() + format!(", one in {steps:.0} steps").muted());
        pace.into_iter().chain([long, count]).collect()
    }

    fn body<'a>(&'a self, sight: Sight, camera: Camera, all: &'a [Track]) -> Panel<'a> {
        let lane = &self.lane;
        let map = || self.map(sight, camera).slot().priority(Priority::High).part(Part::Map);
        let details = || self.details(sight, camera);
        let plots = || {
            let beside = Panel::columns([map().weight(1), Panel::rows(details()).slot().at_least(30).weight(1)]);
            beside.or_below(60, 0, Panel::rows([map().at_least(7).weight(6)].into_iter().chain(details())))
        };
        let plots = match (code::is_shown(lane, camera), sight) {
            (true, Sight::Conditionals) => code::beside(|| plots().or_below(90, 0, Panel::rows([map()])), lane, camera),
            (true, _) if camera.code == Some(true) => code::beside(plots, lane, camera),
            _ => plots(),
        };
        let estimates = Panel::Lines(words::estimates(lane)).slot().at_least(2).priority(Priority::High);
        let method = Panel::line(words::proposal(lane)).slot().priority(Priority::Spare);
        let trouble = trouble::row(lane.spec(), &lane.troubles(), all.iter().map(|track| track.lane.troubles()));
        let outcome = self.outcome(all).into_iter().filter(|_| !camera.is_slow() && !camera.shows(Part::Numbers));
        let above = [method.part(Part::Numbers)].into_iter().chain(trouble);
        let plots = plots.slot().at_least(6).priority(Priority::High);
        Panel::rows(above.chain([plots]).chain(outcome).chain([estimates.part(Part::Numbers)]))
    }

    /// What the run is worth against its draws, and an interval against the truth.
    fn outcome<'a>(&self, all: &[Track]) -> [Slot<'a>; 2] {
        let lane = &self.lane;
        let (worth, kept) = (lane.worth(), lane.kept() as f64);
        let figure = worth.map_or_else(String::new, |worth| {
            format!("{} of {}", number::compact(worth.round()), number::compact(kept))
        });
        let bar = plots::Bar { name: "worth".muted(), tone: lane.tone, length: worth.unwrap_or(0.0), figure };
        let worth = plots::bars([bar], kept.max(1.0), 14, "what the run is worth; the full width is one for each draw");
        let estimated = lane.problem.estimated();
        let index = estimated.iter().position(|quantity| !quantity.is_variable()).unwrap_or(0);
        let range = span(all.iter().map(|track| &track.lane.estimates()[index]));
        let row = (format!("mean of {}", estimated[index].name).muted(), &lane.estimates()[index], lane.tone);
        let interval = plots::intervals([row], Axis::hidden(range), std::ptr::eq(self, &all[0]));
        [worth.slot().at_most(1).part(Part::Worth), interval.slot().at_most(2).part(Part::Estimates)]
    }

    /// The map, where the first view stands each law on its line.
    fn map(&self, sight: Sight, camera: Camera) -> Plot<'_> {
        let lane = &self.lane;
        let laws = |story| story::laws(story, camera, &*lane.target.density(), lane.problem.window);
        match (sight, camera.motion) {
            // Slow motion leaves out the cloud of draws, which would hide the curves.
            (Sight::Conditionals, Motion::Slow(_)) => pictures::map(lane).with_all(pictures::present(lane, camera)),
            (Sight::Conditionals, Motion::Steady) => pictures::map(lane)
                .with_all(pair::draws(lane, camera))
                .with_all(lane.story.iter().flat_map(laws))
                .with_all(pictures::present(lane, camera)),
            _ => pictures::scatter(lane, camera),
        }
    }

    /// What stands beside the map in each view.
    fn details(&self, sight: Sight, camera: Camera) -> Vec<Slot<'_>> {
        let lane = &self.lane;
        let slot = |plot: Plot<'static>, part| plot.slot().at_least(4).weight(4).part(part);
        match sight {
            Sight::Conditionals => {
                // Few enough steps that each hop shows, however long the run is.
                let hops =
                    self.hops.count().filter(|_| lane.kept() > 0).map(|hops| number::counted(hops as usize, "hop"));
                let title = hops.map_or("lately".into(), |hops| format!("lately; {hops} in all"));
                let latest = plots::trace(lane, 0, Span::Latest(100)).titled(title.muted());
                self.working(camera)
                    .into_iter()
                    .chain([slot(latest, Part::Traces).at_least(6).priority(Priority::Low)])
                    .collect()
            }
            Sight::Traces => [(0, Ticks::Hidden), (1, Ticks::Whole)]
                .map(|(axis, ticks)| slot(pictures::trace(lane, axis, ticks), Part::Traces))
                .into(),
            Sight::Marginals => {
                [0, 1].map(|axis| slot(pictures::marginal(lane, &lane.target, axis), Part::Histogram)).into()
            }
            Sight::Means => (0..lane.estimates().len())
                .map(|estimand| slot(pictures::running_mean(lane, std::slice::from_ref(lane), estimand), Part::Curve))
                .collect(),
        }
    }

    /// The arithmetic of both halves, each over its law where there is room.
    fn working(&self, camera: Camera) -> Vec<Slot<'_>> {
        let Some(halves) = self.halves() else {
            return words::arithmetic(&self.lane, camera).into_iter().collect();
        };
        let (lane, phase) = (&self.lane, Some(camera.phase()).filter(|_| camera.motion != Motion::Fast));
        // The laws give way to the trace on a small screen, unless it is hidden.
        let rank = if camera.shows(Part::Traces) { Priority::Spare } else { Priority::Normal };
        let half = |half: &Half| {
            let words = Panel::Lines(half.arithmetic(lane, phase)).slot().priority(Priority::High).part(Part::Numbers);
            let plot = phase.map(|phase| half.plot(lane, phase).slot().part(Part::Curve));
            [words].into_iter().chain(plot.map(|plot| plot.at_least(5).weight(3).priority(rank)))
        };
        halves.iter().flat_map(half).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::{half::Move, *};
    use crate::{chains::TargetOptions, model::marginal::Bell};

    fn run(target: &str, sampler: &str, steps: u64) -> Track {
        let target = TargetOptions { target: Some(target.parse().unwrap()), ..TargetOptions::default() };
        let options = ChainOptions { target, sampler: vec![sampler.parse().unwrap()], ..ChainOptions::default() };
        let mut scene = Gibbs::open(&options, 1).unwrap();
        scene.advance(steps, &mut Sink::nobody()).unwrap();
        scene.tracks.remove(0)
    }

    #[test]
    fn the_means_match_the_reference_on_both_of_the_lectures_targets() {
        for (target, means) in [("gelman-meng", [1.859_965_7; 2]), ("meng", [3.213_166_3, 1.116_050_3])] {
            for (estimate, mean) in run(target, "gibbs", 300_000).lane.estimates().iter().zip(means) {
                assert!((estimate.value.unwrap() - mean).abs() < 4.0 * estimate.se.unwrap(), "{target}");
            }
        }
    }

    #[test]
    fn y_is_shown_given_the_new_x() {
        let track = run("gelman-meng", "gibbs", 7);
        let ([first, second], [x, y]) = (track.halves().unwrap(), track.lane.position(0));
        assert_eq!((first.moved, second.moved), (Move::Drawn(x), Move::Drawn(y)));
        assert!((first.law.moments.unwrap()[0] - Bell::given(first.from[1]).mean).abs() < 1e-9);
        assert!((second.law.moments.unwrap()[1] - Bell::given(x).variance).abs() < 1e-9);
    }

    #[test]
    fn a_move_is_called_a_draw_only_where_it_is_one() {
        let track = run("donut", "slice", 7);
        assert_eq!(track.halves().unwrap().each_ref().map(|half| half.moved), track.lane.position(0).map(Move::Sliced));
        assert!(run("gelman-meng", "rwm", 7).halves().is_none());
    }
}
