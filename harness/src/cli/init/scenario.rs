//! The first scenario, which `kindwalk init` writes.

use std::path::Path;

use crate::paths::relative;
use crate::scenario::{Chart, Location, Package, Scenario, Source};

const CLUSTER_HINT: &str = "\
# cluster:
#   images: [example/operator:dev]   # loaded into the nodes from Docker or Podman";

/// For a file in `folder`, which is absolute.
pub fn text(name: &str, source: Source, folder: &Path) -> Result<String, String> {
    let mut package = Package::new(relative_to(folder, source));
    package.release = Some(name.into());
    // A chart's objects follow its namespace. Plain manifests name their own.
    if package.source.is_chart() {
        package.namespace = name.into();
    }
    // Its `leftovers` allow what Helm and Kubernetes leave on purpose, such as a StatefulSet's claims.
    let steps = include_str!("steps.yaml.in").replace("@NAMESPACE@", &package.namespace);
    let scenario = Scenario {
        title: format!("Install {name}, apply it again, and delete it"),
        packages: [("current".into(), package)].into(),
        ..Scenario::default()
    };
    let with_hint = format!("\n{CLUSTER_HINT}\npackages:\n");
    Ok(scenario.to_yaml()?.replace("\npackages:\n", &with_hint) + &steps)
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scenario::tests::plans;

    #[test]
    fn the_written_part_and_the_template_make_one_scenario() {
        let chart = Source::Chart(Chart::Local("/repo/c".into()));
        let text = text("web", chart, Path::new("/repo/scenarios")).unwrap();
        assert_eq!(plans(&text).unwrap()[0].scenario.steps.len(), 3);
        insta::assert_snapshot!(text, @r#"
        kindwalk: 1
        title: Install web, apply it again, and delete it
        # cluster:
        #   images: [example/operator:dev]   # loaded into the nodes from Docker or Podman
        packages:
          current:
            chart: ../c
            release: web
            namespace: web
          # To walk an upgrade, add your last release here, with the same release and namespace.
          # Install that one first, and make the second step `upgrade: current`.
        steps:
          - name: Install
            install: current
            # An install waits until its objects are ready. Say what else must be true:
            # expect:
            #   - {objects: pods, namespace: "web", count: ">= 1", ready: true}
          - name: Apply it again
            install: current
          - name: Delete
            delete: current
            expect:
              leftovers:
                allow:
                  - crd/*
                  - namespace/*
                  - lease/*
                  - persistentvolumeclaim/*
                  - persistentvolume/*
        "#);
    }
}
