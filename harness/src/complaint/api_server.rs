//! The API server's words for a valid object that it does not take.

use regex::regex;

use super::groups::groups;
use super::known::{ApiKind, Complaint, Conflict, Named, WebhookError};
use crate::kube::Id;

pub(super) fn parse(text: &str) -> Vec<Complaint> {
    [conflicts(text), other_objects(text), admission(text)].concat()
}

fn conflicts(text: &str) -> Vec<Complaint> {
    let of_object = regex!(
        r"(?:while applying object \S*/(\S+) \S*, Kind=(\w+): )?Apply failed with \d+ conflicts?: ((?:[^\n&]|\n- |\nconflicts? with)+)"
    );
    let of_manager =
        regex!(r#"conflicts? with "([^"]+)"[^.\n]*(?:\.[\w./]+)?:((?:\s+(?:- )?\.\S+)+)"#);
    let mut found = Vec::new();
    for [name, kind, conflicts] in groups(of_object, text) {
        let object = (!name.is_empty()).then_some(Named { kind, name });
        for [manager, paths] in groups(of_manager, &conflicts) {
            let paths = paths.split_whitespace();
            let fields = paths.filter_map(|it| Some(it.strip_prefix('.')?.to_owned()));
            let (object, fields) = (object.clone(), fields.collect());
            found.push(Complaint::Conflict(Conflict {
                object,
                manager,
                fields,
            }));
        }
    }
    found
}

/// Those that are in the way, or are missing.
fn other_objects(text: &str) -> Vec<Complaint> {
    let mut found = Vec::new();
    let exists = regex!(r#"([a-z]+)(?:\.[a-z0-9.-]+)? "([^"]+)" already exists"#);
    for [plural, name] in groups(exists, text) {
        found.push(Complaint::AlreadyExists(plural, name));
    }
    if let Some([name]) = groups(regex!(r#"namespaces "([^"]+)" not found"#), text).first() {
        found.push(Complaint::NoNamespace(Id::new("namespace", None, name)));
    }
    for [name] in groups(regex!(r#"RuntimeClass "([^"]+)" not found"#), text) {
        found.push(Complaint::NoClass(Id::new("runtimeclass", None, &name)));
    }
    for [name] in groups(regex!(r"no PriorityClass with name (\S+) was found"), text) {
        found.push(Complaint::NoClass(Id::new("priorityclass", None, &name)));
    }
    found
}

/// Webhooks, policies and quotas.
fn admission(text: &str) -> Vec<Complaint> {
    let mut found = Vec::new();
    let denied = regex!(r#"admission webhook "([^"]+)" denied the request:\s*(.*)"#);
    for [name, reason] in groups(denied, text) {
        found.push(Complaint::WebhookDenied(WebhookError { name, reason }));
    }
    let policy = regex!(
        r#"\S+ "[^"]+" is (?:forbidden|invalid): (?:: )?(?:ValidatingAdmissionPolicy|violates PodSecurity|exceeded quota|failed quota).*"#
    );
    for message in policy.find_iter(text) {
        found.push(Complaint::PolicyDenied(message.as_str().into()));
    }
    let down = regex!(r#"failed calling webhook "([^"]+)".*: (.*)"#);
    for [name, reason] in groups(down, text) {
        found.push(Complaint::WebhookDown(WebhookError { name, reason }));
    }
    let conversion = regex!(r"conversion webhook for (\S+), Kind=(\w+) failed");
    for [version, kind] in groups(conversion, text) {
        found.push(Complaint::ConversionDown(ApiKind { kind, version }));
    }
    if text.contains("unable to handle the request") {
        found.push(Complaint::ApiDown);
    }
    found
}
