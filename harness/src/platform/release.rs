//! One release, as a team's files have it.

use std::collections::BTreeSet;
use std::fmt;
use std::path::PathBuf;

use serde_json::Value;

use crate::scenario::{Chart, ChartRef, Package, Source};

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, serde::Deserialize)]
pub struct Name {
    /// Empty if the files name none.
    pub namespace: String,
    pub name: String,
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match &*self.namespace {
            "" => f.write_str(&self.name),
            namespace => write!(f, "{namespace}/{}", self.name),
        }
    }
}

#[derive(Clone, Default)]
pub struct Release {
    /// The file or the kustomization that it is read from.
    pub place: PathBuf,
    /// As other releases refer to it.
    pub name: Name,
    /// `None` if it cannot be walked at all.
    pub package: Option<Package>,
    /// What its real deployment has and `package` lacks. Each completes "kindwalk does not follow".
    pub unfollowed: Vec<String>,
    pub needs: Vec<Name>,
    /// It keeps what has left the package.
    pub never_prunes: bool,
    pub runs_tests: bool,
    /// What `unfollowed` is about, so that a change to it shows.
    pub definition: Vec<Value>,
    /// It reads files that kindwalk cannot name.
    pub has_unknown_inputs: bool,
    /// The variables that its package names for logins, with their values.
    pub logins: Vec<(String, String)>,
    /// What it takes from Secrets.
    pub secrets: BTreeSet<String>,
}

impl Release {
    pub fn does_not_follow(&mut self, what: impl Into<String>, definition: &Value) {
        self.unfollowed.push(what.into());
        self.definition.push(definition.clone());
    }
}

/// The chart `name` of a repository or a registry. With no name, `url` is that of the chart itself.
pub fn remote_chart(url: &str, name: Option<&str>, version: Option<&str>) -> Source {
    let (url, is_oci) = (url.trim_end_matches('/'), url.starts_with("oci://"));
    Source::Chart(Chart::Remote(ChartRef {
        reference: match name {
            Some(name) if is_oci => format!("{url}/{name}"),
            Some(name) => name.into(),
            None => url.into(),
        },
        repo: (name.is_some() && !is_oci).then(|| url.into()),
        version: version
            .filter(|it| !matches!(*it, "" | "*"))
            .map(str::to_owned),
    }))
}
