//! Reads each template that Helm runs, and then whatever else could read a value.

use std::collections::BTreeSet;
use std::sync::Arc;

use serde_json::Value;

use super::condition::{ALWAYS, Condition, NEVER, Test};
use super::landing::find_landings;
use super::programs::Programs;
use super::reading::{File, Reading, Role, Site};
use super::state::State;
use super::symbol::{Dict, Symbol};
use super::walk::Walk;
use crate::explore::chart::{Chart, Charts};
use crate::explore::request::Obstacle;
use crate::explore::values::{Circumstance, Key, strings};

const FUEL_FOR_A_FILE: usize = 400_000;
const FUEL_IN_ALL: usize = 4_000_000;

/// `base` are the defaults under the user's values, and `kubernetes` is a version such as `1.34.0`.
pub fn read(
    charts: &Charts,
    programs: &Programs,
    base: &Value,
    kubernetes: &str,
) -> (Reading, Vec<Obstacle>) {
    let mut reader = Reader {
        walk: Walk::new(State {
            charts,
            programs,
            base,
            reading: Reading::default(),
            dicts: Vec::new(),
            site: Site {
                file: 0,
                line: 1,
                guard: ALWAYS,
            },
            place: (0, 1),
            fuel: 0,
            nesting: 0,
            looks: 0,
            noted: Default::default(),
        }),
        kubernetes,
        fuel: FUEL_IN_ALL,
        visited: BTreeSet::new(),
        obstacles: Vec::new(),
    };
    for (file, template) in charts.templates.iter().enumerate() {
        match &programs.files[file] {
            Err(why) => reader.obstacles.push(Obstacle::Unreadable {
                file: template.name.to_string(),
                why: why.clone(),
            }),
            Ok(_) if template.is_run() => reader.read_file(file),
            Ok(_) => {}
        }
    }
    reader.read_the_rest();
    let mut reading = reader.walk.state.reading;
    let run = charts
        .templates
        .iter()
        .enumerate()
        .filter(|it| it.1.is_run());
    for (file, _) in run {
        let facts = reading.files.entry(file).or_default();
        facts.is_always_rendered |= programs.files[file].is_err();
    }
    reading
        .files
        .retain(|file, _| charts.templates[*file].is_run());
    for site in reading.branches.values().flatten() {
        let atoms = site.guard.atoms().into_iter();
        let circumstances = atoms.filter_map(|it| match it {
            Condition::Under(circumstance) => Some(circumstance.clone()),
            _ => None,
        });
        if let Some(facts) = reading.files.get_mut(&site.file) {
            facts.circumstances.extend(circumstances);
        }
    }
    (reading, reader.obstacles)
}

struct Reader<'a> {
    walk: Walk<'a>,
    kubernetes: &'a str,
    fuel: usize,
    visited: BTreeSet<Arc<str>>,
    obstacles: Vec<Obstacle>,
}

impl Reader<'_> {
    fn read_file(&mut self, file: File) {
        let (charts, programs) = (self.walk.state.charts, self.walk.state.programs);
        let template = &charts.templates[file];
        self.within_file(file, &ALWAYS, |walk, context| {
            let output = walk.include(&template.name, context);
            if !template.is_notes() {
                find_landings(&output, &walk.state.dicts, &mut walk.state.reading);
            }
        });
        let visited = std::mem::take(&mut self.walk.visited);
        let facts = self.walk.state.reading.files.entry(file).or_default();
        let files = BTreeSet::from_iter(visited.values());
        facts.digest = files
            .into_iter()
            .fold(0, |all, it| all ^ programs.digest(*it));
        facts.steps = std::mem::take(&mut self.walk.steps);
        facts.is_always_rendered |= self.walk.state.fuel == 0;
        self.visited.extend(visited.into_keys());
    }

    fn within_file(
        &mut self,
        file: File,
        guard: &Condition,
        work: impl FnOnce(&mut Walk, &Symbol),
    ) {
        let (state, fuel) = (&mut self.walk.state, self.fuel.min(FUEL_FOR_A_FILE));
        let template = &state.charts.templates[file];
        state.dicts.clear();
        (state.fuel, state.place) = (fuel, (file, 1));
        state.site = Site {
            file,
            line: 1,
            guard: guard.clone(),
        };
        let is_on = self.is_on(template.chart);
        self.walk.state.site.guard = guard.and(&is_on);
        let context = self.context(template.chart);
        work(&mut self.walk, &context);
        let obstacle = Obstacle::TooIntricate(template.name.to_string());
        if self.walk.state.fuel == 0 && !self.obstacles.contains(&obstacle) {
            self.obstacles.push(obstacle);
        }
        self.fuel -= fuel - self.walk.state.fuel;
    }

    fn is_on(&mut self, chart: usize) -> Condition {
        let state = &mut self.walk.state;
        let Chart {
            switches, parent, ..
        } = &state.charts.all[chart];
        let deciding = switches
            .iter()
            .find(|it| it.get(state.base).is_some_and(Value::is_boolean));
        deciding.inspect(|it| state.note_key(it, Role::Tested));
        let own = deciding.map_or(ALWAYS, |it| Condition::Is(it.clone(), Test::Truthy));
        parent.map_or(ALWAYS, |it| self.is_on(it)).and(&own)
    }

    /// A key counts as read if it could be: by a helper that only a parent or a user's value
    /// includes, or through `tpl` on a file or a value.
    fn read_the_rest(&mut self) {
        let State {
            charts,
            programs,
            base,
            ..
        } = self.walk.state;
        for (file, program) in programs.files.iter().enumerate() {
            let definitions = program.iter().flat_map(|it| &it.definitions);
            for name in definitions.map(|it| it.name.as_str()) {
                if !self.visited.contains(name) && !self.walk.visited.contains_key(name) {
                    self.within_file(file, &NEVER, |walk, context| {
                        let unknown = Dict {
                            merged: vec![context.clone(), Symbol::Unknown],
                            ..Dict::default()
                        };
                        let dot = walk.state.new_dict(unknown);
                        walk.include(name, &dot);
                    });
                }
            }
        }
        for (index, chart) in charts.all.iter().enumerate() {
            let Some(file) = charts.templates.iter().position(|it| it.chart == index) else {
                continue;
            };
            let is_plain_file = |path: &&String| {
                let own = path.strip_prefix(&chart.folder).unwrap_or("charts/");
                !regex::regex!(r"^(charts|templates|ci|tests?|crds)/|^values|\.(md|gotmpl)$")
                    .is_match(own)
            };
            self.within_file(file, &NEVER, |walk, context| {
                let files = charts
                    .files
                    .keys()
                    .filter(is_plain_file)
                    .map(|it| charts.text(it));
                let values = chart.key.get(base).map(strings).unwrap_or_default();
                let texts = files.chain(values.into_iter().map(Into::into));
                for text in texts.filter(|it| it.contains("Values")) {
                    walk.evaluate(&text, context);
                }
                // Helm itself reads these.
                let subcharts = charts
                    .all
                    .iter()
                    .flat_map(|it| it.switches.iter().chain(&it.exported));
                subcharts.for_each(|it: &Key| walk.state.note_key(it, Role::Other));
            });
        }
    }

    fn context(&mut self, index: usize) -> Symbol {
        let charts = self.walk.state.charts;
        let (chart, version) = (&charts.all[index], self.kubernetes);
        let children = charts
            .all
            .iter()
            .enumerate()
            .filter(|it| it.1.parent == Some(index));
        let subcharts =
            Vec::from_iter(children.map(|(index, it)| (it.key.name(), self.context(index))));
        let mut dict = |fields: Vec<(&str, Symbol)>, is_builtin| {
            let fields = fields
                .into_iter()
                .map(|(name, it)| (name.into(), it))
                .collect();
            self.walk.state.new_dict(Dict {
                fields,
                is_builtin,
                merged: Vec::new(),
            })
        };
        let is_upgrade = Condition::Under(Circumstance::Upgrade);
        let release = vec![
            ("IsInstall", Symbol::Bool(is_upgrade.not())),
            ("IsUpgrade", Symbol::Bool(is_upgrade)),
        ];
        let (full, numbers) = (
            Symbol::text(format!("v{version}")),
            version.split('.').map(Symbol::text),
        );
        let kubernetes = [("Version", full.clone()), ("GitVersion", full)];
        let kubernetes = ["Major", "Minor"]
            .into_iter()
            .zip(numbers)
            .chain(kubernetes);
        let capabilities = vec![
            ("KubeVersion", dict(kubernetes.collect(), true)),
            ("APIVersions", Symbol::ApiVersions),
        ];
        let name = chart.name.rsplit('/').next().unwrap_or_default();
        let fields = vec![
            ("Values", Symbol::Key(chart.key.clone())),
            ("Files", Symbol::Files(index)),
            ("Release", dict(release, true)),
            ("Capabilities", dict(capabilities, true)),
            ("Chart", dict(vec![("Name", Symbol::text(name))], true)),
            (
                "Template",
                dict(
                    vec![(
                        "BasePath",
                        Symbol::text(format!("{}/templates", chart.name)),
                    )],
                    true,
                ),
            ),
            ("Subcharts", dict(subcharts, false)),
        ];
        dict(fields, false)
    }
}
