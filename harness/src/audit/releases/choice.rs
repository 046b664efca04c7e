//! An audit for each release that is new or has changed.

use std::path::Path;

use super::sides::Sides;
use crate::audit::repository::Chosen;
use crate::audit::{Audit, Version, source};
use crate::paths::relative;
use crate::platform::{Name, Release};
use crate::scenario::{Package, Scenario, Source};
use crate::wording::listed;

/// `audit` gives a source's audit with all that the flags say. With `takes_all`, a release that did not change is audited alone.
pub fn choose(
    sides: &Sides,
    takes_all: bool,
    excluded: &[String],
    audit: impl Fn(Source) -> Audit,
    here: &Path,
) -> Chosen {
    let (mut chosen, before) = (
        Chosen::default(),
        sides.before.as_deref().unwrap_or_default(),
    );
    let shown = |it: &Release| format!("{} in {}", it.name, relative(here, &it.place).display());
    let earlier = |release: &Release| counterpart(release, &sides.after, before);
    let has_changed = |it: &&Release| earlier(it).is_none_or(|old| differs(old, it, sides));
    let changed = Vec::from_iter(sides.after.iter().filter(has_changed));
    // Nothing else accounts for the change, so it may be to one of those that read unknown files.
    let is_unexplained = changed.is_empty()
        && sides.changed_files.iter().any(|file| {
            sides.paths.iter().any(|it| file.starts_with(it))
                && file.extension().is_none_or(|it| it != "md")
        });
    let mut unwatched = Vec::new();
    for release in &sides.after {
        let is_changed = changed.iter().any(|it| std::ptr::eq(*it, release));
        let may_have_changed = is_unexplained && release.has_unknown_inputs;
        if !(is_changed || takes_all || may_have_changed) {
            unwatched.extend(release.has_unknown_inputs.then_some(&release.name));
            continue;
        }
        if excluded.contains(&release.name.name) || excluded.contains(&release.name.to_string()) {
            chosen
                .lines
                .push(format!("{} is skipped: it is excluded.", shown(release)));
            continue;
        }
        let old = earlier(release).filter(|_| is_changed);
        let old_package = old.and_then(|it| it.package.as_ref());
        let upgraded =
            old_package.filter(|old| release.package.iter().any(|new| is_same_release(old, new)));
        let mut line = shown(release);
        line += match (&release.package, old, upgraded) {
            (None, ..) => " cannot be walked",
            (.., Some(_)) => " changed",
            (_, Some(_), None) if old_package.is_some() => {
                " has another name, namespace or route, so it is audited alone"
            }
            (_, Some(_), None) => " could not be walked before, so it is audited alone",
            _ if is_changed && sides.before.is_some() => " is new, so it is audited alone",
            _ => " is audited alone",
        };
        let mut audit = of_release(release, upgraded.zip(old), &audit);
        let needed = needs(release, sides);
        if release.package.is_some() {
            add_prerequisites(&needed, &mut audit);
            let names =
                Vec::from_iter(needed.iter().filter_map(|it| Some(&it.as_ref().ok()?.name)));
            line.extend((!names.is_empty()).then(|| format!(", on top of {}", listed(names, 5))));
        }
        audit.name = unique_name(release, sides, here);
        line.extend(
            audit
                .unfollowed
                .first()
                .map(|it| format!(". {}", it.trim_end_matches('.'))),
        );
        chosen.lines.push(line + ".");
        chosen.audits.push(audit);
    }
    let removed = before
        .iter()
        .filter(|it| counterpart(it, before, &sides.after).is_none());
    chosen
        .lines
        .extend(removed.map(|it| format!("{} is skipped: it was removed.", shown(it))));
    let is_quiet = chosen.lines.is_empty();
    if !unwatched.is_empty() {
        chosen.lines.push(format!(
            "Taken as unchanged, though kindwalk cannot name every file that they read: {}.",
            listed(unwatched, 5)
        ));
    }
    let since = sides
        .base
        .as_ref()
        .map(|(name, commit)| format!("since {name} ({commit})"));
    chosen
        .lines
        .iter_mut()
        .for_each(|line| line.insert_str(0, "  "));
    chosen.lines.insert(
        0,
        match (is_quiet, since) {
            (true, Some(since)) => format!("No release has changed {since}."),
            (true, None) => "No release differs.".into(),
            (false, Some(since)) => format!("The releases, {since}:"),
            (false, None) => "The releases:".into(),
        },
    );
    chosen
}

/// The same release among `others`: at the same place, or else one that has moved there.
fn counterpart<'a>(
    release: &Release,
    own: &[Release],
    others: &'a [Release],
) -> Option<&'a Release> {
    let namesakes = || others.iter().filter(|it| it.name == release.name);
    let has_moved = |other: &&Release| {
        !own.iter()
            .any(|it| it.name == other.name && it.place == other.place)
    };
    namesakes()
        .find(|it| it.place == release.place)
        .or_else(|| namesakes().find(has_moved))
}

fn is_same_release(old: &Package, new: &Package) -> bool {
    (&old.release, &old.namespace, old.via) == (&new.release, &new.namespace, new.via)
}

fn differs(old: &Release, new: &Release, sides: &Sides) -> bool {
    let written = |release: &Release| {
        let mut package = release.package.clone()?;
        // The earlier side's own files are taken at its commit, and `has_changed_files` compares those.
        package
            .git_ref
            .take_if(|it| sides.base.iter().any(|(_, commit)| commit == it));
        let scenario = Scenario {
            packages: [(String::new(), package)].into(),
            ..Scenario::default()
        };
        scenario.to_yaml().ok()
    };
    written(old) != written(new)
        || (&old.definition, old.never_prunes) != (&new.definition, new.never_prunes)
        || new.package.iter().any(|it| sides.has_changed_files(it))
}

fn of_release(
    release: &Release,
    old: Option<(&Package, &Release)>,
    audit: impl Fn(Source) -> Audit,
) -> Audit {
    let Some(package) = &release.package else {
        let mut audit = audit(Source::Render(String::new()));
        (audit.title, audit.is_walkable) = (release.name.to_string(), false);
        audit.unfollowed = sentences(release, "");
        return audit;
    };
    let mut audit = audit(package.source.clone());
    (audit.title, audit.from) = (release.name.to_string(), Version::given(package));
    if let Some((old_package, _)) = old {
        (audit.from, audit.to) = (Version::given(old_package), Some(audit.from));
        audit.fallback_values = release.unfollowed.is_empty().then(Vec::new);
    }
    audit.deployment.release.clone_from(&package.release);
    audit.deployment.namespace = Some(package.namespace.clone());
    (audit.stages.never_prunes, audit.stages.runs_tests) =
        (release.never_prunes, release.runs_tests);
    audit.stages.only_own_values = true;
    audit.unfollowed = sentences(release, "");
    if let Some((_, old)) = old {
        let mut only_old = old.clone();
        only_old
            .unfollowed
            .retain(|it| !release.unfollowed.contains(it));
        audit
            .unfollowed
            .extend(sentences(&only_old, " in the earlier version"));
    }
    for it in old.map(|it| it.1).into_iter().chain([release]) {
        audit.take_secrets_of(it);
    }
    audit
}

fn sentences(release: &Release, place: &str) -> Vec<String> {
    let all = release.unfollowed.iter().map(|it| it.trim_end_matches('.'));
    let sentence = format!(
        "kindwalk does not follow{place}: {}.",
        Vec::from_iter(all).join("; ")
    );
    Vec::from_iter((!release.unfollowed.is_empty()).then_some(sentence))
}

/// All that it needs, however indirectly, each after its own needs. They are as the earlier side has them, if it does.
fn needs<'a>(release: &'a Release, sides: &'a Sides) -> Vec<Result<&'a Release, &'a Name>> {
    fn visit<'a>(
        of: &'a Release,
        sides: &'a Sides,
        seen: &mut Vec<&'a Name>,
        found: &mut Vec<Result<&'a Release, &'a Name>>,
    ) {
        for name in &of.needs {
            if seen.contains(&name) {
                continue;
            }
            seen.push(name);
            let shared = |it: &&Release| {
                it.place
                    .iter()
                    .zip(&of.place)
                    .take_while(|(a, b)| a == b)
                    .count()
            };
            let fits = |it: &&Release| {
                let namespaces = [&it.name.namespace, &name.namespace];
                it.name.name == name.name
                    && (it.name == *name || namespaces.iter().any(|it| it.is_empty()))
            };
            let mut both = sides.before.iter().chain([&sides.after]);
            let needed = both.find_map(|all| all.iter().filter(fits).max_by_key(shared));
            needed
                .into_iter()
                .for_each(|it| visit(it, sides, seen, found));
            found.push(needed.ok_or(name));
        }
    }
    let mut found = Vec::new();
    visit(release, sides, &mut vec![&release.name], &mut found);
    found
}

fn add_prerequisites(needed: &[Result<&Release, &Name>], audit: &mut Audit) {
    for release in needed {
        match release {
            Ok(it) => {
                audit
                    .unfollowed
                    .extend(sentences(it, &format!(" in {}, which it needs", it.name)));
                audit.prerequisites.extend(it.package.clone());
                audit.take_secrets_of(it);
            }
            Err(name) => audit.unfollowed.push(format!(
                "It needs {name}, which is not in the files that were read."
            )),
        }
    }
}

/// It depends on all the releases, changed or not, so a walk has the same name in a pull request and at night.
fn unique_name(release: &Release, sides: &Sides, here: &Path) -> String {
    let Name { namespace, name } = &release.name;
    let namesakes = Vec::from_iter(sides.after.iter().filter(|it| it.name.name == *name));
    let place = relative(here, &release.place).with_extension("");
    match (
        namesakes.len(),
        namesakes
            .iter()
            .filter(|it| it.name == release.name)
            .count(),
    ) {
        (1, _) => name.clone(),
        (_, 1) => format!("{namespace}-{name}"),
        _ => format!("{}-{name}", source::words(&place.to_string_lossy())),
    }
}
