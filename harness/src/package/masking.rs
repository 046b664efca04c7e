//! Tells the record what to mask in a set of manifests, and what to leave readable.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::Value;

use crate::manifest::Document;
use crate::record::Recorder;

/// Call this before any command can print them. A Secret that is refused never shows in a watch.
pub fn learn_secrets(documents: &[Document], recorder: &Recorder) {
    recorder.learn_names(documents.iter().map(|document| &*document.name));
    let secrets = documents
        .iter()
        .filter(|document| document.kind == "Secret");
    for secret in secrets.filter_map(|secret| secret.value().ok()) {
        for value in scalars(&secret["stringData"]) {
            recorder.learn_secret(value.as_bytes());
        }
        for value in scalars(&secret["data"]) {
            // The server skips line breaks, and quotes a value that is not base64 unchanged.
            let decoded = STANDARD.decode(value.replace(['\r', '\n'], ""));
            recorder.learn_secret(&decoded.unwrap_or(value.into()));
        }
    }
}

/// The server refuses a number or a map in place of text, and quotes it as it does so.
fn scalars(value: &Value) -> Vec<String> {
    match value {
        Value::String(text) => vec![text.clone()],
        Value::Number(number) => vec![number.to_string()],
        Value::Array(items) => items.iter().flat_map(scalars).collect(),
        Value::Object(fields) => fields.values().flat_map(scalars).collect(),
        Value::Null | Value::Bool(_) => Vec::new(),
    }
}
