kindwalk: 1
title: Upgrades held against fresh installs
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
        - {apiVersion: v1, kind: Secret, metadata: {name: login}, stringData: {password: "{{ randAlpha 20 }}"}}
      configMaps:
        settings: {token: "{{ randAlpha 20 }}", mode: "{{ if .Release.IsUpgrade }}legacy{{ else }}modern{{ end }}"}
        run-{{ randAlpha 8 | lower }}: {}
steps:
  - {name: Install, install: old}
  - {name: Upgrade, upgrade: {package: new, compareFresh: {ignore: ["*/harmless"]}}}
  - {name: Remove what was kept, run: kubectl delete configmap retired harmless --namespace app}
  - name: Upgrade with the mend
    upgrade:
      package: new
      compareFresh: true
      values:
        configMaps:
          settings: {mode: modern}
          # What an agent publishes of its node differs from one machine to the next.
          about-${{ node }}: {serial: "x{{ lookup `v1` `Namespace` `` `default` | toJson | sha256sum }}"}
