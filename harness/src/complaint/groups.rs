//! Taking facts out of a text.

use regex::Regex;

/// The groups of each match. One that took no part in it is empty.
pub(super) fn groups<const N: usize>(pattern: &Regex, text: &str) -> Vec<[String; N]> {
    let all = pattern.captures_iter(text).map(|found| {
        std::array::from_fn(|index| found.get(index + 1).map_or("", |it| it.as_str()).to_owned())
    });
    all.collect()
}
