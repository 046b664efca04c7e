kindwalk: 1
title: Three hooks that succeed without doing their job
about: >-
  The pre-upgrade hook covers one of two CRDs, the pre-delete hook logs a deletion that never happened, and the
  post-delete hook lives in a namespace that a thorough delete removes. Each is shown beside its mend.
tags: [case]
cluster:
  containers: true
  images: ["alpine/kubectl:1.34.1"]
packages:
  old: &gearbox
    chart: ../packages/gearbox
    namespace: gearbox
    via: kubectl
    values: {version: 1}
  faulty: {<<: *gearbox, values: {version: 2}}
  mended: {<<: *gearbox, values: {version: 2, mended: true}}
steps:
  - name: Install version 1
    install: old
    expect:
      - {crds: "*.gearbox.example.org", count: 2, match: old}

  - name: Run the faulty pre-upgrade hook
    note: It says that the CRDs are up to date, having applied one of the two.
    hooks: {package: faulty, phase: pre-upgrade}
    expect:
      - output: {contains: The CRDs are up to date}
      - {crds: "*.gearbox.example.org", generations: {gears.gearbox.example.org: 2, springs.gearbox.example.org: 1}}
      - {finding: hook-misses-crds, subjects: [crd/springs.gearbox.example.org]}

  - name: Upgrade with the mended pre-upgrade hook
    note: The upgrade leaves the CRDs to the hook, which now covers both.
    upgrade: {package: mended, crds: skip}
    expect:
      - {crds: "*.gearbox.example.org", count: 2, match: mended}
      - {finding: hook-misses-crds, absent: true}

  - name: Run the faulty pre-delete hook
    note: It deletes a Gear by the wrong name, ignores that none was found, and logs success.
    hooks: {package: faulty, phase: pre-delete}
    expect:
      - output: {contains: Gear deleted}
      - {objects: gears, count: 1}
      - changes: none
      - finding: hook-no-effect

  - name: Run the mended pre-delete hook
    hooks: {package: mended, phase: pre-delete}
    expect:
      - changes: {removed: [gear.gearbox.example.org/main]}

  - name: Delete it and keep the namespace
    note: This is the safe way, because the post-delete hook still has somewhere to run.
    delete: {package: mended, hooks: false}
    expect:
      - {finding: hook-needs-namespace, absent: true}

  - name: Run the post-delete hook
    hooks: {package: mended, phase: post-delete}
    expect:
      - output: {contains: The post-delete hook ran}

  - name: Install it again
    install: faulty

  - name: Delete it with its namespace
    note: This is the fault. A script that removes the namespace first leaves the post-delete hook nowhere to run.
    delete: {package: faulty, hooks: false, namespace: delete}
    expect:
      - {object: namespace/gearbox, absent: true}
      - finding: hook-needs-namespace

  - name: Try the post-delete hook now
    apply: {files: [../packages/gearbox/templates/post-delete.yaml], namespace: gearbox}
    exit: nonzero
    expect:
      - output: {contains: namespaces "gearbox" not found}
