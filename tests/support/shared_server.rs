//! One real control plane for all the walks that need no cluster of their own.
//!
//! Starting one takes seconds of processor time, which is most of a short walk. A walk that has
//! `control_plane_proxy.rs` on its `PATH` uses this one instead. It still has its own processes,
//! port, certificates and node, but it sees the objects of the other walks.

use std::fs::{self, File};
use std::os::unix::fs::symlink;
use std::path::PathBuf;
use std::process::Command;
use std::sync::{LazyLock, PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard};
use std::time::Duration;

use super::binary;

const PROGRAMS: [&str; 4] = [
    "etcd",
    "kube-apiserver",
    "kube-controller-manager",
    "kube-scheduler",
];

/// The control plane belongs to this walk, which removes it when the tests' process has ended.
const SCENARIO: &str = "
kindwalk: 1
steps:
  - name: Serve the tests
    timeout: 2h
    run: |
      command -v helm
      realpath $SCRATCH/bin/kube-apiserver > api-server
      kubectl proxy --unix-socket=socket &
      while kill -0 $TEST_PROCESS; do sleep 0.2; done
";

static FOLDER: LazyLock<PathBuf> = LazyLock::new(|| {
    let folder = tempfile::tempdir().unwrap().keep();
    fs::write(folder.join("shared.yaml"), SCENARIO).unwrap();
    fs::create_dir(folder.join("bin")).unwrap();
    for program in PROGRAMS {
        let proxy = env!("CARGO_BIN_EXE_control-plane-proxy");
        symlink(proxy, folder.join("bin").join(program)).unwrap();
    }
    let log = File::create(folder.join("log")).unwrap();
    #[expect(clippy::zombie_processes, reason = "it outlives this process")]
    let mut walk = binary::command()
        .args(["run", "shared.yaml", "--provider", "local"])
        .env("TEST_PROCESS", std::process::id().to_string())
        .current_dir(&folder)
        .stdout(log.try_clone().unwrap())
        .stderr(log)
        .spawn()
        .unwrap();
    while !folder.join("socket").exists() {
        let printed = || fs::read_to_string(folder.join("log")).unwrap();
        assert!(walk.try_wait().unwrap().is_none(), "{}", printed());
        std::thread::sleep(Duration::from_millis(25));
    }
    folder
});

static USERS: RwLock<()> = RwLock::new(());

/// The right to use the server, until it is dropped.
#[expect(dead_code, reason = "the guards are only held")]
pub enum Lease {
    Shared(RwLockReadGuard<'static, ()>),
    Exclusive(RwLockWriteGuard<'static, ()>),
}

impl Lease {
    /// For walks that leave the cluster alone.
    pub fn shared() -> Self {
        Self::Shared(USERS.read().unwrap_or_else(PoisonError::into_inner))
    }

    /// For walks that install something: no other test uses the server meanwhile.
    pub fn exclusive() -> Self {
        Self::Exclusive(USERS.write().unwrap_or_else(PoisonError::into_inner))
    }

    /// Makes the `local` walks of `command` use the server. Programs in `first` still win.
    pub fn connect(&self, command: &mut Command, first: PathBuf) {
        command
            .env("PATH", binary::path_with([first, FOLDER.join("bin")]))
            .env("SHARED_SERVER_SOCKET", FOLDER.join("socket"));
    }
}

/// Returns when every tool of a `local` walk is installed.
pub fn install_tools() {
    LazyLock::force(&FOLDER);
}

/// The path of the real kube-apiserver.
pub fn real_api_server() -> PathBuf {
    let path = fs::read_to_string(FOLDER.join("api-server")).unwrap();
    path.trim().into()
}
