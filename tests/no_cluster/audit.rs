//! The arguments of `kindwalk audit`.

use serde_json::{Value, json};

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
fn the_stages_are_those_that_were_asked_for_with_what_they_need() {
    let project = Project::new().with("objects.yaml", "");
    project.chart("chart", "demo");
    let printed = |flags: &str| -> Value {
        let mut audit = project.kindwalk(&format!("audit --print-scenario {flags}"));
        serde_yaml::from_str(&audit.exits(0).stdout).unwrap()
    };
    let actions = |flags: &str| {
        let scenario = printed(flags);
        let sections = ["setup", "steps", "finally"].map(|it| scenario[it].as_array());
        let keys = ["explore", "install", "upgrade", "rollback", "delete"];
        let action = |step: &Value| keys.into_iter().find(|key| step.get(key).is_some());
        Vec::from_iter(sections.into_iter().flatten().flatten().filter_map(action)).join(" ")
    };
    for (flags, expected) in [
        (
            "--from chart --skip reapply,reinstall",
            "explore install delete",
        ),
        (
            "--from chart --skip options,reapply,reinstall",
            "install delete",
        ),
        (
            "--from objects.yaml --skip reapply,reinstall",
            "install delete",
        ),
        (
            "--from chart --with objects.yaml --only options",
            "install explore",
        ),
        (
            "--from chart --to chart --only rollback",
            "install upgrade rollback rollback upgrade",
        ),
        (
            "--from chart --only options,reinstall",
            "explore install delete install delete",
        ),
    ] {
        assert_eq!(actions(flags), expected, "{flags}");
    }
    let explores =
        |flags: &str| printed(&format!("{flags} --to chart --only options"))["steps"].clone();
    let name = "Explore its options";
    assert_eq!(
        explores("--from chart --budget 10m --timeout 1m"),
        json!([{"name": name, "explore": {"package": "new", "against": "old", "budget": "10m"}}])
    );
    assert_eq!(
        explores("--from objects.yaml"),
        json!([{"name": name, "explore": "new"}])
    );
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
        (
            "--from chart --only options --skip fresh",
            "cannot be used with",
        ),
        ("--from objects.yaml --only options", "is for a chart"),
        ("--from chart --budget 0s", "above zero"),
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
