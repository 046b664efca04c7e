use std::cmp::Reverse;

use indexmap::IndexMap;

use crate::finding::Facts;
use crate::finding::draft::{Draft, Fault};
use crate::finding::facts::stored_data::contents;
use crate::finding::rule::{Case, Outcome, Rule};
use crate::finding::rules::versions::crd_changes::breaking_changes;
use crate::kube::{Id, items};
use crate::record::Severity;
use crate::wording::{listed, shown_of};

const MAX_CHANGES_IN_MESSAGE: usize = 2;

pub static RULE: Rule = Rule {
    id: "crd-breaking-change",
    severity: Severity::Error,
    summary: "A CRD's new definition can break stored objects: a field is removed, retyped or newly required, an enum value \
              is removed, the scope changes, or a stored version is dropped",
    example: "Version 2 renames `spec.size` to `spec.count` within the same API version. The API server prunes `size` from every object that users have.",
    advice: "Within an API version, only add: keep the old field, type or value beside the new one, and give a new required \
             field a default. Anything else needs a new API version with a conversion, and the old one stays until the upgrade guide has migrated its objects.",
    cases: &[STRICTER, HARMLESS],
    follows_from: &["step-refused"],
    judge,
    ..Rule::DEFAULTS
};

const STRICTER: Case = Case {
    name: "a version that is no longer served, a tighter limit or pattern, or a changed default",
    severity: Severity::Warning,
    advice: "Manifests that worked may be refused or mean something else. Keep the old definition, or say in the upgrade guide what users must change first.",
};

const HARMLESS: Case = Case {
    name: "a change to the status, a first minimum of 0, or a limit that the storage version had already",
    severity: Severity::Note,
    advice: "No object that works today is likely to be refused. Mention it in the upgrade guide.",
};

/// It compares the two packages, so it does not matter whether the upgrade applied the definitions.
fn judge(facts: &Facts) -> Outcome {
    let (old, new) = facts.versions()?;
    let (mut changes, mut affected) = (Vec::new(), Vec::new());
    for was in &old.crds {
        let Some(is) = new.crds.iter().find(|it| it.id == was.id) else {
            continue;
        };
        let live = facts.before.object(&was.id);
        let stored = live.map_or(&[][..], |live| items(&live.status()["storedVersions"]));
        let found = breaking_changes(was.spec(), is.spec(), stored);
        affected.extend(
            live.filter(|_| !found.is_empty())
                .into_iter()
                .flat_map(|live| contents(live, facts)),
        );
        changes.extend(
            found
                .into_iter()
                .map(|(severity, what)| (severity, (was.id.clone(), format!("{} {what}", was.id)))),
        );
    }
    // Beside a change that hurts, a harmless one is not worth a word.
    if changes
        .iter()
        .any(|(severity, _)| *severity > Severity::Note)
    {
        changes.retain(|(severity, _)| *severity > Severity::Note);
    }
    let counts = by_change(changes.iter().map(|(_, fault)| fault));
    let reach = |fault: &Fault| counts.get(change_of(fault)).map_or(0, Vec::len);
    let mut changes = changes.clone();
    changes.sort_by_key(|(severity, fault)| Reverse((*severity, reach(fault))));
    let case = [&STRICTER, &HARMLESS].into_iter().find(|case| {
        changes
            .first()
            .is_some_and(|(worst, _)| *worst == case.severity)
    });
    let version = new.as_new_version();
    let faults = changes.into_iter().map(|(_, fault)| fault).collect();
    let whole = Draft::worded(faults, move |faults| message(&version, faults));
    Some(vec![whole.in_case(case).affecting(affected)])
}

/// The clause without its CRD.
fn change_of((id, clause): &Fault) -> &str {
    clause.trim_start_matches(id.as_str()).trim_start()
}

fn by_change<'a>(faults: impl IntoIterator<Item = &'a Fault>) -> IndexMap<&'a str, Vec<&'a Id>> {
    let mut groups = IndexMap::<_, Vec<_>>::new();
    for fault in faults {
        groups.entry(change_of(fault)).or_default().push(&fault.0);
    }
    groups
}

/// A change that several CRDs share is said once.
fn message(version: &str, faults: &[Fault]) -> String {
    let groups = by_change(faults);
    let shown = shown_of(groups.len(), MAX_CHANGES_IN_MESSAGE);
    let clauses = groups
        .iter()
        .take(shown)
        .map(|(change, crds)| match crds[..] {
            [only] => format!("{only} {change}"),
            _ => {
                let names = listed(crds.iter().map(|id| id.name()), 2);
                format!("each of {} CRDs ({names}) {change}", crds.len())
            }
        });
    let clauses = Vec::from_iter(clauses).join("; ");
    match groups.len() - shown {
        0 => format!("In {version}, {clauses}."),
        more => format!("In {version}, {clauses}; and {more} more."),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::finding::fixture::{Package, Walk};
    use crate::record::Operation;

    fn crd(spec: &str) -> String {
        format!("crd/gears.example.org: {{spec: {spec}}}")
    }

    fn with_root(properties: &str) -> String {
        format!(
            "{{versions: [{{name: v1, served: true, storage: true, schema: {{openAPIV3Schema: {{properties: {properties}}}}}}}]}}"
        )
    }

    /// What is said of the change, if anything. The upgrade does not apply the CRD.
    fn change(old: &str, new: &str) -> Option<(Severity, String)> {
        let mut walk = Walk::new();
        walk.install(&Package::new(&crd(old))).end();
        let review = walk.upgrade(&Package::new(&crd(new)).key("v2")).end();
        let finding = review
            .raised()
            .into_iter()
            .find(|it| it.rule.as_str() == RULE.id)?;
        Some((
            finding.severity,
            finding
                .message
                .replace("In the new version, crd/gears.example.org ", ""),
        ))
    }

    fn spec_change(old: &str, new: &str) -> Option<(Severity, String)> {
        let [old, new] = [old, new].map(|spec| with_root(&format!("{{spec: {spec}}}")));
        change(&old, &new)
    }

    #[test]
    fn each_change_to_a_schema_has_its_severity() {
        use Severity::{Error, Warning};
        for (old, new, severity, words) in [
            (
                "{properties: {size: {}}}",
                "{properties: {count: {}}}",
                Error,
                "drops the field spec.size",
            ),
            (
                "{items: {properties: {a: {}}}}",
                "{items: {}}",
                Error,
                "drops the field spec[].a",
            ),
            (
                "{additionalProperties: {type: string}}",
                "{additionalProperties: {type: integer}}",
                Error,
                "changes the type of spec.* from string to integer",
            ),
            (
                "{type: number}",
                "{type: integer}",
                Error,
                "changes the type of spec from number to integer",
            ),
            (
                "{}",
                "{required: [size]}",
                Error,
                "newly requires spec.size",
            ),
            (
                "{enum: [a, b]}",
                "{enum: [a, c]}",
                Error,
                "no longer allows \"b\" for spec",
            ),
            (
                "{maximum: 9}",
                "{maximum: 5}",
                Warning,
                "changes the maximum of spec from 9 to 5",
            ),
            (
                "{}",
                "{minLength: 1}",
                Warning,
                "changes the minLength of spec from none to 1",
            ),
            (
                "{}",
                "{pattern: a+}",
                Warning,
                "changes the pattern of spec from none to \"a+\"",
            ),
            (
                "{default: 1}",
                "{default: 3}",
                Warning,
                "changes the default of spec from 1 to 3",
            ),
            (
                "{}",
                "{x-kubernetes-validations: [{rule: self > 1}]}",
                Warning,
                "adds the rule \"self > 1\" to spec",
            ),
            (
                "{}",
                "{properties: {a: {}, b: {}}, x-kubernetes-validations: [{rule: 'has(self.a) || has(self.b)'}]}",
                Warning,
                "adds the rule \"has(self.a) || has(self.b)\" to spec",
            ),
            (
                "{x-kubernetes-preserve-unknown-fields: true}",
                "{}",
                Warning,
                "starts to prune unknown fields of spec",
            ),
        ] {
            assert_eq!(
                spec_change(old, new),
                Some((severity, format!("{words} in v1.")))
            );
        }
        let status = change(
            &with_root("{status: {properties: {a: {}}}}"),
            &with_root("{status: {}}"),
        );
        assert_eq!(
            status,
            Some((Severity::Note, "drops the field status.a in v1.".into()))
        );
    }

    #[test]
    fn what_only_gains_or_loosens_raises_nothing() {
        for (old, new) in [
            (
                "{properties: {size: {}}}",
                "{properties: {size: {description: new}, count: {minimum: 1, required: [a]}}}",
            ),
            (
                "{}",
                "{properties: {size: {}}, x-kubernetes-validations: [{rule: '!has(self.size) || has(self.unit)'}]}",
            ),
            ("{}", "{required: [size], properties: {size: {default: 1}}}"),
            (
                "{type: integer, enum: [1], maximum: 5}",
                "{type: number, enum: [1, 2], maximum: 9}",
            ),
            (
                "{type: string, pattern: a, enum: [a]}",
                "{x-kubernetes-int-or-string: true, minLength: 0}",
            ),
            (
                "{properties: {size: {}}}",
                "{x-kubernetes-preserve-unknown-fields: true}",
            ),
        ] {
            assert_eq!(spec_change(old, new), None, "{new}");
        }
    }

    #[test]
    fn versions_and_the_scope() {
        let both = "{scope: Cluster, versions: [{name: v1, served: true}, {name: v2, served: true, storage: true}]}";
        for (from, to, severity, words) in [
            (
                "Cluster",
                "Namespaced",
                Severity::Error,
                "changes its scope from Cluster to Namespaced.",
            ),
            ("v2", "v3", Severity::Error, "drops the stored version v2."),
            (
                "v1, served: true",
                "v1, served: false",
                Severity::Warning,
                "no longer serves v1.",
            ),
        ] {
            assert_eq!(
                change(both, &both.replace(from, to)),
                Some((severity, words.into()))
            );
        }
    }

    #[test]
    fn a_change_that_versions_share_is_said_once() {
        let [old, new] = ["{size: {}}", "{}"].map(|fields| {
            let rest =
                format!("served: true, schema: {{openAPIV3Schema: {{properties: {fields}}}}}");
            format!("{{versions: [{{name: v1, {rest}}}, {{name: v2, {rest}}}]}}")
        });
        let words = "drops the field size in v1 and v2.";
        assert_eq!(change(&old, &new), Some((Severity::Error, words.into())));
    }

    #[test]
    fn a_rollback_may_take_a_field_back() {
        let [old, new] = ["{}", "{properties: {a: {}}}"]
            .map(|it| Package::new(&crd(&with_root(&format!("{{spec: {it}}}")))));
        let mut walk = Walk::new();
        walk.install(&new).end();
        walk.step(Operation::Rollback, &old.key("v1"))
            .end()
            .assert_raises(&[]);
    }

    #[test]
    fn a_limit_that_the_storage_version_had_already_is_a_note() {
        let versions = |older: &str| {
            let version = |name, storage, size: &str| {
                format!(
                    "{{name: {name}, served: true, storage: {storage}, schema: {{openAPIV3Schema: {{properties: {{size: {size}}}}}}}}}"
                )
            };
            format!(
                "{{versions: [{}, {}]}}",
                version("v1", true, "{maximum: 9}"),
                version("v1beta1", false, older)
            )
        };
        let severity = |new| change(&versions("{}"), &versions(new)).unwrap().0;
        assert_eq!(severity("{maximum: 9}"), Severity::Note);
        assert_eq!(severity("{maximum: 5}"), Severity::Warning);
    }

    #[test]
    fn a_change_that_several_crds_share_is_said_once() {
        let faults = ["a", "b", "c"].map(|name| {
            (
                Id::new("crd", None, name),
                format!("crd/{name} no longer serves v1"),
            )
        });
        assert_eq!(
            message("version 2.0.0", &faults),
            "In version 2.0.0, each of 3 CRDs (a, b and c) no longer serves v1."
        );
    }

    #[test]
    fn an_upgrade_that_fails_for_another_reason_does_not_hide_it() {
        let [old, new] = ["{a: {}}", "{}"].map(|fields| Package::new(&crd(&with_root(fields))));
        let mut walk = Walk::new();
        walk.install(&old).end();
        let review = walk.upgrade(&new.key("v2")).printing("Error: no").end();
        review
            .assert_raises(&["step-refused", RULE.id])
            .assert_explains(&[]);
    }
}
