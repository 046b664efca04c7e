//! Tells the record which of the user's values go into Secrets, since a finding may print one.

use super::model::Model;
use super::render::Rendering;
use super::values::{Key, leaves, strings};
use crate::package::learn_objects;
use crate::record::Recorder;

/// `made` is the render with those values.
pub fn learn(model: &Model, made: &Rendering, recorder: &Recorder) {
    let objects = || made.objects().map(|it| it.1);
    recorder.learn_names(model.names().iter().map(String::as_str));
    recorder.learn_names(objects().map(|it| it.name()));
    let without_crds = objects().filter(|it| it.id.kind() != "crd");
    learn_objects(without_crds.map(|it| &it.body), recorder);

    // The render lacks a Secret that is turned off, or that the value breaks.
    for (key, value) in leaves(&Key::default(), &model.given) {
        if model
            .reading
            .into_secrets
            .iter()
            .any(|it| it.is_within(&key))
        {
            let number = value.as_number().map(ToString::to_string);
            for text in strings(value).into_iter().chain(number.as_deref()) {
                recorder.learn_secret(text.as_bytes());
            }
        }
    }
}
