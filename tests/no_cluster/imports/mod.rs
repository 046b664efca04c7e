//! The source's imports go one way. Rust allows cycles within a crate, so the compiler does not check that.

mod modules;

use std::collections::BTreeSet;
use std::sync::LazyLock;

use crate::support::{Project, in_repository};
use modules::Crate;

static SOURCE: LazyLock<Crate> = LazyLock::new(|| Crate::read(&in_repository("harness/src")));

/// The files that import themselves, by way of one or more others.
fn in_cycles(source: &Crate) -> Vec<String> {
    let imports = source.imports();
    let mut found = Vec::new();
    for (file, direct) in &imports {
        let (mut reached, mut pending) = (BTreeSet::new(), Vec::from_iter(direct));
        while let Some(next) = pending.pop() {
            if reached.insert(next) {
                pending.extend(&imports[next]);
            }
        }
        if reached.contains(file) {
            found.push(file.join("/"));
        }
    }
    found
}

#[test]
fn no_two_files_import_each_other() {
    assert_eq!(in_cycles(&SOURCE), [""; 0]);
}

#[test]
fn a_cycle_is_seen_through_exports_and_inline_paths_but_not_in_tests() {
    let project = Project::new();
    for (file, text) in [
        ("lib.rs", "mod a; mod b;"),
        ("a/mod.rs", "mod x; mod y; pub use x::X; pub use y::*;"),
        ("a/x.rs", "use crate::b::B; pub struct X;"),
        ("a/y.rs", "pub fn y() { super::X; }"),
        ("b.rs", "pub struct B; #[cfg(test)] use crate::a::X;"),
    ] {
        project.write(file, text);
    }
    assert_eq!(in_cycles(&Crate::read(&project.folder())), [""; 0]);
    for import in ["a::{self, y}", "a::*"] {
        project.write("b.rs", format!("use crate::{import}; pub struct B;"));
        let found = in_cycles(&Crate::read(&project.folder()));
        assert_eq!(found, ["a/x", "a/y", "b"], "{import}");
    }
}

#[test]
fn a_module_uses_only_those_above_it_in_the_architecture_page() {
    let page = std::fs::read_to_string(in_repository("docs/architecture.md")).unwrap();
    let rows = page.lines().filter_map(|it| it.strip_prefix("| `"));
    let layers = Vec::from_iter(rows.filter_map(|it| Some(it.split_once("` |")?.0)));
    let layer = |file: &[String]| {
        let position = layers.iter().position(|it| *it == file[0]);
        position.unwrap_or_else(|| panic!("docs/architecture.md has no row for `{}`", file[0]))
    };
    for (file, imports) in SOURCE.imports().iter().filter(|(it, _)| !it.is_empty()) {
        for import in imports {
            assert!(layer(import) <= layer(file), "{file:?} uses {import:?}");
        }
    }
}
