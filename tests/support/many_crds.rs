//! A walk that serves more kinds than macOS lets a program open files by default.

use super::project::{LOCAL, Project};
use super::walked::Walked;

/// Its last check is unknown if any kind cannot be read.
const SCENARIO: &str = "
steps:
  - name: Make them
    timeout: 20m
    run: kubectl create --validate=false -f crds.yaml > /dev/null
    expect: [leftovers: {allow: [crd/*]}]
";

pub fn walk_with_few_files(crds: usize) -> Walked {
    let crd = |n| {
        format!(
            "---\n{{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, \
             metadata: {{name: t{n}s.example.org}}, spec: {{group: example.org, scope: Cluster, \
             names: {{kind: T{n}, plural: t{n}s}}, versions: [{{name: v1, served: true, storage: true, \
             schema: {{openAPIV3Schema: {{type: object}}}}}}]}}}}\n"
        )
    };
    let project = Project::new().with("crds.yaml", (0..crds).map(crd).collect::<String>());
    let launcher = ["bash", "-c", "ulimit -Sn 256; exec \"$@\"", "bash"];
    project.run(&mut project.through(&launcher, &project.command(LOCAL, SCENARIO)))
}
