//! The one finding that each chart in gitops/ must give on its route.

use super::cases::{Case, case};

const fn on(via: &'static str, case: Case) -> Case {
    Case {
        folder: "gitops",
        via,
        ..case
    }
}

#[rustfmt::skip]
pub const BREAKS: &[Case] = &[
    on("argocd", case("annotation-limit", "", "error", "step-refused", &["metadata.annotations: Too long"])),
    on("flux", case("digest-in-label", "", "error", "step-refused", &["is invalid at metadata.labels", "1.0.0+"])),
    on("flux", case("duplicate-key", "", "error", "step-refused", &["twice"])),
    on("argocd", case("field-dropped", "reapply", "warning", "never-in-sync", &["the API server drops"])),
    on("argocd", case("field-overwritten", "", "warning", "never-in-sync", &["clusterrole-aggregation-controller overwrites rules of clusterrole/@-all"])),
    on("argocd", case("install-hook-remade", "reapply", "error", "dangling-reference", &["serviceaccount/@/app was deleted and made anew"])),
    on("argocd", case("job-named-by-revision", "", "error", "step-refused", &["job/@/", "has an immutable field"])),
    on("argocd", case("kept-claim-pruned", "", "error", "data-deleted", &["persistentvolumeclaim/@/"])),
    on("argocd", case("lookup-is-empty", "", "warning", "render-not-repeatable", &["`lookup` finds nothing", "configmap/@/settings", "data.cluster"])),
    on("argocd", case("password-rotates", "reapply", "error", "secret-regenerated", &["password of secret/@/"])),
    on("argocd", case("pods-wait-for-post-hook", "", "error", "step-refused", &["deployment/@/app cannot create its pods", "hook serviceaccount/@/app has not run"])),
    on("argocd", case("upgrade-hook-at-install", "", "error", "hook-needs-later-object", &["PreSync hook job/@/migrate needs serviceaccount/@/app"])),
];

pub fn through_helm() -> Vec<Case> {
    Vec::from_iter(BREAKS.iter().map(|it| Case { via: "helm", ..*it }))
}
