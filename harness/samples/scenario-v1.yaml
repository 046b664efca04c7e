# Every key of format 1. Files like this one must go on working, so never edit it: add another.
kindwalk: 1
title: Every key, at ${{ kubernetes }}
about: Prose for the report.
tags: [network, slow]
notCovered: [No GPU was present.]
vars:
  from: v1.0.0
  replicas: 2
  extra: {mode: 0644, enabled: yes}
  made: ${{ scratch }}/made.yaml
matrix:
  kubernetes: [1.33.4, "1.34"]
cluster:
  kubernetes: ${{ kubernetes }}
  workers: 1
  containers: true
  images: ["busybox:1.37", {name: "demo:dev", build: "docker build -t demo:dev ."}]
  nodeImage: kindest/node:v${{ kubernetes }}
  config: kind.yaml
packages:
  old: &demo
    chart: demo
    repo: https://charts.example.org
    version: ${{ from }}
    release: demo
    namespace: demo
    values:
      replicas: ${{ replicas }}
      extra: ${{ extra }}
    valuesFiles: [values.yaml]
    via: kubectl
  new: {<<: *demo, version: v2.0.0}
  local: {chart: charts/demo}
  oci: {chart: "oci://registry.example.org/demo", version: 1.2.3}
  plain:
    manifests: [a.yaml, "https://example.org/b.yaml"]
    hookFiles: {pre-upgrade: hook.yaml, post-delete: [one.yaml, two.yaml]}
  pinned:
    manifests: a.yaml
    sha256: 00112233445566778899AABBCCDDEEFF00112233445566778899aabbccddeeff
  overlay: {kustomize: overlays/test}
  script: {render: ./render.sh "$VAR_FROM"}
setup:
  - name: Install a prerequisite
    install: pinned
steps:
  - name: Install
    note: A note.
    install: {package: old, hooks: false, wait: false, crds: check, values: {debug: true}}
    timeout: 90s
    expect:
      - {object: deploy/demo, namespace: demo, ready: true, condition: Available, save: demo, within: 2m}
      - {object: "node/${{ node }}", has: {spec: {unschedulable: null}}, cel: "size(self.metadata.labels) > 0", holds: 500ms}
      - {object: crd/old.example.org, absent: true}
      - {object: namespace/demo}
      - {objects: pods, namespace: "*", selector: "app in (a, b),!old", count: ">= 1", condition: {type: Ready, status: False, reason: Waiting}}
      - {objects: nodes, selector: {role: worker}, count: 1}
      - {crds: ["*.example.org"], count: 2, generations: {widgets.example.org: 1}, match: old}
      - {nodeLabels: example.org/, has: {example.org/a: true, example.org/b: null}, save: labels}
      - {logs: deploy/demo, namespace: demo, container: main, contains: started, lacks: [panic, error], matches: "^ready$"}
      - {http: svc/demo, namespace: demo, port: web, path: /echo, method: post, body: hello, status: 201, contains: hello}
      - changes: {created: ["crd/*"], changed: [], removed: [], unchanged: ["namespace/default"]}
  - name: Run a hook
    hooks: {package: new, phase: pre-upgrade}
    expect:
      - output: {contains: applied, lacks: failed, matches: '\d+ CRD'}
      - {finding: hook-misses-crds, subjects: ["crd/*"]}
  - name: Upgrade
    upgrade: {package: new, prune: false, crds: apply, compareFresh: {ignore: ["secret/*"]}}
    expect:
      - {nodeLabels: example.org/, sameAs: labels, throughout: true}
      - {finding: crd-not-upgraded, absent: true}
  - name: Roll back
    rollback: {package: old, hooks: false, wait: false}
  - name: Apply files
    apply: {files: [cr.yaml, "${{ made }}"], namespace: demo, serverSide: true}
    retry: 30s
  - name: Apply something that is refused
    apply:
      manifest: |
        {apiVersion: example.org/v1, kind: Widget, metadata: {name: bad}}
    exit: nonzero
    expect:
      - output: {contains: denied}
      - changes: none
  - name: Remove
    remove: cr.yaml
  - name: Delete by script
    run: ./uninstall.sh
    as: {delete: plain}
    exit: 3
  - name: Delete
    delete: {package: new, hooks: false, wait: false, crds: delete, namespace: delete}
    expect:
      - leftovers: {allow: ["lease/*"]}
finally:
  - name: Look once more
    expect:
      - leftovers: none
