//! A step's action, in its short or long form.

use super::fields::{Fields, namespace, not_empty, patterns, shell, word};
use super::history::History;
use super::{Context, package};
use crate::model::Operation;
use crate::model::{IdPattern, Section, Via};
use crate::scenario::error::Result;
use crate::scenario::keys::{self, Key};
use crate::scenario::node::{Content, Node};
use crate::scenario::{
    Action, CrdPolicy, Delete, DeletePolicy, Deploy, Hooks, ObjectSource, Objects, Script, Source,
};

pub const VERBS: &[&str] = &[
    "install", "upgrade", "rollback", "hooks", "delete", "apply", "remove", "run",
];

pub fn read(verb: &str, step: &Fields, context: &Context, history: &History) -> Result<Action> {
    let what = &format!("`{verb}`");
    let role = step.read("as", |node| role(node, history))?;
    step.require(verb, |node| match verb {
        "install" => deploy(node, what, keys::INSTALL, history).map(Action::Install),
        "upgrade" => deploy(node, what, keys::UPGRADE, history).map(Action::Upgrade),
        "rollback" => deploy(node, what, keys::ROLLBACK, history).map(Action::Rollback),
        "hooks" => hooks(node, history),
        "delete" => delete(node, history).map(Action::Delete),
        "apply" => objects(node, what, context, history).map(Action::Apply),
        "remove" => objects(node, what, context, history).map(Action::Remove),
        _ => shell(node).map(|script| {
            Action::Run(Script {
                text: script,
                acts_as: role,
            })
        }),
    })
}

/// `install: old` is short for `install: {package: old}`.
fn long_form(node: &Node, key: &str) -> Result<Node> {
    if node.is_map() || node.is_null() {
        return Ok(node.clone());
    }
    Node::new(
        Content::Map([(Node::of_text(key)?, node.clone())].into()),
        node.line,
    )
}

fn deploy(node: &Node, what: &str, keys: &[Key], history: &History) -> Result<Deploy> {
    let node = long_form(node, "package")?;
    let fields = Fields::new(&node, what, keys)?;
    let package = fields.require("package", |node| history.package(node))?;
    let values = fields.or_default("values", package::values)?;
    if !values.is_empty() && !matches!(history.packages[&package].source, Source::Chart(_)) {
        fields.refuse(
            "values",
            &format!("is only for a chart, and `{package}` is not one"),
        )?;
    }
    let policies = [
        ("apply", CrdPolicy::Apply),
        ("skip", CrdPolicy::Skip),
        ("check", CrdPolicy::Check),
    ];
    let prune = fields.flag("prune", true)?;
    if !prune && history.packages[&package].via == Via::Helm {
        let why = "cannot be false through Helm, which always deletes what left the chart; \
                   set `via: kubectl` on the package";
        fields.refuse("prune", why)?;
    }
    let compare_fresh = fields.or_default("compareFresh", compare_fresh)?;
    if compare_fresh.is_some() && history.section == Section::Setup {
        let why =
            "cannot be in `setup`, which the fresh cluster runs too; move this step to `steps`";
        fields.refuse("compareFresh", why)?;
    }
    Ok(Deploy {
        package,
        hooks: fields.flag("hooks", true)?,
        wait: fields.flag("wait", true)?,
        crds: fields.read("crds", |node| node.choice("`crds` policy", &policies))?,
        values,
        prune,
        compare_fresh,
    })
}

fn compare_fresh(node: &Node) -> Result<Option<Vec<IdPattern>>> {
    if !node.is_map() {
        return Ok(node.boolean()?.then(Vec::new));
    }
    let fields = Fields::new(node, "`compareFresh`", keys::COMPARE_FRESH)?;
    fields.or_default("ignore", patterns).map(Some)
}

fn hooks(node: &Node, history: &History) -> Result<Action> {
    if !node.is_map() {
        return Err(node.expected("`{package: NAME, phase: PHASE}`"));
    }
    let fields = Fields::new(node, "`hooks`", keys::HOOKS)?;
    Ok(Action::Hooks(Hooks {
        package: fields.require("package", |node| history.package(node))?,
        phase: fields.require("phase", |node| word(node, "hook phase"))?,
    }))
}

fn delete(node: &Node, history: &History) -> Result<Delete> {
    let node = long_form(node, "package")?;
    let fields = Fields::new(&node, "`delete`", keys::DELETE)?;
    let fate = |key: &str| -> Result<DeletePolicy> {
        let fates = [
            ("keep", DeletePolicy::Keep),
            ("delete", DeletePolicy::Delete),
        ];
        let fate = fields.read(key, |node| node.choice(&format!("`{key}` policy"), &fates))?;
        Ok(fate.unwrap_or(DeletePolicy::Keep))
    };
    Ok(Delete {
        package: fields.require("package", |node| history.package(node))?,
        hooks: fields.flag("hooks", true)?,
        wait: fields.flag("wait", true)?,
        crds: fate("crds")?,
        namespace: fate("namespace")?,
    })
}

fn objects(node: &Node, what: &str, context: &Context, history: &History) -> Result<Objects> {
    if node
        .written()
        .is_some_and(|text| text.trim().contains('\n'))
    {
        return Err(node.error(format!(
            "{what} takes a path; put inline objects under `manifest`"
        )));
    }
    let node = long_form(node, "files")?;
    let fields = Fields::new(&node, what, keys::OBJECTS)?;
    let context = Context {
        check_paths: context.check_paths && !history.ran_script,
        ..*context
    };
    let from = match fields.exactly_one("source", &["files", "manifest"])? {
        "files" => ObjectSource::Files(fields.require("files", |node| {
            not_empty(node, node.each(|item| context.location(item))?)
        })?),
        _ => ObjectSource::Inline(fields.require("manifest", inline)?),
    };
    Ok(Objects {
        from,
        namespace: fields.read("namespace", namespace)?,
        server_side: fields.flag("serverSide", false)?,
    })
}

fn inline(node: &Node) -> Result<String> {
    if node.written().is_none() {
        return Err(node.expected("text (write `manifest: |`)"));
    }
    node.filled()
}

fn role(node: &Node, history: &History) -> Result<(Operation, String)> {
    let fields = Fields::new(node, "`as`", keys::ROLE)?;
    let job = fields.exactly_one("job", &["install", "upgrade", "delete"])?;
    let package = fields.require(job, |node| history.package(node))?;
    Ok(match job {
        "install" => (Operation::Install, package),
        "upgrade" => (Operation::Upgrade, package),
        _ => (Operation::Delete, package),
    })
}
