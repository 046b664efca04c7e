//! The steps of an audit. Each needs only what it cannot do without, so one failure hides little.

use std::path::Path;
use std::time::Duration;

use crate::finding::distinct;
use crate::kube::Kind;
use crate::kube::custom::ReadyCheck;
use crate::manifest::{self, Document};
use crate::record::StepId;
use crate::scenario::{
    Action, CommandCheck, Delete, Deploy, Exercise, Explore, Location, ObjectSource, Objects,
    Scenario, Script, Source, Step, TestOrRestart, read_duration,
};
use crate::yaml::Node;

/// The package's webhooks may answer a moment after its pods are ready.
const RETRY_OBJECTS: Duration = Duration::from_secs(15);
/// A server may take logins a moment after its pod is ready.
const RETRY_SEED: Duration = Duration::from_secs(30);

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

#[derive(Clone)]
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
}

impl Stages {
    fn has(&self, stage: Stage) -> bool {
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
            Some(action) => steps.add_without_timeout("Explore its options", action),
            None if self.deploys() => {}
            None => {
                return Err("the stage `options` is for a chart, and that source is none".into());
            }
        }
        if self.deploys() {
            let installed = self.add_deploys(&mut steps, (first, last), namespace)?;
            let before_delete = steps.all.len();
            self.add_deletes(&mut steps, last, installed);
            self.add_verify(&mut steps);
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
        explore.budget = self.budget.unwrap_or(explore.budget);
        (self.has(Stage::Options) && is_chart(last)).then_some(Action::Explore(explore))
    }

    /// All from the install to the rollback. Returns the install.
    fn add_deploys(
        &self,
        steps: &mut Steps,
        (first, last): (&str, &str),
        namespace: Option<&str>,
    ) -> Result<StepId, String> {
        let has_upgrade = first != last;
        let optional = || TestOrRestart {
            package: last.into(),
            optional: true,
            helm_args: Vec::new(),
        };
        let installed = steps.add("Install", install(first), &[]).id;
        for (source, name) in numbered(Vec::from_iter(&self.objects), "Apply the user's objects") {
            let apply = Action::Apply(self.awaited(source, namespace)?);
            steps.add(&name, apply, &[installed]).retry = Some(RETRY_OBJECTS);
        }
        if let Some(seed) = &self.seed {
            let step = steps.add("Write data", Action::Run(Script::new(seed)), &[installed]);
            step.retry = Some(RETRY_SEED);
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
            let again = steps.add("Upgrade again", upgrade(), &[back]);
            (again.is_trial, deployed) = (true, again.id);
        }
        self.add_exercises(steps, (last, has_upgrade), deployed, namespace)?;
        Ok(installed)
    }

    /// As a step applies them that waits for their operator.
    fn awaited(&self, source: &Source, namespace: Option<&str>) -> Result<Objects, String> {
        let mut objects = objects(source, namespace)?;
        objects.wait = any_document(source, |it| !Kind::is_built_in(&it.group));
        objects.ready = self.ready.clone().filter(|_| objects.wait);
        Ok(objects)
    }

    /// They come late, since an operator that serves only one object loses the user's for them.
    fn add_exercises(
        &self,
        steps: &mut Steps,
        (last, has_upgrade): (&str, bool),
        deployed: StepId,
        namespace: Option<&str>,
    ) -> Result<(), String> {
        let all = self.objects.iter().map(|it| self.awaited(it, namespace));
        let mut all = all.collect::<Result<Vec<_>, _>>()?;
        all.retain(|it| it.wait);
        if all.is_empty() && self.only.contains(&Stage::Reconcile) {
            return Err("the stage `reconcile` needs --objects with a custom resource".into());
        }
        let name = match self.has(Stage::Reconcile) {
            true => "Exercise the operator",
            false if has_upgrade && self.only.is_empty() => "Make one more object",
            false => return Ok(()),
        };
        let count = all.len() as u32;
        for (objects, name) in numbered(all, name) {
            let mut exercise = Exercise::new(last, objects);
            exercise.budget = self.budget.unwrap_or(exercise.budget) / count;
            exercise.optional = true;
            exercise.trials.retain(|_| self.has(Stage::Reconcile));
            steps.add(&name, Action::Exercise(exercise), &[deployed]);
        }
        Ok(())
    }

    /// From the step that leaves the data written, each that should keep it reads it back.
    fn add_verify(&self, steps: &mut Steps) {
        let Some(script) = &self.verify else { return };
        let fills = |step: &Step| match &step.action {
            Some(Action::Install(_)) => step.name == "Install",
            action => matches!(action, Some(Action::Apply(_) | Action::Run(_))),
        };
        let first = steps.all.iter().rposition(fills).unwrap_or_default();
        for step in &mut steps.all[first..] {
            if !matches!(step.action, Some(Action::Delete(_) | Action::Test(_))) {
                step.verify = Some(CommandCheck::new(script, Path::new("")));
            }
        }
    }

    /// Whether the audit would say nothing of what it was asked, with no container running.
    pub fn needs_containers(&self) -> bool {
        let has_data = self.seed.is_some() || self.verify.is_some();
        has_data && self.deploys() || self.only.contains(&Stage::Reconcile)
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

    fn add_without_timeout(&mut self, name: &str, action: Action) {
        let id = StepId(self.all.len());
        self.all.push(Step {
            id,
            ..Step::new(name, action)
        });
    }

    /// A step whose finding says how bad its failure is, so that `--fail-on` decides.
    fn attempt(&mut self, name: &str, action: Action, needs: &[StepId]) -> StepId {
        let step = self.add(name, action, needs);
        (step.allow_failure, step.is_trial) = (true, true);
        step.id
    }
}

fn install(key: &str) -> Action {
    Action::Install(Deploy::new(key))
}

/// Each with the name of its step.
fn numbered<T>(all: Vec<T>, name: &str) -> impl Iterator<Item = (T, String)> {
    let count = all.len();
    all.into_iter()
        .zip(1..)
        .map(move |(it, number)| match count {
            1 => (it, name.to_owned()),
            _ => (it, format!("{name}, {number} of {count}")),
        })
}

/// What cannot be read before the walk may have anything.
fn any_document(source: &Source, is_wanted: fn(&Document) -> bool) -> bool {
    let Source::Manifests(locations) = source else {
        return true;
    };
    locations.iter().any(|it| match it {
        Location::Path(path) => manifest::read(path).is_ok_and(|all| all.iter().any(is_wanted)),
        Location::Url(_) => true,
    })
}

fn objects(source: &Source, namespace: Option<&str>) -> Result<Objects, String> {
    let from = match source {
        Source::Manifests(files) => ObjectSource::Files(files.clone()),
        Source::Kustomize(location) => ObjectSource::Kustomize(location.clone()),
        Source::Chart(_) | Source::Render(_) => {
            return Err("--objects takes manifests or a kustomization, not a chart".into());
        }
    };
    Ok(Objects::new(from, namespace.map(str::to_owned)))
}
