use crate::complaint::{Complaint, FieldProblem};
use crate::finding::refusal::{Cause, Fault, Reason, Setback, explain, lost_race, reach};
use crate::finding::rules::prelude::*;
use crate::record::Operation::{Delete, Install, Reapply, Upgrade};

pub static RULE: Rule = Rule {
    id: "step-refused",
    severity: Severity::Error,
    summary: "An install, upgrade or delete failed, and the scenario did not expect that. The finding names the cause",
    example: "A StatefulSet has the chart's version as a label of its `volumeClaimTemplates`. They cannot change, so \
              every upgrade is refused.",
    advice: "Users who take this step meet the same failure. The step's output and the files under diagnostics/ have the rest of it.",
    cases: &[
        SELECTOR,
        STATEFULSET,
        JOB,
        CLAIM,
        IMMUTABLE,
        CONFLICT,
        OWNERSHIP,
        TOO_LARGE,
        STORED_VERSION,
        MISSING_KIND,
        MISSING_NAMESPACE,
        MISSING_VALUE,
        STORED_SECRET,
        MISSING_IMAGE,
        NEW_CRASH,
        POST_HOOK,
        RECREATE,
        ADMISSION,
        SCHEDULING,
        DEADLOCK,
        COMES_BACK,
        LARGE_OBJECT,
        LOOKUP,
        DIGEST,
        DUPLICATE,
        SIMULATED,
    ],
    follows_from: &[
        "stuck-deletion",
        "data-deleted",
        "hook-needs-namespace",
        "hook-needs-later-object",
        "cannot-restart",
        "crd-breaking-change",
    ],
    on_routes: &[
        RouteAdvice {
            via: Via::ArgoCd,
            cases: &[Some(&JOB)],
            advice: "Argo CD always renders revision 1, so `.Release.Revision` gives the Job no new name. Put the version into \
                     its name, or give it `argocd.argoproj.io/hook: Sync`, which makes it anew at each sync.",
        },
        RouteAdvice {
            via: Via::ArgoCd,
            cases: &[Some(&POST_HOOK)],
            advice: "If the pods wait for that Job, give it `argocd.argoproj.io/hook: Sync`, which starts it beside them, and \
                     which Helm passes over. Make any other hook that they need an ordinary object.",
        },
        RouteAdvice {
            via: Via::ArgoCd,
            cases: &[Some(&MISSING_KIND)],
            advice: "Use an API version that this Kubernetes serves. For a custom kind, sync its CRD first. If a hook or an \
                     operator of the package makes the CRD, give the object `argocd.argoproj.io/sync-options: \
                     SkipDryRunOnMissingResource=true` and a later wave.",
        },
        RouteAdvice {
            via: Via::Flux,
            cases: &[Some(&POST_HOOK)],
            advice: "If the pods wait for that hook, make it an ordinary Job with the revision in its name. Users can set \
                     `disableWait: true` under the HelmRelease's `install` and `upgrade`.",
        },
        RouteAdvice {
            via: Via::Flux,
            cases: &[Some(&MISSING_KIND)],
            advice: "Use an API version that this Kubernetes serves. For a custom kind, name the release with its CRD under \
                     `dependsOn`.",
        },
    ],
    judge: Judge::Step(judge),
    ..Rule::DEFAULTS
};

const SELECTOR: Case = Case::error(
    "a workload's selector",
    "Render the selector that the released version has: new labels can go on the pods without being in it. If it must \
     change, have the upgrade guide delete the workload just before the upgrade. That stops its pods until the new ones \
     are ready, and leaves the package's claims alone.",
);
const STATEFULSET: Case = Case::error(
    "an immutable field of a StatefulSet",
    "Render the value that the released version has, and keep versions out of the selector and `volumeClaimTemplates`. \
     If it must change, have the upgrade guide delete the StatefulSet first with `--cascade=orphan`, which keeps its pods \
     and claims as they are; for a new selector, it must then delete the pods too. Do not rename the StatefulSet or a \
     claim template: the pods would get new, empty claims.",
);
const JOB: Case = Case::error(
    "an immutable field of a Job",
    "A Job cannot change once it exists. Put the version into its name, so that each version runs a Job of its own.",
);
const CLAIM: Case = Case::error(
    "an immutable field of a claim or a volume",
    "Render the value that the released version has, and offer the new one as a value for new installs. Never delete or \
     rename a claim to get past this: that deletes its data.",
);
const IMMUTABLE: Case = Case::error(
    "another immutable field",
    "Render the value that the released version has. If an object holds no data, the upgrade guide can instead delete \
     it first, and a StatefulSet with `--cascade=orphan`. Never delete or rename a claim or a CRD to get past this, nor \
     rename a StatefulSet or its claim template: the pods would get new, empty claims.",
);
const CONFLICT: Case = Case::error(
    "a conflict between field managers",
    "Leave the field out of the templates, since something else fills it in: even an empty value claims it. \
     `--force-conflicts` gets past this once, but overwrites what the other manager wrote.",
);
const OWNERSHIP: Case = Case::error(
    "an object that exists already",
    "If an earlier version made it, have the upgrade guide give it the label `app.kubernetes.io/managed-by=Helm` and the \
     annotations `meta.helm.sh/release-name` and `meta.helm.sh/release-namespace`; Helm then adopts it, data and all. \
     If it is another release's, put the release's name and namespace into the object's name. If it is a hook that \
     holds no data, give it `helm.sh/hook-delete-policy: before-hook-creation`.",
);
const TOO_LARGE: Case = Case::error(
    "a release that is too large",
    "Helm stores every file of the chart with the release. List what no template reads in .helmignore, and move large \
     CRDs to a chart of their own.",
);
const STORED_VERSION: Case = Case::error(
    "a stored version",
    "Keep the version in the CRD, with `served: false` if need be. Drop it only in a later release, whose upgrade guide \
     rewrites all objects and then takes it out of `status.storedVersions`. Do not delete the CRD: that deletes every object.",
);
const MISSING_KIND: Case = Case::error(
    "a kind that is not served",
    "Use an API version that this Kubernetes serves. For a custom kind, have the guide apply its CRD first: Helm \
     checks every kind before it runs a hook or applies a template, and applies crds/ only on an install.",
);
const MISSING_NAMESPACE: Case = Case::error(
    "a fixed namespace",
    "Name that namespace in the install guide, or render `.Release.Namespace`.",
);
const MISSING_VALUE: Case = Case::error(
    "values that the chart refuses",
    "If users must give the value, say so in the install or upgrade guide; otherwise give it a default.",
);
const STORED_SECRET: Case = Case::error(
    "a key that is new in a Secret which the chart reads back",
    "Generate the key where the stored Secret lacks it, as on an install, and keep the other keys as they are. Do not \
     delete the Secret to get past this: every password would change.",
);
const NEW_CRASH: Case = Case::error(
    "a container that crashes with a new argument, variable or image",
    "Check that the image knows what the chart now gives it. Pass a new flag only from the release whose image has it.",
);
const POST_HOOK: Case = Case::error(
    "a pod that waits, and a post hook that has not run",
    "If the pods wait for that hook, make it an ordinary Job with the revision in its name, or do its work in the init \
     container. It works without `--wait`, but not with it, nor under Flux or Argo CD.",
);
const MISSING_IMAGE: Case = Case::error(
    "an image that does not exist",
    "Correct its name and tag, or publish it before the package. To test an image that is not published yet, build it \
     under that name first, or log the engine in to its registry: kindwalk gives the nodes what the engine has.",
);
const RECREATE: Case = Case::error(
    "a Deployment that moves to `Recreate`",
    "Server-side apply, which Helm 4 uses, keeps the `rollingUpdate` that the API server filled in. Have the upgrade guide \
     run `kubectl patch deployment NAME --type merge -p '{\"spec\":{\"strategy\":{\"type\":\"Recreate\",\"rollingUpdate\":null}}}'` \
     first, which restarts no pod. Or keep `RollingUpdate` with `maxSurge: 0` and `maxUnavailable: 100%`.",
);
const ADMISSION: Case = Case::error(
    "admission",
    "Make the object acceptable to that webhook or policy. If the webhook is the package's own, it cannot answer before \
     its pods are ready: exempt those pods with a selector, and create the objects that it checks in a later step.",
);
const SCHEDULING: Case = Case::error(
    "a pod that fits no node",
    "Something keeps the pod from every node, such as a cordon, a taint or another pod. Have the package undo that, or \
     let the pod tolerate it.",
);
const DEADLOCK: Case = Case::error(
    "a rollout that can never finish",
    "The new pod cannot run beside the old one, and the old one stays until the new one is ready. Set \
     `rollingUpdate: {maxSurge: 0, maxUnavailable: 1}`, or make the anti-affinity preferred. If the package is meant for \
     several nodes, say so in the install guide, and walk it with more workers.",
);
const COMES_BACK: Case = Case::error(
    "an object that keeps coming back",
    "Stop the controller that makes it before it is deleted, for instance in a pre-delete hook, or leave the object \
     to that controller and take it out of the package.",
);
const LARGE_OBJECT: Case = Case::error(
    "an object that is too large for Argo CD's apply",
    "Argo CD copies each object into an annotation, which holds 256 KiB. Give the object \
     `argocd.argoproj.io/sync-options: ServerSideApply=true`, or have users set that option on the application. To audit \
     the rest that way, pass `--sync-option ServerSideApply=true`.",
);
const LOOKUP: Case = Case::error(
    "a chart that renders only with `lookup`, under Argo CD",
    "`lookup` finds nothing there. Offer a value that takes the place of what it finds.",
);
const DIGEST: Case = Case::error(
    "the digest that Flux adds to a chart's version",
    "With an OCIRepository, `.Chart.Version` ends in `+` and a digest. Pass it through `replace \"+\" \"_\"` for a label, \
     and take an image's tag from `.Chart.AppVersion`. A HelmRepository adds no digest.",
).foreseen_by("not-portable");
const DUPLICATE: Case = Case::error(
    "a key or an object that is rendered twice, under Flux",
    "Flux passes every render through Kustomize, hooks included. Write each key once, and give a hook another name than \
     an ordinary object of its kind. For such a hook, users can set `postRenderStrategy: separate`.",
).foreseen_by("duplicate-key");
pub const SIMULATED: Case = Case::note(
    "what only a running container could have passed",
    "No container ran here, so no webhook answered and no hook did its work. This says nothing against the package: \
     walk it with `--provider kind`.",
);

fn judge(facts: &Facts) -> Outcome {
    let step = facts.package?;
    matches!(step.operation, Install | Upgrade | Reapply | Delete).then_some(())?;
    if lost_race(facts).is_some() {
        return Some(Vec::new());
    }
    let drafts = step.failure.iter().map(|failure| {
        let refusal = explain(facts, failure);
        let (declared, rules) = (&step.declared, step.declared.via.rules());
        let has_digest = |it: &String| {
            refusal
                .faults
                .iter()
                .any(|(_, reason)| reason.quotes(&format!("+{it}")))
        };
        let case = match refusal.cause {
            _ if declared.digest.iter().any(has_digest) => Some(&DIGEST),
            Cause::Duplicate => Some(&DUPLICATE),
            Cause::NeedsLookup => Some(&LOOKUP),
            Cause::Invalid
                if rules.tracks_objects
                    && failure.complaints.contains(&Complaint::AnnotationsTooLong) =>
            {
                Some(&LARGE_OBJECT)
            }
            Cause::Immutable => Some(of_immutable(&refusal.faults)),
            Cause::Conflict => Some(&CONFLICT),
            Cause::Ownership => Some(&OWNERSHIP),
            Cause::TooLarge => Some(&TOO_LARGE),
            Cause::StoredVersion => Some(&STORED_VERSION),
            Cause::MissingKind => Some(&MISSING_KIND),
            Cause::Admission | Cause::OwnWebhook | Cause::WebhookDown => Some(&ADMISSION),
            Cause::Scheduling => Some(&SCHEDULING),
            Cause::Deadlock => Some(&DEADLOCK),
            Cause::ComesBack => Some(&COMES_BACK),
            Cause::Simulated => Some(&SIMULATED),
            Cause::MissingNamespace => Some(&MISSING_NAMESPACE),
            Cause::MissingImage => Some(&MISSING_IMAGE),
            Cause::MissingValue => Some(&MISSING_VALUE),
            Cause::Invalid => refusal.faults.iter().any(is_recreate).then_some(&RECREATE),
            Cause::StoredSecret => Some(&STORED_SECRET),
            Cause::Other => refusal.faults.iter().find_map(|(_, reason)| match reason {
                Reason::Crashes(it) if !it.news.is_empty() => Some(&NEW_CRASH),
                Reason::Initializing(..) | Reason::CannotStart(_)
                    if refusal.withheld_hook.is_some() =>
                {
                    Some(&POST_HOOK)
                }
                _ => None,
            }),
            Cause::BrokenTemplate | Cause::Undecodable | Cause::Terminating => None,
        };
        let draft = refusal.draft(Setback::Failed(step.operation), facts.is_audit);
        draft.in_case(case).affecting(reach(facts))
    });
    Some(drafts.collect())
}

/// Some kinds get past an immutable field in a way of their own.
fn of_immutable(faults: &[Fault]) -> &'static Case {
    let are_all = |kinds: &[&str]| faults.iter().all(|(id, _)| kinds.contains(&id.kind()));
    let cases: [(&[&str], _); 4] = [
        (&["deployment", "daemonset", "replicaset"], &SELECTOR),
        (&["statefulset"], &STATEFULSET),
        (&["job"], &JOB),
        (&["persistentvolumeclaim", "persistentvolume"], &CLAIM),
    ];
    let found = cases.into_iter().find(|(kinds, _)| are_all(kinds));
    found.map_or(&IMMUTABLE, |(_, case)| case)
}

fn is_recreate((_, reason): &Fault) -> bool {
    matches!(reason, Reason::Invalid(error) if error.problem == FieldProblem::BesideRecreate)
}

#[cfg(test)]
mod tests;
