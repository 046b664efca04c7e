//! Audits the faults in cases/ or gitops/, and their mended twins.
//!
//! A cluster for each audit would take most of the time. So each audit is printed as a scenario,
//! with a namespace of its own and only the stages that it needs, and they are walked as one.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::cases::{Case, HANGING_ON_KIND};
use crate::support::{Exits, Project, Walked, in_repository};

/// Every case also has the stage `options`, which must not repeat or add to its one finding.
const STAGES: [&str; 6] = [
    "reapply",
    "fresh",
    "test",
    "restart",
    "rollback",
    "reinstall",
];

/// The rules that explain a failed step.
const REFUSALS: [&str; 3] = ["step-refused", "rollback-refused", "cannot-restart"];

pub struct Audits {
    pub walked: Walked,
    pub result: Value,
}

impl Case {
    /// It also starts the names of the audit's packages and steps.
    fn namespace(&self, is_mended: bool) -> String {
        format!("{}{}", if is_mended { "mended-" } else { "" }, self.name)
    }

    fn printed_audit(&self, is_mended: bool, project: &Project) -> Value {
        let folder = in_repository("tests/findings")
            .join(self.folder)
            .join(self.name);
        let chart = |version: &str| {
            let mended = folder.join(format!("{version}-mended"));
            if is_mended && mended.exists() {
                mended
            } else {
                folder.join(version)
            }
        };
        let to = match (self.name, is_mended) {
            ("release-too-large", false) => with_large_file(&chart("2"), project),
            _ => chart("2"),
        };
        let skipped = Vec::from_iter(STAGES.into_iter().filter(|stage| *stage != self.stage));
        let mut audit = project.kindwalk("audit --print-scenario");
        audit.args([
            "-n",
            &self.namespace(is_mended),
            "--skip",
            &skipped.join(","),
        ]);
        audit.args(["--via", self.via, "--from"]).arg(chart("1"));
        if to.exists() {
            audit.arg("--to").arg(to);
        }
        for (flag, file) in [
            ("--objects", "user-objects.yaml"),
            ("-f", "user-values.yaml"),
        ] {
            if folder.join(file).exists() {
                audit.arg(flag).arg(folder.join(file));
            }
        }
        let hangs = !is_mended && HANGING_ON_KIND.iter().any(|it| it.name == self.name);
        audit.args(hangs.then_some("--timeout=20s"));
        let mut printed = audit.exits(0).stdout.clone();
        // With `--wait`, which is not its default, Helm hangs on this one too.
        if (self.name, self.via) == ("pods-wait-for-post-hook", "helm") {
            printed = printed.replace(
                "install: package",
                "install: {package: package, wait: false}",
            );
        }
        serde_yaml::from_str(&printed).unwrap()
    }
}

fn with_large_file(chart: &Path, project: &Project) -> PathBuf {
    let copy = project.path("large");
    std::fs::create_dir_all(copy.join("templates")).unwrap();
    for file in ["Chart.yaml", "templates/all.yaml"] {
        std::fs::copy(chart.join(file), copy.join(file)).unwrap();
    }
    let mut random = fastrand::Rng::with_seed(1);
    let noise: String = (0..1_200_000).map(|_| random.alphanumeric()).collect();
    std::fs::write(copy.join("extra.txt"), noise).unwrap();
    copy
}

impl Audits {
    pub fn of(cases: &[Case], twins: &[bool], provider: &str) -> Self {
        let project = Project::with_engine().with(
            "kind.yaml",
            "runtimeConfig: {storage.k8s.io/v1beta1: 'true'}",
        );
        let (mut packages, mut steps) = (json!({}), Vec::new());
        for (case, &is_mended) in cases
            .iter()
            .flat_map(|case| twins.iter().map(move |twin| (case, twin)))
        {
            let (audit, prefix) = (
                case.printed_audit(is_mended, &project),
                case.namespace(is_mended),
            );
            let rename =
                |name: &mut Value| *name = format!("{prefix}_{}", name.as_str().unwrap()).into();
            for (key, package) in audit["packages"].as_object().unwrap() {
                packages[format!("{prefix}_{key}")] = package.clone();
            }
            for mut step in ["steps", "finally"]
                .iter()
                .flat_map(|it| audit[it].as_array().unwrap().clone())
            {
                for (key, value) in step.as_object_mut().unwrap() {
                    match (key.as_str(), value) {
                        ("needs", Value::Array(names)) => names.iter_mut().for_each(rename),
                        ("explore", options @ Value::Object(_)) => {
                            rename(&mut options["package"]);
                            rename(&mut options["against"]);
                        }
                        (
                            "restart" | "delete" | "install" | "upgrade" | "exercise",
                            options @ Value::Object(_),
                        ) => rename(&mut options["package"]),
                        (
                            "name" | "needs" | "undoes" | "explore" | "install" | "upgrade"
                            | "rollback",
                            name,
                        ) => rename(name),
                        _ => {}
                    }
                }
                // One case's failure must not end the walk for the others.
                step["allowFailure"] = true.into();
                steps.push(step);
            }
        }
        let cluster =
            json!({"config": "kind.yaml", "images": ["busybox:1.37", "alpine/kubectl:1.34.1"]});
        let scenario = serde_yaml::to_string(
            &json!({"cluster": cluster, "packages": packages, "steps": steps}),
        );
        let walked = project.run(&mut project.command(provider, &scenario.unwrap()));
        let result = walked.result();
        Self { walked, result }
    }

    /// What was raised by the audit in this namespace, or its steps.
    pub fn of_audit(&self, list: &str, key: &str, namespace: &str) -> Vec<&Value> {
        let all = self.result[list].as_array().unwrap().iter();
        all.filter(|it| {
            it[key]
                .as_str()
                .unwrap()
                .starts_with(&format!("{namespace}_"))
        })
        .collect()
    }

    /// The findings that a reader meets: open, under no other, and above a note or of the case's rule.
    pub fn shown(&self, case: &Case, is_mended: bool) -> Vec<&Value> {
        let mut findings = self.of_audit("findings", "step", &case.namespace(is_mended));
        findings.retain(|it| {
            it["resolved"] == false
                && it["causedBy"].is_null()
                && (it["severity"] != "note" || it["rule"] == case.rule)
        });
        findings
    }

    pub fn assert_each_gives_its_one_finding(&self, cases: &[Case]) {
        let is_wrong = |case: &&Case| {
            let says = |finding: &Value, words: &str| {
                finding["message"]
                    .as_str()
                    .unwrap()
                    .contains(&words.replace('@', case.name))
            };
            !matches!(self.shown(case, false)[..], [only] if only["rule"] == case.rule
                && only["severity"] == case.severity
                && case.words.iter().all(|words| says(only, words)))
        };
        let wrong = Vec::from_iter(
            cases
                .iter()
                .filter(is_wrong)
                .map(|case| (case.name, self.shown(case, false))),
        );
        assert!(wrong.is_empty(), "{wrong:#?}\n{}", self.walked.printed);
        cases
            .iter()
            .for_each(|case| self.assert_only_a_refusal_fails(case));
    }

    /// Every step is allowed to fail, so the exit code says nothing about them.
    fn assert_only_a_refusal_fails(&self, case: &Case) {
        let all = self.of_audit("findings", "step", &case.namespace(false));
        let explains_a_refusal = all
            .iter()
            .any(|it| it["rule"] == REFUSALS[0] && !it["causedBy"].is_null());
        let refused = (REFUSALS.contains(&case.rule) || explains_a_refusal)
            .then(|| &self.shown(case, false)[0]["step"]);
        let mut steps = self.of_audit("steps", "name", &case.namespace(false));
        // What needs the refused step is skipped.
        steps.retain(|it| {
            it["status"] != "passed" && (refused.is_none() || it["status"] != "skipped")
        });
        let names = Vec::from_iter(steps.iter().map(|step| &step["name"]));
        assert_eq!(names, Vec::from_iter(refused), "{}", self.walked.printed);
    }

    pub fn assert_each_twin_passes_quietly(&self, cases: &[Case]) {
        for case in cases {
            self.assert_steps_pass(case, true);
            assert_eq!(self.shown(case, true), [] as [&Value; 0], "{}", case.name);
        }
    }

    /// With no error, and with no warning of the case's own rule.
    pub fn assert_each_passes(&self, cases: &[Case]) {
        for case in cases {
            self.assert_steps_pass(case, false);
            let shown = self.shown(case, false);
            let is_harmless = |it: &&Value| {
                it["severity"] == "note" || it["severity"] == "warning" && it["rule"] != case.rule
            };
            assert!(shown.iter().all(is_harmless), "{shown:#?}");
        }
    }

    fn assert_steps_pass(&self, case: &Case, is_mended: bool) {
        let steps = self.of_audit("steps", "name", &case.namespace(is_mended));
        assert!(
            steps.len() >= 3 && steps.iter().all(|step| step["status"] == "passed"),
            "{}",
            self.walked.printed
        );
    }
}
