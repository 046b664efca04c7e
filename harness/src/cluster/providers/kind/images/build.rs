//! Builds `cluster.images`, each once in a run.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::sync::OnceCell;

use super::ImageStore;
use crate::cluster::engine::EngineName;
use crate::cluster::{ClusterConfig, ClusterError};
use crate::kube::ImageRef;
use crate::process::Cmd;

const BUILD_TIMEOUT: Duration = Duration::from_secs(60 * 60);

/// An image's name, its command and the folder that this runs in.
type Build = (String, String, PathBuf);
static BUILDS: Mutex<BTreeMap<Build, Arc<OnceCell<()>>>> = Mutex::new(BTreeMap::new());

impl ImageStore<'_> {
    /// In order, since one image may be the base of the next.
    pub(super) async fn build_all(&self, config: &ClusterConfig) -> Result<(), ClusterError> {
        for image in &config.spec.images {
            if let Some(script) = &image.build {
                self.build(&image.name, script, config).await?;
            }
        }
        Ok(())
    }

    async fn build(
        &self,
        name: &str,
        script: &str,
        config: &ClusterConfig,
    ) -> Result<(), ClusterError> {
        let key = (name.to_owned(), script.to_owned(), config.folder.clone());
        let once = Arc::clone(BUILDS.lock().entry(key).or_default());
        let mut cmd = Cmd::shell(script, &config.folder).timeout(BUILD_TIMEOUT);
        for (variable, value) in &config.build_variables {
            cmd = cmd.env(variable, value);
        }
        let (task, mut was_built_here) = (format!("build {name}"), false);
        once.get_or_try_init(|| async {
            was_built_here = true;
            self.run(&cmd, &task, "Correct its `build` command.")
                .await?;
            self.give_full_name(name).await
        })
        .await?;
        if !was_built_here {
            let text = format!("The image {name} was built earlier in this run.");
            self.cluster.runner.recorder.notice(text);
        }
        Ok(())
    }

    /// Podman stores `demo:1` as `localhost/demo:1`, while a pod means `docker.io/library/demo:1` by it.
    async fn give_full_name(&self, name: &str) -> Result<(), ClusterError> {
        let (engine, full) = (self.engine.name, ImageRef::new(name).full());
        if engine != EngineName::Podman || full == name {
            return Ok(());
        }
        let remedy = "Check that its `build` tags the image with its `name`.";
        let tag = self.cli.cmd(["tag", "--", name, &full]);
        self.run(&tag, &format!("build {name}"), remedy).await
    }
}
