use k8s_openapi::api::core::v1::ServicePort;
use k8s_openapi::api::networking::v1::{NetworkPolicyPort, NetworkPolicySpec};
use k8s_openapi::apimachinery::pkg::util::intstr::IntOrString;

use crate::finding::rules::prelude::*;
use crate::kube::{each, is_for_monitoring, or_empty, service_ports, target_port};

pub static RULE: Rule = Rule {
    id: "policy-blocks-service",
    severity: Severity::Warning,
    summary: "The package's NetworkPolicies admit nothing to a port that its Service sends to",
    example: "Version 2 renames a container's port, and the policy still admits the old name. Where policies are enforced, every request is dropped.",
    advice: "Admit the pods' port, which is the Service's `targetPort` and not its `port`. Render the two from one value.",
    cases: &[CLOSED],
    judge: Judge::Manifests(judge),
    ..Rule::DEFAULTS
};

const CLOSED: Case = Case::note(
    "policies that admit nothing at all, or a port for monitoring beside one that is open",
    "It seems to be left to users to admit their own clients. Say in the install guide how.",
);

fn judge(version: &Version) -> Outcome {
    let (declared, mut blocked, mut closed) = (version.declared, Vec::new(), Vec::new());
    for pod in declared.servers() {
        let policies = declared.lasting_of("networkpolicy");
        let policies =
            Vec::from_iter(policies.filter(|it| limits_ingress(it) && pod.is_selected_by(it)));
        let Some(first) = policies.first() else {
            continue;
        };
        let rules = Vec::from_iter(policies.iter().flat_map(|it| each(&spec(it).ingress)));
        let admitted = || rules.iter().flat_map(|it| each(&it.ports));
        // Policies do not reach a pod on the node's network.
        if pod.spec.host_network == Some(true) || rules.iter().any(|it| each(&it.ports).len() == 0)
        {
            continue;
        }
        let is_stale =
            |it: &NetworkPolicyPort| it.port.as_ref().is_some_and(|it| !pod.declares_port(it));
        for service in declared
            .lasting_of("service")
            .filter(|it| pod.is_selected_by(it))
        {
            for port in service_ports(service) {
                let number = pod.port_number(&target_port(port));
                let is_open = |number: &i32| admitted().any(|it| admits(it, *number, port, &pod));
                let Some(number) = number.filter(|it| !is_open(it)) else {
                    continue;
                };
                let is_meant = rules.is_empty()
                    || is_for_monitoring(or_empty(&port.name)) && !admitted().any(is_stale);
                let violation = Blocked {
                    port: number,
                    workload: pod.owner.id.clone(),
                    policy: first.id.clone(),
                };
                let list = if is_meant { &mut closed } else { &mut blocked };
                list.push((service.id.clone(), violation));
            }
        }
    }
    Some(vec![Draft::of(blocked), Draft::of(closed).in_case(&CLOSED)])
}

fn spec(policy: &Object) -> &NetworkPolicySpec {
    policy.typed("/spec")
}

fn limits_ingress(policy: &Object) -> bool {
    let mut types = each(&spec(policy).policy_types);
    types.len() == 0 || types.any(|it| it == "Ingress")
}

fn admits(open: &NetworkPolicyPort, number: i32, wanted: &ServicePort, pod: &PodTemplate) -> bool {
    let [own, theirs] = [&open.protocol, &wanted.protocol].map(|it| it.as_deref().unwrap_or("TCP"));
    let is_within = |port: &IntOrString| {
        let first = pod.port_number(port);
        first.is_some_and(|it| (it..=open.end_port.unwrap_or(it)).contains(&number))
    };
    own == theirs && open.port.as_ref().is_none_or(is_within)
}

#[derive(Clone, Debug, PartialEq)]
struct Blocked {
    port: i32,
    workload: Id,
    policy: Id,
}

impl Violation for Blocked {
    fn word(all: &[(Id, Self)], _: &()) -> Text {
        let clauses = all.iter().map(|(service, Self { port, workload, policy })| {
            format!("{policy} admits nothing to the port {port} of {workload}, which {service} sends to")
        });
        Text::listing("Where policies are enforced,", distinct(clauses))
    }

    fn related(&self) -> Option<&Id> {
        Some(&self.policy)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::finding::fixture::{Package, Review, Walk};

    fn install(policy: &str) -> Review {
        let yaml = format!(
            "service/default/web: {{spec: {{selector: {{app: a}}, ports: [{{name: http, port: 80, targetPort: http}}, {{name: metrics, port: 9090}}]}}}}
daemonset/default/web: {{spec: {{template: {{metadata: {{labels: {{app: a}}}}, spec: {{containers: [{{ports: [{{name: http, containerPort: 8080}}, {{containerPort: 9090}}]}}]}}}}}}}}
networkpolicy/default/web: {{spec: {{podSelector: {{}}, {policy}}}}}"
        );
        Walk::new().install(&Package::new(&yaml)).end()
    }

    #[test]
    fn an_old_name_the_services_own_number_and_another_protocol_admit_nothing() {
        let words = "Where policies are enforced, networkpolicy/default/web admits nothing to the port 8080 of daemonset/default/web, which service/default/web sends to.";
        for port in ["port: web", "port: 80", "port: 8080, protocol: UDP"] {
            let review = install(&format!("ingress: [ports: [{{{port}}}, port: 9090]]"));
            assert_eq!(
                review
                    .assert_finding(&RULE, &["service/default/web"], words)
                    .severity,
                Severity::Warning
            );
        }
    }

    #[test]
    fn a_port_is_open_by_its_name_its_number_a_range_or_a_rule_for_all() {
        for policy in [
            "ingress: [ports: [port: http, port: 9090]]",
            "ingress: [ports: [{port: 8000, endPort: 9999}]]",
            "ingress: [ports: [protocol: TCP]]",
            "ingress: [from: [podSelector: {}]]",
            "policyTypes: [Egress]",
        ] {
            install(policy).assert_near_miss(&RULE);
        }
    }

    #[test]
    fn what_is_left_for_users_to_open_is_a_note() {
        for policy in ["policyTypes: [Ingress]", "ingress: [ports: [port: http]]"] {
            assert_eq!(install(policy).only(&RULE).severity, Severity::Note);
        }
    }
}
