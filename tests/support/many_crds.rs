//! A walk that serves more kinds than macOS lets a program open files by default.

use std::process::Command;

use super::binary;
use super::walk::{LOCAL, Project, Walked};

/// Its last check is unknown if any kind cannot be read.
const SCENARIO: &str = "
kindwalk: 1
steps:
  - name: Make them
    timeout: 20m
    run: kubectl create --validate=false -f crds.yaml > /dev/null
    expect: [leftovers: {allow: [crd/*]}]
";

pub fn walk_with_few_files(crds: usize) -> (Project, Walked) {
    let crd = |n| {
        format!(
            "---\n{{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, \
             metadata: {{name: t{n}s.example.org}}, spec: {{group: example.org, scope: Cluster, \
             names: {{kind: T{n}, plural: t{n}s}}, versions: [{{name: v1, served: true, storage: true, \
             schema: {{openAPIV3Schema: {{type: object}}}}}}]}}}}\n"
        )
    };
    let project = Project::new()
        .with("crds.yaml", (0..crds).map(crd).collect::<String>())
        .with("test.yaml", SCENARIO);
    let mut command = binary::unset(Command::new("bash"));
    command
        .args(["-c", "ulimit -Sn 256; exec \"$0\" \"$@\""])
        .arg(binary::path())
        .args(["run", "test.yaml", "--provider", LOCAL]);
    let walked = project.run(command.current_dir(project.path()));
    (project, walked)
}
