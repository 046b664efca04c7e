//! What an audit is asked to do.

use std::collections::BTreeSet;
use std::path::PathBuf;

use super::stages::Stages;
use crate::platform::Release;
use crate::record::Via;
use crate::scenario::{Access, HelmFlag, KubernetesVersion, Package, Repository, Source, Values};

#[derive(Clone)]
pub struct Audit {
    /// What is audited, for the walk's name and for its title.
    pub name: String,
    pub title: String,
    pub from: Version,
    pub to: Option<Version>,
    /// The other values that `from` was tested with in its time. With `None`, the audit does not
    /// fall back if nobody could install `from`.
    pub fallback_values: Option<Vec<Values>>,
    /// Its row in the summary's table. Empty if the run has none.
    pub row: String,
    /// The releases that it needs, in order, as a team's files have them.
    pub prerequisites: Vec<Package>,
    /// Sentences on what those files have and the walk lacks. With any, it cannot pass.
    pub unfollowed: Vec<String>,
    /// False if `unfollowed` leaves nothing to walk.
    pub is_walkable: bool,
    /// Values that were taken from Secrets.
    pub secrets: BTreeSet<String>,
    pub deployment: Deployment,
    pub servers: Servers,
    pub stages: Stages,
    pub workers: usize,
    /// To load into the nodes.
    pub images: Vec<String>,
    pub node_image: Option<String>,
    pub kubernetes: Vec<KubernetesVersion>,
}

/// One version of the package, with the values that are for it alone.
#[derive(Clone)]
pub struct Version {
    pub source: Source,
    /// The whole package, if a team's files give it. The flags add to it.
    pub given: Option<Package>,
    pub git_ref: Option<String>,
    pub values_files: Vec<PathBuf>,
    pub values: Values,
    /// It gets the deployment's values, and its Helm flags that change the render.
    pub takes_common_values: bool,
}

/// How each version is deployed.
#[derive(Clone)]
pub struct Deployment {
    pub release: Option<String>,
    pub namespace: Option<String>,
    pub via: Option<Via>,
    pub sync_options: Vec<String>,
    pub values_files: Vec<PathBuf>,
    /// As Helm's `--set` takes them.
    pub set: Vec<String>,
    pub helm_args: Vec<HelmFlag>,
}

/// How the servers that hold the charts are reached.
#[derive(Clone)]
pub struct Servers {
    pub access: Access,
    /// The URLs that the login is for, if the user has named them.
    pub login_for: Vec<String>,
    pub repositories: Vec<Repository>,
    /// Logins that are not in the environment, by the name of their variable.
    pub variables: Vec<(String, String)>,
}

impl Audit {
    /// One route for all, since Helm cannot take over what kubectl installed.
    pub fn via(&self) -> Via {
        let given = self
            .deployment
            .via
            .or(self.from.given.as_ref().map(|it| it.via));
        given.unwrap_or(Via::default_for(self.sources().all(Source::is_chart)))
    }

    pub fn take_secrets_of(&mut self, release: &Release) {
        self.secrets.extend(release.secrets.iter().cloned());
        self.servers
            .variables
            .extend(release.logins.iter().cloned());
    }

    /// Those of `from` and `to`.
    pub fn sources(&self) -> impl Iterator<Item = &Source> {
        let versions = std::iter::once(&self.from).chain(&self.to);
        versions.map(|it| &it.source)
    }
}

impl Version {
    pub fn given(package: &Package) -> Self {
        Self {
            given: Some(package.clone()),
            ..Self::of(package.source.clone())
        }
    }

    pub fn of(source: Source) -> Self {
        Self {
            source,
            given: None,
            git_ref: None,
            values_files: Vec::new(),
            values: Values::new(),
            takes_common_values: true,
        }
    }
}
