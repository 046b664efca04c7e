kindwalk: 1
title: Record the errors of Helm and kubectl
about: >-
  Rewrites the .txt files beside it, which the tests read. Run it with `--provider local`. It needs Helm 4 as `helm`,
  Helm 3 as `helm3`, Python and OpenSSL.
steps:
  - {name: Helm 4, run: bash record.sh helm > helm-4.txt, timeout: 10m}
  - {name: Helm 3, run: bash record.sh helm3 > helm-3.txt, timeout: 10m}
  - {name: kubectl, run: bash record.sh kubectl > kubectl.txt, timeout: 10m}
