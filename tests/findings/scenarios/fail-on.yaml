kindwalk: 1
title: An open error, an open warning, a resolved error and a note
vars:
  expected: []
packages:
  old: &app {chart: ../chart, via: kubectl, values: {crds: {Gear: one}}}
  new: {<<: *app, values: {crds: {Gear: two}}}
  newer: {<<: *app, values: {crds: {Gear: two, Spring: two}}}
steps:
  - {name: Install, install: old}
  - {name: Miss a CRD, upgrade: {package: new, crds: skip}}
  - {name: Mend it, upgrade: new}
  - {name: Miss another, upgrade: {package: newer, crds: skip}}
  - {name: Leave a ConfigMap, run: kubectl create configmap left, as: {delete: newer}, expect: "${{ expected }}"}
