//! Most of a CRD is a schema that no value changes, and that would take most of the time.

use std::borrow::Cow;

use regex::regex;

/// Of a template or of what it made. Every line keeps its number if `keeps_lines`.
pub fn without_crd_schemas(text: &str, keeps_lines: bool) -> Cow<'_, str> {
    const HEADING: &str = "openAPIV3Schema:";
    if !text.contains(HEADING) {
        return text.into();
    }
    let depth = |line: &str| line.len() - line.trim_start_matches(' ').len();
    let (mut short, mut lines) = (String::new(), text.split_inclusive('\n').peekable());
    while let Some(line) = lines.next() {
        short += line;
        if line.trim() != HEADING {
            continue;
        }
        // A text in quotes may go on at any depth.
        let is_inside =
            |it: &&str| depth(it) > depth(line) || !regex!(r#"^ *([-#{]|[\w"']+:)"#).is_match(it);
        let schema = Vec::from_iter(std::iter::from_fn(|| lines.next_if(is_inside)));
        // A description may quote a template, which is an action that prints a string.
        let is_program = |it: &&str| it.contains("{{") && regex!(r"\{\{-? *[.$a-z]").is_match(it);
        let goes_on = lines
            .peek()
            .is_some_and(|it| it.trim_start().starts_with("{{"));
        let is_cut_short = goes_on && lines.peek().is_some_and(|it| !it.contains("end"));
        if schema.is_empty() || is_cut_short || schema.iter().any(is_program) {
            short.extend(schema);
            continue;
        }
        short += &format!("{}  type: object", " ".repeat(depth(line)));
        short += &"\n".repeat(if keeps_lines { schema.len() } else { 1 });
    }
    short.into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_schema_that_is_plain_text_is_left_out() {
        let crd = |schema| format!("  openAPIV3Schema:\n    a: 1\n\n    {schema}\nserved: true\n");
        assert_eq!(
            without_crd_schemas(&crd("b: 2"), true),
            "  openAPIV3Schema:\n    type: object\n\n\nserved: true\n"
        );
        assert_eq!(
            without_crd_schemas(&crd("b: 'one\n \ttwo'"), false),
            "  openAPIV3Schema:\n    type: object\nserved: true\n"
        );
        let templated = crd("b: {{ .Values.b }}");
        assert_eq!(without_crd_schemas(&templated, true), templated);
    }
}
