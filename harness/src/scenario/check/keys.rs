//! One check: its subject, its timing, and which keys go with which subject.

use std::path::PathBuf;
use std::time::Duration;

use serde_json::{Value, json};

use super::built_in_kinds::built_in_kind;
use super::cluster_subject::ClusterSubject;
use super::dotted_keys::refuse_paths;
use super::subject::{FindingCheck, Subject};
use crate::record::{RuleId, Section};
use crate::scenario::define::*;
use crate::scenario::values::{duration, positive_duration};

define! {
    pub struct Check {
        subject: Subject = one_of("subject", Subject::variants()),
        /// How long the check may take to become true. Default: 60s, but one try for `changes`, `leftovers` and `finding`.
        within: Option<Duration> = key("within", duration()),
        /// For how long the check must stay true.
        holds: Option<Duration> = key("holds", positive_duration()),
        /// The check must be true from the start of the action to its end.
        throughout: bool = flag("throughout", false),
        /// For how long at a time `http` or `command` may fail during `throughout` or `holds`. Default: 0s.
        max_gap: Duration = key("maxGap", duration()).or_default(),
        line: Option<usize> = computed(|check, _| check.node.line),
        /// The file of `line`, if that is an included one.
        included_file: Option<PathBuf> = computed(|_, context| context.included.as_ref()?.file.clone()),
    }
}

impl Check {
    pub fn new(subject: Subject) -> Self {
        Self {
            subject,
            within: None,
            holds: None,
            throughout: false,
            max_gap: Duration::ZERO,
            line: None,
            included_file: None,
        }
    }

    /// That the rule has no finding.
    pub fn that_it_lacks(rule: RuleId) -> Self {
        Self::new(Subject::Finding(FindingCheck {
            rule,
            subjects: Vec::new(),
            absent: true,
        }))
    }

    /// For how long a check on the cluster is tried.
    pub fn timeout(&self) -> Duration {
        self.within.unwrap_or(Duration::from_secs(60))
    }

    fn validate(&mut self, check: &Fields, context: &mut Context) -> Result<()> {
        if !context.step_has_action {
            check.refuse("output", "needs a step with an action")?;
        }
        if context.section == Section::Setup {
            let why = "cannot be checked in `setup`: the baseline is taken after it";
            check.refuse("leftovers", why)?;
        }
        if !self.throughout && self.holds.is_none() {
            check.refuse("maxGap", "needs `throughout` or `holds`")?;
        }
        if self.holds.is_some_and(|length| length <= self.max_gap) {
            let why = "must be shorter than `holds`, or one good answer would pass";
            check.refuse("maxGap", why)?;
        }
        if self.throughout {
            check.refuse("holds", "does not go with `throughout`; write two checks")?;
            if !context.step_has_action {
                check.refuse("throughout", "needs a step with an action; use `holds`")?;
            }
            let message = "`within` has no effect beside `throughout`, which must be true \
                           from the start; take it out";
            let ineffective = self.within.map(|_| check.node.error(message));
            context.ineffective_keys.extend(ineffective);
        }
        self.validate_for_kind(check)
    }

    /// What can be known of the kind without a cluster.
    fn validate_for_kind(&self, check: &Fields) -> Result<()> {
        let written = match &self.subject {
            Subject::Cluster(check) => match &check.on {
                ClusterSubject::Object(check) => &check.object.kind,
                ClusterSubject::Objects(check) => &check.kind,
                _ => return Ok(()),
            },
            Subject::Logs(check) => &check.object.kind,
            Subject::Http(check) => &check.object.kind,
            _ => return Ok(()),
        };
        let kind = built_in_kind(written);
        check.get("has", |has| refuse_paths(has, kind.is_some()))?;
        if !check.has("namespace") && (written == "all" || kind.is_some_and(|it| it.namespaced)) {
            return Err(check.node.error(format!(
                "`{written}` is namespaced; add `namespace: NAME` to the check, or `namespace: \"*\"` for all"
            )));
        }
        Ok(())
    }
}

/// The keys that go with one subject.
struct SubjectKeys {
    name: &'static str,
    matchers: Vec<&'static str>,
    options: Vec<&'static str>,
}

fn subjects() -> Vec<SubjectKeys> {
    let new = |own: &[Key], matchers: &[_], timing: &[_]| SubjectKeys {
        name: own[0].name,
        matchers: [&names(own, Role::Matcher), matchers].concat(),
        options: [&names(own, Role::Optional), timing].concat(),
    };
    let spans = ["within", "holds", "throughout"];
    let on_cluster = ClusterSubject::variants().into_iter();
    let on_cluster = on_cluster.map(|keys| match keys.list[0].name {
        "objects" => new(&keys.list, &[], &spans),
        _ => new(&keys.list, &["save", "sameAs"], &spans),
    });
    // The first variant stands for all the subjects on the cluster.
    let others = Subject::variants().into_iter().skip(1);
    let others = others.map(|keys| match keys.list[0].name {
        "output" => new(&keys.list, &[], &[]),
        "http" | "command" => new(&keys.list, &[], &[&spans[..], &["maxGap"]].concat()),
        _ => new(&keys.list, &[], &["within"]),
    });
    on_cluster.chain(others).collect()
}

impl SubjectKeys {
    fn validate(&self, check: &Fields) -> Result<()> {
        let name = self.name;
        let allowed = [&self.matchers[..], &self.options].concat();
        for (key, _) in check.node.entries()? {
            let given = key.text()?;
            let misplaced = format!("`{given}` does not go with `{name}`");
            return Err(key.error(match (name, given) {
                _ if given == name || allowed.contains(&given) => continue,
                ("output", "contains" | "lacks" | "matches") => {
                    format!("`{given}` goes inside `output`: `output: {{{given}: …}}`")
                }
                _ if allowed.is_empty() => misplaced,
                _ => format!("{misplaced}, which takes {}", quoted(&allowed)),
            }));
        }
        // By themselves, these ask that the object exists, or answers, or that the command succeeds.
        let needs_matcher =
            !["object", "http", "command"].contains(&name) && !self.matchers.is_empty();
        if needs_matcher && !self.matchers.iter().any(|matcher| check.has(matcher)) {
            let message = format!("`{name}` needs a matcher: {}", either(&self.matchers));
            return Err(check.error_at(name, message));
        }
        Ok(())
    }
}

/// A step's `expect`.
pub fn checks() -> Format<Vec<Check>> {
    let (keys, subjects) = (Check::keys().then(Check::validate), subjects());
    let mut check = Check::keys().in_map("a check");
    check.forms = vec![reference("check")];
    check.read = Box::new(move |node, context| {
        let check = keys.fields(node, "a check")?;
        let name = check.at_most_one("subject", &names(&keys.list, Role::Variant))?;
        if name.is_none() {
            check.refuse("exec", "needs the `command` to run in the pod")?;
        }
        if let Some(subject) = subjects.iter().find(|subject| Some(subject.name) == name) {
            subject.validate(&check)?;
            context.subject = subject.name;
        }
        (keys.read)(&check, context)
    });
    let checks = check.many();
    checks.wrap(|node, context, read| match node.is_null() {
        true => Ok(Vec::new()),
        false => read(node, context),
    })
}

pub fn check_schema() -> Value {
    let subjects = subjects().into_iter().map(|subject| {
        let names = [&[subject.name], &subject.matchers[..], &subject.options].concat();
        json!({"required": [subject.name], "propertyNames": {"enum": names}})
    });
    let mut schema = Check::keys().schema();
    schema["anyOf"] = subjects.collect();
    schema
}
