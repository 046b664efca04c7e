//! Why Helm could not render a chart.

use indexmap::IndexSet;

use super::cause::{Cause, Refusal};
use super::messages::{matches, release_id};
use crate::finding::Facts;
use crate::record::Operation;
use crate::wording::listed;

const MAX_KEYS: usize = 4;

/// Helm's words, from the template's name to the end of what the chart says.
pub struct TemplateError<'a>(&'a str);

impl<'a> TemplateError<'a> {
    /// `output` ends with Helm's. A chart's own message may hold any text, blank lines too.
    pub fn find(output: &'a str) -> Option<Self> {
        let pattern = r#"(?s)Error: (?:[\w ]+: )??((?:(?:execution|parse) error at |YAML parse error on |values don't meet |template: \S+:\d+|\w\S*/templates/\S+:\d+).*?)(?:\nUse --debug flag|\z)"#;
        let found = matches(pattern, output).first()?.get(1)?;
        Some(Self(found.as_str().trim_end()))
    }

    pub fn on_one_line(&self) -> String {
        let line = Vec::from_iter(self.0.split_whitespace()).join(" ");
        line.trim_end_matches('.').to_owned()
    }

    /// As Helm printed it, if that took several lines.
    pub fn lines(&self) -> Vec<String> {
        let lines = self
            .0
            .lines()
            .map(str::trim_end)
            .filter(|it| !it.is_empty());
        let lines = Vec::from_iter(lines.map(str::to_owned));
        if lines.len() > 1 { lines } else { Vec::new() }
    }

    /// No value can mend it.
    fn is_of_syntax(&self) -> bool {
        self.0.starts_with("YAML parse error") || self.0.starts_with("parse error")
    }

    /// The values that it asks for, by the surest of the ways in which it names any.
    fn keys(&self) -> IndexSet<String> {
        let patterns = [
            r#"--set(?:-\w+)?[ =]['"]?([\w.\[\]-]+)="#,
            r#"\.Values\.([\w.]*\w)"#,
            r#"\b([a-z]\w+(?:\.[a-z]\w+)+|[a-z]+[A-Z]\w*)['"`]? (?:is required|is missing|must (?:not )?be)"#,
            r#"['"`]([a-z][\w.]*\w)['"`] (?:is required|is missing|must (?:not )?be)"#,
            r#"(?i:set|provide|specify|define) (?:a value for |the value )?(?:['"`]([a-z][\w.]*\w)['"`]|([a-z]\w+(?:\.[a-z]\w+)+|[a-z]+[A-Z]\w*))"#,
        ];
        let named = patterns.into_iter().map(|pattern| {
            let all = matches(pattern, self.0).into_iter();
            let keys = all.filter_map(|it| it.iter().skip(1).flatten().next());
            keys.map(|key| key.as_str().to_owned()).collect()
        });
        let mut ways = [self.missing_by_schema()].into_iter().chain(named);
        ways.find(|keys| !keys.is_empty()).unwrap_or_default()
    }

    /// Helm words these in one way from 3.18.5, and in another before.
    fn missing_by_schema(&self) -> IndexSet<String> {
        let pattern = r"- at '/?([^']*)': missing propert\w+ ([^\n]+)|- (?:\(root\)|([\w.]*)): (\w+) is required";
        let mut keys = IndexSet::new();
        for found in matches(pattern, self.0) {
            let group = |a, b| found.get(a).or(found.get(b)).map_or("", |it| it.as_str());
            for name in group(2, 4).split(", ") {
                let key = format!(
                    "{}.{}",
                    group(1, 3).replace('/', "."),
                    name.trim_matches('\'')
                );
                keys.insert(key.trim_start_matches('.').to_owned());
            }
        }
        keys
    }
}

pub(super) fn refusal(facts: &Facts, output: &str) -> Option<Refusal> {
    let error = TemplateError::find(output)?;
    let clause = format!("the chart does not render: {}", error.on_one_line());
    let refusal = Refusal {
        quote: error.lines(),
        ..Refusal::one(Cause::Other, release_id(facts), clause)
    };
    if error.is_of_syntax() {
        return Some(refusal);
    }
    let (cause, need) = (Cause::MissingValue, how_to_give(error.keys(), facts));
    Some(Refusal { cause, ..refusal }.needing(need))
}

fn how_to_give(mut keys: IndexSet<String>, facts: &Facts) -> String {
    if !facts.is_audit {
        let what = match keys.is_empty() {
            true => "what it asks for".into(),
            false => listed(keys.iter().map(|key| format!("`{key}`")), MAX_KEYS),
        };
        return format!("Set {what} in the package's `values`.");
    }
    if keys.is_empty() {
        keys.insert("KEY".into());
    }
    let flags = keys
        .iter()
        .take(MAX_KEYS)
        .map(|key| format!("--set {key}=VALUE"));
    let flags = Vec::from_iter(flags).join(" ");
    let file = match facts.package.map(|step| step.operation) {
        Some(Operation::Upgrade) => "--to-values",
        _ => "--values",
    };
    format!("Give what it asks for with `{flags}` or `{file} FILE`.")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_values_are_named_however_the_chart_asks_for_them() {
        let fail = |text| format!("execution error at (shop/templates/a.yaml:5:4): {text}");
        let schema = |text| {
            format!(
                "values don't meet the specifications of the schema(s) in the following chart(s):\nshop:\n{text}\n"
            )
        };
        for (error, keys) in [
            (
                fail("\nGone.\n\n  add '--set db.clusterId=$ID' to the command"),
                &["db.clusterId"][..],
            ),
            (
                fail("A valid .Values.auth.token is needed"),
                &["auth.token"],
            ),
            (fail("tillId is required"), &["tillId"]),
            (fail("`domain` must be set"), &["domain"]),
            (fail("Please set auth.password."), &["auth.password"]),
            (fail("a token is required"), &[]),
            (
                schema("- at '': missing properties 'a', 'b'\n- at '/c/d': missing property 'e'"),
                &["a", "b", "c.d.e"],
            ),
            (
                schema("- (root): a is required\n- c.d: e is required"),
                &["a", "c.d.e"],
            ),
        ] {
            let output = format!("Error: UPGRADE FAILED: {error}");
            assert_eq!(
                Vec::from_iter(TemplateError::find(&output).unwrap().keys()),
                keys,
                "{error}"
            );
        }
    }

    #[test]
    fn other_errors_that_speak_of_a_template_are_not_helms() {
        let output =
            r#"Error: UPGRADE FAILED: Job.batch "a" is invalid: spec.template: Invalid value"#;
        assert!(TemplateError::find(output).is_none());
        assert!(TemplateError::find("Error: a hook cannot read /app/templates/a.html:3").is_none());
    }
}
