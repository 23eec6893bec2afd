//! The Metropolis rule in one dimension: a walker on a curve, who compares two heights.

use crate::{
    chains::{Lane, code, story},
    model::marginal::{self, EXACT, RANGE, density},
    plots::intervals::span,
    sampler::Story,
    scene::prelude::*,
    stats::Histogram,
};

const SCALES: [f64; 11] = [0.05, 0.1, 0.2, 0.5, 1.0, 1.5, 3.0, 5.0, 10.0, 20.0, 50.0];
const TONE: Tone = Tone::Lane(0);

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
            with the height here. If there is higher, it goes. If there is lower, it goes with a chance equal to \
            the ratio r of the heights, and otherwise stays and is counted here once more.\n\n\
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
        View::new("walk", |scene: &Self, camera| scene.draw(Sight::Walk, camera),
            "A walker steps along the curve, and its visits pile up in bars.").saying(Self::tell),
        View::new("trace", |scene, camera| scene.draw(Sight::Trace, camera),
            "The walker never settles down, but the mean of its visits does."),
    ];

    const TERMS: &[(&'static str, &'static str)] = &[("x′", "the proposal: the place that the walker is offered")];

    fn controls() -> Controls<Self> {
        Controls::<Self>::default()
            .ladder(Knob::Main, "scale", Then::Continue, &SCALES, |next| &mut next.scale)
            .minor()
            .click("start from that x", |next, [x, _]| next.start = x.clamp(RANGE.lower, RANGE.upper))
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
        marginal::FORMULA.or("")
    }

    fn lanes(&self) -> impl ExactSizeIterator<Item = LaneInfo> {
        [LaneInfo { step_length: self.lane.story.as_ref().map_or(1.0, story::length), ..LaneInfo::default() }]
            .into_iter()
    }
}

impl Metropolis {
    fn draw(&self, sight: Sight, camera: Camera) -> Panel<'_> {
        let estimate = &self.lane.estimates()[0];
        let curve = || self.curve(camera).slot().at_least(6).weight(3).part(Part::Histogram);
        let walk = code::beside(|| Panel::rows([curve()]), &self.lane, camera).slot().at_least(8).weight(3);
        let history = Panel::columns([
            self.trace().slot().weight(3).part(Part::Traces),
            self.running_mean().slot().weight(2).part(Part::Curve),
        ]);
        let history = match sight {
            Sight::Walk => history.slot().at_least(8).at_most(12).priority(Priority::Spare),
            Sight::Trace => history.slot().at_least(6).weight(3).priority(Priority::High),
        };
        let accepted = plots::share("accepted", self.lane.acceptance(), TONE, "the share of proposals accepted");
        let mean = plots::intervals([("mean of x".muted(), estimate, TONE)], Axis::hidden(span([estimate])), true);
        let outcome = [accepted.slot().at_most(1).part(Part::Acceptance), mean.slot().at_most(2).part(Part::Estimates)];
        // Slow motion is about one step, so what the run has come to stands aside.
        let outcome = outcome.into_iter().filter(|_| !camera.is_slow() && !camera.shows(Part::Numbers));
        let step = format!("  step ~ N(0, {}²)", number::plain(self.scale)).muted();
        let numbers = [
            Panel::Ends(readout::acceptance(self.lane.acceptance()), self.tally()),
            Panel::line(readout::estimate("E[x]", estimate)),
            Panel::Ends(readout::exact("E[x]", number::fixed(EXACT.mean, 4)).into(), step.into()),
        ];
        let sums = self.shown(camera).filter(|_| !camera.is_slow());
        let sums = sums.map(|latest| Panel::Lines(story::arithmetic(Some(latest), camera)));
        let numbers = sums.into_iter().chain(numbers).map(|row| row.slot().part(Part::Numbers));
        Panel::rows(
            [walk.priority(Priority::Essential), history, Slot::gap()].into_iter().chain(outcome).chain(numbers),
        )
    }

    /// In slow motion, what the rule makes of this proposal.
    fn tell(&self, camera: Camera) -> Option<Phrase> {
        let latest = self.shown(camera).filter(|_| camera.is_slow())?;
        let words = match (latest.test()?.log_f_ratio > 0.0, latest.accepted) {
            _ if story::flight(latest, camera.phase()) < 1.0 => {
                "The walker proposes a random step, and compares the two heights."
            }
            (true, _) => "This proposal is higher, so the walker goes for certain.",
            _ if camera.phase() < story::JUDGED => "This proposal is lower, so the walker goes only if it is lucky.",
            (false, true) => "This proposal was lower, but the walker was lucky, and went.",
            (false, false) => "This proposal was lower, and the walker stayed: its place counts again.",
        };
        Some(words.into())
    }

    fn downhill_acceptance(&self) -> Option<f64> {
        let downhill = self.lane.steps() - self.uphill;
        (downhill > 0).then(|| (self.lane.lead().accepted - self.uphill) as f64 / downhill as f64)
    }

    /// The move to act out, unless moves go by too fast to see.
    fn shown(&self, camera: Camera) -> Option<&Story> {
        self.lane.story.as_ref().filter(|_| camera.motion != Motion::Fast)
    }

    /// The curve over the histogram, with the walker on it.
    fn curve(&self, camera: Camera) -> Plot<'_> {
        let (count, [here, _]) = (if self.lane.steps() < 5000 { 36 } else { 72 }, self.lane.position(0));
        let bars = self.lane.histogram(0).map(|visits| visits.densities(RANGE, count)).unwrap_or_default();
        // The first few visits would make towers that hide the walker, so until there are enough they only stack up.
        let filled = (self.lane.steps() as f64 / 60.0).min(1.0);
        let bars: Vec<f64> = bars.iter().map(|height| height * filled).collect();
        let posts = self.shown(camera).and_then(|latest| posts(latest, camera));
        let heights = Interval::new(0.0, 1.2 * density(EXACT.peaks[0]));
        let heights = if camera.shows(Part::Numbers) { Axis::new("f", heights) } else { Axis::hidden(heights) };
        // As a map it takes clicks. The curve is the problem and not its answer, so it is never hidden.
        Plot { map: true, ..Plot::new(Axis::new("x", RANGE), heights) }
            .with(
                Layer::bars(RANGE, &bars, if camera.is_slow() { Tone::Faint } else { TONE })
                    .means("how often the walker has been there"),
            )
            .with(Layer::curve(RANGE, density, Tone::Ink, Stroke::Solid).means("the target's density, f"))
            .with_all(posts.unwrap_or_else(|| vec![walker(here)]))
    }

    fn tally(&self) -> Line {
        let Some(share) = self.downhill_acceptance().map(number::percent) else { return Line::default() };
        let [up, down] = [self.uphill, self.lane.steps() - self.uphill].map(number::count);
        let share = share.bold();
        (format!("took all {up} steps up, and ").muted() + share.clone() + format!(" of {down} down").muted())
            .or("took ".muted() + share + " of steps down".muted())
    }

    fn trace(&self) -> Plot<'_> {
        plots::trace(&self.lane, 0, Span::Latest(80)).titled("lately".muted())
    }

    fn running_mean(&self) -> Plot<'_> {
        let means = Axis::new("", plots::range_around([&self.lane.estimates()[0]], RANGE));
        plots::running_mean(&self.lane, 0, "step", means).titled("the mean so far".muted())
    }
}

fn walker<'a>(x: f64) -> Mark<'a> {
    Layer::Marker([x, density(x)], Glyph::Disc, Tone::Ink).means("where the walker is now")
}

/// The two heights as posts under the curve, as far as the step has been acted out.
fn posts<'a>(latest: &Story, camera: Camera) -> Option<Vec<Mark<'a>>> {
    let (from, is_judged) = (latest.from[0], camera.phase() >= story::JUDGED);
    let tip = Interval::new(from, latest.proposal()?[0]).at(story::flight(latest, camera.phase()));
    let (tone, meaning, glyph) = match (is_judged, latest.accepted) {
        (false, _) => (Tone::Muted, "the height at the proposal", Some((Glyph::Ring, "the proposal"))),
        (true, true) => (Tone::Accept, "the height at the proposal just accepted", None),
        (true, false) => (Tone::Reject, "the height at the proposal just rejected", Some((Glyph::Cross, "rejected"))),
    };
    let post = |x: f64, tone| Layer::Path(vec![[x, 0.0], [x, density(x)]], tone, Stroke::Bold);
    let name = |x: f64, other: f64, name: &str| {
        let figure = camera.shows(Part::Numbers).then(|| format!(": {}", number::significant(density(x), 3)));
        // A proposal beyond the picture is still named, at the edge that it left by.
        let at = [x.clamp(RANGE.lower, RANGE.upper), density(x) + 0.05];
        let anchor = if x < other { Anchor::End } else { Anchor::Start };
        Layer::Label(at, format!("{name}{}", figure.unwrap_or_default()), Tone::Ink, anchor).into()
    };
    let level = Layer::Path(vec![[from, density(from)], [tip, density(from)]], tone, Stroke::Dashed);
    let mut marks = vec![
        level.means("the step, level with the height that it began at"),
        post(from, if camera.is_slow() { TONE } else { Tone::Muted }).means("the height where the step began"),
        post(tip, tone).means(meaning),
    ];
    marks.extend(glyph.map(|(glyph, meaning)| Layer::Marker([tip, density(tip)], glyph, Tone::Ink).means(meaning)));
    marks.push(walker(if glyph.is_some() { from } else { tip }));
    if camera.is_slow() || camera.shows(Part::Numbers) {
        let [old, new] = if glyph.is_some() { ["x", "x′"] } else { ["was", "x"] };
        marks.extend([name(from, tip, old), name(tip, from, new)]);
    }
    Some(marks)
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
