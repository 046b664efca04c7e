//! What a walk can do sooner, or leave out, because of what it explores.

use crate::action::explore::Purpose;
use crate::package::StepValues;
use crate::scenario::{Action, Deploy, Explore, Scenario, Step, Subject};

/// With `looks_early`, a chart that no step explores is looked at too.
pub(super) fn during_boot(
    scenario: &Scenario,
    until: Option<&str>,
    looks_early: bool,
) -> Option<(Explore, Purpose)> {
    match (ahead(scenario, until).cloned(), looks_early) {
        (Some(action), true) => Some((action, Purpose::Both)),
        (Some(action), false) => Some((action, Purpose::Step)),
        (None, true) => Some((of_first_deploys(scenario, until)?, Purpose::EarlyLook)),
        (None, false) => None,
    }
}

/// The exploration that can begin while the cluster starts: the walk will come to it, and no step
/// before it can change a chart.
fn ahead<'a>(scenario: &'a Scenario, until: Option<&str>) -> Option<&'a Explore> {
    match first_actions(scenario, until).next()? {
        Action::Explore(explore) => Some(explore),
        _ => None,
    }
}

/// The chart that the walk begins by installing, or its upgrade, if the steps add no values.
fn of_first_deploys(scenario: &Scenario, until: Option<&str>) -> Option<Explore> {
    let chart = |deploy: &Deploy| {
        let (key, package) = scenario.packages.get_key_value(deploy.packages.only()?)?;
        let is_plain = StepValues::of(deploy) == StepValues::default();
        (is_plain && package.source.is_chart()).then_some((key, package))
    };
    let mut actions = first_actions(scenario, until);
    let Action::Install(install) = actions.next()? else {
        return None;
    };
    let installed = chart(install)?;
    let upgraded = actions.find_map(|action| match action {
        Action::Upgrade(upgrade) => Some(chart(upgrade)),
        // It may change the chart that comes next.
        Action::Run(_) => Some(None),
        _ => None,
    });
    let (key, package) = upgraded.flatten().unwrap_or(installed);
    (!package.is_previous).then(|| Explore {
        against: (key != installed.0).then(|| installed.0.clone()),
        options: false,
        ..Explore::new(key)
    })
}

/// Those after the prerequisites, for as long as the walk is sure to come to them.
fn first_actions<'a>(
    scenario: &'a Scenario,
    until: Option<&str>,
) -> impl Iterator<Item = &'a Action> + use<'a> {
    let is_prerequisite =
        move |key: &String| (scenario.packages.get(key)).is_some_and(|it| it.is_prerequisite);
    let prepares = move |step: &&Step| match &step.action {
        Some(Action::Install(it)) => {
            let keys = it.packages.named();
            !keys.is_empty() && keys.iter().all(is_prerequisite)
        }
        Some(Action::Apply(it)) => !it.needed_by.is_empty(),
        _ => false,
    };
    let last = until.and_then(|it| scenario.find_step(it).ok());
    let is_due =
        move |it: &&Step| it.conditions.is_empty() && last.is_none_or(|last| it.id <= last);
    let steps = scenario.all_steps().skip_while(prepares).take_while(is_due);
    steps.filter_map(|it| it.action.as_ref())
}

/// Whether its steps only explore, and check nothing but findings.
pub(super) fn needs_only_api_server(scenario: &Scenario) -> bool {
    scenario.all_steps().all(|step| {
        let mut subjects = step.expect.iter().map(|it| &it.subject);
        step.explores() && subjects.all(|it| matches!(it, Subject::Finding(_)))
    })
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use super::*;
    use crate::scenario::{Overrides, from_text};

    const EXPLORE: &str = "{name: e, explore: app}";

    fn scenario(steps: &str) -> Scenario {
        let text = format!(
            "kindwalk: 1\nsteps: [{steps}]\npackages:\n  app: {{chart: 'oci://example.org/app', release: app}}\n  \
             old: {{chart: 'oci://example.org/old', release: app, previous: true}}\n  \
             crds: {{render: 'true', prerequisite: true}}"
        );
        let mut plans = from_text(&text, "s", Path::new("."), &Overrides::default()).unwrap();
        plans.remove(0).scenario
    }

    #[test]
    fn an_exploration_starts_ahead_only_past_prerequisites() {
        let starts =
            |before: &str, until| ahead(&scenario(&format!("{before}{EXPLORE}")), until).is_some();
        assert!(starts("", None));
        assert!(starts("{name: a, install: crds}, ", None));
        assert!(!starts("{name: a, install: crds}, ", Some("a")));
        assert!(!starts("{name: a, install: app}, ", None));
        assert!(!starts("{name: a, install: '*'}, ", None));
        assert!(!starts("{name: a, run: 'true'}, ", None));
        assert!(ahead(&scenario("{name: e, if: 'false', explore: app}"), None).is_none());
    }

    #[test]
    fn the_first_deploys_get_an_early_look_unless_a_step_changes_what_they_render() {
        let looks_at = |actions: &[&str]| {
            let steps = Vec::from_iter(actions.iter().map(|it| format!("{{name: a, {it}}}")));
            let explore = of_first_deploys(&scenario(&steps.join(", ")), None)?;
            Some(format!(
                "{} > {}",
                explore.against.unwrap_or_default(),
                explore.package
            ))
        };
        let (old, new) = ("install: old", "upgrade: app");
        assert_eq!(
            looks_at(&["install: crds", "install: app"]).unwrap(),
            " > app"
        );
        assert_eq!(looks_at(&[old, old, new]).unwrap(), "old > app");
        assert_eq!(looks_at(&[old]), None);
        assert_eq!(looks_at(&[old, "run: make", new]), None);
        assert_eq!(looks_at(&["run: make", "install: app"]), None);
        assert_eq!(looks_at(&["install: {package: app, values: {a: 1}}"]), None);
    }

    #[test]
    fn any_other_action_or_check_needs_a_whole_cluster() {
        let is_enough = |steps: &str| needs_only_api_server(&scenario(steps));
        let checking = |check| format!("{{name: e, explore: app, expect: [{check}]}}");
        assert!(is_enough(EXPLORE));
        assert!(is_enough(&checking("finding: blocks-drain")));
        assert!(!is_enough(&checking("object: namespace/default")));
        assert!(!is_enough(&format!(
            "{{name: a, install: crds}}, {EXPLORE}"
        )));
    }
}
