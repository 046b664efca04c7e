//! `rollback`: deploys again the last revision that was made from a package.

use super::deploy::PreparedDeploy;
use crate::deploy::{DeployOptions, Packages, Target};
use crate::package::{ActionError, Result};
use crate::record::Operation;
use crate::scenario::Deploy;

pub fn prepare<'a>(
    deploy: &'a Deploy,
    key: &str,
    packages: &Packages,
) -> Result<PreparedDeploy<'a>> {
    let Some(revision) = packages.releases.last_revision_of(key) else {
        return Err(ActionError::Failed(format!(
            "No revision was made from the package {key}, so there is none to go back to."
        )));
    };
    Ok(PreparedDeploy {
        deploy,
        options: DeployOptions {
            without_hooks: !deploy.hooks,
            ..DeployOptions::default()
        },
        target: Target::new(Operation::Rollback, revision.rendered.clone(), deploy.hooks),
    })
}
