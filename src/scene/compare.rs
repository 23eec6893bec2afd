//! The ugly, the bad and the good: samplers side by side on one target.

use crate::{
    chains::{Lane, Race, close_up, pictures, story},
    scene::prelude::*,
};

const DEFAULTS: Defaults = Defaults { target: "meng", samplers: &["ugly", "bad", "good"], chains: 1, burn_in: 100 };

#[derive(Clone, Copy, PartialEq)]
enum Sight {
    Traces,
    Marginals,
    Autocorrelation,
    Means,
    Why,
    Moves,
}

#[derive(Args, Clone, Serialize)]
#[serde(rename_all = "kebab-case")]
pub struct Settings {
    #[command(flatten)]
    #[serde(flatten)]
    chains: ChainOptions,
    /// Race by cost: a step gives each chain one evaluation of the density or its gradient
    #[arg(long)]
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    equal_cost: bool,
}

#[derive(Clone)]
pub struct Compare {
    lanes: Vec<Lane>,
    race: Option<Race>,
}

impl Scene for Compare {
    type Settings = Settings;

    const ABOUT: About = About {
        name: "compare",
        title: "The ugly, the bad and the good",
        summary: "Samplers side by side on one target, each estimate beside its exact answer",
        explanation: "Each lane is a Markov chain. At every step it proposes a point, and accepts it with chance \
            α = min(1, f ratio × q ratio). A rejected proposal still counts: the chain stays where it is, and that \
            point is recorded again. The repeats are what give likely places their due weight.\n\n\
            Ugly, bad and good are all correct, and converge to the same f. They differ in how many steps one \
            independent draw costs them. Ugly proposes where f has almost no mass, so it is held for hundreds of \
            steps at a time. The ESS is the number of independent draws that a run is worth.\n\n\
            Try → for one step in slow motion, v for the view called why, and ] to widen a proposal.",
        unit: "step",
        steps: 100_000,
        speed: 30.0,
        has_draws: true,
    };

    #[rustfmt::skip]
    const VIEWS: &[View<Self>] = &[
        View::new("traces", |scene, camera| scene.draw(Sight::Traces, camera),
            "the draws over the target, x and y against time, and the acceptance rate"),
        View::new("marginals", |scene, camera| scene.draw(Sight::Marginals, camera),
            "histograms of x and y under their true densities"),
        View::new("autocorrelation", |scene, camera| scene.draw(Sight::Autocorrelation, camera),
            "how long each chain remembers its past"),
        View::new("means", |scene, camera| scene.draw(Sight::Means, camera),
            "running means with their intervals, closing on the truth"),
        View::new("why", |scene, camera| scene.draw(Sight::Why, camera),
            "the proposal over the target, and how long the chain is held at each state"),
        View::new("moves", |scene, camera| scene.draw(Sight::Moves, camera),
            "how the sampler makes one step, close up: press → to act it out"),
    ];

    fn controls() -> Controls<Self> {
        ChainOptions::controls(DEFAULTS).within(|next: &mut Settings| &mut next.chains).knob(
            Knob::Second,
            "equal cost",
            Then::Restart,
            |next, _, _| {
                next.equal_cost ^= true;
                Ok(())
            },
        )
    }

    fn open(settings: &Settings, seed: u64) -> Result<Self> {
        let lanes = Plan::new(&settings.chains, DEFAULTS, seed)?.lanes()?;
        Ok(Self { race: settings.equal_cost.then(|| Race::new(&lanes)), lanes })
    }

    fn advance(&mut self, steps: u64, sink: &mut Sink) -> Result<()> {
        let transitions = self.transitions(steps);
        let work = transitions.iter().copied().max().unwrap_or(0);
        sink.each(self.lanes.iter_mut().zip(transitions), work, |(lane, steps), sink| lane.advance(steps, sink))
    }

    fn report(&self) -> Vec<LaneReport> {
        self.lanes.iter().map(Lane::report).collect()
    }

    fn subject(&self) -> Line {
        words::subject(&self.lanes[0].target)
    }

    fn lanes(&self) -> impl ExactSizeIterator<Item = LaneInfo> {
        self.lanes
            .iter()
            .map(|lane| LaneInfo { step_length: lane.story.as_ref().map_or(1.0, story::length), ..lane.info() })
    }
}

impl Compare {
    fn draw(&self, sight: Sight, camera: Camera) -> Panel<'_> {
        let lanes = camera.lanes(self.lanes.len(), |index| {
            let lane = &self.lanes[index];
            let is_waiting = camera.is_slow() && self.race.as_ref().is_some_and(|race| race.is_waiting(index));
            let camera = if is_waiting { Camera { motion: Motion::Slow(1.0), ..camera } } else { camera };
            let plots = if camera.solo && sight != Sight::Moves {
                self.everything(lane, sight, camera)
            } else if self.lanes.len() == 1 && sight != Sight::Moves {
                vec![self.spread(lane, sight, camera).slot().at_least(7).priority(Priority::High)]
            } else {
                self.plots(lane, sight, camera)
            };
            (lane.name.clone(), words::acceptance(lane), self.with_words(lane, plots, sight, camera))
        });
        let legend = match self.race {
            Some(_) => "equal cost: a step is one evaluation of f or ∇f".muted().or("a step is one evaluation".muted()),
            None => legend(sight),
        };
        let footer = Panel::Ends(words::exact(&self.lanes[0].target, self.lanes[0].problem.estimated()), legend);
        Panel::rows([lanes.slot().priority(Priority::Essential), footer.slot()])
    }

    /// The transitions that each lane makes in the next so many steps.
    fn transitions(&mut self, steps: u64) -> Vec<u64> {
        self.race.as_mut().map_or_else(|| vec![steps; self.lanes.len()], |race| race.grant(steps, &self.lanes))
    }

    /// One view of a lane that has neighbours: the map, where it belongs, over the rest.
    fn plots<'a>(&self, lane: &'a Lane, sight: Sight, camera: Camera) -> Vec<Slot<'a>> {
        let map = map(lane, sight, camera).slot().priority(Priority::High);
        let map = match sight {
            Sight::Autocorrelation | Sight::Means => None,
            Sight::Marginals => Some(map.at_least(10).weight(9).priority(Priority::Low)),
            Sight::Traces if camera.is_slow() => Some(map.at_least(7).weight(20)),
            Sight::Traces => Some(map.at_least(7).weight(12)),
            Sight::Why => Some(map.at_least(7).weight(16)),
            Sight::Moves => Some(map.at_least(11).weight(12)),
        };
        map.into_iter().chain(self.details(lane, sight, camera)).collect()
    }

    /// One view of the only lane. It is wide, so the map takes the full height and the rest stands beside it.
    fn spread<'a>(&self, lane: &'a Lane, sight: Sight, camera: Camera) -> Panel<'a> {
        let details = Panel::rows(self.details(lane, sight, camera)).slot();
        let beside = Panel::columns([map(lane, sight, camera).slot().weight(5), details.weight(6)]);
        beside.or_below(60, 0, Panel::rows(self.plots(lane, sight, camera)))
    }

    /// The plots of a view, other than its map.
    fn details<'a>(&self, lane: &'a Lane, sight: Sight, camera: Camera) -> Vec<Slot<'a>> {
        let pair = |plot: &dyn Fn(usize) -> Plot<'a>| [0, 1].map(|axis| plot(axis).slot().at_least(5).weight(7)).into();
        let trace = |axis, ticks| pictures::trace(lane, axis, ticks).slot();
        match sight {
            // Slow motion is about one step on the map, so a small screen keeps only one trace of the past.
            Sight::Traces if camera.is_slow() => vec![
                trace(0, Ticks::Whole).at_least(3).weight(5),
                trace(1, Ticks::Whole).at_least(4).weight(5).priority(Priority::Spare),
            ],
            Sight::Traces => vec![
                trace(0, Ticks::Hidden).at_least(3).weight(4),
                trace(1, Ticks::Whole).at_least(4).at_most(if self.lanes.len() > 1 { 11 } else { u16::MAX }).weight(5),
                plots::acceptance(lane).slot().at_least(2).at_most(5).weight(2).priority(Priority::Low),
            ],
            Sight::Marginals => pair(&|axis| pictures::marginal(lane, &lane.target, axis)),
            Sight::Autocorrelation => pair(&|axis| plots::autocorrelation(lane, axis, 100)),
            Sight::Means => {
                let estimands = 0..lane.estimates().len();
                estimands
                    .map(|estimand| pictures::running_mean(lane, &self.lanes, estimand).slot().at_least(5))
                    .collect()
            }
            Sight::Why => vec![pictures::holds(lane).slot().at_least(5).weight(6)],
            Sight::Moves => {
                vec![close_up::footnote(lane, camera).slot().at_least(5).at_most(8).priority(Priority::Low)]
            }
        }
    }

    /// All the views of a lane that has the screen to itself. The chosen one keeps its place longest.
    fn everything<'a>(&self, lane: &'a Lane, sight: Sight, camera: Camera) -> Vec<Slot<'a>> {
        let column = |shown: Sight, title: &str, [upper, lower]: [Plot<'a>; 2]| {
            let priority = if shown == sight { Priority::High } else { Priority::Normal };
            let upper = if upper.title.is_some() { upper } else { upper.titled(title.muted()) };
            Panel::rows([upper.slot().at_least(4).weight(9), lower.slot().at_least(3).weight(8)])
                .slot()
                .priority(priority)
        };
        let own = std::slice::from_ref(lane);
        let upper = Panel::columns([
            map(lane, sight, camera).slot().weight(3).priority(Priority::Essential),
            column(Sight::Marginals, "marginals", [0, 1].map(|axis| pictures::marginal(lane, &lane.target, axis)))
                .weight(2),
            column(
                Sight::Autocorrelation,
                "autocorrelation",
                [0, 1].map(|axis| plots::autocorrelation(lane, axis, 100)),
            )
            .weight(2),
        ]);
        let lower = Panel::columns([
            column(
                Sight::Traces,
                "traces",
                [pictures::trace(lane, 0, Ticks::Hidden), pictures::trace(lane, 1, Ticks::Whole)],
            )
            .weight(3),
            column(
                Sight::Means,
                "running means",
                [0, 1].map(|axis| pictures::running_mean(lane, own, lane.problem.pair[axis])),
            )
            .weight(2),
            column(Sight::Why, "", [pictures::holds(lane), plots::acceptance(lane).titled("accepted".muted())])
                .weight(2),
        ]);
        vec![upper.slot().at_least(9).weight(3).priority(Priority::High), lower.slot().at_least(8).weight(2)]
    }

    /// A lane's plots between what its proposal is and what it has found.
    fn with_words<'a>(&self, lane: &Lane, plots: Vec<Slot<'a>>, sight: Sight, camera: Camera) -> Panel<'a> {
        let proposal = Panel::line(words::narration(lane, camera)).slot();
        let estimates = Panel::Lines(words::estimates(lane)).slot();
        // The proposal's rings need every row that a small screen has.
        let rank = if sight == Sight::Why && !camera.solo { Priority::Spare } else { Priority::High };
        let estimates = estimates.at_least(lane.estimates().len().min(4) as u16).priority(rank);
        // Cost earns its row where some sampler's steps take more than one evaluation.
        let is_dear = |lane: &Lane| lane.chains[0].eval_counts().evaluations() > lane.steps() + 2;
        let priority =
            if !camera.is_slow() && self.lanes.iter().any(is_dear) { Priority::High } else { Priority::Spare };
        let cost = Panel::line(words::cost(lane)).slot().priority(priority);
        let above = [proposal].into_iter().chain(words::trouble(lane, &self.lanes));
        Panel::rows(above.chain(plots).chain(words::arithmetic(lane, camera)).chain([estimates, cost]))
    }
}

/// The map that goes with a view.
fn map(lane: &Lane, sight: Sight, camera: Camera) -> Plot<'_> {
    match sight {
        Sight::Why => pictures::proposal(lane, camera),
        Sight::Moves => close_up::map(lane, camera),
        _ => pictures::scatter(lane, camera),
    }
}

fn legend(sight: Sight) -> Line {
    let wordings: &[&str] = match sight {
        Sight::Traces => return words::legend(),
        Sight::Marginals => &["bars: the draws after burn-in; line: the true density", "bars: draws; line: truth"],
        Sight::Autocorrelation => &["correlation with the draw so many steps before", "correlation, by lag"],
        Sight::Means => &["the mean so far, in its 95% interval", "running means"],
        Sight::Why => &["rings hold 50% and 95% of proposals; × rejected", "rings: the proposal"],
        Sight::Moves => &["● now  ○ proposed or left  ✗ rejected  → acts out a step", "→ acts out a step"],
    };
    wordings.iter().map(|words| words.muted()).collect()
}
