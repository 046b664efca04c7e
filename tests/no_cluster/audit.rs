//! The arguments of `kindwalk audit`.

use crate::support::{Exits, Project};

#[test]
fn it_recognises_each_kind_of_source() {
    let project = Project::new();
    project.chart("folder", "My_Widgets");
    for file in [
        "keda-2.19.0.tgz",
        "overlay/kustomization.yaml",
        "agent/v2.1.yaml",
    ] {
        project.write(file, "");
    }
    let root = project.path("").display().to_string();
    for (from, source, release) in [
        ("folder", "chart: @/folder", "my-widgets"),
        ("folder/Chart.yaml", "chart: @/folder", "my-widgets"),
        ("keda-2.19.0.tgz", "chart: @/keda-2.19.0.tgz", "keda"),
        ("overlay/", "kustomize: @/overlay", "overlay"),
        ("agent", "manifests: @/agent", "agent"),
        ("agent/v2.1.yaml", "manifests: @/agent/v2.1.yaml", "agent"),
        (
            "oci://localhost/c/w@1.30",
            "chart: oci://localhost/c/w version: 1.30",
            "w",
        ),
        (
            "http://localhost/w-v1.0.tgz?a",
            "chart: http://localhost/w-v1.0.tgz?a",
            "w",
        ),
        (
            "http://localhost/w.yaml",
            "manifests: http://localhost/w.yaml",
            "w",
        ),
        (
            "http://localhost/r//w?ref=1",
            "kustomize: http://localhost/r//w?ref=1",
            "w",
        ),
        (
            "agent@1.0.0 --repo http://localhost",
            "chart: agent repo: http://localhost version: 1.0.0",
            "agent",
        ),
    ] {
        let mut audit = project.kindwalk(&format!("audit --print-scenario --from {from}"));
        let text = audit.exits(0).stdout.replace('"', "").replace(&root, "@/");
        let text = text.split_whitespace().collect::<Vec<_>>().join(" ");
        let expected = format!("{source} release: {release} ");
        assert!(text.contains(&expected), "{from}: {text}");
    }
}

#[test]
fn bad_arguments_start_nothing() {
    let project = Project::new();
    project.chart("chart", "demo");
    project.write("objects.yaml", "");
    for (arguments, cause) in [
        ("--from absent@1.0.0", "needs --repo"),
        ("--from ./chart --repo http://localhost", "NAME@VERSION"),
        ("--from chart --values absent.yaml", "absent.yaml"),
        ("--from objects.yaml --values objects.yaml", "for charts"),
        ("--from chart --to objects.yaml --via helm", "to be a chart"),
        ("--from chart --namespace Not_Valid", "Not_Valid"),
        ("--from chart --release Not_Valid", "cannot name a release"),
        ("--from chart --timeout soon", "soon"),
        ("--from chart --skip upgrade", "reinstall"),
        ("--from chart --objects absent.yaml", "absent.yaml"),
        ("--from chart --objects chart", "not a chart"),
        ("--from objects.yaml --set replicas=2", "for charts"),
        ("--from chart --to-values objects.yaml", "--to"),
        (
            "--from objects.yaml --from-values objects.yaml",
            "for a chart",
        ),
        ("--from chart --with absent.yaml", "absent.yaml"),
        ("--from chart --workers 1000", "100"),
    ] {
        let mut audit = project.kindwalk(&format!("audit {arguments}"));
        audit.exits(2).says(cause);
    }
    assert!(!project.path("reports").exists());
}
