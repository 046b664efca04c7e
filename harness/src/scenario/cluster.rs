//! `cluster`: the throwaway cluster that a walk asks for.

use std::path::PathBuf;

use super::define::*;
use super::paths::file;
use super::values::{argument, parsed, shell, valid, version};
use crate::yaml::Error;

define! {
    #[derive(Default)]
    pub struct ClusterSpec {
        /// A Kubernetes version such as `1.34.3`, or `"1.34"` for any patch of it. The `v` is optional.
        kubernetes: Option<KubernetesVersion> = key("kubernetes", version(parsed)).or_default(),
        /// The number of worker nodes. With any, pods no longer run on the control plane. Default: 0.
        workers: usize = key("workers", number(0, 100)).or(0),
        /// The walk needs real containers, so the `local` provider skips it. Default: false.
        containers: bool = flag("containers", false),
        /// Images to load into the nodes before the first step. A package's own need not be listed.
        images: Vec<Image> = key("images", image().many()).or_default(),
        /// The kind image for every node.
        node_image: Option<String> = key("nodeImage", text(image_name).nullable()).or_default(),
        /// A kind config file to start from. Its `name` is ignored, and its paths start at the scenario.
        config: Option<PathBuf> = key("config", file().nullable()).or_default(),
    }

    pub struct Image {
        /// The image's name and tag.
        name: String = key("name", text(image_name)).required(),
        /// A shell command that builds the image, once in a run. Such an image is never pulled.
        build: Option<String> = key("build", text(shell)),
    }
}

impl ClusterSpec {
    /// A node image decides the version, whichever one is asked for.
    pub(super) fn overridden_version(&self, root: &Node) -> Option<Error> {
        let wanted = self.kubernetes?;
        let image = KubernetesVersion::of_image(self.node_image.as_deref()?)?;
        let (key, _) = root.get("cluster")?.entry("nodeImage")?;
        (!wanted.admits(image)).then(|| {
            key.error(format!(
                "`nodeImage` runs Kubernetes {image}, so asking for {wanted} has no effect; take one of them out"
            ))
        })
    }
}

fn image() -> Format<Image> {
    let by_name = |node: &Node| image_name(node).map(|name| Image { name, build: None });
    let map = Image::keys().in_map("an image");
    map.or_scalar(text_form(), by_name)
}

pub(super) fn image_name(node: &Node) -> Result<String> {
    let is_allowed = |c: char| c.is_ascii_alphanumeric() || "._-/:@[]".contains(c);
    let is_valid = argument(node)?.chars().all(is_allowed);
    valid(node, "an image such as `busybox:1.37`", |_| is_valid)
}

/// `1.34.3`, or `1.34` for any patch of that minor.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct KubernetesVersion {
    pub major: u32,
    pub minor: u32,
    pub patch: Option<u32>,
}

impl KubernetesVersion {
    /// That of a node image such as `kindest/node:v1.34.3@sha256:…`, if its tag is one.
    pub fn of_image(image: &str) -> Option<Self> {
        let (_, tag) = image.split('@').next()?.rsplit_once(":v")?;
        tag.parse().ok()
    }

    /// Whether the exact version `other` is what this one asks for.
    pub fn admits(self, other: Self) -> bool {
        (self.major, self.minor) == (other.major, other.minor)
            && (self.patch.is_none() || self.patch == other.patch)
    }
}

impl std::str::FromStr for KubernetesVersion {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let parts = text.strip_prefix('v').unwrap_or(text).split('.');
        let numbers: Result<Vec<u32>, _> = parts.map(str::parse).collect();
        match numbers.as_deref() {
            Ok(all @ &([major, minor] | [major, minor, _])) => Ok(Self {
                major,
                minor,
                patch: all.get(2).copied(),
            }),
            _ => Err(format!(
                "`{text}` is not a Kubernetes version; write it like 1.34.3 or \"1.34\""
            )),
        }
    }
}

impl std::fmt::Display for KubernetesVersion {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}.{}", self.major, self.minor)?;
        self.patch.map_or(Ok(()), |patch| write!(f, ".{patch}"))
    }
}
