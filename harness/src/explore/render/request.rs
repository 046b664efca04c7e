//! What the driver is told of one configuration.

use std::collections::BTreeSet;

use serde::Serialize;
use serde_json::{Value, json};

use super::target::Target;
use crate::explore::reader::File;
use crate::explore::values::{Circumstance, Configuration, Key, leaves};

/// A leaf of the values, for the driver to set.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Change<'a> {
    parents: Vec<String>,
    name: String,
    value: &'a Value,
    is_integer: bool,
}

pub fn request(target: &Target, configuration: &Configuration, files: BTreeSet<File>) -> Value {
    let charts = &target.model.charts;
    let own = target
        .integers
        .iter()
        .filter_map(|it| Some((it, it.get(&target.model.base)?, true)));
    let settings = configuration
        .settings
        .iter()
        .map(|(key, it)| (key, &it.value, it.is_integer));
    let mut changes = Vec::new();
    for (key, value, is_integer) in own.chain(settings) {
        // Helm hands `global` down to every subchart.
        let is_global = key.names().next() == Some("global");
        let charts = charts
            .all
            .iter()
            .take(if is_global { usize::MAX } else { 1 });
        for (leaf, value) in charts.flat_map(|it| leaves(&it.key.join(key.segments()), value)) {
            let parents = Key::parent(&leaf).names().map(str::to_owned).collect();
            changes.push(Change {
                parents,
                name: leaf.name().into(),
                value,
                is_integer,
            });
        }
    }
    let templates = files.into_iter().map(|it| &charts.templates[it]);
    let files = templates.map(|it| json!({"name": it.name, "chart": charts.all[it.chart].name}));
    let suffix = |circumstance, text| {
        if configuration.has(&circumstance) {
            text
        } else {
            ""
        }
    };
    let installation = target.installation_in(configuration);
    json!({
        "changes": changes,
        "files": Vec::from_iter(files),
        "apis": target.apis_in(configuration),
        "release": installation.release,
        "namespace": installation.namespace,
        "isUpgrade": configuration.has(&Circumstance::Upgrade),
        "vendor": suffix(Circumstance::VendorVersion, Circumstance::VENDOR_SUFFIX),
        "digest": suffix(Circumstance::Digest, Circumstance::DIGEST),
    })
}
