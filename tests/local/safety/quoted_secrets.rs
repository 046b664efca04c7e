//! A seeded property test: whichever program quotes a secret, no piece of it reaches the report.

use serde_json::json;

use crate::support::{CHART, Project};

const SEED: u64 = 1;

const PER_ROUTE: usize = 12;

#[rustfmt::skip]
const AWKWARD: &[&str] = &[
    "&", "<", ">", "'", "\"", "\\", " ", "$", "`", ": ", " #", "\n", "\t", "ä", "😀", "\u{2028}", "%", "{", "!", "*", "\\n",
    "\\u0026", "...", ",", ";", "=",
];

const TEMPLATE: &str = r#"
apiVersion: v1
kind: Secret
metadata: {name: from-helm}
data:
{{- range $key, $value := .Values }}
  {{ $key }}: {{ toString $value | b64enc }}
{{- end }}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: copy}
data:
{{- range $key, $value := .Values }}
  {{ $key }}: {{ printf "a value that is long enough to be folded by a printer, and then: %v" $value | quote }}
{{- end }}
"#;

const SCENARIO: &str = r#"
packages:
  demo: {chart: chart, valuesFiles: [values.json]}
steps:
  - {name: Helm, install: demo}
  - {name: kubectl, apply: secret.json}
  - name: Shell
    run: |
      set -x
      . ./literals.sh
      kubectl create secret generic from-shell "${literals[@]}"
  - name: Print them
    run: |
      for format in yaml json; do
        helm get values demo -o $format
        kubectl get secrets,configmaps -o $format
      done
      helm get manifest demo
      kubectl describe configmap copy
      for name in from-helm from-kubectl from-shell; do
        kubectl get secret $name -o go-template='{{range .data}}{{printf "%q\n" (base64decode .)}}{{end}}'
        for encoded in $(kubectl get secret $name -o jsonpath='{.data.*}'); do
          value=$(base64 -d <<< $encoded)
          printf '%s\n%q\n' "$value" "$value"
          (LC_ALL=C; printf '%q\n' "$value")
          declare -p value
          (set -x; : "$value")
        done
      done
  - {name: Copy them into a diff, run: kubectl patch configmap copy --patch-file patch.json}
finally:
  - {name: Have them refused, apply: refused.json}
  - {name: Quote them in a check, expect: [{object: cm/copy, namespace: default, has: {data: []}, within: 1ms}]}
  - {name: Quote them in an error, expect: [{object: cm/copy, namespace: default, cel: self.data + 1 == 2, within: 1ms}]}
"#;

/// Secrets of awkward characters between pieces that no quoting changes, and that can be searched for.
struct Secrets {
    rng: fastrand::Rng,
    pieces: Vec<String>,
}

impl Secrets {
    fn piece(&mut self) -> String {
        let letters: String = (0..6).map(|_| self.rng.alphanumeric()).collect();
        self.pieces.push(format!("Z{letters}"));
        format!("Z{letters}")
    }

    fn secret(&mut self) -> String {
        let mut secret = self.piece();
        for _ in 0..3 {
            for _ in 0..self.rng.usize(1..=3) {
                secret += self.rng.choice(AWKWARD).unwrap();
            }
            secret += &self.piece();
        }
        secret
    }

    fn by_key(&mut self) -> serde_json::Map<String, serde_json::Value> {
        (0..PER_ROUTE)
            .map(|n| (format!("k{n}"), self.secret().into()))
            .collect()
    }

    fn number(&mut self) -> u64 {
        let number = self.rng.u64(100_000_000..1_000_000_000);
        // Its first digit is set apart in `1.23456789e+08`.
        self.pieces.push(number.to_string()[1..].to_owned());
        number
    }
}

#[test]
fn no_file_of_the_report_holds_a_piece_of_one() {
    let mut secrets = Secrets {
        rng: fastrand::Rng::with_seed(SEED),
        pieces: Vec::new(),
    };
    let (mut values, applied, mut refused) = (secrets.by_key(), secrets.by_key(), secrets.by_key());
    values.insert("pin".into(), secrets.number().into());
    refused.insert("pin".into(), secrets.number().into());
    let literals: String = (0..PER_ROUTE)
        .map(|n| {
            format!(
                "--from-literal=k{n}='{}' ",
                secrets.secret().replace('\'', r"'\''")
            )
        })
        .collect();
    // YAML would take this character for a line break.
    let file = |value: serde_json::Value| value.to_string().replace('\u{2028}', r"\u2028");
    let secret = |data| json!({"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "from-kubectl"}, "stringData": data});
    let project = Project::new()
        .with("chart/Chart.yaml", CHART)
        .with("chart/templates/all.yaml", TEMPLATE)
        .with("values.json", file(values.into()))
        .with("patch.json", file(json!({"data": applied})))
        .with("secret.json", file(secret(applied)))
        .with("refused.json", file(secret(refused)))
        .with("literals.sh", format!("literals=({literals})"));

    let walked = project.walk(SCENARIO);
    walked.assert_step("Copy them into a diff", "passed", "");
    walked.assert_step("Have them refused", "failed", "[masked]");
    let masks = walked.log().matches("[masked]").count();
    assert!(masks > 20 * PER_ROUTE, "only {masks} were printed");
    let mut leaks = Vec::new();
    for (path, content) in &walked.files {
        for line in content.lines() {
            let shown = secrets.pieces.iter().filter_map(|piece| line.find(piece));
            leaks.extend(shown.map(|at| {
                let near = line.floor_char_boundary(at.saturating_sub(40))
                    ..line.ceil_char_boundary(at + 60);
                format!("{}: {}", path.display(), &line[near])
            }));
        }
    }
    assert!(leaks.is_empty(), "{}", leaks.join("\n"));
}
