//! Arithmetic on paths, which need not exist.

use std::path::{Component, Path, PathBuf};

/// Past this, links must form a circle.
const MAX_LINKS: usize = 40;

/// Where a path leads.
#[derive(Debug, Default, PartialEq)]
pub struct Followed {
    pub real: PathBuf,
    /// The links on the way, each at its own real place.
    pub links: Vec<PathBuf>,
}

/// Follows an absolute path on the disk, as far as it exists.
pub fn follow(path: &Path) -> Followed {
    follow_with(path, |it| it.read_link().ok())
}

/// The same among any links, such as those of a commit.
pub fn follow_with(path: &Path, target_of: impl Fn(&Path) -> Option<PathBuf>) -> Followed {
    let (mut followed, mut rest) = (Followed::default(), path.to_owned());
    loop {
        let mut components = rest.components();
        let Some(next) = components.next() else {
            return followed;
        };
        rest = {
            followed.real = normalized(&followed.real.join(next));
            match target_of(&followed.real).filter(|_| followed.links.len() < MAX_LINKS) {
                Some(target) => {
                    followed.links.push(followed.real.clone());
                    followed.real.pop();
                    target.join(components)
                }
                None => components.collect(),
            }
        };
    }
}

/// Without `.` and `..`.
pub fn normalized(path: &Path) -> PathBuf {
    let mut normal = PathBuf::new();
    for component in path.components() {
        match component {
            Component::ParentDir => drop(normal.pop()),
            other => normal.push(other),
        }
    }
    normal
}

/// The relative path from the folder `from` to `to`. Both are absolute, with no `..`.
pub fn relative(from: &Path, to: &Path) -> PathBuf {
    let pairs = from.components().zip(to.components());
    let shared = pairs.take_while(|(a, b)| a == b).count();
    let up = from.components().skip(shared).map(|_| Component::ParentDir);
    let path: PathBuf = up.chain(to.components().skip(shared)).collect();
    if from == to { ".".into() } else { path }
}

/// Whether one of them holds the other.
pub fn overlap(one: &Path, other: &Path) -> bool {
    one.starts_with(other) || other.starts_with(one)
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;

    #[test]
    fn links_are_followed_in_the_middle_of_a_path_and_a_circle_ends() {
        let links = BTreeMap::from(
            [
                ("/r/charts", "./deploy"),
                ("/r/deploy/shop", "../apps/shop/chart"),
                ("/r/circle", "circle"),
            ]
            .map(|(link, target)| (Path::new(link), PathBuf::from(target))),
        );
        let follow = |path: &str| follow_with(path.as_ref(), |it| links.get(it).cloned());
        assert_eq!(
            follow("/r/charts/shop/../common"),
            Followed {
                real: "/r/apps/shop/common".into(),
                links: vec!["/r/charts".into(), "/r/deploy/shop".into()],
            }
        );
        assert_eq!(follow("/r/circle/x").real, Path::new("/r/circle/x"));
    }
}
