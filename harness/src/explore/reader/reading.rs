//! What a chart's templates do with its values.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::condition::Condition;
use crate::explore::values::{Circumstance, Key};
use crate::finding::TemplateLine;

/// An index into the chart's templates.
pub type File = usize;

#[derive(Default)]
pub struct Reading {
    pub uses: BTreeMap<Key, Vec<Use>>,
    /// Each with the first few ways to it.
    pub branches: BTreeMap<Branch, Vec<Site>>,
    /// Where the chart calls `fail`.
    pub refusals: Vec<Site>,
    /// Where a template writes `kind:`.
    pub objects: Vec<Site>,
    /// The field of a manifest that a key's value first goes into.
    pub landings: BTreeMap<Key, Landing>,
    /// The keys that are printed beside something else on one line, and so cannot have several.
    pub within_lines: BTreeSet<Key>,
    /// The keys that are all of an entry of a Secret.
    pub into_secrets: BTreeSet<Key>,
    pub files: BTreeMap<File, FileFacts>,
    /// The APIs that the templates ask the cluster for.
    pub apis: BTreeSet<Arc<str>>,
}

/// A place that a template which Helm runs gets to, and when.
#[derive(Clone, Debug)]
pub struct Site {
    pub file: File,
    /// In that file. If a helper does the work, the line that includes it.
    pub line: usize,
    pub guard: Condition,
}

#[derive(Clone, Debug)]
pub struct Use {
    pub role: Role,
    pub site: Site,
    /// Where the key is used, be that in a helper.
    pub place: TemplateLine,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Role {
    /// It decides something. The keys below it do not count as read.
    Tested,
    /// Given to `default`, with `true` for the fallback.
    DefaultsToTrue,
    Required,
    Printed,
    /// Printed as it is, over several lines.
    Indented,
    Templated,
    Dumped,
    Number,
    /// Given to `semverCompare`.
    Version,
    List,
    Map,
    /// Given to a function that is not followed.
    Other,
}

impl Role {
    pub fn reads_all_below(self) -> bool {
        !matches!(self, Self::Tested | Self::Required | Self::DefaultsToTrue)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Branch {
    pub template: File,
    pub offset: usize,
    pub is_else: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Landing {
    pub field: String,
    /// The value is all of a field, on the field's line.
    pub is_inline: bool,
    /// It is within a block scalar.
    pub is_in_text: bool,
    /// It comes right after the name of the field, so no list or map has begun there.
    pub is_first: bool,
}

#[derive(Default)]
pub struct FileFacts {
    pub circumstances: BTreeSet<Circumstance>,
    /// It was not read whole, or it changes the values for the files after it.
    pub is_always_rendered: bool,
    /// How many nodes it runs, with its helpers.
    pub steps: usize,
    /// Of the text that it runs, with its helpers.
    pub digest: u64,
}

impl Reading {
    /// The key's own uses and those of the keys within it.
    pub fn uses_within<'a>(&'a self, key: &'a Key) -> impl Iterator<Item = (&'a Key, &'a Use)> {
        let later = self.uses.range(key..);
        let within = later.take_while(|(it, _)| it.segments().starts_with(key.segments()));
        within.flat_map(|(key, uses)| uses.iter().map(move |it| (key, it)))
    }

    pub fn has_role(&self, key: &Key, role: Role) -> bool {
        let mut uses = self.uses.get(key).into_iter().flatten();
        uses.any(|it| it.role == role)
    }

    /// The uses that a value at `key` could make a difference to.
    pub fn uses_of<'a>(&'a self, key: &'a Key) -> impl Iterator<Item = &'a Use> {
        let overlapping = self.uses.iter().filter(|(own, _)| own.overlaps(key));
        overlapping.flat_map(|(own, uses)| {
            (uses.iter()).filter(|it| own.len() >= key.len() || it.role.reads_all_below())
        })
    }

    /// Whether a map above it is dumped whole, so that it goes into a manifest as it is.
    pub fn is_passed_through(&self, key: &Key) -> bool {
        (1..key.len()).any(|len| self.has_role(&key.prefix(len), Role::Dumped))
    }

    pub fn is_read(&self, key: &Key) -> bool {
        self.uses_of(key).next().is_some()
    }
}
