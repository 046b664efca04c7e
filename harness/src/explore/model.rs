//! All that is known of one version of a chart before anything is tried.

use std::collections::{BTreeSet, HashMap};

use parking_lot::Mutex;
use serde_json::Value;

use super::chart::Charts;
use super::reader::NEVER;
use super::reader::{File, Programs, Reading, read};
use super::request::Obstacle;
use super::values::{Circumstance, Configuration, Key, is_truthy, merge};

pub struct Model {
    pub charts: Charts,
    pub programs: Programs,
    pub reading: Reading,
    /// The package's own values.
    pub given: Value,
    /// Those, over the chart's defaults.
    pub base: Value,
    pub obstacles: Vec<Obstacle>,
    readers: Mutex<HashMap<Key, BTreeSet<File>>>,
}

impl Model {
    pub fn new(charts: Charts, given: Value, kubernetes: &str) -> Self {
        let (programs, mut base) = (Programs::parse(&charts), charts.defaults.clone());
        merge(&mut base, &given);
        let (reading, obstacles) = read(&charts, &programs, &base, kubernetes);
        Self {
            charts,
            programs,
            reading,
            given,
            base,
            obstacles,
            readers: Mutex::default(),
        }
    }

    /// The templates that may make something else with it than without.
    pub fn files_changed_by(&self, configuration: &Configuration) -> BTreeSet<File> {
        let changes_all = configuration
            .circumstances
            .iter()
            .any(Circumstance::is_of_portability);
        let files = self.reading.files.iter().filter(|(_, facts)| {
            changes_all
                || facts.is_always_rendered && configuration.len() > 0
                || !facts
                    .circumstances
                    .is_disjoint(&configuration.circumstances)
        });
        let mut known = self.readers.lock();
        let reading = |key: &Key| {
            known
                .entry(key.clone())
                .or_insert_with(|| self.files_reading(key))
                .clone()
        };
        let uses = configuration.settings.keys().flat_map(reading);
        files.map(|(file, _)| *file).chain(uses).collect()
    }

    /// Whether one of the template's objects is there with it.
    pub fn is_made_by(&self, file: File, configuration: &Configuration) -> bool {
        let mut own = self.reading.objects.iter().filter(|it| it.file == file);
        own.any(|it| it.guard.holds(configuration, &self.base) != Some(false))
    }

    fn files_reading(&self, key: &Key) -> BTreeSet<File> {
        let above =
            (0..key.len()).flat_map(|len| self.reading.uses.get_key_value(&key.prefix(len)));
        let within = self.reading.uses_within(key).map(|(_, it)| it);
        let by_item = (0..key.len()).map(|len| key.prefix(len).item());
        let by_item = Vec::from_iter(by_item);
        let by_item = by_item.iter().flat_map(|it| self.reading.uses_within(it));
        let by_item = by_item
            .filter(|(own, _)| own.overlaps(key))
            .map(|(_, it)| it);
        // A test of a map that has entries comes out the same with one more.
        let above = above
            .filter(|(own, _)| !own.get(&self.base).is_some_and(is_truthy))
            .flat_map(|it| it.1);
        let whole = (0..key.len())
            .flat_map(|len| self.reading.uses.get(&key.prefix(len)))
            .flatten();
        let uses = above
            .chain(whole.filter(|it| it.role.reads_all_below()))
            .chain(within)
            .chain(by_item);
        let live = uses.filter(|it| it.site.guard != NEVER);
        let files = live.map(|it| it.site.file);
        files
            .filter(|it| self.reading.files.contains_key(it))
            .collect()
    }

    /// The settings that turn subcharts on or off. Helm reads those before any template.
    pub fn switches_in(&self, configuration: &Configuration) -> Configuration {
        let mut switches = Configuration::default();
        for key in self.charts.all.iter().flat_map(|it| &it.switches) {
            switches.settings.extend(
                configuration
                    .settings
                    .get(key)
                    .map(|it| (key.clone(), it.clone())),
            );
        }
        switches
    }

    /// Those of its keys and templates. A default password such as `admin` may be part of one.
    pub fn names(&self) -> Vec<String> {
        let keys = self
            .reading
            .uses
            .keys()
            .chain(self.charts.comments.entries.keys());
        // A key of one word could be the whole of a secret.
        let keys = keys.filter(|it| it.len() > 1).map(Key::to_string);
        let files = self
            .charts
            .templates
            .iter()
            .flat_map(|it| it.name.split_once('/'));
        keys.chain(files.map(|it| it.1.to_owned())).collect()
    }

    /// As Helm calls it, be that in the chart that has this one for a subchart.
    pub fn file_named(&self, name: &str) -> Option<File> {
        let own = format!("parent/charts/{}/", self.charts.root().name);
        let name = name
            .strip_prefix("parent/charts/")
            .filter(|_| name.starts_with(&own))
            .unwrap_or(name);
        self.charts
            .templates
            .iter()
            .position(|it| *it.name == *name)
    }
}
