//! Numbers as a reader wants them: no more digits than mean something, and a real minus sign.

use crate::math::{log10, powi};

/// What stands for a number that does not exist.
pub const UNDEFINED: &str = "–";

/// `value` with so many decimals.
pub fn fixed(value: f64, decimals: usize) -> String {
    if !value.is_finite() {
        return significant(value, 1);
    }
    let digits = format!("{:.decimals$}", value.abs());
    let is_zero = digits.bytes().all(|digit| matches!(digit, b'0' | b'.'));
    if value < 0.0 && !is_zero { format!("−{digits}") } else { digits }
}

/// `value` with so many decimals, or to as many significant digits where decimals would not show it.
pub fn fixed_or_small(value: f64, decimals: usize) -> String {
    if (0.01..1e7).contains(&value.abs()) { fixed(value, decimals) } else { significant(value, decimals) }
}

/// `value` to so many significant digits, with an exponent if it is very large or small.
pub fn significant(value: f64, digits: usize) -> String {
    match value.abs() {
        size if size.is_nan() => UNDEFINED.to_owned(),
        f64::INFINITY => if value > 0.0 { "∞" } else { "−∞" }.to_owned(),
        0.0 => "0".to_owned(),
        1e-4..1e7 => fixed(value, decimals_for(value, digits)),
        _ => format!("{value:.*e}", digits.saturating_sub(1)).replace('-', "−"),
    }
}

/// The decimals that show `value` to so many significant digits, once it is rounded.
fn decimals_for(value: f64, digits: usize) -> usize {
    let rounded = value.abs() * (1.0 + 0.5 * powi(0.1, digits as i32));
    (digits as f64 - 1.0 - log10(rounded).floor()).max(0.0) as usize
}

/// `value` down to the second significant digit of its `error`.
pub fn to_error(value: f64, error: f64) -> String {
    if !(error > 0.0 && error.is_finite()) {
        return significant(value, 4);
    }
    let decimals = decimals_for(error, 2);
    if decimals <= 9 && value.abs() < 1e9 {
        return fixed(value, decimals);
    }
    let digits = log10(value.abs()).floor() - log10(error).floor() + 2.0;
    significant(value, digits.clamp(1.0, 15.0) as usize)
}

/// `value` as `usually` written, or with more digits if those would hide a difference the size of `spread`.
pub fn resolving(value: f64, spread: f64, usually: String) -> String {
    let digits = |text: &str| {
        let mantissa = text.chars().take_while(|&character| character != 'e');
        mantissa.filter(char::is_ascii_digit).skip_while(|&digit| digit == '0').count()
    };
    let finer = to_error(value, spread);
    if spread > 0.0 && spread.is_finite() && digits(&finer) > digits(&usually) { finer } else { usually }
}

/// A setting as it would be typed: up to six significant digits, without trailing zeros.
pub fn plain(value: f64) -> String {
    without_zeros(&significant(value, 6))
}

/// A round value with all of its digits, up to twelve.
pub fn exactly(value: f64) -> String {
    without_zeros(&significant(value, 12))
}

fn without_zeros(text: &str) -> String {
    let (digits, exponent) = text.split_at(text.find('e').unwrap_or(text.len()));
    let digits = if digits.contains('.') { digits.trim_end_matches('0').trim_end_matches('.') } else { digits };
    format!("{digits}{exponent}")
}

/// A share as a percentage: `46.1%`, or `0.52%` where it is small.
pub fn percent(share: f64) -> String {
    match share {
        _ if !share.is_finite() => UNDEFINED.to_owned(),
        0.0 => "0%".to_owned(),
        1.0 => "100%".to_owned(),
        _ => format!("{}%", fixed(100.0 * share, if share.abs() < 0.01 { 2 } else { 1 })),
    }
}

/// The same for a hall: `46%`, with a decimal only where it would otherwise read as none or all.
pub fn whole_percent(share: f64) -> String {
    if (0.0095..0.995).contains(&share) { format!("{}%", fixed(100.0 * share, 0)) } else { percent(share) }
}

/// A count with its thousands marked: `1,234,567`.
pub fn count(value: u64) -> String {
    match value {
        0..1000 => value.to_string(),
        _ => format!("{},{:03}", count(value / 1000), value % 1000),
    }
}

/// A size to two significant digits, with its thousands marked: `0.37`, `46`, `2,700`.
pub fn rough(value: f64) -> String {
    if !(10.0..1e18).contains(&value) {
        return significant(value, 2);
    }
    let unit = powi(10.0, log10(value) as i32 - 1);
    count(((value / unit).round() * unit) as u64)
}

/// So many of a thing whose plural ends in s: "1 step", "2,000 steps".
pub fn counted(how_many: usize, thing: &str) -> String {
    format!("{} {thing}{}", count(how_many as u64), if how_many == 1 { "" } else { "s" })
}

/// A size in at most four characters: `7.3`, `540`, `5.4k`, `12M`.
pub fn compact(value: f64) -> String {
    let units = [(1e12, "T"), (1e9, "G"), (1e6, "M"), (1e3, "k")];
    let (unit, suffix) = units.into_iter().find(|(unit, _)| value.abs() >= 0.9995 * unit).unwrap_or((1.0, ""));
    let scaled = value / unit;
    let digits = fixed(scaled, usize::from(scaled.abs() < 9.95));
    format!("{}{suffix}", digits.trim_end_matches(".0"))
}

/// A whole number as a superscript: `⁻¹²`.
pub fn superscript(value: i64) -> String {
    const DIGITS: [char; 10] = ['⁰', '¹', '²', '³', '⁴', '⁵', '⁶', '⁷', '⁸', '⁹'];
    value.to_string().chars().map(|digit| digit.to_digit(10).map_or('⁻', |digit| DIGITS[digit as usize])).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn digits_stop_where_the_error_does() {
        assert_eq!(to_error(3.213166, 0.0354), "3.213");
        assert_eq!(to_error(-3.213166, 0.0999), "−3.21");
        assert_eq!(to_error(1234.56, 25.0), "1235");
        assert_eq!(to_error(1.23456e-12, 3.1e-15), "1.2346e−12");
        assert_eq!(to_error(-0.0001, 0.5), "0.00");
    }

    #[test]
    fn digits_follow_a_spread_that_is_small_beside_the_value() {
        let written = |value, spread| resolving(value, spread, significant(value, 4));
        assert_eq!(written(2_459_000.498_31, 0.001), "2459000.4983");
        assert_eq!(written(1.234_567_8e-20, 2e-26), "1.2345678e−20");
        assert_eq!([0.5, 0.0, f64::NAN].map(|spread| written(1.645_67, spread)), ["1.646"; 3]);
    }

    #[test]
    fn sizes_read_at_a_glance() {
        let sizes = [7.26, 540.4, 999.7, 5400.0, 12e6].map(compact);
        assert_eq!(sizes, ["7.3", "540", "1k", "5.4k", "12M"]);
        assert_eq!([0.4606, 0.0052, 0.0, f64::NAN].map(percent), ["46.1%", "0.52%", "0%", "–"]);
        assert_eq!([0.44, 100.0, -2.5e-9].map(plain), ["0.44", "100", "−2.5e−9"]);
        assert_eq!([0.372, 9.97, 46.4, 2749.0, 99_700.0].map(rough), ["0.37", "10", "46", "2,700", "100,000"]);
        assert_eq!([0.456, 0.0052, 0.997].map(whole_percent), ["46%", "0.52%", "99.7%"]);
        assert_eq!(count(1_002_030), "1,002,030");
        assert_eq!(superscript(-12), "⁻¹²");
    }
}
