kindwalk: 1
title: What upgrades and second installs get wrong, with findings that are expected or resolved in part
packages:
  labels: {chart: ../chart, release: labels, values: {configMaps: {labels: {}}}}
  old: &random {chart: ../chart, release: random, values: {configMaps: {random: {token: "{{ randAlpha 20 }}"}}}}
  new: *random
  crds-1: &crds {chart: ../chart, release: crds, via: kubectl, values: {configMaps: {crds: {}}}}
  crds-2: {<<: *crds, values: {crds: {Gear: one, Spring: one}}}
  hooked-1: &hooked {chart: ../chart, release: hooked, via: kubectl, values: {crds: {Lever: one}}}
  hooked-2: {<<: *hooked, values: {crds: {Lever: "one: {type: string}, two"}, hooks: {pre-upgrade: {}}}}
  widgets-1: {chart: ../../../scenarios/packages/widgets/v1}
  widgets-2: {chart: ../../../scenarios/packages/widgets/v2}
  steady: {chart: ../chart, release: steady, values: {deployments: {steady: steady}, hooks: {pre-upgrade: {}}}}
  scripted: {chart: ../chart, release: scripted, values: {configMaps: {scripted: {}}}}
setup:
  - {name: Give the hooks their rights, run: kubectl create clusterrolebinding hooks --clusterrole cluster-admin --serviceaccount default:default}
steps:
  - {name: Install widgets, install: widgets-1}
  - {name: Upgrade widgets, upgrade: widgets-2}
  - {name: Upgrade widgets with its CRDs, upgrade: {package: widgets-2, crds: apply}}

  - {name: Install hooked, install: hooked-1}
  - {name: Leave the CRDs to a hook, upgrade: {package: hooked-2, crds: skip}}

  - {name: Install steady, install: steady}
  - {name: Install steady again, install: steady}
  - {name: Install steady with other values, install: {package: steady, values: {configMaps: {more: {}}}}}
  - name: Deploy by script
    run: &deploy helm template ../chart --set configMaps.scripted.run="run-$$" | kubectl apply -f -
    as: {install: scripted}
  - {name: Deploy by script again, run: *deploy, as: {install: scripted}, expect: [finding: reapply-changes]}

  - name: Install labels
    run: kubectl label nodes --all example.org/known=1 example.org/surprise=1 example.org/tidied=1
    as: {install: labels}
  - name: Expect one of three
    run: "true"
    as: {delete: labels}
    expect: [{finding: leftover-node-state, subjects: [node-label/example.org/known]}]
  - name: Tidy another
    run: setsid -f sh -c 'sleep 2; kubectl label nodes --all example.org/tidied-' >/dev/null 2>&1
    expect: [{finding: leftover-node-state, subjects: [node-label/example.org/tidied], absent: true, within: 2m}]

  - {name: Install old, install: old}
  - {name: Apply old again, install: old, expect: [finding: reapply-changes]}
  - {name: Upgrade, upgrade: new}
  - {name: Apply new again, upgrade: new}

  - {name: Install without CRDs, install: crds-1}
  - {name: Miss two CRDs, upgrade: {package: crds-2, crds: skip}}
  - name: Add one of them
    run: helm template ../chart --set crds.Gear=one | kubectl create -f -
    expect: [{finding: crd-not-upgraded, subjects: [crd/springs.*]}]

  - name: Read the audit log
    run: |
      kubectl create secret generic audited --from-literal=key=a-value-to-look-for
      log=$SCRATCH/control-plane/audit.log
      grep -c '"name":"audited"' "$log"
      if grep -e requestObject -e responseObject -e "$(printf a-value-to-look-for | base64)" "$log"; then exit 1; fi
