kindwalk: 1
title: A node agent publishes the same labels, fresh and upgraded
about: >-
  Version 2 of the node agent renames one of its node labels. The faulty build leaves the old name behind, so an
  upgraded node differs from a new one. The mended build removes it, and the keys and values are then the same
  whichever way the agent arrived.
tags: [case]
cluster:
  containers: true
  images: ["alpine/kubectl:1.34.1", "busybox:1.37"]
packages:
  old: &agent
    chart: ../packages/node-agent
    namespace: node-agent
    via: kubectl
    values: {version: 1}
  faulty: {<<: *agent, values: {version: 2}}
  mended: {<<: *agent, values: {version: 2, mended: true}}
steps:
  - name: Install version 1
    install: old
    expect:
      - {nodeLabels: agent.example.org/, count: 2}

  - name: Upgrade to the faulty version 2
    note: A second cluster gets the same version fresh, and the two are compared.
    upgrade: {package: faulty, compareFresh: true}
    expect:
      - {nodeLabels: agent.example.org/, count: 3}
      - {finding: upgrade-differs-from-fresh, subjects: [node-label/agent.example.org/cpu]}

  - name: Upgrade to the mended version 2
    upgrade: mended
    expect:
      - {nodeLabels: agent.example.org/, count: 2, has: {agent.example.org/kernel: Linux}, save: upgraded}
      - &healthy-pods
        objects: pods
        namespace: node-agent
        selector: app=node-agent
        count: 1
        ready: true
        has:
          spec: {containers: [{name: agent, image: "busybox:1.37"}]}
          status:
            initContainerStatuses: [{name: publish, restartCount: 0}]
            containerStatuses: [{name: agent, restartCount: 0}]
      - &answers
        http: daemonset/node-agent
        namespace: node-agent
        port: 8080
        path: /version
        status: 200
        contains: node-agent version 2
      - changes: {removed: [node-label/agent.example.org/cpu]}

  - name: Delete the agent and its labels
    note: The agent has no hook to remove its labels, so a script does, and the node is as new.
    run: |
      kubectl delete daemonset,serviceaccount node-agent --namespace node-agent
      kubectl delete clusterrole,clusterrolebinding node-agent
      kubectl label nodes --all agent.example.org/kernel- agent.example.org/machine-
    as: {delete: mended}
    expect:
      - {nodeLabels: agent.example.org/, count: 0}

  - name: Install the mended version 2 fresh
    install: mended
    expect:
      - {nodeLabels: agent.example.org/, sameAs: upgraded}
      - *healthy-pods
      - *answers
