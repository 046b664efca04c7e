//! Nodes to the validated types: all that can be refused before a cluster starts.

mod action;
mod check;
mod expression;
mod fields;
mod history;
mod ineffective;
mod matchers;
mod package;
mod paths;
mod root;
mod step;

pub(super) use ineffective::overridden_version;
pub(super) use paths::Context;
pub(super) use root::{check_format, kubernetes, scenario};
