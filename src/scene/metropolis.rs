//! The Metropolis rule in one dimension: a walker on a curve, who compares two heights.

use crate::{
    chains::Lane,
    model::marginal::{self, EXACT, RANGE, density},
    sampler::Test,
    scene::prelude::*,
    stats::Histogram,
};

const SCALES: [f64; 11] = [0.05, 0.1, 0.2, 0.5, 1.0, 1.5, 3.0, 5.0, 10.0, 20.0, 50.0];
const TONE: Tone = Tone::Lane(0);
/// The phase of slow motion at which the proposal is in place.
const PROPOSED: f64 = 0.3;

#[derive(Args, Clone, Copy, Serialize)]
pub struct Settings {
    /// The standard deviation of a proposed step
    #[arg(long, value_name = "S", default_value_t = 1.5, value_parser = real(1e-3..=1e3))]
    scale: f64,
    /// Where the walker starts
    #[arg(long, value_name = "X", default_value_t = 1.0, value_parser = real(RANGE.lower..=RANGE.upper))]
    start: f64,
}

#[derive(Clone, Copy, PartialEq)]
enum Sight {
    Walk,
    Trace,
}

/// One proposal and its verdict.
#[derive(Clone, Copy)]
struct Move {
    from: f64,
    proposal: f64,
    test: Test,
}

#[derive(Clone)]
pub struct Metropolis {
    scale: f64,
    lane: Lane,
    /// The proposals that led uphill.
    uphill: u64,
}

impl Scene for Metropolis {
    type Settings = Settings;

    const ABOUT: About = About {
        name: "metropolis",
        title: "Uphill always, downhill sometimes",
        summary: "The Metropolis rule in one dimension: a walker's visits fill in the curve",
        explanation: "The walker proposes a step to the left or right, and compares the height of the curve there \
            with the height here. If there is higher, it goes. If there is lower, it goes with a chance α equal to \
            the ratio of the heights, and otherwise stays and is counted here once more.\n\n\
            Between any two places the traffic then balances just when the time spent at each is in proportion to \
            its height. So the histogram fills in the curve. Only ratios are used, so the curve's normalising \
            constant is never needed.\n\n\
            Try → for one step in slow motion, and [ or ] for steps that are too timid or too bold.",
        unit: "step",
        steps: 100_000,
        speed: 30.0,
        has_draws: true,
    };

    #[rustfmt::skip]
    const VIEWS: &[View<Self>] = &[
        View::new("walk", |scene, camera| scene.draw(Sight::Walk, camera),
            "the walker on the curve, the two heights and the histogram"),
        View::new("trace", |scene, camera| scene.draw(Sight::Trace, camera),
            "the latest steps against time, and the running mean"),
    ];

    fn controls() -> Controls<Self> {
        Controls::<Self>::default().ladder(Knob::Main, "scale", Then::Continue, &SCALES, |next| &mut next.scale).minor()
    }

    fn open(&Settings { scale, start }: &Settings, seed: u64) -> Result<Self> {
        let x = Quantity::of(&EXACT.target, 0).counted_in(Histogram::new(RANGE, 72));
        let (problem, spec) = (Problem::on(&EXACT.target, [x]).into(), format!("rwm:scale={scale}").parse()?);
        let chain = (&[start][..], Stream::new(seed).named("metropolis").rng());
        let mut lane = Lane::new(&EXACT.target, &problem, &spec, [chain], 0)?;
        lane.monitor.name = "metropolis".into();
        Ok(Self { scale, lane, uphill: 0 })
    }

    fn advance(&mut self, steps: u64, sink: &mut Sink) -> Result<()> {
        let mut here = self.lane.chains[0].log_density();
        // A proposal that leads uphill is always taken, so the heights alone tell which did.
        self.lane.follow(steps, sink, |_, block, _| {
            let rises = block.log_densities.iter().filter(|&&there| there > std::mem::replace(&mut here, there));
            self.uphill += rises.count() as u64;
        })
    }

    fn report(&self) -> Vec<LaneReport> {
        vec![
            LaneReport::new(&self.lane.name)
                .accepting(self.lane.acceptance())
                .findings(self.lane.findings())
                .count("uphill", self.uphill)
                .count("downhill", self.lane.steps() - self.uphill)
                .figure("downhill_acceptance", self.downhill_acceptance()),
        ]
    }

    fn subject(&self) -> Line {
        marginal::FORMULA.into()
    }
}

impl Metropolis {
    fn draw(&self, sight: Sight, camera: Camera) -> Panel<'_> {
        let lane = camera.lanes(1, |_| {
            let history = Panel::columns([self.trace().slot().weight(3), self.running_mean().slot().weight(2)]).slot();
            let (verdict, history) = match sight {
                Sight::Walk => (Priority::High, history.at_least(8).at_most(12).priority(Priority::Spare)),
                Sight::Trace => (Priority::Spare, history.at_least(6).weight(3).priority(Priority::High)),
            };
            let slots = [
                self.curve(camera).slot().at_least(6).weight(3).priority(Priority::High),
                self.verdict(camera).slot().exactly(3).priority(verdict),
                Slot::gap(),
                history,
                Panel::Ends(readout::estimate("E[x]", &self.lane.estimates()[0]), self.tally()).slot(),
            ];
            (self.lane.name.clone(), readout::acceptance(self.lane.acceptance()), Panel::rows(slots))
        });
        let marks = Phrase::from("●") + " here  ○ proposal".muted();
        let scale = format!(" ~ N(here, {}²)", number::plain(self.scale));
        let legend = (marks.clone() + scale.as_str().muted() + "  bars: visits".muted()).or(marks + scale.muted());
        let footer = Panel::Ends(readout::exact("E[x]", number::fixed(EXACT.mean, 4)).into(), legend);
        Panel::rows([lane.slot().priority(Priority::Essential), footer.slot()])
    }

    fn downhill_acceptance(&self) -> Option<f64> {
        let downhill = self.lane.steps() - self.uphill;
        (downhill > 0).then(|| (self.lane.lead().accepted - self.uphill) as f64 / downhill as f64)
    }

    /// The move to act out, unless moves go by too fast to see.
    fn shown(&self, camera: Camera) -> Option<Move> {
        let story = self.lane.story.as_ref().filter(|_| camera.motion != Motion::Fast)?;
        Some(Move { from: story.from[0], proposal: story.proposal()?[0], test: story.test()? })
    }

    /// The curve over the histogram, with the walker on it.
    fn curve(&self, camera: Camera) -> Plot<'_> {
        let (count, [here, _]) = (if self.lane.steps() < 5000 { 36 } else { 72 }, self.lane.position(0));
        let bars = self.lane.histogram(0).map(|visits| visits.densities(RANGE, count)).unwrap_or_default();
        // The first few visits would make towers that hide the walker, so until there are enough they only stack up.
        let filled = (self.lane.steps() as f64 / 60.0).min(1.0);
        let bars: Vec<f64> = bars.iter().map(|height| height * filled).collect();
        let walker = match self.shown(camera) {
            Some(latest) => latest.layers(camera.phase()),
            None => vec![Layer::Marker([here, density(here)], Glyph::Disc, Tone::Ink)],
        };
        Plot::new(Axis::new("x", RANGE), Axis::new("f", Interval::new(0.0, 1.12 * density(EXACT.peaks[0]))))
            .with(Layer::bars(RANGE, &bars, TONE))
            .with(Layer::curve(RANGE, density, Tone::Truth, Stroke::Solid))
            .with_all(walker)
    }

    /// The latest step's arithmetic beside its chance, or the rule itself where there is no step to show.
    fn verdict(&self, camera: Camera) -> Panel<'_> {
        let Some(latest) = self.shown(camera) else {
            return Panel::Lines(vec![
                ("ratio = f(proposal) / f(here)".muted()).into(),
                ("uphill".bold() + ", the ratio is over 1: always go".muted()).or("uphill: always go".muted()),
                ("downhill".bold() + ", it is under 1: go with that chance, or else stay and count again".muted())
                    .or("downhill: go with that chance".muted()),
            ]);
        };
        let bar = gauge::split(latest.test.alpha(), [Tone::Accept, Tone::Reject], ["go".into(), "stay".into()]);
        let pointer = gauge::pointer(latest.test.u()).into_iter().filter(|_| camera.phase() >= gauge::SETTLED);
        let bar = if camera.phase() < PROPOSED { Panel::line("") } else { bar.with_all(pointer).into() };
        let words = Panel::Lines(latest.arithmetic(camera.phase())).slot().at_least(30).at_most(56).weight(3);
        Panel::columns([words.priority(Priority::Essential), bar.slot().weight(2)])
    }

    fn tally(&self) -> Line {
        let Some(share) = self.downhill_acceptance().map(number::percent) else { return Line::default() };
        let [up, down] = [self.uphill, self.lane.steps() - self.uphill].map(number::count);
        let share = share.bold();
        (format!("took all {up} steps up, and ").muted() + share.clone() + format!(" of {down} down").muted())
            .or("took ".muted() + share + " of steps down".muted())
    }

    fn trace(&self) -> Plot<'_> {
        plots::trace(&self.lane, 0, Span::Latest(200)).titled("the latest steps".muted())
    }

    fn running_mean(&self) -> Plot<'_> {
        let means = Axis::new("", plots::range_around([&self.lane.estimates()[0]], RANGE));
        plots::running_mean(&self.lane, 0, "t", means).titled("the mean so far".muted())
    }
}

impl Move {
    /// The two heights as posts under the curve, as far as the step has been acted out.
    fn layers<'a>(self, phase: f64) -> Vec<Layer<'a>> {
        let Self { from, proposal, test } = self;
        let tip = Interval::new(from, proposal).at((phase / PROPOSED).min(1.0));
        let (tone, [old, new]) = match (phase >= gauge::SETTLED, test.accepted) {
            (false, _) => (Tone::Ink, [Glyph::Disc, Glyph::Ring]),
            (true, true) => (Tone::Accept, [Glyph::Ring, Glyph::Disc]),
            (true, false) => (Tone::Reject, [Glyph::Disc, Glyph::Cross]),
        };
        let post = |x: f64, other: f64, name: &str, glyph, tone| {
            let (top, anchor) = ([x, density(x)], if x < other { Anchor::End } else { Anchor::Start });
            // A proposal beyond the picture is still named, at the edge that it left by.
            let beside = [x.clamp(RANGE.lower, RANGE.upper), top[1] + 0.06];
            [
                Layer::Boxes(vec![Window::new(x - 0.03, x + 0.03, 0.0, top[1])], tone, Fill::Solid),
                Layer::Marker(top, glyph, tone),
                Layer::Label(beside, format!("{name} {}", height(x)), Tone::Ink, anchor),
            ]
        };
        let mut layers = vec![Layer::Path(vec![[from, density(from)], [tip, density(from)]], tone, Stroke::Dashed)];
        let posts = [post(from, proposal, "here", old, Tone::Ink), post(tip, from, "proposal", new, tone)];
        // Where both fall in one cell, the walker is the one to show.
        if new == Glyph::Disc {
            layers.extend(posts.into_iter().flatten());
        } else {
            layers.extend(posts.into_iter().rev().flatten());
        }
        layers
    }

    fn arithmetic(self, phase: f64) -> Vec<Line> {
        let Self { from, proposal, test } = self;
        if phase < PROPOSED {
            return vec![("propose x = ".muted() + number::fixed(proposal, 2).bold()).into()];
        }
        let ratio = format!("{} / {} = ", height(proposal), height(from)).muted();
        let ratio = ratio + number::significant(test.f_ratio(), 3).bold();
        let chance = match test.log_f_ratio > 0.0 {
            true => "uphill".bold() + ", so go for certain: α = ".muted(),
            false => "downhill".bold() + ", so go with chance α = ".muted(),
        };
        let alpha = if test.alpha() == 1.0 { "1".to_owned() } else { number::significant(test.alpha(), 3) }.bold();
        let u = "u = ".muted() + number::significant(test.u(), 3).bold();
        let verdict = match (phase >= gauge::SETTLED, test.accepted) {
            (false, _) => "u = ?".muted().into(),
            (true, true) => (u + " < α  ".muted() + "✓ go".tone(Tone::Accept).bold()).into(),
            (true, false) => {
                let stay = u + " > α  ".muted() + "✗ stay".tone(Tone::Reject).bold();
                (stay.clone() + ", and count here again".muted()).or(stay)
            }
        };
        vec![
            ("ratio of heights ".muted() + ratio.clone()).or(ratio),
            (chance + alpha.clone()).or("α = ".muted() + alpha),
            verdict,
        ]
    }
}

fn height(x: f64) -> String {
    number::significant(density(x), 3)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn walked(steps: u64) -> Metropolis {
        let mut walk = Metropolis::open(&Settings { scale: 2.0, start: 1.0 }, 1).unwrap();
        walk.advance(steps, &mut Sink::nobody()).unwrap();
        walk
    }

    #[test]
    fn the_visits_have_the_reference_mean_and_mass() {
        let walk = walked(1_000_000);
        let estimate = &walk.lane.estimates()[0];
        assert!((estimate.value.unwrap() - 1.859_965_7).abs() < 4.0 * estimate.se.unwrap());
        let below_one: f64 =
            walk.lane.histogram(0).unwrap().densities(RANGE, 72)[..20].iter().sum::<f64>() * RANGE.width() / 72.0;
        assert!((below_one - 0.454_822_7).abs() < 4.0 * 0.5 / estimate.ess.unwrap().sqrt());
    }

    #[test]
    fn acceptance_matches_quadrature_and_half_of_it_is_uphill() {
        let (walk, step) = (walked(1_000_000), marginal::Bell { mean: 0.0, variance: 4.0 });
        let nodes = Interval::new(-3.0, 10.0).centres(520);
        let flow = |x: f64, y: f64| density(x).min(density(y)) * step.log_density(y - x).exp() * 0.025 * 0.025;
        let exact: f64 = nodes.clone().flat_map(|x| nodes.clone().map(move |y| flow(x, y))).sum();
        let tolerance = 4.0 * 0.5 / walk.lane.estimates()[0].ess.unwrap().sqrt();
        assert!((walk.lane.acceptance().unwrap() - exact).abs() < tolerance);
        // By detailed balance, as many moves go up as down.
        assert!((walk.uphill as f64 / 1e6 - exact / 2.0).abs() < tolerance);
    }
}
