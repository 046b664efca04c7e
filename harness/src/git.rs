//! Reads the user's Git repository. Nothing here writes to it, not even to its index.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Component, Path, PathBuf};

use tempfile::NamedTempFile;

use crate::process::{Cmd, ProcessError, Runner};

/// With these, Git would write beside the real index, or leave files out of a private one.
const SETTINGS: [&str; 3] = [
    "core.splitIndex=false",
    "core.fsmonitor=false",
    "index.sparse=false",
];
const MAX_PATHS_PER_COMMAND: usize = 500;
const FETCH_DEPTH: &str = "On GitHub Actions, give actions/checkout `fetch-depth: 0`.";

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
    #[error(transparent)]
    Process(#[from] ProcessError),
    #[error("cannot keep Git's output in a temporary file: {0}. Check the disk's free space.")]
    Io(#[from] std::io::Error),
}

type Result<T> = std::result::Result<T, GitError>;

/// The paths that its methods take and return are absolute.
pub struct Git<'a> {
    pub root: PathBuf,
    runner: &'a Runner,
}

impl<'a> Git<'a> {
    /// `path` need not exist, since it may only be in an earlier commit.
    pub async fn containing(path: &Path, runner: &'a Runner) -> Result<Self> {
        let folder = path.ancestors().find(|it| it.is_dir());
        let root = folder.unwrap_or(path).to_owned();
        let mut git = Self { root, runner };
        git.root = match git.line(["rev-parse", "--show-toplevel"]).await {
            Err(GitError::Process(error @ ProcessError::Failed(_))) => {
                return Err(GitError::NoRepository(path.to_owned(), error));
            }
            root => root?.into(),
        };
        Ok(git)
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

    /// The commit where HEAD left `name`.
    pub async fn merge_base(&self, name: &str) -> Result<String> {
        let commit = self.commit(name).await?;
        match self.line(["merge-base", &commit, "HEAD"]).await {
            Ok(base) => Ok(base),
            Err(_) if self.is_shallow().await? => Err(GitError::Shallow {
                name: name.to_owned(),
                fetch: self.fetch_command(name).await?,
            }),
            Err(_) => Err(GitError::Unrelated(name.to_owned())),
        }
    }

    /// The files that later commits or the working tree changed, added or deleted.
    pub async fn changed_since(&self, commit: &str) -> Result<BTreeSet<PathBuf>> {
        // `git diff` would do both, but it refreshes the index.
        let committed = ["diff-tree", "-r", "-z", "--name-only", commit, "HEAD"];
        let committed = self.output(self.command(committed)).await?;
        let status = ["status", "--porcelain", "-z", "--no-renames", "-uall"];
        let status = self.output(self.command(status)).await?;
        let uncommitted = entries(&status).filter_map(|entry| entry.get("XY ".len()..));
        let all = entries(&committed).chain(uncommitted);
        Ok(all.map(|it| self.absolute(it)).collect())
    }

    pub async fn files_at(&self, commit: &str) -> Result<BTreeSet<PathBuf>> {
        let list = self.command(["ls-tree", "-r", "-z", "--name-only", commit]);
        let list = self.output(list).await?;
        Ok(entries(&list).map(|it| self.absolute(it)).collect())
    }

    /// It follows links within the commit, where `git show` would print the link's target.
    pub async fn read_at(&self, commit: &str, file: &Path) -> Result<Vec<u8>> {
        let folder = tempfile::tempdir()?;
        let (mut file, mut hops) = (file.to_owned(), 0..8);
        loop {
            let copy = self.export(commit, &file, folder.path()).await?;
            match copy.read_link().ok().zip(hops.next()) {
                Some((target, _)) => file = normalized(&file.with_file_name(target)),
                None => return Ok(std::fs::read(copy)?),
            }
        }
    }

    /// Writes a file or a folder as the commit has it, under `folder` in place of the root.
    /// `git archive` would leave out what is marked `export-ignore`.
    pub async fn export(&self, commit: &str, path: &Path, folder: &Path) -> Result<PathBuf> {
        let (relative, index) = (self.relative(path)?, tempfile::tempdir()?);
        let git = |args: &[&str]| {
            let git = self.command(["-c", "core.sparseCheckout=false"]).args(args);
            git.env("GIT_INDEX_FILE", index.path().join("index"))
        };
        self.output(git(&["read-tree", commit])).await?;
        let list = git(&["ls-files", "-z", "--"]).arg(Path::new(".").join(&relative));
        let list = self.output(list).await?;
        let files = Vec::from_iter(entries(&list).map(OsStr::from_bytes));
        if files.is_empty() {
            return Err(GitError::Missing(relative, commit.to_owned()));
        }
        for files in files.chunks(MAX_PATHS_PER_COMMAND) {
            let write = git(&["checkout-index", "--force", "--prefix"]).arg(folder.join(""));
            self.output(write.arg("--").args(files)).await?;
        }
        Ok(folder.join(relative))
    }

    /// From the root. Links are resolved as far as the path exists.
    pub fn relative(&self, path: &Path) -> Result<PathBuf> {
        let resolve = |part: &Path| {
            Some(
                part.canonicalize()
                    .ok()?
                    .join(path.strip_prefix(part).ok()?),
            )
        };
        let real = normalized(&path.ancestors().find_map(resolve).unwrap_or_default());
        let relative = real.strip_prefix(&self.root).map(Path::to_owned);
        relative.map_err(|_| GitError::Outside(path.to_owned(), self.root.clone()))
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

    fn absolute(&self, relative: &[u8]) -> PathBuf {
        self.root.join(OsStr::from_bytes(relative))
    }

    fn command<'b>(&self, args: impl IntoIterator<Item = &'b str>) -> Cmd {
        let git = Cmd::new("git").args(["--no-optional-locks", "--literal-pathspecs"]);
        let git = git.args(SETTINGS.iter().flat_map(|it| ["-c", it]));
        git.args(args).dir(&self.root)
    }

    async fn line<'b>(&self, args: impl IntoIterator<Item = &'b str>) -> Result<String> {
        let output = self.output(self.command(args)).await?;
        Ok(String::from_utf8_lossy(&output).trim_end().to_owned())
    }

    async fn output(&self, cmd: Cmd) -> Result<Vec<u8>> {
        let file = NamedTempFile::new()?;
        let mut finished = self.runner.query(&cmd.stdout_to(file.path())).await?;
        // The whole line is mostly settings, and would hide what Git said.
        finished.line = "git".into();
        finished.success()?;
        Ok(std::fs::read(file.path())?)
    }
}

fn entries(list: &[u8]) -> impl Iterator<Item = &[u8]> {
    list.split(|byte| *byte == 0).filter(|it| !it.is_empty())
}

/// Without `.` and `..`, whether or not it exists.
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
