//! The Pod Security Standards: the strictest level that admits a pod.

use std::sync::Arc;

use serde_json::Value;

use crate::kube::{Object, PodTemplate, Snapshot, items, text};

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
        self.minor >= EASES_USER_NAMESPACES_FROM && pod.spec["hostUsers"] == false
    }
}

/// What is wrong, each thing once.
#[derive(Default)]
struct Violations(Vec<String>);

impl Violations {
    fn add(&mut self, is_violated: bool, what: impl Into<String>) {
        let what = what.into();
        if is_violated && !self.0.contains(&what) {
            self.0.push(what);
        }
    }
}

fn breaks_baseline(pod: &PodTemplate, standards: Standards) -> Vec<String> {
    let mut found = Violations::default();
    for key in ["hostNetwork", "hostPID", "hostIPC"] {
        found.add(pod.spec[key] == true, format!("{key}: true"));
    }
    for volume in items(&pod.spec["volumes"]) {
        found.add(volume["hostPath"].is_object(), "a hostPath volume");
    }
    for name in items(&pod.spec["securityContext"]["sysctls"])
        .iter()
        .map(|it| text(&it["name"]))
    {
        found.add(
            !standards.allows(&BASELINE_SYSCTLS, name),
            format!("the sysctl {name}"),
        );
    }
    for (key, profile) in pod.metadata["annotations"]
        .as_object()
        .into_iter()
        .flatten()
    {
        let is_apparmor = key.starts_with("container.apparmor.security.beta.kubernetes.io/");
        found.add(
            is_apparmor && profile == "unconfined",
            "an unconfined AppArmor profile",
        );
    }
    for holder in pod.containers().chain([pod.spec]) {
        let context = &holder["securityContext"];
        found.add(context["privileged"] == true, "privileged: true");
        found.add(
            context["windowsOptions"]["hostProcess"] == true,
            "hostProcess: true",
        );
        found.add(
            context["procMount"] == "Unmasked" && !standards.eases_for(pod),
            "procMount: Unmasked",
        );
        for profile in ["seccompProfile", "appArmorProfile"] {
            found.add(
                context[profile]["type"] == "Unconfined",
                format!("an unconfined {profile}"),
            );
        }
        let [kind, user, role] =
            ["type", "user", "role"].map(|key| text(&context["seLinuxOptions"][key]));
        let is_custom = !standards.allows(&BASELINE_SELINUX_TYPES, kind)
            || !user.is_empty()
            || !role.is_empty();
        found.add(is_custom, "seLinuxOptions");
        for name in added_capabilities(context) {
            found.add(
                !BASELINE_CAPABILITIES.contains(&name),
                format!("the capability {name}"),
            );
        }
        let mut ports = items(&holder["ports"]).iter();
        found.add(
            ports.any(|port| port["hostPort"].as_u64() > Some(0)),
            "a hostPort",
        );
        for name in handlers_with_a_host(holder) {
            found.add(
                standards.minor >= BANS_PROBE_HOSTS_FROM,
                format!("a host in its {name}"),
            );
        }
    }
    found.0
}

fn breaks_restricted(pod: &PodTemplate, standards: Standards) -> Vec<String> {
    let (mut found, of_pod) = (Violations::default(), &pod.spec["securityContext"]);
    for volume in items(&pod.spec["volumes"])
        .iter()
        .filter_map(Value::as_object)
    {
        for (kind, source) in volume.iter().filter(|(key, _)| *key != "name") {
            let is_other = !source.is_null() && !RESTRICTED_VOLUMES.contains(&kind.as_str());
            found.add(is_other, format!("a volume of the type {kind}"));
        }
    }
    let bans_root = !standards.eases_for(pod);
    found.add(bans_root && of_pod["runAsUser"] == 0, "runAsUser: 0");
    for context in pod
        .containers()
        .map(|container| &container["securityContext"])
    {
        let inherited = |key: &str| {
            if context[key].is_null() {
                &of_pod[key]
            } else {
                &context[key]
            }
        };
        found.add(
            bans_root && (*inherited("runAsNonRoot") != true || of_pod["runAsNonRoot"] == false),
            "no runAsNonRoot: true",
        );
        found.add(bans_root && context["runAsUser"] == 0, "runAsUser: 0");
        found.add(context["procMount"] == "Unmasked", "procMount: Unmasked");
        if pod.spec["os"]["name"] == "windows" {
            continue;
        }
        found.add(
            context["allowPrivilegeEscalation"] != false,
            "no allowPrivilegeEscalation: false",
        );
        found.add(
            inherited("seccompProfile")["type"].is_null(),
            "no seccompProfile",
        );
        found.add(
            !items(&context["capabilities"]["drop"]).contains(&"ALL".into()),
            "no capabilities.drop: [ALL]",
        );
        for name in added_capabilities(context) {
            found.add(name != "NET_BIND_SERVICE", format!("the capability {name}"));
        }
    }
    found.0
}

fn added_capabilities(context: &Value) -> impl Iterator<Item = &str> {
    items(&context["capabilities"]["add"]).iter().map(text)
}

/// The names of a container's probes and lifecycle handlers that call a `host`.
fn handlers_with_a_host(container: &Value) -> impl Iterator<Item = &'static str> {
    let probes = ["livenessProbe", "readinessProbe", "startupProbe"].map(|it| (it, &container[it]));
    let handlers = ["postStart", "preStop"].map(|it| (it, &container["lifecycle"][it]));
    let has_a_host = |handler: &Value| {
        ["httpGet", "tcpSocket"]
            .iter()
            .any(|call| !text(&handler[call]["host"]).is_empty())
    };
    let all = probes.into_iter().chain(handlers);
    all.filter_map(move |(name, handler)| has_a_host(handler).then_some(name))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::Level::*;
    use super::*;
    use crate::check::fixture::snapshot;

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
