kindwalk: 1
title: Faults that end their step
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
  guard:
    chart: ../chart
    release: guard
    values:
      objects:
        - {apiVersion: v1, kind: Service, metadata: {name: guard}, spec: {ports: [{port: 443}]}}
        - apiVersion: admissionregistration.k8s.io/v1
          kind: ValidatingWebhookConfiguration
          metadata: {name: guard, annotations: {helm.sh/hook: post-install}}
          webhooks:
            - name: guard.example.org
              admissionReviewVersions: [v1]
              sideEffects: None
              failurePolicy: Fail
              clientConfig: {service: {name: guard, namespace: default}}
              rules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [limitranges]}]
  old: {chart: ../chart, release: web, values: {deployments: {web: one}}}
  new: {chart: ../chart, release: web, values: {deployments: {web: two}}}
  migrating: {chart: ../chart, release: migrating, values: {hooks: {pre-install: {serviceAccountName: migrator}}}}
  app: {chart: ../chart, release: app, via: kubectl, values: {configMaps: {edited: {a: one}, deleted: {}}}}
steps:
  - {name: Install app, install: app}
  - name: The user edits it
    run: |
      kubectl patch configmap edited --patch 'data: {a: mine, b: mine}'
      kubectl delete configmap deleted
  - {name: Put it back, install: app}
  - {name: Have the delete refused, run: echo denied; exit 1, as: {delete: app}, exit: nonzero, expect: [output: {contains: denied}]}
  - {name: Fail half way, run: kubectl delete configmap deleted; exit 1, as: {delete: app}}
finally:
  - {name: Delete it badly, run: "true", as: {delete: app}}

  - {name: Install guard, install: guard}
  - {name: Delete guard, delete: guard}
  - {name: Install the old selector, install: old}
  - name: Write a large CRD
    run: |
      { printf 'crds:\n  Large: "size: {type: string, description: '; head -c 300000 /dev/zero | tr '\0' x; echo '}, more"'; } > "$SCRATCH/values.yaml"
      helm template ../chart --values "$SCRATCH/values.yaml" > "$SCRATCH/large.yaml"
  - {name: Run a hook with no ServiceAccount, install: migrating, timeout: 10s}
  - name: Make what the webhook guards
    apply: {manifest: "{apiVersion: v1, kind: LimitRange, metadata: {name: limits}, spec: {limits: []}}"}
  - {name: Change the selector, upgrade: new}
  - {name: Apply the large CRD, apply: "${{ scratch }}/large.yaml"}
  - {name: Apply it server-side, apply: {files: ["${{ scratch }}/large.yaml"], serverSide: true}}

  - {name: Install operator, install: operator}
  - {name: Delete operator, delete: operator, timeout: 10s}
  - name: Look at it
    expect:
      - {objects: backups, count: 1}
      - {object: backup/nightly, absent: true, within: 1ms}
  - name: Remove the finalizer
    run: |
      kubectl patch backup nightly --type merge --patch 'metadata: {finalizers: null}'

  # Last, since a dead APIService hides a part of the cluster from every later step.
  - {name: Install metrics, install: metrics}
  - {name: Delete metrics, delete: metrics}
  - name: Delete the namespace
    remove: {manifest: "{apiVersion: v1, kind: Namespace, metadata: {name: metrics}}"}
    timeout: 10s
  - name: Delete an object of the user's
    run: |
      kubectl create configmap held
      kubectl patch configmap held --patch 'metadata: {finalizers: [example.org/clean-up]}'
      kubectl delete configmap held --wait=false
    timeout: 10s
