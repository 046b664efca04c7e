//! Steps and their actions. Every `package` is a key of the scenario's `packages`.

use std::time::Duration;

use super::{Check, Location, Values};
use crate::model::{HookPhase, IdPattern, Operation};

#[derive(Clone, Debug)]
pub struct Step {
    pub name: String,
    pub note: Option<String>,
    pub action: Option<Action>,
    pub expect: Vec<Check>,
    pub timeout: Duration,
    pub retry: Option<Duration>,
    pub exit: ExpectedExit,
    pub line: Option<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ExpectedExit {
    Code(i32),
    Nonzero,
}

#[derive(Clone, Debug)]
pub enum Action {
    Install(Deploy),
    Upgrade(Deploy),
    Rollback(Deploy),
    Hooks(Hooks),
    Delete(Delete),
    Apply(Objects),
    Remove(Objects),
    Run(Script),
}

/// The options of `install`, `upgrade` and `rollback`. One that an action lacks has its default.
#[derive(Clone, Debug)]
pub struct Deploy {
    pub package: String,
    pub hooks: bool,
    pub wait: bool,
    /// `None` means the route's own way.
    pub crds: Option<CrdPolicy>,
    /// On top of the package's values.
    pub values: Values,
    pub prune: bool,
    /// The IDs to ignore, if the comparison is wanted.
    pub compare_fresh: Option<Vec<IdPattern>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CrdPolicy {
    Apply,
    Skip,
    Check,
}

#[derive(Clone, Debug)]
pub struct Delete {
    pub package: String,
    pub hooks: bool,
    pub wait: bool,
    pub crds: DeletePolicy,
    pub namespace: DeletePolicy,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DeletePolicy {
    Keep,
    Delete,
}

/// What `apply` and `remove` work on.
#[derive(Clone, Debug)]
pub struct Objects {
    pub from: ObjectSource,
    pub namespace: Option<String>,
    pub server_side: bool,
}

#[derive(Clone, Debug)]
pub enum ObjectSource {
    Files(Vec<Location>),
    Inline(String),
}

#[derive(Clone, Debug)]
pub struct Hooks {
    pub package: String,
    pub phase: HookPhase,
}

#[derive(Clone, Debug)]
pub struct Script {
    pub text: String,
    /// `as`: what the script does, and to which package.
    pub acts_as: Option<(Operation, String)>,
}
