//! Small charts and manifests.

use std::process::Command;

use super::project::Project;
use super::ran::Exits;

/// No file of the tests has this digest.
pub const WRONG_SHA256: &str = "a665a45920422f9d417e4867efdc4fb8a04a1f3fff1fa07e998e86f7f7a27ae3";
pub const CHART: &str = "{apiVersion: v2, name: demo, version: 1.0.0}";

pub fn config_map(name: &str, metadata: &str) -> String {
    format!("---\napiVersion: v1\nkind: ConfigMap\nmetadata: {{name: {name}, {metadata}}}\n")
}

pub fn job(metadata: &str) -> String {
    format!(
        "---\napiVersion: batch/v1\nkind: Job\nmetadata: {{{metadata}}}\n\
         spec: {{template: {{spec: {{restartPolicy: Never, containers: [{{name: main, image: 'busybox:1.37'}}]}}}}}}\n"
    )
}

pub fn hook(phase: &str, weight: i32, policy: &str) -> String {
    format!(
        "annotations: {{helm.sh/hook: '{phase}', helm.sh/hook-weight: '{weight}', helm.sh/hook-delete-policy: '{policy}'}}"
    )
}

pub fn chart_yaml(name: &str, version: &str) -> String {
    format!("apiVersion: v2\nname: {name}\nversion: {version}\n")
}

impl Project {
    /// A chart of one ConfigMap.
    pub fn chart(&self, folder: &str, name: &str) {
        let chart = chart_yaml(name, "1.0.0");
        self.write(&format!("{folder}/Chart.yaml"), &chart);
        let settings = "{apiVersion: v1, kind: ConfigMap, metadata: {name: settings}}\n";
        self.write(&format!("{folder}/templates/settings.yaml"), settings);
    }

    pub fn library(&self, folder: &str, name: &str, helpers: &str) {
        let chart = format!("apiVersion: v2\nname: {name}\nversion: 1.0.0\ntype: library\n");
        self.write(&format!("{folder}/Chart.yaml"), &chart);
        self.write(&format!("{folder}/templates/_helpers.tpl"), helpers);
    }

    /// Makes `chart` depend on the chart in the folder `name` beside it.
    pub fn depend(&self, chart: &str, name: &str) {
        let entry = format!(
            "dependencies: [{{name: {name}, version: 1.x, repository: 'file://../{name}'}}]\n"
        );
        self.append(&format!("{chart}/Chart.yaml"), &entry);
    }

    /// A chart with these dependencies, each as a name, a range and a repository.
    pub fn chart_needing(&self, folder: &str, needs: &[(&str, &str, &str)]) {
        self.chart(folder, folder.rsplit('/').next().unwrap());
        let entry = |(name, range, url): &(&str, &str, &str)| {
            format!("- {{name: {name}, version: '{range}', repository: '{url}'}}\n")
        };
        let entries = String::from_iter(needs.iter().map(entry));
        self.append(
            &format!("{folder}/Chart.yaml"),
            &format!("dependencies:\n{entries}"),
        );
    }

    /// Packs a chart that makes a ConfigMap named after its alias and version.
    pub fn pack(&self, name: &str, version: &str, folder: &str) {
        let made = config_map("'{{ .Chart.Name }}-{{ .Chart.Version }}'", "");
        self.write(&format!("{name}/Chart.yaml"), chart_yaml(name, version));
        self.write(&format!("{name}/templates/made.yaml"), made);
        std::fs::create_dir_all(self.path(folder)).unwrap();
        let words = format!("czf {folder}/{name}-{version}.tgz {name}");
        self.inside(Command::new("tar"), &words).exits(0);
    }
}
