//! A seeded property test: whichever way a secret comes in, no file of the report and no line of
//! the terminal shows it, though a step prints it with no key beside it.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use crate::support::{CHART, LOCAL, Project, assert_contains, files_under};

const SEED: u64 = 1;

#[rustfmt::skip]
const KEYS: &[&str] = &[
    "password", "adminPassword", "DB_PASSWORD", "pass", "smtp_pwd", "secret", "clientSecret", "token", "API_TOKEN",
    "apiKey", "secretAccessKey", "SECRET_KEY", "credentials",
];

/// What a value may hold where it is quoted.
const AWKWARD: &[&str] = &[
    "$", "'", "\"", " ", "&", "%", "ä", "#", ",", "=", "/", "@", "\\",
];

/// What it may hold anywhere.
const PLAIN: &[&str] = &["-", "_", ".", "!", "+", ""];

const CRD: &str = "
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: stores.example.org}
spec:
  group: example.org
  scope: Namespaced
  names: {kind: Store, plural: stores}
  versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}]
";

/// A chart's notes print every value, and its ConfigMap copies them into a diff.
const NOTES: &str = "{{ range $way, $values := .Values }}{{ range $values }}\nLog in with {{ . }}{{ end }}{{ end }}";

const COPY: &str = "
apiVersion: v1
kind: ConfigMap
metadata: {name: {{ .Release.Name }} }
data:
{{- range $way, $values := .Values }}
  {{ $way }}: {{ values $values | toStrings | sortAlpha | toString | quote }}
{{- end }}
";

const READABLE: &str = "db-login 3600 regcred admin /run/keys/db entry-name";

struct Secrets {
    rng: fastrand::Rng,
    /// Each secret, by its way in.
    by_way: BTreeMap<&'static str, String>,
    /// The parts of them that no quoting changes.
    pieces: Vec<(&'static str, String)>,
}

impl Secrets {
    fn key(&mut self) -> &'static str {
        self.rng.choice(KEYS).unwrap()
    }

    fn value(&mut self, way: &'static str, joints: &[&str]) -> String {
        let pieces = [(); 2].map(|()| {
            let letters: String = (0..5).map(|_| self.rng.alphanumeric()).collect();
            format!("Z{letters}{}", self.rng.digit(10))
        });
        let secret = pieces.join(self.rng.choice(joints).unwrap());
        self.pieces.extend(pieces.map(|piece| (way, piece)));
        self.by_way.insert(way, secret.clone());
        secret
    }

    fn entry(&mut self, way: &'static str) -> Value {
        json!({self.key(): self.value(way, AWKWARD)})
    }

    fn values(&mut self, way: &'static str) -> Value {
        json!({way: self.entry(way)})
    }

    fn assignment(&mut self, way: &'static str) -> String {
        format!("{}={}", self.key(), self.value(way, PLAIN))
    }

    fn set(&mut self, way: &'static str) -> String {
        let value = self
            .value(way, AWKWARD)
            .replace('\\', r"\\")
            .replace(',', r"\,");
        format!("{way}.{}={value}", self.key())
    }

    fn url(&mut self, way: &'static str) -> String {
        let encode = |byte: u8| match byte.is_ascii_alphanumeric() {
            true => char::from(byte).to_string(),
            false => format!("%{byte:02X}"),
        };
        let password: String = self.value(way, AWKWARD).bytes().map(encode).collect();
        format!("postgres://app:{password}@db/app")
    }

    fn env(&mut self, way: &'static str) -> Value {
        json!([{"name": self.key(), "value": self.value(way, AWKWARD)}])
    }

    /// Values that no length, or no letter, gives away.
    fn odd_ones(&mut self) -> Value {
        let number = self.rng.u64(100_000_000..1_000_000_000);
        let short = format!("Z{}q{}", self.rng.digit(10), self.rng.alphanumeric());
        // Helm writes `1.23456789e+08`.
        self.pieces.extend([
            ("number", number.to_string()[1..].into()),
            ("short", short.clone()),
        ]);
        self.by_way
            .extend([("number", number.to_string()), ("short", short.clone())]);
        json!({"number": {"password": number}, "short": {"password": short}})
    }
}

fn object(kind: &str, mut fields: Value) -> Value {
    let version = match kind {
        "Deployment" => "apps/v1",
        "Store" => "example.org/v1",
        _ => "v1",
    };
    (fields["apiVersion"], fields["kind"]) = (version.into(), kind.into());
    fields["metadata"] = json!({"name": "holder"});
    fields
}

fn objects(s: &mut Secrets) -> Vec<Value> {
    let arguments = [
        format!("--{}", s.assignment("argument")),
        "--password".into(),
        s.value("nextArgument", AWKWARD),
    ];
    let container =
        json!({"name": "c", "image": "app", "env": s.env("templateEnv"), "args": arguments});
    let labels = json!({"app": "holder"});
    let template = json!({"metadata": {"labels": labels}, "spec": {"containers": [container]}});
    let settings = json!({
        s.key(): s.value("configMap", AWKWARD),
        "app.ini": format!("[db]\nuser = app\n{} = {}\n", s.key(), s.value("ini", PLAIN)),
        "app.yaml": format!("db:\n  {}: {}\n", s.key(), json!(s.value("yaml", AWKWARD))),
        "url": s.url("configMapUrl"),
    });
    let files = json!({
        "url": s.url("secretUrl"),
        "app.json": s.values("json").to_string(),
        "app.properties": format!("db.user=app\ndb.{}\n", s.assignment("properties")),
        "dsn": format!("host=db {} user=app", s.assignment("dsn")),
        ".dockerconfigjson": json!({"auths": {"example.org": {"password": s.value("docker", AWKWARD)}}}).to_string(),
    });
    vec![
        object(
            "Deployment",
            json!({"spec": {"selector": {"matchLabels": labels}, "template": template}}),
        ),
        object("ConfigMap", json!({"data": settings})),
        object("Secret", json!({"stringData": files})),
        object("Store", json!({"spec": s.values("customResource")})),
    ]
}

fn scenario(s: &mut Secrets) -> Value {
    let flags = [
        "--set-string".to_owned(),
        s.set("setString"),
        format!("--set-json=setJson={}", s.entry("setJson")),
        format!(
            "--set-literal=setLiteral.{}={}",
            s.key(),
            s.value("setLiteral", AWKWARD)
        ),
        format!("--set-file=setFile.{}=content.txt", s.key()),
        format!("--description={}", s.assignment("otherFlag")),
        "-f".into(),
        "flag.json".into(),
    ];
    let mut values = s.values("inline");
    values["valueUrl"] = json!({"url": s.url("valueUrl")});
    values["valueEnv"] = json!({"extraEnv": s.env("valueEnv")});
    let step_flags = ["--set".to_owned(), s.set("stepSet")];
    json!({
        "title": "As ${{ dbPassword }}",
        "vars": {"dbPassword": s.value("var", AWKWARD), "apiToken": "none"},
        "matrix": {"secretKey": [s.value("matrix", PLAIN)]},
        "packages": {"demo": {
            "chart": "chart", "valuesFiles": ["values.json", "odd.json", "readable.yaml"], "values": values,
            "set": [s.set("set")], "helmArgs": flags,
        }},
        "steps": [
            {"name": "Install", "install": "demo"},
            {"name": "Upgrade", "upgrade": {"package": "demo", "values": s.values("stepValues"), "helmArgs": step_flags}},
            {"name": "Apply", "apply": "applied.json"},
            {"name": "Unused", "if": "false", "apply": s.url("scenarioUrl").replace("postgres", "https")},
            {"name": "Script", "run": "kubectl create -f created.json; helm install own chart -f own.json >/dev/null"},
            {"name": "Spell one out", "run": format!("export {}", s.assignment("script"))},
            {"name": "Print what is no secret", "run": format!("echo {READABLE}")},
            {"name": "Print them for ${{ apiToken }}", "run": "kubectl create -f event.json; cat all.txt; exit 1"},
        ],
    })
}

#[test]
fn none_reaches_a_file_or_the_terminal_whichever_way_it_came_in() {
    let s = &mut Secrets {
        rng: fastrand::Rng::with_seed(SEED),
        by_way: BTreeMap::new(),
        pieces: Vec::new(),
    };
    let list = |items| json!({"apiVersion": "v1", "kind": "List", "items": items}).to_string();
    let pod =
        json!({"spec": {"containers": [{"name": "c", "image": "app", "env": s.env("podEnv")}]}});
    let readable = "settings: {existingSecret: db-login, tokenTTL: 3600, imagePullSecret: regcred, passwordKey: entry-name}\n\
                    defaults: {password: admin}\nfiles: {privateKey: /run/keys/db}";
    let project = Project::new()
        .with("chart/Chart.yaml", CHART)
        .with("chart/crds/store.yaml", CRD)
        .with("chart/templates/NOTES.txt", NOTES)
        .with("chart/templates/copy.yaml", COPY)
        .with("chart/values.yaml", s.values("chartDefault").to_string())
        .with("chart/charts/sub/Chart.yaml", CHART.replace("demo", "sub"))
        .with(
            "chart/charts/sub/values.yaml",
            s.entry("subchartDefault").to_string(),
        )
        .with("values.json", s.values("valuesFile").to_string())
        .with("odd.json", s.odd_ones().to_string())
        .with("readable.yaml", readable)
        .with("flag.json", s.values("flagFile").to_string())
        .with("own.json", s.values("scriptValues").to_string())
        .with("content.txt", s.value("setFile", AWKWARD))
        .with("applied.json", list(objects(s)))
        .with("created.json", object("Pod", pod).to_string());
    let mut command = project.command(LOCAL, &serde_yaml::to_string(&scenario(s)).unwrap());
    command
        .args(["--junit", "junit.xml", "--set"])
        .arg(format!("apiToken={}", s.value("varFlag", PLAIN)))
        .env("GITHUB_ACTIONS", "true")
        .env("CI_JOB_TOKEN", s.value("environment", AWKWARD))
        .env("DATABASE_URL", s.url("environmentUrl"));
    let all = Vec::from_iter(s.by_way.values().map(|it| format!("( {it} )"))).join(" ");
    let event = object(
        "Event",
        json!({"involvedObject": {"namespace": "default"}, "message": all}),
    );
    let project = project
        .with("all.txt", &all)
        .with("event.json", event.to_string());

    let walked = project.run(&mut command);
    walked.assert_step("Print them for [masked]", "failed", "( [masked] )");
    let mut written = files_under(&project.path("reports"));
    written.insert("the terminal".into(), walked.printed.clone());
    written.insert("JUnit".into(), project.read("junit.xml"));
    let mut leaks = Vec::new();
    for (place, content) in written {
        let shown = format!("{} {content}", place.display());
        let leaked = s.pieces.iter().filter(|(_, piece)| shown.contains(piece));
        leaks.extend(leaked.map(|(way, _)| format!("{}: {way}", place.display())));
    }
    assert!(leaks.is_empty(), "{}", leaks.join("\n"));
    let all_masked = vec!["( [masked] )"; s.by_way.len()].join(" ");
    assert_contains(walked.file("diagnostics/events.txt"), &all_masked);
    assert_contains(walked.log(), "Log in with [masked]");
    assert_contains(walked.log(), &format!("\n{READABLE}\n"));
}
