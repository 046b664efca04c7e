//! Reads a record, complete or truncated.

use std::path::{Path, PathBuf};

use serde::Deserialize;

use crate::record::{Entry, FORMAT};

#[derive(Debug, thiserror::Error)]
pub enum ReadError {
    #[error("cannot read {path}: {source}")]
    Io {
        path: PathBuf,
        source: std::io::Error,
    },
    #[error("{path} has format {format}, and this kindwalk reads up to {FORMAT}; upgrade kindwalk")]
    Newer { path: PathBuf, format: u32 },
    #[error("{path}:{line} is not a kindwalk event ({source}); restore the file from its walk")]
    Damaged {
        path: PathBuf,
        line: usize,
        source: serde_json::Error,
    },
}

pub fn read(path: &Path) -> Result<Vec<Entry>, ReadError> {
    let bytes = std::fs::read(path).map_err(|source| ReadError::Io {
        path: path.into(),
        source,
    })?;
    parse(&bytes, path)
}

/// A last line that a crash truncated is left out; damage anywhere else is an error.
pub fn parse(bytes: &[u8], path: &Path) -> Result<Vec<Entry>, ReadError> {
    #[derive(Deserialize)]
    struct Versioned {
        format: u32,
    }

    let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
    let mut entries = Vec::new();
    for (index, line) in bytes.split_inclusive(|byte| *byte == b'\n').enumerate() {
        if index == 0
            && let Ok(Versioned { format }) = serde_json::from_slice(line)
            && format > FORMAT
        {
            let path = path.into();
            return Err(ReadError::Newer { path, format });
        }
        match serde_json::from_slice(line) {
            Ok(entry) => entries.push(entry),
            Err(_) if !line.ends_with(b"\n") || line.trim_ascii().is_empty() => {}
            Err(source) => {
                let (path, line) = (path.into(), index + 1);
                return Err(ReadError::Damaged { path, line, source });
            }
        }
    }
    Ok(entries)
}
