kindwalk: 1
title: Upgrade and delete the sample operator, one hook at a time
about: >-
  The sample operator labels nodes and marks its NodeProfile ready. Version 2 changes both of its CRDs, adds two
  more, and brings three hooks. The chart is rendered and applied with kubectl, and each hook is a step of its own,
  so the report shows what each one really does.
tags: [matrix]
matrix:
  kubernetes: [1.32.3, 1.33.4, 1.34.3]
cluster:
  kubernetes: ${{ kubernetes }}
  containers: true
  images: ["alpine/kubectl:1.34.1"]
packages:
  old: &operator
    chart: packages/sample-operator/v1
    namespace: sample-operator
    via: kubectl
  new: {<<: *operator, chart: packages/sample-operator/v2}
steps:
  - name: Install version 1
    install: old
    expect:
      - {crds: "*.sample.example.org", count: 2}
      - {object: nodeprofile/default, has: {status: {state: ready, operator: 1.0.0}}}
      - {nodeLabels: feature.node.kubernetes.io/, count: 3, save: labels}
      - {logs: deployment/sample-operator, namespace: sample-operator, contains: sample-operator 1.0.0 starting}

  - name: Run the pre-upgrade hook
    note: The hook exists to bring the CRDs up to date, but it lists only two of the chart's four.
    hooks: {package: new, phase: pre-upgrade}
    expect:
      - output: {contains: Applied 2 CRDs}
      - crds: "*.sample.example.org"
        count: 3
        generations:
          nodeprofiles.sample.example.org: 2
          featurerules.sample.example.org: 1
          featuregroups.sample.example.org: 1
      - finding: hook-misses-crds
        subjects: [crd/featurerules.sample.example.org, crd/featurereports.sample.example.org]

  - name: Apply version 2 with all its CRDs
    note: Applying the chart's own CRDs makes up for what the hook missed.
    upgrade: {package: new, hooks: false, crds: apply}
    expect:
      - {crds: "*.sample.example.org", count: 4, match: new}
      - {object: nodeprofile/default, has: {spec: {priority: 10}, status: {state: ready, operator: 2.0.0}}}
      - {nodeLabels: feature.node.kubernetes.io/, sameAs: labels}
      - {finding: crd-not-upgraded, absent: true}

  - name: Run the pre-delete hook
    note: The hook removes every NodeProfile while the operator is still running.
    hooks: {package: new, phase: pre-delete}
    expect:
      - {objects: nodeprofiles, count: 0}
      - changes: {removed: [nodeprofile.sample.example.org/default]}

  - name: Delete the objects
    note: The operator goes, and its node labels stay until the last hook has run.
    delete: {package: new, hooks: false}
    expect:
      - {object: deployment/sample-operator, namespace: sample-operator, absent: true}
      - {nodeLabels: feature.node.kubernetes.io/, sameAs: labels}
      - {finding: leftover-node-state, subjects: ["node-label/feature.node.kubernetes.io/*"]}

  - name: Run the post-delete hook
    hooks: {package: new, phase: post-delete}
    expect:
      - output: {contains: Pruned 3 labels}
      - {nodeLabels: feature.node.kubernetes.io/, count: 0}
      - leftovers: {allow: ["crd/*.sample.example.org", namespace/sample-operator]}
      - {finding: leftover-node-state, absent: true}
