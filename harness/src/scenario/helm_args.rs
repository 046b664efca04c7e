//! `helmArgs`: further flags for Helm's commands.

use super::define::*;

/// They change what a chart renders, so kindwalk's own render needs them too.
const RENDER_FLAGS: [&str; 11] = [
    "--set",
    "--set-string",
    "--set-json",
    "--set-file",
    "--set-literal",
    "--values",
    "-f",
    "--post-renderer",
    "--post-renderer-args",
    "--skip-schema-validation",
    "--enable-dns",
];

/// A flag, and its value if that is an argument of its own.
#[derive(Clone, Debug, PartialEq)]
pub struct HelmFlag {
    pub words: Vec<String>,
}

impl HelmFlag {
    /// Each word that starts with `-` starts a flag.
    fn group(words: &[String]) -> Vec<Self> {
        let flags = words.chunk_by(|_, next| !next.starts_with('-'));
        flags.map(|it| Self { words: it.to_vec() }).collect()
    }

    /// At white space, with no quoting, as chart-testing splits them.
    pub fn split(text: &str) -> Vec<Self> {
        Self::group(&Vec::from_iter(text.split_whitespace().map(str::to_owned)))
    }

    pub fn words<'a>(flags: impl IntoIterator<Item = &'a Self>) -> Vec<String> {
        flags.into_iter().flat_map(|it| it.words.clone()).collect()
    }

    pub fn name(&self) -> &str {
        let first = self.words.first().map_or("", String::as_str);
        first.split_once('=').map_or(first, |(name, _)| name)
    }

    pub fn value(&self) -> Option<&str> {
        let joined = self.words.first()?.split_once('=').map(|(_, value)| value);
        joined.or(self.words.get(1).map(String::as_str))
    }

    pub fn changes_render(&self) -> bool {
        RENDER_FLAGS.contains(&self.name())
    }

    /// Why a walk cannot pass it on, as the rest of a sentence.
    pub fn objection(&self) -> Option<&'static str> {
        Some(match self.name() {
            name if !name.starts_with('-') => "is no flag; start with one, such as `--force`",
            name if name.contains(' ') => "is several arguments; make each an item of the list",
            name if name.starts_with("--kube") => "could point Helm at another cluster",
            name if name == "--namespace" || name.starts_with("-n") => {
                "is kindwalk's to give; set the package's `namespace`"
            }
            "--username" | "--password" => {
                "would put a login in the log; use `usernameEnv` and `passwordEnv`"
            }
            _ => return None,
        })
    }
}

pub fn helm_args() -> Keys<Vec<HelmFlag>> {
    let words = key("helmArgs", text(Node::string).many()).or_default();
    words.convert(
        |words, fields, _| {
            let flags = HelmFlag::group(&words);
            match flags
                .iter()
                .find_map(|it| Some((it.name(), it.objection()?)))
            {
                Some((name, why)) => {
                    Err(fields.error_at("helmArgs", format!("in `helmArgs`, `{name}` {why}")))
                }
                None => Ok(flags),
            }
        },
        |flags| Some(HelmFlag::words(flags)),
    )
}
