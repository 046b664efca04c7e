//! The working tree, with its submodules, and what it lacks.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use super::{Entry, Git, Kind, Result, Tree, entries};

#[derive(Default)]
pub struct Checkout {
    /// As they are staged.
    pub files: BTreeMap<PathBuf, Entry>,
    /// Files that are untracked, or differ from the last commit.
    pub uncommitted: BTreeSet<PathBuf>,
    /// The files that a sparse checkout leaves out.
    pub left_out: BTreeSet<PathBuf>,
    pub submodules: BTreeMap<PathBuf, Submodule>,
}

pub struct Submodule {
    /// The commit that the repository asks for.
    pub recorded: String,
    pub state: SubmoduleState,
}

#[derive(Clone, Copy, PartialEq)]
pub enum SubmoduleState {
    /// At the recorded commit, or at a later one.
    Current,
    /// At a commit that lacks the recorded one, as after a `git pull` alone.
    Behind,
    NotCheckedOut,
}

impl Checkout {
    pub async fn of(git: &Git<'_>) -> Result<Self> {
        let (mut checkout, mut pending) = (Self::default(), vec![git.clone()]);
        while let Some(git) = pending.pop() {
            for (path, entry) in git.listing(git.command([]), &git.root).await? {
                if entry.kind == Kind::Submodule {
                    let inner = git.at(&path);
                    let state = SubmoduleState::of(&inner, &entry.id).await;
                    pending.extend((state != SubmoduleState::NotCheckedOut).then_some(inner));
                    let recorded = entry.id;
                    let submodule = Submodule { recorded, state };
                    checkout.submodules.insert(path, submodule);
                    continue;
                }
                if entry.may_be_left_out && path.symlink_metadata().is_err() {
                    checkout.left_out.insert(path.clone());
                }
                checkout.files.insert(path, entry);
            }
            // `git diff` would refresh the index.
            let status = git.command(["status", "--porcelain", "-z", "--no-renames", "-uall"]);
            let status = git.output(status.arg("--ignore-submodules=all")).await?;
            let paths = entries(&status).filter_map(|entry| entry.get("XY ".len()..));
            let paths = paths.map(|it| git.root.join(OsStr::from_bytes(it)));
            checkout.uncommitted.extend(paths);
        }
        Ok(checkout)
    }

    /// The files that were changed, added or deleted. Where a submodule's files are not those
    /// of its commit, the submodule stands for them.
    pub fn changed_since(&self, earlier: &Tree) -> BTreeSet<PathBuf> {
        let is_unknown = |path: &Path| self.absent_submodules().any(|it| path.starts_with(it));
        let differs = |path: &&PathBuf| {
            let [now, before] = [&self.files, &earlier.files].map(|it| it.get(*path));
            now.map(Entry::content) != before.map(Entry::content) && !is_unknown(path)
        };
        let files = self.files.keys().chain(earlier.files.keys());
        let submodules = self.submodules.iter().filter(|(path, submodule)| {
            submodule.state != SubmoduleState::Current
                && earlier.submodules.get(*path) != Some(&submodule.recorded)
        });
        let submodules = submodules.map(|(path, _)| path);
        let removed = earlier.unreadable.iter();
        let removed = removed.filter(|it| !self.submodules.contains_key(*it));
        let all = files.filter(differs).chain(submodules).chain(removed);
        all.chain(&self.uncommitted).cloned().collect()
    }

    pub fn absent_submodules(&self) -> impl Iterator<Item = &Path> {
        let all = self.submodules.iter();
        let absent = all.filter(|(_, it)| it.state == SubmoduleState::NotCheckedOut);
        absent.map(|(path, _)| &**path)
    }
}

impl SubmoduleState {
    async fn of(git: &Git<'_>, recorded: &str) -> Self {
        if !git.root.join(".git").exists() {
            return Self::NotCheckedOut;
        }
        match git
            .line(["merge-base", "--is-ancestor", recorded, "HEAD"])
            .await
        {
            Ok(_) => Self::Current,
            Err(_) => Self::Behind,
        }
    }
}
