//! Builds or pulls images, and gets them into the nodes in one archive.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use futures::future::try_join_all;
use parking_lot::Mutex;
use tokio::sync::OnceCell;

use crate::cluster::engine::EngineName;
use crate::cluster::{ClusterError, Context, Engine};
use crate::process::{Cmd, Finished};
use crate::scenario::{Image, Scenario};

const IMAGE_TIMEOUT: Duration = Duration::from_secs(60 * 60);

/// An image's name, its command and the folder that this runs in.
type Build = (String, String, PathBuf);
static BUILDS: Mutex<BTreeMap<Build, Arc<OnceCell<()>>>> = Mutex::new(BTreeMap::new());

pub struct Images<'a> {
    engine: &'a Engine,
    cluster: &'a Context,
}

impl<'a> Images<'a> {
    pub fn of(cluster: &'a Context) -> Result<Self, ClusterError> {
        let engine = cluster.engine()?;
        Ok(Self { engine, cluster })
    }

    /// Gets the scenario's images into the engine, and returns their names.
    pub async fn pull_or_build(&self, scenario: &Scenario) -> Result<Vec<String>, ClusterError> {
        let images = &scenario.cluster.images;
        let pulled = images.iter().filter(|image| image.build.is_none());
        let pulls = try_join_all(pulled.map(|image| self.pull(image)).collect::<Vec<_>>());
        // In order, since one image may be the base of the next.
        let builds = async {
            for image in images {
                if let Some(script) = &image.build {
                    self.build(&image.name, script, scenario).await?;
                }
            }
            Ok(())
        };
        tokio::try_join!(pulls, builds)?;
        Ok(images.iter().map(|image| tagged(&image.name)).collect())
    }

    /// Those of `wanted` that the engine has and the nodes lack. An archive cannot carry a digest.
    pub async fn present(
        &self,
        wanted: &[String],
        loaded: &[String],
    ) -> Result<Vec<String>, ClusterError> {
        let mut names: BTreeSet<String> = wanted.iter().map(|name| tagged(name)).collect();
        names.retain(|name| !loaded.contains(name) && !name.contains('@'));
        let find = async |name: String| self.has(&name).await.map(|has| has.then_some(name));
        let present = try_join_all(Vec::from_iter(names.into_iter().map(find))).await?;
        Ok(present.into_iter().flatten().collect())
    }

    /// `kind load docker-image` cannot use Podman, nor Docker's containerd store; an archive can.
    pub async fn save(&self, names: &[String]) -> Result<Option<PathBuf>, ClusterError> {
        if names.is_empty() {
            return Ok(None);
        }
        let archive = self.cluster.scratch.join("images.tar");
        let (engine, platform) = (self.engine.name, self.engine.save_platform.iter());
        let save = (engine.cmd(["save", "--output"]).arg(&archive))
            .args(platform.flat_map(|platform| ["--platform", platform]))
            .arg_if(engine == EngineName::Podman, "--multi-image-archive")
            .arg("--")
            .args(names);
        let remedy = "Check that each `build` tags the image with its `name`, that each image is \
                      for the engine's own architecture, and the free space.";
        self.run(&save, "save the images", remedy).await?;
        Ok(Some(archive))
    }

    pub async fn load(&self, archive: &Path) -> Result<(), ClusterError> {
        let load = Cmd::new("kind")
            .args(["load", "image-archive"])
            .arg(archive);
        let load = load.args(["--name", &self.cluster.name]);
        let remedy = "A newer node image may need a newer kind; check the free space too.";
        self.run(&load, "load the images", remedy).await?;
        // It can be large. If this fails, it is removed with the scratch folder.
        let _ = std::fs::remove_file(archive);
        Ok(())
    }

    /// A copy for another platform does not count: it would fail the save of all the images.
    async fn has(&self, name: &str) -> Result<bool, ClusterError> {
        let (engine, platform) = (self.engine.name, self.engine.inspect_platform.iter());
        let inspect = (engine.query_cmd(["image", "inspect", "--format", "{{.Id}}"]))
            .args(platform.flat_map(|platform| ["--platform", platform]))
            .args(["--", name]);
        let finished = self.cluster.runner.query(&inspect).await?;
        Ok(finished.exit.is_success())
    }

    async fn pull(&self, image: &Image) -> Result<(), ClusterError> {
        let name = tagged(&image.name);
        if self.has(&name).await? {
            return Ok(());
        }
        let source = match self.engine.name {
            EngineName::Docker => name.clone(),
            EngineName::Podman => qualified(&name),
        };
        let pull = self.engine.name.cmd(["pull", "--quiet", "--", &source]);
        let pull = pull.timeout(IMAGE_TIMEOUT);
        let remedy = "Check the name in `cluster.images`, the network, and your registry login.";
        self.run(&pull, &format!("pull {name}"), remedy).await
    }

    async fn build(
        &self,
        name: &str,
        script: &str,
        scenario: &Scenario,
    ) -> Result<(), ClusterError> {
        let key = (name.to_owned(), script.to_owned(), scenario.folder.clone());
        let once = Arc::clone(BUILDS.lock().entry(key).or_default());
        let mut cmd = Cmd::shell(script, &scenario.folder).timeout(IMAGE_TIMEOUT);
        for (variable, value) in &scenario.shell_vars {
            cmd = cmd.env(variable, value);
        }
        let (task, mut was_built_here) = (format!("build {name}"), false);
        once.get_or_try_init(|| {
            was_built_here = true;
            self.run(&cmd, &task, "Correct its `build` command.")
        })
        .await?;
        if !was_built_here {
            let text = format!("The image {name} was built earlier in this run.");
            self.cluster.runner.recorder.notice(text);
        }
        Ok(())
    }

    /// Runs and records a command that must succeed.
    async fn run(&self, cmd: &Cmd, task: &str, remedy: &'static str) -> Result<(), ClusterError> {
        let finished = self.cluster.runner.run(cmd).await;
        let finished = finished.and_then(Finished::success).map(drop);
        finished.map_err(|source| ClusterError::Command {
            task: task.to_owned(),
            source,
            remedy,
        })
    }
}

/// Without a tag, `save` would take every tag of the repository.
fn tagged(name: &str) -> String {
    match name.rsplit('/').next() {
        Some(last) if last.contains(':') => name.to_owned(),
        _ => format!("{name}:latest"),
    }
}

/// The name as Kubernetes reads it. Podman would ask which registry a short one means.
fn qualified(name: &str) -> String {
    match name.split_once('/') {
        Some((host, _)) if host.contains(['.', ':']) || host == "localhost" => name.to_owned(),
        Some(_) => format!("docker.io/{name}"),
        None => format!("docker.io/library/{name}"),
    }
}
