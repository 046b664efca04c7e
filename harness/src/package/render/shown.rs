//! A chart and its values as their user would give them to Helm. kindwalk's own copies are gone after the walk.

use std::path::Path;

use serde_json::Value;

use super::values::render_flags;
use crate::package::Files;
use crate::process::Cmd;
use crate::record::masking::without_login;
use crate::scenario::{Chart, Package, Source, Values};

#[derive(Clone)]
pub struct ShownChart {
    /// The arguments that name the chart.
    pub source: Vec<String>,
    /// Those that give the package's own values.
    pub values: Vec<String>,
    packing: Packing,
    /// For a chart at a Git ref: the archive that `source` names, and the command that makes it.
    export: Option<(String, Cmd)>,
}

#[derive(Clone, Copy)]
enum Packing {
    Folder,
    Archive,
    Remote,
}

impl ShownChart {
    /// Paths start at `here`. `version` is the one that was fetched.
    pub fn of(package: &Package, release: &str, version: Option<&str>, here: &Path) -> Self {
        // Nothing of the user's is in this scratch folder.
        let files = Files::new(Path::new("scratch"), here);
        let path = |path: &Path| files.argument(path).display().to_string();
        let (mut source, mut export) = (Vec::new(), None);
        match (&package.source, &package.git_ref) {
            (Source::Chart(Chart::Local(chart)), Some(git_ref)) => {
                let name = git_ref.replace(|c: char| !c.is_ascii_alphanumeric() && c != '.', "-");
                let archive = format!("./{release}-at-{name}.tgz");
                let command = Cmd::new("git")
                    .args(["archive", "--prefix=chart/", "--output", &archive])
                    .arg(format!("{git_ref}:{}", path(chart)));
                source.push(archive.clone());
                export = Some((archive, command));
            }
            (Source::Chart(Chart::Local(chart)), None) => source.push(path(chart)),
            (Source::Chart(Chart::Remote(chart)), _) => {
                source.push(without_login(&chart.reference));
                if let Some(repo) = &chart.repo {
                    source.extend(["--repo".into(), without_login(repo)]);
                }
                let is_by_name = chart.repo.is_some() || chart.is_oci();
                if let Some(version) = version.filter(|_| is_by_name) {
                    source.extend(["--version".into(), version.into()]);
                }
                source.extend(package.access.plain_http.then(|| "--plain-http".into()));
            }
            _ => {}
        }
        let packing = match &package.source {
            Source::Chart(Chart::Local(chart)) if export.is_some() || chart.is_file() => {
                Packing::Archive
            }
            Source::Chart(Chart::Remote(_)) => Packing::Remote,
            _ => Packing::Folder,
        };
        let mut values = Vec::new();
        for file in &package.values_files {
            let words = files.flag("--values", file);
            values.extend(words.map(|it| it.to_string_lossy().into_owned()));
        }
        let inline = leaves("", &package.values).into_iter();
        values.extend(inline.flat_map(|it| ["--set-json".into(), it]));
        values.extend((package.set.iter()).flat_map(|it| ["--set".into(), it.clone()]));
        values.extend(render_flags(&package.helm_args));
        Self {
            source,
            values,
            packing,
            export,
        }
    }

    /// Ends with `command`, whose last argument is then the chart as a folder.
    pub fn on_folder(&self, command: &Cmd) -> String {
        match self.packing {
            Packing::Folder => command.clone().args(&self.source).line(),
            _ => format!(
                "{} && {} unpacked/*",
                self.unpacked_in("unpacked"),
                command.line()
            ),
        }
    }

    /// The commands that make `parent`, with the chart as a folder in it.
    pub fn unpacked_in(&self, parent: &str) -> String {
        let unpack = match self.packing {
            Packing::Folder => Cmd::new("cp").arg("-r").args(&self.source),
            Packing::Archive => Cmd::new("tar").arg("xzf").args(&self.source).arg("-C"),
            Packing::Remote => Cmd::new("helm")
                .arg("pull")
                .args(&self.source)
                .args(["--untar", "--untardir"]),
        };
        format!("mkdir -p {parent} && {}", unpack.arg(parent).line())
    }

    /// The command, after the one that makes the archive which it reads.
    pub fn with_export(&self, command: String) -> String {
        match &self.export {
            Some((archive, export)) if command.contains(archive) => {
                format!("{} && {command}", export.line())
            }
            _ => command,
        }
    }
}

/// `a.b=[1]` for each. A whole map would replace what the values files have under its key.
fn leaves(prefix: &str, values: &Values) -> Vec<String> {
    let of_entry = |(key, value): (&String, &Value)| {
        let mut path = prefix.to_owned();
        for character in key.chars() {
            path.extend(r".,=[\".contains(character).then_some('\\'));
            path.push(character);
        }
        match value {
            Value::Object(inner) if !inner.is_empty() => leaves(&format!("{path}."), inner),
            value => vec![format!("{path}={value}")],
        }
    };
    values.iter().flat_map(of_entry).collect()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::scenario::{ChartRef, HelmFlag};

    fn shown(package: &Package) -> ShownChart {
        ShownChart::of(package, "shop", Some("1.2.3"), Path::new("/repo"))
    }

    fn arguments(package: &Package) -> String {
        let ShownChart { source, values, .. } = shown(package);
        [source, values].concat().join(" ")
    }

    fn local(path: &str) -> Package {
        Package::new(Source::Chart(Chart::Local(path.into())))
    }

    #[test]
    fn a_local_chart_is_given_with_all_of_its_own_values() {
        let mut package = local("/repo/charts/shop");
        package.values_files = vec!["/repo/ci/a.yaml".into(), "/elsewhere/b.yaml".into()];
        let values = json!({"labels": {"example.org/team": "web"}, "resources": {}});
        package.values = values.as_object().unwrap().clone();
        package.set = vec!["replicas=2".into()];
        package.helm_args = HelmFlag::split("--atomic --set-string tag=1");
        assert_eq!(
            arguments(&package),
            "./charts/shop --values ./ci/a.yaml --values /elsewhere/b.yaml \
             --set-json labels.example\\.org/team=\"web\" --set-json resources={} \
             --set replicas=2 --set-string tag=1"
        );
    }

    #[test]
    fn a_remote_chart_has_the_version_that_was_fetched_and_no_login() {
        let package = Package::new(Source::Chart(Chart::Remote(ChartRef {
            reference: "shop".into(),
            repo: Some("https://me:secret@charts.example.org".into()),
            version: Some("^1".into()),
        })));
        assert_eq!(
            arguments(&package),
            "shop --repo https://charts.example.org --version 1.2.3"
        );
        assert_eq!(
            shown(&package).unpacked_in("charts"),
            "mkdir -p charts && helm pull shop --repo https://charts.example.org --version 1.2.3 --untar --untardir charts"
        );
    }

    #[test]
    fn a_chart_at_a_ref_is_exported_by_the_commands_that_read_it() {
        let mut package = local("/repo/charts/shop");
        package.git_ref = Some("origin/main".into());
        let shown = shown(&package);
        assert_eq!(
            shown.with_export(format!("helm template shop {}", shown.source[0])),
            "git archive --prefix=chart/ --output ./shop-at-origin-main.tgz origin/main:./charts/shop \
             && helm template shop ./shop-at-origin-main.tgz"
        );
        assert_eq!(shown.with_export("helm lint".into()), "helm lint");
        assert_eq!(
            shown.unpacked_in("charts"),
            "mkdir -p charts && tar xzf ./shop-at-origin-main.tgz -C charts"
        );
    }
}
