//! `contains`, `lacks` and `matches`.

use super::verdict_of;
use crate::model::{Verdict, counted, listed};
use crate::scenario::TextMatchers;

/// With `is_cut`, part of the text is missing, so not finding something proves nothing.
pub fn judge(matchers: &TextMatchers, text: &str, is_truncated: bool) -> Verdict {
    let contained = matchers
        .contains
        .iter()
        .map(|wanted| (format!("contains {wanted:?}"), text.find(wanted)));
    let matched = matchers.matches.iter().map(|regex| {
        (
            format!("matches /{regex}/"),
            regex.find(text).map(|found| found.start()),
        )
    });
    let (mut found, mut missing) = (Vec::new(), Vec::new());
    for (what, at) in contained.chain(matched) {
        match at {
            Some(at) => found.push(line_at(text, at)),
            None => missing.push(format!("no line {what}")),
        }
    }
    let unwanted = |word: &String| {
        text.find(word)
            .map(|at| format!("{word:?} is in: {}", line_at(text, at)))
    };
    let mut mismatches: Vec<String> = matchers.lacks.iter().filter_map(unwanted).collect();
    if is_truncated && mismatches.is_empty() && !(missing.is_empty() && matchers.lacks.is_empty()) {
        return Verdict::unknown(
            "the text is over the cap, and the part that was not stored may decide",
        );
    }
    if !missing.is_empty() {
        mismatches.extend(missing);
        mismatches.push(match text.trim_end() {
            "" => "the text is empty".into(),
            text => format!(
                "the text ends: {}",
                line_at(text, text.rfind('\n').map_or(0, |at| at + 1))
            ),
        });
    }
    found.dedup();
    verdict_of(mismatches, || {
        if found.is_empty() {
            format!("not in {}", counted(text.lines().count(), "line"))
        } else {
            found.join("\n")
        }
    })
}

fn line_at(text: &str, at: usize) -> String {
    const LONGEST: usize = 2000;
    let start = text[..at].rfind('\n').map_or(0, |newline| newline + 1);
    let line = text[start..].lines().next().unwrap_or_default().trim();
    if line.len() <= LONGEST {
        return line.to_owned();
    }
    // Cut between words, so that no secret is halved and slips past the mask.
    let head = &line[..line.floor_char_boundary(LONGEST)];
    format!(
        "{}...",
        head.rsplit_once([' ', '"']).map_or("", |(words, _)| words)
    )
}

pub fn expectation(matchers: &TextMatchers) -> String {
    let contains = matchers
        .contains
        .iter()
        .map(|text| format!("contains {text:?}"));
    let lacks = matchers.lacks.iter().map(|text| format!("lacks {text:?}"));
    let matches = matchers
        .matches
        .iter()
        .map(|regex| format!("matches /{regex}/"));
    listed(contains.chain(lacks).chain(matches), 10)
}

pub fn is_empty(matchers: &TextMatchers) -> bool {
    matchers.contains.is_empty() && matchers.lacks.is_empty() && matchers.matches.is_empty()
}
