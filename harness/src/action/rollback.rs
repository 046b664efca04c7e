//! `rollback`: deploys again the last revision that was made from a package.

use super::{ActionError, Packages, Result};
use crate::deploy::{DeployOptions, Target};
use crate::record::Operation;
use crate::scenario::Deploy;

pub fn prepare(deploy: &Deploy, key: &str, packages: &Packages) -> Result<Target> {
    let Some(revision) = packages.releases.last_revision_of(key) else {
        return Err(ActionError::failed(format!(
            "No revision was made from the package {key}, so there is none to go back to."
        )));
    };
    let options = DeployOptions::with_hooks(deploy.hooks);
    Ok(Target::new(
        Operation::Rollback,
        revision.rendered.clone(),
        options,
    ))
}
