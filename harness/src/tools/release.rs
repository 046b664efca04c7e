//! Installs from the upstream releases, checked against the SHA-256 that they publish.

use std::env::consts::{ARCH, OS};
use std::fs::{self, File};
use std::io;
use std::path::Path;

use tempfile::TempPath;

use super::download::transfer;
use super::package::Package;
use super::version::parse_version;
use super::{Tool, ToolError, Version, checksum, sha256_file};
use crate::process::Runner;

const KIND: &str = "github.com/kubernetes-sigs/kind/releases/download";
const KUBERNETES: &str = "dl.k8s.io/release";
const HELM: &str = "get.helm.sh";
const HELMFILE: &str = "github.com/helmfile/helmfile/releases/download";
const ETCD: &str = "github.com/etcd-io/etcd/releases/download";

/// An architecture as Go names it, given its name in Rust or `uname`.
pub fn go_arch(arch: &str) -> &str {
    match arch {
        "x86_64" => "amd64",
        "aarch64" => "arm64",
        other => other,
    }
}

/// Says why kindwalk cannot install `tool` on this system. One on PATH is used regardless.
pub fn installable(tool: Tool) -> Result<(), String> {
    Platform::for_tool(tool, OS, ARCH).map(drop)
}

/// An OS and an architecture, as Go names them.
#[derive(Clone, Copy, Debug)]
pub(super) struct Platform {
    os: &'static str,
    arch: &'static str,
}

impl Platform {
    pub fn for_tool(tool: Tool, os: &'static str, arch: &'static str) -> Result<Self, String> {
        let is_server = Tool::SERVERS.contains(&tool);
        let advice = match is_server {
            true => "Put one on PATH, or start Docker or Podman and use `--provider kind`.",
            false => "Put one on PATH.",
        };
        match (os, go_arch(arch)) {
            ("linux", arch @ ("amd64" | "arm64")) => Ok(Self { os, arch }),
            ("macos", arch @ ("amd64" | "arm64")) if !is_server => Ok(Self { os: "darwin", arch }),
            _ => Err(format!(
                "kindwalk knows no build of {tool} for {os} on {arch}. {advice}"
            )),
        }
    }
}

/// The projects' own releases. The text comes before each host's name: `https://`, except in tests.
#[derive(Clone, Debug)]
pub(super) struct Releases(pub String);

/// The published file that holds one program.
pub(super) struct Asset {
    pub url: String,
    pub checksum_url: String,
    /// The program's path in the file, if that is a tar.gz.
    pub member: Option<String>,
}

impl Releases {
    pub fn asset(&self, tool: Tool, version: Version, Platform { os, arch }: Platform) -> Asset {
        let etcd = format!("etcd-v{version}-{os}-{arch}");
        let location = match tool {
            Tool::Kind => format!("{KIND}/v{version}/kind-{os}-{arch}"),
            Tool::Helm => format!("{HELM}/helm-v{version}-{os}-{arch}.tar.gz"),
            Tool::Helmfile => {
                format!("{HELMFILE}/v{version}/helmfile_{version}_{os}_{arch}.tar.gz")
            }
            Tool::Etcd => format!("{ETCD}/v{version}/{etcd}.tar.gz"),
            _ => format!("{KUBERNETES}/v{version}/bin/{os}/{arch}/{tool}"),
        };
        let url = format!("{}{location}", self.0);
        Asset {
            checksum_url: match tool {
                Tool::Kind => format!("{url}.sha256sum"),
                Tool::Helmfile => format!(
                    "{}{HELMFILE}/v{version}/helmfile_{version}_checksums.txt",
                    self.0
                ),
                Tool::Etcd => format!("{}{ETCD}/v{version}/SHA256SUMS", self.0),
                _ => format!("{url}.sha256"),
            },
            member: match tool {
                Tool::Helm => Some(format!("{os}-{arch}/helm")),
                Tool::Helmfile => Some("helmfile".into()),
                Tool::Etcd => Some(format!("{etcd}/etcd")),
                _ => None,
            },
            url,
        }
    }

    /// Puts the package's programs in `to`.
    pub async fn fetch(
        &self,
        package: Package,
        mut version: Version,
        to: &Path,
        runner: &Runner,
    ) -> Result<(), ToolError> {
        if version.patch.is_none() {
            // Kubernetes publishes the number of each minor's newest patch.
            let url = format!("{}{KUBERNETES}/stable-{version}.txt", self.0);
            let label = format!("looking up the newest Kubernetes {version}");
            let text = fetch_text(&url, to, &label, runner).await?;
            let newest = parse_version(text.trim()).filter(|newest| version.admits(*newest));
            let reason = format!("it names no release of {version}");
            version = newest.ok_or_else(|| ToolError::unusable(url, reason))?;
        }
        for &tool in package.tools {
            let platform = Platform::for_tool(tool, OS, ARCH).map_err(ToolError::Unsupported)?;
            let asset = self.asset(tool, version, platform);
            let label = format!("the download of {tool} {version}");
            let (file, program) = (asset.fetch(to, &label, runner).await?, to.join(tool.name()));
            match asset.member {
                Some(member) => (extract(&file, member, &program).await)
                    .map_err(|error| ToolError::unusable(&asset.url, error))?,
                None => fs::rename(&file, &program).map_err(ToolError::writing(&program))?,
            }
        }
        Ok(())
    }
}

impl Asset {
    /// Downloads it into `to`, and verifies its checksum.
    async fn fetch(&self, to: &Path, label: &str, runner: &Runner) -> Result<TempPath, ToolError> {
        let name = self.url.rsplit('/').next().unwrap_or_default();
        let sum_label = format!("looking up the SHA-256 of {name}");
        let sums = fetch_text(&self.checksum_url, to, &sum_label, runner).await?;
        let missing = format!("it holds no SHA-256 for {name}");
        let expected = checksum::published(&sums, name)
            .ok_or_else(|| ToolError::unusable(&self.checksum_url, missing))?;
        let file = transfer(&self.url, to, label, runner).await?;
        let actual = sha256_file(&file).map_err(ToolError::writing(&file))?;
        if actual != expected {
            return Err(ToolError::Mismatch {
                url: self.url.clone(),
                expected,
                actual,
            });
        }
        Ok(file)
    }
}

async fn fetch_text(
    url: &str,
    folder: &Path,
    label: &str,
    runner: &Runner,
) -> Result<String, ToolError> {
    let file = transfer(url, folder, label, runner).await?;
    let bytes = fs::read(&file).map_err(ToolError::writing(&file))?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

/// Takes one file out of a tar.gz. No path in the archive is ever written to.
async fn extract(archive: &Path, member: String, to: &Path) -> io::Result<()> {
    let (archive, mut to) = (File::open(archive)?, File::create(to)?);
    let copy = move || {
        let mut archive = tar::Archive::new(flate2::read::GzDecoder::new(archive));
        for entry in archive.entries()? {
            let mut entry = entry?;
            if entry.header().entry_type().is_file() && entry.path()?.ends_with(&member) {
                return io::copy(&mut entry, &mut to).map(drop);
            }
        }
        Err(io::Error::other(format!("it holds no {member}")))
    };
    tokio::task::spawn_blocking(copy).await?
}
