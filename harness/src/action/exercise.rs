//! `exercise`: tries an operator with copies of the user's objects, and writes a scenario for each fault.

use std::sync::Arc;

use super::exercise_result::ExerciseResult;
use super::{ActionContext, ActionError, Result, objects};
use crate::finding::{Exercised, OperatorFinding};
use crate::operator::OperatorContext;
use crate::operator::exercise::{self, Fault};
use crate::scenario::{Action, Check, Deploy, Exercise, Scenario, Step};

pub async fn run(options: &Exercise, ctx: &mut ActionContext<'_>) -> Result<()> {
    let (deploy, key) = (ctx.deploy, &options.package);
    let Some(revision) = ctx.packages.releases.last_revision_of(key) else {
        return Err(ActionError::refused(format!(
            "The package {key} is not installed, so it has no operator to exercise."
        )));
    };
    let package = Arc::new(revision.rendered.declared(&deploy.mirror.now()));
    let (declared, users) = (
        ctx.packages.declared(ctx.scenario, &deploy.mirror.now()),
        options.objects(),
    );
    let on = OperatorContext::new(deploy, ctx.cluster, &declared);
    let ids = objects::apply_unless_awaited(&users, ctx).await?;
    ctx.packages.user_objects.wait(on).await?;
    let outcome = exercise::run(options, &ids, &mut ctx.packages.user_objects, on).await?;
    // A copy may have taken one of them along.
    objects::apply_unless_awaited(&users, ctx).await?;
    let finding = |fault: Fault| OperatorFinding {
        scenario: scenario_for(&fault, options, ctx.scenario).to_yaml().ok(),
        rule: fault.rule,
        draft: fault.draft,
    };
    let findings = outcome.faults.into_iter().map(finding).collect();
    ctx.packages.exercised = Some(ExerciseResult {
        package,
        exercised: Exercised {
            rules: outcome.rules,
            findings,
        },
        is_in_vain: !outcome.has_tried && !options.optional,
        was_in_place: outcome.was_in_place,
    });
    Ok(())
}

/// The walk's own cluster and `setup`, an install, and only the trial that shows the fault.
fn scenario_for(fault: &Fault, options: &Exercise, walked: &Scenario) -> Scenario {
    let key = &options.package;
    let narrow = Exercise {
        trials: Vec::from_iter(fault.trial),
        fields: fault.fields.clone(),
        optional: false,
        ..options.clone()
    };
    let mut exercise = Step::new("Exercise the operator", Action::Exercise(narrow));
    exercise
        .expect
        .push(Check::that_it_lacks(fault.rule.id.into()));
    // The object may need what other steps applied.
    let others = walked.steps.iter().filter_map(|step| match &step.action {
        Some(Action::Apply(it)) if it.from != options.from => Some(Step {
            retry: step.retry,
            ..Step::new(&step.name, Action::Apply(it.clone()))
        }),
        _ => None,
    });
    let install = Step::new("Install", Action::Install(Deploy::new(key)));
    let mut scenario = Scenario {
        title: format!("No {}", fault.rule.id),
        about: Some(fault.draft.text().message),
        cluster: walked.cluster.clone(),
        setup: walked.setup.clone(),
        steps: [install]
            .into_iter()
            .chain(others)
            .chain([exercise])
            .collect(),
        ..Scenario::default()
    };
    scenario.cluster.containers = true;
    for step in &mut scenario.setup {
        if let Some(Action::Apply(it)) = &mut step.action {
            it.needed_by.retain(|it| it == key);
        }
    }
    let is_needed = |other: &String| other == key || scenario.deploys(other);
    let packages = walked.packages.iter().filter(|(other, _)| is_needed(other));
    scenario.packages = packages
        .map(|(key, it)| (key.clone(), it.clone()))
        .collect();
    scenario
}
