//! `NAME@last:3`: the newest release of each of the last three minor versions.

use crate::complaint::Obstacle;
use crate::package::source::pull::{PullError, explain};
use crate::package::source::subchart::Subchart;
use crate::package::{Fetcher, PackageError};
use crate::scenario::{Access, ChartRef};

/// How many versions the chart asks for, if it is written that way.
pub fn count_of(chart: &ChartRef) -> Option<Result<usize, String>> {
    let count = chart.version.as_deref()?.strip_prefix("last:")?;
    let advice = || {
        format!(
            "`last:{count}` needs a number from 1, as in {}@last:3",
            chart.reference
        )
    };
    Some(count.parse().ok().filter(|it| *it > 0).ok_or_else(advice))
}

/// Oldest first, and all below `limit`. Helm resolves each range, since a registry has no index to read.
pub async fn last_minors(
    chart: &ChartRef,
    count: usize,
    mut limit: Option<semver::Version>,
    access: &Access,
    fetcher: &Fetcher<'_>,
) -> Result<Vec<String>, PackageError> {
    let mut versions = Vec::new();
    while versions.len() < count {
        let range = ChartRef {
            version: Some(limit.map_or(">=0.0.0".into(), |it| {
                format!("<{}.{}.{}", it.major, it.minor, it.patch)
            })),
            ..chart.clone()
        };
        let version = match fetcher.pull(&range, access, &[]).await {
            Ok(archive) => Subchart::at(&archive)
                .map(|it| it.version)
                .unwrap_or_default(),
            Err(PullError::Refused(Obstacle::NoSuchChart, _)) if !versions.is_empty() => break,
            Err(PullError::Refused(obstacle, said)) => {
                let why = explain(&obstacle, &said, &range, access);
                return Err(PackageError::Environment(format!(
                    "cannot list the versions of {}: {why}",
                    chart.reference
                )));
            }
            Err(PullError::Package(error)) => return Err(error),
        };
        let Some(found) = parse(&version) else {
            return Err(PackageError::Failed(format!(
                "{} has the version `{version}`, which is not semantic",
                chart.reference
            )));
        };
        limit = Some(semver::Version::new(found.major, found.minor, 0));
        versions.insert(0, version);
    }
    Ok(versions)
}

pub fn parse(version: &str) -> Option<semver::Version> {
    version.trim_start_matches('v').parse().ok()
}
