//! Finds the scenario files among the paths given, and plans their walks.

use std::collections::{HashMap, HashSet};
use std::io;
use std::path::{Path, PathBuf};

use super::error::{Result, ScenarioError};
use super::parse::{MAX_BYTES, check_size};
use super::plan::{Template, check_set_keys};
use super::sniff::looks_like_scenario;
use super::{Overrides, Plan};
use crate::manifest::{decode, read_at_most};
use crate::model::listed;

/// Every walk of the files, and of the scenarios in the folders; or the first error of each file.
pub fn discover(paths: &[PathBuf], overrides: &Overrides) -> Result<Vec<Plan>, Vec<ScenarioError>> {
    let mut search = Search {
        overrides,
        seen: HashSet::new(),
        settable: Vec::new(),
        plans: Vec::new(),
        errors: Vec::new(),
    };
    for path in paths {
        search.visit(path, true);
    }
    let Search {
        mut settable,
        plans,
        mut errors,
        ..
    } = search;
    if errors.is_empty() && plans.is_empty() {
        let paths = listed(paths.iter().map(|path| path.display()), 5);
        let message =
            format!("no scenario in {paths}; a scenario is a YAML file with `kindwalk: 1`");
        errors.push(ScenarioError::new(None, message));
    }
    // A broken file may be the one that knows the key.
    if errors.is_empty() {
        settable.sort();
        settable.dedup();
        errors.extend(check_set_keys(overrides, &settable).err());
    }
    errors.extend(name_clashes(&plans));
    if errors.is_empty() {
        Ok(plans)
    } else {
        Err(errors)
    }
}

fn name_clashes(plans: &[Plan]) -> Vec<ScenarioError> {
    let (mut first, mut reported) = (HashMap::new(), HashSet::new());
    let clash = |plan: &Plan| {
        let file = plan.file.clone()?;
        let other = first.insert(plan.name.clone(), file.clone())?;
        let (name, other) = (&plan.name, other.display());
        let message = format!("{other} also makes a walk named {name}; rename one of the files");
        let error = ScenarioError::new(None, message).in_file(Some(&file), "");
        reported.insert(file).then_some(error)
    };
    plans.iter().filter_map(clash).collect()
}

struct Search<'a> {
    overrides: &'a Overrides,
    /// Real paths, so that a file given twice counts once and a loop of links ends.
    seen: HashSet<PathBuf>,
    settable: Vec<String>,
    plans: Vec<Plan>,
    errors: Vec<ScenarioError>,
}

impl Search<'_> {
    /// A path that was `named` by the user is never skipped.
    fn visit(&mut self, path: &Path, named: bool) {
        let extension = path
            .extension()
            .and_then(|e| e.to_str())
            .map(str::to_lowercase);
        let outcome = if path.is_dir() {
            self.folder(path, named)
        } else if named || matches!(extension.as_deref(), Some("yaml" | "yml" | "json")) {
            self.file(path, named)
        } else {
            Ok(())
        };
        self.errors.extend(outcome.err());
    }

    fn is_new(&mut self, path: &Path) -> bool {
        self.seen
            .insert(path.canonicalize().unwrap_or_else(|_| path.to_owned()))
    }

    fn folder(&mut self, folder: &Path, named: bool) -> Result<()> {
        let hidden = folder
            .file_name()
            .is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
        let skipped = !named && (hidden || folder.join("Chart.yaml").exists());
        if skipped || !self.is_new(folder) {
            return Ok(());
        }
        let entries = folder
            .read_dir()
            .and_then(|entries| entries.map(|e| Ok(e?.path())).collect());
        let mut entries: Vec<PathBuf> = entries.map_err(|error| unreadable(folder, &error))?;
        entries.sort();
        for entry in entries {
            self.visit(&entry, false);
        }
        Ok(())
    }

    fn file(&mut self, file: &Path, named: bool) -> Result<()> {
        // Editors leave hidden links to nowhere as locks, and a pipe would block the search.
        let hidden = file
            .file_name()
            .is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
        if !named && !file.is_file() && (hidden || file.exists()) {
            return Ok(());
        }
        let bytes = read_at_most(file, MAX_BYTES + 1).map_err(|error| unreadable(file, &error))?;
        let text = decode(&bytes);
        let is_scenario = || match &text {
            Ok(text) => looks_like_scenario(text),
            Err(_) => looks_like_scenario(
                &String::from_utf8_lossy(&bytes).replace(['\0', '\u{fffd}'], ""),
            ),
        };
        if !(named || is_scenario()) || !self.is_new(file) {
            return Ok(());
        }
        let locate = |error: ScenarioError| error.in_file(Some(file), "");
        check_size(bytes.len()).map_err(locate)?;
        let text = text.map_err(|(line, cause)| locate(ScenarioError::new(Some(line), cause)))?;
        let stem = file.file_stem().unwrap_or_default().to_string_lossy();
        let template = Template::new(&text, &stem, Some(file), file.parent().unwrap_or(file))?;
        self.settable.extend(template.settable());
        self.plans.extend(template.plans(self.overrides, true)?);
        Ok(())
    }
}

fn unreadable(path: &Path, error: &io::Error) -> ScenarioError {
    ScenarioError::new(None, format!("cannot be read: {error}")).in_file(Some(path), "")
}
