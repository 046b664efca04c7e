//! `include`: puts other files' vars, packages and steps into a scenario's tree, before it is read.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::scenario::define::*;
use crate::scenario::error::unknown_key;
use crate::scenario::paths::existing;
use crate::yaml::{MAX_SCENARIO_BYTES, Origin, decode_scenario, parse_tree, read_at_most};

const MAX_INCLUDES: usize = 256;
const SECTIONS: [&str; 3] = ["setup", "steps", "finally"];
/// The last three only describe the file, for when it is walked by itself.
const KEYS_OF_A_FILE: [&str; 8] = [
    "kindwalk", "vars", "packages", "setup", "steps", "title", "about", "tags",
];

type Entries = Vec<(Node, Node)>;

define! {
    /// A section's item that is no step. Expanding takes it out, so it is never read as a whole.
    pub struct Include {
        /// A file whose `setup` and `steps` go here. Its `packages` and `vars` are added.
        file: String = key("include", text(Node::string)).required(),
        /// A CEL expression over the variables, for all of the file's steps.
        condition: Option<String> = key("if", text(Node::string)),
    }
}

/// The whole tree, and the real paths of the files that went into it.
pub fn expand(root: &Node, origin: &Arc<Origin>) -> Result<(Node, Vec<PathBuf>)> {
    let mut expansion = Expansion::default();
    let own_path = origin.file.iter().flat_map(|file| file.canonicalize());
    expansion.chain.extend(own_path);
    let mut entries = root.entries()?.to_vec();
    for (key, section) in &mut entries {
        if SECTIONS.contains(&key.text()?) && section.is_list() {
            let steps = expansion.steps(section.list()?, origin)?;
            *section = Node::of_list(steps, section.line)?;
        }
    }
    if expansion.files.is_empty() {
        return Ok((root.clone(), Vec::new()));
    }
    let own = |name| root.entries_under(name);
    // What is included is mostly a prerequisite, so its packages come first.
    let mut packages = expansion.packages;
    for (key, package) in own("packages")? {
        add_package(&mut packages, key, package.clone())?;
    }
    // The scenario's own vars win, and an included default may use them.
    let (mut vars, axes) = (own("vars")?.to_vec(), own("matrix")?);
    for (key, default) in expansion.vars {
        if find(&vars, &key).or(find(axes, &key)).is_none() {
            vars.push((key, default));
        }
    }
    set(&mut entries, "packages", Node::of_map(packages, root.line)?)?;
    set(&mut entries, "vars", Node::of_map(vars, root.line)?)?;
    Ok((Node::of_map(entries, root.line)?, expansion.files))
}

#[derive(Default)]
struct Expansion {
    /// The files that are being expanded, outermost first.
    chain: Vec<PathBuf>,
    /// One for each `include`.
    files: Vec<PathBuf>,
    packages: Entries,
    vars: Entries,
}

impl Expansion {
    fn steps(&mut self, items: &[Node], origin: &Arc<Origin>) -> Result<Vec<Node>> {
        let mut steps = Vec::new();
        for item in items {
            if item.get("include").is_some() {
                let included = self.include(item, origin);
                steps.extend(included.map_err(|error| error.within(Some(origin)))?);
            } else {
                steps.push(item.clone().with_origin(origin.included_at.map(|_| origin)));
            }
        }
        // This refuses files that multiply each other's steps.
        Node::of_list(steps.clone(), None)?;
        Ok(steps)
    }

    fn include(&mut self, item: &Node, outer: &Arc<Origin>) -> Result<Vec<Node>> {
        let fields = Include::keys().fields(item, "an `include`")?;
        let opened = fields.get("include", |name| self.open(name, outer))?;
        let Some((path, origin)) = opened else {
            return Ok(Vec::new());
        };
        let is_new = !self.files.contains(&path);
        self.files.push(path.clone());
        self.chain.push(path);
        let steps = self.file(&origin, is_new);
        let steps = steps.map_err(|error| error.within(Some(&origin)))?;
        self.chain.pop();
        let Some(condition) = item.get("if") else {
            return Ok(steps);
        };
        let condition = condition.clone().with_origin(Some(outer));
        let conditional = |step| with_condition(step, &condition);
        steps.iter().map(conditional).collect()
    }

    fn open(&self, name: &Node, outer: &Origin) -> Result<(PathBuf, Arc<Origin>)> {
        let written = name.text()?;
        if written.contains("${{") {
            return Err(name.error("`include` takes no var; choose between files with `if`"));
        }
        if self.files.len() == MAX_INCLUDES {
            return Err(name.error(format!("this passes the limit of {MAX_INCLUDES} includes")));
        }
        let path = existing(name, outer.folder.join(written).components().collect(), "")?;
        let unreadable = |error| name.error(format!("`{written}` cannot be read: {error}"));
        let real = path.canonicalize().map_err(unreadable)?;
        if let Some(first) = self.chain.iter().position(|other| *other == real) {
            let files = self.chain[first..].iter().chain([&real]);
            let names = files.map(|it| it.file_name().unwrap_or_default().display().to_string());
            let circle = Vec::from_iter(names).join(" -> ");
            return Err(name.error(format!("the includes go in a circle: {circle}")));
        }
        let bytes = read_at_most(&path, MAX_SCENARIO_BYTES).map_err(unreadable)?;
        let beside = outer.file.as_deref().and_then(Path::parent);
        let file = beside.unwrap_or(Path::new("")).join(written);
        let mut origin = Origin {
            file: Some(file.components().collect()),
            folder: path.parent().unwrap_or(&path).to_owned(),
            text: String::new(),
            included_at: outer.included_at.or(name.line),
        };
        match decode_scenario(&bytes) {
            Ok(text) => origin.text = text,
            Err(error) => return Err(error.within(Some(&Arc::new(origin)))),
        }
        Ok((real, Arc::new(origin)))
    }

    /// Its steps. A file that is included again gives only those.
    fn file(&mut self, origin: &Arc<Origin>, is_new: bool) -> Result<Vec<Node>> {
        let root = parse_tree(&origin.text)?;
        check_keys(&root)?;
        let mut steps = Vec::new();
        for section in ["setup", "steps"].iter().filter_map(|it| root.get(it)) {
            steps.extend(self.steps(section.list()?, origin)?);
        }
        if !is_new {
            return Ok(steps);
        }
        let own = |node: &Node| node.clone().with_origin(Some(origin));
        for (key, package) in root.entries_under("packages")? {
            add_package(&mut self.packages, &own(key), own(package))?;
        }
        for (key, default) in root.entries_under("vars")? {
            self.vars.push((own(key), own(default)));
        }
        Ok(steps)
    }
}

fn check_keys(root: &Node) -> Result<()> {
    for (key, value) in root.entries()? {
        let message = match key.text()? {
            "kindwalk" if value.written() != Some("1") => {
                "this kindwalk reads format 1 only".into()
            }
            name if KEYS_OF_A_FILE.contains(&name) => continue,
            name @ ("cluster" | "matrix" | "finally" | "accept" | "notCovered") => format!(
                "`{name}` cannot be included; move it to the scenario that includes this file"
            ),
            name => format!(
                "in an included file: {}",
                unknown_key(name, &KEYS_OF_A_FILE)
            ),
        };
        return Err(key.error(message));
    }
    Ok(())
}

fn add_package(packages: &mut Entries, key: &Node, package: Node) -> Result<()> {
    if let Some(other) = find(packages, key) {
        let file = other.origin.as_ref().and_then(|it| it.file.as_deref());
        let (file, name) = (file.unwrap_or(Path::new("")).display(), key.text()?);
        return Err(key.error(format!(
            "{file} has a package `{name}` too; rename one of them"
        )));
    }
    packages.push((key.clone(), package));
    Ok(())
}

/// An `include` makes a list of a step's `if`, which its origin tells from one that a user wrote.
pub fn conditions_in(node: &Node) -> &[Node] {
    match node.origin {
        Some(_) => node.as_list(),
        None => std::slice::from_ref(node),
    }
}

fn with_condition(step: &Node, condition: &Node) -> Result<Node> {
    let Ok(entries) = step.entries() else {
        return Ok(step.clone());
    };
    let own = step.get("if").map_or(&[][..], conditions_in);
    let all = [std::slice::from_ref(condition), own].concat();
    let all = Node::of_list(all, step.line)?;
    let (mut entries, origin) = (entries.to_vec(), step.origin.as_ref());
    set(&mut entries, "if", all.with_origin(origin))?;
    Ok(Node::of_map(entries, step.line)?.with_origin(origin))
}

fn find<'a>(entries: &'a [(Node, Node)], key: &Node) -> Option<&'a Node> {
    let mut keys = entries.iter().map(|(other, _)| other);
    keys.find(|other| other.written() == key.written())
}

fn set(entries: &mut Entries, name: &str, value: Node) -> Result<()> {
    let is_it = |key: &Node| key.written() == Some(name);
    match entries.iter_mut().find(|(key, _)| is_it(key)) {
        Some((_, old)) => *old = value,
        None => entries.push((Node::of_text(name)?, value)),
    }
    Ok(())
}
