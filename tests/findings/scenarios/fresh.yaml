kindwalk: 1
title: Upgrades compared with fresh installs
packages:
  old: &app
    chart: ../chart
    namespace: app
    values:
      deployments: {web: web}
      objects:
        - &service {apiVersion: v1, kind: Service, metadata: {name: web}, spec: {type: NodePort, ports: [{port: 80}]}}
        - {apiVersion: v1, kind: ConfigMap, metadata: {name: retired, annotations: {helm.sh/resource-policy: keep}}}
        - {apiVersion: v1, kind: ConfigMap, metadata: {name: harmless, annotations: {helm.sh/resource-policy: keep}}}
  new:
    <<: *app
    values:
      deployments: {web: web}
      objects:
        - *service
        - {apiVersion: v1, kind: Secret, metadata: {name: login}, data: {password: "{{ dig `data` `password` (randAlpha 20 | b64enc) (lookup `v1` `Secret` `app` `login`) }}"}}
      configMaps:
        settings: {token: "{{ randAlpha 20 }}", mode: "{{ if .Release.IsUpgrade }}legacy{{ else }}modern{{ end }}"}
        run-{{ randAlpha 8 | lower }}: {}
  gears-1: &gears {chart: ../chart, release: gears, via: kubectl, values: {crds: {Gear: one}}}
  gears-2: {<<: *gears, values: {crds: {Gear: "one: {type: string}, two"}}}
steps:
  - {name: Install, install: old}
  - {name: Upgrade, upgrade: {package: new, compareFresh: {ignore: ["*/harmless"]}}}
  - {name: Remove what was kept, run: kubectl delete configmap retired harmless --namespace app}
  - {name: The user adds a field, run: "kubectl patch configmap settings --namespace app --patch 'data: {added: mine}'"}
  - name: Upgrade with the fix
    upgrade:
      package: new
      compareFresh: true
      values:
        configMaps:
          settings: {mode: modern}
          # What an agent publishes of its node differs from one machine to the next.
          about-${{ node }}: {serial: "x{{ lookup `v1` `Namespace` `` `default` | toJson | sha256sum }}"}

  # An expected error, an expected warning and a note, for `--fail-on warning`.
  - {name: Install gears, install: gears-1}
  - {name: Skip their CRD, upgrade: {package: gears-2, crds: skip}}
  - name: Leave a ConfigMap
    run: kubectl create configmap left
    as: {delete: gears-2}
    expect: [{finding: crd-not-upgraded}, {finding: leftover-object}]
