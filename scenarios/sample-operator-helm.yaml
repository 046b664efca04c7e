kindwalk: 1
title: Upgrade, roll back and delete the sample operator with Helm
about: >-
  Helm never upgrades what is under crds/, so version 2 of the sample operator relies on a pre-upgrade hook to do
  it. The hook lists two of the four CRDs. Every Helm command succeeds, yet one CRD stays old and one never arrives.
cluster:
  containers: true
  images: ["alpine/kubectl:1.34.1"]
packages:
  old: {chart: packages/sample-operator/v1, namespace: sample-operator}
  new: {chart: packages/sample-operator/v2, namespace: sample-operator}
steps:
  - name: Install version 1
    install: old
    expect:
      - {crds: "*.sample.example.org", count: 2, match: old}
      - {object: nodeprofile/default, has: {status: {state: ready, operator: 1.0.0}}}
      - {nodeLabels: feature.node.kubernetes.io/, count: 3, save: labels}

  - name: Upgrade to version 2
    note: The hook runs inside helm upgrade. Nothing else touches the CRDs.
    upgrade: new
    expect:
      - output: {contains: Applied 2 CRDs}
      - crds: "*.sample.example.org"
        count: 3
        generations: &after-hook
          nodeprofiles.sample.example.org: 2
          featurerules.sample.example.org: 1
          featuregroups.sample.example.org: 1
      - {object: nodeprofile/default, has: {spec: {priority: 10}, status: {state: ready, operator: 2.0.0}}}
      - {nodeLabels: feature.node.kubernetes.io/, sameAs: labels}
      - finding: hook-misses-crds
        subjects: &missed [crd/featurerules.sample.example.org, crd/featurereports.sample.example.org]
      - {finding: crd-not-upgraded, subjects: *missed}

  - name: Roll back to version 1
    note: The operator and its NodeProfile go back. The CRDs stay as the hook left them.
    rollback: old
    expect:
      - {object: nodeprofile/default, has: {spec: {priority: null}, status: {state: ready, operator: 1.0.0}}}
      - {crds: "*.sample.example.org", count: 3, generations: *after-hook}

  - name: Upgrade to version 2 again
    note: A second try does not help, because the hook misses the same two CRDs.
    upgrade: new
    expect:
      - {object: nodeprofile/default, has: {status: {state: ready, operator: 2.0.0}}}
      - {crds: "*.sample.example.org", count: 3, generations: *after-hook}
      - {finding: crd-not-upgraded, subjects: *missed}

  - name: Delete it, with its hooks
    note: The pre-delete hook removes the NodeProfile, and the post-delete hook prunes the node labels.
    delete: new
    expect:
      - output: {contains: Pruned 3 labels}
      - {nodeLabels: feature.node.kubernetes.io/, count: 0}
      - leftovers: {allow: ["crd/*.sample.example.org", namespace/sample-operator]}
      - {finding: leftover-node-state, absent: true}
