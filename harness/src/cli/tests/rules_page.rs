//! docs/reference/rules.md, from the rules' definitions.

use super::page::{assert_current, table};
use crate::finding::{FAILED_DELETE_ADVICE, Rule, rule_ids, rules_worst_first};

const INTRODUCTION: &str = "\
# Rules

These rules judge every audit and every scenario. [Findings](findings.md) explains severities, and how to accept a
finding. `kindwalk explain data-deleted` prints a rule in the terminal.

“Upgrade” includes applying the same version again. It includes a rollback too, but taking back what the upgrade added
is no fault unless users' objects are hurt.
";

/// What a reader might expect of a rule, and does not get.
const LIMITS: &[(&str, &str)] = &[
    (
        "crd-breaking-change",
        "It does not report a first default for a field. Nor does it report a CEL rule that names a new field, unless \
         the rule names only new fields and refuses an object without them. Any changed pattern or CEL rule counts as tighter.",
    ),
    (
        "dangling-reference",
        "It skips optional references, unused volumes, and workloads with no replicas. It reports these only if they \
         worked before: what the package's roles let it create or label at run time, a Service or Secret beside custom \
         resources, an image pull or Ingress Secret, one of a binding's several subjects, and anything in another namespace. \
         A numbered `targetPort` need not be declared. It counts only if no argument or setting of the pods has that \
         number, and they declare a port that nothing sends to.",
    ),
    (
        "data-stranded",
        "It compares paths in the manifests, and so does not see one that an image or a script chooses, nor an init container that moves the files.",
    ),
    (
        "deprecated-api",
        "It skips an API that no version is set to remove, or that this Kubernetes does not yet call deprecated.",
    ),
    (
        "helm-wait-gives-up",
        "It does not see Helm 3, or a `helm` command in your own script. Helm looks at the pods only when their \
         StatefulSet changes, so a crash may also show only as `pod-restarted`. \
         [kindwalk finishes Helm's work](findings.md#when-helm-4-gives-up-early), and goes on.",
    ),
    (
        "hook-blocks-retry",
        "It judges Jobs and pods, and skips one whose name may hold the revision, a time or something random.",
    ),
    (
        "kept-on-purpose",
        "It leaves out what nearly every package would raise, unless the scenario has a `finding` check on this rule.",
    ),
    (
        "pod-security-regressed",
        "It skips tests, and pods that a controller creates. It uses the standards of the cluster's version of Kubernetes.",
    ),
    (
        "pods-not-restarted",
        "It skips a mounted folder, which the kubelet updates, since it cannot know whether the program reads it again. \
         It also skips a workload whose annotation turns on a reloader, such as `reloader.stakater.com/auto`.",
    ),
    (
        "rbac-forbidden",
        "It skips fewer than three refusals, three within 2 s, and those of a pod that has gone. It cannot see what the \
         pods would ask only later.",
    ),
    (
        "reinstall-meets-old-data",
        "It cannot know whether the program stores the value with its data. It goes by the names of the Secret and its \
         key, so it also warns of a password that is only read at start.",
    ),
    (
        "second-release-collides",
        "It leaves out what nearly every operator would raise, unless the scenario has a `finding` check on this rule.",
    ),
    (
        "secret-regenerated",
        "It does not see values that a hook or a controller makes, or packages that are not charts.",
    ),
    (
        "rollout-shares-volume",
        "It skips pods that are held to one node. With storage that is on the node itself, the new pod lands there too, \
         and both pods use the files for a moment.",
    ),
    (
        "upgrade-downtime",
        "It does not see pods that are ready but do not answer, or that a NetworkPolicy cuts off. On `local` a gap has no length.",
    ),
    (
        "upgrade-restarts-workloads",
        "It sees only workloads that the object owns. In a scenario, the step may end before the operator acts, unless the `apply` has `wait`.",
    ),
    (
        "finalizer-without-controller",
        "It goes by rights, and so is silent while any other installed pod may update the object.",
    ),
    (
        "child-not-restored",
        "It does not report a child that comes back once its owner is touched, though users may wait long for that.",
    ),
    (
        "user-object-damaged",
        "It sees only objects that the walk applied, and its dry run needs an `apply` step. On `local` no webhook refuses anything.",
    ),
];

#[test]
fn the_page_of_rules_is_current() {
    let rules = Vec::from_iter(rules_worst_first());
    let rows = rules.iter().map(|rule| {
        let link = format!("[`{0}`](#{0})", rule.id);
        [link, rule.severity.to_string(), first_sentence(rule).into()]
    });
    let table = table(["Rule", "Severity", "Raised when"], rows);
    let sections = String::from_iter(rules.iter().map(|rule| section(rule)));
    let page = format!("{INTRODUCTION}\n{table}{sections}");
    assert_current("rules.md", "harness/src/finding/rules/", &page);
}

#[test]
fn each_limit_is_that_of_a_rule() {
    for (id, _) in LIMITS {
        assert!(rule_ids().any(|it| it == *id), "{id}");
    }
}

fn first_sentence(rule: &Rule) -> &str {
    rule.summary.split(". ").next().unwrap()
}

fn section(rule: &Rule) -> String {
    let mut paragraphs = vec![
        format!("## {}", rule.id),
        format!("Severity: {}. {}.", rule.severity, rule.summary),
        format!("**Example.** {}", rule.example),
        format!("**What to do.** {}", rule.advice),
    ];
    let cases = rule.cases.iter();
    let mut cases = Vec::from_iter(
        cases.map(|it| format!("- For {} ({}): {}", it.name, it.severity, it.advice)),
    );
    let on_routes = rule.on_routes.iter();
    cases.extend(on_routes.map(|it| format!("- U{}: {}", &it.occasion()[1..], it.advice)));
    if rule.covers_failed_deletes {
        cases.push(format!("- After a failed delete: {FAILED_DELETE_ADVICE}"));
    }
    if !cases.is_empty() {
        paragraphs.push(format!("**Special cases.**\n\n{}", cases.join("\n")));
    }
    let limits = LIMITS.iter().filter(|(id, _)| *id == rule.id);
    paragraphs.extend(limits.map(|(_, text)| format!("**Limits.** {text}")));
    let resolved = rule.resolved_when();
    paragraphs.extend(resolved.map(|when| format!("**Resolved** for an object when {when}.")));
    format!("\n{}\n", paragraphs.join("\n\n"))
}
