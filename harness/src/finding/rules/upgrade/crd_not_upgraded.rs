use serde_json::Value;

use crate::finding::draft::{Draft, Fault, ids};
use crate::finding::rule::{Case, Outcome, Prevention, Resolution, Rule, by_count};
use crate::finding::rules::versions::crd_changes::breaking_changes;
use crate::finding::{Facts, WRITE_VERBS};
use crate::kube::HookPhase::{PostUpgrade, PreUpgrade};
use crate::kube::rbac::granted_by;
use crate::kube::{CrdState, Id, PackageCrd, differences, items};
use crate::manifest::Declared;
use crate::record::{Operation, Severity};
use crate::wording::{counted, listed};

pub static RULE: Rule = Rule {
    id: "crd-not-upgraded",
    severity: Severity::Error,
    summary: "After an upgrade, a CRD of the package is missing or is not as the package defines it",
    example: "Version 2 adds a field to a CRD in the chart's crds/ folder. `helm upgrade` succeeds, but the cluster \
              keeps the old schema, and drops the new field from every object.",
    advice: "Helm never touches a chart's crds/ folder on an upgrade. Apply the CRDs first \
             (`kubectl apply --server-side --force-conflicts`) and say so in the upgrade guide, or ship a pre-upgrade hook that \
             applies them all.",
    cases: &[STORED_VERSION, BREAKING, HOOK, DOCUMENTATION],
    preventable_by: Prevention {
        phases: &[PreUpgrade, PostUpgrade],
        verbs: WRITE_VERBS,
    },
    follows_from: &["data-deleted"],
    judge,
    resolution: CRDS_MATCH,
    ..Rule::DEFAULTS
};

const STORED_VERSION: Case = Case {
    name: "a new definition that lacks a stored version",
    severity: Severity::Error,
    advice: "The API server refuses these CRDs while `status.storedVersions` has a version that they lack. Have the upgrade \
             guide migrate first: save the objects, since fields that the remaining version lacks are lost; set `storage: true` \
             on that version; rewrite every object; and take the old version out of `status.storedVersions`. Only then can \
             the CRDs be applied. Do not delete the CRDs: that deletes every object.",
};

const BREAKING: Case = Case {
    name: "a new definition that breaks stored objects",
    severity: Severity::Error,
    advice: "Applying these CRDs can remove data from users' objects, as `crd-breaking-change` shows. Mend that first, or have \
             the upgrade guide save and migrate the objects. Then apply the CRDs (`kubectl apply --server-side --force-conflicts`).",
};

const HOOK: Case = Case {
    name: "a package whose upgrade hook may write CRDs",
    severity: Severity::Error,
    advice: "The package has an upgrade hook that may write CRDs. Make it apply every one, best from the same files that \
             the chart ships, and check that its role covers them all.",
};

const DOCUMENTATION: Case = Case {
    name: "definitions that differ only in descriptions or printed columns",
    severity: Severity::Note,
    advice: "Only `kubectl explain` and `kubectl get` show the difference. A later change to these CRDs will not arrive either.",
};

pub const CRDS_MATCH: Resolution = Resolution::Step {
    when: "the CRD is as that version defines it, or as a later upgrade does",
    recheck,
};

fn judge(facts: &Facts) -> Outcome {
    let declared = facts.completed(Operation::Upgrade)?;
    let opening = format!("After the upgrade to {},", declared.label());
    let (harmless, harmful): (Vec<_>, Vec<_>) = declared
        .crds
        .iter()
        .partition(|crd| differs_only_in_documentation(facts, crd));
    let total = Some(declared.crds.len());
    let case = case_of(facts, declared, &harmful);
    Some(vec![
        outdated(facts, harmful, total, &opening).in_case(case),
        outdated(
            facts,
            harmless,
            total,
            "In descriptions and printed columns alone,",
        )
        .in_case(&DOCUMENTATION),
    ])
}

fn differs_only_in_documentation(facts: &Facts, crd: &PackageCrd) -> bool {
    facts.after.object(&crd.id).is_some_and(|live| {
        let mut found = differences(live.spec(), crd.spec()).into_iter();
        found.all(|it| it.is_documentation() || it.path().ends_with("caBundle"))
    })
}

/// Says what would come of applying the CRDs.
fn case_of(facts: &Facts, declared: &Declared, crds: &[&PackageCrd]) -> Option<&'static Case> {
    let mut live = crds.iter().filter_map(|crd| {
        let live = facts.after.object(&crd.id)?;
        Some((
            live.spec(),
            crd.spec(),
            items(&live.status()["storedVersions"]),
        ))
    });
    let lacks =
        |new: &Value, name: &Value| items(&new["versions"]).iter().all(|it| it["name"] != *name);
    if live
        .clone()
        .any(|(_, new, stored)| stored.iter().any(|name| lacks(new, name)))
    {
        return Some(&STORED_VERSION);
    }
    let breaks = |(old, new, stored)| {
        let mut changes = breaking_changes(old, new, stored).into_iter();
        changes.any(|(severity, _)| severity == Severity::Error)
    };
    let mut hooks = facts.hooks.iter().filter(|run| run.runs_pods());
    let may_write_crds = granted_by(&declared.manifests, &facts.after.snapshot)
        .iter()
        .any(|it| {
            it.resource == "customresourcedefinitions"
                && (it.verb == "*" || WRITE_VERBS.contains(&&*it.verb))
        });
    match live.any(breaks) {
        true => Some(&BREAKING),
        false => (may_write_crds && hooks.next().is_some()).then_some(&HOOK),
    }
}

fn recheck(facts: &Facts, open: &Draft) -> Draft {
    let later = facts.completed(Operation::Upgrade);
    let later = later.iter().flat_map(|package| &package.crds);
    let matches = |crd: &&PackageCrd| crd.state_in(&facts.after.snapshot) == CrdState::Matches;
    let matching = open.wanted_crds.iter().chain(later).filter(matches);
    let resolved: Vec<&Id> = matching.map(|crd| &crd.id).collect();
    let missed = open.wanted_crds.iter();
    let missed = missed.filter(|crd| !resolved.contains(&&crd.id));
    outdated(facts, missed, None, "Of those that were missed,")
}

/// A finding on those of the `wanted` CRDs that are missing or old, out of `total`.
pub fn outdated<'a>(
    facts: &Facts,
    wanted: impl IntoIterator<Item = &'a PackageCrd>,
    total: Option<usize>,
    opening: &str,
) -> Draft {
    let (now, opening) = (&facts.after.snapshot, opening.to_owned());
    let mut crds = Vec::from_iter(wanted.into_iter().cloned());
    crds.retain(|crd| crd.state_in(now) != CrdState::Matches);
    let missing = Vec::from_iter(
        crds.iter()
            .map(|crd| crd.id.clone())
            .filter(|id| now.get(id).is_none()),
    );
    let faults = crds
        .iter()
        .filter_map(|crd| Some((crd.id.clone(), crd.describe_mismatch(now)?)));
    let wording = move |faults: &[Fault]| {
        let (missing, old): (Vec<&Id>, Vec<&Id>) = ids(faults).partition(|id| missing.contains(id));
        let phrase = |ids: Vec<&Id>, one, many| {
            let amount = match total {
                Some(1) => "the CRD".into(),
                Some(total) if total == ids.len() => format!("all {total} CRDs"),
                Some(total) => format!("{} of {}", ids.len(), counted(total, "CRD")),
                None => counted(ids.len(), "CRD"),
            };
            let (fault, names) = (
                by_count(ids.len(), one, many),
                listed(ids.iter().map(|id| id.name()), 3),
            );
            (!ids.is_empty()).then(|| format!("{amount} {fault} ({names})"))
        };
        let phrases = [
            phrase(missing, "is missing", "are missing"),
            phrase(
                old,
                "still has its old definition",
                "still have their old definitions",
            ),
        ];
        format!(
            "{opening} {}.",
            Vec::from_iter(phrases.into_iter().flatten()).join(", and ")
        )
    };
    let draft = Draft::worded(faults.collect(), wording);
    Draft {
        wanted_crds: crds,
        ..draft
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::finding::fixture::{Package, Walk};

    const V1: &str = "crd/gears.example.org: {spec: {size: 1}}";
    const V2: &str = "
        crd/gears.example.org: {spec: {size: 1, colour: red}}
        crd/springs.example.org: {spec: {size: 1}}";

    /// Version 1 is installed.
    fn installed() -> Walk {
        let mut walk = Walk::new();
        walk.install(&Package::new(V1)).end();
        walk
    }

    #[test]
    fn missing_and_old_crds_make_one_finding() {
        let review = installed().upgrade(&Package::new(V2).key("v2")).end();
        let finding = review.assert_finding(
            &RULE,
            &["crd/gears.example.org", "crd/springs.example.org"],
            "After the upgrade to \"v2\", 1 of 2 CRDs is missing (springs.example.org), and 1 of 2 CRDs \
             still has its old definition (gears.example.org).",
        );
        assert_eq!(finding.severity, Severity::Error);
        assert_eq!(
            finding.evidence,
            [
                "gears.example.org differs in 1 field; spec.colour is absent in the cluster and \"red\" in the package",
                "springs.example.org is missing"
            ]
        );
    }

    #[test]
    fn an_upgrade_that_applies_its_crds_raises_nothing() {
        let (mut walk, v2) = (installed(), Package::new(V2));
        walk.upgrade(&v2)
            .write("kindwalk", V2)
            .end()
            .assert_near_miss(&RULE);
    }

    #[test]
    fn each_crd_is_resolved_once_it_matches() {
        let mut walk = installed();
        walk.upgrade(&Package::new(V2)).end();
        let gears = "crd/gears.example.org: {spec: {size: 1, colour: red}}";
        walk.user().write("kubectl", gears).end().assert_remains(
            &["crd/springs.example.org"],
            "Of those that were missed, 1 CRD is missing (springs.example.org). Later steps resolved 1 other subject.",
        );
        walk.user().write("kubectl", V2).end().assert_resolves(&[1]);
    }

    #[test]
    fn the_crds_of_a_later_upgrade_resolve_it_too() {
        let v3 = V2.replace("size: 1", "size: 3");
        let mut walk = installed();
        walk.upgrade(&Package::new(V2)).end();
        walk.user().write("kubectl", &v3).end().assert_resolves(&[]);
        let review = walk.upgrade(&Package::new(&v3).key("v3")).end();
        review.assert_resolves(&[1]).assert_raises(&[]);
    }

    /// The severity and the advice, when the cluster stores `v1` with the first schema.
    fn advice(old: &str, version: &str, new: &str, more: &str) -> (Severity, String) {
        let crd = |name: &str, schema: &str| {
            format!(
                "crd/gears.example.org: {{status: {{storedVersions: [v1]}}, spec: {{versions:
                   [{{name: {name}, served: true, storage: true, schema: {{openAPIV3Schema: {schema}}}}}]}}}}\n"
            )
        };
        let mut walk = Walk::new();
        walk.install(&Package::new(&crd("v1", old))).end();
        let new = Package::new(&(crd(version, new) + more)).hook(PreUpgrade, "job/default/crds");
        let review = walk.upgrade(&new).run_hook("job/default/crds", "{}").end();
        let finding = review.only(&RULE);
        (finding.severity, finding.advice.clone())
    }

    #[test]
    fn the_advice_takes_into_account_what_applying_them_would_do() {
        let (one, two) = (
            "{properties: {a: {}}}",
            "{properties: {a: {}, description: {}}}",
        );
        let rights = "clusterrole/crds: {rules: [{apiGroups: ['*'], resources: [customresourcedefinitions], verbs: [patch]}]}\n\
                      clusterrolebinding/crds: {roleRef: {name: crds}}";
        let of = |case: &Case| (case.severity, case.advice.to_owned());
        assert_eq!(
            advice(one, "v1", two, ""),
            (Severity::Error, RULE.advice.into())
        );
        assert_eq!(advice(one, "v2", one, ""), of(&STORED_VERSION));
        assert_eq!(advice(two, "v1", one, ""), of(&BREAKING));
        assert_eq!(advice(one, "v1", two, rights), of(&HOOK));
        assert_eq!(
            advice("{description: a}", "v1", "{description: b}", ""),
            of(&DOCUMENTATION)
        );
    }
}
