//! Which server gets a login. Each walk ends at a server that gets none, so no release is installed.

use crate::support::{ChartServer, Exits, Project, Ran, Reply};

const LOGIN: &str = "--username-env CHART_USER --password-env CHART_TOKEN";

fn run(project: &Project, words: &str, code: i32) -> Ran {
    let mut command = project.kindwalk(words);
    command.envs([("CHART_USER", "robot"), ("CHART_TOKEN", "sesame-1234")]);
    command.exits(code)
}

/// For each request since the last call, whether it had a login.
fn logins(server: &ChartServer) -> Vec<bool> {
    Vec::from_iter(server.take_requests().iter().map(|it| it.has_login))
}

#[test]
fn a_server_that_only_chart_yaml_names_gets_no_login() {
    let project = Project::new().on_shared_server();
    project.publish(&[("db", "1.0.0"), ("cache", "1.0.0")]);
    let [own, other] = [(); 2].map(|()| ChartServer::private(&project));
    project.chart_needing(
        "app",
        &[("db", "1.x", &own.url), ("cache", "1.x", &other.url)],
    );
    let is_refused_by = |words: String, server: &ChartServer| {
        run(&project, &words, 3).says_in_prose(&format!("`--login-for {}`", server.url));
    };

    is_refused_by(format!("audit --from app {LOGIN}"), &own);
    assert_eq!(logins(&own), [false]);
    let scenario = "kindwalk: 1\nsteps: [{name: a, install: app}]\n\
                    packages: {app: {chart: app, usernameEnv: CHART_USER, passwordEnv: CHART_TOKEN}}";
    project.write("walk.yaml", scenario);
    is_refused_by("run walk.yaml".into(), &own);
    assert_eq!(logins(&own), [false]);

    for source in [
        format!("--all app --login-for {}/", own.url),
        format!("--repo {} --from db@1.0.0 --to ./app", own.url),
    ] {
        is_refused_by(format!("audit {source} {LOGIN}"), &other);
        assert_eq!(logins(&own), [true, true], "{source}");
        assert_eq!(logins(&other), [false], "{source}");
    }

    let [from, to] = [&own, &other].map(|it| format!("{}/db-1.0.0.tgz", it.url));
    let both = format!("audit --from {from} --to {to} {LOGIN}");
    run(&project, &both, 2).says_in_prose("say which the login is for");
    is_refused_by(format!("{both} --login-for {}", own.url), &other);
    assert_eq!([logins(&own), logins(&other)], [[true], [false]]);
}

#[test]
fn a_login_follows_neither_an_index_nor_a_redirect_to_another_host() {
    let project = Project::new().on_shared_server();
    let other = ChartServer::private(&project);
    let elsewhere = format!(
        "{}/db-1.0.0.tgz",
        other.url.replace("127.0.0.1", "localhost")
    );
    let index = format!(
        "apiVersion: v1\nentries: {{db: [{{apiVersion: v2, name: db, version: 1.0.0, urls: ['{elsewhere}']}}]}}"
    );
    let own = ChartServer::start(&project, move |request, _| match &*request.path {
        "/index.yaml" => Reply::Text(index.clone()),
        _ => Reply::Redirect(elsewhere.clone()),
    });
    let with_login = own.url.replace("://", "://robot:sesame-1234@");
    for (source, says) in [
        (
            format!("db --repo {} {LOGIN}", own.url),
            "leads to http://localhost:",
        ),
        (
            format!("db --repo {with_login}"),
            "leads to http://localhost:",
        ),
        (format!("{}/db.tgz {LOGIN}", own.url), "401"),
        (format!("{with_login}/manifests.yaml"), "401"),
    ] {
        let ran = run(&project, &format!("audit --from {source}"), 3);
        ran.says_in_prose(says).never_says("sesame");
        assert_eq!(
            [logins(&own), logins(&other)],
            [[true], [false]],
            "{source}"
        );
    }
}
