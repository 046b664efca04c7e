//! `accept`, and the file of `--accept`: known findings that fail nothing.

use std::path::Path;

use super::define::*;
use super::error::ScenarioError;
use super::values::{id_pattern, rule_id, version};
use crate::kube::IdPattern;
use crate::record::{Acceptance, Operation, RuleId};
use crate::yaml::{MAX_SCENARIO_BYTES, decode_scenario, parse_tree, read_at_most};

define! {
    impl Acceptance {
        /// The finding's rule.
        rule: RuleId = key("rule", rule_id()).required(),
        /// The chart's name, or for other packages the release's. `*` matches anything. Default: any, except in an audit of a repository's charts.
        package: Option<String> = key("package", text(Node::non_blank)),
        /// The package's version; for a rollback, the one that it leaves. Default: any.
        version: Option<String> = key("version", version(Node::non_blank)).or_default(),
        /// What the step did when the finding was raised. Default: anything.
        action: Option<Operation> = key("action", choice("action", ACTIONS.into())),
        /// ID patterns of the subjects that it covers. Default: all.
        subjects: Vec<IdPattern> = key("subjects", id_pattern().one_or_more()).or_default(),
        /// Why it is acceptable, for the report.
        reason: String = key("reason", text(Node::non_blank)).required(),
    }
}

const ACTIONS: [Operation; 8] = [
    Operation::Install,
    Operation::Reapply,
    Operation::Upgrade,
    Operation::Restart,
    Operation::Rollback,
    Operation::Delete,
    Operation::Explore,
    Operation::Exercise,
];

pub fn acceptances() -> Format<Vec<Acceptance>> {
    Acceptance::keys().in_map("an entry of `accept`").list()
}

/// The file holds the list, by itself or under `accept` as in a scenario.
pub fn read_acceptances(file: &Path) -> Result<Vec<Acceptance>, ScenarioError> {
    let bytes = read_at_most(file, MAX_SCENARIO_BYTES);
    let bytes = bytes.map_err(|error| ScenarioError::unreadable(file, &error))?;
    let text = decode_scenario(&bytes).map_err(|it| ScenarioError::new(it, Some(file), ""))?;
    // `kindwalk init` writes one with only comments.
    let says_nothing = |line: &str| matches!(line, "" | "---") || line.starts_with('#');
    if text.lines().map(str::trim).all(says_nothing) {
        return Ok(Vec::new());
    }
    let read = |root: Node| {
        (acceptances().read)(root.get("accept").unwrap_or(&root), &mut Context::default())
    };
    let entries = parse_tree(&text).and_then(read);
    entries.map_err(|error| ScenarioError::new(error, Some(file), &text))
}
