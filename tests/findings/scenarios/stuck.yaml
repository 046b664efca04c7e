kindwalk: 1
title: Deletions that never end
packages:
  operator:
    chart: ../chart
    via: kubectl
    values:
      crds: {Backup: size}
      deployments: {controller: controller}
      objects:
        - {apiVersion: test.example.org/v1, kind: Backup, metadata: {name: nightly, finalizers: [example.org/clean-up]}}
  metrics:
    chart: ../chart
    release: metrics
    namespace: metrics
    via: kubectl
    values:
      objects:
        - {apiVersion: v1, kind: Service, metadata: {name: metrics}, spec: {ports: [{port: 443}]}}
        - apiVersion: apiregistration.k8s.io/v1
          kind: APIService
          metadata: {name: v1.metrics.example.org, annotations: {helm.sh/hook: post-install}}
          spec: {group: metrics.example.org, version: v1, groupPriorityMinimum: 1, versionPriority: 1, service: {namespace: metrics, name: metrics}}
steps:
  - {name: Install operator, install: operator}
  - {name: Delete operator, delete: operator, timeout: 10s}
finally:
  - name: Look at it
    expect:
      - {objects: backups, count: 1}
      - {object: backup/nightly, absent: true, within: 1ms}
  - name: Remove the finalizer
    run: |
      kubectl patch backup nightly --type merge --patch 'metadata: {finalizers: null}'

  - {name: Install metrics, install: metrics}
  - {name: Delete metrics, delete: metrics}
  - name: Delete the namespace
    remove: {manifest: "{apiVersion: v1, kind: Namespace, metadata: {name: metrics}}"}
    timeout: 10s
