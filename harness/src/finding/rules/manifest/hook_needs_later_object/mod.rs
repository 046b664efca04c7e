mod needs;
#[cfg(test)]
mod tests;
mod timing;

use needs::{Need, needs_of};
use timing::{Absence, absence};

use crate::finding::rules::prelude::*;
use crate::kube::{argocd, value_of};

pub static RULE: Rule = Rule {
    id: "hook-needs-later-object",
    severity: Severity::Error,
    summary: "A hook needs an object that does not exist yet, or any more, in its phase",
    example: "A pre-install Job reads a Secret of the same chart. Helm makes the Secret only after that hook, so upgrades work and every fresh install hangs.",
    advice: "Run the hook in a phase that has the object, such as `post-install` or `pre-delete`. Or give it a copy under another name, \
             as a hook of the same phase with a lower weight. Do not make a hook of an object that pods use: Helm would delete it.",
    cases: &[INDIRECT],
    on_routes: &[RouteAdvice {
        via: Via::ArgoCd,
        cases: &[None, Some(&INDIRECT)],
        advice: "Argo CD cannot tell an install from an upgrade, so it runs a pre-upgrade hook at the first sync too. Give \
                     the hook a copy of what it needs under another name, as a hook of the same phase. Or add \
                     `argocd.argoproj.io/hook: Sync`, which runs it among the ordinary objects, and which Helm passes over.",
    }],
    judge: Judge::Manifests(judge),
    also_between_versions: Some(judge_upgrade),
    ..Rule::DEFAULTS
};

const INDIRECT: Case = Case::warning(
    "a Service's address, or the rights of the hook's account",
    "The hook starts, and fails if it uses them. Run it in a phase that has them, or make its roles and bindings hooks of the same phase with a lower weight.",
);

fn judge(version: &Version) -> Outcome {
    let declared = version.declared;
    Some(drafts(declared, |hook, phase, need| {
        let absent = |id| Some((id, absence(declared.manifests.get(id)?, hook, phase)?));
        // Any one way to its rights may be enough.
        let ways = need.ways.iter().map(|all| all.iter().find_map(absent));
        let (id, why) = *ways.collect::<Option<Vec<_>>>()?.first()?;
        Some((id.clone(), why))
    }))
}

/// A pre-upgrade hook meets the old version's objects.
fn judge_upgrade(old: &Version, new: &Version) -> Outcome {
    Some(drafts(new.declared, |_, phase, need| {
        let [way] = &need.ways[..] else {
            return None;
        };
        let is_new = |id: &&Id| {
            let was = old
                .declared
                .manifests
                .get(id)
                .or(old.cluster.get(id).map(|it| &**it));
            let has_key = |it: &Object| {
                need.key
                    .as_ref()
                    .is_none_or(|key| value_of(it, key).is_some())
            };
            new.declared.objects.contains(id)
                && has_key(&new.declared.manifests[id])
                && !was.is_some_and(has_key)
        };
        let id = way
            .iter()
            .find(is_new)
            .filter(|_| phase == HookPhase::PreUpgrade)?;
        Some((id.clone(), Absence::NewInThisVersion))
    }))
}

fn drafts(
    declared: &Declared,
    missing: impl Fn(&Object, HookPhase, &Need) -> Option<(Id, Absence)>,
) -> Vec<Draft> {
    let (mut certain, mut indirect) = (Vec::<(Id, Unmet)>::new(), Vec::new());
    for hook in declared
        .manifests
        .values()
        .filter(|it| matches!(it.id.kind(), "job" | "pod"))
    {
        let phases = hook.hook().map(|it| it.phases).unwrap_or_default();
        for need in phases
            .first()
            .map_or(Vec::new(), |_| needs_of(hook, declared))
        {
            let found = phases
                .iter()
                .find_map(|it| Some((*it, missing(hook, *it, &need)?)));
            let Some((phase, (object, why))) = found else {
                continue;
            };
            let list = if need.stops_pod {
                &mut certain
            } else {
                &mut indirect
            };
            if !list
                .iter()
                .any(|(id, it)| *id == hook.id && it.object == object)
            {
                let key = need.key.filter(|_| why == Absence::NewInThisVersion);
                list.push((
                    hook.id.clone(),
                    Unmet {
                        phase: match hook.hook().is_some_and(|it| it.is_of_a_sync) {
                            true => argocd::phase_name(phase).into(),
                            false => phase.to_string(),
                        },
                        object,
                        key,
                        why,
                    },
                ));
            }
        }
    }
    indirect.retain(|(id, _)| certain.iter().all(|it| it.0 != *id));
    vec![Draft::of(certain), Draft::of(indirect).in_case(&INDIRECT)]
}

#[derive(Clone, Debug, PartialEq)]
struct Unmet {
    /// As the route names it.
    phase: String,
    object: Id,
    key: Option<String>,
    why: Absence,
}

impl Violation for Unmet {
    fn word(all: &[(Id, Self)], _: &()) -> Text {
        let clauses = all.iter().map(
            |(
                hook,
                Self {
                    phase,
                    object,
                    key,
                    why,
                },
            )| {
                let key = key
                    .as_ref()
                    .map(|it| format!("the key {it} of "))
                    .unwrap_or_default();
                format!("{phase} hook {hook} needs {key}{object}, {why}")
            },
        );
        Text::listing("The", clauses)
    }
}
