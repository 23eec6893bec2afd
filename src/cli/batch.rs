//! Runs without a terminal.

use std::{
    io::{self, Write},
    path::{Path, is_separator},
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering},
    },
    time::{Duration, Instant},
};

use anyhow::{Result, ensure};
use indicatif::{ProgressBar, ProgressStyle};

use super::arguments::Outputs;
use crate::{
    export::{self, DrawWriter, Film, Format},
    lesson::Lesson,
    render::{Look, Theme},
    run::{Run, Score},
    stage::Stage,
};

/// A signal came while a file was being written, and the draft was thrown away.
#[derive(Debug, thiserror::Error)]
#[error("interrupted")]
pub struct Interrupted(pub u8);

/// Runs a stage on to `goal`, and writes whatever was asked for. A GIF shows the `film`.
pub fn run(mut stage: Stage, goal: u64, film: Film, outputs: &Outputs) -> Result<()> {
    let to_stdout = [&outputs.draws, &outputs.render].into_iter().flatten().filter(|path| *path == "-").count();
    ensure!(
        to_stdout + usize::from(outputs.json || outputs.report) <= 1,
        "only one thing can go to standard output; give --draws or --render a file"
    );
    // A wrong ending is refused before a long run, not after it.
    let picture = outputs.render.as_deref().map(|path| Format::of(path).map(|format| (path, format))).transpose()?;
    let (look, screen, goal) = (outputs.look(), outputs.screen.unwrap_or_default(), goal.min(stage.run.last_step()));
    let mut filmed = stage.clone();
    if let Some(path) = &outputs.draws {
        write_draws(Arc::make_mut(&mut stage.run), &stage.score, goal, path)?;
    }
    match picture {
        Some((path, Format::Gif)) => {
            advance(&mut filmed, film.from);
            let progress = Progress::new();
            let bytes = film.shoot(&mut filmed, look.theme, screen, |done| progress.show(done))?;
            export::write_whole(path, |file| Ok(file.write_all(&bytes)?))?;
            stage = filmed;
        }
        _ => {
            advance(&mut stage, goal);
            picture.map_or(Ok(()), |(path, _)| export::render(&stage, look, screen, path))?;
        }
    }
    let report = || stage.run.report(&stage.score);
    if outputs.json {
        writeln!(io::stdout(), "{}", serde_json::to_string_pretty(&report())?)?;
    } else if outputs.report || outputs.draws.is_none() && outputs.render.is_none() {
        write!(io::stdout(), "{}", export::table(&report()))?;
    }
    Ok(())
}

/// Whether the picture asked for is one that moves.
pub fn wants_film(outputs: &Outputs) -> bool {
    outputs.render.as_deref().is_some_and(|path| matches!(Format::of(path), Ok(Format::Gif)))
}

/// Whether `--render` names a folder: one that exists, or a name with a final slash or no ending.
pub fn names_folder(path: &Path) -> bool {
    path != "-" && (path.is_dir() || path.extension().is_none() || path.to_string_lossy().ends_with(is_separator))
}

/// Writes every slide of a lesson and its handout, which is for paper and so light unless told otherwise.
pub fn handout(lesson: &Arc<Lesson>, folder: &Path, outputs: &Outputs) -> Result<()> {
    let look = Look { theme: outputs.theme.chosen().unwrap_or(Theme::Light), ..outputs.look() };
    let (progress, done, beats) = (Progress::new(), AtomicUsize::new(1), lesson.places().count() as f64);
    export::handout(lesson, look, outputs.screen.unwrap_or_default(), folder, || {
        progress.show(done.fetch_add(1, Ordering::Relaxed) as f64 / beats);
    })
}

fn advance(stage: &mut Stage, goal: u64) {
    let (run, progress) = (Arc::make_mut(&mut stage.run), Progress::new());
    while run.step < goal.min(run.last_step()) {
        run.advance_within(goal, &stage.score, Duration::from_millis(200));
        progress.show(run.step as f64 / goal as f64);
    }
}

fn write_draws(run: &mut Run, score: &Score, goal: u64, path: &Path) -> Result<()> {
    let signal = Arc::new(AtomicUsize::new(0));
    #[cfg(unix)]
    if path != "-" {
        for number in [signal_hook::consts::SIGINT, signal_hook::consts::SIGTERM, signal_hook::consts::SIGHUP] {
            signal_hook::flag::register_usize(number, signal.clone(), number as usize)?;
        }
    }
    let (progress, lanes) = (Progress::new(), run.scene.lanes().len() as f64);
    let (mut lanes_done, mut reached) = (0.0, 0);
    export::write_whole(path, |file| {
        let mut writer = DrawWriter::new(file);
        run.advance_into(goal, score, &mut |draws| {
            let signal = signal.load(Ordering::Relaxed);
            ensure!(signal == 0, Interrupted(signal as u8));
            lanes_done += f64::from(draws.chain == 1 && draws.first < reached);
            reached = draws.first;
            if draws.chain == 1 {
                progress.show((lanes_done + reached as f64 / goal as f64) / lanes);
            }
            writer.write(draws)
        })?;
        writer.finish()
    })
}

/// A bar on standard error, if that is a terminal and the run is long enough to need one.
struct Progress {
    bar: ProgressBar,
    began: Instant,
}

impl Progress {
    fn new() -> Self {
        let style = ProgressStyle::with_template("{wide_bar} {percent:>3}%  {eta} left");
        let bar = ProgressBar::new(10_000).with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()));
        Self { bar, began: Instant::now() }
    }

    fn show(&self, done: f64) {
        if self.began.elapsed() > Duration::from_millis(300) {
            self.bar.set_position((done * 1e4) as u64);
        }
    }
}
