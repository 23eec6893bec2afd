//! A grid against random points: the curse of dimensionality, measured.

mod errors;
mod grid;
mod points;

use self::{errors::Survey, grid::Grid};
use crate::{
    model::integral::{BatchErrors, Integral, Integrand, TRUTH},
    plots::intervals::{span, with_errors},
    scene::prelude::*,
    stats::Recent,
};

const LANES: [&str; 2] = ["grid", "monte-carlo"];
const GRID: Tone = Tone::Lane(0);
const RANDOM: Tone = Tone::Lane(1);
/// The notches of the knob, which are also the dimensions surveyed.
const DIMENSIONS: [usize; 12] = [1, 2, 3, 4, 5, 6, 8, 10, 15, 20, 30, 50];
/// The latest random points that are drawn.
const RECENT: usize = 400;

#[derive(Args, Clone, Debug, Serialize)]
pub struct Settings {
    /// The dimension of the unit cube, from 1 to 50
    #[arg(long, value_name = "D", default_value = "1", value_parser = count::<usize>(1..=50))]
    dimension: usize,
    /// The function to integrate; each has integral 1
    #[arg(long, value_name = "NAME", default_value = "smooth", ignore_case = true)]
    integrand: Integrand,
}

#[derive(Clone, Copy, PartialEq)]
enum Sight {
    Points,
    Error,
    Dimensions,
}

#[derive(Clone)]
pub struct Integrate {
    integral: Integral,
    deviation: f64,
    grid: Grid,
    rng: Rng,
    values: Monitor,
    errors: BatchErrors,
    recent: Recent<(f64, Xy), RECENT>,
    survey: Survey,
}

impl Scene for Integrate {
    type Settings = Settings;

    const ABOUT: About = About {
        name: "integrate",
        title: "A grid against random points",
        summary: "Riemann sums against Monte Carlo, as the dimension turns from 1 to 50",
        explanation: "Both lanes estimate the integral of f over the unit cube, with the same budget of n evaluations. \
            One takes the midpoints of the finest grid that the budget buys; the other averages f at random points.\n\n\
            A grid of n points in d dimensions has only n^(1/d) along each axis. Its error falls as n^(−2/d) if f is \
            smooth, and as n^(−1/d) if f jumps. Monte Carlo's falls as n^(−1/2) in every dimension, so it wins past \
            d = 4, or past d = 2 for a rough f. It also brings its own error bar. Only its rate is free of d: for the \
            integrand called peak, the constant grows with d.\n\n\
            Try ] to raise the dimension, v for the measured errors, and t for another integrand.",
        unit: "evaluation",
        steps: 100_000,
        speed: 4.0,
        has_draws: true,
    };

    #[rustfmt::skip]
    const VIEWS: &[View<Self>] = &[
        View::new("points", |scene, camera| scene.draw(Sight::Points, camera),
            "Each method averages f at its own points. Which comes closer to the integral?"),
        View::new("error", |scene, camera| scene.draw(Sight::Error, camera),
            "Lower is better, and the steeper a line falls, the more each evaluation buys."),
        View::new("dimensions", |scene, camera| scene.draw(Sight::Dimensions, camera),
            "Lower is better. Every added dimension spreads a grid's points more thinly."),
    ];

    const TERMS: &[(&str, &str)] = &[
        ("f", "the function whose integral is wanted"),
        ("I", "the integral: the area under f, or its mean height"),
        ("integral", "the area under f, or its mean height"),
        ("evaluation", "one computing of f: the cost"),
        ("grid", "averages f at evenly spaced points"),
        ("monte-carlo", "averages f at random points"),
        ("dimension", "the number of variables that f has"),
        ("error", "the distance from the exact integral"),
        ("slope", "the power of the evaluations that the error follows"),
    ];

    fn controls() -> Controls<Self> {
        Controls::<Self>::default()
            .ladder(Knob::Main, "dimension", Then::Continue, &DIMENSIONS, |next| &mut next.dimension)
            .picker(
                Picker::Target,
                "integrand",
                Then::Continue,
                |now, _| variants::choices(&now.integrand),
                |next, name, _| {
                    next.integrand = variants::named("integrand", name)?;
                    Ok(())
                },
            )
    }

    fn open(settings: &Settings, seed: u64) -> Result<Self> {
        let integral = Integral::new(settings.integrand, settings.dimension);
        let (deviation, skewness) = integral.deviation_and_skewness();
        let f = Quantity::variable("integral", 0).known(Law::with_moments(TRUTH, deviation * deviation, skewness));
        Ok(Self {
            integral,
            deviation,
            grid: Grid::new(integral),
            rng: Stream::new(seed).rng(),
            values: Monitor::new(LANES[1], Problem::new(&["f"], [f]), 1, 0).independent(true),
            errors: BatchErrors::default(),
            recent: Recent::default(),
            survey: Survey::new(settings.integrand, Stream::new(seed).named("survey")),
        })
    }

    fn advance(&mut self, steps: u64, sink: &mut Sink) -> Result<()> {
        self.values.run_each(steps, sink, || {
            let (value, at) = self.integral.draw(&mut self.rng);
            self.errors.push(value);
            self.recent.push((value, at));
            [value]
        })?;
        self.grid.spend(self.values.steps());
        self.survey.advance_to(self.values.steps());
        Ok(())
    }

    fn report(&self) -> Vec<LaneReport> {
        let grid = LaneReport::new(LANES[0])
            .estimate("integral", self.grid.estimate())
            .warn(["a grid gives no estimate of its own error"])
            .count("evaluations", self.grid.evaluations())
            .count("side", self.grid.side);
        let random =
            LaneReport::new(LANES[1]).estimate("integral", self.estimate()).count("evaluations", self.values.steps());
        let with_error = |lane: LaneReport| {
            let error = lane.estimates[0].value.map(|value| (value - TRUTH).abs());
            lane.figure("error", error)
        };
        vec![with_error(grid), with_error(random)]
    }

    fn subject(&self) -> Line {
        let (name, dimension) = (variants::name(&self.integral.integrand()), self.integral.dimension());
        let power = if dimension > 1 { number::superscript(dimension as i64) } else { String::new() };
        format!("I = ∫ f over [0, 1]{power}, f {name}")
            .or(format!("{name}, {}", number::counted(dimension, "dimension")))
    }

    fn lanes(&self) -> impl ExactSizeIterator<Item = LaneInfo> {
        let notes = [
            "The cube is cut into equal cells, and f is averaged over their midpoints. Each integrand is a product of \
            one factor for each coordinate, so that average is computed, exactly, as a power of a single sum.",
            "The mean of f at independent uniform points. Its measured error at n is the root mean square of the errors \
            of all the separate batches of n points in the run so far.",
        ];
        LANES.into_iter().zip(notes).map(|(name, note)| LaneInfo::noted(name, note))
    }
}

impl Integrate {
    fn draw(&self, sight: Sight, camera: Camera) -> Panel<'_> {
        let (estimates, has_numbers) = ([self.grid.estimate(), self.estimate()], camera.shows(Part::Numbers));
        let lanes = camera.lanes(LANES.len(), |index| {
            let (plot, words) = match index {
                0 => (points::grid(self), [self.grid.estimate_line(), self.grid.budget_line()]),
                _ => (points::random(self, camera), [readout::estimate("I", &estimates[1]), self.points_line()]),
            };
            let plot = (sight == Sight::Points).then(|| plot.slot().at_least(4).part(Part::Map));
            let words = Panel::Lines(words.into()).slot().priority(Priority::Essential).part(Part::Numbers);
            let headline = match index {
                _ if has_numbers => headline(&estimates[index]),
                0 => self.grid.gist(),
                _ => "random points".muted().into(),
            };
            (LANES[index].to_owned(), headline, Panel::rows(plot.into_iter().chain([words])))
        });
        let lanes = lanes.slot().at_least(3).priority(Priority::Essential);
        let curve = match sight {
            Sight::Points => return Panel::rows([lanes.weight(5), Slot::gap(), self.answers(&estimates, camera)]),
            Sight::Error => errors::by_budget(self, has_numbers),
            Sight::Dimensions => self.survey.plot(self.integral),
        };
        Panel::rows([curve.slot().part(Part::Curve), lanes.exactly(3).part(Part::Numbers)])
    }

    /// The estimates of the lanes on show. The grid has no interval, so its error is drawn instead.
    fn answers<'a>(&self, estimates: &[Estimate; 2], camera: Camera) -> Slot<'a> {
        let shown = || (0..LANES.len()).filter(|&lane| !camera.solo || lane == camera.focus);
        let rows = shown().map(|lane| (LANES[lane].tone(Tone::Lane(lane)).bold(), &estimates[lane], Tone::Lane(lane)));
        let errors = shown().position(|lane| lane == 0).map(|row| (row, &estimates[0]));
        let plot = with_errors(plots::intervals(rows, Axis::new("integral", span(estimates)), true), errors);
        plot.slot().at_least(shown().count() as u16 + 2).at_most(7).weight(0).part(Part::Estimates)
    }

    fn estimate(&self) -> Estimate {
        self.values.estimates()[0].clone()
    }

    fn points_line(&self) -> Line {
        let count = self.values.steps();
        let points = number::count(count).bold() + if count == 1 { " random point" } else { " random points" }.muted();
        let note = match count {
            200.. if self.estimate().doubt == Some(Doubt::Rare) => "; ⚠ few hit the peak".tone(Tone::Warn),
            _ if count > RECENT as u64 => format!(", the last {RECENT} shown").muted(),
            _ => Phrase::default(),
        };
        (points.clone() + note).or(points)
    }
}

/// How far off a lane is.
fn headline(estimate: &Estimate) -> Line {
    let error =
        |value: f64| (format!("error {}", number::significant((value - TRUTH).abs(), 2)).tone(Tone::Truth)).into();
    estimate.value.map_or_else(Line::default, error)
}
