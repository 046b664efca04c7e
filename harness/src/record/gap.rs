//! Every gap in what a walk tested, with its wording.

use super::{Aspect, EarlierTry, NotTested, Operation, RuleId};
use crate::kube::{HookPhase, Id};
use crate::wording::{in_backticks, listed, sentence};

/// The walk emits the gaps that only it can know of. A report works out the others from the record.
/// Steps are given by their names, and packages by their titles.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum CoverageGap {
    /// One that the record holds, or that the scenario's author wrote.
    #[error("{}", .0.reason)]
    Stated(NotTested),

    #[error("`--until` stopped the walk after “{0}”.")]
    Until(String),
    #[error("“{step}” was left out, since its `if` is false: `{condition}`.")]
    FalseCondition { step: String, condition: String },
    #[error("“{step}” was skipped. {why}")]
    Skipped { step: String, why: String },
    #[error("The walk did not reach {}.", listed(.0.iter().map(|it| format!("“{it}”")), 5))]
    NotReached(Vec<String>),
    #[error("The walk made {}.", listed(.0.iter().map(|it| format!("no {it}")), 4))]
    NotPlanned(Vec<Operation>),
    #[error("{0} was not installed by itself, as by a new user.")]
    NotInstalledAlone(String),
    #[error("The upgrade, since {}. {} {}", last.failure, sentence(&last.why), see_reports(all))]
    AuditedAlone {
        last: EarlierTry,
        all: Vec<EarlierTry>,
    },
    #[error(
        "An upgrade that keeps these values, since with them {}. It got values of its own. {}",
        first.failure, see_reports(all)
    )]
    OwnValues {
        first: EarlierTry,
        all: Vec<EarlierTry>,
    },
    #[error(
        "Whether {version} mends `{rule}` of “{step}”. It was not seen to pass that step from the \
         same state, so the finding stays open."
    )]
    MayBeMended {
        version: String,
        rule: RuleId,
        step: String,
    },

    #[error("The upgraded cluster was not compared with a fresh install.")]
    NotCompared,
    #[error(
        "A fresh install, since it could show nothing new: both versions render alike, and the upgrade changed nothing."
    )]
    FreshInstallAlike,
    #[error(
        "A fresh install on a second cluster, since it could show nothing new: the package keeps no state, dry runs \
         make the same objects as the upgrade did, and “{0}” starts from nothing too."
    )]
    FreshInstallForeseen(String),
    #[error("The fresh install did not work, so nothing was compared with it.")]
    FreshInstallFailed,
    #[error("The cluster lacks what the fresh install needs, so nothing was compared with it.")]
    FreshInstallLacks,
    #[error(
        "The fresh install needs a running container, so nothing was compared with it. \
         `--provider kind` would test that."
    )]
    FreshInstallSimulated,

    #[error(
        "The nodes were simulated: no container ran, so the package's programs, hooks and webhooks \
         did nothing. `--provider kind` would test them."
    )]
    SimulatedNodes,
    #[error(
        "Nothing served the webhooks behind {0}, so kindwalk admitted every request unchanged. \
         `--provider kind` would test them."
    )]
    SimulatedWebhooks(Id),
    #[error(
        "Whether the {0} hook {1} prevents `{2}`. It has the rights to, and `--provider kind` \
         would test it."
    )]
    SimulatedHook(HookPhase, Id, RuleId),
    #[error(
        "The upgrade works only if the hook {hook} updates {}, which kindwalk did in its place. \
         `--provider kind` would test that.",
        listed(crds, 3)
    )]
    SimulatedCrdHook { hook: Id, crds: Vec<Id> },
    #[error("The {} hooks of {} were not seen to run.", listed(.1, 9), .0)]
    HooksNotRun(String, Vec<HookPhase>),
    #[error("The {0} hook {1} did not finish.")]
    HookUnfinished(HookPhase, Id),

    #[error(
        "{0} itself. It did not run: kindwalk followed the rules of {1}, with helm and kubectl."
    )]
    RouteTool(&'static str, &'static str),
    #[error(
        "Server-side apply, and taking over objects that exist. Flux does both, and this is Helm 3."
    )]
    FluxWithHelm3,
    #[error(
        "A release that Flux applies client-side, as it does those from before helm-controller 1.5. It keeps its old \
         CRDs, unless the HelmRelease has `spec.upgrade.crds: CreateReplace`."
    )]
    FluxClientSideCrds,
    #[error(
        "Whether {0} holds up the sync. Argo CD would wait until it has {1}, which this cluster does not give."
    )]
    HealthPassedOver(Id, &'static str),
    #[error("{}, which Argo CD's default settings exclude from every sync.", listed(.0, 5))]
    ExcludedFromSync(Vec<Id>),

    #[error("{explanation}")]
    ClusterLacks { explanation: String },
    #[error("The cluster had one node, so nothing was spread over several.")]
    OneNode,
    #[error("A pod that had not started. {obstacle}")]
    PodNotStarted { obstacle: String },
    #[error("Whether {0} lets clients in. `http` checks go past it, by port-forward.")]
    PolicyBypassed(Id),
    #[error("{kind} could not always be read, so changes to it may be missing: {why}")]
    UnreadableKind { kind: String, why: String },
    #[error(
        "The API server's audit log could not be read, so it is unknown who deleted what, what the \
         package's accounts were refused, and whether deprecated APIs were used."
    )]
    UnreadableAuditLog,

    #[error("The chart was not tried with other values.")]
    OtherValues,
    #[error(
        "The options that the budget did not reach: {}. A larger one would try them.",
        in_backticks(.0, 5)
    )]
    OptionsCutOff(Vec<String>),
    #[error("Some options, since the time ran out before the work did. Another run may find more.")]
    OptionsOutOfTime,
    #[error(
        "Whether {} are valid beyond their metadata with other values, since their CRDs were not \
         installed when the options were tried. A prerequisite can bring another package's CRDs.",
        listed(.0.iter().map(|it| format!("{it} objects")), 5)
    )]
    UnservedKinds(Vec<String>),
    #[error("The same values on the old version, since that could not be fetched.")]
    OldNotExplored,
    #[error("The chart's CRDs, which its values leave out. `--set {switch}` would add them.")]
    CrdsTurnedOff { switch: String },
    #[error(
        "The objects of {}. Give the values that turn them on.",
        listed(releases, 5)
    )]
    NoObjects { releases: Vec<String> },
    #[error(
        "No custom resource of a user's went through the upgrade. An audit takes some with \
         `--objects`."
    )]
    NoCustomResources,
    #[error(
        "It has a claim, but it is unknown whether its data survives. An audit writes some with \
         `--seed`, and reads it back with `--verify`."
    )]
    NoData,
    #[error(
        "Whether the data that “{0}” wrote survives. The command that is to read it back passed \
         before it was written."
    )]
    VerifiedTooEarly(String),
    #[error("No pod of the package may read {}, so no operator was waited for.", listed(.0, 5))]
    NoOperator(Vec<Id>),
    #[error("What the operator does with {}. It left them alone.", listed(.0, 5))]
    NotActedOn(Vec<Id>),
    #[error("Whether {0} stays ready. It never was: {1}.")]
    NeverReady(Id, String),
    #[error(
        "What the operator does with edits, odd values, deleted children and crashes of {0}: {1}."
    )]
    NotExercised(Id, String),
    #[error("Some trials on {0}, which the budget did not reach. A larger one would try them.")]
    ExerciseCutOff(Id),
    #[error(
        "Why the operator crashed while {} had other values. None of those made it crash twice.",
        in_backticks(.0, 5)
    )]
    CrashNotRepeated(Vec<String>),
    #[error("What a crash does to the operator: {0}.")]
    NoCrashTrials(String),
    #[error(
        "What later steps do to the data of {0}. No copy of it worked beside it, so it \
         was deleted and made anew."
    )]
    ExercisedInPlace(Id),
    #[error(
        "Whether the old version can read its data again. The rollback went back over a major \
         version, and only its objects and pods were checked."
    )]
    RollbackOfData,
    #[error("“{0}” was left out, since that version's pods had just failed to start.")]
    KnownToCrash(String),
}

impl CoverageGap {
    /// For a gap in the steps, a report goes by what each of them does.
    pub fn aspect(&self) -> Aspect {
        use CoverageGap::*;
        match self {
            Stated(gap) => gap.what,
            Until(_) | FalseCondition { .. } | KnownToCrash(_) => Aspect::Steps,
            Skipped { .. } | NotReached(_) | NotPlanned(_) => Aspect::Steps,
            NotInstalledAlone(_) => Aspect::Install,
            AuditedAlone { .. } => Aspect::Upgrade,
            OwnValues { .. } | OtherValues | OldNotExplored => Aspect::Options,
            OptionsCutOff(_) | OptionsOutOfTime | UnservedKinds(_) => Aspect::Options,
            MayBeMended { .. } => Aspect::Mending,
            NotCompared | FreshInstallFailed => Aspect::Fresh,
            FreshInstallAlike | FreshInstallForeseen(_) => Aspect::Fresh,
            FreshInstallLacks | FreshInstallSimulated => Aspect::Fresh,
            SimulatedNodes | PodNotStarted { .. } => Aspect::Containers,
            SimulatedWebhooks(_) => Aspect::Webhooks,
            SimulatedHook(..) | SimulatedCrdHook { .. } => Aspect::Hooks,
            HooksNotRun(..) | HookUnfinished(..) => Aspect::Hooks,
            RouteTool(..) | FluxWithHelm3 | HealthPassedOver(..) => Aspect::Route,
            ExcludedFromSync(_) | FluxClientSideCrds => Aspect::Route,
            ClusterLacks { .. } => Aspect::Cluster,
            OneNode => Aspect::Nodes,
            PolicyBypassed(_) => Aspect::NetworkPolicies,
            UnreadableKind { .. } => Aspect::Kinds,
            UnreadableAuditLog => Aspect::AuditLog,
            CrdsTurnedOff { .. } => Aspect::Crds,
            NoObjects { .. } | NoCustomResources => Aspect::Objects,
            NoData | RollbackOfData | VerifiedTooEarly(_) | ExercisedInPlace(_) => Aspect::Data,
            NoOperator(_) | NotActedOn(_) | NeverReady(..) | CrashNotRepeated(_) => {
                Aspect::Operator
            }
            NotExercised(..) | ExerciseCutOff(_) | NoCrashTrials(_) => Aspect::Operator,
        }
    }
}

fn see_reports(tries: &[EarlierTry]) -> String {
    let folders = in_backticks(tries.iter().map(|it| &it.folder), 9);
    format!("See the report in {folders}, beside this one.")
}
