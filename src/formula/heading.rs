//! The opening of a formula, such as `f(mu, tau) =` or `f ∝`, which may name its variables.

use super::error::{Located, Problem};
use super::{MOST_NAME, MOST_VARIABLES};

#[derive(Default)]
pub(super) struct Heading {
    /// In characters, with the sign that ends it. It is 0 if there is no heading.
    pub length: usize,
    /// Each variable that it names, with the index of its first character.
    pub names: Vec<(String, usize)>,
}

impl Heading {
    /// The heading of `text`, where no variable may take a name that `is_reserved`.
    pub fn of(text: &[char], is_reserved: impl Fn(&str) -> bool) -> Result<Self, Located> {
        let Some(sign) = text.iter().position(|c| matches!(c, '=' | '∝')) else { return Ok(Self::default()) };
        let opening: Vec<(usize, char)> =
            text[..sign].iter().copied().enumerate().filter(|(_, c)| !c.is_whitespace()).collect();
        let (open, close) = match opening[..] {
            [(_, 'f' | 'g' | 'p')] => return Ok(Self { length: sign + 1, names: Vec::new() }),
            [(_, 'f' | 'g' | 'p'), (open, '('), .., (close, ')')] => (open, close),
            _ => return Ok(Self::default()),
        };
        // What follows the bar in p(theta | y) is fixed, and no variable.
        let list = text[open + 1..close].split(|&c| c == '|').next().unwrap_or_default();
        let (mut names, mut index) = (Vec::<(String, usize)>::new(), open + 1);
        for part in list.split(|&c| c == ',') {
            let name = String::from_iter(part).trim().to_owned();
            let place = index + part.iter().take_while(|c| c.is_whitespace()).count();
            let problem = match () {
                () if !is_name(&name) => Problem::NotAName,
                () if is_reserved(&name) => Problem::Reserved(name),
                () if names.iter().any(|(known, _)| known.eq_ignore_ascii_case(&name)) => Problem::Twice(name),
                () if names.len() == MOST_VARIABLES => Problem::TooManyVariables,
                () => {
                    names.push((name, place));
                    index += part.len() + 1;
                    continue;
                }
            };
            return Err((problem, place));
        }
        Ok(Self { length: sign + 1, names })
    }
}

fn is_name(word: &str) -> bool {
    let is_allowed = |c: char| c.is_alphabetic() || c.is_ascii_digit() || c == '_';
    word.starts_with(char::is_alphabetic) && word.chars().all(is_allowed) && word.chars().count() <= MOST_NAME
}
