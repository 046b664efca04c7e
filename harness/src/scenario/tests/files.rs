//! Finding scenario files, and reading them as people save them.

use std::fs;

use tempfile::TempDir;

use super::*;

const VALID: &str = "kindwalk: 1\nvars: {v: a}\nsteps: [{name: a, run: 'true'}]\n";

pub(super) fn folder_of(files: &[(&str, impl AsRef<[u8]>)]) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (name, content) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }
    folder
}

pub(super) fn errors(folder: &TempDir, overrides: &Overrides) -> String {
    let errors = discover(&[folder.path().into()], overrides).unwrap_err();
    let lines: Vec<String> = errors
        .iter()
        .map(|e| e.to_string().lines().take(1).collect())
        .collect();
    lines
        .join("\n")
        .replace(folder.path().to_str().unwrap(), ".")
}

#[test]
fn a_folder_gives_its_scenarios_once_and_nothing_else() {
    let folder = folder_of(&[
        ("z.yml", VALID),
        ("sub/b.YAML", VALID),
        ("a.yaml", VALID),
        (".hidden/c.yaml", VALID),
        ("chart/Chart.yaml", "name: chart"),
        ("chart/values.yaml", "steps: 3"),
        ("task.yaml", "apiVersion: v1\nsteps: []"),
        ("values.yaml", "pipeline:\n  steps: []\n  kindwalk: 1"),
        ("template.yaml", "{{ if .Values.steps }}"),
        (
            "result.json",
            r#"{"format": 1, "scenario": "a", "status": "passed", "steps": []}"#,
        ),
        ("notes.txt", VALID),
    ]);
    std::os::unix::fs::symlink(folder.path(), folder.path().join("sub/loop")).unwrap();
    let paths = [folder.path().into(), folder.path().join("a.yaml")];
    assert_eq!(
        names(&discover(&paths, &set(&[])).unwrap()),
        ["a", "b", "z"]
    );
}

#[test]
fn a_broken_scenario_is_never_skipped() {
    let folder = folder_of(&[
        ("a.yaml", &b"kindwalk: 1\nsteps: [\n"[..]),
        ("b.yaml", b"# c\n  kindwlak: 1\n  steps: []\n"),
        ("c.json", b"{\"kindwalk\": 1, \"steps\": [}"),
        ("d.yaml", b"kindwalk: 1\ntitle: caf\xe9\n"),
        ("e.yaml", b"title: a\rkindwalk: 1\r"),
        ("good.yaml", VALID.as_bytes()),
    ]);
    insta::assert_snapshot!(errors(&folder, &set(&[])));
}

#[test]
fn faults_of_the_whole_set() {
    let none = errors(&folder_of(&[("m.yaml", "kind: Pod")]), &set(&[]));
    assert!(none.starts_with("no scenario in ."), "{none}");
    let twice = errors(
        &folder_of(&[("a.yaml", VALID), ("sub/a.yml", VALID)]),
        &set(&[]),
    );
    assert_eq!(
        twice,
        "./sub/a.yml: ./a.yaml also makes a walk named a; rename one of the files"
    );
    let folder = folder_of(&[
        ("a.yaml", VALID),
        ("b.yaml", &VALID.replace("{v:", "{from:")),
    ]);
    assert_eq!(
        errors(&folder, &set(&[("form", "1")])),
        "--set: unknown var `form`; did you mean `from`?"
    );
    assert!(discover(&[folder.path().into()], &set(&[("from", "1")])).is_ok());
    for named in [folder.path().join("missing.yaml"), "/dev/zero".into()] {
        assert_eq!(
            discover(std::slice::from_ref(&named), &set(&[])).unwrap_err()[0].file,
            Some(named)
        );
    }
}

#[test]
fn local_files_must_exist_unless_the_walk_may_make_them() {
    let folder = folder_of(&[("widget.yaml", "")]);
    let outcome = |rest: &str| {
        let plans = from_text(
            &format!("kindwalk: 1\n{rest}"),
            "s",
            folder.path(),
            &set(&[]),
        );
        plans.err().map(|error| error.message)
    };
    assert_eq!(
        outcome("steps: [{name: a, apply: widgte.yaml}]").unwrap(),
        "`widgte.yaml` does not exist; did you mean `widget.yaml`?"
    );
    assert_eq!(
        outcome("steps: [{name: a, apply: [widget.yaml, '${{ scratch }}/b']}]"),
        None
    );
    assert_eq!(
        outcome("steps: [{name: a, run: make}, {name: b, remove: made.yaml}]"),
        None
    );
    assert!(
        outcome(&format!(
            "packages: {{p: {{chart: demo, repo: ''}}}}\n{ONE_STEP}"
        ))
        .unwrap()
        .ends_with("needs `repo`")
    );
    assert!(
        outcome(&format!("packages: {{p: {{chart: .}}}}\n{ONE_STEP}"))
            .unwrap()
            .ends_with("no Chart.yaml")
    );
}

#[test]
fn files_as_people_save_them_mean_the_same() {
    let clean = "kindwalk: 1\ntitle: é😀\npackages:\n  c: {render: x, release: r, namespace: ns}\nsteps:\n- name: a\n  run: |\n    one\n    two\n";
    let with_bom = format!("\u{feff}{clean}");
    let json = crate::yaml::parse_tree(clean).unwrap().json().unwrap();
    let merges = "  a: &a {render: x, release: no}\n  b: &b {release: r, <<: *a}\n  c: {<<: [*b, *a], namespace: ns}\n";
    let variants: [Vec<u8>; 11] = [
        clean.into(),
        with_bom.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        with_bom.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        with_bom.into(),
        clean.replace('\n', "\r\n").into(),
        clean.replace('\n', "\r").into(),
        format!("%YAML 1.1\n---\n# nothing\n--- # first\n{clean}...\n---\n").into(),
        clean
            .replace("  c: {render: x, release: r, namespace: ns}\n", merges)
            .into(),
        json.to_string().into(),
        json.to_string().replace('😀', r"\ud83d\ude00").into(),
        format!("{json:#}").replace("  ", "\t").into(),
    ];
    for variant in variants {
        let folder = folder_of(&[("s.yaml", &variant)]);
        let shown = String::from_utf8_lossy(&variant);
        let plans = discover(&[folder.path().into()], &set(&[]))
            .unwrap_or_else(|e| panic!("{shown}\n{e:?}"));
        let scenario = &plans[0].scenario;
        let package = &scenario.packages["c"];
        assert_eq!(
            (
                &*scenario.title,
                package.release.as_deref(),
                &*package.namespace
            ),
            ("é😀", Some("r"), "ns")
        );
        assert!(
            matches!(&scenario.steps[0].action, Some(Action::Run(script)) if script.text == "one\ntwo\n"),
            "{shown}"
        );
    }
}

#[test]
fn utf16_without_a_byte_order_mark_is_refused_and_not_skipped() {
    for bytes in [u16::to_le_bytes, u16::to_be_bytes] {
        let text: Vec<u8> = VALID.encode_utf16().flat_map(bytes).collect();
        assert_eq!(
            errors(&folder_of(&[("s.yaml", text)]), &set(&[])),
            "./s.yaml:1: the file holds a NUL character"
        );
    }
}

#[test]
fn helm_is_seen_in_the_files_that_a_script_runs() {
    let folder = folder_of(&[
        ("ops/Makefile", "deploy:\n\t./deploy.sh\n"),
        ("ops/deploy.sh", "helm install a ."),
        ("seed.sh", "./seed.sh; kubectl get secrets -l helm.sh/chart"),
    ]);
    for (step, wanted) in [
        ("expect: [object: ns/a]", HelmUse::Never),
        ("run: ./seed.sh", HelmUse::Possible),
        ("run: make -C ops deploy", HelmUse::Likely),
        ("expect: [command: ops/deploy.sh]", HelmUse::Likely),
        ("run: helm list", HelmUse::Certain),
    ] {
        let text = format!("kindwalk: 1\nsteps: [{{name: a, {step}}}]");
        let plans = from_text(&text, "s", folder.path(), &Overrides::default()).unwrap();
        assert_eq!(plans[0].scenario.helm_use(), wanted, "{step}");
    }
}
