//! What a walk can do sooner, or leave out, because of its `explore` steps.

use crate::scenario::{Action, Explore, Scenario, Step, Subject};

/// The exploration that can begin while the cluster starts: the walk will come to it, and no step
/// before it can change a chart.
pub(super) fn ahead<'a>(scenario: &'a Scenario, until: Option<&str>) -> Option<&'a Explore> {
    let is_prerequisite =
        |key: &String| (scenario.packages.get(key)).is_some_and(|it| it.is_prerequisite);
    let prepares = |step: &&Step| match &step.action {
        Some(Action::Install(it)) => {
            let keys = it.packages.named();
            !keys.is_empty() && keys.iter().all(is_prerequisite)
        }
        Some(Action::Apply(it)) => !it.needed_by.is_empty(),
        _ => false,
    };
    let step = scenario.all_steps().find(|it| !prepares(it))?;
    let last = until.and_then(|it| scenario.find_step(it).ok());
    let is_due = step.conditions.is_empty() && last.is_none_or(|last| step.id <= last);
    match &step.action {
        Some(Action::Explore(explore)) if is_due => Some(explore),
        _ => None,
    }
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
            "kindwalk: 1\nsteps: [{steps}]\npackages:\n  app: {{chart: 'oci://example.org/app'}}\n  \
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
