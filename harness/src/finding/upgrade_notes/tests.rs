use super::*;
use crate::finding::fixture::Package;

fn texts(old: &Package, new: &Package) -> Vec<String> {
    let [old, new] = [old, new].map(|it| Version::alone(&it.declared));
    Vec::from_iter(of_manifests(&old, &new).notes.into_iter().map(|it| it.text))
}

fn database(replicas: u32, image: &str) -> String {
    format!(
        "statefulset/default/db: {{spec: {{replicas: {replicas}, volumeClaimTemplates: [metadata: {{name: data}}], template: {{spec: {{containers: [{{name: db, volumeMounts: [name: data], image: '{image}'}}]}}}}}}}}\n"
    )
}

#[test]
fn a_minor_version_of_an_image_is_no_news() {
    let [old, new] = ["postgres:16.1", "postgres:16.4"].map(|it| Package::new(&database(1, it)));
    assert_eq!(texts(&old, &new), [""; 0]);
}

#[test]
fn a_major_version_is_named_once_with_the_data_that_it_meets() {
    let [mut old, mut new] = ["postgres:15.1", "example.org/postgres:17.0@sha256:0a"]
        .map(|it| Package::new(&database(1, it)));
    let data = "statefulset/default/db keeps data in a claim. A rollback does not undo what a new major version does to that.";
    assert_eq!(
        texts(&old, &new),
        [
            "The image `example.org/postgres` goes from 15.1 to 17.0, over 2 major versions at once.",
            data
        ]
    );
    (
        old.declared.chart.app_version,
        new.declared.chart.app_version,
    ) = (Some("15.1".into()), Some("17.0".into()));
    assert_eq!(
        texts(&old, &new),
        [
            "The application goes from 15.1 to 17.0, over 2 major versions at once.",
            data
        ]
    );
}

#[test]
fn what_comes_goes_or_shrinks_is_named() {
    let old = Package::new(&(database(3, "db") + "configmap/default/old: {}"));
    let mut new = Package::new(&(database(1, "db") + "secret/default/new: {}"));
    new.declared.chart.kube_version = Some(">=1.30.0-0".into());
    assert_eq!(
        texts(&old, &new),
        [
            "The chart needs Kubernetes `>=1.30.0-0`, in place of any version.",
            "The replicas of statefulset/default/db go from 3 to 1.",
            "The package no longer has configmap/default/old.",
            "The package adds secret/default/new.",
        ]
    );
}

#[test]
fn what_only_an_install_makes_has_not_gone() {
    let installed =
        |it: &mut crate::manifest::Variation| it.installed.extend(["secret/default/first".into()]);
    let [old, new] =
        ["secret/default/first: {}", "{}"].map(|it| Package::new(it).rendering(installed));
    assert_eq!(texts(&old, &new), [""; 0]);
}

#[test]
fn a_new_selector_is_not_worth_a_stateful_sets_claims() {
    let [old, new] = ["a", "b"].map(|app| {
        let spec = format!("{{spec: {{selector: {{matchLabels: {{app: {app}}}}}}}}}");
        Package::new(&format!(
            "deployment/default/web: {spec}\nstatefulset/default/db: {spec}"
        ))
    });
    assert_eq!(
        texts(&old, &new),
        [
            "The selector of deployment/default/web changes, which Kubernetes refuses. Before the upgrade, delete it, which stops its pods.",
            "The selector of statefulset/default/db changes, which Kubernetes refuses. Before the upgrade, delete it with `--cascade=orphan`, which keeps its claims, and then its pods.",
        ]
    );
}
