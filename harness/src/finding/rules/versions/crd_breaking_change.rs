use std::cmp::Reverse;

use indexmap::IndexMap;

use super::crd_changes::{CrdChange, SchemaChange, breaking_changes};
use crate::finding::rules::prelude::*;
use crate::kube::items;
use crate::wording::shown_of;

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
    judge: Judge::Versions(judge),
    ..Rule::DEFAULTS
};

const STRICTER: Case = Case::warning(
    "a version that is no longer served, a tighter limit or pattern, or a changed default",
    "Manifests that worked may be refused or mean something else. Keep the old definition, or say in the upgrade guide what users must change first.",
);

const HARMLESS: Case = Case::note(
    "a change to the status, a first minimum of 0, or a limit that the storage version had already",
    "No object that works today is likely to be refused. Mention it in the upgrade guide.",
);

/// It compares the two packages, so it does not matter whether the upgrade applied the definitions.
fn judge(old: &Version, new: &Version) -> Outcome {
    let (mut found, mut affected) = (Vec::new(), Vec::new());
    for was in &old.declared.crds {
        let Some(is) = new.declared.crds.iter().find(|it| it.id == was.id) else {
            continue;
        };
        let live = old.cluster.get(&was.id);
        let stored = live.map_or(&[][..], |live| items(&live.status()["storedVersions"]));
        let changes = breaking_changes(was.spec(), is.spec(), stored);
        if let Some(live) = live.filter(|_| !changes.is_empty()) {
            let objects = old.cluster.all(&live.defined_kind());
            affected.extend(objects.map(|it| it.id.clone()));
        }
        for (severity, change) in changes {
            found.push((severity, (was.id.clone(), change)));
        }
    }
    let worst = found.iter().map(|(severity, _)| *severity).max();
    // Beside a change that hurts, a harmless one is not worth a word.
    found.retain(|(severity, _)| *severity > Severity::Note || worst == Some(Severity::Note));
    let crds = by_change(found.iter().map(|(_, it)| it));
    found.sort_by_key(|(severity, (_, it))| Reverse((*severity, crds.get(it).map(Vec::len))));
    let case = RULE.cases.iter().find(|it| Some(it.severity) == worst);
    let changes = found.into_iter().map(|(_, it)| it);
    let draft = Draft::within(new.declared.as_new_version(), changes);
    Some(vec![draft.in_case(case).affecting(affected)])
}

fn by_change<'a>(all: impl Iterator<Item = &'a (Id, CrdChange)>) -> IndexMap<CrdChange, Vec<Id>> {
    let mut crds = IndexMap::<_, Vec<_>>::new();
    for (crd, change) in all.cloned() {
        crds.entry(change).or_default().push(crd);
    }
    crds
}

/// A change that several CRDs share is said once.
impl Violation<String> for CrdChange {
    fn word(all: &[(Id, Self)], version: &String) -> Text {
        let groups = by_change(all.iter());
        let shown = shown_of(groups.len(), MAX_CHANGES_IN_MESSAGE);
        let clause = |(change, crds): (_, &Vec<Id>)| match &crds[..] {
            [only] => format!("{only} {}", describe(change)),
            _ => {
                let (count, names) = (crds.len(), listed(crds.iter().map(Id::name), 2));
                format!("each of {count} CRDs ({names}) {}", describe(change))
            }
        };
        let clauses = Vec::from_iter(groups.iter().take(shown).map(clause)).join("; ");
        let message = match groups.len() - shown {
            0 => format!("In {version}, {clauses}."),
            more => format!("In {version}, {clauses}; and {more} more."),
        };
        let each = all.iter().map(|(id, it)| format!("{id} {}", describe(it)));
        Text::new(message, each.filter(|_| shown < all.len()))
    }
}

/// Follows the CRD's name.
fn describe(change: &CrdChange) -> String {
    match change {
        CrdChange::Scope { old, new } => format!("changes its scope from {old} to {new}"),
        CrdChange::Dropped(version) => format!("drops the stored version {version}"),
        CrdChange::Unserved(version) => format!("no longer serves {version}"),
        CrdChange::Schema(path, change, versions) => {
            let change = describe_field(if path.is_empty() { "the object" } else { path }, change);
            format!("{change} in {}", listed(versions, 4))
        }
    }
}

fn describe_field(path: &str, change: &SchemaChange) -> String {
    use SchemaChange::*;
    match change {
        Dropped => format!("drops the field {path}"),
        Required => format!("newly requires {path}"),
        DropsKeys => format!("no longer keeps every key of {path}"),
        Prunes => format!("starts to prune unknown fields of {path}"),
        Disallows(values) => format!("no longer allows {} for {path}", listed(values, 4)),
        Keyword(key, values) => {
            let [old, new] = values.each_ref().map(|it| it.as_deref().unwrap_or("none"));
            format!("changes the {key} of {path} from {old} to {new}")
        }
        AddsRule(rule) => format!("adds the rule {rule} to {path}"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::finding::fixture::{Package, Walk};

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
        let finding = review.raised_by(RULE.id)?;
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
        let change = CrdChange::Unserved("v1".into());
        let all = ["a", "b", "c"].map(|name| (Id::new("crd", None, name), change.clone()));
        assert_eq!(
            CrdChange::word(&all, &"version 2.0.0".into()).message,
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
