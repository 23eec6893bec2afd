//! The Gibbs sampler: each coordinate in turn, drawn from the curve along its line.

mod half;
mod hops;

use self::{half::Half, hops::Hops};
use crate::{
    chains::{Lane, pictures},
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
    index: usize,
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
        explanation: "A density on the plane can be hard to draw from while every cut through it is easy. Hold y \
            still, and draw x from the curve along that line. Then hold the new x, and draw y. Each half leaves the \
            target as it was, so nothing is ever rejected.\n\n\
            On gelman-meng every cut is a bell: x given y is normal, with mean 4/(1+y²) and variance 1/(1+y²). Yet \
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
        View::new("conditionals", |scene, camera| scene.draw(Sight::Conditionals, camera),
            "the curve along each line, its mean and variance, and the draw"),
        View::new("traces", |scene, camera| scene.draw(Sight::Traces, camera),
            "x and y against time, with the hops between modes"),
        View::new("marginals", |scene, camera| scene.draw(Sight::Marginals, camera),
            "histograms of x and y under their true densities"),
        View::new("means", |scene, camera| scene.draw(Sight::Means, camera),
            "running means with their intervals, closing on the truth"),
    ];

    fn controls() -> Controls<Self> {
        ChainOptions::controls(DEFAULTS)
    }

    fn open(settings: &ChainOptions, seed: u64) -> Result<Self> {
        let track = |(index, lane): (usize, Lane)| {
            let hops = Hops::new(lane.target.modes(), lane.chains.len());
            Track { lane, index, hops, halves: OnceLock::new() }
        };
        Ok(Self {
            tracks: Plan::planar(settings, DEFAULTS, seed)?.lanes()?.into_iter().enumerate().map(track).collect(),
        })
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
        self.tracks.iter().map(|track| track.lane.info())
    }
}

impl Gibbs {
    fn draw(&self, sight: Sight, camera: Camera) -> Panel<'_> {
        let lanes = camera.lanes(self.tracks.len(), |index| {
            let track = &self.tracks[index];
            (track.lane.name.clone(), track.headline(), track.body(sight, camera))
        });
        let legend = match sight {
            Sight::Conditionals => "curves: the law along each line".muted().or("curves: conditionals".muted()),
            Sight::Marginals => "bars: draws; line: truth".muted().into(),
            _ => "shaded at the left: burn-in  ± 95% interval".muted().or("± 95% interval".muted()),
        };
        let footer =
            Panel::Ends(words::exact(&self.tracks[0].lane.target, self.tracks[0].lane.problem.estimated()), legend);
        Panel::rows([lanes.slot().priority(Priority::Essential), footer.slot()])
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
        self.halves.get_or_init(|| Half::both(&self.lane, self.index)).as_ref()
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

    fn headline(&self) -> Line {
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

    fn body(&self, sight: Sight, camera: Camera) -> Panel<'_> {
        let lane = &self.lane;
        let map = || self.map(sight, camera).slot().priority(Priority::High);
        let beside =
            Panel::columns([map().weight(9), Panel::rows(self.details(sight, camera)).slot().at_least(30).weight(10)]);
        let above = Panel::rows([map().at_least(7).weight(6)].into_iter().chain(self.details(sight, camera)));
        let plots = beside.or_below(60, 0, above).slot().at_least(6).priority(Priority::High);
        let estimates = Panel::Lines(words::estimates(lane)).slot().at_least(2).priority(Priority::High);
        let method = Panel::line(words::proposal(lane)).slot().priority(Priority::Spare);
        let trouble = words::trouble(lane, std::slice::from_ref(lane));
        Panel::rows([method].into_iter().chain(trouble).chain([plots, estimates]))
    }

    /// The map, where the first view stands each law on its line.
    fn map(&self, sight: Sight, camera: Camera) -> Plot<'_> {
        let lane = &self.lane;
        let Some(halves) = self.halves().filter(|_| sight == Sight::Conditionals && camera.motion != Motion::Fast)
        else {
            return pictures::scatter(lane, camera);
        };
        let (window, phase) = (lane.problem.window, camera.phase());
        // Slow motion leaves out the cloud of draws, which would hide the curves.
        let plot = pictures::map(lane)
            .with_all(pair::draws(lane, camera).into_iter().filter(|_| !camera.is_slow()))
            .with_all(halves.iter().flat_map(|half| half.standing(window, phase)));
        let legs: Vec<_> = halves.iter().filter_map(|half| Some([half.from, half.position(phase)?])).collect();
        let here = legs.last().filter(|_| phase < 1.0).map_or(lane.position(0), |[_, to]| *to);
        plot.with_all(legs.iter().map(|leg| Layer::Path(leg.to_vec(), Tone::Ink, Stroke::Solid)))
            .with(Layer::Marker(halves[0].from, Glyph::Ring, Tone::Ink))
            .with(Layer::Marker(here, Glyph::Disc, Tone::Ink))
    }

    /// What stands beside the map in each view.
    fn details(&self, sight: Sight, camera: Camera) -> Vec<Slot<'_>> {
        let lane = &self.lane;
        // Few enough steps that each hop shows, however long the run is.
        let latest = plots::trace(lane, 0, Span::Latest(150)).titled("the latest steps".muted());
        let slot = |plot: Plot<'static>| plot.slot().at_least(4).weight(4);
        match sight {
            Sight::Conditionals => {
                self.working(camera).into_iter().chain([slot(latest).at_least(6).priority(Priority::Low)]).collect()
            }
            Sight::Traces => [(0, Ticks::Hidden), (1, Ticks::Whole)]
                .map(|(axis, ticks)| pictures::trace(lane, axis, ticks).slot().at_least(4).weight(4))
                .into(),
            Sight::Marginals => {
                [0, 1].map(|axis| pictures::marginal(lane, &lane.target, axis).slot().at_least(4).weight(4)).into()
            }
            Sight::Means => (0..lane.estimates().len())
                .map(|estimand| slot(pictures::running_mean(lane, std::slice::from_ref(lane), estimand)))
                .collect(),
        }
    }

    /// The arithmetic of both halves, each over its law where there is room.
    fn working(&self, camera: Camera) -> Vec<Slot<'_>> {
        let Some(halves) = self.halves() else {
            return words::arithmetic(&self.lane, camera).into_iter().collect();
        };
        let (lane, phase) = (&self.lane, Some(camera.phase()).filter(|_| camera.motion != Motion::Fast));
        let half = |half: &Half| {
            let words = Panel::Lines(half.arithmetic(lane.target.conditional(half.axis), phase))
                .slot()
                .priority(Priority::High);
            let plot = phase.map(|phase| half.plot(lane.problem.window, phase).slot());
            [words].into_iter().chain(plot.map(|plot| plot.at_least(5).weight(3).priority(Priority::Spare)))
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
