//! One walk of a scenario file: a combination of its matrix, validated.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::include;
use super::matrix::{Binding, KUBERNETES, Overrides, bindings, matrix_error, settable};
use crate::scenario::context::Context;
use crate::scenario::error::{ScenarioError, unknown};
use crate::scenario::names::walk_name;
use crate::scenario::root::{Scenario, check_format};
use crate::scenario::values::{Values, parsed, version};
use crate::yaml::{self, Error, MAX_SCENARIO_BYTES, Node, Origin, Result, decode_scenario};

/// What the built-in vars hold until a walk has a scratch folder and a cluster.
const SCRATCH_PLACEHOLDER: &str = "/kindwalk-scratch";
const NODE_PLACEHOLDER: &str = "first-node";
/// For all the walks of one file together.
const MAX_MATRIX_SIZE: usize = 128 << 20;

#[derive(Clone, Debug)]
pub struct Plan {
    /// The stem and the matrix's values; safe as one path component and as a test's name.
    pub name: String,
    pub stem: String,
    /// As it was given.
    pub file: Option<PathBuf>,
    pub matrix: BTreeMap<String, String>,
    /// With placeholders for the built-in vars.
    pub scenario: Scenario,
    /// The walks that take this one's place in turn, for as long as nobody could install the earlier version.
    pub fallbacks: Vec<Plan>,
    /// Sentences on what an audit's files have and the scenario lacks. With any, the walk cannot pass.
    pub unfollowed: Vec<String>,
    /// False if `unfollowed` leaves nothing to walk.
    pub is_walkable: bool,
    /// Values to mask, whatever their keys.
    pub secrets: BTreeSet<String>,
    template: Arc<Template>,
    binding: Binding,
}

impl Plan {
    /// The scenario with the real values of the built-in vars. Reads no file.
    pub fn instantiate(&self, scratch: &Path, node: &str) -> Result<Scenario, ScenarioError> {
        let locate = |error| self.template.locate(error);
        let Some(scratch) = scratch.to_str() else {
            let path = scratch.display();
            let message = format!("the scratch folder's path is not UTF-8: {path}");
            return Err(locate(Error::new(None, message)));
        };
        let built = self.template.build(&self.binding, scratch, node, false);
        built.map(|(scenario, _)| scenario).map_err(locate)
    }

    /// As the file has it.
    pub fn text(&self) -> &str {
        &self.template.origin.text
    }

    /// The matrix's values are among them.
    pub fn vars(&self) -> Values {
        let vars = (self.binding).vars(&self.template.root, SCRATCH_PLACEHOLDER, NODE_PLACEHOLDER);
        vars.map(|it| it.for_conditions().values)
            .unwrap_or_default()
    }

    /// The plain vars that `--set` gave.
    pub fn overridden_vars(&self) -> impl Iterator<Item = (&str, serde_json::Value)> {
        let vars = self.binding.fixed.iter();
        vars.map(|(name, value)| (&**name, value.json().unwrap_or_default()))
    }

    /// The same walk, from its files as they are now.
    pub fn read_again(&self) -> Result<Self, ScenarioError> {
        let Some(file) = &self.file else {
            return Ok(self.clone());
        };
        let template = Template::from_bytes(&read_file(file)?, file)?;
        let built = template.build(&self.binding, SCRATCH_PLACEHOLDER, NODE_PLACEHOLDER, true);
        Ok(Self {
            scenario: built.map_err(|error| template.locate(error))?.0,
            template: Arc::new(template),
            ..self.clone()
        })
    }
}

pub fn read_file(file: &Path) -> Result<Vec<u8>, ScenarioError> {
    let bytes = yaml::read_at_most(file, MAX_SCENARIO_BYTES);
    bytes.map_err(|error| ScenarioError::unreadable(file, &error))
}

/// The walks of a scenario that has no file. Its paths are relative to `folder`.
pub fn from_text(
    text: &str,
    stem: &str,
    folder: &Path,
    overrides: &Overrides,
) -> Result<Vec<Plan>, ScenarioError> {
    let template = Template::new(text, stem, None, folder)?;
    check_set_keys(overrides, &template.settable())?;
    template.plans(overrides, true)
}

pub fn check_set_keys(overrides: &Overrides, known: &[String]) -> Result<(), ScenarioError> {
    let Some((key, _)) = overrides.set.iter().find(|(key, _)| !known.contains(key)) else {
        return Ok(());
    };
    let message = format!("--set: {}", unknown("var", key, known));
    Err(ScenarioError::without_line(None, message))
}

/// A parsed file, before its vars are replaced.
#[derive(Debug)]
pub struct Template {
    origin: Arc<Origin>,
    stem: String,
    root: Node,
    /// The real paths of the files that it includes.
    pub included: Vec<PathBuf>,
}

impl Template {
    pub fn new(
        text: &str,
        stem: &str,
        file: Option<&Path>,
        folder: &Path,
    ) -> Result<Self, ScenarioError> {
        let locate = |error| ScenarioError::new(error, file, text);
        let root = yaml::parse_tree(text).map_err(locate)?;
        check_format(&root).map_err(locate)?;
        let folder = std::path::absolute(Path::new(".").join(folder)).map_err(|error| {
            ScenarioError::without_line(file, format!("its folder cannot be found: {error}"))
        })?;
        let origin = Arc::new(Origin {
            file: file.map(Path::to_owned),
            folder,
            text: text.into(),
            included_at: None,
        });
        let (root, included) = include::expand(&root, &origin).map_err(locate)?;
        Ok(Self {
            origin,
            stem: stem.into(),
            root,
            included,
        })
    }

    pub fn from_bytes(bytes: &[u8], file: &Path) -> Result<Self, ScenarioError> {
        let text = decode_scenario(bytes).map_err(|it| ScenarioError::new(it, Some(file), ""))?;
        let stem = file.file_stem().unwrap_or_default().to_string_lossy();
        Self::new(&text, &stem, Some(file), file.parent().unwrap_or(file))
    }

    pub fn settable(&self) -> Vec<String> {
        settable(&self.root).map(str::to_owned).collect()
    }

    pub fn plans(
        self,
        overrides: &Overrides,
        check_paths: bool,
    ) -> Result<Vec<Plan>, ScenarioError> {
        let template = Arc::new(self);
        let plans = template.expand(overrides, check_paths);
        plans.map_err(|error| template.locate(error))
    }

    fn expand(self: &Arc<Self>, overrides: &Overrides, check_paths: bool) -> Result<Vec<Plan>> {
        let (mut plans, mut names, mut total) = (Vec::new(), HashSet::new(), 0);
        for binding in bindings(&self.root, overrides)? {
            let values = binding.labels()?;
            let mut parts = vec![self.stem.as_str()];
            parts.extend(values.iter().map(String::as_str));
            let name = walk_name(&parts);
            let built = self.build(&binding, SCRATCH_PLACEHOLDER, NODE_PLACEHOLDER, check_paths);
            let (scenario, size) = built.map_err(|mut error| {
                // A fault that the first combination did not have depends on the values.
                if !plans.is_empty() {
                    error.message += &format!(" (in the walk {name})");
                }
                error
            })?;
            total += size;
            if total > MAX_MATRIX_SIZE {
                let max = MAX_MATRIX_SIZE >> 20;
                let message = format!("together the walks pass the limit of {max} MiB");
                return Err(matrix_error(&self.root, message));
            }
            if !names.insert(name.clone()) {
                let message = format!("the matrix makes two walks named {name}");
                return Err(matrix_error(&self.root, message));
            }
            plans.push(Plan {
                name,
                stem: self.stem.clone(),
                file: self.origin.file.clone(),
                matrix: binding.axes.keys().cloned().zip(values).collect(),
                scenario,
                fallbacks: Vec::new(),
                unfollowed: Vec::new(),
                is_walkable: true,
                secrets: BTreeSet::new(),
                template: Arc::clone(self),
                binding,
            });
        }
        Ok(plans)
    }

    /// The scenario, and about how many bytes it takes.
    fn build(
        &self,
        binding: &Binding,
        scratch: &str,
        node: &str,
        check_paths: bool,
    ) -> Result<(Scenario, usize)> {
        let vars = binding.vars(&self.root, scratch, node)?;
        let body = self.root.entries()?.iter();
        let body = body.filter(|(key, _)| !matches!(key.written(), Some("vars" | "matrix")));
        let body = Node::of_map(body.cloned().collect(), self.root.line)?;
        let body = vars.substitute(&body, false)?;
        let mut context = Context {
            folder: self.origin.folder.clone(),
            scratch: scratch.into(),
            check_paths,
            vars: vars.for_conditions().into(),
            ..Context::default()
        };
        let mut scenario = Scenario::read(&body, &mut context)?;
        if scenario.title.is_empty() {
            scenario.title.clone_from(&self.stem);
        }
        scenario.shell_vars = vars.for_shell()?;
        // Else walks named after different versions would all run on the same one.
        let from_axis = match (scenario.cluster.kubernetes, binding.axes.get(KUBERNETES)) {
            (None, Some(node)) => (version(parsed).read)(node, &mut context)?,
            (given, _) => given,
        };
        scenario.cluster.kubernetes = binding.kubernetes.or(from_axis);
        let ineffective = context.ineffective_keys.into_iter();
        let ineffective = ineffective.chain(scenario.cluster.overridden_version(&body));
        scenario.ineffective_keys = ineffective.map(|error| self.locate(error)).collect();
        let vars_size: usize = scenario.shell_vars.values().map(|v| v.len() + 256).sum();
        Ok((scenario, body.size + vars_size))
    }

    fn locate(&self, error: Error) -> ScenarioError {
        ScenarioError::new(error, self.origin.file.as_deref(), &self.origin.text)
    }
}
