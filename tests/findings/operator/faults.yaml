kindwalk: 1
title: An operator with a fault for each rule
cluster: {containers: true, images: ["busybox:1.37"]}
packages:
  old: {chart: chart, values: {bugs: [rolls]}}
  new: {chart: chart, values: {edition: two, bugs: [rolls, stale, pair, panics, gives-up]}}
  strict: {chart: chart, values: {edition: three, bugs: [strict]}}
steps:
  - {name: Install, install: old}
  - {name: Apply, apply: {files: [box.yaml, box-with-pod.yaml], wait: true}}
  - name: Patch
    patch: {object: box/plain, merge: {spec: {colour: blue}}}
    expect:
      # With no time to wait, since the step has waited for the operator.
      - {object: configmap/plain-colour, namespace: default, has: {data: {colour: blue}}, within: 0s}
      - {exec: deployment/busy, namespace: default, command: hostname, matches: ^busy-}
  - {name: Upgrade, upgrade: new}
  - {name: Exercise, exercise: {package: new, objects: box.yaml, fields: [spec.size, spec.colour]}}
  - {name: Upgrade again, upgrade: strict, timeout: 20s}
  - {name: Delete, delete: strict}
