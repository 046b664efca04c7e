//! Each way in which the version that a pull request upgrades from can fail.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;

use serde_json::Value;

use crate::support::{Exits, Project, Ran, StuckProcess, serve};

pub const GATE: &str = "audit --changed-since main --skip reapply,fresh,restart,rollback,reinstall --junit .ignored/junit.xml";

const BROKEN: &str = r#"{{ fail "it never worked" }}"#;

pub const NOT_TESTED: &str = "The upgrade was not tested, since";

/// The change takes `template` out of the chart, and the lines `metadata` out of its Chart.yaml.
pub fn fixing(project: Project, template: &str, metadata: &str) -> Project {
    project.chart("charts/shop", "shop");
    project.append("charts/shop/Chart.yaml", metadata);
    project.write("charts/shop/templates/fault.yaml", template);
    project.branch_off();
    project.chart("charts/shop", "shop");
    project.write("charts/shop/templates/fault.yaml", "# Mended.");
    project
}

pub fn pod(spec: &str, container: &str) -> String {
    format!(
        "{{apiVersion: v1, kind: Pod, metadata: {{name: shop}}, spec: {{{spec} containers: [{{name: c, {container}}}]}}}}"
    )
}

/// The terminal, result.json, JUnit and the annotations tell the same.
#[track_caller]
pub fn assert_tells(project: &Project, ran: &Ran, headline: &str) {
    let record = project.record();
    let result = record.result();
    let told = result["headline"].as_str().unwrap();
    assert!(told.starts_with(headline), "{told}");
    let gaps = result["notTested"].as_array().unwrap();
    assert!(
        gaps.iter().any(|it: &Value| it["what"] == "upgrade"),
        "{gaps:?}"
    );
    let (passes, junit) = (ran.code == Some(0), project.read(".ignored/junit.xml"));
    assert_eq!(
        junit.contains("<error") || junit.contains("<failure"),
        !passes,
        "{junit}"
    );
    assert!(
        junit.contains(headline) && ran.stdout.contains(headline),
        "{junit}{}",
        ran.stdout
    );
    let level = if passes { "::warning" } else { "::error" };
    assert!(
        ran.stderr
            .lines()
            .any(|it| it.starts_with(level) && it.contains(headline)),
        "{}",
        ran.stderr
    );
    let first_try = project.path(&format!("{}/try-1/report.md", record.folder));
    assert_eq!(first_try.exists(), passes);
    project.kindwalk("report reports").exits(0);
    assert_eq!(
        project
            .read("reports/index.md")
            .starts_with("# The walk passed"),
        passes
    );
}

#[test]
fn only_an_old_version_that_nobody_can_install_lets_the_new_one_pass_alone() {
    let server = serve("/nonexistent".as_ref());
    let dependency =
        format!("dependencies: [{{name: db, version: 1.0.0, repository: '{server}'}}]\n");
    let remote =
        format!("audit --from {server}/shop-1.0.0.tgz --to charts/shop --junit .ignored/junit.xml");
    let hurried = format!("{GATE} --timeout 4s");
    let invalid =
        "{apiVersion: v1, kind: Service, metadata: {name: shop}, spec: {ports: [port: 0]}}";
    let foreign = "{apiVersion: example.org/v1, kind: Monitor, metadata: {name: shop}}";
    let unplaced = pod("nodeSelector: {is: nowhere},", "image: shop");
    let alone = ". The new version was audited alone. shop 1.0.0, with default values: no finding above a note in install and uninstall.";
    #[rustfmt::skip]
    let ways = [
        (&*remote, "", "", 3, "Unknown", "the earlier version of shop could not be fetched.".to_owned()),
        (GATE, "", &*dependency, 3, "Unknown", "the earlier version of shop could not be fetched.".into()),
        (GATE, BROKEN, "", 0, "Passed", format!("shop 1.0.0 does not render{alone}")),
        (GATE, invalid, "", 0, "Passed", format!("the API server refuses shop 1.0.0{alone}")),
        (GATE, foreign, "", 1, "Failed", "shop 1.0.0 does not install on this cluster.".into()),
        (&hurried, &unplaced, "", 3, "Unknown", "the install of shop 1.0.0 did not finish.".into()),
    ];
    for (audit, template, metadata, code, outcome, why) in ways {
        // Another test's webhook could refuse a pod on the shared server.
        let project = match template == unplaced {
            true => Project::new(),
            false => Project::new().alone_on_shared_server(),
        };
        let project = fixing(project, template, metadata);
        let ran = project
            .kindwalk(audit)
            .env("GITHUB_ACTIONS", "true")
            .exits(code);
        assert_tells(
            &project,
            &ran,
            &format!("{outcome} on simulated nodes. {NOT_TESTED} {why}"),
        );
        if metadata == dependency {
            project
                .kindwalk(&format!("{audit} --allow-skip"))
                .exits(0)
                .says("UNKNOWN audit-shop");
        }
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_failed_teardown_of_the_first_try_stands() {
    let project = fixing(Project::new().alone_on_shared_server(), BROKEN, "");
    // The walk has its cluster by the time that it asks for its prerequisite.
    let server = TcpListener::bind("127.0.0.1:0").unwrap();
    let audit = format!(
        "{GATE} --with http://{}/base.yaml",
        server.local_addr().unwrap()
    );
    let ran = std::thread::scope(|scope| {
        let walk = scope.spawn(|| {
            project
                .kindwalk(&audit)
                .env("GITHUB_ACTIONS", "true")
                .exits(3)
        });
        let (mut stream, _) = server.accept().unwrap();
        let _stuck = StuckProcess::in_cluster(&project.clusters()[0]);
        BufReader::new(&stream)
            .lines()
            .find(|it| it.as_ref().unwrap().is_empty());
        let base = "{apiVersion: v1, kind: ServiceAccount, metadata: {name: base}}";
        write!(
            stream,
            "HTTP/1.1 200 OK\r\nContent-Length: {}\r\n\r\n{base}",
            base.len()
        )
        .unwrap();
        walk.join().unwrap()
    });
    ran.says("The teardown of").never_says("audited alone");
    assert_tells(
        &project,
        &ran,
        &format!("Error on simulated nodes. {NOT_TESTED} shop 1.0.0 does not render."),
    );
}

#[test]
fn an_old_version_that_refuses_the_new_values_gets_its_own_and_is_upgraded() {
    let project = Project::new().alone_on_shared_server();
    let takes = |keys: &str| {
        let schema =
            format!(r#"{{"type": "object", "additionalProperties": false, "properties": {keys}}}"#);
        project.write("charts/shop/values.schema.json", &schema);
    };
    project.chart("charts/shop", "shop");
    takes(r#"{"size": {}}"#);
    project.write("charts/shop/ci/default-values.yaml", "size: 1");
    project.branch_off();
    project.git("rm --quiet charts/shop/ci/default-values.yaml");
    takes(r#"{"storage": {}, "tier": {}}"#);
    project.write("charts/shop/ci/basic-values.yaml", "storage: 1");
    // The file, then the old one, then the defaults fail beside `--set`.
    for (flags, tries) in [("--out reports", 1), ("--out .ignored/set --set tier=1", 3)] {
        let ran = project.kindwalk(&format!("{GATE} {flags}")).exits(0);
        ran.says("no finding above a note in upgrade and uninstall")
            .says("An upgrade that keeps these values")
            .never_says("audited alone");
        assert_eq!(ran.stdout.matches("The next try").count(), tries);
    }
}
