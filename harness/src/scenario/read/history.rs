//! What the steps so far may have done, so that a step which cannot work is refused early.

use std::collections::HashMap;

use indexmap::IndexMap;

use crate::model::Operation;
use crate::model::Section;
use crate::scenario::error::{Result, unknown};
use crate::scenario::node::Node;
use crate::scenario::{Action, Package, Script, Source};

pub struct History<'a> {
    pub packages: &'a IndexMap<String, Package>,
    pub section: Section,
    /// A script may have made any file.
    pub ran_script: bool,
    /// A script without `as` may have installed anything.
    ran_plain_script: bool,
    /// The packages of which a revision may exist.
    deployed: Vec<String>,
    deleted: Vec<String>,
    /// Each `save`, with its subject's key.
    saved: HashMap<String, String>,
}

impl<'a> History<'a> {
    pub fn new(packages: &'a IndexMap<String, Package>) -> Self {
        Self {
            packages,
            section: Section::Setup,
            ran_script: false,
            ran_plain_script: false,
            deployed: Vec::new(),
            deleted: Vec::new(),
            saved: HashMap::new(),
        }
    }

    pub fn enter(&mut self, section: Section) {
        self.section = section;
        // `finally` also runs when the walk ended before a delete.
        if section == Section::Finally {
            self.deployed.append(&mut self.deleted);
        }
    }

    pub fn package(&self, node: &Node) -> Result<String> {
        match node.text()? {
            key if self.packages.contains_key(key) => Ok(key.into()),
            key => Err(node.error(unknown("package", key, self.packages.keys()))),
        }
    }

    /// Why the action cannot work, if that is certain.
    pub fn obstacle(&self, action: &Action) -> Option<String> {
        match action {
            _ if self.ran_plain_script => None,
            Action::Upgrade(upgrade) => {
                let key = &upgrade.package;
                let installed = |other: &String| self.same_release(key, other) != Some(false);
                (!self.deployed.iter().any(installed)).then(|| {
                    format!(
                        "no earlier step leaves the release of `{key}` installed, so it cannot be upgraded; \
                         two versions of one thing need the same `release` and `namespace`"
                    )
                })
            }
            Action::Rollback(rollback) if !self.deployed.contains(&rollback.package) => {
                Some(format!(
                    "no earlier step leaves a revision of `{}` to roll back to",
                    rollback.package
                ))
            }
            _ => None,
        }
    }

    /// An action that is meant to fail may still leave a revision, but deletes nothing for certain.
    pub fn record(&mut self, action: &Action, succeeds: bool) {
        self.ran_script |= matches!(action, Action::Run { .. });
        match action {
            Action::Install(deploy) | Action::Upgrade(deploy) => {
                self.deployed.push(deploy.package.clone())
            }
            Action::Run(Script {
                acts_as: Some((Operation::Install | Operation::Upgrade, key)),
                ..
            }) => {
                self.deployed.push(key.clone());
            }
            Action::Run(Script { acts_as: None, .. }) => self.ran_plain_script = true,
            Action::Delete(delete) if succeeds => {
                let (gone, kept): (Vec<_>, _) = std::mem::take(&mut self.deployed)
                    .into_iter()
                    .partition(|other| self.same_release(&delete.package, other) == Some(true));
                self.deployed = kept;
                self.deleted.extend(gone);
            }
            _ => {}
        }
    }

    /// `None` where it depends on a chart's name, which is known only once the chart is read.
    fn same_release(&self, one: &str, other: &str) -> Option<bool> {
        let identity = |key| {
            let package: &Package = self.packages.get(key)?;
            let default = (!matches!(package.source, Source::Chart(_))).then_some(key);
            Some((&package.namespace, package.release.as_deref().or(default)))
        };
        let ((namespace, release), (other_namespace, other_release)) =
            (identity(one)?, identity(other)?);
        if one == other || namespace != other_namespace {
            return Some(one == other);
        }
        Some(release? == other_release?)
    }

    pub fn save(&mut self, name: &str, subject: &str) {
        self.saved.insert(name.into(), subject.into());
    }

    pub fn saved(&self, node: &Node, subject: &str) -> Result<String> {
        let name = node.text()?;
        match self.saved.get(name) {
            Some(saved) if saved == subject => Ok(name.into()),
            Some(saved) => Err(node.error(format!(
                "`{name}` was saved by a check on `{saved}`, so `{subject}` cannot be compared with it"
            ))),
            None if self.saved.is_empty() => Err(node.error(format!("no earlier check has `save: {name}`"))),
            None => {
                let mut names: Vec<&String> = self.saved.keys().collect();
                names.sort();
                Err(node.error(unknown("earlier `save`", name, names)))
            }
        }
    }
}
