//! What people read when a scenario is wrong.

use super::*;

fn messages(cases: &str, scenario: impl Fn(&str) -> String) -> String {
    let message = |case: &str| match plans(&scenario(&case.replace(" // ", "\n"))) {
        Ok(_) => panic!("accepted: {case}"),
        Err(error) => format!("{error}\n\n"),
    };
    cases.trim().lines().map(str::trim).map(message).collect()
}

#[test]
fn of_the_file() {
    let cases = r#"
        title: no version
        kindwalk: 2 // future: 1
        kindwalk: 1 // titel: a
        kindwalk: 1 // title: a // title: b
        kindwalk: 1 // --- // title: b
        kindwalk: 1 // cluster: {kubernetes: 1.30}
        kindwalk: 1 // cluster: {kubernetes: latest}
        kindwalk: 1 // cluster: {workers: many}
        kindwalk: 1 // cluster: {images: [{name: a, build: "make ${{ node }}"}]}
        kindwalk: 1 // matrix: {kubernetes: [1.33.4, 1.34]}
        kindwalk: 1 // matrix: {a: []}
        kindwalk: 1 // matrix: {a: [x, x]}
        kindwalk: 1 // matrix: {a: [x]} // vars: {a: x}
        kindwalk: 1 // vars: {node: x}
        kindwalk: 1 // vars: {a-b: x, a_b: y}
        kindwalk: 1 // vars: {from: x} // title: ${{ form }}
        kindwalk: 1 // vars: {list: [x]} // title: a ${{ list }}
        kindwalk: 1 // title: ${{ node
        kindwalk: 1 // cluster: {nodeImage: ${{ node }}}
        kindwalk: 1 // tags: [${{ node }}]
        kindwalk: 1 // tags: [*.example.org]
    "#;
    insta::assert_snapshot!(messages(cases, |case| format!("{case}\n{ONE_STEP}")));
}

#[test]
fn of_packages() {
    let cases = r#"
        {namespace: a}
        {chart: a, manifests: b}
        {chart: a, valueFiles: [b]}
        {chart: a, repo: "https://example.org", version: 1.10}
        {chart: --help, repo: "https://example.org"}
        {chart: ./a, repo: "https://example.org"}
        {chart: a, repo: "oci://example.org"}
        {chart: a, release: My_Release}
        {chart: a, namespace: a.b}
        {chart: a, via: hlem}
        {chart: "oci://example.org/a", ref: main}
        {chart: a, usernameEnv: USER}
        {chart: a, usernameEnv: USER, passwordEnv: "open sesame"}
        {chart: a, helmArgs: [--kube-context, production]}
        {chart: a, helmArgs: --timeout 10m}
        {manifests: a, caFile: b}
        {chart: a, values: {limit: .inf}}
        {manifests: a, via: helm}
        {manifests: a, values: {b: c}}
        {manifests: []}
        {manifests: a, images: {b: c}}
        {kustomize: a, images: [b]}
        {manifests: a, sha256: abc}
        {manifests: a, hookFiles: {pre-upgade: b}}
        {render: "echo ${{ node }}"}
    "#;
    insta::assert_snapshot!(messages(cases, |case| format!(
        "kindwalk: 1\npackages:\n  p: {case}\n{ONE_STEP}"
    )));
}

#[test]
fn of_steps() {
    let cases = r#"
        - {install: old}
        - {name: a}
        - {name: a, instal: old}
        - {name: a, install: odl}
        - {name: a, install: old, delete: old}
        - {name: a, install: {package: old, prune: false}}
        - {name: a, install: {package: old, values: {a: b}}}
        - {name: a, install: old, retry: 5s}
        - {name: a, install: old, timeout: 30}
        - {name: a, install: old, as: {delete: old}}
        - {name: a, install: old, exit: nonzero}
        - {name: Install, install: old} // - {name: b, restart: old, needs: Instal}
        - {name: a, install: old} // - {name: a, install: old} // - {name: b, test: old, needs: a}
        - {name: a, upgrade: old}
        - {name: a, install: old} // - {name: b, upgrade: new}
        - {name: a, install: old} // - {name: b, delete: old} // - {name: c, rollback: old}
        - {name: a, hooks: old}
        - {name: a, delete: {package: old, crds: remove}}
        - {name: a, apply: {files: a, manifest: b}}
        - {name: a, run: "echo ${{ scratch }}"}
        - {name: a, run: "echo ${{ github.sha }}"}
        - {name: a, run: ! grep a b}
        - {name: a, expect: [output: {lacks: b}]}
        - {name: a, expect: [{object: ns/a, throughout: true}]}
        - {name: a, install: []}
        - {name: a, install: [old, nwe]}
        - {name: a, install: [old, old]}
        - {name: a, install: [old, "*"]}
        - {name: a, install: old} // - {name: b, upgrade: [old, new]}
        - {name: a, install: "*"} // - {name: b, delete: "*"} // - {name: c, upgrade: new}
        - {name: a, install: "*"} // - {name: b, rollback: "*"}
        - {name: a, install: "*"} // - {name: b, upgrade: {package: "*", compareFresh: true}}
        - {name: a, install: [old, new], exit: 1}
        - {name: a, install: old, if: node}
        - {name: a, install: old, if: 3}
        - {name: a, install: old, if: [true]}
        - {name: a, install: old, if: nod == "a"}
        - {name: a, install: old, if: node ==}
        - {name: a, install: old, if: false} // - {name: b, upgrade: old}
    "#;
    let head = "kindwalk: 1\npackages: {old: {manifests: a}, new: {manifests: b}}\nsteps:";
    insta::assert_snapshot!(messages(cases, |case| format!("{head}\n{case}")));
}

#[test]
fn of_explorations() {
    let cases = r#"
        steps: [{name: a, explore: plain}]
        steps: [{name: a, explore: {package: new, against: plain}}]
        steps: [{name: a, explore: {package: new, against: new}}]
        steps: [{name: a, explore: {package: new, budget: 0s}}]
        steps: [{name: a, explore: new, timeout: 1m}]
        steps: [{name: a, explore: new, exit: 1}]
        setup: [{name: a, explore: new}] // steps: [{name: b, install: new}]
    "#;
    let head =
        "kindwalk: 1\npackages: {plain: {manifests: a}, new: {chart: 'oci://example.org/a'}}";
    insta::assert_snapshot!(messages(cases, |case| format!("{head}\n{case}")));
}

#[test]
fn of_checks() {
    let cases = r#"
        - {count: 1}
        - {objects: pods}
        - {objects: pods, crds: "*", count: 1}
        - {objects: pods, absent: true}
        - {objects: pods, count: ">= 0"}
        - {objects: pods, count: some}
        - objects: pods //   count: >= 1
        - {objects: pods, count: 0, ready: true}
        - {objects: pods, count: 1, selector: "a=b c"}
        - {object: pod}
        - {object: pod/default/a}
        - {object: pod/a, has: {}}
        - {object: pod/a, absent: true, ready: true}
        - {object: pod/a, condition: Ready=Maybe}
        - {object: pod/a, cel: "self.a =="}
        - {object: pod/a, cel: "status.ready"}
        - {object: pod/a, holds: 1s, throughout: true}
        - {object: pod/a, sameAs: before}
        - {crds: "*", save: before} // - {object: pod/a, sameAs: before}
        - {crds: widgets, count: 0}
        - {crds: "*.a.io", generations: {widgets.b.io: 1}}
        - {nodeLabels: "a.io/*", count: 0}
        - {logs: pod/a, contains: ""}
        - {logs: pod/a, lacks: []}
        - {logs: pod/a, matches: "(a"}
        - {logs: pod/a, matches: ".*"}
        - {logs: pod/a, contains: a, holds: 1s}
        - {http: svc/a, status: 200, port: 0}
        - {http: svc/a, maxGap: 1s}
        - {http: svc/a, holds: 1s, maxGap: 1s}
        - {object: pod/a, throughout: true, maxGap: 1s}
        - {command: "echo ${{ node }}"}
        - {output: hello}
        - {output: {}}
        - {changes: {}}
        - {changes: {created: [demo]}}
        - {leftovers: {allow: ["*"]}}
        - {finding: stale-webhooks}
    "#;
    let head = "kindwalk: 1\nsteps:\n- name: a\n  run: 'true'\n  expect:";
    insta::assert_snapshot!(messages(cases, |case| format!(
        "{head}\n  {}",
        case.replace('\n', "\n  ")
    )));
}

#[test]
fn limits() {
    let refusal = |text: String| {
        plans(&format!("kindwalk: 1\n{ONE_STEP}{text}"))
            .unwrap_err()
            .message
    };
    let levels = |line: fn(usize) -> String| {
        format!(
            "vars:\n  a0: &a0 x\n{}",
            (1..40).map(line).collect::<String>()
        )
    };
    assert!(refusal("#".repeat(1 << 20)).contains("1 MiB"));
    assert!(refusal(format!("about: {}", "[".repeat(100_000))).contains("64 deep"));
    assert!(refusal(format!("about:\n {}a", "- ".repeat(100_000))).contains("64 deep"));
    assert!(refusal(levels(|n| format!("  a{n}: &a{n} [[[*a{}]]]\n", n - 1))).contains("64 deep"));
    assert!(
        refusal(levels(|n| format!("  a{n}: &a{n} [*a{0}, *a{0}]\n", n - 1))).contains("16 MiB")
    );
    assert!(
        refusal(levels(|n| format!(
            "  a{n}: ${{{{a{0}}}}}${{{{a{0}}}}}\n",
            n - 1
        )))
        .contains("16 MiB")
    );
    assert!(refusal("about: &a [*a]".into()).contains("its own anchor"));
    let axes: String = (0..70).map(|n| format!("  a{n}: [1, 2]\n")).collect();
    assert!(refusal(format!("matrix:\n{axes}")).contains("256 walks"));
    let output = |patterns: String| {
        format!("finally: [{{name: a, run: b, expect: [output: {{matches: [{patterns}]}}]}}]")
    };
    assert!(refusal(output("'a{999}{999}'".into())).contains("8 MiB"));
    assert!(refusal(output((0..5000).map(|n| format!("a{n},")).collect())).contains("256 MiB"));
    let deep_cel = format!("{}self{}", "(".repeat(2000), ")".repeat(2000));
    assert!(
        refusal(format!(
            "finally: [{{name: a, expect: [{{object: a/b, cel: '{deep_cel}'}}]}}]"
        ))
        .contains("CEL")
    );
}
