//! Flux gives a chart from an OCIRepository the version `X.Y.Z+DIGEST`.

use std::fs::File;
use std::path::{Path, PathBuf};

use flate2::read::GzDecoder;
use sha2::{Digest, Sha256};

use crate::package::files::{failed, only_archive};
use crate::package::helm::chart_files::visit_chart;
use crate::package::{Files, Result};
use crate::process::{Cmd, Commands};

const DIGEST_LENGTH: usize = 12;

pub struct Repacked {
    pub archive: PathBuf,
    pub digest: String,
}

/// The digest is that of the chart's files, so it changes when a registry's would.
pub async fn with_digest(
    chart: &Path,
    version: &str,
    files: &Files,
    commands: &Commands<'_>,
) -> Result<Repacked> {
    let mut hashes = Vec::new();
    let mut add = |name: &str, content: &[u8]| {
        hashes.push(
            Sha256::new()
                .chain_update(name)
                .chain_update(content)
                .finalize(),
        );
        Ok(())
    };
    visit_chart(chart, &mut add).map_err(failed("read", chart))?;
    hashes.sort();
    let mut digest = hex::encode(Sha256::digest(hashes.concat()));
    digest.truncate(DIGEST_LENGTH);
    let folder = match chart.is_dir() {
        true => files.argument(chart),
        false => unpacked(chart, files)?,
    };
    let destination = files.folder("with-digest")?;
    // Flux parses the version, and prints it again.
    let release = version
        .split('+')
        .next()
        .unwrap_or(version)
        .trim_start_matches('v');
    let package = Cmd::new("helm").arg("package").arg(folder);
    let package = package.args(["--version", &format!("{release}+{digest}"), "--destination"]);
    commands.run(package.arg(&destination)).await?;
    Ok(Repacked {
        archive: only_archive(&destination)?,
        digest,
    })
}

/// `helm package` takes only a folder.
fn unpacked(archive: &Path, files: &Files) -> Result<PathBuf> {
    let folder = files.folder("unpacked")?;
    let unpack = |file| tar::Archive::new(GzDecoder::new(file)).unpack(&folder);
    File::open(archive)
        .and_then(unpack)
        .map_err(failed("unpack", archive))?;
    only_archive(&folder)
}
