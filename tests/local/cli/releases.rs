//! A bump in a helmfile, in a HelmRelease and in an Application, and upgrades from several versions.

use crate::support::{Exits, Project, chart_yaml, in_repository, serve};

const FAST: &str = "--skip reapply,fresh,test,restart,rollback,reinstall";

const HELMFILE: &str = "\
repositories: [{name: house, url: '@URL'}]
releases:
  - {name: base, namespace: @NS, chart: house/base, version: 1.0.0}
  - {name: other, namespace: @NS, chart: house/base, version: 1.0.0}
  - {name: queue, namespace: @NS, chart: house/queue, version: @VERSION, needs: [base], values: [queue.yaml]}
";

const FLUX: &str = "\
apiVersion: source.toolkit.fluxcd.io/v1
kind: HelmRepository
metadata: {name: house, namespace: @NS}
spec: {url: '@URL'}
---
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: queue, namespace: @NS}
spec:
  kubeConfig: {secretRef: {name: production}}
  chart: {spec: {chart: queue, version: @VERSION, sourceRef: {kind: HelmRepository, name: house}}}
  values: {workers: 3}
";

const ARGO_CD: &str = "\
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: queue, namespace: argocd}
spec:
  destination: {server: 'https://production.invalid', namespace: @NS}
  source: {repoURL: '@URL', chart: queue, targetRevision: @VERSION, helm: {valuesObject: {workers: 3}}}
";

const FORMATS: [(&str, &str); 3] = [("helmfile", HELMFILE), ("flux", FLUX), ("argocd", ARGO_CD)];

struct Team {
    project: Project,
    url: String,
}

impl Team {
    /// queue 2.0.0 renames `workers`, and 1.0.0 has a Secret of another type than all later ones.
    fn new() -> Self {
        let project = Project::new().alone_on_shared_server();
        let versions = ["1.0.0", "1.1.0", "1.1.1", "1.2.0", "2.0.0"];
        let queues = versions.map(|it| ("queue", it));
        project.publish(&[&queues[..], &[("base", "1.0.0")]].concat());
        for version in versions {
            let key = if version == "2.0.0" {
                "threads"
            } else {
                "workers"
            };
            let kind = if version == "1.0.0" {
                "Opaque"
            } else {
                "example.org/count"
            };
            let secret = format!(
                "{{apiVersion: v1, kind: Secret, metadata: {{name: queue}}, type: {kind}, stringData: {{count: '{{{{ .Values.{key} }}}}'}}}}"
            );
            project.write(".ignored/queue/Chart.yaml", chart_yaml("queue", version));
            project.write(".ignored/queue/values.yaml", format!("{key}: 1"));
            project.write(".ignored/queue/templates/secret.yaml", secret);
            let pack = format!("czf .ignored/served/queue-{version}.tgz -C .ignored queue");
            project
                .inside(std::process::Command::new("tar"), &pack)
                .exits(0);
        }
        let url = serve(&project.path(".ignored/served"));
        project.write("helmfile/queue.yaml", "workers: 3");
        let team = Self { project, url };
        team.bump("1.1.0");
        team.project.branch_off();
        team
    }

    fn bump(&self, version: &str) {
        for (name, text) in FORMATS {
            let text = text.replace("@URL", &self.url).replace("@VERSION", version);
            self.project.write(
                &format!("{name}/{name}.yaml"),
                text.replace("@NS", &format!("team-{name}")),
            );
        }
    }

    fn audit(&self, words: &str) -> std::process::Command {
        self.project.kindwalk(&format!("audit {FAST} {words}"))
    }
}

#[test]
fn each_format_names_the_value_that_a_bump_ignores_and_passes_a_harmless_bump() {
    let team = Team::new();
    for (version, code, words) in [
        (
            "2.0.0",
            1,
            "error value-ignored: A value that was given changes nothing: `workers` worked in 1.1.0",
        ),
        ("1.2.0", 0, "queue 1.2.0, with the values given"),
    ] {
        team.bump(version);
        for (format, route) in [
            ("helmfile", "changed, on top of team-helmfile/base."),
            ("flux", "by the rules of Flux"),
            ("argocd", "by the rules of Argo CD"),
        ] {
            let ran = team
                .audit(&format!("--changed-since main {format}"))
                .exits(code);
            ran.says(words)
                .says(route)
                .says("upgrade from 1.1.0")
                .never_says("helmfile/other");
        }
    }
}

#[test]
fn what_is_not_followed_is_named_and_does_not_pass() {
    let team = Team::new();
    team.bump("1.2.0");
    team.project
        .append("flux/flux.yaml", "  postRenderers: [{kustomize: {}}]\n");
    let ran = team.audit("--changed-since main flux").exits(3);
    ran.says("kindwalk does not follow: its `postRenderers`")
        .says("ok      Upgrade");
    team.project.write(
        "argocd/argocd.yaml",
        ARGO_CD
            .replace("Application", "ApplicationSet")
            .replace('@', ""),
    );
    let ran = team.audit("--changed-since main argocd").exits(3);
    ran.says("kindwalk does not follow: an ApplicationSet")
        .never_says("PASSED");
}

#[test]
fn the_last_minor_versions_are_one_table_against_the_routes() {
    let team = Team::new();
    let sources = format!("--repo {} --from queue@last:3 --to queue@2.0.0", team.url);
    let mut audit = team.project.kindwalk(&format!(
        "audit {FAST},options {sources} --via helm --via argocd -n last --jobs 1"
    ));
    audit.exits(1).says(
        "From    helm                   argocd\n\
         1.0.0   failed: step-refused   failed: step-refused\n\
         1.1.1   passed                 passed\n\
         1.2.0   passed                 passed\n",
    );
}

#[test]
fn the_advice_on_a_password_that_rotates_works_in_an_application() {
    let chart = in_repository("tests/findings/gitops/password-rotates/1");
    let project = Project::new().with_copy("app", &chart);
    let application = "apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {name: app}\nspec:\n  \
        source: {repoURL: 'https://example.org/own', path: app}\n  destination: {namespace: respected}\n  \
        ignoreDifferences: [{kind: Secret, jsonPointers: [/data]}]\n";
    project.write("app.yaml", application);
    let audit = || {
        project.kindwalk("audit --from app.yaml --provider local --skip options,restart,reinstall")
    };
    audit().exits(1).says("error secret-regenerated");
    project.append(
        "app.yaml",
        "  syncPolicy: {syncOptions: [RespectIgnoreDifferences=true]}\n",
    );
    audit().exits(0).says("no finding above a note");
}
