use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

fn with_secret(secret: &str) -> Redactor {
    let mut redactor = Redactor::default();
    assert!(redactor.learn(secret.as_bytes()));
    redactor
}

#[test]
fn a_learnt_value_is_masked_plain_and_in_base64() {
    let mut redactor = with_secret("open \"sesame\"");
    assert!(!redactor.learn(b"true") && !redactor.learn(b"open \"sesame\""));
    assert_eq!(
        redactor.mask(r#"open "sesame" b3BlbiAic2VzYW1lIg== open \"sesame\" true"#),
        "[masked] [masked] [masked] true"
    );
}

#[test]
fn a_learnt_value_is_masked_within_other_base64_and_when_truncated() {
    let mut redactor = with_secret("correct horse, battery");
    for user in ["a:", "ab:", "abc:"] {
        let masked = redactor.mask(&STANDARD.encode(format!("{user}correct horse, battery\n")));
        assert!(masked.len() <= MASK.len() + 11, "{masked}");
    }
    assert_eq!(
        redactor.mask("wait... correct, correct horse,... correct..., correct me..."),
        "wait... correct, [masked]... [masked]..., correct me..."
    );
    assert_eq!(
        with_secret("ravens&doves").mask(r"ravens\u00..."),
        "[masked]..."
    );
}

#[test]
fn a_learnt_value_is_masked_however_it_is_quoted() {
    let mut redactor = with_secret("it's <a&b> \"ä\\😀\" z");
    for written in [
        r#"it's \u003ca\u0026b\u003e \"ä\\😀\" z"#,
        r#"it's \\u003ca\\u0026b\\u003e \\\"ä\\\\😀\\\" z"#,
        r#"it's <a&b> \"\u00e4\\\ud83d\ude00\" z"#,
        r#"it'\''s <a&b> "ä\😀" z"#,
        r#"it'"'"'s <a&b> "ä\😀" z"#,
        r#"it\'s\ \<a\&b\>\ \"ä\\😀\"\ z"#,
        r#"it\'s <a&b> "\303\244\\\360\237\230\200" z"#,
        "it''s <a&b>\n    \"ä\\😀\" z",
        r#"it's <a&b> \"\xE4\\\U0001F600\" z"#,
    ] {
        assert_eq!(redactor.mask(&format!("({written})")), "([masked])");
    }
}

#[test]
fn a_number_is_masked_as_helm_writes_it_too() {
    for secret in ["918273645", "9.18273645e+08"] {
        let masked = with_secret(secret).mask("918273645 9.18273645e+08");
        assert_eq!(masked, "[masked] [masked]");
    }
}

#[test]
fn a_name_stays_readable_though_a_secret_holds_its_word() {
    let mut redactor = with_secret("grafana");
    redactor.learn(b"cockroach");
    for name in ["grafana", "shop-cockroach-0", "Start cockroach, then wait"] {
        redactor.names.insert(name);
    }
    let names = "deployment.apps/grafana, pod/shop-cockroach-0. Start cockroach, then wait";
    assert_eq!(redactor.mask(names), names);
    assert_eq!(
        redactor.mask("as cockroach, password: grafana, Z3JhZmFuYQ=="),
        "as [masked], password: [masked], [masked]"
    );
    redactor.learn(b"grafana-4ever");
    assert_eq!(redactor.mask("grafana-4ever"), MASK);
}

fn with_passwords(passwords: &[&str]) -> Redactor {
    let mut secrets = Secrets::default();
    passwords
        .iter()
        .for_each(|it| secrets.search_entry("password", it));
    Redactor::knowing(&secrets)
}

#[test]
fn a_common_word_is_masked_only_where_it_is_called_a_password() {
    let mut redactor = with_passwords(&["admin", "password", "pw"]);
    let ordinary = "clusterrole/admin, user: admin, the password is wrong, passwordKey: password, password: admin-x";
    assert_eq!(redactor.mask(ordinary), ordinary.replace("admin-x", MASK));
    for text in [
        "password: admin",
        "Log in with the password pw.",
        r#"{"name":"DB_PASS","value":"admin"}"#,
        "- name: DB_PASS\n  value: admin",
        r#"data.pass is "admin" in the cluster"#,
    ] {
        assert_eq!(
            redactor.mask(text),
            text.replace("admin", MASK).replace("pw", MASK)
        );
    }
    let change = |path, after| serde_json::json!({"path": path, "before": null, "after": after});
    for (path, after) in [
        ("data.SMTP_PASS", "\"[masked]\""),
        ("data.user", "\"admin\""),
    ] {
        let mut masked = change(path, "\"admin\"");
        redactor.mask_event(&mut masked);
        assert_eq!(masked, change(path, after));
    }
}

#[test]
fn a_short_password_is_masked_as_a_whole_word() {
    let masked =
        with_passwords(&["x7Qp", "tiger"]).mask("-a x7Qp, mysql -ptiger, tigera ax7Qp dGlnZXI=");
    assert_eq!(
        masked,
        "-a [masked], mysql -p[masked], tigera ax7Qp [masked]"
    );
}

#[test]
fn a_password_that_reads_as_a_variable_leaves_that_name_readable() {
    let masked = with_passwords(&["$DB_PASS"]).mask("DB_PASS is $DB_PASS");
    assert_eq!(masked, "DB_PASS is [masked]");
}

#[test]
fn a_learnt_value_is_masked_within_a_url() {
    let mut redactor = with_secret("a/b c%d@ä");
    for written in [
        "a%2Fb%20c%25d%40%C3%A4",
        "a%2fb+c%25d%40ä",
        "a%252Fb%2520c%2525d%2540ä",
    ] {
        assert_eq!(redactor.mask(&format!("?q={written}&r")), "?q=[masked]&r");
    }
}

#[test]
fn a_large_value_is_masked_whole_and_line_by_line() {
    let lines: Vec<String> = (0..500)
        .map(|n| format!("setting number {n} = on"))
        .collect();
    let mut redactor = with_secret(&lines.join("\n"));
    assert_eq!(redactor.mask(&lines.join("\\n")), MASK);
    assert_eq!(redactor.mask(&format!("  {}\n", lines[77])), "  [masked]\n");
}

#[test]
fn shapes_are_masked() {
    let mut redactor = with_secret("masked");
    for (text, masked) in [
        (
            "a\n-----BEGIN EC PRIVATE KEY-----\nxyz\n-----END EC PRIVATE KEY-----\nb",
            "a\n[masked]\nb",
        ),
        (
            "Authorization: Bearer abcdefghijklmnop",
            "Authorization: Bearer [masked]",
        ),
        (
            "https://me:hunter2@example.org/x",
            "https://me:[masked]@example.org/x",
        ),
        (
            "--from-literal=pin='1 2' x",
            "--from-literal=pin=[masked] x",
        ),
        (
            r"--from-literal=pin='1'\''2 3'; x",
            "--from-literal=pin=[masked]; x",
        ),
        (
            "--from-literal=pin=$(echo 1)23 x",
            "--from-literal=pin=[masked] x",
        ),
        (
            "--from-literal 'pin=1 2' x",
            "--from-literal 'pin=[masked]' x",
        ),
        (
            "create cm a \\\n --from-literal=b=c; create secret generic a --from-literal=b=c",
            "create cm a \\\n --from-literal=b=c; create secret generic a --from-literal=b=[masked]",
        ),
        (
            "create configmap a --from-literal=token=abcdef123456\n--from-literal=b=c",
            "create configmap a --from-literal=token=[masked]\n--from-literal=b=[masked]",
        ),
        ("redis://:hunter2@cache", "redis://:[masked]@cache"),
        ("login --password hunter2 x", "login --password [masked] x"),
        (
            "AWS_SECRET_ACCESS_KEY=wJalrXU",
            "AWS_SECRET_ACCESS_KEY=[masked]",
        ),
        ("as ghp_0123456789abcdefghijklmn", "as [masked]"),
        ("  token: abcdef123456", "  token: [masked]"),
        (
            "using password: swordfish for db",
            "using password: [masked] for db",
        ),
        ("secretKey: wJalrXUtnFEMI", "secretKey: [masked]"),
    ] {
        assert_eq!(redactor.mask(text), masked);
        assert_eq!(redactor.mask(masked), masked);
    }
}

#[test]
fn ordinary_text_is_not_masked() {
    for text in [
        "automountServiceAccountToken: false",
        "automountServiceAccountToken: enabled",
        "failed to get token: secrets \"x\" not found",
        "invalid password: authentication failed",
        "secretKey: admin-password",
        "Bearer authentication is required",
    ] {
        assert_eq!(Redactor::default().mask(text), text);
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn no_nesting_of_quotes_hides_a_value(
        middle in r#"[\\"'$ &<\n\tnux0-9ä😀]{0,12}"#,
        quotings in prop::collection::vec(0..3usize, 0..4),
    ) {
        let secret = format!("HEAD{middle}TAIL");
        let written = quotings.iter().fold(secret.clone(), |text, quoting| match quoting {
            0 => Value::from(text).to_string().replace('&', r"\u0026"),
            1 => format!("'{}'", text.replace('\'', r"'\''")),
            _ => format!("{text:?}"),
        });
        let masked = with_secret(&secret).mask(&written);
        prop_assert!(!masked.contains("HEAD") && !masked.contains("TAIL"), "{masked}");
    }

    #[test]
    fn any_text_can_be_searched(text in r#"(pass|token|://|@|:|=|>|<|ä|\\|"|'| |\n|%|,|\(|\[|-|a){0,24}"#) {
        let mut secrets = Secrets::default();
        secrets.search_text(&format!("{text}\npassword=swordfish\n"));
        let masked = Redactor::knowing(&secrets).mask(&format!("{text} swordfish"));
        prop_assert!(!masked.contains("swordfish"));
    }

    #[test]
    fn any_text_can_be_masked(text in r"(\\|u|x|U|d8|00|ä|\.\.\.|\{|\}|sécret|t|r){0,24}") {
        prop_assert!(!with_secret("sécret").mask(&text).contains("sécret"));
    }
}

#[test]
fn a_findings_values_are_masked_under_any_key() {
    let mut redactor = super::Redactor::default();
    redactor.learn(b"swordfish-42");
    redactor.learn(b"73915582");
    let values = serde_json::json!({"hook": {"id": "swordfish-42"}, "pins": [73915582, 80]});
    let mut event = serde_json::json!({"event": "finding", "values": values});
    assert!(redactor.mask_event(&mut event));
    assert_eq!(
        event["values"],
        serde_json::json!({"hook": {"id": "[masked]"}, "pins": ["[masked]", 80]})
    );
}
