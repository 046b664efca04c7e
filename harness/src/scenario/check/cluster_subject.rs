//! The subjects on the cluster's objects, against which every watch event can be judged.

use std::collections::BTreeMap;

use super::count::Count;
use super::matchers::*;
use super::selector::Selector;
use crate::kube::IdPattern;
use crate::scenario::define::*;
use crate::scenario::values::{namespace, package_key, valid};

define! {
    pub enum ClusterSubject {
        Object(ObjectCheck) = ObjectCheck::keys().then(ObjectCheck::validate),
        Objects(ObjectsCheck) = ObjectsCheck::keys().then(ObjectsCheck::validate),
        Crds(CrdsCheck) = CrdsCheck::keys().then(CrdsCheck::validate),
        NodeLabels(NodeLabelsCheck) = NodeLabelsCheck::keys(),
    }

    pub struct ObjectCheck {
        /// One object, as `KIND/NAME`. With no other key, it must exist.
        object: ObjectRef = ObjectRef::keys("object"),
        matchers: ObjectMatchers = ObjectMatchers::keys(),
        /// It must not be there.
        absent: bool = matcher("absent", boolean()).or(false),
    }

    pub struct ObjectsCheck {
        /// The objects of a kind, or of a category such as `all`. With none, only `count` can be true.
        kind: String = key("objects", text(kind)).required(),
        namespace: Option<String> = namespace_or_all(),
        selector: Option<Selector> = selector(),
        count: Option<Count> = count(),
        matchers: ObjectMatchers = ObjectMatchers::keys(),
    }

    pub struct CrdsCheck {
        /// The CRDs whose names match these globs.
        globs: Vec<IdPattern> = key("crds", text(crd_glob).one_or_more()).required(),
        count: Option<Count> = count(),
        /// The `metadata.generation` that each CRD must have, by name.
        generations: BTreeMap<String, i64> = matcher("generations", generations()).or_default(),
        /// A package whose CRDs must be there with the same `spec`, apart from defaults and an injected `caBundle`.
        matches: Option<String> = matcher("match", package_key()),
    }

    pub struct NodeLabelsCheck {
        /// The labels that start with this prefix, judged on each node.
        prefix: String = key("nodeLabels", text(label_prefix)).required(),
        selector: Option<Selector> = selector(),
        count: Option<Count> = count(),
        /// Whole keys; `None` means that the label is absent.
        has: BTreeMap<String, Option<String>> = has(labels).or_default(),
    }

    /// A subject on the cluster, with the keys that such subjects share.
    pub struct ClusterCheck {
        on: ClusterSubject = one_of("subject", ClusterSubject::variants()),
        /// Keeps what the check saw once the step had settled, under this name.
        save: Option<String> = key("save", text(Node::non_blank)),
        /// The name of an earlier `save`. Node labels must be the same, or an object's UID and all but metadata and status.
        same_as: Option<String> = key("sameAs", Format::new(text_form(), saved_name)),
        key_without_value: Option<String> =
            computed(|check, _| check.node.get("has").and_then(key_without_value)),
    }
}

#[derive(Clone, Debug)]
pub struct ObjectRef {
    /// As the user wrote it.
    pub kind: String,
    pub name: String,
    pub namespace: Option<String>,
}

impl ObjectRef {
    /// `KIND/NAME` under the subject's own key, and `namespace`.
    pub fn keys(subject: &'static str) -> Keys<Self> {
        let object = key(subject, text(kind_and_name)).required();
        let namespace = namespace_or_all();
        Keys::new(
            [object.list, namespace.list].concat(),
            move |check, context| {
                let text = (object.read)(check, context)?;
                let (kind, name) = text.split_once('/').unwrap_or_default();
                Ok(Self {
                    kind: kind.into(),
                    name: name.into(),
                    namespace: (namespace.read)(check, context)?,
                })
            },
            move |value, map| {
                (object.write)(&format!("{}/{}", value.kind, value.name), map);
                (namespace.write)(&value.namespace, map);
            },
        )
    }
}

impl ClusterCheck {
    pub fn add_to_history(&mut self, _: &Fields, context: &mut Context) -> Result<()> {
        let saved = self.save.clone().map(|name| (name, context.subject));
        context.saved.extend(saved);
        Ok(())
    }
}

impl ObjectCheck {
    fn validate(&mut self, check: &Fields, _: &mut Context) -> Result<()> {
        if self.absent {
            let why = "needs the object, so it cannot go with `absent: true`";
            check.refuse_all(&ObjectMatchers::KEYS, why)?;
            check.refuse_all(&["save", "sameAs"], why)?;
        }
        Ok(())
    }
}

impl ObjectsCheck {
    fn validate(&mut self, check: &Fields, _: &mut Context) -> Result<()> {
        if let Some(Count::Exactly(0) | Count::AtMost(0) | Count::FewerThan(1)) = self.count {
            let why = "fails over no objects, so it cannot go with a `count` of 0";
            check.refuse_all(&ObjectMatchers::KEYS, why)?;
        }
        Ok(())
    }
}

impl CrdsCheck {
    fn validate(&mut self, check: &Fields, _: &mut Context) -> Result<()> {
        for (key, _) in check.get("generations", Node::entries)?.unwrap_or_default() {
            let name = key.text()?;
            if !IdPattern::any_matches(&self.globs, name) {
                let message = format!("`{name}` is not among the CRDs that `crds` selects");
                return Err(key.error(message));
            }
        }
        Ok(())
    }
}

fn saved_name(node: &Node, context: &mut Context) -> Result<String> {
    let (name, subject, saved) = (node.text()?, context.subject, &context.saved);
    Err(node.error(match saved.get(name) {
        Some(&other) if other == subject => return node.string(),
        Some(other) => format!(
            "`{name}` was saved by a check on `{other}`, so `{subject}` cannot be compared with it"
        ),
        None if saved.is_empty() => format!("no earlier check has `save: {name}`"),
        None => unknown("earlier `save`", name, saved.keys()),
    }))
}

fn namespace_or_all() -> Keys<Option<String>> {
    let format = text(|node| match node.text()? {
        "*" => node.string(),
        _ => namespace(node),
    });
    key("namespace", format).describe("The namespace; \"*\" for all.")
}

pub fn kind_and_name(node: &Node) -> Result<String> {
    match node.text()?.split('/').collect::<Vec<_>>()[..] {
        [_, name] if name.contains('*') => Err(node.expected("one name, with no `*`")),
        [kind, name] if is_kind(kind) && !name.trim().is_empty() => node.string(),
        [_, _, _] => Err(node.expected("`KIND/NAME`, with the namespace under `namespace`")),
        _ => Err(node.expected("`KIND/NAME`")),
    }
}

fn kind(node: &Node) -> Result<String> {
    let expected = "a kind such as `pods` (for one object, use `object`)";
    valid(node, expected, is_kind)
}

/// A glob that no name could match would make `count: 0` always pass.
fn crd_glob(node: &Node) -> Result<IdPattern> {
    let is_allowed = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || "-.*".contains(c);
    let is_valid = |glob: &str| glob.chars().all(is_allowed) && glob.contains(['.', '*']);
    let expected = "a CRD's whole name, `plural.group`, with `*` for any part";
    Ok(valid(node, expected, is_valid)?.as_str().into())
}

fn generations() -> Format<BTreeMap<String, i64>> {
    let entry = |(key, n): &(Node, Node)| Ok((key.string()?, n.number(1, u32::MAX.into())?));
    Format::new(map_form(&[number_form()]), move |node, _| {
        non_empty_map(node)?.iter().map(entry).collect()
    })
}

fn label_prefix(node: &Node) -> Result<String> {
    let is_allowed = |c: char| c.is_ascii_alphanumeric() || "-_./".contains(c);
    let expected = "the start of a label's key, with no `*`";
    valid(node, expected, |prefix| prefix.chars().all(is_allowed))
}

fn labels(node: &Node) -> Result<BTreeMap<String, Option<String>>> {
    let label = |(key, value): &(Node, Node)| {
        let value = (!value.is_null()).then(|| label_value(value)).transpose()?;
        Ok((label_key(key)?, value))
    };
    non_empty_map(node)?.iter().map(label).collect()
}
