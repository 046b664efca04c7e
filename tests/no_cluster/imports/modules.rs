//! Reads which files of the crate each file names, tests aside.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use syn::visit::Visit;
use syn::{Attribute, Item, UseTree, Visibility};

/// A path from the crate's root. Each module is a file.
pub type ModulePath = Vec<String>;

#[derive(Default)]
pub struct Crate(BTreeMap<ModulePath, Module>);

#[derive(Default)]
struct Module {
    children: BTreeSet<String>,
    /// The types, functions and constants that it defines.
    items: BTreeSet<String>,
    /// What `pub use` passes on. A glob ends in `*`.
    exports: Vec<Vec<String>>,
    /// Every other path, as it is written.
    paths: Vec<Vec<String>>,
}

impl Crate {
    pub fn read(src: &Path) -> Self {
        let mut all = Self::default();
        all.add(src, Vec::new());
        all
    }

    fn add(&mut self, src: &Path, path: ModulePath) {
        let stem = src.join(path.join("/"));
        let names = [stem.join("lib.rs"), stem.join("mod.rs")];
        let file = names.into_iter().find(|it| it.exists());
        let text = std::fs::read_to_string(file.unwrap_or(stem.with_extension("rs"))).unwrap();
        let mut module = Module::default();
        module.visit_file(&syn::parse_file(&text).unwrap());
        for child in &module.children {
            self.add(src, [&path[..], std::slice::from_ref(child)].concat());
        }
        self.0.insert(path, module);
    }

    /// An item counts for the file that defines it, and not for one that only passes it on.
    pub fn imports(&self) -> BTreeMap<&ModulePath, BTreeSet<&ModulePath>> {
        let imports = self.0.iter().map(|(from, module)| {
            let named = module.paths.iter().flat_map(|it| self.files_of(from, it));
            (from, named.filter(|to| *to != from).collect())
        });
        imports.collect()
    }

    /// A glob imports all that its module passes on, too.
    fn files_of(&self, from: &[String], path: &[String]) -> Vec<&ModulePath> {
        let Some(file) = self.resolve(from, path) else {
            return Vec::new();
        };
        let is_glob = path.last().is_some_and(|it| it == "*");
        let exports = self.0[file].exports.iter().filter(|_| is_glob);
        let passed_on = exports.flat_map(|it| self.files_of(file, it));
        passed_on.chain([file]).collect()
    }

    /// `None` for a path into another crate, or to a local name.
    fn resolve(&self, from: &[String], path: &[String]) -> Option<&ModulePath> {
        let (first, rest) = path.split_first()?;
        let start = match first.as_str() {
            "crate" => &[],
            "super" if rest.first().is_some_and(|it| it == "super") => {
                return self.resolve(from.split_last()?.1, rest);
            }
            "super" => from.split_last()?.1,
            _ if self.0[from].children.contains(first) => return self.find(from, path),
            _ => return None,
        };
        self.find(start, rest)
    }

    fn find(&self, within: &[String], path: &[String]) -> Option<&ModulePath> {
        let (here, module) = self.0.get_key_value(within)?;
        let Some((name, rest)) = path.split_first().filter(|(name, _)| *name != "*") else {
            return Some(here);
        };
        let export = module.exports.iter().find(|it| it.last() == Some(name));
        if module.children.contains(name) && (!rest.is_empty() || export.is_none()) {
            return self.find(&[within, std::slice::from_ref(name)].concat(), rest);
        }
        if module.items.contains(name) {
            return Some(here);
        }
        if let Some(export) = export {
            return self.resolve(within, &[&export[..], rest].concat());
        }
        let globs = module.exports.iter().filter_map(|it| it.split_last());
        let mut globs = globs.filter(|(last, _)| *last == "*");
        let found = globs.find_map(|(_, glob)| {
            let file = self.resolve(within, glob)?;
            self.0[file].items.contains(name).then_some(file)
        });
        found.or(Some(here))
    }
}

impl Visit<'_> for Module {
    fn visit_item(&mut self, item: &Item) {
        match item {
            Item::Mod(it) if is_test(&it.attrs) => {}
            Item::Mod(it) if it.content.is_none() => {
                self.children.insert(it.ident.to_string());
            }
            Item::Use(it) if is_test(&it.attrs) => {}
            Item::Use(it) => match it.vis {
                Visibility::Inherited => self.paths.extend(flatten(&it.tree)),
                _ => self.exports.extend(flatten(&it.tree)),
            },
            // `define!` declares the scenario's types.
            Item::Macro(it) => self.items.extend(declared_in(it)),
            _ => {
                self.items.extend(name_of(item).map(ToString::to_string));
                syn::visit::visit_item(self, item);
            }
        }
    }

    fn visit_path(&mut self, path: &syn::Path) {
        if path.segments.len() > 1 {
            let segments = path.segments.iter();
            self.paths
                .push(segments.map(|it| it.ident.to_string()).collect());
        }
        syn::visit::visit_path(self, path);
    }
}

fn is_test(attributes: &[Attribute]) -> bool {
    let mut conditions = attributes.iter().filter(|it| it.path().is_ident("cfg"));
    conditions.any(|it| it.parse_args().is_ok_and(|it: syn::Ident| it == "test"))
}

fn name_of(item: &Item) -> Option<&syn::Ident> {
    Some(match item {
        Item::Const(it) => &it.ident,
        Item::Enum(it) => &it.ident,
        Item::Fn(it) => &it.sig.ident,
        Item::Static(it) => &it.ident,
        Item::Struct(it) => &it.ident,
        Item::Trait(it) => &it.ident,
        Item::Type(it) => &it.ident,
        _ => return None,
    })
}

fn declared_in(call: &syn::ItemMacro) -> Vec<String> {
    let tokens = call.mac.tokens.clone().into_iter();
    let words = Vec::from_iter(tokens.map(|it| it.to_string()));
    let declarations = words
        .windows(2)
        .filter(|it| it[0] == "struct" || it[0] == "enum");
    declarations.map(|it| it[1].clone()).collect()
}

fn flatten(tree: &UseTree) -> Vec<Vec<String>> {
    match tree {
        UseTree::Path(it) => {
            let prefixed = |rest| [vec![it.ident.to_string()], rest].concat();
            flatten(&it.tree).into_iter().map(prefixed).collect()
        }
        UseTree::Name(it) if it.ident == "self" => vec![Vec::new()],
        UseTree::Name(it) => vec![vec![it.ident.to_string()]],
        UseTree::Rename(it) => vec![vec![it.ident.to_string()]],
        UseTree::Glob(_) => vec![vec!["*".to_owned()]],
        UseTree::Group(it) => it.items.iter().flat_map(flatten).collect(),
    }
}
