//! A walk over plain objects, for tests. No cluster is involved, and nothing happens unasked.
//!
//! Objects are a YAML map from IDs to bodies, such as `configmap/default/a: {data: {key: value}}`.
//! An object's name and namespace come from its ID, and its UID is that ID unless it sets one.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use chrono::{DateTime, Utc};
use indexmap::IndexMap;
use serde_json::{Value, json};

use super::upgrade_differs_from_fresh::{Ignored, NormalizedState, judge};
use super::{Facts, Failure, Findings, History, Ownership, OwnershipEntry, PackageStep, Rule};
use crate::model::{
    Declared, Delta, Event, Finding, GeneratedField, HookPhase, HookTracker, Id, Installation,
    Inventory, JournalEntry, Kind, KindStore, Object, Operation, PackageCrd, PlannedHook, Provider,
    Renders, Request, Snapshot, StoreState, name_actors,
};

fn parse(yaml: &str) -> IndexMap<Id, Value> {
    serde_yaml::from_str(yaml).unwrap()
}

/// A chart whose CRDs are in its crds/ folder. Its key and its release are `app`, in `default`.
#[derive(Clone)]
pub struct Package {
    pub declared: Declared,
    objects: IndexMap<Id, Value>,
}

impl Package {
    pub fn new(yaml: &str) -> Self {
        let objects = parse(yaml);
        let mut declared = Declared {
            package: "app".into(),
            installation: Installation {
                release: "app".into(),
                namespace: "default".into(),
            },
            ..Declared::default()
        };
        for (id, body) in objects.clone() {
            let phase = body["metadata"]["annotations"]["helm.sh/hook"].clone();
            if let Ok(phase) = serde_json::from_value(phase) {
                declared.hooks.push(PlannedHook { id, phase });
            } else if id.kind() == "crd" {
                let crd = PackageCrd::new(id.rest(), body["spec"].clone());
                declared.crds.push(crd);
            } else {
                declared.objects.insert(id);
            }
        }
        let manifests = objects
            .clone()
            .into_iter()
            .filter(|(id, _)| id.kind() != "crd");
        let manifests = manifests.map(|(id, body)| (id.clone(), Object::from_manifest(id, body)));
        declared.manifests = Arc::new(manifests.collect());
        Self { declared, objects }
    }

    /// Another key makes another version of the same release.
    pub fn key(mut self, key: &str) -> Self {
        self.declared.package = key.into();
        self
    }

    pub fn release(mut self, release: &str, namespace: &str) -> Self {
        self.declared.installation.release = release.into();
        self.declared.installation.namespace = namespace.into();
        self
    }

    pub fn previous(mut self) -> Self {
        self.declared.is_previous = true;
        self
    }

    /// Makes it a chart, and changes what its further renders showed.
    pub fn rendering(mut self, change: impl FnOnce(&mut Renders)) -> Self {
        change(Arc::make_mut(self.declared.renders.get_or_insert_default()));
        self
    }

    /// Each render makes up this value of the Secret.
    pub fn generating(self, secret: &str, key: &str) -> Self {
        self.rendering(|renders| {
            renders.generated.push(GeneratedField {
                id: secret.into(),
                path: format!("data.{key}"),
                secret_key: Some(key.into()),
            })
        })
    }

    /// Declares a hook, which runs only through [`Step::run_hook`].
    pub fn hook(mut self, phase: HookPhase, id: &str) -> Self {
        let id = id.into();
        self.declared.hooks.push(PlannedHook { id, phase });
        self
    }
}

pub struct Walk {
    pub findings: Findings,
    provider: Provider,
    ownership: Ownership,
    history: History,
    /// What the last successful deploy applied.
    deployed: Option<Arc<Declared>>,
    baseline: Inventory,
    latest: Inventory,
    snapshot: Snapshot,
    journal: Vec<JournalEntry>,
    /// Each object's `managedFields`, which [`Object`] does not give back.
    writers: BTreeMap<Id, Vec<Value>>,
    resource_version: u64,
}

impl Walk {
    /// On a cluster that runs containers, and has `node/worker` and `namespace/default`.
    pub fn new() -> Self {
        let mut walk = Self {
            findings: Findings::default(),
            provider: Provider::Kind,
            ownership: Ownership::default(),
            history: History::default(),
            deployed: None,
            baseline: Inventory::default(),
            latest: Inventory::default(),
            snapshot: Snapshot::default(),
            journal: Vec::new(),
            writers: BTreeMap::new(),
            resource_version: 0,
        };
        for id in ["node/worker", "namespace/default"] {
            walk.put("kubeadm", &id.into(), json!({}));
        }
        walk.baseline = Inventory::of(walk.snapshot.clone());
        walk.latest = walk.baseline.clone();
        walk
    }

    /// On a cluster that only simulates pods and hooks.
    pub fn simulated() -> Self {
        let provider = Provider::Local;
        Self {
            provider,
            ..Self::new()
        }
    }

    /// A step of the user's own, named `run`.
    pub fn user(&mut self) -> Step<'_> {
        self.journal.clear();
        Step {
            walk: self,
            package: None,
            stuck: BTreeSet::new(),
            requests: Some(Vec::new()),
            is_trial: false,
        }
    }

    /// A step of the package that writes nothing by itself. It is named after its operation.
    pub fn step(&mut self, operation: Operation, package: &Package) -> Step<'_> {
        use HookPhase::*;
        let mut step = self.user();
        step.package = Some(PackageStep {
            operation,
            phases: match operation {
                Operation::Install => vec![PreInstall, PostInstall],
                Operation::Delete => vec![PreDelete, PostDelete],
                _ => vec![PreUpgrade, PostUpgrade],
            },
            declared: Arc::new(package.declared.clone()),
            previous: step.walk.deployed.clone(),
            probes: Default::default(),
            purged: Vec::new(),
            failure: None,
            is_done: true,
            has_failed: false,
            is_installed: operation != Operation::Delete,
        });
        step
    }

    /// A `hooks` step, which runs nothing by itself.
    pub fn hooks(&mut self, phase: HookPhase, package: &Package, is_installed: bool) -> Step<'_> {
        self.step(Operation::Hooks, package)
            .with(|step| (step.phases, step.is_installed) = (vec![phase], is_installed))
    }

    /// Writes all of the package's objects.
    pub fn install(&mut self, package: &Package) -> Step<'_> {
        self.deploy(Operation::Install, package)
    }

    /// Writes the package's objects, but like Helm not its CRDs.
    pub fn upgrade(&mut self, package: &Package) -> Step<'_> {
        self.deploy(Operation::Upgrade, package)
    }

    pub fn reapply(&mut self, package: &Package) -> Step<'_> {
        self.deploy(Operation::Reapply, package)
    }

    /// Deletes the package's objects, but like Helm not its CRDs, its hooks or what it keeps.
    pub fn delete(&mut self, package: &Package) -> Step<'_> {
        let step = self.step(Operation::Delete, package);
        for id in &package.declared.objects {
            if (step.walk.snapshot.get(id)).is_some_and(|object| !object.has_keep_policy()) {
                step.walk.remove(id);
            }
        }
        step
    }

    /// Compares this cluster, named `old-cluster`, with `fresh`, named `new-cluster`.
    pub fn compare(&mut self, fresh: &Self, package: &Package, ignored: Ignored) -> Review {
        let installation = &package.declared.installation;
        let [upgraded, installed] = [(&*self, "old-cluster"), (fresh, "new-cluster")]
            .map(|(w, name)| NormalizedState::of(&w.latest, &w.ownership, installation, name));
        let edits = self.ownership.edits.clone();
        let ignored = Ignored { edits, ..ignored };
        let difference = judge(&upgraded, &installed, &ignored);
        let (own, fresh) = (&mut self.findings, &fresh.findings);
        let events = own.review_comparison("upgrade", installation, fresh, &ignored, difference);
        let findings = own.clone();
        Review { events, findings }
    }

    fn deploy(&mut self, operation: Operation, package: &Package) -> Step<'_> {
        let step = self.step(operation, package);
        for (id, body) in &package.objects {
            if operation == Operation::Install || id.kind() != "crd" {
                step.walk.put("helm", id, body.clone());
            }
        }
        step
    }

    fn put(&mut self, manager: &str, id: &Id, mut body: Value) {
        let (namespace, name) = match id.rest().split_once('/') {
            Some((namespace, name)) => (Some(namespace), name),
            None => (None, id.rest()),
        };
        let kind = self.serve(id.kind(), namespace.is_some());
        let generation = self.snapshot.get(id).map_or(1, |old| {
            old.generation().unwrap() + i64::from(*old.spec() != body["spec"])
        });
        self.resource_version += 1;
        let version = self.resource_version;
        let writers = self.writers.entry(id.clone()).or_default();
        writers.push(json!({"manager": manager, "time": format!("{version:09}"), "fieldsV1": {}}));
        let metadata = &mut body["metadata"];
        metadata["name"] = json!(name);
        metadata["uid"] = json!(metadata["uid"].as_str().unwrap_or(id.as_str()));
        metadata["generation"] = json!(generation);
        metadata["resourceVersion"] = json!(version.to_string());
        metadata["managedFields"] = json!(writers);
        if let Some(namespace) = namespace {
            metadata["namespace"] = json!(namespace);
        }
        self.record(Delta::Put(Arc::new(Object::new(&kind, body))));
    }

    fn remove(&mut self, id: &Id) {
        let mut body = self.snapshot.get(id).unwrap().body.clone();
        self.resource_version += 1;
        body["metadata"]["resourceVersion"] = json!(self.resource_version.to_string());
        let kind = self.snapshot.store(id.kind()).unwrap().kind.clone();
        self.writers.remove(id);
        self.record(Delta::Deleted(Arc::new(Object::new(&kind, body))));
    }

    fn serve(&mut self, key: &str, namespaced: bool) -> Arc<Kind> {
        if self.snapshot.store(key).is_none() {
            let (name, group) = key.split_once('.').unwrap_or((key, ""));
            let kind = Kind {
                group: group.into(),
                version: "v1".into(),
                kind: name.into(),
                plural: format!("{name}s"),
                aliases: Vec::new(),
                categories: Vec::new(),
                namespaced,
                watchable: true,
            };
            self.record(Delta::KindStore(KindStore {
                kind: Arc::new(kind),
                state: StoreState::Current,
                objects: Default::default(),
            }));
        }
        self.snapshot.store(key).unwrap().kind.clone()
    }

    /// Each write takes a second.
    fn now(&self) -> DateTime<Utc> {
        DateTime::from_timestamp(self.resource_version as i64, 0).unwrap()
    }

    fn record(&mut self, delta: Delta) {
        self.journal.push(JournalEntry {
            at: self.now(),
            previous: self.snapshot.apply(&delta),
            delta,
        });
    }
}

#[must_use = "`end` judges the step"]
pub struct Step<'a> {
    walk: &'a mut Walk,
    package: Option<PackageStep>,
    stuck: BTreeSet<Id>,
    requests: Option<Vec<Request>>,
    is_trial: bool,
}

impl Step<'_> {
    /// Creates or replaces objects, as this field manager.
    pub fn write(self, manager: &str, yaml: &str) -> Self {
        for (id, body) in parse(yaml) {
            self.walk.put(manager, &id, body);
        }
        self
    }

    pub fn remove(self, ids: &[&str]) -> Self {
        ids.iter().for_each(|&id| self.walk.remove(&id.into()));
        self
    }

    /// Creates the hook's Job, which writes `yaml`, completes and is deleted.
    pub fn run_hook(self, job: &str, yaml: &str) -> Self {
        let complete = "{status: {conditions: [{type: Complete, status: 'True'}]}}";
        self.write("helm", &format!("{job}: {{}}"))
            .write("kubectl-patch", yaml)
            .write("kube-controller-manager", &format!("{job}: {complete}"))
            .remove(&[job])
    }

    /// The step gave up waiting for these terminating objects.
    pub fn stuck(mut self, ids: &[&str]) -> Self {
        self.stuck.extend(ids.iter().copied().map(Id::from));
        self
    }

    pub fn unavailable_group(self, group: &str, why: &str) -> Self {
        let groups = BTreeMap::from([(group.to_owned(), why.to_owned())]);
        self.walk.record(Delta::UnavailableGroups(groups.into()));
        self
    }

    /// The action failed, and the scenario expects that.
    pub fn refused(self) -> Self {
        self.with(|step| (step.is_done, step.is_installed) = (false, true))
    }

    /// The action failed, and the scenario does not expect that.
    pub fn failed(self) -> Self {
        self.refused().with(|step| step.has_failed = true)
    }

    /// The same, with what the action printed.
    pub fn printing(self, output: &str) -> Self {
        let (output, problem) = (output.to_owned(), "It exited with 1.".to_owned());
        self.failed()
            .with(|step| step.failure = Some(Failure { output, problem }))
    }

    /// Adds a line to the audit log, a second after the last.
    pub fn request(mut self, request: Request) -> Self {
        self.walk.resource_version += 1;
        let at = self.walk.now();
        self.requests
            .as_mut()
            .unwrap()
            .push(Request { at, ..request });
        self
    }

    /// The audit log has a write of the object by this program.
    pub fn asked(self, program: &str, verb: &str, id: &str) -> Self {
        let id = Id::from(id);
        self.request(Request {
            program: program.into(),
            verb: verb.into(),
            resource: format!("{}s", id.kind()),
            namespace: id.namespace().map(Into::into),
            name: id.name().into(),
            has_succeeded: true,
            ..Request::default()
        })
    }

    pub fn without_audit_log(self) -> Self {
        Self {
            requests: None,
            ..self
        }
    }

    pub fn trial(self) -> Self {
        Self {
            is_trial: true,
            ..self
        }
    }

    pub fn with(mut self, change: impl FnOnce(&mut PackageStep)) -> Self {
        change(self.package.as_mut().unwrap());
        self
    }

    pub fn end(self) -> Review {
        let (walk, package) = (self.walk, self.package.as_ref());
        let name = package.map_or("run".to_owned(), |step| step.operation.to_string());
        let after = Inventory::of(walk.snapshot.clone());
        let mut changes = after.changes_since(&walk.latest);
        let requests = self.requests.as_deref();
        name_actors(&mut changes, requests.unwrap_or_default(), &after.snapshot);
        walk.history
            .enter(&walk.journal, requests.unwrap_or_default(), &after.snapshot);
        let mut hooks = package.map_or_else(HookTracker::default, |step| {
            HookTracker::new(step.phases.clone(), step.declared.hooks.clone())
        });
        walk.journal.iter().for_each(|entry| hooks.observe(entry));
        walk.ownership.enter(&OwnershipEntry {
            step: &name,
            package,
            is_users: package.is_none(),
            changes: &changes,
            hooks: &hooks.runs,
            after: &after,
        });
        let facts = Facts {
            package,
            baseline: &walk.baseline,
            before: &walk.latest,
            after: &after,
            changes: &changes,
            journal: &walk.journal,
            hooks: &hooks.runs,
            stuck: &self.stuck,
            ownership: &walk.ownership,
            history: &walk.history,
            requests,
            is_trial: self.is_trial,
            capabilities: walk.provider.capabilities(),
        };
        let events = walk.findings.review(&name, &facts);
        walk.latest = after;
        if let Some(step) = package.filter(|step| step.is_done) {
            walk.deployed = step.is_installed.then(|| step.declared.clone());
        }
        let findings = walk.findings.clone();
        Review { events, findings }
    }
}

/// What the rules made of one step.
pub struct Review {
    pub events: Vec<Event>,
    findings: Findings,
}

impl Review {
    pub fn raised(&self) -> Vec<&Finding> {
        let findings = self.events.iter().filter_map(|event| match event {
            Event::Finding(finding) => Some(finding),
            _ => None,
        });
        findings.collect()
    }

    /// The step raised findings of just these rules, in this order.
    #[track_caller]
    pub fn assert_raises(&self, rules: &[&str]) -> &Self {
        let raised = Vec::from_iter(self.raised().into_iter().map(|f| f.rule.as_str()));
        assert_eq!(raised, rules, "{:#?}", self.events);
        self
    }

    /// The step raised a finding of the rule with exactly these subjects and this message.
    #[track_caller]
    pub fn assert_finding(&self, rule: &Rule, subjects: &[&str], message: &str) -> &Finding {
        let is_it = |f: &&Finding| f.rule.as_str() == rule.id && names(&f.subjects) == subjects;
        let Some(finding) = self.raised().into_iter().find(is_it) else {
            panic!("no {} on {subjects:?} in {:#?}", rule.id, self.events);
        };
        assert_eq!(finding.message, message);
        finding
    }

    /// The one finding of the rule that the step raised.
    #[track_caller]
    pub fn only(&self, rule: &Rule) -> &Finding {
        match Vec::from_iter(
            self.raised()
                .into_iter()
                .filter(|it| it.rule.as_str() == rule.id),
        )[..]
        {
            [finding] => finding,
            _ => panic!("not one {} in {:#?}", rule.id, self.events),
        }
    }

    /// Just these findings were put under a cause: each number, with that of its cause.
    #[track_caller]
    pub fn assert_explains(&self, pairs: &[(usize, usize)]) -> &Self {
        let explained = self.events.iter().filter_map(|event| match event {
            Event::FindingExplained { number, cause } => Some((*number, *cause)),
            _ => None,
        });
        assert_eq!(Vec::from_iter(explained), pairs, "{:#?}", self.events);
        self
    }

    /// The rule has had a step to judge, and this step raised nothing at all.
    #[track_caller]
    pub fn assert_near_miss(&self, rule: &Rule) {
        assert!(self.was_tried(rule), "{} was not tried", rule.id);
        self.assert_raises(&[]);
    }

    pub fn was_tried(&self, rule: &Rule) -> bool {
        self.findings.was_tried(&rule.id.into())
    }

    /// The step wholly resolved just the findings with these numbers.
    #[track_caller]
    pub fn assert_resolves(&self, numbers: &[usize]) -> &Self {
        let resolved = self.events.iter().filter_map(|event| match event {
            Event::FindingResolved { number } => Some(*number),
            _ => None,
        });
        assert_eq!(Vec::from_iter(resolved), numbers, "{:#?}", self.events);
        self
    }

    /// The step resolved a finding in part, and this remains. Returns the evidence.
    #[track_caller]
    pub fn assert_remains(&self, remaining: &[&str], text: &str) -> &[String] {
        for event in &self.events {
            if let Event::FindingPartlyResolved {
                subjects,
                message,
                evidence,
                ..
            } = event
                && names(subjects) == remaining
            {
                assert_eq!(message, text);
                return evidence;
            }
        }
        panic!("{remaining:?} is not what remains in {:#?}", self.events);
    }
}

fn names(ids: &[Id]) -> Vec<&str> {
    ids.iter().map(Id::as_str).collect()
}
