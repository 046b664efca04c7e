//! Gets a node image into the engine, for the engine's own platform.
//!
//! kind would take a copy for any platform, and gives up on a registry after ten seconds.

use tokio::sync::Mutex;

use super::images::{Download, ImageStore, Progress};
use crate::cluster::{ClusterError, Context};
use crate::kube::{ImagePullError, ImageRef};

/// Most walks of a run want the same image, and one pull serves them all.
static PULLING: Mutex<()> = Mutex::const_new(());

/// What the engine has under a name.
#[derive(Debug, PartialEq)]
pub enum Presence {
    Usable,
    /// Such as `linux/amd64` on Apple silicon. A node does not boot under emulation.
    OnlyFor(String),
    Missing,
}

/// `image` is as the engine names it.
pub async fn presence(image: &str, cluster: &Context) -> Result<Presence, ClusterError> {
    let (engine, format) = (cluster.engine()?, "{{.Os}}/{{.Architecture}}");
    let inspect = ["image", "inspect", "--format", format, "--", image];
    let found = cluster.engine_cli()?.lines(&inspect).await;
    let found = found.unwrap_or_default().pop();
    Ok(Presence::of(found, engine.platform.as_deref()))
}

impl Presence {
    fn of(platform: Option<String>, engines: Option<&str>) -> Self {
        match platform {
            // The containerd store names no platform if it has the layers of none that fits.
            Some(platform) if platform.ends_with('/') => Self::Missing,
            Some(platform) if engines.is_some_and(|it| it != platform) => Self::OnlyFor(platform),
            Some(_) => Self::Usable,
            None => Self::Missing,
        }
    }
}

pub async fn ensure(image: &str, cluster: &Context) -> Result<(), ClusterError> {
    let engine = cluster.engine()?;
    let image = &engine.name.image_name(image);
    if presence(image, cluster).await? == Presence::Usable {
        return Ok(());
    }
    let what = format!("the node image {image} to be pulled");
    cluster.runner.recorder.waiting(&what);
    let _turn = PULLING.lock().await;
    if presence(image, cluster).await? == Presence::Usable {
        return Ok(());
    }
    let pulled = pull(image, cluster).await;
    let Presence::OnlyFor(platform) = presence(image, cluster).await? else {
        return pulled;
    };
    let failure = pulled.err().map(|error| format!("\n{error}"));
    Err(ClusterError::Boot {
        problem: format!(
            "the node image {image} is for {platform}, and cannot boot on {}.{}",
            engine.platform.as_deref().unwrap_or("this engine"),
            failure.unwrap_or_default()
        ),
        remedy: format!(
            "Remove that copy with `{} rmi {image}`, or name another in `cluster.nodeImage`.",
            engine.name
        ),
    })
}

async fn pull(image: &str, cluster: &Context) -> Result<(), ClusterError> {
    let store = ImageStore::of(cluster)?;
    let progress = parking_lot::Mutex::new(Progress::default());
    let download = Download {
        name: image,
        platform: cluster.engine()?.platform.as_deref(),
        progress: &progress,
    };
    let running = || {
        let progress = progress.lock();
        (!progress.is_interrupted).then(|| (format!("the node image {image}"), progress.bytes()))
    };
    let pulled = store.showing_progress(store.download(&download), running);
    let Some(failure) = pulled.await? else {
        return Ok(());
    };
    let check = "Check `cluster.nodeImage` and `cluster.kubernetes`, and your registry login. \
                 kind publishes images of only some patch versions; a minor such as \"1.34\" gets one.";
    Err(ClusterError::Boot {
        problem: format!("cannot pull the node image {image}: {}", failure.account),
        remedy: match failure.error {
            ImagePullError::Network(fault) => fault.explain(&ImageRef::new(image).server),
            _ => check.into(),
        },
    })
}

/// The image that kind could not pull: its default, or the load balancer's.
pub fn missed_by_kind(output: &str) -> Option<&str> {
    let (_, rest) = output.split_once("failed to pull image \"")?;
    Some(rest.split_once('"')?.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_copy_for_the_engines_platform_is_usable() {
        let on_arm = |found: &str| Presence::of(Some(found.into()), Some("linux/arm64"));
        assert_eq!(on_arm("linux/arm64"), Presence::Usable);
        assert_eq!(
            on_arm("linux/amd64"),
            Presence::OnlyFor("linux/amd64".into())
        );
        assert_eq!(on_arm("/"), Presence::Missing);
        assert_eq!(
            Presence::of(Some("linux/loong64".into()), None),
            Presence::Usable
        );
    }
}
