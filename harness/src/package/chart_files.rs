//! Reads the files of a chart, be it a folder or an archive.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::Path;

use flate2::Compression;
use flate2::read::GzDecoder;
use flate2::write::GzEncoder;
use regex::bytes::Regex;
use walkdir::WalkDir;

type Visitor<'a> = dyn FnMut(&str, &[u8]) -> io::Result<()> + 'a;

/// Whether a template of the chart or of a subchart calls `lookup`.
pub(super) fn calls_lookup(chart: &Path) -> io::Result<bool> {
    let call = Regex::new(r#"[({=]-?\s*lookup\s"#).map_err(io::Error::other)?;
    let mut is_called = false;
    let mut search = |_: &str, content: &[u8]| {
        is_called |= call.is_match(content);
        Ok(())
    };
    if chart.is_file() {
        visit_archive(&mut File::open(chart)?, &mut search)?;
    }
    let folders = ["templates", "charts"].map(|folder| WalkDir::new(chart.join(folder)));
    for entry in folders.into_iter().flat_map(|it| it.follow_links(true)) {
        if let Some(file) = entry.ok().filter(|it| it.file_type().is_file()) {
            let name = file.path().strip_prefix(chart).unwrap_or(file.path());
            visit_file(
                &name.to_string_lossy(),
                &fs::read(file.path())?,
                &mut search,
            )?;
        }
    }
    Ok(is_called)
}

/// `None` if the chart has no values.yaml that can be read.
pub(super) fn default_values(chart: &Path) -> Option<serde_json::Value> {
    const FILE: &str = "values.yaml";
    let mut bytes = Vec::new();
    if chart.is_dir() {
        bytes = fs::read(chart.join(FILE)).ok()?;
    } else {
        let mut keep = |path: &str, content: &[u8]| match path {
            FILE => bytes.write_all(content),
            _ => Ok(()),
        };
        visit_archive(&mut File::open(chart).ok()?, &mut keep).ok()?;
    }
    crate::yaml::one_value(&bytes).ok()
}

/// The files that Helm stores with a release, by their compressed size, largest first.
pub(super) fn by_size(archive: &Path) -> io::Result<Vec<(String, usize)>> {
    let mut files = Vec::new();
    visit_archive(&mut File::open(archive)?, &mut |path, content| {
        let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
        encoder.write_all(content)?;
        files.push((path.to_owned(), encoder.finish()?.len()));
        Ok(())
    })?;
    // Of a subchart, a release holds only what was rendered.
    files.retain(|(path, _)| !path.starts_with("charts/") || path.contains("/templates/"));
    files.sort_by_key(|(_, size)| std::cmp::Reverse(*size));
    Ok(files)
}

fn visit_archive(archive: &mut dyn Read, visit: &mut Visitor) -> io::Result<()> {
    for entry in tar::Archive::new(GzDecoder::new(archive)).entries()? {
        let (mut entry, mut content) = (entry?, Vec::new());
        entry.read_to_end(&mut content)?;
        let path = entry.path()?.display().to_string();
        let (_chart, path) = path.split_once('/').unwrap_or_default();
        visit_file(path, &content, visit)?;
    }
    Ok(())
}

fn visit_file(path: &str, mut content: &[u8], visit: &mut Visitor) -> io::Result<()> {
    let is_subchart = path.starts_with("charts/") && path.ends_with(".tgz");
    match is_subchart {
        true => visit_archive(&mut content, &mut |inner, content| {
            visit(&format!("{path}/{inner}"), content)
        }),
        false => visit(path, content),
    }
}
