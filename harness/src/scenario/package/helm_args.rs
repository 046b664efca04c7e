//! `helmArgs`: further flags for Helm's commands.

use crate::scenario::define::*;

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

/// Their value is free text, which may start with `-`.
const TEXT_FLAGS: [&str; 2] = ["--post-renderer-args", "--description"];

/// A flag, and its value if that is an argument of its own.
#[derive(Clone, Debug, PartialEq)]
pub struct HelmFlag {
    pub words: Vec<String>,
}

impl HelmFlag {
    /// Each word that starts with `-` starts a flag, unless it is the value of the one before.
    pub fn group(words: &[String]) -> Vec<Self> {
        let flags = words
            .chunk_by(|last, next| !next.starts_with('-') || TEXT_FLAGS.contains(&last.as_str()));
        flags.map(|it| Self { words: it.to_vec() }).collect()
    }

    /// At white space, with no quoting, as chart-testing splits them.
    pub fn split(text: &str) -> Vec<Self> {
        Self::group(&Vec::from_iter(text.split_whitespace().map(str::to_owned)))
    }

    pub fn words<'a>(flags: impl IntoIterator<Item = &'a Self>) -> Vec<String> {
        flags.into_iter().flat_map(|it| it.words.clone()).collect()
    }

    /// The first word's name and value, as Helm reads `--values=a`, `-f=a` and `-fa`.
    fn parts(&self) -> (&str, Option<&str>) {
        let first = self.words.first().map_or("", String::as_str);
        let is_short = first.starts_with('-') && !first.starts_with("--");
        match first.split_at_checked(2) {
            Some((name, rest)) if is_short && !rest.is_empty() && !rest.starts_with(' ') => {
                (name, Some(rest.strip_prefix('=').unwrap_or(rest)))
            }
            _ => match first.split_once('=') {
                Some((name, value)) => (name, Some(value)),
                None => (first, None),
            },
        }
    }

    pub fn name(&self) -> &str {
        self.parts().0
    }

    pub fn value(&self) -> Option<&str> {
        self.parts().1.or(self.words.get(1).map(String::as_str))
    }

    /// For a switch, which may be written `--name=false`.
    pub fn is_on(&self) -> bool {
        let value = self.parts().1;
        !matches!(value, Some("0" | "f" | "F" | "false" | "False" | "FALSE"))
    }

    /// Whether an upgrade with these flags keeps the old release's values. The last of a name wins.
    pub fn keep_old_values(flags: &[Self]) -> bool {
        let last = |name| flags.iter().rfind(|flag| flag.name() == name);
        let switches = ["--reuse-values", "--reset-then-reuse-values"];
        switches.into_iter().filter_map(last).any(Self::is_on)
    }

    /// A client's certificate tells a server who asks, as a password does.
    pub fn is_login(&self) -> bool {
        matches!(self.name(), "--cert-file" | "--key-file")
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
            "--namespace" | "-n" => "is kindwalk's to give; set the package's `namespace`",
            "--username" | "--password" => {
                "would put a login in the log; use `usernameEnv` and `passwordEnv`"
            }
            _ => return None,
        })
    }
}

pub fn helm_args() -> Keys<Vec<HelmFlag>> {
    let words = key("helmArgs", text(Node::string).many()).or_default();
    let flags = words.convert(
        |words, _, _| Ok(HelmFlag::group(&words)),
        |flags| Some(HelmFlag::words(flags)),
    );
    flags.then(|flags, fields, _| {
        for flag in flags {
            if let Some(why) = flag.objection() {
                let message = format!("in `helmArgs`, `{}` {why}", flag.name());
                return Err(fields.error_at("helmArgs", message));
            }
        }
        Ok(())
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_switch_is_read_as_helm_reads_it() {
        for (flags, keeps) in [
            ("--reuse-values", true),
            ("--reuse-values=true", true),
            ("--reset-then-reuse-values=1 --reuse-values=false", true),
            ("--reuse-values=false", false),
            ("--reuse-values --reuse-values=0", false),
            ("--description --reuse-values", false),
            ("--labels mode=reuse-values", false),
        ] {
            let kept = HelmFlag::keep_old_values(&HelmFlag::split(flags));
            assert_eq!(kept, keeps, "{flags}");
        }
    }

    #[test]
    fn every_spelling_of_a_flag_has_its_name_and_value() {
        for text in ["-f a=b", "-f=a=b", "-fa=b", "--values=a=b", "--values a=b"] {
            let flag = &HelmFlag::split(text)[0];
            assert!(flag.changes_render(), "{text}");
            assert_eq!(flag.value(), Some("a=b"), "{text}");
        }
        let flags = HelmFlag::split("--post-renderer-args --fast --force");
        assert_eq!(
            Vec::from_iter(flags.iter().map(HelmFlag::value)),
            [Some("--fast"), None]
        );
    }
}
