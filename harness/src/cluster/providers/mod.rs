//! The providers, and the choice between them.

mod kind;
mod local;
mod reconcile;
mod requests;
mod volumes;

use std::str::FromStr;

use super::backend::Backend;
use super::{ClusterError, Engine};
use crate::process::Runner;
use crate::record::Provider;

pub fn backend(provider: Provider) -> Box<dyn Backend> {
    match provider {
        Provider::Kind => Box::<kind::Kind>::default(),
        Provider::Local => Box::<local::Local>::default(),
    }
}

/// The value of `--provider`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ProviderChoice {
    /// The first provider that can run here.
    #[default]
    Auto,
    /// What `auto` means for walks that need no container.
    Fastest,
    Named(Provider),
}

#[derive(Clone, Debug)]
pub struct Choice {
    pub provider: Provider,
    /// Why `auto` chose it.
    pub reason: Option<String>,
    pub engine: Option<Engine>,
}

impl Choice {
    pub fn is_automatic(&self) -> bool {
        self.reason.is_some()
    }
}

pub async fn choose(wanted: ProviderChoice, runner: &Runner) -> Result<Choice, ClusterError> {
    let [first, fallbacks @ ..] = Provider::ALL;
    let (mut provider, mut fallbacks) = match wanted {
        ProviderChoice::Auto => (first, fallbacks.iter()),
        ProviderChoice::Fastest => (Provider::Local, [].iter()),
        ProviderChoice::Named(provider) => (provider, [].iter()),
    };
    let engine = loop {
        match backend(provider).detect(runner).await {
            Ok(engine) => break engine,
            Err(error) => provider = *fallbacks.next().ok_or(error)?,
        }
    };
    let reason = match (wanted, &engine) {
        (ProviderChoice::Named(_), _) => None,
        (ProviderChoice::Fastest, _) => Some("no step needs a container".into()),
        (ProviderChoice::Auto, Some(engine)) => Some(format!("{} answers", engine.name)),
        (ProviderChoice::Auto, None) => Some("no container engine answers".into()),
    };
    Ok(Choice {
        provider,
        reason,
        engine,
    })
}

impl FromStr for ProviderChoice {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let [others @ .., last] = Provider::ALL.map(|provider| provider.to_string());
        match Provider::ALL.into_iter().find(|p| p.to_string() == text) {
            Some(provider) => Ok(Self::Named(provider)),
            None if text == "auto" => Ok(Self::Auto),
            None => Err(format!(
                "`{text}` is not a provider; use auto, {} or {last}",
                others.join(", ")
            )),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_provider_can_be_named() {
        assert_eq!("auto".parse(), Ok(ProviderChoice::Auto));
        let error = "other".parse::<ProviderChoice>().unwrap_err();
        for provider in Provider::ALL {
            let name = provider.to_string();
            assert_eq!(name.parse(), Ok(ProviderChoice::Named(provider)));
            assert!(error.contains(&name), "{error}");
        }
    }
}
