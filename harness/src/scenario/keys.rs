//! Every key of the format. The reader refuses all others, and the schema is made from these.

use Shape::*;

pub(super) struct Key {
    pub name: &'static str,
    pub shape: Shape,
    pub required: bool,
    pub about: &'static str,
}

pub(super) enum Shape {
    Any,
    /// Any scalar, taken as it was written.
    Text,
    /// Text that YAML would not read as a number, or nothing.
    Version,
    Bool,
    Number,
    Duration,
    Words(&'static [&'static str]),
    Phase,
    Rule,
    List(&'static Shape),
    /// One, or a list.
    Many(&'static Shape),
    MapOf(&'static Shape),
    Keys(&'static [Key]),
    Either(&'static [Shape]),
    Null,
    Step,
    Check,
}

const fn key(name: &'static str, shape: Shape, about: &'static str) -> Key {
    Key {
        name,
        shape,
        required: false,
        about,
    }
}

const fn required(name: &'static str, shape: Shape, about: &'static str) -> Key {
    Key {
        name,
        shape,
        required: true,
        about,
    }
}

const TEXTS: Shape = Many(&Text);
const OPTIONAL_TEXT: Shape = Either(&[Text, Null]);

#[rustfmt::skip]
pub(super) const ROOT: &[Key] = &[
    required("kindwalk", Number, "The format's version: 1."),
    key("title", Text, "The report's title. Default: the file's name."),
    key("about", OPTIONAL_TEXT, "Prose for the top of the report."),
    key("tags", TEXTS, "For --tag and --skip-tag."),
    key("notCovered", TEXTS, "What this walk does not show, for the report."),
    key("vars", MapOf(&Any), "Defaults for ${{ name }}; --set overrides them."),
    key("matrix", MapOf(&List(&Any)), "One walk per combination; each key is a var."),
    key("cluster", Keys(CLUSTER), "The throwaway cluster."),
    key("packages", MapOf(&Keys(PACKAGE)), "What the steps install, by name."),
    key("setup", List(&Step), "Prerequisites; the baseline is taken after them."),
    required("steps", List(&Step), "The walk. The first failed step ends it."),
    key("finally", List(&Step), "Steps that run even after a failure."),
];

#[rustfmt::skip]
pub(super) const CLUSTER: &[Key] = &[
    key("kubernetes", Version, "A version such as 1.34.3, or \"1.34\" for that minor."),
    key("workers", Number, "Nodes beside the control plane. Default: 0."),
    key("containers", Bool, "The walk needs real containers, not simulated nodes."),
    key("images", Many(&Either(&[Text, Keys(IMAGE)])), "Images to load into the nodes."),
    key("nodeImage", OPTIONAL_TEXT, "The kind node image."),
    key("config", OPTIONAL_TEXT, "A kind config file to start from."),
];

#[rustfmt::skip]
pub(super) const IMAGE: &[Key] = &[
    required("name", Text, "The image's name and tag."),
    key("build", Text, "A shell command that builds it, once per run."),
];

#[rustfmt::skip]
pub(super) const PACKAGE: &[Key] = &[
    key("chart", Text, "A folder, an archive, an oci:// reference, or a name in `repo`."),
    key("manifests", TEXTS, "Files, folders or URLs."),
    key("kustomize", Text, "A kustomization's folder or URL."),
    key("render", Text, "A shell command that prints manifests."),
    key("repo", OPTIONAL_TEXT, "The chart repository's URL."),
    key("version", Version, "The chart's version."),
    key("sha256", OPTIONAL_TEXT, "Pins a file, archive or URL."),
    key("release", OPTIONAL_TEXT, "Default: the chart's name, else the package's key."),
    key("namespace", Text, "Created if it is missing. Default: default."),
    key("values", MapOf(&Any), "Helm values, on top of `valuesFiles`."),
    key("valuesFiles", TEXTS, "Files of Helm values."),
    key("hookFiles", MapOf(&TEXTS), "Hooks shipped as plain files, by phase."),
    key("via", Words(&["helm", "kubectl"]), "Default: helm for a chart, else kubectl."),
];

#[rustfmt::skip]
pub(super) const STEP: &[Key] = &[
    required("name", Text, "What the step does, in a few words."),
    key("note", OPTIONAL_TEXT, "Prose for the report."),
    key("install", Either(&[Text, Keys(INSTALL)]), "Installs a package, or applies it again."),
    key("upgrade", Either(&[Text, Keys(UPGRADE)]), "Upgrades an installed release to a package."),
    key("rollback", Either(&[Text, Keys(ROLLBACK)]), "Goes back to the last revision made from a package."),
    key("hooks", Keys(HOOKS), "Runs one phase of a package's hooks."),
    key("delete", Either(&[Text, Keys(DELETE)]), "Deletes a package."),
    key("apply", Either(&[TEXTS, Keys(OBJECTS)]), "Applies your own objects."),
    key("remove", Either(&[TEXTS, Keys(OBJECTS)]), "Deletes your own objects."),
    key("run", Text, "A bash script, run in the scenario's folder."),
    key("as", Keys(ROLE), "The job that `run` does to a package."),
    key("expect", Many(&Check), "Checks, made after the action."),
    key("timeout", Duration, "For the action. Default: 5m."),
    key("retry", Duration, "For how long a failing `run` or `apply` is tried again."),
    key("exit", Either(&[Number, Words(&["nonzero"])]), "The action's exit code. Default: 0."),
];

const PACKAGE_KEY: Key = required("package", Text, "A key of `packages`.");
const RUN_HOOKS: Key = key("hooks", Bool, "Run the hooks. Default: true.");
const WAIT: Key = key("wait", Bool, "Wait for the result. Default: true.");
const CRD_POLICY: Key = key(
    "crds",
    Words(&["apply", "skip", "check"]),
    "What to do with CRDs.",
);
const VALUES: Key = key(
    "values",
    MapOf(&Any),
    "Helm values, on top of the package's.",
);
const FATE: Shape = Words(&["keep", "delete"]);

pub(super) const INSTALL: &[Key] = &[PACKAGE_KEY, RUN_HOOKS, WAIT, CRD_POLICY, VALUES];
pub(super) const ROLLBACK: &[Key] = &[PACKAGE_KEY, RUN_HOOKS, WAIT];
pub(super) const HOOKS: &[Key] = &[PACKAGE_KEY, required("phase", Phase, "The phase to run.")];
pub(super) const COMPARE_FRESH: &[Key] = &[key("ignore", TEXTS, "ID patterns to leave out.")];

#[rustfmt::skip]
pub(super) const UPGRADE: &[Key] = &[
    PACKAGE_KEY, RUN_HOOKS, WAIT, CRD_POLICY, VALUES,
    key("prune", Bool, "Delete objects that left the package. Default: true; only kubectl can leave them."),
    key("compareFresh", Either(&[Bool, Keys(COMPARE_FRESH)]), "Compare with a fresh install on a second cluster."),
];

#[rustfmt::skip]
pub(super) const DELETE: &[Key] = &[
    PACKAGE_KEY, RUN_HOOKS, WAIT,
    key("crds", FATE, "The package's CRDs. Default: keep."),
    key("namespace", FATE, "The package's namespace. Default: keep."),
];

#[rustfmt::skip]
pub(super) const OBJECTS: &[Key] = &[
    key("files", TEXTS, "Files, folders or URLs."),
    key("manifest", Text, "The objects, as text."),
    key("namespace", Text, "For objects that name none."),
    key("serverSide", Bool, "Apply server-side. Default: false."),
];

#[rustfmt::skip]
pub(super) const ROLE: &[Key] = &[
    key("install", Text, "The package that the script installs."),
    key("upgrade", Text, "The package that the script upgrades to."),
    key("delete", Text, "The package that the script deletes."),
];

const CONTAINS: Key = key("contains", TEXTS, "Text that must appear.");
const LACKS: Key = key("lacks", TEXTS, "Text that must not appear.");
const MATCHES: Key = key("matches", TEXTS, "A regular expression that must match.");

pub(super) const OUTPUT: &[Key] = &[CONTAINS, LACKS, MATCHES];
pub(super) const LEFTOVERS: &[Key] = &[required("allow", TEXTS, "ID patterns that may remain.")];

#[rustfmt::skip]
pub(super) const CHANGES: &[Key] = &[
    key("created", TEXTS, "ID patterns that must each match; [] means none."),
    key("changed", TEXTS, "ID patterns that must each match; [] means none."),
    key("removed", TEXTS, "ID patterns that must each match; [] means none."),
    key("unchanged", TEXTS, "ID patterns that must each match."),
];

#[rustfmt::skip]
pub(super) const CONDITION: &[Key] = &[
    required("type", Text, "The condition's type."),
    key("status", Text, "True (the default), False or Unknown."),
    key("reason", Text, "The condition's reason."),
];

#[rustfmt::skip]
pub(super) const CHECK: &[Key] = &[
    key("object", Text, "One object: KIND/NAME."),
    key("objects", Text, "The objects of a KIND."),
    key("crds", TEXTS, "The CRDs whose names match these globs."),
    key("nodeLabels", Text, "Each node's labels that start with this prefix."),
    key("logs", Text, "The logs of the pods of KIND/NAME."),
    key("http", Text, "A request to KIND/NAME, by port-forward."),
    key("output", Keys(OUTPUT), "What the step's commands and hooks printed."),
    key("changes", Either(&[Words(&["none"]), Keys(CHANGES)]), "What the step did to the cluster."),
    key("leftovers", Either(&[Words(&["none"]), Keys(LEFTOVERS)]), "What remains, against the baseline."),
    key("finding", Rule, "A finding that is open now."),
    key("namespace", Text, "The namespace; \"*\" for all."),
    key("selector", Either(&[Text, MapOf(&Text)]), "A label selector."),
    key("container", Text, "Only this container's logs."),
    key("port", Text, "A number or a name. Default: the first port."),
    key("path", Text, "The request's path. Default: /."),
    key("method", Text, "The request's method. Default: GET."),
    key("body", Text, "The request's body."),
    key("has", MapOf(&Any), "A subset that must match; null means absent."),
    key("ready", Bool, "Whether it is ready, by kstatus."),
    key("condition", Either(&[Text, Keys(CONDITION)]), "Ready, Ready=False or {type, status, reason}."),
    key("absent", Bool, "It must not be there."),
    key("cel", Text, "A CEL expression over `self`."),
    key("count", Text, "A number, or a comparison such as \">= 1\"."),
    key("generations", MapOf(&Number), "Each CRD's metadata.generation, by name."),
    key("match", Text, "A package whose CRDs must be there and not differ."),
    key("status", Number, "The HTTP status."),
    CONTAINS, LACKS, MATCHES,
    key("subjects", TEXTS, "ID patterns that the finding must name."),
    key("save", Text, "Keeps what the check saw, under this name."),
    key("sameAs", Text, "Compares with what an earlier check saved."),
    key("within", Duration, "For how long the check is tried. Default: 60s, but once for changes, leftovers and finding."),
    key("holds", Duration, "For how long it must stay true."),
    key("throughout", Bool, "It must be true for the whole action."),
];

/// The keys of [`CHECK`] that go with one subject.
pub(super) struct SubjectKeys {
    pub name: &'static str,
    pub matchers: &'static [&'static str],
    pub options: &'static [&'static str],
}

#[rustfmt::skip]
pub(super) const SUBJECTS: &[SubjectKeys] = &[
    SubjectKeys { name: "object", matchers: &["has", "ready", "condition", "absent", "cel", "save", "sameAs"], options: &["namespace", "within", "holds", "throughout"] },
    SubjectKeys { name: "objects", matchers: &["count", "has", "ready", "condition", "cel"], options: &["namespace", "selector", "within", "holds", "throughout"] },
    SubjectKeys { name: "crds", matchers: &["count", "generations", "match", "save", "sameAs"], options: &["within", "holds", "throughout"] },
    SubjectKeys { name: "nodeLabels", matchers: &["count", "has", "save", "sameAs"], options: &["selector", "within", "holds", "throughout"] },
    SubjectKeys { name: "logs", matchers: &["contains", "lacks", "matches"], options: &["namespace", "container", "within"] },
    SubjectKeys { name: "http", matchers: &["status", "contains", "lacks", "matches"], options: &["namespace", "port", "path", "method", "body", "within"] },
    SubjectKeys { name: "output", matchers: &[], options: &[] },
    SubjectKeys { name: "changes", matchers: &[], options: &["within"] },
    SubjectKeys { name: "leftovers", matchers: &[], options: &["within"] },
    SubjectKeys { name: "finding", matchers: &[], options: &["subjects", "absent", "within"] },
];

/// The words of one of the model's enums, as a file spells them.
pub(super) fn words_of<T: schemars::JsonSchema>() -> Vec<String> {
    let schema = schemars::schema_for!(T).to_value();
    let groups = schema["oneOf"]
        .as_array()
        .map_or(std::slice::from_ref(&schema), Vec::as_slice);
    let words = groups.iter().flat_map(|group| {
        group["enum"]
            .as_array()
            .into_iter()
            .flatten()
            .chain([&group["const"]])
    });
    words
        .filter_map(|word| word.as_str().map(str::to_owned))
        .collect()
}
