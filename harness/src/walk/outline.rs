//! The record's first line: what the walk sets out to do.

use crate::model::{ActionInfo, FORMAT, Operation, Section, Severity, StepInfo, WalkInfo, listed};
use crate::scenario::{
    Action, ExpectedExit, Hooks, Location, ObjectSource, Objects, Plan, Scenario, Step,
};

/// Every step, in the order of [`WalkInfo::steps`].
pub(super) fn steps(scenario: &Scenario) -> impl Iterator<Item = (Section, &Step)> {
    let sections = [
        (Section::Setup, &scenario.setup),
        (Section::Steps, &scenario.steps),
        (Section::Finally, &scenario.finally),
    ];
    sections
        .into_iter()
        .flat_map(|(section, steps)| steps.iter().map(move |step| (section, step)))
}

/// The names of the walk, its packages and its steps.
pub(super) fn names(plan: &Plan) -> impl Iterator<Item = &str> {
    let scenario = &plan.scenario;
    let packages = scenario.packages.iter().flat_map(|(key, package)| {
        [key, &package.namespace]
            .into_iter()
            .chain(&package.release)
    });
    let steps = steps(scenario).map(|(_, step)| &step.name);
    let own = [&plan.name, &plan.stem, &scenario.title].into_iter();
    own.chain(packages).chain(steps).map(String::as_str)
}

pub(super) fn of(plan: &Plan, fail_on: Option<Severity>) -> WalkInfo {
    let scenario = &plan.scenario;
    let info = |(section, step): (Section, &Step)| StepInfo {
        name: step.name.clone(),
        note: step.note.clone(),
        section,
        action: step.action.as_ref().map(|action| action_info(action, step)),
        line: step.line,
    };
    WalkInfo {
        format: FORMAT,
        kindwalk: env!("CARGO_PKG_VERSION").to_owned(),
        name: plan.name.clone(),
        scenario: plan.stem.clone(),
        file: plan.file.as_ref().map(|file| file.display().to_string()),
        title: scenario.title.clone(),
        about: scenario.about.clone(),
        not_covered: scenario.not_covered.clone(),
        matrix: plan.matrix.clone(),
        fail_on,
        steps: steps(scenario).map(info).collect(),
    }
}

fn action_info(action: &Action, step: &Step) -> ActionInfo {
    let (verb, target, hooks) = match action {
        Action::Install(deploy) => (
            Operation::Install,
            Some(deploy.package.clone()),
            deploy.hooks,
        ),
        Action::Upgrade(deploy) => (
            Operation::Upgrade,
            Some(deploy.package.clone()),
            deploy.hooks,
        ),
        Action::Rollback(deploy) => (
            Operation::Rollback,
            Some(deploy.package.clone()),
            deploy.hooks,
        ),
        Action::Hooks(Hooks { package, .. }) => (Operation::Hooks, Some(package.clone()), true),
        Action::Delete(delete) => (
            Operation::Delete,
            Some(delete.package.clone()),
            delete.hooks,
        ),
        Action::Apply(objects) => (Operation::Apply, Some(in_words(objects)), true),
        Action::Remove(objects) => (Operation::Remove, Some(in_words(objects)), true),
        Action::Run(script) => match &script.acts_as {
            None => (Operation::Run, None, true),
            Some((operation, package)) => (*operation, Some(package.clone()), true),
        },
    };
    ActionInfo {
        operation: verb,
        target,
        phase: match action {
            Action::Hooks(Hooks { phase, .. }) => Some(*phase),
            _ => None,
        },
        without_hooks: !hooks,
        scripted: matches!(action, Action::Run(script) if script.acts_as.is_some()),
        expects_refusal: step.exit != ExpectedExit::Code(0),
        compare_fresh: matches!(action, Action::Upgrade(deploy) if deploy.compare_fresh.is_some()),
    }
}

fn in_words(objects: &Objects) -> String {
    let name = |location: &Location| match location {
        Location::Path(path) => path
            .file_name()
            .unwrap_or(path.as_os_str())
            .display()
            .to_string(),
        Location::Url(url) => url.clone(),
    };
    match &objects.from {
        ObjectSource::Files(locations) => listed(locations.iter().map(name), 4),
        ObjectSource::Inline(_) => "an inline manifest".to_owned(),
    }
}
