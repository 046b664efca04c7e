//! Installs from the upstream releases, checked against the SHA-256 that they publish.

use std::env::consts::{ARCH, OS};
use std::fs;
use std::path::Path;

use super::download::transfer;
use super::package::Package;
use super::{Tool, ToolError, Version, archive, checksum};
use crate::process::Runner;
use crate::scenario::KubernetesVersion;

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

/// Where each project keeps its releases.
#[derive(Clone, Debug)]
pub(super) struct Releases {
    pub kind: String,
    pub kubernetes: String,
    pub helm: String,
    pub etcd: String,
}

impl Default for Releases {
    fn default() -> Self {
        Self {
            kind: "https://github.com/kubernetes-sigs/kind/releases/download".into(),
            kubernetes: "https://dl.k8s.io/release".into(),
            helm: "https://get.helm.sh".into(),
            etcd: "https://github.com/etcd-io/etcd/releases/download".into(),
        }
    }
}

/// The published file that holds one program.
pub(super) struct Asset {
    pub url: String,
    pub checksum_url: String,
    /// The program's path in the file, if that is a tar.gz.
    pub member: Option<String>,
}

impl Releases {
    pub fn asset(&self, tool: Tool, version: Version, Platform { os, arch }: Platform) -> Asset {
        let with_checksum_suffix = |url: String, suffix: &str, member| Asset {
            checksum_url: format!("{url}.{suffix}"),
            url,
            member,
        };
        match tool {
            Tool::Kind => {
                let url = format!("{}/v{version}/kind-{os}-{arch}", self.kind);
                with_checksum_suffix(url, "sha256sum", None)
            }
            Tool::Kubectl
            | Tool::KubeApiserver
            | Tool::KubeControllerManager
            | Tool::KubeScheduler => {
                let url = format!("{}/v{version}/bin/{os}/{arch}/{tool}", self.kubernetes);
                with_checksum_suffix(url, "sha256", None)
            }
            Tool::Helm => {
                let url = format!("{}/helm-v{version}-{os}-{arch}.tar.gz", self.helm);
                with_checksum_suffix(url, "sha256", Some(format!("{os}-{arch}/helm")))
            }
            Tool::Etcd => {
                let stem = format!("etcd-v{version}-{os}-{arch}");
                Asset {
                    url: format!("{}/v{version}/{stem}.tar.gz", self.etcd),
                    checksum_url: format!("{}/v{version}/SHA256SUMS", self.etcd),
                    member: Some(format!("{stem}/etcd")),
                }
            }
        }
    }

    /// Puts the package's programs in `to`.
    pub async fn fetch(
        &self,
        package: Package,
        version: KubernetesVersion,
        to: &Path,
        runner: &Runner,
    ) -> Result<(), ToolError> {
        let version = self.exact(version, to, runner).await?;
        for &tool in package.tools {
            let platform = Platform::for_tool(tool, OS, ARCH).map_err(ToolError::Unsupported)?;
            let label = format!("the download of {tool} {version}");
            let asset = self.asset(tool, version, platform);
            asset.fetch(&to.join(tool.name()), &label, runner).await?;
        }
        Ok(())
    }

    /// Kubernetes publishes the number of each minor's newest patch.
    async fn exact(
        &self,
        version: KubernetesVersion,
        scratch: &Path,
        runner: &Runner,
    ) -> Result<Version, ToolError> {
        if let Some(exact) = Version::exactly(version) {
            return Ok(exact);
        }
        let url = format!("{}/stable-{version}.txt", self.kubernetes);
        let label = format!("looking up the newest Kubernetes {version}");
        let text = fetch_text(&url, &scratch.join("stable"), &label, runner).await?;
        Version::parse(text.trim())
            .filter(|newest| version.admits((*newest).into()))
            .ok_or_else(|| ToolError::unusable(url, format!("it names no release of {version}")))
    }
}

impl Asset {
    async fn fetch(self, program: &Path, label: &str, runner: &Runner) -> Result<(), ToolError> {
        let file = program.with_extension("download");
        let name = self.url.rsplit('/').next().unwrap_or_default();
        let sum_label = format!("looking up the SHA-256 of {name}");
        let sums = fetch_text(&self.checksum_url, &file, &sum_label, runner).await?;
        let missing = format!("it holds no SHA-256 for {name}");
        let expected = checksum::published(&sums, name)
            .ok_or_else(|| ToolError::unusable(&self.checksum_url, missing))?;
        let actual = transfer(&self.url, &file, label, runner).await?;
        if actual != expected {
            let url = self.url;
            return Err(ToolError::Mismatch {
                url,
                expected,
                actual,
            });
        }
        let Some(member) = self.member else {
            return fs::rename(&file, program).map_err(ToolError::writing(program));
        };
        archive::extract(&file, member, program)
            .await
            .map_err(|error| ToolError::unusable(&self.url, error))?;
        fs::remove_file(&file).map_err(ToolError::writing(&file))
    }
}

async fn fetch_text(
    url: &str,
    temporary: &Path,
    label: &str,
    runner: &Runner,
) -> Result<String, ToolError> {
    transfer(url, temporary, label, runner).await?;
    let bytes = fs::read(temporary).and_then(|bytes| fs::remove_file(temporary).map(|()| bytes));
    Ok(String::from_utf8_lossy(&bytes.map_err(ToolError::writing(temporary))?).into_owned())
}
