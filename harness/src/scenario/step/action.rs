//! A step's action: its keys, and which of them go together.

use std::path::PathBuf;

use serde::Serialize;
use serde_json::json;

use super::exercise::Exercise;
use super::explore::Explore;
use super::objects::{Objects, objects};
use super::package_set::PackageSet;
use super::patch::Patch;
use crate::kube::{HookPhase, IdPattern};
use crate::record::{Operation, Section};
use crate::scenario::define::*;
use crate::scenario::package::helm_args::{HelmFlag, helm_args};
use crate::scenario::paths::folder;
use crate::scenario::values::*;
use crate::yaml::Error;

define! {
    pub enum Action {
        /// Installs a package. A second install applies it again with the upgrade hooks, as `helm upgrade` does.
        Install(Deploy) = key("install", deploy("`install`", NOT_FOR_INSTALL)).required(),
        /// Upgrades an installed release to a package.
        Upgrade(Deploy) = key("upgrade", deploy("`upgrade`", &[])).required(),
        /// Goes back to the last revision made from a package. Through kubectl, CRDs stay as they are. Under Argo CD and Flux it is a revert in Git.
        Rollback(Deploy) = key("rollback", deploy("`rollback`", NOT_FOR_ROLLBACK)).required(),
        /// Runs one phase of a package's hooks by itself. A phase with no hook is refused.
        Hooks(Hooks) = key("hooks", hooks()).required(),
        /// Runs a chart's tests, as `helm test` does. A chart with no test is refused.
        Test(TestOrRestart) = key("test", test_or_restart("`test`", &[])).required(),
        /// Deletes the pods of a package's workloads and custom resources, and waits for new ones. Jobs and bare pods stay.
        Restart(TestOrRestart) = key("restart", test_or_restart("`restart`", &["helmArgs"])).required(),
        /// Tries a chart with the values that it offers, and has the API server judge each render. It installs nothing.
        Explore(Explore) = key("explore", Explore::format()).required(),
        /// Tries an operator with copies of your custom resources: edits, odd values, deleted children and crashes.
        Exercise(Exercise) = key("exercise", Exercise::format()).required(),
        /// Uninstalls a package.
        Delete(Delete) = key("delete", delete()).required(),
        /// Applies your own objects. A path, or a list of them, is short for `files`.
        Apply(Objects) = key("apply", objects("`apply`")).required(),
        /// Changes one object, as `kubectl patch --type merge` does.
        Patch(Patch) = key("patch", Patch::format()).required(),
        /// Deletes your own objects, and waits until they are gone.
        Remove(Objects) = key("remove", objects("`remove`")).required(),
        Run(Script) = Script::keys(),
    }

    /// The options of `install`, `upgrade` and `rollback`. One that an action lacks has its default.
    pub struct Deploy {
        packages: PackageSet = packages(),
        /// Run the hooks. Default: true.
        hooks: bool = flag("hooks", true),
        /// Wait for the result. Default: true.
        wait: bool = flag("wait", true),
        /// `check` applies missing CRDs, and stops with a diff if one differs. Default: what Helm does, or `apply` through kubectl.
        crds: Option<CrdPolicy> = key("crds", variant("`crds` policy")),
        /// Helm values, on top of the package's.
        values: Values = key("values", values()).or_default(),
        /// Delete objects that left the package, except CRDs and namespaces. `false` needs `via: kubectl` or `argocd`. Default: true.
        prune: bool = flag("prune", true),
        /// Compare the result with a fresh install on a second cluster. Not in `setup`. Default: false.
        compare_fresh: Option<Vec<IdPattern>> = key("compareFresh", ignored_ids()).or_default(),
        /// More arguments for this one Helm command.
        helm_args: Vec<HelmFlag> = helm_args(),
    }

    pub struct Hooks {
        package: String = package(),
        /// The phase to run.
        phase: HookPhase = key("phase", hook_phase()).required(),
    }

    pub struct TestOrRestart {
        package: String = package(),
        /// Leave the step out if it has nothing to act on, or is a test and no container runs. Default: false.
        optional: bool = flag("optional", false),
        /// More arguments for this one Helm command.
        helm_args: Vec<HelmFlag> = helm_args(),
    }

    pub struct Delete {
        packages: PackageSet = packages(),
        /// Run the hooks. Default: true.
        hooks: bool = flag("hooks", true),
        /// Wait for the result. Default: true.
        wait: bool = flag("wait", true),
        /// What to do with the package's CRDs. Default: `keep`.
        crds: DeletePolicy = key("crds", variant("`crds` policy")).or_default(),
        /// What to do with the package's namespace. Default: `keep`.
        namespace: DeletePolicy = key("namespace", variant("`namespace` policy")).or_default(),
        /// Leave the step out if no step has installed anything of the release. Default: false.
        optional: bool = flag("optional", false),
        /// More arguments for this one Helm command.
        helm_args: Vec<HelmFlag> = helm_args(),
    }

    pub struct Script {
        /// A script for `bash -euo pipefail`, run in the scenario's folder with `$KUBECONFIG` and `$SCRATCH` set.
        text: String = key("run", text(shell)).required(),
        /// Says that the `run` script installs, upgrades or deletes packages, so that the same rules apply.
        acts_as: Option<(Operation, PackageSet)> = key("as", job()),
        folder: PathBuf = folder(),
    }
}

const NOT_FOR_INSTALL: &[&str] = &["prune", "compareFresh"];
const NOT_FOR_ROLLBACK: &[&str] = &["crds", "values", "prune", "compareFresh"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum CrdPolicy {
    Apply,
    Skip,
    Check,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum DeletePolicy {
    #[default]
    Keep,
    Delete,
}

impl Action {
    /// Refuses the step's keys that only some actions have.
    pub fn validate(action: Option<&Self>, step: &Fields) -> Result<()> {
        if !matches!(action, Some(Self::Run(_))) {
            step.refuse("as", "is only for `run`")?;
        }
        if matches!(action, Some(Self::Rollback(it)) if it.packages == PackageSet::All) {
            step.refuse("rollback", "needs the packages to go back to, by name")?;
        }
        if matches!(action, Some(Self::Explore(_))) {
            step.refuse("timeout", "is not for `explore`, which takes a `budget`")?;
            step.refuse("exit", "is not for `explore`; check for a `finding`")?;
        }
        if matches!(action, Some(Self::Exercise(_))) {
            step.refuse("exit", "is not for `exercise`; check for a `finding`")?;
        }
        if !matches!(action, Some(Self::Run(_) | Self::Apply(_))) {
            step.refuse("retry", "is only for `run` and `apply`")?;
        }
        Ok(())
    }

    /// Whether it is one action for each of several packages. A script does its job to all at once.
    pub fn is_done_in_turn(&self) -> bool {
        !matches!(self, Self::Run(_)) && self.is_on_a_stack()
    }

    /// Whether it names a list of several packages, or `"*"`.
    pub fn is_on_a_stack(&self) -> bool {
        self.package_set()
            .is_some_and(|(_, set)| set.only().is_none())
    }

    /// For an action that may name several packages: what it does to them, and which.
    pub fn package_set(&self) -> Option<(Operation, &PackageSet)> {
        match self {
            Self::Install(deploy) => Some((Operation::Install, &deploy.packages)),
            Self::Upgrade(deploy) => Some((Operation::Upgrade, &deploy.packages)),
            Self::Rollback(deploy) => Some((Operation::Rollback, &deploy.packages)),
            Self::Delete(delete) => Some((Operation::Delete, &delete.packages)),
            Self::Run(script) => script.acts_as.as_ref().map(|(job, set)| (*job, set)),
            _ => None,
        }
    }

    pub fn ineffective_key(&self, step: &Node, succeeds: bool) -> Option<Error> {
        let (action, key, place) = match self {
            Self::Remove(objects) if objects.server_side => ("remove", "serverSide", "`remove`"),
            Self::Remove(objects) if !objects.needed_by.is_empty() => {
                ("remove", "neededBy", "`remove`")
            }
            Self::Remove(objects) if objects.wait => ("remove", "wait", "`remove`"),
            Self::Remove(objects) if objects.ready.is_some() => ("remove", "ready", "`remove`"),
            Self::Apply(objects) if objects.ready.is_some() && !objects.wait => {
                ("apply", "ready", "an `apply` without `wait: true`")
            }
            Self::Upgrade(deploy) if deploy.compare_fresh.is_some() && !succeeds => {
                ("upgrade", "compareFresh", "an upgrade that must be refused")
            }
            _ => return None,
        };
        let (node, _) = step.get(action)?.entry(key)?;
        Some(node.error(format!("`{key}` has no effect on {place}; take it out")))
    }
}

impl Deploy {
    pub fn new(package: &str) -> Self {
        Self {
            packages: PackageSet::one(package),
            hooks: true,
            wait: true,
            crds: None,
            values: Values::new(),
            prune: true,
            compare_fresh: None,
            helm_args: Vec::new(),
        }
    }

    fn validate(&mut self, fields: &Fields, context: &mut Context) -> Result<()> {
        if self.packages.only().is_none() {
            let why = "is for one package; give that a step of its own";
            fields.refuse_all(&["values", "compareFresh"], why)?;
        }
        for key in self.packages.candidates(context) {
            let package = &context.packages[&key];
            if !self.values.is_empty() && !package.is_chart {
                let why = format!("is only for a chart, and `{key}` is not one");
                fields.refuse("values", &why)?;
            }
            if !self.prune && package.via.rules().always_prunes {
                let why = format!(
                    "cannot be false through {}, which always deletes what left the chart; \
                     set `via: kubectl` on the package",
                    package.via.rules().name
                );
                fields.refuse("prune", &why)?;
            }
            check_helm_args(&key, fields, context)?;
        }
        if self.compare_fresh.is_some() && context.section == Section::Setup {
            let why =
                "cannot be in `setup`, which the fresh cluster runs too; move this step to `steps`";
            fields.refuse("compareFresh", why)?;
        }
        Ok(())
    }
}

impl Script {
    /// It runs in the folder of the scenario that it is written to.
    pub fn new(text: &str) -> Self {
        Self {
            text: text.into(),
            acts_as: None,
            folder: PathBuf::new(),
        }
    }
}

impl Delete {
    pub fn new(package: &str) -> Self {
        Self {
            packages: PackageSet::one(package),
            hooks: true,
            wait: true,
            crds: DeletePolicy::Keep,
            namespace: DeletePolicy::Keep,
            optional: false,
            helm_args: Vec::new(),
        }
    }
}

fn package() -> Keys<String> {
    let package = key("package", package_key()).required();
    package.describe("A key of `packages`.")
}

fn packages() -> Keys<PackageSet> {
    let packages = key("package", PackageSet::format()).required();
    packages.describe("A key of `packages`, a list of them, or \"*\" for every release.")
}

fn deploy(what: &'static str, without: &[&str]) -> Format<Deploy> {
    let mut keys = Deploy::keys().then(Deploy::validate);
    keys.list.retain(|key| !without.contains(&key.name));
    keys.in_map_or_short(what)
}

fn test_or_restart(what: &'static str, without: &[&str]) -> Format<TestOrRestart> {
    let mut keys = TestOrRestart::keys()
        .then(|it, fields, context| check_helm_args(&it.package, fields, context));
    keys.list.retain(|key| !without.contains(&key.name));
    keys.in_map_or_short(what)
}

fn delete() -> Format<Delete> {
    let keys = Delete::keys().then(|it, fields, context| {
        let keys = it.packages.candidates(context);
        keys.iter()
            .try_for_each(|key| check_helm_args(key, fields, context))
    });
    keys.in_map_or_short("`delete`")
}

fn check_helm_args(package: &str, fields: &Fields, context: &Context) -> Result<()> {
    let via = context.packages[package].via;
    if via.rules().takes_helm_args {
        return Ok(());
    }
    let why = format!("is only for Helm's commands, and `{package}` goes through {via}");
    fields.refuse("helmArgs", &why)
}

/// `true` ignores nothing, and `false` asks for no comparison.
fn ignored_ids() -> Format<Option<Vec<IdPattern>>> {
    let ignore = key("ignore", id_pattern().many()).describe("ID patterns not to compare.");
    let mut format = ignore.in_map("`compareFresh`");
    format.write = Box::new(move |ids| match ids.as_deref() {
        Some([]) => true.into(),
        _ => (format.write)(ids),
    });
    let map = format.wrap(|node, context, read| Ok(read(node, context)?.or(Some(Vec::new()))));
    let boolean = |node: &Node| Ok(node.boolean()?.then(Vec::new));
    map.or_scalar(json!({"type": "boolean"}), boolean)
}

fn hooks() -> Format<Hooks> {
    let format = Hooks::keys().in_map("`hooks`");
    format.wrap(|node, context, read| match node.is_map() {
        true => read(node, context),
        false => Err(node.expected("`{package: NAME, phase: PHASE}`")),
    })
}

fn job() -> Format<(Operation, PackageSet)> {
    let job = |operation: Operation, name, verb| {
        let description = format!("The packages that the script {verb}.");
        let keys = key(name, PackageSet::format()).describe(&description);
        keys.convert(
            move |set, _, _| Ok((operation, set.unwrap_or(PackageSet::All))),
            move |(given, set)| (*given == operation).then(|| Some(set.clone())),
        )
    };
    let jobs = vec![
        job(Operation::Install, "install", "installs"),
        job(Operation::Upgrade, "upgrade", "upgrades to"),
        job(Operation::Delete, "delete", "deletes"),
    ];
    one_of("job", jobs).in_map("`as`")
}
