//! An audit of a chart's options, and assertions on its findings.

use std::collections::BTreeMap;
use std::ops::Deref;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::support::{Project, Walked, files_under, in_repository};

/// In expected values, whatever was made up.
pub const ANY: &str = "*";

/// Lays the case out in the project, each version as a whole chart.
pub fn with_case(project: Project, name: &str) -> Project {
    let case = in_repository("tests/findings/options").join(name);
    project
        .with_copy("1", &case.join("2"))
        .with_copy("2-mended", &case.join("2"))
        .with_copy(".", &case)
}

pub fn case(name: &str) -> Project {
    with_case(Project::new().on_shared_server(), name)
}

pub struct Audited {
    walked: Walked,
    pub findings: Vec<Value>,
    /// Those of the chart that was explored.
    chart: BTreeMap<PathBuf, String>,
}

impl Deref for Audited {
    type Target = Walked;

    fn deref(&self) -> &Walked {
        &self.walked
    }
}

/// The options of the chart in this folder, alone unless `flags` has `--from`.
pub fn audit(project: &Project, chart: &str, flags: &str) -> Audited {
    let role = if flags.contains("--from") {
        "--to"
    } else {
        "--from"
    };
    let words = format!("audit {role} {chart} --only options {flags}");
    let walked = project.run(&mut project.kindwalk(&words));
    Audited {
        findings: walked.result()["findings"].as_array().unwrap().clone(),
        chart: files_under(&project.path(chart)),
        walked,
    }
}

impl Audited {
    fn summary(&self) -> String {
        let line = |it: &Value| {
            format!(
                "{} {} {} {}\n",
                it["severity"], it["rule"], it["subjects"], it["message"]
            )
        };
        self.findings.iter().map(line).collect()
    }

    /// The one finding of this severity and rule that is about all of these subjects.
    #[track_caller]
    pub fn finding(&self, severity: &str, rule: &str, subjects: &[&str]) -> Found<'_> {
        let is_it = |it: &&Value| {
            let own = it["subjects"].as_array().unwrap();
            it["severity"] == severity
                && it["rule"] == rule
                && subjects.iter().all(|it| own.contains(&json!(it)))
        };
        let [finding] = Vec::from_iter(self.findings.iter().filter(is_it))[..] else {
            panic!(
                "not one {severity} {rule} on {subjects:?} in:\n{}\n{}",
                self.summary(),
                self.printed
            );
        };
        Found {
            finding,
            audited: self,
        }
    }

    #[track_caller]
    pub fn assert_count_above_notes(&self, count: usize) -> &Self {
        let serious = self.findings.iter().filter(|it| it["severity"] != "note");
        assert_eq!(
            serious.count(),
            count,
            "{}\n{}",
            self.summary(),
            self.printed
        );
        self
    }

    /// It was explored to the end, and raised nothing above a note.
    #[track_caller]
    pub fn assert_quiet(&self) -> &Self {
        self.assert_count_above_notes(0).assert_passed();
        assert_eq!(self.gaps(), "");
        assert!(self.reach()["configurations"].as_u64() > Some(1));
        self
    }

    pub fn reach(&self) -> Value {
        self.result()["explored"][0].clone()
    }

    /// What it says was not tested of the options.
    pub fn gaps(&self) -> String {
        let result = self.result();
        let all = result["notTested"].as_array().unwrap().iter();
        let own = all.filter(|it| it["what"] == "options");
        own.map(|it| format!("{}\n", it["reason"].as_str().unwrap()))
            .collect()
    }
}

pub struct Found<'a> {
    pub finding: &'a Value,
    audited: &'a Audited,
}

impl Found<'_> {
    /// These are all of its values.
    #[track_caller]
    pub fn takes(&self, values: Value) -> &Self {
        assert!(
            matches(&self.finding["values"], &values),
            "wanted {values} in {:#}",
            self.finding
        );
        self
    }

    /// It names this file of the chart, and a line that has this text.
    #[track_caller]
    pub fn at(&self, file: &str, text: &str) -> &Self {
        let template = &self.finding["template"];
        let named = template["file"].as_str().and_then(|it| it.split_once('/'));
        assert_eq!(named.map(|it| it.1), Some(file), "{:#}", self.finding);
        let number = template["line"].as_u64().unwrap() as usize;
        let line = self.audited.chart[Path::new(file)]
            .lines()
            .nth(number - 1)
            .unwrap();
        assert!(
            line.contains(text),
            "no {text:?} in {line:?}, of {:#}",
            self.finding
        );
        self
    }

    #[track_caller]
    pub fn says(&self, words: &str) -> &Self {
        assert!(
            self.finding["message"].as_str().unwrap().contains(words),
            "no {words:?} in {:#}",
            self.finding
        );
        self
    }

    pub fn command(&self) -> &str {
        self.finding["command"].as_str().unwrap()
    }
}

fn matches(seen: &Value, wanted: &Value) -> bool {
    match (seen, wanted) {
        (Value::Object(seen), Value::Object(wanted)) => {
            seen.keys().eq(wanted.keys())
                && wanted.iter().all(|(name, it)| matches(&seen[name], it))
        }
        _ => seen == wanted || wanted == ANY && !seen.is_null(),
    }
}

/// Each command fails in a shell, with Helm and a cluster at hand, and prints these words.
#[track_caller]
pub fn assert_commands_show(project: &Project, commands: &[(&str, &str)]) {
    let steps = commands.iter().map(|(command, words)| {
        json!({"name": words, "run": command, "exit": 1, "expect": [{"output": {"contains": words}}]})
    });
    let steps = Value::from_iter(steps);
    project
        .walk(&format!(
            "packages: {{app: {{chart: ./2}}}}\nsteps: {steps}"
        ))
        .assert_passed();
}
