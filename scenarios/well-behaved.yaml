kindwalk: 1
title: Walk a package that does nothing wrong
about: >-
  The greeter has a Deployment, a DaemonSet, a Service, RBAC, a CRD, a custom resource and a hook that cleans up
  after itself. It is the control: any finding above a note is a false alarm, and its changes are the same on real
  and on simulated nodes.
cluster:
  images: ["busybox:1.37"]
packages:
  old: &greeter
    chart: packages/greeter
    namespace: greeter
    via: kubectl
    values: {greeting: hello}
  new: {<<: *greeter, values: {greeting: good morning}}
steps:
  - name: Install it
    install: old
    expect:
      - {object: deployment/greeter-server, namespace: greeter, ready: true}
      - {object: daemonset/greeter-agent, namespace: greeter, ready: true}
      - {objects: jobs, namespace: greeter, count: 0}
      - changes:
          created:
            - namespace/greeter
            - crd/greetings.greeter.example.org
            - greeting.greeter.example.org/greeter/default
            - serviceaccount/greeter/greeter
            - clusterrole/greeter
            - clusterrolebinding/greeter
            - service/greeter/greeter
            - deployment/greeter/greeter-server
            - daemonset/greeter/greeter-agent
            - replicaset/greeter/greeter-server-*
            - controllerrevision/greeter/greeter-agent-*
            - pod/greeter/greeter-server-*
            - pod/greeter/greeter-agent-*
          changed: []
          removed: []

  - name: Install it again
    note: The hook runs again and removes itself, and everything else is already as it should be.
    install: old
    expect:
      - changes: none
      - {finding: reapply-changes, absent: true}

  - name: Upgrade to a new greeting
    note: Only the custom resource and the server carry the greeting, so nothing else may change.
    upgrade: new
    expect:
      - {object: greeting/default, namespace: greeter, has: {spec: {text: good morning}}}
      - {objects: pods, namespace: greeter, count: 2, ready: true}
      - changes:
          created: [replicaset/greeter/greeter-server-*, pod/greeter/greeter-server-*]
          changed:
            - greeting.greeter.example.org/greeter/default
            - deployment/greeter/greeter-server
            - replicaset/greeter/greeter-server-*
          removed: [pod/greeter/greeter-server-*]
          unchanged:
            - crd/greetings.greeter.example.org
            - serviceaccount/greeter/greeter
            - clusterrole/greeter
            - clusterrolebinding/greeter
            - service/greeter/greeter
            - daemonset/greeter/greeter-agent
      - {finding: crd-not-upgraded, absent: true}

  - name: Delete it
    note: The CRD and the namespace stay, as they do by default. Nothing else does.
    delete: new
    expect:
      - changes:
          created: []
          changed: []
          removed:
            - greeting.greeter.example.org/greeter/default
            - serviceaccount/greeter/greeter
            - clusterrole/greeter
            - clusterrolebinding/greeter
            - service/greeter/greeter
            - deployment/greeter/greeter-server
            - daemonset/greeter/greeter-agent
            - replicaset/greeter/greeter-server-*
            - controllerrevision/greeter/greeter-agent-*
            - pod/greeter/greeter-server-*
            - pod/greeter/greeter-agent-*
      - leftovers: {allow: [crd/greetings.greeter.example.org, namespace/greeter]}
      - finding: kept-on-purpose
      - {finding: leftover-object, absent: true}
      - {finding: leftover-node-state, absent: true}
      - {finding: orphaned-crd, absent: true}
      - {finding: stuck-deletion, absent: true}
