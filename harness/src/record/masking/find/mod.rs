//! Finds secrets by where they stand: under a telling key, after a telling flag, or in a URL.

mod assignments;
mod keys;
mod looks;
#[cfg(test)]
mod tests;
mod urls;

use std::collections::BTreeSet;
use std::ffi::OsStr;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::{Map, Value};

use crate::yaml::{self, Extent};
pub use keys::is_telling;
use keys::{Hint, Place};
pub(super) use keys::{is_in_key, regex, takes_value_after_space};
pub use urls::{UrlLogin, without_login};

/// A file may hold a file, as a value holds a ConfigMap that holds a configuration.
const MAX_NESTING: usize = 3;
/// A longer text is only searched line by line.
const MAX_PARSED_BYTES: usize = 256 << 10;

/// Only what YAML spreads over several lines needs its parser.
fn as_yaml(text: &str) -> Option<Value> {
    let is_nested = text.contains(":\n") || text.contains(":\r") || text.contains("- name:");
    let is_wanted = is_nested && text.len() <= MAX_PARSED_BYTES;
    let tree = is_wanted.then(|| yaml::parse_value(text, Extent::Whole).ok())??;
    Some(tree).filter(|tree| !tree.is_string())
}

/// What was found so far.
#[derive(Debug, Default)]
pub struct Secrets {
    pub values: BTreeSet<String>,
    /// Of images, Secrets and their entries. They stay readable, even if a password is the same word.
    pub names: BTreeSet<String>,
    nesting: usize,
}

impl Secrets {
    pub fn of_environment() -> Self {
        let mut secrets = Self::default();
        let is_folder = |name: &OsStr| name == "PWD" || name == "OLDPWD";
        for (name, value) in std::env::vars_os().filter(|(name, _)| !is_folder(name)) {
            secrets.search_entry(&name.to_string_lossy(), &value.to_string_lossy());
        }
        secrets
    }

    /// Helm values, or any other tree.
    pub fn search(&mut self, value: &Value) {
        self.visit("", Place::NONE, value);
    }

    pub fn search_fields(&mut self, fields: &Map<String, Value>) {
        self.visit_fields("", Place::NONE, fields);
    }

    /// A variable, or an entry of a Secret.
    pub fn search_entry(&mut self, key: &str, text: &str) {
        self.visit_text(key, Place::of(key), text);
    }

    /// What a Kubernetes object holds beside a Secret's data.
    pub fn search_object(&mut self, object: &Value) {
        let is_secret = object["kind"] == "Secret";
        for (key, value) in object.as_object().into_iter().flatten() {
            match key.as_str() {
                "data" | "stringData" if is_secret => {}
                "metadata" => self.search_annotations(&value["annotations"]),
                _ => self.visit(key, Place::of(key), value),
            }
        }
    }

    /// A program's arguments.
    pub fn search_arguments(&mut self, arguments: impl IntoIterator<Item = String>) {
        self.search(&Value::from_iter(arguments));
    }

    /// For text that is mostly prose, in which a key may be a word of a sentence.
    pub fn search_urls(&mut self, text: &str) {
        let words = text.split(|c: char| c.is_whitespace() || c == '"' || c == '\'');
        words
            .filter(|word| word.contains("://"))
            .for_each(|url| self.search_text(url));
    }

    /// A configuration file, a script or a message.
    pub fn search_text(&mut self, text: &str) {
        if self.nesting < MAX_NESTING {
            let json = serde_json::from_str(text).ok();
            let is_json = json.is_some();
            if let Some(tree) = json.or_else(|| as_yaml(text)) {
                self.nesting += 1;
                self.search(&tree);
                self.nesting -= 1;
            }
            if is_json {
                return;
            }
        }
        for login in UrlLogin::all_in(text) {
            self.add_login(&login);
        }
        for found in assignments::assignments(text) {
            if !looks::is_variable(found.value) {
                self.add(found.key, found.value, found.hint);
            }
        }
        for password in assignments::passwords_by_position(text) {
            self.add("", password, Hint::Strong);
        }
    }

    fn search_annotations(&mut self, annotations: &Value) {
        for (key, value) in annotations.as_object().into_iter().flatten() {
            // A checksum is no secret, and kubectl's copy of the object holds nothing new.
            if !key.contains("checksum") && !key.ends_with("/last-applied-configuration") {
                self.visit(key, Place::of(key), value);
            }
        }
    }

    fn visit(&mut self, key: &str, place: Place, value: &Value) {
        match value {
            Value::String(text) => self.visit_text(key, place, text),
            Value::Number(number) => self.add(key, &number.to_string(), place.own),
            Value::Array(items) => self.visit_items(key, place, items),
            Value::Object(fields) => self.visit_fields(key, place, fields),
            Value::Null | Value::Bool(_) => {}
        }
    }

    fn visit_text(&mut self, key: &str, place: Place, text: &str) {
        if matches!(key, "image" | "secretName") {
            self.names.insert(text.to_owned());
        }
        self.add(key, text, place.own);
        if text.starts_with("http") && keys::is_webhook(key) {
            let last = text.trim_end_matches('/').splitn(4, '/').nth(3);
            let last = last.and_then(|path| path.rsplit('/').next());
            self.add(key, last.unwrap_or_default(), Hint::Weak);
        }
        if text.contains([':', '=', ' ', '\t', '>']) {
            self.search_text(text);
        }
    }

    /// Items may be a program's arguments, or `NAME=value`. Either value can hold any character.
    fn visit_items(&mut self, key: &str, place: Place, items: &[Value]) {
        let is_key = |text: &&str| text.chars().all(is_in_key);
        let mut flag: Option<&str> = None;
        for item in items {
            let text = item.as_str().unwrap_or_default();
            match flag.filter(|_| !text.starts_with('-')) {
                Some(flag) => self.visit(flag, Place::of(flag), item),
                None => self.visit(key, place, item),
            }
            if let Some((name, value)) = text.split_once('=').filter(|(name, _)| is_key(name)) {
                self.add(name, value, Place::of(name).own);
            }
            flag = Some(text).filter(|text| text.starts_with("--") && is_key(text));
        }
    }

    fn visit_fields(&mut self, parent: &str, place: Place, fields: &Map<String, Value>) {
        let text = |key: &str| fields.get(key)?.as_str();
        let name = text("name").or_else(|| text("key"));
        let is_about_a_secret = || parent.to_ascii_lowercase().contains("secret");
        for (key, value) in fields {
            match (key.as_str(), name) {
                ("value", Some(name)) => self.visit(name, place.field(name), value),
                ("name", Some(name)) if is_about_a_secret() => drop(self.names.insert(name.into())),
                ("key", _) if parent.ends_with("Ref") => {
                    self.names.extend(value.as_str().map(Into::into))
                }
                // `api: {key: …}` is `apiKey`, but `secret: {key: …}` names an entry.
                ("key", _) if !is_about_a_secret() && is_telling(&format!("{parent} key")) => {
                    self.visit(key, Place::of("password"), value)
                }
                ("annotations" | "podAnnotations", _) => self.search_annotations(value),
                _ => self.visit(key, place.field(key), value),
            }
        }
    }

    fn add_login(&mut self, login: &UrlLogin) {
        if login.password.is_some_and(looks::is_variable) {
            return;
        }
        let password = login.password();
        self.add("", login.password.unwrap_or_default(), Hint::Strong);
        self.add("", password.as_deref().unwrap_or_default(), Hint::Strong);
        // A token may stand in the user's place.
        if password.is_none_or(|it| it == "x-oauth-basic") {
            self.add("", &login.user(), Hint::Weak);
        }
    }

    fn add(&mut self, key: &str, value: &str, hint: Hint) {
        if hint == Hint::None {
            return;
        }
        let schemes = ["Bearer ", "Basic ", "Token ", "token "];
        let token = schemes.iter().find_map(|it| value.strip_prefix(it));
        let value = token.unwrap_or(value).trim();
        if !looks::is_secret(value, hint)
            || looks::names_an_entry(key, value)
            || !self.values.insert(value.into())
        {
            return;
        }
        // Charts take passwords in base64, and a registry's `auth` is `user:password` in it.
        if let Some(decoded) = decoded_text(value) {
            self.add("", &decoded, Hint::Strong);
            if decoded.starts_with('{') || decoded.trim_end().contains('\n') {
                self.search_text(&decoded);
            } else if let Some((_, password)) = decoded.split_once(':') {
                self.add("", password, Hint::Strong);
            }
        }
    }
}

fn decoded_text(base64: &str) -> Option<String> {
    let text = String::from_utf8(STANDARD.decode(base64).ok()?).ok()?;
    let is_printable = text.chars().all(|c| matches!(c, ' '..='~' | '\n'));
    (is_printable && text.len() >= 4).then_some(text)
}
