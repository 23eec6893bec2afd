//! Weighted clouds side by side: importance sampling, SMC, nested sampling and SVGD.

use crate::{
    framework::ControlTable,
    monitor::checks::{self, Sample},
    particle::{self, Ensemble, Method, Progress, Weighted},
    scene::prelude::*,
};

const TARGET: &str = "meng";
const MOST_LANES: usize = 8;
/// The numbers of particles that the knob turns through.
const LADDER: [usize; 12] = [20, 50, 100, 200, 500, 1000, 2000, 5000, 10_000, 20_000, 50_000, 100_000];
/// The most particles drawn in a lane.
const SHOWN: usize = 1000;
/// The radius of a particle whose weight is not shown.
const SPECK: f64 = 0.3;

#[derive(Args, Clone, Serialize)]
pub struct Settings {
    #[command(flatten)]
    #[serde(flatten)]
    target: TargetOptions,
    /// A lane's method: importance, smc, nested or svgd; repeat it for more lanes
    #[arg(long, value_name = "NAME", default_values = particle::CATALOGUE.iter().map(|method| method.name))]
    method: Vec<Typed<Method>>,
    /// Particles in each lane; svgd takes at most 500
    #[arg(long, value_name = "N", default_value_t = 500, value_parser = count::<usize>(20..=100_000))]
    particles: usize,
}

#[derive(Clone, Copy, PartialEq)]
enum Sight {
    Clouds,
    Evidence,
}

#[derive(Clone)]
pub struct Particles {
    target: Target,
    /// That of x, y and log Z.
    problem: Arc<Problem>,
    lanes: Vec<Lane>,
    steps: u64,
}

#[derive(Clone)]
struct Lane {
    ensemble: Ensemble,
    /// The interval for log Z at ever sparser iterations, until the method finishes.
    history: Vec<(f64, Interval)>,
    estimates: OnceLock<Vec<Estimate>>,
}

impl Scene for Particles {
    type Settings = Settings;

    const ABOUT: About = About {
        name: "particles",
        title: "Clouds of weighted particles",
        summary: "Importance sampling, SMC, nested sampling and SVGD, with log Z beside the truth",
        explanation: "A Markov chain never learns Z, the integral of f, which is what compares one model with \
            another. These methods start from a broad distribution q whose integral is known, and keep account of \
            weight as they carry a cloud of particles to f. A disc's area is its particle's weight.\n\n\
            Importance sampling weighs its draws and leaves them where they fall. SMC moves them in small stages. \
            Nested sampling closes in on the peak, and leaves a trail of weighted shells. Each runs as ten \
            independent teams, whose disagreement gives the 95% interval. SVGD only approximates f, and gives \
            neither an interval nor Z.\n\n\
            Try t for multimodal or triangle, and see which lanes still agree with the exact answers.",
        unit: "iteration",
        steps: 300,
        speed: 10.0,
        has_draws: false,
    };

    #[rustfmt::skip]
    const VIEWS: &[View<Self>] = &[
        View::new("clouds", |scene, camera| scene.draw(Sight::Clouds, camera),
            "the particles over the target, each as large as its weight"),
        View::new("evidence", |scene, camera| scene.draw(Sight::Evidence, camera),
            "each estimate of log Z, closing on the truth"),
    ];

    fn controls() -> Controls<Self> {
        let methods = |in_use: &Typed<Method>| {
            particle::CATALOGUE.iter().map(|method| Choice::new(method.name, method.about, in_use.value.name)).collect()
        };
        ControlTable::lanes("method", methods)
            .within(|next: &mut Settings| &mut next.method)
            .and(TargetOptions::controls(TARGET, || Then::Restart).within(|next: &mut Settings| &mut next.target))
            .ladder(Knob::Main, "particles", Then::Restart, &LADDER, |next| &mut next.particles)
    }

    fn open(settings: &Settings, seed: u64) -> Result<Self> {
        ensure!(settings.method.len() <= MOST_LANES, "there can be at most {MOST_LANES} lanes");
        let target = settings.target.planar(TARGET)?;
        let lane = |(index, method): (usize, &Typed<Method>)| {
            let twins = settings.method[..index].iter().filter(|other| other.value.name == method.value.name).count();
            let stream = Stream::new(seed).named(method.value.name).child(twins as u64);
            Lane {
                ensemble: Ensemble::new(method.value, &target, settings.particles, stream),
                history: Vec::new(),
                estimates: OnceLock::new(),
            }
        };
        let lanes = settings.method.iter().enumerate().map(lane).collect();
        let log_z = Law::new(target.log_z(), Err(Withheld::NotComputed("it is no mean")));
        let quantities = [
            Quantity::of(&target, 0),
            Quantity::of(&target, 1),
            Quantity::derived("log_z", |_, _| f64::NAN).known(log_z),
        ];
        let problem = Arc::new(Problem::on(&target, quantities).in_window(settings.target.window(&target)?));
        Ok(Self { target, problem, lanes, steps: 0 })
    }

    fn advance(&mut self, steps: u64, _: &mut Sink) -> Result<()> {
        for Lane { ensemble, history, estimates } in &mut self.lanes {
            for step in self.steps + 1..=self.steps + steps {
                if ensemble.progress() == Progress::Finished {
                    break;
                }
                ensemble.step();
                estimates.take();
                if step.is_multiple_of((step / 64).next_power_of_two()) {
                    history.extend(ensemble.estimates()[2].interval().map(|interval| (step as f64, interval)));
                }
            }
        }
        self.steps += steps;
        Ok(())
    }

    fn report(&self) -> Vec<LaneReport> {
        let report = |lane: &Lane| {
            let Ensemble { method, particles, evaluations, .. } = lane.ensemble;
            let given = if method.is_approximation { 2 } else { 3 };
            LaneReport::new(method.name)
                .findings(self.problem.quantities.iter().zip(self.estimates(lane)).take(given))
                .count("particles", particles as u64)
                .count("evaluations", evaluations)
        };
        self.lanes.iter().map(report).collect()
    }

    fn subject(&self) -> Line {
        words::subject(&self.target)
    }

    fn lanes(&self) -> impl ExactSizeIterator<Item = LaneInfo> {
        self.lanes.iter().map(|Lane { ensemble, .. }| {
            LaneInfo::noted(ensemble.method.name, ensemble.method.explanation).bytes(40 * ensemble.particles + 150_000)
        })
    }
}

impl Particles {
    fn draw(&self, sight: Sight, camera: Camera) -> Panel<'_> {
        let lanes = camera.lanes(self.lanes.len(), |index| {
            let (lane, tone) = (&self.lanes[index], Tone::Lane(index));
            let estimates = self.estimates(lane);
            let (map, evidence) =
                (self.map(lane, tone).slot(), self.evidence(lane, &estimates[2], tone).slot().weight(1));
            let plots = match (camera.solo, sight) {
                (true, _) => Panel::columns([map.weight(3).priority(Priority::High), evidence.weight(2)]),
                (_, Sight::Clouds) => {
                    Panel::rows([map.at_least(8).weight(3).priority(Priority::High), evidence.at_least(6).weight(2)])
                }
                _ => Panel::rows([evidence]),
            };
            let body = Panel::rows([
                Panel::line(status(&lane.ensemble)).slot(),
                plots.slot().at_least(5).weight(1).priority(Priority::High),
                Panel::Lines(readouts(lane, estimates)).slot().priority(Priority::High),
                Panel::line(cost(&lane.ensemble)).slot().priority(Priority::Low),
            ]);
            (lane.ensemble.method.name.to_owned(), Line::default(), body)
        });
        let footer = |legend: &str| Panel::Ends(self.exact(), legend.muted().into());
        let footer = footer("a disc's area is its weight; grey: next to none; ± 95% interval").or_below(
            125,
            1,
            footer("size: weight"),
        );
        Panel::rows([lanes.slot().priority(Priority::Essential), footer.slot()])
    }

    fn estimates<'a>(&self, lane: &'a Lane) -> &'a [Estimate] {
        lane.estimates.get_or_init(|| {
            let particles = lane.ensemble.sample();
            let sample = |(axis, (quantity, estimate))| {
                let values = particles.iter().filter_map(|(at, weight): &Weighted| Some([*at.get(axis)?, *weight]));
                Sample::new(quantity, estimate).weighted(values.collect())
            };
            let samples = self.problem.quantities.iter().zip(lane.ensemble.estimates()).enumerate().map(sample);
            checks::judge(samples.collect(), None)
        })
    }

    fn map(&self, lane: &Lane, tone: Tone) -> Plot<'_> {
        let plot = Plot::map(self.problem.window).with_all(pair::density(&self.target, self.problem.window));
        let (cloud, retired) = (lane.ensemble.cloud(SHOWN), lane.ensemble.retired());
        if retired.is_empty() {
            return plot.with_all(discs(cloud, 1.0, tone));
        }
        let live = Layer::Discs(cloud.iter().map(|&(at, _)| (at, SPECK)).collect(), Tone::Ink);
        plot.with_all(discs(retired, cloud.len() as f64, tone)).with(live)
    }

    /// The estimate of log Z against the iteration.
    fn evidence(&self, lane: &Lane, now: &Estimate, tone: Tone) -> Panel<'_> {
        if lane.ensemble.method.is_approximation {
            return Panel::paragraph("\nIts particles carry no weights, so it gives no Z.".muted());
        }
        // A method that has finished keeps its answer.
        let latest = now.interval().map(|interval| (self.steps as f64, interval));
        let band: Vec<_> = lane.history.iter().copied().chain(latest).collect();
        let centre = now.truth.or(now.value.map(f64::round)).unwrap_or(0.0);
        let axes = [plots::time_axis("", self.steps), Axis::new("log Z", Interval::around(centre, 0.6))];
        plots::closing(axes, band, now.truth, tone).into()
    }

    /// The exact answers.
    fn exact(&self) -> Line {
        let means = || words::exact(&self.target, &self.problem.quantities[..2]);
        let Ok(log_z) = self.target.log_z() else { return means() };
        let log_z = "  log Z = ".tone(Tone::Truth) + number::fixed(log_z, 4).tone(Tone::Truth).bold();
        let with_means = means().0.pop().unwrap_or_default() + log_z.clone();
        with_means.or("▸ exact".tone(Tone::Truth) + log_z)
    }
}

/// Discs whose areas are `factor` times the weights. Those too light to see are faint dots.
fn discs<'a>(points: Vec<Weighted>, factor: f64, tone: Tone) -> [Layer<'a>; 2] {
    let sized = points.into_iter().map(|(at, weight)| (at, 0.5 * (factor * weight).sqrt()));
    let (heavy, light): (Vec<_>, Vec<_>) = sized.partition(|&(_, radius)| radius > 0.1);
    [Layer::Discs(light.into_iter().map(|(at, _)| (at, SPECK)).collect(), Tone::Faint), Layer::Discs(heavy, tone)]
}

/// What the method is doing.
fn status(ensemble: &Ensemble) -> Line {
    let wordings = match ensemble.progress() {
        _ if ensemble.method.is_approximation => {
            let wordings = ["an approximation: not a sample from f", "an approximation"];
            return wordings.map(|words| words.tone(Tone::Warn)).into_iter().collect();
        }
        Progress::Batches(batch) => {
            let batch = number::count(batch);
            [
                format!("draws from q, weighed by f/q: batch {batch}"),
                format!("batch {batch} from q"),
                format!("batch {batch}"),
            ]
        }
        Progress::Temperature(lambda) => {
            let lambda = number::fixed(lambda, 3);
            [format!("moving from q to f: λ = {lambda}"), format!("q to f: λ = {lambda}"), format!("λ = {lambda}")]
        }
        Progress::Enclosed(share) => {
            let share = format!("{}%", number::significant(100.0 * share, 2));
            [format!("live particles in the top {share} of q"), format!("in top {share} of q"), format!("top {share}")]
        }
        Progress::Moving | Progress::Finished => ["finished"; 3].map(String::from),
    };
    wordings.into_iter().map(Styled::muted).collect()
}

fn readouts(lane: &Lane, estimates: &[Estimate]) -> Vec<Line> {
    let log_z = match lane.ensemble.method.is_approximation {
        true => "log Z: not given".muted().into(),
        false => readout::estimate("log Z", &estimates[2]),
    };
    vec![readout::estimate("E[x]", &estimates[0]), readout::estimate("E[y]", &estimates[1]), log_z]
}

fn cost(ensemble: &Ensemble) -> Line {
    let (particles, work) = (number::count(ensemble.particles as u64), number::compact(ensemble.evaluations as f64));
    let wordings = [
        format!("{particles} particles, {work} evaluations"),
        format!("N={particles}, {work} evals"),
        format!("{work} evals"),
    ];
    wordings.into_iter().map(Phrase::from).map(Styled::muted).collect()
}
