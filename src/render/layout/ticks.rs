//! Round numbers along an axis.

use crate::{
    figure::{Axis, Scale, Ticks, number},
    geometry::Interval,
};

/// At most about `most` labelled values within `range`.
pub fn choose(axis: &Axis, range: Interval, most: usize) -> Vec<(f64, String)> {
    match (&axis.ticks, axis.scale) {
        (Ticks::Hidden | Ticks::Rows(_), _) => Vec::new(),
        (Ticks::Named(ticks), _) => ticks.iter().filter(|(value, _)| range.contains(*value)).cloned().collect(),
        (_, Scale::Log) => logarithmic(range, most),
        (Ticks::Whole, Scale::Linear) => linear(range, most, 1.0),
        (Ticks::Round, Scale::Linear) => linear(range, most, 0.0),
    }
}

/// The multiples of `step` within `range`.
fn multiples(range: Interval, step: f64) -> Vec<f64> {
    let (first, last) = ((range.lower / step - 1e-9).ceil(), (range.upper / step + 1e-9).floor());
    (0..=(last - first).min(1000.0) as i64).map(|index| (first + index as f64) * step).collect()
}

fn linear(range: Interval, most: usize, least_step: f64) -> Vec<(f64, String)> {
    let decade = 10f64.powf((range.width() / most as f64).log10().floor()).max(least_step);
    let count = |factor: f64| multiples(range, decade * factor).len();
    let round = [1.0, 2.0, 5.0, 10.0, 20.0].into_iter().find(|&factor| count(factor) <= most).unwrap_or(20.0);
    // One tick alone gives no scale, so a less round step is better than that, and so is a crowded axis.
    let smaller = [10.0, 5.0, 4.0, 3.0, 2.0, 1.0].into_iter().filter(|&factor| factor < round);
    let step = decade * std::iter::once(round).chain(smaller).find(|&factor| count(factor) >= 2).unwrap_or(1.0);
    let largest = range.lower.abs().max(range.upper.abs());
    let label = |value: f64| match step {
        _ if value == 0.0 => "0".to_owned(),
        500.0..1e14 if largest < 20.0 * step => number::compact(value),
        1e-4..1e7 if largest < 1e9 => number::fixed(value, (-step.log10() - 1e-9).ceil().max(0.0) as usize),
        _ if largest < 1e5 * step => number::plain(value),
        _ => number::to_error(value, 10.0 * step),
    };
    multiples(range, step).into_iter().map(|value| (value, label(value))).collect()
}

fn logarithmic(range: Interval, most: usize) -> Vec<(f64, String)> {
    let decades = Interval::new(range.lower.log10(), range.upper.log10());
    if decades.width() < 0.8 {
        return linear(range, most.min(3), 0.0);
    }
    if 3.0 * decades.width() <= most as f64 || decades.width() < 1.7 {
        let powers = multiples(Interval::new(decades.lower - 1.0, decades.upper), 1.0);
        let values = powers.into_iter().flat_map(|power| [1.0, 2.0, 5.0].map(|digit| digit * 10f64.powf(power)));
        let label = |value: f64| if value < 1e3 { number::plain(value) } else { number::compact(value) };
        return values.filter(|value| range.contains(*value)).map(|value| (value, label(value))).collect();
    }
    let label = |power: f64| match power as i64 {
        -2..=2 => number::plain(10f64.powf(power)),
        power => format!("10{}", number::superscript(power)),
    };
    let powers = multiples(decades, ((decades.width() + 0.5) / most as f64).ceil());
    powers.into_iter().map(|power| (10f64.powf(power), label(power))).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn labels(axis: Axis, most: usize) -> Vec<String> {
        choose(&axis, axis.range, most).into_iter().map(|(_, label)| label).collect()
    }

    #[test]
    fn ticks_are_round_and_distinct() {
        assert_eq!(labels(Axis::new("", Interval::new(-1.5, 7.5)), 5), ["0", "2", "4", "6"]);
        assert_eq!(labels(Axis::new("", Interval::new(0.0, 2000.0)), 3), ["0", "1k", "2k"]);
        assert_eq!(labels(Axis::new("", Interval::new(-4.5, 4.5)), 2), ["−4", "0", "4"]);
        assert_eq!(labels(Axis::new("", Interval::new(3.19, 3.23)), 3), ["3.20", "3.22"]);
        assert_eq!(labels(Axis::new("", Interval::new(0.0, 2.0)).ticks(Ticks::Whole), 9), ["0", "1", "2"]);
        assert_eq!(labels(Axis::log("", Interval::new(1e-4, 10.0)), 4), ["10⁻⁴", "0.01", "1"]);
    }
}
