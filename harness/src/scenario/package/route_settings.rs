//! `argocd` and `flux`: what an Application or a HelmRelease would say of a package.

use serde::{Deserialize, Serialize};

use crate::kube::argocd::IgnoredDifferences;
use crate::scenario::define::*;

/// Those that change nothing in a walk are known too.
const SYNC_OPTIONS: [&str; 14] = [
    "ServerSideApply",
    "Replace",
    "Force",
    "Validate",
    "SkipDryRunOnMissingResource",
    "Prune",
    "PruneLast",
    "Delete",
    "CreateNamespace",
    "ApplyOutOfSyncOnly",
    "RespectIgnoreDifferences",
    "PrunePropagationPolicy",
    "FailOnSharedResource",
    "ClientSideApplyMigration",
];

define! {
    #[derive(Default)]
    pub struct ArgoCd {
        /// The application's sync options, such as `ServerSideApply=true`.
        sync_options: Vec<String> = key("syncOptions", text(sync_option).many()).or_default(),
        /// The fields that may differ from the rendered ones.
        ignore_differences: Vec<IgnoredDifferences> = key("ignoreDifferences", ignored_differences()).or_default(),
        /// Leave out the chart's crds/ folder. Default: false.
        skip_crds: bool = flag("skipCrds", false),
    }

    impl IgnoredDifferences {
        /// The objects' API group, or `*`. Default: the core group.
        group: String = key("group", text(Node::string)).or_default(),
        /// The objects' kind, or `*`.
        kind: String = key("kind", text(Node::non_blank)).required(),
        /// Only the object of this name.
        name: Option<String> = key("name", text(Node::non_blank)),
        /// Only the objects in this namespace.
        namespace: Option<String> = key("namespace", text(Node::non_blank)),
        /// Fields, such as `/spec/replicas`.
        json_pointers: Vec<String> = key("jsonPointers", text(Node::non_blank).many()).or_default(),
        /// Fields, such as `.webhooks[].clientConfig.caBundle`. Each `select` in them is taken to hold.
        jq_path_expressions: Vec<String> = key("jqPathExpressions", text(Node::non_blank).many()).or_default(),
        /// The field managers whose fields are ignored.
        managed_fields_managers: Vec<String> = key("managedFieldsManagers", text(Node::non_blank).many()).or_default(),
    }

    #[derive(Default)]
    pub struct Flux {
        /// Add `+DIGEST` to the chart's version, as for an OCIRepository. Default: true, unless the chart has a `repo`.
        digest: Option<bool> = key("digest", boolean()),
        /// How an install goes.
        install: FluxAction = key("install", FluxAction::keys().in_map("`install`")).or_default(),
        /// How an upgrade goes.
        upgrade: FluxAction = key("upgrade", FluxAction::keys().in_map("`upgrade`")).or_default(),
        /// Whether hooks pass through the post-renderer with the other objects, by themselves, or not at all. Default: `combined`.
        post_render_strategy: PostRenderStrategy = key("postRenderStrategy", variant("strategy")).or_default(),
    }

    #[derive(Default, Deserialize)]
    #[serde(default, rename_all = "camelCase")]
    pub struct FluxAction {
        /// What to do with the chart's crds/ folder. `Create` updates those that exist too, as Flux's server-side apply does. Default: `Create`.
        crds: Option<FluxCrds> = key("crds", variant("`crds` policy")),
        /// Run no hooks. Default: false.
        disable_hooks: bool = flag("disableHooks", false),
        /// Run the post hooks without waiting for the objects. Default: false.
        disable_wait: bool = flag("disableWait", false),
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, clap::ValueEnum)]
pub enum FluxCrds {
    Skip,
    Create,
    CreateReplace,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum PostRenderStrategy {
    #[default]
    Combined,
    Separate,
    NoHooks,
}

impl ArgoCd {
    /// Argo CD passes over a misspelt option in silence.
    pub fn check_sync_option(text: &str) -> std::result::Result<String, String> {
        match text.split_once('=') {
            Some((name, _)) if SYNC_OPTIONS.contains(&name) => Ok(text.to_owned()),
            Some((name, _)) => Err(unknown("sync option", name, SYNC_OPTIONS)),
            None => Err(format!(
                "`{text}` is not NAME=VALUE, as in ServerSideApply=true"
            )),
        }
    }
}

fn sync_option(node: &Node) -> Result<String> {
    ArgoCd::check_sync_option(node.text()?).map_err(|why| node.error(why))
}

fn ignored_differences() -> Format<Vec<IgnoredDifferences>> {
    IgnoredDifferences::keys()
        .in_map("an entry of `ignoreDifferences`")
        .list()
}
