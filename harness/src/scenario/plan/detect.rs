//! Distinguishes a scenario, even a broken one, from the manifests and values beside it.

use crate::yaml::parse_tree;

/// Whether it has a top-level `kindwalk`, or `steps` and no `apiVersion`.
pub fn looks_like_scenario(text: &str) -> bool {
    if !text.contains("kindwalk") && !text.contains("steps") {
        return false;
    }
    let is_content = |line: &&str| {
        let line = line.trim_start();
        !line.is_empty() && !line.starts_with(['#', '%']) && line.trim_end() != "---"
    };
    let lines: Vec<&str> = text.split(['\n', '\r']).filter(is_content).collect();
    let first = lines.first().copied().unwrap_or_default();
    let is_scenario =
        |has: &dyn Fn(&str) -> bool| has("kindwalk") || (has("steps") && !has("apiVersion"));
    if first.trim_start_matches(['-', ' ', '\t']).starts_with('{') {
        // A walk's own `result.json` has `steps` too, and reports may lie among scenarios.
        let result_keys = ["format", "scenario", "status"];
        return match parse_tree(text) {
            Ok(root) if result_keys.iter().all(|key| root.get(key).is_some()) => false,
            Ok(root) => is_scenario(&|key| root.get(key).is_some()),
            // With no structure to go by, a key at any depth counts.
            Err(_) => is_scenario(&|key| {
                text.split(['{', ',', '\n'])
                    .any(|part| starts_with_key(part.trim_start(), key))
            }),
        };
    }
    let indent = &first[..first.len() - first.trim_start().len()];
    let unindented = lines.iter().map(|l| l.strip_prefix(indent).unwrap_or(l));
    is_scenario(&|key| unindented.clone().any(|line| starts_with_key(line, key)))
}

fn starts_with_key(line: &str, key: &str) -> bool {
    let unquoted = line.trim_start_matches(['"', '\'', '\u{feff}']);
    let rest = unquoted.strip_prefix(key);
    rest.is_some_and(|rest| rest.trim_start_matches(['"', '\'', ' ']).starts_with(':'))
}
