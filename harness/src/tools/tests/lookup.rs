use std::fs;

use super::machine::{Machine, fake_program};
use crate::tools::Tool;

#[tokio::test]
async fn kubectl_must_be_within_one_minor_of_the_cluster() {
    let machine = Machine::new();
    let old = machine.script("first/kubectl", &fake_program(Tool::Kubectl, "1.31.4"));
    let new = machine.script("second/kubectl", &fake_program(Tool::Kubectl, "1.33.0"));
    let expected = [
        ("1.29.9", None),
        ("1.30.0", Some(&old)),
        ("1.32", Some(&old)),
        ("1.33.4", Some(&new)),
        ("1.34.3", Some(&new)),
        ("1.35.0", None),
    ];
    for (cluster, path) in expected {
        let found = machine.find(Tool::Kubectl, cluster).await;
        assert_eq!(found.as_ref().map(|found| &found.path), path, "{cluster}");
    }
}

#[tokio::test]
async fn the_pinned_kubectl_is_installed_only_where_it_is_suitable() {
    let machine = Machine::new();
    let stable = format!("{}/dl.k8s.io/release/stable-1.36.txt", machine.server.url);
    machine
        .server
        .serve(&stable, [super::server::Reply::File("v1.36.2".into())]);
    for (cluster, version) in [("1.35.0", "1.34.3"), ("1.36.1", "1.36.2")] {
        machine.publish(Tool::Kubectl, version);
        let program = machine.get(Tool::Kubectl, cluster).await.unwrap();
        assert_eq!(program.version.to_string(), version);
    }
}

#[tokio::test]
async fn path_comes_before_the_cache_and_a_broken_program_is_skipped() {
    let machine = Machine::new();
    let cached = machine.script(
        "home/tools/kind-0.31.0/kind",
        &fake_program(Tool::Kind, "0.31.0"),
    );
    machine.script("first/kind", "#!/bin/sh\nexit 1\n");
    assert_eq!(machine.get(Tool::Kind, "").await.unwrap().path, cached);
    let on_path = machine.script("second/kind", &fake_program(Tool::Kind, "0.29.0"));
    assert_eq!(machine.get(Tool::Kind, "").await.unwrap().path, on_path);
}

#[tokio::test]
async fn a_programs_version_is_asked_for_once() {
    let machine = Machine::new();
    let script = fake_program(Tool::Helm, "3.19.0") + "echo asked >> \"$0.log\"\n";
    let helm = machine.script("first/helm", &script);
    assert_eq!(
        machine.find(Tool::Helm, "").await,
        machine.get(Tool::Helm, "1.34").await.ok()
    );
    assert_eq!(
        fs::read_to_string(helm.with_extension("log")).unwrap(),
        "asked\n"
    );
}

#[tokio::test]
async fn with_no_version_given_the_scheduler_follows_the_api_server() {
    let machine = Machine::new();
    machine.script(
        "first/kube-apiserver",
        &fake_program(Tool::KubeApiserver, "1.32.3"),
    );
    machine.script(
        "first/kube-scheduler",
        &fake_program(Tool::KubeScheduler, "1.34.3"),
    );
    let matching = machine.script(
        "second/kube-scheduler",
        &fake_program(Tool::KubeScheduler, "1.32.1"),
    );
    assert_eq!(
        machine.find(Tool::KubeScheduler, "").await.unwrap().path,
        matching
    );
}

#[tokio::test]
async fn a_chosen_helm_is_the_only_one_tried() {
    let mut machine = Machine::new();
    machine.script("first/helm", &fake_program(Tool::Helm, "4.2.0"));
    machine.script("first/helm2", &fake_program(Tool::Helm, "2.17.0"));
    let by_name = machine.script("second/helm3", &fake_program(Tool::Helm, "3.19.0"));
    let by_path = machine.script("aside/mine", &fake_program(Tool::Helm, "3.18.0"));
    for (choice, path) in [
        ("helm3".into(), &by_name),
        (by_path.clone().into(), &by_path),
    ] {
        machine.tools.helm = Some(choice);
        assert_eq!(&machine.get(Tool::Helm, "").await.unwrap().path, path);
    }
    for (choice, why) in [("helm2", "helm2 is 2.17.0"), ("helm5", "no such program")] {
        machine.tools.helm = Some(choice.into());
        let error = machine.get(Tool::Helm, "").await.unwrap_err().to_string();
        assert!(
            error.contains("KINDWALK_HELM") && error.contains(why),
            "{error}"
        );
    }
}

#[tokio::test]
async fn offline_says_what_was_rejected_and_touches_nothing() {
    let mut machine = Machine::new();
    machine.tools.offline = true;
    machine.publish(Tool::Kubectl, "1.34.3");
    machine.script("first/kubectl", &fake_program(Tool::Kubectl, "1.31.4"));
    let error = machine
        .get(Tool::Kubectl, "1.34.3")
        .await
        .unwrap_err()
        .to_string();
    for part in [
        "within one minor of 1.34.3",
        "kubectl is 1.31.4",
        "without --offline",
    ] {
        assert!(error.contains(part), "{error}");
    }
    assert!(machine.server.requests().is_empty());
    assert!(!machine.root.path().join("home").exists());
}

#[tokio::test]
async fn a_helm_that_cannot_work_is_passed_over_with_the_reason() {
    let mut machine = Machine::new();
    let hanging = machine.script("first/helm", &fake_program(Tool::Helm, "4.2.1"));
    machine.publish(Tool::Helm, "4.2.0");
    let helm = machine.get(Tool::Helm, "").await.unwrap();
    assert_eq!(helm.version.to_string(), "4.2.0");
    let why = format!(
        "{} is 4.2.1, which hangs on hooks under `--wait`",
        hanging.display()
    );
    assert_eq!(
        machine.observed.notices.lock().unwrap()[0],
        format!("{why}, so it is not used.")
    );

    machine.tools.helm = Some(hanging.into());
    let error = machine.get(Tool::Helm, "").await.unwrap_err().to_string();
    assert!(error.contains(&why), "{error}");
}
