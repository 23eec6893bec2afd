//! A scene of your own, in the whole of `monte`: darts at a square, whose hits on a circle estimate π.
//!
//! ```sh
//! cargo run --example own_scene -- darts
//! cargo run --example own_scene -- darts --radius 0.5 --report
//! ```

use std::{f64::consts::PI, process::ExitCode};

use monte::{framework::Entry, scene::prelude::*};

fn main() -> Result<ExitCode> {
    monte::scene::CATALOGUE.add(Entry::of::<Darts>())?;
    Ok(monte::cli::main())
}

/// These are the scene's flags, its settings in a lesson, and what `o` can change.
#[derive(Args, Clone, Serialize)]
struct Settings {
    /// The radius of the circle, in a square of side 2
    #[arg(long, default_value_t = 1.0, value_parser = real(0.25..=1.0))]
    radius: f64,
}

#[derive(Clone)]
struct Darts {
    radius: f64,
    rng: Rng,
    /// It keeps the draws, the estimate, its interval and any doubt about that.
    monitor: Monitor,
}

impl Scene for Darts {
    type Settings = Settings;

    const ABOUT: About = About {
        name: "darts",
        title: "Darts find π",
        summary: "The share of darts that land in a circle estimates π",
        explanation: "A dart lands in the circle with chance πr²/4, so 4/r² for a hit has mean π. Try [ for a worse r.",
        unit: "dart",
        steps: 100_000,
        speed: 100.0,
        has_draws: true,
    };

    const VIEWS: &[View<Self>] = &[View::new("board", Self::board, "the latest darts, and the estimate")];

    fn controls() -> Controls<Self> {
        let radii = &[0.25, 0.5, 0.75, 1.0];
        Controls::<Self>::default().ladder(Knob::Main, "radius", Then::Continue, radii, |next| &mut next.radius)
    }

    fn open(&Settings { radius }: &Settings, seed: u64) -> Result<Self> {
        let score =
            move |_: &[f64], dart: &[f64]| f64::from(is_hit([dart[0], dart[1]], radius)) * 4.0 / (radius * radius);
        let pi = Quantity::derived("pi", score).known(Law::new(Ok(PI), Ok(PI * (4.0 / (radius * radius) - PI))));
        let darts = [Quantity::variable("x", 0), Quantity::variable("y", 1)];
        let problem = Problem::new(&AXES, [pi]).watching(darts).showing([1, 2]);
        Ok(Self {
            radius,
            rng: Stream::new(seed).rng(),
            monitor: Monitor::new("darts", problem, 1, 0).independent(true),
        })
    }

    fn advance(&mut self, steps: u64, sink: &mut Sink) -> Result<()> {
        self.monitor.run_each(steps, sink, || [(); 2].map(|()| 2.0 * self.rng.uniform() - 1.0))
    }

    fn report(&self) -> Vec<LaneReport> {
        vec![LaneReport::new("darts").findings(self.monitor.findings())]
    }
}

fn is_hit([x, y]: Xy, radius: f64) -> bool {
    x * x + y * y < radius * radius
}

impl Darts {
    fn board(&self, _: Camera) -> Panel<'_> {
        let (hits, misses) =
            self.monitor.lead().recent.iter().rev().take(1000).partition(|&&dart| is_hit(dart, self.radius));
        let board = Plot::map(Window::new(-1.0, 1.0, -1.0, 1.0))
            .with(Layer::Points(hits, Tone::Lane(0), Fill::Solid))
            .with(Layer::Points(misses, Tone::Muted, Fill::Solid));
        let so_far = self.monitor.estimates()[0].value.map_or(String::new(), |value| format!("π ≈ {value:.4}"));
        Panel::rows([board.slot(), Panel::line(format!("radius {}  ", self.radius).muted() + so_far.bold()).slot()])
    }
}
