//! The steps of an audit for the user's own objects and data.

use std::path::Path;
use std::time::Duration;

use super::objects::{any_document, objects};
use super::stages::{Stage, Stages};
use super::steps::{Steps, numbered};
use crate::kube::Kind;
use crate::record::StepId;
use crate::scenario::{Action, CommandCheck, Exercise, Objects, Script, Source, Step};

/// The package's webhooks may answer a moment after its pods are ready.
const RETRY_OBJECTS: Duration = Duration::from_secs(15);
/// A server may take logins a moment after its pod is ready.
const RETRY_SEED: Duration = Duration::from_secs(30);

impl Stages {
    pub(super) fn add_objects_and_data(
        &self,
        steps: &mut Steps,
        installed: StepId,
        namespace: Option<&str>,
    ) -> Result<(), String> {
        for (source, name) in numbered(Vec::from_iter(&self.objects), "Apply the user's objects") {
            let apply = Action::Apply(self.awaited(source, namespace)?);
            steps.add(&name, apply, &[installed]).retry = Some(RETRY_OBJECTS);
        }
        if let Some(seed) = &self.seed {
            let step = steps.add("Write data", Action::Run(Script::new(seed)), &[installed]);
            step.retry = Some(RETRY_SEED);
        }
        Ok(())
    }

    /// As a step applies them that waits for their operator.
    fn awaited(&self, source: &Source, namespace: Option<&str>) -> Result<Objects, String> {
        let mut objects = objects(source, namespace)?;
        objects.wait = any_document(source, |it| !Kind::is_built_in(&it.group));
        objects.ready = self.ready.clone().filter(|_| objects.wait);
        Ok(objects)
    }

    /// They come late, since an operator that serves only one object loses the user's for them.
    pub(super) fn add_exercises(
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
            exercise.optional = self.only.is_empty();
            exercise.trials.retain(|_| self.has(Stage::Reconcile));
            steps.add(&name, Action::Exercise(exercise), &[deployed]);
        }
        Ok(())
    }

    /// From the step that leaves the data written, each that should keep it reads it back.
    pub(super) fn add_verify(&self, steps: &mut Steps, installed: StepId) {
        let Some(script) = &self.verify else { return };
        let is_users = |step: &Step| matches!(step.action, Some(Action::Apply(_) | Action::Run(_)));
        let first = steps
            .all
            .iter()
            .rposition(is_users)
            .unwrap_or_default()
            .max(installed.0);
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
}
