//! A scenario's packages, each fetched once.

use std::collections::{BTreeMap, BTreeSet};

use super::fetch::{Fetch, Fetched};
use crate::manifest::Installation;
use crate::package::{Fetcher, PackageError, Result};
use crate::scenario::{Chart, Location, Package, Scenario, Source};

#[derive(Clone, Default)]
pub struct FetchedPackages {
    fetched: BTreeMap<String, Fetched>,
    /// The keys of the earlier releases that could not be had.
    unavailable: BTreeSet<String>,
}

impl FetchedPackages {
    pub fn get(&self, key: &str) -> Option<&Fetched> {
        self.fetched.get(key)
    }

    pub fn is_unavailable(&self, key: &str) -> bool {
        self.unavailable.contains(key)
    }

    /// Until a chart is fetched, its key stands for its name.
    pub fn installation(&self, key: &str, package: &Package) -> Installation {
        let unfetched = Fetched::default();
        let fetched = self.get(key).unwrap_or(&unfetched);
        fetched.installation(key, package)
    }

    /// Fetches every package but those that a step will create in the scratch folder.
    pub async fn fetch_all(&mut self, scenario: &Scenario, fetcher: &Fetcher<'_>) -> Result<()> {
        let scratch = &fetcher.files.folder;
        let is_made_later = |package: &Package| match &package.source {
            Source::Chart(Chart::Local(path)) => path.starts_with(scratch),
            Source::Manifests(all) => all
                .iter()
                .any(|one| matches!(one, Location::Path(path) if path.starts_with(scratch))),
            _ => false,
        };
        for (key, package) in scenario.packages.iter().filter(|it| !is_made_later(it.1)) {
            match self.get_or_fetch(key, package, fetcher).await {
                // The step that needs it ends instead. So the report blames the earlier release
                // alone, and that hides no fault of the packages after it.
                Err(PackageError::Unavailable(_)) => {}
                Err(error) if error.is_exit() && package.is_previous => {}
                fetched => {
                    self.fetched.insert(key.clone(), fetched?);
                    continue;
                }
            }
            self.unavailable.insert(key.clone());
        }
        Ok(())
    }

    /// What this fetches is not kept, since a step may make it anew.
    pub async fn get_or_fetch(
        &self,
        key: &str,
        package: &Package,
        fetcher: &Fetcher<'_>,
    ) -> Result<Fetched> {
        if let Some(fetched) = self.get(key) {
            return Ok(fetched.clone());
        }
        let fetch = Fetch {
            key,
            package,
            fetcher,
        };
        fetch.run().await.map_err(|error| match error {
            PackageError::Environment(why) if package.is_previous => PackageError::Unavailable(why),
            error => error.of_package(package.is_previous),
        })
    }
}
