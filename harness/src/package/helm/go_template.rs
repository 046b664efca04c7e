//! Tells which functions a Go template calls.

use regex::bytes::regex;

fn tokens(template: &[u8]) -> impl Iterator<Item = &[u8]> {
    // A comment, or an action with its inside. A string may hold `}}`.
    let action = regex!(
        r#"(?s-u)\{\{(?:-\s)?\s*/\*.*?\*/|\{\{((?:"(?:\\.|[^"\\])*"|`[^`]*`|'(?:\\.|[^'\\])'|.)*?)\}\}"#
    );
    // A string, or a name with the `.` or `$` that makes it a field or a variable.
    let token = regex!(r#"(?s-u)"(?:\\.|[^"\\])*"|`[^`]*`|'(?:\\.|[^'\\])'|[.$]?\w+"#);
    let insides = action.captures_iter(template).filter_map(|it| it.get(1));
    let tokens = insides.flat_map(|inside| token.find_iter(inside.as_bytes()));
    tokens.map(|it| it.as_bytes())
}

pub fn calls(template: &[u8], function: &str) -> bool {
    tokens(template).any(|token| token == function.as_bytes())
}

/// Whether one of the template's strings would call it, if given to `tpl`.
pub fn quotes_call(template: &[u8], function: &str) -> bool {
    tokens(template).any(|token| holds_call(token, function))
}

/// The same for other text, such as a values file, whose own quoting is undone first.
pub fn holds_call(text: &[u8], function: &str) -> bool {
    let text = String::from_utf8_lossy(text);
    let lines = text.lines().filter(|it| !it.trim_start().starts_with('#'));
    let text = Vec::from_iter(lines).join("\n");
    let unquoted = text.replace("\\\"", "\"").replace("\\n", "\n");
    calls(unquoted.as_bytes(), function)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_call_is_seen_wherever_it_stands_in_an_action() {
        for template in [
            r#"{{ if lookup "v1" "Secret" "a" "b" }}"#,
            r#"{{- with lookup "v1" "Secret" "a" "b" -}}"#,
            r#"{{ else if lookup "v1" "Secret" "a" "b" }}"#,
            r#"{{ range (lookup "v1" "Node" "" "").items }}"#,
            r#"{{lookup "v1" "Secret" "a" "b"}}"#,
            r#"{{ "b" | lookup "v1" "Secret" "a" }}"#,
            "{{ $it :=\r\n\tlookup\r\n `v1` `Secret` `a` `b` }}",
            r#"{{ dig "}}" "\"" (lookup "v1" "Secret" "a" "b") }}"#,
            r#"{{/* it's "kept }} */}} # {{ lookup "v1" "Secret" "a" "b" }}"#,
        ] {
            assert!(calls(template.as_bytes(), "lookup"), "{template}");
        }
    }

    #[test]
    fn comments_text_strings_fields_and_variables_are_no_calls() {
        for template in [
            r#"{{/* {{ lookup "v1" "Secret" "a" "b" }} */}}"#,
            "{{- /*\n (lookup it) \n*/ -}}",
            "{{ .a }} mode = lookup first (lookup table) {{ .b }}",
            r#"{{ fail "try (lookup x)" }}"#,
            "{{ $lookup := .Values.lookup }}{{ $lookup }}{{ dnslookup }}",
        ] {
            assert!(!calls(template.as_bytes(), "lookup"), "{template}");
        }
    }
}
