//! The keys of `exercise`.

use std::time::Duration;

use serde::Serialize;

use super::objects::{ObjectSource, Objects};
use crate::kube::custom::ReadyCheck;
use crate::record::Section;
use crate::scenario::define::*;
use crate::scenario::paths::{kustomization, locations};
use crate::scenario::values::{namespace, package_key, parsed, positive_duration};

const DEFAULT_BUDGET: Duration = Duration::from_secs(180);

define! {
    pub struct Exercise {
        /// The key of the operator's package, which must be installed.
        package: String = key("package", package_key()).required(),
        from: ObjectSource = one_of("source", sources()),
        /// The namespace for objects that name none.
        namespace: Option<String> = key("namespace", text(namespace)),
        /// When an object is ready, such as `condition=Ready` or `status.phase=Running`. Default: learnt from how it settles.
        ready: Option<ReadyCheck> = key("ready", text(parsed)),
        /// For how long new trials are started. The step's `timeout` is for each of its commands. Default: 3m.
        budget: Duration = key("budget", positive_duration()).or(DEFAULT_BUDGET),
        /// The kinds of trial. With `[]`, it only makes one more object. Default: all.
        trials: Vec<Trial> = key("try", variant("trial").many()).or(Trial::ALL.into()),
        /// Only these fields, such as `spec.port`, and those within them. Default: all.
        fields: Vec<String> = key("fields", text(Node::non_blank).many()).or_default(),
        /// Leave the step out if no container runs, or if the operator has acted on none of the objects. Default: false.
        optional: bool = flag("optional", false),
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum Trial {
    Edits,
    OddValues,
    Children,
    Crashes,
}

impl Trial {
    pub const ALL: [Self; 4] = [Self::Edits, Self::OddValues, Self::Children, Self::Crashes];
}

impl Exercise {
    pub fn new(package: &str, objects: Objects) -> Self {
        Self {
            package: package.into(),
            from: objects.from,
            namespace: objects.namespace,
            ready: objects.ready,
            budget: DEFAULT_BUDGET,
            trials: Trial::ALL.into(),
            fields: Vec::new(),
            optional: false,
        }
    }

    /// As `apply` takes them.
    pub fn objects(&self) -> Objects {
        Objects {
            wait: true,
            ready: self.ready.clone(),
            ..Objects::new(self.from.clone(), self.namespace.clone())
        }
    }

    pub(super) fn format() -> Format<Self> {
        Self::keys().then(Self::validate).in_map("`exercise`")
    }

    fn validate(&mut self, fields: &Fields, context: &mut Context) -> Result<()> {
        if context.section == Section::Setup {
            let why = "`exercise` prepares nothing, so it cannot be in `setup`; move this step to `steps`";
            return Err(fields.node.error(why));
        }
        Ok(())
    }
}

fn sources() -> Vec<Keys<ObjectSource>> {
    let files = key("objects", locations()).required().convert(
        |files, _, _| Ok(ObjectSource::Files(files)),
        |source| match source {
            ObjectSource::Files(files) => Some(files.clone()),
            _ => None,
        },
    );
    let built = key("kustomize", kustomization()).required().convert(
        |location, _, _| Ok(ObjectSource::Kustomize(location)),
        |source| match source {
            ObjectSource::Kustomize(location) => Some(location.clone()),
            _ => None,
        },
    );
    vec![
        files.describe("Files, folders or URLs with the custom resources to start from. They are applied, unless a step has waited for them."),
        built.describe("A kustomization's folder or URL, in place of `objects`."),
    ]
}
