//! Engines and machines unlike ours. A script in front of `docker` gives each its fault.

use std::path::Path;

use crate::support::{KIND, PASSES, Project, Record, Running, Walked, assert_contains};

/// As from Snap: it sees no file of our temporary folder, and may not use one that is already open.
const CONFINED: &str = r#"
if [[ $1 =~ ^(cp|save|exec)$ && $* = *$TMPDIR* ]]; then echo 'no such file or directory' >&2; exit 1; fi
if [[ -f /dev/stdout || $1 = cp && -f /dev/stdin ]]; then echo 'bad file descriptor' >&2; exit 1; fi"#;

/// As Podman does on cgroup v1.
const WARNS: &str = "\necho 'WARNING: something is deprecated' >&2";

/// It has a newer node image, for another platform.
const FOREIGN_IMAGE: &str = r#"
case $* in
  images*Tag*) echo v1.99.0;;
  *inspect*v1.99.0) echo linux/s390x; exit;;
esac"#;

/// It runs in a VM with Ubuntu's limits, and someone's node. Ours end as they do without inotify.
const SHORT_OF_INOTIFY: &str = r#"
case $* in
  info*KernelVersion*) echo 'vm|1.0'; exit;;
  'ps --filter label=io.x-k8s.kind.cluster '*) echo dev-worker; exit;;
  'logs dev-worker') echo 'Reached target Multi-User System.'; exit;;
  'exec dev-worker cat'*) printf '128\n8192\n'; exit;;
  run*)
    until [ -e "$PROJECT/go" ]; do sleep 0.1; done
    exec "$real" "${@:1:$#-1}" --entrypoint echo "${@: -1}" 'Failed to allocate manager object: Too many open files';;
esac"#;

const SYSCTL: &str = "Run `sudo sysctl fs.inotify.max_user_instances=512 \
                      fs.inotify.max_user_watches=524288` on the machine or VM";

fn with_docker(faults: &[&str]) -> Project {
    let project = Project::with_engine();
    project.wrap_docker(&faults.concat());
    project
}

fn commands(walked: &Walked, start: &str) -> usize {
    let is_it = |it: &&&serde_json::Value| it["line"].as_str().unwrap().starts_with(start);
    walked.events("commandStarted").iter().filter(is_it).count()
}

#[test]
#[ignore = "needs kind"]
fn a_walk_works_with_docker_from_snap_and_another_default_platform() {
    let project = with_docker(&[CONFINED, WARNS, FOREIGN_IMAGE]);
    let scenario = r#"
cluster: {images: ['busybox:1.37']}
packages:
  app: {render: "printf 'apiVersion: v1\\nkind: ConfigMap\\nmetadata: {name: a}'"}
steps:
  - {name: Install, install: app}
  - name: Look
    run: |
      [ $DOCKER_DEFAULT_PLATFORM = linux/s390x ]
      docker exec $KINDWALK_CLUSTER-control-plane test -s /kind/audit/audit.log
      kubectl run a --image busybox:1.37 --image-pull-policy Never -- sleep 600
    expect: [{object: pod/a, namespace: default, ready: true}]
"#;
    let mut command = project.command(KIND, scenario);
    let walked = project.run(command.env("DOCKER_DEFAULT_PLATFORM", "linux/s390x"));
    let passed_over = "kindest/node:v1.99.0 was passed over: it is for linux/s390x.";
    assert_contains(walked.assert_passed().log(), passed_over);
    assert!(!walked.report().contains("audit log"));
}

#[test]
#[ignore = "needs kind"]
fn walks_wait_for_inotify_and_a_boot_that_lacks_it_gives_the_sysctl() {
    let project = with_docker(&[SHORT_OF_INOTIFY]);
    let mut two = project.command(KIND, &format!("matrix: {{n: [a, b]}}\n{PASSES}"));
    let mut running = Running::start(two.args(["--jobs", "2"]));
    let logs = || {
        let mut records = project.records();
        records.retain(|it| it.files.contains_key(Path::new("walk.log")));
        String::from_iter(records.iter().map(Record::log))
    };
    running.until(|_| logs().contains("This walk waited for others to end"));
    project.touch("go");
    let walked = project.walked(running.finish());
    assert_eq!(walked.code, Some(3));
    assert_eq!(logs().matches("This walk waited").count(), 1);
    let problem = walked.log();
    assert_contains(problem, "ran out of inotify");
    assert_contains(problem, SYSCTL);

    let too_large = format!("cluster: {{workers: 8}}\n{PASSES}");
    let walked = project.run(&mut project.command(KIND, &too_large));
    let problem = walked.assert_ended(3, "error").log();
    assert_contains(
        problem,
        "9 nodes needs about 189 inotify instances, and the kernel allows 128",
    );
    assert_eq!(commands(&walked, "kind create"), 0);
    project.assert_nothing_left();
}

#[test]
#[ignore = "needs kind"]
fn a_node_image_that_cannot_be_had_or_is_too_old_starts_nothing() {
    let project = Project::with_engine();
    for (cluster, pulls, cause) in [
        (
            "nodeImage: '127.0.0.1:1/node:v1'",
            4,
            "127.0.0.1:1 cannot be reached",
        ),
        ("kubernetes: '1.26'", 0, "needs Kubernetes 1.27 or later"),
    ] {
        let scenario = format!("cluster: {{{cluster}}}\n{PASSES}");
        let walked = project.run(&mut project.command(KIND, &scenario));
        let problem = walked.assert_ended(3, "error").log();
        assert_contains(problem, cause);
        assert_eq!(commands(&walked, "docker pull"), pulls);
        assert_eq!(commands(&walked, "kind create"), 0);
    }
}
