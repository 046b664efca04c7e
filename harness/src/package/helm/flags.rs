//! Gives each of Helm's commands those of a package's `helmArgs` that it knows.

use std::collections::BTreeMap;

use crate::package::{PackageError, Result};
use crate::process::{Cmd, Runner};
use crate::scenario::HelmFlag;

const COMMANDS: [&str; 6] = [
    "pull",
    "install",
    "upgrade",
    "rollback",
    "test",
    "uninstall",
];

/// Those that change the render are not among them, since they go wherever the chart does.
#[derive(Clone, Debug, Default)]
pub struct HelmFlags(BTreeMap<&'static str, Vec<String>>);

impl HelmFlags {
    /// Helm is asked, since the flags differ between its versions.
    pub async fn sort(key: &str, flags: &[HelmFlag], runner: &Runner) -> Result<Self> {
        let mut sorted = Self::default();
        for flag in flags.iter().filter(|it| !it.changes_render()) {
            let ask = |command| async move {
                let help = Cmd::new("helm").args([command, "--help"]).args(&flag.words);
                runner.query(&help).await
            };
            let answers = futures::future::try_join_all(COMMANDS.map(ask)).await?;
            if !answers.iter().any(|it| it.exit.is_success()) {
                let said = answers.get(1).map_or("", |install| install.output.trim());
                return Err(PackageError::Failed(format!(
                    "None of Helm's commands takes `{}`, from the `helmArgs` of the package {key}.\n{said}",
                    flag.words.join(" ")
                )));
            }
            for (command, answer) in COMMANDS.into_iter().zip(answers) {
                if answer.exit.is_success() {
                    let known = sorted.0.entry(command).or_default();
                    known.extend_from_slice(&flag.words);
                }
            }
        }
        Ok(sorted)
    }

    pub fn of(&self, command: &str) -> &[String] {
        self.0.get(command).map_or(&[], Vec::as_slice)
    }
}
