//! One line of `kindwalk doctor`.

use crate::process::Runner;
use crate::tools::{self, Tool, Tools};

#[derive(Clone, Debug)]
pub struct Diagnosis {
    pub topic: &'static str,
    pub state: Health,
    pub detail: String,
    pub remedy: Option<String>,
    pub(super) section: Section,
    /// Its provider cannot run. That is a problem only if no other can.
    pub(super) is_blocking: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Health {
    Good,
    /// Worth knowing, but walks run.
    Info,
    Problem,
}

/// The lines are shown in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Section {
    Engine,
    Programs,
    System,
}

impl Section {
    pub fn line(self, topic: &'static str, state: Health, detail: impl ToString) -> Diagnosis {
        Diagnosis {
            topic,
            state,
            detail: detail.to_string(),
            remedy: None,
            section: self,
            is_blocking: false,
        }
    }

    /// Says why a provider cannot run.
    pub fn blocker(self, topic: &'static str, detail: String, remedy: &str) -> Diagnosis {
        Diagnosis {
            is_blocking: true,
            ..self.line(topic, Health::Info, detail).remedy(remedy)
        }
    }
}

impl Diagnosis {
    pub(super) fn remedy(mut self, remedy: impl Into<String>) -> Self {
        self.remedy = Some(remedy.into());
        self
    }

    /// Whether the program is here, or can be installed.
    pub(super) async fn of_tool(tool: Tool, tools: &Tools, runner: &Runner) -> Self {
        let line = |state, detail: &str| Section::Programs.line(tool.name(), state, detail);
        match (
            tools.find(tool, None, runner).await,
            tools::installable(tool),
        ) {
            (Some(program), _) => {
                let (version, path) = (program.version, program.path.display());
                line(Health::Good, &format!("{version} at {path}"))
            }
            (None, Ok(())) => line(
                Health::Info,
                "not here; the first walk that needs it installs it",
            ),
            (None, Err(why)) => line(Health::Problem, &why).remedy(format!("Put {tool} on PATH.")),
        }
    }
}
