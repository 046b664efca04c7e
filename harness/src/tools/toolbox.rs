//! Programs for the commands that run before any walk does.

use std::os::unix::fs::symlink;

use super::{Tool, ToolError, Tools};
use crate::process::Runner;

pub struct Toolbox<'a> {
    pub tools: Tools,
    pub runner: &'a Runner,
    /// For links to the programs, and for whatever they would otherwise keep in the user's home.
    pub folder: tempfile::TempDir,
}

impl Toolbox<'_> {
    /// It finds these programs by their plain names, and has no cluster to reach. They are installed if need be.
    pub async fn runner_with(&self, wanted: &[Tool]) -> Result<Runner, ToolError> {
        let (folder, mut runner) = (self.folder.path(), self.runner.clone());
        for tool in wanted.iter().filter(|it| !folder.join(it.name()).exists()) {
            let (program, link) = (
                self.tools.get(*tool, None, self.runner).await?,
                folder.join(tool.name()),
            );
            symlink(program.path, &link).map_err(ToolError::writing(&link))?;
        }
        runner.env.prepend_path(folder);
        runner.env.set("KUBECONFIG", "/dev/null");
        Ok(runner)
    }
}
