//! A lesson as a folder of pictures, with one web page that shows them all.

mod seal;
mod unsealed;

use std::{fmt::Write, fs, path::Path, sync::Arc};

use anyhow::{Context, Result, bail, ensure};
use rayon::prelude::*;

use super::{
    check::writable,
    file::{cannot_write, write_whole},
    picture::{Format, picture},
    screen::Screen,
};
use crate::{
    figure::Phrase,
    lesson::{Lesson, Place},
    render::{Look, vector::Escaped},
    stage::{Cue, Stage},
};
use seal::Kind;

const PAGE: &str = "index.html";
/// Larger than any file of a handout.
const MOST_BYTES: u64 = 1 << 28;

const STYLE: &str = "\
body { font: 1.05rem/1.5 Georgia, serif; max-width: 60rem; margin: 2rem auto; padding: 0 1rem; color: #16181d }
h1, h2 { font-family: system-ui, sans-serif; break-after: avoid }
h2 { margin-top: 3rem }
figure { margin: 1.5rem 0; break-inside: avoid }
img { width: 100%; border: 1px solid #d5d8de }
p { white-space: pre-line }
.try { border-left: 3px solid #5b21b6; padding-left: 1rem }
@media print { nav { display: none } }
";

/// Writes the end of every beat as SVG and PNG in `folder`, and `index.html` last of all.
///
/// Nothing is written if one of those names is taken by a file that is not a handout's. `progress` hears of each beat that is done.
pub fn handout(
    lesson: &Arc<Lesson>,
    look: Look,
    screen: Screen,
    folder: &Path,
    progress: impl Fn() + Sync,
) -> Result<()> {
    claim(folder, lesson)?;
    let write = |kind, name: &str, bytes: &[u8]| {
        write_whole(&folder.join(name), |file| Ok(file.write_all(&seal::sealed(kind, name, bytes))?))
    };
    let places: Vec<Place> = lesson.places().collect();
    let parts = places.into_par_iter().map(|place| {
        let stage = Stage::after(Cue { lesson: lesson.clone(), place })?;
        for (kind, name) in pictures(lesson, place) {
            write(kind, &name, &picture(&stage, look, screen, Format::of(name.as_ref())?)?)?;
        }
        progress();
        part(lesson, place, &stage)
    });
    let body: String = parts.collect::<Result<_>>()?;
    let mut contents = String::new();
    for (slide, number) in lesson.slides.iter().zip(1..) {
        writeln!(contents, r##"<li><a href="#slide-{number}">{}</a></li>"##, Escaped(&slide.title))?;
    }
    let title = Escaped(&lesson.title);
    let page = format!(
        "<!DOCTYPE html>\n<html>\n<head>\n<meta charset=\"utf-8\">\n\
         <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
         <title>{title}</title>\n<style>\n{STYLE}</style>\n</head>\n<body>\n\
         <h1>{title}</h1>\n<nav><ol>\n{contents}</ol></nav>\n{body}</body>\n</html>\n"
    );
    write(Kind::Page, PAGE, page.as_bytes())
}

/// Makes the folder if need be, and makes sure that every name that the handout needs is free or a handout's own.
fn claim(folder: &Path, lesson: &Lesson) -> Result<()> {
    ensure!(
        folder.is_dir() || folder.symlink_metadata().is_err(),
        "{} is in the way, and is no folder",
        folder.display()
    );
    fs::create_dir_all(folder).with_context(|| format!("cannot make the folder {}", folder.display()))?;
    let names = [(Kind::Page, PAGE.to_owned())].into_iter().chain(lesson.places().flat_map(|it| pictures(lesson, it)));
    for (kind, name) in names {
        let path = folder.join(&name);
        if let Ok(found) = path.symlink_metadata() {
            let file = (found.is_file() && found.len() <= MOST_BYTES).then(|| fs::read(&path)).transpose();
            let is_ours = |file: Vec<u8>| seal::is_intact(kind, &name, &file) || unsealed::is_recognised(kind, &file);
            if !file.with_context(cannot_write(&path))?.is_some_and(is_ours) {
                bail!(
                    "the handout would replace {}, which monte did not write or which has been changed since; \
                     move it away, or give --render another folder",
                    path.display()
                );
            }
        }
        writable(&path)?;
    }
    Ok(())
}

/// The kinds and names of a beat's files.
fn pictures(lesson: &Lesson, place: Place) -> [(Kind, String); 2] {
    let stem = stem(lesson, place);
    [(Kind::Svg, format!("{stem}.svg")), (Kind::Png, format!("{stem}.png"))]
}

/// The name of a beat's files: `slide-07`, or `slide-07-2` where the slide has several.
fn stem(lesson: &Lesson, Place { slide, beat }: Place) -> String {
    let beat = if lesson.slides[slide].beats.len() > 1 { format!("-{}", beat + 1) } else { String::new() };
    format!("slide-{:02}{beat}", slide + 1)
}

/// One beat's part of the page. The first brings the slide's heading, and the last its further words.
fn part(lesson: &Lesson, place: Place, stage: &Stage) -> Result<String> {
    let (slide, number, mut html) = (&lesson.slides[place.slide], place.slide + 1, String::new());
    if place.beat == 0 {
        writeln!(html, r#"<h2 id="slide-{number}">{number}. {}</h2>"#, Escaped(&slide.title))?;
    }
    let (stem, caption) = (stem(lesson, place), stage.caption().to_string());
    writeln!(html, r#"<figure><img src="{stem}.svg" alt="{}"></figure>"#, Escaped(&caption))?;
    if place.beat + 1 == slide.beats.len() {
        let words = |text| marked_up(&stage.figures().fill(text));
        if !slide.more.is_empty() {
            writeln!(html, "<p>{}</p>", words(&slide.more))?;
        }
        if !slide.exercise.is_empty() {
            writeln!(html, r#"<p class="try"><b>Try:</b> {}</p>"#, words(&slide.exercise))?;
        }
    }
    Ok(html)
}

fn marked_up(phrase: &Phrase) -> String {
    let spans = phrase.0.iter().map(|span| (Escaped(&span.text), span.bold));
    spans.map(|(text, bold)| if bold { format!("<b>{text}</b>") } else { text.to_string() }).collect()
}
