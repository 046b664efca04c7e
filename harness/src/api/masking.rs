//! Tells the recorder which values in the cluster to mask, and which names to leave readable.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use crate::model::{Object, text};
use crate::record::Recorder;

pub(super) fn learn(object: &Object, recorder: &Recorder) {
    recorder.learn_names([object.id.as_str(), object.name()]);
    let ("secret", Some(data)) = (object.id.kind(), object.body["data"].as_object()) else {
        return;
    };
    for (key, value) in data {
        let is_public = match text(&object.body["type"]) {
            // The recorder masks a release by its shape.
            "helm.sh/release.v1" => true,
            "kubernetes.io/service-account-token" => key == "namespace",
            "bootstrap.kubernetes.io/token" => key != "token-secret",
            _ => false,
        };
        if !is_public && let Ok(value) = STANDARD.decode(text(value)) {
            recorder.learn_secret(&value);
        }
    }
}
