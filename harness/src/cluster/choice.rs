//! Which provider a run uses.

use std::fmt;
use std::str::FromStr;

use super::{ClusterError, Engine};
use crate::model::Provider;
use crate::process::Runner;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ProviderChoice {
    /// `kind` where a container engine answers, else `local`.
    #[default]
    Auto,
    Kind,
    Local,
}

#[derive(Clone, Debug)]
pub struct Choice {
    pub provider: Provider,
    /// Why `auto` chose it.
    pub reason: Option<String>,
    /// There is one exactly when the provider is `kind`.
    pub engine: Option<Engine>,
}

pub async fn choose(choice: ProviderChoice, runner: &Runner) -> Result<Choice, ClusterError> {
    let engine = match choice {
        ProviderChoice::Local => None,
        ProviderChoice::Auto => Engine::detect(runner).await.ok(),
        ProviderChoice::Kind => {
            let found = Engine::detect(runner).await;
            Some(found.map_err(|why| ClusterError::NoEngine { why })?)
        }
    };
    let (provider, reason) = match &engine {
        Some(engine) => (Provider::Kind, format!("{} answers", engine.name)),
        None => (Provider::Local, "no container engine answers".to_owned()),
    };
    Ok(Choice {
        provider,
        reason: (choice == ProviderChoice::Auto).then_some(reason),
        engine,
    })
}

impl FromStr for ProviderChoice {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        [Self::Auto, Self::Kind, Self::Local]
            .into_iter()
            .find(|choice| choice.to_string() == text)
            .ok_or_else(|| format!("`{text}` is not a provider; use auto, kind or local"))
    }
}

impl fmt::Display for ProviderChoice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Auto => "auto",
            Self::Kind => "kind",
            Self::Local => "local",
        })
    }
}
