//! What reading a key needs to know of the rest of the file, so that a step which cannot work is
//! refused before a cluster starts.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use indexmap::IndexMap;

use super::plan::vars::ConditionVars;
use crate::record::{Section, StepRef, Via};
use crate::yaml::{Error, Node, Origin, Result};

#[derive(Default)]
pub struct Context {
    /// The folder of the file being read, absolute.
    pub folder: PathBuf,
    /// That file, if it is an included one.
    pub included: Option<Arc<Origin>>,
    pub vars: Arc<ConditionVars>,
    /// Files under it are created during the walk.
    pub scratch: PathBuf,
    /// Whether local paths must exist already.
    pub check_paths: bool,
    pub packages: IndexMap<String, PackageSummary>,
    pub section: Section,
    /// Those before the one being read.
    pub steps: Vec<StepRef>,
    pub step_has_action: bool,
    /// The key that names the subject of the check being read.
    pub subject: &'static str,
    /// An earlier script without `as` may have installed anything.
    pub ran_plain_script: bool,
    /// The packages of which earlier steps may have left a revision.
    pub deployed: Vec<String>,
    pub deleted: Vec<String>,
    /// The name of each earlier `save`, and its check's subject.
    pub saved: BTreeMap<String, &'static str>,
    /// Keys that have no effect where they are, though the rest works.
    pub ineffective_keys: Vec<Error>,
}

pub struct PackageSummary {
    pub namespace: String,
    /// `None` if it is the chart's name, which is known only once the chart is read.
    pub release: Option<String>,
    pub is_chart: bool,
    pub via: Via,
}

impl Context {
    /// Reads a node that may come from an included file, whose paths and errors are then that file's.
    pub fn in_file_of<T>(
        &mut self,
        node: &Node,
        read: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let Some(origin) = &node.origin else {
            return read(self);
        };
        let folder = std::mem::replace(&mut self.folder, origin.folder.clone());
        let included = self.included.replace(origin.clone());
        let known = self.ineffective_keys.len();
        let value = read(self).map_err(|error| error.within(Some(origin)));
        for key in &mut self.ineffective_keys[known..] {
            key.origin.get_or_insert(origin.clone());
        }
        (self.folder, self.included) = (folder, included);
        value
    }

    pub fn enter(&mut self, section: Section) {
        self.section = section;
        // `finally` also runs when the walk ended before a delete.
        if section == Section::Finally {
            self.deployed.append(&mut self.deleted);
        }
    }

    pub fn delete_release(&mut self, package: &str) {
        for other in std::mem::take(&mut self.deployed) {
            match self.same_release(package, &other) {
                Some(true) => self.deleted.push(other),
                _ => self.deployed.push(other),
            }
        }
    }

    /// Whether two packages are versions of one release. `None` if that is not known yet.
    pub fn same_release(&self, one: &str, other: &str) -> Option<bool> {
        let (a, b) = (self.packages.get(one)?, self.packages.get(other)?);
        if one == other || a.namespace != b.namespace {
            return Some(one == other);
        }
        Some(a.release.as_ref()? == b.release.as_ref()?)
    }
}
