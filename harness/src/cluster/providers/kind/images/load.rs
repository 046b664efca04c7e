//! Moves images from the engine into the nodes.
//!
//! `kind load docker-image` cannot use Podman, nor Docker's containerd store; an archive can.

use std::collections::BTreeSet;

use tempfile::TempPath;

use super::ImageStore;
use crate::cluster::ClusterError;
use crate::cluster::engine::EngineName;
use crate::cluster::providers::kind::nodes;
use crate::kube::ImageRef;
use crate::process::Cmd;

const CTR: [&str; 3] = ["ctr", "--namespace=k8s.io", "images"];
const LOAD_REMEDY: &str = "A newer node image may need a newer kind; check the free space too.";

/// The file is removed when this is dropped.
pub struct Archive {
    file: TempPath,
    /// An archive cannot carry a digest, so the nodes are told this name for the one image in it.
    pinned: Option<ImageRef>,
}

impl ImageStore<'_> {
    pub(super) async fn save_and_load(&self, images: &[ImageRef]) -> Result<(), ClusterError> {
        self.load(&self.save(images).await?).await
    }

    pub async fn save(&self, images: &[ImageRef]) -> Result<Vec<Archive>, ClusterError> {
        let (pinned, tagged): (Vec<_>, Vec<_>) =
            images.iter().partition(|it| it.digest().is_some());
        let mut archives = Vec::new();
        if !tagged.is_empty() {
            let file = self.save_together(&tagged).await?;
            archives.push(Archive { file, pinned: None });
        }
        for image in pinned {
            let (file, pinned) = (self.save_together(&[image]).await?, Some(image.clone()));
            archives.push(Archive { file, pinned });
        }
        Ok(archives)
    }

    pub async fn load(&self, archives: &[Archive]) -> Result<(), ClusterError> {
        for Archive { file, pinned } in archives {
            let Some(image) = pinned else {
                let load = Cmd::new("kind").args(["load", "image-archive"]).arg(file);
                let load = load.args(["--name", &self.cluster.name]);
                self.run(&load, "load the images", LOAD_REMEDY).await?;
                continue;
            };
            for node in self.nodes().await? {
                let ctr = self.cli.cmd(["exec", "--interactive", &node]).args(CTR);
                let load = ctr.args(["import", "--index-name", &image.full(), "-"]);
                self.run(&load.stdin_from(file), "load the images", LOAD_REMEDY)
                    .await?;
            }
        }
        Ok(())
    }

    /// Those that every node has.
    pub(super) async fn in_nodes(&self) -> Result<BTreeSet<ImageRef>, ClusterError> {
        let mut of_each = Vec::new();
        for node in self.nodes().await? {
            let [ctr, namespace, images] = CTR;
            let list = ["exec", &node, ctr, namespace, images, "list", "--quiet"];
            let names = self.cli.lines(&list).await?;
            of_each.push(names.iter().map(|it| ImageRef::new(it)).collect());
        }
        let common = of_each.into_iter().reduce(|a: BTreeSet<_>, b| &a & &b);
        Ok(common.unwrap_or_default())
    }

    async fn nodes(&self) -> Result<Vec<String>, ClusterError> {
        let mut nodes = nodes::of_cluster(&self.cluster.name, self.cli).await?;
        nodes.retain(|name| !name.ends_with("-external-load-balancer"));
        Ok(nodes)
    }

    /// Through stdout, since Docker from Snap does not see our temporary folder.
    async fn save_together(&self, images: &[&ImageRef]) -> Result<TempPath, ClusterError> {
        let scratch = &self.cluster.scratch;
        let file = tempfile::Builder::new()
            .prefix("images-")
            .suffix(".tar")
            .tempfile_in(scratch)
            .map_err(ClusterError::file("write to", scratch))?
            .into_temp_path();
        let (engine, platform) = (self.engine.name, self.engine.save_platform.iter());
        let save = (self.cli.cmd(["save"]))
            .args(platform.flat_map(|platform| ["--platform", platform]))
            .arg_if(engine == EngineName::Podman, "--multi-image-archive")
            .arg("--")
            .args(images.iter().map(|image| engine.image_name(image)))
            .stdout_to(&file);
        let remedy = "Check that each `build` tags the image with its `name`, that each image is \
                      for the engine's own architecture, and the free space.";
        self.run(&save, "save the images", remedy).await?;
        Ok(file)
    }
}
