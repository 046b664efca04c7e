//! The pages of the manual, as files.

use std::fs;
use std::path::{Path, PathBuf};

use pulldown_cmark::{Options, Parser};
use walkdir::WalkDir;

const REWRITE: &str = "just docs";

pub struct Page {
    pub path: PathBuf,
    text: String,
}

impl Page {
    pub fn read(path: PathBuf) -> Self {
        let text = fs::read_to_string(&path).unwrap();
        Self { path, text }
    }

    pub fn all() -> Vec<Self> {
        let docs = WalkDir::new(repository().join("docs")).sort_by_file_name();
        let docs = docs.into_iter().map(|entry| entry.unwrap().into_path());
        let others = ["README.md", "CHANGELOG.md", "reports/examples/README.md"];
        docs.filter(|path| path.extension().is_some_and(|it| it == "md"))
            .chain(others.map(|path| repository().join(path)))
            .map(Self::read)
            .collect()
    }

    pub fn events(&self) -> Parser<'_> {
        Parser::new_ext(&self.text, Options::ENABLE_TABLES)
    }
}

pub fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

/// Fails if the committed page differs from `text`, or rewrites it when snapshots are rewritten.
pub fn assert_current(name: &str, source: &str, text: &str) {
    let path = repository().join("docs/reference").join(name);
    let text = format!("<!-- Generated from {source}. To rewrite it: {REWRITE} -->\n\n{text}");
    if fs::read_to_string(&path).unwrap_or_default() != text {
        let may_rewrite = std::env::var("INSTA_UPDATE").as_deref() == Ok("always");
        assert!(may_rewrite, "{name} is out of date: run `{REWRITE}`");
        fs::write(&path, text).unwrap();
    }
}

pub fn table<const N: usize>(
    head: [&str; N],
    rows: impl IntoIterator<Item = [String; N]>,
) -> String {
    let line = |cells: [String; N]| {
        let cells = cells.map(|cell| cell.replace('|', "\\|"));
        format!("| {} |\n", cells.join(" | "))
    };
    let top = [head, ["---"; N]].map(|cells| cells.map(str::to_owned));
    top.into_iter().chain(rows).map(line).collect()
}

/// Each name as code, with commas between them.
pub fn code_list<'a>(names: impl IntoIterator<Item = &'a str>) -> String {
    Vec::from_iter(names.into_iter().map(|name| format!("`{name}`"))).join(", ")
}
