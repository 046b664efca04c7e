//! The Pod Security Standards: the strictest level that admits a pod.

use std::sync::Arc;

use indexmap::IndexSet;
use k8s_openapi::api::core::v1::{Container, HTTPGetAction, SecurityContext, TCPSocketAction};
use serde_json::Value;

use crate::kube::{Object, PodTemplate, Snapshot, each, items, or_empty, text};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    Restricted,
    Baseline,
    Privileged,
}
crate::wording::display_as_serialized!(Level);

#[rustfmt::skip]
const BASELINE_CAPABILITIES: [&str; 13] = [
    "AUDIT_WRITE", "CHOWN", "DAC_OVERRIDE", "FOWNER", "FSETID", "KILL", "MKNOD", "NET_BIND_SERVICE",
    "SETFCAP", "SETGID", "SETPCAP", "SETUID", "SYS_CHROOT",
];
/// Each with the first minor version that allows it.
const BASELINE_SYSCTLS: [(&str, u32); 14] = [
    ("kernel.shm_rmid_forced", 0),
    ("net.ipv4.ip_local_port_range", 0),
    ("net.ipv4.ip_unprivileged_port_start", 0),
    ("net.ipv4.ping_group_range", 0),
    ("net.ipv4.tcp_syncookies", 0),
    ("net.ipv4.ip_local_reserved_ports", 27),
    ("net.ipv4.tcp_fin_timeout", 29),
    ("net.ipv4.tcp_keepalive_intvl", 29),
    ("net.ipv4.tcp_keepalive_probes", 29),
    ("net.ipv4.tcp_keepalive_time", 29),
    ("net.ipv4.tcp_rmem", 32),
    ("net.ipv4.tcp_wmem", 32),
    ("net.ipv4.tcp_notsent_lowat", 37),
    ("net.ipv4.tcp_slow_start_after_idle", 37),
];
const BASELINE_SELINUX_TYPES: [(&str, u32); 5] = [
    ("", 0),
    ("container_t", 0),
    ("container_init_t", 0),
    ("container_kvm_t", 0),
    ("container_engine_t", 31),
];
const BANS_PROBE_HOSTS_FROM: u32 = 34;
const EASES_USER_NAMESPACES_FROM: u32 = 35;
#[rustfmt::skip]
const RESTRICTED_VOLUMES: [&str; 9] = [
    "configMap", "csi", "downwardAPI", "emptyDir", "ephemeral", "image", "persistentVolumeClaim", "projected", "secret",
];

/// The standards of one minor version of Kubernetes.
#[derive(Clone, Copy)]
pub struct Standards {
    minor: u32,
}

impl Standards {
    /// Those of the version that the nodes run, or else the newest.
    pub fn of(cluster: &Snapshot) -> Self {
        let minor_of = |node: &Arc<Object>| {
            let version = text(&node.status()["nodeInfo"]["kubeletVersion"]);
            version.split('.').nth(1)?.parse().ok()
        };
        let minor = cluster.all("node").filter_map(minor_of).max();
        Self {
            minor: minor.unwrap_or(u32::MAX),
        }
    }

    /// The level that the pod needs, and what keeps it from the next stricter one.
    pub fn level(self, pod: &PodTemplate) -> (Level, Vec<String>) {
        [
            (Level::Privileged, breaks_baseline(pod, self)),
            (Level::Baseline, breaks_restricted(pod, self)),
        ]
        .into_iter()
        .find(|(_, violations)| !violations.is_empty())
        .unwrap_or((Level::Restricted, Vec::new()))
    }

    fn allows(self, list: &[(&str, u32)], name: &str) -> bool {
        list.iter()
            .any(|&(allowed, from)| allowed == name && self.minor >= from)
    }

    /// Root in a user namespace of the pod's own is not root on the node.
    fn eases_for(self, pod: &PodTemplate) -> bool {
        self.minor >= EASES_USER_NAMESPACES_FROM && pod.spec.host_users == Some(false)
    }
}

/// What is wrong, each thing once.
#[derive(Default)]
struct Violations(IndexSet<String>);

impl Violations {
    fn add(&mut self, is_violated: bool, what: impl Into<String>) {
        self.0.extend(is_violated.then(|| what.into()));
    }
}

fn breaks_baseline(pod: &PodTemplate, standards: Standards) -> Vec<String> {
    let (mut found, spec) = (Violations::default(), pod.spec);
    found.add(spec.host_network == Some(true), "hostNetwork: true");
    found.add(spec.host_pid == Some(true), "hostPID: true");
    found.add(spec.host_ipc == Some(true), "hostIPC: true");
    for volume in pod.volumes() {
        found.add(volume.host_path.is_some(), "a hostPath volume");
    }
    let of_pod = spec.security_context.clone().unwrap_or_default();
    for sysctl in each(&of_pod.sysctls) {
        let is_unsafe = !standards.allows(&BASELINE_SYSCTLS, &sysctl.name);
        found.add(is_unsafe, format!("the sysctl {}", sysctl.name));
    }
    for (key, profile) in pod.metadata.annotations.iter().flatten() {
        let is_apparmor = key.starts_with("container.apparmor.security.beta.kubernetes.io/");
        let is_unconfined = is_apparmor && profile == "unconfined";
        found.add(is_unconfined, "an unconfined AppArmor profile");
    }
    for container in pod.containers() {
        check_context(&context_of(container), pod, standards, &mut found);
        let has_host_port = each(&container.ports).any(|port| port.host_port > Some(0));
        found.add(has_host_port, "a hostPort");
        for name in handlers_with_a_host(container) {
            let is_banned = standards.minor >= BANS_PROBE_HOSTS_FROM;
            found.add(is_banned, format!("a host in its {name}"));
        }
    }
    let shared = SecurityContext {
        app_armor_profile: of_pod.app_armor_profile,
        se_linux_options: of_pod.se_linux_options,
        seccomp_profile: of_pod.seccomp_profile,
        windows_options: of_pod.windows_options,
        ..SecurityContext::default()
    };
    check_context(&shared, pod, standards, &mut found);
    Vec::from_iter(found.0)
}

/// Against the baseline.
fn check_context(
    context: &SecurityContext,
    pod: &PodTemplate,
    standards: Standards,
    found: &mut Violations,
) {
    found.add(context.privileged == Some(true), "privileged: true");
    if let Some(windows) = &context.windows_options {
        found.add(windows.host_process == Some(true), "hostProcess: true");
    }
    let is_unmasked = or_empty(&context.proc_mount) == "Unmasked" && !standards.eases_for(pod);
    found.add(is_unmasked, "procMount: Unmasked");
    if let Some(it) = &context.seccomp_profile {
        found.add(it.type_ == "Unconfined", "an unconfined seccompProfile");
    }
    if let Some(it) = &context.app_armor_profile {
        found.add(it.type_ == "Unconfined", "an unconfined appArmorProfile");
    }
    if let Some(it) = &context.se_linux_options {
        let is_custom = !standards.allows(&BASELINE_SELINUX_TYPES, or_empty(&it.type_))
            || [&it.user, &it.role].map(or_empty) != ["", ""];
        found.add(is_custom, "seLinuxOptions");
    }
    for name in context.capabilities.iter().flat_map(|it| each(&it.add)) {
        let is_beyond = !BASELINE_CAPABILITIES.contains(&name.as_str());
        found.add(is_beyond, format!("the capability {name}"));
    }
}

fn breaks_restricted(pod: &PodTemplate, standards: Standards) -> Vec<String> {
    let mut found = Violations::default();
    for kind in volume_types(pod).filter(|it| !RESTRICTED_VOLUMES.contains(it)) {
        found.add(true, format!("a volume of the type {kind}"));
    }
    let of_pod = pod.spec.security_context.clone().unwrap_or_default();
    let bans_root = !standards.eases_for(pod);
    found.add(bans_root && of_pod.run_as_user == Some(0), "runAsUser: 0");
    for context in pod.containers().map(context_of) {
        let may_be_root = context.run_as_non_root.or(of_pod.run_as_non_root) != Some(true)
            || of_pod.run_as_non_root == Some(false);
        found.add(bans_root && may_be_root, "no runAsNonRoot: true");
        found.add(bans_root && context.run_as_user == Some(0), "runAsUser: 0");
        let is_unmasked = or_empty(&context.proc_mount) == "Unmasked";
        found.add(is_unmasked, "procMount: Unmasked");
        if pod.spec.os.as_ref().is_some_and(|os| os.name == "windows") {
            continue;
        }
        let may_escalate = context.allow_privilege_escalation != Some(false);
        found.add(may_escalate, "no allowPrivilegeEscalation: false");
        let seccomp = context.seccomp_profile.or(of_pod.seccomp_profile.clone());
        let has_no_profile = seccomp.is_none_or(|it| it.type_.is_empty());
        found.add(has_no_profile, "no seccompProfile");
        let capabilities = context.capabilities.unwrap_or_default();
        let drops_all = each(&capabilities.drop).any(|name| name == "ALL");
        found.add(!drops_all, "no capabilities.drop: [ALL]");
        for name in each(&capabilities.add) {
            found.add(name != "NET_BIND_SERVICE", format!("the capability {name}"));
        }
    }
    Vec::from_iter(found.0)
}

fn context_of(container: &Container) -> SecurityContext {
    container.security_context.clone().unwrap_or_default()
}

/// From the JSON, where the type is a key. k8s-openapi would drop one that is newer than it.
fn volume_types<'a>(pod: &PodTemplate<'a>) -> impl Iterator<Item = &'a str> {
    let spec = pod.owner.body.pointer(pod.spec_pointer);
    let volumes = spec.into_iter().flat_map(|it| items(&it["volumes"]));
    let fields = volumes.filter_map(Value::as_object).flatten();
    fields.filter_map(|(key, source)| (key != "name" && !source.is_null()).then_some(&**key))
}

/// The names of a container's probes and lifecycle handlers that call a `host`.
fn handlers_with_a_host(container: &Container) -> impl Iterator<Item = &'static str> {
    let has_a_host = |http: Option<HTTPGetAction>, tcp: Option<TCPSocketAction>| {
        let hosts = [http.and_then(|it| it.host), tcp.and_then(|it| it.host)];
        hosts.iter().flatten().any(|it| !it.is_empty())
    };
    let lifecycle = container.lifecycle.clone().unwrap_or_default();
    let probes = [
        ("livenessProbe", container.liveness_probe.clone()),
        ("readinessProbe", container.readiness_probe.clone()),
        ("startupProbe", container.startup_probe.clone()),
    ];
    let handlers = [
        ("postStart", lifecycle.post_start),
        ("preStop", lifecycle.pre_stop),
    ];
    let probes = probes.map(|(name, it)| it.map(|it| (name, it.http_get, it.tcp_socket)));
    let handlers = handlers.map(|(name, it)| it.map(|it| (name, it.http_get, it.tcp_socket)));
    let all = probes.into_iter().chain(handlers).flatten();
    all.filter_map(move |(name, http, tcp)| has_a_host(http, tcp).then_some(name))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::Level::*;
    use super::*;
    use crate::kube::fixture::snapshot;

    /// Of a restricted pod with these keys in its spec, in its container and in that one's `securityContext`.
    fn level(minor: u32, [spec, container, context]: [&str; 3]) -> Level {
        let spec: Value = serde_yaml::from_str(&format!(
            "{{containers: [{{securityContext: {{allowPrivilegeEscalation: false, capabilities: {{drop: [ALL]}},
              seccompProfile: {{type: RuntimeDefault}}, {context}}}, {container}}}], {spec}}}"
        ))
        .unwrap();
        let pod = Object::from_manifest("pod/a/b".into(), json!({"spec": spec}));
        let node = format!("node/a: {{status: {{nodeInfo: {{kubeletVersion: v1.{minor}.2}}}}}}");
        let standards = Standards::of(&snapshot(&node));
        standards.level(&PodTemplate::of(&pod).unwrap()).0
    }

    #[test]
    fn each_change_to_the_standards_holds_from_its_version() {
        let (user, own_users) = ("runAsNonRoot: true", "hostUsers: false");
        let sysctl = |name| format!("securityContext: {{sysctls: [{{name: net.ipv4.{name}}}]}}");
        let unmasked = "runAsNonRoot: true, procMount: Unmasked";
        #[rustfmt::skip]
        let changes = [
            (29, [&*sysctl("tcp_keepalive_time"), "", user], Privileged, Restricted),
            (31, ["securityContext: {seLinuxOptions: {type: container_engine_t}}", "", user], Privileged, Restricted),
            (32, [&sysctl("tcp_rmem"), "", user], Privileged, Restricted),
            (34, ["", "startupProbe: {httpGet: {host: localhost}}", user], Restricted, Privileged),
            (34, ["", "lifecycle: {preStop: {tcpSocket: {host: db}}}", user], Restricted, Privileged),
            (34, ["", "livenessProbe: {httpGet: {host: ''}}", user], Restricted, Restricted),
            (35, [own_users, "", "runAsUser: 0"], Baseline, Restricted),
            (35, ["hostUsers: true", "", "runAsUser: 0"], Baseline, Baseline),
            (35, [own_users, "", unmasked], Privileged, Baseline),
            (35, ["", "", unmasked], Privileged, Privileged),
            (37, [&sysctl("tcp_notsent_lowat"), "", user], Privileged, Restricted),
            (37, [&sysctl("tcp_slow_start_after_idle"), "", user], Privileged, Restricted),
        ];
        for (minor, pod, before, after) in changes {
            let levels = (level(minor - 1, pod), level(minor, pod));
            assert_eq!(levels, (before, after), "{pod:?}");
        }
    }
}
