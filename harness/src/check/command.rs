//! `command`: a script that must succeed.

use super::text;
use super::verdict::optional;
use crate::kube::error_lines;
use crate::record::{Exit, Verdict};
use crate::scenario::CommandCheck;
use crate::wording::counted;

/// How many lines of a long output are shown: the first, the errors after those, and the last.
const HEAD_LINES: usize = 5;
const ERROR_LINES: usize = 5;
const TAIL_LINES: usize = 15;

pub fn judge(check: &CommandCheck, exit: Exit, output: &str, is_truncated: bool) -> Verdict {
    if !exit.is_success() {
        let shown = excerpt(output);
        let shown = Some(shown).filter(|text| !text.is_empty());
        return Verdict::new(false, format!("{exit}{}", optional(": ", shown)));
    }
    match check.text.is_empty() {
        true => Verdict::new(true, exit.to_string()),
        false => text::judge(&check.text, output, is_truncated),
    }
}

/// The last line is often only a wrapper's, such as that of `kubectl exec`.
fn excerpt(output: &str) -> String {
    let lines = Vec::from_iter(output.lines().filter(|line| !line.trim().is_empty()));
    let shown = |lines: &[&str]| Vec::from_iter(lines.iter().map(|it| text::line_at(it, 0)));
    if lines.len() <= HEAD_LINES + ERROR_LINES + TAIL_LINES {
        return shown(&lines).join("\n");
    }
    let (head, rest) = lines.split_at(HEAD_LINES);
    let (middle, tail) = rest.split_at(rest.len() - TAIL_LINES);
    let between = middle.join("\n");
    let errors = error_lines(&between).into_iter().map(|(line, _)| line);
    let errors = Vec::from_iter(errors.take(ERROR_LINES));
    let left_out = counted(middle.len() - errors.len(), "other line");
    let note = vec![format!("[{left_out} left out]")];
    let parts = [shown(head), shown(&errors), note, shown(tail)];
    parts.concat().join("\n")
}

pub fn expectation(check: &CommandCheck) -> String {
    let mut lines = check.script.trim().lines();
    let first = lines.next().unwrap_or_default();
    let more = lines.next().map_or("", |_| " ...");
    let output = (!check.text.is_empty()).then(|| text::expectation(&check.text));
    let place = optional(" in ", check.exec.clone());
    format!("`{first}{more}` succeeds{place}") + &optional(", and its output ", output)
}

#[cfg(test)]
mod tests {
    use super::excerpt;

    #[test]
    fn an_error_in_the_middle_of_a_long_output_is_shown() {
        let rows = "a row\n".repeat(50);
        let shown = excerpt(&format!("first\n{rows}ERROR: no such table\n{rows}last\n"));
        assert!(shown.starts_with("first\n") && shown.ends_with("\nlast"));
        assert!(shown.contains("\nERROR: no such table\n[82 other lines left out]\n"));
    }
}
