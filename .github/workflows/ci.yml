name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ci-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

env:
  RUSTUP_TOOLCHAIN: "1.95"

jobs:
  test:
    name: Lint and test (Helm ${{ matrix.helm }})
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        helm: [4.2.0, 3.19.0]
    steps:
      - uses: actions/checkout@de0fac2e4500dabe0009e67214ff5f5447ce83dd # v6.0.2
        with:
          persist-credentials: false
      - uses: ./.github/actions/test-machine
        id: machine
        with:
          helm: ${{ matrix.helm }}
      - name: Format and lint
        if: strategy.job-index == 0
        run: |
          cargo fmt --all --check
          cargo clippy --locked --workspace --all-targets -- -D warnings
      - name: Test
        if: ${{ !cancelled() && steps.machine.outcome == 'success' }}
        run: cargo test --locked --workspace --no-fail-fast
        env:
          # The other jobs cover kind.
          KINDWALK_PROVIDER: local
      - name: Test private sources, and installs into an empty tool cache
        if: ${{ !cancelled() && steps.machine.outcome == 'success' }}
        run: "cargo test --locked --workspace --test integration -- --ignored servers:: downloads::"

  test-on-kind:
    name: Test on kind (Helm ${{ matrix.helm }})
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        helm: [4.2.0, 3.19.0]
    steps:
      - uses: actions/checkout@de0fac2e4500dabe0009e67214ff5f5447ce83dd # v6.0.2
        with:
          persist-credentials: false
      - uses: ./.github/actions/test-machine
        with:
          helm: ${{ matrix.helm }}
      # A walk that asks for no version boots the newest node image that the engine has.
      - name: Pull the images that the tests expect in the engine
        run: |
          kubernetes=$(sed -n 's/^kubernetes //p' .github/kindwalk-versions)
          for image in "kindest/node:v$kubernetes" kindest/node:v1.32.3 busybox:1.37 alpine/kubectl:1.34.1; do
            docker pull --quiet "$image"
          done
      - name: Test
        run: "cargo test --locked --workspace --test integration -- --ignored kind::"

  walk:
    name: Walk on kind (${{ matrix.shard }})
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix:
        shard: [1/2, 2/2]
    steps:
      - uses: actions/checkout@de0fac2e4500dabe0009e67214ff5f5447ce83dd # v6.0.2
        with:
          persist-credentials: false
      - uses: ./.github/actions/walk
        env:
          KINDWALK_VERSIONS: .github/kindwalk-versions
        with:
          # Named, so that a missing engine fails the job and does not fall back to simulated nodes.
          provider: kind
          skip-tag: network
          shard: ${{ matrix.shard }}
          out: ${{ runner.temp }}/reports
          artifact: reports-${{ strategy.job-index }}
