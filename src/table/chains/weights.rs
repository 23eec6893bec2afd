//! A lane's weights, brought to one scale or turned back into repeated draws.

use super::{Chain, Lane, MAX_REPEATED};
use crate::{
    math::exp,
    table::{Column, Error, roles::Scale},
};

/// The weight of each row, as it is written.
pub fn read(column: Column, scale: Scale, rows: impl IntoIterator<Item = usize>) -> Result<Vec<f64>, Error> {
    let weights = column.numbers()?;
    let (least, problem) = match scale {
        Scale::Linear => (0.0, "is not a weight, which is finite and at least 0; correct it, or give --variable"),
        Scale::Log => (f64::NEG_INFINITY, "is not the logarithm of a weight; correct it, or give --variable"),
    };
    match rows.into_iter().find(|&row| !(least..f64::INFINITY).contains(&weights[row])) {
        Some(row) => Err(column.cell_error(row, problem)),
        None => Ok(weights),
    }
}

/// Whether a weight, as it is written, is more than nothing.
pub fn counts(weight: f64, scale: Scale) -> bool {
    weight > if scale == Scale::Log { f64::NEG_INFINITY } else { 0.0 }
}

/// Settles the weights that were read from the column `name`.
pub fn settle(lane: &mut Lane, name: &str, scale: Scale) {
    let all = || lane.chains.iter().filter_map(|chain| chain.weights.as_ref()).flatten();
    let greatest = all().fold(f64::NEG_INFINITY, |greatest, &weight| greatest.max(weight));
    let are_counts = scale == Scale::Linear && all().all(|weight| weight.fract() == 0.0);
    let fits = all().sum::<f64>() * lane.variables.len() as f64 <= MAX_REPEATED as f64;
    let overrule = format!("--variable {name} makes it a variable");
    if all().all(|&weight| weight == greatest) {
        lane.chains.iter_mut().for_each(|chain| chain.weights = None);
        lane.roles.remark(format!("equally weighted by {name}"), overrule);
    } else if are_counts && fits {
        // R-hat and the ESS are of the chain as it ran, rejections and all.
        lane.chains.iter_mut().for_each(repeat);
        lane.roles.remark(format!("rows repeated as {name} counts"), overrule);
    } else {
        for weight in lane.chains.iter_mut().filter_map(|chain| chain.weights.as_mut()).flatten() {
            *weight = if scale == Scale::Log { exp(*weight - greatest) } else { *weight / greatest };
        }
        let detail = if are_counts { "the counts are too many to repeat".to_owned() } else { overrule };
        lane.roles.remark(
            format!("weighted by {}", if scale == Scale::Log { format!("exp({name})") } else { name.to_owned() }),
            detail,
        );
    }
}

fn repeat(chain: &mut Chain) {
    let counts = chain.weights.take().unwrap_or_default();
    let starts: Vec<f64> = counts.iter().scan(0.0, |sum, count| Some(std::mem::replace(sum, *sum + count))).collect();
    chain.divergent.retain(|&row| counts[row] > 0.0);
    chain.divergent.iter_mut().for_each(|row| *row = starts[*row] as usize);
    for values in chain.values.iter_mut().chain(&mut chain.accepted) {
        let mut repeated = Vec::with_capacity(counts.iter().sum::<f64>() as usize);
        values
            .iter()
            .zip(&counts)
            .for_each(|(&value, &count)| repeated.extend(std::iter::repeat_n(value, count as usize)));
        *values = repeated;
    }
}
