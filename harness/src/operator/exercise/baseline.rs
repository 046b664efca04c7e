//! Two undisturbed copies, from their creation to their deletion. All else is compared with them.

use std::time::Duration;

use super::bench::Bench;
use super::children::deletable;
use super::copies::Naming;
use super::crashes::{History, Recording};
use super::kubectl;
use super::seen::Seen;
use crate::deploy::Result;
use crate::kube::custom::{Chance, Family, summary};
use crate::kube::{JournalEntry, is_significant};
use crate::operator::pulse::Sighting;
use crate::operator::user_object::UserObject;
use crate::record::CoverageGap;

const MIN_QUIET: Duration = Duration::from_millis(1500);
const MAX_QUIET: Duration = Duration::from_secs(4);
const MIN_PATIENCE: Duration = Duration::from_secs(6);
/// Until the operator's pace is known.
const FIRST_PATIENCE: Duration = Duration::from_secs(30);
/// About how many pods the copies have at one time.
const MAX_PODS: usize = 12;
const MAX_COPIES: usize = 8;

pub struct Baseline {
    /// The operator's writes in each run. `None` if the audit log cannot be read.
    pub histories: Option<[History; 2]>,
    pub deletable_children: usize,
}

/// One copy that was left alone.
struct Run {
    created: Seen,
    history: Option<History>,
    deletable_children: usize,
    /// The longest time in which nothing happened to it, before it had settled.
    longest_pause: Duration,
}

/// Fills in what is usual. The inner error says why a new object does not get as far as the user's.
/// With `is_enough`, one copy that gets so far is all that is wanted.
pub async fn learn(
    bench: &mut Bench<'_>,
    user: &UserObject,
    is_enough: bool,
) -> Result<Result<Option<Baseline>, String>> {
    let original = Sighting::of(&user.family, &bench.ctx.now());
    let pods = original
        .members
        .iter()
        .filter(|it| it.id.kind() == "pod")
        .count();
    bench.width = (MAX_PODS / pods.max(1)).clamp(2, MAX_COPIES);
    bench.usual.ready_when.clone_from(&user.ready_when);
    (bench.usual.quiet, bench.usual.patience) = (MAX_QUIET, FIRST_PATIENCE.max(2 * user.took));
    let mut failure = None;
    for naming in [Naming::Short, Naming::Prefixed, Naming::InPlace] {
        bench.copies.naming = naming;
        if naming == Naming::InPlace {
            make_room(bench, user).await?;
        } else {
            let copy = bench.new_copies(1).remove(0);
            let is_apart = failure.is_none() && bench.copies.can_coexist(&original);
            if !is_apart || !bench.admits(&copy, &bench.copies.content).await {
                continue;
            }
        }
        bench.announce("undisturbed copies", []);
        match undisturbed(bench, &original, if is_enough { 1 } else { 2 }).await? {
            Ok(runs) => {
                return Ok(Ok(<[Run; 2]>::try_from(runs)
                    .ok()
                    .map(|it| conclude(bench, it))));
            }
            Err(why) => failure = Some(why),
        }
    }
    Ok(Err(failure.unwrap_or_default()))
}

/// Deletes the user's object. What its operator keeps on purpose stays, and serves each copy in turn.
async fn make_room(bench: &mut Bench<'_>, user: &UserObject) -> Result<()> {
    bench.width = 1;
    (bench.ctx.deploy.recorder()).emit(CoverageGap::ExercisedInPlace(bench.original().clone()));
    let now = bench.ctx.now();
    let heads = bench.heads(std::slice::from_ref(&user.family));
    let mut owned = user.family.members(&now);
    owned.retain(|it| !it.owners().is_empty());
    kubectl::delete("original", &heads, bench.ctx).await?;
    if !bench.until_gone(&heads, bench.usual.patience).await? {
        kubectl::remove_finalizers(&heads, bench.ctx).await?;
    }
    bench
        .until_gone(&[heads, owned].concat(), 2 * bench.usual.patience)
        .await?;
    Ok(())
}

async fn undisturbed(
    bench: &mut Bench<'_>,
    original: &Sighting,
    count: usize,
) -> Result<Result<Vec<Run>, String>> {
    let mut runs = Vec::new();
    while runs.len() < count {
        let copies = bench.new_copies(count.min(bench.width));
        let creation = Recording::start(bench).await;
        bench.create(&copies).await?;
        let is_there = |_, it: &Seen| it.is_refused || why_short(it, original, bench).is_none();
        let created = bench
            .settle(&copies, bench.usual.patience, is_there)
            .await?;
        let failure = created.iter().find_map(|it| why_short(it, original, bench));
        if failure.is_some() || bench.has_crashed() {
            let why = failure.filter(|_| !bench.has_crashed());
            bench.remove(&copies).await?;
            if bench.has_crashed() {
                bench.restart_operator().await?;
            }
            return Ok(Err(why.unwrap_or("the operator crashed".into())));
        }
        let creation = creation.finish(bench).await;
        let counts = Vec::from_iter(
            copies
                .iter()
                .zip(&created)
                .map(|(copy, it)| deletable(copy, it, bench).len()),
        );
        let now = bench.ctx.now();
        for copy in &copies {
            let versions = creation.journal.iter().filter_map(|it| it.delta.object());
            let said = versions
                .filter(|it| it.id == copy.head)
                .flat_map(|it| bench.objections(copy, it, &now));
            let said = Vec::from_iter(said);
            bench.usual.objections.extend(said);
        }
        let deletion = Recording::start(bench).await;
        kubectl::delete("copies", &bench.heads(&copies), bench.ctx).await?;
        let deleted = bench
            .settle(&copies, bench.usual.patience, |_, it| {
                it.sighting.head.is_none()
            })
            .await?;
        let deletion = deletion.finish(bench).await;
        for (((copy, created), deleted), deletable_children) in
            copies.iter().zip(created).zip(deleted).zip(counts)
        {
            runs.push(Run {
                history: History::of(copy, [&creation, &deletion], deleted.remains, bench),
                longest_pause: longest_pause(copy, &creation.journal, bench),
                created,
                deletable_children,
            });
        }
        bench.remove(&copies).await?;
    }
    Ok(Ok(runs))
}

/// How a copy falls short of the user's own object.
fn why_short(seen: &Seen, original: &Sighting, bench: &Bench) -> Option<String> {
    let owned = |it: &Sighting| it.children().filter(|it| !it.owners().is_empty()).count();
    let (has, wanted) = (owned(&seen.sighting), owned(original));
    match &seen.why_unready {
        _ if seen.is_refused => Some("the API server refuses it".into()),
        Some(why) => Some(why.clone()),
        None if bench.usual.ready_when.is_some() => None,
        None if !seen.has_status && seen.children.count() == 0 => {
            Some("it gets no status and no child".into())
        }
        None => (has < wanted).then(|| format!("it gets {has} of {wanted} children")),
    }
}

fn longest_pause(copy: &Family, journal: &[JournalEntry], bench: &Bench) -> Duration {
    let now = bench.ctx.now();
    let is_news = |entry: &&JournalEntry| match entry.delta.object() {
        Some(it) if it.id == copy.head => {
            (entry.previous.as_ref()).is_none_or(|old| summary(old) != summary(it))
        }
        Some(it) => copy.includes(it, &now) && is_significant(entry),
        None => false,
    };
    let times = Vec::from_iter(journal.iter().filter(is_news).map(|it| it.at));
    let pauses = times
        .windows(2)
        .filter_map(|it| (it[1] - it[0]).to_std().ok());
    pauses.max().unwrap_or_default()
}

fn conclude(bench: &mut Bench, [one, other]: [Run; 2]) -> Baseline {
    let (usual, pause) = (&mut bench.usual, one.longest_pause.max(other.longest_pause));
    usual.quiet = pause.clamp(MIN_QUIET, MAX_QUIET);
    usual.patience = MIN_PATIENCE.max(2 * pause);
    usual.chance = Chance::between(&one.created.children, &other.created.children);
    (usual.children, usual.has_status) = (one.created.children, one.created.has_status);
    Baseline {
        histories: one.history.zip(other.history).map(Into::into),
        deletable_children: one.deletable_children,
    }
}
