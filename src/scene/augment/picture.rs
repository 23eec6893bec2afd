//! One chain's draws put to two uses, side by side.

use super::{Augment, METHODS, Method, PLACES, PLANE};
use crate::{
    chains::pictures,
    math::{exp, square},
    model::marginal::{self, Bell, EXACT, RANGE, density},
    plots::{Bar, intervals::span},
    scene::prelude::*,
    stats::Series,
};

/// The steps that a draw takes to fall.
const FALL: usize = 8;
/// The phase of slow motion at which the Gibbs step is over, and its draw is put to use.
const DRAWN: f64 = 0.35;

pub fn shadows(scene: &Augment, camera: Camera) -> Panel<'_> {
    let worst = METHODS.iter().filter_map(|(method, _)| scene.distance(*method)).fold(f64::MIN_POSITIVE, f64::max);
    scene.side_by_side(camera, |method| {
        let distance = scene.distance(method);
        let figure = distance.map(number::whole_percent).unwrap_or_default();
        let bar = Bar { name: "misplaced".muted(), tone: Tone::Reject, length: distance.unwrap_or(0.0), figure };
        let bar = plots::bars([bar], worst, 6, "how far the picture is from the curve: shorter is better");
        vec![
            scene.plane(method, camera).slot().at_least(4).weight(5).part(Part::Map),
            scene.shadow(method, camera).slot().at_least(5).weight(5).priority(Priority::High).part(Part::Histogram),
            bar.slot().at_most(2).weight(0).part(Part::Worth),
            Slot::gap(),
        ]
    })
}

pub fn means(scene: &Augment, camera: Camera) -> Panel<'_> {
    scene.side_by_side(camera, |method| vec![scene.running_mean(method).slot().at_least(5).part(Part::Curve)])
}

/// What the same draws are worth to each method for the mean, and their intervals.
pub fn worth(scene: &Augment, _: Camera) -> Panel<'_> {
    let rows = METHODS.map(|(method, name)| (name.tone(method.tone()).bold(), scene.mean(method), method.tone()));
    // Each ESS counts draws of its own quantity, so both are put in draws of x by their standard errors.
    let plain = scene.mean(Method::Histogram);
    let bars = rows.clone().map(|(name, mean, tone)| {
        let worth = || Some(plain.ess? * square(plain.se? / mean.se?)).filter(|worth| worth.is_finite());
        let doubt = if mean.doubt.is_some() { " ?" } else { "" };
        let figure = worth().map_or_else(|| "none yet".to_owned(), |worth| number::compact(worth.round()) + doubt);
        Bar { name, tone, length: worth().unwrap_or(0.0), figure }
    });
    let full = bars.iter().map(|bar| bar.length).fold(f64::MIN_POSITIVE, f64::max);
    let bars = plots::bars(bars, full, 10, "what the run is worth for the mean; ? marks a doubt")
        .titled("worth in independent draws, for the same steps".muted().or("worth".muted()));
    let axis = Axis::new("", span(rows.iter().map(|(_, mean, _)| *mean)));
    let digits = rows.iter().map(|(name, mean, _)| readout::estimate(&name.to_string(), mean)).collect();
    let means = plots::intervals(rows, axis, true).titled("mean of x, with its 95% interval".muted());
    let blank = || Panel::line("").slot().priority(Priority::Low);
    Panel::rows([
        blank(),
        bars.slot().weight(3).priority(Priority::High).part(Part::Worth),
        blank(),
        means.slot().weight(2).at_most(12).part(Part::Estimates),
        Panel::Lines(digits).slot().part(Part::Numbers),
    ])
}

impl Augment {
    /// Some plots for each method, with its numbers.
    fn side_by_side<'a>(&'a self, camera: Camera, plots: impl Fn(Method) -> Vec<Slot<'a>>) -> Panel<'a> {
        let lanes = camera.lanes(METHODS.len(), |index| {
            let (method, name) = METHODS[index];
            let working = Panel::line(self.working(method, camera)).slot().part(Part::Numbers);
            let mean = Panel::line(readout::estimate("E[x]", self.mean(method))).slot().part(Part::Numbers);
            let headline = match self.distance(method).filter(|_| camera.shows(Part::Numbers)).map(number::percent) {
                Some(gap) => (gap.clone().bold() + " misplaced".muted()).or(gap.bold()),
                None => if method == Method::Histogram { "counts x" } else { "adds bells" }.muted().into(),
            };
            (name.into(), headline, Panel::rows([working].into_iter().chain(plots(method)).chain([mean])))
        });
        let exact = readout::exact("E[x]", number::fixed(EXACT.mean, 4));
        let footer = Panel::Ends(exact.into(), marginal::FORMULA.tone(Tone::Truth).into());
        Panel::rows([lanes.slot().priority(Priority::Essential), footer.slot().part(Part::Numbers)])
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
        let (recent, tone) = (&self.gibbs.lead().recent, method.tone());
        let hidden = usize::from(camera.phase() < 1.0);
        let draws = match self.gibbs.plane().filter(|_| self.gibbs.steps() > recent.len() as u64) {
            Some(all) => pair::cloud(|raster| all.on(raster), tone),
            None => pair::cloud(move |raster| pair::count_on(raster, recent.iter().rev().skip(hidden).copied()), tone),
        };
        let plot = Plot::new(Axis::hidden(PLANE.x), Axis::new("y", PLANE.y))
            .with_all(pair::density(&self.gibbs.target, PLANE))
            .with(draws);
        if camera.motion == Motion::Fast {
            return plot;
        }
        let Some([x, y]) = self.latest(camera) else {
            let step = Camera { motion: Motion::Slow(camera.phase() / DRAWN), ..camera };
            return plot.with_all(pictures::present(&self.gibbs, step));
        };
        let falling =
            |drops| Layer::Points(drops, Tone::Ink, Fill::Solid).means("a draw forgets y, and falls into its bar");
        let used = match method {
            Method::Histogram if camera.is_slow() => {
                let time = Interval::new(0.0, (camera.phase() - DRAWN) / (1.0 - DRAWN));
                falling(time.points(120).map(|time| fallen([x, y], time)).collect())
            }
            Method::Histogram => {
                let drops = recent.iter().rev().take(FALL).zip(1..);
                falling(drops.map(|(&draw, age)| fallen(draw, f64::from(age) / FALL as f64)).collect())
            }
            Method::RaoBlackwell => {
                let bell = Bell::given(y);
                let rise = 2.5 * ((camera.phase() - DRAWN) / 0.3).min(1.0) * if y > 4.5 { -1.0 } else { 1.0 };
                let places = Interval::around(bell.mean, 3.0 * bell.variance.sqrt()).points(121);
                let height = |x| y + rise * exp(bell.log_density(x) - bell.log_density(bell.mean));
                let slice = places.map(|x| (x, Interval::new(y.min(height(x)), y.max(height(x)))));
                Layer::Band(slice.collect(), Tone::Ink, Fill::Soft).means("the bell of x at the latest y")
            }
        };
        plot.with(used).with(Layer::Marker([x, y], Glyph::Disc, Tone::Ink).means("the latest draw"))
    }

    /// A method's estimate of the density of x, with the formula's curve.
    fn shadow(&self, method: Method, camera: Camera) -> Plot<'_> {
        let (heights, tone) = (&self.heights()[method as usize], method.tone());
        let area = RANGE.centres(PLACES).zip(heights).map(|(x, &height)| (x, Interval::new(0.0, height)));
        let estimate = match method {
            Method::Histogram => Layer::bars(RANGE, &self.bars(), tone).means("how often x fell there"),
            Method::RaoBlackwell => Layer::Band(area.collect(), tone, Fill::Soft).means("the average of the bells"),
        };
        let newest = self.latest(camera).filter(|_| camera.motion == Motion::Slow(1.0)).map(|[x, y]| match method {
            Method::Histogram => Layer::Upright(x, Tone::Ink).means("where the latest draw fell"),
            Method::RaoBlackwell => {
                Layer::curve(RANGE, |x| exp(Bell::given(y).log_density(x)), Tone::Ink, Stroke::Solid)
                    .means("the latest bell, which joins the average")
            }
        });
        Plot::new(Axis::new("x", RANGE), Axis::new("f", Interval::new(0.0, 1.25 * density(EXACT.peaks[0]))))
            .with(estimate)
            .with_all(newest)
            .with(Layer::curve(RANGE, density, Tone::Truth, Stroke::Solid).means("the exact density of x"))
    }

    fn running_mean(&self, method: Method) -> Plot<'_> {
        let range = plots::range_around(METHODS.map(|(method, _)| self.mean(method)), RANGE);
        let axes = [plots::time_axis("step", self.gibbs.steps()), Axis::new("mean of x", range)];
        let (now, earlier) = (self.mean(method), Series::running_means(&self.gibbs.series(method.quantity())));
        plots::closing(axes, plots::widening(&earlier, 0, now), now.truth, method.tone())
    }
}

/// Where a draw is when this share of the time of its fall has gone by.
fn fallen([x, y]: Xy, time: f64) -> Xy {
    [x, Interval::new(y, PLANE.y.at(0.01)).at(time * time)]
}
