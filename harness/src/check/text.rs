//! `contains`, `lacks` and `matches`.

use super::verdict::verdict_of;
use crate::record::Verdict;
use crate::scenario::TextMatchers;
use crate::wording::{counted, listed};

/// With `is_truncated`, part of the text is missing, so not finding something proves nothing.
pub fn judge(matchers: &TextMatchers, text: &str, is_truncated: bool) -> Verdict {
    let line_with = |word: &String| Some(line_at(text, text.find(word)?));
    let (mut found, mut missing) = (Vec::new(), Vec::new());
    for wanted in &matchers.contains {
        match line_with(wanted) {
            Some(line) => found.push(line),
            None => missing.push(format!("no line contains {wanted:?}")),
        }
    }
    for regex in &matchers.matches {
        match regex.find(text) {
            Some(at) => found.push(line_at(text, at.start())),
            None => missing.push(format!("no line matches /{regex}/")),
        }
    }
    let unwanted = |word| Some(format!("{word:?} is in: {}", line_with(word)?));
    let mut mismatches: Vec<String> = matchers.lacks.iter().filter_map(unwanted).collect();
    if is_truncated && mismatches.is_empty() && !(missing.is_empty() && matchers.lacks.is_empty()) {
        let why = "the text is over the cap, and the part that was not stored may decide";
        return Verdict::unknown(why);
    }
    if !missing.is_empty() {
        mismatches.extend(missing);
        mismatches.push(match text.trim_end().rsplit('\n').next() {
            None | Some("") => "the text is empty".into(),
            Some(last) => format!("the text ends: {}", line_at(last, 0)),
        });
    }
    found.dedup();
    verdict_of(mismatches, || match found[..] {
        [] => format!("not in {}", counted(text.lines().count(), "line")),
        _ => found.join("\n"),
    })
}

pub(super) fn line_at(text: &str, at: usize) -> String {
    const MAX_LINE: usize = 2000;
    let start = text[..at].rfind('\n').map_or(0, |newline| newline + 1);
    let line = text[start..].lines().next().unwrap_or_default().trim();
    if line.len() <= MAX_LINE {
        return line.to_owned();
    }
    // Cut between words, so that no secret is halved and slips past the mask.
    let head = &line[..line.floor_char_boundary(MAX_LINE)];
    let words = head.rsplit_once([' ', '"']).map_or("", |(words, _)| words);
    format!("{words}...")
}

pub fn expectation(matchers: &TextMatchers) -> String {
    let contains = matchers.contains.iter().map(|t| format!("contains {t:?}"));
    let lacks = matchers.lacks.iter().map(|t| format!("lacks {t:?}"));
    let matches = matchers.matches.iter().map(|r| format!("matches /{r}/"));
    listed(contains.chain(lacks).chain(matches), 10)
}
