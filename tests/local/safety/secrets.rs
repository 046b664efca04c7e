//! No secret reaches a file of the walk or the terminal.

use super::shared;
use super::waiting::start_waiting;
use crate::support::{CHART, LOCAL, Project, Walked, assert_contains, files_under};

const TEMPLATE: &str = "
apiVersion: v1
kind: Secret
metadata: {name: chart}
stringData: {given: {{ .Values.word }}, made: made{{ randAlphaNum 20 }} }
";

/// `note` adds its input to the list of what must not show.
const SCENARIO: &str = r#"
packages:
  demo: {chart: chart, values: {word: fromHelmValues}}
steps:
  - name: Install a chart
    install: {package: demo}
  - name: Print what Helm knows
    run: |
      kubectl get secret chart -o go-template='{{range .data}}{{println .}}{{println (base64decode .)}}{{end}}' | ./note
      helm get all demo
      kubectl get secrets -o yaml
      kubectl get secret -l owner=helm -o jsonpath='{.items[0].data.release}' | cut -c 100-140 | ./note >/dev/null
  - name: Print one before it exists
    run: echo early$RANDOM$RANDOM | tee early | ./note
  - name: Make it
    run: kubectl create secret generic early --from-file=early
  - name: Print one as it is made, and delete it at once
    run: |
      kubectl create secret generic brief --from-literal=a=$(echo brief$RANDOM$RANDOM | ./note) -o yaml
      kubectl delete secret brief
      tail -n 1 secrets
  - name: Print credentials
    run: |
      kubectl config view --raw
      key=$(kubectl config view --raw -o jsonpath='{.users[0].user.client-key-data}')
      echo $key | cut -c 100-140 | ./note >/dev/null
      echo $key | base64 -d | tee key | sed -n 2p | ./note
      cat key
      echo $(kubectl create token default) | ./note
  - name: Encode one in other ways
    run: |
      echo long$(seq -s '' 100 150) | ./note | tr -d '\n' > long
      kubectl create secret generic long --from-file=long
      base64 long | ./note
      echo "me:x$(cat long)" | base64 -w0 | tee encoded
      cut -c 20-60 encoded | ./note >/dev/null
  - name: Copy one to where a report cuts it
    run: |
      echo "halved$RANDOM$RANDOM" | ./note | tr -d '\n' > halved
      echo -n ",$(seq -s '' 100 200)" >> halved
      kubectl create secret generic halved --from-file=halved
      kubectl annotate namespace default copy=$(cat halved)
  - name: Use kindwalk's own words as secrets
    run: kubectl create secret generic words --from-file=words
  - name: Fail with one that a later step makes
    run: |
      echo late$RANDOM$RANDOM | ./note | tr -d '\n' > late
      kubectl create -f - <<E
      {"apiVersion": "v1", "kind": "Event", "metadata": {"name": "leak"},
       "involvedObject": {"namespace": "default"}, "message": "leaks $(cat late) $(cat early)"}
      E
      cat late; exit 1
finally:
  - name: Make that one
    run: kubectl create secret generic late --from-file=late
  - name: Have one refused
    apply: {manifest: "{apiVersion: v1, kind: Secret, metadata: {name: x}, data: {a: refused-secret!}}"}
  - name: Check one wrongly
    expect:
      - {object: secret/chart, namespace: default, has: {data: {made: Z3Vlc3NlZA==}}, within: 1s}
"#;

fn project() -> Project {
    let project = Project::new()
        .with("chart/Chart.yaml", CHART)
        .with("chart/templates/secret.yaml", TEMPLATE)
        .with("secrets", "refused-secret!\n");
    let words = ["passed", "created", "stepEnded", "finally", "timedOut"];
    let with_word = |project: Project, word| project.with(&format!("words/{word}"), word);
    with_note(words.into_iter().fold(project, with_word))
}

fn with_note(project: Project) -> Project {
    project.script("note", "tee -a secrets");
    project
}

#[track_caller]
fn assert_hidden(project: &Project, walked: &Walked, count: usize) {
    let mut written = files_under(&project.path("reports"));
    written.insert("the terminal".into(), walked.printed.clone());
    let secrets = project.read("secrets");
    assert_eq!(
        secrets.lines().count(),
        count,
        "{secrets}{}",
        walked.printed
    );
    let mut leaks = Vec::new();
    for (place, content) in &written {
        let shown = secrets.lines().filter(|secret| content.contains(secret));
        leaks.extend(shown.map(|secret| format!("{}: {secret}", place.display())));
    }
    assert!(leaks.is_empty(), "{}", leaks.join("\n"));
}

#[test]
fn no_file_and_no_terminal_shows_one() {
    let project = project();
    let mut command = project.command(LOCAL, SCENARIO);
    command.args(["--junit", "reports/junit.xml"]);
    command.env("GITHUB_ACTIONS", "true");
    let walked = project.run(&mut command);
    walked.assert_ended(1, "failed");
    walked.assert_step(
        "Fail with one that a later step makes",
        "failed",
        "[masked]",
    );
    assert_contains(
        walked.file("diagnostics/events.txt"),
        "leaks [masked] [masked]",
    );
    assert_hidden(&project, &walked, 18);
}

#[test]
fn a_killed_walk_leaves_none_from_the_steps_that_ended() {
    let project = with_note(Project::new().on_shared_server());
    let scenario = "
steps:
  - {name: Print it, run: echo early$RANDOM$RANDOM | tee early | ./note}
  - {name: Make it, run: kubectl create secret generic early --from-file=early}
  - {name: Wait, run: touch waiting; sleep 1200}
";
    let running = start_waiting(&project, &mut project.command(LOCAL, scenario));
    let walked = project.walked(running.kill());
    assert_contains(walked.log(), "\n[masked]\n");
    assert_hidden(&project, &walked, 1);
}

/// The first steps of the shared walk.
pub const NAMES: &str = "
packages:
  grafana: {manifests: grafana.yaml, namespace: monitoring}
steps:
  - {name: Install the dashboard, install: grafana}
  - {name: Delete it badly, run: echo a dashboard, as: {delete: grafana}}
";

pub fn with_names(project: Project) -> Project {
    let manifest = "{apiVersion: v1, kind: Secret, metadata: {name: grafana-login}, \
                    stringData: {database: grafana, namespace: monitoring, other: dashboard}}";
    project.with("grafana.yaml", manifest)
}

#[test]
fn names_stay_readable_when_a_secret_holds_the_same_word() {
    let walked = shared::walked();
    assert_contains(walked.log(), "\na [masked]\n");
    let result = walked.result();
    assert_eq!(result["steps"][0]["name"], "Install the dashboard");
    assert_contains(
        &result["findings"][0]["message"].to_string(),
        "secret/monitoring/grafana-login",
    );
    walked.assert_report_says("secret/grafana-login created");
}
