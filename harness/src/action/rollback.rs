//! `rollback`: deploys again the last revision that was made from a package.

use super::deploy::PreparedDeploy;
use crate::model::Operation;
use crate::package::{ActionError, DeployOptions, Packages, Result, Target};
use crate::scenario::Deploy;

pub fn prepare<'a>(deploy: &'a Deploy, packages: &Packages) -> Result<PreparedDeploy<'a>> {
    let Some(revision) = packages.releases.last_revision_of(&deploy.package) else {
        return Err(ActionError::Failed(format!(
            "No revision was made from the package {}, so there is none to go back to.",
            deploy.package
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
