//! `monte list` and `monte man`.

use std::{fmt::Write, io};

use anyhow::Result;
use clap_mangen::Man;
use indexmap::IndexMap;
use serde::Serialize;

use crate::{framework::Entry, lesson, sampler, scene, target};

#[derive(Serialize)]
struct Item {
    name: &'static str,
    about: &'static str,
}

fn items<T: 'static>(
    all: impl IntoIterator<Item = &'static T>,
    item: impl Fn(&'static T) -> (&'static str, &'static str),
) -> Vec<Item> {
    all.into_iter().map(item).map(|(name, about)| Item { name, about }).collect()
}

/// Every name that the command line takes, with a line about each.
pub fn list(json: bool) -> Result<String> {
    let kinds = IndexMap::from([
        ("scenes", items(scene::CATALOGUE.iter(), |entry| (entry.about.name, entry.about.summary))),
        ("samplers", items(sampler::catalogue().iter(), |entry| (entry.name, entry.about))),
        ("targets", items(target::CATALOGUE.iter(), |entry| (entry.name, entry.about))),
        ("lessons", items(lesson::CATALOGUE, |entry| (entry.name, entry.summary))),
    ]);
    if json {
        return Ok(serde_json::to_string_pretty(&kinds)? + "\n");
    }
    let mut text = String::new();
    for (kind, items) in kinds {
        let is_ordered = kind == "lessons";
        let order = if is_ordered { ", in the order to take them" } else { "" };
        writeln!(text, "{}{kind}{order}", if text.is_empty() { "" } else { "\n" })?;
        for (item, number) in items.iter().zip(1..) {
            let number = if is_ordered { format!("{number}. ") } else { String::new() };
            writeln!(text, "  {:16}{number}{}", item.name, item.about)?;
        }
    }
    Ok(text)
}

/// The manual page, with the keys and each command's own options in it.
pub fn manual(page: &mut dyn io::Write) -> io::Result<()> {
    let root = super::command();
    Man::new(root.clone()).render(page)?;
    let tools = root.get_subcommands().filter(|command| scene::named(command.get_name()).is_err()).cloned();
    for command in scene::CATALOGUE.iter().skip(1).map(Entry::command).chain(tools) {
        let heading = format!("options of {}", command.get_name());
        Man::new(command.disable_help_flag(true).mut_args(|option| option.help_heading(heading.clone())))
            .render_options_section(page)?;
    }
    writeln!(page, ".SH KEYS")?;
    crate::app::keys::BINDINGS
        .iter()
        .try_for_each(|binding| writeln!(page, ".TP\n\\fB{}\\fR\n{}", binding.label, binding.help))
}
