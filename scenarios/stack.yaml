kindwalk: 1
title: A stack of three releases, and whose leftover it is
about: >-
  The tracker is an operator that makes its CRD late: when the third release brings a Service to track. The team's
  script uninstalls all three, and leaves that CRD. It appeared while the web release was being installed, but the
  tracker's ServiceAccount made it.
cluster:
  containers: true
  images: ["busybox:1.37", "alpine/kubectl:1.34.1"]
packages:
  tracker: {chart: packages/stack/tracker, namespace: tracker}
  store: {chart: packages/stack/store, namespace: shop}
  web: {chart: packages/stack/web, namespace: shop}
steps:
  - name: Install the stack
    install: [tracker, store, web]
    expect:
      - {crds: visits.tracker.example.org, count: 1}

  - name: Upgrade the web release under a probe
    upgrade: {package: web, values: {greeting: Welcome}}
    expect:
      - {http: service/web, namespace: shop, throughout: true}
      - {http: service/web, namespace: shop, contains: Welcome, holds: 1s}

  - name: Undeploy with the team's script
    run: sh -e packages/stack/undeploy.sh
    as: {delete: "*"}
    expect:
      - {finding: orphaned-crd, subjects: crd/visits.tracker.example.org}
      - {finding: leftover-object, absent: true}
      - leftovers: {allow: [crd/visits.tracker.example.org, namespace/*]}
