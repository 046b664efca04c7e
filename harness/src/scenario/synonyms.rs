//! The words that other tools use for a scenario's keys.

/// Each key, and what people write for it. Of several keys for one word, the first that fits is offered.
#[rustfmt::skip]
const SYNONYMS: &[(&str, &[&str])] = &[
    ("delete", &["uninstall", "undeploy", "destroy", "purge", "teardown", "cleanup"]),
    ("install", &["deploy", "reinstall", "reapply"]),
    ("upgrade", &["update"]),
    ("rollback", &["revert", "undo", "downgrade"]),
    ("apply", &["create", "patch", "kubectl"]),
    ("remove", &["unapply"]),
    ("run", &["script", "shell", "sh", "bash", "exec", "cmd", "command", "commands", "sleep"]),
    ("command", &["run", "script", "shell", "sh", "bash", "exec", "cmd"]),
    ("expect", &["assert", "asserts", "assertions", "check", "checks", "verify", "wait", "waitfor", "then"]),
    ("if", &["when", "condition", "only", "onlyif", "skip", "unless"]),
    ("needs", &["dependson", "depends", "after", "requires"]),
    ("allowFailure", &["continueonerror", "ignoreerrors", "ignorefailure"]),
    ("retry", &["retries", "attempts"]),
    ("exit", &["exitcode", "fails", "shouldfail", "expectfailure"]),
    ("within", &["timeout", "wait", "eventually"]),
    ("holds", &["for", "duration", "consistently"]),
    ("throughout", &["during", "always"]),
    ("object", &["resource"]),
    ("objects", &["resources", "kind"]),
    ("absent", &["exists", "missing", "deleted", "gone"]),
    ("selector", &["label", "labels", "labelselector", "matchlabels"]),
    ("namespace", &["ns"]),
    ("lacks", &["notcontains", "excludes"]),
    ("matches", &["regex", "regexp", "pattern"]),
    ("removed", &["deleted"]),
    ("created", &["added"]),
    ("changed", &["updated", "modified"]),
    ("note", &["description", "comment"]),
    ("about", &["description"]),
    ("name", &["title"]),
    ("title", &["name"]),
    ("vars", &["env", "variables", "params"]),
    ("packages", &["charts", "releases"]),
    ("setup", &["before", "prerequisites"]),
    ("finally", &["teardown", "cleanup", "after"]),
    ("release", &["releasename", "name"]),
    ("repo", &["repository", "repourl", "url"]),
    ("package", &["chart", "release"]),
];

pub(super) fn key_meant_by(word: &str, is_known: impl Fn(&str) -> bool) -> Option<&'static str> {
    let word = word.to_lowercase().replace(['-', '_'], "");
    let fitting = SYNONYMS.iter().filter(|(_, words)| words.contains(&&*word));
    fitting.map(|(key, _)| *key).find(|key| is_known(key))
}
