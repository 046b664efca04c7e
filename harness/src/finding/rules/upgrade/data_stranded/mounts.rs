//! A claim that stays mounted, while the pods look for their data in another part of it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use k8s_openapi::api::core::v1::Container;
use regex::regex;

use crate::finding::rules::prelude::*;
use crate::kube::{each, or_empty};

pub const SUB_PATH: Case = Case::error(
    "another `subPath`",
    "Keep the `subPath` that the released version has, and offer the new one as a value for new installs. The data is still in the claim.",
);
pub const MOVED: Case = Case::warning(
    "another mount path, or another path in a variable or an argument",
    "Keep the old path, unless the new image looks for its data in the new place. If the files must move, have the upgrade guide move them.",
);

/// How the long-running containers of one version use one claim.
#[derive(Default)]
struct Usage {
    /// The part of the claim that each mount path shows.
    mounts: BTreeMap<PathBuf, PathBuf>,
    /// The path that each variable or flag has.
    settings: BTreeMap<String, PathBuf>,
}

impl Usage {
    /// Where in the claim a container's path is.
    fn resolve(&self, path: &Path) -> Option<PathBuf> {
        let mut innermost_first = self.mounts.iter().rev();
        innermost_first.find_map(|(at, part)| Some(part.join(path.strip_prefix(at).ok()?)))
    }

    /// The parts of the claim that the settings lead to.
    fn parts_named(&self) -> BTreeMap<&String, PathBuf> {
        let all = self.settings.iter();
        all.filter_map(|(name, path)| Some((name, self.resolve(path)?)))
            .collect()
    }
}

pub fn judge(old: &Version, new: &Version) -> Outcome {
    let (now, mut hidden, mut moved) = (usages(new.declared), Vec::new(), Vec::new());
    for (claim, (_, was)) in usages(old.declared) {
        let Some((workload, is)) = now.get(&claim) else {
            continue;
        };
        for change in changes(&was, is) {
            let list = if matches!(change, Change::Part { .. }) {
                &mut hidden
            } else {
                &mut moved
            };
            list.push((
                workload.clone(),
                Moved {
                    claim: claim.1.clone(),
                    change,
                },
            ));
        }
    }
    let draft = |all, case| Draft::within(new.declared.as_new_version(), all).in_case(case);
    Some(vec![draft(hidden, &SUB_PATH), draft(moved, &MOVED)])
}

/// By the claim's name, with its StatefulSet if it is a template.
fn usages(package: &Declared) -> BTreeMap<(Option<Id>, String), (Id, Usage)> {
    let mut all = BTreeMap::<_, (_, Usage)>::new();
    for pod in package.servers() {
        for container in &pod.spec.containers {
            for mount in each(&container.volume_mounts) {
                // A claim template replaces a volume of its name.
                let claim = match pod.claim_templates().find(|it| *it == mount.name) {
                    Some(name) => Some((Some(pod.owner.id.clone()), name.to_owned())),
                    None => pod.claim_of(&mount.name).map(|it| (None, it.to_owned())),
                };
                if let Some(claim) = claim {
                    let entry = all
                        .entry(claim)
                        .or_insert((pod.owner.id.clone(), Usage::default()));
                    let part = [or_empty(&mount.sub_path), or_empty(&mount.sub_path_expr)].concat();
                    entry.1.mounts.insert(
                        (&mount.mount_path).into(),
                        part.trim_start_matches("./").into(),
                    );
                    entry.1.settings.extend(paths_of(container));
                }
            }
        }
    }
    all
}

fn paths_of(container: &Container) -> Vec<(String, PathBuf)> {
    let variables = each(&container.env).map(|it| (it.name.clone(), or_empty(&it.value).into()));
    let words = Vec::from_iter(
        each(&container.command)
            .chain(each(&container.args))
            .cloned(),
    )
    .join(" ");
    let flags = regex!(r#"(?:^|\s)(--?[\w.-]+)[= ]["']?(/[^\s"';]*)"#).captures_iter(&words);
    variables
        .chain(flags.map(|it| (it[1].to_owned(), it[2].into())))
        .collect()
}

fn changes(was: &Usage, is: &Usage) -> Vec<Change> {
    let (named, named_now) = (was.parts_named(), is.parts_named());
    // The program is told where its data is, and that is where it was.
    let is_followed = |part: &Path| {
        let mut within = named.values().filter(|it| it.starts_with(part)).peekable();
        let is_named_now = |own: &Path| named_now.values().any(|it| it == own);
        within.peek().is_some() && within.all(|it| is_named_now(it))
            || named.is_empty() && is_named_now(part)
    };
    let mut found = Vec::new();
    for (at, part) in was.mounts.iter().filter(|it| !is_followed(it.1)) {
        let elsewhere = is.mounts.iter().find(|it| part.starts_with(it.1));
        let (at, old) = (at.clone(), part.clone());
        match (is.resolve(&at), elsewhere) {
            (Some(now), _) if now == old => {}
            (None, Some((new, whole))) => {
                let rest = old.strip_prefix(whole).unwrap_or(&old);
                let new = new.components().chain(rest.components()).collect();
                // A second mount of the same part has gone.
                if was.resolve(PathBuf::as_path(&new)) != Some(old) {
                    found.push(Change::MountPath { old: at, new });
                }
            }
            (new, _) => found.push(Change::Part { at, old, new }),
        }
    }
    if found.is_empty() {
        // Logs and the like are written anew, wherever they go.
        let holds_data = |name: &&String| {
            !regex!(r"(?i)log([_.s-]|$|dir|file|path)|te?mp|cache|pid|sock").is_match(name)
        };
        for (name, part) in named.into_iter().filter(|it| holds_data(&it.0)) {
            let path = is
                .settings
                .get(name)
                .filter(|it| it.is_absolute() && is.resolve(it).as_ref() != Some(&part));
            found.extend(path.map(|new| Change::Setting {
                name: name.clone(),
                old: was.settings[name].clone(),
                new: new.clone(),
            }));
        }
    }
    found
}

#[derive(Clone, Debug, PartialEq)]
struct Moved {
    claim: String,
    change: Change,
}

#[derive(Clone, Debug, PartialEq)]
enum Change {
    /// The part of the claim that is at this path.
    Part {
        at: PathBuf,
        old: PathBuf,
        new: Option<PathBuf>,
    },
    MountPath {
        old: PathBuf,
        new: PathBuf,
    },
    Setting {
        name: String,
        old: PathBuf,
        new: PathBuf,
    },
}

impl Violation<String> for Moved {
    fn word(all: &[(Id, Self)], version: &String) -> Text {
        let part = |it: &Path| match it.components().as_path().to_string_lossy() {
            name if name.is_empty() => "the root".to_owned(),
            name => format!("the subPath {name}"),
        };
        let clauses = all.iter().map(|(id, Self { claim, change })| match change {
            Change::Part {
                at,
                old,
                new: Some(new),
            } => format!(
                "{id} mounts {} of the claim {claim} at {}, and its data is in {}",
                part(new),
                at.display(),
                part(old)
            ),
            Change::Part { at, old, .. } => format!(
                "{id} no longer mounts {} of the claim {claim}, which was at {}",
                part(old),
                at.display()
            ),
            Change::MountPath { old, new } => format!(
                "{id} mounts the claim {claim} at {} in place of {}",
                new.display(),
                old.display()
            ),
            Change::Setting { name, old, new } => format!(
                "{name} of {id} is {} in place of {}, where the claim {claim} has its data",
                new.display(),
                old.display()
            ),
        });
        Text::listing(&format!("In {version},"), clauses)
    }
}

#[cfg(test)]
mod tests {
    use super::super::RULE;
    use super::*;
    use crate::finding::fixture::{Package, Review, Walk};

    /// Each version is a mount of the claim template `data`, and the value of PGDATA.
    fn upgrade(old: (&str, &str), new: (&str, &str)) -> Review {
        let [old, new] = [old, new].map(|(mount, path)| {
            Package::new(&format!(
                "statefulset/default/db:
  spec:
    volumeClaimTemplates: [metadata: {{name: data}}]
    template: {{spec: {{volumes: [{{name: data, emptyDir: {{}}}}], containers: [{{env: [{{name: PGDATA, value: '{path}'}}], volumeMounts: [{{name: data, mountPath: {mount}}}]}}]}}}}"
            ))
        });
        let mut walk = Walk::new();
        walk.install(&old).end();
        walk.upgrade(&new.key("v2")).end()
    }

    #[test]
    fn another_part_is_an_error_and_another_path_a_warning() {
        use Severity::{Error, Warning};
        for (old, new, severity, words) in [
            (
                ("/data, subPath: db", ""),
                ("/data, subPath: pg", ""),
                Error,
                "mounts the subPath pg of the claim data at /data, and its data is in the subPath db",
            ),
            (
                ("/data", "/data/pg"),
                ("/data, subPath: db", "/data/pg"),
                Error,
                "and its data is in the root",
            ),
            (
                ("/data", ""),
                ("/var/lib/db", ""),
                Warning,
                "mounts the claim data at /var/lib/db in place of /data",
            ),
            (
                ("/data", "/data/16"),
                ("/data", "/data/17"),
                Warning,
                "PGDATA of statefulset/default/db is /data/17 in place of /data/16",
            ),
        ] {
            let review = upgrade(old, new);
            let finding = review.only(&RULE);
            assert!(
                finding.severity == severity && finding.message.contains(words),
                "{finding:?}"
            );
        }
    }

    #[test]
    fn paths_that_change_together_lead_to_the_same_data() {
        for (old, new) in [
            (("/data", "/data/pg"), ("/db/", "/db/pg")),
            (("/data, subPath: pg", "/data"), ("/data", "/data/pg")),
            (("/var/pg, subPath: pg", ""), ("/var", "")),
            (("/data", "/tmp/a"), ("/data/", "/tmp/b")),
        ] {
            upgrade(old, new).assert_near_miss(&RULE);
        }
    }
}
