//! Lessons: slides that are scenes with settings and words, read from TOML.

mod caption;
mod file;
mod rehearse;

pub use caption::Figures;
pub use file::{FORMAT, Mistake};

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use anyhow::{Context, Result, ensure};

use crate::{
    framework::Camera,
    names,
    run::{Score, Speed},
};

/// A lesson's file may be this long.
const MOST_BYTES: u64 = 1 << 20;

/// A lesson inside the program.
pub struct BuiltIn {
    /// Its name on the command line.
    pub name: &'static str,
    /// What it covers.
    pub summary: &'static str,
    /// Its file.
    pub text: &'static str,
}

macro_rules! built_in {
    ($name:literal, $summary:literal) => {
        BuiltIn { name: $name, summary: $summary, text: include_str!(concat!("../../assets/lessons/", $name, ".toml")) }
    };
}

/// The built-in lessons.
#[rustfmt::skip]
pub static CATALOGUE: &[BuiltIn] = &[
    built_in!("full-monte", "Meng's talk: MCMC, from a coin to the good and the ugly"),
    built_in!("simulation", "The Oxford lecture: integrals, spins, options and Bayes"),
    built_in!("samplers", "The samplers, from the random walk to NUTS and SMC"),
    built_in!("mistakes", "The classic mistakes, and what each does to the answer"),
];

/// Where a lesson comes from.
#[derive(Clone)]
pub enum Source {
    /// The program itself.
    BuiltIn(&'static BuiltIn),
    /// A file.
    File(PathBuf),
}

impl Source {
    /// The built-in lesson with this name, or else the file, or the saved moment in the folder, at this path.
    pub fn find(name: &Path) -> Result<Self> {
        match names::find("lesson", &name.to_string_lossy(), CATALOGUE, |lesson| lesson.name) {
            Ok(lesson) => Ok(Self::BuiltIn(lesson)),
            Err(_) if name.is_dir() => Ok(Self::File(name.join("lesson.toml"))),
            Err(_) if name.exists() || name.extension().is_some() => Ok(Self::File(name.to_owned())),
            Err(unknown) => anyhow::bail!("{unknown}, or give the path of a lesson's file"),
        }
    }

    /// The name to play it by.
    pub fn name(&self) -> String {
        match self {
            Self::BuiltIn(lesson) => lesson.name.to_owned(),
            Self::File(path) => path.display().to_string(),
        }
    }

    /// The lesson's file, as it is.
    pub fn text(&self) -> Result<String> {
        use std::io::Read;
        let path = match self {
            Self::BuiltIn(lesson) => return Ok(lesson.text.to_owned()),
            Self::File(path) => path,
        };
        let text = std::fs::File::open(path).and_then(|file| std::io::read_to_string(file.take(MOST_BYTES + 1)));
        let text = text.with_context(|| format!("cannot read {}", path.display()))?;
        ensure!(text.len() as u64 <= MOST_BYTES, "{} is longer than a lesson may be (1 MiB)", path.display());
        Ok(text)
    }

    /// Reads the lesson. Each scene of a user's file is opened once, so that no mistake waits for the stage.
    pub fn load(&self) -> Result<Lesson> {
        let lesson = file::parse(&self.text()?, self)?;
        if let Self::File(_) = self {
            lesson.inspect()?;
        }
        Ok(lesson)
    }
}

/// A talk.
pub struct Lesson {
    /// Where it was read from.
    pub source: Source,
    /// Its title.
    pub title: String,
    /// Its slides; there is at least one.
    pub slides: Vec<Slide>,
    /// Every file that is read to load it: its own, and the data of all its slides.
    pub files: Vec<PathBuf>,
}

/// One scene and what is said of it.
pub struct Slide {
    /// Its heading.
    pub title: String,
    /// A fuller explanation, for a student alone.
    pub more: String,
    /// Something for that student to try.
    pub exercise: String,
    /// What each press of PgDn shows; there is at least one.
    pub beats: Vec<Beat>,
}

/// One stretch of a run, with its words. It depends on nothing but the lesson's file.
#[derive(Clone)]
pub struct Beat {
    /// The run.
    pub score: Arc<Score>,
    /// The step at which it opens.
    pub from: u64,
    /// The step at which it pauses.
    pub to: u64,
    /// How fast it plays.
    pub speed: Speed,
    /// How it is looked at.
    pub camera: Camera,
    /// The words under the picture, with `{figures}` from the run.
    pub caption: String,
    /// A prediction that the audience is asked for.
    pub ask: String,
    /// What takes the question's place once the beat has run.
    pub answer: String,
    /// Comparisons of figures that must hold at the end of the beat.
    pub claims: Vec<String>,
    /// The line of the file at which each key was last given, for naming mistakes.
    lines: indexmap::IndexMap<&'static str, usize>,
}

/// A beat of a lesson, by index.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Place {
    /// The slide.
    pub slide: usize,
    /// The beat within it.
    pub beat: usize,
}

impl Lesson {
    /// Every place, in order.
    pub fn places(&self) -> impl Iterator<Item = Place> {
        self.slides
            .iter()
            .enumerate()
            .flat_map(|(slide, it)| (0..it.beats.len()).map(move |beat| Place { slide, beat }))
    }

    /// The beat at a place of this lesson.
    pub fn beat(&self, place: Place) -> &Beat {
        &self.slides[place.slide].beats[place.beat]
    }

    /// The place so many beats on, if the lesson goes that far.
    pub fn turn(&self, from: Place, beats: isize) -> Option<Place> {
        self.places().nth(self.places().position(|place| place == from)?.checked_add_signed(beats)?)
    }

    /// The place of this lesson that is nearest to one of an earlier version of it.
    pub fn nearest(&self, place: Place, title: &str) -> Place {
        let same_title = (0..self.slides.len()).filter(|&slide| self.slides[slide].title == title);
        let slide = same_title.min_by_key(|slide| slide.abs_diff(place.slide));
        let slide = slide.unwrap_or(place.slide.min(self.slides.len() - 1));
        Place { slide, beat: place.beat.min(self.slides[slide].beats.len() - 1) }
    }
}
