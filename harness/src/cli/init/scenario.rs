//! The first scenario, which `kindwalk init` writes.

use std::path::Path;

use crate::paths::relative;
use crate::scenario::{
    Action, Chart, Check, Delete, Deploy, Location, Package, Scenario, Source, Step, Subject,
};

const KEY: &str = "current";

/// What Helm and Kubernetes leave on purpose, such as the claims of a StatefulSet.
const KEPT: [&str; 5] = [
    "crd/*",
    "namespace/*",
    "lease/*",
    "persistentvolumeclaim/*",
    "persistentvolume/*",
];

/// Each comment goes above the line that it is paired with.
const COMMENTS: [(&str, &str); 3] = [
    (
        "packages:",
        "# cluster:
#   images: [example/operator:dev]   # loaded into the nodes from Docker or Podman",
    ),
    (
        "steps:",
        "  # To walk an upgrade, add your last release here, with the same release and namespace.
  # Install that one first, and make the second step `upgrade: current`.",
    ),
    (
        "  - name: Apply it again",
        r#"    # An install waits until its objects are ready. Say what else must be true:
    # expect:
    #   - {objects: pods, namespace: "@NAMESPACE@", count: ">= 1", ready: true}"#,
    ),
];

/// For a file in `folder`, which is absolute.
pub fn text(name: &str, source: Source, folder: &Path) -> Result<String, String> {
    let mut package = Package::new(relative_to(folder, source));
    package.release = Some(name.into());
    // A chart's objects follow its namespace. Plain manifests name their own.
    if package.source.is_chart() {
        package.namespace = name.into();
    }
    let namespace = package.namespace.clone();
    let mut delete = Step::new("Delete", Action::Delete(Delete::new(KEY)));
    delete.expect.push(Check {
        subject: Subject::Leftovers(KEPT.map(Into::into).into()),
        within: None,
        holds: None,
        throughout: false,
        max_gap: Default::default(),
        included_file: None,
        line: None,
    });
    let install = |name| Step::new(name, Action::Install(Deploy::new(KEY)));
    let scenario = Scenario {
        title: format!("Install {name}, apply it again, and delete it"),
        packages: [(KEY.into(), package)].into(),
        steps: vec![install("Install"), install("Apply it again"), delete],
        ..Scenario::default()
    };
    let mut text = scenario.to_yaml()?;
    for (line, comment) in COMMENTS {
        let comment = comment.replace("@NAMESPACE@", &namespace);
        text = text.replace(&format!("\n{line}\n"), &format!("\n{comment}\n{line}\n"));
    }
    Ok(text)
}

fn relative_to(folder: &Path, source: Source) -> Source {
    let location = |location| match location {
        Location::Path(path) => Location::Path(relative(folder, &path)),
        url => url,
    };
    match source {
        Source::Chart(Chart::Local(path)) => Source::Chart(Chart::Local(relative(folder, &path))),
        Source::Kustomize(only) => Source::Kustomize(location(only)),
        Source::Manifests(all) => Source::Manifests(all.into_iter().map(location).collect()),
        other => other,
    }
}
