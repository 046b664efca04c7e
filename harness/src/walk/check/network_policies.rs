//! An `http` check goes by port-forward, past any NetworkPolicy. It must not be read as a test of one.

use crate::check;
use crate::kube::{Object, PodTemplate, items};
use crate::record::CoverageGap;
use crate::scenario::{Step, Subject};
use crate::walk::session::Session;

pub fn record_bypassed(session: &Session, step: &Step) {
    let now = session.mirror.now();
    let endpoints = step.expect.iter().filter_map(|it| match &it.subject {
        Subject::Http(http) if session.runs_containers() => check::endpoints(http, &now).ok(),
        _ => None,
    });
    let pods = Vec::from_iter(endpoints.flatten().map(|(pod, _)| pod));
    for policy in now.all("networkpolicy") {
        if pods.iter().any(|pod| guards(policy, pod)) {
            session.emit(CoverageGap::PolicyBypassed(policy.id.clone()));
        }
    }
}

fn guards(policy: &Object, pod: &Object) -> bool {
    items(&policy.spec()["policyTypes"]).contains(&"Ingress".into())
        && PodTemplate::of(pod).is_some_and(|it| it.is_selected_by(policy))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn only_a_policy_on_the_pods_ingress_is_bypassed() {
        let labelled = json!({"metadata": {"labels": {"app": "web"}}});
        let pod = Object::from_manifest("pod/shop/web".into(), labelled);
        for (namespace, selector, direction, expected) in [
            ("shop", json!({}), "Ingress", true),
            (
                "shop",
                json!({"matchLabels": {"app": "web"}}),
                "Ingress",
                true,
            ),
            (
                "shop",
                json!({"matchLabels": {"app": "db"}}),
                "Ingress",
                false,
            ),
            ("shop", json!({}), "Egress", false),
            ("other", json!({}), "Ingress", false),
        ] {
            let id = format!("networkpolicy/{namespace}/a").as_str().into();
            let body = json!({"spec": {"podSelector": selector, "policyTypes": [direction]}});
            assert_eq!(guards(&Object::from_manifest(id, body), &pod), expected);
        }
    }
}
