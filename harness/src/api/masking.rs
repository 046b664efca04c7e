//! Tells the recorder which values in the cluster to mask, and which names to leave readable.

use std::io::Read;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use flate2::read::GzDecoder;
use serde::Deserialize;
use serde_json::Value;

use crate::kube::{Object, text};
use crate::record::Recorder;
use crate::record::masking::Secrets;

/// These are large or change often, and hold no setting of a program.
#[rustfmt::skip]
const KINDS_WITHOUT_SETTINGS: [&str; 9] = [
    "clusterrole", "controllerrevision", "crd", "endpoints", "endpointslice", "event", "lease", "node", "role",
];
const MAX_RELEASE_BYTES: u64 = 64 << 20;

pub(super) fn learn(object: &Object, recorder: &Recorder) {
    recorder.learn_names([object.id.as_str(), object.name()]);
    let mut secrets = Secrets::default();
    match object.id.kind() {
        "secret" => learn_data(object, &mut secrets, recorder),
        kind if KINDS_WITHOUT_SETTINGS.contains(&kind) => return,
        _ => secrets.search_object(&object.body),
    }
    recorder.learn_secrets(&secrets);
}

fn learn_data(secret: &Object, secrets: &mut Secrets, recorder: &Recorder) {
    for (key, value) in secret.body["data"].as_object().into_iter().flatten() {
        let Ok(value) = STANDARD.decode(text(value)) else {
            continue;
        };
        match text(&secret.body["type"]) {
            // The recorder masks a release by its shape. Helm stores it before it changes anything,
            // and it is the only place where the values of a script's own `helm` show.
            "helm.sh/release.v1" => {
                if text(&secret.metadata()["labels"]["status"]).starts_with("pending") {
                    values_of(&value)
                        .iter()
                        .flatten()
                        .for_each(|it| secrets.search(it));
                }
            }
            "kubernetes.io/service-account-token" if key == "namespace" => {}
            "bootstrap.kubernetes.io/token" if key != "token-secret" => {}
            _ => {
                recorder.learn_secret(&value);
                secrets.search_entry(key, str::from_utf8(&value).unwrap_or_default());
            }
        }
    }
}

/// The values that a stored release was given, and its chart's own.
fn values_of(release: &[u8]) -> Option<[Value; 2]> {
    #[derive(Deserialize)]
    struct Release {
        #[serde(default)]
        config: Value,
        chart: Chart,
    }
    #[derive(Deserialize)]
    struct Chart {
        #[serde(default)]
        values: Value,
    }
    let (compressed, mut json) = (STANDARD.decode(release).ok()?, Vec::new());
    let mut reader = GzDecoder::new(&compressed[..]).take(MAX_RELEASE_BYTES);
    reader.read_to_end(&mut json).ok()?;
    let release: Release = serde_json::from_slice(&json).ok()?;
    Some([release.config, release.chart.values])
}
