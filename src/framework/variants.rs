//! Options that name one variant of an enum, and lanes made of them.

use anyhow::{Result, ensure};
use clap::ValueEnum;

use super::{Choice, ControlTable, Focus, Picker, Then};
use crate::names;

/// A variant's name, as it is typed.
pub fn name(variant: &impl ValueEnum) -> String {
    variant.to_possible_value().map(|value| value.get_name().to_owned()).unwrap_or_default()
}

/// The variant with this name, where `kind` says what it is.
pub fn named<T: ValueEnum>(kind: &'static str, typed: &str) -> Result<T, names::Unknown> {
    let all: Vec<_> = T::value_variants().iter().map(|variant| (name(variant), variant)).collect();
    Ok(names::find(kind, typed, &all, |(name, _)| name)?.1.clone())
}

/// Every variant with its help, for a picker.
pub fn choices<T: ValueEnum>(in_use: &T) -> Vec<Choice> {
    let values = T::value_variants().iter().filter_map(T::to_possible_value);
    let help = |value: &clap::builder::PossibleValue| value.get_help().map(ToString::to_string).unwrap_or_default();
    values.map(|value| Choice::new(value.get_name(), &help(&value), &name(in_use))).collect()
}

/// One lane for each different variant asked for, or else the defaults.
pub fn lanes<T: Copy + PartialEq>(asked: &[T], defaults: &[T]) -> Vec<T> {
    let all = if asked.is_empty() { defaults } else { asked };
    all.iter().enumerate().filter(|&(index, lane)| !all[..index].contains(lane)).map(|(_, &lane)| lane).collect()
}

/// The rows that replace, add and remove such lanes.
pub fn controls<S: 'static, T: ValueEnum + Copy + PartialEq>(
    kind: &'static str,
    defaults: &'static [T],
) -> ControlTable<S, Vec<T>> {
    let offer = |lanes: &Vec<T>, focus: &Focus<S>| choices(focus.lane(lanes));
    ControlTable::default()
        .picker(Picker::Sampler, kind, Then::Restart, offer, move |lanes, typed, focus| {
            let (chosen, here) = (named(kind, typed)?, focus.lane(0..lanes.len()));
            match lanes.iter().position(|lane| *lane == chosen) {
                Some(other) => lanes.swap(here, other),
                None => lanes[here] = chosen,
            }
            Ok(())
        })
        .picker(Picker::NewLane, kind, Then::Restart, offer, move |lanes, typed, _| {
            let chosen = named(kind, typed)?;
            ensure!(!lanes.contains(&chosen), "{} has a lane already", name(&chosen));
            lanes.push(chosen);
            Ok(())
        })
        .removal(|lanes| lanes)
        .within(move |asked: &mut Vec<T>| {
            *asked = lanes(asked, defaults);
            asked
        })
}
