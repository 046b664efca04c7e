//! The steps of an audit. Each needs only what it cannot do without, so one failure hides little.

use std::time::Duration;

use super::objects::{any_document, objects};
use super::steps::{Steps, numbered};
use crate::finding::distinct;
use crate::kube::custom::ReadyCheck;
use crate::manifest::Document;
use crate::record::{StepId, Via};
use crate::scenario::{
    Action, Delete, Deploy, Explore, Scenario, Source, TestOrRestart, read_duration,
};
use crate::yaml::Node;

/// What an audit can do without.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Stage {
    Options,
    Reapply,
    Fresh,
    Test,
    Restart,
    Rollback,
    Reconcile,
    Reinstall,
}

#[derive(Clone, Default)]
pub struct Stages {
    /// Prerequisites, in the order of their installation.
    pub with: Vec<Source>,
    /// Users' own objects: files, folders or kustomizations.
    pub objects: Vec<Source>,
    /// When one of those is ready.
    pub ready: Option<ReadyCheck>,
    /// The commands that write the user's data, and read it back.
    pub seed: Option<String>,
    pub verify: Option<String>,
    pub skip: Vec<Stage>,
    /// Unless it is empty, the audit has just these, and the steps that they need.
    pub only: Vec<Stage>,
    /// For each stage that searches.
    pub budget: Option<Duration>,
    /// For each step's action, as a scenario writes it.
    pub timeout: Option<String>,
    /// The stage `options` tries only the package's own values, since its user cannot mend the chart.
    pub only_own_values: bool,
    /// An upgrade keeps what has left the package, on a route that can.
    pub never_prunes: bool,
    /// The chart's tests run, even on a route that leaves them out.
    pub runs_tests: bool,
}

impl Stages {
    pub(super) fn has(&self, stage: Stage) -> bool {
        !self.skip.contains(&stage) && (self.only.is_empty() || self.only.contains(&stage))
    }

    /// Whether the package is installed, and not only explored.
    pub fn deploys(&self) -> bool {
        self.only.is_empty() || self.only.iter().any(|it| *it != Stage::Options)
    }

    fn timeout(&self) -> Result<Option<Duration>, String> {
        let read = |text| read_duration(&Node::of_text(text)?);
        let timeout = self.timeout.as_deref().map(read).transpose();
        timeout.map_err(|error| format!("`timeout`: {}", error.message))
    }

    /// The scenario has all of its packages. `first` is the key of the one that is installed first,
    /// and `last` of the one that is deleted.
    pub(super) fn add_steps(
        &self,
        scenario: &mut Scenario,
        (first, last): (&str, &str),
        namespace: Option<&str>,
    ) -> Result<(), String> {
        let (all, timeout) = (Vec::new(), self.timeout()?);
        let mut steps = Steps { all, timeout };
        for (key, _) in (scenario.packages.iter()).filter(|(_, it)| it.is_prerequisite) {
            let name = format!("Install the prerequisite {key}");
            steps.add(&name, install(key), &[]);
        }
        // In `setup`, so that the fresh install has them too.
        let needed = Vec::from_iter(
            self.objects
                .iter()
                .filter(|it| self.deploys() && any_document(it, Document::may_hold_up_a_pod)),
        );
        for (source, name) in numbered(needed, "Apply the user's objects that it needs to start") {
            let mut objects = objects(source, namespace)?;
            objects.needed_by = distinct([first, last].map(str::to_owned));
            steps.add(&name, Action::Apply(objects), &[]);
        }
        let prerequisites = steps.all.len();
        match self.exploration(scenario, (first, last)) {
            Some(action) if self.only_own_values => {
                steps.add_without_timeout("Check its values", action)
            }
            Some(action) => steps.add_without_timeout("Explore its options", action),
            None if self.deploys() => {}
            None => {
                return Err("the stage `options` is for a chart, and that source is none".into());
            }
        }
        if self.deploys() {
            let via = scenario
                .packages
                .get(last)
                .map(|it| it.via)
                .unwrap_or_default();
            let installed = self.add_deploys(&mut steps, (first, last), namespace, via)?;
            let before_delete = steps.all.len();
            self.add_deletes(&mut steps, last, installed);
            self.add_verify(&mut steps, installed);
            scenario.finally = steps.all.split_off(before_delete);
        }
        scenario.steps = steps.all.split_off(prerequisites);
        scenario.setup = steps.all;
        Ok(())
    }

    fn exploration(&self, scenario: &Scenario, (first, last): (&str, &str)) -> Option<Action> {
        let is_chart =
            |key: &str| (scenario.packages.get(key)).is_some_and(|it| it.source.is_chart());
        let mut explore = Explore::new(last);
        explore.against = (first != last && is_chart(first)).then(|| first.into());
        explore.options = !self.only_own_values;
        explore.budget = self.budget.unwrap_or(explore.budget);
        (self.has(Stage::Options) && is_chart(last)).then_some(Action::Explore(explore))
    }

    /// All from the install to the rollback. Returns the install.
    fn add_deploys(
        &self,
        steps: &mut Steps,
        (first, last): (&str, &str),
        namespace: Option<&str>,
        via: Via,
    ) -> Result<StepId, String> {
        let runs_tests =
            via.rules().runs_tests || self.runs_tests || self.only.contains(&Stage::Test);
        let to_last = Deploy {
            prune: !self.never_prunes || via.rules().always_prunes,
            ..Deploy::new(last)
        };
        let has_upgrade = first != last;
        let optional = || TestOrRestart {
            package: last.into(),
            optional: true,
            helm_args: Vec::new(),
        };
        let installed = steps.add("Install", install(first), &[]).id;
        self.add_objects_and_data(steps, installed, namespace)?;
        if self.has(Stage::Reapply) {
            let step = steps.add("Apply it again", install(first), &[installed]);
            // If only the old version cannot be applied twice, that is mended.
            step.allow_failure = has_upgrade;
        }
        let mut deployed = installed;
        if has_upgrade {
            let (mut name, mut deploy) = ("Upgrade", to_last.clone());
            if self.has(Stage::Fresh) {
                name = "Upgrade, and compare with a fresh install";
                deploy.compare_fresh = Some(Vec::new());
            }
            let upgrade = steps
                .add(name, Action::Upgrade(deploy), &[installed])
                .reference();
            deployed = upgrade.id;
            if self.has(Stage::Rollback) {
                let back = steps.attempt(
                    "Undo the failed upgrade",
                    Action::Rollback(Deploy::new(first)),
                    &[],
                );
                steps.all[back.0].undoes = Some(upgrade);
            }
        }
        let upgrade = || Action::Upgrade(to_last.clone());
        if has_upgrade && self.has(Stage::Reapply) {
            steps.add("Apply the new version again", upgrade(), &[deployed]);
        }
        if self.has(Stage::Test) && runs_tests {
            steps.add("Run its tests", Action::Test(optional()), &[deployed]);
        }
        if self.has(Stage::Restart) {
            // With the pods down, a rollback would be blamed for that.
            deployed = steps.attempt("Restart its pods", Action::Restart(optional()), &[deployed]);
        }
        if has_upgrade && self.has(Stage::Rollback) {
            let back = Action::Rollback(Deploy::new(first));
            let back = steps.attempt("Roll back", back, &[deployed]);
            let again = steps.add("Upgrade again", upgrade(), &[back]);
            (again.is_trial, deployed) = (true, again.id);
        }
        self.add_exercises(steps, (last, has_upgrade), deployed, namespace)?;
        Ok(installed)
    }

    fn add_deletes(&self, steps: &mut Steps, last: &str, installed: StepId) {
        if !self.only.is_empty() && !self.has(Stage::Reinstall) {
            return;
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
    }
}

fn install(key: &str) -> Action {
    Action::Install(Deploy::new(key))
}
