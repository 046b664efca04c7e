//! Why Helm could not render a chart.

use indexmap::IndexSet;
use regex::regex;

use super::groups::groups;

#[derive(Clone, Debug, PartialEq)]
pub struct TemplateError {
    pub problem: TemplateProblem,
    /// The template and its line. If a helper broke, the helper's. YAML has no line of the template.
    pub place: Option<(String, Option<usize>)>,
    /// Helm's words, from the template's name to the end of what the chart says.
    text: String,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum TemplateProblem {
    /// The chart's own `fail` or `required`.
    Refused,
    /// The chart's schema does not allow the values.
    Schema,
    /// A template broke as it ran, as on a nil pointer.
    Broke,
    /// A template cannot be parsed, whatever the values.
    Syntax,
    /// What a template made is not YAML.
    Yaml,
}

impl TemplateError {
    /// `output` ends with Helm's. A chart's own message may hold any text, blank lines too.
    pub fn find(output: &str) -> Option<Self> {
        let error = regex!(
            r"(?s)Error: (?:[\w ]+: )??(((?:execution|parse) error at |YAML parse error on |values don't meet |template: \S+:\d+|\w\S*/templates/\S+:\d+).*?)(?:\nUse --debug flag|\z)"
        );
        let (_, [text, opening]) = error.captures(output)?.extract();
        let problem = match opening {
            "execution error at " => TemplateProblem::Refused,
            "values don't meet " => TemplateProblem::Schema,
            "parse error at " => TemplateProblem::Syntax,
            "YAML parse error on " => TemplateProblem::Yaml,
            _ => TemplateProblem::Broke,
        };
        let places = groups(
            regex!(r#"(?:^|[\s(])([^\s(:"]+/templates/[^\s:]+):(\d*)"#),
            text,
        );
        let place = match problem {
            TemplateProblem::Schema => None,
            TemplateProblem::Broke => places.last(),
            _ => places.first(),
        };
        Some(Self {
            problem,
            place: place.map(|[file, line]| (file.clone(), line.parse().ok())),
            text: text.trim_end().into(),
        })
    }

    pub fn on_one_line(&self) -> String {
        let line = Vec::from_iter(self.text.split_whitespace()).join(" ");
        line.trim_end_matches('.').to_owned()
    }

    /// Of a template that broke, the innermost expression and what is wrong with it.
    pub fn cause(&self) -> String {
        let line = self.on_one_line();
        match self.problem {
            TemplateProblem::Yaml => line.rsplit(": ").next().unwrap_or_default().to_owned(),
            _ => line
                .rfind(" at <")
                .map_or(format!("with {line}"), |at| line[at + 1..].to_owned()),
        }
    }

    /// Whether it fails with any values that get there, as when the dot is not what it takes it for.
    pub fn is_of_the_program(&self) -> bool {
        let cause = self.cause();
        let nil_values =
            regex!(r"^at <\$?\.Values\.(\w+)[^>]*>: nil pointer evaluating interface \{\}\.(\w+)");
        let any_values = regex!(
            r"(?x)can't\ evaluate\ field\ (Values|Release|Chart|Capabilities|Template|Files)\b
            |^at\ <\$?\.(Release|Chart|Capabilities|Template|Files)\.[^>]*>:\ nil\ pointer
            |to\ non-function|wrong\ number\ of\ args|no\ template\ |not\ defined|has\ arguments\ but"
        );
        any_values.is_match(&cause) || nil_values.captures(&cause).is_some_and(|it| it[1] == it[2])
    }

    /// Whether a function refused its argument's content, as `semver` does.
    pub fn is_of_a_function(&self) -> bool {
        regex!(r"error calling \w+: ").is_match(&self.cause())
    }

    /// As Helm printed it, if that took several lines.
    pub fn lines(&self) -> Vec<String> {
        let lines = self.text.lines().map(str::trim_end);
        let lines = Vec::from_iter(lines.filter(|it| !it.is_empty()).map(str::to_owned));
        if lines.len() > 1 { lines } else { Vec::new() }
    }

    /// The values that it asks for, by the surest of the ways in which it names any.
    pub fn keys(&self) -> IndexSet<String> {
        let patterns = [
            regex!(r#"--set(?:-\w+)?[ =]['"]?([\w.\[\]-]+)="#),
            regex!(r"\.Values\.([\w.]*\w)"),
            regex!(
                r#"\b([a-z]\w+(?:\.[a-z]\w+)+|[a-z]+[A-Z]\w*)['"`]? (?:is required|is missing|must (?:not )?be)"#
            ),
            regex!(r#"['"`]([a-z][\w.]*\w)['"`] (?:is required|is missing|must (?:not )?be)"#),
            regex!(
                r#"(?i:set|provide|specify|define) (?:a value for |the value )?(?:['"`]([a-z][\w.]*\w)['"`]|([a-z]\w+(?:\.[a-z]\w+)+|[a-z]+[A-Z]\w*))"#
            ),
        ];
        let named = patterns.into_iter().map(|pattern| {
            let all = groups(pattern, &self.text).into_iter();
            all.map(|[one, other]| one + &other).collect()
        });
        let mut ways = [self.missing_by_schema()].into_iter().chain(named);
        ways.find(|keys| !keys.is_empty()).unwrap_or_default()
    }

    /// Helm words these in one way from 3.18.5, and in another before.
    fn missing_by_schema(&self) -> IndexSet<String> {
        let missing = regex!(
            r"- at '/?([^']*)': missing propert\w+ (.+)|- (?:\(root\)|([\w.]*)): (\w+) is required"
        );
        let mut keys = IndexSet::new();
        for [pointer, names, path, name] in groups(missing, &self.text) {
            let parent = pointer.replace('/', ".") + &path;
            for name in (names + &name).split(", ") {
                let key = format!("{parent}.{}", name.trim_matches('\''));
                keys.insert(key.trim_start_matches('.').to_owned());
            }
        }
        keys
    }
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
