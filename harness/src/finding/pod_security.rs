//! The Pod Security Standards: the strictest level that admits a pod.

use serde_json::Value;

use crate::model::{PodTemplate, items, text};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    Restricted,
    Baseline,
    Privileged,
}
crate::model::display_as_serialized!(Level);

#[rustfmt::skip]
const BASELINE_CAPABILITIES: [&str; 13] = [
    "AUDIT_WRITE", "CHOWN", "DAC_OVERRIDE", "FOWNER", "FSETID", "KILL", "MKNOD", "NET_BIND_SERVICE",
    "SETFCAP", "SETGID", "SETPCAP", "SETUID", "SYS_CHROOT",
];
#[rustfmt::skip]
const BASELINE_SYSCTLS: [&str; 12] = [
    "kernel.shm_rmid_forced", "net.ipv4.ip_local_port_range", "net.ipv4.ip_unprivileged_port_start",
    "net.ipv4.tcp_syncookies", "net.ipv4.ping_group_range", "net.ipv4.ip_local_reserved_ports",
    "net.ipv4.tcp_keepalive_time", "net.ipv4.tcp_fin_timeout", "net.ipv4.tcp_keepalive_intvl",
    "net.ipv4.tcp_keepalive_probes", "net.ipv4.tcp_rmem", "net.ipv4.tcp_wmem",
];
const BASELINE_SELINUX_TYPES: [&str; 5] = [
    "",
    "container_t",
    "container_init_t",
    "container_kvm_t",
    "container_engine_t",
];
#[rustfmt::skip]
const RESTRICTED_VOLUMES: [&str; 9] = [
    "configMap", "csi", "downwardAPI", "emptyDir", "ephemeral", "image", "persistentVolumeClaim", "projected", "secret",
];

/// The level that the pod needs, and what keeps it from the next stricter one.
pub fn level(pod: &PodTemplate) -> (Level, Vec<String>) {
    [
        (Level::Privileged, breaks_baseline(pod)),
        (Level::Baseline, breaks_restricted(pod)),
    ]
    .into_iter()
    .find(|(_, violations)| !violations.is_empty())
    .unwrap_or((Level::Restricted, Vec::new()))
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

fn breaks_baseline(pod: &PodTemplate) -> Vec<String> {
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
            !BASELINE_SYSCTLS.contains(&name),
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
        found.add(context["procMount"] == "Unmasked", "procMount: Unmasked");
        for profile in ["seccompProfile", "appArmorProfile"] {
            found.add(
                context[profile]["type"] == "Unconfined",
                format!("an unconfined {profile}"),
            );
        }
        let [kind, user, role] =
            ["type", "user", "role"].map(|key| text(&context["seLinuxOptions"][key]));
        let is_custom =
            !BASELINE_SELINUX_TYPES.contains(&kind) || !user.is_empty() || !role.is_empty();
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
    }
    found.0
}

fn breaks_restricted(pod: &PodTemplate) -> Vec<String> {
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
    found.add(of_pod["runAsUser"] == 0, "runAsUser: 0");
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
            *inherited("runAsNonRoot") != true || of_pod["runAsNonRoot"] == false,
            "no runAsNonRoot: true",
        );
        found.add(context["runAsUser"] == 0, "runAsUser: 0");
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
