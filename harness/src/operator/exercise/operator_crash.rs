//! After the operator has crashed among many edits, finds the one that does it.

use std::slice::from_ref;

use regex::regex;

use super::bench::Bench;
use super::course::Aim;
use super::fault::Fault;
use crate::deploy::Result;
use crate::finding::distinct;
use crate::finding::operator::operator_crashes;
use crate::operator::plan::Edit;
use crate::record::CoverageGap;
use crate::scenario::Trial;

const MAX_TRIED_ALONE: usize = 8;
const MAX_LOG_LINES: usize = 12;

/// The operator works again afterwards.
pub async fn find(bench: &mut Bench<'_>, suspects: &[Edit], trial: Trial) -> Result<Option<Fault>> {
    bench.announce("the search for what crashed it", []);
    bench.restart_operator().await?;
    let likely = match first_to_crash(bench, suspects).await? {
        // A crash can show late, when the next edit has been written.
        Some((at, _)) => Vec::from_iter(suspects[..=at].iter().rev().take(2)),
        // One edit may have made the operator give up on the copy before the next.
        None => Vec::from_iter(suspects.iter().take(MAX_TRIED_ALONE)),
    };
    for edit in likely {
        if let Some((_, log)) = first_to_crash(bench, from_ref(edit)).await? {
            let clause = edit.clause_on(&bench.copies.content);
            return Ok(Some(Fault {
                rule: &operator_crashes::RULE,
                draft: operator_crashes::draft(bench.original(), clause, last_words(&log)),
                trial: Some(trial),
                fields: edit.fields().collect(),
            }));
        }
    }
    let fields = distinct(suspects.iter().flat_map(Edit::fields));
    bench
        .ctx
        .deploy
        .recorder()
        .emit(CoverageGap::CrashNotRepeated(fields));
    Ok(None)
}

/// Gives one copy each edit in turn. Returns the log too.
async fn first_to_crash(bench: &mut Bench<'_>, edits: &[Edit]) -> Result<Option<(usize, String)>> {
    if bench.is_down {
        return Ok(None);
    }
    let (copies, patience) = (bench.new_copies(1), bench.usual.patience);
    bench.create(&copies).await?;
    bench.settle_new(&copies, Aim::Built).await?;
    let mut found = None;
    for (at, edit) in edits.iter().enumerate() {
        if bench.has_crashed() {
            break;
        }
        let content = edit.applied_to(&bench.copies.content);
        bench.write(&[(&copies[0], &content)]).await?;
        let wait = if at + 1 == edits.len() {
            patience
        } else {
            2 * bench.usual.quiet
        };
        bench.settle(&copies, wait, |_, _| false).await?;
        if bench.has_crashed() {
            found = Some((at, bench.operator.log(true, bench.ctx).await));
        }
    }
    bench.remove(&copies).await?;
    if bench.has_crashed() {
        bench.restart_operator().await?;
    }
    Ok(found)
}

/// Go's panic comes before its stack, and most others' errors after.
fn last_words(log: &str) -> Vec<String> {
    let lines = Vec::from_iter(log.lines().filter(|it| !it.trim().is_empty()));
    let panic = lines
        .iter()
        .position(|it| regex!(r"^(panic|fatal error):|panicked at").is_match(it));
    let start = panic.unwrap_or(lines.len().saturating_sub(MAX_LOG_LINES));
    (lines[start..].iter().take(MAX_LOG_LINES))
        .map(|it| (*it).to_owned())
        .collect()
}
