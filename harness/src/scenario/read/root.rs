//! The top level of a scenario, and its cluster.

use indexmap::IndexMap;

use super::fields::{Fields, argument, shell, unless_empty};
use super::history::History;
use super::{Context, ineffective, package, step};
use crate::model::Section;
use crate::scenario::error::Result;
use crate::scenario::names::is_key;
use crate::scenario::node::Node;
use crate::scenario::{ClusterSpec, Image, KubernetesVersion, Scenario, keys};

const MAX_WORKERS: u64 = 100;

/// The version comes first, since a newer format may have keys that this one lacks.
pub fn check_format(root: &Node) -> Result<()> {
    match root.get("kindwalk") {
        Some(version) if version.written() == Some("1") => {}
        Some(version) if version.number::<u64>(2, u64::MAX).is_ok() => {
            return Err(
                version.error("this kindwalk reads format 1 only; the file needs a newer one")
            );
        }
        Some(version) => return Err(version.expected("the format's version, 1")),
        None if root.get("steps").is_none() => {
            return Err(root.error("not a scenario: it has neither `kindwalk: 1` nor `steps`"));
        }
        None => {}
    }
    Fields::new(root, "a scenario", keys::ROOT)?;
    match root.get("kindwalk") {
        Some(_) => Ok(()),
        None => Err(root.error("a scenario needs `kindwalk: 1`, the format's version")),
    }
}

/// Leaves `shell_vars` empty, and the title too if the file has none.
pub fn scenario(root: &Node, context: &Context) -> Result<Scenario> {
    let fields = Fields::new(root, "a scenario", keys::ROOT)?;
    let cluster = fields.or_default("cluster", |node| cluster(node, context))?;
    let mut packages = IndexMap::new();
    for (key, node) in fields.or_default("packages", Node::entries)? {
        packages.insert(
            simple_name(key, "package")?,
            package::read(key, node, context)?,
        );
    }
    let mut history = History::new(&packages);
    let mut ineffective_keys = Vec::new();
    let mut section = |key: &str, section: Section| -> Result<Vec<_>> {
        history.enter(section);
        let nodes = fields.or_default(key, Node::list)?;
        let read = |node| {
            let step = step::read(node, context, &mut history)?;
            ineffective_keys.extend(ineffective::keys(node, &step));
            Ok(step)
        };
        nodes.iter().map(read).collect()
    };
    let setup = section("setup", Section::Setup)?;
    let steps = section("steps", Section::Steps)?;
    let finally = section("finally", Section::Finally)?;
    if steps.is_empty() {
        return Err(fields.error_at("steps", "a scenario needs at least one step under `steps`"));
    }
    Ok(Scenario {
        title: fields.or_default("title", Node::filled)?.trim().into(),
        about: fields.or_default("about", Node::optional)?,
        tags: fields.or_default("tags", |node| node.each(|tag| simple_name(tag, "tag")))?,
        not_covered: fields.or_default("notCovered", |node| node.each(Node::filled))?,
        folder: context.folder.to_owned(),
        shell_vars: Default::default(),
        cluster,
        packages,
        setup,
        steps,
        finally,
        ineffective_keys,
    })
}

fn simple_name(node: &Node, what: &str) -> Result<String> {
    match node.text()? {
        name if is_key(name) => Ok(name.into()),
        name => Err(node.error(format!(
            "`{name}` cannot name a {what}; use up to 63 letters, digits, `-`, `_` and `.`"
        ))),
    }
}

fn cluster(node: &Node, context: &Context) -> Result<ClusterSpec> {
    let fields = Fields::new(node, "`cluster`", keys::CLUSTER)?;
    Ok(ClusterSpec {
        kubernetes: fields.or_default("kubernetes", kubernetes)?,
        workers: fields.or_default("workers", |node| node.number(0, MAX_WORKERS))?,
        containers: fields.flag("containers", false)?,
        images: fields.or_default("images", |node| node.each(image))?,
        node_image: fields.or_default("nodeImage", |node| unless_empty(node, image_name))?,
        config: fields.or_default("config", |node| {
            unless_empty(node, |node| context.file(node))
        })?,
    })
}

pub fn kubernetes(node: &Node) -> Result<Option<KubernetesVersion>> {
    let version = node.version()?.map(|text| text.parse());
    version
        .transpose()
        .map_err(|cause: String| node.error(cause))
}

fn image(node: &Node) -> Result<Image> {
    if !node.is_map() {
        let name = image_name(node)?;
        return Ok(Image { name, build: None });
    }
    let fields = Fields::new(node, "an image", keys::IMAGE)?;
    Ok(Image {
        name: fields.require("name", image_name)?,
        build: fields.read("build", shell)?,
    })
}

fn image_name(node: &Node) -> Result<String> {
    let name = argument(node)?;
    if name
        .chars()
        .all(|c| c.is_ascii_alphanumeric() || "._-/:@[]".contains(c))
    {
        Ok(name)
    } else {
        Err(node.expected("an image such as `busybox:1.37`"))
    }
}
