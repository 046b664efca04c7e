//! Which node image a cluster boots from, and a kind that suits it.

use super::config::Config;
use super::node_pull::{self, Presence};
use super::nodes::CLUSTER_LABEL;
use crate::cluster::engine::{EngineCli, EngineName};
use crate::cluster::{ClusterError, Context};
use crate::scenario::{ClusterSpec, KubernetesVersion};
use crate::tools::{Tool, ToolError, Tools};

const REPOSITORY: &str = "kindest/node";
/// Images exist only for some patch versions. Each (minor, patch) was a default of kind.
const PUBLISHED: [(u32, u32); 6] = [(32, 2), (33, 1), (34, 0), (35, 0), (36, 1), (37, 0)];
/// An older API server cannot list its kinds in one request.
const OLDEST: KubernetesVersion = minor(27);
/// Every kind that kindwalk accepts can boot its published image.
const FOR_ANY_KIND: KubernetesVersion = minor(34);
/// All its images have version 4 of containerd's config, so a kind that suits it can read that.
const WITH_CONTAINERD_V4: KubernetesVersion = minor(36);
const ASK_VERSIONS: &str = "cat /kind/version; echo; containerd config default | grep ^version";

const fn minor(minor: u32) -> KubernetesVersion {
    KubernetesVersion {
        major: 1,
        minor,
        patch: None,
    }
}

/// Pulls the node images and links kind. Returns the image for every node; `None` leaves that to the
/// config, or to kind.
pub async fn prepare(
    spec: &ClusterSpec,
    config: &Config,
    cluster: &Context,
    tools: &Tools,
) -> Result<Option<String>, ClusterError> {
    let is_named = spec.node_image.is_some()
        || (spec.kubernetes.is_none() && config.images().next().is_some());
    let chosen = match is_named {
        true => spec.node_image.clone(),
        false => (choose(spec.kubernetes, cluster, tools).await?).map(image_of),
    };
    let mut images = Vec::from_iter(config.images().filter(|_| chosen.is_none()));
    images.extend(chosen.as_deref());
    images.dedup();
    let mut newest = None;
    for image in images {
        newest = newest.max(fetch(image, cluster).await?);
    }
    let runner = &cluster.runner;
    let kind = tools
        .get(Tool::Kind, newest.or(spec.kubernetes), runner)
        .await?;
    let usual = tools.find(Tool::Kind, Some(OLDEST), runner).await;
    if let Some(usual) = usual.filter(|usual| usual.version < kind.version) {
        runner.recorder.notice(format!(
            "{} is {}, which is too old for this node image, so it is not used.",
            usual.path.display(),
            usual.version
        ));
    }
    cluster.link(&kind)?;
    Ok(chosen)
}

fn image_of(version: KubernetesVersion) -> String {
    format!("{REPOSITORY}:v{version}")
}

/// The newest fitting image that the engine has and that can work, else a published one.
async fn choose(
    wanted: Option<KubernetesVersion>,
    cluster: &Context,
    tools: &Tools,
) -> Result<Option<KubernetesVersion>, ClusterError> {
    if wanted.is_some_and(|it| it.patch.is_some() || it < OLDEST) {
        return Ok(wanted.map(published));
    }
    let (engine, runner) = (cluster.engine_cli()?, &cluster.runner);
    let repository = match engine.name {
        EngineName::Docker => REPOSITORY.to_owned(),
        EngineName::Podman => format!("docker.io/{REPOSITORY}"),
    };
    let [tags, ids] = ["{{.Tag}}", "{{.ID}}"].map(|it| ["images", "--format", it, &repository]);
    let mut no_kind = None;
    for version in fitting(wanted, &engine.lines(&tags).await?) {
        let image = image_of(version);
        let presence = node_pull::presence(&format!("{repository}:v{version}"), cluster).await?;
        let why = match presence {
            Presence::Missing => continue,
            Presence::OnlyFor(platform) => format!("it is for {platform}."),
            Presence::Usable if version < OLDEST => needs_newer(),
            Presence::Usable => match lack_of_kind(version, &mut no_kind, cluster, tools).await? {
                Some(why) => why,
                None => return Ok(Some(version)),
            },
        };
        let text = format!("The node image {image} was passed over: {why}");
        runner.recorder.notice(text);
    }
    if wanted.is_some() {
        return Ok(wanted.map(published));
    }
    // kind names its default by digest, and would boot a copy of it that is for another platform.
    for id in engine.lines(&ids).await? {
        if let Presence::OnlyFor(_) = node_pull::presence(&id, cluster).await? {
            return Ok(Some(published(FOR_ANY_KIND)));
        }
    }
    Ok(None)
}

/// Why no kind can be had for this version. An install that has failed, `earlier`, is not repeated.
async fn lack_of_kind(
    version: KubernetesVersion,
    earlier: &mut Option<String>,
    cluster: &Context,
    tools: &Tools,
) -> Result<Option<String>, ClusterError> {
    let (version, runner) = (Some(version), &cluster.runner);
    if tools.find(Tool::Kind, version, runner).await.is_some() {
        return Ok(None);
    }
    if earlier.is_none() {
        match tools.get(Tool::Kind, version, runner).await {
            Ok(_) => {}
            Err(ToolError::Stopped) => return Err(ClusterError::Stopped),
            // No other image would help.
            Err(error) if tools.find(Tool::Kind, Some(OLDEST), runner).await.is_none() => {
                return Err(error.into());
            }
            Err(error) => *earlier = Some(format!("it needs a newer kind, and {error}")),
        }
    }
    Ok(earlier.clone())
}

fn needs_newer() -> String {
    format!("kindwalk needs Kubernetes {OLDEST} or later.")
}

/// Newest first.
fn fitting(wanted: Option<KubernetesVersion>, tags: &[String]) -> Vec<KubernetesVersion> {
    let local = tags
        .iter()
        .filter_map(|tag| tag.strip_prefix('v')?.parse().ok());
    let mut fitting =
        Vec::from_iter(local.filter(|local| wanted.is_none_or(|it| it.admits(*local))));
    fitting.sort_by(|a, b| b.cmp(a));
    fitting
}

fn published(wanted: KubernetesVersion) -> KubernetesVersion {
    let published = PUBLISHED.iter().find(|(minor, _)| *minor == wanted.minor);
    let patch = wanted.patch.or(published.map(|(_, patch)| *patch));
    KubernetesVersion {
        patch: patch.or(Some(0)),
        ..wanted
    }
}

/// Gets the image into the engine. Returns the version that a kind must suit to boot it and load into it.
async fn fetch(image: &str, cluster: &Context) -> Result<Option<KubernetesVersion>, ClusterError> {
    let refuse_if_old = |version: Option<KubernetesVersion>| match version {
        Some(version) if version < OLDEST => Err(ClusterError::Boot {
            problem: format!("{image} runs Kubernetes {version}, and {}", needs_newer()),
            remedy: "Ask for a newer one in `cluster.kubernetes` or `cluster.nodeImage`.".into(),
        }),
        _ => Ok(()),
    };
    // Only the tags of kind's own images are sure to be versions of Kubernetes.
    let is_kinds = image
        .trim_start_matches("docker.io/")
        .starts_with(&format!("{REPOSITORY}:"));
    let tagged = KubernetesVersion::of_image(image).filter(|_| is_kinds);
    refuse_if_old(tagged)?;
    node_pull::ensure(image, cluster).await?;
    if tagged.is_some() {
        return Ok(tagged);
    }
    let engine = cluster.engine_cli()?;
    // With the label, a container that an interruption leaves is removed with the cluster.
    let label = format!("--label={CLUSTER_LABEL}={}", cluster.name);
    let run = engine.query_cmd(["run", "--rm", "--network=none", &label, "--entrypoint=sh"]);
    let ask = run.args(["--", &engine.name.image_name(image), "-c", ASK_VERSIONS]);
    let (kubernetes, for_containerd) = read_versions(&cluster.runner.query(&ask).await?.output);
    refuse_if_old(kubernetes)?;
    Ok(kubernetes.max(for_containerd))
}

/// The image's Kubernetes, and the version whose kind its containerd needs.
fn read_versions(output: &str) -> (Option<KubernetesVersion>, Option<KubernetesVersion>) {
    let after = |prefix| output.lines().filter_map(move |it| it.strip_prefix(prefix));
    let kubernetes = after("v").find_map(|it| it.split(['-', '+']).next()?.parse().ok());
    let is_v4 = after("version = ").find_map(|it| it.parse::<u32>().ok()) >= Some(4);
    (kubernetes, is_v4.then_some(WITH_CONTAINERD_V4))
}

pub async fn in_use(node: &str, engine: EngineCli<'_>) -> Option<String> {
    let args = [
        "container",
        "inspect",
        "--format",
        "{{.Config.Image}}",
        node,
    ];
    engine.lines(&args).await.ok()?.pop()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_image_of_any_name_tells_which_kind_it_needs() {
        let read = |output| {
            let (kubernetes, for_containerd) = read_versions(output);
            kubernetes.max(for_containerd).map(|it| it.to_string())
        };
        assert_eq!(read("v1.37.0-rc.1+abc\nversion = 4\n").unwrap(), "1.37.0");
        assert_eq!(read("v1.33.1\n\nversion = 3\n").unwrap(), "1.33.1");
        assert_eq!(read("v1.33.1\n\nversion = 4\n").unwrap(), "1.36");
        assert_eq!(read("cat: /kind/version: No such file"), None);
    }

    #[test]
    fn the_engines_images_come_newest_first_and_then_a_published_one() {
        let tags = ["v1.33.4", "v1.33.12", "v1.34.3", "<none>", "latest"].map(String::from);
        let local = |wanted: &str| {
            let fitting = fitting(wanted.parse().ok(), &tags);
            Vec::from_iter(fitting.iter().map(ToString::to_string))
        };
        assert_eq!(local(""), ["1.34.3", "1.33.12", "1.33.4"]);
        assert_eq!(local("1.33"), ["1.33.12", "1.33.4"]);
        let published = |wanted: &str| published(wanted.parse().unwrap()).to_string();
        assert_eq!(published("1.33.7"), "1.33.7");
        assert_eq!(published("1.36"), "1.36.1");
        assert_eq!(published("1.30"), "1.30.0");
    }
}
