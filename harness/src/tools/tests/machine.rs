//! A machine with its own PATH and cache, whose upstream releases are on loopback.

use std::env::consts::{ARCH, OS};
use std::fs::{self, File};
use std::io::Write;
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use sha2::{Digest, Sha256};
use tempfile::TempDir;

use super::server::{Reply, Server};
use crate::process::{Env, Runner};
use crate::record::{Entry, Event, Observer, Recorder};
use crate::tools::cache::Cache;
use crate::tools::release::{Asset, Platform, Releases};
use crate::tools::version::parse_version;
use crate::tools::{Home, Program, Tool, ToolError, Tools};

pub struct Machine {
    pub root: TempDir,
    pub server: Server,
    pub tools: Tools,
    pub runner: Runner,
    pub observed: Arc<Observed>,
}

#[derive(Default)]
pub struct Observed {
    pub notices: Mutex<Vec<String>>,
    pub waits: Mutex<Vec<String>>,
}

impl Observer for Observed {
    fn entry(&self, entry: &Entry) {
        if let Event::Notice { text } = &entry.event {
            self.notices.lock().unwrap().push(text.clone());
        }
    }

    fn waiting(&self, wait: &crate::record::Wait) {
        self.waits.lock().unwrap().push(wait.to_string());
    }
}

impl Machine {
    /// Its PATH is the folders `first` and `second`, both empty.
    pub fn new() -> Self {
        let (root, server) = (TempDir::new().unwrap(), Server::start());
        let observed = Arc::<Observed>::default();
        let recorder = Recorder::detached(vec![observed.clone()]);
        Self {
            tools: tools_in(root.path(), &server.url),
            runner: Runner {
                retry_pause: Duration::from_millis(10),
                ..Runner::new(Env::scrubbed(), recorder, Default::default())
            },
            root,
            server,
            observed,
        }
    }

    pub async fn get(&self, tool: Tool, kubernetes: &str) -> Result<Program, ToolError> {
        self.tools
            .get(tool, kubernetes.parse().ok(), &self.runner)
            .await
    }

    pub async fn find(&self, tool: Tool, kubernetes: &str) -> Option<Program> {
        self.tools
            .find(tool, kubernetes.parse().ok(), &self.runner)
            .await
    }

    pub fn script(&self, path: &str, text: &str) -> PathBuf {
        let path = self.root.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        let mut file = File::options()
            .write(true)
            .create_new(true)
            .mode(0o755)
            .open(&path)
            .unwrap();
        file.write_all(text.as_bytes()).unwrap();
        // It cannot run while another test's new child has it open; the lock waits that out.
        file.lock().unwrap();
        drop(file);
        File::open(&path).unwrap().lock().unwrap();
        path
    }

    /// Serves a release in its upstream layout, and returns where and what the file is.
    pub fn publish(&self, tool: Tool, version: &str) -> (Asset, Vec<u8>) {
        self.publish_as(tool, version, &fake_program(tool, version))
    }

    pub fn publish_as(&self, tool: Tool, version: &str, program: &str) -> (Asset, Vec<u8>) {
        let platform = Platform::for_tool(tool, OS, ARCH).unwrap();
        let asset = self
            .tools
            .releases
            .asset(tool, parse_version(version).unwrap(), platform);
        let file = match &asset.member {
            Some(member) => tar_gz(&[("docs/README.md", "Read me."), (member, program)]),
            None => program.into(),
        };
        let (sum, name) = (sha256(&file), asset.url.rsplit('/').next().unwrap());
        let sums = match tool {
            Tool::Kind => format!("{sum}  {name}\n"),
            Tool::Etcd => format!("{}  etcd-other.zip\n{sum}  {name}\n", sha256(b"other")),
            _ => sum,
        };
        self.server
            .serve(&asset.checksum_url, [Reply::File(sums.into())]);
        self.server.serve(&asset.url, [Reply::File(file.clone())]);
        (asset, file)
    }

    /// What is in the cache, apart from the lock and conda-forge's index.
    pub fn cached(&self) -> Vec<String> {
        let mut names = names_in(&self.root.path().join("home/tools"));
        names.retain(|name| name != ".lock" && name != ".conda-index");
        names
    }

    pub async fn until_shown(&self, text: &str) {
        until(|| {
            self.observed
                .waits
                .lock()
                .unwrap()
                .iter()
                .any(|line| line.contains(text))
        })
        .await;
    }
}

pub fn tools_in(root: &Path, server: &str) -> Tools {
    Tools {
        cache: Cache::of(&Home(root.join("home"))),
        offline: false,
        path: std::env::join_paths([root.join("first"), root.join("second")]).unwrap(),
        helm: None,
        pins: Default::default(),
        releases: Releases(format!("{server}/")),
    }
}

/// A script that prints its version as the real program does.
pub fn fake_program(tool: Tool, version: &str) -> String {
    let line = match tool {
        Tool::Kind => format!("kind v{version} go1.25.0 linux/amd64"),
        Tool::Kubectl => format!("Client Version: v{version}"),
        Tool::Helm => format!("v{version}+g1234567"),
        Tool::Etcd => format!("etcd Version: {version}"),
        _ => format!("Kubernetes v{version}"),
    };
    format!("#!/bin/sh\necho '{line}'\n")
}

pub async fn until(condition: impl Fn() -> bool) {
    let poll = async {
        while !condition() {
            tokio::time::sleep(Duration::from_millis(10)).await;
        }
    };
    tokio::time::timeout(Duration::from_secs(120), poll)
        .await
        .unwrap();
}

pub fn names_in(folder: &Path) -> Vec<String> {
    let entries = fs::read_dir(folder).into_iter().flatten();
    let mut names: Vec<_> = entries
        .map(|e| e.unwrap().file_name().into_string().unwrap())
        .collect();
    names.sort();
    names
}

pub fn sha256(bytes: &[u8]) -> String {
    hex::encode(Sha256::digest(bytes))
}

pub fn tar_gz(files: &[(&str, &str)]) -> Vec<u8> {
    let mut tar = tar::Builder::new(flate2::write::GzEncoder::new(
        Vec::new(),
        Default::default(),
    ));
    for (path, text) in files {
        let mut header = tar::Header::new_gnu();
        header.set_size(text.len() as u64);
        tar.append_data(&mut header, path, text.as_bytes()).unwrap();
    }
    tar.into_inner().unwrap().finish().unwrap()
}
