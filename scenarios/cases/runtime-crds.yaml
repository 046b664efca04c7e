kindwalk: 1
title: An undeploy script leaves the CRDs that the operator made
about: >-
  The operator registers two CRDs when it starts, so they are in no manifest and carry no Helm labels. The team's
  own undeploy script looks for those labels and finds nothing. The mended script goes by API group, and must spare
  another product whose group only begins the same way.
tags: [case]
notCovered:
  - No operator ran in a container. The deploy script made the API calls that it makes when it starts.
packages:
  scheduler: {manifests: ../packages/scheduler/manifests.yaml}
setup:
  - name: Install another product's CRD
    note: Its group is scheduler.example.org.other.
    apply: ../packages/scheduler/look-alike-crd.yaml
    expect:
      - {crds: queues.scheduler.example.org.other, count: 1, save: look-alike}
steps:
  - name: Deploy with the team's script
    note: Three CRDs now have scheduler.example.org in their names, and the pattern matches only the operator's two.
    run: sh ../packages/scheduler/deploy.sh
    as: {install: scheduler}
    expect:
      - {crds: "*.scheduler.example.org*", count: 3}
      - {crds: "*.scheduler.example.org", count: 2}
      - {object: crd/queues.scheduler.example.org, has: {metadata: {labels: null}}}

  - name: Undeploy with the faulty script
    run: sh ../packages/scheduler/undeploy.sh
    as: {delete: scheduler}
    expect:
      - {crds: "*.scheduler.example.org", count: 2}
      - {finding: orphaned-crd, subjects: [crd/queues.scheduler.example.org, crd/podgroups.scheduler.example.org]}

  - name: Deploy again
    run: sh ../packages/scheduler/deploy.sh
    as: {install: scheduler}

  - name: Undeploy with the mended script
    run: sh ../packages/scheduler/undeploy-mended.sh
    as: {delete: scheduler}
    expect:
      - {crds: "*.scheduler.example.org", count: 0}
      - {crds: queues.scheduler.example.org.other, sameAs: look-alike}
      - leftovers: none
      - {finding: orphaned-crd, absent: true}
