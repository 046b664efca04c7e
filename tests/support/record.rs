//! The folder that a walk wrote.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde_json::Value;

use super::files::{files_under, names_in};

/// The files as they were when it was read, so it may outlive its project.
pub struct Record {
    /// From the project's folder, as kindwalk prints it.
    pub folder: String,
    pub files: BTreeMap<PathBuf, String>,
    events: Vec<Value>,
    written: Option<SystemTime>,
}

impl Record {
    /// `out` holds a folder for each day, and that one for each walk.
    pub(super) fn all_in(project: &Path, out: &str) -> Vec<Self> {
        let within = |folder: String| {
            let names = names_in(&project.join(&folder)).into_iter();
            names.map(move |name| format!("{folder}/{name}"))
        };
        let folders = within(out.to_owned()).flat_map(within);
        folders.map(|it| Self::read(project, it)).collect()
    }

    fn read(project: &Path, folder: String) -> Self {
        let path = project.join(&folder);
        let files = files_under(&path);
        // The last line of a killed walk may be cut.
        let lines = files.get(Path::new("events.jsonl")).into_iter();
        let events = lines.flat_map(|it| it.lines()).flat_map(str::parse);
        let metadata = path.join("events.jsonl").metadata();
        Self {
            events: events.collect(),
            written: metadata.and_then(|it| it.modified()).ok(),
            folder,
            files,
        }
    }

    pub(super) fn written(&self) -> Option<SystemTime> {
        self.written
    }

    #[track_caller]
    pub fn file(&self, name: &str) -> &str {
        match self.files.get(Path::new(name)) {
            Some(text) => text,
            None => panic!("no {name} among {:?}", self.files.keys()),
        }
    }

    #[track_caller]
    pub fn report(&self) -> &str {
        self.file("report.md")
    }

    #[track_caller]
    pub fn log(&self) -> &str {
        self.file("walk.log")
    }

    #[track_caller]
    pub fn result(&self) -> Value {
        self.file("result.json").parse().unwrap()
    }

    /// The name and the status of each.
    pub fn steps_not_passed(&self) -> Vec<(String, String)> {
        let result = self.result();
        let text = |value: &Value| value.as_str().unwrap().to_owned();
        let steps = result["steps"].as_array().unwrap().iter();
        let others = steps.filter(|step| step["status"] != "passed");
        others
            .map(|step| (text(&step["name"]), text(&step["status"])))
            .collect()
    }

    /// The events of one sort, such as `check`.
    pub fn events(&self, sort: &str) -> Vec<&Value> {
        let events = self.events.iter();
        events.filter(|event| event["event"] == sort).collect()
    }

    /// The events of one sort within the step of this name.
    #[track_caller]
    pub fn events_in(&self, step: &str, sort: &str) -> Vec<&Value> {
        let planned = self.events[0]["steps"].as_array().unwrap();
        let Some(index) = planned.iter().position(|info| info["name"] == step) else {
            panic!("no step {step:?}");
        };
        let is_start = |event: &Value| event["event"] == "stepStarted" && event["index"] == index;
        let mut within = Vec::new();
        for event in self.events.iter().skip_while(|event| !is_start(event)) {
            within.extend((event["event"] == sort).then_some(event));
            if event["event"] == "stepEnded" {
                break;
            }
        }
        within
    }

    /// One text field of each of those events.
    #[track_caller]
    pub fn fields_in(&self, step: &str, sort: &str, field: &str) -> Vec<&str> {
        let events = self.events_in(step, sort).into_iter();
        events.map(|event| event[field].as_str().unwrap()).collect()
    }

    pub fn used_helm_3(&self) -> bool {
        let tools = self.events("tool");
        let helm = tools.iter().find(|it| it["name"] == "helm").unwrap();
        helm["version"].as_str().unwrap().starts_with("3.")
    }
}
