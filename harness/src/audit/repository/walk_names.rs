//! A name of its own for each walk of a repository.
//!
//! Names come from all the charts that were found, chosen or not, so a walk has the same one in a pull
//! request and at night.

use std::collections::{BTreeMap, BTreeSet};

use sha2::{Digest, Sha256};

/// A chart, or a chart with one of its values files.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Subject {
    /// From the working folder.
    pub folder: String,
    /// The chart's own name.
    pub chart: String,
    /// `tls` for `ci/tls-values.yaml`.
    pub values: Option<String>,
}

pub struct WalkNames {
    subjects: Vec<Subject>,
    /// By the chart's name.
    folders: BTreeMap<String, BTreeSet<String>>,
}

impl WalkNames {
    pub fn among(subjects: impl IntoIterator<Item = Subject>) -> Self {
        let (subjects, mut folders) = (Vec::from_iter(subjects), BTreeMap::new());
        for Subject { folder, chart, .. } in subjects.iter().cloned() {
            BTreeSet::insert(folders.entry(chart).or_default(), folder);
        }
        Self { subjects, folders }
    }

    pub fn has_namesake(&self, subject: &Subject) -> bool {
        let mut folders = self.folders.get(&subject.chart).into_iter().flatten();
        folders.any(|it| *it != subject.folder)
    }

    /// Where plain names would be the same, none keeps it, so that no walk takes over another's past.
    pub fn all(&self) -> BTreeMap<Subject, String> {
        let mut uses = BTreeMap::<_, usize>::new();
        for subject in &self.subjects {
            // Some file systems ignore case.
            *uses.entry(self.plain(subject).to_lowercase()).or_default() += 1;
        }
        let name = |subject: &Subject| {
            let name = self.plain(subject);
            let values = subject.values.as_deref().unwrap_or_default();
            let hash = hex::encode(Sha256::digest(format!("{}\0{values}", subject.folder)));
            match uses[&name.to_lowercase()] {
                1 => (subject.clone(), name),
                _ => (subject.clone(), format!("{name}-{hash:.8}")),
            }
        };
        self.subjects.iter().map(name).collect()
    }

    fn plain(&self, subject: &Subject) -> String {
        let chart = match self.has_namesake(subject) {
            true => subject.folder.replace('/', "-"),
            false => subject.chart.clone(),
        };
        match &subject.values {
            Some(values) => format!("{chart}-{values}"),
            None => chart,
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn no_two_walks_share_a_name_and_the_others_keep_their_plain_one() {
        let subjects = [
            ("charts/shop", "shop", Some("tls")),
            ("charts/shop-tls", "shop-tls", None),
            ("charts/shop", "shop", Some("HA")),
            ("charts/shop", "shop", Some("ha")),
            ("a-b/db", "db", None),
            ("a/b-db", "db", None),
            ("stable/web", "web", None),
            ("incubator/web", "web", None),
            ("stable-web", "stable-web", None),
            ("charts/shop", "shop", Some("plain")),
        ];
        let subjects = subjects.map(|(folder, chart, values)| Subject {
            folder: folder.into(),
            chart: chart.into(),
            values: values.map(Into::into),
        });
        let names = WalkNames::among(subjects.clone()).all();
        let folded = BTreeSet::from_iter(names.values().map(|it| it.to_lowercase()));
        assert_eq!(folded.len(), subjects.len());
        assert_eq!(names[&subjects[7]], "incubator-web");
        assert_eq!(names[&subjects[9]], "shop-plain");
        let fewer = WalkNames::among(subjects[..2].iter().rev().cloned()).all();
        assert_eq!(fewer[&subjects[0]], names[&subjects[0]]);
    }
}
