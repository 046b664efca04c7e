use k8s_openapi::apimachinery::pkg::util::intstr::IntOrString;

use crate::finding::rules::prelude::*;
use crate::kube::{port_text, replicas, service_ports, target_port};

pub static RULE: Rule = Rule {
    id: "selector-overlaps",
    severity: Severity::Warning,
    summary: "A Service selects pods that do not serve its port, or two workloads select the same pods",
    example: "A chart's worker has the same labels as its web server. The Service sends every second request to a worker, where nothing listens.",
    advice: "Give the other workload's pods a label of their own in place of one that the selector has, or add a label to the \
             pods that serve and to the Service's selector.",
    cases: &[WORKLOADS, NAMED_PORT],
    judge: Judge::Manifests(judge),
    ..Rule::DEFAULTS
};

const WORKLOADS: Case = Case::warning(
    "two workloads",
    "`kubectl logs` and `exec` may pick the wrong pod, and an autoscaler counts both. Give each workload's pods a label that \
     the other's lack. A selector cannot change once it is released, so where it can be done, change only the pods' labels.",
);
const NAMED_PORT: Case = Case::note(
    "a Service whose ports are all named",
    "Kubernetes sends no request to a pod that lacks the name, but `kubectl port-forward` to the Service may pick one. Add a label to its selector.",
);

fn judge(version: &Version) -> Outcome {
    let declared = version.declared;
    let pods = declared
        .manifests
        .values()
        .filter(|it| !it.is_test() && replicas(it) > 0);
    let pods = Vec::from_iter(pods.filter_map(PodTemplate::of));
    let (mut numbered, mut named) = (Vec::new(), Vec::new());
    for service in declared.lasting_of("service") {
        let ports = Vec::from_iter(service_ports(service).map(target_port));
        let number = ports.iter().find(|it| matches!(it, IntOrString::Int(_)));
        let Some(port) = number.or(ports.first()) else {
            continue;
        };
        for pod in strays(service, &ports, &pods, &version.cluster) {
            let overlap = Overlap::Stray(pod.owner.id.clone(), port_text(port));
            match number {
                Some(_) => numbered.push((service.id.clone(), overlap)),
                None if pod.is_long_running() => named.push((service.id.clone(), overlap)),
                None => {}
            }
        }
    }
    Some(vec![
        Draft::of(numbered),
        Draft::of(named).in_case(&NAMED_PORT),
        Draft::of(shared_pods(declared)).in_case(&WORKLOADS),
    ])
}

/// A number need not be declared, so a pod is a stray only beside another that declares it and runs something else.
fn strays<'a>(
    service: &Object,
    ports: &[IntOrString],
    pods: &[PodTemplate<'a>],
    cluster: &Snapshot,
) -> Vec<PodTemplate<'a>> {
    let selected = pods.iter().copied().filter(|it| it.is_selected_by(service));
    let (servers, mut others): (Vec<_>, Vec<_>) =
        selected.partition(|pod| ports.iter().any(|it| pod.declares_port(it)));
    let program = |pod: &PodTemplate<'a>| {
        Vec::from_iter(
            pod.spec
                .containers
                .iter()
                .map(|it| (&it.image, &it.command, &it.args)),
        )
    };
    others.retain(|pod| {
        // A Job that has the number is a client.
        let may_serve = ports.iter().any(|it| pod.may_serve(it, cluster))
            || servers.iter().any(|it| program(it) == program(pod));
        !(servers.is_empty() || pod.is_long_running() && may_serve)
    });
    others
}

fn shared_pods(declared: &Declared) -> Vec<(Id, Overlap)> {
    let (all, mut found) = (Vec::from_iter(declared.servers()), Vec::new());
    for (at, own) in all.iter().enumerate() {
        for (other_at, other) in all.iter().enumerate().filter(|it| it.0 != at) {
            let is_told = other_at < at && own.is_selected_by(other.owner);
            if other.is_selected_by(own.owner) && !is_told {
                found.push((
                    own.owner.id.clone(),
                    Overlap::Shared(other.owner.id.clone()),
                ));
            }
        }
    }
    found
}

#[derive(Clone, Debug, PartialEq)]
enum Overlap {
    /// A workload, and the port that it does not serve.
    Stray(Id, String),
    Shared(Id),
}

impl Violation for Overlap {
    fn word(all: &[(Id, Self)], _: &()) -> Text {
        let clauses = all.iter().map(|(id, it)| match it {
            Self::Stray(workload, port) => {
                format!("{id} also fits the pods of {workload}, which do not serve the port {port}")
            }
            Self::Shared(other) => format!("{id} also fits the pods of {other}"),
        });
        Text::listing("The selector of", clauses)
    }

    fn related(&self) -> Option<&Id> {
        let (Self::Stray(id, _) | Self::Shared(id)) = self;
        Some(id)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::finding::fixture::{Package, Review, Walk};

    /// The Service `web` selects the Deployment `web`, and `other` has the same labels.
    fn install(target: &str, other: &str, pod: &str) -> Review {
        let yaml = format!(
            "service/default/web: {{spec: {{selector: {{app: a}}, ports: [{{port: 80, targetPort: {target}}}]}}}}
deployment/default/web: {{spec: {{template: {{metadata: {{labels: {{app: a}}}}, spec: {{containers: [{{image: web, ports: [{{name: http, containerPort: 8080}}]}}]}}}}}}}}
{other}: {{spec: {{template: {{metadata: {{labels: {{app: a}}}}, spec: {pod}}}}}}}"
        );
        Walk::new().install(&Package::new(&yaml)).end()
    }

    #[test]
    fn a_number_reaches_every_selected_pod_and_a_name_only_those_that_have_it() {
        let (worker, job) = (
            "{containers: [{image: worker}]}",
            "{restartPolicy: Never, containers: [{image: web}]}",
        );
        for (id, pod) in [
            ("statefulset/default/worker", worker),
            ("job/default/migrate", job),
        ] {
            let words = format!(
                "The selector of service/default/web also fits the pods of {id}, which do not serve the port 8080."
            );
            let review = install("8080", id, pod);
            assert_eq!(
                review
                    .assert_finding(&RULE, &["service/default/web"], &words)
                    .severity,
                Severity::Warning
            );
        }
        assert_eq!(
            install("http", "statefulset/default/worker", worker)
                .only(&RULE)
                .severity,
            Severity::Note
        );
        install("http", "job/default/migrate", job).assert_near_miss(&RULE);
    }

    #[test]
    fn a_pod_may_serve_a_port_that_it_does_not_declare() {
        for pod in [
            "{containers: [{image: web}]}",
            "{containers: [{image: other, args: ['--listen=:8080']}]}",
        ] {
            install("8080", "deployment/default/canary", pod).assert_near_miss(&RULE);
        }
    }

    #[test]
    fn two_workloads_that_share_pods_are_named_once() {
        let install = |own: &str, other: &str| {
            let workload = |name, labels| {
                format!(
                    "deployment/default/{name}: {{spec: {{selector: {{matchLabels: {labels}}}, template: {{metadata: {{labels: {labels}}}}}}}}}\n"
                )
            };
            Walk::new()
                .install(&Package::new(&(workload("a", own) + &workload("b", other))))
                .end()
        };
        let words =
            "The selector of deployment/default/a also fits the pods of deployment/default/b.";
        for other in ["{app: a}", "{app: a, part: b}"] {
            install("{app: a}", other).assert_finding(&RULE, &["deployment/default/a"], words);
        }
        install("{app: a, part: a}", "{app: a, part: b}").assert_near_miss(&RULE);
    }
}
