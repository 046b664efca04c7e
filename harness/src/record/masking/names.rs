//! The names that stay readable. A Secret often holds one, as the name of a database or a user.

use std::collections::HashSet;
use std::ops::Range;

use super::constants::MASK;

/// A kind, a namespace and a name together stay below this.
const MAX_NAME_BYTES: usize = 640;

#[derive(Default)]
pub struct Names {
    /// Of objects and packages, which are many.
    identifiers: HashSet<Box<str>>,
    /// Of walks and steps, which can hold any character.
    phrases: HashSet<Box<str>>,
}

fn is_in_identifier(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || b"-_./:".contains(&byte)
}

impl Names {
    pub fn insert(&mut self, name: &str) {
        let names = match name.bytes().all(is_in_identifier) {
            true => &mut self.identifiers,
            false => &mut self.phrases,
        };
        names.insert(name.into());
    }

    /// Whether this part of `text` lies within a name.
    pub fn cover(&self, text: &str, part: &Range<usize>) -> bool {
        let (Some(found), true) = (text.get(part.clone()), part.len() <= MAX_NAME_BYTES) else {
            return false;
        };
        let surrounds = |phrase: &str| {
            phrase.match_indices(found).any(|(offset, _)| {
                let start = part.start.checked_sub(offset);
                start.is_some_and(|start| text.as_bytes()[start..].starts_with(phrase.as_bytes()))
            })
        };
        // The mask counts as a name, so that masking twice changes nothing.
        surrounds(MASK)
            || self.phrases.iter().any(|phrase| surrounds(phrase))
            || found.bytes().all(is_in_identifier) && self.is_within_identifier(text, part)
    }

    /// A name may be part of a longer word, as in `deployment.apps/web`, if punctuation sets it off.
    fn is_within_identifier(&self, text: &str, part: &Range<usize>) -> bool {
        let bytes = text.as_bytes();
        let run = |side: &mut dyn Iterator<Item = &u8>| {
            let side = side.take(MAX_NAME_BYTES);
            side.take_while(|byte| is_in_identifier(**byte)).count()
        };
        let first = part.start - run(&mut bytes[..part.start].iter().rev());
        let last = part.end + run(&mut bytes[part.end..].iter());
        let is_edge = |at: Option<usize>| {
            let byte = at.and_then(|at| bytes.get(at));
            byte.is_none_or(|byte| !byte.is_ascii_alphanumeric())
        };
        let ends: Vec<usize> = (part.end..=last)
            .filter(|end| is_edge(Some(*end)))
            .collect();
        let mut starts = (first..=part.start).filter(|start| is_edge(start.checked_sub(1)));
        starts.any(|start| {
            let mut words = ends.iter().map(|end| &text[start..*end]);
            words.any(|word| self.identifiers.contains(word))
        })
    }
}
