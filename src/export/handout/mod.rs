//! A lesson as a folder of pictures, with one web page that shows them all.

mod page;
mod seal;
mod unsealed;

use std::{fs, path::Path, sync::Arc};

use anyhow::{Context, Result, ensure};
use rayon::prelude::*;

use super::{
    check::writable,
    file::{cannot_write, write_whole},
    picture::{Format, picture},
    screen::Screen,
};
use crate::{
    figure::Part,
    lesson::{Lesson, Place},
    render::Look,
    stage::{Cue, Stage},
};
use page::Entry;
use seal::Kind;

const PAGE: &str = "index.html";
/// Larger than any file of a handout.
const MOST_BYTES: u64 = 1 << 28;

/// A beat's place on the page.
struct Showing {
    place: Place,
    step: u64,
    /// The name of its picture, without an ending.
    stem: Option<String>,
    is_at_back: bool,
}

impl Showing {
    /// The kinds and names of its files.
    fn files(&self) -> impl Iterator<Item = (Kind, String)> {
        self.stem.iter().flat_map(|stem| [(Kind::Svg, format!("{stem}.svg")), (Kind::Png, format!("{stem}.png"))])
    }
}

/// Writes the picture of every beat as SVG and PNG in `folder`, and `index.html` last of all.
///
/// Nothing is written if one of those names is taken by a file that is not a handout's. `progress` hears of each slide that is done.
pub fn handout(
    lesson: &Arc<Lesson>,
    look: Look,
    screen: Screen,
    folder: &Path,
    with_answers: bool,
    progress: impl Fn() + Sync,
) -> Result<()> {
    let slides: Vec<_> = (0..lesson.slides.len()).map(|slide| showings(lesson, slide)).collect();
    let is_kept = |showing: &Showing| with_answers || !showing.is_at_back;
    let (kept, left_out): (Vec<_>, Vec<_>) = slides.iter().flatten().partition(|showing| is_kept(showing));
    claim(folder, kept.into_iter().flat_map(Showing::files))?;
    // The pictures of an earlier edition would give the answers away.
    for (kind, name) in left_out.into_iter().flat_map(Showing::files) {
        if is_ours(folder, kind, &name).unwrap_or(false) {
            fs::remove_file(folder.join(&name)).with_context(cannot_write(&folder.join(&name)))?;
        }
    }
    let write = |kind, name: &str, bytes: &[u8]| {
        write_whole(&folder.join(name), |file| Ok(file.write_all(&seal::sealed(kind, name, bytes))?))
    };
    let entry = |showing: &Showing| -> Result<Entry> {
        let cue = Cue { is_bare: true, ..Cue::new(lesson.clone(), showing.place) };
        let hides_truth = !with_answers && cue.slide().has_answers();
        let mut stage = Stage::at(cue, showing.step)?;
        stage.camera = stage.camera.showing(Part::Truth, stage.camera.shows(Part::Truth) && !hides_truth);
        for (kind, name) in showing.files().filter(|_| is_kept(showing)) {
            write(kind, &name, &picture(&stage, look, screen, Format::of(name.as_ref())?)?)?;
        }
        Ok(Entry { stage, picture: showing.stem.clone(), is_at_back: showing.is_at_back })
    };
    let slides = slides.par_iter().map(|showings| {
        let entries = showings.iter().map(entry).collect();
        progress();
        entries
    });
    write(Kind::Page, PAGE, page::page(lesson, &slides.collect::<Result<Vec<_>>>()?, with_answers)?.as_bytes())
}

/// A slide's beats, each at its end. Those from the first answer on go to the back.
fn showings(lesson: &Lesson, slide: usize) -> Vec<Showing> {
    let beats = &lesson.slides[slide].beats;
    let first_answer = beats.iter().position(|beat| beat.reveals).unwrap_or(beats.len());
    let mut showings = Vec::new();
    for (index, beat) in beats.iter().enumerate() {
        let number = if beats.len() > 1 { format!("-{}", index + 1) } else { String::new() };
        let stem = |ending: &str| beat.board.is_none().then(|| format!("slide-{:02}{number}{ending}", slide + 1));
        let place = Place { slide, beat: index };
        // A beat that answers its own question is also shown as it opens, unless that is its end already.
        if index == first_answer && (index == 0 || beat.asks_at(index)) {
            let stem = stem("-question").filter(|_| beat.from < beat.to);
            showings.push(Showing { place, step: beat.from, stem, is_at_back: false });
        }
        showings.push(Showing { place, step: beat.to, stem: stem(""), is_at_back: index >= first_answer });
    }
    showings
}

/// Whether the file of this name is one that a handout wrote, and unchanged.
fn is_ours(folder: &Path, kind: Kind, name: &str) -> std::io::Result<bool> {
    let found = folder.join(name).symlink_metadata()?;
    let file = (found.is_file() && found.len() <= MOST_BYTES).then(|| fs::read(folder.join(name))).transpose()?;
    Ok(file.is_some_and(|file| seal::is_intact(kind, name, &file) || unsealed::is_recognised(kind, &file)))
}

/// Makes the folder if need be, and makes sure that every name that the handout needs is free or a handout's own.
fn claim(folder: &Path, pictures: impl Iterator<Item = (Kind, String)>) -> Result<()> {
    ensure!(
        folder.is_dir() || folder.symlink_metadata().is_err(),
        "{} is in the way, and is no folder",
        folder.display()
    );
    fs::create_dir_all(folder).with_context(|| format!("cannot make the folder {}", folder.display()))?;
    for (kind, name) in [(Kind::Page, PAGE.to_owned())].into_iter().chain(pictures) {
        let path = folder.join(&name);
        ensure!(
            path.symlink_metadata().is_err() || is_ours(folder, kind, &name).with_context(cannot_write(&path))?,
            "the handout would replace {}, which monte did not write or which has been changed since; \
             move it away, or give --render another folder",
            path.display()
        );
        writable(&path)?;
    }
    Ok(())
}
