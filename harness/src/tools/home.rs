//! The one folder that kindwalk keeps between runs.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::ToolError;

#[derive(Clone, Debug)]
pub struct Home(pub(super) PathBuf);

impl Home {
    /// `KINDWALK_HOME`, else `kindwalk` in the user's cache folder. Creates nothing.
    pub fn locate() -> Result<Self, ToolError> {
        Self::from_env(std::env::var_os("KINDWALK_HOME"), user_cache())
    }

    fn from_env(chosen: Option<OsString>, user_cache: Option<PathBuf>) -> Result<Self, ToolError> {
        let path = match chosen.filter(|path| !path.is_empty()) {
            Some(path) => PathBuf::from(path),
            None => user_cache.ok_or(ToolError::NoHome)?.join("kindwalk"),
        };
        std::path::absolute(&path)
            .map(Self)
            .map_err(ToolError::writing(&path))
    }

    pub fn path(&self) -> &Path {
        &self.0
    }
}

fn user_cache() -> Option<PathBuf> {
    let usual = if cfg!(target_os = "macos") {
        "Library/Caches"
    } else {
        ".cache"
    };
    std::env::var_os("XDG_CACHE_HOME")
        .map(PathBuf::from)
        .filter(|path| path.is_absolute())
        .or_else(|| Some(std::env::home_dir()?.join(usual)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_variable_wins_unless_it_is_empty() {
        let home =
            |chosen: &str| Home::from_env(Some(chosen.into()), Some("/cache".into())).unwrap();
        assert_eq!(
            home("here").0,
            std::env::current_dir().unwrap().join("here")
        );
        assert_eq!(home("").0, Path::new("/cache/kindwalk"));
        assert!(matches!(Home::from_env(None, None), Err(ToolError::NoHome)));
    }
}
