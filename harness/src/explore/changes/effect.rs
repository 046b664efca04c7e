//! What one value does to a render, in terms that hold across versions.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use regex::{Regex, regex};
use serde_json::Value;

use crate::explore::plan::marks;
use crate::explore::render::Rendering;
use crate::explore::values::strings;
use crate::kube::{Object, text};

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Effect {
    Lands(Landing),
    None,
    /// The chart refuses it, or fails.
    Breaks,
    /// No render with it could be had.
    #[default]
    Unknown,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Landing {
    /// Each is a kind of object and a field. Objects' names are left out, since versions change those.
    pub places: BTreeSet<String>,
    /// Those of the objects that it changes, which tell two of one kind apart.
    pub words: BTreeSet<String>,
    /// The images that it gives containers.
    pub images: Vec<String>,
}

impl Effect {
    pub fn between(without: &Rendering, with: &Rendering) -> Self {
        let (Some(before), true) = (without.files(), without.is_whole()) else {
            return Self::Unknown;
        };
        let after = match with {
            Rendering::Made(files) if with.is_whole() => files,
            Rendering::Untried | Rendering::Runaway(_) => return Self::Unknown,
            _ => return Self::Breaks,
        };
        let mut landing = Landing::default();
        for file in BTreeSet::from_iter(before.keys().chain(after.keys())) {
            let [old, new] =
                [before, after].map(|it| it.get(file).map_or(&[][..], |it| &it.objects));
            for at in 0..old.len().max(new.len()) {
                landing.add(old.get(at), new.get(at));
            }
        }
        match landing.places.is_empty() {
            true => Self::None,
            false => Self::Lands(landing),
        }
    }

    pub fn landing(&self) -> Option<&Landing> {
        match self {
            Self::Lands(it) => Some(it),
            _ => None,
        }
    }
}

impl Landing {
    fn add(&mut self, old: Option<&Arc<Object>>, new: Option<&Arc<Object>>) {
        let Some(object) = new
            .or(old)
            .filter(|_| old.map(|it| &it.body) != new.map(|it| &it.body))
        else {
            return;
        };
        // A Deployment may have become a StatefulSet.
        let kind = match object.id.kind() {
            "statefulset" | "daemonset" => "deployment",
            other => other,
        };
        match old
            .zip(new)
            .filter(|(old, new)| old.id.kind() == new.id.kind())
        {
            None => drop(self.places.insert(kind.to_owned())),
            Some((old, new)) => {
                let [had, has] = [old, new].map(|it| fields(&it.body));
                let paths = had
                    .keys()
                    .chain(has.keys())
                    .filter(|it| !it.contains("checksum"));
                for path in paths.filter(|it| had.get(*it) != has.get(*it)) {
                    let [was, is] =
                        [&had, &has].map(|it| it.get(path).map_or(&[][..], Vec::as_slice));
                    let [old, new] = [(was, is), (is, was)].map(|(own, other)| {
                        own.iter()
                            .find(|it| !other.contains(it))
                            .map_or("", |it| text(it))
                    });
                    self.places
                        .extend(places(&format!("{kind} {path}"), old, new));
                    self.images
                        .extend(path.ends_with(".image").then(|| new.to_owned()));
                }
            }
        }
        self.words
            .extend(strings(&object.body).into_iter().flat_map(words));
    }

    /// Whether at least half of the smaller one's places are the other's too.
    pub fn is_like(&self, other: &Self) -> bool {
        let shared = self.places.intersection(&other.places).count();
        shared * 2 >= self.places.len().min(other.places.len())
    }

    pub fn likeness(&self, other: &Self) -> f64 {
        // Newer objects have more words, so only those that are lost count.
        let kept = self.words.intersection(&other.words).count();
        overlap(&self.places, &other.places) + 2.0 * kept as f64 / self.words.len().max(1) as f64
    }
}

/// Each scalar, by its path with no index. A variable or a flag has its name there, since many keys go into those.
fn fields(body: &Value) -> BTreeMap<String, Vec<&Value>> {
    let (mut found, mut open) = (BTreeMap::<_, Vec<_>>::new(), vec![(String::new(), body)]);
    while let Some((path, value)) = open.pop() {
        match value {
            Value::Object(map) => {
                open.extend(map.iter().map(|(name, it)| (format!("{path}.{name}"), it)))
            }
            Value::Array(items) => open.extend(items.iter().map(|it| {
                let flag = regex!(r"^--?[\w.-]+").find(text(it)).map(|it| it.as_str());
                let variable = it["name"].as_str().filter(|_| path.ends_with(".env"));
                (
                    flag.or(variable)
                        .map_or(path.clone(), |it| format!("{path}.{it}")),
                    it,
                )
            })),
            scalar => found.entry(path).or_default().push(scalar),
        }
    }
    found
}

/// The path as far as a made-up name. Within a file, the section and the field of the first line that differs.
fn places(path: &str, old: &str, new: &str) -> Vec<String> {
    let path = path[..marks().find(path).map_or(path.len(), |it| it.start())].trim_end_matches('.');
    if !new.trim().contains('\n') {
        return vec![path.to_owned()];
    }
    let same = old.lines().zip(new.lines()).take_while(|it| it.0 == it.1);
    let lines = Vec::from_iter(new.lines().take(same.count() + 1));
    let last_field = |pattern: &Regex| {
        let mut fields = lines.iter().rev().filter_map(|it| pattern.find(it));
        let field = fields.find(|it| !marks().is_match(it.as_str()));
        format!("{path} {}", field.map_or("", |it| it.as_str()))
    };
    vec![
        last_field(regex!(r"^[A-Za-z][\w.-]*")),
        last_field(regex!(r"[A-Za-z][\w.-]*")),
    ]
}

/// In lower case and in the singular, from prose or from a name in camel case.
pub fn words(text: &str) -> impl Iterator<Item = String> {
    let all = regex!("[A-Z]?[a-z]{2,}|[A-Z]{2,}").find_iter(text);
    all.map(|it| it.as_str().to_lowercase().trim_end_matches('s').to_owned())
}

/// From 0 for nothing in common to 1 for the same.
pub fn overlap(a: &BTreeSet<String>, b: &BTreeSet<String>) -> f64 {
    a.intersection(b).count() as f64 / a.union(b).count().max(1) as f64
}
