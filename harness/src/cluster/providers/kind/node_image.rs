//! Which node image a cluster boots from.

use super::config::Config;
use crate::cluster::engine::EngineName;
use crate::cluster::{ClusterError, Context};
use crate::process::Runner;
use crate::scenario::{ClusterSpec, KubernetesVersion};

const REPOSITORY: &str = "kindest/node";
/// Images exist only for some patch versions. Each (minor, patch) was a default of kind.
const PUBLISHED: [(u32, u32); 6] = [(32, 2), (33, 1), (34, 0), (35, 0), (36, 1), (37, 0)];

/// `None` leaves it to the config, or to kind.
pub async fn choose(
    spec: &ClusterSpec,
    config: &Config,
    engine: EngineName,
    runner: &Runner,
) -> Result<Option<String>, ClusterError> {
    if spec.node_image.is_some() || (spec.kubernetes.is_none() && config.images().next().is_some())
    {
        return Ok(spec.node_image.clone());
    }
    let args = ["images", "--format", "{{.Tag}}", REPOSITORY];
    let tags = engine.lines(args, runner).await?;
    Ok(pick(spec.kubernetes, &tags).map(|version| format!("{REPOSITORY}:v{version}")))
}

/// The newest Kubernetes that the nodes will run, as far as the images' tags tell.
pub fn version(chosen: Option<&str>, config: &Config) -> Option<KubernetesVersion> {
    match chosen {
        Some(image) => KubernetesVersion::of_image(image),
        None => config
            .images()
            .filter_map(KubernetesVersion::of_image)
            .max(),
    }
}

fn pick(wanted: Option<KubernetesVersion>, tags: &[String]) -> Option<KubernetesVersion> {
    let local = tags
        .iter()
        .filter_map(|tag| tag.strip_prefix('v')?.parse().ok());
    let fitting = local.filter(|local| wanted.is_none_or(|wanted| wanted.admits(*local)));
    fitting.max().or_else(|| {
        let wanted = wanted?;
        let published = PUBLISHED.iter().find(|(minor, _)| *minor == wanted.minor);
        let patch = wanted.patch.or(published.map(|(_, patch)| *patch));
        Some(KubernetesVersion {
            patch: patch.or(Some(0)),
            ..wanted
        })
    })
}

pub async fn in_use(cluster: &Context, engine: EngineName) -> Option<String> {
    let (format, node) = ("{{.Config.Image}}", cluster.first_node());
    let args = ["container", "inspect", "--format", format, &node];
    engine.lines(args, &cluster.runner).await.ok()?.pop()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_version_is_read_from_the_tag() {
        let read = |image| version(Some(image), &Config::default()).map(|v| v.to_string());
        assert_eq!(
            read("localhost:5000/node:v1.37.0@sha256:ab").unwrap(),
            "1.37.0"
        );
        assert_eq!(read("kindest/node:latest"), None);
    }

    #[test]
    fn prefers_the_newest_fitting_image_that_the_engine_has() {
        let tags = ["v1.33.4", "v1.33.12", "v1.34.3", "<none>", "latest"].map(String::from);
        let picked = |wanted: &str, tags| pick(wanted.parse().ok(), tags).map(|v| v.to_string());
        assert_eq!(picked("", &tags).unwrap(), "1.34.3");
        assert_eq!(picked("1.33", &tags).unwrap(), "1.33.12");
        assert_eq!(picked("1.33.7", &tags).unwrap(), "1.33.7");
        assert_eq!(picked("1.36", &tags).unwrap(), "1.36.1");
        assert_eq!(picked("", &[]), None);
    }
}
