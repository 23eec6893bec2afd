//! How large must N₀ and N be? One chain looks converged while it misses a mode; dispersed chains give it away.

mod picture;
mod regions;
mod search;
mod time;

use self::{picture::Sight, regions::Regions, search::Search};
use crate::scene::prelude::*;

const DEFAULTS: Defaults = Defaults { target: "multimodal:apart=1.6", samplers: &["bad"], chains: 4, burn_in: 100 };

#[derive(Clone)]
pub struct Modes {
    searches: Vec<Search>,
}

impl Scene for Modes {
    type Settings = ChainOptions;

    const ABOUT: About = About {
        name: "modes",
        title: "How large must N₀ and N be?",
        summary: "One chain looks converged while it misses a mode; dispersed chains and R-hat give it away",
        explanation: "A chain knows only where it has been. If it has never left one mode, its trace is flat, its \
            ESS is large and its interval is narrow, and all three are about the wrong distribution. No test on \
            that chain alone can tell.\n\n\
            Chains from dispersed starts can. R̂ compares the spread of all of their draws with the spread within \
            each, and is above 1.01 while they disagree. It too is fooled if every chain misses the same mode.\n\n\
            Leaving out the first N₀ draws cures a poor start, but not a missed mode. That needs an N large \
            enough for many crossings, or a better sampler. Try [ and ] for N₀, + for a large N, and s for tempering.",
        unit: "step",
        steps: 5000,
        speed: 300.0,
        has_draws: true,
    };

    #[rustfmt::skip]
    const VIEWS: &[View<Self>] = &[
        View::new("both", |scene, camera| picture::draw(&scene.searches, Sight::Both, camera),
            "One chain cannot tell what it has missed. Several can tell that they disagree."),
        View::new("burn-in", |scene, camera| picture::draw(&scene.searches, Sight::BurnIn, camera),
            "A far start drags the estimate, unless the first N₀ steps are left out."),
        View::new("length", |scene, camera| picture::draw(&scene.searches, Sight::Length, camera),
            "A run is too short until every chain gives the same answer."),
        View::new("alone", |scene, camera| picture::draw(&scene.searches, Sight::Alone, camera),
            "This is all that one chain can show. Has it seen the whole target?"),
    ];

    const TERMS: &[(&str, &str)] = &[
        ("N₀", "the length of the burn-in: the first steps, left out"),
        ("N", "the number of steps in the run"),
        ("converged", "has run long enough to stand for the whole target"),
        ("missed", "a hill with under a tenth of its due share of the draws"),
    ];

    fn controls() -> Controls<Self> {
        let controls =
            ChainOptions::controls(DEFAULTS).and(ChainOptions::scale(DEFAULTS, Knob::Second, Then::Continue));
        // The same draws are replayed, so only the estimates change.
        controls.knob(Knob::Main, "N₀", Then::Continue, |next, notches, focus| {
            let round = (0..12).flat_map(|power| [1, 2, 5].map(|digit| digit * 10u64.pow(power)));
            let ladder: Vec<u64> = std::iter::once(0).chain(round).collect();
            let now = next.burn_in.unwrap_or(DEFAULTS.burn_in).max(focus.lane(next.specs(DEFAULTS)?).warm_up());
            next.burn_in = Some(turn(&ladder, now, notches));
            Ok(())
        })
    }

    fn open(settings: &ChainOptions, seed: u64) -> Result<Self> {
        let plan = Plan::planar(settings, DEFAULTS, seed)?;
        plan.check()?;
        let (regions, starts) = (Arc::new(Regions::new(&plan)), starts(&plan));
        let search = |index| {
            let lane = |starts: &[_]| plan.lane(index, starts, plan.stream(index));
            let (all, alone) = (lane(&starts)?.toned(Tone::Muted), lane(&starts[..1])?.toned(Tone::Lane(0)));
            let (all, alone) = if starts.len() > 1 { (all, Some(alone)) } else { (alone, None) };
            Ok(Search::new(all, alone, &regions))
        };
        Ok(Self { searches: (0..plan.specs.len()).map(search).collect::<Result<_>>()? })
    }

    fn advance(&mut self, steps: u64, sink: &mut Sink) -> Result<()> {
        sink.each(&mut self.searches, 2 * steps, |search, sink| search.advance(steps, sink))
    }

    fn report(&self) -> Vec<LaneReport> {
        self.searches.iter().map(Search::report).collect()
    }

    fn lanes(&self) -> impl ExactSizeIterator<Item = LaneInfo> {
        self.searches
            .iter()
            .map(|search| search.all.info().bytes(search.all.info().bytes + search.alone().info().bytes))
    }
}

/// The first chain is the one shown alone. It starts at the top right, however many others there are.
fn starts(plan: &Plan) -> Vec<Vec<f64>> {
    if let Some(start) = plan.start {
        return vec![start.into(); plan.chains];
    }
    let (mut starts, window) = (plan.dispersed_starts(plan.chains.max(DEFAULTS.chains)), plan.problem.window);
    let reach = |at: &[f64]| window.x.fraction(at[0]) + window.y.fraction(at[1]);
    let first = (0..starts.len()).max_by(|&a, &b| reach(&starts[a]).total_cmp(&reach(&starts[b])));
    starts.rotate_left(first.unwrap_or(0));
    starts.truncate(plan.chains);
    starts
}
