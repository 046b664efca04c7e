//! Reads a part of an object as one of k8s-openapi's types.
//!
//! Those refuse a whole pod for one `null` label, which the API server accepts. So what does not fit
//! is mended or left out, and the rest is still read.

use std::any::Any;
use std::borrow::Cow;
use std::sync::OnceLock;

use serde::de::DeserializeOwned;
use serde_json::Value;
use serde_path_to_error::{Path, Segment};

pub trait Typed: DeserializeOwned + Default + Send + Sync + 'static {}

impl<T: DeserializeOwned + Default + Send + Sync + 'static> Typed for T {}

/// The parts of one object that were read so far. It only grows, so it can lend them out.
#[derive(Debug, Default)]
pub(super) struct TypedParts(OnceLock<Box<Part>>);

#[derive(Debug)]
struct Part {
    pointer: &'static str,
    value: Box<dyn Any + Send + Sync>,
    others: TypedParts,
}

impl TypedParts {
    pub fn get<T: Typed>(&self, body: &Value, pointer: &'static str) -> &T {
        let part = self.0.get_or_init(|| {
            Box::new(Part {
                pointer,
                value: Box::new(body.pointer(pointer).map_or_else(T::default, read)),
                others: Self::default(),
            })
        });
        match part.value.downcast_ref() {
            Some(value) if part.pointer == pointer => value,
            _ => part.others.get(body, pointer),
        }
    }
}

fn read<T: Typed>(json: &Value) -> T {
    let mut json = Cow::Borrowed(json);
    loop {
        let misfit = match serde_path_to_error::deserialize(&*json) {
            Ok(typed) => return typed,
            Err(error) => error,
        };
        if mend(json.to_mut(), misfit.path()).is_none() {
            return T::default();
        }
    }
}

/// A scalar is tried once more as text, where `null` is `""` as for the API server. All else is removed.
fn mend(json: &mut Value, misfit: &Path) -> Option<()> {
    let mut segments = misfit.iter();
    let last = segments.next_back()?;
    let parent = segments.try_fold(json, child)?;
    let value = child(parent, last)?;
    match (&*value, last) {
        (Value::Null, _) => *value = "".into(),
        (Value::Bool(_) | Value::Number(_), _) => *value = value.to_string().into(),
        (_, Segment::Seq { index }) => drop(parent.as_array_mut()?.remove(*index)),
        _ => drop(parent.as_object_mut()?.remove(&last.to_string())?),
    }
    Some(())
}

fn child<'a>(parent: &'a mut Value, segment: &Segment) -> Option<&'a mut Value> {
    match segment {
        Segment::Seq { index } => parent.get_mut(index),
        Segment::Map { key } => parent.get_mut(key),
        Segment::Enum { .. } | Segment::Unknown => None,
    }
}

#[cfg(test)]
mod tests {
    use k8s_openapi::api::core::v1::PodSpec;
    use k8s_openapi::api::rbac::v1::PolicyRule;
    use serde_json::json;

    use super::*;

    fn yaml(text: &str) -> Value {
        serde_yaml::from_str(text).unwrap()
    }

    /// Compares with what k8s-openapi itself makes of `clean`.
    fn assert_reads_as(rendered: &str, clean: &str) {
        let clean: PodSpec = serde_json::from_value(yaml(clean)).unwrap();
        assert_ne!(clean, PodSpec::default());
        assert_eq!(read::<PodSpec>(&yaml(rendered)), clean, "{rendered}");
    }

    #[test]
    fn a_pod_that_the_api_server_accepts_is_read_whole() {
        assert_reads_as(
            "{hostPID: true, volumes: null, affinity: null, nodeSelector: {gpu: null}, tolerations: [null], later: 1,
              containers: [{name: a, env: null, args: [null, b], resources: {limits: {cpu: 1, memory: 0.5, gpu: null}}}]}",
            "{hostPID: true, nodeSelector: {gpu: ''}, tolerations: [],
              containers: [{name: a, args: ['', b], resources: {limits: {cpu: '1', memory: '0.5', gpu: ''}}}]}",
        );
    }

    #[test]
    fn an_invalid_pod_loses_only_what_does_not_fit() {
        assert_reads_as(
            "{hostPID: true, hostIPC: 1, volumes: {}, securityContext: {runAsUser: '1000', runAsNonRoot: true},
              containers: [text, {image: 'a:1', env: [{name: PORT, value: 80}, {name: B, value: {a: b}}], ports: [hostPort: 9999999999]}]}",
            "{hostPID: true, securityContext: {runAsNonRoot: true},
              containers: [{name: '', image: 'a:1', env: [{name: PORT, value: '80'}, name: B], ports: [{}]}]}",
        );
        assert_eq!(read::<PodSpec>(&json!("text")), PodSpec::default());
    }

    #[test]
    fn each_part_is_read_once_and_kept_apart() {
        let body = json!({"a": [{"verbs": ["get"]}], "b": [null, {"verbs": ["list"]}]});
        let parts = TypedParts::default();
        let rules = |pointer| parts.get::<Vec<PolicyRule>>(&body, pointer);
        assert_eq!(rules("/a")[0].verbs, ["get"]);
        assert_eq!(rules("/b")[0].verbs, ["list"]);
        assert!(rules("/c").is_empty());
        assert!(std::ptr::eq(rules("/a"), rules("/a")));
    }
}
