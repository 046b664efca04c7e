//! Reads the user's Git repository. Nothing here writes to it, not even to its index.

mod checkout;
mod tree;

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;
use walkdir::WalkDir;

use crate::complaint::Outage;
use crate::outage::outlast;
use crate::process::{Cmd, Finished, ProcessError, Runner};
pub use checkout::{Checkout, SubmoduleState};
pub use tree::Tree;

/// With these, Git would write beside the real index, or leave files out of a private one.
const SETTINGS: [&str; 3] = [
    "core.splitIndex=false",
    "core.fsmonitor=false",
    "index.sparse=false",
];
const FETCH_DEPTH: &str = "On GitHub Actions, give actions/checkout `fetch-depth: 0`.";
pub const CHECK_OUT_SUBMODULES: &str = "Run `git submodule update --init --recursive`. On GitHub Actions, give actions/checkout `submodules: recursive` and `fetch-depth: 0`.";

#[derive(Debug, thiserror::Error)]
pub enum GitError {
    #[error("{0} is in no Git repository that can be read. {1}")]
    NoRepository(PathBuf, ProcessError),
    #[error("{0} is outside the Git repository {1}.")]
    Outside(PathBuf, PathBuf),
    #[error("Git has no `{name}` here. Check the name, or fetch it: `{fetch}`. {FETCH_DEPTH}")]
    UnknownRef { name: String, fetch: String },
    #[error(
        "this clone is shallow, and lacks the commit where HEAD left `{name}`. Fetch the history: `{fetch}`. {FETCH_DEPTH}"
    )]
    Shallow { name: String, fetch: String },
    #[error("HEAD and `{0}` share no commit. Name the branch that this one was made from.")]
    Unrelated(String),
    #[error("{0} does not exist at `{1}`.")]
    Missing(PathBuf, String),
    #[error(
        "this clone lacks the commit {commit} of the submodule {path}. If the submodule is checked out, fetch that commit in it: `git fetch origin {commit}`. Otherwise: {CHECK_OUT_SUBMODULES}"
    )]
    SubmoduleCommit { path: PathBuf, commit: String },
    #[error("this clone is partial or uses LFS, so Git must fetch. {0}\n{1}")]
    Outage(Outage, String),
    #[error(transparent)]
    Process(#[from] ProcessError),
    #[error("cannot keep Git's output in a temporary file: {0}. Check the disk's free space.")]
    Io(#[from] std::io::Error),
}

type Result<T> = std::result::Result<T, GitError>;

/// The paths that its methods take and return are absolute.
#[derive(Clone)]
pub struct Git<'a> {
    pub root: PathBuf,
    /// `root` is where Git stores a submodule, which may have no working tree.
    is_store: bool,
    runner: &'a Runner,
}

/// A line of an index.
pub struct Entry {
    /// The hash of the content, or a submodule's commit.
    pub id: String,
    kind: Kind,
    may_be_left_out: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    File,
    Program,
    Link,
    Submodule,
}

impl<'a> Git<'a> {
    /// The repository whose refs the user means: for a path in a submodule that is the one around it,
    /// unless they work in the submodule. `path` need not exist, since it may only be in an earlier commit.
    pub async fn containing(path: &Path, runner: &'a Runner) -> Result<Self> {
        let (mut git, here) = (Self::nearest(path, runner).await?, std::env::current_dir()?);
        while !here.starts_with(&git.root) {
            let outer = git.line(["rev-parse", "--show-superproject-working-tree"]);
            match outer.await?.as_str() {
                "" => break,
                outer => git.root = outer.into(),
            }
        }
        Ok(git)
    }

    /// The same, but `name` may also be a tag or a hash that only the submodule has. Its branches do
    /// not count: they would stand in for one that the repository around it has not fetched.
    pub async fn knowing(name: &str, path: &Path, runner: &'a Runner) -> Result<Self> {
        let outer = Self::containing(path, runner).await?;
        let Err(unknown) = outer.commit(name).await else {
            return Ok(outer);
        };
        let inner = Self::nearest(path, runner).await?;
        let is_hash = inner
            .commit(name)
            .await
            .is_ok_and(|it| it.starts_with(name));
        match is_hash || inner.commit(&format!("refs/tags/{name}")).await.is_ok() {
            true => Ok(inner),
            false => Err(unknown),
        }
    }

    /// False too outside any repository.
    pub async fn ignores(file: &Path, runner: &'a Runner) -> bool {
        let Ok(git) = Self::nearest(file, runner).await else {
            return false;
        };
        let list = git.command([
            "ls-files",
            "--others",
            "--ignored",
            "--exclude-standard",
            "--",
        ]);
        git.output(list.arg(file))
            .await
            .is_ok_and(|it| !it.is_empty())
    }

    async fn nearest(path: &Path, runner: &'a Runner) -> Result<Self> {
        let folder = path.ancestors().find(|it| it.is_dir());
        let git = Self {
            root: folder.unwrap_or(path).to_owned(),
            is_store: false,
            runner,
        };
        match git.line(["rev-parse", "--show-toplevel"]).await {
            Err(GitError::Process(error @ ProcessError::Failed(_))) => {
                Err(GitError::NoRepository(path.to_owned(), error))
            }
            root => Ok(git.at(root?.as_ref())),
        }
    }

    /// The commit that a branch, a tag or a hash names.
    pub async fn commit(&self, name: &str) -> Result<String> {
        let commit = format!("{name}^{{commit}}");
        match self
            .line(["rev-parse", "--verify", "--end-of-options", &commit])
            .await
        {
            Err(GitError::Process(ProcessError::Failed(_))) => Err(GitError::UnknownRef {
                name: name.to_owned(),
                fetch: self.fetch_command(name).await?,
            }),
            commit => commit,
        }
    }

    pub async fn remote_urls(&self) -> Result<Vec<String>> {
        let remotes = self.line(["remote", "--verbose"]).await?;
        let urls = remotes
            .lines()
            .filter_map(|it| it.split_whitespace().nth(1));
        Ok(urls.map(str::to_owned).collect())
    }

    /// The commit where HEAD left `name`.
    pub async fn merge_base(&self, name: &str) -> Result<String> {
        let commit = self.commit(name).await?;
        match self.line(["merge-base", &commit, "HEAD"]).await {
            base @ (Ok(_) | Err(GitError::Outage(..))) => base,
            Err(_) if self.is_shallow().await? => Err(GitError::Shallow {
                name: name.to_owned(),
                fetch: self.fetch_command(name).await?,
            }),
            Err(_) => Err(GitError::Unrelated(name.to_owned())),
        }
    }

    /// The path, starting with the root. The links below that stay, since they differ between commits.
    pub fn inside(&self, path: &Path) -> Result<PathBuf> {
        let mut starts = Vec::from_iter(path.ancestors()).into_iter().rev();
        let inside = starts.find_map(|start| {
            let real = start.canonicalize().ok()?;
            let path = real.join(path.strip_prefix(start).ok()?);
            real.starts_with(&self.root)
                .then(|| path.components().collect())
        });
        inside.ok_or_else(|| GitError::Outside(path.to_owned(), self.root.clone()))
    }

    fn at(&self, root: &Path) -> Self {
        Self {
            root: root.to_owned(),
            ..self.clone()
        }
    }

    /// Whichever submodule has the commit, since the one at `path` may have been moved or removed.
    async fn submodule_with(&self, commit: &str, path: &Path) -> Result<Option<Self>> {
        let object = format!("{commit}^{{commit}}");
        let has_commit = async |git: &Self| git.line(["cat-file", "-e", &object]).await.is_ok();
        let own = self.at(path);
        if path.join(".git").exists() && has_commit(&own).await {
            return Ok(Some(own));
        }
        let stores = self.line(["rev-parse", "--git-path", "modules"]).await?;
        let stores = WalkDir::new(self.root.join(stores)).into_iter();
        let stores = stores.filter_entry(|it| it.file_name() != "objects");
        let stores = stores.flatten().map(|it| it.into_path());
        for root in Vec::from_iter(stores.filter(|it| it.join("objects").is_dir())) {
            let store = Self {
                is_store: true,
                ..self.at(&root)
            };
            if has_commit(&store).await {
                return Ok(Some(store));
            }
        }
        Ok(None)
    }

    /// What the index of the command `git` has, with each path under `folder`.
    async fn listing(&self, git: Cmd, folder: &Path) -> Result<Vec<(PathBuf, Entry)>> {
        let list = git.args(["ls-files", "-z", "-t", "--stage"]);
        let list = self.output(list).await?;
        let lines = entries(&list).filter_map(Entry::parse);
        Ok(lines.map(|(path, it)| (folder.join(path), it)).collect())
    }

    /// A clone of one branch gets no other without a refspec.
    async fn fetch_command(&self, name: &str) -> Result<String> {
        let remotes = self.line(["remote"]).await?;
        let fetch = Cmd::new("git").arg("fetch");
        let fetch = fetch.arg_if(self.is_shallow().await?, "--unshallow");
        let fetch = match name.split_once('/') {
            Some((remote, branch)) if remotes.lines().any(|it| it == remote) => {
                fetch.args([remote, &format!("+refs/heads/{branch}:refs/remotes/{name}")])
            }
            _ => {
                let remote = remotes.lines().min_by_key(|it| *it != "origin");
                let remote = remote.unwrap_or("origin");
                fetch.args([
                    "--tags",
                    remote,
                    &format!("+refs/heads/*:refs/remotes/{remote}/*"),
                ])
            }
        };
        Ok(fetch.line())
    }

    async fn is_shallow(&self) -> Result<bool> {
        Ok(self.line(["rev-parse", "--is-shallow-repository"]).await? == "true")
    }

    fn command<'b>(&self, args: impl IntoIterator<Item = &'b str>) -> Cmd {
        let git = Cmd::new("git").args(["--no-optional-locks", "--literal-pathspecs"]);
        let git = git.args(SETTINGS.iter().flat_map(|it| ["-c", it]));
        let git = git.arg_if(self.is_store, "--git-dir=.");
        let git = git.arg_if(self.is_store, "--work-tree=.");
        git.args(args).dir(&self.root)
    }

    async fn line<'b>(&self, args: impl IntoIterator<Item = &'b str>) -> Result<String> {
        let output = self.output(self.command(args)).await?;
        Ok(String::from_utf8_lossy(&output).trim_end().to_owned())
    }

    async fn output(&self, cmd: Cmd) -> Result<Vec<u8>> {
        let file = NamedTempFile::new()?;
        let cmd = cmd.stdout_to(file.path());
        let attempt = || self.runner.query(&cmd);
        let mut finished = outlast(self.runner, attempt, |it| outage(it.as_ref().ok()?)).await?;
        // The whole line is mostly settings, and would hide what Git said.
        finished.line = "git".into();
        if let Some(outage) = outage(&finished) {
            return Err(GitError::Outage(outage, finished.describe()));
        }
        finished.success()?;
        Ok(std::fs::read(file.path())?)
    }
}

impl Entry {
    /// `TAG MODE ID STAGE`, a tab, and the path.
    fn parse(line: &[u8]) -> Option<(&OsStr, Self)> {
        let mut halves = line.splitn(2, |byte| *byte == b'\t');
        let mut words = std::str::from_utf8(halves.next()?).ok()?.split(' ');
        let may_be_left_out = words.next()? == "S";
        let kind = match words.next()? {
            "100755" => Kind::Program,
            "120000" => Kind::Link,
            "160000" => Kind::Submodule,
            _ => Kind::File,
        };
        let entry = Self {
            id: words.next()?.to_owned(),
            kind,
            may_be_left_out,
        };
        Some((OsStr::from_bytes(halves.next()?), entry))
    }

    fn content(&self) -> (Kind, &str) {
        (self.kind, &self.id)
    }
}

/// A partial clone fetches a file when it is first read, and so does LFS.
fn outage(finished: &Finished) -> Option<Outage> {
    let outage = Outage::in_output(&finished.output, "The repository's remote");
    outage.filter(|_| !finished.exit.is_success())
}

fn entries(list: &[u8]) -> impl Iterator<Item = &[u8]> {
    list.split(|byte| *byte == 0).filter(|it| !it.is_empty())
}
