//! Which of a team's releases are audited, and with what.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::support::{Exits, Project, Ran};

const REPOSITORY: &str = "\
apiVersion: source.toolkit.fluxcd.io/v1
kind: HelmRepository
metadata: {name: house, namespace: shop}
spec: {url: 'https://charts.example.org'}
";

fn helm_release(name: &str, version: &str, more: &str) -> String {
    format!(
        "apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata: {{name: {name}, namespace: shop}}\nspec:\n  \
         chart: {{spec: {{chart: {name}, version: {version}, sourceRef: {{kind: HelmRepository, name: house}}}}}}\n  {more}\n"
    )
}

fn printed(project: &Project, words: &str) -> (Ran, Vec<Value>) {
    let ran = project
        .kindwalk(&format!("audit --print-scenario {words}"))
        .exits(0);
    let scenarios = ran.stdout.split("\n---\n").filter(|it| !it.is_empty());
    let scenarios = scenarios
        .map(|it| serde_yaml::from_str(it).unwrap())
        .collect();
    (ran, scenarios)
}

fn flux() -> Project {
    let project = Project::new().with("sources/house.yaml", REPOSITORY);
    project.write("apps/db.yaml", helm_release("db", "1.0.0", ""));
    project.write("apps/cache.yaml", helm_release("cache", "1.0.0", ""));
    project.write(
        "apps/web.yaml",
        helm_release("web", "1.0.0", "dependsOn: [{name: db}]"),
    );
    project
}

#[test]
fn what_a_changed_release_needs_is_installed_as_the_base_has_it() {
    let project = flux();
    project.branch_off();
    printed(&project, "--changed-since main apps")
        .0
        .says("No release has changed");
    project.write("apps/db.yaml", helm_release("db", "2.0.0", ""));
    project.write(
        "apps/web.yaml",
        helm_release("web", "1.1.0", "dependsOn: [{name: db}]"),
    );
    project.append("apps/cache.yaml", "# A comment changes nothing.\n");
    let (ran, scenarios) = printed(&project, "--changed-since main");
    ran.says("shop/web in apps/web.yaml changed, on top of shop/db.")
        .never_says("cache");
    let packages = scenarios[1]["packages"].as_object().unwrap().values();
    let versions =
        BTreeSet::from_iter(packages.map(|it| format!("{} {}", it["chart"], it["version"])));
    assert_eq!(
        Vec::from_iter(versions),
        [r#""db" "1.0.0""#, r#""web" "1.0.0""#, r#""web" "1.1.0""#]
    );
}

#[test]
fn a_file_that_cannot_be_read_matters_only_when_it_changes() {
    let project = flux().with(
        "apps/broken.yaml",
        helm_release("broken", "1.0.0", "values: {a: [}"),
    );
    project.branch_off();
    project.write("apps/db.yaml", helm_release("db", "2.0.0", ""));
    printed(&project, "--changed-since main apps")
        .0
        .never_says("broken");
    project.append("apps/broken.yaml", "  suspend: false\n");
    printed(&project, "--changed-since main apps")
        .0
        .says("a file that it cannot read: apps/broken.yaml:");
    project
        .kindwalk("audit --from apps/broken.yaml")
        .exits(2)
        .says("broken.yaml:");
}

#[test]
fn a_kustomization_patches_a_release_and_generates_its_values() {
    let project = Project::new().with("base/house.yaml", REPOSITORY);
    let from = "valuesFrom: [{kind: ConfigMap, name: values}, {kind: Secret, name: login}]";
    project.write("base/web.yaml", helm_release("web", "1.0.0", from));
    project.write(
        "base/kustomization.yaml",
        "resources: [house.yaml, web.yaml]",
    );
    project.write("prod/values.yaml", "replicas: 3");
    project.write("prod/login.yaml", format!("token: {}", "s3cret".repeat(20)));
    project.write(
        "prod/kustomization.yaml",
        "namespace: shop\nresources: [../base]\ngeneratorOptions: {disableNameSuffixHash: true}\n\
         configMapGenerator: [{name: values, files: [values.yaml]}]\nsecretGenerator: [{name: login, files: [values.yaml=login.yaml]}]\n\
         patches: [{target: {kind: HelmRelease}, patch: '- {op: replace, path: /spec/chart/spec/version, value: 2.0.0}'}]",
    );
    let (ran, scenarios) = printed(&project, "--all .");
    ran.says("shop/web in prod is audited alone.\n")
        .never_says("does not follow");
    let package = &scenarios[0]["packages"]["package"];
    assert_eq!(
        (
            scenarios.len(),
            &package["version"],
            &package["values"]["replicas"]
        ),
        (1, &json!("2.0.0"), &json!(3))
    );
}

#[test]
fn helmfile_resolves_its_own_templates_and_environments() {
    let project = Project::new().with(
        "helmfile.yaml.gotmpl",
        "environments: {prod: {values: [{size: 3}]}}\n---\nreleases:\n\
         - {name: web, namespace: shop, chart: ./web, values: [web.yaml.gotmpl], set: [{name: list, value: 'a,b'}]}\n\
         - {name: old, chart: ./web, installed: false}\n",
    );
    project.chart("web", "web");
    project.write("web.yaml.gotmpl", "replicas: {{ .Values.size }}");
    let (_, scenarios) = printed(&project, "--from helmfile.yaml.gotmpl --environment prod");
    let package = &scenarios[0]["packages"]["package"];
    assert_eq!(
        (scenarios.len(), &package["values"]),
        (1, &json!({"replicas": 3}))
    );
    assert!(
        package["set"].to_string().contains(r"list=a\\,b"),
        "{package}"
    );
    project.write("helmfile.yaml.gotmpl", "releases: {{ nonsense }}");
    project
        .kindwalk("audit --from helmfile.yaml.gotmpl")
        .exits(2)
        .says("helmfile cannot read")
        .says("nonsense");
}

#[test]
fn via_kubectl_takes_them_as_manifests() {
    let (_, scenarios) = printed(&flux(), "--from apps/db.yaml --via kubectl");
    assert!(
        scenarios[0]["packages"]["package"]
            .get("manifests")
            .is_some(),
        "{scenarios:?}"
    );
}

#[test]
fn init_writes_the_workflow_that_gates_bumps() {
    let project = flux();
    project
        .kindwalk("init")
        .exits(0)
        .says("--changed-since origin/main");
    let workflow = project
        .path(".github/workflows")
        .read_dir()
        .unwrap()
        .next()
        .unwrap()
        .unwrap();
    let workflow = std::fs::read_to_string(workflow.path()).unwrap();
    assert!(
        workflow.contains(r#"--changed-since "origin/$GITHUB_BASE_REF" ."#),
        "{workflow}"
    );
    assert!(!project.path("scenarios").exists());
}

#[test]
fn a_release_is_found_however_its_file_was_saved() {
    let (project, text) = (flux(), helm_release("db", "1.0.0", ""));
    let utf16 = format!("\u{feff}{text}");
    let utf16 = Vec::from_iter(utf16.encode_utf16().flat_map(u16::to_le_bytes));
    let clean = printed(&project, "--from apps").1;
    for saved in [
        text.replace('\n', "\r\n").into(),
        text.replace('\n', "\r").into(),
        utf16,
    ] {
        project.write("apps/db.yaml", saved);
        assert_eq!(printed(&project, "--from apps").1, clean);
    }
}

#[test]
fn the_bump_of_a_release_that_helmfile_cannot_build_is_named() {
    let helmfile = |version: &str| {
        format!(
            "releases:\n- {{name: web, chart: 'oci://example.org/web', version: {version}}}\n\
             - {{name: db, chart: 'oci://example.org/db', version: {version}, values: [private.yaml]}}\n"
        )
    };
    let project = Project::new().with("helmfile.yaml", helmfile("1.0.0"));
    project.branch_off();
    project.write("helmfile.yaml", helmfile("2.0.0"));
    let (ran, _) = printed(&project, "--changed-since main");
    ran.says("web in helmfile.yaml changed.")
        .says("db in helmfile.yaml cannot be walked")
        .says("private.yaml");
}
