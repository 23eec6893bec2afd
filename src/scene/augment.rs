//! Data augmentation: an awkward density on the line is the shadow of an easy one on the plane.

use std::sync::LazyLock;

use crate::{
    chains::{Lane, pictures},
    math::exp,
    model::marginal::{self, Bell, EXACT, RANGE, density},
    scene::prelude::*,
    stats::{Histogram, Series},
};

/// The floor is well under the mass, so that there is somewhere to fall.
const PLANE: Window = Window { x: RANGE, y: Interval::new(-3.0, 7.0) };
/// The points across the picture at which both estimates of the density are compared with it.
const PLACES: usize = 240;
/// Draws of |y| are counted in so many bins. Each then stands for one bell, whatever the length of the run.
const BELLS: usize = 500;
const SIZES_OF_Y: Interval = Interval::new(0.0, 10.0);
/// The steps that a draw takes to fall.
const FALL: usize = 16;
/// The phase of slow motion at which the Gibbs step is over, and its draw is put to use.
const DRAWN: f64 = 0.35;

/// The heights at each place of each bin's bell.
static HEIGHTS: LazyLock<Vec<Vec<f64>>> = LazyLock::new(|| {
    let heights = |bell: Bell| RANGE.centres(PLACES).map(|x| exp(bell.log_density(x))).collect();
    SIZES_OF_Y.centres(BELLS).map(Bell::given).map(heights).collect()
});

#[derive(Args, Clone, Serialize)]
pub struct Settings {}

#[derive(Clone, Copy, PartialEq)]
enum Sight {
    Shadow,
    Means,
}

/// The two uses of one chain's draws, in the order of the lanes.
#[derive(Clone, Copy, PartialEq)]
enum Method {
    Histogram,
    RaoBlackwell,
}

const METHODS: [(Method, &str); 2] = [(Method::Histogram, "histogram"), (Method::RaoBlackwell, "rao-blackwell")];

#[derive(Clone)]
pub struct Augment {
    gibbs: Lane,
    sizes_of_y: Histogram,
    /// Each method's estimate of the density at each place.
    heights: OnceLock<[Vec<f64>; 2]>,
}

impl Scene for Augment {
    type Settings = Settings;

    const ABOUT: About = About {
        name: "augment",
        title: "Data augmentation",
        summary: "An awkward density on the line is the shadow of an easy one on the plane",
        explanation: "The density of x has no name and no ready way to draw from it. But it is the marginal of \
            f(x, y) ∝ exp(−½(x²y² + x² + y² − 8x − 8y)), on which the Gibbs sampler needs only normal draws. So \
            draw pairs, and forget y: the x that is left is a draw from the awkward density.\n\n\
            The right-hand lane uses the same pairs, but forgets x. For each y it adds the whole bell curve \
            f(x | y), and their average also tends to f(x). This is Rao–Blackwellisation. It removes the noise of \
            the bars, but not the chain's slowness in changing modes, so E[x] gains little.\n\n\
            Try → to follow one draw, and 1 or 2 for one lane alone.",
        unit: "step",
        steps: 100_000,
        speed: 30.0,
        has_draws: true,
    };

    #[rustfmt::skip]
    const VIEWS: &[View<Self>] = &[
        View::new("shadow", |scene, camera| scene.draw(Sight::Shadow, camera),
            "draws in the plane, and the density of x that they build"),
        View::new("means", |scene, camera| scene.draw(Sight::Means, camera),
            "both estimates of the density, over their running means"),
    ];

    fn open(_: &Settings, seed: u64) -> Result<Self> {
        let target = Target::named("gelman-meng")?;
        let mean = Law::new(target.mean(0), Err(Withheld::NotComputed("it is not needed")));
        let bell_mean = Quantity::derived("E[x | y]", |_, at| Bell::given(at[1]).mean).known(mean);
        let problem =
            Problem::on(&target, [Quantity::of(&target, 0), Quantity::of(&target, 1), bell_mean]).in_window(PLANE);
        // A start at a mode needs no burn-in, so the very first draw falls.
        let chain = (&target.modes()[0][..], Stream::new(seed).named("augment").child(0).rng());
        let mut gibbs = Lane::new(&target, &problem.into(), &"gibbs".parse()?, [chain], 0)?;
        gibbs.monitor.name = METHODS[0].1.into();
        Ok(Self { gibbs, sizes_of_y: Histogram::new(SIZES_OF_Y, BELLS), heights: OnceLock::new() })
    }

    fn advance(&mut self, steps: u64, sink: &mut Sink) -> Result<()> {
        self.heights.take();
        self.gibbs.follow(steps, sink, |_, block, _| {
            block.positions.as_chunks().0.iter().for_each(|[_, y]| self.sizes_of_y.push(y.abs()));
        })
    }

    fn report(&self) -> Vec<LaneReport> {
        let report = |(method, name): (Method, &str)| {
            let mean = self.gibbs.estimates()[method.quantity()].clone();
            LaneReport::new(name).estimate("x", mean).figure("misplaced", self.distance(method))
        };
        METHODS.map(report).into()
    }

    fn subject(&self) -> Line {
        self.gibbs.target.formula().replacen('f', "f(x, y)", 1).into()
    }

    fn lanes(&self) -> impl ExactSizeIterator<Item = LaneInfo> {
        LaneInfo::plain(METHODS.len())
    }
}

impl Method {
    /// The quantity whose mean is its estimate of E[x].
    fn quantity(self) -> usize {
        if self == Self::Histogram { 0 } else { 2 }
    }

    fn tone(self) -> Tone {
        Tone::Lane(self as usize)
    }
}

impl Augment {
    fn draw(&self, sight: Sight, camera: Camera) -> Panel<'_> {
        let lanes = camera.lanes(METHODS.len(), |index| {
            let (method, name) = METHODS[index];
            let shadow = self.shadow(method, camera).slot().at_least(5).weight(4).priority(Priority::High);
            let plots = match sight {
                Sight::Shadow => [self.plane(method, camera).slot().at_least(4).weight(5), shadow],
                Sight::Means => [shadow, self.running_mean(method).slot().at_least(5).weight(4)],
            };
            let estimate = Panel::line(readout::estimate("E[x]", &self.gibbs.estimates()[method.quantity()]))
                .slot()
                .priority(Priority::High);
            let slots = [Panel::line(self.working(method, camera)).slot()].into_iter().chain(plots).chain([estimate]);
            let gap = self.distance(method).map(|distance| number::percent(distance).bold());
            let headline = gap.map(|gap| (gap.clone() + " misplaced".muted()).or(gap));
            (name.into(), headline.unwrap_or_default(), Panel::rows(slots))
        });
        let exact = readout::exact("E[x]", number::fixed(EXACT.mean, 4));
        let formula = marginal::FORMULA.tone(Tone::Truth);
        let footer = Panel::Ends(exact.into(), ("line: ".muted() + formula.clone()).or(formula));
        Panel::rows([lanes.slot().priority(Priority::Essential), Slot::gap(), footer.slot()])
    }

    fn bars(&self) -> Vec<f64> {
        self.gibbs.histogram(0).map(|counts| counts.densities(RANGE, 40)).unwrap_or_default()
    }

    fn heights(&self) -> &[Vec<f64>; 2] {
        self.heights.get_or_init(|| {
            let bars = self.bars();
            let stepped = (0..PLACES).map(|place| bars[place * bars.len() / PLACES]).collect();
            let mut smooth = vec![0.0; PLACES];
            for (weight, bell) in self.sizes_of_y.densities(SIZES_OF_Y, BELLS).into_iter().zip(&*HEIGHTS) {
                let share = weight * SIZES_OF_Y.width() / BELLS as f64;
                smooth.iter_mut().zip(bell).for_each(|(sum, height)| *sum += share * height);
            }
            [stepped, smooth]
        })
    }

    /// The total-variation distance of a method's picture from the density: the share of its mass out of place.
    fn distance(&self, method: Method) -> Option<f64> {
        let heights = RANGE.centres(PLACES).zip(&self.heights()[method as usize]);
        let gaps: f64 = heights.map(|(x, height)| (height - density(x)).abs()).sum();
        (self.gibbs.steps() > 0).then_some(0.5 * gaps * RANGE.width() / PLACES as f64)
    }

    /// The latest draw, once slow motion has come to it.
    fn latest(&self, camera: Camera) -> Option<Xy> {
        self.gibbs.lead().recent.back().copied().filter(|_| camera.motion != Motion::Fast && camera.phase() >= DRAWN)
    }

    /// What a method does with a draw: in slow motion, with the latest one.
    fn working(&self, method: Method, camera: Camera) -> Line {
        let digits = |value| number::fixed(value, 2);
        match (method, self.latest(camera).filter(|_| camera.is_slow())) {
            (Method::Histogram, None) => "draw (x, y); forget y, count x".muted().or("count each x".muted()),
            (Method::RaoBlackwell, None) => {
                "same draws; average the bells f(x | y)".muted().or("average f(x | y)".muted())
            }
            (Method::Histogram, Some([x, y])) => {
                let counted = "count x = ".muted() + digits(x).bold();
                (format!("drew ({}, {}): ", digits(x), digits(y)).muted() + counted.clone()).or(counted)
            }
            (Method::RaoBlackwell, Some([_, y])) => {
                let (Bell { mean, variance }, given) = (Bell::given(y), format!("y = {}: add ", digits(y)).muted());
                let bell = format!("N({}, {})", digits(mean), number::significant(variance, 2)).bold();
                (given.clone() + "N(4/(1+y²), 1/(1+y²)) = ".muted() + bell.clone()).or(given + bell.clone()).or(bell)
            }
        }
    }

    /// The joint density and the draws. It is no map, so that its x axis can be the shadow's.
    fn plane(&self, method: Method, camera: Camera) -> Plot<'_> {
        let (lead, tone) = (self.gibbs.lead(), method.tone());
        let plot = Plot::new(Axis::hidden(PLANE.x), Axis::new("y", PLANE.y))
            .with_all(pair::density(&self.gibbs.target, PLANE));
        let plot = match camera.motion {
            Motion::Fast => {
                return plot.with_all(self.gibbs.plane().map(|all| pair::cloud(|raster| all.on(raster), tone)));
            }
            _ => {
                plot.with(Layer::Points(lead.recent.iter().rev().take(60).skip(1).copied().collect(), tone, Fill::Soft))
            }
        };
        let Some([x, y]) = self.latest(camera) else {
            let step = Camera { motion: Motion::Slow(camera.phase() / DRAWN), ..camera };
            return plot.with_all(pictures::present(&self.gibbs, step));
        };
        let used = match method {
            Method::Histogram if camera.is_slow() => {
                let at = fallen([x, y], (camera.phase() - DRAWN) / (1.0 - DRAWN));
                vec![Layer::Path(vec![[x, y], at], tone, Stroke::Solid), Layer::Marker(at, Glyph::Disc, tone)]
            }
            Method::Histogram => {
                let drops = lead.recent.iter().rev().take(FALL).zip(1..);
                drops
                    .map(|(&draw, age)| Layer::Marker(fallen(draw, f64::from(age) / FALL as f64), Glyph::Disc, tone))
                    .collect()
            }
            Method::RaoBlackwell => {
                let bell = Bell::given(y);
                let rise = 2.5 * ((camera.phase() - DRAWN) / 0.3).min(1.0) * if y > 4.5 { -1.0 } else { 1.0 };
                let height = move |x| y + rise * exp(bell.log_density(x) - bell.log_density(bell.mean));
                vec![Layer::curve(RANGE, height, tone, Stroke::Solid)]
            }
        };
        plot.with_all(used).with(Layer::Marker([x, y], Glyph::Disc, Tone::Ink))
    }

    /// A method's estimate of the density of x, with the formula's curve.
    fn shadow(&self, method: Method, camera: Camera) -> Plot<'_> {
        let (heights, tone) = (&self.heights()[method as usize], method.tone());
        let area = RANGE.centres(PLACES).zip(heights).map(|(x, &height)| (x, Interval::new(0.0, height)));
        let estimate = match method {
            Method::Histogram => Layer::bars(RANGE, &self.bars(), tone),
            Method::RaoBlackwell => Layer::Band(area.collect(), tone, Fill::Soft),
        };
        let newest = self.latest(camera).filter(|_| camera.motion == Motion::Slow(1.0)).map(|[x, y]| match method {
            Method::Histogram => Layer::Upright(x, tone),
            Method::RaoBlackwell => Layer::curve(RANGE, |x| exp(Bell::given(y).log_density(x)), tone, Stroke::Dashed),
        });
        Plot::new(Axis::new("x", RANGE), Axis::new("f", Interval::new(0.0, 1.25 * density(EXACT.peaks[0]))))
            .with(estimate)
            .with_all(newest)
            .with(Layer::curve(RANGE, density, Tone::Truth, Stroke::Solid))
    }

    fn running_mean(&self, method: Method) -> Plot<'_> {
        let (means, gibbs) = (METHODS.map(|(method, _)| &self.gibbs.estimates()[method.quantity()]), &self.gibbs);
        let axes = [plots::time_axis("t", gibbs.steps()), Axis::new("", plots::range_around(means, RANGE))];
        let (now, earlier) = (means[method as usize], Series::running_means(&gibbs.series(method.quantity())));
        plots::closing(axes, plots::widening(&earlier, 0, now), now.truth, method.tone())
            .titled("the mean so far".muted())
    }
}

/// Where a draw is when this share of the time of its fall has gone by.
fn fallen([x, y]: Xy, time: f64) -> Xy {
    [x, Interval::new(y, PLANE.y.at(0.01)).at(time * time)]
}

#[cfg(test)]
mod tests {
    use super::*;

    fn run(seed: u64, steps: u64) -> Augment {
        let mut scene = Augment::open(&Settings {}, seed).unwrap();
        scene.advance(steps, &mut Sink::nobody()).unwrap();
        scene
    }

    #[test]
    fn both_methods_find_the_reference_mean_and_the_formula() {
        let scene = run(1, 1_000_000);
        for mean in METHODS.map(|(method, _)| &scene.gibbs.estimates()[method.quantity()]) {
            assert!((mean.value.unwrap() - 1.859_965_7).abs() < 4.0 * mean.se.unwrap());
        }
        // What is left is the error in the two modes' shares, each near a half.
        let share_error = 0.5 / scene.gibbs.estimates()[2].ess.unwrap().sqrt();
        assert!(scene.distance(Method::RaoBlackwell).unwrap() < 4.0 * share_error);
    }

    #[test]
    fn binning_y_barely_changes_the_average_of_the_bells() {
        let scene = run(2, 200);
        for (x, binned) in RANGE.centres(PLACES).zip(&scene.heights()[1]) {
            let bells = scene.gibbs.lead().recent.iter().map(|[_, y]| Bell::given(*y).log_density(x).exp());
            // Half a bin moves no bell's height by as much as this.
            assert!((bells.sum::<f64>() / 200.0 - binned).abs() < 0.01, "at {x}");
        }
    }
}
