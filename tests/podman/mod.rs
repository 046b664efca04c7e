//! kind on the `podman` of `PATH`, whether or not Docker answers too.

use std::process::Command;

use crate::support::{Exits, KIND, Project, assert_contains};

#[test]
#[ignore = "needs Podman"]
fn a_walk_runs_a_pod_of_its_own_build_and_leaves_no_node_or_volume() {
    // The volume is what kind leaves if it is killed just before it makes a node.
    let scenario = "
cluster:
  images:
    - name: kindwalk-test:1
      build: mkdir empty; echo FROM docker.io/library/busybox:1.37 | podman build -t kindwalk-test:1 -f - empty
steps:
  - name: Run
    run: |
      podman exec $KINDWALK_CLUSTER-control-plane test -s /kind/audit/audit.log
      podman volume create --label $KINDWALK_CLUSTER-worker=true
      kubectl run a --image kindwalk-test:1 --image-pull-policy Never -- sleep 600
    expect: [{object: pod/a, namespace: default, ready: true}]
";
    let project = Project::with_engine();
    let mut command = project.command(KIND, scenario);
    let walked = project.run(command.env("KIND_EXPERIMENTAL_PROVIDER", "podman"));
    let teardown = walked.assert_passed().events("teardown")[0];
    assert_contains(teardown["proof"].as_str().unwrap(), "is left in podman");
    for list in [["ps", "--all"], ["volume", "ls"]] {
        let mut podman = Command::new("podman");
        let labels = podman
            .args(list)
            .arg("--format={{.Labels}}")
            .exits(0)
            .stdout;
        assert!(
            !labels.contains(teardown["cluster"].as_str().unwrap()),
            "{labels}"
        );
    }
    assert_eq!(project.clusters(), [""; 0]);
}
