//! Reads chart-testing's `ct.yaml`.

use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::audit::source::real_path;
use crate::scenario::{Access, HelmFlag, Repository, Values};

/// chart-testing looks in the first two folders, and many workflows name the third.
const FOLDERS: [&str; 3] = [".", ".ct", ".github"];

#[derive(Default)]
pub struct CtConfig {
    pub chart_dirs: Vec<PathBuf>,
    pub excluded_charts: Vec<String>,
    remote: Option<String>,
    target_branch: Option<String>,
    pub repositories: Vec<Repository>,
    pub helm_args: Vec<HelmFlag>,
    /// Helm's `--timeout`, which an audit gives to each step.
    pub timeout: Option<String>,
    /// Logins that the file spells out. As variables, they stay out of the scenario.
    pub variables: Vec<(String, String)>,
    /// Keys and flags that have no effect.
    pub unused: Vec<String>,
}

impl CtConfig {
    pub fn find() -> Option<PathBuf> {
        let files = |folder| ["ct.yaml", "ct.yml"].map(|file| Path::new(folder).join(file));
        FOLDERS.into_iter().flat_map(files).find(|it| it.is_file())
    }

    pub fn read(file: &Path) -> Result<Self, String> {
        let bytes = std::fs::read(file).map_err(|error| format!("cannot be read: {error}"));
        let config = bytes.and_then(|bytes| Self::parse(&bytes));
        config.map_err(|why| format!("{}: {why}", file.display()))
    }

    pub fn remote(&self) -> &str {
        self.remote.as_deref().unwrap_or("origin")
    }

    /// `origin/main`.
    pub fn target(&self) -> String {
        let branch = self.target_branch.as_deref().unwrap_or("main");
        format!("{}/{branch}", self.remote())
    }

    fn parse(bytes: &[u8]) -> Result<Self, String> {
        let mut keys = match crate::yaml::one_value(bytes)? {
            Value::Object(keys) => keys,
            Value::Null => Values::new(),
            _ => return Err("chart-testing's settings are a map, and this is none".into()),
        };
        let mut take = |key: &str| texts(key, keys.remove(key).unwrap_or_default());
        let mut config = Self {
            chart_dirs: items(take("chart-dirs")?).map(PathBuf::from).collect(),
            excluded_charts: items(take("excluded-charts")?).collect(),
            remote: take("remote")?.pop(),
            target_branch: take("target-branch")?.pop(),
            ..Self::default()
        };
        for entry in items(take("chart-repos")?) {
            let form = "an item of `chart-repos` must read NAME=URL";
            let (name, url) = entry.split_once('=').ok_or(form)?;
            config.repositories.push(Repository {
                url: url.into(),
                name: Some(name.into()),
                access: Access::default(),
            });
        }
        for entry in take("helm-repo-extra-args")? {
            let form = "an item of `helm-repo-extra-args` must read NAME=FLAGS";
            let (name, args) = entry.split_once('=').ok_or(form)?;
            config.add_repository_flags(name, args)?;
        }
        for key in ["helm-extra-args", "helm-extra-set-args"] {
            config.add_helm_flags(key, &take(key)?.join(" "));
        }
        let unused = keys.keys().map(|key| format!("`{key}`"));
        config.unused.extend(unused);
        Ok(config)
    }

    fn add_helm_flags(&mut self, key: &str, args: &str) {
        for flag in HelmFlag::split(args) {
            match (flag.name(), flag.value()) {
                // Helm 2 took a number of seconds.
                ("--timeout", Some(seconds)) if seconds.parse::<u64>().is_ok() => {
                    self.timeout = Some(format!("{seconds}s"));
                }
                ("--timeout", Some(duration)) => self.timeout = Some(duration.into()),
                (name, _) if flag.objection().is_some() => self.note_unused(name, key),
                _ => self.helm_args.push(flag),
            }
        }
    }

    fn add_repository_flags(&mut self, name: &str, args: &str) -> Result<(), String> {
        let (mut access, key) = (Access::default(), "helm-repo-extra-args");
        for flag in HelmFlag::split(args) {
            match (flag.name(), flag.value()) {
                ("--username" | "-u", Some(it)) => access.username_env = Some(self.variable(it)),
                ("--password" | "-p", Some(it)) => access.password_env = Some(self.variable(it)),
                ("--ca-file", Some(file)) => access.ca_file = Some(real_path(file.as_ref())?),
                ("--plain-http", _) => access.plain_http = flag.is_on(),
                (name, _) => self.note_unused(name, key),
            }
        }
        let mut repositories = self.repositories.iter_mut();
        match repositories.find(|it| it.name.as_deref() == Some(name)) {
            Some(repository) => repository.access = access,
            None => self.note_unused(name, key),
        }
        Ok(())
    }

    fn note_unused(&mut self, name: &str, key: &str) {
        self.unused.push(format!("`{name}` in `{key}`"));
    }

    /// The name of a variable that holds the value. `$NAME` and `${NAME}` name one themselves.
    fn variable(&mut self, value: &str) -> String {
        let named = value.strip_prefix('$');
        let named = named.map(|it| it.trim_matches(['{', '}']));
        let is_name = |name: &&str| regex::regex!("^[A-Z0-9_]*$").is_match(name);
        named.filter(is_name).map(str::to_owned).unwrap_or_else(|| {
            let name = format!("CT_LOGIN_{}", self.variables.len() + 1);
            self.variables.push((name.clone(), value.into()));
            name
        })
    }
}

fn texts(key: &str, value: Value) -> Result<Vec<String>, String> {
    match value {
        Value::Null => Ok(Vec::new()),
        Value::String(text) => Ok(Vec::from_iter(Some(text).filter(|it| !it.is_empty()))),
        Value::Array(items) => {
            let texts: Result<Vec<_>, _> = items.into_iter().map(|it| texts(key, it)).collect();
            Ok(texts?.concat())
        }
        Value::Object(_) => Err(format!("`{key}` must be text or a list, not a map")),
        scalar => Ok(vec![scalar.to_string()]),
    }
}

/// chart-testing also takes a list with commas.
fn items(texts: Vec<String>) -> impl Iterator<Item = String> {
    texts
        .into_iter()
        .flat_map(|text| Vec::from_iter(text.split(',').map(|it| it.trim().to_owned())))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_gives_folders_branch_and_flags_and_names_the_rest() {
        let config = CtConfig::parse(
            b"remote: upstream\ntarget-branch: master\nchart-dirs: stable, incubator\nexcluded-charts: [common]\n\
              helm-extra-args: --timeout 600 --debug --kube-context prod\nhelm-extra-set-args: --set=a=b\nvalidate-maintainers: false\n",
        )
        .unwrap();
        assert_eq!(config.target(), "upstream/master");
        assert_eq!(
            config.chart_dirs,
            ["stable", "incubator"].map(PathBuf::from)
        );
        assert_eq!(config.excluded_charts, ["common"]);
        assert_eq!(config.timeout.unwrap(), "600s");
        assert_eq!(HelmFlag::words(&config.helm_args), ["--debug", "--set=a=b"]);
        assert_eq!(
            config.unused,
            [
                "`--kube-context` in `helm-extra-args`",
                "`validate-maintainers`"
            ]
        );
        assert_eq!(
            CtConfig::parse(b"# nothing\n").unwrap().target(),
            "origin/main"
        );
    }

    #[test]
    fn a_login_becomes_variables() {
        let config = CtConfig::parse(
            b"chart-repos: [own=https://charts.example.org]\nhelm-repo-extra-args: ['own=--username ${ROBOT} --password=open,sesame']\n",
        )
        .unwrap();
        let access = &config.repositories[0].access;
        assert_eq!(access.username_env.as_deref(), Some("ROBOT"));
        assert_eq!(
            config.variables,
            [(access.password_env.clone().unwrap(), "open,sesame".into())]
        );
    }
}
