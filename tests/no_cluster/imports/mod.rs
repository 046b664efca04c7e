//! The source's imports go one way. Rust allows cycles within a crate, so the compiler does not check that.

mod modules;

use std::collections::{BTreeSet, VecDeque};
use std::sync::LazyLock;

use crate::support::{Project, in_repository};
use modules::Crate;

static SOURCE: LazyLock<Crate> = LazyLock::new(|| Crate::read(&in_repository("harness/src")));

/// One of the shortest ways in which a file imports itself, as `a -> b -> a`.
fn shortest_cycle(source: &Crate) -> Option<String> {
    let imports = source.imports();
    let through = |file| {
        let (mut reached, mut paths) = (BTreeSet::new(), VecDeque::from([vec![file]]));
        while let Some(path) = paths.pop_front() {
            for next in &imports[*path.last()?] {
                let longer = [&path[..], &[next]].concat();
                if next == file {
                    return Some(longer);
                }
                paths.extend(reached.insert(next).then_some(longer));
            }
        }
        None
    };
    let cycle = imports.keys().filter_map(through).min_by_key(Vec::len)?;
    Some(Vec::from_iter(cycle.iter().map(|it| it.join("/"))).join(" -> "))
}

#[test]
fn no_two_files_import_each_other() {
    assert_eq!(shortest_cycle(&SOURCE), None);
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
    assert_eq!(shortest_cycle(&Crate::read(&project.folder())), None);
    for (import, cycle) in [
        ("a::{self, y}", "a/x -> b -> a/y -> a/x"),
        ("a::*", "a/x -> b -> a/x"),
    ] {
        project.write("b.rs", format!("use crate::{import}; pub struct B;"));
        let found = shortest_cycle(&Crate::read(&project.folder()));
        assert_eq!(found.as_deref(), Some(cycle), "{import}");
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
