name: Test machine
description: Give a stock Ubuntu runner what this repository's tests need, and build them.

inputs:
  helm:
    description: The version of Helm.
    required: true

runs:
  using: composite
  steps:
    - name: Install Rust
      shell: bash
      run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --component clippy,rustfmt --no-self-update

    - uses: actions/cache@cdf6c1fa76f9f475f3d7449005a359c84ca0f306 # v5.0.3
      with:
        path: |
          ~/.cargo/registry
          target
        key: test-${{ env.RUSTUP_TOOLCHAIN }}-${{ hashFiles('Cargo.lock') }}

    # Jobs install different tools, so each has its own. The glob leaves out locks and unfinished installs.
    - uses: actions/cache@cdf6c1fa76f9f475f3d7449005a359c84ca0f306 # v5.0.3
      with:
        path: ~/.cache/kindwalk/tools/[a-z]*
        key: tools-${{ github.job }}-${{ inputs.helm }}-${{ hashFiles('harness/src/tools/**', '.github/kindwalk-versions') }}

    # The tests work in folders of their own, which no pins reach, and some call these programs themselves.
    - name: Put kind, kubectl and Helm in front of the runner's own
      shell: bash
      env:
        HELM: ${{ inputs.helm }}
      run: |
        pinned() { sed -n "s/^$1 //p" "$GITHUB_WORKSPACE/.github/kindwalk-versions"; }
        # fetch FILE URL SUFFIX: the SHA-256 is published at URL.SUFFIX.
        fetch() {
          local curl=(curl --fail --silent --show-error --location --retry 3) sum
          "${curl[@]}" --output "$1" "$2"
          sum=$("${curl[@]}" "$2.$3")
          sha256sum --check <<<"${sum%% *}  $1"
        }
        mkdir -p "$RUNNER_TEMP/tools"
        cd "$RUNNER_TEMP/tools"
        fetch kind "https://github.com/kubernetes-sigs/kind/releases/download/v$(pinned kind)/kind-linux-amd64" sha256sum
        fetch kubectl "https://dl.k8s.io/release/v$(pinned kubectl)/bin/linux/amd64/kubectl" sha256
        fetch helm.tar.gz "https://get.helm.sh/helm-v$HELM-linux-amd64.tar.gz" sha256
        tar -xzf helm.tar.gz --strip-components 1 linux-amd64/helm
        chmod +x kind kubectl
        echo "$PWD" >>"$GITHUB_PATH"

    - name: Install the servers that tests start on loopback
      shell: bash
      run: |
        sudo apt-get update
        sudo apt-get install --yes --no-install-recommends docker-registry nginx openssl

    - name: Build the tests
      shell: bash
      run: cargo test --locked --workspace --no-run
