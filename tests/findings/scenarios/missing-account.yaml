kindwalk: 1
title: A hook Job names a missing ServiceAccount
packages:
  app: {chart: ../chart, values: {hooks: {pre-install: {serviceAccountName: migrator}}}}
steps:
  - {name: Install, install: app, timeout: 10s}
