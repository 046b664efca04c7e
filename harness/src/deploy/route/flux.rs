//! The Flux route: Helm's commands, with the settings of helm-controller 1.6.

use super::helm::{self, Helm, Settings};
use super::helm_recovery;
use super::interface::Route;
use crate::deploy::release::Release;
use crate::deploy::{Deployer, Result};
use crate::kube::{CrdState, Id, PackageCrd, Snapshot};
use crate::manifest::{self, Document, Installation};
use crate::package::failed;
use crate::process::Cmd;
use crate::record::{CoverageGap, Operation};
use crate::scenario::{CrdPolicy, Delete, Deploy, FluxCrds, PostRenderStrategy, TestOrRestart};

pub struct Flux;

#[async_trait::async_trait(?Send)]
impl Route for Flux {
    fn is_installed(&self, it: &Installation, known: Option<&Release>, now: &Snapshot) -> bool {
        Helm.is_installed(it, known, now)
    }

    async fn deploy(
        &self,
        deployer: &Deployer,
        deploy: &Deploy,
        known: &mut Release,
    ) -> Result<()> {
        let (flux, ctx) = (&deployer.rendered.flux, deployer.ctx);
        // Going back is a revert in Git, which Flux sees as one more upgrade.
        let last = known.revisions.last();
        let is_another_chart = last.is_some_and(|it| it.rendered.name != deployer.rendered.name);
        let (verb, action) =
            match deployer.target.operation == Operation::Install || is_another_chart {
                true => ("install", &flux.install),
                false => ("upgrade", &flux.upgrade),
            };
        if is_another_chart {
            ctx.recorder().notice("The chart has another name, so Flux would uninstall the release and install it anew.");
            helm::uninstall(deployer, &Delete::new(&deployer.rendered.key)).await?;
        }
        for documents in post_rendered(deployer) {
            kustomize(&documents, deployer).await?;
        }
        let mut deploy = deploy.clone();
        if deploy.crds.is_none() {
            apply_crds(action.crds.unwrap_or(FluxCrds::Create), deployer).await?;
            deploy.crds = Some(CrdPolicy::Skip);
        }
        deploy.hooks &= !action.disable_hooks;
        let is_helm_4 = ctx.versions.helm_major > 3;
        if !is_helm_4 {
            ctx.recorder().emit(CoverageGap::FluxWithHelm3);
        }
        let settings = Settings {
            verb,
            flags: if is_helm_4 {
                &["--take-ownership", "--force-conflicts"]
            } else {
                &[]
            },
            waits_before_hooks: !action.disable_wait,
        };
        helm::deploy_with(settings, deployer, &deploy, known).await
    }

    async fn recover(&self, deployer: &Deployer, deploy: &Deploy) -> Result<Vec<Id>> {
        helm_recovery::recover(deployer, deploy).await
    }

    async fn test(&self, deployer: &Deployer, test: &TestOrRestart) -> Result<()> {
        Helm.test(deployer, test).await
    }

    async fn delete(&self, deployer: &Deployer, delete: &Delete, known: Release) -> Result<()> {
        Helm.delete(deployer, delete, known).await
    }
}

/// Flux's docs say that an upgrade skips CRDs by default, and its code that it creates them. It does that by
/// server-side apply, which also updates those that exist.
async fn apply_crds(policy: FluxCrds, deployer: &Deployer<'_>) -> Result<()> {
    let (contents, now) = (deployer.contents, deployer.ctx.mirror.now());
    let crds = contents
        .crd_documents()
        .filter(|it| it.in_crds_folder && policy != FluxCrds::Skip);
    let crds = Vec::from_iter(crds);
    let is_updated = |crd: &PackageCrd| {
        matches!(crd.state_in(&now), CrdState::Differs(_))
            && crds.iter().any(|it| it.name == crd.name())
    };
    if policy == FluxCrds::Create && contents.crds.iter().any(is_updated) {
        deployer
            .ctx
            .recorder()
            .emit(CoverageGap::FluxClientSideCrds);
    }
    deployer.apply_crds(&crds).await
}

/// The streams that the post-renderer gets.
fn post_rendered<'a>(deployer: &Deployer<'a>) -> Vec<Vec<&'a Document>> {
    let templated = deployer
        .contents
        .documents
        .iter()
        .filter(|it| !it.in_crds_folder);
    let (hooks, objects): (Vec<_>, Vec<_>) = templated.partition(|it| it.hook.is_some());
    let mut streams = match deployer.rendered.flux.post_render_strategy {
        PostRenderStrategy::Combined => vec![[objects, hooks].concat()],
        PostRenderStrategy::Separate => vec![objects, hooks],
        PostRenderStrategy::NoHooks => vec![objects],
    };
    streams.retain(|it| !it.is_empty());
    streams
}

/// Flux labels every render with Kustomize's library, which is stricter than Helm. Only its verdict is kept.
async fn kustomize(documents: &[&Document], deployer: &Deployer<'_>) -> Result<()> {
    let files = deployer.ctx.files;
    let folder = files.folder(&format!("{}-post-render", deployer.rendered.key))?;
    let rendered = manifest::join(documents.iter().copied());
    for (name, text) in [
        ("rendered.yaml", &*rendered),
        ("kustomization.yaml", "resources: [rendered.yaml]\n"),
    ] {
        std::fs::write(folder.join(name), text).map_err(failed("write to", &folder))?;
    }
    let build = Cmd::new("kubectl").arg("kustomize").arg(&folder);
    Ok(deployer
        .ctx
        .commands
        .run(build.stdout_to(&folder.join("built.yaml")))
        .await?)
}
