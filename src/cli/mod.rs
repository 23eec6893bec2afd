//! The command line: what was asked for, and whether it needs a terminal.

mod arguments;
mod batch;
mod listing;

pub use arguments::command;

use std::{
    io::{self, IsTerminal, Write},
    process::ExitCode,
    sync::Arc,
};

use anyhow::{Context, Result, anyhow, ensure};
use clap::{
    ArgMatches, FromArgMatches,
    error::{ContextKind, ErrorKind},
};

use crate::{
    app::App,
    export::{self, Film},
    framework::{Camera, Entry},
    lesson::{Beat, Source},
    render::layout::Alphabet,
    run::{Score, Speed},
    scene,
    stage::{Cue, Stage},
    terminal::{self, Ending, Wishes},
};
use arguments::{Outputs, Play, SceneOptions, Tool};

/// The exit status for bad input, as clap's own is.
const BAD_INPUT: u8 = 2;

/// Runs the program.
pub fn main() -> ExitCode {
    let error = match parse().and_then(|matches| dispatch(&matches)) {
        Ok(Ending::Quit) => return ExitCode::SUCCESS,
        Ok(Ending::Signal(signal)) => return ExitCode::from(128 + signal),
        Err(error) => error,
    };
    if let Some(batch::Interrupted(signal)) = error.downcast_ref() {
        return ExitCode::from(128 + signal);
    }
    // Whoever was reading, such as `head`, has seen enough.
    if error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe) {
        return ExitCode::SUCCESS;
    }
    let lines: Vec<_> = format!("{error:#}").lines().map(|line| Alphabet::Unicode.spell(line)).collect();
    _ = writeln!(io::stderr(), "error: {}", lines.join("\n"));
    ExitCode::from(BAD_INPUT)
}

fn parse() -> Result<ArgMatches> {
    command().try_get_matches().map_err(|error| match error.get(ContextKind::InvalidSubcommand) {
        Some(name) if error.kind() == ErrorKind::ArgumentConflict => {
            anyhow!("put {name} before the options: monte {name} [OPTIONS]")
        }
        _ => error.exit(),
    })
}

fn dispatch(matches: &ArgMatches) -> Result<Ending> {
    let (name, options) = matches.subcommand().unwrap_or((scene::OPENING.about.name, matches));
    if let Ok(entry) = scene::named(name) {
        return run_scene(entry, options);
    }
    let mut text = Vec::new();
    match Tool::from_arg_matches(matches)? {
        Tool::Play(play) => return run_lesson(&play),
        Tool::List { json } => text = listing::list(json)?.into_bytes(),
        Tool::Completions { shell } => clap_complete::generate(shell, &mut command(), "monte", &mut text),
        Tool::Man => listing::manual(&mut text)?,
    }
    print(&text)
}

fn print(text: &[u8]) -> Result<Ending> {
    io::stdout().write_all(text)?;
    Ok(Ending::Quit)
}

fn run_scene(entry: &'static Entry, matches: &ArgMatches) -> Result<Ending> {
    let options = SceneOptions::from_arg_matches(matches)?;
    let mut score = Score::new(entry.setup_from(matches)?, options.seed);
    for (step, settings) in &options.edit {
        score = score.edited(*step, score.setup_at(*step).with(&entry.read_settings(settings)?)?);
    }
    let view = options.view.as_deref().map_or(Ok(0), |name| entry.view(name))?;
    let camera = Camera { view, ..Camera::default() }.on_lane(options.lane);
    let speed = options.speed.unwrap_or(Speed::PerSecond(entry.about.speed));
    let has_lane = |stage: &Stage| {
        let lanes = stage.run.scene.lanes().len();
        ensure!(options.lane <= lanes, "there is no --lane {}; choose from 1 to {lanes}, or 0 for all", options.lane);
        Ok(())
    };
    if !is_live(&options.outputs) {
        let stage = Stage { run: Arc::new(score.start()?), score: Arc::new(score), camera, speed, cue: None };
        has_lane(&stage)?;
        let is_timed = batch::wants_film(&options.outputs) && speed != Speed::Max;
        let goal = options.steps.unwrap_or(if is_timed { Film::steps_at(speed) } else { entry.about.steps });
        let film = options.speed.map_or(Film::new(0, goal, speed), |speed| Film::ending_at(goal, speed));
        return batch::run(stage, goal, film, &options.outputs).map(|()| Ending::Quit);
    }
    let mut app = App::new(score, camera, speed, options.outputs.look())?;
    has_lane(&app.stage())?;
    if options.paused || options.steps.is_some() {
        app.pause_at(options.steps.unwrap_or(0));
    }
    perform(app, &options.outputs)
}

fn run_lesson(play: &Play) -> Result<Ending> {
    let source = Source::find(&play.lesson)?;
    if play.print {
        return print(source.text()?.as_bytes());
    }
    let lesson = Arc::new(source.load()?);
    if play.check {
        lesson.rehearse()?;
        let claims: usize = lesson.places().map(|place| lesson.beat(place).claims.len()).sum();
        let counts =
            format!("slides: {}, beats: {}, claims that hold: {claims}", lesson.slides.len(), lesson.places().count());
        return print(format!("{} is sound ({counts})\n", source.name()).as_bytes());
    }
    if let Some(folder) = play.outputs.render.as_deref().filter(|path| batch::names_folder(path)) {
        let Outputs { report, json, draws, .. } = &play.outputs;
        ensure!(
            play.slide.is_none() && !report && !json && draws.is_none(),
            "a folder takes the whole lesson; with --slide, --report, --json or --draws, render a file such as slide.svg"
        );
        return batch::handout(&lesson, folder, &play.outputs).map(|()| Ending::Quit);
    }
    let place = play.slide.unwrap_or_default();
    let slide =
        lesson.slides.get(place.slide).with_context(|| format!("--slide runs from 1 to {}", lesson.slides.len()))?;
    slide
        .beats
        .get(place.beat)
        .ok_or_else(|| anyhow!("the beats of that slide run from 1 to {}", slide.beats.len()))?;
    let cue = Cue { lesson, place };
    if is_live(&play.outputs) {
        return perform(App::lesson(cue, play.outputs.look())?, &play.outputs);
    }
    let &Beat { from, to, speed, .. } = cue.beat();
    batch::run(Stage::start_of(cue)?, to, Film::new(from, to, speed), &play.outputs).map(|()| Ending::Quit)
}

fn is_live(outputs: &Outputs) -> bool {
    !outputs.report
        && !outputs.json
        && outputs.draws.is_none()
        && outputs.render.is_none()
        && io::stdout().is_terminal()
}

fn perform(mut app: App, outputs: &Outputs) -> Result<Ending> {
    let wishes = Wishes { theme: outputs.theme.chosen(), marks: outputs.marks.chosen() };
    let ending = terminal::perform(&mut app, wishes)?;
    if ending == Ending::Quit {
        let command = Alphabet::Unicode.spell(&export::command(&app.stage())?);
        _ = writeln!(io::stderr(), "To return here: {command}");
    }
    Ok(ending)
}
