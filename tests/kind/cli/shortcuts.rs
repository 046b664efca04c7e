//! What an audit on kind says before its cluster is up, and when it boots no second one.

use crate::support::{KIND, Project, Walked, chart_yaml, config_map};

const BLOCKS_DRAIN: &str = "
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: app}
spec: {minAvailable: 1, selector: {matchLabels: {app: app}}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: app}
spec:
  selector: {matchLabels: {app: app}}
  template:
    metadata: {labels: {app: app}}
    spec:
      terminationGracePeriodSeconds: 0
      containers: [{name: main, image: 'busybox:1.37', command: [sleep, '9999']}]
---
{apiVersion: v1, kind: Service, metadata: {name: app}, spec: {selector: {app: app}, ports: [port: 80]}}
";

fn audit(project: &Project, new: &str, flags: &str) -> Walked {
    for (folder, version, template) in [
        ("old", "1.0.0", &*config_map("a", "")),
        ("new", "2.0.0", new),
    ] {
        project.write(&format!("{folder}/Chart.yaml"), chart_yaml("app", version));
        project.write(&format!("{folder}/templates/all.yaml"), template);
    }
    let words = format!("audit --from old --to new --provider {KIND} --fail-on never {flags}");
    project.run(&mut project.kindwalk(&words))
}

#[test]
#[ignore = "needs kind"]
fn a_stateless_chart_has_its_faults_told_during_its_only_boot() {
    let project = Project::with_engine().with("new/values.yaml", "metrics: {enabled: false}");
    let broken = "{{ if .Values.metrics.enabled }}{{ include \"missing\" . }}{{ end }}";
    let walked = audit(
        &project,
        &format!("{BLOCKS_DRAIN}{broken}"),
        "--only options,fresh,reinstall",
    );
    let (early, later) = walked.printed.split_once("Start Kubernetes").unwrap();
    for line in [
        "likely  warning blocks-drain",
        "likely  error option-breaks-render",
    ] {
        assert!(early.contains(line), "{}", walked.printed);
    }
    assert!(
        !later.contains("found  ") && !later.contains("No step confirmed"),
        "{later}"
    );
    walked.assert_report_says("one warning in install, upgrade from 1.0.0 and uninstall.");
    assert_eq!(walked.events("teardown").len(), 1);
    walked.assert_report_says("dry runs make the same objects as the upgrade did");
}

#[test]
#[ignore = "needs kind"]
fn a_difference_in_the_dry_runs_is_left_to_a_second_cluster() {
    let new = config_map("a", "labels: {fresh: '{{ .Release.IsInstall }}'}");
    let walked = audit(&Project::with_engine(), &new, "--only fresh,reinstall");
    assert_eq!(walked.events("clusterReady").len(), 2);
    walked.assert_report_says("upgrade-differs-from-fresh");
}
