//! The TOML of a lesson, turned into beats.

use std::{cell::RefCell, ops::Range, path::PathBuf, sync::Arc};

use indexmap::IndexMap;
use serde::Deserialize;
use toml::{Spanned, Table, Value};

use super::{Beat, Lesson, Slide, Source};
use crate::{
    framework::{Camera, Entry, Setup, values::count},
    run::{LAST_STEP, Score},
    scene,
};

/// The version of the format that this release writes. It reads every earlier one.
pub const FORMAT: i64 = 1;

/// Something wrong in a lesson's file.
#[derive(Debug, thiserror::Error)]
#[error("{file}:{line}: {message}")]
pub struct Mistake {
    pub(super) file: String,
    pub(super) line: usize,
    pub(super) message: String,
}

type Key<T> = Option<Spanned<T>>;
type Settings = IndexMap<Spanned<String>, Value>;

#[derive(Deserialize)]
struct Version {
    format: Key<i64>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    #[serde(rename = "format")]
    _format: i64,
    #[serde(default)]
    title: String,
    #[serde(default)]
    slide: Vec<Spanned<Section>>,
}

/// A slide, which is its own first beat, or one of its later beats.
#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
struct Section {
    title: Key<String>,
    scene: Key<String>,
    more: Key<String>,
    #[serde(rename = "try")]
    exercise: Key<String>,
    beat: Key<Vec<Spanned<Section>>>,
    seed: Key<Value>,
    settings: Option<Settings>,
    set: Option<Settings>,
    #[serde(default)]
    edit: Vec<Edit>,
    step: Key<Value>,
    run_to: Key<Value>,
    speed: Key<Value>,
    view: Key<String>,
    lane: Key<usize>,
    magnify: Option<u8>,
    caption: Key<String>,
    ask: Key<String>,
    answer: Key<String>,
    claims: Key<Vec<String>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Edit {
    step: Spanned<Value>,
    set: Settings,
}

fn text(words: &Key<String>) -> Option<String> {
    words.as_ref().map(|words| words.get_ref().trim().replace('\r', ""))
}

struct Reader<'a> {
    text: &'a str,
    source: &'a Source,
    /// The files read so far.
    files: RefCell<Vec<PathBuf>>,
}

pub fn parse(text: &str, source: &Source) -> Result<Lesson, Mistake> {
    let own = if let Source::File(path) = source { vec![path.clone()] } else { Vec::new() };
    let reader = Reader { text, source, files: own.into() };
    // The version comes first, so that a newer file is not blamed for its newer keys.
    match reader.read::<Version>()?.format {
        Some(format) if (1..=FORMAT).contains(format.get_ref()) => {}
        Some(format) => {
            return Err(reader.wrong(format.span(), "format", format!("this release reads format {FORMAT}")));
        }
        None => return Err(reader.wrong(0..0, "format", format!("a lesson begins with the line `format = {FORMAT}`"))),
    }
    let file: File = reader.read()?;
    if file.slide.is_empty() {
        return Err(reader.wrong(0..0, "slide", "a lesson needs at least one [[slide]]"));
    }
    let slides = file.slide.iter().map(|slide| reader.slide(slide)).collect::<Result<_, _>>()?;
    Ok(Lesson { source: source.clone(), title: file.title, slides, files: reader.files.into_inner() })
}

impl Reader<'_> {
    fn line(&self, span: Range<usize>) -> usize {
        1 + self.text.bytes().take(span.start).filter(|&byte| byte == b'\n').count()
    }

    fn wrong(&self, span: Range<usize>, key: &str, why: impl std::fmt::Display) -> Mistake {
        Mistake { file: self.source.name(), line: self.line(span), message: format!("{key}: {why:#}") }
    }

    fn read<T: serde::de::DeserializeOwned>(&self) -> Result<T, Mistake> {
        toml::from_str(self.text).map_err(|error| {
            let span = error.span().unwrap_or_default();
            let line = self.text.lines().nth(self.line(span.clone()) - 1).unwrap_or_default();
            let key: String = line.split('=').next().unwrap_or_default().trim().chars().take(40).collect();
            self.wrong(span, &key, error.message())
        })
    }

    /// A number or a string, read as the command line would read it.
    fn value<T>(
        &self,
        key: &str,
        value: &Spanned<Value>,
        parse: impl Fn(&str) -> Result<T, String>,
    ) -> Result<T, Mistake> {
        let text = value.get_ref().as_str().map_or_else(|| value.get_ref().to_string(), str::to_owned);
        parse(&text).map_err(|why| self.wrong(value.span(), key, why))
    }

    fn step(&self, key: &str, value: &Key<Value>) -> Result<Option<u64>, Mistake> {
        value.as_ref().map(|value| self.value(key, value, count(0..=LAST_STEP))).transpose()
    }

    /// A scene's settings: those of `base`, if any, with these in their place.
    fn setup(
        &self,
        entry: &'static Entry,
        base: Option<&Setup>,
        settings: &Settings,
        at: Range<usize>,
    ) -> Result<Setup, Mistake> {
        let mut table: Table = settings.iter().map(|(key, value)| (key.get_ref().clone(), value.clone())).collect();
        // A lesson's data files lie beside it, wherever it is played from.
        let beside = |path: &str| {
            let path = match self.source {
                Source::File(file) => file.with_file_name(path),
                Source::BuiltIn(_) => path.into(),
            };
            self.files.borrow_mut().push(path.clone());
            Ok(path.display().to_string())
        };
        let setup = entry.map_paths(&mut table, beside);
        setup.and_then(|()| base.map_or_else(|| entry.setup(&table), |base| base.with(&table))).map_err(|error| {
            let message = error.to_string();
            let named = |key: &&Spanned<String>| {
                [format!("--{key} "), format!("'{key}'")].iter().any(|name| message.contains(name))
            };
            match settings.keys().find(named).or(settings.keys().next()) {
                Some(key) => self.wrong(key.span(), key.get_ref(), error),
                None => self.wrong(at, "settings", error),
            }
        })
    }

    fn slide(&self, section: &Spanned<Section>) -> Result<Slide, Mistake> {
        let (at, section) = (section.span(), section.get_ref());
        let name = section.scene.as_ref().ok_or_else(|| self.wrong(at.clone(), "scene", "every slide needs one"))?;
        let entry = scene::named(name.get_ref()).map_err(|unknown| self.wrong(name.span(), "scene", unknown))?;
        let setup = self.setup(entry, None, section.settings.as_ref().unwrap_or(&Settings::new()), at.clone())?;
        let opening = Beat {
            score: Arc::new(Score::new(setup, 1)),
            from: 0,
            to: 0,
            speed: crate::run::Speed::PerSecond(entry.about.speed),
            camera: Camera::default(),
            caption: String::new(),
            ask: String::new(),
            answer: String::new(),
            claims: Vec::new(),
            lines: IndexMap::new(),
        };
        let mut beats = vec![self.beat(section, at, &opening)?];
        for later in section.beat.iter().flat_map(Spanned::get_ref) {
            let (at, later) = (later.span(), later.get_ref());
            let texts =
                [("title", &later.title), ("scene", &later.scene), ("more", &later.more), ("try", &later.exercise)];
            let misplaced = texts.into_iter().find_map(|(key, text)| Some((key, text.as_ref()?.span())));
            if let Some((key, span)) = misplaced.or(later.beat.as_ref().map(|beats| ("beat", beats.span()))) {
                return Err(self.wrong(span, key, "this belongs to the slide: move it above the first [[slide.beat]]"));
            }
            let mut before = beats[beats.len() - 1].clone();
            if let Some(settings) = &later.settings {
                let setup = self.setup(entry, Some(before.score.setup_at(before.to)), settings, at.clone())?;
                (before.score, before.to) = (Arc::new(Score::new(setup, before.score.seed)), 0);
            }
            beats.push(self.beat(later, at, &before)?);
        }
        let [more, exercise] = [&section.more, &section.exercise].map(|words| text(words).unwrap_or_default());
        Ok(Slide { title: text(&section.title).unwrap_or(entry.about.title.into()), more, exercise, beats })
    }

    /// A beat, which takes up where `before` ended and keeps whatever it does not mention.
    fn beat(&self, section: &Section, at: Range<usize>, before: &Beat) -> Result<Beat, Mistake> {
        let mut score = Score::clone(&before.score);
        let entry = score.setup.entry;
        if let Some(seed) = &section.seed {
            score.seed = self.value("seed", seed, count(0..=u64::MAX))?;
        }
        let from = self.step("step", &section.step)?.unwrap_or(before.to);
        let edits =
            section.edit.iter().map(|edit| Ok((self.value("step", &edit.step, count(0..=LAST_STEP))?, &edit.set)));
        for edit in edits.chain(section.set.iter().map(|set| Ok((from, set)))) {
            let (step, settings) = edit?;
            score = score.edited(step, self.setup(entry, Some(score.setup_at(step)), settings, at.clone())?);
        }
        let to = self.step("run-to", &section.run_to)?.unwrap_or(from);
        if let Some(run_to) = section.run_to.as_ref().filter(|_| to < from) {
            return Err(self.wrong(run_to.span(), "run-to", format!("the beat opens at step {from}, which is later")));
        }
        let mut camera =
            Camera { magnification: section.magnify.unwrap_or(before.camera.magnification), ..before.camera };
        if let Some(view) = &section.view {
            camera.view = entry.view(view.get_ref()).map_err(|unknown| self.wrong(view.span(), "view", unknown))?;
        }
        if let Some(lane) = &section.lane {
            camera = camera.on_lane(*lane.get_ref());
        }
        let speed = section.speed.as_ref().map(|speed| self.value("speed", speed, str::parse)).transpose()?;
        let mut lines = before.lines.clone();
        let texts = [
            ("caption", &section.caption),
            ("ask", &section.ask),
            ("answer", &section.answer),
            ("more", &section.more),
            ("try", &section.exercise),
        ];
        let spans = texts.map(|(key, text)| (key, text.as_ref().map(Spanned::span))).into_iter().chain([
            ("claims", section.claims.as_ref().map(Spanned::span)),
            ("lane", section.lane.as_ref().map(Spanned::span)),
            (
                "settings",
                section
                    .settings
                    .iter()
                    .chain(&section.set)
                    .flat_map(Settings::keys)
                    .map(Spanned::span)
                    .next()
                    .or(Some(at)),
            ),
        ]);
        lines.extend(spans.filter_map(|(key, span)| Some((key, self.line(span?)))));
        // A question stands until the beat that answers it has run.
        let standing = Some(before.ask.clone()).filter(|_| before.answer.is_empty());
        Ok(Beat {
            score: Arc::new(score),
            from,
            to,
            speed: speed.unwrap_or(before.speed),
            camera,
            caption: text(&section.caption).unwrap_or_else(|| before.caption.clone()),
            ask: text(&section.ask).or(standing).unwrap_or_default(),
            answer: text(&section.answer).unwrap_or_default(),
            claims: section.claims.clone().map(Spanned::into_inner).unwrap_or_default(),
            lines,
        })
    }
}
