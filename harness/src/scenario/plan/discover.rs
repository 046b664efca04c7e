//! Finds the scenario files among the paths given, and plans their walks.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};

use super::detect::looks_like_scenario;
use super::one_walk::{Template, check_set_keys, read_file};
use crate::manifest::chart::CHART_FILE;
use crate::scenario::error::ScenarioError;
use crate::scenario::{Overrides, Plan};
use crate::wording::listed;
use crate::yaml::decode;

/// Every walk of the files, and of the scenarios in the folders; or the first error of each file.
pub fn discover(paths: &[PathBuf], overrides: &Overrides) -> Result<Vec<Plan>, Vec<ScenarioError>> {
    let mut search = Search::default();
    search.overrides.clone_from(overrides);
    for path in paths {
        search.visit(path, true);
    }
    // An included file need not be a scenario by itself. Its errors show in the one that includes it.
    let is_included = |real: PathBuf| search.included.contains(&real);
    let mut errors = Vec::new();
    for (path, error) in search.errors {
        if !path.canonicalize().is_ok_and(is_included) {
            errors.push(error);
        }
    }
    let plans = search.plans;
    if errors.is_empty() && plans.is_empty() {
        let paths = listed(paths.iter().map(|path| path.display()), 5);
        let message =
            format!("no scenario in {paths}; a scenario is a YAML file with `kindwalk: 1`");
        errors.push(ScenarioError::without_line(None, message));
    }
    // A broken file may be the one that knows the key.
    if errors.is_empty() {
        errors.extend(check_set_keys(overrides, &Vec::from_iter(search.settable)).err());
    }
    errors.extend(name_clashes(&plans));
    errors.is_empty().then_some(plans).ok_or(errors)
}

fn name_clashes(plans: &[Plan]) -> Vec<ScenarioError> {
    let (mut first, mut reported) = (HashMap::new(), HashSet::new());
    let clash = |plan: &Plan| {
        let file = plan.file.clone()?;
        let other = first.insert(plan.name.clone(), file.clone())?;
        let (name, other) = (&plan.name, other.display());
        let message = format!("{other} also makes a walk named {name}; rename one of the files");
        let error = ScenarioError::without_line(Some(&file), message);
        reported.insert(file).then_some(error)
    };
    plans.iter().filter_map(clash).collect()
}

#[derive(Default)]
struct Search {
    overrides: Overrides,
    /// Real paths, so that a file given twice counts once and a loop of links ends.
    seen: HashSet<PathBuf>,
    settable: BTreeSet<String>,
    plans: Vec<Plan>,
    /// The real paths of the files that scenarios include.
    included: HashSet<PathBuf>,
    /// Each with the file or folder that was being read.
    errors: Vec<(PathBuf, ScenarioError)>,
}

impl Search {
    /// A path that was `named` by the user is never skipped.
    fn visit(&mut self, path: &Path, named: bool) {
        let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
        let outcome = if path.is_dir() {
            self.folder(path, named)
        } else if named || matches!(extension.to_str(), Some("yaml" | "yml" | "json")) {
            self.file(path, named)
        } else {
            Ok(())
        };
        self.errors
            .extend(outcome.err().map(|error| (path.to_owned(), error)));
    }

    fn is_new(&mut self, path: &Path) -> bool {
        let real = path.canonicalize().unwrap_or_else(|_| path.to_owned());
        self.seen.insert(real)
    }

    fn folder(&mut self, folder: &Path, named: bool) -> Result<(), ScenarioError> {
        let skipped = !named && (is_hidden(folder) || folder.join(CHART_FILE).exists());
        if skipped || !self.is_new(folder) {
            return Ok(());
        }
        let entries = folder.read_dir();
        let entries = entries.and_then(|entries| entries.map(|e| Ok(e?.path())).collect());
        let mut entries: Vec<PathBuf> =
            entries.map_err(|error| ScenarioError::unreadable(folder, &error))?;
        entries.sort();
        for entry in entries {
            self.visit(&entry, false);
        }
        Ok(())
    }

    fn file(&mut self, file: &Path, named: bool) -> Result<(), ScenarioError> {
        // Editors leave hidden links to nowhere as locks, and a pipe would block the search.
        if !named && !file.is_file() && (is_hidden(file) || file.exists()) {
            return Ok(());
        }
        let bytes = read_file(file)?;
        // A scenario in an encoding that is not supported must be reported, not skipped.
        let readable = decode(&bytes).unwrap_or_else(|_| String::from_utf8_lossy(&bytes));
        let readable = readable.replace(['\0', '\u{fffd}'], "");
        if !(named || looks_like_scenario(&readable)) || !self.is_new(file) {
            return Ok(());
        }
        let template = Template::from_bytes(&bytes, file)?;
        self.settable.extend(template.settable());
        self.included.extend(template.included.iter().cloned());
        self.plans.extend(template.plans(&self.overrides, true)?);
        Ok(())
    }
}

fn is_hidden(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default();
    name.as_encoded_bytes().starts_with(b".")
}
