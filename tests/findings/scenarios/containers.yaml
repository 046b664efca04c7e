kindwalk: 1
title: Hooks inside helm upgrade, and restarts
cluster: {containers: true, images: ["busybox:1.37", "alpine/kubectl:1.34.1"]}
packages:
  operator-1: {chart: ../../../scenarios/packages/sample-operator/v1, namespace: operator}
  operator-2: {chart: ../../../scenarios/packages/sample-operator/v2, namespace: operator}
  gears-1: &gears {chart: ../../../scenarios/packages/gearbox, namespace: gears, via: kubectl, values: {version: 1}}
  gears-2: {<<: *gears, values: {version: 2, mended: true}}
  idle-1: {chart: ../chart, release: idle, values: {deployments: {idle: idle}}}
  idle-2: {chart: ../chart, release: idle, values: {configMaps: {new: {}}, hooks: {pre-upgrade: {}}}}
  tested: {chart: ../chart, release: tested, values: {hooks: {test: {}}}}
  failing:
    chart: ../chart
    release: failing
    values:
      objects:
        - apiVersion: v1
          kind: Pod
          metadata: {name: failing, annotations: {helm.sh/hook: test, helm.sh/hook-delete-policy: hook-failed}}
          spec:
            restartPolicy: Never
            containers: [{name: main, image: "busybox:1.37", command: [sh, -c, "echo No answer; exit 1"]}]
  crashing:
    chart: ../chart
    release: crashing
    values:
      objects:
        - apiVersion: v1
          kind: Pod
          metadata: {name: crashing}
          spec:
            volumes: [{name: state, emptyDir: {}}]
            containers:
              - name: main
                image: busybox:1.37
                volumeMounts: [{name: state, mountPath: /state}]
                command: [sh, -c, "mkdir /state/ran && exit 7; sleep 3600"]
steps:
  - {name: Install idle, install: idle-1}
  - {name: Restart its pod, restart: idle-1, expect: [changes: {created: [pod/default/idle-*], removed: [pod/default/idle-*]}]}
  - {name: Upgrade with a hook that does nothing, upgrade: idle-2}
  - {name: Install a chart with a test, install: tested}
  - {name: Run its test, test: tested}
  - {name: Install a chart whose test fails, install: failing}
  - {name: Run the test that fails, test: failing, allowFailure: true}
  - {name: Test a chart that has none, test: idle-2, exit: nonzero, expect: [output: {contains: has no test}]}
  - {name: Restart a chart that has no pod, restart: idle-2, exit: nonzero, expect: [output: {contains: has no pod to restart}]}
  - {name: Install gears, install: gears-1}
  - {name: Upgrade with a hook that covers every CRD, upgrade: {package: gears-2, crds: skip}}
  - {name: Install the operator, install: operator-1}
  - {name: Upgrade with a hook that misses CRDs, upgrade: operator-2}
  - name: A pod of the user restarts
    run: kubectl run users --image busybox:1.37 --command -- "false"
    expect:
      - {object: pod/users, namespace: default, cel: "self.status.containerStatuses[0].restartCount > 0", within: 5m}
  - name: A pod of the package restarts
    install: {package: crashing, wait: false}
    expect:
      - {object: pod/crashing, namespace: default, has: {status: {containerStatuses: [{restartCount: 1}]}}, within: 5m}
