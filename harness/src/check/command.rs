//! `command`: a script that must succeed.

use super::text;
use super::verdict::optional;
use crate::model::{Exit, Verdict};
use crate::scenario::CommandCheck;

pub fn judge(check: &CommandCheck, exit: Exit, output: &str, is_truncated: bool) -> Verdict {
    if !exit.is_success() {
        let last = output
            .trim_end()
            .rsplit('\n')
            .next()
            .filter(|line| !line.is_empty());
        let last = last.map(|line| text::line_at(line, 0));
        return Verdict::new(false, format!("{exit}{}", optional(": ", last)));
    }
    match check.text.is_empty() {
        true => Verdict::new(true, exit.to_string()),
        false => text::judge(&check.text, output, is_truncated),
    }
}

pub fn expectation(check: &CommandCheck) -> String {
    let mut lines = check.script.trim().lines();
    let (first, more) = (
        lines.next().unwrap_or_default(),
        lines.next().map_or("", |_| " ..."),
    );
    let output = (!check.text.is_empty()).then(|| text::expectation(&check.text));
    format!(
        "`{first}{more}` succeeds{}",
        optional(", and its output ", output)
    )
}
