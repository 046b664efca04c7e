//! Which walks are repeats of one another. A name alone does not tell: two commands can give the same one.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::path::{Component, Path};

use crate::report::walk::Walk;

/// What was walked, on whichever cluster.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::report) struct Identity<'a> {
    title: &'a str,
    file: Vec<Component<'a>>,
    given: &'a [String],
}

/// Takes walks, the newest first, and tells those that no later one repeats.
#[derive(Default)]
pub(in crate::report) struct Repeats<'a> {
    seen: BTreeSet<(&'a str, Identity<'a>)>,
    on_clusters: BTreeSet<(&'a str, Identity<'a>, Cluster<'a>)>,
}

/// Its version, and whether it runs containers.
type Cluster<'a> = (Option<&'a str>, bool);

/// One walk in two runs.
pub struct Pair<'a> {
    /// Its name, and what tells it from others of that name.
    pub label: String,
    pub before: Option<&'a Walk>,
    pub after: Option<&'a Walk>,
}

impl<'a> Identity<'a> {
    pub fn of(walk: &'a Walk) -> Self {
        let file = Path::new(walk.info.file.as_deref().unwrap_or_default()).components();
        Self {
            title: &walk.info.title,
            file: file.filter(|it| *it != Component::CurDir).collect(),
            given: &walk.info.given,
        }
    }
}

impl<'a> Repeats<'a> {
    pub fn is_latest(&mut self, walk: &'a Walk) -> bool {
        let (name, identity) = (&*walk.info.name, Identity::of(walk));
        let is_newest = self.seen.insert((name, identity.clone()));
        // A walk that got no cluster has no version, so any later run of it replaces it.
        (is_newest || !walk.clusters.is_empty())
            && self.on_clusters.insert((name, identity, cluster(walk)))
    }
}

/// By name. Of a walk that was repeated, the last one counts.
pub fn pairs<'a>(
    before: impl IntoIterator<Item = &'a Walk>,
    after: impl IntoIterator<Item = &'a Walk>,
) -> Vec<Pair<'a>> {
    let (before, after) = (latest(before), latest(after));
    let names = BTreeSet::from_iter(before.iter().chain(&after).map(|it| &it.info.name));
    let of_name = |name: &String| {
        let [before, after] = [&before, &after]
            .map(|walks| Vec::from_iter(walks.iter().copied().filter(|it| it.info.name == *name)));
        pair_namesakes(&before, &after)
    };
    names.into_iter().flat_map(of_name).collect()
}

fn pair_namesakes<'a>(before: &[&'a Walk], after: &[&'a Walk]) -> Vec<Pair<'a>> {
    let earlier = |new: &Walk| match (before, after) {
        // Its title or its input changed.
        ([only], [_]) => Some(*only),
        _ => {
            let same = before.iter().copied();
            let same = same.filter(|old| Identity::of(old) == Identity::of(new));
            same.max_by_key(|old| cluster(old) == cluster(new))
        }
    };
    let mut pairs = Vec::from_iter(after.iter().map(|new| (earlier(new), Some(*new))));
    for &old in before {
        if !(pairs.iter()).any(|(it, _)| it.is_some_and(|it| std::ptr::eq(it, old))) {
            pairs.push((Some(old), None));
        }
    }
    let walks = Vec::from_iter(pairs.iter().filter_map(|(old, new)| new.or(*old)));
    let pair = |((before, after), walk): (_, &&Walk)| Pair {
        label: match distinction(walk, &walks) {
            Some(distinction) => format!("{} ({distinction})", walk.info.name),
            None => walk.info.name.clone(),
        },
        before,
        after,
    };
    pairs.into_iter().zip(&walks).map(pair).collect()
}

/// What it has and some namesake has not.
fn distinction(walk: &Walk, namesakes: &[&Walk]) -> Option<String> {
    fn traits(walk: &Walk) -> Vec<&str> {
        let (info, simulated) = (&walk.info, !walk.runs_containers());
        let mut traits = vec![&*info.title];
        traits.extend(info.file.iter().chain(&info.given).map(String::as_str));
        traits.extend(walk.kubernetes());
        traits.extend(simulated.then_some("simulated nodes"));
        traits
    }
    let mut own = traits(walk);
    own.retain(|it| namesakes.iter().any(|other| !traits(other).contains(it)));
    own.dedup();
    (!own.is_empty()).then(|| own.join(", "))
}

fn latest<'a>(walks: impl IntoIterator<Item = &'a Walk>) -> Vec<&'a Walk> {
    let (mut walks, mut repeats) = (Vec::from_iter(walks), Repeats::default());
    walks.sort_by_key(|walk| Reverse(walk.started));
    walks.retain(|walk| repeats.is_latest(walk));
    walks
}

fn cluster(walk: &Walk) -> Cluster<'_> {
    (walk.kubernetes(), walk.runs_containers())
}
