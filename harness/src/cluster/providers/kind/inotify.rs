//! The kernel allows a user only so many inotify instances, and all nodes of an engine share them.

use std::sync::OnceLock;

use super::nodes::{self, Nodes};
use crate::cluster::diagnosis::Section;
use crate::cluster::engine::{EngineCli, EngineName};
use crate::cluster::{Diagnosis, Health};
use crate::wording::counted;

/// Measured on cgroup v1, as the open files in `/proc` of a node's own programs.
const FOR_A_CONTROL_PLANE: u64 = 27;
const FOR_A_WORKER: u64 = 13;
/// On cgroup v2, containerd takes one for each container, and a pod has at least two containers.
const FOR_A_POD: u64 = 2;
const PODS_ON_A_CONTROL_PLANE: u64 = 8;
const PODS_ON_A_WORKER: u64 = 2;
/// A guess.
const PODS_OF_A_PACKAGE: u64 = 5;
/// Left for the machine's own services.
const FOR_THE_MACHINE: u64 = 20;

/// The kernel's default, which Ubuntu keeps.
pub const USUAL_LIMIT: u64 = 128;
/// The lowest values that kind's documentation recommends.
const ADVISED: Limits = Limits {
    instances: 512,
    watches: 524_288,
};
const FILES: [&str; 2] = [
    "/proc/sys/fs/inotify/max_user_instances",
    "/proc/sys/fs/inotify/max_user_watches",
];

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Limits {
    pub instances: u64,
    watches: u64,
}

/// The machine whose kernel runs the nodes.
#[derive(Clone, Copy, Debug)]
pub struct Host {
    /// Not so for Docker Desktop, Colima, `podman machine` or a remote engine.
    is_this_machine: bool,
    /// Those of another machine are unknown until a node runs there.
    pub limits: Option<Limits>,
}

impl Host {
    pub async fn of(engine: EngineCli<'_>) -> Self {
        // A process uses one engine.
        static KNOWN: OnceLock<Host> = OnceLock::new();
        if let Some(known) = KNOWN.get() {
            return *known;
        }
        let is_this_machine = runs_here(engine).await;
        let limits = match is_this_machine {
            true => Limits::parse(&read_all(FILES).join("\n")),
            false => ask_a_node(engine).await,
        };
        let host = Self {
            is_this_machine,
            limits,
        };
        limits.map_or(host, |_| *KNOWN.get_or_init(|| host))
    }

    /// How to raise the limits. It never lowers one.
    pub fn remedy(self, at_least: u64) -> String {
        let now = self.limits.map_or(0, |it| it.instances);
        let instances = ADVISED.instances.max(2 * now).max(at_least);
        let watches = ADVISED.watches.max(self.limits.map_or(0, |it| it.watches));
        let place = match (self.is_this_machine, self.limits) {
            (true, _) => "",
            (false, Some(_)) => " on the machine or VM where the container engine runs",
            (false, None) => {
                " on the machine or VM where the container engine runs, if they are lower there"
            }
        };
        format!(
            "Run `sudo sysctl fs.inotify.max_user_instances={instances} \
             fs.inotify.max_user_watches={watches}`{place}."
        )
    }

    /// Its line in `kindwalk doctor`.
    pub fn diagnose(self) -> Option<Diagnosis> {
        let Limits { instances, watches } = self.limits?;
        let clusters = available(instances) / needed_by_cluster(Nodes::ONE);
        let detail = format!(
            "{instances} instances and {watches} watches; room for {}",
            counted(clusters as usize, "one-node cluster")
        );
        let line = |health| Section::System.line("inotify", health, detail);
        if instances >= ADVISED.instances && watches >= ADVISED.watches {
            return Some(line(Health::Good));
        }
        Some(line(Health::Info).remedy(self.remedy(0)))
    }
}

impl Limits {
    /// The two files, one after the other, among any warnings.
    fn parse(text: &str) -> Option<Self> {
        let mut numbers = text.lines().filter_map(|line| line.trim().parse().ok());
        Some(Self {
            instances: numbers.next()?,
            watches: numbers.next()?,
        })
    }
}

/// How many of `limit` instances the nodes may have.
pub fn available(limit: u64) -> u64 {
    limit.saturating_sub(FOR_THE_MACHINE)
}

/// With fewer instances than this, the nodes cannot all start.
pub fn needed_to_boot(nodes: Nodes) -> u64 {
    nodes.control_planes as u64 * FOR_A_CONTROL_PLANE + nodes.workers as u64 * FOR_A_WORKER
}

/// With their system pods.
pub fn needed_by_nodes(nodes: Nodes) -> u64 {
    let pods = nodes.control_planes as u64 * PODS_ON_A_CONTROL_PLANE
        + nodes.workers as u64 * PODS_ON_A_WORKER;
    needed_to_boot(nodes) + pods * FOR_A_POD
}

/// With a package in it.
pub fn needed_by_cluster(nodes: Nodes) -> u64 {
    needed_by_nodes(nodes) + PODS_OF_A_PACKAGE * FOR_A_POD
}

/// Whether a line of a log says that the instances or the watches ran out.
pub fn tells_of_shortage(line: &str) -> bool {
    let line = line.to_lowercase();
    line.contains("too many open files")
        || line.contains("inotify") && (line.contains("no space left") || line.contains("limit"))
}

fn read_all(files: [&str; 2]) -> [String; 2] {
    files.map(|file| {
        let text = std::fs::read_to_string(file).unwrap_or_default();
        text.trim().to_owned()
    })
}

async fn runs_here(engine: EngineCli<'_>) -> bool {
    let format = match engine.name {
        EngineName::Docker => "{{.Name}}|{{.KernelVersion}}",
        EngineName::Podman => "{{.Host.Hostname}}|{{.Host.Kernel}}",
    };
    let here = read_all(["/proc/sys/kernel/hostname", "/proc/sys/kernel/osrelease"]).join("|");
    let there = engine.lines(&["info", "--format", format]).await;
    there.is_ok_and(|there| there == [here])
}

async fn ask_a_node(engine: EngineCli<'_>) -> Option<Limits> {
    for node in nodes::running(engine).await {
        if nodes::has_booted(&node, engine).await {
            let read = engine.query_cmd(["exec", &node, "cat"]).args(FILES);
            if let Some(limits) = Limits::parse(&engine.runner.query(&read).await.ok()?.output) {
                return Some(limits);
            }
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_remedy_names_the_engines_machine_and_lowers_no_limit() {
        let remedy = |is_this_machine, limits, at_least| {
            let limits = Limits::parse(limits);
            let host = Host {
                is_this_machine,
                limits,
            };
            host.remedy(at_least)
        };
        assert_eq!(
            remedy(true, "128\n8192\n", 0),
            "Run `sudo sysctl fs.inotify.max_user_instances=512 fs.inotify.max_user_watches=524288`."
        );
        let generous = remedy(true, "WARNING: old\n1280\n655360\n", 0);
        assert!(generous.contains("=2560 ") && generous.contains("=655360`"));
        let unknown = remedy(false, "", 900);
        assert!(unknown.contains("=900 ") && unknown.contains("VM where the container engine"));
    }

    #[test]
    fn a_shortage_is_read_from_the_words_of_systemd_and_of_kubernetes() {
        for line in [
            "Failed to create control group inotify object: Too many open files",
            r#""command failed" err="failed complete: too many open files""#,
            "inotify_add_watch /sys/fs/cgroup/cpu: no space left on device",
            "Failed to add a watch for /run/systemd/ask-password: inotify watch limit reached",
        ] {
            assert!(tells_of_shortage(line), "{line}");
        }
        assert!(!tells_of_shortage("write /var/x: no space left on device"));
    }
}
