kindwalk: 1
title: Upgrade a chart whose CRD has changed
about: Version 2 adds a field to the Widget CRD. Helm reports success and leaves the old CRD in place.
packages:
  old: {chart: packages/widgets/v1, namespace: widgets}
  new: {chart: packages/widgets/v2, namespace: widgets}
steps:
  - name: Install version 1
    install: old
    expect:
      - {crds: widgets.example.org, match: old}
  - name: Upgrade to version 2
    upgrade: new
    expect:
      - {object: configmap/widgets, namespace: widgets, has: {data: {version: 2.0.0}}}
      - {finding: crd-not-upgraded, subjects: [crd/widgets.example.org]}
  - name: Delete it
    delete: new
    expect:
      - leftovers: {allow: [crd/widgets.example.org, namespace/widgets]}
