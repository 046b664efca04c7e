kindwalk: 1
title: What upgrades and second installs get wrong
packages:
  widgets-1: {chart: ../../../scenarios/packages/widgets/v1}
  widgets-2: {chart: ../../../scenarios/packages/widgets/v2}
  crds-1: &crds {chart: ../chart, release: crds, via: kubectl, values: {crds: {Gear: one}}}
  crds-2: {<<: *crds, values: {crds: {Gear: two, Spring: two}}}
  crds-3: {<<: *crds, values: {crds: {Gear: three, Spring: three}}}
  crds-4: {<<: *crds, values: {crds: {Gear: four, Spring: three}, hooks: {pre-upgrade: {}}}}
  steady: {chart: ../chart, release: steady, values: {deployments: {steady: steady}, hooks: {pre-upgrade: {}}}}
  random: {chart: ../chart, release: random, values: {configMaps: {random: {token: "{{ randAlpha 20 }}"}}}}
  scripted: {chart: ../chart, release: scripted, values: {configMaps: {scripted: {}}}}
  levers-1: &levers {chart: ../chart, release: levers, via: kubectl, values: {crds: {Lever: one}}}
  levers-2: {<<: *levers, values: {crds: {Lever: two}}}
steps:
  - {name: Install widgets, install: widgets-1}
  - {name: Upgrade widgets, upgrade: widgets-2}
  - {name: Upgrade widgets with its CRDs, upgrade: {package: widgets-2, crds: apply}}

  - {name: Install version 1, install: crds-1}
  - {name: Skip the CRDs of version 2, upgrade: {package: crds-2, crds: skip}}
  - {name: Apply the CRDs of version 3, upgrade: crds-3}
  - {name: Leave the CRDs to a hook, upgrade: {package: crds-4, crds: skip}}

  - {name: Install steady, install: steady}
  - {name: Install steady again, install: steady}
  - {name: Install steady with other values, install: {package: steady, values: {configMaps: {more: {}}}}}
  - {name: Install random, install: random}
  - {name: Install random again, install: random}
  - name: Deploy by script
    run: &deploy helm template ../chart --set configMaps.scripted.run="run-$$" | kubectl apply -f -
    as: {install: scripted}
  - {name: Deploy by script again, run: *deploy, as: {install: scripted}}

  # The only error that stays open, for `--fail-on error`.
  - {name: Install levers, install: levers-1}
  - {name: Skip their CRD, upgrade: {package: levers-2, crds: skip}}
