//! EM as a Gibbs sampler without chance: it takes a mean and a maximum where Gibbs makes two draws.

mod picture;
mod trail;

use self::picture::Sight;
use crate::{
    model::marginal::{self, Bell, EXACT, Iteration},
    scene::prelude::*,
};

/// Where the other climbers start: on each side of each peak.
const OTHER_STARTS: [f64; 4] = [-0.3, 1.5, 1.8, 5.8];
const STARTS: [f64; 13] = [-2.0, -1.0, -0.5, 0.5, 1.0, 1.5, 1.6, 1.7, 2.0, 3.0, 4.0, 5.0, 6.0];
/// From any start, even a rounding error from the valley, EM is at rest after so many iterations.
const MOST_ITERATIONS: usize = 400;

#[derive(Args, Clone, Serialize)]
pub struct Settings {
    /// The x from which EM and Gibbs both start
    #[arg(long, value_name = "X", default_value_t = 1.5, value_parser = real(-1e6..=1e6))]
    start: f64,
}

/// EM's whole path from one start. Nothing in it is random, so it is worked out once.
struct Climb(Vec<f64>);

impl Climb {
    fn from(start: f64) -> Self {
        Self(std::iter::successors(Some(start), |&x| Some(Iteration::at(x).to)).take(MOST_ITERATIONS + 1).collect())
    }

    /// The start, and each x up to this iteration.
    fn until(&self, iteration: u64) -> &[f64] {
        &self.0[..=iteration.min(MOST_ITERATIONS as u64) as usize]
    }

    fn at(&self, iteration: u64) -> f64 {
        self.0[self.until(iteration).len() - 1]
    }

    /// Where it is at this iteration, beside the peak that it tends to.
    fn estimate(&self, iteration: u64) -> Estimate {
        Estimate::point(self.at(iteration)).beside(Some(self.limit()))
    }

    /// The peak that it tends to, found without iterating.
    fn limit(&self) -> f64 {
        Iteration::at(self.0[0]).limit()
    }
}

#[derive(Clone)]
pub struct Em {
    /// The climb from the user's start, and then the others.
    climbs: Arc<[Climb]>,
    joint: Target,
    rng: Rng,
    /// Gibbs draws y and then x here, to keep in step with EM.
    gibbs: Monitor,
    /// The Gibbs steps that lowered the density of x.
    descents: u64,
}

impl Scene for Em {
    type Settings = Settings;

    const ABOUT: About = About {
        name: "em",
        title: "EM: Gibbs without chance",
        summary: "EM climbs to one peak and stays, while Gibbs wanders over them all",
        explanation: "Treat y as missing. Gibbs draws y given x, and then x given y. EM takes the same two turns \
            without chance: the E-step puts the mean of y² given x in place of a draw, and the M-step takes the \
            likeliest x given that.\n\n\
            The E-step builds a parabola that touches log f at the present x and lies under it everywhere else. The \
            M-step goes to its top, so EM can never descend. So it settles on whichever peak its \
            start leads to, which need not be the highest: use several starts. What it climbs is the marginal density of x, whose peaks are not \
            quite those of the joint density.\n\n\
            Try ] to move the start across the valley, and v for the same steps in the plane.",
        unit: "iteration",
        steps: 10_000,
        speed: 1.0,
        has_draws: true,
    };

    #[rustfmt::skip]
    const VIEWS: &[View<Self>] = &[
        View::new("climb", |scene, camera| picture::draw(scene, Sight::Climb, camera),
            "EM climbs to one peak and stays there. Gibbs wanders over both."),
        View::new("plane", |scene, camera| picture::draw(scene, Sight::Plane, camera),
            "The same two turns: EM's steps shrink to a point, and Gibbs never settles."),
        View::new("heights", |scene, camera| picture::draw(scene, Sight::Heights, camera),
            "EM never loses height. Gibbs goes down as often as up."),
        View::new("mass", |scene, camera| picture::draw(scene, Sight::Mass, camera),
            "EM finds where the peaks are. Gibbs finds how much lies round each."),
    ];

    const TERMS: &[(&str, &str)] = &[
        ("em", "expectation-maximisation: take a mean, then a maximum"),
        ("gibbs", "draws y given x, and then x given y"),
        ("log f", "the height of the density of x, on a scale of ratios"),
        ("E-step", "puts the mean of y² given x in place of a draw"),
        ("M-step", "moves x to the top of the parabola"),
        ("down", "to a place of lower density than the last"),
    ];

    fn controls() -> Controls<Self> {
        Controls::<Self>::default()
            .ladder(Knob::Main, "start", Then::Continue, &STARTS, |next| &mut next.start)
            .click("start from that x", |next, [x, _]| next.start = x)
    }

    fn open(settings: &Settings, seed: u64) -> Result<Self> {
        let others = OTHER_STARTS.into_iter().filter(|&start| start != settings.start);
        let problem = Problem::new(&AXES, [Quantity::of(&EXACT.target, 0)]).watching([Quantity::variable("y", 1)]);
        let colour = "gibbs".parse::<Spec>()?.entry().colour;
        Ok(Self {
            climbs: [settings.start].into_iter().chain(others).map(Climb::from).collect(),
            joint: Target::named("gelman-meng")?,
            rng: Stream::new(seed).named("gibbs").rng(),
            gibbs: Monitor::new("gibbs", problem.showing([0, 1]), 1, 0).toned(Tone::Lane(colour)),
            descents: 0,
        })
    }

    fn advance(&mut self, steps: u64, sink: &mut Sink) -> Result<()> {
        let mut x = self.wanderings().next().map_or(self.start(), |[x, _]| x);
        let mut height = marginal::log_height(x);
        self.gibbs.run_each(steps, sink, || {
            let y = Bell::given(x).draw(&mut self.rng);
            x = Bell::given(y).draw(&mut self.rng);
            let before = std::mem::replace(&mut height, marginal::log_height(x));
            self.descents += u64::from(height < before);
            [x, y]
        })
    }

    fn report(&self) -> Vec<LaneReport> {
        let (steps, lead) = (self.steps(), &self.climbs[0]);
        let ends = || self.climbs.iter().map(|climb| climb.at(steps));
        let em = LaneReport::new("em")
            .estimate("x", lead.estimate(steps))
            .warn(["x: EM seeks a peak, not the mean, and without chance it has no standard error or interval"])
            .figure("log_density", marginal::log_density(lead.at(steps)))
            .count("descents", self.em_descents())
            .figure("leftmost", ends().reduce(f64::min))
            .figure("rightmost", ends().reduce(f64::max));
        let gibbs = LaneReport::new(&self.gibbs.name).findings(self.gibbs.findings());
        vec![em, gibbs.count("descents", self.descents)]
    }

    fn subject(&self) -> Line {
        marginal::FORMULA.or("")
    }

    fn lanes(&self) -> impl ExactSizeIterator<Item = LaneInfo> {
        LaneInfo::plain(2)
    }
}

impl Em {
    fn steps(&self) -> u64 {
        self.gibbs.steps()
    }

    fn start(&self) -> f64 {
        self.climbs[0].at(0)
    }

    /// Gibbs's latest draws, newest first.
    fn wanderings(&self) -> impl Iterator<Item = Xy> {
        self.gibbs.lead().recent.iter().rev().copied()
    }

    /// The iterations of any climber that lowered the density by more than a rounding error.
    fn em_descents(&self) -> u64 {
        let moves = self.climbs.iter().flat_map(|climb| climb.until(self.steps()).array_windows());
        moves.filter(|&&[from, to]| from != to && marginal::log_height(to) < marginal::log_height(from) - 1e-12).count()
            as u64
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn report(start: f64, steps: u64) -> Vec<LaneReport> {
        let mut scene = Em::open(&Settings { start }, 1).unwrap();
        scene.advance(steps, &mut Sink::nobody()).unwrap();
        scene.report()
    }

    #[test]
    fn em_climbs_to_the_reference_peak_of_its_start() {
        let [left, right] = [0.247_753_927_599_296_87, 3.376_359_276_259_250_5];
        for (start, peak) in [(0.0, left), (1.5, left), (-1.0, left), (2.0, right), (-5.0, right), (1e6, right)] {
            let em = &report(start, 1000)[0];
            let Estimate { value, truth, .. } = em.estimates["x"];
            assert!((value.unwrap() - peak).abs() < 1e-12 && (truth.unwrap() - peak).abs() < 1e-12, "from {start}");
            assert_eq!(em.figures["descents"], Some(0.into()));
        }
    }

    #[test]
    fn one_iteration_is_the_closed_form() {
        // At x = 1, y is N(2, ½), so E[y²] = 4½.
        assert_eq!(report(1.0, 1)[0].estimates["x"].value, Some(4.0 / 5.5));
    }

    #[test]
    fn gibbs_finds_the_mean_and_descends_half_of_the_time() {
        let gibbs = &report(1.5, 400_000)[1];
        let Estimate { value, se, .. } = gibbs.estimates["x"];
        assert!((value.unwrap() - 1.859_965_7).abs() < 4.0 * se.unwrap());
        // The chain of x is reversible, so a step down is as likely as a step up.
        let descents = gibbs.figures["descents"].as_ref().unwrap().as_f64().unwrap();
        assert!((descents - 200_000.0).abs() < 4.0 * 0.5 * f64::sqrt(400_000.0));
    }
}
