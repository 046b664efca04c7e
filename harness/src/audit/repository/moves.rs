//! Tells which chart was which, among those that left their folder and those that are new in theirs.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

pub struct Candidate {
    pub folder: PathBuf,
    pub name: String,
    /// The hashes of its files.
    pub contents: BTreeSet<String>,
}

/// The folders that each arrived chart may have come from: one, unless nothing tells them apart.
/// A chart is known by its name. Among namesakes, the path's end decides, and then the files.
pub fn origins<'a>(
    gone: &'a [Candidate],
    arrived: &'a [Candidate],
) -> BTreeMap<&'a Path, Vec<&'a Path>> {
    let mut by_likeness = BTreeMap::<_, Vec<_>>::new();
    for new in arrived {
        for old in gone.iter().filter(|it| it.name == new.name) {
            let pairs = by_likeness.entry(Reverse(old.likeness(new))).or_default();
            pairs.push((&*old.folder, &*new.folder));
        }
    }
    let mut origins = BTreeMap::<&Path, Vec<&Path>>::new();
    for mut pairs in by_likeness.into_values() {
        pairs.retain(|(old, new)| {
            !origins.contains_key(new) && !origins.values().flatten().any(|it| it == old)
        });
        for (old, new) in pairs {
            origins.entry(new).or_default().push(old);
        }
    }
    origins
}

impl Candidate {
    fn likeness(&self, other: &Self) -> (usize, usize) {
        let ends = self.folder.iter().rev().zip(other.folder.iter().rev());
        let same_files = self.contents.intersection(&other.contents);
        (ends.take_while(|(a, b)| a == b).count(), same_files.count())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shop(folder: &str, contents: &[&str]) -> Candidate {
        Candidate {
            folder: folder.into(),
            name: "shop".into(),
            contents: contents.iter().map(|it| it.to_string()).collect(),
        }
    }

    fn moves(gone: &[Candidate], arrived: &[Candidate]) -> Vec<String> {
        let origins = origins(gone, arrived).into_iter();
        let pairs = origins.flat_map(|(new, all)| all.into_iter().map(move |old| (old, new)));
        pairs
            .map(|(old, new)| format!("{} > {}", old.display(), new.display()))
            .collect()
    }

    #[test]
    fn namesakes_are_told_apart_by_their_paths_and_then_by_their_files() {
        let gone = [shop("a/shop", &["1"]), shop("b/shop", &["2"])];
        let both = [shop("helm/a/shop", &["2"]), shop("helm/b/shop", &[])];
        assert_eq!(
            moves(&gone, &both),
            ["a/shop > helm/a/shop", "b/shop > helm/b/shop"]
        );
        assert_eq!(moves(&gone, &[shop("c/shop", &["2"])]), ["b/shop > c/shop"]);
        assert_eq!(moves(&gone[..1], &both), ["a/shop > helm/a/shop"]);
        assert_eq!(moves(&gone, &[shop("c/shop", &[])]).len(), 2);
    }
}
