//! Reads a chart and its subcharts, as Helm would load them.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::path::Path;
use std::sync::Arc;

use serde_json::{Map, Value};
use wildmatch::WildMatch;

use super::{Comments, Schema};
use crate::explore::values::{Key, Segment, merge, nested};
use crate::manifest::chart::{CHART_FILE, ChartMetadata, Dependency, REQUIREMENTS_FILE};
use crate::package::helm::chart_files::visit_chart;
use crate::yaml;

/// Charts that hold each other through links never end.
const MAX_DEPTH: usize = 8;

pub struct Charts {
    /// By their paths from the chart's folder. A subchart's archive is unpacked into a folder.
    pub files: BTreeMap<String, Vec<u8>>,
    /// The chart, and then its subcharts. One with two aliases is here twice.
    pub all: Vec<Chart>,
    /// In the order in which Helm parses and runs them.
    pub templates: Vec<Template>,
    /// Of all of them, where the chart's user sets them.
    pub defaults: Value,
    pub comments: Comments,
}

pub struct Chart {
    pub metadata: ChartMetadata,
    /// As the names of its templates begin: `shop/charts/db`.
    pub name: Arc<str>,
    /// In `files`, with a slash at its end. Empty for the first.
    pub folder: String,
    pub parent: Option<usize>,
    /// Where its values are.
    pub key: Key,
    /// The keys that turn it on or off, of which the first that is set counts.
    pub switches: Vec<Key>,
    /// The keys that its parent takes over by `import-values`.
    pub exported: Vec<Key>,
    pub schema: Schema,
}

pub struct Template {
    /// Helm's.
    pub name: Arc<str>,
    /// In `files`.
    pub path: String,
    pub chart: usize,
}

impl Template {
    /// Whether Helm runs it, and does not only take definitions from it.
    pub fn is_run(&self) -> bool {
        !self
            .name
            .rsplit('/')
            .next()
            .is_some_and(|it| it.starts_with('_'))
    }

    pub fn is_notes(&self) -> bool {
        self.name.ends_with("NOTES.txt")
    }
}

impl Charts {
    pub fn load(chart: &Path) -> io::Result<Self> {
        let ignored = std::fs::read_to_string(chart.join(".helmignore")).unwrap_or_default();
        let patterns = ignored.lines().map(|it| it.trim().trim_end_matches('/'));
        let patterns = Vec::from_iter(patterns.filter(|it| !it.starts_with(['#', '!'])));
        let mut files = BTreeMap::new();
        visit_chart(chart, &mut |path, content| {
            // The patterns are not for what a subchart's archive holds.
            if path.contains(".tgz/") || !patterns.iter().any(|it| is_ignored(path, it)) {
                files.insert(path.replace(".tgz/", "-tgz/"), content.to_vec());
            }
            Ok(())
        })?;
        Ok(Self::of(files))
    }

    pub fn of(files: BTreeMap<String, Vec<u8>>) -> Self {
        let mut charts = Self {
            files,
            all: Vec::new(),
            templates: Vec::new(),
            defaults: Map::new().into(),
            comments: Comments::default(),
        };
        charts.add(String::new(), None, &Dependency::default());
        let order = |it: &Template| (it.name.matches('/').count(), it.name.clone());
        (charts.templates).sort_by_key(|it| Reverse(order(it)));
        charts
    }

    pub fn root(&self) -> &Chart {
        &self.all[0]
    }

    pub fn text(&self, path: &str) -> Cow<'_, str> {
        String::from_utf8_lossy(self.bytes(path))
    }

    /// Whether values.yaml has the key, be it commented out.
    pub fn offers(&self, key: &Key) -> bool {
        key.get(&self.defaults)
            .or(self.comments.example(key))
            .is_some()
    }

    /// Whether the key is no subchart's.
    pub fn is_own(&self, key: &Key) -> bool {
        self.owner_of(key).0.parent.is_none()
    }

    /// Whether any template has the word.
    pub fn mentions(&self, word: &str) -> bool {
        self.templates
            .iter()
            .any(|it| self.text(&it.path).contains(word))
    }

    /// The innermost chart whose values hold the key, and the path from there.
    pub fn owner_of<'k>(&self, key: &'k Key) -> (&Chart, &'k [Segment]) {
        let owners = self.all.iter().filter(|it| key.is_within(&it.key));
        let owner = owners.max_by_key(|it| it.key.len()).unwrap_or(self.root());
        (owner, &key.segments()[owner.key.len()..])
    }

    fn bytes(&self, path: &str) -> &[u8] {
        self.files.get(path).map_or(&[], Vec::as_slice)
    }

    fn metadata(&self, folder: &str) -> ChartMetadata {
        ChartMetadata::parse(self.bytes(&format!("{folder}{CHART_FILE}")))
    }

    fn add(&mut self, folder: String, parent: Option<usize>, declared: &Dependency) {
        let (metadata, index) = (self.metadata(&folder), self.all.len());
        let alias = declared.alias.as_ref().unwrap_or(&metadata.name);
        let above = parent.map(|it| &self.all[it]);
        let key = above.map_or(Key::default(), |it| it.key.field(alias));
        let name = above.map_or(alias.clone(), |it| format!("{}/charts/{alias}", it.name));
        let conditions = declared.condition.iter().flat_map(|it| it.split(','));
        let conditions = conditions.map(|it| key.parent().below(it.trim()));
        let tags = declared.tags.iter().flatten();
        let imports = declared.import_values.iter().flatten();
        let imports = imports.filter_map(|it| it["child"].as_str());
        let chart = Chart {
            switches: Vec::from_iter(
                conditions.chain(tags.map(|it| Key::dotted("tags").field(it))),
            ),
            exported: Vec::from_iter(imports.chain(["exports"]).map(|it| key.below(it))),
            schema: Schema::parse(self.bytes(&format!("{folder}values.schema.json"))),
            name: name.into(),
            metadata,
            folder,
            parent,
            key,
        };
        let (folder, key) = (chart.folder.clone(), chart.key.clone());
        for path in self.files.keys() {
            if let Some(own) = path
                .strip_prefix(&folder)
                .filter(|it| it.starts_with("templates/"))
            {
                let template = Template {
                    name: format!("{}/{own}", chart.name).into(),
                    path: path.clone(),
                    chart: index,
                };
                let is_left_out = chart.metadata.is_library() && template.is_run();
                self.templates.extend((!is_left_out).then_some(template));
            }
        }
        self.all.push(chart);
        if key.len() < MAX_DEPTH {
            self.add_subcharts(index);
        }
        // After the subcharts, since a parent's values win.
        self.add_defaults(&format!("{folder}values.yaml"), &key);
    }

    fn add_subcharts(&mut self, parent: usize) {
        let Chart {
            folder, metadata, ..
        } = &self.all[parent];
        let required = ChartMetadata::parse(self.bytes(&format!("{folder}{REQUIREMENTS_FILE}")));
        let declared = [metadata.dependencies(), required.dependencies()].concat();
        let charts = format!("{folder}charts/");
        let inside = self.files.keys().filter_map(|it| it.strip_prefix(&charts));
        let names = inside.filter_map(|it| it.strip_suffix(CHART_FILE));
        let names = names.filter(|it| it.matches('/').count() == 1 && !it.starts_with(['_', '.']));
        for folder in BTreeSet::from_iter(names.map(|it| format!("{charts}{it}"))) {
            let name = self.metadata(&folder).name;
            let mut uses = Vec::from_iter(declared.iter().filter(|it| it.name == name).cloned());
            uses.extend(uses.is_empty().then(Dependency::default));
            for dependency in uses {
                self.add(folder.clone(), Some(parent), &dependency);
            }
        }
    }

    fn add_defaults(&mut self, file: &str, key: &Key) {
        let bytes = self.files.get(file).map_or(&[][..], Vec::as_slice);
        let Ok(mut own @ Value::Object(_)) = yaml::one_value(bytes) else {
            return;
        };
        self.comments
            .read(&yaml::decode(bytes).unwrap_or_default(), key);
        // Every chart sees the same `global`, so a subchart's defaults for it count as the first's.
        let global = own
            .get("global")
            .filter(|it| it.is_object() && key.len() > 0);
        if let Some(mut global) = global.cloned() {
            merge(
                &mut global,
                self.defaults.get("global").unwrap_or(&Map::new().into()),
            );
            self.defaults["global"] = global;
        }
        if key.len() > 0 {
            own.as_object_mut().map(|it| it.remove("global"));
        }
        let mut placed = Value::Null;
        nested(&mut placed, key.segments(), &own);
        lay_over(&mut self.defaults, placed);
    }
}

/// Unlike a user's null, a chart's own is a key that it offers.
fn lay_over(under: &mut Value, over: Value) {
    match (under, over) {
        (Value::Object(own), Value::Object(entries)) => {
            for (name, value) in entries {
                lay_over(own.entry(name).or_insert(Value::Null), value);
            }
        }
        (under, over) => *under = over,
    }
}

/// A pattern with no slash is for a name at any depth.
fn is_ignored(path: &str, pattern: &str) -> bool {
    let names = Vec::from_iter(path.split('/'));
    let matches = |(pattern, name): (&str, &&str)| WildMatch::new(pattern).matches(name);
    if !pattern.contains('/') {
        return names.iter().any(|name| matches((pattern, name)));
    }
    let parts = Vec::from_iter(pattern.trim_start_matches('/').split('/'));
    parts.len() <= names.len() && parts.into_iter().zip(&names).all(matches)
}
