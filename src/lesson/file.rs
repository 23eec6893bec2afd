//! The TOML of a lesson, turned into beats.

use std::{cell::RefCell, ops::Range, path::PathBuf, sync::Arc};

use indexmap::IndexMap;
use serde::Deserialize;
use strum::VariantArray;
use toml::{Spanned, Table, Value};

use super::{Beat, Board, Choice, Equation, Figures, Lesson, Slide, Source, board::BLANK};
use crate::{
    figure::Part,
    formula::Formula,
    framework::{Camera, Entry, Setup, values::count},
    names,
    run::{LAST_STEP, Score},
    scene,
};

/// The version of the format that this release writes. It reads every earlier one.
pub const FORMAT: i64 = 2;

const NEEDS_SCENE: &str = "this needs a scene, and the slide names none";

/// Something wrong in a lesson's file.
#[derive(Debug, thiserror::Error)]
#[error("{file}:{line}: {message}")]
pub struct Mistake {
    pub(super) file: String,
    pub(super) line: usize,
    pub(super) message: String,
}

type Key<T> = Option<Spanned<T>>;
type Names = Key<Vec<Spanned<String>>>;
type Settings = IndexMap<Spanned<String>, Value>;

#[derive(Deserialize)]
struct Version {
    format: Key<i64>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
struct File {
    #[serde(rename = "format")]
    _format: i64,
    #[serde(default)]
    title: String,
    #[serde(default)]
    must_answer: bool,
    next: Key<String>,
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
    try_to: Key<Value>,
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
    magnify: Key<u8>,
    only: Names,
    show: Names,
    hide: Names,
    withhold: Names,
    numbers: Key<bool>,
    code: Key<bool>,
    caption: Key<String>,
    ask: Key<String>,
    answer: Key<String>,
    choices: Key<Vec<Choice>>,
    notes: Key<String>,
    claims: Key<Vec<String>>,
    subtitle: Key<String>,
    list: Key<Vec<String>>,
    derivation: Key<Vec<Equation>>,
    listing: Key<String>,
    light: Key<Value>,
}

/// A key's name and place, if it is given.
type Given = Option<(&'static str, Range<usize>)>;

fn given<T>(name: &'static str, key: &Key<T>) -> Given {
    key.as_ref().map(|key| (name, key.span()))
}

impl Section {
    /// Some key that only a slide may have.
    fn key_of_slide(&self) -> Given {
        let texts = [("title", &self.title), ("scene", &self.scene), ("more", &self.more), ("try", &self.exercise)];
        let text = texts.into_iter().find_map(|(name, key)| given(name, key));
        text.or(given("try-to", &self.try_to)).or(given("beat", &self.beat))
    }

    /// Some key that means nothing without a scene.
    fn key_of_scene(&self) -> Given {
        let values = [("seed", &self.seed), ("step", &self.step), ("run-to", &self.run_to), ("speed", &self.speed)];
        let parts = [("only", &self.only), ("show", &self.show), ("hide", &self.hide), ("withhold", &self.withhold)];
        let others = [
            self.first_setting().map(|span| ("settings", span)),
            self.edit.first().map(|edit| ("edit", edit.step.span())),
            given("try-to", &self.try_to),
            given("view", &self.view),
            given("lane", &self.lane),
            given("magnify", &self.magnify),
            given("numbers", &self.numbers),
            given("code", &self.code),
            given("claims", &self.claims),
        ];
        let (values, parts) = (values.map(|(name, key)| given(name, key)), parts.map(|(name, key)| given(name, key)));
        others.into_iter().chain(values).chain(parts).flatten().next()
    }

    fn first_setting(&self) -> Option<Range<usize>> {
        self.settings.iter().chain(&self.set).flat_map(Settings::keys).map(Spanned::span).next()
    }

    /// What it writes on a board, with the key that does.
    fn boards(&self) -> impl Iterator<Item = ((&'static str, Range<usize>), Board)> {
        // The first line's indentation counts as much as any other's.
        let code = |text: &str| text.replace('\r', "").replace('\t', "    ").trim_start_matches('\n').trim_end().into();
        let boards = [
            given("subtitle", &self.subtitle).zip(text(&self.subtitle).map(Board::Subtitle)),
            given("list", &self.list).zip(self.list.clone().map(|items| Board::List(items.into_inner()))),
            given("derivation", &self.derivation)
                .zip(self.derivation.clone().map(|it| Board::Derivation(it.into_inner()))),
            given("listing", &self.listing).zip(self.listing.as_ref().map(|text| Board::Listing(code(text.get_ref())))),
        ];
        boards.into_iter().flatten()
    }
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
    format: i64,
    /// The files read so far.
    files: RefCell<Vec<PathBuf>>,
}

pub fn parse(text: &str, source: &Source) -> Result<Lesson, Mistake> {
    let own = if let Source::File(path) = source { vec![path.clone()] } else { Vec::new() };
    let mut reader = Reader { text, source, format: FORMAT, files: own.into() };
    // The version comes first, so that a newer file is not blamed for its newer keys.
    match reader.read::<Version>()?.format {
        Some(format) if (1..=FORMAT).contains(format.get_ref()) => reader.format = format.into_inner(),
        Some(format) => {
            return Err(reader.wrong(format.span(), "format", format!("this release reads formats 1 to {FORMAT}")));
        }
        None => return Err(reader.wrong(0..0, "format", format!("a lesson begins with the line `format = {FORMAT}`"))),
    }
    let file: File = reader.read()?;
    if file.slide.is_empty() {
        return Err(reader.wrong(0..0, "slide", "a lesson needs at least one [[slide]]"));
    }
    let slides = file.slide.iter().map(|slide| reader.slide(slide)).collect::<Result<_, _>>()?;
    let next = file.next.as_ref().map(|name| reader.next(name)).transpose()?;
    let File { title, must_answer, .. } = file;
    Ok(Lesson { source: source.clone(), title, must_answer, next, slides, files: reader.files.into_inner() })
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

    /// The files that a lesson names lie beside it, wherever it is played from.
    fn beside(&self, path: &str) -> PathBuf {
        match self.source {
            Source::File(file) => file.with_file_name(path),
            Source::BuiltIn(_) => path.into(),
        }
    }

    /// The built-in lesson of this name, or else the one beside this.
    fn next(&self, name: &Spanned<String>) -> Result<Source, Mistake> {
        let found = match Source::find(name.get_ref().as_ref()) {
            built_in @ Ok(Source::BuiltIn(_)) => built_in,
            other => Source::find(&self.beside(name.get_ref())).or(other),
        };
        found.map_err(|unknown| self.wrong(name.span(), "next", unknown))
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
        if self.format == 1 {
            migrate(entry, &mut table);
        }
        let beside = |path: &str| {
            let path = self.beside(path);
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
        let entry = match &section.scene {
            Some(name) => scene::named(name.get_ref()).map_err(|unknown| self.wrong(name.span(), "scene", unknown))?,
            None if let Some((key, span)) = section.key_of_scene() => return Err(self.wrong(span, key, NEEDS_SCENE)),
            None if section.boards().next().is_none() && section.ask.is_none() => {
                return Err(self.wrong(
                    at,
                    "scene",
                    "a slide needs one, or a subtitle, list, derivation, listing or ask",
                ));
            }
            None => &BLANK,
        };
        let setup = self.setup(entry, None, section.settings.as_ref().unwrap_or(&Settings::new()), at.clone())?;
        let opening = Beat {
            score: Arc::new(Score::new(setup, 1)),
            from: 0,
            to: 0,
            speed: crate::run::Speed::PerSecond(entry.about.speed),
            camera: Camera::default().showing(Part::Focus, false),
            caption: String::new(),
            ask: String::new(),
            answer: String::new(),
            reveals: false,
            choices: Vec::new(),
            asked_at: 0,
            withheld: Vec::new(),
            notes: String::new(),
            board: section.scene.is_none().then(|| Board::List(Vec::new())),
            lit: Vec::new(),
            claims: Vec::new(),
            lines: IndexMap::new(),
        };
        let mut beats = vec![self.beat(section, at, 0, &opening)?];
        for later in section.beat.iter().flat_map(Spanned::get_ref) {
            let (at, later) = (later.span(), later.get_ref());
            if let Some((key, span)) = later.key_of_slide() {
                return Err(self.wrong(span, key, "this belongs to the slide: move it above the first [[slide.beat]]"));
            }
            if let Some((key, span)) = later.key_of_scene().filter(|_| section.scene.is_none()) {
                return Err(self.wrong(span, key, NEEDS_SCENE));
            }
            let mut before = beats[beats.len() - 1].clone();
            if let Some(settings) = &later.settings {
                let setup = self.setup(entry, Some(before.score.setup_at(before.to)), settings, at.clone())?;
                (before.score, before.to) = (Arc::new(Score::new(setup, before.score.seed)), 0);
            }
            beats.push(self.beat(later, at, beats.len(), &before)?);
        }
        let last = &beats[beats.len() - 1];
        let waiting = [("choices", last.choices.is_empty()), ("withhold", last.withheld.is_empty())];
        if let Some((key, _)) = waiting.into_iter().find(|(_, is_empty)| !is_empty && !last.reveals) {
            let message = format!("{key}: no `answer` follows on this slide");
            return Err(Mistake { file: self.source.name(), line: last.lines.get(key).copied().unwrap_or(1), message });
        }
        let words = |key| literal_on(&last.board, text(key).unwrap_or_default());
        let (more, exercise) = (words(&section.more), words(&section.exercise));
        let title = text(&section.title).unwrap_or(entry.about.title.into());
        Ok(Slide { title, more, exercise, try_to: self.step("try-to", &section.try_to)?, beats })
    }

    fn parts(&self, key: &str, names: &Names) -> Result<Vec<Part>, Mistake> {
        let part = |name: &Spanned<String>| {
            let part = names::find("part", name.get_ref(), Part::VARIANTS, |part| part.into());
            part.copied().map_err(|unknown| self.wrong(name.span(), key, unknown))
        };
        names.iter().flat_map(Spanned::get_ref).map(part).collect()
    }

    fn camera(&self, section: &Section, entry: &Entry, mut camera: Camera) -> Result<Camera, Mistake> {
        if let Some(view) = &section.view {
            camera.view = entry.view(view.get_ref()).map_err(|unknown| self.wrong(view.span(), "view", unknown))?;
        }
        camera = section.lane.as_ref().map_or(camera, |lane| camera.on_lane(*lane.get_ref()));
        camera.magnification = section.magnify.as_ref().map_or(camera.magnification, |times| *times.get_ref());
        camera.code = section.code.as_ref().map(|code| *code.get_ref()).or(camera.code);
        let changes = [
            (Part::panels().filter(|_| section.only.is_some()).collect(), false),
            (self.parts("only", &section.only)?, true),
            (self.parts("show", &section.show)?, true),
            (self.parts("hide", &section.hide)?, false),
        ];
        for (parts, is_shown) in changes {
            camera = parts.into_iter().fold(camera, |camera, part| camera.showing(part, is_shown));
        }
        Ok(section.numbers.as_ref().map_or(camera, |numbers| camera.showing(Part::Numbers, *numbers.get_ref())))
    }

    /// The board of the beat at `index`, and its rows that stand out: those just added, or those that it lights.
    fn board(&self, section: &Section, index: usize, before: &Beat) -> Result<(Option<Board>, Vec<usize>), Mistake> {
        let (mut board, mut lit) = (before.board.clone(), before.lit.clone());
        for (count, ((key, span), more)) in section.boards().enumerate() {
            let Some(old) = &board else { return Err(self.wrong(span, key, "a slide with a scene cannot have this")) };
            let new = if index + count == 0 { Some(more) } else { old.followed_by(more) };
            let why = "a slide holds one kind of text, and only a list or a derivation can be added to";
            let new = new.ok_or_else(|| self.wrong(span, key, why))?;
            lit = (old.rows()..new.rows()).filter(|_| matches!(new, Board::List(_) | Board::Derivation(_))).collect();
            board = Some(new);
        }
        if let Some(light) = &section.light {
            let rows = board.as_ref().map_or(0, Board::rows);
            let numbers = light.get_ref().as_array().map_or(std::slice::from_ref(light.get_ref()), Vec::as_slice);
            let row =
                |number: &Value| usize::try_from(number.as_integer()?).ok()?.checked_sub(1).filter(|&at| at < rows);
            let why = format!("expected the number of one of the slide's {rows} lines, or a list of them");
            lit =
                numbers.iter().map(row).collect::<Option<_>>().ok_or_else(|| self.wrong(light.span(), "light", why))?;
        }
        Ok((board, lit))
    }

    /// The choices of a new question.
    fn choices(&self, section: &Section, board: &Option<Board>) -> Result<Vec<Choice>, Mistake> {
        let Some(key) = &section.choices else { return Ok(Vec::new()) };
        let (choices, most) = (key.get_ref(), Choice::LETTERS.len());
        let why = if text(&section.ask).is_none_or(|ask| ask.is_empty()) {
            "they need an `ask` in the same beat".to_owned()
        } else if !(2..=most).contains(&choices.len()) {
            format!("give from 2 to {most}")
        } else if choices.iter().filter(|choice| choice.right).count() != 1 {
            "exactly one must have `right = true`".to_owned()
        } else if choices.iter().any(|choice| choice.text.trim().is_empty() || choice.why.trim().is_empty()) {
            "each needs a `text` and a `why`".to_owned()
        } else {
            let words = |text: &str| literal_on(board, text.trim().to_owned());
            return Ok(choices.iter().map(|it| Choice { text: words(&it.text), why: words(&it.why), ..*it }).collect());
        };
        Err(self.wrong(key.span(), "choices", why))
    }

    /// The beat at `index` of its slide, which takes up where `before` ended and keeps whatever it does not mention.
    fn beat(&self, section: &Section, at: Range<usize>, index: usize, before: &Beat) -> Result<Beat, Mistake> {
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
        let speed = section.speed.as_ref().map(|speed| self.value("speed", speed, str::parse)).transpose()?;
        let mut lines = before.lines.clone();
        let spans = [
            given("caption", &section.caption),
            given("ask", &section.ask),
            given("answer", &section.answer),
            given("choices", &section.choices),
            given("withhold", &section.withhold),
            given("more", &section.more),
            given("try", &section.exercise),
            given("claims", &section.claims),
            given("lane", &section.lane),
            Some(("settings", section.first_setting().unwrap_or(at))),
        ];
        lines.extend(spans.into_iter().flatten().map(|(key, span)| (key, self.line(span))));
        let (board, lit) = self.board(section, index, before)?;
        let words = |key| text(key).map(|text| literal_on(&before.board, text));
        // A question stands until the beat that answers it has run.
        let (ask, choices, asked_at) = match (words(&section.ask), self.choices(section, &board)?) {
            (None, _) if !before.reveals => (before.ask.clone(), before.choices.clone(), before.asked_at),
            (ask, choices) => (ask.unwrap_or_default(), choices, index),
        };
        let mut withheld = self.parts("withhold", &section.withhold)?;
        withheld.extend(before.withheld.iter().filter(|_| !before.reveals));
        let answer = words(&section.answer);
        Ok(Beat {
            score: Arc::new(score),
            from,
            to,
            speed: speed.unwrap_or(before.speed),
            camera: self.camera(section, entry, before.camera)?,
            caption: words(&section.caption).unwrap_or_else(|| before.caption.clone()),
            ask,
            reveals: answer.as_ref().is_some_and(|answer| !answer.is_empty() || !choices.is_empty()),
            answer: answer.unwrap_or_default(),
            choices,
            asked_at,
            withheld,
            notes: text(&section.notes).unwrap_or_default(),
            board,
            lit,
            claims: section.claims.clone().map(Spanned::into_inner).unwrap_or_default(),
            lines,
        })
    }
}

/// Rewrites the settings of a scene in format 1, so that they mean what they did.
fn migrate(entry: &Entry, settings: &mut Table) {
    settings.iter_mut().filter(|(key, _)| key.ends_with("density")).for_each(|(_, value)| in_the_plane(value));
    // No file of draws was then refused as ambiguous.
    if entry.command().get_arguments().any(|option| option.get_long() == Some("lenient")) {
        settings.entry("lenient").or_insert(true.into());
    }
}

/// In format 1, a density in x alone is one of the plane that is level in y.
fn in_the_plane(density: &mut Value) {
    let formula = density.as_str().and_then(|text| text.parse::<Formula>().ok());
    if let Some(formula) = formula.filter(|formula| formula.variables().len() == 1 && !formula.names_its_variables()) {
        *density = format!("f(x, y) = {}", formula.body()).into();
    }
}

/// A board has no figures, so braces in any of its words stand for themselves.
fn literal_on(board: &Option<Board>, text: String) -> String {
    if board.is_some() { Figures::escape(&text) } else { text }
}
