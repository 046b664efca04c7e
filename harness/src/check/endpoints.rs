//! Where a client's request to a Service may land.

use std::sync::Arc;

use k8s_openapi::api::discovery::v1::{Endpoint, EndpointPort};

use super::pods::{self, no_such_port, service_port};
use super::{CheckError, Result, lookup};
use crate::kube::{Id, Object, Snapshot, or_empty};
use crate::scenario::HttpCheck;

/// Each pod and port that kube-proxy may choose. For any other kind of object, one pod.
pub fn endpoints(check: &HttpCheck, now: &Snapshot) -> Result<Vec<(Arc<Object>, u16)>> {
    let objects = lookup::named(now, &check.object)?;
    let Some(service) = objects.iter().find(|it| it.id.kind() == "service") else {
        return Ok(vec![pods::endpoint(check, now)?]);
    };
    let port = service_port(service, check.port.as_ref()).ok_or_else(|| no_such_port(check))?;
    let slices = lookup::objects(now, "endpointslice", service.namespace(), None)?;
    let is_own = |it: &&Arc<Object>| it.label("kubernetes.io/service-name") == Some(service.name());
    let (mut ready, mut draining) = (Vec::new(), Vec::new());
    for slice in slices.into_iter().filter(is_own) {
        let mut ports = slice.typed::<Vec<EndpointPort>>("/ports").iter();
        let number = ports.find(|it| or_empty(&it.name) == or_empty(&port.name));
        let Some(number) = number.and_then(|it| u16::try_from(it.port?).ok()) else {
            continue;
        };
        for endpoint in slice.typed::<Vec<Endpoint>>("/endpoints") {
            let Some(pod) = pod_of(endpoint, now) else {
                continue;
            };
            let conditions = endpoint.conditions.clone().unwrap_or_default();
            // The slice learns of a pod's deletion a moment after the pod does.
            if conditions.ready != Some(false) && pod.terminating_since().is_none() {
                ready.push((pod.clone(), number));
            } else if conditions.ready != Some(false) || conditions.serving == Some(true) {
                draining.push((pod.clone(), number));
            }
        }
    }
    // Terminating pods get requests only while no other is ready.
    let chosen = [ready, draining].into_iter().find(|all| !all.is_empty());
    chosen.ok_or_else(|| CheckError::Missing(format!("{} has no ready endpoint", service.id)))
}

fn pod_of<'a>(endpoint: &Endpoint, now: &'a Snapshot) -> Option<&'a Arc<Object>> {
    let target = endpoint.target_ref.as_ref()?;
    let id = Id::new("pod", target.namespace.as_deref(), or_empty(&target.name));
    let pod = now.get(&id);
    pod.filter(|pod| target.uid.as_ref().is_none_or(|uid| uid == pod.uid()))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::check::fixture::any_check;
    use crate::kube::fixture::snapshot;
    use crate::scenario::Subject;

    const TERMINATING: &str = "{metadata: {deletionTimestamp: '2026-01-01T00:00:00Z'}}";

    /// The conditions are those of the pods `old` and `new`.
    fn chosen(old_pod: &str, old: &str, new: &str) -> String {
        let now = snapshot(&format!(
            "
service/shop/web: {{spec: {{ports: [{{name: metrics, port: 9}}, {{name: web, port: 80}}]}}}}
pod/shop/old: {old_pod}
pod/shop/new: {{}}
endpointslice/shop/web-1:
  metadata: {{labels: {{kubernetes.io/service-name: web}}}}
  ports: [{{name: metrics, port: 9090}}, {{name: web, port: 8080}}]
  endpoints:
    - {{targetRef: {{namespace: shop, name: old}}, conditions: {old}}}
    - {{targetRef: {{namespace: shop, name: new}}, conditions: {new}}}"
        ));
        let Subject::Http(check) = any_check("{http: svc/web, namespace: shop, port: 80}").subject
        else {
            panic!("no http check");
        };
        match endpoints(&check, &now) {
            Ok(all) => Vec::from_iter(
                all.iter()
                    .map(|(pod, port)| format!("{}:{port}", pod.name())),
            )
            .join(" "),
            Err(error) => format!("{error:?}"),
        }
    }

    #[test]
    fn requests_go_where_kube_proxy_sends_them() {
        let [ready, unready, draining] = [
            "{ready: true}",
            "{ready: false}",
            "{ready: false, serving: true}",
        ];
        assert_eq!(chosen("{}", ready, ready), "old:8080 new:8080");
        assert_eq!(chosen("{}", ready, unready), "old:8080");
        assert_eq!(chosen(TERMINATING, ready, ready), "new:8080");
        assert_eq!(chosen(TERMINATING, draining, unready), "old:8080");
        assert!(
            chosen(TERMINATING, unready, unready)
                .contains("service/shop/web has no ready endpoint")
        );
    }
}
