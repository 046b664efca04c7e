//! Finds the lines of a container's log that tell of an error.

use indexmap::IndexMap;
use regex::{Regex, regex};

/// The same for lines that only repeat each other. A controller logs one error at each level that it passes.
pub fn shape(line: &str) -> String {
    // Times, counters and IDs, by which the repeats of a line differ.
    let steady = |text| regex!(r"\b[0-9a-f]{8}-[0-9a-f-]{27}\b|\d+").replace_all(text, "#");
    // A structured line has the error, and the name of the object that it is about.
    let field = |pattern: &Regex| Some(pattern.captures(line)?.get(1)?.as_str());
    let Some(cause) = field(regex!(r#"\berr(?:or)?"?\s*[=:]\s*"((?:[^"\\]|\\.)+)""#)) else {
        return steady(line).into_owned();
    };
    let name = field(regex!(r#"\bname"?\s*[=:]\s*"([^"]*)""#));
    format!("{} {}", name.unwrap_or_default(), steady(cause))
}

/// The last of each run of like lines, with how many there were, in the order in which they first came.
pub fn error_lines(log: &str) -> Vec<(&str, usize)> {
    let mut found: IndexMap<String, (&str, usize)> = IndexMap::new();
    for line in log.lines().filter(|line| is_error(line)) {
        let entry = found.entry(shape(line)).or_default();
        *entry = (line, entry.1 + 1);
    }
    found.into_values().collect()
}

fn is_error(line: &str) -> bool {
    let error_word = regex!(
        r"(?ix) (error|exception)\b
        | \b(fatal|panic(ked)?|failed|failure|denied|forbidden|invalid|refused|cannot|unable)\b"
    );
    let stack_frame = regex!(r"^\s+(at |\S+\.go:\d+)|^\S+$");
    match initial_of_level(line) {
        Some('e' | 'f' | 'p' | 'c' | 's') => true,
        Some('t' | 'd' | 'i' | 'n') => false,
        _ => error_word.is_match(line) && !stack_frame.is_match(line),
    }
}

/// Of a line's own level, as zap, klog, logrus, slog and most others write it.
fn initial_of_level(line: &str) -> Option<char> {
    let level = regex!(
        r#"(?x) ^([IWEF])\d{4}\x20
        | (?i:\b(?:level|lvl|severity)"?\s*[=:]\s*"?([a-z]+))
        | \b(TRACE|DEBUG|INFO|WARN|WARNING|ERROR|FATAL|PANIC|CRITICAL|SEVERE)\b
        | \t(debug|info|warn|error|fatal|panic)\t | \[(debug|info|notice|warn|error|crit|emerg)\]"#
    );
    let level = level.captures(line)?.iter().skip(1).flatten().next()?;
    level.as_str().to_ascii_lowercase().chars().next()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_lines_own_level_decides_before_its_words() {
        for line in [
            "2026-01-01T00:00:00Z\tERROR\tReconciler error\t{\"name\": \"first\"}",
            r#"{"level":"error","msg":"no such size"}"#,
            r#"time=1 level=ERROR msg="no such size""#,
            "E0101 00:00:00.000001       1 reflector.go:150] no such size",
            "W0101 00:00:00.000001       1 reflector.go:150] failed to list pods",
            "2026/01/01 [emerg] 1#1: unknown directive",
            "panic: runtime error: index out of range",
            "java.lang.IllegalStateException: no such size",
            "cannot open /etc/tls/tls.crt",
        ] {
            assert!(is_error(line), "{line}");
        }
        for line in [
            "2026-01-01T00:00:00Z\tINFO\tStarting\t{\"failurePolicy\": \"Fail\", \"error\": null}",
            r#"{"level":"info","msg":"0 failed, ERROR budget is whole"}"#,
            "I0101 00:00:00.000001       1 leaderelection.go:250] failed once, trying again",
            "W0101 00:00:00.000001       1 warnings.go:70] v1beta1 is deprecated",
            "github.com/go-logr/zapr.(*zapLogger).Error",
            "\t/workspace/vendor/github.com/pkg/errors/error.go:12",
            "\tat org.example.Widget.failed(Widget.java:12)",
            "listening on :8080",
        ] {
            assert!(!is_error(line), "{line}");
        }
    }

    #[test]
    fn one_error_of_one_object_is_one_line_whoever_logs_it() {
        let log = r#"ERROR parsing {"name": "a", "error": "no \"size\""}
ERROR Reconciler error {"name": "a", "error": "no \"size\""}
ERROR Reconciler error {"name": "b", "error": "no \"size\""}
ERROR Reconciler error {"name": "a", "error": "no \"colour\""}"#;
        let lines: Vec<&str> = log.lines().collect();
        assert_eq!(
            error_lines(log),
            [(lines[1], 2), (lines[2], 1), (lines[3], 1)]
        );
    }

    #[test]
    fn repeats_count_as_one_line() {
        let log = "10:01 ERROR no size 1b4e28ba-2fa1-11d2-883f-0016d3cca427\n10:02 ERROR no colour\n\
                   10:03 ERROR no size ffffaaaa-bbbb-cccc-dddd-eeeeffffaaaa";
        let lines: Vec<&str> = log.lines().collect();
        assert_eq!(error_lines(log), [(lines[2], 2), (lines[1], 1)]);
    }
}
