//! A scene of your own, in the whole of `monte`: darts at a square, whose hits on a circle estimate π.
//!
//! ```sh
//! cargo run --example own_scene -- darts
//! cargo run --example own_scene -- darts --radius 0.5 --report
//! ```

use std::{f64::consts::PI, process::ExitCode};

use anyhow::Result;
use monte::{
    figure::{Fill, Layer, Panel, Plot, Styled, Tone},
    framework::{About, Camera, Controls, Draws, Entry, Knob, LaneReport, Scene, Sink, Then, View, values::real},
    geometry::{Window, Xy},
    random::{Rng, Stream},
    stats::{Correlation, Estimate, Recent, Series},
};

fn main() -> Result<ExitCode> {
    monte::scene::CATALOGUE.add(Entry::of::<Darts>())?;
    Ok(monte::cli::main())
}

/// These are the scene's flags, its settings in a lesson, and what `o` can change.
#[derive(clap::Args, Clone, serde::Serialize)]
struct Settings {
    /// The radius of the circle, in a square of side 2
    #[arg(long, default_value_t = 1.0, value_parser = real(0.25..=1.0))]
    radius: f64,
}

#[derive(Clone)]
struct Darts {
    radius: f64,
    rng: Rng,
    scores: Series,
    latest: Recent<Xy, 1000>,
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
        Ok(Self { radius, rng: Stream::new(seed).rng(), scores: Series::default(), latest: Recent::default() })
    }

    fn advance(&mut self, steps: u64, sink: &mut Sink) -> Result<()> {
        for _ in 0..steps {
            let dart = [(); 2].map(|()| 2.0 * self.rng.uniform() - 1.0);
            self.scores.push(if self.is_hit(dart) { 4.0 / (self.radius * self.radius) } else { 0.0 });
            self.latest.push(dart);
            let first = self.scores.count();
            sink.take(Draws {
                lane: "darts",
                chain: 1,
                first,
                variables: &["x", "y"],
                values: &dart,
                accepted: &[true],
            })?;
        }
        Ok(())
    }

    fn report(&self) -> Vec<LaneReport> {
        vec![LaneReport::new("darts").estimate("pi", self.estimate())]
    }
}

impl Darts {
    fn is_hit(&self, [x, y]: Xy) -> bool {
        x * x + y * y < self.radius * self.radius
    }

    fn estimate(&self) -> Estimate {
        self.scores.estimate(Correlation::Ignored).beside(Some(PI))
    }

    fn board(&self, _: Camera) -> Panel<'_> {
        let (hits, misses) = self.latest.iter().partition(|&&dart| self.is_hit(dart));
        let board = Plot::map(Window::new(-1.0, 1.0, -1.0, 1.0))
            .with(Layer::Points(hits, Tone::Lane(0), Fill::Solid))
            .with(Layer::Points(misses, Tone::Muted, Fill::Solid));
        let so_far = self.estimate().value.map_or(String::new(), |value| format!("π ≈ {value:.4}"));
        Panel::rows([board.slot(), Panel::line(format!("radius {}  ", self.radius).muted() + so_far.bold()).slot()])
    }
}
