//! A chart's templates, parsed.

use std::borrow::Cow;
use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

use gotmpl::parse::{DefineNode, ListNode, Parser};
use regex::{Captures, Match, regex};

use super::reading::File;
use crate::explore::chart::{Charts, without_crd_schemas};

pub struct Program {
    pub body: ListNode,
    pub definitions: Vec<DefineNode>,
}

impl Program {
    pub fn parse(text: &str) -> Result<Self, String> {
        // The parser would trim after such a comment too, which Go does not.
        let text = regex!(r"\{\{-\s+/\*").replace_all(text, r#"{{- ""}}{{/*"#);
        let parsed = Parser::new(&text, "{{", "}}").and_then(Parser::parse);
        let (body, definitions) = parsed.map_err(|error| error.to_string())?;
        Ok(Self { body, definitions })
    }
}

pub struct Programs {
    /// One for each of the chart's templates.
    pub files: Vec<Result<Program, String>>,
    /// A file, and one of its definitions or else its body.
    names: HashMap<Arc<str>, (File, Option<usize>)>,
    digests: Vec<u64>,
}

impl Programs {
    pub fn parse(charts: &Charts) -> Self {
        let (mut files, mut names, mut digests) = (Vec::new(), HashMap::new(), Vec::new());
        for (file, template) in charts.templates.iter().enumerate() {
            let (text, mut hasher) = (charts.text(&template.path), DefaultHasher::new());
            // Helm drops a byte order mark.
            let text = text.trim_start_matches('\u{feff}');
            let program =
                Program::parse(&without_checksums(&without_crd_schemas(text, true), charts));
            text.hash(&mut hasher);
            digests.push(hasher.finish());
            names.insert(template.name.clone(), (file, None));
            // The last definition counts, unless it is empty.
            for (index, it) in program.iter().flat_map(|it| &it.definitions).enumerate() {
                if !it.body.is_empty_tree() || !names.contains_key(&*it.name) {
                    names.insert(it.name.as_str().into(), (file, Some(index)));
                }
            }
            files.push(program);
        }
        Self {
            files,
            names,
            digests,
        }
    }

    pub fn named(&self, name: &str) -> Option<(File, &ListNode)> {
        let (file, definition) = *self.names.get(name)?;
        let program = self.files[file].as_ref().ok()?;
        Some((
            file,
            definition.map_or(&program.body, |it| &program.definitions[it].body),
        ))
    }

    pub fn digest(&self, file: File) -> u64 {
        self.digests[file]
    }
}

/// A checksum would have its template run once more for each pod, and shows nothing. One of a template
/// that is not there stays, since it fails.
fn without_checksums<'t>(text: &'t str, charts: &Charts) -> Cow<'t, str> {
    let checksum = regex!(
        r#"include +(?:\( *print +[$.\w]+ +"(/[^"]+)" *\)|("[^"]+")) +[.$]\w* *\| *sha256sum"#
    );
    checksum.replace_all(text, |it: &Captures| {
        let is_file = |name: Match| {
            charts
                .templates
                .iter()
                .any(|it| it.name.ends_with(name.as_str()))
        };
        let is_defined = |name: Match| charts.mentions(&format!("define {}", name.as_str()));
        match it.get(1).is_some_and(is_file) || it.get(2).is_some_and(is_defined) {
            true => r#""checksum""#.to_owned(),
            false => it[0].to_owned(),
        }
    })
}
