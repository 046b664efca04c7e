//! Copies of a chart, changed for one purpose.

use std::path::Path;

use super::helm::write;
use super::printer::print;
use crate::explore::chart::Charts;
use crate::explore::model::Model;
use crate::package::PackageError;

const DRIVER: &str = include_str!("driver.tpl");
/// Helm runs the deepest template first.
pub const DRIVER_FILE: &str =
    "templates/z/z/z/z/z/z/z/z/z/z/z/z/z/z/z/z/z/z/z/z/kindwalk-driver.yaml";
pub const MAX_REQUESTS: usize = 120;

/// A chart that renders the requests in its value `kindwalkBatch`.
pub fn write_driven(model: &Model, folder: &Path) -> Result<(), PackageError> {
    let charts = &model.charts;
    let reads_crds = charts.mentions("crds/");
    for (path, content) in &charts.files {
        let template = charts.templates.iter().position(|it| it.path == *path);
        let is_crd = charts
            .all
            .iter()
            .any(|it| path.starts_with(&format!("{}crds/", it.folder)));
        match template.map(|it| &model.programs.files[it]) {
            Some(Ok(program)) => write(&folder.join(unpacked(path)), print(program))?,
            None if path.ends_with("values.schema.json") || is_crd && !reads_crds => {}
            _ => write(&folder.join(unpacked(path)), content)?,
        }
    }
    // Each request has a line of its own, since an error names only the line.
    let call = |index| {
        let include =
            format!(r#"include "kindwalk.render" (list $batch (index $requests {index}))"#);
        format!("{{{{- if gt (len $requests) {index} }}}}{{{{ {include} }}}}{{{{ end }}}}\n")
    };
    write(
        &folder.join(DRIVER_FILE),
        DRIVER.to_owned() + &String::from_iter((0..MAX_REQUESTS).map(call)),
    )
}

/// The request that an error of Helm's is about.
pub fn failed_request(error: &str) -> Option<usize> {
    let line = regex::regex!(r"kindwalk-driver\.yaml:(\d+)").captures(error)?;
    line[1]
        .parse::<usize>()
        .ok()?
        .checked_sub(DRIVER.lines().count() + 1)
}

pub fn write_unchanged(charts: &Charts, folder: &Path) -> Result<(), PackageError> {
    let mut files = charts.files.iter();
    files.try_for_each(|(path, content)| write(&folder.join(unpacked(path)), content))
}

/// An archive's paths are its maker's to choose, and must stay in the folder.
fn unpacked(path: &str) -> String {
    Vec::from_iter(path.split('/').filter(|it| !matches!(*it, "" | "." | ".."))).join("/")
}
