//! What "simulate from" means: the right share of 1s, from independent tosses and from a sticky chain.

use crate::{math::powi, scene::prelude::*, stats::TRUSTED_ESS};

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
            "the latest tosses, and the share of 1s closing on the truth"),
        View::new("memory", |scene, camera| scene.draw(Sight::Memory, camera),
            "how each toss is correlated with those before it"),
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
        let lanes = camera.lanes(2, |index| {
            let (lane, estimate, tone) = (&self.lanes[index], &estimates[index], Tone::Lane(index));
            let headline = estimate.value.map(|share| number::percent(share).bold() + " are 1".muted());
            let history = || match sight {
                Sight::Tosses => plots::running_mean(&lane.monitor, 0, "n", Axis::new("", shares))
                    .titled("share of 1s so far".muted()),
                Sight::Memory => lane.memory(),
            };
            let body = |down: u16| {
                let tape = |across| Panel::Lines(lane.tape(across, down.into(), tone, camera));
                let tape = tape(36).or_below(71, 0, tape(18)).slot().priority(Priority::High);
                let above = [Panel::line(lane.rule()).slot(), Slot::gap(), tape, Slot::gap()];
                let below = [
                    Slot::gap(),
                    history().slot().at_least(5),
                    Panel::line(readout::estimate("P(1)", estimate)).slot().priority(Priority::High),
                ];
                Panel::rows(above.into_iter().chain(lane.present(tone, camera)).chain(below))
            };
            (lane.monitor.name.clone(), headline.unwrap_or_default().into(), body(10).or_below(0, 30, body(4)))
        });
        let exact = readout::exact("P(X = 1)", number::plain(truth));
        let marks = Phrase::from("●") + " 1  ".muted() + "○ 0".muted();
        let legend = (marks.clone() + "  ± 95% interval".muted()).or(marks);
        Panel::rows([lanes.slot().priority(Priority::Essential), Panel::Ends(exact.into(), legend).slot()])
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

    /// In slow motion, how the latest toss came about; otherwise the shares of all tosses.
    fn present<'a>(&self, tone: Tone, camera: Camera) -> Vec<Slot<'a>> {
        let tones = [tone, Tone::Muted];
        let Some(Toss { chance, u }) = self.latest.filter(|_| camera.is_slow()) else {
            let Some(share) = self.estimate().value else { return Vec::new() };
            let words = [format!("1: {:.0}%", 100.0 * share), format!("0: {:.0}%", 100.0 * (1.0 - share))];
            let bar = gauge::split(share, tones, words).with(Layer::Upright(self.settings.probability, Tone::Truth));
            return vec![bar.slot().exactly(3).priority(Priority::Low)];
        };
        let Settings { probability, stickiness } = self.settings;
        let [p, stay, fresh, limit] = [probability, stickiness, 1.0 - stickiness, chance].map(number::plain);
        let brief = "chance of 1: ".muted() + limit.clone().bold();
        let setting = match self.monitor.lead().recent.iter().rev().nth(1).filter(|_| stickiness > 0.0) {
            None => (brief.clone() + ", whatever came before".muted()).or(brief),
            Some([last, _]) => {
                let sum = format!("{stay}×{last} + {fresh}×{p} = ").muted() + limit.clone().bold();
                (format!("after a {last}, the chance of 1 is ").muted() + sum.clone())
                    .or(format!("after a {last}: ").muted() + sum)
                    .or(brief)
            }
        };
        let is_settled = camera.phase() >= gauge::SETTLED;
        let (sign, side) = if u < chance { ("<", "● 1".tone(tone)) } else { (">", "○ 0".into()) };
        let verdict =
            "u = ".muted() + number::fixed(u, 4).bold() + format!(" {sign} {limit}, so ").muted() + side.bold();
        let bar = gauge::split(chance, tones, ["1".into(), "0".into()]);
        vec![
            Panel::Lines(vec![setting, if is_settled { verdict } else { "u = ?".muted() }.into()])
                .slot()
                .priority(Priority::High),
            bar.with_all(gauge::pointer(u).into_iter().filter(|_| is_settled)).slot().exactly(3),
        ]
    }

    /// The autocorrelation of the latest tosses, under its exact value: the stickiness to the power of the lag.
    fn memory<'a>(&self) -> Plot<'a> {
        const LAGS: u8 = 30;
        let exact = (0..=LAGS).map(|lag| [lag.into(), powi(self.settings.stickiness, lag.into())]).collect();
        let mut plot = plots::autocorrelation(&self.monitor, 0, LAGS.into());
        plot.y.name.clear();
        plot.titled("correlation with an earlier toss".muted().or("correlation".muted())).with(Layer::Path(
            exact,
            Tone::Truth,
            Stroke::Solid,
        ))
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
