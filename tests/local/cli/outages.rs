//! Servers that fail for a while or for good, and how often a run asks them.

use crate::support::{ChartServer, Exits, Project, QUICK, Record, Reply, assert_contains};

#[test]
fn a_run_outlasts_a_busy_server_and_fetches_each_file_once() {
    let project = Project::new().alone_on_shared_server();
    project.publish(&[("db", "1.0.0"), ("db", "1.1.0"), ("cache", "1.0.0")]);
    let server = ChartServer::start(&project, |request, earlier| {
        match (&*request.path, earlier) {
            ("/index.yaml", 0) => Reply::Status(429),
            ("/db-1.1.0.tgz", 0) => Reply::Status(503),
            _ => Reply::File,
        }
    });
    let (url, with_slash) = (&server.url, format!("{}/", server.url));
    project.chart_needing("charts/shop", &[("db", "1.x", url)]);
    project.branch_off();
    project.chart_needing(
        "charts/shop",
        &[("db", "1.1.0", url), ("cache", "1.0.0", url)],
    );
    project.chart_needing("charts/site", &[("db", "^1.0.0", &with_slash)]);
    let audit = format!("audit --changed-since main --jobs 1 {QUICK}");
    project.kindwalk(&audit).exits(0);

    let paths = Vec::from_iter(server.take_requests().into_iter().map(|it| it.path));
    let (index, db) = ("/index.yaml", "/db-1.1.0.tgz");
    assert_eq!(paths, [index, index, db, db, "/cache-1.0.0.tgz"]);
    let logs = String::from_iter(project.records().iter().map(Record::log));
    for line in [
        format!("{url} limits the rate of requests. Trying again in 1s."),
        format!("{url} answered with an error of its own. Trying again in 1s."),
        "db 1.1.0 was fetched earlier in this run.".into(),
    ] {
        assert!(logs.contains(&line), "no `{line}` in:\n{logs}");
    }
}

/// Prepares a project whose server is at that URL, and returns the arguments of `audit`.
type Source = fn(&Project, &str) -> String;

fn remote_base(project: &Project, url: &str) -> String {
    project.write(
        "base/kustomization.yaml",
        format!("resources: ['{url}/team/r.git//base']"),
    );
    "--from base".into()
}

fn partial_clone(project: &Project, url: &str) -> String {
    project.chart(".ignored/origin/app", "app");
    project.git("init --quiet --initial-branch main .ignored/origin");
    project.commit_in(".ignored/origin");
    project.append(".ignored/origin/app/Chart.yaml", "description: newer\n");
    project.commit_in(".ignored/origin");
    project.git("-C .ignored/origin config uploadpack.allowFilter true");
    let origin = project.path(".ignored/origin");
    project.git(&format!(
        "clone --quiet --filter=blob:none file://{} clone",
        origin.display()
    ));
    project.git(&format!("-C clone remote set-url origin {url}/r.git"));
    "--from-ref HEAD~1 --to clone/app".into()
}

/// Side by side, since each mostly waits.
#[test]
fn an_outage_that_lasts_names_the_server_and_is_no_finding() {
    #[rustfmt::skip]
    let sources: [(Source, &str); 8] = [
        (|_, url| format!("--repo {url} --from db@1.0.0"), "error"),
        (|project, url| { project.chart_needing("app", &[("db", "1.x", url)]); "--from app".into() }, "error"),
        (|project, url| { project.chart("app", "app"); format!("--repo {url} --from app@1.0.0 --to ./app") }, "unknown"),
        (|_, url| format!("--from {url}/manifests.yaml"), "error"),
        (remote_base, "error"),
        (|project, url| remote_base(project, url) + " --to base", "unknown"),
        (partial_clone, "unknown"),
        (|project, url| {
            project.chart("app", "app");
            project.write("app/values.schema.json", format!(r#"{{"$ref": "{url}/schema.json"}}"#));
            "--from app".into()
        }, "error"),
    ];
    let walk = |(source, status): (Source, &str)| {
        let project = Project::new().on_shared_server();
        let server = ChartServer::start(&project, |_, _| Reply::HangUp);
        // The pauses take longer than this timeout.
        let flags = QUICK.replace("1m", "5s");
        let audit = format!("audit {} {flags}", source(&project, &server.url));
        let ran = project.kindwalk(&audit).exits(3);
        ran.says_in_prose(&format!(
            "{} cannot be reached. Check its address",
            server.url
        ));
        let result = &project.record().result();
        assert_eq!(result["status"], status, "{audit}");
        assert_eq!(result["findings"], serde_json::json!([]), "{audit}");
        assert!(server.take_requests().len() >= 4, "{audit}");
    };
    std::thread::scope(|scope| sources.map(|it| drop(scope.spawn(move || walk(it)))));
}

#[test]
fn a_page_in_the_place_of_an_archive_is_not_the_charts_fault() {
    let project = Project::new().on_shared_server();
    project.publish(&[("db", "1.0.0")]);
    let server = ChartServer::start(&project, |request, _| match &*request.path {
        "/index.yaml" => Reply::File,
        _ => Reply::Text("<html>Sign in to use this network</html>".into()),
    });
    project.chart_needing("app", &[("db", "1.x", &server.url)]);
    let ran = project.kindwalk("audit --from app").exits(3);
    ran.says_in_prose("sent is no chart's archive");
}

/// Kustomize hides the status of a file's URL behind what Git says of it.
#[test]
fn a_kustomization_outlasts_a_busy_server_of_one_of_its_files() {
    let project = Project::new().alone_on_shared_server();
    let server = ChartServer::start(&project, |request, earlier| {
        match (&*request.path, earlier) {
            ("/team/files/account.yaml", 0) => Reply::Status(503),
            ("/team/files/account.yaml", _) => Reply::Text(
                "{apiVersion: v1, kind: ServiceAccount, metadata: {name: remote}}".into(),
            ),
            _ => Reply::Status(404),
        }
    });
    let resources = format!("resources: ['{}/team/files/account.yaml']", server.url);
    project.write("base/kustomization.yaml", &resources);
    project
        .kindwalk(&format!("audit --from base {QUICK}"))
        .exits(0);
    let record = project.record();
    assert_eq!(record.log().matches("$ kubectl kustomize").count(), 2);
    assert_contains(record.log(), "serviceaccount/remote created");
}
