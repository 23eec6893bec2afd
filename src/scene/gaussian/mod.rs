//! Bayes with a closed form: a normal mean, observation by observation.

mod intervals;
mod pictures;

use clap::ValueHint;

use self::intervals::Repetitions;
use crate::{
    framework::datafile::{self, DataFile},
    math::{hypot, ln, pow, square},
    model::gaussian::{Model, Nature, Sample},
    scene::prelude::*,
    stats::{Histogram, Normal},
    table::{
        observations::{self, MAX_MAGNITUDE},
        roles::Account,
    },
};

/// Made up for the lecture, and plausible for θ = 2 and σ = 1.
const EXAMPLE: [f64; 8] = [2.9, 1.2, 2.4, 0.7, 3.3, 1.8, 2.1, 1.6];
/// So many observations arrive singly. After that they come faster, so that a large file is soon in.
const SINGLY: u64 = 20;

/// The observations, the model and the prior.
#[derive(Args, Clone, Debug, Serialize)]
#[serde(rename_all = "kebab-case")]
pub struct Settings {
    /// The observations [default: an example of eight]
    #[arg(long, value_name = "A,B,...", value_delimiter = ',', value_parser = real(-MAX_MAGNITUDE..=MAX_MAGNITUDE))]
    #[arg(overrides_with_all = ["data", "column"])]
    #[serde(skip_serializing_if = "Vec::is_empty")]
    observations: Vec<f64>,
    /// A table that holds the observations
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    data: Option<DataFile>,
    /// Their column in that table [default: its only column of numbers]
    #[arg(long, value_name = "NAME")]
    column: Option<String>,
    /// σ, the known standard deviation of one observation
    #[arg(long, value_name = "S", default_value_t = 1.0, value_parser = real(1e-30..=1e30))]
    sigma: f64,
    /// μ, the mean of the prior
    #[arg(long, value_name = "M", default_value_t = 0.0, value_parser = real(-1e30..=1e30))]
    prior_mean: f64,
    /// κ, the standard deviation of the prior
    #[arg(long, value_name = "S", default_value_t = 1.0, value_parser = real(1e-30..=1e30))]
    prior_sd: f64,
    /// The fixed θ under which the experiment is repeated [default: μ + 3κ]
    #[arg(long, value_name = "T", value_parser = real(-1e32..=1e32))]
    theta: Option<f64>,
}

impl Settings {
    fn fixed_theta(&self) -> f64 {
        self.theta.unwrap_or(self.prior_mean + 3.0 * self.prior_sd)
    }
}

/// All that is fixed before the first step.
struct Study {
    model: Model,
    source: String,
    observations: Vec<f64>,
    /// The sample after each arrival, from none of the observations to all.
    arrivals: Vec<Sample>,
    /// The least and the greatest observation.
    extent: Interval,
    left_out: usize,
    notes: Vec<String>,
    roles: Account,
}

impl Study {
    fn new(settings: &Settings) -> Result<Self> {
        ensure!(settings.column.is_none() || settings.data.is_some(), "--column needs --data FILE");
        let mut roles = Account::default();
        let (source, observations, left_out, mut notes) = match &settings.data {
            Some(file) => {
                let reading = observations::sample(&file.0, settings.column.as_deref())?;
                roles = reading.roles;
                (format!("{} in {}", reading.data.0, file.name()), reading.data.1, reading.left_out, reading.notes)
            }
            None if settings.observations.is_empty() => ("example data".into(), EXAMPLE.to_vec(), 0, Vec::new()),
            None => ("data as typed".into(), settings.observations.clone(), 0, Vec::new()),
        };
        let model = Model { prior: Normal { mean: settings.prior_mean, sd: settings.prior_sd }, sigma: settings.sigma };
        let mut arrivals = vec![Sample::default()];
        let mut sample = Sample::default();
        for &observation in &observations {
            sample = sample.with(observation);
            if sample.count == observations.len() || sample.count == arrived_by(arrivals.len() as u64) {
                arrivals.push(sample);
            }
        }
        notes.extend(misfits(model, sample, &observations));
        let extent = Interval::spanning(observations.iter().copied()).unwrap_or(model.prior.central());
        Ok(Self { model, source, observations, arrivals, extent, left_out, notes, roles })
    }

    /// The observations that have arrived by a step.
    fn at(&self, step: u64) -> Sample {
        self.arrivals[step.min(self.arrivals.len() as u64 - 1) as usize]
    }

    fn whole(&self) -> Sample {
        self.at(u64::MAX)
    }

    fn posterior(&self) -> Normal {
        self.model.posterior(self.whole())
    }
}

fn arrived_by(step: u64) -> usize {
    (step.min(SINGLY) as f64 * pow(1.5, step.saturating_sub(SINGLY) as f64)) as usize
}

/// Signs that σ or the prior was left at a default that does not suit the data.
fn misfits(model: Model, sample: Sample, observations: &[f64]) -> impl Iterator<Item = String> {
    let freedom = sample.count as f64 - 1.0;
    let spread = (observations.iter().map(|y| square(y - sample.mean)).sum::<f64>() / freedom).sqrt();
    let is_off = sample.count >= 5 && ln(spread / model.sigma).abs() > 0.2 + 3.5 / freedom.sqrt();
    let surprise = (sample.mean - model.prior.mean).abs() / hypot(model.prior.sd, model.likelihood(sample).sd);
    let (spread, sigma) = (number::significant(spread, 3), number::plain(model.sigma));
    let sigma = is_off.then(|| match observations.iter().all(|&y| y == observations[0]) {
        true => format!("the observations are constant, though σ is {sigma}; is this the right column?"),
        false => format!("the observations have a deviation of {spread}, but σ is {sigma}; set --sigma"),
    });
    let prior =
        (surprise > 4.0).then(|| "the data lie far outside the prior; set --prior-mean and --prior-sd".to_owned());
    sigma.into_iter().chain(prior)
}

#[derive(Clone)]
pub struct Gaussian {
    study: Arc<Study>,
    rng: Rng,
    /// Draws from the posterior given all the observations.
    draws: Monitor,
    repetitions: [Repetitions; 2],
}

impl Gaussian {
    fn under_notes<'a>(&self, view: Panel<'a>) -> Panel<'a> {
        let notes = datafile::notes(&self.study.notes).chain(datafile::roles(&self.study.roles));
        Panel::rows(notes.chain([view.slot().weight(1).priority(Priority::Essential)]))
    }

    /// The standard deviation of the draws.
    fn spread(&self) -> Option<f64> {
        Some(self.draws.series(0)[0].variance().sqrt()).filter(|_| self.draws.steps() > 1)
    }
}

impl Scene for Gaussian {
    type Settings = Settings;

    const ABOUT: About = About {
        name: "gaussian",
        title: "From prior to posterior",
        summary: "Bayes in closed form: a normal mean, its credible interval and its predictions",
        explanation: "Each observation is N(θ, σ²) with σ known, and the prior for θ is N(μ, κ²). The posterior is \
            then N(ν, ω²): precisions add, 1/ω² = 1/κ² + n/σ², and ν is the mean of μ and ȳ weighted by them. No \
            simulation is needed, which makes this the place to check that simulation works.\n\n\
            At each step one more observation arrives, one θ is drawn from the final posterior, and the whole \
            experiment is repeated once. A confidence interval holds θ in 95% of repetitions whatever θ is. A \
            credible interval does so on average over the prior: more often for a θ near μ, less often far from it.\n\n\
            Try v for the other views, + for more draws, [ ] for the prior's width and { } to move the fixed θ.",
        unit: "draw",
        steps: 100_000,
        speed: 1.5,
        has_draws: true,
    };

    #[rustfmt::skip]
    const VIEWS: &[View<Self>] = &[
        View::new("update", |scene: &Self, _| scene.under_notes(pictures::update(scene)),
            "Each observation pulls the posterior from the prior towards the data.")
            .saying(|scene, _| (scene.draws.steps() == 0).then(|| "Before any data, the prior says where θ may lie.".into())),
        View::new("predictive", |scene, _| scene.under_notes(pictures::predictive(scene)),
            "Where will the next observation fall? Doubt about θ widens the prediction."),
        View::new("draws", |scene, camera| scene.under_notes(pictures::draws(scene, camera)),
            "Random draws from the posterior fill in the curve that the formula gives."),
        View::new("intervals", |scene, camera| scene.under_notes(intervals::picture(&scene.repetitions, camera)),
            "Repeat the experiment. How often does each kind of 95% interval miss θ?"),
        View::new("likelihood", |scene, _| scene.under_notes(pictures::likelihood(scene)),
            "The data alone: the higher the curve, the better that θ explains them."),
    ];

    const TERMS: &[(&str, &str)] = &[
        ("θ", "the unknown mean of the observations"),
        ("y", "an observation"),
        ("ȳ", "the mean of the observations"),
        ("σ", "how far one observation typically strays from θ"),
        ("μ", "the centre of the prior"),
        ("κ", "the width of the prior"),
        ("ν", "the centre of the posterior"),
        ("ω", "the width of the posterior"),
        ("N", "N(a, b²) is the bell curve with centre a and width b"),
        ("credible", "holding θ with probability 95%, given the data and the prior"),
        ("confidence", "holding θ in 95% of experiments, whatever θ is"),
        ("missed", "the share of all the intervals that left θ out"),
        ("predictive", "the law of the next observation, allowing for doubt about θ"),
        ("plug-in", "the same as if θ were known to be the data's mean"),
    ];

    fn controls() -> Controls<Self> {
        Controls::<Self>::default()
            .knob(Knob::Main, "prior", Then::Continue, |next, notches, _| {
                let widths = [0.05, 0.1, 0.2, 0.3, 0.5, 0.7, 1.0, 1.5, 2.0, 3.0, 5.0, 10.0, 30.0, 100.0];
                let widths = widths.map(|width| (width * next.sigma).clamp(1e-30, 1e30));
                // The experiment stays as it was, and only the analysis changes.
                (next.theta, next.prior_sd) = (Some(next.fixed_theta()), turn(&widths, next.prior_sd, notches));
                Ok(())
            })
            .knob(Knob::Second, "fixed θ", Then::Continue, |next, notches, _| {
                let places = (-12..=12).map(|half| next.prior_mean + f64::from(half) * next.prior_sd / 2.0);
                next.theta = Some(turn(&places.collect::<Vec<_>>(), next.fixed_theta(), notches));
                Ok(())
            })
    }

    fn open(settings: &Settings, seed: u64) -> Result<Self> {
        let (study, stream) = (Study::new(settings)?, Stream::new(seed));
        let posterior = study.posterior();
        ensure!(
            posterior.sd > 1e-12 * posterior.mean.abs(),
            "the posterior is too narrow for its position to be computed; subtract a constant from the data and the prior mean"
        );
        let repeat =
            |nature, name| Repetitions::new(study.model, nature, study.whole().count, stream.named(name).rng());
        let (range, law) = (
            Interval::around(posterior.mean, 4.0 * posterior.sd),
            Law::with_moments(posterior.mean, posterior.sd * posterior.sd, 0.0),
        );
        let theta = Quantity::variable("theta", 0).across(range).counted_in(Histogram::new(range, 48)).known(law);
        Ok(Self {
            rng: stream.named("posterior").rng(),
            draws: Monitor::new("posterior", Problem::new(&["theta"], [theta]), 1, 0)
                .independent(true)
                .toned(pictures::POSTERIOR),
            repetitions: [repeat(Nature::Fixed(settings.fixed_theta()), "fixed"), repeat(Nature::FromPrior, "prior")],
            study: Arc::new(study),
        })
    }

    fn advance(&mut self, steps: u64, sink: &mut Sink) -> Result<()> {
        let posterior = self.study.posterior();
        self.draws.run_each(steps, sink, || {
            self.repetitions.iter_mut().for_each(Repetitions::step);
            [posterior.draw(&mut self.rng)]
        })
    }

    fn report(&self) -> Vec<LaneReport> {
        let Study { model, left_out, notes, roles, .. } = &*self.study;
        let (sample, posterior) = (self.study.whole(), self.study.posterior());
        let lane = LaneReport::new("posterior")
            .reading(roles)
            .warn(notes)
            .estimate("theta", self.draws.estimates()[0].clone().with("sd", self.spread()));
        let coverages = self.repetitions.iter().flat_map(Repetitions::named_coverages);
        let lane = coverages.fold(lane, |lane, (name, coverage)| lane.estimate(name, coverage));
        vec![
            lane.count("observations", sample.count as u64)
                .count("rows_left_out", *left_out as u64)
                .figure("sample_mean", sample.mean)
                .figure("posterior_mean", posterior.mean)
                .figure("posterior_sd", posterior.sd)
                .figure("credible_lower", posterior.central().lower)
                .figure("credible_upper", posterior.central().upper)
                .figure("predictive_sd", model.predictive(sample).sd),
        ]
    }

    fn subject(&self) -> Line {
        let sigma = format!("σ = {}", number::plain(self.study.model.sigma));
        format!("y ~ N(θ, σ²), {sigma}; {}", self.study.source).or(format!("y ~ N(θ, σ²), {sigma}")).or(sigma)
    }
}
