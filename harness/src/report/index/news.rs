//! What got worse since an earlier run, for the top of the index.

use super::overview::Index;
use crate::report::diff::{Pair, pairs, regressions};
use crate::report::document::outline::*;
use crate::report::text::{capitalized, excess, truncated};
use crate::report::walk::Walk;
use crate::wording::listed;

const MAX_LISTED: usize = 50;

pub(super) fn news(index: &Index, earlier: &[Walk], format: Format) -> Block {
    let section = |block: Block| block.section("new", "New since the last run");
    if earlier.is_empty() {
        return section(text("There is no earlier run to compare with.").into());
    }
    let pairs = pairs(earlier, index.latest.iter().map(|entry| entry.walk));
    let item = |pair: &Pair| {
        let walk = pair.after?;
        let entry = index.latest.iter().find(|it| std::ptr::eq(it.walk, walk))?;
        let clauses = Some(regressions(pair.before, walk)).filter(|it| !it.is_empty())?;
        let sentence = truncated(&capitalized(&clauses.join("; ")));
        let name = link(entry.address(format), pair.label.clone());
        Some(Block::from(spans![name, ": ", message(&sentence), "."]))
    };
    let mut items = Vec::from_iter(pairs.iter().filter_map(item));
    let hidden = excess(items.len(), MAX_LISTED, "more walk");
    items.truncate(MAX_LISTED);
    let gone = pairs.iter().filter(|it| it.after.is_none());
    let gone = Vec::from_iter(gone.map(|it| &it.label));
    section(blocks![
        items.is_empty().then(|| text("No fault is new.")),
        Block::List(items),
        hidden.map(|more| text(format!("And {more}."))),
        (!gone.is_empty())
            .then(|| text(format!("No longer walked: {}.", listed(gone, MAX_LISTED))))
    ])
}
