use serde_json::Value;

use crate::finding::WRITE_VERBS;
use crate::finding::rules::prelude::*;
use crate::finding::rules::versions::crd_changes::breaking_changes;
use crate::kube::HookPhase::{PostUpgrade, PreUpgrade};
use crate::kube::rbac::granted_by;
use crate::kube::{CrdState, HookRun, PackageCrd, items};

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
    on_routes: &[RouteAdvice {
        via: Via::Flux,
        cases: &[None],
        advice: "The HelmRelease skips the chart's crds/ folder. Set `spec.upgrade.crds: CreateReplace`, or apply the CRDs first.",
    }],
    judge: Judge::Step(judge),
    resolution: CRDS_MATCH,
    ..Rule::DEFAULTS
};

const STORED_VERSION: Case = Case::error(
    "a new definition that lacks a stored version",
    "The API server refuses these CRDs while `status.storedVersions` has a version that they lack. Have the upgrade \
     guide migrate first: save the objects, since fields that the remaining version lacks are lost; set `storage: true` \
     on that version; rewrite every object; and take the old version out of `status.storedVersions`. Only then can \
     the CRDs be applied. Do not delete the CRDs: that deletes every object.",
);

const BREAKING: Case = Case::error(
    "a new definition that breaks stored objects",
    "Applying these CRDs can remove data from users' objects, as `crd-breaking-change` shows. Mend that first, or have \
     the upgrade guide save and migrate the objects. Then apply the CRDs (`kubectl apply --server-side --force-conflicts`).",
);

const HOOK: Case = Case::error(
    "a package whose upgrade hook may write CRDs",
    "The package has an upgrade hook that may write CRDs. Make it apply every one, best from the same files that \
     the chart ships, and check that its role covers them all.",
);

const DOCUMENTATION: Case = Case::note(
    "definitions that differ only in descriptions or printed columns",
    "Only `kubectl explain` and `kubectl get` show the difference. A later change to these CRDs will not arrive either.",
);

pub const CRDS_MATCH: Resolution = Resolution::Step {
    when: "the CRD is as that version defines it, or as a later upgrade does",
    recheck,
};

fn judge(facts: &Facts) -> Outcome {
    let declared = facts.completed(Operation::Upgrade)?;
    let (crds, total) = (declared.crds.iter(), declared.crds.len());
    let (harmless, harmful): (Vec<_>, Vec<_>) =
        crds.partition(|crd| differs_only_in_documentation(facts, crd));
    let case = case_of(facts, declared, &harmful);
    let [harmful, harmless] = [harmful, harmless].map(|crds| outdated(facts, crds));
    Some(vec![
        Draft::within(Occasion::Upgrade(declared.label(), total), harmful).in_case(case),
        Draft::within(Occasion::Documentation(total), harmless).in_case(&DOCUMENTATION),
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
        let stored = items(&live.status()["storedVersions"]);
        Some((live.spec(), crd.spec(), stored))
    });
    let lacks_stored = |(_, new, stored): (_, &Value, &[Value])| {
        let lacks = |name| items(&new["versions"]).iter().all(|it| &it["name"] != name);
        stored.iter().any(lacks)
    };
    let breaks = |(old, new, stored)| {
        let mut changes = breaking_changes(old, new, stored).into_iter();
        changes.any(|(severity, _)| severity == Severity::Error)
    };
    let granted = granted_by(&declared.manifests, &facts.after.snapshot);
    let may_write_crds = granted.iter().any(|it| {
        it.resource == "customresourcedefinitions"
            && (it.verb == "*" || WRITE_VERBS.contains(&&*it.verb))
    });
    if live.clone().any(lacks_stored) {
        Some(&STORED_VERSION)
    } else if live.any(breaks) {
        Some(&BREAKING)
    } else {
        (may_write_crds && facts.hooks.iter().any(HookRun::runs_pods)).then_some(&HOOK)
    }
}

fn recheck(facts: &Facts, open: &Draft) -> Draft {
    let later = facts.completed(Operation::Upgrade);
    let is_as_later = |id: &Id| {
        let mut crds = later.iter().flat_map(|package| &package.crds);
        crds.any(|it| it.id == *id && it.state_in(&facts.after.snapshot) == CrdState::Matches)
    };
    let missed = open.violations::<Outdated>().iter();
    let wanted = missed.filter(|(id, _)| !is_as_later(id));
    let found = outdated(facts, wanted.map(|(_, it)| &it.wanted.0).collect());
    Draft::within(Occasion::Recheck, found)
}

/// Those of the `wanted` CRDs that are missing or old.
pub fn outdated(facts: &Facts, wanted: Vec<&PackageCrd>) -> Vec<(Id, Outdated)> {
    let found = wanted.into_iter().filter_map(|crd| {
        let outdated = Outdated {
            mismatch: Evidence(crd.describe_mismatch(&facts.after.snapshot)?),
            is_missing: facts.after.snapshot.get(&crd.id).is_none(),
            wanted: Evidence(crd.clone()),
        };
        Some((crd.id.clone(), outdated))
    });
    found.collect()
}

#[derive(Clone, Debug, PartialEq)]
pub struct Outdated {
    is_missing: bool,
    mismatch: Evidence<String>,
    /// The definition that would resolve it.
    wanted: Evidence<PackageCrd>,
}

/// The number is that of all the package's CRDs.
#[derive(Clone, Debug, PartialEq)]
enum Occasion {
    Upgrade(String, usize),
    Documentation(usize),
    Recheck,
}

impl Violation<Occasion> for Outdated {
    fn word(all: &[(Id, Self)], occasion: &Occasion) -> Text {
        let (opening, total) = match occasion {
            Occasion::Upgrade(to, total) => (&*format!("After the upgrade to {to},"), Some(*total)),
            Occasion::Documentation(n) => ("In descriptions and printed columns alone,", Some(*n)),
            Occasion::Recheck => ("Of those that were missed,", None),
        };
        word_outdated(opening, all, total)
    }
}

pub fn word_outdated(opening: &str, all: &[(Id, Outdated)], total: Option<usize>) -> Text {
    let phrase = |is_missing, one, many| {
        let alike = all.iter().filter(|(_, it)| it.is_missing == is_missing);
        let (count, names) = (alike.clone().count(), alike.map(|(id, _)| id.name()));
        let amount = match total {
            Some(1) => "the CRD".into(),
            Some(total) if total == count => format!("all {total} CRDs"),
            Some(total) => format!("{count} of {}", counted(total, "CRD")),
            None => counted(count, "CRD"),
        };
        let (fault, names) = (by_count(count, one, many), listed(names, 3));
        (count > 0).then(|| format!("{amount} {fault} ({names})"))
    };
    let missing = phrase(true, "is missing", "are missing");
    let old = phrase(
        false,
        "still has its old definition",
        "still have their old definitions",
    );
    let phrases = Vec::from_iter(missing.into_iter().chain(old)).join(", and ");
    let evidence = all.iter().map(|(_, it)| it.mismatch.0.clone());
    Text::new(format!("{opening} {phrases}."), evidence)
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
