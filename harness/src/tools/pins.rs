//! The versions that a project commits, so that every machine walks with the same programs.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::tool::Requirement;
use super::version::parse_version;
use super::{Tool, Version};
use crate::scenario::KubernetesVersion;
use crate::yaml;

pub const PINS_FILE: &str = ".kindwalk-versions";
const VARIABLE: &str = "KINDWALK_VERSIONS";
const MAX_BYTES: usize = 64 << 10;
const HEADING: &str = "\
# The versions that kindwalk walks with, here and in CI. It installs the programs that are missing.
# `kubernetes` is for the walks that ask for no version.
";

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Pins {
    /// Where they were read.
    pub file: Option<PathBuf>,
    pub kindwalk: Option<semver::Version>,
    pub kubernetes: Option<Version>,
    pub tools: BTreeMap<Tool, Version>,
}

#[derive(Debug, thiserror::Error)]
#[error("{}{}: {message}", file.display(), line.map(|n| format!(":{n}")).unwrap_or_default())]
pub struct PinsError {
    file: PathBuf,
    line: Option<usize>,
    message: String,
}

impl Pins {
    pub const TOOLS: [Tool; 3] = [Tool::Helm, Tool::Kind, Tool::Kubectl];

    /// Those of the file that `KINDWALK_VERSIONS` names, else of the working folder's project.
    pub fn find() -> Result<Self, PinsError> {
        let named = std::env::var_os(VARIABLE).filter(|file| !file.is_empty());
        let nearest = || nearest_file(&std::env::current_dir().ok()?);
        let file = named.map(PathBuf::from).or_else(nearest);
        file.map_or(Ok(Self::default()), |file| Self::read(&file))
    }

    pub(super) fn read(file: &Path) -> Result<Self, PinsError> {
        let unreadable = |error| yaml::Error::new(None, format!("cannot be read: {error}"));
        let bytes = yaml::read_at_most(file, MAX_BYTES).map_err(unreadable);
        let pins = bytes.and_then(|bytes| match bytes.len() {
            ..=MAX_BYTES => Self::parse(&yaml::decode(&bytes)?),
            _ => Err(yaml::Error::new(None, "is too large to list versions")),
        });
        match pins {
            Ok(pins) => Ok(Self {
                file: Some(file.to_owned()),
                ..pins
            }),
            Err(yaml::Error { line, message, .. }) => Err(PinsError {
                file: file.to_owned(),
                line,
                message,
            }),
        }
    }

    /// A name and a version to a line. `init/install.sh` reads kindwalk's line in the same way.
    fn parse(text: &str) -> yaml::Result<Self> {
        let (mut pins, mut lines) = (Self::default(), BTreeMap::new());
        for (line, number) in text.lines().zip(1..) {
            let error = |message| yaml::Error::new(Some(number), message);
            let content = line.split('#').next().unwrap_or_default();
            let words = content.split(|c: char| c.is_whitespace() || ":=\"'".contains(c));
            let (name, version) = match Vec::from_iter(words.filter(|it| !it.is_empty()))[..] {
                [] => continue,
                [name, version] => (name, version),
                _ => return Err(error("write a name and a version: `helm 4.2.0`".into())),
            };
            if let Some(first) = lines.insert(name, number) {
                return Err(error(format!("line {first} pins {name} already")));
            }
            pins.set(name, version).map_err(error)?;
        }
        let kubernetes = pins.kubernetes;
        for (&tool, &version) in &pins.tools {
            let requirement = Requirement { tool, kubernetes };
            if !requirement.is_met_by(version) {
                let message = format!("{tool} {version} cannot be used; pin {requirement}");
                return Err(yaml::Error::new(lines.get(tool.name()).copied(), message));
            }
        }
        Ok(pins)
    }

    fn set(&mut self, name: &str, text: &str) -> Result<(), String> {
        let inexact = || format!("`{text}` is not one release of {name}; give all three numbers");
        let version = || parse_version(text).ok_or_else(inexact);
        match (
            name,
            (Self::TOOLS.into_iter().chain([Tool::Helmfile])).find(|tool| tool.name() == name),
        ) {
            (_, Some(tool)) => drop(self.tools.insert(tool, version()?)),
            ("kubernetes", _) => self.kubernetes = Some(version()?),
            ("kindwalk", _) => {
                let version = text.strip_prefix('v').unwrap_or(text).parse();
                self.kindwalk = Some(version.map_err(|_| inexact())?);
            }
            _ => {
                return Err(format!(
                    "`{name}` cannot be pinned; use kindwalk, kubernetes, helm, helmfile, kind or kubectl"
                ));
            }
        }
        Ok(())
    }

    /// The file that holds these.
    pub fn text(&self) -> String {
        let kindwalk = self.kindwalk.iter().map(|v| format!("kindwalk {v}\n"));
        let kubernetes = self.kubernetes.iter().map(|v| format!("kubernetes {v}\n"));
        let tools = self.tools.iter().map(|(tool, v)| format!("{tool} {v}\n"));
        HEADING.to_owned() + &String::from_iter(kindwalk.chain(kubernetes).chain(tools))
    }

    /// The pin, unless the walk asks for another version.
    pub fn kubernetes_for(&self, asked: Option<KubernetesVersion>) -> Option<KubernetesVersion> {
        let fits = |pin: &Version| asked.is_none_or(|asked| asked.admits(*pin));
        self.kubernetes.filter(fits).or(asked)
    }

    /// What to say if this is not the kindwalk that is pinned. It cannot replace itself.
    pub fn other_kindwalk(&self) -> Option<String> {
        let (pinned, file) = (self.kindwalk.as_ref()?, self.file.as_ref()?.display());
        let own = env!("CARGO_PKG_VERSION");
        (pinned.to_string() != own).then(|| {
            format!(
                "{file} pins kindwalk {pinned}, and this is {own}, so CI may judge differently. \
                 Install {pinned}, or change the pin."
            )
        })
    }
}

/// The search ends at the root of a repository, since CI has nothing above it.
fn nearest_file(start: &Path) -> Option<PathBuf> {
    let is_last = |folder: &&Path| folder.join(PINS_FILE).exists() || folder.join(".git").exists();
    let file = start.ancestors().find(is_last)?.join(PINS_FILE);
    file.exists().then_some(file)
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    const CLEAN: &str = "kindwalk 0.1.0\nkubernetes 1.30.0\nkubectl 1.31.4\nhelm 3.19.0\n";

    #[test]
    fn a_file_reads_the_same_however_it_is_typed_and_saved() {
        let clean = Pins::parse(CLEAN).unwrap();
        assert_eq!(clean.tools[&Tool::Helm].to_string(), "3.19.0");
        assert_eq!(clean.text(), HEADING.to_owned() + CLEAN);
        let typed = "\u{feff}# Ours\r\n\r\nhelm: \"v3.19.0\" # as in production\r\n  kubectl=1.31.4\r\n\
                     kubernetes\t1.30.0 \r\nkindwalk\u{a0}v0.1.0";
        let utf16 = Vec::from_iter(typed.encode_utf16().flat_map(u16::to_le_bytes));
        let file = tempfile::NamedTempFile::new().unwrap();
        for bytes in [typed.as_bytes(), &utf16, clean.text().as_bytes()] {
            fs::write(&file, bytes).unwrap();
            assert_eq!(Pins::read(file.path()).unwrap().text(), clean.text());
        }
    }

    #[test]
    fn the_sample_of_version_1_opens_whole() {
        let pins = Pins::parse(include_str!("../../samples/versions-v1.txt")).unwrap();
        assert_eq!(pins.kindwalk.unwrap().to_string(), "0.1.0");
        assert_eq!(pins.kubernetes.unwrap().to_string(), "1.34.3");
        let tools = Pins::TOOLS.map(|tool| pins.tools[&tool].to_string());
        assert_eq!(tools, ["4.2.0", "0.33.0", "1.34.3"]);
    }

    #[test]
    fn a_pin_that_would_float_or_cannot_work_is_refused_at_its_line() {
        for (text, line, cause) in [
            ("helm 3.19", 1, "all three numbers"),
            ("\nkubernetes latest", 2, "all three numbers"),
            ("kindwalk main", 1, "all three numbers"),
            ("helm", 1, "a name and a version"),
            ("heml 3.19.0", 1, "`heml` cannot be pinned"),
            ("helm 3.19.0\nhelm 4.2.0", 2, "line 1 pins helm"),
            ("helm 2.17.0", 1, "helm 2.17.0 cannot be used"),
            (
                "kubectl 1.34.3\nkubernetes 1.36.1",
                1,
                "one minor of 1.36.1",
            ),
            ("kubernetes 1.36.1\nkind 0.31.0", 2, "kind 0.32.0 or later"),
        ] {
            let error = Pins::parse(text).unwrap_err();
            assert_eq!(error.line, Some(line), "{text}");
            assert!(error.message.contains(cause), "{}", error.message);
        }
    }

    #[test]
    fn a_walk_that_asks_for_another_kubernetes_gets_that() {
        let pins = Pins::parse("kubernetes 1.34.3").unwrap();
        for (asked, got) in [
            ("", "1.34.3"),
            ("1.34", "1.34.3"),
            ("1.34.0", "1.34.0"),
            ("1.33", "1.33"),
        ] {
            assert_eq!(pins.kubernetes_for(asked.parse().ok()), got.parse().ok());
        }
    }

    #[test]
    fn the_file_is_looked_for_upwards_within_the_repository() {
        let root = tempfile::tempdir().unwrap();
        let (chart, file) = (root.path().join("a/chart"), root.path().join(PINS_FILE));
        fs::create_dir_all(&chart).unwrap();
        fs::write(&file, "").unwrap();
        assert_eq!(nearest_file(&chart), Some(file));
        fs::create_dir(root.path().join("a/.git")).unwrap();
        assert_eq!(nearest_file(&chart), None);
    }
}
