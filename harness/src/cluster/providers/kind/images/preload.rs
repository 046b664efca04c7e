//! Chooses which images to pull and load, and notes what became of each.

use futures::future::join_all;

use super::ImageStore;
use super::inspect::EngineImage;
use super::pull;
use crate::cluster::{ClusterConfig, ClusterError, Preload};
use crate::kube::{ImageRef, Images};

impl ImageStore<'_> {
    /// Gets `cluster.images` into the engine. Each must be there afterwards.
    pub async fn pull_or_build(
        &self,
        config: &ClusterConfig,
    ) -> Result<Vec<ImageRef>, ClusterError> {
        let images = &config.spec.images;
        let pulled = images.iter().filter(|image| image.build.is_none());
        let pulled = Vec::from_iter(pulled.map(|image| ImageRef::new(&image.name)));
        let pulls = async {
            let failure = self.pull_all(&pulled).await?.into_iter().next();
            failure.map_or(Ok(()), |it| Err(it.into_error()))
        };
        tokio::try_join!(pulls, self.build_all(config))?;
        Ok(images.iter().map(|it| ImageRef::new(&it.name)).collect())
    }

    /// Pulls what it can, and says what it could not.
    pub async fn try_to_pull(&self, images: &[ImageRef]) -> Result<(), ClusterError> {
        if self.cluster.offline {
            return Ok(());
        }
        for failed in self.pull_all(images).await? {
            let image = failed.image;
            if failed.is_news {
                let text =
                    format!("The engine did not pull {image}, so that is left to the nodes.");
                self.cluster.runner.recorder.notice(text);
            }
            self.note(image, Preload::NotPulled(failed.failure.error));
        }
        Ok(())
    }

    /// Gives the nodes those of `images` that they lack, as far as the engine has or can pull them.
    pub async fn preload(&self, images: &Images) -> Result<(), ClusterError> {
        let mut lacking = Vec::from_iter(images.named.iter().cloned());
        // A script may have built since what could not be pulled.
        let is_open = |it: Preload| matches!(it, Preload::NotPulled(_));
        lacking.retain(|image| self.cluster.preload_of(image).is_none_or(is_open));
        if lacking.is_empty() {
            return Ok(());
        }
        // A script may have loaded another image under the same name.
        let in_nodes = self.in_nodes().await?;
        lacking.retain(|image| !in_nodes.contains(image));
        let needed = lacking.iter().filter(|it| images.needed.contains(it));
        self.try_to_pull(&Vec::from_iter(needed.cloned())).await?;
        let present = self.present(&lacking).await?;
        let names = Vec::from_iter(present.iter().map(|it| it.name.clone()));
        let is_loaded = self.save_and_load(&names).await.is_ok();
        for image in &present {
            // One image can fail the archive of all, as when the engine lacks its platform.
            let alone = std::slice::from_ref(&image.name);
            let preload = if is_loaded || names.len() > 1 && self.save_and_load(alone).await.is_ok()
            {
                image.loaded()
            } else {
                let text = format!("{} was not loaded, so it is left to the nodes.", image.name);
                self.cluster.runner.recorder.notice(text);
                Preload::NotLoaded
            };
            self.note(image.name.clone(), preload);
        }
        Ok(())
    }

    pub async fn note_as_loaded(&self, images: &[ImageRef]) -> Result<(), ClusterError> {
        for image in self.present(images).await? {
            self.note(image.name.clone(), image.loaded());
        }
        Ok(())
    }

    fn note(&self, image: ImageRef, preload: Preload) {
        self.cluster.preloads.lock().insert(image, preload);
    }

    async fn present(&self, images: &[ImageRef]) -> Result<Vec<EngineImage>, ClusterError> {
        let usable = images.iter().filter(|image| !pull::is_withdrawn(image));
        let found = join_all(Vec::from_iter(usable.map(|image| self.inspect(image)))).await;
        found.into_iter().filter_map(Result::transpose).collect()
    }
}
