//! Renders many configurations in few processes. What it shows is a lead, which a replay must confirm.

use std::collections::{BTreeMap, BTreeSet, HashMap, VecDeque};
use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};
use parking_lot::Mutex;
use serde_json::{Value, json};

use super::copy::{MAX_REQUESTS, failed_request, write_driven};
use super::helm::{Helm, Ran, Work, write};
use super::output::{Output, Rendering, Schemas};
use super::printer::REFUSED;
use super::request::request;
use super::target::Target;
use crate::complaint::last_error;
use crate::complaint::{TemplateError, TemplateProblem};
use crate::explore::reader::File;
use crate::explore::request::ExploreError;
use crate::explore::values::{Configuration, Key};

/// A crash loses what its process has rendered, so none does much more than starting it costs.
const WORK_OF_A_PROCESS: Work = 700;

/// Few, since finding the configuration that loops takes several processes.
const SPARE_SECONDS: usize = 2;

pub struct Batches<'a> {
    pub target: &'a Target,
    pub helm: &'a Helm,
    folder: PathBuf,
    done: HashMap<Configuration, Rendering>,
    /// By the release's namespace and the text.
    outputs: Mutex<HashMap<(String, String), Arc<Output>>>,
}

type Results<'c> = Vec<(&'c Configuration, Rendering)>;

impl<'a> Batches<'a> {
    /// Renders the package's own values.
    pub fn start(target: &'a Target, helm: &'a Helm) -> Result<Self, ExploreError> {
        let folder = helm.path("chart");
        write_driven(&target.model, &folder)?;
        let mut batches = Self {
            target,
            helm,
            folder,
            done: HashMap::new(),
            outputs: Mutex::default(),
        };
        batches.render([&Configuration::default()])?;
        Ok(batches)
    }

    /// What it has rendered so far. All that the copy renders, it does with `helm` and for itself.
    pub fn copy_for<'b>(&'b self, helm: &'b Helm) -> Batches<'b> {
        Batches {
            target: self.target,
            helm,
            folder: self.folder.clone(),
            done: self.done.clone(),
            outputs: self.outputs.lock().clone().into(),
        }
    }

    pub fn get(&self, configuration: &Configuration) -> &Rendering {
        self.done.get(configuration).unwrap_or(&Rendering::Untried)
    }

    pub fn base(&self) -> &Rendering {
        self.get(&Configuration::default())
    }

    /// `None` if one of them does not render.
    pub fn renders_alike(&self, a: &Configuration, b: &Configuration) -> Option<bool> {
        // Equal texts are one output.
        let mut pairs = self
            .get(a)
            .files()?
            .values()
            .zip(self.get(b).files()?.values());
        Some(pairs.all(|(a, b)| Arc::ptr_eq(a, b)))
    }

    pub fn all(&self) -> impl Iterator<Item = (&Configuration, &Rendering)> {
        self.done.iter()
    }

    pub fn work(&self, configuration: &Configuration) -> Work {
        let files = &self.target.model.reading.files;
        let steps: usize = self
            .files(configuration)
            .iter()
            .map(|it| files[it].steps)
            .sum();
        2 + steps / 400
    }

    pub fn render<'c>(
        &mut self,
        wanted: impl IntoIterator<Item = &'c Configuration>,
    ) -> Result<(), ExploreError> {
        let mut worlds = IndexMap::<_, Vec<_>>::new();
        for it in IndexSet::<_>::from_iter(wanted) {
            if self.done.contains_key(it) {
                continue;
            } else if self.files(it).is_empty() && it.len() > 0 {
                self.done.insert(it.clone(), self.base().clone());
            } else {
                worlds
                    .entry(self.target.model.switches_in(it))
                    .or_default()
                    .push(it);
            }
        }
        let mut processes = Vec::new();
        for all in worlds.into_values() {
            let work: Work = all.iter().map(|it| self.work(it)).sum();
            let count = work
                .div_ceil(WORK_OF_A_PROCESS)
                .max(all.len().div_ceil(MAX_REQUESTS));
            processes.extend(all.chunks(all.len().div_ceil(count)).map(<[_]>::to_vec));
        }
        let results = self
            .helm
            .side_by_side(&processes, |it| self.render_all(it))?;
        self.done.extend(
            results
                .into_iter()
                .flatten()
                .map(|(it, made)| (it.clone(), made)),
        );
        Ok(())
    }

    fn files(&self, configuration: &Configuration) -> BTreeSet<File> {
        match configuration.len() {
            0 => self.target.model.reading.files.keys().copied().collect(),
            _ => self.target.model.files_changed_by(configuration),
        }
    }

    /// Each failure takes another process for the rest.
    fn render_all<'c>(&self, all: &[&'c Configuration]) -> Result<Results<'c>, ExploreError> {
        let (mut results, mut queue) = (Vec::new(), VecDeque::from([all.to_vec()]));
        while let Some(mut batch) = queue.pop_front().filter(|it| !it.is_empty()) {
            match self.run(&batch)? {
                Ran::Printed(text) => {
                    results.extend(batch.iter().copied().zip(self.read(&text, &batch)))
                }
                Ran::Failed(error) => {
                    let Some(index) = failed_request(&error).filter(|it| *it < batch.len()) else {
                        results.extend(
                            batch
                                .into_iter()
                                .map(|it| (it, Rendering::of_error(&error))),
                        );
                        continue;
                    };
                    self.helm
                        .refund(batch[index + 1..].iter().map(|it| self.work(it)).sum());
                    // Those before it are known to pass, and go last so as not to be lost again.
                    batch.rotate_left(index);
                    let (culprit, failure) = (batch.remove(0), Rendering::of_error(&error));
                    let has_same_cause = |it: &mut &Configuration| self.fails_alike(it, culprit);
                    results.extend(
                        batch
                            .extract_if(.., has_same_cause)
                            .map(|it| (it, failure.clone())),
                    );
                    results.push((culprit, failure));
                    queue.extend(Some(batch).filter(|it| !it.is_empty()));
                }
                Ran::Runaway(how) if batch.len() == 1 => {
                    let culprit = batch[0];
                    results.push((culprit, Rendering::Runaway(how)));
                    queue
                        .iter_mut()
                        .for_each(|rest| rest.retain(|it| !it.includes(culprit)));
                    queue.retain(|it| !it.is_empty());
                }
                Ran::Runaway(_) => {
                    let parts = batch.chunks(batch.len().div_ceil(8)).rev();
                    parts.for_each(|it| queue.push_front(it.to_vec()));
                }
                Ran::OutOfTime => break,
            }
        }
        Ok(results)
    }

    /// A switch may fail only for want of a key beside it, so one that gives such a key is tried.
    fn fails_alike(&self, configuration: &Configuration, culprit: &Configuration) -> bool {
        let may_mend = |key: &Key| {
            let is_beside = culprit
                .settings
                .keys()
                .any(|it| it != key && key.is_within(&it.parent()));
            is_beside && key.get(&self.target.model.base).is_none_or(Value::is_null)
        };
        culprit.len() > 0
            && configuration.includes(culprit)
            && !configuration.settings.keys().any(may_mend)
    }

    fn run(&self, batch: &[&Configuration]) -> Result<Ran, ExploreError> {
        let (target, file) = (self.target, self.helm.path("batch.json"));
        let requests = Vec::from_iter(
            batch
                .iter()
                .map(|it| request(self.target, it, self.files(it))),
        );
        write(&file, json!({"requests": requests}).to_string())?;
        let mut value = OsString::from("kindwalkBatch=");
        value.push(
            file.to_string_lossy()
                .replace('\\', r"\\")
                .replace(',', r"\,"),
        );
        let mut arguments = vec![
            "template".into(),
            self.folder.clone().into(),
            "--set-file".into(),
            value,
        ];
        arguments.extend(["--kube-version", &target.kubernetes].map(OsString::from));
        arguments.extend(target.values_flags.clone());
        arguments.extend(
            target
                .model
                .switches_in(batch[0])
                .flags()
                .into_iter()
                .map(OsString::from),
        );
        let work = target.work_to_start() + batch.iter().map(|it| self.work(it)).sum::<Work>();
        self.helm.run(&arguments, work, SPARE_SECONDS)
    }

    fn read(&self, printed: &str, batch: &[&Configuration]) -> Vec<Rendering> {
        let lines = |prefix| {
            printed
                .lines()
                .filter_map(move |it| it.strip_prefix(prefix))
        };
        let texts =
            lines("#text ").map(|it| serde_json::from_str::<String>(it).unwrap_or_default());
        let texts = Vec::from_iter(texts);
        let rendering = |(configuration, line): (&&Configuration, &str)| {
            let numbers: Vec<usize> = serde_json::from_str(line).unwrap_or_default();
            let namespace = self.target.installation_in(configuration).namespace;
            let mut files: BTreeMap<_, _> = self.base().files().cloned().unwrap_or_default();
            for (file, text) in self
                .files(configuration)
                .into_iter()
                .zip(numbers.iter().flat_map(|it| texts.get(*it)))
            {
                // In a Secret it is in base64.
                if text.contains(REFUSED) || text.contains("S0lORFdBTEtfUkVGVVNFR") {
                    return Rendering::Refused(
                        "a `fail` or `required` of the chart".into(),
                        Vec::new(),
                    );
                } else if !self.target.model.charts.templates[file].is_notes() {
                    files.insert(file, self.output(text, &namespace));
                }
            }
            Rendering::Made(files)
        };
        batch
            .iter()
            .zip(lines("#request "))
            .map(rendering)
            .collect()
    }

    fn output(&self, text: &str, namespace: &str) -> Arc<Output> {
        let key = (namespace.to_owned(), text.to_owned());
        let known = self.outputs.lock().get(&key).cloned();
        known.unwrap_or_else(|| {
            let output = Output::parse(text, namespace, Schemas::LeftOut).into();
            self.outputs.lock().entry(key).or_insert(output).clone()
        })
    }
}

impl Rendering {
    pub(super) fn of_error(output: &str) -> Self {
        match TemplateError::find(output) {
            Some(it)
                if matches!(
                    it.problem,
                    TemplateProblem::Refused | TemplateProblem::Schema
                ) =>
            {
                Self::Refused(it.on_one_line(), Vec::from_iter(it.keys()))
            }
            Some(error) => Self::Failed(error),
            None => Self::Refused(last_error(output).unwrap_or(output).to_owned(), Vec::new()),
        }
    }
}
