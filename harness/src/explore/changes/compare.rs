//! Compares the two versions, for the upgrade notes and for `values-breaking-change`.

use super::broken::{BrokenKey, Fate, broken_keys};
use super::defaults::{changed_defaults, of_renamed};
use super::side::Side;
use super::wording::{self, Line};
use super::{keys, renames};
use crate::explore::confirm::Confirmation;
use crate::explore::ignored::Claim;
use crate::explore::model::Model;
use crate::explore::plan::Solver;
use crate::explore::render::{Schemas, Target};
use crate::explore::request::ExploreError;
use crate::explore::trials::Trials;
use crate::explore::values::{Configuration, Key, leaves};
use crate::finding::options::values_breaking_change::{BrokenKeys, RULE};
use crate::finding::upgrade_notes::{of_manifests, upgrade_between};
use crate::finding::{Age, OptionFinding, Version};
use crate::kube::PackageCrd;
use crate::manifest::{Declared, split};
use crate::record::{Compared, UpgradeNote, UpgradeNotes};

/// `None` if there is no old version that renders. A key that one of `found` is about makes no second finding.
pub fn compare_values(
    solver: &Solver,
    confirmation: &mut Confirmation,
    found: &[OptionFinding],
) -> Result<Option<(UpgradeNotes, Option<OptionFinding>)>, ExploreError> {
    let (limit, trials) = (confirmation.limit, &mut *confirmation.trials);
    let (target, none) = (trials.target(), Configuration::default());
    let Some(old_batches) = &mut trials.old else {
        return Ok(None);
    };
    let declared = [&*old_batches, &trials.new].map(|it| it.base().declared(it.target, &none));
    let old_model = &old_batches.target.model;
    let old_solver = Solver::new(old_model);
    let mut old = Side::new(&old_solver, old_batches, limit);
    let mut new = Side::new(solver, &mut trials.new, limit);
    let mut broken = broken_keys(&mut old, &mut new)?;
    let mut defaults = changed_defaults(old_model, &mut new, &broken)?;
    renames::pair(&mut broken, &mut old, &mut new)?;

    // The templates may read a key in a way that was not followed.
    let unread = broken
        .iter()
        .filter(|it| it.key.is_settable() && !target.model.reading.is_read(&it.key));
    let claim =
        |it: &BrokenKey| Claim::of_no_use(it.key.clone(), keys::another_value(&it.key, old_model));
    let refuted = confirmation.sift(unread.map(claim).collect())?.refuted;
    broken.retain(|it| refuted.iter().all(|claim| claim.key != it.key));

    defaults.extend(of_renamed([old_model, &target.model], &broken));
    let mut lines = wording::of_broken(&broken, &target.model);
    let is_new = |it: &&BrokenKey| {
        let mut subjects = found.iter().flat_map(|it| &it.draft.subjects);
        it.before.effect.landing().is_some() && subjects.all(|id| *id != it.key.id())
    };
    let shown = Vec::from_iter(broken.iter().filter(is_new));
    let finding = finding(&shown, &lines, &declared, confirmation.trials);
    lines.extend(wording::of_defaults(&defaults, &target.model));
    let given = given_keys(target, old_model);
    let note = |Line {
                    kind,
                    clause,
                    keys,
                    details,
                }| UpgradeNote {
        details,
        in_your_values: keys
            .iter()
            .any(|key| given.iter().any(|it| it.overlaps(key))),
        ..UpgradeNote::new(kind, format!("{clause}."), keys.iter().map(Key::id))
    };
    let notes = UpgradeNotes {
        upgrade: upgrade_between(&declared[0], &declared[1]),
        compared: Compared::Values,
        notes: lines.into_iter().map(note).collect(),
    };
    Ok(Some((notes, finding)))
}

fn given_keys(new: &Target, old: &Model) -> Vec<Key> {
    let root = Key::default();
    let given = [&new.model.given, &old.given]
        .into_iter()
        .flat_map(|it| leaves(&root, it));
    let left_out = new.own.iter().flat_map(|it| it.settings.keys().cloned());
    given.map(|it| it.0).chain(left_out).collect()
}

fn finding(
    broken: &[&BrokenKey],
    lines: &[Line],
    [old, new]: &[Declared; 2],
    trials: &Trials,
) -> Option<OptionFinding> {
    let (target, first) = (trials.target(), broken.first()?);
    let violations = lines.iter().flat_map(|line| {
        let keys = line
            .keys
            .iter()
            .filter(|key| broken.iter().any(|it| it.key == **key));
        keys.map(|key| (key.id(), BrokenKeys(line.clause.clone())))
    });
    let with = match &first.fate {
        Fate::Retyped(_, with) => with,
        _ => &first.before.pair[1],
    };
    let [before, after] =
        [trials.old.as_ref()?.target, target].map(|it| it.command(with, &trials.kubernetes));
    Some(OptionFinding {
        rule: &RULE,
        draft: BrokenKeys::draft(violations.collect(), old, new),
        values: with.values(),
        command: Some(format!("diff <({before}) <({after})")),
        template: None,
        age: Age::New,
        has_own_severity: true,
        is_of_own_values: false,
    })
}

/// With the package's own values. A walk that upgrades does this itself.
pub fn compare_manifests(trials: &Trials) -> Result<Option<UpgradeNotes>, ExploreError> {
    let Some(old) = &trials.old else {
        return Ok(None);
    };
    let none = Configuration::default();
    let both = trials
        .helm
        .side_by_side(&[old.target, trials.target()], |target| {
            let made = target.replay(&none, &trials.kubernetes, Schemas::Kept, trials.helm)?;
            let mut declared = made.declared(target, &none);
            declared.crds.extend(crds_in_folders(target));
            Ok(made.is_whole().then_some(declared))
        })?;
    Ok(match &both[..] {
        [Some(old), Some(new)] => Some(of_manifests(&Version::alone(old), &Version::alone(new))),
        _ => None,
    })
}

/// Those of the chart, and of the subcharts that are on.
fn crds_in_folders(target: &Target) -> Vec<PackageCrd> {
    let (charts, base) = (&target.model.charts, &target.model.base);
    let is_on =
        |switches: &[Key]| switches.iter().find_map(|it| it.get(base)?.as_bool()) != Some(false);
    let folders = charts.all.iter().filter(|it| is_on(&it.switches));
    let folders = Vec::from_iter(folders.map(|it| format!("{}crds/", it.folder)));
    let files = charts
        .files
        .iter()
        .filter(|it| folders.iter().any(|folder| it.0.starts_with(folder)));
    let documents = files.flat_map(|(path, bytes)| split(bytes, path)).flatten();
    let crds = documents
        .filter(|it| it.is_crd())
        .filter_map(|it| Some((it.value().ok()?, it)));
    crds.map(|(mut body, it)| PackageCrd::new(&it.name, body["spec"].take()))
        .collect()
}
