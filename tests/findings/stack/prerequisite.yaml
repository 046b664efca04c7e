packages:
  store: {chart: ../../../scenarios/packages/stack/store}
steps:
  - name: Install the prerequisite
    install: store
    expect: [command: test -f prerequisite.yaml]
