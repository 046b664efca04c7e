//! Tells a scenario, even a broken one, from the manifests and values that lie beside it.

use super::parse::parse;

/// Whether it has a top-level `kindwalk`, or `steps` and no `apiVersion`.
pub(super) fn looks_like_scenario(text: &str) -> bool {
    if !text.contains("kindwalk") && !text.contains("steps") {
        return false;
    }
    let is_content = |line: &&str| {
        let line = line.trim_start();
        !line.is_empty() && !line.starts_with(['#', '%']) && line.trim_end() != "---"
    };
    let lines: Vec<&str> = text.split(['\n', '\r']).filter(is_content).collect();
    let first = lines.first().copied().unwrap_or_default();
    let judge =
        |has: &dyn Fn(&str) -> bool| has("kindwalk") || (has("steps") && !has("apiVersion"));
    if first.trim_start_matches(['-', ' ', '\t']).starts_with('{') {
        return match parse(text) {
            // A walk's own `result.json` has `steps` too, and reports may lie among scenarios.
            Ok(root)
                if ["format", "scenario", "status"]
                    .iter()
                    .all(|key| root.get(key).is_some()) =>
            {
                false
            }
            Ok(root) => judge(&|key| root.get(key).is_some()),
            // With no structure to go by, a key at any depth counts.
            Err(_) => judge(&|key| {
                text.split(['{', ',', '\n'])
                    .any(|part| opens_with_key(part.trim_start(), key))
            }),
        };
    }
    let indent = &first[..first.len() - first.trim_start().len()];
    judge(&|key| {
        lines
            .iter()
            .any(|line| opens_with_key(line.strip_prefix(indent).unwrap_or(line), key))
    })
}

fn opens_with_key(line: &str, key: &str) -> bool {
    let rest = line
        .trim_start_matches(['"', '\'', '\u{feff}'])
        .strip_prefix(key);
    rest.is_some_and(|rest| rest.trim_start_matches(['"', '\'', ' ']).starts_with(':'))
}
