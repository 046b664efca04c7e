//! Container images: their names, and those that a manifest needs.

use std::collections::BTreeSet;
use std::fmt;

use k8s_openapi::api::core::v1::Container;
use serde_json::Value;

use crate::kube::{Object, PodTemplate, items, or_empty};

const DEFAULT_SERVER: &str = "docker.io";

/// A name as Kubernetes reads it, so `nginx` and `docker.io/library/nginx:latest` are equal.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ImageRef {
    pub server: String,
    path: String,
    /// `:TAG` or `@DIGEST`. A tag beside a digest means nothing.
    version: String,
}

impl ImageRef {
    pub fn new(name: &str) -> Self {
        let (name, tag, digest) = Self::parts(name);
        let (server, path) = match name.split_once('/') {
            Some(("index.docker.io", path)) => (DEFAULT_SERVER, path),
            Some((host, path)) if host.contains(['.', ':']) || host == "localhost" => (host, path),
            _ => (DEFAULT_SERVER, name),
        };
        let is_official = server == DEFAULT_SERVER && !path.contains('/');
        let version = [digest, tag].into_iter().find(|it| !it.is_empty());
        Self {
            server: server.to_owned(),
            path: format!("{}{path}", if is_official { "library/" } else { "" }),
            version: version.unwrap_or(":latest").to_owned(),
        }
    }

    /// As they are written. The tag is empty if there is none.
    pub fn name_and_tag(image: &str) -> (&str, &str) {
        let (name, tag, _) = Self::parts(image);
        (name, tag.trim_start_matches(':'))
    }

    /// `NAME`, `:TAG` and `@DIGEST`.
    fn parts(image: &str) -> (&str, &str, &str) {
        let (name, digest) = image.split_at(image.find('@').unwrap_or(image.len()));
        let tag = name.rfind(':').filter(|at| !name[*at..].contains('/'));
        let (name, tag) = name.split_at(tag.unwrap_or(name.len()));
        (name, tag, digest)
    }

    /// With its server. Podman would ask which registry a short name means.
    pub fn full(&self) -> String {
        format!("{}/{}{}", self.server, self.path, self.version)
    }

    pub fn digest(&self) -> Option<&str> {
        self.version.strip_prefix('@')
    }

    pub fn is_in_repository_of(&self, other: &Self) -> bool {
        (&self.server, &self.path) == (&other.server, &other.path)
    }
}

/// The short name, as people write it.
impl fmt::Display for ImageRef {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let official = self.path.strip_prefix("library/");
        let official = official.filter(|it| !it.contains('/'));
        let path = official.unwrap_or(&self.path);
        match &*self.server {
            DEFAULT_SERVER => write!(f, "{path}{}", self.version),
            _ => f.write_str(&self.full()),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PullPolicy {
    Always,
    IfNotPresent,
    Never,
}

impl PullPolicy {
    /// With the API server's default, which depends on the tag.
    pub fn of(container: &Container) -> Self {
        let image = or_empty(&container.image);
        let is_latest = ImageRef::new(image).version == ":latest" || image.contains(":latest@");
        match or_empty(&container.image_pull_policy) {
            "Always" => Self::Always,
            "Never" => Self::Never,
            "" if is_latest => Self::Always,
            _ => Self::IfNotPresent,
        }
    }
}

/// The images that some manifests name.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Images {
    /// Their pods will run these, so they are worth a download.
    pub needed: BTreeSet<ImageRef>,
    /// Every text under a key `image`. In a custom resource it may be part of a name, or none.
    pub named: BTreeSet<ImageRef>,
    /// A node asks a registry for one of them even if it has it.
    pub has_always: bool,
}

impl Images {
    pub fn of<'a>(manifests: impl IntoIterator<Item = &'a Object>) -> Self {
        let mut images = Self::default();
        for manifest in manifests {
            let named = image_fields(&manifest.body).into_iter();
            images.named.extend(named.filter_map(parse));
            let pod = PodTemplate::of(manifest).filter(will_run);
            for container in pod.iter().flat_map(PodTemplate::containers) {
                if let Some(image) = parse(or_empty(&container.image)) {
                    images.add(image, PullPolicy::of(container));
                }
            }
        }
        images
    }

    /// For a container that will run.
    pub fn add(&mut self, image: ImageRef, policy: PullPolicy) {
        self.has_always |= policy == PullPolicy::Always;
        if policy != PullPolicy::Never {
            self.needed.insert(image.clone());
        }
        self.named.insert(image);
    }
}

/// Every text under a key `image`, at any depth.
pub fn image_fields(value: &Value) -> Vec<&str> {
    let fields = value.as_object().into_iter().flat_map(|it| it.values());
    let below = fields.chain(items(value)).flat_map(image_fields);
    value["image"].as_str().into_iter().chain(below).collect()
}

fn parse(name: &str) -> Option<ImageRef> {
    (!name.is_empty() && !name.contains(char::is_whitespace)).then(|| ImageRef::new(name))
}

/// A DaemonSet for special nodes, such as those with a GPU, has no pod here, and may have a huge image.
fn will_run(pod: &PodTemplate) -> bool {
    let selector = pod.spec.node_selector.as_ref();
    let is_special = |(key, value): (&String, &String)| match &**key {
        "kubernetes.io/os" => value != "linux",
        key => !key.contains("kubernetes.io/arch"),
    };
    match pod.owner.id.kind() {
        "cronjob" => false,
        "daemonset" => !selector.into_iter().flatten().any(is_special),
        _ => pod.owner.spec()["replicas"] != 0,
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::kube::Id;

    #[test]
    fn a_name_is_read_as_kubernetes_reads_it() {
        #[rustfmt::skip]
        let names = [
            ("nginx", "docker.io/library/nginx:latest", "nginx:latest"),
            ("index.docker.io/nginx:1", "docker.io/library/nginx:1", "nginx:1"),
            ("team/app:1", "docker.io/team/app:1", "team/app:1"),
            ("localhost/app:1", "localhost/app:1", "localhost/app:1"),
            ("r.test:5000/app", "r.test:5000/app:latest", "r.test:5000/app:latest"),
            ("r.test/a/app:1@sha256:ab", "r.test/a/app@sha256:ab", "r.test/a/app@sha256:ab"),
        ];
        for (written, full, short) in names {
            let image = ImageRef::new(written);
            assert_eq!((&*image.full(), &*image.to_string()), (full, short));
            assert_eq!(ImageRef::new(short), image);
        }
    }

    #[test]
    fn the_default_policy_follows_the_tag() {
        for (image, policy, expected) in [
            ("r.test:5000/app", "", PullPolicy::Always),
            ("app:latest@sha256:ab", "", PullPolicy::Always),
            ("app@sha256:ab", "", PullPolicy::IfNotPresent),
            ("app:1", "", PullPolicy::IfNotPresent),
            ("app:1", "Always", PullPolicy::Always),
            ("app", "IfNotPresent", PullPolicy::IfNotPresent),
        ] {
            let container = json!({"image": image, "imagePullPolicy": policy});
            let container = serde_json::from_value(container).unwrap();
            assert_eq!(PullPolicy::of(&container), expected, "{image} {policy}");
        }
    }

    #[test]
    fn only_the_images_of_pods_that_will_run_are_needed() {
        let pod = |spec: &str| format!("{{spec: {{template: {{spec: {spec}}}}}}}");
        let manifests = [
            (
                "deployment",
                pod(
                    "{initContainers: [image: 'init:1'], containers: [{image: 'own:1', imagePullPolicy: Never}]}",
                ),
            ),
            (
                "deployment",
                "{spec: {replicas: 0, template: {spec: {containers: [image: 'off:1']}}}}".into(),
            ),
            (
                "daemonset",
                pod("{nodeSelector: {kubernetes.io/os: linux}, containers: [image: 'agent:1']}"),
            ),
            (
                "daemonset",
                pod("{nodeSelector: {gpu: 'true'}, containers: [image: 'gpu:1']}"),
            ),
            (
                "cronjob",
                format!(
                    "spec: {{jobTemplate: {}}}",
                    pod("{containers: [image: 'night:1']}")
                ),
            ),
            (
                "policy.example.org",
                "spec: {driver: {image: driver}, logo: {image: a picture}}".into(),
            ),
        ];
        let images = Images::of(&manifests.map(|(kind, body)| {
            Object::from_manifest(
                Id::new(kind, None, "a"),
                serde_yaml::from_str(&body).unwrap(),
            )
        }));
        let names = |set: &BTreeSet<ImageRef>| Vec::from_iter(set.iter().map(ToString::to_string));
        assert_eq!(names(&images.needed), ["agent:1", "init:1"]);
        let others = names(&(&images.named - &images.needed)).join(" ");
        assert_eq!(others, "driver:latest gpu:1 night:1 off:1 own:1");
    }
}
