//! Which of a file's variables are the target's, where their numbers differ.

use anyhow::{Result, bail, ensure};

use crate::{
    geometry::AXES,
    table::{chains::Lane, listed},
};

/// The place of the variable to judge against a density of one, called `name`, unless the user has `chosen` it.
pub fn on_a_line(lane: &Lane, name: &str, chosen: Option<usize>) -> Result<usize> {
    let own: Vec<usize> = (0..lane.variables.len()).filter(|&place| lane.variables[place] != "lp__").collect();
    // Draws of x and y against a density in x alone are more likely a slip than a choice.
    let named = lane.place(name).ok().filter(|_| name != AXES[0] || lane.place(AXES[1]).is_err());
    match (chosen.or(named), &own[..]) {
        (Some(place), _) | (None, &[place]) => Ok(place),
        (None, []) => Ok(0),
        (None, _) => bail!(
            "the density has one variable, {name}, but {} has {}: {}; choose one with --variable NAME, or type a \
             density of two",
            lane.name,
            own.len(),
            listed(own.iter().map(|&place| &lane.variables[place]))
        ),
    }
}

/// A lone variable is judged as the first of a target's two `names`, so it must not be called by the second.
pub fn in_the_plane(lane: &Lane, [first, second]: [&str; 2], has_target: bool) -> Result<()> {
    ensure!(
        !has_target || second == AXES[1] || lane.variables.len() > 1 || lane.place(second).is_err(),
        "the density has two variables, {first} and {second}, but {} has only {second}; name that first in the heading",
        lane.name
    );
    Ok(())
}
