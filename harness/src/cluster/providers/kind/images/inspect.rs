//! Which images the engine has, and which of those kindwalk pulled.

use std::path::PathBuf;

use sha2::{Digest, Sha256};

use super::ImageStore;
use crate::cluster::{ClusterError, Preload};
use crate::kube::ImageRef;

pub(super) struct EngineImage {
    pub name: ImageRef,
    id: String,
    /// Under which its registry has it. An archive does not keep that.
    digest: Option<String>,
}

impl EngineImage {
    pub fn loaded(&self) -> Preload {
        let digest = self.digest.clone().unwrap_or_else(|| self.id.clone());
        Preload::Loaded { digest }
    }
}

impl ImageStore<'_> {
    /// A copy for another platform does not count: it would fail the save of all the images.
    pub(super) async fn inspect(
        &self,
        image: &ImageRef,
    ) -> Result<Option<EngineImage>, ClusterError> {
        const PREFIX: &str = "image ";
        let format = format!("{PREFIX}{{{{.Id}}}}{{{{range .RepoDigests}}}} {{{{.}}}}{{{{end}}}}");
        let platform = self.engine.inspect_platform.iter();
        let inspect = (self
            .cli
            .query_cmd(["image", "inspect", "--format", &format]))
        .args(platform.flat_map(|platform| ["--platform", platform]))
        .args(["--", &self.engine.name.image_name(image)]);
        let finished = self.cluster.runner.query(&inspect).await?;
        let answer = (finished.output.lines()).find_map(|it| it.strip_prefix(PREFIX));
        let mut words = answer.unwrap_or_default().split_whitespace();
        let id = words.next().filter(|_| finished.exit.is_success());
        let published = words
            .map(ImageRef::new)
            .find(|it| it.is_in_repository_of(image));
        let digest = image
            .digest()
            .or(published.as_ref().and_then(ImageRef::digest));
        Ok(id.map(|id| EngineImage {
            name: image.clone(),
            id: id.to_owned(),
            digest: digest.map(str::to_owned),
        }))
    }

    /// Any other copy is the user's own build or pull, which kindwalk must not replace.
    pub(super) fn is_our_pull(&self, image: &EngineImage) -> bool {
        std::fs::read_to_string(self.receipt(&image.name)).is_ok_and(|id| id == image.id)
    }

    pub(super) fn note_our_pull(&self, image: &EngineImage) -> Result<(), ClusterError> {
        let receipt = self.receipt(&image.name);
        std::fs::create_dir_all(self.receipts())
            .and_then(|()| std::fs::write(&receipt, &image.id))
            .map_err(ClusterError::file("write", &receipt))
    }

    fn receipts(&self) -> PathBuf {
        self.cluster.home.path().join("pulled-images")
    }

    fn receipt(&self, image: &ImageRef) -> PathBuf {
        let key = format!("{} {}", self.engine.name, image.full());
        self.receipts().join(hex::encode(Sha256::digest(key)))
    }
}
