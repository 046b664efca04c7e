use super::printer::{REFUSED, print};
use crate::explore::reader::Program;
use crate::explore::tests::generated::Generated;

pub fn assert_prints_what_parses(program: &Program) {
    let text = print(program);
    let again = Program::parse(&text).unwrap_or_else(|why| panic!("{why} in\n{text}"));
    assert_eq!(again.definitions.len(), program.definitions.len(), "{text}");
}

/// Without the guard around the whole.
fn printed(template: &str) -> String {
    let text = print(&Program::parse(template).unwrap());
    let body = text.strip_prefix("{{ if not .KindwalkIdle }}").unwrap();
    body.strip_suffix("{{ end }}").unwrap().into()
}

#[test]
fn a_printed_template_parses() {
    let awkward = [
        "{ {{- .a }}}",
        "{ {{- /* gone */ -}} { .a }}",
        "{{ `a\"\n\\` }}{{ 'x' }}{{ 1e3 }}{{ -1 }}{{ 0x10 }}",
        "{{ range $i, $it := .a }}{{ if $it }}{{ break }}{{ else if $i }}{{ continue }}{{ end }}{{ end }}",
        "{{ block \"b\" . }}{{ (.a).b.c }}{{ end }}{{ template \"b\" }}",
    ];
    let generated = (0..150).map(|seed| Generated::new(seed).template);
    for template in generated.chain(awkward.map(String::from)) {
        assert_prints_what_parses(&Program::parse(&template).unwrap());
    }
}

#[test]
fn trimming_is_done_as_go_does_it() {
    assert_eq!(printed("a \n{{- .b -}}\n c"), "a{{ .b }}c");
    assert!(printed("a {{- /* note */}}\nb").ends_with("\nb"));
}

#[test]
fn a_refusal_prints_a_mark_unless_nobody_would_see_it() {
    for template in [r#"{{ fail "no" }}"#, r#"{{ .a | required "no" }}"#] {
        let text = printed(template);
        assert!(text.contains(REFUSED) && !text.contains("\"no\""), "{text}");
    }
    let discarded = r#"{{ $_ := required "no" .a }}"#;
    assert_eq!(printed(discarded), discarded);
}
