//! What `has` knows of Kubernetes' fields. A schema does not say which fields are false when absent,
//! nor which text of a custom resource is a quantity, so this uses their names.

use serde_json::Value;

use crate::kube::{Quantity, text};

/// Maps whose keys are the user's, and whose values the server keeps as written.
#[rustfmt::skip]
const TEXT_MAPS: &[&str] = &[
    "annotations", "binaryData", "data", "labels", "matchLabels", "nodeSelector", "options", "parameters",
    "properties", "selector", "stringData", "volumeAttributes",
];

#[rustfmt::skip]
const QUANTITY_MAPS: &[&str] = &[
    "allocatable", "allocatedResources", "capacity", "default", "defaultRequest", "hard", "limits", "max",
    "maxAllowed", "maxLimitRequestRatio", "min", "minAllowed", "overhead", "podFixed", "requests", "used",
];

#[rustfmt::skip]
const QUANTITIES: &[&str] = &[
    "averageValue", "capacity", "cpu", "divisor", "maximumVolumeSize", "memory", "sizeLimit", "storage",
];

/// Others, such as `allowPrivilegeEscalation` and `automountServiceAccountToken`, are true if absent.
#[rustfmt::skip]
const FALSE_IF_ABSENT: &[&str] = &[
    "blockOwnerDeletion", "chapAuthDiscovery", "chapAuthSession", "controller", "deprecated", "exclusiveMaximum",
    "exclusiveMinimum", "globalDefault", "hostIPC", "hostNetwork", "hostPID", "hostProcess", "immutable",
    "insecureSkipTLSVerify", "allowVolumeExpansion", "nullable", "optional", "paused", "preserveUnknownFields",
    "privileged", "publishNotReadyAddresses", "readOnly", "readOnlyRootFilesystem", "runAsNonRoot",
    "setHostnameAsFQDN", "shareProcessNamespace", "sslEnabled", "stdin", "stdinOnce", "suspend", "tty",
    "uniqueItems", "unschedulable", "x-kubernetes-embedded-resource", "x-kubernetes-int-or-string",
    "x-kubernetes-preserve-unknown-fields",
];

#[rustfmt::skip]
const ZERO_IF_ABSENT: &[&str] = &[
    "active", "availableReplicas", "currentReplicas", "failed", "fullyLabeledReplicas", "initialDelaySeconds",
    "minReadySeconds", "numberAvailable", "numberUnavailable", "readyReplicas", "replicas", "succeeded",
    "unavailableReplicas", "updatedNumberScheduled", "updatedReplicas",
];

/// A place in an object. The items of a list share its place.
#[derive(Clone, Copy)]
pub struct Field<'a> {
    key: &'a str,
    parent: &'a str,
    /// The server stores a custom resource as it was given, and omits nothing.
    is_built_in: bool,
}

impl<'a> Field<'a> {
    /// `kind` is as an ID writes it.
    pub fn root(kind: &str) -> Self {
        Self {
            key: "",
            parent: "",
            is_built_in: !kind.contains('.'),
        }
    }

    pub fn child(self, key: &'a str) -> Self {
        Self {
            key,
            parent: self.key,
            ..self
        }
    }

    /// Whether an object without this field has `expected` there.
    pub fn is_omitted(self, expected: &Value) -> bool {
        match expected {
            Value::Array(items) => items.is_empty(),
            Value::Object(fields) => fields.is_empty() && is_map(self.key),
            _ if is_map(self.parent) => false,
            Value::Bool(false) => FALSE_IF_ABSENT.contains(&self.key),
            _ if !self.is_built_in => false,
            // A claim that names no class gets the default one, and a claim with "" gets none.
            Value::String(text) => text.is_empty() && self.key != "storageClassName",
            _ => *expected == 0 && ZERO_IF_ABSENT.contains(&self.key),
        }
    }

    pub fn is_same_quantity(self, expected: &Value, actual: &Value) -> bool {
        let is_metric = self.key == "value" && matches!(self.parent, "target" | "current");
        // A custom resource may call a size anything, but its unit gives it away.
        let is_size = |value: &Value| !self.is_built_in && text(value).ends_with('i');
        let is_quantity = QUANTITY_MAPS.contains(&self.parent)
            || QUANTITIES.contains(&self.key)
            || is_metric
            || is_size(expected) && is_size(actual) && self.parent != "env";
        is_quantity
            && !TEXT_MAPS.contains(&self.parent)
            && Quantity::from_json(expected).is_some_and(|q| Some(q) == Quantity::from_json(actual))
    }

    /// Whether `key`, below this field, is a path such as `spec.replicas` and so names nothing.
    pub fn is_path(self, key: &str, actual: &Value) -> bool {
        let Some((first, _)) = key.split_once(['.', '[']) else {
            return false;
        };
        let has_fixed_keys = self.is_built_in || matches!(self.key, "" | "metadata");
        actual.get(key).is_none()
            && !is_map(self.key)
            && (has_fixed_keys || actual.get(first).is_some())
    }
}

fn is_map(key: &str) -> bool {
    TEXT_MAPS.contains(&key) || QUANTITY_MAPS.contains(&key)
}
