//! Charts and dependencies from real servers on loopback, behind a login and a private authority.

use std::collections::BTreeSet;
use std::net::{TcpListener, TcpStream};
use std::process::{Child, Command, Stdio};

use crate::support::{Exits, Project, Ran, eventually};

const PASSWORD: &str = "open $esame' 42";

/// `PASSWORD` under bcrypt, which is all that the registry reads.
const HASHED: &str = "$2y$04$BdLg2k1Foqzjtu1xZ3dGau0O/brHODEZBBU7OGNnwY5hi6f.uYEn6";

const ENCODED: &str = "open%20%24esame%27%2042";

const LOGIN: &str = "usernameEnv: HELM_USER, passwordEnv: HELM_PASSWORD";

/// Each has the chart `db` at 1.0.0 and 1.1.0, which makes a ConfigMap named after its version.
struct Servers {
    project: Project,
    children: Vec<Child>,
    registry: String,
    plain_registry: String,
    repository: String,
    /// It asks for no login, and logs any that it gets.
    public: String,
}

impl Servers {
    fn start() -> Self {
        let listeners = [(); 4].map(|()| TcpListener::bind("127.0.0.1:0").unwrap());
        let addresses = listeners.map(|it| it.local_addr().unwrap().to_string());
        let [secure, plain, private, public] = &addresses;
        let mut servers = Self {
            project: Project::new().alone_on_shared_server(),
            children: Vec::new(),
            registry: format!("oci://{secure}/team"),
            plain_registry: format!("oci://{plain}/team"),
            repository: format!("https://{private}"),
            public: format!("http://{public}"),
        };
        servers.make_certificates();
        servers
            .project
            .write("htpasswd", format!("robot:{HASHED}\n"));
        servers.start_registry(secure, ", tls: {certificate: server.crt, key: server.key}");
        servers.start_registry(plain, "");
        servers.start_nginx(private, public);
        assert!(eventually(|| addresses
            .iter()
            .all(|it| TcpStream::connect(it).is_ok())));
        servers.publish();
        servers.watch_helm();
        servers
    }

    fn shell(&self, script: &str) {
        let mut bash = self.project.inside(Command::new("bash"), "-ec");
        bash.arg(script)
            .env("PASSWORD", PASSWORD)
            .env("HOME", self.project.path("user"))
            .exits(0);
    }

    fn make_certificates(&self) {
        self.shell(
            "new() { openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1 \"$@\"; }
             new -subj /CN=authority -keyout ca.key -out ca.crt
             new -subj /CN=server -keyout server.key -out server.crt -CA ca.crt -CAkey ca.key \
                 -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE",
        );
    }

    fn spawn(&mut self, program: &str, words: &str) {
        let mut command = self.project.inside(Command::new(program), words);
        let child = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn();
        self.children
            .push(child.unwrap_or_else(|error| panic!("{program}: {error}")));
    }

    fn start_registry(&mut self, address: &str, tls: &str) {
        let (file, storage) = (
            format!("registry-{}.yaml", self.children.len()),
            self.project.path("storage"),
        );
        let config = format!(
            "version: 0.1\nstorage: {{filesystem: {{rootdirectory: {storage:?}}}}}\nhttp: {{addr: '{address}'{tls}}}\n\
             auth: {{htpasswd: {{realm: test, path: htpasswd}}}}\n"
        );
        self.project.write(&file, &config);
        self.spawn("docker-registry", &format!("serve {file}"));
    }

    fn start_nginx(&mut self, private: &str, public: &str) {
        let temporary = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"]
            .map(|it| format!("{it}_temp_path temp;"))
            .concat();
        let config = format!(
            "daemon off; master_process off; pid nginx.pid; events {{}}
             http {{ {temporary} root served; log_format logins '[$remote_user]';
               server {{ listen {private} ssl; ssl_certificate server.crt; ssl_certificate_key server.key; access_log off;
                         auth_basic test; auth_basic_user_file htpasswd; }}
               server {{ listen {public}; access_log public.log logins; }} }}"
        );
        self.project.write("nginx.conf", &config);
        self.spawn(
            "nginx",
            &format!(
                "-e stderr -p {} -c nginx.conf",
                self.project.path("").display()
            ),
        );
    }

    /// The two registries share their storage.
    fn publish(&self) {
        self.project.chart("db", "db");
        let made = "{apiVersion: v1, kind: ConfigMap, metadata: {name: '{{ .Release.Name }}-{{ .Chart.Name }}-{{ .Chart.Version }}'}}\n";
        self.project.write("db/templates/settings.yaml", made);
        self.shell(&format!(
            "for version in 1.0.0 1.1.0; do
               helm package db --version $version --destination served
               helm push served/db-$version.tgz {} --ca-file ca.crt --username robot --password \"$PASSWORD\"
             done
             helm repo index served",
            self.registry
        ));
    }

    /// A chart with nothing but a dependency on `db` 1.x.
    fn app(&self, name: &str, repository: &str, locked: Option<&str>) {
        let needs = |version| {
            format!(
                "dependencies: [{{name: db, version: {version}, repository: '{repository}'}}]\n"
            )
        };
        let chart = format!(
            "apiVersion: v2\nname: {name}\nversion: 1.0.0\n{}",
            needs("1.x")
        );
        self.project.write(&format!("{name}/Chart.yaml"), &chart);
        locked
            .iter()
            .for_each(|it| self.project.write(&format!("{name}/Chart.lock"), needs(it)));
    }

    /// Puts a script in front of Helm that notes its arguments, as the process list shows them.
    fn watch_helm(&self) {
        self.shell(
            r#"real=$(command -v "${KINDWALK_HELM:-helm}")
               printf '#!/bin/sh\necho "$@" >> %s/arguments.log\nexec %s "$@"\n' "$PWD" "$real" > watched-helm
               chmod +x watched-helm"#,
        );
    }

    fn kindwalk(&self, words: &str, password: &str) -> Command {
        let mut command = self.project.kindwalk(words);
        command
            .env("KINDWALK_HELM", self.project.path("watched-helm"))
            .env("HELM_USER", "robot")
            .env("HELM_PASSWORD", password);
        command
    }

    /// Installs and deletes each package, which must make the ConfigMap of that version of `db`.
    fn walk(&self, packages: &[(&str, String, &str)], password: &str, code: i32) -> Ran {
        let (mut listed, mut steps) = (String::new(), String::new());
        for (key, keys, version) in packages {
            listed += &format!("  {key}: {{{keys}, release: {key}}}\n");
            steps += &format!(
                "  - {{name: {key}, install: {key}, expect: [{{object: configmap/{key}-db-{version}, namespace: default}}]}}\n"
            );
            steps += &format!("  - {{name: delete {key}, delete: {key}}}\n");
        }
        steps += "  - {name: No file has it, run: 'grep -rE -- \"esame|cm9ib3Q6\" \"$SCRATCH\"/helm \"$SCRATCH\"/[0-9]* && exit 1; [ $? = 1 ]'}\n";
        self.project.write(
            "walk.yaml",
            format!("kindwalk: 1\npackages:\n{listed}steps:\n{steps}"),
        );
        self.kindwalk("run walk.yaml", password).exits(code)
    }
}

fn login_for(url: &str) -> String {
    format!("repositories: [{{url: '{url}', {LOGIN}}}]")
}

impl Drop for Servers {
    fn drop(&mut self) {
        for child in &mut self.children {
            let _ = child.kill().and_then(|()| child.wait());
        }
    }
}

#[test]
#[ignore = "needs docker-registry, nginx, openssl and helm"]
fn charts_and_dependencies_come_with_a_login_that_no_file_keeps_and_no_command_line_shows() {
    let servers = Servers::start();
    let Servers {
        registry,
        plain_registry,
        repository,
        public,
        project,
        ..
    } = &servers;
    servers.app("by-oci", registry, None);
    servers.app("by-plain", plain_registry, Some("1.0.0"));
    servers.app("by-http", repository, Some("1.0.0"));
    servers.app("by-alias", "@own", None);
    servers.app("by-public", public, None);
    let with_login = |url: &str| url.replace("://", &format!("://robot:{ENCODED}@"));
    let (in_registry, in_repository) = (with_login(registry), with_login(repository));
    let private = format!("{LOGIN}, caFile: ca.crt");
    let packages = [
        (
            "oci",
            format!("chart: '{registry}/db', version: 1.0.0, {private}"),
            "1.0.0",
        ),
        (
            "plain",
            format!("chart: '{plain_registry}/db', plainHttp: true, {LOGIN}"),
            "1.1.0",
        ),
        (
            "http",
            format!("chart: db, repo: '{repository}', {private}"),
            "1.1.0",
        ),
        (
            "url",
            format!("chart: '{repository}/db-1.0.0.tgz', {private}"),
            "1.0.0",
        ),
        (
            "oci-in-url",
            format!("chart: '{in_registry}/db', caFile: ca.crt"),
            "1.1.0",
        ),
        (
            "http-in-url",
            format!("chart: db, repo: '{in_repository}', helmArgs: [--insecure-skip-tls-verify]"),
            "1.1.0",
        ),
        (
            "archive-in-url",
            format!("chart: '{in_repository}/db-1.0.0.tgz', caFile: ca.crt"),
            "1.0.0",
        ),
        (
            "by-url",
            format!(
                "chart: by-alias, repositories: [{{name: own, url: '{in_repository}', caFile: ca.crt}}]"
            ),
            "1.1.0",
        ),
        (
            "query",
            format!("chart: '{public}/db-1.0.0.tgz?token=sesame42'"),
            "1.0.0",
        ),
        (
            "by-oci",
            format!("chart: by-oci, caFile: ca.crt, {}", login_for(registry)),
            "1.1.0",
        ),
        (
            "by-plain",
            format!(
                "chart: by-plain, plainHttp: true, {}",
                login_for(plain_registry)
            ),
            "1.0.0",
        ),
        (
            "by-http",
            format!("chart: by-http, caFile: ca.crt, {}", login_for(repository)),
            "1.0.0",
        ),
        (
            "by-alias",
            format!(
                "chart: by-alias, repositories: [{{name: own, url: '{repository}', {private}}}]"
            ),
            "1.1.0",
        ),
        ("by-public", format!("chart: by-public, {private}"), "1.1.0"),
    ];
    servers.walk(&packages, PASSWORD, 0);
    let logins = project.read("public.log");
    assert_eq!(BTreeSet::from_iter(logins.lines()), ["[-]"].into());
    assert!(!project.path("by-oci/charts").exists() && !project.path("by-oci/Chart.lock").exists());

    let ct = format!(
        "chart-repos: ['own={repository}']\nhelm-repo-extra-args: ['own=--username robot --password $HELM_PASSWORD --ca-file ca.crt']\n"
    );
    project.write("ct.yaml", &ct);
    servers
        .kindwalk("audit --all by-alias --skip reapply,reinstall", PASSWORD)
        .exits(0);
    // The user's own login goes to its registry, with no flag.
    servers.shell(&format!(
        "HELM_REGISTRY_CONFIG=logins.json helm registry login {} --ca-file ca.crt --username robot --password \"$PASSWORD\"",
        registry.split('/').nth(2).unwrap()
    ));
    let mut audit = servers.kindwalk(
        "audit --from by-oci --ca-file ca.crt --skip reapply,reinstall",
        "",
    );
    audit
        .env("HELM_REGISTRY_CONFIG", project.path("logins.json"))
        .exits(0);
    assert!(project.read("arguments.log").contains("pull "));
    // The password's own word, which no encoding changes, is only in the step that looks for it.
    servers.shell("grep -r 'esam[e][^|]' arguments.log reports && exit 1; [ $? = 1 ]");
}

#[test]
#[ignore = "needs docker-registry, nginx, openssl and helm"]
fn each_obstacle_is_named_with_its_remedy() {
    let servers = Servers::start();
    let Servers {
        registry,
        plain_registry,
        repository,
        ..
    } = &servers;
    let fails = |keys: String, password| servers.walk(&[("db", keys, "1.1.0")], password, 3);
    servers.app("app", registry, None);
    for (source, login) in [
        (format!("chart: '{registry}/db'"), LOGIN.into()),
        (format!("chart: db, repo: '{repository}'"), LOGIN.into()),
        ("chart: app".into(), login_for(registry)),
    ] {
        fails(format!("{source}, caFile: ca.crt, {login}"), "wrong one")
            .says("refused the login. Check the user's name in $HELM_USER and the password in $HELM_PASSWORD.")
            .never_says("wrong one");
        fails(format!("{source}, caFile: ca.crt"), PASSWORD).says("needs a login");
        fails(format!("{source}, {login}"), PASSWORD).says("is not trusted");
    }
    // Helm 3 falls back to plain HTTP by itself, unless it is given an authority.
    fails(
        format!("chart: '{plain_registry}/db', caFile: ca.crt, {LOGIN}"),
        PASSWORD,
    )
    .says("speaks plain HTTP");
    fails("chart: app, caFile: ca.crt".into(), PASSWORD)
        .says_in_prose("some registries answer the same for one that does not exist");
    servers
        .walk(
            &[(
                "db",
                format!("chart: '{registry}/no-such', caFile: ca.crt, {LOGIN}"),
                "1.1.0",
            )],
            PASSWORD,
            1,
        )
        .says("not found");
    fails(format!("chart: '{registry}/db', {LOGIN}"), "").says("HELM_PASSWORD should hold");

    servers.app("stale", &servers.public, Some("1.0.0"));
    let chart = servers
        .project
        .read("stale/Chart.yaml")
        .replace("1.x", "1.1.0");
    servers.project.write("stale/Chart.yaml", &chart);
    servers
        .walk(&[("db", "chart: stale".into(), "1.1.0")], "", 1)
        .says("Run `helm dependency update`");
}
