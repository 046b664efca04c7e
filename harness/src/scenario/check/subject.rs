//! All subjects, and the keys of those that are not on the cluster's objects.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::json;

use super::cluster_subject::{ClusterCheck, ObjectRef, kind_and_name};
use super::id_pattern::sought_id_pattern;
use super::matchers::{TextMatchers, matcher, non_empty_map};
use crate::kube::IdPattern;
use crate::record::RuleId;
use crate::scenario::define::*;
use crate::scenario::paths::folder;
use crate::scenario::values::{argument, id_pattern, namespace, rule_id, shell, valid};

define! {
    pub enum Subject {
        Cluster(ClusterCheck) = ClusterCheck::keys().then(ClusterCheck::add_to_history),
        Logs(LogsCheck) = LogsCheck::keys(),
        Http(HttpCheck) = HttpCheck::keys(),
        Command(CommandCheck) = CommandCheck::keys().then(CommandCheck::validate),
        /// What the step's commands and hooks printed, and kindwalk's own refusals. With `retry`, of the last try.
        Output(TextMatchers) = key("output", output()).required(),
        /// What the step did to the cluster.
        Changes(ChangesCheck) = key("changes", changes()).required(),
        /// What is in the cluster now, and was not there after `setup`.
        Leftovers(Vec<IdPattern>) = key("leftovers", allowed_leftovers()).required(),
        Finding(FindingCheck) = FindingCheck::keys(),
    }

    pub struct LogsCheck {
        /// The logs of every pod of `KIND/NAME`, and of the run before a restart, up to 8 MiB each.
        object: ObjectRef = ObjectRef::keys("logs"),
        /// Only this container's logs.
        container: Option<String> = key("container", text(Node::non_blank)),
        text: TextMatchers = TextMatchers::keys(),
    }

    pub struct HttpCheck {
        /// An HTTP request to a running pod of `KIND/NAME`, by port-forward.
        object: ObjectRef = ObjectRef::keys("http"),
        /// A port of the Service or the container, by number or name. Default: the first.
        port: Option<Port> = key("port", Format::new(text_form(), port)),
        /// The request's path. Default: /.
        path: String = key("path", text(request_path)).or("/".into()),
        /// The request's method. Default: GET.
        method: http::Method = key("method", text(method)).or_default(),
        /// The request's body.
        body: Option<String> = key("body", text(Node::string)),
        /// The HTTP status. Default: any from 200 to 399.
        status: Option<u16> = matcher("status", number(100, 599)),
        text: TextMatchers = TextMatchers::keys(),
    }

    pub struct CommandCheck {
        /// A bash script that must exit with 0. It is run many times, so it should change nothing.
        script: String = key("command", text(shell)).required(),
        /// Run `command` with `sh` in a pod of `KIND/NAME`, as `kubectl exec` does.
        exec: Option<String> = key("exec", text(kind_and_name)),
        /// The namespace; "*" for all, but not with `exec`.
        namespace: Option<String> = key("namespace", text(namespace)),
        /// Only this container's logs, or the container for `exec`.
        container: Option<String> = key("container", text(argument)),
        text: TextMatchers = TextMatchers::keys(),
        folder: PathBuf = folder(),
    }

    pub struct ChangesCheck {
        /// ID patterns that must each match something that the step created. `[]` means nothing.
        created: Option<Vec<IdPattern>> = key("created", sought_id_pattern().many()),
        /// ID patterns that must each match something that the step changed. `[]` means nothing.
        changed: Option<Vec<IdPattern>> = key("changed", sought_id_pattern().many()),
        /// ID patterns that must each match something that the step removed. `[]` means nothing.
        removed: Option<Vec<IdPattern>> = key("removed", sought_id_pattern().many()),
        /// ID patterns that must each match something that exists, and nothing that the step touched.
        unchanged: Option<Vec<IdPattern>> = key("unchanged", sought_id_pattern().one_or_more()),
    }

    pub struct FindingCheck {
        /// A rule that must have an open finding. That finding then does not fail the walk.
        rule: RuleId = key("finding", rule_id()).required(),
        /// ID patterns that the finding must name. Only these are then excused. Default: all that it names now.
        subjects: Vec<IdPattern> = key("subjects", sought_id_pattern().one_or_more()).or_default(),
        /// It must not be there.
        absent: bool = flag("absent", false),
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Port {
    Number(u16),
    Name(String),
}

impl CommandCheck {
    pub fn new(script: &str, folder: &Path) -> Self {
        Self {
            script: script.into(),
            exec: None,
            namespace: None,
            container: None,
            text: TextMatchers::default(),
            folder: folder.into(),
        }
    }

    fn validate(&mut self, check: &Fields, _: &mut Context) -> Result<()> {
        match (&self.exec, &self.namespace) {
            (None, _) => check.refuse_all(&["namespace", "container"], "needs `exec`"),
            (Some(_), None) => Err(check.error_at("exec", "`exec` needs `namespace: NAME`")),
            (Some(_), Some(_)) => Ok(()),
        }
    }
}

fn output() -> Format<TextMatchers> {
    let format = TextMatchers::keys().in_map("`output`");
    format.wrap(|node, context, read| match node.is_map() {
        true => non_empty_map(node).and_then(|_| read(node, context)),
        false => Err(node.expected("`{contains: …}`, `{lacks: …}` or `{matches: …}`")),
    })
}

fn changes() -> Format<ChangesCheck> {
    let map = ChangesCheck::keys().in_map("`changes`");
    let map = map.wrap(|node, context, read| non_empty_map(node).and_then(|_| read(node, context)));
    map.or_scalar(json!({"enum": ["none"]}), |node| match node.written() {
        Some("none") => Ok(ChangesCheck {
            created: Some(Vec::new()),
            changed: Some(Vec::new()),
            removed: Some(Vec::new()),
            unchanged: None,
        }),
        _ => Err(node.expected("`none` or `{created, changed, removed, unchanged}`")),
    })
}

fn allowed_leftovers() -> Format<Vec<IdPattern>> {
    let allow = key("allow", id_pattern().many()).describe("ID patterns that may remain.");
    let is_everything = |pattern: &IdPattern| matches!(pattern.as_str(), "*" | "**" | "*/*");
    let map = allow.required().in_map("`leftovers`");
    let map = map.wrap(move |node, context, read| match read(node, context)? {
        allowed if !allowed.iter().any(is_everything) => Ok(allowed),
        _ => Err(node.unusable("allows everything, so it could never fail")),
    });
    map.or_scalar(json!({"enum": ["none"]}), |node| match node.written() {
        Some("none") => Ok(Vec::new()),
        _ => Err(node.expected("`none` or `{allow: […]}`")),
    })
}

fn port(node: &Node, _: &mut Context) -> Result<Port> {
    let text = node.text()?;
    if is_dns_label(text) && text.contains(char::is_alphabetic) {
        return Ok(Port::Name(text.into()));
    }
    let number = node.number(1, 65535).map(Port::Number);
    number.map_err(|_| node.expected("a port's number or name"))
}

fn request_path(node: &Node) -> Result<String> {
    valid(node, "a URL's path such as `/healthz`", |path| {
        path.starts_with('/') && path.parse::<http::uri::PathAndQuery>().is_ok()
    })
}

fn method(node: &Node) -> Result<http::Method> {
    let method = node.text()?.to_ascii_uppercase().parse();
    method.map_err(|_| node.expected("an HTTP method such as `GET`"))
}
