kindwalk: 1
title: Findings that are expected, resolved or repeated in part
packages:
  labels: {chart: ../chart, release: labels, values: {configMaps: {labels: {}}}}
  old: &random {chart: ../chart, release: random, values: {configMaps: {random: {token: "{{ randAlpha 20 }}"}}}}
  new: *random
  crds-1: &crds {chart: ../chart, release: crds, via: kubectl, values: {configMaps: {crds: {}}}}
  crds-2: {<<: *crds, values: {crds: {Gear: one, Spring: one}}}
steps:
  - name: Install labels
    run: kubectl label nodes --all example.org/known=1 example.org/surprise=1 example.org/tidied=1
    as: {install: labels}
  - name: Expect one of three
    run: "true"
    as: {delete: labels}
    expect: [{finding: leftover-node-state, subjects: [node-label/example.org/known]}]
  - name: Tidy another
    run: setsid -f sh -c 'sleep 2; kubectl label nodes --all example.org/tidied-' >/dev/null 2>&1
    expect: [{finding: leftover-node-state, subjects: [node-label/example.org/tidied], absent: true, within: 2m}]

  - {name: Install old, install: old}
  - {name: Apply old again, install: old, expect: [finding: reapply-changes]}
  - {name: Apply old a third time, install: old}
  - {name: Upgrade, upgrade: new}
  - {name: Apply new again, upgrade: new}

  - {name: Install without CRDs, install: crds-1}
  - {name: Miss two CRDs, upgrade: {package: crds-2, crds: skip}}
  - name: Add one of them
    run: helm template ../chart --set crds.Gear=one | kubectl create -f -
    expect: [{finding: crd-not-upgraded, subjects: [crd/springs.*]}]
