//! What `helm template` has printed in this run, so that no step and no walk asks the same again.
//!
//! These renders are only looked at. None is deployed, so no walk gets what another's chart made up.

use std::fs;
use std::path::Path;
use std::sync::Arc;

use indexmap::IndexMap;
use parking_lot::Mutex;
use regex::bytes::regex;
use sha2::{Digest, Sha256};
use tokio::sync::OnceCell;
use walkdir::WalkDir;

use super::values::ChartInput;
use crate::package::helm::chart_files::MAX_FILE_BYTES;

/// Beyond this, the oldest are forgotten.
const MAX_BYTES: usize = 64 << 20;

/// A digest of all that goes into a render.
#[derive(PartialEq, Eq, Hash)]
pub struct Question([u8; 32]);

#[derive(Default)]
pub struct SharedRenders(Mutex<IndexMap<Question, Arc<OnceCell<Vec<u8>>>>>);

impl SharedRenders {
    /// Those who ask at the same time share one cell too.
    pub(super) fn answer(&self, question: Question) -> Arc<OnceCell<Vec<u8>>> {
        let mut all = self.0.lock();
        let size = |it: &Arc<OnceCell<Vec<u8>>>| it.get().map_or(0, Vec::len);
        while all.values().map(size).sum::<usize>() > MAX_BYTES {
            all.shift_remove_index(0);
        }
        all.entry(question).or_default().clone()
    }
}

impl Question {
    /// Files count by their content, since each walk has its own copies, and a step may edit them.
    /// `None` if one cannot be read, a flag may name another, or the time may matter.
    pub(super) fn new(chart: &ChartInput, flags: &str) -> Option<Self> {
        chart.render_flags.is_empty().then_some(())?;
        let mut digest = Sha256::new();
        let mut add = |bytes: &[u8]| digest.update(Sha256::digest(bytes));
        for root in [&chart.path].into_iter().chain(&chart.values_files) {
            let entries = WalkDir::new(root).follow_links(true).sort_by_file_name();
            // A chart may be the root of its repository.
            for entry in entries
                .into_iter()
                .filter_entry(|it| it.file_name() != ".git")
            {
                let entry = entry.ok()?;
                let name = entry.path().strip_prefix(root).unwrap_or(Path::new(""));
                add(name.as_os_str().as_encoded_bytes());
                if !entry.file_type().is_dir() {
                    let size = entry.metadata().ok()?.len();
                    (entry.file_type().is_file() && size <= MAX_FILE_BYTES).then_some(())?;
                    let content = fs::read(entry.path()).ok()?;
                    (!may_read_the_clock(&content)).then_some(())?;
                    add(&content);
                }
            }
        }
        add(format!("{:?} {flags}", chart.set).as_bytes());
        Some(Self(digest.finalize().into()))
    }
}

/// Given no time, Sprig's functions for dates take the present.
fn may_read_the_clock(file: &[u8]) -> bool {
    regex!(r"(?-u)\{\{(?:[^}]*[^}.$\w])?(now|ago|date|dateInZone|date_in_zone|htmlDate\w*)\b")
        .is_match(file)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_call_reads_the_clock_and_a_key_or_prose_does_not() {
        for call in [
            "{{now}}",
            "{{ if .a }}{{- (now).Unix }}",
            r#"{{ .a | date "2006" }}"#,
        ] {
            assert!(may_read_the_clock(call.as_bytes()), "{call}");
        }
        assert!(!may_read_the_clock(
            b"now {{ .Values.now | update $date }} now"
        ));
    }

    #[test]
    fn a_copy_of_a_chart_asks_the_same_until_any_file_differs() {
        let question = |edited: &str| {
            let folder = tempfile::tempdir().unwrap();
            fs::create_dir(folder.path().join("chart")).unwrap();
            for name in ["chart/Chart.yaml", "chart/.helmignore", "values.yaml"] {
                let text = if name == edited { "b" } else { "a" };
                fs::write(folder.path().join(name), text).unwrap();
            }
            let chart = ChartInput {
                path: folder.path().join("chart"),
                values_files: vec![folder.path().join("values.yaml")],
                ..ChartInput::default()
            };
            Question::new(&chart, if edited == "flags" { "b" } else { "a" }).unwrap()
        };
        assert!(question("") == question(""));
        for edited in [
            "chart/Chart.yaml",
            "chart/.helmignore",
            "values.yaml",
            "flags",
        ] {
            assert!(question("") != question(edited), "{edited}");
        }
    }
}
