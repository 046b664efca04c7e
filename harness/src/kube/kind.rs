//! The kinds that a cluster serves.

const BUILT_IN_GROUPS: [&str; 23] = [
    "",
    "apps",
    "autoscaling",
    "batch",
    "policy",
    "admissionregistration.k8s.io",
    "apiextensions.k8s.io",
    "apiregistration.k8s.io",
    "authentication.k8s.io",
    "authorization.k8s.io",
    "certificates.k8s.io",
    "coordination.k8s.io",
    "discovery.k8s.io",
    "events.k8s.io",
    "flowcontrol.apiserver.k8s.io",
    "internal.apiserver.k8s.io",
    "networking.k8s.io",
    "node.k8s.io",
    "rbac.authorization.k8s.io",
    "resource.k8s.io",
    "scheduling.k8s.io",
    "storage.k8s.io",
    "storagemigration.k8s.io",
];

/// A kind as the first part of an ID writes it: `pod`, `crd`, `widget.example.org`.
pub type KindKey = std::sync::Arc<str>;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Kind {
    pub group: String,
    /// The one version that kindwalk reads.
    pub version: String,
    pub kind: String,
    pub plural: String,
    /// The singular and the short names.
    pub aliases: Vec<String>,
    /// Names such as `all`, which stand for several kinds.
    pub categories: Vec<String>,
    pub namespaced: bool,
    /// Kinds that are computed on request, such as metrics, cannot be watched and hold no state.
    pub watchable: bool,
}

impl Kind {
    pub fn key_of(group: &str, kind: &str) -> KindKey {
        match (Self::is_built_in(group), kind) {
            (true, "CustomResourceDefinition") => "crd".into(),
            (true, _) => kind.to_lowercase().into(),
            (false, _) => format!("{}.{group}", kind.to_lowercase()).into(),
        }
    }

    pub fn is_built_in(group: &str) -> bool {
        BUILT_IN_GROUPS.contains(&group)
    }

    pub fn key(&self) -> KindKey {
        Self::key_of(&self.group, &self.kind)
    }

    pub fn api_version(&self) -> String {
        kube::core::GroupVersion::gv(&self.group, &self.version).api_version()
    }

    /// Whether `written` (in lower case) names this kind or one of its categories.
    pub fn matches_name_or_category(&self, written: &str) -> bool {
        self.matches_name(written) || self.categories.iter().any(|name| name == written)
    }

    /// Whether kubectl would take `written` (in lower case) for this kind.
    pub fn matches_name(&self, written: &str) -> bool {
        let (name, group) = written.split_once('.').unwrap_or((written, ""));
        let is_named = name == self.plural
            || name.eq_ignore_ascii_case(&self.kind)
            || self.aliases.iter().any(|alias| alias == name);
        let is_in_group = group.is_empty()
            || format!("{}.", self.group).starts_with(&format!("{group}."))
            || group.trim_end_matches('.')
                == format!("{}.{}", self.version, self.group).trim_end_matches('.');
        is_named && is_in_group
    }
}
