kindwalk: 1
title: An upgrade leaves the old CRD under the same name
about: >-
  Both versions of the chart have a CRD called widgets.example.org, and version 2 adds the field colour. A look at
  the names shows nothing wrong after helm upgrade; a look at the definitions does.
tags: [case]
packages:
  old: {chart: ../packages/widgets/v1, namespace: widgets}
  new: {chart: ../packages/widgets/v2, namespace: widgets}
steps:
  - name: Install version 1
    install: old
    expect:
      - {crds: widgets.example.org, match: old, save: installed}

  - name: Upgrade only if the CRD is current
    note: It is not, so the upgrade stops with a diff before anything is applied.
    upgrade: {package: new, crds: check}
    exit: nonzero
    expect:
      - output: {contains: "differs from the package's"}
      - {object: configmap/widgets, namespace: widgets, has: {data: {version: 1.0.0}}}
      - changes: none

  - name: Upgrade as Helm does by itself
    note: This is the fault. The release moves to version 2 and the CRD does not.
    upgrade: new
    expect:
      - {object: configmap/widgets, namespace: widgets, has: {data: {version: 2.0.0}}}
      - {crds: widgets.example.org, sameAs: installed}
      - {finding: crd-not-upgraded, subjects: [crd/widgets.example.org]}

  - name: Try the new field
    note: The old definition does not know it.
    apply: &blue-widget
      namespace: widgets
      manifest: |
        apiVersion: example.org/v1
        kind: Widget
        metadata: {name: blue}
        spec: {colour: blue}
    exit: nonzero
    expect:
      - output: {contains: unknown field "spec.colour"}

  - name: Upgrade and apply the CRD
    note: This is the mend.
    upgrade: {package: new, crds: apply}
    expect:
      - {crds: widgets.example.org, match: new, generations: {widgets.example.org: 2}}
      - changes: {changed: [crd/widgets.example.org]}
      - {finding: crd-not-upgraded, absent: true}

  - name: Upgrade once more, checking the CRD
    note: The check now passes, and there is nothing left to do.
    upgrade: {package: new, crds: check}
    expect:
      - changes: none

  - name: Try the new field again
    apply: *blue-widget
    retry: 10s
    expect:
      - {object: widget/blue, namespace: widgets, has: {spec: {colour: blue}}}
