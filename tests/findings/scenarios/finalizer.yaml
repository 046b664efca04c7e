kindwalk: 1
title: A finalizer outlives its controller
packages:
  operator:
    chart: ../chart
    via: kubectl
    values:
      crds: {Backup: size}
      deployments: {controller: controller}
      objects:
        - {apiVersion: test.example.org/v1, kind: Backup, metadata: {name: nightly, finalizers: [example.org/clean-up]}}
steps:
  - {name: Install, install: operator}
  - {name: Delete, delete: operator, timeout: 10s}
finally:
  - name: Look at it
    expect:
      - {objects: backups, count: 1}
      - {object: backup/nightly, absent: true, within: 1ms}
  - name: Lift the finalizer
    run: |
      kubectl patch backup nightly --type merge --patch 'metadata: {finalizers: null}'
