//! Files to documents and back, split where kubectl splits them.

use std::path::{Path, PathBuf};

use serde_json::Value;
use serde_json::value::RawValue;

use super::{Document, ManifestError};
use crate::yaml::{self, Extent, decode, pasting_hint, read_at_most};

const MAX_BYTES: usize = 128 << 20;

/// A file, or a folder's `.yaml`, `.yml` and `.json` files by name, without its subfolders.
pub fn read(path: &Path) -> Result<Vec<Document>, ManifestError> {
    let unreadable = |error| ManifestError::new(path.display(), format!("cannot be read: {error}"));
    if !path.is_dir() {
        let bytes = read_at_most(path, MAX_BYTES).map_err(unreadable)?;
        return split(&bytes, &path.display().to_string());
    }
    let mut files = Vec::new();
    for entry in path.read_dir().map_err(unreadable)? {
        let file = entry.map_err(unreadable)?.path();
        let extension = file.extension().and_then(|extension| extension.to_str());
        if matches!(extension, Some("yaml" | "yml" | "json")) && !file.is_dir() {
            files.push(file);
        }
    }
    if files.is_empty() {
        let message = "the folder holds no .yaml, .yml or .json file (subfolders are not read)";
        return Err(ManifestError::new(path.display(), message));
    }
    files.sort();
    read_all(&files)
}

pub fn read_all(paths: &[PathBuf]) -> Result<Vec<Document>, ManifestError> {
    let documents: Result<Vec<_>, _> = paths.iter().map(|path| read(path)).collect();
    Ok(documents?.into_iter().flatten().collect())
}

/// The objects in YAML documents or in a JSON stream. Empty documents are dropped.
pub fn split(bytes: &[u8], origin: &str) -> Result<Vec<Document>, ManifestError> {
    if bytes.len() > MAX_BYTES {
        let message = format!("larger than the limit of {} MiB", MAX_BYTES >> 20);
        return Err(ManifestError::new(origin, message));
    }
    let at = |line: usize| format!("{origin}:{line}");
    let text = decode(bytes)
        .map_err(|error| ManifestError::new(at(error.line.unwrap_or(1)), error.message))?;
    if text.contains("\r---") {
        let message = "lines end in CR alone, so kubectl would miss documents; save it with LF";
        return Err(ManifestError::new(origin, message));
    }
    let pieces = match json_pieces(&text) {
        Some(pieces) => pieces,
        None => yaml_pieces(&text).map_err(|line| {
            ManifestError::new(at(line), "kubectl allows only a comment after `---`")
        })?,
    };
    let mut documents = Vec::new();
    // Helm names a file of `crds/` once, however many documents it holds.
    let mut template = None;
    for (line, piece) in pieces {
        let mut comments = piece.lines().take_while(|line| is_blank_or_comment(line));
        if let Some(source) = comments.find_map(|line| line.strip_prefix("# Source: ")) {
            template = Some(source.trim_end());
        }
        if piece.split(['\n', '\r']).all(is_blank_or_comment) {
            continue;
        }
        let header = yaml::parse_value(piece, Extent::Header).map_err(|error| {
            let within = error.line;
            let cause = error.message + within.map_or("", |within| pasting_hint(piece, within));
            ManifestError::new(at(line + within.unwrap_or(1).saturating_sub(1)), cause)
        })?;
        collect(piece, header, template, &at(line), &mut documents)?;
    }
    Ok(documents)
}

/// A file that kubectl reads as these objects.
pub fn join<'a>(documents: impl IntoIterator<Item = &'a Document>) -> String {
    let mut file = String::new();
    for document in documents {
        // Before the first one too: kubectl takes a file that starts with `{` for a JSON stream.
        file.push_str("---\n");
        match json_that_is_not_yaml(&document.text) {
            Some(value) => file.push_str(&yaml::to_json(&value)),
            None => file.push_str(&document.text),
        }
        // Never a blank line, which would join a block scalar that keeps its line ends.
        if !file.ends_with('\n') {
            file.push('\n');
        }
    }
    file
}

/// JSON has escapes and characters that YAML 1.1 refuses or reads another way.
fn json_that_is_not_yaml(text: &str) -> Option<Value> {
    let value = yaml::as_json(text)?;
    let as_yaml = yaml::parse_value(&format!("---\n{text}"), Extent::Whole);
    (text.contains("\\/") || as_yaml.as_ref() != Ok(&value)).then_some(value)
}

fn collect(
    text: &str,
    mut header: Value,
    template: Option<&str>,
    origin: &str,
    documents: &mut Vec<Document>,
) -> Result<(), ManifestError> {
    let kind = header["kind"].as_str().unwrap_or_default().to_owned();
    let items = match header.get_mut("items").map(Value::take) {
        Some(Value::Array(items)) if !kind.is_empty() => items,
        Some(Value::Null) if kind.ends_with("List") => Vec::new(),
        None if header.is_null() || kind == "List" => Vec::new(),
        _ => {
            documents.push(Document::new(text, &header, template, origin)?);
            return Ok(());
        }
    };
    if text.contains(": !!binary") {
        let message = "`!!binary` inside a List is not supported; separate the objects with `---`";
        return Err(ManifestError::new(origin, message));
    }
    for mut item in items {
        // The items of a typed list, such as a PodList, need not repeat their type.
        if let (Some(item), Some(kind)) = (item.as_object_mut(), kind.strip_suffix("List"))
            && !item.contains_key("kind")
            && !item.contains_key("apiVersion")
        {
            item.insert("kind".into(), kind.into());
            item.insert("apiVersion".into(), header["apiVersion"].clone());
        }
        let text = yaml::to_json(&item);
        collect(&text, item, template, origin, documents)?;
    }
    Ok(())
}

/// Each value with its first line, if the whole text is a JSON stream.
fn json_pieces(text: &str) -> Option<Vec<(usize, &str)>> {
    if !text.trim_start().starts_with('{') {
        return None;
    }
    let mut values = serde_json::Deserializer::from_str(text).into_iter::<&RawValue>();
    let (mut pieces, mut line, mut counted) = (Vec::new(), 1, 0);
    while let Some(value) = values.next() {
        let piece = value.ok()?.get();
        let start = values.byte_offset() - piece.len();
        line += text[counted..start].matches('\n').count();
        counted = start;
        pieces.push((line, piece));
    }
    Some(pieces)
}

/// Each document with its first line. The error is the line of a separator that kubectl refuses.
fn yaml_pieces(text: &str) -> Result<Vec<(usize, &str)>, usize> {
    let (mut pieces, mut first_line, mut start, mut end) = (Vec::new(), 1, 0, 0);
    for (number, line) in (1..).zip(text.split_inclusive('\n')) {
        if let Some(rest) = line.strip_prefix("---") {
            if !is_blank_or_comment(rest) {
                return Err(number);
            }
            if start < end {
                pieces.push((first_line, &text[start..end]));
            }
            (first_line, start) = (number + 1, end + line.len());
        }
        end += line.len();
    }
    pieces.push((first_line, &text[start..]));
    Ok(pieces)
}

fn is_blank_or_comment(line: &str) -> bool {
    let line = line.trim_start();
    line.is_empty() || line.starts_with('#')
}
