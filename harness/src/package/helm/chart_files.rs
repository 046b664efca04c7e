//! Reads the files of a chart, be it a folder or an archive.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::Path;

use flate2::Compression;
use flate2::read::GzDecoder;
use flate2::write::GzEncoder;
use walkdir::WalkDir;

use super::go_template::{calls, holds_call, quotes_call};
use crate::package::render::values::ChartInput;

pub const MAX_FILE_BYTES: u64 = 5 << 20;

type Visitor<'a> = dyn FnMut(&str, &[u8]) -> io::Result<()> + 'a;

/// Whether a template of the chart or of a subchart calls `lookup`, be it through `tpl` on a
/// string, a file or a value.
pub fn calls_lookup(chart: &ChartInput) -> io::Result<bool> {
    const LOOKUP: &str = "lookup";
    let (mut is_called, mut calls_tpl, mut is_in_text) = (false, false, false);
    visit_chart(&chart.path, &mut |path, content| {
        let has = |word| String::from_utf8_lossy(content).contains(word);
        if path.split('/').any(|folder| folder == "templates") {
            is_called |= has(LOOKUP) && calls(content, LOOKUP);
            is_in_text |= has(LOOKUP) && quotes_call(content, LOOKUP);
            calls_tpl |= has("tpl") && calls(content, "tpl");
        } else if !path.ends_with(".md") {
            is_in_text |= has(LOOKUP) && holds_call(content, LOOKUP);
        }
        Ok(())
    })?;
    let files = chart.values_files.iter().filter_map(|it| fs::read(it).ok());
    let flags = chart.set.iter().chain(&chart.render_flags);
    let mut values = files.chain(flags.map(|it| it.clone().into_bytes()));
    Ok(is_called || calls_tpl && (is_in_text || values.any(|it| holds_call(&it, LOOKUP))))
}

/// Hidden folders, such as .git, hold nothing that a template reads.
pub fn visit_chart(chart: &Path, visit: &mut Visitor) -> io::Result<()> {
    if chart.is_file() {
        return visit_archive(&mut File::open(chart)?, visit);
    }
    let entries = WalkDir::new(chart)
        .follow_links(true)
        .min_depth(1)
        .into_iter();
    let entries = entries.filter_entry(|it| !it.file_name().as_encoded_bytes().starts_with(b"."));
    // Helm loads no larger file, so .helmignore leaves these out.
    let is_loaded = |file: &walkdir::DirEntry| {
        (file.metadata()).is_ok_and(|it| it.is_file() && it.len() <= MAX_FILE_BYTES)
    };
    for file in entries.flatten().filter(is_loaded) {
        let name = file.path().strip_prefix(chart).unwrap_or(file.path());
        visit_file(&name.to_string_lossy(), &fs::read(file.path())?, visit)?;
    }
    Ok(())
}

/// One of the chart's own files, such as its values.yaml.
pub fn read(chart: &Path, name: &str) -> Option<Vec<u8>> {
    if chart.is_dir() {
        return fs::read(chart.join(name)).ok();
    }
    let mut archive = tar::Archive::new(GzDecoder::new(File::open(chart).ok()?));
    let mut entries = archive.entries().ok()?.map_while(Result::ok);
    let mut entry = entries.find(|it| it.path().is_ok_and(|it| it.iter().skip(1).eq([name])))?;
    let mut bytes = Vec::new();
    entry.read_to_end(&mut bytes).ok().map(|_| bytes)
}

/// The values.yaml of the chart and of each subchart, as far as they can be read.
pub fn all_default_values(chart: &Path) -> Vec<Vec<u8>> {
    let mut found = Vec::new();
    let mut keep = |path: &str, content: &[u8]| {
        if Path::new(path).ends_with("values.yaml") {
            found.push(content.to_vec());
        }
        Ok(())
    };
    // Helm says what is wrong with a chart that cannot be read.
    let _ = visit_chart(chart, &mut keep);
    found
}

/// The files that Helm stores with a release, by their compressed size, largest first.
pub fn by_size(archive: &Path) -> io::Result<Vec<(String, usize)>> {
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
        if entry.header().entry_type().is_dir() {
            continue;
        }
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

#[cfg(test)]
mod tests {
    use super::*;

    fn looks_up(template: &str, file: &str, content: &str) -> bool {
        let folder = tempfile::tempdir().unwrap();
        for (name, text) in [("chart/templates/a.yaml", template), (file, content)] {
            let path = folder.path().join(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
        }
        let chart = ChartInput {
            path: folder.path().join("chart"),
            values_files: vec![folder.path().join("mine.yaml")],
            ..ChartInput::default()
        };
        calls_lookup(&chart).unwrap()
    }

    #[test]
    fn lookup_counts_in_templates_and_in_what_tpl_may_be_given() {
        let call = r#"{{ if lookup "v1" "Secret" "a" "b" }}{{ end }}"#;
        let (tpl, value) = ("{{ tpl .Values.a . }}", format!("a: {call:?}"));
        assert!(looks_up("", "chart/charts/db/templates/_a.tpl", call));
        assert!(looks_up(&format!("{{{{ tpl {call:?} . }}}}"), "other", ""));
        for file in ["chart/values.yaml", "chart/files/a.conf", "mine.yaml"] {
            assert!(looks_up(tpl, file, &value), "{file}");
            assert!(!looks_up("{{ .Values.a }}", file, &value), "{file}");
            assert!(!looks_up(tpl, file, &format!("# {value}")), "{file}");
        }
        assert!(!looks_up(tpl, "chart/README.md", call));
    }
}
