//! One check: its subject, and which keys go with that subject.

use super::fields::{Fields, namespace, not_empty, patterns};
use super::history::History;
use super::matchers;
use crate::model::{IdPattern, Section};
use crate::scenario::error::{Result, either, quoted};
use crate::scenario::keys::{self, SubjectKeys};
use crate::scenario::names::is_kind;
use crate::scenario::node::Node;
use crate::scenario::{
    Check, ClusterCheck, ClusterSubject, CrdsCheck, FindingCheck, HttpCheck, LogsCheck,
    NodeLabelsCheck, ObjectCheck, ObjectRef, ObjectsCheck, Span, Subject,
};

pub fn read(node: &Node, after_action: bool, history: &mut History) -> Result<Check> {
    let fields = Fields::new(node, "a check", keys::CHECK)?;
    let names: Vec<&str> = keys::SUBJECTS.iter().map(|subject| subject.name).collect();
    let name = fields.exactly_one("subject", &names)?;
    for subject in keys::SUBJECTS.iter().filter(|subject| subject.name == name) {
        check_keys(&fields, subject)?;
    }
    if !after_action {
        fields.refuse("output", "needs a step with an action")?;
    }
    if history.section == Section::Setup {
        fields.refuse(
            "leftovers",
            "cannot be checked in `setup`: the baseline is taken after it",
        )?;
    }
    let subject = match name {
        "logs" => Subject::Logs(LogsCheck {
            object: object(&fields, name)?,
            container: fields.read("container", Node::filled)?,
            text: matchers::text(&fields)?,
        }),
        "http" => Subject::Http(http(&fields)?),
        "output" => Subject::Output(fields.require(name, matchers::output)?),
        "changes" => Subject::Changes(fields.require(name, matchers::changes)?),
        "leftovers" => Subject::Leftovers(fields.require(name, matchers::leftovers)?),
        "finding" => Subject::Finding(FindingCheck {
            rule: fields.require(name, |node| {
                let ids: Vec<_> = crate::finding::rule_ids().map(|id| (id, id)).collect();
                node.choice("rule", &ids).map(Into::into)
            })?,
            subjects: fields.or_default("subjects", |node| not_empty(node, patterns(node)?))?,
            absent: fields.flag("absent", false)?,
        }),
        _ => Subject::Cluster(on_cluster(&fields, name, history)?),
    };
    Ok(Check {
        subject,
        within: fields.read("within", Node::duration)?,
        span: span(&fields, after_action)?,
        line: node.line,
    })
}

fn check_keys(fields: &Fields, subject: &SubjectKeys) -> Result<()> {
    let name = subject.name;
    let allowed = [subject.matchers, subject.options].concat();
    for (key, _) in fields.node.entries()? {
        let given = key.text()?;
        if given == name || allowed.contains(&given) {
            continue;
        }
        return Err(key.error(match name {
            "output" if keys::OUTPUT.iter().any(|key| key.name == given) => {
                format!("`{given}` goes inside `output`: `output: {{{given}: …}}`")
            }
            _ if allowed.is_empty() => format!("`{given}` does not go with `{name}`"),
            _ => format!(
                "`{given}` does not go with `{name}`, which takes {}",
                quoted(&allowed)
            ),
        }));
    }
    // By itself, `object` asks that the object exists.
    let needs_matcher = name != "object" && !subject.matchers.is_empty();
    if needs_matcher && !subject.matchers.iter().any(|matcher| fields.has(matcher)) {
        let message = format!("`{name}` needs a matcher: {}", either(subject.matchers));
        return Err(fields.error_at(name, message));
    }
    Ok(())
}

fn span(fields: &Fields, after_action: bool) -> Result<Option<Span>> {
    if !fields.flag("throughout", false)? {
        return Ok(fields
            .read("holds", Node::positive_duration)?
            .map(Span::Holds));
    }
    fields.refuse("holds", "does not go with `throughout`; write two checks")?;
    if !after_action {
        fields.refuse("throughout", "needs a step with an action; use `holds`")?;
    }
    Ok(Some(Span::Throughout))
}

fn on_cluster(fields: &Fields, name: &str, history: &mut History) -> Result<ClusterCheck> {
    let count = fields.read("count", matchers::count)?;
    let selector = fields.read("selector", matchers::selector)?;
    let on = match name {
        "object" => ClusterSubject::Object(one_object(fields)?),
        "objects" => {
            if count.is_some_and(matchers::is_only_zero) {
                for key in ["has", "ready", "condition", "cel"] {
                    fields.refuse(
                        key,
                        "fails over no objects, so it cannot go with a `count` of 0",
                    )?;
                }
            }
            ClusterSubject::Objects(ObjectsCheck {
                kind: fields.require(name, kind)?,
                namespace: fields.read("namespace", namespace_or_all)?,
                selector,
                count,
                matchers: matchers::object(fields)?,
            })
        }
        "crds" => {
            let globs = fields.require(name, globs)?;
            ClusterSubject::Crds(CrdsCheck {
                count,
                generations: fields
                    .or_default("generations", |node| matchers::generations(node, &globs))?,
                matches: fields.read("match", |node| history.package(node))?,
                globs,
            })
        }
        _ => ClusterSubject::NodeLabels(NodeLabelsCheck {
            prefix: fields.require(name, label_prefix)?,
            selector,
            count,
            has: fields.or_default("has", matchers::labels)?,
        }),
    };
    let same_as = fields.read("sameAs", |node| history.saved(node, name))?;
    let save = fields.read("save", Node::filled)?;
    if let Some(save) = &save {
        history.save(save, name);
    }
    Ok(ClusterCheck {
        on,
        save,
        same_as,
        key_without_value: fields.node.get("has").and_then(matchers::key_without_value),
    })
}

fn one_object(fields: &Fields) -> Result<ObjectCheck> {
    let absent = fields.read("absent", Node::boolean)?;
    if absent == Some(true) {
        for key in ["has", "ready", "condition", "cel", "save", "sameAs"] {
            fields.refuse(key, "needs the object, so it cannot go with `absent: true`")?;
        }
    }
    let alone = !["has", "ready", "condition", "cel"]
        .iter()
        .any(|key| fields.has(key));
    Ok(ObjectCheck {
        object: object(fields, "object")?,
        absent: absent.or(alone.then_some(false)),
        matchers: matchers::object(fields)?,
    })
}

fn http(fields: &Fields) -> Result<HttpCheck> {
    Ok(HttpCheck {
        object: object(fields, "http")?,
        port: fields.read("port", matchers::port)?,
        path: fields
            .read("path", matchers::request_path)?
            .unwrap_or_else(|| "/".into()),
        method: fields.or_default("method", matchers::method)?,
        body: fields.read("body", Node::string)?,
        status: fields.read("status", |node| node.number(100, 599))?,
        text: matchers::text(fields)?,
    })
}

fn object(fields: &Fields, key: &str) -> Result<ObjectRef> {
    let namespace = fields.read("namespace", namespace_or_all)?;
    fields.require(key, |node| {
        match node.text()?.split('/').collect::<Vec<_>>()[..] {
            [_, name] if name.contains('*') => Err(node.expected("one name, with no `*`")),
            [kind, name] if is_kind(kind) && !name.trim().is_empty() => Ok(ObjectRef {
                kind: kind.into(),
                name: name.into(),
                namespace,
            }),
            [_, _, _] => Err(node.expected("`KIND/NAME`, with the namespace under `namespace`")),
            _ => Err(node.expected("`KIND/NAME`")),
        }
    })
}

fn kind(node: &Node) -> Result<String> {
    match node.text()? {
        kind if is_kind(kind) => Ok(kind.into()),
        _ => Err(node.expected("a kind such as `pods` (for one object, use `object`)")),
    }
}

fn namespace_or_all(node: &Node) -> Result<String> {
    match node.text()? {
        "*" => Ok("*".into()),
        _ => namespace(node),
    }
}

/// A glob that no name could match would make `count: 0` pass for ever.
fn globs(node: &Node) -> Result<Vec<IdPattern>> {
    let possible = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || "-.*".contains(c);
    let globs = node.each(|item| match item.text()? {
        glob if glob.chars().all(possible) && glob.contains(['.', '*']) => Ok(glob.into()),
        _ => Err(item.expected("a CRD's whole name, `plural.group`, with `*` for any part")),
    })?;
    not_empty(node, globs)
}

fn label_prefix(node: &Node) -> Result<String> {
    let possible = |c: char| c.is_ascii_alphanumeric() || "-_./".contains(c);
    match node.text()? {
        prefix if prefix.chars().all(possible) => Ok(prefix.into()),
        _ => Err(node.expected("the start of a label's key, with no `*`")),
    }
}
