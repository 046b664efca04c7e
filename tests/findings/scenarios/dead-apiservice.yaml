kindwalk: 1
title: A dead APIService blocks a namespace's deletion
packages:
  metrics:
    chart: ../chart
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
  - {name: Install, install: metrics}
  - {name: Delete, delete: metrics}
  - name: Delete the namespace
    remove: {manifest: "{apiVersion: v1, kind: Namespace, metadata: {name: metrics}}"}
    timeout: 10s
