kindwalk: 1
title: What deletes leave behind
packages:
  hooked:
    chart: ../chart
    namespace: hooked
    values:
      hooks: {post-delete: {}}
      objects:
        - &hook-object {apiVersion: v1, kind: ConfigMap, metadata: {name: for-hook, annotations: {helm.sh/hook: pre-install}}}
  tidy:
    chart: ../chart
    values:
      deployments: {tidy: tidy}
      objects:
        - &service {apiVersion: v1, kind: Service, metadata: {name: guard}, spec: {ports: [{port: 443}]}}
        - apiVersion: admissionregistration.k8s.io/v1
          kind: ValidatingWebhookConfiguration
          metadata: {name: tidy}
          webhooks: &webhooks
            - name: guard.example.org
              admissionReviewVersions: [v1]
              sideEffects: None
              clientConfig: {service: {name: guard, namespace: "{{ .Release.Namespace }}"}}
  messy:
    chart: ../chart
    namespace: messy
    via: kubectl
    values:
      crds: {Declared: size}
      objects:
        - *service
        - *hook-object
        - {apiVersion: v1, kind: ConfigMap, metadata: {name: precious, annotations: {helm.sh/resource-policy: keep}}}
        - apiVersion: admissionregistration.k8s.io/v1
          kind: MutatingWebhookConfiguration
          metadata: {name: messy, annotations: {helm.sh/hook: pre-install}}
          webhooks: *webhooks
  scripted: {chart: ../chart, release: scripted, values: {configMaps: {scripted: {}}}}
  store: {chart: ../chart, release: store, values: {crds: {Record: size}}}
  self-contained:
    chart: ../chart
    release: self-contained
    via: kubectl
    values:
      crds: {Setting: size}
      objects: [{apiVersion: test.example.org/v1, kind: Setting, metadata: {name: own}}]
  api:
    chart: ../chart
    release: api
    via: kubectl
    values:
      objects:
        - *service
        - apiVersion: apiregistration.k8s.io/v1
          kind: APIService
          metadata: {name: v1.metrics.example.org}
          spec: {group: metrics.example.org, version: v1, groupPriorityMinimum: 1, versionPriority: 1, service: {namespace: default, name: guard}}
setup:
  - {name: Give the hooks their rights, run: kubectl create clusterrolebinding hooks --clusterrole cluster-admin --serviceaccount hooked:default}
steps:
  - {name: Install hooked, install: hooked}
  - {name: Delete hooked, delete: hooked}
  - {name: Install hooked again, install: hooked}
  - {name: Delete hooked with its namespace, delete: {package: hooked, hooks: false, namespace: delete}}

  - {name: Install tidy, install: tidy}
  - name: The user adds things
    run: |
      kubectl create configmap users
      kubectl label nodes --all users.example.org/label=1
      helm template ../chart --set crds.Own=size | kubectl create -f -
  - {name: Delete tidy, delete: tidy}
  - name: A finalizer is removed in time
    run: |
      kubectl patch configmap users --patch 'metadata: {finalizers: [example.org/hold]}'
      kubectl delete configmap users --wait=false
      kubectl patch configmap users --patch 'metadata: {finalizers: null}'

  - {name: Install messy, install: messy}
  - name: Start the agent
    as: {upgrade: messy}
    run: |
      kubectl label nodes --all --field-manager agent $(seq -f 'agent.example.org/label-%g=1' 70)
      kubectl taint nodes --all --field-manager agent agent.example.org/taint=1:PreferNoSchedule
      helm template ../chart --set crds.Runtime=size | kubectl create --field-manager agent -f -
      echo '{apiVersion: coordination.k8s.io/v1, kind: Lease, metadata: {name: leader, namespace: messy}}' | kubectl create -f -
  - name: The user and the agent both write
    run: |
      kubectl create configmap users --namespace messy --from-literal a=1
      kubectl create configmap cache --namespace messy --from-literal a=1 --field-manager agent
  - {name: Delete messy, delete: messy}
  - name: Clean up some of it
    run: |
      kubectl delete mutatingwebhookconfiguration/messy crd/runtimes.test.example.org
      kubectl delete configmap cache --namespace messy
      kubectl label nodes --all $(seq -f 'agent.example.org/label-%g-' 70)
  - {name: Remove the taint, run: kubectl taint nodes --all agent.example.org/taint-}

  - {name: Deploy by script, run: kubectl create configmap scripted; kubectl create secret generic forgotten --from-literal key=forgotten-value, as: {install: scripted}}
  - {name: Delete by a plain script, run: kubectl delete configmap scripted}
  - {name: Undeploy by script, run: kubectl delete configmap scripted --ignore-not-found, as: {delete: scripted}}

  - {name: Install store, install: store}
  - {name: The user stores a record, apply: {manifest: "{apiVersion: test.example.org/v1, kind: Record, metadata: {name: mine}}"}}
  - {name: Delete store, delete: store}
  - {name: Install self-contained, install: self-contained}
  - {name: Delete self-contained, delete: {package: self-contained, crds: delete}}

  - {name: Install api, install: api}
  - {name: Delete api, delete: api}
