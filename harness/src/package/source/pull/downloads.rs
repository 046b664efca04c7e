//! What chart servers have answered in this run, so that no walk asks again.
//!
//! It is kept in memory. A folder that outlives the walks would be left behind by a kill.

use std::collections::HashMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};
use std::{fs, io};

use super::refusal::PullError;
use super::source::Source;

/// The walks that come within this time do not each wait for a server that was just given up on.
const OUTAGE_MEMORY: Duration = Duration::from_secs(60);

/// One walk at a time holds a shelf, so that walks side by side share a download too.
#[derive(Default)]
pub struct Downloads(parking_lot::Mutex<HashMap<Source, Arc<tokio::sync::Mutex<Shelf>>>>);

impl Downloads {
    pub(super) fn shelf(&self, source: &Source) -> Arc<tokio::sync::Mutex<Shelf>> {
        self.0.lock().entry(source.clone()).or_default().clone()
    }

    pub fn forget(&self) {
        self.0.lock().clear();
    }
}

/// What one source has answered.
#[derive(Default)]
pub(super) struct Shelf(HashMap<Item, (Answer, Instant)>);

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Item {
    Index,
    Chart {
        name: String,
        /// Or a range.
        version: Option<String>,
    },
}

pub(super) type Answer = Result<Arc<Download>, PullError>;

impl Shelf {
    pub fn get(&self, item: &Item) -> Option<Answer> {
        let (answer, at) = self.0.get(item)?;
        let is_outage = answer.as_ref().is_err_and(|it| it.outage().is_some());
        (!is_outage || at.elapsed() < OUTAGE_MEMORY).then(|| answer.clone())
    }

    /// What went wrong in one walk, such as a stop, is no answer of the server's.
    pub fn keep(&mut self, item: Item, answer: &Answer) {
        if !matches!(answer, Err(PullError::Package(_))) {
            self.0.insert(item, (answer.clone(), Instant::now()));
        }
    }

    pub fn has_a_version_of(&self, chart: &str) -> bool {
        let mut items = self.0.keys();
        items.any(|it| matches!(it, Item::Chart { name, .. } if name == chart))
    }
}

/// An index or an archive.
pub(super) struct Download {
    name: OsString,
    pub content: Vec<u8>,
    /// `--verify` needs it beside the archive.
    provenance: Option<Vec<u8>>,
}

impl Download {
    pub fn read(file: &Path) -> io::Result<Self> {
        Ok(Self {
            name: file.file_name().unwrap_or_default().to_owned(),
            content: fs::read(file)?,
            provenance: fs::read(file.with_added_extension("prov")).ok(),
        })
    }

    pub fn write(&self, folder: &Path) -> io::Result<PathBuf> {
        let file = folder.join(&self.name);
        fs::write(&file, &self.content)?;
        if let Some(provenance) = &self.provenance {
            fs::write(file.with_added_extension("prov"), provenance)?;
        }
        Ok(file)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::complaint::{Obstacle, Outage};
    use crate::process::CommandError;

    #[test]
    fn an_outage_is_forgotten_in_time_and_a_stop_at_once() {
        let outage = Outage::in_output("connection refused", "r.test").unwrap();
        for (obstacle, lasts) in [(Obstacle::Outage(outage), false), (Obstacle::Login, true)] {
            let (mut shelf, said) = (Shelf::default(), String::new());
            shelf.keep(Item::Index, &Err(CommandError::Stopped.into()));
            assert!(shelf.get(&Item::Index).is_none());
            let refused = PullError::Refused(obstacle, said);
            shelf.keep(Item::Index, &Err(refused));
            assert!(shelf.get(&Item::Index).is_some());
            shelf.0.get_mut(&Item::Index).unwrap().1 -= OUTAGE_MEMORY;
            assert_eq!(shelf.get(&Item::Index).is_some(), lasts);
        }
    }
}
