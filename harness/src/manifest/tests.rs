use std::path::Path;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

use super::split::split;
use super::*;
use crate::kube::HookPhase;

fn object(kind: &str, name: &str, annotations: &str) -> String {
    format!(
        "apiVersion: v1\nkind: {kind}\nmetadata:\n  name: {name}\n  annotations: {{{annotations}}}\n"
    )
}

fn documents(text: &str) -> Vec<Document> {
    split(text.as_bytes(), "m.yaml").unwrap()
}

fn values(bytes: &[u8]) -> Vec<Value> {
    split(bytes, "m.yaml")
        .unwrap()
        .iter()
        .map(|document| document.value().unwrap())
        .collect()
}

fn names<'a>(documents: impl IntoIterator<Item = &'a Document>) -> Vec<&'a str> {
    documents
        .into_iter()
        .map(|document| document.name.as_str())
        .collect()
}

fn refusal(text: &str) -> String {
    split(text.as_bytes(), "m.yaml").unwrap_err().to_string()
}

/// The expected values are what `kubectl label --local -o json` printed for this text.
#[test]
fn values_are_read_as_kubectl_reads_them() {
    let text = object("X", "a", "")
        + "s:
  words: [yes, 'yes', \"no\", !!str on, ! on, !foo on, ~, 1:30, 2001-01-01, ._5, 1e999]
  numbers: [0644, 0o17, 1_000, 089, 1.0, 1.30, 1e3, .5, 0x1F, -0b11, +1, 1_0.5]
  y: 1
  b: &b {k: 1, j: 1}
  c: {k: 2, <<: *b}
  d: {<<: [{k: 5}, *b], j: 3}
  e: 1
  e: 2
  t: |
    x";
    let expected = json!({
        "words": [true, "yes", "no", "on", "on", "on", null, "1:30", "2001-01-01", "._5", "1e999"],
        "numbers": [420, 15, 1000, 89, 1, 1.3, 1000, 0.5, 31, -3, 1, 10.5],
        "true": 1, "b": {"k": 1, "j": 1}, "c": {"k": 1, "j": 1}, "d": {"k": 5, "j": 3},
        "e": 2, "t": "x\n",
    });
    assert_eq!(values(text.as_bytes())[0]["s"], expected);
}

#[test]
fn files_as_people_save_them_hold_the_same_objects() {
    let (a, b) = (object("ConfigMap", "a", "k: é"), object("Secret", "b", ""));
    let clean = format!("{a}---\n{b}");
    let expected = values(clean.as_bytes());
    let with_bom = format!("\u{feff}{clean}");
    let list = json!({"apiVersion": "v1", "kind": "List", "items": expected});
    let variants: [Vec<u8>; 9] = [
        with_bom.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        with_bom.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        with_bom.into(),
        clean.replace('\n', "\r\n").into(),
        format!("---\n# nothing\n--- # first\n{a}...\n---\n\n---\nnull\n---\n{b}---").into(),
        format!("{:#}\n{}", expected[0], expected[1]).into(),
        format!("{}\n---\n{b}", expected[0]).into(),
        format!("{list:#}").replace("  ", "\t").into(),
        format!("apiVersion: v1\nkind: List\nitems: [{list}]").into(),
    ];
    assert_eq!(expected.len(), 2);
    for variant in variants {
        assert_eq!(
            values(&variant),
            expected,
            "{}",
            String::from_utf8_lossy(&variant)
        );
    }
}

#[test]
fn a_typed_list_gives_its_items_their_kind() {
    let list = documents(
        "apiVersion: apps/v1\nkind: DeploymentList\nitems:\n- metadata: {generateName: a-}",
    );
    assert_eq!(
        (&*list[0].group, &*list[0].kind, list[0].generated),
        ("apps", "Deployment", true)
    );
}

#[test]
fn refusals_name_the_line_and_the_cause() {
    let first = object("Pod", "a", "");
    let refusals = [
        "---\nkind: Pod\n",
        "--- {a: b}\n",
        "---\na: 1\nb: c: d\n",
        "---\n- a\n",
    ]
    .map(|rest| refusal(&format!("{first}{rest}")));
    insta::assert_snapshot!(refusals.join("\n") + "\n" + &refusal(&object("Pod", "no", "")), @r"
    m.yaml:7: this is not a Kubernetes object: it has no `apiVersion`
    m.yaml:6: kubectl allows only a comment after `---`
    m.yaml:8: mapping values are not allowed in this context
    m.yaml:7: this is not a Kubernetes object: it has no `apiVersion`
    m.yaml:1: `metadata.name` must be text, but YAML reads it as false; quote it
    ");
}

#[test]
fn limits_are_refusals() {
    let head = "apiVersion: v1\nkind: X\nmetadata:\n  name: a\n";
    let levels =
        (1..12).map(|n| format!("  a{n}: &a{n} [{}]\n", format!("*a{},", n - 1).repeat(9)));
    let bomb = format!("{head}  a0: &a0 x\n{}", levels.collect::<String>());
    assert!(refusal(&bomb).contains("aliases expand"));
    let wide = format!(
        "{head}  a: &a {}\n  b: [{}]",
        "x".repeat(1 << 20),
        "*a,".repeat(2000)
    );
    assert!(refusal(&wide).contains("aliases expand"));
    for depth in [200, 1_000_000] {
        let deep = format!("{head}  a: {}{}", "[".repeat(depth), "]".repeat(depth));
        assert!(refusal(&deep).contains("nested more than 128"));
    }
    assert!(refusal(&format!("{head}a: [{}]", "a,".repeat(1_000_000))).contains("lines and items"));
    assert!(
        read(Path::new("/dev/zero"))
            .unwrap_err()
            .message
            .contains("128 MiB")
    );
}

#[test]
fn shapes_that_would_swamp_the_parser_are_refused_before_it_starts() {
    assert!(refusal(&"- ".repeat(2_000_000)).contains("lines and items"));
    assert!(refusal(&("[".repeat(9000) + &"a,".repeat(900_000))).contains("128 deep"));
}

#[test]
fn lines_that_end_in_cr_alone_lose_no_object() {
    let one = format!("# c\n{}", object("X", "a", "")).replace('\n', "\r");
    assert_eq!(names(&documents(&one)), ["a"]);
    assert!(refusal(&format!("{one}---\r{one}")).contains("CR alone"));
}

#[test]
fn hooks_follow_helm() {
    let hook = |kind, name, more: &str| {
        object(
            kind,
            name,
            &format!("helm.sh/hook: 'test-success, Pre-Install', {more}"),
        )
    };
    let all = documents(
        &[
            hook("ServiceAccount", "b", "helm.sh/hook-weight: heavy"),
            hook(
                "Job",
                "a",
                "helm.sh/hook-delete-policy: 'hook-succeeded, hook-failed'",
            ),
            hook("Job", "z", "helm.sh/hook-weight: '-1'"),
            hook("Secret", "a", ""),
            object("Job", "dropped", "helm.sh/hook: 'crd-install,pre-install'"),
            object("Job", "plain", "helm.sh/resource-policy: keep"),
        ]
        .join("---\n"),
    );
    let ordered = hooks_in_order(&all, HookPhase::PreInstall);
    assert_eq!(names(ordered.iter().copied()), ["z", "a", "a", "b"]);
    assert_eq!(ordered[1].kind, "Secret");
    assert_eq!(hooks_in_order(&all, HookPhase::Test).len(), 4);
    let policy = |at: usize| {
        all[at]
            .hook
            .as_ref()
            .map(|h| (h.delete_before, h.delete_on_success, h.delete_on_failure))
    };
    assert_eq!(
        [policy(0), policy(1), policy(5)],
        [Some((true, false, false)), Some((false, true, true)), None]
    );
    assert!(all[4].hook.as_ref().unwrap().phases.is_empty());
    assert!(all[5].keep && !all[4].keep);
}

#[test]
fn install_order_is_stable_with_unknown_kinds_last() {
    let kinds = [
        ("Widget", "w"),
        ("Job", "j2"),
        ("Apple", "a"),
        ("Job", "j1"),
        ("Namespace", "ns"),
    ];
    let mut all = documents(
        &kinds
            .map(|(kind, name)| object(kind, name, ""))
            .join("---\n"),
    );
    sort_for_install(&mut all);
    assert_eq!(names(&all), ["ns", "j2", "j1", "w", "a"]);
}

#[test]
fn a_source_comment_covers_every_document_of_its_file() {
    let sources = [
        "c/crds/a.yaml",
        "",
        "c/templates/crds/a.yaml",
        "c/charts/sub/crds/a.yaml",
        "crds/templates/a.yaml",
    ];
    let text = sources.map(|source| match source {
        "" => object("X", "a", ""),
        _ => format!("# Source: {source}\n{}", object("X", "a", "")),
    });
    let flags: Vec<bool> = documents(&text.join("---\n"))
        .iter()
        .map(|d| d.in_crds_folder)
        .collect();
    assert_eq!(flags, [true, true, false, true, false]);
}

#[test]
fn a_folder_is_read_by_name_without_its_subfolders() {
    let folder = tempfile::tempdir().unwrap();
    assert!(read(folder.path()).is_err());
    std::fs::create_dir(folder.path().join("sub")).unwrap();
    for (file, name) in [
        ("b.yml", "b"),
        ("a.yaml", "a"),
        ("c.txt", "c"),
        ("sub/d.yaml", "d"),
    ] {
        std::fs::write(folder.path().join(file), object("X", name, "")).unwrap();
    }
    assert_eq!(names(&read(folder.path()).unwrap()), ["a", "b"]);
}

#[test]
fn json_that_yaml_would_misread_is_rewritten_when_joined() {
    let text = "{\"apiVersion\":\"v1\",\"kind\":\"X\",\"metadata\":{\"name\":\"a\"},\"s\":\"\\ud83d\\ude00\\/\u{85}\"}";
    let joined = join(&documents(text));
    assert!(
        joined.starts_with("---\n") && joined.contains("\"😀/\\u0085\""),
        "{joined}"
    );
}

#[test]
#[ignore = "needs ../shared/data"]
fn real_operators_split_and_join() {
    let data = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../shared/data");
    let entries = data.read_dir().unwrap();
    for folder in entries
        .map(|entry| entry.unwrap().path())
        .filter(|path| path.is_dir())
    {
        for file in folder
            .read_dir()
            .unwrap()
            .map(|entry| entry.unwrap().path())
        {
            let all = read(&file).unwrap();
            let text = std::fs::read_to_string(&file).unwrap();
            assert_eq!(
                all.len(),
                text.lines()
                    .filter(|line| line.starts_with("kind:"))
                    .count()
            );
            for (document, again) in all.iter().zip(documents(&join(&all))) {
                assert_eq!(document.text.trim_end(), again.text.trim_end());
                assert_eq!(
                    document.value().unwrap()["metadata"]["name"],
                    *document.name
                );
            }
        }
    }
}

/// A document's text, and the value of its `data`.
fn any_document() -> impl Strategy<Value = (String, String)> {
    let line = prop::sample::select(vec![
        "---",
        "--- # c",
        "...",
        "# c",
        "a: b",
        "{",
        "é\"",
        "kind: List",
    ]);
    (prop::collection::vec(line, 1..4), 0..3usize, 0..3).prop_map(|(lines, blanks, style)| {
        let data = lines.join("\n") + "\n" + &"\n".repeat(blanks);
        let head = object("X", "a", "");
        let text = match style {
            0 => format!(
                "{head}data: |+\n  {}\n{}",
                lines.join("\n  "),
                "\n".repeat(blanks)
            ),
            1 => format!("# c\n{head}data: {}\n", json!(data)).replace('\n', "\r\n"),
            _ => format!(
                "{}\n",
                json!({"apiVersion": "v1", "kind": "X", "metadata": {"name": "a"}, "data": data})
            ),
        };
        (text, data)
    })
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn splitting_keeps_every_byte_and_joining_every_value(
        written in prop::collection::vec(any_document(), 1..5),
        separator in prop::sample::select(vec!["---\n", "---  \r\n", "--- # c\n", "---\n# empty\n---\n"]),
    ) {
        let file: String = written.iter().map(|(text, _)| format!("{separator}{text}")).collect();
        let all = documents(&file);
        prop_assert_eq!(all.len(), written.len());
        let reversed = values(join(all.iter().rev()).as_bytes());
        for ((document, (text, data)), again) in all.iter().zip(&written).zip(reversed.iter().rev()) {
            prop_assert_eq!(&*document.text, text);
            prop_assert_eq!(&again["data"], data);
        }
    }

    #[test]
    fn noise_is_refused_or_holds_no_object(text in "[-{}\\[\\]:,&*!|>#\"'aé \t\r\n]{0,40}") {
        prop_assert!(split(text.as_bytes(), "m").map_or(true, |all| all.is_empty()));
    }
}
