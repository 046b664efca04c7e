//! The top level of a scenario.

use std::collections::BTreeMap;
use std::path::PathBuf;

use indexmap::IndexMap;
use serde_json::{Value, json};

use super::accept::acceptances;
use super::check::keys::check_schema;
use super::cluster::ClusterSpec;
use super::define::*;
use super::error::ScenarioError;
use super::package::keys::{Package, packages};
use super::paths::folder;
use super::plan::include::Include;
use super::step::keys::Step;
use super::values::{Values, simple_name, values};
use crate::record::{Acceptance, Section, StepId};
use crate::yaml;

define! {
    /// Once read, it is validated, with vars replaced, defaults filled in and paths absolute.
    #[derive(Default)]
    pub struct Scenario {
        /// The version of the file format, which is 1.
        format: () = key("kindwalk", format()).required(),
        /// The report's title. Default: the file's name.
        title: String = key("title", text(|node| Ok(node.non_blank()?.trim().into()))).or_default(),
        /// Markdown for the top of the report.
        about: Option<String> = key("about", text(Node::string).nullable()).or_default(),
        /// Words by which `--tag` and `--skip-tag` choose scenarios.
        tags: Vec<String> = key("tags", text(|tag| simple_name(tag, "tag")).many()).or_default(),
        /// Sentences to add to the report's list of what was not tested.
        not_covered: Vec<String> = key("notCovered", text(Node::non_blank).many()).or_default(),
        /// Known findings, which stay in the report and fail nothing.
        accept: Vec<Acceptance> = key("accept", acceptances()).or_default(),
        // Planning takes out `vars` and `matrix` before the rest is read, so they are only written.
        /// Variables for `${{ name }}`, with their defaults. `--set` overrides them.
        vars: Values = key("vars", values()).or_default(),
        /// A list of values for each variable. Each combination gets a walk of its own.
        matrix: Values = key("matrix", axes()).or_default(),
        /// The cluster to create for the walk.
        cluster: ClusterSpec = key("cluster", ClusterSpec::keys().in_map("`cluster`")).or_default(),
        /// The charts and manifests that the steps install, each under a name that you choose.
        packages: IndexMap<String, Package> = packages(),
        /// Steps that prepare the cluster. What they create does not count as left over.
        setup: Vec<Step> = section("setup", Section::Setup),
        /// The steps to test. After one fails, only those with `needs` can still run.
        steps: Vec<Step> = section("steps", Section::Steps).with_role(Role::Required),
        /// Steps that each run at the end, even after a failure, but not after a signal.
        finally: Vec<Step> = section("finally", Section::Finally),
        folder: PathBuf = folder(),
        /// The vars as shell commands get them: `VAR_NAME` and its text.
        shell_vars: BTreeMap<String, String> = computed(|_, _| BTreeMap::new()),
        /// `kindwalk check` refuses these. A walk only warns, since it is right without them.
        ineffective_keys: Vec<ScenarioError> = computed(|_, _| Vec::new()),
    }
}

thread_local! {
    // Making these takes far longer than reading a file with them.
    static GRAMMAR: Keys<Scenario> = Scenario::keys().then(Scenario::validate);
    static STEP: Format<Step> = Step::keys().then(Step::validate).in_map("a step");
}

impl Scenario {
    /// Planning fills in `shell_vars`, `ineffective_keys`, and the title if the file has none.
    pub(super) fn read(root: &Node, context: &mut Context) -> Result<Self> {
        GRAMMAR.with(|it| it.read_map(root, "a scenario", context))
    }

    fn validate(&mut self, root: &Fields, _: &mut Context) -> Result<()> {
        match self.steps[..] {
            [] => Err(root.error_at("steps", "a scenario needs at least one step under `steps`")),
            _ => Ok(()),
        }
    }

    /// Every step, in the order in which they run.
    pub fn all_steps(&self) -> impl Iterator<Item = &Step> {
        self.setup.iter().chain(&self.steps).chain(&self.finally)
    }

    /// Whether a step installs the package, or upgrades to it.
    pub fn deploys(&self, key: &str) -> bool {
        let mut sets = (self.all_steps()).filter_map(|it| it.action.as_ref()?.package_set());
        sets.any(|(operation, set)| operation.applies_a_render() && set.may_include(key))
    }

    /// The first step of this name, or the step with this number.
    pub fn find_step(&self, wanted: &str) -> Result<StepId, String> {
        let steps = || self.all_steps();
        let by_number = || steps().nth(wanted.parse::<usize>().ok()?.checked_sub(1)?);
        match steps().find(|it| it.name == wanted).or_else(by_number) {
            Some(step) => Ok(step.id),
            None => Err(unknown("step", wanted, steps().map(|it| &it.name))),
        }
    }

    /// A file that reads back as this scenario. Defaults are left out, and no text is taken for a var.
    pub fn to_yaml(&self) -> Result<String, String> {
        let text = yaml::to_yaml(&GRAMMAR.with(|it| it.write_map(self)));
        let text = text.map_err(|error| format!("cannot write the scenario: {error}"))?;
        Ok(text.replace("${{", "$${{"))
    }
}

/// The version comes first, since a newer format may have keys that this one lacks.
pub fn check_format(root: &Node) -> Result<()> {
    let check_keys = || GRAMMAR.with(|it| it.fields(root, "a scenario").map(drop));
    match root.get("kindwalk") {
        Some(version) if version.written() == Some("1") => check_keys(),
        Some(version) if version.number::<u64>(2, u64::MAX).is_ok() => {
            Err(version.error("this kindwalk reads format 1 only; the file needs a newer one"))
        }
        Some(version) => Err(version.expected("the format's version, 1")),
        None if root.get("steps").is_none() => {
            Err(root.error("not a scenario: it has neither `kindwalk: 1` nor `steps`"))
        }
        None => {
            check_keys()?;
            Err(root.error("a scenario needs `kindwalk: 1`, the format's version"))
        }
    }
}

/// The JSON schema, with which editors complete and validate scenarios.
pub fn schema() -> Value {
    let mut root = Scenario::keys().schema();
    root["$schema"] = "http://json-schema.org/draft-07/schema#".into();
    root["title"] = "kindwalk scenario".into();
    root["definitions"] = json!({
        "var": {"type": "string", "pattern": r"\$\{\{.*\}\}"},
        "step": Step::keys().schema(),
        "include": Include::keys().schema(),
        "check": check_schema(),
    });
    root
}

/// `check_format` has read it already.
fn format() -> Format<()> {
    let mut format = Format::new(json!({"const": 1}), |_, _| Ok(()));
    format.write = Box::new(|()| 1.into());
    format
}

fn axes() -> Format<Values> {
    let forms = vec![map_form(&[list_form(json!({}))])];
    Format { forms, ..values() }
}

/// An error in a step does not name the section, so this is no ordinary `key`.
fn section(name: &'static str, section: Section) -> Keys<Vec<Step>> {
    let item = json!({"anyOf": [reference("step"), reference("include")]});
    Keys::new(
        vec![Key::new(name, vec![list_form(item)])],
        move |root, context| {
            context.enter(section);
            let nodes = root.get(name, Node::list)?.unwrap_or_default().iter();
            STEP.with(|step| nodes.map(|node| (step.read)(node, context)).collect())
        },
        move |steps: &Vec<Step>, root| {
            if !steps.is_empty() {
                let steps = STEP.with(|step| steps.iter().map(&step.write).collect());
                root.insert(name.into(), steps);
            }
        },
    )
}
