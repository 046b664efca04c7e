//! The steps of an audit. Each needs only what it cannot do without, so one failure hides little.

use std::time::Duration;

use crate::record::StepId;
use crate::scenario::{
    Action, Delete, Deploy, ObjectSource, Objects, Scenario, Source, Step, TestOrRestart,
    read_duration,
};
use crate::yaml::Node;

/// The package's webhooks may answer a moment after its pods are ready.
const RETRY_OBJECTS: Duration = Duration::from_secs(15);

/// What an audit can do without.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Stage {
    Reapply,
    Fresh,
    Test,
    Restart,
    Rollback,
    Reinstall,
}

#[derive(Clone)]
pub struct Stages {
    /// Prerequisites, in the order of their installation.
    pub with: Vec<Source>,
    /// Users' own objects: files, folders or kustomizations.
    pub objects: Vec<Source>,
    pub skip: Vec<Stage>,
    /// For each step's action, as a scenario writes it.
    pub timeout: Option<String>,
}

impl Stages {
    fn has(&self, stage: Stage) -> bool {
        !self.skip.contains(&stage)
    }

    fn timeout(&self) -> Result<Option<Duration>, String> {
        let read = |text| read_duration(&Node::of_text(text)?);
        let timeout = self.timeout.as_deref().map(read).transpose();
        timeout.map_err(|error| format!("`timeout`: {}", error.message))
    }

    /// The scenario has only the prerequisites so far. `first` is the key of the package that is
    /// installed first, and `last` of the one that is deleted.
    pub(super) fn add_steps(
        &self,
        scenario: &mut Scenario,
        (first, last): (&str, &str),
        namespace: Option<&str>,
    ) -> Result<(), String> {
        let (all, timeout) = (Vec::new(), self.timeout()?);
        let (mut steps, has_upgrade) = (Steps { all, timeout }, first != last);
        let install = |key| Action::Install(Deploy::new(key));
        let optional = || TestOrRestart {
            package: last.into(),
            optional: true,
            helm_args: Vec::new(),
        };
        for key in scenario.packages.keys() {
            let name = format!("Install the prerequisite {key}");
            steps.add(&name, install(key), &[]);
        }
        let installed = steps.add("Install", install(first), &[]).id;
        for (source, number) in self.objects.iter().zip(1..) {
            let name = match self.objects.len() {
                1 => "Apply the user's objects".to_owned(),
                count => format!("Apply the user's objects, {number} of {count}"),
            };
            let step = steps.add(&name, apply(source, namespace)?, &[installed]);
            step.retry = Some(RETRY_OBJECTS);
        }
        if self.has(Stage::Reapply) {
            let step = steps.add("Apply it again", install(first), &[installed]);
            // If only the old version cannot be applied twice, that is mended.
            step.allow_failure = has_upgrade;
        }
        let mut deployed = installed;
        if has_upgrade {
            let (mut name, mut deploy) = ("Upgrade", Deploy::new(last));
            if self.has(Stage::Fresh) {
                name = "Upgrade, and compare with a fresh install";
                deploy.compare_fresh = Some(Vec::new());
            }
            deployed = steps.add(name, Action::Upgrade(deploy), &[installed]).id;
        }
        let upgrade = || Action::Upgrade(Deploy::new(last));
        if has_upgrade && self.has(Stage::Reapply) {
            steps.add("Apply the new version again", upgrade(), &[deployed]);
        }
        if self.has(Stage::Test) {
            steps.add("Run its tests", Action::Test(optional()), &[deployed]);
        }
        if self.has(Stage::Restart) {
            // With the pods down, a rollback would be blamed for that.
            deployed = steps.attempt("Restart its pods", Action::Restart(optional()), &[deployed]);
        }
        if has_upgrade && self.has(Stage::Rollback) {
            let back = Action::Rollback(Deploy::new(first));
            let back = steps.attempt("Roll back", back, &[deployed]);
            steps.add("Upgrade again", upgrade(), &[back]).is_trial = true;
        }
        let delete = Action::Delete(Delete {
            optional: true,
            ..Delete::new(last)
        });
        let deleted = steps.add("Delete", delete.clone(), &[]).id;
        if self.has(Stage::Reinstall) {
            let name = "Install over what the delete left";
            let again = steps.attempt(name, install(last), &[installed, deleted]);
            steps.add("Delete again", delete, &[again]).is_trial = true;
        }
        scenario.finally = steps.all.split_off(deleted.0);
        scenario.steps = steps.all.split_off(installed.0);
        scenario.setup = steps.all;
        Ok(())
    }
}

/// Those of all sections, in order.
struct Steps {
    all: Vec<Step>,
    timeout: Option<Duration>,
}

impl Steps {
    fn add(&mut self, name: &str, action: Action, needs: &[StepId]) -> &mut Step {
        let (mut step, index) = (Step::new(name, action), self.all.len());
        (step.id, step.timeout) = (StepId(index), self.timeout.unwrap_or(step.timeout));
        step.needs = needs.iter().map(|id| self.all[id.0].reference()).collect();
        self.all.push(step);
        &mut self.all[index]
    }

    /// A step whose finding says how bad its failure is, so that `--fail-on` decides.
    fn attempt(&mut self, name: &str, action: Action, needs: &[StepId]) -> StepId {
        let step = self.add(name, action, needs);
        (step.allow_failure, step.is_trial) = (true, true);
        step.id
    }
}

fn apply(source: &Source, namespace: Option<&str>) -> Result<Action, String> {
    let from = match source {
        Source::Manifests(files) => ObjectSource::Files(files.clone()),
        Source::Kustomize(location) => ObjectSource::Kustomize(location.clone()),
        Source::Chart(_) | Source::Render(_) => {
            return Err("--objects takes manifests or a kustomization, not a chart".into());
        }
    };
    Ok(Action::Apply(Objects {
        from,
        namespace: namespace.map(str::to_owned),
        server_side: false,
    }))
}
