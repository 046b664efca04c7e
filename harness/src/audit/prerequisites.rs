//! What `--with` installs before the audit begins.

use super::source;
use crate::scenario::{Package, Source};

/// Each package under a key of its own, which also names its release. `audited` is the audited release.
pub(super) fn packages(
    sources: &[Source],
    namespace: Option<&str>,
    audited: &str,
) -> Vec<(String, Package)> {
    let mut taken = Vec::from(["old", "new", "package", audited].map(str::to_owned));
    let package = |source: &Source| {
        let mut key = source::name(source);
        while taken.contains(&key) {
            key = format!("with-{key}");
        }
        taken.push(key.clone());
        let mut package = Package::new(source.clone());
        package.release = Some(key.clone());
        package.namespace = namespace.map_or(package.namespace, str::to_owned);
        package.is_prerequisite = true;
        (key, package)
    };
    sources.iter().map(package).collect()
}
