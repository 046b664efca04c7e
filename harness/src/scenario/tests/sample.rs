//! What the keys mean, shown on the stored sample of format 1.

use std::time::Duration;

use serde_json::json;

use super::*;
use crate::kube::{HookPhase, Kind, Object};
use crate::record::Via;

pub const SAMPLE: &str = include_str!("../../../samples/scenario-v1.yaml");

fn sample() -> Scenario {
    let plans = plans(SAMPLE).unwrap();
    assert_eq!(names(&plans), ["s-1.33.4", "s-1.34"]);
    plans[1].instantiate(Path::new("/real"), "cp").unwrap()
}

fn on_cluster(check: &Check) -> &ClusterSubject {
    match &check.subject {
        Subject::Cluster(check) => &check.on,
        other => panic!("{other:?}"),
    }
}

#[test]
fn vars_cluster_and_packages() {
    let scenario = sample();
    assert_eq!(scenario.title, "Every key, at 1.34");
    assert_eq!(scenario.cluster.kubernetes, "1.34".parse().ok());
    assert_eq!(scenario.cluster.config, Some("/in/kind.yaml".into()));
    assert_eq!(scenario.shell_vars["VAR_MADE"], "/real/made.yaml");
    assert_eq!(scenario.shell_vars["VAR_NODE"], "cp");
    assert_eq!(
        scenario.shell_vars["VAR_EXTRA"],
        r#"{"enabled":true,"mode":420}"#
    );
    let [new, local, plain] = ["new", "local", "plain"].map(|key| &scenario.packages[key]);
    assert_eq!(
        json!(new.values),
        json!({"replicas": 2, "extra": {"mode": 420, "enabled": true}})
    );
    assert!(
        matches!(&new.source, Source::Chart(Chart::Remote(ChartRef { version: Some(v), repo: Some(_), .. })) if v == "v2.0.0")
    );
    assert!(
        matches!(&local.source, Source::Chart(Chart::Local(path)) if path == "/in/charts/demo")
    );
    assert_eq!(
        [new.via, local.via, plain.via],
        [Via::Kubectl, Via::Helm, Via::Kubectl]
    );
    assert_eq!((&*local.namespace, &local.release), ("default", &None));
    assert_eq!(plain.hook_files[&HookPhase::PostDelete].len(), 2);
    assert!(
        scenario.packages["pinned"]
            .sha256
            .as_ref()
            .unwrap()
            .contains("99aabbccddeeff00")
    );
}

#[test]
fn steps_and_their_defaults() {
    let Scenario {
        setup,
        steps,
        finally,
        ..
    } = sample();
    assert_eq!((setup.len(), steps.len(), finally.len()), (1, 9, 1));
    assert!(matches!(
        &setup[0].action,
        Some(Action::Install(Deploy {
            hooks: true,
            wait: true,
            crds: None,
            ..
        }))
    ));
    assert!(matches!(
        &steps[0].action,
        Some(Action::Install(Deploy {
            hooks: false,
            wait: false,
            crds: Some(CrdPolicy::Check),
            ..
        }))
    ));
    assert_eq!(
        [setup[0].timeout.as_secs(), steps[0].timeout.as_secs()],
        [300, 90]
    );
    assert_eq!(steps[0].line, Some(48));
    assert!(
        matches!(&steps[2].action, Some(Action::Upgrade(Deploy { prune: false, compare_fresh: Some(ignore), .. })) if ignore.len() == 1)
    );
    let Some(Action::Apply(Objects {
        from: ObjectSource::Files(files),
        server_side: true,
        ..
    })) = &steps[4].action
    else {
        panic!("{:?}", steps[4]);
    };
    assert!(matches!(&files[1], Location::Path(path) if path == "/real/made.yaml"));
    assert_eq!(
        [steps[5].exit, steps[7].exit],
        [ExpectedExit::Nonzero, ExpectedExit::Code(3)]
    );
    assert!(
        matches!(&steps[7].action, Some(Action::Run(Script { acts_as: Some((crate::record::Operation::Delete, key)), .. })) if key.only() == Some("plain"))
    );
    assert!(matches!(
        &steps[8].action,
        Some(Action::Delete(Delete {
            crds: DeletePolicy::Delete,
            namespace: DeletePolicy::Delete,
            ..
        }))
    ));
}

#[test]
fn checks() {
    let steps = sample().steps;
    let checks = &steps[0].expect;
    assert_eq!(
        [checks[0].timeout().as_secs(), checks[1].timeout().as_secs()],
        [120, 60]
    );
    assert_eq!(checks[1].holds, Some(Duration::from_millis(500)));
    assert!(steps[2].expect[0].throughout);
    assert!(
        matches!(on_cluster(&checks[1]), ClusterSubject::Object(check) if check.object.name == "cp")
    );
    assert!(matches!(
        on_cluster(&checks[3]),
        ClusterSubject::Object(ObjectCheck { absent: false, .. })
    ));
    let (ClusterSubject::Objects(pods), ClusterSubject::NodeLabels(labels)) =
        (on_cluster(&checks[4]), on_cluster(&checks[7]))
    else {
        panic!("{checks:?}");
    };
    assert_eq!(pods.count, Some(Count::AtLeast(1)));
    assert_eq!(pods.matchers.condition.as_ref().unwrap().status, "False");
    assert_eq!(
        json!(labels.has),
        json!({"example.org/a": "true", "example.org/b": null})
    );
    assert!(
        matches!(&checks[8].subject, Subject::Logs(logs) if logs.text.matches[0].is_match("a\nready\nb"))
    );
    assert!(
        matches!(&checks[9].subject, Subject::Http(http) if http.method == "POST" && http.status == Some(201))
    );
}

#[test]
fn a_written_scenario_reads_back_the_same() {
    let lines = regex::Regex::new(r"line: Some\(\d+\)").unwrap();
    let meaning = |scenario: &Scenario| {
        let Scenario {
            cluster,
            packages,
            setup,
            steps,
            finally,
            title,
            about,
            tags,
            not_covered,
            ..
        } = scenario;
        let parts = (
            title,
            about,
            tags,
            not_covered,
            cluster,
            packages,
            setup,
            steps,
            finally,
        );
        lines.replace_all(&format!("{parts:?}"), "").into_owned()
    };
    let text = sample().to_yaml().unwrap();
    let read_back = plans(&text).unwrap_or_else(|error| panic!("{error}\n{text}"));
    assert_eq!(
        meaning(&read_back[0].scenario),
        meaning(&sample()),
        "{text}"
    );
}

#[test]
fn constructors_have_the_defaults_of_the_file() {
    let package = Package::new(Source::Chart(Chart::Local("c".into())));
    let scenario = Scenario {
        packages: [("p".into(), package)].into(),
        steps: vec![
            Step::new("a", Action::Upgrade(Deploy::new("p"))),
            Step::new("b", Action::Delete(Delete::new("p"))),
        ],
        ..Scenario::default()
    };
    insta::assert_snapshot!(scenario.to_yaml().unwrap(), @r"
    kindwalk: 1
    packages:
      p:
        chart: c
    steps:
      - name: a
        upgrade: p
      - name: b
        delete: p
    ");
}

#[test]
fn selectors_select_as_kubectl_does() {
    let kind = Kind {
        group: String::new(),
        version: "v1".into(),
        kind: "Pod".into(),
        plural: "pods".into(),
        aliases: Vec::new(),
        categories: Vec::new(),
        namespaced: true,
        watchable: true,
    };
    let pod = Object::new(&kind, json!({"metadata": {"labels": {"a.io/app": "web"}}}));
    let selects = |text: &str| text.parse::<Selector>().unwrap().matches(&pod);
    for text in [
        "a.io/app",
        "a.io/app = web",
        "a.io/app==web,!old",
        "a.io/app in (db, web),x!=y",
        "x notin (y)",
    ] {
        assert!(selects(text), "{text}");
    }
    for text in [
        "x",
        "!a.io/app",
        "a.io/app!=web",
        "a.io/app=",
        "a.io/app notin (web,db)",
        "a.io/app,x",
    ] {
        assert!(!selects(text), "{text}");
    }
}

#[test]
fn an_upgrade_is_allowed_where_the_release_may_exist() {
    let packages = "kindwalk: 1\npackages: {a: {chart: a}, b: {chart: b}, m: {manifests: m}}\n";
    for rest in [
        "steps: [{name: i, install: a}, {name: u, upgrade: b}]",
        "steps: [{name: i, run: ./install.sh}, {name: u, upgrade: m}]",
        "steps: [{name: u, upgrade: m, exit: nonzero, expect: [output: {contains: not installed}]}]",
        "steps: [{name: i, install: m}, {name: d, delete: m}]\nfinally: [{name: u, upgrade: m}]",
    ] {
        assert_eq!(plans(&format!("{packages}{rest}")).err(), None);
    }
}

#[test]
fn an_accept_file_of_format_1_reads_whole() {
    let entries = read_acceptances(&workspace().join("harness/samples/accept-v1.yaml")).unwrap();
    assert_eq!(
        json!(entries),
        json!([
            {"rule": "data-deleted", "subjects": ["persistentvolumeclaim/default/data", "crd/*"], "reason": "The guide moves the data."},
            {"rule": "leftover-object", "subjects": ["configmap/shop/known"], "reason": "The uninstall guide says to remove it."},
            {"rule": "blocks-drain", "subjects": [], "reason": "There is one replica by design."},
        ])
    );
}
