//! What "simulate from" means: the right share of 1s, from independent tosses and from a sticky chain.

use crate::{math::powi, plots::intervals::span, scene::prelude::*, stats::TRUSTED_ESS};

const PROBABILITIES: [f64; 11] = [0.01, 0.05, 0.1, 0.25, 0.4, 0.5, 0.6, 0.75, 0.9, 0.95, 0.99];
const STICKINESSES: [f64; 8] = [0.0, 0.5, 0.8, 0.9, 0.95, 0.98, 0.99, 0.999];

#[derive(Args, Clone, Copy, Serialize)]
pub struct Settings {
    /// The chance of a 1
    #[arg(long, value_name = "P", default_value_t = 0.75, value_parser = real(0.0..=1.0))]
    probability: f64,
    /// The chance that the sticky coin repeats itself instead of being tossed
    #[arg(long, value_name = "S", default_value_t = 0.9, value_parser = real(0.0..=0.9999))]
    stickiness: f64,
}

#[derive(Clone, Copy, PartialEq)]
enum Sight {
    Tosses,
    Memory,
}

/// One toss, which shows 1 if u is under the chance.
#[derive(Clone, Copy)]
struct Toss {
    chance: f64,
    u: f64,
}

/// A two-state Markov chain. Without stickiness its tosses are independent.
#[derive(Clone)]
struct Tosser {
    settings: Settings,
    rng: Rng,
    latest: Option<Toss>,
    monitor: Monitor,
}

#[derive(Clone)]
pub struct Coin {
    lanes: [Tosser; 2],
}

impl Scene for Coin {
    type Settings = Settings;

    const ABOUT: About = About {
        name: "coin",
        title: "What “simulate from” means",
        summary: "Independent tosses and a sticky Markov chain reach the same share of 1s",
        explanation: "To simulate from a distribution is to make a list of values in which each turns up in the \
            right share. Nothing says that they must be independent.\n\n\
            Both coins turn one uniform number u into each toss. The sticky coin also looks at its last toss: with \
            chance s it repeats it, and otherwise it is tossed afresh. That makes it a Markov chain, with the same \
            long-run share of 1s. It pays in time: (1 + s)/(1 − s) of its tosses are worth one independent toss.\n\n\
            Try → for one toss in slow motion, and ] to make the coin stickier.",
        unit: "toss",
        steps: 100_000,
        speed: 30.0,
        has_draws: true,
    };

    #[rustfmt::skip]
    const VIEWS: &[View<Self>] = &[
        View::new("tosses", |scene, camera| scene.draw(Sight::Tosses, camera),
            "The sticky coin comes in long runs. Watch each coin's share of 1s."),
        View::new("memory", |scene, camera| scene.draw(Sight::Memory, camera),
            "The sticky coin remembers earlier tosses. The other forgets at once."),
    ];

    const TERMS: &[(&'static str, &'static str)] = &[
        ("●", "a toss that came up 1"),
        ("○", "a toss that came up 0"),
        ("independent", "each toss takes no notice of those before"),
        ("sticky", "it often repeats its last toss instead of being tossed"),
    ];

    fn controls() -> Controls<Self> {
        Controls::<Self>::default()
            .ladder(Knob::Main, "stickiness", Then::Continue, &STICKINESSES, |next| &mut next.stickiness)
            .ladder(Knob::Second, "probability", Then::Continue, &PROBABILITIES, |next| &mut next.probability)
    }

    fn open(&settings: &Settings, seed: u64) -> Result<Self> {
        let law = Law::new(Ok(settings.probability), Err(Withheld::NotComputed("it is not needed")));
        let problem = Arc::new(Problem::new(&["x"], [Quantity::variable("probability", 0).a_chance().known(law)]));
        let tosser = |index: usize, name, settings: Settings| Tosser {
            settings,
            rng: Stream::new(seed).named(name).rng(),
            latest: None,
            monitor: Monitor::new(name, problem.clone(), 1, 0).toned(Tone::Lane(index)).independent(index == 0),
        };
        Ok(Self {
            lanes: [tosser(0, "independent", Settings { stickiness: 0.0, ..settings }), tosser(1, "sticky", settings)],
        })
    }

    fn advance(&mut self, steps: u64, sink: &mut Sink) -> Result<()> {
        self.lanes.iter_mut().try_for_each(|lane| lane.advance(steps, sink))
    }

    fn report(&self) -> Vec<LaneReport> {
        let report = |lane: &Tosser| {
            LaneReport::new(&lane.monitor.name)
                .estimate("probability", lane.estimate())
                .figure("stickiness", lane.settings.stickiness)
                .figure("tosses_per_independent_toss", lane.settings.integrated_time())
        };
        self.lanes.iter().map(report).collect()
    }

    fn lanes(&self) -> impl ExactSizeIterator<Item = LaneInfo> {
        LaneInfo::plain(self.lanes.len())
    }
}

impl Coin {
    fn draw(&self, sight: Sight, camera: Camera) -> Panel<'_> {
        let truth = self.lanes[0].settings.probability;
        let estimates = self.lanes.each_ref().map(Tosser::estimate);
        let shares = plots::range_around(&estimates, Interval::new(0.0, 1.0));
        let shares = Interval::new(shares.lower.max(0.0), shares.upper.min(1.0));
        let most = estimates.iter().filter_map(|estimate| estimate.ess).fold(1.0, f64::max);
        let lanes = camera.lanes(2, |index| {
            let (lane, estimate, tone) = (&self.lanes[index], &estimates[index], Tone::Lane(index));
            let history = || match sight {
                Sight::Tosses => plots::running_mean(&lane.monitor, 0, "toss", Axis::new("", shares))
                    .titled("share of 1s so far".muted())
                    .slot()
                    .priority(if camera.shows(Part::Numbers) { Priority::Normal } else { Priority::Spare }),
                Sight::Memory => lane.memory().slot().weight(3).priority(Priority::High),
            };
            let body = |down: u16| {
                let tape = |across| Panel::Lines(lane.tape(across, down.into(), tone, camera));
                let tape = tape(32).or_below(63, 0, tape(16));
                let blank = || Panel::line("").slot().priority(Priority::Low);
                let above = [blank(), tape.slot().priority(Priority::High).part(Part::Traces), blank()];
                let present = match lane.latest.filter(|_| camera.is_slow()) {
                    Some(toss) => lane.tossing(toss, camera),
                    None if sight == Sight::Memory => Vec::new(),
                    None => lane.outcome(most, span(&estimates), index == 0),
                };
                let numbers = [lane.rule(), readout::estimate("P(1)", estimate)];
                let numbers = Panel::Lines(numbers.into()).slot().priority(Priority::High).part(Part::Numbers);
                Panel::rows(above.into_iter().chain(present).chain([
                    Slot::gap(),
                    history().at_least(5).part(Part::Curve),
                    numbers,
                ]))
            };
            let is_crowded = sight == Sight::Memory || camera.shows(Part::Numbers);
            let gist = if lane.settings.stickiness > 0.0 { "may repeat itself" } else { "always afresh" };
            (
                lane.monitor.name.clone(),
                gist.muted().into(),
                body(10).or_below(0, 30, body(if is_crowded { 4 } else { 8 })),
            )
        });
        let exact = Panel::line(readout::exact("P(X = 1)", number::plain(truth))).slot().part(Part::Numbers);
        Panel::rows([lanes.slot().priority(Priority::Essential), exact])
    }
}

impl Settings {
    /// The tosses that are worth one independent toss.
    fn integrated_time(self) -> f64 {
        (1.0 + self.stickiness) / (1.0 - self.stickiness)
    }

    /// The chance of a 1 after a 0, and after a 1.
    fn chances(self) -> [f64; 2] {
        let fresh = (1.0 - self.stickiness) * self.probability;
        [fresh, self.stickiness + fresh]
    }
}

impl Tosser {
    fn advance(&mut self, steps: u64, sink: &mut Sink) -> Result<()> {
        let chances = self.settings.chances();
        let after = |toss: Toss| chances[usize::from(toss.u < toss.chance)];
        // The first toss is a fresh one, so the chain is stationary from the start and needs no burn-in.
        let mut chance = self.latest.map_or(self.settings.probability, after);
        self.monitor.run_each(steps, sink, || {
            let toss = Toss { chance, u: self.rng.uniform() };
            (self.latest, chance) = (Some(toss), after(toss));
            [f64::from(toss.u < toss.chance)]
        })
    }

    fn estimate(&self) -> Estimate {
        // A short run whose measured ESS is high by luck has too narrow an interval, so the exact ESS must pass too.
        let exact_ess = self.monitor.steps() as f64 / self.settings.integrated_time();
        let is_short = self.settings.stickiness > 0.0 && exact_ess < TRUSTED_ESS;
        self.monitor.estimates()[0].clone().doubted(is_short.then_some(Doubt::FewEffective(exact_ess)))
    }

    fn rule(&self) -> Line {
        if self.settings.stickiness == 0.0 {
            return "every toss is a fresh one".muted().or("always afresh".muted());
        }
        let share = format!("{}%", number::plain(100.0 * self.settings.stickiness));
        format!("repeats its last toss {share} of the time, and otherwise tosses afresh")
            .muted()
            .or(format!("{share} repeats, otherwise a fresh toss").muted())
            .or(format!("{share} repeats").muted())
    }

    /// The latest tosses, written like text. A full page starts again from the top, so nothing moves.
    fn tape(&self, across: usize, down: usize, tone: Tone, camera: Camera) -> Vec<Line> {
        let (recent, page) = (&self.monitor.lead().recent, across * down);
        let written = (self.monitor.steps().saturating_sub(1) % page as u64) as usize;
        let mark = |place: usize| {
            let age = (written + page - place) % page;
            let toss = recent.len().checked_sub(age + 1).map(|index| recent[index][0] == 1.0);
            match toss {
                Some(_) if age == 0 && camera.phase() < gauge::SETTLED => "?".bold(),
                // A gap ahead of the newest toss parts it from the oldest.
                Some(_) if place > written && place - written <= 3 => " ".into(),
                Some(true) => "●".tone(if age == 0 { Tone::Ink } else { tone }),
                Some(false) => "○".tone(if age == 0 { Tone::Ink } else { Tone::Muted }),
                None => "·".tone(Tone::Faint),
            }
        };
        let row = |row: usize| {
            let marks = (row * across..(row + 1) * across).map(mark);
            let spaced = |gap| marks.clone().reduce(|row, mark| row + gap + mark).unwrap_or_default();
            spaced(" ").or(spaced(""))
        };
        (0..down).map(row).collect()
    }

    /// The share of 1s, what the tosses are worth against the `most`, and the interval against the truth.
    fn outcome<'a>(&self, most: f64, range: Interval, with_figure: bool) -> Vec<Slot<'a>> {
        let (estimate, tone) = (self.estimate(), self.monitor.tone);
        let share = plots::share("share of 1s", estimate.value, tone, "the share of tosses that came up 1");
        let figure = estimate.ess.map_or_else(String::new, |ess| number::compact(ess.round()));
        let worth = plots::Bar { name: "worth".muted(), tone, length: estimate.ess.unwrap_or(0.0), figure };
        let worth = plots::bars([worth], most, 6, "what the tosses are worth in independent ones");
        let interval = plots::intervals([("interval".muted(), &estimate, tone)], Axis::hidden(range), with_figure);
        vec![
            share.slot().at_most(3).priority(Priority::High).part(Part::Estimates),
            worth.slot().at_most(3).part(Part::Worth),
            interval.slot().at_most(2).part(Part::Estimates),
        ]
    }

    /// How the latest toss came about.
    fn tossing<'a>(&self, Toss { chance, u }: Toss, camera: Camera) -> Vec<Slot<'a>> {
        let tone = self.monitor.tone;
        let Settings { probability, stickiness } = self.settings;
        let [p, stay, fresh, limit] = [probability, stickiness, 1.0 - stickiness, chance].map(number::plain);
        let brief = "chance of 1: ".muted() + limit.clone().bold();
        let setting = match self.monitor.lead().recent.iter().rev().nth(1).filter(|_| stickiness > 0.0) {
            None => ("always, ".muted() + brief.clone()).or(brief),
            Some([last, _]) => {
                let sum = if camera.shows(Part::Numbers) {
                    format!("{stay}×{last} + {fresh}×{p} = ")
                } else {
                    "chance of 1: ".into()
                };
                (format!("after a {last}, {sum}").muted() + limit.clone().bold()).or(brief)
            }
        };
        let is_settled = camera.phase() >= gauge::SETTLED;
        let (sign, side) = if u < chance { ("<", "● 1".tone(tone)) } else { (">", "○ 0".into()) };
        let verdict =
            "u = ".muted() + number::fixed(u, 4).bold() + format!(" {sign} {limit}, so ").muted() + side.bold();
        let bar = gauge::split(chance, [tone, Tone::Faint], ["1".into(), "0".into()]);
        vec![
            Panel::Lines(vec![setting, if is_settled { verdict } else { "u = ?".muted() }.into()])
                .slot()
                .priority(Priority::High)
                .part(Part::Arithmetic),
            bar.with_all(gauge::pointer(u).into_iter().filter(|_| is_settled)).slot().exactly(4).part(Part::Arithmetic),
        ]
    }

    /// The autocorrelation of the latest tosses, under its exact value: the stickiness to the power of the lag.
    fn memory<'a>(&self) -> Plot<'a> {
        const LAGS: u8 = 30;
        let exact = (0..=LAGS).map(|lag| [lag.into(), powi(self.settings.stickiness, lag.into())]).collect();
        let mut plot = plots::autocorrelation(&self.monitor, 0, LAGS.into());
        plot.y.name.clear();
        plot.titled("correlation with an earlier toss".muted().or("correlation".muted()))
            .with(Layer::Path(exact, Tone::Truth, Stroke::Solid).means("the exact correlation"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn tossed(probability: f64, steps: u64) -> Coin {
        let mut coin = Coin::open(&Settings { probability, stickiness: 0.9 }, 1).unwrap();
        coin.advance(steps, &mut Sink::nobody()).unwrap();
        coin
    }

    #[test]
    fn both_coins_reach_the_share_with_the_error_that_theory_gives() {
        for (lane, time) in tossed(0.75, 1_000_000).lanes.iter().zip([1.0, 19.0]) {
            let (estimate, se) = (lane.estimate(), f64::sqrt(0.75 * 0.25 * time / 1e6));
            assert!((estimate.value.unwrap() - 0.75).abs() < 4.0 * se);
            // A standard error from some 2,000 batches is itself uncertain by about 3%.
            assert!((estimate.se.unwrap() / se - 1.0).abs() < 0.12);
        }
    }

    #[test]
    fn luck_never_lifts_the_doubt_on_a_short_sticky_run() {
        for seed in 0..50 {
            let mut coin = Coin::open(&Settings { probability: 0.75, stickiness: 0.9 }, seed).unwrap();
            coin.advance(3700, &mut Sink::nobody()).unwrap();
            assert!(coin.lanes[1].estimate().doubt.is_some(), "seed {seed}");
        }
    }

    #[test]
    fn a_side_that_is_seldom_or_never_seen_casts_doubt() {
        assert!(matches!(tossed(0.001, 5000).lanes[0].estimate().doubt, Some(Doubt::Rare)));
        for certain in [0.0, 1.0] {
            let estimate = tossed(certain, 5000).lanes[1].estimate();
            assert_eq!((estimate.value, estimate.doubt), (Some(certain), Some(Doubt::Constant)));
        }
    }
}
