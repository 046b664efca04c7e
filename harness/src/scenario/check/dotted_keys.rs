//! A path written as one key of `has`, such as `status.phase`, where no key can have a dot.

use crate::scenario::define::*;

/// Fields of built-in kinds whose own keys are all Kubernetes'.
#[rustfmt::skip]
const STRUCTS: [&str; 11] = [
    "conditions", "containers", "initContainers", "jobTemplate", "metadata", "resources", "securityContext", "spec",
    "status", "strategy", "template",
];
/// Maps whose keys may have dots, so that all of a path below one is one key.
#[rustfmt::skip]
const MAPS: [&str; 9] = [
    "annotations", "binaryData", "capacity", "data", "labels", "limits", "matchLabels", "nodeSelector", "requests",
];

/// Of a custom resource, only the top and the metadata are known.
pub fn refuse_paths(has: &Node, is_built_in: bool) -> Result<()> {
    for (key, value) in has.entries().unwrap_or_default() {
        let name = key.text()?;
        let first = name.split(['.', '[']).next().unwrap_or_default();
        if first != name && (is_built_in || matches!(first, "metadata" | "spec" | "status")) {
            let nested = nested(name);
            return Err(key.error(format!(
                "in `has`, `{name}` is read as one key, which names no field; write `{nested}`"
            )));
        }
        if name == "metadata" || is_built_in && STRUCTS.contains(&name) {
            let mut items = value.as_list().iter();
            items.try_for_each(|item| refuse_paths(item, true))?;
        }
    }
    Ok(())
}

fn nested(path: &str) -> String {
    let Some((first, rest)) = path.split_once('.') else {
        return format!("{path}: …");
    };
    match first.split_once('[') {
        Some((list, _)) => format!("{list}: [{{{}}}]", nested(rest)),
        None if MAPS.contains(&first) => format!("{first}: {{{rest}: …}}"),
        None => format!("{first}: {{{}}}", nested(rest)),
    }
}
