kindwalk: 1
title: Two custom resources that may not exist together
about: >-
  A cluster may have a StaticPolicy or a DynamicPolicy. The chart refuses values that ask for both, but nothing stops
  a person from creating the second by hand, and then neither is ready. Version 2 of the controller also stops adding
  a node label, which anything that selects on it finds out only on a new node.
tags: [case]
notCovered:
  - No controller ran in a container. Each of its passes was a script that a step ran.
packages:
  old: {chart: ../packages/device-policy, namespace: devices, values: {version: 1}}
  new: {chart: ../packages/device-policy, namespace: devices, values: {version: 2}}
steps:
  - name: Install version 1
    install: old

  - name: Let the controller make a pass
    run: &reconcile sh ../packages/device-policy/reconcile.sh devices
    expect:
      - {object: staticpolicy/default, has: {status: {state: ready}}}
      - {nodeLabels: devices.example.org/, count: 2, has: {devices.example.org/legacy-driver: "true"}}

  - name: Ask the chart for both policies
    note: The chart refuses, in its own words, and nothing is applied.
    upgrade: {package: new, values: {dynamicPolicy: true}}
    exit: nonzero
    expect:
      - output: {contains: "choose staticPolicy or dynamicPolicy, not both"}
      - changes: none

  - name: Upgrade to version 2
    note: The old label stays on the node, which hides that nothing adds it any more.
    upgrade: new
    expect:
      - {nodeLabels: devices.example.org/, has: {devices.example.org/legacy-driver: "true"}}

  - name: Let the controller label the node as if it were new
    run: |
      kubectl label nodes --all devices.example.org/present- devices.example.org/legacy-driver-
      sh ../packages/device-policy/reconcile.sh devices
    expect:
      - {nodeLabels: devices.example.org/, count: 1, has: {devices.example.org/present: "true"}}
      - {object: staticpolicy/default, has: {status: {state: ready}}}
      - changes: {removed: [node-label/devices.example.org/legacy-driver]}

  - name: Create a DynamicPolicy by hand
    note: This is the fault. The API server knows nothing of the chart's rule.
    apply: &dynamic-policy
      manifest: |
        apiVersion: devices.example.org/v1
        kind: DynamicPolicy
        metadata: {name: by-hand}
        spec: {devices: 1}

  - name: Let the controller see both
    run: *reconcile
    expect:
      - object: staticpolicy/default
        has: {status: {state: notReady, message: a StaticPolicy and a DynamicPolicy exclude each other}}
      - {object: dynamicpolicy/by-hand, has: {status: {state: notReady}}}

  - name: Remove the DynamicPolicy
    note: This is the mend.
    remove: *dynamic-policy

  - name: Let the controller see one again
    run: *reconcile
    expect:
      - {object: staticpolicy/default, has: {status: {state: ready, message: null}}}
