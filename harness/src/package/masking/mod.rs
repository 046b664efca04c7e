//! Tells the record what to mask in manifests and Helm values, and what to leave readable.

mod set_values;

use std::borrow::Borrow;
use std::path::{Path, PathBuf};

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::Value;

use super::helm::chart_files;
use super::render::values::ChartInput;
use crate::manifest::Document;
use crate::record::Recorder;
use crate::record::masking::Secrets;
use crate::scenario::{Action, HelmFlag, Scenario};
use crate::yaml::{self, Extent};

const MAX_BYTES: usize = 16 << 20;

/// Call this before any command can print them. An object that is refused never shows in a watch.
pub fn learn_secrets(documents: &[Document], recorder: &Recorder) {
    recorder.learn_names(documents.iter().map(|document| &*document.name));
    let objects = documents.iter().filter(|document| !document.is_crd());
    learn_objects(objects.filter_map(|it| it.value().ok()), recorder);
}

/// The same for objects that are parsed already.
pub fn learn_objects(objects: impl Iterator<Item = impl Borrow<Value>>, recorder: &Recorder) {
    let mut secrets = Secrets::default();
    for object in objects {
        let object = object.borrow();
        secrets.search_object(object);
        if object["kind"] == "Secret" {
            for (key, value) in entries(object) {
                recorder.learn_secret(&value);
                secrets.search_entry(key, str::from_utf8(&value).unwrap_or_default());
            }
        }
    }
    recorder.learn_secrets(&secrets);
}

/// Searches the values of each package and step, as far as their files exist yet.
pub fn search_values(scenario: &Scenario, secrets: &mut Secrets) {
    let folder = &scenario.folder;
    for package in scenario.packages.values() {
        secrets.search_fields(&package.values);
        let flags = HelmFlag::words(&package.helm_args);
        search_inputs(&package.values_files, &package.set, &flags, folder, secrets);
    }
    for step in scenario.all_steps() {
        if let Some(Action::Install(deploy) | Action::Upgrade(deploy)) = &step.action {
            secrets.search_fields(&deploy.values);
            let flags = HelmFlag::words(&deploy.helm_args);
            search_inputs(&[], &[], &flags, folder, secrets);
        }
    }
}

/// Call this before the chart's first render. A step may have made its files. `folder` is where Helm runs.
pub fn learn_chart(chart: &ChartInput, folder: &Path, recorder: &Recorder) {
    let mut secrets = Secrets::default();
    let (files, flags) = (&chart.values_files, &chart.render_flags);
    search_inputs(files, &chart.set, flags, folder, &mut secrets);
    for values in chart_files::all_default_values(&chart.path) {
        search_values_file(&values, &mut secrets);
    }
    recorder.learn_secrets(&secrets);
}

fn search_inputs(
    files: &[PathBuf],
    set: &[String],
    flags: &[String],
    folder: &Path,
    secrets: &mut Secrets,
) {
    let mut files = files.to_vec();
    let mut pairs = Vec::from_iter(set.iter().flat_map(|it| set_values::pairs(it)));
    let literal = |(key, text): (&str, &str)| (key.into(), text.into());
    for flag in HelmFlag::group(flags) {
        let value = flag.value().unwrap_or_default();
        match flag.name() {
            "--values" | "-f" => files.extend(value.split(',').map(|it| folder.join(it))),
            "--set" | "--set-string" => pairs.extend(set_values::pairs(value)),
            "--set-literal" => pairs.extend(value.split_once('=').map(literal)),
            "--set-json" => pairs.extend(set_values::json_pairs(value)),
            "--set-file" => {
                for (key, file) in set_values::pairs(value) {
                    let content = read(&folder.join(file.as_str().unwrap_or_default()));
                    pairs.push((key, String::from_utf8_lossy(&content).into()));
                }
            }
            _ => secrets.search_arguments(flag.words.clone()),
        }
    }
    for pair in &pairs {
        // A value that a later one replaces is on the command line all the same.
        secrets.search(&set_values::tree([pair]));
    }
    secrets.search(&set_values::tree(&pairs));
    files
        .iter()
        .for_each(|file| search_values_file(&read(file), secrets));
}

fn search_values_file(bytes: &[u8], secrets: &mut Secrets) {
    let text = yaml::decode(bytes).unwrap_or_else(|_| String::from_utf8_lossy(bytes));
    for document in text.split("\n---") {
        match yaml::parse_value(document, Extent::Whole) {
            Ok(values) => secrets.search(&values),
            // Helm may quote what it cannot read.
            Err(_) => secrets.search_text(document),
        }
    }
}

/// Empty for what is no plain file: a pipe can be read only once, and that is for Helm to do.
fn read(file: &Path) -> Vec<u8> {
    let content = file.is_file().then(|| yaml::read_at_most(file, MAX_BYTES));
    content.and_then(Result::ok).unwrap_or_default()
}

/// A Secret's keys, with their decoded values.
fn entries(secret: &Value) -> Vec<(&str, Vec<u8>)> {
    let mut entries = Vec::new();
    for (key, value) in scalars("", &secret["stringData"]) {
        entries.push((key, value.into()));
    }
    for (key, value) in scalars("", &secret["data"]) {
        // The server skips line breaks, and quotes a value that is not base64 unchanged.
        let decoded = STANDARD.decode(value.replace(['\r', '\n'], ""));
        entries.push((key, decoded.unwrap_or(value.into())));
    }
    entries
}

/// The server refuses a number or a map in place of text, and quotes it as it does so.
fn scalars<'a>(key: &'a str, value: &'a Value) -> Vec<(&'a str, String)> {
    match value {
        Value::String(text) => vec![(key, text.clone())],
        Value::Number(number) => vec![(key, number.to_string())],
        Value::Array(items) => items.iter().flat_map(|it| scalars(key, it)).collect(),
        Value::Object(fields) => fields
            .iter()
            .flat_map(|(key, it)| scalars(key, it))
            .collect(),
        Value::Null | Value::Bool(_) => Vec::new(),
    }
}
