//! HelmReleases and Applications, from their text to a release.

use serde_json::{Value, json};

use super::manifests::Manifest;
use super::*;
use crate::scenario::{Chart, ChartRef, Package, Source};

const HOUSE: &str = "{apiVersion: source.toolkit.fluxcd.io/v1, kind: HelmRepository, metadata: {name: house}, spec: {url: 'https://charts.example.org'}}";
const CHART: &str =
    "chart: {spec: {chart: web, version: 1.0.0, sourceRef: {kind: HelmRepository, name: house}}}";
const SOURCE: &str = "repoURL: 'https://charts.example.org', chart: web, targetRevision: 1.0.0";

/// Each file is a path and its content.
fn releases(files: &[(&str, &str)]) -> Vec<Release> {
    let folder = tempfile::tempdir().unwrap();
    let repository = Repository {
        root: folder.path().into(),
        remotes: vec!["git@example.org:team/platform.git".into()],
    };
    let mut all = Vec::new();
    for (name, content) in files {
        let file = repository.root.join(name);
        std::fs::create_dir_all(file.parent().unwrap()).unwrap();
        std::fs::write(&file, content).unwrap();
        all.extend(Manifest::all_in(&file, &file).unwrap_or_default());
    }
    [
        flux::releases(&all, &all, &repository),
        argocd::releases(&all, &repository),
    ]
    .concat()
}

fn helm_release(spec: &str, others: &[(&str, &str)]) -> Release {
    let own = format!(
        "{{apiVersion: helm.toolkit.fluxcd.io/v2, kind: HelmRelease, metadata: {{name: web, namespace: shop}}, spec: {{{spec}}}}}"
    );
    releases(
        &[
            &[("apps/web/release.yaml", &*own), ("house.yaml", HOUSE)],
            others,
        ]
        .concat(),
    )
    .remove(0)
}

fn application(spec: &str, others: &[(&str, &str)]) -> Release {
    let own = format!(
        "{{apiVersion: argoproj.io/v1alpha1, kind: Application, metadata: {{name: web}}, spec: {{{spec}}}}}"
    );
    releases(&[&[("web.yaml", &*own)], others].concat()).remove(0)
}

fn kustomization(name: &str, spec: Value) -> String {
    json!({"apiVersion": "kustomize.toolkit.fluxcd.io/v1", "kind": "Kustomization", "metadata": {"name": name}, "spec": spec}).to_string()
}

#[track_caller]
fn followed(release: Release) -> Package {
    assert_eq!(release.unfollowed, [""; 0]);
    release.package.unwrap()
}

fn chart(package: &Package) -> (&str, Option<&str>) {
    let Source::Chart(Chart::Remote(ChartRef {
        reference, version, ..
    })) = &package.source
    else {
        panic!()
    };
    (reference, version.as_deref())
}

#[test]
fn a_target_namespace_is_part_of_the_releases_name() {
    for (spec, release, namespace) in [
        ("", "web", "shop"),
        ("targetNamespace: prod", "prod-web", "prod"),
        ("targetNamespace: prod, releaseName: site", "site", "prod"),
    ] {
        let package = followed(helm_release(&format!("{CHART}, {spec}"), &[]));
        assert_eq!(
            (package.release.as_deref(), &*package.namespace),
            (Some(release), namespace)
        );
    }
    let long = followed(helm_release(
        &format!("{CHART}, releaseName: {}", "a".repeat(54)),
        &[],
    ));
    assert_eq!(
        long.release
            .unwrap()
            .split('-')
            .map(str::len)
            .collect::<Vec<_>>(),
        [40, 12]
    );
}

#[test]
fn inline_values_go_over_those_of_references() {
    let map = "{apiVersion: v1, kind: ConfigMap, metadata: {name: base}, data: {values.yaml: '{a: {b: 1, c: 1}}', tag: v2}}";
    let secret = "{apiVersion: v1, kind: Secret, metadata: {name: login}, stringData: {values.yaml: 'password: hunter22'}}";
    let from = "valuesFrom: [{kind: ConfigMap, name: base}, {kind: Secret, name: login}, {kind: Secret, name: gone, optional: true}, \
                {kind: ConfigMap, name: base, valuesKey: tag, targetPath: image.tag}]";
    let release = helm_release(
        &format!("{CHART}, {from}, values: {{a: {{c: 2, d: null}}}}"),
        &[("map.yaml", map), ("secret.yaml", secret)],
    );
    assert!(release.secrets.contains("hunter22"));
    let package = followed(release);
    assert_eq!(
        Value::from(package.values),
        json!({"a": {"b": 1, "c": 2, "d": null}, "password": "hunter22"})
    );
    assert_eq!(package.set, ["image.tag=v2"]);
}

#[test]
fn an_oci_repository_gives_the_version() {
    for (wanted, version) in [
        ("tag: 1.0.0_a", Some("1.0.0+a")),
        ("semver: 1.x, tag: 2.0.0", Some("1.x")),
        ("tag: latest", None),
    ] {
        let source = format!(
            "{{apiVersion: source.toolkit.fluxcd.io/v1, kind: OCIRepository, metadata: {{name: web}}, spec: {{url: 'oci://example.org/web', ref: {{{wanted}}}}}}}"
        );
        let package = followed(helm_release(
            "chartRef: {kind: OCIRepository, name: web}",
            &[("source.yaml", &source)],
        ));
        assert_eq!(chart(&package), ("oci://example.org/web", version));
    }
}

#[test]
fn a_kustomization_patches_and_substitutes_as_its_own_parent_says() {
    let for_releases = json!([
        {"target": {"kind": "HelmRelease", "name": "w.*"}, "patch": "{kind: HelmRelease, metadata: {name: _}, spec: {values: {a: null, b: 2}}}"},
        {"target": {"kind": "HelmRelease", "labelSelector": "tier=db"}, "patch": "{spec: {values: {wrong: 1}}}"},
        {"patch": "{kind: HelmRelease, metadata: {name: web}, spec: {chart: {spec: {version: 2.0.0}}}}"},
    ]);
    let patch =
        json!({"spec": {"patches": for_releases, "postBuild": {"substitute": {"SIZE": "3"}}}})
            .to_string();
    let outer = kustomization(
        "cluster",
        json!({"path": "./clusters", "patches": [{"target": {"kind": "Kustomization"}, "patch": patch}]}),
    );
    let inner = kustomization("apps", json!({"path": "./apps", "targetNamespace": "prod"}));
    let spec = format!(
        "{CHART}, values: {{a: 1, size: '${{SIZE}}', host: '${{HOST:=local}}', shell: '$${{HOME}}'}}"
    );
    let package = followed(helm_release(
        &spec,
        &[("root.yaml", &outer), ("clusters/apps.yaml", &inner)],
    ));
    assert_eq!(
        (chart(&package).1, &*package.namespace),
        (Some("2.0.0"), "prod")
    );
    assert_eq!(
        Value::from(package.values),
        json!({"b": 2, "size": 3, "host": "local", "shell": "${HOME}"})
    );
}

#[test]
fn what_a_helm_release_has_and_a_walk_lacks_is_named() {
    let sops = "{apiVersion: v1, kind: Secret, metadata: {name: login}, stringData: {values.yaml: 'ENC[x]'}, sops: {version: '3'}}";
    let substitutes = kustomization(
        "apps",
        json!({"path": "apps", "postBuild": {"substituteFrom": [{"kind": "Secret", "name": "all"}]}}),
    );
    let patching = |name: &str| {
        kustomization(
            name,
            json!({"path": "apps", "patches": [{"target": {"kind": "HelmRelease"}, "patch": format!("spec: {{values: {{a: {name}}}}}")}]}),
        )
    };
    let two = format!("{}\n---\n{}", patching("prod"), patching("staging"));
    for (spec, other, words) in [
        (
            "valuesFrom: [{kind: Secret, name: login}]",
            sops,
            "Secret login, since it is encrypted",
        ),
        (
            "valuesFrom: [{kind: ConfigMap, name: gone}]",
            "",
            "ConfigMap shop/gone, which is not in these files",
        ),
        (
            "values: {db: {password: 'ENC[AES256_GCM,data:x]'}}",
            "",
            "encrypted value db.password",
        ),
        (
            "values: {host: '${DOMAIN}'}",
            &substitutes,
            "substitution of DOMAIN",
        ),
        (
            "",
            &two,
            "Kustomization staging, since another one patches the same path",
        ),
        ("postRenderers: [{}]", "", "`postRenderers`"),
        (
            "upgrade: {preserveValues: true}",
            "",
            "`upgrade.preserveValues`",
        ),
        (
            "chartRef: {kind: ExternalArtifact, name: made}",
            "",
            "the ExternalArtifact made",
        ),
        ("dependsOn: db", "", "dependsOn"),
    ] {
        let named = helm_release(&format!("{CHART}, {spec}"), &[("other.yaml", other)]).unfollowed;
        assert!(
            named.len() == 1 && named[0].contains(words),
            "{spec}: {named:?}"
        );
    }
}

#[test]
fn an_application_gives_its_values_in_argo_cds_order() {
    let helm = "helm: {releaseName: site, valueFiles: [$own/values/web.yaml], values: 'b: text', valuesObject: {c: 2}, \
                parameters: [{name: hosts, value: 'a,b'}]}";
    let spec = format!(
        "sources: [{{{SOURCE}, {helm}}}, {{repoURL: 'https://example.org/fork/Platform', ref: own, targetRevision: main}}], \
         destination: {{namespace: shop}}, syncPolicy: {{automated: {{}}, syncOptions: [ServerSideApply=true, Unknown=true]}}"
    );
    let release = application(&spec, &[("values/web.yaml", "{a: 1, c: 1}")]);
    assert!(release.never_prunes);
    let package = followed(release);
    assert_eq!(
        (package.release.as_deref(), &*package.namespace),
        (Some("site"), "shop")
    );
    assert_eq!(Value::from(package.values), json!({"a": 1, "c": 2}));
    assert_eq!(package.set, ["hosts=a\\,b"]);
    assert_eq!(package.argocd.sync_options, ["ServerSideApply=true"]);
}

#[test]
fn a_repository_with_no_scheme_is_a_registry() {
    let package = followed(application(
        "source: {repoURL: example.org/charts, chart: web, targetRevision: '*'}",
        &[],
    ));
    assert_eq!(chart(&package), ("oci://example.org/charts/web", None));
}

#[test]
fn what_an_application_has_and_a_walk_lacks_is_named() {
    let own = "repoURL: 'https://example.org/team/platform'";
    for (spec, words) in [
        (
            format!("source: {{{own}, path: web, plugin: {{}}}}"),
            "a config management plugin",
        ),
        (
            "source: {repoURL: 'https://me:pass@example.org/other', path: web}".into(),
            "example.org/other, which is not in this checkout",
        ),
        (
            format!("source: {{{own}, path: ../..}}"),
            "which is not in this checkout",
        ),
        (
            format!("source: {{{own}, path: web, helm: {{valueFiles: [secrets.yaml]}}}}"),
            "secrets.yaml, since it is encrypted",
        ),
        (
            format!("source: {{{own}, path: web, helm: {{valueFiles: ['secrets://a.yaml']}}}}"),
            "is for a plugin",
        ),
        (
            format!(
                "source: {{{SOURCE}, helm: {{parameters: [{{name: a, value: $ARGOCD_APP_NAME}}]}}}}"
            ),
            "the variable in its parameter a",
        ),
        (
            format!("sources: [{{{SOURCE}}}, {{{own}, path: web}}]"),
            "more than one of its `sources`",
        ),
    ] {
        let files = [
            ("web/Chart.yaml", "name: web"),
            ("web/secrets.yaml", "{a: 'ENC[x]', sops: {}}"),
        ];
        let named = application(&spec, &files).unfollowed;
        assert!(
            named.len() == 1 && named[0].contains(words) && !named[0].contains("me:pass"),
            "{spec}: {named:?}"
        );
    }
}

#[test]
fn an_application_needs_those_of_earlier_waves() {
    let app = |name: &str, wave: i32| {
        format!(
            "{{apiVersion: argoproj.io/v1alpha1, kind: Application, metadata: {{name: {name}, annotations: {{argocd.argoproj.io/sync-wave: '{wave}'}}}}, spec: {{source: {{{SOURCE}}}}}}}"
        )
    };
    let all = releases(&[
        ("a/web.yaml", &app("web", 1)),
        ("a/db.yaml", &app("db", -1)),
        ("b/far.yaml", &app("far", 0)),
    ]);
    let needs = all.iter().map(|it| {
        format!(
            "{} {:?}",
            it.name,
            Vec::from_iter(it.needs.iter().map(|it| &it.name))
        )
    });
    assert_eq!(Vec::from_iter(needs), ["db []", "far []", r#"web ["db"]"#]);
}
