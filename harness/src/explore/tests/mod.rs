//! Charts as plain data, and the properties that hold for any template.

pub mod generated;
mod mutated;

use serde_json::{Value, json};

use super::chart::Charts;
use super::model::Model;
use super::values::{Configuration, Key, Setting, Trust};

const KUBERNETES: &str = "1.34.0";

/// The chart `shop`, with these files.
pub fn charts(files: &[(&str, &str)]) -> Charts {
    let own = [("Chart.yaml", "{apiVersion: v2, name: shop, version: 1.0.0}")];
    let files = own.iter().chain(files);
    Charts::of(
        files
            .map(|(path, text)| (path.to_string(), text.as_bytes().to_vec()))
            .collect(),
    )
}

pub fn model_of(files: &[(&str, &str)]) -> Model {
    Model::new(charts(files), json!({}), KUBERNETES)
}

/// Of a chart with one template.
#[track_caller]
pub fn model(values: &str, template: &str) -> Model {
    let model = model_of(&[("values.yaml", values), ("templates/all.yaml", template)]);
    assert_eq!(model.obstacles, [], "{template}");
    model
}

/// `*` stands for an item.
pub fn key(dotted: &str) -> Key {
    dotted
        .split('.')
        .fold(Key::default(), |key, name| match name {
            "*" => key.item(),
            _ => key.field(name),
        })
}

/// `settings` is a map from dotted keys.
pub fn configuration(settings: Value) -> Configuration {
    let setting =
        |(name, value): (&String, &Value)| (key(name), Setting::new(value.clone(), Trust::Offered));
    Configuration {
        settings: settings.as_object().unwrap().iter().map(setting).collect(),
        ..Configuration::default()
    }
}

/// The reverse of [`configuration`].
pub fn settings(configuration: &Configuration) -> Value {
    let all = configuration.settings.iter();
    Value::from_iter(all.map(|(key, it)| (key.to_string(), it.value.clone())))
}
