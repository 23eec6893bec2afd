//! Data augmentation: an awkward density on the line is the shadow of an easy one on the plane.

mod picture;

use std::sync::LazyLock;

use crate::{
    chains::Lane,
    math::exp,
    model::marginal::{Bell, RANGE, density},
    scene::prelude::*,
    stats::Histogram,
};

/// The floor is well under the mass, so that there is somewhere to fall.
const PLANE: Window = Window { x: RANGE, y: Interval::new(-3.0, 7.0) };
/// The points across the picture at which both estimates of the density are compared with it.
const PLACES: usize = 240;
/// Draws of |y| are counted in so many bins. Each then stands for one bell, whatever the length of the run.
const BELLS: usize = 500;
const SIZES_OF_Y: Interval = Interval::new(0.0, 10.0);

/// The heights at each place of each bin's bell.
static HEIGHTS: LazyLock<Vec<Vec<f64>>> = LazyLock::new(|| {
    let heights = |bell: Bell| RANGE.centres(PLACES).map(|x| exp(bell.log_density(x))).collect();
    SIZES_OF_Y.centres(BELLS).map(Bell::given).map(heights).collect()
});

#[derive(Args, Clone, Serialize)]
pub struct Settings {}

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
        View::new("shadow", picture::shadows,
            "Draw points on the hill above. Their shadow builds the awkward curve below."),
        View::new("means", picture::means,
            "Both means close on the exact answer, and wander together on the way."),
        View::new("worth", picture::worth,
            "The bells draw a finer curve, but for the mean they are worth little more."),
    ];

    const TERMS: &[(&str, &str)] = &[
        ("histogram", "forgets y, and counts each x in a bar"),
        ("rao-blackwell", "forgets x, and averages the bells of the y"),
        ("bell", "the normal density of x for one y, f(x | y)"),
        ("shadow", "the marginal: where x falls, whatever y is"),
        ("misplaced", "the share of the area that is not under the exact curve"),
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
            LaneReport::new(name).estimate("x", self.mean(method).clone()).figure("misplaced", self.distance(method))
        };
        METHODS.map(report).into()
    }

    fn subject(&self) -> Line {
        self.gibbs.target.formula().replacen('f', "f(x, y)", 1).or("")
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
    /// A method's estimate of the mean of x.
    fn mean(&self, method: Method) -> &Estimate {
        &self.gibbs.estimates()[method.quantity()]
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
