//! The walks of an audit as one table: a row for each version to upgrade from, and a column for each route.

use indexmap::IndexSet;

use super::Console;
use super::console::colour;
use crate::record::{Severity, Standing};
use crate::report::{Walk, one_line};
use crate::scenario::Plan;

/// The keys of a plan's matrix that place it in the table.
pub const ROW: &str = "from";
pub const COLUMN: &str = "via";

/// `None` unless each plan has a place in it. A walk that did not start leaves its cell empty.
pub fn table(plans: &[Plan], walks: &[&Walk], console: &Console) -> Option<String> {
    let place = |plan: &Plan| {
        let others = plan
            .matrix
            .iter()
            .filter(|(key, _)| ![ROW, COLUMN].contains(&key.as_str()));
        let others = String::from_iter(others.map(|(key, value)| format!(", {key} {value}")));
        Some((
            one_line(&(plan.matrix.get(ROW)?.clone() + &others)),
            one_line(plan.matrix.get(COLUMN)?),
        ))
    };
    let places = plans.iter().map(place).collect::<Option<Vec<_>>>()?;
    let columns = IndexSet::<_>::from_iter(places.iter().map(|it| &it.1));
    let mut lines = vec![Vec::from_iter(
        ["From".to_owned()]
            .into_iter()
            .chain(columns.iter().map(|it| it.to_string())),
    )];
    for row in IndexSet::<_>::from_iter(places.iter().map(|it| &it.0)) {
        let cell = |column: &&String| {
            let (plan, _) = plans
                .iter()
                .zip(&places)
                .find(|(_, it)| (&it.0, &it.1) == (row, column))?;
            Some(cell(
                walks.iter().find(|it| it.info.name == plan.name)?,
                console,
            ))
        };
        let cells = columns.iter().map(|it| cell(it).unwrap_or_default());
        lines.push([row.clone()].into_iter().chain(cells).collect());
    }
    let width = |at: usize| {
        lines
            .iter()
            .map(|it| console::measure_text_width(&it[at]))
            .max()
            .unwrap_or_default()
    };
    let line = |cells: &Vec<String>| {
        let padded = cells
            .iter()
            .enumerate()
            .map(|(at, it)| console::pad_str(it, width(at), console::Alignment::Left, None));
        Vec::from_iter(padded).join("   ").trim_end().to_owned()
    };
    Some(Vec::from_iter(lines.iter().map(line)).join("\n") + "\n")
}

/// The status, and the rule of the worst open finding.
fn cell(walk: &Walk, console: &Console) -> String {
    let status = console.paint(colour(walk.end.status), &walk.end.status.to_string());
    let open = walk.open_findings_worst_first().into_iter();
    let open =
        open.filter(|it| it.standing() == Standing::Open && it.finding.severity > Severity::Note);
    let rules = IndexSet::<_>::from_iter(open.map(|it| &it.finding.rule));
    match (rules.first(), rules.len()) {
        (None, _) => status,
        (Some(rule), 1) => format!("{status}: {rule}"),
        (Some(rule), count) => format!("{status}: {rule} +{}", count - 1),
    }
}
