kindwalk: 1
title: Faults that the API server refuses
packages:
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
  old: {chart: ../chart, values: {deployments: {web: one}}}
  new: {chart: ../chart, values: {deployments: {web: two}}}
  migrating: {chart: ../chart, release: migrating, values: {hooks: {pre-install: {serviceAccountName: migrator}}}}
steps:
  - {name: Install guard, install: guard}
  - {name: Delete guard, delete: guard}
  - {name: Install the old selector, install: old}
  - name: Write a large CRD
    run: |
      { printf 'crds:\n  Large: "size: {type: string, description: '; head -c 300000 /dev/zero | tr '\0' x; echo '}, more"'; } > "$SCRATCH/values.yaml"
      helm template ../chart --values "$SCRATCH/values.yaml" > "$SCRATCH/large.yaml"
  - {name: Run a hook with no ServiceAccount, install: migrating, timeout: 10s}
finally:
  - name: Make what the webhook guards
    apply: {manifest: "{apiVersion: v1, kind: LimitRange, metadata: {name: limits}, spec: {limits: []}}"}
  - {name: Change the selector, upgrade: new}
  - {name: Apply the large CRD, apply: "${{ scratch }}/large.yaml"}
  - {name: Apply it server-side, apply: {files: ["${{ scratch }}/large.yaml"], serverSide: true}}
