//! Checks: one subject, and its matchers.

use std::collections::BTreeMap;
use std::time::Duration;

use regex::Regex;
use serde_json::Value;

use super::{Count, Selector};
use crate::expression::Expression;
use crate::model::{IdPattern, RuleId};

#[derive(Clone, Debug)]
pub struct Check {
    pub subject: Subject,
    /// As written. Without it, a check on the inventory is judged once.
    pub within: Option<Duration>,
    /// Only for [`Subject::Cluster`].
    pub span: Option<Span>,
    pub line: Option<usize>,
}

impl Check {
    /// For how long a check on the cluster is tried.
    pub fn timeout(&self) -> Duration {
        self.within.unwrap_or(Duration::from_secs(60))
    }
}

/// For how long a check must be true.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Span {
    Holds(Duration),
    Throughout,
}

#[derive(Clone, Debug)]
pub enum Subject {
    Cluster(ClusterCheck),
    Logs(LogsCheck),
    Http(HttpCheck),
    Output(TextMatchers),
    Changes(ChangesCheck),
    /// The patterns to allow; empty for `none`.
    Leftovers(Vec<IdPattern>),
    Finding(FindingCheck),
}

/// A check on objects, which every watch event can be judged against.
#[derive(Clone, Debug)]
pub struct ClusterCheck {
    pub on: ClusterSubject,
    /// `save` and `same_as` are only for `object`, `crds` and `nodeLabels`.
    pub save: Option<String>,
    pub same_as: Option<String>,
    /// A key of `has` with nothing after it, which YAML reads as `null`.
    pub key_without_value: Option<String>,
}

#[derive(Clone, Debug)]
pub enum ClusterSubject {
    Object(ObjectCheck),
    Objects(ObjectsCheck),
    Crds(CrdsCheck),
    NodeLabels(NodeLabelsCheck),
}

/// `KIND/NAME`, with the kind as the user wrote it.
#[derive(Clone, Debug)]
pub struct ObjectRef {
    pub kind: String,
    pub name: String,
    pub namespace: Option<String>,
}

#[derive(Clone, Debug)]
pub struct ObjectCheck {
    pub object: ObjectRef,
    /// `Some(false)` asks only that it exists.
    pub absent: Option<bool>,
    pub matchers: ObjectMatchers,
}

#[derive(Clone, Debug)]
pub struct ObjectsCheck {
    pub kind: String,
    /// `*` for all.
    pub namespace: Option<String>,
    pub selector: Option<Selector>,
    pub count: Option<Count>,
    pub matchers: ObjectMatchers,
}

#[derive(Clone, Debug, Default)]
pub struct ObjectMatchers {
    pub has: Option<Value>,
    pub ready: Option<bool>,
    pub condition: Option<Condition>,
    pub cel: Option<Expression>,
}

/// `Ready`, `Ready=False` or `{type, status, reason}`.
#[derive(Clone, Debug)]
pub struct Condition {
    pub kind: String,
    pub status: String,
    pub reason: Option<String>,
}

#[derive(Clone, Debug)]
pub struct CrdsCheck {
    pub globs: Vec<IdPattern>,
    pub count: Option<Count>,
    pub generations: BTreeMap<String, i64>,
    /// `match`: a package's key.
    pub matches: Option<String>,
}

#[derive(Clone, Debug)]
pub struct NodeLabelsCheck {
    pub prefix: String,
    pub selector: Option<Selector>,
    pub count: Option<Count>,
    /// Whole keys; `None` means that the label is absent.
    pub has: BTreeMap<String, Option<String>>,
}

#[derive(Clone, Debug)]
pub struct LogsCheck {
    pub object: ObjectRef,
    pub container: Option<String>,
    pub text: TextMatchers,
}

#[derive(Clone, Debug)]
pub struct HttpCheck {
    pub object: ObjectRef,
    /// `None` means the object's first port.
    pub port: Option<Port>,
    pub path: String,
    pub method: http::Method,
    pub body: Option<String>,
    pub status: Option<u16>,
    pub text: TextMatchers,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Port {
    Number(u16),
    Name(String),
}

/// Each key takes one text or a list.
#[derive(Clone, Debug, Default)]
pub struct TextMatchers {
    pub contains: Vec<String>,
    pub lacks: Vec<String>,
    /// In multi-line mode: `^` and `$` match at each line.
    pub matches: Vec<Regex>,
}

/// `none` is `created`, `changed` and `removed` all `Some([])`.
#[derive(Clone, Debug, Default)]
pub struct ChangesCheck {
    pub created: Option<Vec<IdPattern>>,
    pub changed: Option<Vec<IdPattern>>,
    pub removed: Option<Vec<IdPattern>>,
    pub unchanged: Option<Vec<IdPattern>>,
}

#[derive(Clone, Debug)]
pub struct FindingCheck {
    pub rule: RuleId,
    pub subjects: Vec<IdPattern>,
    pub absent: bool,
}
